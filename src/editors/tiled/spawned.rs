//! What a Tiled map's entities show without the `tiled` feature: where its cells are, its tile ids
//! and the outlines of its objects.

use bevy::{math::Affine2, prelude::*};
use bevy_ecs_tilemap::prelude::*;

use super::{Cells, Layer, form::rounded};
use crate::{
    editors::children,
    geometry::{Outline, Polygon},
    spaces::{Foreign, flat},
    tilemap::{EditorObject, Geometry, Reading},
};

const OBJECT: &str = "bevy_ecs_tiled::tiled::object::TiledObject";
const TILE_ID: &str = "bevy_ecs_tiled::tiled::tile::TiledTileId";

pub(super) struct Source<'a> {
    world: &'a World,
    pub cells: Cells,
    /// From where the loader puts an object to where the editor shows it. The loader anchors
    /// objects by the largest tile of the map.
    object_shift: Vec2,
}

impl<'a> Source<'a> {
    /// `None` if the tilemaps have no size, as in a build that draws nothing.
    pub(super) fn open(
        world: &'a World,
        _: Entity,
        layers: &[Layer],
        _: &mut Commands,
    ) -> Option<Self> {
        let &any = layers.iter().find_map(|layer| layer.tilemaps.first())?;
        let used = layers.iter().flat_map(|layer| layer.used(world));
        let (&map_type, &size, &pitch, &anchor) = world
            .entity(any)
            .get_components::<(&TilemapType, &TilemapSize, &TilemapGridSize, &TilemapAnchor)>()
            .ok()?;
        let (size, pitch) = (UVec2::from(size), Vec2::from(pitch));
        let tile_sizes: Vec<Vec2> = used
            .filter_map(|tilemap| Some((*world.get::<TilemapTileSize>(tilemap)?).into()))
            .collect();
        let cells = Cells::new((map_type, size, pitch), anchor, tile_sizes.iter().copied());
        let largest = tile_sizes
            .into_iter()
            .fold(pitch, |a, b| if b.to_array() > a.to_array() { b } else { a });
        let of_objects = Geometry::anchored((map_type, size), (pitch, largest), anchor);
        let object_shift = cells.geometry.to_local.translation - of_objects.to_local.translation;
        Some(Self { world, cells, object_shift })
    }

    pub(super) fn read_layer(
        &self,
        layer: &Layer,
        rectangle: Reading,
        commands: &mut Commands,
    ) -> Option<Reading> {
        let object_type = Foreign::find(self.world, OBJECT);
        for entity in children(self.world, layer.entity) {
            if let Some(object) = object_type.and_then(|it| self.describe(it, entity, layer)) {
                commands.entity(entity).try_insert(object);
            }
        }
        (!layer.tilemaps.is_empty()).then_some(rectangle)
    }

    #[expect(clippy::unnecessary_wraps, reason = "with the feature a layer may be ignored")]
    pub(super) fn read_tilemap(
        &self,
        _: &Layer,
        tilemap: Entity,
        mut tiles: Reading,
    ) -> Option<Reading> {
        let id_type = Foreign::find(self.world, TILE_ID);
        for tile in children(self.world, tilemap) {
            if let Some(index) = self.world.get::<TileTextureIndex>(tile)
                && !tiles.ids.contains_key(&index.0)
                && let Some(id) = id_type.and_then(|it| it.field(self.world, tile, ".0"))
            {
                tiles.ids.insert(index.0, id);
            }
        }
        Some(tiles)
    }

    fn describe(
        &self,
        object_type: Foreign,
        entity: Entity,
        layer: &Layer,
    ) -> Option<EditorObject> {
        let world = self.world;
        let side = |path| object_type.field::<f32>(world, entity, path).unwrap_or(0.0);
        let size = Vec2::new(side(".width"), side(".height"));
        let kind = object_type.value(world, entity)?.reflect_ref().as_enum().ok()?.variant_name();
        let polygon = match kind {
            "Ellipse" => rounded(size, size / 2.0),
            "Capsule" => rounded(size, Vec2::splat(size.min_element() / 2.0)),
            "Polygon" | "Polyline" => Polygon {
                points: object_type.field(world, entity, ".vertices")?,
                closed: kind == "Polygon",
            },
            "Tile" => Polygon::rectangle(Rect::from_corners(Vec2::ZERO, size)),
            _ => rounded(size, Vec2::ZERO),
        };
        let projection = if kind == "Tile" { Affine2::IDENTITY } else { self.cells.projection() };
        let turn = flat(world.get::<Transform>(entity)?.compute_affine()).matrix2;
        let shift = Affine2::from_translation(turn.inverse() * self.object_shift);
        let outline = Outline(vec![polygon.transformed(shift * projection)]);
        let drawn_anchor = if kind == "Tile" {
            self.cells.foot(Rect::from_corners(Vec2::ZERO, size))
        } else {
            Vec2::ZERO
        };
        let anchor = if kind == "Tile" {
            shift.transform_point2(drawn_anchor)
        } else {
            outline.bounds().center()
        };
        Some(EditorObject {
            outline,
            anchor,
            drawn_anchor,
            layer: layer.entity,
            paints: Vec::new(),
        })
    }
}
