//! Turns an order into a search to be run.

use bevy::prelude::*;

use super::{
    answer::AnswerContext,
    endpoints::Endpoints,
    queue::Ticket,
    requester::RequesterItem,
    state::{OrderEvent, Reason, Stage},
};
use crate::{
    geometry::LatticePos,
    grid::NavGrid,
    map::{Graph, NavProfile},
    search::{Answer, DStarLite, GoalSpec, NavPath, Options, PathError, ProfileMap},
    spaces::SpaceId,
};

/// A request in the terms of the grid.
#[derive(Clone)]
pub(super) struct Task {
    pub ticket: Ticket,
    pub profile: Option<NavProfile>,
    pub start: LatticePos,
    /// The cell that a moving chaser is leaving for `start`.
    pub behind: Option<LatticePos>,
    /// What is left of a path that is kept unless the answer is cheaper.
    pub to_beat: Option<u64>,
    pub spec: GoalSpec,
    pub options: Options,
    pub kept: Option<Box<DStarLite>>,
    /// The shared field that already knows the answer.
    pub field: Option<usize>,
    /// Whether the answer was read off it.
    pub is_shared: bool,
    pub work: u64,
    pub expanded: u64,
    /// How often edits have made its search start again.
    pub restarts: u32,
    pub answer: Option<Answer>,
}

impl RequesterItem<'_, '_> {
    /// Moves its order to `space`. What it knew of the floors of another means nothing there.
    pub(super) fn enter_space(&mut self, space: SpaceId, endpoints: &Endpoints) {
        if self.order.space != space {
            let order = &mut *self.order;
            (order.space, order.floor, order.motion) =
                (space, None, endpoints.cache.motion(space).clone());
        }
    }

    /// Fails its order before any search.
    pub(super) fn refuse(&mut self, ticket: Ticket, error: PathError, context: &mut AnswerContext) {
        self.order.inputs.spec = default();
        self.conclude(ticket, OrderEvent::NotFound(error), 0.0, context);
    }

    /// The search that its order needs, unless it needs none or fails at once.
    pub(super) fn task<'a>(
        &mut self,
        ticket: Ticket,
        grid: &'a NavGrid,
        context: &mut AnswerContext,
    ) -> Option<(Task, &'a ProfileMap)> {
        let found = grid.map_for(self.profile());
        let found = found.and_then(|map| Ok((map, context.endpoints.of(grid, map, self)?)));
        let (map, (mut start, spec)) = match found {
            Ok(found) => found,
            Err(error) => {
                self.refuse(ticket, error, context);
                return None;
            }
        };
        let (inputs, reason) = (&self.order.inputs, self.order.state().reason()?);
        if reason == Reason::AskedAgain
            && (inputs.start, &inputs.spec, inputs.version) == (start, &spec, map.journal.now())
        {
            self.handle(OrderEvent::NothingNew, context.queue);
            return None;
        }
        if self.order.state().stage() == Some(Stage::Deferred) {
            self.handle(OrderEvent::SearchBegan, context.queue);
        }
        // A chaser that is crossing to a cell plans from there, so that it does not dither
        // between equal routes as its target moves.
        let ahead = self.path.as_ref().filter(|_| reason == Reason::EndMoved && self.is_agent);
        let ahead = ahead
            .and_then(|path| step_ahead(&map.graph, path, start))
            .filter(|_| spec.reached(&map.graph, start).is_none());
        let behind = ahead.map(|ahead| core::mem::replace(&mut start, ahead));
        let walked =
            self.path.as_ref().filter(|path| reason == Reason::MaybeShorter && !path.partial);
        let to_beat = walked.and_then(|path| cost_from(&map.graph, path, start));
        let kept = self.order.kept.take();
        let (profile, options) = (self.profile().cloned(), self.request.options.clone());
        let task = Task {
            ticket,
            profile,
            start,
            behind,
            to_beat,
            spec,
            options,
            kept,
            field: None,
            is_shared: false,
            work: 0,
            expanded: 0,
            restarts: 0,
            answer: None,
        };
        Some((task, map))
    }
}

/// The cell after `pos` on the leg that an agent is walking, if that move is still legal.
fn step_ahead(graph: &Graph, path: &NavPath, pos: LatticePos) -> Option<LatticePos> {
    let next = path.step_from(path.find_leg(pos)?, pos)?;
    graph.allows(pos, next).then_some(next)
}

/// The cost of what is left of `path` from `pos`, if that is on it.
fn cost_from(graph: &Graph, path: &NavPath, pos: LatticePos) -> Option<u64> {
    let turn = path.turns.get(path.find_leg(pos)?)?;
    Some(graph.leg_cost(pos, turn.pos, turn.link, 0.0)? + path.last().cost - turn.cost)
}
