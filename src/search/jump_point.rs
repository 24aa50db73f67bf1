//! Jump point search over the jump table, for 8-way moves that cut no corner.

use bevy::math::IVec2;

use super::{Estimate, Expand, FROM_START, Frontier, Steps, Visit, Zone};
use crate::{
    grid::{DIAGONAL, Graph, STEPS, STRAIGHT, directions},
    tables::JumpTable,
};

/// A diagonal walk goes this far, and then waits its turn in the open list.
const LONGEST_WALK: u32 = 16;

/// The successors of a node are the jump points at the end of a diagonal walk and then a
/// straight run. Either part may be empty, and the cells between are never queued.
pub(crate) struct Jumps<'a> {
    pub graph: &'a Graph,
    pub table: &'a JumpTable,
    /// Holds every goal. A jump stops on entering it.
    pub goals: Zone,
    /// The cost of every open node, if they all have one. It spares a look at the costs.
    pub uniform: Option<u8>,
}

impl Jumps<'_> {
    /// Runs straight from `node`, which lies at `spot` and was reached as `visit` says, over
    /// cells that cost `price`.
    #[inline(always)]
    fn run(
        &self,
        (node, spot): (u32, IVec2),
        (dir, price): (usize, u32),
        visit: Visit,
        frontier: &mut Frontier<impl Estimate>,
    ) {
        let (mut steps, mut stops) = self.table.run(self.graph, node, dir);
        if let Some(to_goals) = self.goals.steps_ahead(spot, dir)
            && to_goals <= steps
        {
            (steps, stops) = (to_goals, true);
        }
        if stops {
            let end = self.graph.shape.stride(node, dir, steps);
            let cost = visit.cost + u64::from(price * STRAIGHT) * u64::from(steps);
            frontier.scratch.work += 1;
            if frontier.scratch.improves(end, cost) {
                frontier.open(
                    end,
                    spot + STEPS[dir] * steps as i32,
                    Visit { cost, arrival: dir as u8, ..visit },
                );
            }
        }
    }

    #[inline(always)]
    fn walk(
        &self,
        (mut node, mut spot): (u32, IVec2),
        (dir, price): (usize, u32),
        mut visit: Visit,
        frontier: &mut Frontier<impl Estimate>,
    ) {
        for walked in 1.. {
            node = self.graph.shape.step(node, dir);
            spot += STEPS[dir];
            visit.cost += u64::from(price * DIAGONAL);
            frontier.scratch.work += u64::from(walked % 2);
            let entry = self.table.entry(node);
            if walked == LONGEST_WALK || entry.is_irregular() || self.goals.holds(spot) {
                return frontier.offer(node, Visit { arrival: dir as u8, ..visit });
            }
            self.run((node, spot), (dir - 1, price), visit, frontier);
            self.run((node, spot), ((dir + 1) % 8, price), visit, frontier);
            if entry.moves() >> dir & 1 == 0 {
                return;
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
        let (graph, spot) = (self.0, self.0.shape.spot(node));
        for dir in directions(onward(graph, node, visit.arrival, |node| graph.moves[node as usize]))
        {
            let (next, cost) = (
                graph.shape.step(node, dir),
                visit.cost + u64::from(graph.lengths[dir] * u32::from(graph.cheapest)),
            );
            if frontier.scratch.improves(next, cost) {
                frontier.open(
                    next,
                    spot + STEPS[dir],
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
        let at = (node, self.graph.shape.spot(node));
        let from = Visit { parent: node, ..visit };
        let arrival =
            if self.table.entry(node).is_irregular() { FROM_START } else { visit.arrival };
        for dir in
            directions(onward(self.graph, node, arrival, |node| self.table.entry(node).moves()))
        {
            // A jump goes on only from regular nodes, so all of it costs what its first step does.
            let price = self
                .uniform
                .unwrap_or_else(|| self.graph.cost[self.graph.shape.step(node, dir) as usize])
                .into();
            match dir {
                0 => self.run(at, (0, price), from, frontier),
                1 => self.walk(at, (1, price), from, frontier),
                2 => self.run(at, (2, price), from, frontier),
                3 => self.walk(at, (3, price), from, frontier),
                4 => self.run(at, (4, price), from, frontier),
                5 => self.walk(at, (5, price), from, frontier),
                6 => self.run(at, (6, price), from, frontier),
                _ => self.walk(at, (7, price), from, frontier),
            }
        }
        if self.graph.links.touch(node) {
            Steps(self.graph).expand_links((node, visit.cost), &|_| true, frontier);
        }
    }
}
