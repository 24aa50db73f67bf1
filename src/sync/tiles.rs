//! Finds the tiles that changed, and copies them into their sheets.

use bevy::{
    ecs::{change_detection::Tick, system::SystemParam},
    math::U16Vec2,
    prelude::*,
};
use bevy_ecs_tilemap::{
    map::TilemapId,
    tiles::{TilePos, TileTextureIndex},
};

use super::{Mirror, sheet::Mark};
use crate::grid::NavTile;

/// Ticks are checked in blocks of this many, which vectorises.
const BLOCK: usize = 256;

/// Where a tile entity was last copied to.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Record {
    /// The sheet's slot plus one, or 0 for none.
    pub sheet: u16,
    at: U16Vec2,
    mark: Mark,
}

/// Tiles with a change that leaves no tick to find.
#[derive(Resource, Default)]
pub(super) struct Touched(Vec<Entity>);

pub(super) fn note_removal(
    removal: On<Remove, (TilePos, TilemapId, TileTextureIndex, NavTile)>,
    mut touched: ResMut<Touched>,
) {
    touched.0.push(removal.entity);
}

pub(super) fn note_insertion(insertion: On<Insert, NavTile>, mut touched: ResMut<Touched>) {
    touched.0.push(insertion.entity);
}

#[derive(SystemParam)]
pub(super) struct Tiles<'w, 's> {
    touched: ResMut<'w, Touched>,
    query: Query<
        'w,
        's,
        (
            Entity,
            Ref<'static, TilePos>,
            Ref<'static, TilemapId>,
            Option<Ref<'static, TileTextureIndex>>,
            Option<&'static NavTile>,
        ),
    >,
}

impl Tiles<'_, '_> {
    /// Goes first, as a new entity may have taken the index of one that is gone.
    pub(super) fn forget_gone(&self, mirror: &mut Mirror) {
        for &entity in self.touched.0.iter().filter(|&&entity| !self.query.contains(entity)) {
            mirror.record(entity, Record::default());
        }
    }

    /// Copies each tile that changed, or every tile.
    pub(super) fn copy(&mut self, mirror: &mut Mirror, all: bool) {
        let touched = core::mem::take(&mut self.touched.0);
        for (entity, at, map, index, own) in self.query.iter_many(touched) {
            mirror.read(entity, *at, map.0, index.as_deref(), own);
        }
        let Ok(tables) = self.query.contiguous_iter() else { return };
        for (entities, positions, maps, indices, own) in tables {
            let (last_run, this_run) = (positions.last_run_tick(), positions.this_run_tick());
            // On the first run, and after a very long pause, every tile may be new.
            let all = all || this_run.get().wrapping_sub(last_run.get()) >> 31 == 1;
            let any_newer = |ticks: &[Tick]| {
                // The top bit says that a tick is after the last run and not after this one.
                let between = |tick: Tick| {
                    last_run.get().wrapping_sub(tick.get())
                        & !this_run.get().wrapping_sub(tick.get())
                };
                ticks.iter().fold(0, |any, &tick| any | between(tick)) >> 31 == 1
            };
            let ticks = [
                positions.changed_ticks_slice(),
                maps.changed_ticks_slice(),
                indices
                    .as_ref()
                    .map_or(maps.changed_ticks_slice(), |indices| indices.changed_ticks_slice()),
            ];
            for first in (0..entities.len()).step_by(BLOCK) {
                let block = first..entities.len().min(first + BLOCK);
                if all || ticks.iter().any(|ticks| any_newer(&ticks[block.clone()])) {
                    for row in block {
                        let index = indices.as_ref().map(|indices| &indices[row]);
                        mirror.read(
                            entities[row],
                            positions[row],
                            maps[row].0,
                            index,
                            own.map(|own| &own[row]),
                        );
                    }
                }
            }
        }
    }
}

impl Mirror {
    #[inline]
    fn read(
        &mut self,
        entity: Entity,
        at: TilePos,
        map: Entity,
        index: Option<&TileTextureIndex>,
        own: Option<&NavTile>,
    ) {
        let slot = self.slot_of(map);
        let sheet = slot.and_then(|slot| self.sheets[usize::from(slot)].as_mut());
        let record = slot.zip(sheet).and_then(|(slot, sheet)| {
            let Ok(at) = U16Vec2::try_from(UVec2::from(at)) else {
                if !core::mem::replace(&mut sheet.warned, true) {
                    warn!("tile {entity} of tilemap {map} is left out of the NavGrid: keep its TilePos below 65,536");
                }
                return None;
            };
            let tile = own.copied().or_else(|| sheet.layer.rule(index?.0));
            Some(Record { sheet: slot + 1, at, mark: sheet.mark(tile) })
        });
        self.record(entity, record.unwrap_or_default());
    }

    /// Moves a tile from where it was to `new`.
    #[inline]
    fn record(&mut self, entity: Entity, new: Record) {
        let index = entity.index_u32() as usize;
        let old = self.records.get(index).copied().unwrap_or_default();
        if old == new {
            return;
        }
        if index >= self.records.len() {
            // Grow a little and not by doubling: this is eight bytes for every tile.
            if index >= self.records.capacity() {
                self.records.reserve_exact(index + index / 32 + 64 - self.records.len());
            }
            self.records.resize(index + 1, Record::default());
        }
        self.records[index] = new;
        for (record, adding) in [(old, false), (new, true)] {
            let Some(Some(sheet)) = self.sheets.get_mut(usize::from(record.sheet).wrapping_sub(1))
            else {
                continue;
            };
            if adding {
                sheet.add(record.at, record.mark);
            } else {
                sheet.remove(record.at, record.mark);
            }
            self.moved |= record.at.as_uvec2().cmpge(sheet.size).any();
            if let Some((origin, _)) = sheet.placed {
                self.dirty.push(sheet.site(origin, record.at.as_uvec2()));
            }
        }
    }
}
