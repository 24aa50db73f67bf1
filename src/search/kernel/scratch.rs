//! The memory that a search works in, kept from one search to the next.

use std::sync::{Mutex, MutexGuard, PoisonError};

use prefetch_index::prefetch_index;

use super::open::Open;
use crate::{
    geometry::STRAIGHT,
    map::Graph,
    search::{jump_point::Hops, path::Turn},
};

/// The arrival of a start node.
pub(crate) const FROM_START: u8 = 8;
/// The arrival of a node that was reached by a link.
pub(crate) const BY_LINK: u8 = 9;
/// The arrival of a node that was reached along a line at any angle.
pub(crate) const BY_LINE: u8 = 10;

const CLOSED: u64 = 1 << 63;
const CEILING: u64 = (1 << 59) - 1;

/// How a search reached a node.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Visit {
    pub cost: u64,
    pub parent: u32,
    /// A direction, or one of the constants above.
    pub arrival: u8,
}

/// The state of each node, and the open list.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scratch {
    /// From the top: the closed bit, `CEILING` less the cost, and the arrival. So zero is unseen,
    /// fresh memory needs no filling, and one comparison says whether an offer improves on a node.
    ranks: Vec<u64>,
    parents: Vec<u32>,
    touched: Vec<u32>,
    touched_count: usize,
    pub open: Open,
    pub hops: Hops,
    /// Where a path is put together before it is copied out at its exact size.
    pub trail: Vec<Turn>,
    /// The other half of a bidirectional search, made on first use.
    pub twin: Option<Box<Scratch>>,
    pub expanded: u64,
    /// The effort so far. One unit is about one expansion of plain A*.
    pub work: u64,
}

impl Scratch {
    /// Makes this as good as new, for a graph of `nodes` nodes.
    pub(crate) fn reset(&mut self, nodes: usize) {
        self.clear();
        if self.ranks.len() != nodes {
            (self.ranks, self.parents) = (vec![0; nodes], vec![0; nodes]);
        }
        self.trail.clear();
        (self.expanded, self.work) = (0, 0);
    }

    /// Forgets every node, but not the effort.
    pub(crate) fn clear(&mut self) {
        for &node in &self.touched[..core::mem::take(&mut self.touched_count)] {
            self.ranks[node as usize] = 0;
        }
        self.open.clear();
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, node: u32) {
        prefetch_index(&self.ranks, node as usize);
    }

    /// Whether reaching `node` at `cost` would improve on what is known.
    #[inline]
    pub(crate) fn improves(&self, node: u32, cost: u64) -> bool {
        (CEILING - cost) << 4 > self.ranks[node as usize]
    }

    /// The directions from the open node `node`, reached at `cost`, in which a step would
    /// improve on what is known. All eight are compared with no branch, because which of them
    /// do is beyond any branch predictor.
    #[inline(always)]
    pub(crate) fn improvable(&self, graph: &Graph, node: u32, cost: u64) -> u8 {
        let (ranks, costs) =
            (graph.shape.around(&self.ranks, node), graph.shape.around(&graph.cost, node));
        let (rank, lengths) = ((CEILING - cost) << 4, [STRAIGHT << 4, graph.lengths[3] << 4]);
        let bit = |dir: usize| {
            u8::from(rank - u64::from(u32::from(costs[dir]) * lengths[dir % 2]) > ranks[dir]) << dir
        };
        bit(0) | bit(1) | bit(2) | bit(3) | bit(4) | bit(5) | bit(6) | bit(7)
    }

    /// Makes `visit` the best way known to `node`.
    #[inline(always)]
    pub(crate) fn record(&mut self, node: u32, visit: Visit) {
        let rank = (CEILING - visit.cost) << 4 | u64::from(visit.arrival);
        let is_new = core::mem::replace(&mut self.ranks[node as usize], rank) == 0;
        self.parents[node as usize] = visit.parent;
        // Written always and counted only if it is new, which again spares a branch.
        if self.touched_count == self.touched.len() {
            self.grow_touched();
        }
        self.touched[self.touched_count] = node;
        self.touched_count += usize::from(is_new);
    }

    #[cold]
    fn grow_touched(&mut self) {
        self.touched.resize(self.touched.len() * 3 / 2 + 256, 0);
    }

    /// Every node that has been seen.
    pub(crate) fn touched(&self) -> &[u32] {
        &self.touched[..self.touched_count]
    }

    /// Opens `node` as a start.
    pub(crate) fn seed(&mut self, node: u32, key: u64) {
        self.record(node, Visit { cost: 0, parent: node, arrival: FROM_START });
        self.open.push(key, node);
    }

    /// Closes `node`, and says whether it was open.
    #[inline]
    pub(crate) fn close(&mut self, node: u32) -> bool {
        let was_open = !self.is_closed(node);
        self.ranks[node as usize] |= CLOSED;
        was_open
    }

    #[inline]
    pub(crate) fn is_closed(&self, node: u32) -> bool {
        self.ranks[node as usize] & CLOSED != 0
    }

    #[inline]
    pub(crate) fn is_seen(&self, node: u32) -> bool {
        self.ranks[node as usize] != 0
    }

    /// The best way known to a node that has been seen.
    #[inline]
    pub(crate) fn visit(&self, node: u32) -> Visit {
        let rank = self.ranks[node as usize];
        Visit {
            cost: CEILING - (rank >> 4 & CEILING),
            parent: self.parents[node as usize],
            arrival: rank as u8 & 15,
        }
    }

    /// The nodes from `node` back to its start.
    pub(crate) fn ancestry(&self, node: u32) -> impl Iterator<Item = (u32, Visit)> {
        core::iter::successors(Some((node, self.visit(node))), |(_, visit)| {
            (visit.arrival != FROM_START).then(|| (visit.parent, self.visit(visit.parent)))
        })
    }
}

/// The scratch that no search is using.
#[derive(Debug, Default)]
pub(crate) struct Pool(Mutex<Vec<Box<Scratch>>>);

impl Pool {
    fn idle(&self) -> MutexGuard<'_, Vec<Box<Scratch>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Clean scratch for a graph of `nodes` nodes.
    pub(crate) fn take(&self, nodes: usize) -> Box<Scratch> {
        let idle = self.idle().pop();
        let mut scratch = idle.unwrap_or_default();
        scratch.reset(nodes);
        scratch
    }

    pub(crate) fn give(&self, scratch: Box<Scratch>) {
        self.idle().push(scratch);
    }

    /// Makes sure of `count` scratches whose memory the system has already handed over, which
    /// it otherwise does page by page in the middle of the first searches.
    pub(crate) fn warm(&self, nodes: usize, count: usize) {
        for mut scratch in (0..count).map(|_| self.take(nodes)).collect::<Vec<_>>() {
            core::hint::black_box(&mut scratch.ranks).fill(0);
            core::hint::black_box(&mut scratch.parents).fill(0);
            self.give(scratch);
        }
    }

    /// Frees all but `count`.
    pub(crate) fn trim(&self, count: usize) {
        self.idle().truncate(count);
    }
}
