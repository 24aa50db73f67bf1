//! Levels of `bevy_ecs_ldtk`.
//!
//! The loader spawns a tilemap for each layer of a level, and more where tiles are stacked. On an
//! `IntGrid` layer it spawns a tile wherever there is a value or an auto-tile, and only the tiles
//! of the first tilemap stand for values.

#[cfg(feature = "ldtk")]
mod file;
#[cfg(feature = "ldtk")]
mod legend;
#[cfg(not(feature = "ldtk"))]
mod spawned;

use bevy::{math::Affine2, prelude::*};
use bevy_ecs_tilemap::map::TilemapType;

#[cfg(feature = "ldtk")]
pub(super) use self::file::follow_values;
#[cfg(feature = "ldtk")]
use self::file::read_level;
#[cfg(not(feature = "ldtk"))]
use self::spawned::read_level;
use super::{children, translation, unread};
use crate::{spaces::Foreign, tilemap::Geometry};

const LEVEL: &str = "bevy_ecs_ldtk::components::level_iid::LevelIid";
pub(super) const LAYER: &str = "bevy_ecs_ldtk::components::LayerMetadata";

/// The cells of a layer, which stand on the bottom left corner of its level.
#[derive(Clone, Copy, PartialEq)]
struct Cells {
    size: IVec2,
    pitch: i32,
    /// In `LDtk`'s pixels, with y down.
    offset: IVec2,
}

impl Cells {
    /// From its lattice coordinates to the space of its level.
    fn to_level(self) -> Affine2 {
        let (pitch, offset) = (Vec2::splat(self.pitch as f32), self.offset.with_y(-self.offset.y));
        Affine2::from_mat2_translation(Mat2::from_diagonal(pitch), pitch / 2.0 + offset.as_vec2())
    }

    /// These cells as the entity of a layer sees them. The loader shifts a tilemap by its tileset's
    /// tile size and pivot, which only say how it is drawn.
    fn seen_from(self, world: &World, layer: Entity) -> Geometry {
        let to_local =
            Affine2::from_translation(-translation(world, layer).truncate()) * self.to_level();
        Geometry {
            map_type: TilemapType::Square,
            size: self.size.max(IVec2::ZERO).as_uvec2(),
            to_local,
        }
    }
}

pub(super) fn read_levels(world: &World, mut commands: Commands) {
    let Some((level_type, layer_type)) =
        Foreign::find(world, LEVEL).zip(Foreign::find(world, LAYER))
    else {
        return;
    };
    for level in unread(world, level_type, layer_type) {
        let layers: Vec<_> =
            children(world, level).filter(|&it| layer_type.is_on(world, it)).collect();
        read_level(world, level, &layers, &mut commands);
    }
}
