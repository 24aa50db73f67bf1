//! The recent changes to a view, for whatever was derived from it to catch up on.

use std::{
    collections::VecDeque,
    sync::atomic::{AtomicU64, Ordering},
};

/// Readers that fall further behind than this start afresh.
const CAPACITY: usize = 1 << 14;

/// A moment in one journal. The default is a moment of none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Stamp {
    journal: u64,
    count: u64,
}

impl Stamp {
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
    pub eased: bool,
    /// Whether some way that was possible is gone, or has another cost.
    pub spoiled: bool,
    /// Whether its own cost changed.
    pub repriced: bool,
}

#[derive(Debug)]
pub(crate) struct Journal {
    now: Stamp,
    recent: VecDeque<Change>,
}

impl Default for Journal {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        let journal = NEXT.fetch_add(1, Ordering::Relaxed);
        Self { now: Stamp { journal, count: 0 }, recent: VecDeque::new() }
    }
}

impl Journal {
    pub(crate) fn now(&self) -> Stamp {
        self.now
    }

    pub(crate) fn record(&mut self, change: Change) {
        if self.recent.len() == CAPACITY {
            self.recent.pop_front();
        }
        self.recent.push_back(change);
        self.now.count += 1;
    }

    /// The changes after `stamp`, or `None` if anything may have changed.
    pub(crate) fn since(&self, stamp: Stamp) -> Option<impl Iterator<Item = Change> + Clone> {
        let missed = stamp.same_nodes(self.now).then(|| self.now.count - stamp.count)?;
        let first = self.recent.len().checked_sub(usize::try_from(missed).ok()?)?;
        Some(self.recent.range(first..).copied())
    }
}
