//! The cost from every node to the goals, grown on demand and repaired after edits.

use super::{Aim, Goal, Open, Outcome, Scratch, Wave, best_move, descend};
use crate::{
    grid::{Graph, Stamp},
    tables::View,
};

pub(crate) const UNREACHED: u64 = u64::MAX;

/// Repair has three stages, each of which waits for the one before: costs that no successor
/// bears out any more are dropped, dropped and edited nodes take the best offer around them,
/// and lowered costs spread. A new field is the third stage alone.
#[derive(Debug)]
pub(crate) struct Field {
    pub aim: Aim,
    goal: Goal,
    /// Each node's cost with its bits flipped, so that fresh memory reads as unreached.
    flipped: Vec<u64>,
    doubted: Open,
    unsettled: Vec<u32>,
    wave: Wave,
    /// Costs below this are final.
    horizon: u64,
    stamp: Stamp,
}

impl Field {
    pub(crate) fn new(view: &View, aim: Aim) -> Self {
        let goal = aim.goal(&view.graph);
        Self {
            unsettled: goal.sorted_nodes(),
            aim,
            goal,
            flipped: vec![0; view.graph.shape.len()],
            doubted: Open::default(),
            wave: Wave::default(),
            horizon: 0,
            stamp: view.journal.now(),
        }
    }

    pub(crate) fn bytes_for(view: &View) -> usize {
        view.graph.shape.len() * size_of::<u64>()
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.flipped[..])
    }

    /// Whether the field has this view's nodes, however out of date its costs are.
    pub(crate) fn fits(&self, view: &View) -> bool {
        self.stamp.same_nodes(view.journal.now())
    }

    pub(crate) fn is_complete(&self, view: &View) -> bool {
        self.horizon == UNREACHED && self.is_current(view)
    }

    /// Whether the field has been told of every edit.
    pub(crate) fn is_current(&self, view: &View) -> bool {
        self.stamp == view.journal.now()
    }

    #[inline]
    pub(crate) fn cost(&self, node: u32) -> u64 {
        !self.flipped[node as usize]
    }

    pub(crate) fn next(&self, graph: &Graph, node: u32) -> Option<u32> {
        best_move(graph, node, |next| self.cost(next)).map(|step| step.0)
    }

    pub(crate) fn goal_index(&self, node: u32) -> u32 {
        self.goal.index_at(node).unwrap_or(0)
    }

    fn doubt(&mut self, node: u32) {
        if self.cost(node) != UNREACHED {
            self.doubted.push(self.cost(node), node);
        }
    }

    fn catch_up(&mut self, view: &View) {
        let Some(changes) = view.journal.since(self.stamp) else {
            *self = Self::new(view, core::mem::take(&mut self.aim));
            return;
        };
        let mut nodes = view.affected(changes);
        if nodes.is_empty() {
            return;
        }
        let old = core::mem::replace(&mut self.goal, self.aim.goal(&view.graph));
        nodes.extend(old.nodes().filter(|&node| self.goal.index_at(node).is_none()));
        nodes.extend(self.goal.nodes().filter(|&node| old.index_at(node).is_none()));
        nodes.sort_unstable();
        for &node in &nodes {
            self.doubt(node);
        }
        self.unsettled.append(&mut nodes);
        (self.horizon, self.stamp) = (0, view.journal.now());
    }

    /// The lowest cost that the goals and the successors of `node` offer it.
    #[inline]
    fn offer(&self, graph: &Graph, node: u32) -> u64 {
        if self.goal.index_at(node).is_some() {
            return 0;
        }
        let best = best_move(graph, node, |next| self.cost(next));
        best.map_or(UNREACHED, |(next, price)| self.cost(next) + price)
    }

    /// Works until the cost of `wanted`, or of every node, is final, or until `work` reaches
    /// `until`. Returns whether it got there.
    pub(crate) fn grow(
        &mut self,
        view: &View,
        wanted: Option<u32>,
        work: &mut u64,
        until: u64,
    ) -> bool {
        let graph = &view.graph;
        self.catch_up(view);
        while *work < until
            && let Some((cost, node)) = self.doubted.pop()
        {
            *work += 1;
            if cost == self.cost(node) && self.offer(graph, node) > cost {
                self.flipped[node as usize] = 0;
                self.unsettled.push(node);
                graph.predecessors(node, |before, length| {
                    if self.cost(before) >= cost + graph.price(node, length) {
                        self.doubt(before);
                    }
                });
            }
        }
        while *work < until
            && let Some(node) = self.unsettled.pop()
        {
            *work += 1;
            let offer = self.offer(graph, node);
            if offer < self.cost(node) {
                self.flipped[node as usize] = !offer;
                self.wave.push(offer, node);
            }
        }
        let is_final = |field: &Self| {
            field.horizon == UNREACHED
                || wanted.is_some_and(|node| field.cost(node) < field.horizon)
        };
        while *work < until && !is_final(self) {
            let Some(lowest) = self.wave.horizon() else {
                self.horizon = UNREACHED;
                break;
            };
            let mut spread = 0;
            while let Some(node) = self.wave.pop() {
                spread += 1;
                if self.wave.is_current(self.cost(node)) {
                    self.spread(graph, node);
                }
            }
            *work += spread / 2 + 1;
            self.horizon = lowest + 1;
        }
        is_final(self)
    }

    /// Offers the cost of `node` to the nodes before it. Like a search's expansion, it takes no
    /// branch on which of them gain.
    #[inline(always)]
    fn spread(&mut self, graph: &Graph, node: u32) {
        let (cost, arrivals) = (self.cost(node), graph.arrivals(node));
        if arrivals != 0 {
            for first in [0, 1] {
                let offer = cost + graph.price(node, graph.lengths[3 * first]);
                let (mut lowered, mut count) = ([0; 4], 0);
                for dir in [first, first + 2, first + 4, first + 6] {
                    let before = graph.shape.step(node, dir);
                    let (known, legal) =
                        (&mut self.flipped[before as usize], u64::from(arrivals >> dir & 1));
                    let offered = !offer * legal;
                    lowered[count % 4] = before;
                    count += usize::from(offered > *known);
                    *known = offered.max(*known);
                }
                self.wave.push_some(offer, lowered, count);
            }
        }
        for &(before, length) in graph.links.entering(node) {
            let offer = cost + graph.price(node, length);
            if graph.is_open(before) && offer < self.cost(before) {
                self.flipped[before as usize] = !offer;
                self.wave.push(offer, before);
            }
        }
    }

    /// Stops with the path from `start` in the scratch's trail, and names its end.
    pub(crate) fn advance(
        &mut self,
        view: &View,
        start: u32,
        scratch: &mut Scratch,
        until: u64,
    ) -> Outcome {
        let before = scratch.work;
        let grown = self.grow(view, Some(start), &mut scratch.work, until);
        scratch.expanded += scratch.work - before;
        if grown { self.read(&view.graph, start, scratch) } else { Outcome::Paused }
    }

    /// As [`advance`](Self::advance), for a start whose cost is final.
    pub(crate) fn read(&self, graph: &Graph, start: u32, scratch: &mut Scratch) -> Outcome {
        let left = |node: u32| self.cost(node);
        let found =
            (left(start) != UNREACHED).then(|| descend(graph, start, left, &mut scratch.trail));
        found.flatten().map_or(Outcome::Exhausted, |(end, moves)| {
            scratch.work += moves / 3;
            Outcome::Stopped(end)
        })
    }
}
