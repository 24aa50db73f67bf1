//! Maps of `bevy_ecs_tiled`.
//!
//! The loader spawns a map, its layers, and in each tile layer one tilemap for each tileset. Each
//! tilemap is drawn by its own tileset's tile size and offset, but all have the same cells. So a
//! layer's entity stands for the map's rectangle, and its tilemaps only add tiles to that.

#[cfg(feature = "tiled")]
mod editor_space;
#[cfg(feature = "tiled")]
mod file;
mod form;
#[cfg(feature = "tiled")]
mod legend;
#[cfg(feature = "tiled")]
mod objects;
#[cfg(feature = "tiled")]
mod properties;
#[cfg(not(feature = "tiled"))]
mod spawned;

use bevy::{math::Affine2, prelude::*};
use bevy_ecs_tilemap::prelude::*;

#[cfg(feature = "tiled")]
use self::file::Source;
#[cfg(not(feature = "tiled"))]
use self::spawned::Source;
use super::{children, translation, unread};
use crate::{
    spaces::Foreign,
    tilemap::{EditorLayer, Geometry, Paint, Reading},
};

const MAP: &str = "bevy_ecs_tiled::tiled::map::TiledMap";
const LAYER: &str = "bevy_ecs_tiled::tiled::layer::TiledLayer";
pub(super) const TILEMAP: &str = "bevy_ecs_tiled::tiled::tile::TiledTilemap";

/// A layer of any kind, groups included.
struct Layer {
    entity: Entity,
    /// Its offset in the map, with those of its groups.
    offset: Vec2,
    /// The sum of its groups' z. The loader has counted those in the layer's own z already.
    groups_z: f32,
    tilemaps: Vec<Entity>,
}

impl Layer {
    /// Its tilemaps that have tiles.
    fn used(&self, world: &World) -> impl Iterator<Item = Entity> {
        self.tilemaps.iter().copied().filter(|&tilemap| children(world, tilemap).next().is_some())
    }
}

/// The cells of a map, in the space of a layer that has no offset.
#[derive(Clone, Copy)]
struct Cells {
    geometry: Geometry,
    pitch: Vec2,
}

impl Cells {
    /// Where the loader draws the smallest of the tiles in use, which are taken for the ground.
    fn new(
        (map_type, size, pitch): (TilemapType, UVec2, Vec2),
        anchor: TilemapAnchor,
        tile_sizes: impl Iterator<Item = Vec2>,
    ) -> Self {
        let ground = tile_sizes
            .map(|size| size.max(pitch))
            .min_by(|a, b| a.element_product().total_cmp(&b.element_product()));
        let sizes = (pitch, ground.unwrap_or(pitch));
        Self { geometry: Geometry::anchored((map_type, size), sizes, anchor), pitch }
    }
}

pub(super) fn read_maps(world: &World, mut commands: Commands) {
    let Some((map_type, layer_type)) = Foreign::find(world, MAP).zip(Foreign::find(world, LAYER))
    else {
        return;
    };
    for map in unread(world, map_type, layer_type) {
        let mut layers = Vec::new();
        gather(world, (layer_type, Foreign::find(world, TILEMAP)), (map, Vec3::ZERO), &mut layers);
        let Some(source) = Source::open(world, map, &layers, &mut commands) else { continue };
        // The cells lie under the layer that has the most tiles, and the lowest of several.
        let ground = layers.iter().rev().max_by_key(|layer| {
            let tiles = layer.tilemaps.iter().filter_map(|&tilemap| world.get::<Children>(tilemap));
            (tiles.map(RelationshipTarget::len).sum::<usize>(), layer.offset == Vec2::ZERO)
        });
        let ground_offset = ground.map_or(Vec2::ZERO, |layer| layer.offset);
        for (order, layer) in (0..).zip(&layers) {
            let reading = |shift: Vec2, blank| {
                let geometry = source.cells.geometry;
                let to_local = Affine2::from_translation(shift) * geometry.to_local;
                let geometry = Geometry { to_local, ..geometry };
                Reading { lift: -layer.groups_z, order, ..Reading::new(geometry, blank) }
            };
            let rectangle = reading(ground_offset - layer.offset, Some(Paint::Void));
            let read = source.read_layer(layer, rectangle, &mut commands);
            commands.entity(layer.entity).try_insert(EditorLayer::new(read));
            for &tilemap in &layer.tilemaps {
                let tiles = reading(-translation(world, tilemap).truncate(), None);
                let read = source.read_tilemap(layer, tilemap, tiles);
                commands.entity(tilemap).try_insert(EditorLayer::new(read));
            }
        }
    }
}

/// Lists the layers below `parent`, which is at `place` in its map, from the bottom up.
fn gather(
    world: &World,
    (layer_type, tilemap_type): (Foreign, Option<Foreign>),
    (parent, place): (Entity, Vec3),
    layers: &mut Vec<Layer>,
) {
    for entity in children(world, parent).filter(|&child| layer_type.is_on(world, child)) {
        let own = place + translation(world, entity);
        let is_tilemap = |child: &Entity| tilemap_type.is_some_and(|it| it.is_on(world, *child));
        let tilemaps = children(world, entity).filter(is_tilemap).collect();
        layers.push(Layer { entity, offset: own.truncate(), groups_z: place.z, tilemaps });
        gather(world, (layer_type, tilemap_type), (entity, own), layers);
    }
}
