//! The view of each profile that has been asked about.

use std::sync::{OnceLock, atomic::Ordering::Relaxed};

use super::View;
use crate::{
    grid::{Board, NavProfile},
    search::{PathError, Pool},
};

const MAX_PROFILES: usize = 256;
/// While there are more views than this, those that nothing asks for are dropped.
const CROWD: usize = 32;
/// In calls of `upkeep`.
const SWEEP: usize = 256;

/// Views are made on first use, even through a shared reference, and fill the slots in order.
#[derive(Debug)]
pub(crate) struct Views {
    slots: Box<[OnceLock<Box<View>>]>,
    /// How often `upkeep` has run, which decides whose tables are served first.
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
        let view =
            others.find(|view| view.profile == *profile).ok_or(PathError::TooManyProfiles)?;
        // Writing only when it matters keeps the line shared between threads.
        if !view.is_used.load(Relaxed) {
            view.is_used.store(true, Relaxed);
        }
        Ok(view)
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

    /// Whether idle views are being dropped, so that whoever needs one must keep asking for it.
    pub(crate) fn is_crowded(&self) -> bool {
        self.slots[CROWD].get().is_some()
    }

    fn sweep(&mut self) {
        let mut views: Vec<_> = self.slots[1..].iter_mut().map_while(OnceLock::take).collect();
        views.retain_mut(|view| core::mem::take(view.is_used.get_mut()));
        for (slot, view) in self.slots[1..].iter_mut().zip(views) {
            *slot = view.into();
        }
    }

    /// Runs each view's [`upkeep`](View::upkeep) under one allowance and one memory cap.
    pub(crate) fn upkeep(&mut self, allowance: Option<u64>, cap: usize, pool: &Pool) -> u64 {
        self.turn = self.turn.wrapping_add(1);
        if self.turn.is_multiple_of(SWEEP) && self.is_crowded() {
            self.sweep();
        }
        if self.table_bytes() > cap {
            self.iter_mut().for_each(View::drop_tables);
        }
        let (mut room, mut work) = (cap - self.table_bytes(), 0);
        let first = self.turn % self.iter().count().max(1);
        for (skip, take) in [(first, MAX_PROFILES), (0, first)] {
            for view in self.iter_mut().skip(skip).take(take) {
                work += view.upkeep(allowance.map(|all| all.saturating_sub(work)), &mut room, pool);
            }
        }
        work
    }
}
