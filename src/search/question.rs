//! A request in the terms of the grid, and what follows from it alone.

use super::{
    any_angle::AnyAngle,
    error::PathError,
    estimate::Weights,
    goal::{Goal, GoalSpec},
    kernel::{Avoided, Scratch},
    options::{Algorithm, Heuristic, Options},
    path::{NavPath, Turn},
    tables::ProfileMap,
};
use crate::{
    geometry::{LatticePos, from_tiles},
    map::Graph,
};

pub(crate) type Answer = Result<NavPath, PathError>;

#[derive(Clone, Copy)]
pub(crate) struct Question<'a> {
    pub start: LatticePos,
    pub spec: &'a GoalSpec,
    pub options: &'a Options,
}

impl Question<'_> {
    pub(crate) fn start_node(&self, map: &ProfileMap) -> Result<u32, PathError> {
        let graph = &map.graph;
        let errors = [PathError::StartBlocked, PathError::StartOutside];
        (graph.open_node(self.start))
            .ok_or_else(|| PathError::not_open(graph, graph.tiling.cell(self.start), errors))
    }

    pub(super) fn cost_limit(&self) -> u64 {
        self.options.max_cost.map_or(u64::MAX, from_tiles)
    }

    /// Whether an engine that knows only exact costs to the goal can answer.
    pub(crate) fn is_plain(&self) -> bool {
        let options = self.options;
        options.avoid.is_empty() && options.max_cost.is_none() && options.weight <= 1.0
    }

    /// The path that goes nowhere.
    pub(crate) fn stay(&self, map: &ProfileMap, goal: Option<u32>) -> NavPath {
        let turn = Turn { pos: self.start, cost: 0, link: false };
        let path = NavPath::new(&map.graph, &[turn], Algorithm::AStar);
        NavPath { goal: goal.unwrap_or(0), partial: goal.is_none(), ..path }
    }

    /// Makes a path of the scratch's trail.
    pub(crate) fn path(
        &self,
        map: &ProfileMap,
        scratch: &mut Scratch,
        avoided: Option<&Avoided>,
        algorithm: Algorithm,
    ) -> NavPath {
        let (graph, radius) = (&map.graph, self.options.radius);
        let avoided = avoided.unwrap_or(Avoided::none());
        if self.options.smooth {
            let lines = AnyAngle { graph, avoided, radius };
            scratch.work += lines.smooth(&mut scratch.trail);
        }
        scratch.work += scratch.trail.len() as u64 / 2;
        let expanded = scratch.expanded.try_into().unwrap_or(u32::MAX);
        NavPath { radius, expanded, ..NavPath::new(graph, &scratch.trail, algorithm) }
    }

    /// The closest cell within a cost limit may lie in any direction, so nothing can guide the search.
    fn is_unguided(&self) -> bool {
        self.options.closest && self.options.max_cost.is_some()
    }

    #[inline]
    pub(super) fn heuristic(&self, graph: &Graph, algorithm: Algorithm) -> Heuristic {
        match algorithm {
            _ if self.is_unguided() => Heuristic::Zero,
            Algorithm::Dijkstra => Heuristic::Zero,
            Algorithm::ThetaStar => self.options.heuristic.unwrap_or(Heuristic::Euclidean),
            _ => self.options.heuristic.unwrap_or(Heuristic::of(graph.lattice)),
        }
    }

    #[inline]
    pub(super) fn weights(&self, algorithm: Algorithm) -> Weights {
        match algorithm {
            _ if self.is_unguided() => Weights::EVEN,
            Algorithm::Greedy => Weights { cost: 0, ..Weights::EVEN },
            Algorithm::Dijkstra => Weights::EVEN,
            _ => Weights { estimate: (self.options.weight * 256.0) as u64, ..Weights::EVEN },
        }
    }

    #[inline]
    pub(super) fn may_use_landmarks(&self) -> bool {
        let tabled = [Algorithm::Auto, Algorithm::JumpPoint, Algorithm::Hierarchical];
        !self.is_unguided()
            && self.options.is_unsteered()
            && tabled.contains(&self.options.algorithm)
    }

    /// The algorithm that will serve: the one asked for if it can, or else A*.
    #[inline]
    pub(super) fn algorithm(&self, map: &ProfileMap, goal: &Goal) -> Algorithm {
        let (graph, options) = (&map.graph, self.options);
        // Settling for the closest cell after a failure needs a search that saw every cell.
        let may_fail =
            graph.is_directed() || !options.avoid.is_empty() || options.max_cost.is_some();
        let must_see_all = goal.zones.is_empty() || (options.closest && may_fail);
        let admissible =
            options.heuristic.is_none_or(|heuristic| heuristic.is_admissible(graph.lattice));
        let whole = !must_see_all && self.is_plain() && admissible;
        let serves = match options.algorithm {
            Algorithm::Auto | Algorithm::Hierarchical => !must_see_all && options.is_unsteered(),
            // Pruning is sound only when nodes are closed at their cheapest cost.
            Algorithm::JumpPoint => {
                !must_see_all && admissible && options.weight <= 1.0 && map.jump_table().is_some()
            }
            Algorithm::Bidirectional | Algorithm::DStarLite => whole,
            Algorithm::Field => whole && !options.closest,
            Algorithm::AStar | Algorithm::Dijkstra | Algorithm::Greedy | Algorithm::ThetaStar => {
                true
            }
        };
        match options.algorithm {
            _ if !serves => Algorithm::AStar,
            Algorithm::Auto if map.favours_jumps() && goal.zones.len() == 1 => Algorithm::JumpPoint,
            Algorithm::Auto => Algorithm::Hierarchical,
            named => named,
        }
    }
}
