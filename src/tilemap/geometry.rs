//! Where the cells of a tilemap are, in the space of its entity.

use bevy::{math::Affine2, prelude::*};
use bevy_ecs_tilemap::prelude::*;

use crate::geometry::{Moves, Tiling};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Geometry {
    pub map_type: TilemapType,
    pub size: UVec2,
    /// From its lattice coordinates to the space of its entity.
    pub to_local: Affine2,
}

impl Geometry {
    /// As `bevy_ecs_tilemap` draws tiles of `tile_size` that are `pitch` apart.
    pub(crate) fn anchored(
        (map_type, size): (TilemapType, UVec2),
        (pitch, tile_size): (Vec2, Vec2),
        anchor: TilemapAnchor,
    ) -> Self {
        // The anchor's arithmetic overflows on the sizes that the grid refuses anyway.
        let safe = size.clamp(UVec2::ONE, UVec2::splat(u16::MAX.into()));
        let shift = anchor.as_offset(&safe.into(), &pitch.into(), &tile_size.into(), &map_type);
        let axes = Tiling { map_type, moves: Moves::default() }.axes(pitch);
        Self { map_type, size, to_local: Affine2::from_mat2_translation(axes, shift) }
    }
}
