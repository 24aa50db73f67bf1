//! Remembers what each tile and object has painted, so that it can be taken back.

use bevy::{ecs::entity::EntityHashMap, math::U16Vec2, prelude::*};
use smallvec::SmallVec;

use super::Mirror;
use crate::{
    grid::Site,
    sync::{
        Paint,
        sheet::{Mark, NO_TILE},
    },
};

/// One mark on one sheet.
#[derive(Clone, Copy, Default, PartialEq)]
pub(in crate::sync) struct Record {
    pub slot: u16,
    pub at: U16Vec2,
    pub mark: Mark,
}

#[derive(Default)]
pub(super) struct Records {
    /// The first record of each entity, by its index.
    first: Vec<Record>,
    /// The others, for the few entities that paint several cells.
    more: EntityHashMap<SmallVec<[Record; 2]>>,
}

impl Records {
    /// Drops the records on the sheets that are gone.
    pub(super) fn forget(&mut self, is_gone: impl Fn(u16) -> bool) {
        for record in self.first.iter_mut().filter(|record| is_gone(record.slot)) {
            *record = Record::default();
        }
        self.more.retain(|_, records| !is_gone(records[0].slot));
    }

    #[inline]
    fn replace_first(&mut self, entity: Entity, new: Record) -> Record {
        let index = entity.index_u32() as usize;
        if index >= self.first.len() {
            if new.mark == NO_TILE {
                return new;
            }
            // Grow a little and not by doubling: this is eight bytes for every tile.
            if index >= self.first.capacity() {
                self.first.reserve_exact(index + index / 32 + 64 - self.first.len());
            }
            self.first.resize(index + 1, Record::default());
        }
        core::mem::replace(&mut self.first[index], new)
    }
}

impl Mirror {
    /// The sites on which an editor's object has painted walls.
    pub(crate) fn walls_of(&self, object: Entity) -> impl Iterator<Item = Site> {
        let first = self.records.first.get(object.index_u32() as usize);
        let records = first.into_iter().chain(self.records.more.get(&object).into_iter().flatten());
        records.filter(|record| record.mark != NO_TILE).filter_map(|record| {
            let sheet = self.sheets[usize::from(record.slot)].as_ref()?;
            let site = sheet.site(sheet.placed?.origin, record.at.as_uvec2());
            matches!(sheet.paint(record.mark), Paint::Wall(_)).then_some(site)
        })
    }

    /// Replaces all that `entity` has painted by `new`, which lie on one sheet.
    #[inline]
    pub(in crate::sync) fn record(&mut self, entity: Entity, new: &[Record]) {
        let (first, more) =
            new.split_first().map_or((default(), new), |(&first, more)| (first, more));
        let old = self.records.replace_first(entity, first);
        self.repaint(old, first);
        if !(more.is_empty() && self.records.more.is_empty()) {
            self.record_more(entity, more);
        }
    }

    fn record_more(&mut self, entity: Entity, new: &[Record]) {
        let old = self.records.more.remove(&entity).unwrap_or_default();
        if old[..] != *new {
            old.into_iter().for_each(|old| self.repaint(old, Record::default()));
            new.iter().for_each(|&new| self.repaint(Record::default(), new));
        }
        self.records.more.extend((!new.is_empty()).then(|| (entity, new.into())));
    }

    /// Takes one mark off its sheet and puts another on. Either may be no tile.
    #[inline]
    pub(in crate::sync) fn repaint(&mut self, old: Record, new: Record) {
        if old == new {
            return;
        }
        for (record, adding) in [(old, false), (new, true)] {
            let sheet = self.sheets.get_mut(usize::from(record.slot)).and_then(Option::as_mut);
            let Some(sheet) = sheet.filter(|_| record.mark != NO_TILE) else { continue };
            self.moved |= sheet.is_mute() || record.at.as_uvec2().cmpge(sheet.size).any();
            if adding {
                sheet.add(record.at, record.mark);
            } else {
                sheet.remove(record.at, record.mark);
            }
            self.moved |= sheet.is_mute();
            if let Some(placed) = &sheet.placed {
                self.dirty.push(sheet.site(placed.origin, record.at.as_uvec2()));
            }
        }
    }
}
