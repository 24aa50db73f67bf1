//! One search from question to answer: which algorithm runs, and what its outcome means.

use super::{
    Algorithm, Answer, AnyAngle, Avoiding, Bidirectional, Canonical, Course, DStarLite, Detour,
    Field, Goal, Heuristic, Hierarchical, Jumps, NavPath, Outcome, PathError, Question, Reach,
    Scratch, Shortlist, Steps, Weights, beeline, shortlist,
};
use crate::{
    grid::{Change, Stamp},
    tables::View,
};

/// The work that a search counts as before it expands anything.
pub(crate) const OVERHEAD: u64 = 24;
/// Up to this many steps apart, the ends may well have open ground between them.
const SHORT_TRIP: u32 = 48;

#[derive(Debug)]
enum Engine {
    Steps,
    Canonical,
    Jumps,
    /// Steps that keep to the detour.
    Avoiding,
    AnyAngle,
    Bidirectional(Box<Bidirectional>),
    Hierarchical(Hierarchical),
    DStarLite(Box<DStarLite>),
    Field(Box<Field>),
}

/// A search under way. It holds no borrow, so it can wait for another frame.
#[derive(Debug)]
pub(crate) struct Job {
    pub course: Course,
    engine: Engine,
    algorithm: Algorithm,
    detour: Option<Box<Detour>>,
    /// The key past which no path can be within the cost limit.
    key_limit: u64,
    optimal: bool,
    partial: bool,
    /// When the search began.
    stamp: Stamp,
    drops: u32,
}

/// What came of asking.
#[expect(
    clippy::large_enum_variant,
    reason = "it is only ever returned, and boxing would allocate"
)]
pub(crate) enum Begun {
    Answered(NavPath),
    Searching(Job),
}

impl Job {
    /// Answers at once if it can. `scratch` must be fresh. `kept` is from an earlier job's
    /// [`keep`](Self::keep).
    #[inline]
    pub(crate) fn begin(
        view: &View,
        question: Question,
        scratch: &mut Scratch,
        kept: &mut Option<Box<DStarLite>>,
    ) -> Result<Begun, PathError> {
        let (graph, Question { aim, options, .. }) = (&view.graph, question);
        scratch.work += OVERHEAD + aim.areas.len() as u64 / 4 + options.avoid.len() as u64 * 4;
        options.check()?;
        let start = question.start_node(view)?;
        let short = match shortlist(view, question, scratch) {
            Some(Shortlist::Nearest(path)) => return Ok(Begun::Answered(path)),
            Some(Shortlist::Among(aim)) => Some(aim),
            None => None,
        };
        let aim = short.as_ref().unwrap_or(aim);
        if let Some(index) = aim.reached(graph, question.start) {
            return Ok(Begun::Answered(question.stay(view, Some(index))));
        }
        let mut goal = aim.goal(graph);
        let region = view.regions.of(graph, start);
        let partial = !goal.nodes().any(|node| view.regions.of(graph, node) == region);
        if partial {
            if !options.closest || aim.areas.is_empty() {
                return Err(aim.failure(graph));
            }
            // The furthest cell from a threat is found by running out of cells.
            let flees = matches!(aim.reach, Reach::AwayFrom(_));
            goal = if flees { Goal::default() } else { aim.closest(view, start) };
            scratch.work += 1024;
            if goal.index_at(start).is_some() {
                return Ok(Begun::Answered(question.stay(view, None)));
            }
        }
        let automatic = options.algorithm == Algorithm::Auto && options.is_unsteered();
        if let Some(end) =
            goal.only_node().filter(|_| automatic && graph.links.is_empty() && question.is_plain())
            && (!view.favours_jumps()
                || graph.lattice.steps(graph.shape.spot(end) - graph.shape.spot(start))
                    <= SHORT_TRIP)
            && beeline(graph, start, end, &mut scratch.trail)
        {
            let path = question.path(view, scratch, None, Algorithm::AStar);
            return Ok(Begun::Answered(NavPath {
                partial,
                goal: goal.index_at(end).unwrap_or(0),
                ..path
            }));
        }
        let algorithm = question.algorithm(view, &goal);
        // The closest cell within a cost limit may lie in any direction.
        let floods = options.closest && options.max_cost.is_some();
        let heuristic = match algorithm {
            Algorithm::Dijkstra => Heuristic::Zero,
            _ if floods => Heuristic::Zero,
            Algorithm::ThetaStar => options.heuristic.unwrap_or(Heuristic::Euclidean),
            _ => options.heuristic.unwrap_or(Heuristic::of(graph.lattice)),
        };
        let mut course = Course::new(view, start, goal, heuristic);
        course.weights = match algorithm {
            _ if floods => Weights::EVEN,
            Algorithm::Greedy => Weights { cost: 0, ..Weights::EVEN },
            Algorithm::Dijkstra => Weights::EVEN,
            _ => Weights { estimate: (options.weight * 256.0) as u64, ..Weights::EVEN },
        };
        let tabled = [Algorithm::Auto, Algorithm::JumpPoint, Algorithm::Hierarchical];
        if !floods && options.is_unsteered() && tabled.contains(&options.algorithm) {
            course.use_landmarks(view);
        }
        let admissible = heuristic.is_admissible(graph.lattice) && course.weights.cost > 0;
        let optimal =
            admissible && course.weights == Weights::EVEN && algorithm != Algorithm::Hierarchical;
        let engine = match algorithm {
            Algorithm::JumpPoint => Engine::Jumps,
            Algorithm::ThetaStar => Engine::AnyAngle,
            Algorithm::Hierarchical => Engine::Hierarchical(Hierarchical::default()),
            Algorithm::DStarLite => {
                Engine::DStarLite(DStarLite::resume(kept.take(), view, start, &course.goal))
            }
            Algorithm::Field => Engine::Field(Box::new(Field::new(view, aim.clone()))),
            Algorithm::Bidirectional => {
                let (ends, guide) = ((start, &course.goal), (&course.guide, heuristic));
                Engine::Bidirectional(Box::new(Bidirectional::new(graph, ends, guide, scratch)))
            }
            _ if !options.avoid.is_empty() => Engine::Avoiding,
            _ if optimal && graph.is_regular() => Engine::Canonical,
            _ => Engine::Steps,
        };
        if algorithm != Algorithm::Bidirectional {
            course.seed(view, scratch);
        }

        let key_limit = match question.cost_limit() {
            limit if admissible && limit < 1 << 44 => limit * course.weights.estimate / 256,
            _ => u64::MAX,
        };
        Ok(Begun::Searching(Self {
            optimal,
            detour: (!options.avoid.is_empty())
                .then(|| Box::new(Detour::new(graph, &options.avoid, start))),
            course,
            engine,
            algorithm,
            key_limit,
            partial,
            stamp: view.journal.now(),
            drops: view.drops,
        }))
    }

    /// Whether the job can go on. If the map has changed its answer needs checking, but it
    /// cannot go on at all without its nodes and tables.
    pub(crate) fn can_resume(&self, view: &View) -> bool {
        view.journal.since(self.stamp).is_some() && self.drops == view.drops
    }

    /// Whether the map has changed in a way that may have led the search to a wrong `answer`.
    pub(crate) fn is_disturbed(&self, view: &View, scratch: &Scratch, answer: &Answer) -> bool {
        let is_local = matches!(self.engine, Engine::Steps | Engine::Canonical | Engine::Avoiding);
        let is_hopeless = *answer == Err(PathError::Unreachable);
        view.journal.since(self.stamp).is_none_or(|mut changes| {
            changes.any(|Change { node, eased, .. }| {
                let mut near = view.graph.shape.square(view.graph.shape.site(node), 1);
                !is_local
                    || (eased && !is_hopeless)
                    || view.graph.links.touch(node)
                    || near.any(|node| scratch.is_seen(node))
            })
        })
    }

    /// Ends the job, and puts in `kept` what a later search for the same goal can start from.
    pub(crate) fn keep(&mut self, kept: &mut Option<Box<DStarLite>>) {
        if let Engine::DStarLite(search) = core::mem::replace(&mut self.engine, Engine::Steps) {
            *kept = Some(search);
        }
    }

    /// Searches until there is an answer or the scratch's work reaches `until`.
    pub(crate) fn advance(
        &mut self,
        view: &View,
        question: Question,
        scratch: &mut Scratch,
        until: u64,
    ) -> Option<Answer> {
        let (graph, course, limit) = (&view.graph, &self.course, self.key_limit);
        let detour = self.detour.as_deref().unwrap_or(Detour::none());
        let outcome = match &mut self.engine {
            Engine::Steps => course.run(view, &Steps(graph), scratch, until, limit),
            Engine::Canonical => course.run(view, &Canonical(graph), scratch, until, limit),
            Engine::Avoiding => course.run(view, &Avoiding(graph, detour), scratch, until, limit),
            Engine::Jumps => {
                let jumps = Jumps {
                    graph,
                    table: view.jump_table()?,
                    goals: course.hull(),
                    uniform: graph.uniform_cost(),
                };
                course.run(view, &jumps, scratch, until, limit)
            }
            Engine::AnyAngle => {
                let lines = AnyAngle { graph, detour, radius: question.options.radius };
                course.run(view, &lines, scratch, until, limit)
            }
            Engine::Bidirectional(search) => search.advance(graph, scratch, until),
            Engine::Hierarchical(search) => search.advance(view, course, scratch, until),
            Engine::DStarLite(search) => search.advance(view, scratch, until),
            Engine::Field(field) => field.advance(view, course.start, scratch, until),
        };
        let end = match outcome {
            Outcome::Paused => return None,
            Outcome::Exhausted => {
                return Some(self.settle(view, question, scratch, PathError::Unreachable));
            }
            Outcome::Stopped(end) => end,
        };
        let traced = !scratch.trail.is_empty();
        let affordable = traced || scratch.visit(end).cost <= question.cost_limit();
        let Some(index) = course.goal.index_at(end).filter(|_| affordable) else {
            return Some(self.settle(view, question, scratch, PathError::TooCostly));
        };
        if !traced {
            scratch.trace(graph, end, matches!(self.engine, Engine::Jumps));
        }
        // Jumps know nothing of a detour, but most paths never come near the cells to avoid.
        if matches!(self.engine, Engine::Jumps) && !detour.allows_all(graph, &scratch.trail) {
            (self.engine, self.algorithm) = (Engine::Avoiding, Algorithm::AStar);
            scratch.trail.clear();
            self.course.seed(view, scratch);
            return self.advance(view, question, scratch, until);
        }
        let path = question.path(view, scratch, self.detour.as_deref(), self.algorithm);
        Some(Ok(NavPath { goal: index, partial: self.partial, optimal: self.optimal, ..path }))
    }

    /// The answer of a search that met no goal: `error`, or the way to the node that misses least.
    #[cold]
    fn settle(
        &self,
        view: &View,
        question: Question,
        scratch: &mut Scratch,
        error: PathError,
    ) -> Answer {
        if !question.options.closest {
            return Err(error);
        }
        let graph = &view.graph;
        let closed = scratch.touched().iter().filter(|&&node| scratch.is_closed(node));
        let ranked = closed.map(|&node| {
            (question.aim.miss(graph, graph.shape.site(node)), scratch.visit(node).cost, node)
        });
        let (_, _, end) =
            ranked.filter(|rank| rank.1 <= question.cost_limit()).min().ok_or(error)?;
        scratch.trace(graph, end, false);
        let path = question.path(view, scratch, self.detour.as_deref(), self.algorithm);
        Ok(NavPath { partial: true, optimal: self.optimal, ..path })
    }
}
