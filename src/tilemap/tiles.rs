//! Finds the tiles that changed, and copies them into their layers.

use bevy::{
    ecs::system::{SystemChangeTick, SystemParam},
    math::U16Vec2,
    prelude::*,
};
use bevy_ecs_tilemap::{
    map::TilemapId,
    tiles::{TileFlip, TilePos, TileTextureIndex},
};
use smallvec::SmallVec;

use super::{
    cache::{Fault, Record, TilemapCache},
    editor_layer::{EditedValue, EditorTile},
    layer_cells::LayerCells,
};
use crate::{
    map::NavTile,
    spaces::{NewTicks, Toggled},
};

/// Ticks are checked in blocks of this many, which vectorises.
const BLOCK: usize = 256;

/// Tiles and objects with a change that leaves no tick to find.
#[derive(Resource, Default)]
pub(super) struct Touched(pub Vec<Entity>);

pub(super) fn note<E: EntityEvent, B: Bundle>(event: On<E, B>, mut touched: ResMut<Touched>) {
    touched.0.push(event.event_target());
}

pub(super) fn note_toggled(toggled: On<Toggled>, mut touched: ResMut<Touched>) {
    touched.0.extend(toggled.all());
}

/// What a tile entity says.
#[derive(Clone, Copy)]
struct Tile<'a> {
    entity: Entity,
    at: TilePos,
    map: Entity,
    index: Option<&'a TileTextureIndex>,
    flip: Option<&'a TileFlip>,
    own: Option<&'a NavTile>,
    value: Option<&'a EditedValue>,
}

#[derive(SystemParam)]
pub(super) struct Tiles<'w, 's> {
    ticks: SystemChangeTick,
    query: Query<
        'w,
        's,
        (
            Entity,
            Ref<'static, TilePos>,
            Ref<'static, TilemapId>,
            Option<Ref<'static, TileTextureIndex>>,
            Option<Ref<'static, TileFlip>>,
            Option<&'static NavTile>,
            Option<&'static EditedValue>,
        ),
    >,
}

impl Tiles<'_, '_> {
    pub(super) fn contains(&self, entity: Entity) -> bool {
        self.query.contains(entity)
    }

    /// Copies the `touched` tiles and each one that changed, or every tile.
    pub(super) fn copy(&self, cache: &mut TilemapCache, touched: &[Entity], all: bool) {
        let mut read_row = |row, changed_only: bool| {
            let (entity, at, map, index, flip, own, value): (
                _,
                Ref<TilePos>,
                Ref<TilemapId>,
                Option<Ref<TileTextureIndex>>,
                Option<Ref<TileFlip>>,
                _,
                _,
            ) = row;
            let is_changed = at.is_changed()
                || map.is_changed()
                || index.as_ref().is_some_and(Ref::is_changed)
                || flip.as_ref().is_some_and(Ref::is_changed);
            if is_changed || !changed_only {
                let (index, flip) = (index.as_deref(), flip.as_deref());
                cache.read(Tile { entity, at: *at, map: map.0, index, flip, own, value });
            }
        };
        self.query.iter_many(touched).for_each(|row| read_row(row, false));
        let Ok(tables) = self.query.contiguous_iter() else {
            // A disabling component in a sparse set makes Bevy refuse whole tables.
            return self.query.iter().for_each(|row| read_row(row, !all));
        };
        // A flip turns collision shapes, which only an editor's maps have.
        let flips_matter = cache.has_editor_layers();
        let new = NewTicks::of(self.ticks);
        for (entities, positions, maps, indices, flips, own, values) in tables {
            let ticks = [
                Some(positions.changed_ticks_slice()),
                Some(maps.changed_ticks_slice()),
                indices.as_ref().map(ContiguousRef::changed_ticks_slice),
                flips.as_ref().filter(|_| flips_matter).map(ContiguousRef::changed_ticks_slice),
            ];
            for first in (0..entities.len()).step_by(BLOCK) {
                let block = first..entities.len().min(first + BLOCK);
                if all || ticks.iter().flatten().any(|ticks| new.has_any(&ticks[block.clone()])) {
                    for row in block {
                        cache.read(Tile {
                            entity: entities[row],
                            at: positions[row],
                            map: maps[row].0,
                            index: indices.as_ref().map(|indices| &indices[row]),
                            flip: flips.as_ref().map(|flips| &flips[row]),
                            own: own.map(|own| &own[row]),
                            value: values.map(|values| &values[row]),
                        });
                    }
                }
            }
        }
    }
}

impl TilemapCache {
    #[inline(always)]
    fn read(&mut self, tile: Tile) {
        let Some((slot, layer)) = self.layer_of(tile.map) else {
            return self.record(tile.entity, &[]);
        };
        let Ok(at) = U16Vec2::try_from(UVec2::from(tile.at)) else {
            if self.is_first_warning(tile.map, Fault::FarTile) {
                warn!(
                    "tile {} of tilemap {} is left out of the NavGrid: keep its TilePos below 65,536",
                    tile.entity, tile.map
                );
            }
            return self.record(tile.entity, &[]);
        };
        if layer.reading.is_some() {
            let records = editor_records(layer, slot, at, tile);
            return self.record(tile.entity, &records);
        }
        let mark = layer.mark(layer.rules.paint(tile.own, tile.index.map(|index| index.0)));
        self.record_parts(tile.entity, Record { slot, at, mark }, &[]);
    }
}

/// What a tile of an editor's map paints. It is `at` this position of its layer.
#[inline(never)]
fn editor_records(
    layer: &mut LayerCells,
    slot: u16,
    at: U16Vec2,
    tile: Tile,
) -> SmallVec<[Record; 4]> {
    let Some(reading) = &layer.reading else { return SmallVec::new() };
    let id = tile.index.map(|index| reading.ids.get(&index.0).copied().unwrap_or(index.0));
    let value =
        tile.value.map(|value| value.0).or_else(|| reading.values.get(&tile.entity).copied());
    let named = layer.rules.named(tile.own, id);
    // An auto-tile on an empty IntGrid cell is only a picture, and no wall.
    let unnamed = (value != Some(0) || !layer.rules.obstacles).then(|| layer.rules.unnamed());
    let Some(legend) = &reading.legend else {
        let mark = named.or(unnamed).map(|paint| layer.mark(paint));
        return mark.map(|mark| Record { slot, at, mark }).into_iter().collect();
    };
    let (at, flip) =
        (layer.tiling().pos(tile.at.into()).at, tile.flip.copied().unwrap_or_default());
    let mut paints = SmallVec::new();
    legend.read(&EditorTile { at, id, flip, value, named, unnamed }, &mut paints);
    layer.records(slot, paints).collect()
}
