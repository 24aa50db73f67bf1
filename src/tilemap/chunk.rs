//! Copies Bevy's own `TilemapChunk`, whose tiles are one list and not entities.

use bevy::{
    math::Affine2,
    prelude::*,
    sprite_render::{TilemapChunk, TilemapChunkTileData},
};
use bevy_ecs_tilemap::map::TilemapType;

use super::{
    cache::{Fault, Record, TilemapCache},
    geometry::Geometry,
    layer_cells::NO_TILE,
};

pub(super) fn geometry(chunk: &TilemapChunk) -> Geometry {
    let first = chunk.calculate_tile_transform(UVec2::ZERO).translation.truncate();
    let axes = Mat2::from_diagonal(chunk.tile_display_size.as_vec2());
    Geometry {
        map_type: TilemapType::Square,
        size: chunk.chunk_size,
        to_local: Affine2::from_mat2_translation(axes, first),
    }
}

/// Copies each chunk whose tiles changed or whose layer is `fresh`.
pub(super) fn copy(
    cache: &mut TilemapCache,
    chunks: &Query<(Entity, Ref<TilemapChunkTileData>)>,
    fresh: &[Entity],
) {
    let changed = chunks.iter().filter(|(_, tiles)| tiles.is_changed());
    for (entity, tiles) in changed.chain(chunks.iter_many(fresh)) {
        let Some((_, layer)) = cache.layer_of(entity) else { continue };
        let (size, count) = (layer.size, layer.size.element_product() as usize);
        if tiles.len() != count && cache.is_first_warning(entity, Fault::TileCount) {
            warn!(
                "TilemapChunk {entity} lists {} tiles: give its TilemapChunkTileData one for each of its {count} cells",
                tiles.len()
            );
        }
        let Some((slot, layer)) = cache.layer_of(entity) else { continue };
        let positions = (0..size.y).flat_map(|y| (0..size.x).map(move |x| UVec2::new(x, y)));
        // Tiles come in runs of one index, so the last mark is remembered.
        let (mut last, mut changes) = ((None, NO_TILE), Vec::new());
        for (place, at) in positions.map(UVec2::as_u16vec2).enumerate() {
            let index =
                tiles.get(place).copied().flatten().map(|tile| u32::from(tile.tileset_index));
            if index != last.0 {
                let paint = index.map(|_| layer.rules.paint(None, index));
                last = (index, paint.map_or(NO_TILE, |paint| layer.mark(paint)));
            }
            let old = layer.mark_at(at).unwrap_or(NO_TILE);
            changes.extend((old != last.1).then_some((at, [old, last.1])));
        }
        for (at, marks) in changes {
            let [old, new] = marks.map(|mark| Record { slot, at, mark });
            cache.repaint(old, new);
        }
    }
}
