//! The copy of all navigable tilemaps, and where each lies on the grid.

mod merge;
mod placement;
mod records;
mod space_cells;
mod survey;

use std::collections::BTreeMap;

#[cfg(feature = "tilemap_chunk")]
use bevy::sprite_render::TilemapChunkTileData;
use bevy::{
    ecs::{
        entity::{EntityHashMap, EntityHashSet},
        system::NonSendMarker,
    },
    platform::collections::HashSet,
    prelude::*,
};
use bevy_ecs_tilemap::tiles::TilePos;

pub(crate) use self::records::Record;
use self::{records::Records, space_cells::SpaceCells, survey::Tilemaps};
use super::{
    layer_cells::LayerCells,
    motion::{AT_REST, Motion},
    objects::Objects,
    tiles::{Tiles, Touched},
};
use crate::{
    geometry::Bounds,
    grid::NavGrid,
    map::GridError,
    settings::NavSettings,
    spaces::{GridsMut, Positions, SpaceId},
};

#[derive(Resource, Default)]
pub(crate) struct TilemapCache {
    /// By slot.
    layers: Vec<Option<LayerCells>>,
    slots: EntityHashMap<u16>,
    spaces: BTreeMap<SpaceId, SpaceCells>,
    records: Records,
    last_lookup: Option<(Entity, Option<u16>)>,
    /// The tilemaps whose tiles were seen while they were not in the cache.
    missed: EntityHashSet,
    warned: HashSet<(Entity, Fault)>,
}

/// What can be wrong with a tilemap. Each gets one warning.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Fault {
    Geometry,
    Misfit,
    FarTile,
    #[cfg(feature = "tilemap_chunk")]
    TileCount,
}

/// Brings the cache up to date with the tilemaps. It is on the main thread, as waking another costs
/// more than an idle sync does.
pub(super) fn copy_tilemaps(
    (mut cache, mut touched): (ResMut<TilemapCache>, ResMut<Touched>),
    (tilemaps, positions): (Tilemaps, Positions),
    (tiles, objects, _): (Tiles, Objects, NonSendMarker),
    #[cfg(feature = "tilemap_chunk")] chunks: Query<(Entity, Ref<TilemapChunkTileData>)>,
) {
    let touched = core::mem::take(&mut touched.0);
    // These go first, as a new entity may have taken the index of one that is gone.
    for &entity in touched.iter().filter(|&&entity| !tiles.contains(entity)) {
        cache.record(entity, &[]);
    }
    let fresh = cache.survey(&tilemaps, &positions);
    let rescan = fresh.iter().filter(|map| cache.missed.remove(*map)).count() > 0;
    tiles.copy(&mut cache, &touched, rescan);
    objects.copy(&mut cache, &positions, &touched, rescan);
    #[cfg(feature = "tilemap_chunk")]
    super::chunk::copy(&mut cache, &chunks, &fresh);
}

/// Brings each grid up to date with the cache.
pub(super) fn update_grids(
    (cache, settings): (ResMut<TilemapCache>, Res<NavSettings>),
    mut grids: GridsMut,
) {
    let TilemapCache { layers, spaces, warned, .. } = cache.into_inner();
    spaces.retain(|&id, space| {
        let Some(mut grid) = grids.get(id) else { return !space.slots.is_empty() };
        let origin = settings.origin.filter(|_| id == SpaceId::default());
        if space.needs_placing(layers, origin) {
            space.place(layers, &mut grid, origin, warned);
        }
        if space.needs_merging(layers) {
            space.merge(layers, &mut grid);
        }
        let refusal = space.has_oversized.then_some(GridError::TooLarge).or(space.misfit.clone());
        if grid.store.cells.refusal != refusal {
            grid.set_refusal(refusal);
        }
        true
    });
}

impl TilemapCache {
    /// Lays the tilemaps of a space on a grid that is new to it. With none, the grid is the game's own.
    pub(super) fn start_over(&mut self, space: SpaceId, grid: &NavGrid) {
        let Some(space) = self.spaces.get_mut(&space) else { return };
        space.is_rearranged = !space.slots.is_empty();
        space.stale = grid.loaded_boxes().take_while(|_| space.is_rearranged).collect();
        space.numbering.chunked |= space.slots.len() > 1 && !grid.is_empty();
        for &slot in &space.slots {
            if let Some(layer) = &mut self.layers[usize::from(slot)] {
                (layer.placed, layer.spans) = (None, Bounds::EMPTY);
            }
        }
    }

    /// The world point and the floor of a tile.
    pub(crate) fn locate(&self, map: Entity, tile: TilePos) -> Option<(Vec2, i32)> {
        let layer = self.layers[usize::from(*self.slots.get(&map)?)].as_ref()?;
        let pos = layer.tiling().pos(tile.into());
        Some((layer.pose.to_world.transform_point2(pos.at.as_vec2()), layer.pose.floor))
    }

    /// Where the floors of a space are now.
    pub(crate) fn motion(&self, space: SpaceId) -> &Motion {
        self.spaces.get(&space).map_or(&AT_REST, |space| &space.numbering.motion)
    }

    pub(super) fn has_editor_layers(&self) -> bool {
        self.layers.iter().flatten().any(|layer| layer.reading.is_some())
    }

    /// The slot and the layer of a tilemap. Tiles come in long runs from one tilemap, so the last
    /// answer is remembered.
    #[inline(always)]
    pub(super) fn layer_of(&mut self, map: Entity) -> Option<(u16, &mut LayerCells)> {
        let slot = if let Some((_, slot)) = self.last_lookup.filter(|last| last.0 == map) {
            slot
        } else {
            let slot = self.slots.get(&map).copied();
            if slot.is_none() {
                self.missed.insert(map);
            }
            self.last_lookup = Some((map, slot));
            slot
        }?;
        Some((slot, self.layers[usize::from(slot)].as_mut()?))
    }

    /// Whether this is the first time that `map` has had `fault`.
    pub(super) fn is_first_warning(&mut self, map: Entity, fault: Fault) -> bool {
        self.warned.insert((map, fault))
    }
}
