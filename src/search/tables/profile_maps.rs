//! The profile map of each profile that has been asked about.

use std::sync::{OnceLock, atomic::Ordering::Relaxed};

use super::{block_tables::Library, profile_map::ProfileMap};
use crate::{
    geometry::Bounds,
    map::{CellStore, NavProfile},
    search::error::PathError,
};

const MAX_PROFILES: usize = 256;
/// While there are more profile maps than this, those that nothing asks for are dropped.
const CROWD: usize = 32;
/// In calls of `upkeep`.
const SWEEP: usize = 256;

/// Profile maps are made on first use, even through a shared reference, and fill the slots in order.
#[derive(Clone, Debug)]
pub(crate) struct ProfileMaps {
    slots: Box<[OnceLock<Box<ProfileMap>>]>,
    library: Library,
    /// How often `upkeep` has run, which decides whose tables are served first.
    turn: usize,
}

impl Default for ProfileMaps {
    fn default() -> Self {
        let slots = (0..MAX_PROFILES).map(|_| OnceLock::new()).collect();
        Self { slots, library: Library::default(), turn: 0 }
    }
}

impl ProfileMaps {
    /// The profile map of `profile`.
    #[inline]
    pub(crate) fn get(
        &self,
        store: &CellStore,
        profile: &NavProfile,
    ) -> Result<&ProfileMap, PathError> {
        if !(1..=NavProfile::MAX_SIZE).contains(&profile.get_size()) {
            return Err(PathError::BadSize);
        }
        if profile.is_default() {
            return Ok(self.standard(store));
        }
        let mut others =
            self.slots.iter().skip(1).map(|map| {
                &**map.get_or_init(|| Box::new(ProfileMap::new(store, profile.clone())))
            });
        let map =
            others.find(|map| map.graph.profile == *profile).ok_or(PathError::TooManyProfiles)?;
        // Writing only when it matters keeps the line shared between threads.
        if !map.is_used.load(Relaxed) {
            map.is_used.store(true, Relaxed);
        }
        Ok(map)
    }

    /// The profile map of the default profile, which has slot 0.
    #[inline]
    pub(crate) fn standard(&self, store: &CellStore) -> &ProfileMap {
        self.slots[0].get_or_init(|| Box::new(ProfileMap::new(store, NavProfile::default())))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &ProfileMap> {
        let others = self.slots[1..].iter().map_while(OnceLock::get);
        self.slots[0].get().into_iter().chain(others).map(|map| &**map)
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut ProfileMap> {
        filled(&mut self.slots)
    }

    /// Reads the `edited` positions into each profile map again.
    pub(crate) fn refresh(&mut self, edited: &[Bounds]) {
        filled(&mut self.slots).for_each(|map| map.refresh(edited, &mut self.library));
    }

    /// Tells each that the link between two nodes has been made, changed or removed.
    pub(crate) fn relink(&mut self, ends: [u32; 2], exists: bool) {
        filled(&mut self.slots).for_each(|map| map.relink(ends, exists, &mut self.library));
    }

    /// Tells each that a page has been removed.
    pub(crate) fn forget(&mut self, slot: u32) {
        filled(&mut self.slots).for_each(|map| map.forget(slot, &mut self.library));
    }

    /// Forgets every profile map. Each is made again when it is next needed.
    pub(crate) fn clear(&mut self) {
        for slot in &mut self.slots {
            slot.take();
        }
        self.library = Library::default();
    }

    pub(crate) fn table_bytes(&self) -> usize {
        self.library.bytes + self.iter().map(ProfileMap::table_bytes).sum::<usize>()
    }

    /// Whether idle profile maps are being dropped, so that whoever needs one must keep asking for it.
    pub(crate) fn is_crowded(&self) -> bool {
        self.slots[CROWD].get().is_some()
    }

    fn sweep(&mut self) {
        let mut maps: Vec<_> = self.slots[1..].iter_mut().map_while(OnceLock::take).collect();
        maps.retain_mut(|map| core::mem::take(map.is_used.get_mut()));
        for (slot, map) in self.slots[1..].iter_mut().zip(maps) {
            *slot = map.into();
        }
    }

    /// Runs each profile map's [`upkeep`](ProfileMap::upkeep) under one allowance and one memory cap.
    pub(crate) fn upkeep(&mut self, allowance: Option<u64>, cap: usize) -> u64 {
        self.turn = self.turn.wrapping_add(1);
        let is_sweep = self.turn.is_multiple_of(SWEEP) && self.is_crowded();
        if is_sweep {
            self.sweep();
        }
        if is_sweep || self.library.is_untidy() || self.table_bytes() > cap {
            self.library.sweep(filled(&mut self.slots).map(|map| &map.block_tables));
        }
        if self.table_bytes() > cap {
            self.iter_mut().for_each(ProfileMap::drop_tables);
            self.library = Library::default();
        }
        self.library.limit = cap;
        let (mut room, mut work) = (cap - self.table_bytes(), 0);
        let first = self.turn % self.iter().count().max(1);
        for (skip, take) in [(first, MAX_PROFILES), (0, first)] {
            for map in filled(&mut self.slots).skip(skip).take(take) {
                let allowance = allowance.map(|all| all.saturating_sub(work));
                work += map.upkeep(allowance, &mut room, &mut self.library);
            }
        }
        work
    }
}

fn filled(slots: &mut [OnceLock<Box<ProfileMap>>]) -> impl Iterator<Item = &mut ProfileMap> {
    let (first, others) = slots.split_at_mut(1);
    let others = others.iter_mut().map_while(OnceLock::get_mut);
    first[0].get_mut().into_iter().chain(others).map(|map| &mut **map)
}
