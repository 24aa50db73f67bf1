//! Short searches among solids.

use crate::{
    geometry::{LatticePos, directions},
    grid::NavGrid,
    map::Graph,
    search::{Estimate, Expand, Frontier, Steps, Visit, best_first},
};

/// The moves that `allows` accepts.
struct Filtered<'a, F> {
    graph: &'a Graph,
    allows: F,
}

impl<F: Fn(LatticePos, LatticePos) -> bool> Expand for Filtered<'_, F> {
    fn graph(&self) -> &Graph {
        self.graph
    }

    fn expand(&self, node: u32, visit: Visit, frontier: &mut Frontier<impl Estimate>) {
        let (pages, mut moves) = (&self.graph.pages, self.graph.moves(node));
        for dir in directions(moves) {
            moves &= !(u8::from(!(self.allows)(pages.pos(node), pages.pos(pages.step(node, dir))))
                << dir);
        }
        Steps(self.graph).expand_some((node, visit.cost), moves, |_| false, frontier);
    }
}

/// The steps from `start` to the best of the `limit` positions nearest to it, the first step last.
/// `score` is given a position and the one before it; lower is better, and 0 ends the search.
pub(crate) fn route(
    (grid, graph): (&NavGrid, &Graph),
    start: LatticePos,
    limit: u64,
    allows: impl Fn(LatticePos, LatticePos) -> bool,
    score: impl Fn(LatticePos, LatticePos) -> Option<i64>,
) -> Option<Vec<LatticePos>> {
    let (start, pages) = (graph.open_node(start)?, &graph.pages);
    let mut scratch = grid.pool.take();
    let mut best: Option<(i64, u32)> = None;
    scratch.seed(start, 0);
    best_first(&mut scratch, &Filtered { graph, allows }, &(), limit, |scratch, node, _| {
        let score = score(pages.pos(node), pages.pos(scratch.visit(node).parent));
        if let Some(score) = score.filter(|&score| best.is_none_or(|best| score < best.0)) {
            best = Some((score, node));
        }
        score == Some(0)
    });
    let steps = best.map(|(_, end)| {
        scratch.ancestry(end).filter(|step| step.0 != start).map(|step| pages.pos(step.0)).collect()
    });
    grid.pool.give(scratch);
    steps
}
