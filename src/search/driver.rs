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
        let target = spec.only_cell().and_then(|pos| map.graph.open_node(pos));
        let index = spec.areas.first().map_or(0, |area| area.index);
        if let Some(path) =
            target.and_then(|end| across_open_ground(map, question, [start, end], scratch))
        {
            return Ok(Some(NavPath { goal: index, ..path }));
        }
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
        if let Some(end) = goal.only_node().filter(|&end| Some(end) != target)
            && let Some(path) = across_open_ground(map, question, [start, end], scratch)
        {
            return Ok(Some(NavPath { partial, goal: goal.index_at(end).unwrap_or(0), ..path }));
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
    let (goal, region) = (spec.goal(graph), |node| map.regions.of(graph, node));
    // Until the regions are known, a search finds out for itself. That is sooner than labelling the map.
    let own = (map.regions.is_known() || options.closest).then(|| region(start));
    if goal.nodes().any(|node| own.is_none_or(|own| region(node) == own)) {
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

/// The path from one node to another, if nothing is in the way.
#[inline(always)]
fn across_open_ground(
    map: &ProfileMap,
    question: Question,
    [start, end]: [u32; 2],
    scratch: &mut Scratch,
) -> Option<NavPath> {
    let (graph, options, to) = (&map.graph, question.options, map.graph.pages.pos(end));
    let is_automatic = options.algorithm == Algorithm::Auto && options.is_unsteered();
    let is_worth_trying = is_automatic
        && graph.links.is_empty()
        && question.is_plain()
        && (graph.lattice.steps(to.at - question.start.at) <= SHORT_TRIP || !map.favours_jumps());
    (is_worth_trying && beeline(graph, (start, question.start), to, &mut scratch.trail))
        .then(|| question.path(map, scratch, None, Algorithm::AStar))
}
