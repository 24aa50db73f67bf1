//! The one search loop.

use super::scratch::{Scratch, Visit};
use crate::{
    geometry::LatticePos,
    map::{Graph, Pages},
};

/// Which nodes follow a node.
pub(crate) trait Expand {
    /// The work that one expansion counts as.
    const WORK: u64 = 1;

    fn graph(&self) -> &Graph;

    /// Offers each successor of `node`, which was reached as `visit` says.
    fn expand(&self, node: u32, visit: Visit, frontier: &mut Frontier<impl Estimate>);
}

/// In which order nodes are expanded.
pub(crate) trait Estimate {
    /// The priority of `node`, which lies at `pos`, when it is reached at `cost`.
    /// The lowest goes first.
    fn key(&self, node: u32, pos: LatticePos, cost: u64) -> u64;

    /// Hints that the key of `node` will soon be wanted.
    #[inline(always)]
    fn prefetch(&self, _node: u32) {}
}

/// Dijkstra's order.
impl Estimate for () {
    #[inline]
    fn key(&self, _: u32, _: LatticePos, cost: u64) -> u64 {
        cost
    }
}

/// Takes the successors of a node.
pub(crate) struct Frontier<'a, H> {
    pub scratch: &'a mut Scratch,
    estimate: &'a H,
    pub pages: &'a Pages,
}

impl<H: Estimate> Frontier<'_, H> {
    /// Hints that `node` will soon be offered.
    #[inline(always)]
    pub(crate) fn expect(&self, node: u32) {
        self.scratch.prefetch(node);
        self.estimate.prefetch(node);
    }

    #[inline(always)]
    pub(crate) fn offer(&mut self, node: u32, visit: Visit) {
        if self.scratch.improves(node, visit.cost) {
            self.open(node, self.pages.pos(node), visit);
        }
    }

    /// As [`offer`](Self::offer), for a visit that is known to improve on the node.
    #[inline(always)]
    pub(crate) fn open(&mut self, node: u32, pos: LatticePos, visit: Visit) {
        self.scratch.record(node, visit);
        self.scratch.open.push(self.estimate.key(node, pos, visit.cost), node);
    }
}

/// Why the loop returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// `stop` accepted this node, which is closed but not expanded.
    Stopped(u32),
    Exhausted,
    /// The work reached its limit. Call again to go on.
    Paused,
}

/// Expands nodes in the order of `estimate` until `stop` accepts one, given the node and its
/// key, or until the scratch's work reaches `until`. A closed node is never opened again.
#[inline]
pub(crate) fn best_first<X: Expand>(
    scratch: &mut Scratch,
    expand: &X,
    estimate: &impl Estimate,
    until: u64,
    mut stop: impl FnMut(&Scratch, u32, u64) -> bool,
) -> Outcome {
    let pages = &expand.graph().pages;
    while scratch.work < until {
        let Some((key, node)) = scratch.open.pop() else { return Outcome::Exhausted };
        let Some(visit) = scratch.close(node) else { continue };
        if stop(scratch, node, key) {
            return Outcome::Stopped(node);
        }
        scratch.expanded += 1;
        scratch.work += X::WORK;
        expand.expand(node, visit, &mut Frontier { scratch, estimate, pages });
    }
    Outcome::Paused
}
