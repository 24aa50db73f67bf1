//! A start, its goals, and the estimate that leads from one to the others.

use super::{
    Estimate, Expand, Goal, Guide, Heuristic, Marked, Outcome, Scratch, Weighted, Weights, Zone,
    best_first,
};
use crate::tables::{Bound, View};

/// Landmarks bound the cost to a set of goals by its extremes, which says little of goals that
/// lie far apart.
const MOST_MARKED_GOALS: usize = 4;

#[derive(Debug)]
pub(crate) struct Course {
    pub start: u32,
    pub goal: Goal,
    pub guide: Guide,
    /// Fixed at the outset, so that landmarks built meanwhile do not change the order.
    pub bound: Option<Bound>,
    pub weights: Weights,
}

impl Course {
    /// With `heuristic` alone.
    #[inline]
    pub(crate) fn new(view: &View, start: u32, goal: Goal, heuristic: Heuristic) -> Self {
        let guide = Guide::new(&view.graph, heuristic, start, &goal.zones, false);
        Self { start, goal, guide, bound: None, weights: Weights::EVEN }
    }

    /// With the best estimate that never overestimates.
    pub(crate) fn exact(view: &View, start: u32, goal: Goal) -> Self {
        let mut course = Self::new(view, start, goal, Heuristic::of(view.graph.lattice));
        course.use_landmarks(view);
        course
    }

    #[inline]
    pub(crate) fn use_landmarks(&mut self, view: &View) {
        if let Some(landmarks) = &view.landmarks
            && landmarks.is_useful()
            && (1..=MOST_MARKED_GOALS).contains(&self.goal.zones.len())
        {
            self.bound = Some(landmarks.toward(&view.graph, self.goal.nodes()));
        }
    }

    /// A zone that holds every goal.
    pub(crate) fn hull(&self) -> Zone {
        self.goal
            .zones
            .iter()
            .copied()
            .reduce(Zone::union)
            .unwrap_or(Zone::at(bevy::math::IVec2::ZERO))
    }

    /// The estimate of the cost from `node` to the goals.
    pub(crate) fn estimate(&self, view: &View, node: u32) -> u64 {
        let marks = view.landmarks.as_ref().zip(self.bound.as_ref());
        let marked = marks.map_or(0, |(marks, bound)| marks.estimate(&view.graph, bound, node));
        marked.max(self.guide.estimate(&view.graph, view.graph.shape.spot(node)))
    }

    /// Clears `scratch` and opens the start.
    #[inline]
    pub(crate) fn seed(&self, view: &View, scratch: &mut Scratch) {
        scratch.clear();
        scratch.seed(self.start, self.estimate(view, self.start));
    }

    /// Searches until a goal is closed, or a node whose key is above `limit`.
    pub(crate) fn run(
        &self,
        view: &View,
        expand: &impl Expand,
        scratch: &mut Scratch,
        until: u64,
        limit: u64,
    ) -> Outcome {
        let graph = &view.graph;
        let any = Weighted { graph, guide: &self.guide, weights: self.weights };
        let direct = self.guide.direct(graph).filter(|_| self.weights == Weights::EVEN);
        let limits = (until, limit);
        match (view.landmarks.as_ref().zip(self.bound.as_ref()), direct) {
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
