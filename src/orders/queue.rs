//! Who is searched for next.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use bevy::prelude::*;

use super::state::Stage;
use crate::spaces::SpaceId;

/// While urgent and deferred tickets both wait, one turn in this many goes to the deferred.
const DEFERRED_SHARE: u64 = 8;

/// A place in the queue. It is void once its order holds another number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ticket {
    pub number: u64,
    pub entity: Entity,
}

#[derive(Resource, Clone, Default)]
pub(crate) struct Queue {
    /// How many times planning has run.
    pub(super) tick: u64,
    /// Whether some order may have ends to look up.
    pub(super) has_tracked: bool,
    /// Whether some path has never been checked against the grid.
    pub(super) has_unchecked: bool,
    /// Urgent tickets whose space is not known yet. The game may still give their entity a parent.
    pub(super) newcomers: Vec<Ticket>,
    pub(super) lines: BTreeMap<SpaceId, Line>,
    issued: u64,
    revisions: u64,
}

impl Queue {
    /// Gives an entity a place, and returns its number. A deferred one waits in `space` until `due`.
    pub(super) fn join(
        &mut self,
        entity: Entity,
        stage: Stage,
        (space, due): (SpaceId, u64),
    ) -> u64 {
        self.issued += 1;
        let ticket = Ticket { number: self.issued, entity };
        if stage == Stage::Deferred {
            self.lines.entry(space).or_default().deferred.insert((due.max(self.tick), ticket));
        } else {
            self.newcomers.push(ticket);
        }
        ticket.number
    }

    pub(super) fn next_revision(&mut self) -> u64 {
        self.revisions += 1;
        self.revisions
    }

    pub(crate) fn len(&self) -> usize {
        self.newcomers.len() + self.lines.values().map(Line::len).sum::<usize>()
    }
}

/// The tickets of one space.
#[derive(Clone, Default)]
pub(super) struct Line {
    pub urgent: VecDeque<Ticket>,
    /// By the tick on which each is due.
    deferred: BTreeSet<(u64, Ticket)>,
    turns: u64,
}

impl Line {
    fn has_due(&self, tick: u64) -> bool {
        self.deferred.first().is_some_and(|first| first.0 <= tick)
    }

    pub(super) fn has_work(&self, tick: u64) -> bool {
        !self.urgent.is_empty() || self.has_due(tick)
    }

    pub(super) fn pop(&mut self, tick: u64) -> Option<Ticket> {
        self.turns += u64::from(!self.urgent.is_empty());
        if self.has_due(tick)
            && (self.urgent.is_empty() || self.turns.is_multiple_of(DEFERRED_SHARE))
        {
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

    /// Puts `rest`, which was taken out to be served, back in front of what has joined meanwhile.
    pub(super) fn append(&mut self, rest: Self) {
        let joined = core::mem::replace(self, rest);
        self.urgent.extend(joined.urgent);
        self.deferred.extend(joined.deferred);
    }

    pub(super) fn into_tickets(self) -> impl Iterator<Item = Ticket> {
        self.urgent.into_iter().chain(self.deferred.into_iter().map(|entry| entry.1))
    }

    pub(super) fn len(&self) -> usize {
        self.urgent.len() + self.deferred.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ticket(number: u64) -> Ticket {
        Ticket { number, entity: Entity::PLACEHOLDER }
    }

    fn drain(line: &mut Line, tick: u64) -> Vec<u64> {
        core::iter::from_fn(|| line.pop(tick)).map(|ticket| ticket.number).collect()
    }

    #[test]
    fn deferred_tickets_wait_until_they_are_due_and_then_get_every_eighth_turn() {
        let deferred = [(5, ticket(100)), (9, ticket(200))].into();
        let mut line = Line { deferred, ..default() };
        assert!(!line.has_work(4) && line.pop(4).is_none());
        line.urgent.extend((1..=9).map(ticket));
        assert_eq!(drain(&mut line, 5), [1, 2, 3, 4, 5, 6, 7, 100, 8, 9]);
        assert_eq!(drain(&mut line, 9), [200]);
    }

    #[test]
    fn tickets_that_are_put_back_go_first_in_their_old_order() {
        let mut line = Line { urgent: (4..=6).map(ticket).collect(), ..default() };
        line.put_back(vec![ticket(3), ticket(1)]);
        line.retain(|ticket| ticket.number != 5);
        assert_eq!(drain(&mut line, 0), [1, 3, 4, 6]);
    }
}
