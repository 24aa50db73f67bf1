//! A start, its goals, and the estimate that leads from one to the others.

use super::{
    estimate::{GoalDistance, Marked, Weighted, Weights, Zone},
    goal::Goal,
    kernel::{Estimate, Expand, Outcome, Scratch, best_first},
    options::Heuristic,
    tables::{Bound, ProfileMap},
};
use crate::geometry::LatticePos;

/// Landmarks bound the cost to a set of goals by its extremes, which says little of goals that
/// lie far apart.
const MOST_MARKED_GOALS: usize = 4;

#[derive(Clone, Debug)]
pub(crate) struct SearchSetup {
    pub start: u32,
    pub goal: Goal,
    pub to_goal: GoalDistance,
    /// Fixed at the outset, so that landmarks built meanwhile do not change the order.
    pub bound: Option<Bound>,
    pub weights: Weights,
}

impl SearchSetup {
    /// With `heuristic` alone.
    #[inline]
    pub(crate) fn new(map: &ProfileMap, start: u32, goal: Goal, heuristic: Heuristic) -> Self {
        let to_goal = GoalDistance::new(&map.graph, heuristic, start, &goal.zones, false);
        Self { start, goal, to_goal, bound: None, weights: Weights::EVEN }
    }

    #[inline]
    pub(crate) fn use_landmarks(&mut self, map: &ProfileMap) {
        if let Some(landmarks) = &map.landmarks
            && landmarks.is_useful()
            && (1..=MOST_MARKED_GOALS).contains(&self.goal.zones.len())
        {
            self.bound = Some(landmarks.toward(&map.graph, self.goal.nodes()));
        }
    }

    /// A zone that holds every goal.
    pub(crate) fn hull(&self) -> Zone {
        self.goal
            .zones
            .iter()
            .copied()
            .reduce(Zone::union)
            .unwrap_or(Zone::at(LatticePos::default()))
    }

    /// The estimate of the cost from `node` to the goals.
    pub(crate) fn estimate(&self, map: &ProfileMap, node: u32) -> u64 {
        let marks = map.landmarks.as_ref().zip(self.bound.as_ref());
        let marked = marks.map_or(0, |(marks, bound)| marks.estimate(&map.graph, bound, node));
        marked.max(self.to_goal.estimate(&map.graph, map.graph.pages.pos(node)))
    }

    /// Clears `scratch` and opens the start.
    #[inline]
    pub(crate) fn seed(&self, map: &ProfileMap, scratch: &mut Scratch) {
        scratch.clear();
        scratch.seed(self.start, self.estimate(map, self.start));
    }

    /// Searches until a goal is closed, or a node whose key is above `limit`.
    pub(crate) fn run(
        &self,
        map: &ProfileMap,
        expand: &impl Expand,
        scratch: &mut Scratch,
        until: u64,
        limit: u64,
    ) -> Outcome {
        let graph = &map.graph;
        let any = Weighted { graph, to_goal: &self.to_goal, weights: self.weights };
        let direct = self.to_goal.direct(graph).filter(|_| self.weights == Weights::EVEN);
        let limits = (until, limit);
        match (map.landmarks.as_ref().zip(self.bound.as_ref()), direct) {
            (Some((landmarks, bound)), Some(plain)) => {
                self.run_by(expand, &Marked { graph, landmarks, bound, plain }, scratch, limits)
            }
            (Some((landmarks, bound)), None) => self.run_by(
                expand,
                &Marked { graph, landmarks, bound, plain: any },
                scratch,
                limits,
            ),
            (None, Some(direct)) => self.run_by(expand, &direct, scratch, limits),
            (None, None) => self.run_by(expand, &any, scratch, limits),
        }
    }

    #[inline(never)]
    fn run_by(
        &self,
        expand: &impl Expand,
        estimate: &impl Estimate,
        scratch: &mut Scratch,
        (until, limit): (u64, u64),
    ) -> Outcome {
        best_first(scratch, expand, estimate, until, |_, node, key| {
            self.goal.index_at(node).is_some() || key > limit
        })
    }
}
