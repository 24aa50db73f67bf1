//! One search under way: the engine that runs, and what its outcome means.

use super::{
    any_angle::AnyAngle,
    bidirectional::Bidirectional,
    dstar_lite::DStarLite,
    error::PathError,
    estimate::Weights,
    field::Field,
    goal::Goal,
    hierarchical::Hierarchical,
    jump_point::{Canonical, Jumps},
    kernel::{Avoided, Avoiding, Outcome, Scratch, Steps},
    options::Algorithm,
    path::NavPath,
    question::{Answer, Question},
    setup::SearchSetup,
    tables::ProfileMap,
};
use crate::map::{Change, Version};

#[derive(Clone, Debug)]
enum Engine {
    Steps,
    Canonical,
    Jumps,
    /// Steps that keep off the avoided cells.
    Avoiding,
    AnyAngle,
    Bidirectional(Box<Bidirectional>),
    Hierarchical(Hierarchical),
    DStarLite(Box<DStarLite>),
    Field(Box<Field>),
    /// Its state has been handed on.
    Spent,
}

/// A search under way. It holds no borrow, so it can wait for another frame.
#[derive(Clone, Debug)]
pub(crate) struct Job {
    pub setup: SearchSetup,
    engine: Engine,
    algorithm: Algorithm,
    avoided: Option<Box<Avoided>>,
    /// The key past which no path can be within the cost limit.
    key_limit: u64,
    optimal: bool,
    partial: bool,
    /// When the search began.
    version: Version,
    drops: u32,
}

impl Engine {
    fn new(
        map: &ProfileMap,
        (algorithm, is_optimal): (Algorithm, bool),
        (question, setup): (Question, &SearchSetup),
        scratch: &mut Scratch,
        kept: &mut Option<Box<DStarLite>>,
    ) -> Self {
        let (graph, start) = (&map.graph, setup.start);
        match algorithm {
            Algorithm::JumpPoint => Self::Jumps,
            Algorithm::ThetaStar => Self::AnyAngle,
            Algorithm::Hierarchical => Self::Hierarchical(Hierarchical::default()),
            Algorithm::DStarLite => {
                Self::DStarLite(DStarLite::resume(kept.take(), map, start, &setup.goal))
            }
            Algorithm::Field => Self::Field(Box::new(Field::new(map, question.spec.clone()))),
            Algorithm::Bidirectional => {
                let estimate = (&setup.to_goal, question.heuristic(graph, algorithm));
                let search = Bidirectional::new(graph, (start, &setup.goal), estimate, scratch);
                Self::Bidirectional(Box::new(search))
            }
            _ if !question.options.avoid.is_empty() => Self::Avoiding,
            _ if is_optimal && graph.is_regular() => Self::Canonical,
            _ => Self::Steps,
        }
    }
}

impl Job {
    /// Sets up a search from the node `start` to `goal`, which is `partial` if it only stands in for
    /// what was asked for. `kept` is from an earlier job's [`keep`](Self::keep).
    #[inline]
    pub(super) fn new(
        map: &ProfileMap,
        question: Question,
        (start, goal, partial): (u32, Goal, bool),
        scratch: &mut Scratch,
        kept: &mut Option<Box<DStarLite>>,
    ) -> Self {
        let (graph, options) = (&map.graph, question.options);
        let algorithm = question.algorithm(map, &goal);
        let heuristic = question.heuristic(graph, algorithm);
        let mut setup = SearchSetup::new(map, start, goal, heuristic);
        setup.weights = question.weights(algorithm);
        if question.may_use_landmarks() {
            setup.use_landmarks(map);
        }
        let admissible = heuristic.is_admissible(graph.lattice) && setup.weights.cost > 0;
        let optimal =
            admissible && setup.weights == Weights::EVEN && algorithm != Algorithm::Hierarchical;
        let engine = Engine::new(map, (algorithm, optimal), (question, &setup), scratch, kept);
        if algorithm != Algorithm::Bidirectional {
            setup.seed(map, scratch);
        }
        let key_limit = match question.cost_limit() {
            limit if admissible && limit < 1 << 44 => limit * setup.weights.estimate / 256,
            _ => u64::MAX,
        };
        let avoided = (!options.avoid.is_empty())
            .then(|| Box::new(Avoided::new(graph, &options.avoid, start)));
        let (version, drops) = (map.journal.now(), map.drops);
        Self { setup, engine, algorithm, avoided, key_limit, optimal, partial, version, drops }
    }

    /// Whether the job can go on. If the map has changed its answer needs checking, but it
    /// cannot go on at all without its nodes and tables.
    pub(crate) fn can_resume(&self, map: &ProfileMap) -> bool {
        map.journal.since(self.version).is_some() && self.drops == map.drops
    }

    /// Whether the map has changed in a way that may have led the search to a wrong `answer`.
    pub(crate) fn is_disturbed(
        &self,
        map: &ProfileMap,
        scratch: &Scratch,
        answer: &Answer,
    ) -> bool {
        let is_local = matches!(self.engine, Engine::Steps | Engine::Canonical | Engine::Avoiding);
        let is_hopeless = *answer == Err(PathError::Unreachable);
        map.journal.since(self.version).is_none_or(|mut changes| {
            changes.any(|Change { node, cheaper, .. }| {
                let mut near = map.graph.shape.square(map.graph.shape.pos(node), 1);
                !is_local
                    || (cheaper && !is_hopeless)
                    || map.graph.links.touch(node)
                    || near.any(|node| scratch.is_seen(node))
            })
        })
    }

    /// Puts in `kept` what a later search for the same goal can start from, once the job is done.
    pub(super) fn keep(&mut self, kept: &mut Option<Box<DStarLite>>) {
        if let Engine::DStarLite(_) = self.engine
            && let Engine::DStarLite(search) = core::mem::replace(&mut self.engine, Engine::Spent)
        {
            *kept = Some(search);
        }
    }

    /// Searches until there is an answer or the scratch's work reaches `until`.
    pub(super) fn advance(
        &mut self,
        map: &ProfileMap,
        question: Question,
        scratch: &mut Scratch,
        until: u64,
    ) -> Option<Answer> {
        let (graph, setup, limit) = (&map.graph, &self.setup, self.key_limit);
        let avoided = self.avoided.as_deref().unwrap_or(Avoided::none());
        let outcome = match &mut self.engine {
            Engine::Steps => setup.run(map, &Steps(graph), scratch, until, limit),
            Engine::Canonical => setup.run(map, &Canonical(graph), scratch, until, limit),
            Engine::Avoiding => setup.run(map, &Avoiding(graph, avoided), scratch, until, limit),
            Engine::Jumps => {
                let jumps = Jumps {
                    graph,
                    table: map.jump_table()?,
                    goals: setup.hull(),
                    uniform: graph.uniform_cost(),
                };
                setup.run(map, &jumps, scratch, until, limit)
            }
            Engine::AnyAngle => {
                let lines = AnyAngle { graph, avoided, radius: question.options.radius };
                setup.run(map, &lines, scratch, until, limit)
            }
            Engine::Bidirectional(search) => search.advance(graph, scratch, until),
            Engine::Hierarchical(search) => search.advance(map, setup, scratch, until),
            Engine::DStarLite(search) => search.advance(map, scratch, until),
            Engine::Field(field) => field.advance(map, setup.start, scratch, until),
            Engine::Spent => Outcome::Exhausted,
        };
        let end = match outcome {
            Outcome::Paused => return None,
            Outcome::Exhausted => {
                return Some(self.settle(map, question, scratch, PathError::Unreachable));
            }
            Outcome::Stopped(end) => end,
        };
        let traced = !scratch.trail.is_empty();
        let affordable = traced || scratch.visit(end).cost <= question.cost_limit();
        let Some(index) = setup.goal.index_at(end).filter(|_| affordable) else {
            return Some(self.settle(map, question, scratch, PathError::TooCostly));
        };
        if !traced {
            scratch.trace(graph, end, matches!(self.engine, Engine::Jumps));
        }
        // Jumps know nothing of the cells to avoid, but most paths never come near them.
        if matches!(self.engine, Engine::Jumps) && !avoided.allows_all(graph, &scratch.trail) {
            (self.engine, self.algorithm) = (Engine::Avoiding, Algorithm::AStar);
            scratch.trail.clear();
            self.setup.seed(map, scratch);
            return self.advance(map, question, scratch, until);
        }
        let path = question.path(map, scratch, self.avoided.as_deref(), self.algorithm);
        Some(Ok(NavPath { goal: index, partial: self.partial, optimal: self.optimal, ..path }))
    }

    /// The answer of a search that met no goal: `error`, or the way to the node that misses least.
    #[cold]
    fn settle(
        &self,
        map: &ProfileMap,
        question: Question,
        scratch: &mut Scratch,
        error: PathError,
    ) -> Answer {
        if !question.options.closest {
            return Err(error);
        }
        let graph = &map.graph;
        let closed = scratch.touched().iter().filter(|&&node| scratch.is_closed(node));
        let ranked = closed.map(|&node| {
            (question.spec.miss(graph, graph.shape.pos(node)), scratch.visit(node).cost, node)
        });
        let (_, _, end) =
            ranked.filter(|rank| rank.1 <= question.cost_limit()).min().ok_or(error)?;
        scratch.trace(graph, end, false);
        let path = question.path(map, scratch, self.avoided.as_deref(), self.algorithm);
        Ok(NavPath { partial: true, optimal: self.optimal, ..path })
    }
}
