//! One search under way: the engine that runs, and what its outcome means.

use super::{
    any_angle::AnyAngle,
    bidirectional::Bidirectional,
    blocks::BlockSearch,
    dstar_lite::DStarLite,
    error::PathError,
    estimate::Weights,
    field::Field,
    goal::Goal,
    jump_point::{Canonical, Jumps},
    kernel::{Avoided, Avoiding, Outcome, Scratch, Steps},
    options::Algorithm,
    path::NavPath,
    question::{Answer, Question},
    setup::SearchSetup,
    tables::ProfileMap,
};
use crate::{geometry::STRAIGHT, map::Version};

/// A trip that may be no longer than this many steps is quickest by single steps. Steps go
/// further where nothing misleads them, which is on a map of one cost or with landmarks for every cell.
const FEW_STEPS: u64 = 7;
const FEW_EASY_STEPS: u64 = 16;
/// If that takes more work than this after all, the block search takes over.
const STEPS_WORK: u64 = 96;

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "the usual search should not allocate")]
enum Engine {
    Steps,
    Canonical,
    Jumps,
    /// Steps that keep off the avoided cells.
    Avoiding,
    AnyAngle,
    Bidirectional(Box<Bidirectional>),
    Blocks(BlockSearch),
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
    /// The work at which it hands over to the block search.
    patience: u64,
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
        (question, setup, avoided): (Question, &SearchSetup, &Avoided),
        scratch: &mut Scratch,
        kept: &mut Option<Box<DStarLite>>,
    ) -> Self {
        let (graph, start) = (&map.graph, setup.start);
        match algorithm {
            Algorithm::JumpPoint => Self::Jumps,
            Algorithm::ThetaStar => Self::AnyAngle,
            Algorithm::Hierarchical => {
                Self::Blocks(BlockSearch::new(map, (start, &setup.goal, avoided), scratch))
            }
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

fn is_short(map: &ProfileMap, setup: &SearchSetup) -> bool {
    let is_easy = map.graph.uniform_cost().is_some() || map.landmarks.is_some();
    let steps = if is_easy { FEW_EASY_STEPS } else { FEW_STEPS };
    setup.estimate(map, setup.start) <= steps * u64::from(STRAIGHT * u32::from(map.graph.cheapest))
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
        let mut algorithm = question.algorithm(map, &goal);
        let heuristic = question.heuristic(graph, algorithm);
        let mut setup = SearchSetup::new(map, start, goal, heuristic);
        setup.weights = question.weights(algorithm);
        let mut patience = u64::MAX;
        map.ask_for(options.algorithm);
        if (options.algorithm, algorithm) == (Algorithm::Auto, Algorithm::Hierarchical)
            && is_short(map, &setup)
        {
            (algorithm, patience) = (Algorithm::AStar, scratch.work + STEPS_WORK);
        }
        if question.may_use_landmarks() && algorithm != Algorithm::Hierarchical {
            setup.use_landmarks(map);
        }
        let admissible = heuristic.is_admissible(graph.lattice) && setup.weights.cost > 0;
        let optimal = admissible && setup.weights == Weights::EVEN;
        let avoided = (!options.avoid.is_empty())
            .then(|| Box::new(Avoided::new(graph, &options.avoid, start)));
        let inputs = (question, &setup, avoided.as_deref().unwrap_or(Avoided::none()));
        let engine = Engine::new(map, (algorithm, optimal), inputs, scratch, kept);
        if !matches!(engine, Engine::Bidirectional(_) | Engine::Blocks(_)) {
            setup.seed(map, scratch);
        }
        let key_limit = match question.cost_limit() {
            limit if admissible && limit < 1 << 44 => limit * setup.weights.estimate / 256,
            _ => u64::MAX,
        };
        let (version, drops) = (map.journal.now(), map.drops);
        Self {
            setup,
            engine,
            algorithm,
            avoided,
            key_limit,
            patience,
            optimal,
            partial,
            version,
            drops,
        }
    }

    /// Whether the job can go on. If the map has changed its answer needs checking, but it
    /// cannot go on at all without its nodes and tables.
    pub(crate) fn can_resume(&self, map: &ProfileMap) -> bool {
        let has_tables = !matches!(self.engine, Engine::Jumps) || map.jump_table().is_some();
        map.journal.since(self.version).is_some() && self.drops == map.drops && has_tables
    }

    /// Whether the map has changed in a way that may have led the search to a wrong `answer`.
    pub(crate) fn is_disturbed(
        &self,
        map: &ProfileMap,
        scratch: &Scratch,
        answer: &Answer,
    ) -> bool {
        let (pages, is_hopeless) = (&map.graph.pages, *answer == Err(PathError::Unreachable));
        let has_seen = |node: u32| match (&self.engine, &scratch.blocks) {
            _ if map.graph.links.touch(node) => true,
            (Engine::Steps | Engine::Canonical | Engine::Avoiding, _) => {
                pages.square(pages.pos(node), 1).any(|node| scratch.is_seen(node))
            }
            (Engine::Blocks(_), Some(blocks)) => blocks.has_reached(map, node),
            _ => true,
        };
        map.journal.since(self.version).is_none_or(|mut changes| {
            changes.any(|change| {
                (change.cheaper != 0 && !is_hopeless) || change.nodes(change.all()).any(has_seen)
            })
        })
    }

    /// The block search, if that is what runs.
    pub(crate) fn blocks(&self) -> Option<&BlockSearch> {
        if let Engine::Blocks(search) = &self.engine { Some(search) } else { None }
    }

    /// Starts again with the block search.
    #[cold]
    fn hand_over(
        &mut self,
        map: &ProfileMap,
        question: Question,
        scratch: &mut Scratch,
        until: u64,
    ) -> Option<Answer> {
        scratch.clear();
        scratch.trail.clear();
        let avoided = self.avoided.as_deref().unwrap_or(Avoided::none());
        let search = BlockSearch::new(map, (self.setup.start, &self.setup.goal, avoided), scratch);
        (self.engine, self.algorithm) = (Engine::Blocks(search), Algorithm::Hierarchical);
        self.patience = u64::MAX;
        self.advance(map, question, scratch, until)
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
        let (given, until) = (until, until.min(self.patience));
        let outcome = match &mut self.engine {
            Engine::Steps => setup.run(map, &Steps(graph), scratch, until, limit),
            Engine::Canonical => setup.run(map, &Canonical(graph), scratch, until, limit),
            Engine::Avoiding => setup.run(map, &Avoiding(graph, avoided), scratch, until, limit),
            Engine::Jumps => {
                let jumps = Jumps {
                    graph,
                    pages: &graph.pages,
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
            Engine::Blocks(search) => {
                search.advance(map, (&setup.goal, avoided, question.cost_limit()), scratch, until)
            }
            Engine::DStarLite(search) => search.advance(map, scratch, until),
            Engine::Field(field) => field.advance(map, setup.start, scratch, until),
            Engine::Spent => Outcome::Exhausted,
        };
        let end = match outcome {
            Outcome::Paused if scratch.work >= self.patience => {
                return self.hand_over(map, question, scratch, given);
            }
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
            return self.hand_over(map, question, scratch, given);
        }
        Some(Ok(NavPath { goal: index, ..self.path(map, question, scratch) }))
    }

    /// The path that is in the scratch's trail.
    #[inline]
    fn path(&self, map: &ProfileMap, question: Question, scratch: &mut Scratch) -> NavPath {
        let avoided = self.avoided.as_deref();
        scratch.straighten(&map.graph, avoided.unwrap_or(Avoided::none()), self.algorithm);
        let path = question.path(map, scratch, avoided, self.algorithm);
        NavPath { partial: self.partial, optimal: self.optimal, ..path }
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
            (question.spec.miss(graph, graph.pages.pos(node)), scratch.visit(node).cost, node)
        });
        let (_, _, end) =
            ranked.filter(|rank| rank.1 <= question.cost_limit()).min().ok_or(error)?;
        scratch.trace(graph, end, false);
        Ok(NavPath { partial: true, ..self.path(map, question, scratch) })
    }
}
