//! Where Tiled shows things. *Screen* positions are its pixels, with y turned up.

use bevy::{math::Affine2, prelude::*};
use bevy_ecs_tiled::prelude::{
    TiledMapAsset, TilemapType, tiled,
    tiled::{ChunkData, LayerType, StaggerAxis, StaggerIndex, TileLayer},
};

use super::Cells;
use crate::geometry::{Lattice, Moves, Tiling};

#[derive(Clone, Copy)]
pub(super) struct EditorSpace {
    pub cells: Cells,
    /// From the screen to the map's lattice.
    pub to_lattice: Affine2,
}

impl EditorSpace {
    pub(super) fn new(asset: &TiledMapAsset, cells: Cells) -> Self {
        let (map, pitch) = (&asset.map, cells.pitch);
        // The column and row, counted from the top, of the tile that the loader calls (0, 0).
        let first = top_left(map) + IVec2::Y * (asset.tilemap_size.y as i32 - 1);
        let mut axes = cells.geometry.to_local.matrix2;
        let centre = match cells.geometry.map_type {
            TilemapType::Square => (first.as_vec2() + 0.5) * pitch * Vec2::new(1.0, -1.0),
            TilemapType::Isometric(_) => cells
                .projection()
                .transform_point2((first.as_vec2() + 0.5) * pitch.y * Vec2::new(1.0, -1.0)),
            TilemapType::Hexagon(_) => {
                let (along, across) =
                    if map.stagger_axis == StaggerAxis::X { (0, 1) } else { (1, 0) };
                // The loader spaces hexes by three quarters of a tile, and Tiled by their sides.
                let mut step = pitch;
                step[along] = pitch[along].midpoint(map.hex_side_length.unwrap_or(0) as f32);
                let mut squeeze = Vec2::ONE;
                squeeze[along] = step[along] / (0.75 * pitch[along]);
                axes = Mat2::from_diagonal(squeeze) * axes;
                let mut centre = first.as_vec2() * step + pitch / 2.0;
                if (first[along] & 1 == 1) == (map.stagger_index == StaggerIndex::Odd) {
                    centre[across] += pitch[across] / 2.0;
                }
                if along == 1 && asset.tilemap_size.y % 2 == 1 {
                    warn_once!(
                        "bevy_ecs_tiled staggers the rows of {} the other way than Tiled does, and the NavGrid \
                         follows what it draws: give the map an even number of rows",
                        map.source.display()
                    );
                }
                centre * Vec2::new(1.0, -1.0)
            }
        };
        Self { cells, to_lattice: Affine2::from_mat2_translation(axes, centre).inverse() }
    }

    pub(super) fn lattice(&self) -> Lattice {
        Tiling { map_type: self.cells.geometry.map_type, moves: Moves::default() }.lattice()
    }
}

/// The column and row of a map's top left tile. The loader makes an infinite map just large
/// enough for the chunks of the layers that are in no group.
fn top_left(map: &tiled::Map) -> IVec2 {
    let chunks = map.layers().filter_map(|layer| match layer.layer_type() {
        LayerType::Tiles(TileLayer::Infinite(layer)) => {
            layer.chunks().map(|(at, _)| IVec2::from(at)).reduce(IVec2::min)
        }
        _ => None,
    });
    chunks.reduce(IVec2::min).unwrap_or_default()
        * UVec2::new(ChunkData::WIDTH, ChunkData::HEIGHT).as_ivec2()
}
