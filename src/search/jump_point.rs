//! Jump point search over the jump table, for 8-way moves that cut no corner.

use bevy::math::IVec2;

use super::{Estimate, Expand, Frontier, Steps, Visit, Zone};
use crate::{
    grid::{DIAGONAL, Graph, STEPS, STRAIGHT, directions},
    tables::JumpTable,
};

/// A diagonal walk goes this far, and then waits its turn in the open list.
const LONGEST_WALK: u32 = 24;

/// The successors of a node are the jump points at the end of a diagonal walk and then a
/// straight run. Either part may be empty, and the cells between are never queued.
pub(crate) struct Jumps<'a> {
    pub graph: &'a Graph,
    pub table: &'a JumpTable,
    /// Holds every goal. A jump stops on entering it.
    pub goals: Zone,
}

impl Jumps<'_> {
    /// Runs straight from `node`, which lies at `spot` and was reached as `visit` says.
    #[inline(always)]
    #[expect(clippy::inline_always, reason = "the direction is known at each call")]
    fn run(
        &self,
        (node, spot): (u32, IVec2),
        dir: usize,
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
            let cost = visit.cost + self.graph.price(end, STRAIGHT) * u64::from(steps);
            frontier.offer(end, Visit { cost, arrival: dir as u8, ..visit });
        }
    }

    #[inline(always)]
    #[expect(clippy::inline_always, reason = "the direction is known at each call")]
    fn walk(
        &self,
        (mut node, mut spot): (u32, IVec2),
        dir: usize,
        mut visit: Visit,
        frontier: &mut Frontier<impl Estimate>,
    ) {
        for walked in 1.. {
            node = self.graph.shape.step(node, dir);
            spot += STEPS[dir];
            visit.cost += self.graph.price(node, DIAGONAL);
            if walked == LONGEST_WALK || self.table.is_irregular(node) || self.goals.holds(spot) {
                return frontier.offer(node, Visit { arrival: dir as u8, ..visit });
            }
            self.run((node, spot), dir - 1, visit, frontier);
            self.run((node, spot), (dir + 1) % 8, visit, frontier);
            if self.graph.moves[node as usize] >> dir & 1 == 0 {
                return;
            }
        }
    }

    /// The directions that a cheapest path may take after arriving in direction `arrival`.
    #[inline]
    fn onward(&self, node: u32, arrival: u8) -> u8 {
        let turned = |mask: u8| mask.rotate_left(arrival.into());
        if arrival >= 8 || self.table.is_irregular(node) {
            return u8::MAX;
        }
        if arrival % 2 == 1 {
            return turned(0b1000_0011);
        }
        let behind = self.graph.shape.step(node, usize::from(arrival ^ 4));
        let opened = !self.graph.moves[behind as usize].rotate_right(arrival.into());
        let (left, right) = (opened & 0b0000_0100, opened & 0b0100_0000);
        turned(1 | left | left >> 1 | right | right << 1)
    }
}

impl Expand for Jumps<'_> {
    const WORK: u64 = 4;

    #[inline]
    fn expand(&self, node: u32, visit: Visit, frontier: &mut Frontier<impl Estimate>) {
        let at = (node, self.graph.shape.spot(node));
        let from = Visit { parent: node, ..visit };
        for dir in directions(self.graph.moves[node as usize] & self.onward(node, visit.arrival)) {
            match dir {
                0 => self.run(at, 0, from, frontier),
                1 => self.walk(at, 1, from, frontier),
                2 => self.run(at, 2, from, frontier),
                3 => self.walk(at, 3, from, frontier),
                4 => self.run(at, 4, from, frontier),
                5 => self.walk(at, 5, from, frontier),
                6 => self.run(at, 6, from, frontier),
                _ => self.walk(at, 7, from, frontier),
            }
        }
        if self.graph.links.touch(node) {
            Steps(self.graph).expand_links((node, visit.cost), &|_| true, frontier);
        }
    }
}
