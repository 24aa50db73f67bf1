//! The view of each profile that has been asked about.

use std::sync::OnceLock;

use super::View;
use crate::{
    grid::{Board, NavProfile},
    search::{PathError, Pool},
};

const MAX_PROFILES: usize = 256;

/// Views are made on first use, even through a shared reference, and fill the slots in order.
#[derive(Debug)]
pub(crate) struct Views {
    slots: Box<[OnceLock<Box<View>>]>,
    /// The slot whose tables are served first next time.
    turn: usize,
}

impl Default for Views {
    fn default() -> Self {
        Self { slots: (0..MAX_PROFILES).map(|_| OnceLock::new()).collect(), turn: 0 }
    }
}

impl Views {
    /// The view of `profile`.
    #[inline]
    pub(crate) fn get(&self, board: &Board, profile: &NavProfile) -> Result<&View, PathError> {
        if !(1..=NavProfile::MAX_SIZE).contains(&profile.width()) {
            return Err(PathError::BadSize);
        }
        if profile.is_default() {
            return Ok(self.standard(board));
        }
        let mut others = self
            .slots
            .iter()
            .skip(1)
            .map(|view| &**view.get_or_init(|| Box::new(View::new(board, profile.clone()))));
        others.find(|view| view.profile == *profile).ok_or(PathError::TooManyProfiles)
    }

    /// The view of the default profile, which has slot 0.
    #[inline]
    pub(crate) fn standard(&self, board: &Board) -> &View {
        self.slots[0].get_or_init(|| Box::new(View::new(board, NavProfile::default())))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &View> {
        let others = self.slots[1..].iter().map_while(OnceLock::get);
        self.slots[0].get().into_iter().chain(others).map(|view| &**view)
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut View> {
        let (first, others) = self.slots.split_at_mut(1);
        let others = others.iter_mut().map_while(OnceLock::get_mut);
        first[0].get_mut().into_iter().chain(others).map(|view| &mut **view)
    }

    /// Forgets every view. Each is made again when it is next needed.
    pub(crate) fn clear(&mut self) {
        for slot in &mut self.slots {
            slot.take();
        }
    }

    pub(crate) fn table_bytes(&self) -> usize {
        self.iter().map(View::table_bytes).sum()
    }

    /// Runs each view's [`upkeep`](View::upkeep) under one allowance and one memory cap.
    pub(crate) fn upkeep(&mut self, allowance: Option<u64>, cap: usize, pool: &Pool) -> u64 {
        if self.table_bytes() > cap {
            self.iter_mut().for_each(View::drop_tables);
        }
        let (mut room, mut work) = (cap - self.table_bytes(), 0);
        let first = self.turn % self.iter().count().max(1);
        self.turn = first + 1;
        for (skip, take) in [(first, MAX_PROFILES), (0, first)] {
            for view in self.iter_mut().skip(skip).take(take) {
                work += view.upkeep(allowance.map(|all| all.saturating_sub(work)), &mut room, pool);
            }
        }
        work
    }
}
