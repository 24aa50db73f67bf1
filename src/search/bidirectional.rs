//! A* from both ends.

use super::{
    estimate::{GoalDistance, Zone},
    goal::Goal,
    kernel::{BackSteps, Estimate, Outcome, Scratch, Steps, best_first},
    options::Heuristic,
    path::push_move,
};
use crate::{geometry::LatticePos, map::Graph};

/// Keeps keys above zero: no estimate is as large.
const LIFT: u64 = 1 << 48;
/// The work that one side does before the other has its turn.
const TURN: u64 = 16;

/// Half of one estimate less half of the other, doubled. Both sides then see the same reduced
/// graph, which is what lets them stop soon after they meet.
struct Balanced<'a> {
    graph: &'a Graph,
    ahead: &'a GoalDistance,
    behind: &'a GoalDistance,
}

impl Estimate for Balanced<'_> {
    #[inline]
    fn key(&self, _: u32, pos: LatticePos, cost: u64) -> u64 {
        let (ahead, behind) =
            (self.ahead.estimate(self.graph, pos), self.behind.estimate(self.graph, pos));
        LIFT + 2 * cost + ahead - behind
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Bidirectional {
    /// Toward the goals, and toward the start.
    guides: [GoalDistance; 2],
    /// The last key that each side closed.
    keys: [u64; 2],
    /// The cheapest cost so far, and where its halves meet.
    best: Option<(u64, u32)>,
}

impl Bidirectional {
    pub(crate) fn new(
        graph: &Graph,
        (start, goal): (u32, &Goal),
        (to_goal, heuristic): (&GoalDistance, Heuristic),
        scratch: &mut Scratch,
    ) -> Self {
        let back =
            GoalDistance::new(graph, heuristic, start, &[Zone::at(graph.pages.pos(start))], true);
        let search = Self { guides: [to_goal.clone(), back], keys: [0; 2], best: None };
        scratch.seed(start, search.order(graph, 0).key(start, graph.pages.pos(start), 0));
        let twin = scratch.twin.get_or_insert_default();
        twin.reset();
        for node in goal.sorted_nodes() {
            twin.seed(node, search.order(graph, 1).key(node, graph.pages.pos(node), 0));
        }
        search
    }

    fn order<'a>(&'a self, graph: &'a Graph, side: usize) -> Balanced<'a> {
        Balanced { graph, ahead: &self.guides[side], behind: &self.guides[1 - side] }
    }

    /// Stops with the path in the scratch's trail, and names its end.
    pub(crate) fn advance(&mut self, graph: &Graph, scratch: &mut Scratch, until: u64) -> Outcome {
        let mut twin = scratch.twin.take().unwrap_or_default();
        let (mut keys, mut best, mut outcome) = (self.keys, self.best, Outcome::Paused);
        while outcome == Outcome::Paused && scratch.work < until {
            let mut meets = |side: usize, own: &Scratch, other: &Scratch, node: u32, key: u64| {
                if other.is_seen(node) {
                    let cost = own.visit(node).cost + other.visit(node).cost;
                    best = Some(best.map_or((cost, node), |best| best.min((cost, node))));
                }
                keys[side] = key;
                best.is_some_and(|(cost, _)| keys[0] + keys[1] >= 2 * (LIFT + cost))
            };
            let (order, turn) = (self.order(graph, 0), scratch.work + TURN);
            outcome = best_first(scratch, &Steps(graph), &order, turn, |own, node, key| {
                meets(0, own, &twin, node, key)
            });
            if outcome == Outcome::Paused {
                let order = self.order(graph, 1);
                outcome =
                    best_first(&mut twin, &BackSteps(graph), &order, TURN, |own, node, key| {
                        meets(1, own, scratch, node, key)
                    });
                scratch.work += core::mem::take(&mut twin.work);
                scratch.expanded += core::mem::take(&mut twin.expanded);
            }
        }
        (self.keys, self.best) = (keys, best);
        if let Some((_, mut node)) = best.filter(|_| outcome != Outcome::Paused) {
            scratch.trace(graph, node, false);
            let mut left = twin.visit(node).cost;
            for (next, visit) in twin.ancestry(node).skip(1) {
                push_move(graph, &mut scratch.trail, node, next, left - visit.cost);
                (node, left) = (next, visit.cost);
            }
            outcome = Outcome::Stopped(node);
        }
        scratch.twin = Some(twin);
        outcome
    }
}
