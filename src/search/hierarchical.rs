//! Hierarchical A*: a coarse route over portals, then refined.

use bevy::math::IVec2;

use super::{
    goal::Goal,
    kernel::{BY_LINE, Estimate, Expand, Frontier, Outcome, Scratch, Steps, Visit},
    path::Turn,
    setup::SearchSetup,
    tables::{Hierarchy, ProfileMap},
};
use crate::{
    geometry::{STEPS, directions},
    map::Graph,
};

/// Refinement joins portals of the route that are about this many steps apart. Skipping those
/// between them takes out most of the coarse route's kinks.
const STRETCH: u32 = 28;

/// Portal to portal in built chunks, and cell by cell in the others and at both ends.
struct Coarse<'a> {
    graph: &'a Graph,
    hierarchy: &'a Hierarchy,
    start: IVec2,
    goals: (IVec2, IVec2),
}

impl Coarse<'_> {
    #[inline]
    fn is_detailed(&self, chunk: IVec2) -> bool {
        chunk == self.start
            || chunk.clamp(self.goals.0, self.goals.1) == chunk
            || !self.hierarchy.is_built(chunk)
    }
}

impl Expand for Coarse<'_> {
    const WORK: u64 = 3;

    fn graph(&self) -> &Graph {
        self.graph
    }

    fn expand(&self, node: u32, visit: Visit, frontier: &mut Frontier<impl Estimate>) {
        let (graph, array_pos) = (self.graph, self.graph.shape.array_pos(node));
        let chunk = Hierarchy::chunk_of(array_pos);
        let detailed = self.is_detailed(chunk);
        let mut moves = graph.moves[node as usize];
        for dir in directions(moves) {
            let next = Hierarchy::chunk_of(array_pos + STEPS[dir]);
            let enters = if next == chunk {
                detailed
            } else {
                self.hierarchy.is_portal(graph.shape.step(node, dir)) || self.is_detailed(next)
            };
            moves &= !(u8::from(!enters) << dir);
        }
        Steps(graph).expand_some((node, visit.cost), moves, |_| true, frontier);
        // Two edges of one chunk in a row are never cheaper than one.
        if !detailed && visit.arrival != BY_LINE {
            for &(portal, cost) in self.hierarchy.edges(chunk, node) {
                let cost = visit.cost + u64::from(cost);
                frontier.offer(portal, Visit { cost, parent: node, arrival: BY_LINE });
            }
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) enum Hierarchical {
    #[default]
    Routing,
    /// Searching toward the last of `stops`, which run from the goal back.
    Refining { stops: Vec<u32>, stretch: Box<SearchSetup> },
    /// Searching exactly, until no path can be two thirds as cheap as `turns`, which end on `end`.
    Checking { turns: Vec<Turn>, end: u32 },
}

impl Hierarchical {
    /// Stops with the path in the scratch's trail, and names its end.
    pub(crate) fn advance(
        &mut self,
        map: &ProfileMap,
        setup: &SearchSetup,
        scratch: &mut Scratch,
        until: u64,
    ) -> Outcome {
        let graph = &map.graph;
        loop {
            let outcome = match self {
                Self::Routing => {
                    let Some(hierarchy) = &map.hierarchy else { return Outcome::Exhausted };
                    let hull = setup.hull();
                    let [start, low, high] = [
                        graph.shape.array_pos(setup.start),
                        hull.low.truncate(),
                        hull.high.truncate(),
                    ]
                    .map(Hierarchy::chunk_of);
                    let coarse = Coarse { graph, hierarchy, start, goals: (low, high) };
                    setup.run(map, &coarse, scratch, until, u64::MAX)
                }
                Self::Refining { stretch, .. } => {
                    stretch.run(map, &Steps(graph), scratch, until, u64::MAX)
                }
                Self::Checking { turns, .. } => {
                    let enough = turns.last().map_or(u64::MAX, |end| (end.cost * 2).div_ceil(3));
                    setup.run(map, &Steps(graph), scratch, until, enough.saturating_sub(1))
                }
            };
            if outcome == Outcome::Exhausted && matches!(self, Self::Routing) {
                // A chunk that was built while the search waited may have stranded it. Only an exact
                // search can say that there is no path.
                setup.seed(map, scratch);
                *self = Self::Checking { turns: Vec::new(), end: setup.start };
                continue;
            }
            let Outcome::Stopped(node) = outcome else { return outcome };
            let (from, stops) = match core::mem::take(self) {
                Self::Routing => (setup.start, stops(graph, scratch, node)),
                Self::Refining { mut stops, .. } => {
                    scratch.trace(graph, node, false);
                    stops.pop();
                    (node, stops)
                }
                Self::Checking { .. } if setup.goal.index_at(node).is_some() => {
                    scratch.trace(graph, node, false);
                    return outcome;
                }
                Self::Checking { turns, end } => {
                    scratch.trail = turns;
                    return Outcome::Stopped(end);
                }
            };
            *self = if let Some(&stop) = stops.last() {
                let mut goal = Goal::default();
                goal.add(graph, [stop], 0);
                let stretch = Box::new(SearchSetup::exact(map, from, goal));
                stretch.seed(map, scratch);
                Self::Refining { stops, stretch }
            } else {
                setup.seed(map, scratch);
                Self::Checking { turns: core::mem::take(&mut scratch.trail), end: from }
            };
        }
    }
}

/// The nodes that refinement passes through, from `end` back toward the start.
fn stops(graph: &Graph, scratch: &Scratch, end: u32) -> Vec<u32> {
    let (mut stops, mut last, mut apart) = (vec![end], graph.shape.array_pos(end), 0);
    for (node, _) in scratch.ancestry(end).filter(|(node, visit)| visit.parent != *node) {
        let array_pos = graph.shape.array_pos(node);
        apart += graph.lattice.steps(array_pos - core::mem::replace(&mut last, array_pos));
        if apart >= STRETCH {
            stops.push(node);
            apart = 0;
        }
    }
    stops
}
