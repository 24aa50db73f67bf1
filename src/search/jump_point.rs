//! Jump point search over the jump table, for 8-way moves that cut no corner.

use bevy::math::IVec2;

use super::{
    estimate::Zone,
    kernel::{Estimate, Expand, FROM_START, Frontier, Steps, Visit},
    tables::JumpTable,
};
use crate::{
    geometry::{DIAGONAL, STEPS, STRAIGHT, directions},
    map::Graph,
};

/// A diagonal walk goes this far, and then waits its turn in the open list.
const LONGEST_WALK: u32 = 32;
/// Four walks with two runs from each step but the last, and four runs.
const MOST_HOPS: usize = 8 * LONGEST_WALK as usize;

/// The successors of a node are the jump points at the end of a diagonal walk and then a
/// straight run. Either part may be empty, and the cells between are never queued.
pub(crate) struct Jumps<'a> {
    pub graph: &'a Graph,
    pub table: &'a JumpTable,
    /// Holds every goal. A jump stops on entering it.
    pub goals: Zone,
    /// The graph's [`uniform_cost`](Graph::uniform_cost).
    pub uniform: Option<u8>,
}

/// Where a jump ends, in which direction, and what it costs.
#[derive(Clone, Copy, Debug, Default)]
struct Hop {
    end: u32,
    arrival: u8,
    cost: u64,
}

/// Room for the jumps of one expansion. They are listed first and offered afterwards, so that
/// the memory of all their ends is fetched at once.
#[derive(Clone, Debug)]
pub(crate) struct Hops([Hop; MOST_HOPS]);

impl Default for Hops {
    fn default() -> Self {
        Self([Hop::default(); MOST_HOPS])
    }
}

impl Jumps<'_> {
    /// Gives `found` the end, the last direction and the cost of each jump from `node`, which
    /// lies at `array_pos`, that begins in direction `dir`. Returns the diagonal steps that it took.
    #[inline(always)]
    fn jump(
        &self,
        (node, array_pos): (u32, IVec2),
        dir: usize,
        found: &mut impl FnMut(u32, usize, u64),
    ) -> u32 {
        // A jump goes on only from regular nodes, so all of it costs what its first step does.
        let first = || self.graph.cost[self.graph.shape.step(node, dir) as usize];
        let price = u64::from(self.uniform.unwrap_or_else(first));
        let mut found = |end, dir, length| found(end, dir, price * u64::from(length));
        if dir.is_multiple_of(2) {
            self.run((node, Some(array_pos)), (dir, 0), &mut found);
            0
        } else {
            self.walk((node, array_pos), dir, &mut found)
        }
    }

    /// Runs straight from `node`, after `walked` diagonal steps. Its `array_pos` is given only if the
    /// run may meet the goals.
    #[inline(always)]
    fn run(
        &self,
        (node, array_pos): (u32, Option<IVec2>),
        (dir, walked): (usize, u32),
        found: &mut impl FnMut(u32, usize, u32),
    ) {
        let (mut steps, mut stops) = self.table.run(self.graph, node, dir);
        if let Some(to_goals) =
            array_pos.and_then(|array_pos| self.goals.steps_ahead(array_pos, dir))
            && to_goals <= steps
        {
            (steps, stops) = (to_goals, true);
        }
        if stops {
            let length = walked * DIAGONAL + steps * STRAIGHT;
            found(self.graph.shape.stride(node, dir, steps), dir, length);
        }
    }

    #[inline(always)]
    fn walk(
        &self,
        (mut node, from): (u32, IVec2),
        dir: usize,
        found: &mut impl FnMut(u32, usize, u32),
    ) -> u32 {
        let careful = self.goals.steps_to_align(from, STEPS[dir]).min(LONGEST_WALK);
        let mut walked = 0;
        loop {
            let entry = loop {
                (node, walked) = (self.graph.shape.step(node, dir), walked + 1);
                let entry = self.table.entry(node);
                if walked >= careful || !entry.is_passed(dir) {
                    break entry;
                }
            };
            let array_pos = (walked >= careful).then(|| from + STEPS[dir] * walked as i32);
            let ends = |array_pos| walked == LONGEST_WALK || self.goals.holds(array_pos);
            if entry.is_irregular() || array_pos.is_some_and(ends) {
                found(node, dir, walked * DIAGONAL);
                return walked;
            }
            self.run((node, array_pos), (dir - 1, walked), found);
            self.run((node, array_pos), ((dir + 1) % 8, walked), found);
            if entry.moves() >> dir & 1 == 0 {
                return walked;
            }
        }
    }
}

/// The moves that a cheapest path needs after arriving at a regular node as `arrival` says.
#[inline(always)]
fn onward(graph: &Graph, node: u32, arrival: u8, moves_of: impl Fn(u32) -> u8) -> u8 {
    let moves = moves_of(node);
    if arrival >= 8 {
        return moves;
    }
    let behind = graph.shape.step(node, usize::from(arrival ^ 4));
    let opened = !moves_of(behind).rotate_right(arrival.into());
    let (left, right) = (opened & 0b0000_0100, opened & 0b0100_0000);
    let turns = if arrival % 2 == 1 { 0b1000_0010 } else { left | left >> 1 | right | right << 1 };
    moves & (1 | turns).rotate_left(arrival.into())
}

/// Single steps under the same pruning, for a map where every node is regular. It needs no table.
pub(crate) struct Canonical<'a>(pub &'a Graph);

impl Expand for Canonical<'_> {
    fn graph(&self) -> &Graph {
        self.0
    }

    #[inline(always)]
    fn expand(&self, node: u32, visit: Visit, frontier: &mut Frontier<impl Estimate>) {
        let (graph, array_pos) = (self.0, self.0.shape.array_pos(node));
        for dir in directions(onward(graph, node, visit.arrival, |node| graph.moves[node as usize]))
        {
            let (next, cost) = (
                graph.shape.step(node, dir),
                visit.cost + u64::from(graph.lengths[dir] * u32::from(graph.cheapest)),
            );
            if frontier.scratch.improves(next, cost) {
                frontier.open(
                    next,
                    array_pos + STEPS[dir],
                    Visit { cost, parent: node, arrival: dir as u8 },
                );
            }
        }
    }
}

impl Expand for Jumps<'_> {
    const WORK: u64 = 3;

    fn graph(&self) -> &Graph {
        self.graph
    }

    #[inline]
    fn expand(&self, node: u32, visit: Visit, frontier: &mut Frontier<impl Estimate>) {
        let array_pos = self.graph.shape.array_pos(node);
        let arrival =
            if self.table.entry(node).is_irregular() { FROM_START } else { visit.arrival };
        let moves = onward(self.graph, node, arrival, |node| self.table.entry(node).moves());
        let (mut count, mut walked) = (0, 0);
        let mut found = |end: u32, dir: usize, cost: u64| {
            frontier.expect(end);
            self.table.prefetch(end);
            frontier.scratch.hops.0[count % MOST_HOPS] = Hop { end, arrival: dir as u8, cost };
            count += 1;
        };
        // Each direction gets code of its own.
        macro_rules! jump {
            ($($dir:literal)*) => {$(
                if moves >> $dir & 1 == 1 {
                    walked += self.jump((node, array_pos), $dir, &mut found);
                }
            )*};
        }
        jump!(0 1 2 3 4 5 6 7);
        frontier.scratch.work += count as u64 + u64::from(walked / 2);
        for index in 0..count {
            let Hop { end, arrival, cost } = frontier.scratch.hops.0[index % MOST_HOPS];
            frontier.offer(end, Visit { cost: visit.cost + cost, parent: node, arrival });
        }
        if self.graph.links.touch(node) {
            Steps(self.graph).expand_links((node, visit.cost), &|_| true, frontier);
        }
    }
}
