//! Takes a question to its answer. Direct calls, requests and `NavSearch` all come through here.

use super::{
    beeline::beeline,
    dstar_lite::DStarLite,
    error::PathError,
    goal::{Goal, Reach},
    job::Job,
    kernel::Scratch,
    options::Algorithm,
    path::NavPath,
    question::{Answer, Question},
    shortlist::{Shortlist, shortlist},
    tables::ProfileMap,
};

/// The work that a search counts as before it expands anything.
pub(crate) const OVERHEAD: u64 = 24;
/// The work that finding the closest reachable cell counts as.
const FINDING_CLOSEST: u64 = 1024;
/// Up to this many steps apart, the ends may well have open ground between them.
const SHORT_TRIP: u32 = 48;

/// What a search keeps between two slices of work.
#[derive(Clone, Debug, Default)]
pub(crate) struct Driver {
    /// `None` before the first slice, and if the answer needed no search.
    pub job: Option<Job>,
    /// The D* Lite search that an earlier question left, or that this one leaves for the next.
    pub kept: Option<Box<DStarLite>>,
}

impl Driver {
    /// Works on `question` until it has an answer, or the scratch's work reaches `until`. The
    /// scratch must be fresh for the first slice.
    #[inline]
    pub(crate) fn run(
        &mut self,
        map: &ProfileMap,
        question: Question,
        scratch: &mut Scratch,
        until: u64,
    ) -> Option<Answer> {
        let before = scratch.work;
        if self.job.is_none()
            && let Some(answer) = self.begin(map, question, scratch).transpose()
        {
            return Some(answer);
        }
        let job = self.job.as_mut()?;
        let answer = job.advance(map, question, scratch, until);
        map.earn(scratch.work - before);
        if answer.is_some() {
            job.keep(&mut self.kept);
        }
        answer
    }

    /// Gives the path if it needs no search, and otherwise sets up the job.
    #[inline]
    fn begin(
        &mut self,
        map: &ProfileMap,
        question: Question,
        scratch: &mut Scratch,
    ) -> Result<Option<NavPath>, PathError> {
        let Question { spec, options, .. } = question;
        scratch.work += OVERHEAD + spec.areas.len() as u64 / 4 + options.avoid.len() as u64 * 4;
        options.check()?;
        let start = question.start_node(map)?;
        let likeliest = match shortlist(map, question, scratch) {
            Some(Shortlist::Nearest(path)) => return Ok(Some(path)),
            Some(Shortlist::Among(spec)) => Some(spec),
            None => None,
        };
        let spec = likeliest.as_ref().unwrap_or(spec);
        if let Some(index) = spec.reached(&map.graph, question.start) {
            return Ok(Some(question.stay(map, Some(index))));
        }
        let (goal, partial) = reachable_goal(map, Question { spec, ..question }, start, scratch)?;
        if partial && goal.index_at(start).is_some() {
            return Ok(Some(question.stay(map, None)));
        }
        if let Some(path) = across_open_ground(map, question, (start, &goal), scratch) {
            return Ok(Some(NavPath { partial, ..path }));
        }
        self.job = Some(Job::new(map, question, (start, goal, partial), scratch, &mut self.kept));
        Ok(None)
    }
}

/// The nodes to search for, and whether they are only the closest that can be reached.
#[inline]
fn reachable_goal(
    map: &ProfileMap,
    Question { spec, options, .. }: Question,
    start: u32,
    scratch: &mut Scratch,
) -> Result<(Goal, bool), PathError> {
    let graph = &map.graph;
    let (goal, region) = (spec.goal(graph), map.regions.of(graph, start));
    if goal.nodes().any(|node| map.regions.of(graph, node) == region) {
        return Ok((goal, false));
    }
    if !options.closest || spec.areas.is_empty() {
        return Err(spec.failure(graph));
    }
    scratch.work += FINDING_CLOSEST;
    // The furthest cell from a threat is found by running out of cells.
    let flees = matches!(spec.reach, Reach::AwayFrom(_));
    Ok((if flees { Goal::default() } else { spec.closest(map, start) }, true))
}

/// The path to a single goal, if nothing is in the way.
#[inline]
fn across_open_ground(
    map: &ProfileMap,
    question: Question,
    (start, goal): (u32, &Goal),
    scratch: &mut Scratch,
) -> Option<NavPath> {
    let (graph, options, end) = (&map.graph, question.options, goal.only_node()?);
    let is_automatic = options.algorithm == Algorithm::Auto && options.is_unsteered();
    let steps = || graph.lattice.steps(graph.shape.array_pos(end) - graph.shape.array_pos(start));
    let is_worth_trying = is_automatic
        && graph.links.is_empty()
        && question.is_plain()
        && (!map.favours_jumps() || steps() <= SHORT_TRIP);
    (is_worth_trying && beeline(graph, start, end, &mut scratch.trail)).then(|| NavPath {
        goal: goal.index_at(end).unwrap_or(0),
        ..question.path(map, scratch, None, Algorithm::AStar)
    })
}
