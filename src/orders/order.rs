//! What the plugin remembers of a request.

use bevy::prelude::*;

use super::{
    queue::{Queue, Ticket},
    request::PathRequest,
    state::{Effects, Ending, OrderEvent, OrderState, Removal},
    status::NavStatus,
};
use crate::{
    geometry::{Bounds, LatticePos},
    map::{Graph, Version},
    search::{DStarLite, GoalSpec, NavPath},
    spaces::SpaceId,
    tilemap::Motion,
};

/// How much of an order is kept true after its answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum OrderKind {
    /// Nothing: it is answered once.
    #[default]
    Once,
    /// An agent walks to a place that stays where it is.
    Walk,
    /// Its ends may move, so they are looked up on every frame.
    Tracked,
    /// As `Tracked`, with a goal that may move off again, so that arriving does not end it.
    Chase,
}

/// What the last answer was worked out from.
#[derive(Clone, Debug, Default)]
pub(crate) struct SearchInputs {
    pub start: LatticePos,
    pub spec: GoalSpec,
    /// The moment up to which the answer has been checked against edits.
    pub version: Version,
    /// The cost of the path.
    pub cost: u64,
    /// Boxes that between them hold the path.
    pub bounds: [Bounds; 4],
}

#[derive(Component, Clone, Debug, Default)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Order {
    state: OrderState,
    /// It changes whenever the agent must decide on its step again.
    revision: u64,
    /// Matches the place in the queue, or the search, that may answer it.
    ticket: u64,
    /// The ticket that it got when its request was inserted. Older orders have lower ones.
    id: u64,
    pub kind: OrderKind,
    pub inputs: SearchInputs,
    pub space: SpaceId,
    /// The floor of goals that name none, fixed once an agent has a path.
    pub floor: Option<i32>,
    /// Where the floors were when its request was inserted. Its world points move with them.
    pub motion: Motion,
    /// The last tick on which an equal request was inserted.
    pub repeated_at: Option<u64>,
    /// The tick before which a search that can wait is not begun.
    pub rest_until: u64,
    pub kept: Option<Box<DStarLite>>,
}

impl Order {
    /// The only way in which an order changes its state. This sets the status and joins the queue,
    /// and returns the effects so that the caller can see to those that need the whole world.
    #[inline(always)]
    pub(crate) fn handle(
        &mut self,
        event: OrderEvent,
        (entity, status): (Entity, &mut Mut<NavStatus>),
        queue: &mut Queue,
    ) -> Effects {
        let effects;
        (self.state, effects) = self.state.after(event);
        status.set_if_neq(self.state.status());
        if let Some(stage) = effects.enqueue {
            self.ticket = queue.join(entity, stage, (self.space, self.rest_until));
        } else if self.state.search().is_none() {
            self.ticket = 0;
        }
        if event == OrderEvent::Inserted {
            self.id = self.ticket;
        }
        if effects.resteer {
            self.revision = queue.next_revision();
        }
        queue.has_tracked |= self.must_look_up_ends() && effects.removal != Some(Removal::All);
        effects
    }

    /// Forgets all that belonged to the last request, but for its place in the queue.
    pub(super) fn renew(&mut self, space: SpaceId, motion: Motion) {
        let Self { state, ticket, .. } = *self;
        *self = Self { state, ticket, space, motion, kept: self.kept.take(), ..default() };
    }

    pub(crate) fn state(&self) -> OrderState {
        self.state
    }

    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    pub(crate) fn id(&self) -> u64 {
        self.id
    }

    pub(super) fn holds(&self, ticket: Ticket) -> bool {
        self.ticket == ticket.number
    }

    /// Whether its ends must be looked up on every frame. An agent on a path keeps to it by itself.
    pub(super) fn must_look_up_ends(&self) -> bool {
        match self.kind {
            OrderKind::Once => false,
            OrderKind::Walk => self.state.trip().is_none(),
            OrderKind::Tracked | OrderKind::Chase => true,
        }
    }

    /// The event for its agent having stopped on `at`.
    pub(crate) fn arrival(
        &self,
        graph: &Graph,
        at: LatticePos,
        path: &NavPath,
        queue: &Queue,
    ) -> OrderEvent {
        let ending = match self.inputs.spec.reached(graph, at) {
            None if at != path.last().pos => Ending::CrowdedOut,
            None if path.partial => Ending::Closest,
            _ => Ending::AtGoal,
        };
        OrderEvent::Arrived { ending, stays: self.outlives_arrival(queue) }
    }

    /// A request that the game keeps inserting stays as a chase does, so that its events do not fire
    /// on every frame.
    pub(super) fn outlives_arrival(&self, queue: &Queue) -> bool {
        self.kind == OrderKind::Chase
            || self.repeated_at.is_some_and(|tick| queue.tick - tick <= REPEAT_GAP)
    }

    /// True on one tick in each `period`, which differs from order to order.
    pub(crate) fn is_due(&self, queue: &Queue, period: u64) -> bool {
        (queue.tick + self.id).is_multiple_of(period)
    }
}

/// A fixed timestep may run this many ticks between two frames.
const REPEAT_GAP: u64 = 16;

impl Removal {
    pub(crate) fn apply(self, entity: &mut EntityWorldMut) {
        match self {
            Self::Path => entity.remove::<NavPath>(),
            Self::All => entity.remove::<(PathRequest, Order, NavPath)>(),
        };
    }
}
