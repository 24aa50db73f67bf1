//! The memory that a search works in, kept from one search to the next.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{Open, Turn};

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
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    /// A 64-bit rank and the parent. From the top, the rank holds the closed bit, `CEILING` less
    /// the cost, and the arrival. So zero is unseen, fresh memory needs no filling, and one
    /// comparison says whether an offer improves on a node.
    nodes: Vec<[u32; 3]>,
    pub touched: Vec<u32>,
    pub open: Open,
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
        if self.nodes.len() != nodes {
            self.nodes = vec![[0; 3]; nodes];
        }
        self.trail.clear();
        (self.expanded, self.work) = (0, 0);
    }

    /// Forgets every node, but not the effort.
    pub(crate) fn clear(&mut self) {
        for node in self.touched.drain(..) {
            self.nodes[node as usize] = [0; 3];
        }
        self.open.clear();
    }

    #[inline]
    fn rank(entry: &[u32; 3]) -> u64 {
        u64::from(entry[0]) | u64::from(entry[1]) << 32
    }

    /// Whether reaching `node` at `cost` would improve on what is known.
    #[inline]
    pub(crate) fn improves(&self, node: u32, cost: u64) -> bool {
        (CEILING - cost) << 4 > Self::rank(&self.nodes[node as usize])
    }

    /// Records `visit` if it improves on what is known of `node`.
    #[inline]
    pub(crate) fn offer(&mut self, node: u32, visit: Visit) -> bool {
        let entry = &mut self.nodes[node as usize];
        let (old, new) = (Self::rank(entry), (CEILING - visit.cost) << 4);
        if new <= old {
            return false;
        }
        *entry = [new as u32 | u32::from(visit.arrival), (new >> 32) as u32, visit.parent];
        if old == 0 {
            self.touched.push(node);
        }
        true
    }

    /// Opens `node` as a start.
    pub(crate) fn seed(&mut self, node: u32, key: u64) {
        if self.offer(node, Visit { cost: 0, parent: node, arrival: FROM_START }) {
            self.open.push(key, node);
        }
    }

    /// Closes `node`, and says whether it was open.
    #[inline]
    pub(crate) fn close(&mut self, node: u32) -> bool {
        let was_open = !self.is_closed(node);
        self.nodes[node as usize][1] |= (CLOSED >> 32) as u32;
        was_open
    }

    #[inline]
    pub(crate) fn is_closed(&self, node: u32) -> bool {
        Self::rank(&self.nodes[node as usize]) & CLOSED != 0
    }

    #[inline]
    pub(crate) fn is_seen(&self, node: u32) -> bool {
        Self::rank(&self.nodes[node as usize]) != 0
    }

    /// The best way known to a node that has been seen.
    #[inline]
    pub(crate) fn visit(&self, node: u32) -> Visit {
        let entry = &self.nodes[node as usize];
        let rank = Self::rank(entry);
        Visit { cost: CEILING - (rank >> 4 & CEILING), parent: entry[2], arrival: rank as u8 & 15 }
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
#[expect(clippy::vec_box, reason = "a search takes a pointer, not a kilobyte")]
pub(crate) struct Pool(Mutex<Vec<Box<Scratch>>>);

impl Pool {
    #[expect(clippy::vec_box, reason = "as on the type")]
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

    /// Frees all but `count`.
    pub(crate) fn trim(&self, count: usize) {
        self.idle().truncate(count);
    }
}
