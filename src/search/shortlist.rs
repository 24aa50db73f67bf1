//! Finds the nearest of several goals by trying the likeliest, which rules out most of the others.

use super::{
    driver::Driver,
    goal::{Area, GoalSpec, Reach},
    kernel::Scratch,
    options::Algorithm,
    path::NavPath,
    question::{Answer, Question},
    tables::ProfileMap,
};
use crate::geometry::DIAGONAL;

/// The work after which the trials are given up.
const TRIALS: u64 = 3000;

pub(crate) enum Shortlist {
    /// No other goal can be nearer.
    Nearest(NavPath),
    /// Only these can be the nearest.
    Among(GoalSpec),
}

/// `None` if it can rule nothing out.
#[inline]
pub(crate) fn shortlist(
    map: &ProfileMap,
    question: Question,
    scratch: &mut Scratch,
) -> Option<Shortlist> {
    let (graph, Question { start, spec, options }) = (&map.graph, question);
    let slack = match spec.reach {
        Reach::At => 0,
        Reach::NextTo => u64::from(DIAGONAL),
        Reach::Within(steps) => u64::from(steps) * u64::from(DIAGONAL),
        Reach::AwayFrom(_) | Reach::Conflicting => return None,
    };
    let exact = options.algorithm == Algorithm::Auto && options.is_unsteered() && !options.smooth;
    if spec.areas.len() < 2 || !exact || !graph.links.is_empty() {
        return None;
    }
    let (from, until) = (graph.open_node(start)?, scratch.work + TRIALS);
    let rate = u64::from(graph.cheapest);
    let crow = |area: &Area| area.distance(graph, start).saturating_sub(slack).saturating_mul(rate);
    let marked = |area: &Area| {
        let (landmarks, end) = map.landmarks.as_ref().zip(spec.exact_node(graph, area))?;
        Some(landmarks.estimate(graph, &landmarks.toward(graph, [end].into_iter()), from))
    };
    // The least that each untried goal can cost, and its place in the list.
    let mut untried: Vec<(u64, usize)> = spec.areas.iter().map(crow).zip(0..).collect();
    let mut best: Option<(NavPath, usize)> = None;
    while let Some(next) = (0..untried.len()).min_by_key(|&next| untried[next].0) {
        let place = untried[next].1;
        let one = GoalSpec { areas: [spec.areas[place]].into(), reach: spec.reach };
        let Some(answer) = attempt(map, Question { spec: &one, ..question }, scratch, until) else {
            break;
        };
        untried.swap_remove(next);
        scratch.work += untried.len() as u64 / 16;
        let Some(path) = answer.ok().filter(|path| !path.partial) else { continue };
        let (cost, is_first) = (path.last().cost, best.is_none());
        if best.as_ref().is_none_or(|best| cost < best.0.last().cost) {
            untried.retain(|goal| goal.0 < cost);
            if is_first {
                scratch.work += untried.len() as u64;
                untried.retain_mut(|(least, place)| {
                    *least = marked(&spec.areas[*place]).unwrap_or(0).max(*least);
                    *least < cost
                });
            }
            best = Some((path, place));
        }
    }
    let (path, place) = best?;
    if untried.is_empty() {
        return Some(Shortlist::Nearest(path));
    }
    let places = untried.iter().map(|goal| goal.1).chain([place]);
    let areas = places.map(|place| spec.areas[place]).collect();
    Some(Shortlist::Among(GoalSpec { areas, reach: spec.reach }))
}

/// The answer for one goal, if it is found before the work reaches `until`.
fn attempt(
    map: &ProfileMap,
    question: Question,
    scratch: &mut Scratch,
    until: u64,
) -> Option<Answer> {
    if scratch.work >= until {
        return None;
    }
    let answer = Driver::default().run(map, question, scratch, until);
    scratch.clear();
    scratch.trail.clear();
    answer
}
