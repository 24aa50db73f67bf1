//! One profile's graph with its tables.

use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::Relaxed};

use super::{
    block_tables::{BlockTables, Library},
    border_marks::BorderMarks,
    jumps::JumpTable,
    landmarks::Landmarks,
    regions::Regions,
};
use crate::{
    geometry::Bounds,
    map::{CellStore, Change, Graph, Journal, NavProfile, slot_of},
    search::{
        Algorithm,
        blocks::{Block, Course},
    },
};

/// The search work that tables have not yet been paid from, or their debt. Every thread adds to it,
/// so it has a cache line to itself.
#[derive(Debug, Default)]
#[repr(align(64))]
pub(super) struct Credit(pub AtomicI64);

/// How far the map has moved on since its landmarks were placed. They never learn that a way got
/// costlier, and they say nothing where they do not reach, so in the end they are better placed anew.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Wear {
    /// The nodes that were open then.
    open: usize,
    /// The nodes that have changed since, in pages that the landmarks reach.
    changed: usize,
}

impl Wear {
    pub(super) fn new(graph: &Graph) -> Self {
        Self { open: graph.open_count(), changed: 0 }
    }

    fn is_worn_out(self, graph: &Graph) -> bool {
        self.changed > graph.open_count() || graph.open_count() > 4 * self.open
    }
}

#[derive(Debug)]
pub(crate) struct ProfileMap {
    pub graph: Graph,
    pub regions: Regions,
    pub journal: Journal,
    pub(super) jumps: Option<JumpTable>,
    /// The landmarks for jumps, and those for blocks. Most maps have only one kind.
    pub landmarks: Option<Landmarks>,
    pub border_marks: Option<BorderMarks>,
    pub(super) block_tables: BlockTables,
    /// Whether each of the two main searches has been asked for by name.
    pub(super) wants_blocks: AtomicBool,
    pub(super) wants_jumps: AtomicBool,
    /// Whether it has been asked for since the last sweep.
    pub(super) is_used: AtomicBool,
    pub(super) credit: Credit,
    pub(super) wear: Wear,
    /// How often a search that was under way has lost a table or a page.
    pub drops: u32,
}

impl Clone for ProfileMap {
    fn clone(&self) -> Self {
        Self {
            graph: self.graph.clone(),
            regions: self.regions.clone(),
            journal: self.journal.clone(),
            jumps: self.jumps.clone(),
            landmarks: self.landmarks.clone(),
            border_marks: self.border_marks.clone(),
            block_tables: self.block_tables.clone(),
            wants_blocks: self.wants_blocks.load(Relaxed).into(),
            wants_jumps: self.wants_jumps.load(Relaxed).into(),
            is_used: self.is_used.load(Relaxed).into(),
            credit: Credit(self.credit.0.load(Relaxed).into()),
            ..*self
        }
    }
}

impl ProfileMap {
    pub(crate) fn new(store: &CellStore, profile: NavProfile) -> Self {
        let graph = Graph::new(&store.cells, store.layout.tiling, profile);
        Self {
            regions: Regions::new(&graph),
            block_tables: BlockTables::new(&graph),
            graph,
            journal: Journal::default(),
            jumps: None,
            landmarks: None,
            border_marks: None,
            wants_blocks: AtomicBool::new(false),
            wants_jumps: AtomicBool::new(false),
            is_used: AtomicBool::new(true),
            credit: Credit::default(),
            wear: Wear::default(),
            drops: 0,
        }
    }

    /// Reads the `edited` positions again, and mends the tables around them.
    pub(super) fn refresh(&mut self, edited: &[Bounds], library: &mut Library) {
        let mut changes = Vec::new();
        for &area in edited {
            self.graph.refresh(area, &mut changes);
        }
        // A link whose end opens is news at its other end too, which may not even have known of it.
        let (links, pages) = (&self.graph.links, &self.graph.pages);
        let ends = changes.iter().flat_map(|it| it.nodes(it.cheaper & links.touch_row(it.first)));
        let far_ends = ends.flat_map(|end| links.leaving(end).iter().chain(links.entering(end)));
        let news: Vec<Change> = far_ends.map(|far| Change::of_link(pages, far.0, true)).collect();
        changes.extend(news);
        self.absorb(changes, library);
    }

    /// Takes note that the link between two nodes has been made, changed or removed.
    pub(super) fn relink(&mut self, ends: [u32; 2], exists: bool, library: &mut Library) {
        self.regions.forget();
        self.absorb(
            ends.map(|end| Change::of_link(&self.graph.pages, end, exists)).into(),
            library,
        );
    }

    /// Frees what it has for a page that has been removed.
    pub(super) fn forget(&mut self, slot: u32, library: &mut Library) {
        self.graph.forget(slot);
        self.regions.forget_page(slot);
        self.jumps.iter_mut().for_each(|jumps| jumps.forget(slot));
        self.landmarks.iter_mut().for_each(|landmarks| landmarks.forget(slot));
        self.border_marks.iter_mut().for_each(|marks| marks.forget(slot));
        for block in Block::of_page(slot) {
            self.block_tables.forget(block, library);
        }
        self.drops += 1;
    }

    fn absorb(&mut self, mut changes: Vec<Change>, library: &mut Library) {
        changes.sort_unstable_by_key(|change| change.first);
        changes.dedup_by(|next, kept| {
            if next.first == kept.first {
                kept.cheaper |= next.cheaper;
                kept.invalidated |= next.invalidated;
                kept.repriced |= next.repriced;
            }
            next.first == kept.first
        });
        let graph = &self.graph;
        let blocks_of = |columns: fn(Change) -> u32| {
            let all = changes.iter().flat_map(|&it| Block::changed(&graph.pages, it, columns(it)));
            let mut blocks: Vec<Block> = all.collect();
            blocks.sort_unstable();
            blocks.dedup();
            blocks
        };
        let blocks = blocks_of(Change::all);
        self.block_tables.make_room(graph);
        blocks.iter().for_each(|&block| self.block_tables.forget(block, library));
        self.regions.repair(graph, &blocks);
        if let Some(jumps) = &mut self.jumps {
            jumps.repair(graph, &changes);
        }
        let is_marked = |slot: u32| {
            self.landmarks.as_ref().is_some_and(|landmarks| landmarks.reach(slot))
                || self.border_marks.as_ref().is_some_and(|marks| marks.reach(slot))
        };
        let marked = changes.iter().filter(|change| is_marked(slot_of(change.first)));
        self.wear.changed += marked.map(|change| change.all().count_ones() as usize).sum::<usize>();
        if self.wear.is_worn_out(graph) {
            self.drops += u32::from(self.landmarks.is_some() || self.border_marks.is_some());
            (self.landmarks, self.border_marks) = (None, None);
        }
        if let Some(landmarks) = &mut self.landmarks {
            landmarks.note_cheaper(graph, &changes);
        }
        if let Some(marks) = &mut self.border_marks {
            marks.note_cheaper((graph, &self.block_tables), &blocks_of(|change| change.cheaper));
        }
        for change in changes {
            self.journal.record(change);
        }
    }

    /// What a flood toward some goals spreads over.
    #[inline]
    pub(crate) fn course(&self) -> Course<'_> {
        Course::to_seeds(&self.graph, &self.block_tables)
    }

    #[inline]
    pub(crate) fn jump_table(&self) -> Option<&JumpTable> {
        self.jumps.as_ref().filter(|table| table.is_built())
    }

    /// Whether jumps are the fastest search on this map, and can be used now.
    #[inline]
    pub(crate) fn favours_jumps(&self) -> bool {
        self.jump_table().is_some_and(|table| table.is_fastest)
    }

    /// Sees to it that `algorithm` gets its tables, even on a map that favours another.
    #[inline]
    pub(crate) fn ask_for(&self, algorithm: Algorithm) {
        let wanted = match algorithm {
            Algorithm::Hierarchical => &self.wants_blocks,
            Algorithm::JumpPoint => &self.wants_jumps,
            _ => return,
        };
        if !wanted.load(Relaxed) {
            wanted.store(true, Relaxed);
        }
    }

    /// Notes search work that tables might have spared.
    #[inline]
    pub(crate) fn earn(&self, work: u64) {
        self.credit.0.fetch_add(work as i64, Relaxed);
    }

    /// It leaves out the tables of blocks, which all profiles share.
    pub(super) fn table_bytes(&self) -> usize {
        let graph = &self.graph;
        usize::from(self.jumps.is_some()) * JumpTable::bytes_for(graph)
            + usize::from(self.landmarks.is_some()) * Landmarks::bytes_for(graph)
            + self.border_marks.as_ref().map_or(0, |marks| marks.bytes(graph))
    }

    pub(super) fn drop_tables(&mut self) {
        (self.jumps, self.landmarks, self.border_marks) = (None, None, None);
        self.block_tables = BlockTables::new(&self.graph);
        self.drops += 1;
    }
}
