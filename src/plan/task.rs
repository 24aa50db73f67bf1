//! Turns an order into a search to be run.

use bevy::prelude::*;

use super::{
    Queue, Reason, answer::Deliveries, asker::AskerItem, ends::Ends, order::Stage, queue::Ticket,
};
use crate::{
    NavGrid, NavPath, NavProfile,
    grid::{Graph, Site},
    search::{Aim, Answer, DStarLite, Options},
    tables::View,
};

/// A request in the terms of the grid.
pub(super) struct Task {
    pub ticket: Ticket,
    pub profile: Option<NavProfile>,
    pub start: Site,
    /// The cell that a moving chaser is leaving for `start`.
    pub behind: Option<Site>,
    /// What is left of a path that is kept unless the answer is cheaper.
    pub to_beat: Option<u64>,
    pub aim: Aim,
    pub options: Options,
    pub kept: Option<Box<DStarLite>>,
    /// The shared field that already knows the answer.
    pub field: Option<usize>,
    /// Whether the answer was read off it.
    pub is_shared: bool,
    pub work: u64,
    pub expanded: u64,
    /// How often edits have spoiled its search.
    pub restarts: u32,
    pub answer: Option<Answer>,
}

impl AskerItem<'_, '_> {
    /// The search that its order needs, unless it needs none or fails at once.
    pub(super) fn task<'a>(
        &mut self,
        ticket: Ticket,
        grid: &'a NavGrid,
        ends: &Ends,
        queue: &mut Queue,
        deliveries: &mut Deliveries,
    ) -> Option<(Task, &'a View)> {
        let found =
            grid.view_of(self.profile()).and_then(|view| Ok((view, ends.of(grid, view, self)?)));
        let (view, (mut start, aim)) = match found {
            Ok(found) => found,
            Err(error) => {
                self.order.aim = default();
                self.fail(error, ends, queue, deliveries);
                return None;
            }
        };
        let order = &mut *self.order;
        if order.reason == Reason::Repeated {
            if (order.start, &order.aim, order.stamp) == (start, &aim, view.journal.now()) {
                order.stage = Stage::Answered;
                return None;
            }
            order.announced = false;
        }
        order.stage = Stage::Queued;
        // A chaser that is crossing to a cell plans from there, so that it does not dither
        // between equal routes as its target moves.
        let ahead =
            self.path.as_ref().filter(|_| order.reason == Reason::Moved && self.agent.is_some());
        let ahead = ahead
            .and_then(|path| step_ahead(&view.graph, path, start))
            .filter(|_| aim.reached(&view.graph, start).is_none());
        let behind = ahead.map(|ahead| core::mem::replace(&mut start, ahead));
        let walked =
            self.path.as_ref().filter(|path| order.reason == Reason::Hopeful && !path.partial);
        let to_beat = walked.and_then(|path| cost_from(&view.graph, path, start));
        let kept = order.kept.take();
        let (profile, options) = (self.profile().cloned(), self.request.options.clone());
        let task = Task {
            ticket,
            profile,
            start,
            behind,
            to_beat,
            aim,
            options,
            kept,
            field: None,
            is_shared: false,
            work: 0,
            expanded: 0,
            restarts: 0,
            answer: None,
        };
        Some((task, view))
    }
}

/// The cell after `site` on the leg that an agent is walking, if that move is still legal.
fn step_ahead(graph: &Graph, path: &NavPath, site: Site) -> Option<Site> {
    let next = path.step_from(path.find_leg(site)?, site)?;
    graph.allows(site, next).then_some(next)
}

/// The cost of what is left of `path` from `site`, if that is on it.
fn cost_from(graph: &Graph, path: &NavPath, site: Site) -> Option<u64> {
    let turn = path.turns.get(path.find_leg(site)?)?;
    Some(graph.leg_cost(site, turn.site, turn.link, 0.0)? + path.last().cost - turn.cost)
}
