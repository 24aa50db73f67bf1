//! Paths at any angle: Theta*, and smoothing by line of sight.

use super::{
    kernel::{Avoided, Avoiding, BY_LINE, BY_LINK, Estimate, Expand, Frontier, Visit},
    path::Turn,
};
use crate::{
    geometry::{LatticePos, STEPS, directions, line},
    map::Graph,
};

/// Decides which straight lines a body may take.
#[derive(Clone, Copy)]
pub(crate) struct AnyAngle<'a> {
    pub graph: &'a Graph,
    pub avoided: &'a Avoided,
    pub radius: f32,
}

impl AnyAngle<'_> {
    fn cost(&self, from: LatticePos, to: LatticePos) -> Option<u64> {
        let (node, delta) = (self.graph.pages.node(from)?, to.at - from.at);
        let cost = self.graph.line_cost(node, delta, self.radius)?;
        self.avoided.allows(self.graph, node, delta).then_some(cost)
    }

    /// Replaces runs of `turns` by straight lines that cost no more. Returns the work done.
    pub(crate) fn smooth(&self, turns: &mut Vec<Turn>) -> u64 {
        // A line may end part of the way along a leg, so every cell is a candidate.
        let mut cells = vec![turns[0]];
        for leg in turns.windows(2) {
            let (mut turn, delta) = (leg[0], leg[1].pos.at - leg[0].pos.at);
            if !leg[1].link && self.graph.lattice.is_aligned(delta) {
                for dir in line(self.graph.lattice, delta) {
                    let pos = turn.pos.offset(STEPS[dir]);
                    let step = self.graph.leg_cost(turn.pos, pos, false, 0.0).unwrap_or(0);
                    turn = Turn { pos, cost: turn.cost + step, link: false };
                    cells.push(turn);
                }
                cells.pop();
            }
            cells.push(leg[1]);
        }
        // Costs are out of order only if the map changed under a search, which is then run again.
        let walked = |from: usize, to: usize| cells[to].cost.saturating_sub(cells[from].cost);
        turns.truncate(1);
        let (mut from, mut total, mut work) = (0, 0, 0);
        while from + 1 < cells.len() {
            // Double the reach while lines hold and halve it when one fails, so that a long
            // path needs few of them.
            let (mut to, mut cost, mut reach) = (from + 1, walked(from, from + 1), 1);
            while reach > 0 && !cells[to].link && to + 1 < cells.len() {
                let end = (to + reach).min(cells.len() - 1);
                work += (end - from) as u64 / 4;
                let on_foot = cells[to + 1..=end].iter().all(|cell| !cell.link);
                match on_foot.then(|| self.cost(cells[from].pos, cells[end].pos)).flatten() {
                    Some(line) if line <= walked(from, end) => {
                        (to, cost, reach) = (end, line, reach * 2);
                    }
                    _ => reach /= 2,
                }
            }
            total += cost;
            turns.push(Turn { cost: total, ..cells[to] });
            from = to;
        }
        work
    }
}

/// Theta*: a neighbour takes its grandparent as its parent if a line from there costs no more.
impl Expand for AnyAngle<'_> {
    fn graph(&self) -> &Graph {
        self.graph
    }

    fn expand(&self, node: u32, visit: Visit, frontier: &mut Frontier<impl Estimate>) {
        let graph = self.graph;
        if visit.parent != node && visit.arrival != BY_LINK {
            let (from, base) =
                (graph.pages.pos(visit.parent), frontier.scratch.visit(visit.parent).cost);
            for dir in directions(self.avoided.moves(graph, node)) {
                let next = graph.pages.step(node, dir);
                let to = graph.pages.pos(next);
                let least = graph.lattice.length(to.at - from.at) * u64::from(graph.cheapest);
                if !frontier.scratch.improves(next, base + least) {
                    continue;
                }
                frontier.scratch.work += u64::from(graph.lattice.steps(to.at - from.at)) / 2;
                if let Some(line) = self.cost(from, to) {
                    frontier.offer(next, Visit { cost: base + line, arrival: BY_LINE, ..visit });
                }
            }
        }
        Avoiding(graph, self.avoided).expand(node, visit, frontier);
    }
}
