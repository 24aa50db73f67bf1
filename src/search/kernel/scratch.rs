//! The memory that a search works in, kept from one search to the next.

use std::sync::{Mutex, MutexGuard, PoisonError};

use prefetch_index::prefetch_index;

use super::open::Open;
use crate::{
    geometry::STRAIGHT,
    map::{PAGE, around, index_of, slot_of},
    search::{blocks::BlockScratch, jump_point::Hops, path::Turn, straighten::Measured},
};

/// The arrival of a start node.
pub(crate) const FROM_START: u8 = 8;
/// The arrival of a node that was reached by a link.
pub(crate) const BY_LINK: u8 = 9;
/// The arrival of a node that was reached along a line at any angle.
pub(crate) const BY_LINE: u8 = 10;

const CLOSED: u64 = 1 << 63;
const CEILING: u64 = (1 << 59) - 1;
/// While no more pages than this have memory, each keeps it from one search to the next.
/// A map of 512x512 has this many.
const KEPT_PAGES: usize = 324;

/// How a search reached a node.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Visit {
    pub cost: u64,
    pub parent: u32,
    /// A direction, or one of the constants above.
    pub arrival: u8,
}

/// The state of each node of one page. Those of the apron stay unseen.
#[derive(Clone, Debug)]
struct States {
    /// From the top: the closed bit, `CEILING` less the cost, and the arrival. So zero is unseen, and
    /// one comparison says whether an offer improves on a node.
    ranks: [u64; PAGE],
    parents: [u32; PAGE],
}

impl States {
    #[inline(always)]
    fn visit(&self, node: u32) -> Visit {
        let rank = self.ranks[index_of(node)];
        let parent = self.parents[index_of(node)];
        Visit { cost: CEILING - (rank >> 4 & CEILING), parent, arrival: rank as u8 & 15 }
    }
}

static UNSEEN: States = States { ranks: [0; PAGE], parents: [0; PAGE] };

/// The state of each node, and the open list.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scratch {
    /// By slot, for the pages that have been written to, which `placed` lists.
    states: Vec<Option<Box<States>>>,
    placed: Vec<u32>,
    unused: Vec<Box<States>>,
    touched: Vec<u32>,
    touched_count: usize,
    pub open: Open,
    pub hops: Hops,
    /// Where a path is put together before it is copied out at its exact size.
    pub trail: Vec<Turn>,
    pub legs: Vec<Measured>,
    /// The memory of a block search, made on first use.
    pub blocks: Option<Box<BlockScratch>>,
    /// The other half of a bidirectional search, made on first use.
    pub twin: Option<Box<Scratch>>,
    pub expanded: u64,
    /// The effort so far. One unit is about one expansion of plain A*.
    pub work: u64,
}

impl Scratch {
    /// Makes this as good as new.
    pub(crate) fn reset(&mut self) {
        self.clear();
        self.trail.clear();
        (self.expanded, self.work) = (0, 0);
    }

    /// Forgets every node, but not the effort.
    pub(crate) fn clear(&mut self) {
        for &node in &self.touched[..core::mem::take(&mut self.touched_count)] {
            if let Some(states) = &mut self.states[slot_of(node) as usize] {
                states.ranks[index_of(node)] = 0;
            }
        }
        if self.placed.len() > KEPT_PAGES {
            let placed = self.placed.drain(..);
            self.unused.extend(placed.filter_map(|slot| self.states[slot as usize].take()));
        }
        self.open.clear();
    }

    #[inline(always)]
    fn page(&self, node: u32) -> &States {
        self.states.get(slot_of(node) as usize).and_then(Option::as_deref).unwrap_or(&UNSEEN)
    }

    #[inline(always)]
    fn page_mut(&mut self, node: u32) -> &mut States {
        let slot = slot_of(node) as usize;
        if !matches!(self.states.get(slot), Some(Some(_))) {
            self.place(slot);
        }
        self.states[slot].get_or_insert_with(new_states)
    }

    #[cold]
    fn place(&mut self, slot: usize) {
        self.states.resize(self.states.len().max(slot + 1), None);
        self.states[slot] = self.unused.pop();
        self.placed.push(slot as u32);
    }

    #[inline(always)]
    fn rank(&self, node: u32) -> u64 {
        self.page(node).ranks[index_of(node)]
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, node: u32) {
        prefetch_index(self.page(node).ranks.as_slice(), index_of(node));
    }

    /// Whether reaching `node` at `cost` would improve on what is known.
    #[inline]
    pub(crate) fn improves(&self, node: u32, cost: u64) -> bool {
        (CEILING - cost) << 4 > self.rank(node)
    }

    /// The directions from the open node `node`, reached at `cost`, in which a step may improve on
    /// what is known. It is sure to unless it leaves the page. All eight are compared with no branch,
    /// because which of them do is beyond any branch predictor.
    #[inline(always)]
    pub(crate) fn improvable(&self, (node, cost): (u32, u64), costs: [u8; 8], slant: u32) -> u8 {
        let ranks = around(&self.page(node).ranks, index_of(node));
        let (rank, lengths) = ((CEILING - cost) << 4, [STRAIGHT << 4, slant << 4]);
        let bit = |dir: usize| {
            u8::from(rank - u64::from(u32::from(costs[dir]) * lengths[dir % 2]) > ranks[dir]) << dir
        };
        bit(0) | bit(1) | bit(2) | bit(3) | bit(4) | bit(5) | bit(6) | bit(7)
    }

    /// Makes `visit` the best way known to `node`.
    #[inline(always)]
    pub(crate) fn record(&mut self, node: u32, visit: Visit) {
        let (rank, page) =
            ((CEILING - visit.cost) << 4 | u64::from(visit.arrival), self.page_mut(node));
        let is_new = core::mem::replace(&mut page.ranks[index_of(node)], rank) == 0;
        page.parents[index_of(node)] = visit.parent;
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

    /// Closes `node`, and returns the best way to it if it was open.
    #[inline(always)]
    pub(crate) fn close(&mut self, node: u32) -> Option<Visit> {
        let page = self.states[slot_of(node) as usize].as_mut()?;
        let rank = page.ranks[index_of(node)];
        page.ranks[index_of(node)] = rank | CLOSED;
        (rank & CLOSED == 0).then(|| page.visit(node))
    }

    #[inline]
    pub(crate) fn is_closed(&self, node: u32) -> bool {
        self.rank(node) & CLOSED != 0
    }

    #[inline]
    pub(crate) fn is_seen(&self, node: u32) -> bool {
        self.rank(node) != 0
    }

    /// The best way known to a node that has been seen.
    #[inline]
    pub(crate) fn visit(&self, node: u32) -> Visit {
        self.page(node).visit(node)
    }

    /// The nodes from `node` back to its start.
    pub(crate) fn ancestry(&self, node: u32) -> impl Iterator<Item = (u32, Visit)> {
        core::iter::successors(Some((node, self.visit(node))), |(_, visit)| {
            (visit.arrival != FROM_START).then(|| (visit.parent, self.visit(visit.parent)))
        })
    }
}

#[cold]
fn new_states() -> Box<States> {
    Box::new(UNSEEN.clone())
}

/// The scratch that no search is using.
#[derive(Debug, Default)]
pub(crate) struct Pool(Mutex<Vec<Box<Scratch>>>);

impl Pool {
    fn idle(&self) -> MutexGuard<'_, Vec<Box<Scratch>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Clean scratch.
    pub(crate) fn take(&self) -> Box<Scratch> {
        let idle = self.idle().pop();
        let mut scratch = idle.unwrap_or_default();
        scratch.reset();
        scratch
    }

    pub(crate) fn give(&self, scratch: Box<Scratch>) {
        self.idle().push(scratch);
    }

    /// Frees all but `count`.
    pub(crate) fn trim(&self, count: usize) {
        self.idle().truncate(count);
    }
}
