//! Who is searched for next.

use std::collections::{BTreeSet, VecDeque};

use bevy::prelude::*;

use super::order::{Order, Reason, Stage};

/// While both queues wait, one turn in this many goes to the deferred.
const DEFERRED_SHARE: u64 = 8;
/// A fixed timestep may run this many ticks between two frames.
const REPEAT_GAP: u64 = 16;

/// A place in the queue. It is void once its order holds another number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ticket {
    pub number: u64,
    pub entity: Entity,
}

#[derive(Resource, Default)]
pub(crate) struct Queue {
    /// How many times planning has run.
    pub(super) tick: u64,
    /// Whether some order may have ends to follow.
    pub(crate) followers: bool,
    /// Whether some path has never been checked against the grid.
    pub(super) unchecked: bool,
    urgent: VecDeque<Ticket>,
    /// By the tick on which each is due.
    deferred: BTreeSet<(u64, Ticket)>,
    issued: u64,
    turns: u64,
}

impl Queue {
    fn issue(&mut self, entity: Entity, order: &mut Order, stage: Stage, reason: Reason) -> Ticket {
        self.issued += 1;
        order.reason =
            if order.stage == Stage::Answered { reason } else { order.reason.max(reason) };
        (order.ticket, order.stage) = (self.issued, stage);
        Ticket { number: self.issued, entity }
    }

    /// Puts an order at the back of the queue, unless it is in it or being searched for.
    pub(crate) fn push(&mut self, entity: Entity, order: &mut Order, reason: Reason) {
        if matches!(order.stage, Stage::Queued | Stage::Suspended) {
            order.reason = order.reason.max(reason);
        } else {
            let ticket = self.issue(entity, order, Stage::Queued, reason);
            self.urgent.push_back(ticket);
        }
    }

    /// As [`push`](Self::push), and abandons any search that is under way.
    pub(super) fn restart(&mut self, entity: Entity, order: &mut Order) {
        if order.is_suspended() {
            order.stage = Stage::Answered;
        }
        self.push(entity, order, Reason::Needed);
    }

    /// Queues an order whose answer still holds, for when it has rested and there is budget.
    pub(super) fn defer(&mut self, entity: Entity, order: &mut Order, reason: Reason) {
        if order.stage == Stage::Answered {
            let ticket = self.issue(entity, order, Stage::Deferred, reason);
            self.deferred.insert((order.rest_until.max(self.tick), ticket));
        }
        order.reason = order.reason.max(reason);
    }

    pub(super) fn pop(&mut self) -> Option<Ticket> {
        self.turns += u64::from(!self.urgent.is_empty());
        let due = self.deferred.first().is_some_and(|first| first.0 <= self.tick);
        if due && (self.urgent.is_empty() || self.turns.is_multiple_of(DEFERRED_SHARE)) {
            return self.deferred.pop_first().map(|first| first.1);
        }
        self.urgent.pop_front()
    }

    /// Gives tickets that were popped and not served their places back.
    pub(super) fn put_back(&mut self, mut tickets: Vec<Ticket>) {
        tickets.sort_unstable();
        for ticket in tickets.into_iter().rev() {
            self.urgent.push_front(ticket);
        }
    }

    /// Drops the tickets that `is_live` denies.
    pub(super) fn retain(&mut self, is_live: impl Fn(Ticket) -> bool) {
        self.urgent.retain(|&ticket| is_live(ticket));
        self.deferred.retain(|&(_, ticket)| is_live(ticket));
    }

    /// Whether the game is inserting the order's request over and over. It then outlives its
    /// arrival, as a chase does, so that its events do not fire on every frame.
    pub(crate) fn is_repeating(&self, order: &Order) -> bool {
        order.repeated.is_some_and(|tick| self.tick - tick <= REPEAT_GAP)
    }

    /// True on one tick in each `period`, which differs from order to order.
    pub(crate) fn is_turn_of(&self, order: &Order, period: u64) -> bool {
        (self.tick + order.ticket).is_multiple_of(period)
    }

    pub(crate) fn len(&self) -> usize {
        self.urgent.len() + self.deferred.len()
    }
}
