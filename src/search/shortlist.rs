//! Cuts a long list of goals down to those that can be the nearest.

use super::{Aim, Algorithm, Area, Begun, Job, Question, Reach, Scratch};
use crate::{grid::DIAGONAL, tables::View};

/// Shorter lists steer a search well enough as they are.
const LONG_LIST: usize = 5;
/// The work after which the trial search is given up.
const TRIAL: u64 = 1500;

/// The goals that are no further as the crow flies than the nearest one is on foot.
pub(crate) fn shortlist(view: &View, question: Question, scratch: &mut Scratch) -> Option<Aim> {
    let (graph, Question { start, aim, options }) = (&view.graph, question);
    let slack = match aim.reach {
        Reach::At => 0,
        Reach::NextTo => 1,
        Reach::Within(steps) => u64::from(steps),
        Reach::AwayFrom(_) => return None,
    };
    let exact = options.algorithm == Algorithm::Auto && options.is_unsteered() && !options.smooth;
    if aim.areas.len() < LONG_LIST || !exact || !graph.links.is_empty() {
        return None;
    }
    let least =
        |area: &Area| area.distance(graph, start).saturating_sub(slack * u64::from(DIAGONAL));
    let distances: Vec<u64> = aim.areas.iter().map(least).collect();
    let shortest = distances.iter().min()?;
    let nearest = aim.areas[distances.iter().position(|distance| distance == shortest)?];
    let trial = Question { aim: &Aim { areas: [nearest].into(), reach: aim.reach }, ..question };
    let found = match Job::begin(view, trial, scratch, &mut None) {
        Ok(Begun::Answered(path)) => Some(path),
        Ok(Begun::Searching(ref mut job)) => {
            job.advance(view, trial, scratch, scratch.work + TRIAL).and_then(Result::ok)
        }
        Err(_) => None,
    };
    scratch.clear();
    scratch.trail.clear();
    let reach = found.filter(|path| !path.partial)?.last().cost / u64::from(graph.cheapest);
    let near = aim.areas.iter().zip(distances).filter(|&(_, distance)| distance <= reach);
    Some(Aim { areas: near.map(|(area, _)| *area).collect(), reach: aim.reach })
}
