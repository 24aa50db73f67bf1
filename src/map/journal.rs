//! The recent changes to a profile's graph, for whatever was derived from it to catch up on.

use std::{
    collections::VecDeque,
    sync::atomic::{AtomicU64, Ordering},
};

use bevy::{math::IVec2, platform::collections::HashSet};

use super::pages::{Pages, ROW, SIDE, spot_of};
use crate::geometry::{Bounds, LatticePos, bits};

/// Readers that fall further behind than this start afresh.
const CAPACITY: usize = 1 << 14;

/// A number that no earlier call has returned, and that is never zero.
pub(crate) fn unique_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// A moment in one journal. The default belongs to no journal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Version {
    journal: u64,
    count: u64,
    /// The copy of the journal that recorded the last change. After a rollback, this tells the
    /// changes that were undone from those that took their place.
    author: u64,
}

impl Version {
    /// Whether both moments are of one graph.
    pub(crate) fn same_graph(self, other: Self) -> bool {
        self.journal == other.journal
    }
}

/// The nodes of one row of a page whose cost, moves or links changed, with a bit for each column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Change {
    /// The node and the position of column 0. The node means nothing once its page is removed.
    pub first: u32,
    pub pos: LatticePos,
    /// Those where some way became possible or cheaper.
    pub cheaper: u32,
    /// Those where some way that was possible is gone, or has another cost.
    pub invalidated: u32,
    /// Those whose own cost changed.
    pub repriced: u32,
}

impl Change {
    /// The difference between the old and the new costs and moves of a row, if there is one.
    pub(super) fn between(
        (first, pos): (u32, LatticePos),
        [old_costs, costs]: [&[u8; ROW]; 2],
        [old_moves, moves]: [&[u8; ROW]; 2],
    ) -> Option<Self> {
        let mut change = Self { first, pos, cheaper: 0, invalidated: 0, repriced: 0 };
        for x in
            (1..=SIDE as usize).filter(|&x| (old_costs[x], old_moves[x]) != (costs[x], moves[x]))
        {
            let (old, cost) = (old_costs[x], costs[x]);
            let is_cheaper = cost.wrapping_sub(1) < old.wrapping_sub(1);
            change.cheaper |= u32::from(is_cheaper || moves[x] & !old_moves[x] != 0) << x;
            change.invalidated |=
                u32::from((old != cost && old != 0) || old_moves[x] & !moves[x] != 0) << x;
            change.repriced |= u32::from(old != cost) << x;
        }
        (change.all() != 0).then_some(change)
    }

    /// The change to one end of a link that has been made, changed or removed.
    pub(crate) fn of_link(pages: &Pages, node: u32, exists: bool) -> Self {
        let x = spot_of(node).x as u32;
        let (cheaper, invalidated) = (u32::from(exists) << x, 1 << x);
        Self { first: node - x, pos: pages.pos(node - x), cheaper, invalidated, repriced: 0 }
    }

    pub(crate) fn all(self) -> u32 {
        self.cheaper | self.invalidated
    }

    pub(crate) fn nodes(self, columns: u32) -> impl Iterator<Item = u32> + Clone {
        bits(columns.into()).map(move |x| self.first + x as u32)
    }

    pub(crate) fn positions(self, columns: u32) -> impl Iterator<Item = LatticePos> + Clone {
        bits(columns.into()).map(move |x| self.pos.offset(IVec2::X * x as i32))
    }

    /// The box around `columns`, if there are any.
    pub(crate) fn bounds(self, columns: u32) -> Option<Bounds> {
        let ends = [columns.trailing_zeros(), columns.checked_ilog2()?];
        Some(Bounds::around(ends.map(|x| self.pos.offset(IVec2::X * x as i32).point())))
    }
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    change: Change,
    frame: u32,
    /// The author of the version before it.
    follows: u64,
}

#[derive(Debug)]
pub(crate) struct Journal {
    now: Version,
    author: u64,
    frame: u32,
    recent: VecDeque<Entry>,
}

impl Default for Journal {
    fn default() -> Self {
        let id = unique_id();
        let now = Version { journal: id, count: 0, author: id };
        Self { now, author: id, frame: 0, recent: VecDeque::new() }
    }
}

impl Clone for Journal {
    fn clone(&self) -> Self {
        Self { author: unique_id(), recent: self.recent.clone(), ..*self }
    }
}

impl Journal {
    pub(crate) fn now(&self) -> Version {
        self.now
    }

    pub(crate) fn next_frame(&mut self) {
        self.frame = self.frame.wrapping_add(1);
    }

    pub(crate) fn record(&mut self, change: Change) {
        if self.recent.len() == CAPACITY {
            self.recent.pop_front();
        }
        self.recent.push_back(Entry { change, frame: self.frame, follows: self.now.author });
        self.now = Version { count: self.now.count + 1, author: self.author, ..self.now };
    }

    /// The changes after `version`, or `None` if anything may have changed.
    pub(crate) fn since(&self, version: Version) -> Option<impl Iterator<Item = Change> + Clone> {
        let missed = self.now.count.checked_sub(version.count)?;
        let first = self.recent.len().checked_sub(usize::try_from(missed).ok()?)?;
        let author = self.recent.get(first).map_or(self.now.author, |entry| entry.follows);
        (version.same_graph(self.now) && version.author == author)
            .then(|| self.recent.range(first..).map(|entry| entry.change))
    }

    /// The positions near `pos` that were open, and lost their cost on the same frame as it or
    /// later. It is `None` if the journal does not go back that far.
    pub(crate) fn closed_with(&self, pos: LatticePos, reach: i32) -> Option<HashSet<LatticePos>> {
        let closings = self.recent.iter().rev().flat_map(|&Entry { change, frame, .. }| {
            let apart = (change.pos.at - pos.at).abs();
            let is_near = apart.y <= reach && apart.x <= reach + SIDE;
            let closed = if is_near { change.repriced & change.invalidated } else { 0 };
            change.positions(closed).map(move |pos| (pos, self.frame.wrapping_sub(frame)))
        });
        let age = closings.clone().find(|closing| closing.0 == pos)?.1;
        Some(closings.take_while(|closing| closing.1 <= age).map(|closing| closing.0).collect())
    }
}
