//! Remembers what each tile and object has painted, so that it can be taken back.

use bevy::{ecs::entity::EntityHashMap, math::U16Vec2, prelude::*};
use smallvec::SmallVec;

use super::TilemapCache;
use crate::{
    geometry::LatticePos,
    tilemap::{
        layer_cells::{LayerCells, Mark, NO_TILE},
        paint::Paint,
    },
};

/// One mark on one layer.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Record {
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
    /// Drops the records on the layers that are gone.
    pub(super) fn forget(&mut self, is_gone: impl Fn(u16) -> bool) {
        for record in self.first.iter_mut().filter(|record| is_gone(record.slot)) {
            *record = Record::default();
        }
        self.more.retain(|_, records| !is_gone(records[0].slot));
    }

    #[inline(always)]
    fn replace_first(&mut self, entity: Entity, new: Record) -> Record {
        let index = entity.index_u32() as usize;
        if index >= self.first.len() {
            if new.mark == NO_TILE {
                return new;
            }
            // Grow a little and not by doubling: this is eight bytes for every tile.
            let len = index + index / 32 + 64;
            self.first.reserve_exact(len - self.first.len());
            self.first.resize(len, Record::default());
        }
        core::mem::replace(&mut self.first[index], new)
    }
}

impl TilemapCache {
    /// The positions on which an editor's object has painted walls.
    pub(crate) fn walls_of(&self, object: Entity) -> impl Iterator<Item = LatticePos> {
        let first = self.records.first.get(object.index_u32() as usize);
        let records = first.into_iter().chain(self.records.more.get(&object).into_iter().flatten());
        records.filter(|record| record.mark != NO_TILE).filter_map(|record| {
            let layer = self.layers[usize::from(record.slot)].as_ref()?;
            let pos = layer.pos(layer.placed?.origin, record.at.as_uvec2());
            matches!(layer.paint(record.mark), Paint::Wall(_)).then_some(pos)
        })
    }

    /// Replaces all that `entity` has painted by `new`, which lie on one layer.
    pub(in crate::tilemap) fn record(&mut self, entity: Entity, new: &[Record]) {
        let (first, more) =
            new.split_first().map_or((default(), new), |(&first, more)| (first, more));
        self.record_parts(entity, first, more);
    }

    /// As [`record`](Self::record). A plain tile has only the first, which then stays in registers.
    #[inline(always)]
    pub(in crate::tilemap) fn record_parts(
        &mut self,
        entity: Entity,
        first: Record,
        more: &[Record],
    ) {
        let old = self.records.replace_first(entity, first);
        self.repaint(old, first);
        if !(more.is_empty() && self.records.more.is_empty()) {
            self.record_more(entity, more);
        }
    }

    #[inline(never)]
    fn record_more(&mut self, entity: Entity, new: &[Record]) {
        let old = self.records.more.remove(&entity).unwrap_or_default();
        if old[..] != *new {
            old.into_iter().for_each(|old| self.repaint(old, Record::default()));
            new.iter().for_each(|&new| self.repaint(Record::default(), new));
        }
        self.records.more.extend((!new.is_empty()).then(|| (entity, new.into())));
    }

    /// Takes one mark off its layer and puts another on. Either may be no tile.
    #[inline(always)]
    pub(in crate::tilemap) fn repaint(&mut self, old: Record, new: Record) {
        if old == new {
            return;
        }
        self.change(old, LayerCells::remove);
        self.change(new, LayerCells::add);
    }

    #[inline(always)]
    fn change(
        &mut self,
        Record { slot, at, mark }: Record,
        change: impl Fn(&mut LayerCells, U16Vec2, Mark),
    ) {
        if mark != NO_TILE
            && let Some(Some(layer)) = self.layers.get_mut(usize::from(slot))
        {
            let was_blank = layer.is_blank();
            change(layer, at, mark);
            layer.is_moved |=
                was_blank || layer.is_blank() || at.as_uvec2().cmpge(layer.size).any();
            if let Some(placed) = &layer.placed {
                let pos = layer.pos(placed.origin, at.as_uvec2());
                layer.dirty.push(pos);
            }
        }
    }
}
