//! One profile's graph with its tables.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::{Hierarchy, JumpTable, Landmarks, MAX_LANES, Regions};
use crate::{
    grid::{Board, Change, Graph, Journal, Lattice, Moves, NavProfile, Site},
    search::Pool,
};

/// Jumps lose to single steps once more than one open node in this many is irregular.
const REGULARITY: usize = 8;
/// Below this many open nodes every search is quick, and no table repays its upkeep.
const SMALL_MAP: usize = 256;
/// The search work that pays for one unit of work on landmarks that an edit undid.
const MENDING_RATE: u64 = 4;

/// The search work that tables have not yet been paid from. Every thread adds to it, so it has
/// a cache line to itself.
#[derive(Debug, Default)]
#[repr(align(64))]
struct Credit(AtomicU64);

#[derive(Debug)]
pub(crate) struct View {
    pub profile: NavProfile,
    pub graph: Graph,
    pub regions: Regions,
    pub journal: Journal,
    jumps: Option<JumpTable>,
    pub landmarks: Option<Landmarks>,
    pub hierarchy: Option<Hierarchy>,
    wants_hierarchy: AtomicBool,
    /// Whether it has been asked for since the last sweep.
    pub(super) is_used: AtomicBool,
    credit: Credit,
    /// The changes since the landmarks were placed.
    wear: usize,
    /// How often a table has been dropped.
    pub drops: u32,
}

impl View {
    pub(crate) fn new(board: &Board, profile: NavProfile) -> Self {
        let graph = Graph::new(board, &profile);
        Self {
            regions: Regions::new(&graph),
            profile,
            graph,
            journal: Journal::default(),
            jumps: None,
            landmarks: None,
            hierarchy: None,
            wants_hierarchy: AtomicBool::new(false),
            is_used: AtomicBool::new(true),
            credit: Credit::default(),
            wear: 0,
            drops: 0,
        }
    }

    /// Reads `sites` from the board again, and mends the tables around them.
    pub(crate) fn refresh(&mut self, board: &Board, sites: &[Site]) {
        let mut changes = Vec::new();
        for &site in sites {
            self.graph.refresh(board, &self.profile, site, |change| changes.push(change));
        }
        self.absorb(changes);
    }

    pub(crate) fn set_link(&mut self, from: u32, to: u32, length: Option<u32>) {
        self.graph.links.set(from, to, length);
        self.regions.forget();
        self.absorb(
            [from, to]
                .map(|node| Change {
                    node,
                    eased: length.is_some(),
                    spoiled: true,
                    repriced: false,
                })
                .into(),
        );
    }

    fn absorb(&mut self, mut changes: Vec<Change>) {
        changes.sort_unstable_by_key(|change| change.node);
        changes.dedup_by(|next, kept| {
            if next.node == kept.node {
                kept.eased |= next.eased;
                kept.spoiled |= next.spoiled;
                kept.repriced |= next.repriced;
            }
            next.node == kept.node
        });
        let (graph, nodes) = (&self.graph, || changes.iter().map(|change| change.node));
        self.regions.repair(graph, nodes());
        if let Some(jumps) = &mut self.jumps {
            jumps.repair(graph, nodes());
        }
        if let Some(hierarchy) = &mut self.hierarchy {
            hierarchy.repair(graph, nodes());
        }
        // Landmarks never learn that a way got dearer, so in the end they are better placed anew.
        self.wear += changes.len();
        if self.wear > graph.open_count() / 2 && self.landmarks.take().is_some() {
            self.drops += 1;
        }
        if let Some(landmarks) = &mut self.landmarks {
            landmarks.ease(
                graph,
                changes.iter().filter(|change| change.eased).map(|change| change.node),
            );
        }
        for change in changes {
            self.journal.record(change);
        }
    }

    /// The nodes from which some move may have changed its price in `changes`, in order.
    pub(crate) fn affected(&self, changes: impl Iterator<Item = Change>) -> Vec<u32> {
        let mut nodes = Vec::new();
        for Change { node, repriced, .. } in changes {
            nodes.push(node);
            // A move that came or went has a change of its own, at the node that it leaves.
            nodes.extend(self.graph.links.entering(node).iter().map(|end| end.0));
            if repriced {
                self.graph.predecessors(node, |before, _| nodes.push(before));
            }
        }
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }

    #[inline]
    pub(crate) fn jump_table(&self) -> Option<&JumpTable> {
        self.jumps.as_ref().filter(|table| table.is_built())
    }

    #[inline]
    pub(crate) fn favours_jumps(&self) -> bool {
        self.jump_table()
            .is_some_and(|table| table.irregular_count() * REGULARITY <= self.graph.open_count())
    }

    /// Whether there is a hierarchy. If not, there will be.
    pub(crate) fn ask_for_hierarchy(&self) -> bool {
        if self.hierarchy.is_none() {
            self.wants_hierarchy.store(true, Relaxed);
        }
        self.hierarchy.is_some()
    }

    /// Notes search work that tables might have spared.
    #[inline]
    pub(crate) fn earn(&self, work: u64) {
        self.credit.0.fetch_add(work, Relaxed);
    }

    pub(crate) fn table_bytes(&self) -> usize {
        let nodes = self.graph.shape.len();
        usize::from(self.jumps.is_some()) * JumpTable::bytes_for(nodes)
            + usize::from(self.hierarchy.is_some()) * Hierarchy::bytes_for(nodes)
            + Landmarks::bytes_for(nodes, self.landmarks.as_ref().map_or(0, Landmarks::width))
    }

    pub(crate) fn drop_tables(&mut self) {
        (self.jumps, self.landmarks, self.hierarchy) = (None, None, None);
        self.drops += 1;
    }

    /// Builds and mends tables with up to `allowance` work, but no more than searches have
    /// earned. With no allowance it builds them all. `room` is the memory left for new tables.
    pub(crate) fn upkeep(&mut self, allowance: Option<u64>, room: &mut usize, pool: &Pool) -> u64 {
        let (graph, nodes) = (&self.graph, self.graph.shape.len());
        let open = graph.open_count();
        // Unspent credit is capped, so that a quiet spell does not pay for a busy one.
        let credit = (*self.credit.0.get_mut()).min((nodes + open * 2 * MAX_LANES) as u64);
        let earned =
            |work: usize| allowance.is_none() || (open >= SMALL_MAP && credit >= work as u64);
        let mut fits = |bytes: usize| room.checked_sub(bytes).map(|rest| *room = rest).is_some();
        let mut left = allowance.map_or(u64::MAX, |allowance| allowance.min(credit));
        let before = left;

        let jumpable = graph.lattice == Lattice::Square(Moves::Eight);
        if self.jumps.is_none()
            && jumpable
            && earned(nodes / 2)
            && fits(JumpTable::bytes_for(nodes))
        {
            self.jumps = Some(JumpTable::new(graph));
        }
        if let Some(jumps) = &mut self.jumps {
            left = left.saturating_sub(jumps.build(graph, left));
        }
        if self.hierarchy.is_none()
            && *self.wants_hierarchy.get_mut()
            && fits(Hierarchy::bytes_for(nodes))
        {
            self.hierarchy = Some(Hierarchy::new(graph));
        }
        if let Some(hierarchy) =
            self.hierarchy.as_mut().filter(|hierarchy| !hierarchy.is_complete())
        {
            let mut scratch = pool.take(nodes);
            left = left.saturating_sub(hierarchy.build(graph, &mut scratch, left));
            pool.give(scratch);
        }
        if self.landmarks.is_none() && open > 0 && earned(nodes / 2 + open * 4) {
            let mut widths = [MAX_LANES, 8, 4].into_iter();
            let width = widths.find(|&width| fits(Landmarks::bytes_for(nodes, width)));
            self.landmarks = width.map(|width| Landmarks::new(graph, &self.regions, width));
            self.wear = 0;
        }
        let mut mending = 0;
        if let Some(landmarks) = &mut self.landmarks {
            // On a map that keeps opening up, mending is soon undone: it pays a higher rate.
            let rate = if landmarks.is_placed() && allowance.is_some() { MENDING_RATE } else { 1 };
            let work =
                landmarks.build(graph, left.min((credit.max(left) - (before - left)) / rate));
            (left, mending) = (left.saturating_sub(work), work * (rate - 1));
        }
        *self.credit.0.get_mut() = credit.saturating_sub(before - left + mending);
        before - left
    }
}
