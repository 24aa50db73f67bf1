//! The shapes of Tiled's objects as polygons, with y up and the object's position as the origin.

use core::f32::consts::{FRAC_PI_2, TAU};

use bevy::{math::Affine2, prelude::*};
use bevy_ecs_tilemap::map::TilemapType;

use super::Cells;
use crate::geometry::Polygon;

/// The straight pieces that stand for a quarter of a curve.
const PIECES: u32 = 16;

/// A rectangle that hangs from its top left corner. Each corner is rounded by a quarter of an
/// ellipse with `radii`, so it serves for ellipses and capsules too.
pub(super) fn rounded(size: Vec2, radii: Vec2) -> Polygon {
    let whole = Rect::new(0.0, 0.0, size.x, -size.y);
    if radii == Vec2::ZERO {
        return Polygon::rectangle(whole);
    }
    let corners = [Vec2::ONE, Vec2::new(-1.0, 1.0), -Vec2::ONE, Vec2::new(1.0, -1.0)];
    let points = (0..4_u8).zip(corners).flat_map(|(quarter, corner)| {
        let centre = whole.center() + corner * (whole.half_size() - radii);
        (0..=PIECES).map(move |piece| {
            let angle = f32::from(quarter) * FRAC_PI_2 + TAU * piece as f32 / (4 * PIECES) as f32;
            centre + radii * Vec2::from_angle(angle)
        })
    });
    Polygon { points: points.collect(), closed: true }
}

impl Cells {
    /// Where an upright picture stands: half a cell up from the middle of its lower side.
    pub(super) fn foot(&self, picture: Rect) -> Vec2 {
        picture.center().with_y(picture.min.y + picture.height().min(self.pitch.y) / 2.0)
    }

    /// From the coordinates of objects to the screen. An isometric map lays its objects, but for
    /// those that are tiles, flat on the ground.
    pub(super) fn projection(&self) -> Affine2 {
        let TilemapType::Isometric(_) = self.geometry.map_type else { return Affine2::IDENTITY };
        let across = self.pitch.x / self.pitch.y / 2.0;
        Affine2::from_mat2(Mat2::from_cols(Vec2::new(across, -0.5), Vec2::new(across, 0.5)))
    }
}
