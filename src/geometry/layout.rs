//! Where cells are: the nine tilemap types as a remap of integers and an affine transform.

use bevy::math::{Affine2, IVec2, IVec3, Mat2, UVec2, Vec2};
use bevy_ecs_tilemap::map::{HexCoordSystem as Hex, IsoCoordSystem as Iso, TilemapType};

use super::{
    cell::NavCell,
    lattice::{Lattice, Moves, direction},
};

/// No cell lies further from the origin along an axis, so sums of coordinates never overflow.
pub(crate) const MAX_COORDINATE: i32 = 1 << 24;

/// The direction in which a point on a border between cells is moved. It runs along no border of
/// either lattice.
pub(crate) const TIE_BREAK: Vec2 = Vec2::new(1.0, 2.0);

/// A cell in lattice coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct LatticePos {
    pub at: IVec2,
    pub floor: i32,
}

impl LatticePos {
    /// The position at `point`, whose z is the floor.
    pub(crate) fn of(point: IVec3) -> Self {
        Self { at: point.truncate(), floor: point.z }
    }

    /// With the floor as z.
    pub(crate) fn point(self) -> IVec3 {
        self.at.extend(self.floor)
    }

    pub(crate) fn offset(self, by: IVec2) -> Self {
        Self { at: self.at + by, ..self }
    }
}

/// The remap between tile positions and lattice coordinates, and the moves between cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tiling {
    pub map_type: TilemapType,
    pub moves: Moves,
}

impl Tiling {
    pub(crate) fn lattice(self) -> Lattice {
        match self.map_type {
            TilemapType::Hexagon(_) => Lattice::Hex,
            _ => Lattice::Square(self.moves),
        }
    }

    /// Lattice coordinates less tile coordinates. It depends only on the axis that the remap
    /// keeps, so it serves in both directions.
    #[inline]
    fn shear(self, at: IVec2) -> IVec2 {
        match self.map_type {
            TilemapType::Isometric(Iso::Staggered) => IVec2::new(0, at.x),
            TilemapType::Hexagon(Hex::RowOdd) => IVec2::new(-(at.y >> 1), 0),
            TilemapType::Hexagon(Hex::RowEven) => IVec2::new(-((at.y + 1) >> 1), 0),
            TilemapType::Hexagon(Hex::ColumnOdd) => IVec2::new(0, -(at.x >> 1)),
            TilemapType::Hexagon(Hex::ColumnEven) => IVec2::new(0, -((at.x + 1) >> 1)),
            _ => IVec2::ZERO,
        }
    }

    /// Cells past the coordinate limit land on positions that no grid holds.
    #[inline]
    pub(crate) fn pos(self, cell: NavCell) -> LatticePos {
        let limit = IVec2::splat(4 * MAX_COORDINATE);
        let at = IVec2::new(cell.x, cell.y).clamp(-limit, limit);
        LatticePos { at: at + self.shear(at), floor: cell.floor }
    }

    #[inline]
    pub(crate) fn cell(self, pos: LatticePos) -> NavCell {
        NavCell::from(pos.at - self.shear(pos.at)).on_floor(pos.floor)
    }

    /// The lattice direction from one cell to the other, if they share an edge.
    pub(crate) fn edge(self, from: NavCell, to: NavCell) -> Option<usize> {
        direction(self.pos(to).at - self.pos(from).at)
            .filter(|dir| from.floor == to.floor && self.lattice().edges() >> dir & 1 == 1)
    }

    /// The steps in space of the two lattice axes, for tiles `pitch` apart.
    pub(crate) fn axes(self, pitch: Vec2) -> Mat2 {
        let unit = match self.map_type {
            TilemapType::Square => [1.0, 0.0, 0.0, 1.0],
            TilemapType::Isometric(_) => [0.5, -0.5, 0.5, 0.5],
            TilemapType::Hexagon(Hex::Row | Hex::RowEven | Hex::RowOdd) => [1.0, 0.0, 0.5, 0.75],
            TilemapType::Hexagon(_) => [0.75, 0.5, 0.0, 1.0],
        };
        Mat2::from_diagonal(pitch) * Mat2::from_cols_array(&unit)
    }
}

/// The place of one floor's lattice in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Frame {
    pub to_world: Affine2,
    pub to_lattice: Affine2,
}

impl Frame {
    /// `None` if the transform is flat or not finite.
    pub(crate) fn new(to_world: Affine2) -> Option<Self> {
        let invertible = to_world.is_finite() && to_world.matrix2.determinant().is_normal();
        let to_lattice = invertible.then(|| to_world.inverse())?;
        to_lattice.is_finite().then_some(Self { to_world, to_lattice })
    }

    /// How far rounding may have moved the lattice position of a world point, in cells.
    pub(crate) fn rounding(&self, point: Vec2) -> f32 {
        let reach = point.abs().max(self.to_world.translation.abs()).max_element();
        let cells = self.to_lattice.matrix2.abs() * Vec2::splat(reach);
        8.0 * f32::EPSILON * cells.max_element()
    }

    /// The world point, moved by just enough that it falls on the same side of a cell's border
    /// however the transforms of a moving map are rounded.
    pub(crate) fn steady(&self, point: Vec2) -> Vec2 {
        point + self.to_world.transform_vector2(TIE_BREAK * self.rounding(point))
    }
}

/// The tiling and the frame of each floor.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Layout {
    pub tiling: Tiling,
    /// The frame of floors that have none of their own.
    pub base: Frame,
    pub floors: Vec<(i32, Frame)>,
}

impl Default for Layout {
    fn default() -> Self {
        let base = Frame { to_world: Affine2::IDENTITY, to_lattice: Affine2::IDENTITY };
        Self { tiling: Tiling::default(), base, floors: Vec::new() }
    }
}

impl Layout {
    /// Makes this a copy of `now`, and says whether it was not.
    pub(crate) fn follow(&mut self, now: &Self) -> bool {
        let differs = self != now;
        if differs {
            self.clone_from(now);
        }
        differs
    }

    #[inline]
    pub(crate) fn frame(&self, floor: i32) -> &Frame {
        let own = self.floors.iter().find(|(own, _)| *own == floor);
        own.map_or(&self.base, |(_, frame)| frame)
    }

    /// The world point of a body of `size` that stands on `pos`.
    #[inline]
    pub(crate) fn point(&self, pos: LatticePos, size: u8) -> Vec2 {
        let at = pos.at.as_vec2() + self.tiling.lattice().middle(UVec2::splat(size.into()));
        self.frame(pos.floor).to_world.transform_point2(at)
    }

    /// The lattice position of a body of `size` whose middle is at `point`.
    #[inline]
    pub(crate) fn position(&self, point: Vec2, floor: i32, size: u8) -> Vec2 {
        self.frame(floor).to_lattice.transform_point2(point)
            - self.tiling.lattice().middle(UVec2::splat(size.into()))
    }

    /// The position that a body of `size` stands on when its middle is at `point`.
    #[inline]
    pub(crate) fn pos_at(&self, point: Vec2, floor: i32, size: u8) -> Option<LatticePos> {
        self.corner_at(point, floor, UVec2::splat(size.into()))
    }

    /// The position that names a footprint of `size` whose middle is at `point`.
    #[inline]
    pub(crate) fn corner_at(&self, point: Vec2, floor: i32, size: UVec2) -> Option<LatticePos> {
        self.corner_of(self.frame(floor).to_lattice.transform_point2(point), floor, size)
    }

    /// As [`corner_at`](Self::corner_at), for a middle that is given on the lattice.
    #[inline]
    pub(crate) fn corner_of(&self, middle: Vec2, floor: i32, size: UVec2) -> Option<LatticePos> {
        let at = middle - self.tiling.lattice().middle(size);
        let limit = Vec2::splat(2.0 * MAX_COORDINATE as f32);
        at.abs()
            .cmple(limit)
            .all()
            .then(|| LatticePos { at: self.tiling.lattice().round(at), floor })
    }
}
