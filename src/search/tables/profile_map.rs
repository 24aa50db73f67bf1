//! One profile's graph with its tables.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::{hierarchy::Hierarchy, jumps::JumpTable, landmarks::Landmarks, regions::Regions};
use crate::{
    geometry::LatticePos,
    map::{CellStore, Change, Graph, Journal, NavProfile},
};

/// Jumps lose to single steps once more than one open node in this many is irregular.
const REGULARITY: usize = 8;
/// The search work that tables have not yet been paid from. Every thread adds to it, so it has
/// a cache line to itself.
#[derive(Debug, Default)]
#[repr(align(64))]
pub(super) struct Credit(pub AtomicU64);

#[derive(Debug)]
pub(crate) struct ProfileMap {
    pub profile: NavProfile,
    pub graph: Graph,
    pub regions: Regions,
    pub journal: Journal,
    pub(super) jumps: Option<JumpTable>,
    pub landmarks: Option<Landmarks>,
    pub hierarchy: Option<Hierarchy>,
    pub(super) wants_hierarchy: AtomicBool,
    /// Whether it has been asked for since the last sweep.
    pub(super) is_used: AtomicBool,
    pub(super) credit: Credit,
    /// The changes since the landmarks were placed.
    pub(super) wear: usize,
    /// How often a table has been dropped.
    pub drops: u32,
}

impl Clone for ProfileMap {
    fn clone(&self) -> Self {
        Self {
            profile: self.profile.clone(),
            graph: self.graph.clone(),
            regions: self.regions.clone(),
            journal: self.journal.clone(),
            jumps: self.jumps.clone(),
            landmarks: self.landmarks.clone(),
            hierarchy: self.hierarchy.clone(),
            wants_hierarchy: self.wants_hierarchy.load(Relaxed).into(),
            is_used: self.is_used.load(Relaxed).into(),
            credit: Credit(self.credit.0.load(Relaxed).into()),
            ..*self
        }
    }
}

impl ProfileMap {
    pub(crate) fn new(store: &CellStore, profile: NavProfile) -> Self {
        let graph = Graph::new(store, &profile);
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

    /// Reads `places` from the store again, and mends the tables around them.
    pub(crate) fn refresh(&mut self, store: &CellStore, places: &[LatticePos]) {
        let mut changes = Vec::new();
        for &pos in places {
            self.graph.refresh(store, &self.profile, pos, |change| changes.push(change));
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
                    cheaper: length.is_some(),
                    invalidated: true,
                    repriced: false,
                })
                .into(),
        );
    }

    fn absorb(&mut self, mut changes: Vec<Change>) {
        changes.sort_unstable_by_key(|change| change.node);
        changes.dedup_by(|next, kept| {
            if next.node == kept.node {
                kept.cheaper |= next.cheaper;
                kept.invalidated |= next.invalidated;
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
        // Landmarks never learn that a way got costlier, so in the end they are better placed anew.
        self.wear += changes.len();
        if self.wear > graph.open_count() / 2 && self.landmarks.take().is_some() {
            self.drops += 1;
        }
        if let Some(landmarks) = &mut self.landmarks {
            landmarks.note_cheaper(
                graph,
                changes.iter().filter(|change| change.cheaper).map(|change| change.node),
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
}
