//! Finds the nearest of several goals by trying the likeliest, which rules out most of the others.

use super::{Aim, Algorithm, Answer, Area, Begun, Job, NavPath, Question, Reach, Scratch};
use crate::{grid::DIAGONAL, tables::View};

/// The work after which the trials are given up.
const TRIALS: u64 = 3000;

pub(crate) enum Shortlist {
    /// No other goal can be nearer.
    Nearest(NavPath),
    /// Only these can be the nearest.
    Among(Aim),
}

/// `None` if it can rule nothing out.
#[inline]
pub(crate) fn shortlist(
    view: &View,
    question: Question,
    scratch: &mut Scratch,
) -> Option<Shortlist> {
    let (graph, Question { start, aim, options }) = (&view.graph, question);
    let slack = match aim.reach {
        Reach::At => 0,
        Reach::NextTo => u64::from(DIAGONAL),
        Reach::Within(steps) => u64::from(steps) * u64::from(DIAGONAL),
        Reach::AwayFrom(_) => return None,
    };
    let exact = options.algorithm == Algorithm::Auto && options.is_unsteered() && !options.smooth;
    if aim.areas.len() < 2 || !exact || !graph.links.is_empty() {
        return None;
    }
    let (from, until) = (graph.open_node(start)?, scratch.work + TRIALS);
    let rate = u64::from(graph.cheapest);
    let crow = |area: &Area| area.distance(graph, start).saturating_sub(slack).saturating_mul(rate);
    let marked = |area: &Area| {
        let (landmarks, end) = view.landmarks.as_ref().zip(aim.exact_node(graph, area))?;
        Some(landmarks.estimate(graph, &landmarks.toward(graph, [end].into_iter()), from))
    };
    // The least that each untried goal can cost, and its place in the list.
    let mut untried: Vec<(u64, usize)> = aim.areas.iter().map(crow).zip(0..).collect();
    let mut best: Option<(NavPath, usize)> = None;
    while let Some(next) = (0..untried.len()).min_by_key(|&next| untried[next].0) {
        let place = untried[next].1;
        let one = Aim { areas: [aim.areas[place]].into(), reach: aim.reach };
        let Some(answer) = attempt(view, Question { aim: &one, ..question }, scratch, until) else {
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
                    *least = marked(&aim.areas[*place]).unwrap_or(0).max(*least);
                    *least < cost
                });
            }
            best = Some((path, place));
        }
    }
    view.earn(scratch.work + TRIALS - until);
    let (path, place) = best?;
    if untried.is_empty() {
        return Some(Shortlist::Nearest(path));
    }
    let places = untried.iter().map(|goal| goal.1).chain([place]);
    let areas = places.map(|place| aim.areas[place]).collect();
    Some(Shortlist::Among(Aim { areas, reach: aim.reach }))
}

/// The answer for one goal, if it is found before the work reaches `until`.
fn attempt(view: &View, question: Question, scratch: &mut Scratch, until: u64) -> Option<Answer> {
    if scratch.work >= until {
        return None;
    }
    let answer = match Job::begin(view, question, scratch, &mut None) {
        Ok(Begun::Answered(path)) => Some(Ok(path)),
        Ok(Begun::Searching(ref mut job)) => job.advance(view, question, scratch, until),
        Err(error) => Some(Err(error)),
    };
    scratch.clear();
    scratch.trail.clear();
    answer
}
