//! The recent changes to a profile's graph, for whatever was derived from it to catch up on.

use std::{
    collections::VecDeque,
    sync::atomic::{AtomicU64, Ordering},
};

use bevy::platform::collections::HashSet;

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
    /// Whether nodes mean the same at both moments.
    pub(crate) fn same_nodes(self, other: Self) -> bool {
        self.journal == other.journal
    }
}

/// A node whose cost, moves or links changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Change {
    pub node: u32,
    /// Whether some way became possible or cheaper.
    pub cheaper: bool,
    /// Whether some way that was possible is gone, or has another cost.
    pub invalidated: bool,
    /// Whether its own cost changed.
    pub repriced: bool,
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
        (version.same_nodes(self.now) && version.author == author)
            .then(|| self.recent.range(first..).map(|entry| entry.change))
    }

    /// The nodes that were open, and lost their cost on the same frame as `node` or later. It is
    /// `None` if the journal does not go back that far.
    pub(crate) fn closed_with(&self, node: u32) -> Option<HashSet<u32>> {
        let closes = |entry: &&Entry| entry.change.repriced && entry.change.invalidated;
        let closings = self.recent.iter().rev().filter(closes);
        let frame = closings.clone().find(|entry| entry.change.node == node)?.frame;
        let age = |frame: u32| self.frame.wrapping_sub(frame);
        let since = closings.take_while(|entry| age(entry.frame) <= age(frame));
        Some(since.map(|entry| entry.change.node).collect())
    }
}
