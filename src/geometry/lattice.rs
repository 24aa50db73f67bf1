//! The two lattices, their directions and their distances.

use bevy::{
    math::{IVec2, UVec2, Vec2},
    reflect::Reflect,
};

/// The integer length of a straight step.
pub(crate) const STRAIGHT: u32 = 70;
/// The integer length of a diagonal step. 99 / 70 is within 0.006 % of the root of two.
pub(crate) const DIAGONAL: u32 = 99;

/// The steps, anticlockwise from east. Bit `d` of a move mask stands for `STEPS[d]`, odd
/// directions are diagonal, and `d ^ 4` is the way back.
pub(crate) const STEPS: [IVec2; 8] = [
    IVec2::new(1, 0),
    IVec2::new(1, 1),
    IVec2::new(0, 1),
    IVec2::new(-1, 1),
    IVec2::new(-1, 0),
    IVec2::new(-1, -1),
    IVec2::new(0, -1),
    IVec2::new(1, -1),
];

/// The direction of the single step `step`.
#[inline]
pub(crate) fn direction(step: IVec2) -> Option<usize> {
    const BY_STEP: [usize; 9] = [5, 6, 7, 4, 8, 0, 3, 2, 1];
    (step.abs().max_element() == 1).then(|| BY_STEP[(step.y * 3 + step.x + 4) as usize])
}

/// The directions that do not lead south, west, north or east in turn, as masks.
pub(crate) const NOT_TOWARD: [u8; 4] = [0b0001_1111, 0b1100_0111, 0b1111_0001, 0b0111_1100];

/// The places of the bits that are set in `mask`, lowest first.
#[inline(always)]
pub(crate) fn bits(mut mask: u64) -> impl Iterator<Item = usize> + Clone {
    core::iter::from_fn(move || {
        (mask != 0).then(|| {
            let place = mask.trailing_zeros() as usize;
            mask &= mask - 1;
            place
        })
    })
}

/// The directions in a move mask.
#[inline(always)]
pub(crate) fn directions(mask: u8) -> impl Iterator<Item = usize> {
    bits(mask.into()).map(|dir| dir & 7)
}

/// An integer cost in tiles.
pub(crate) fn to_tiles(cost: u64) -> f32 {
    (cost as f64 / f64::from(STRAIGHT)) as f32
}

/// A limit in tiles as an integer cost. It admits every cost that [`to_tiles`] reports as
/// `tiles` or less.
pub(crate) fn from_tiles(tiles: f32) -> u64 {
    (f64::from(tiles.next_up()) * f64::from(STRAIGHT)) as u64
}

/// The moves allowed on square and isometric maps. Hex maps always have six.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[type_path = "bevy_tilenav::grid::lattice"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Moves {
    /// No diagonals.
    Four,
    /// Diagonals where both cells beside the step are open: no corner is cut.
    #[default]
    Eight,
    /// Diagonals where at least one cell beside the step is open.
    EightPastCorners,
    /// Every diagonal, even between two walls.
    EightThroughCorners,
}

/// How cells join. Hex cells have axial coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lattice {
    Square(Moves),
    Hex,
}

impl Lattice {
    /// The directions in which cells share an edge.
    #[inline]
    pub(crate) fn edges(self) -> u8 {
        match self {
            Self::Square(_) => 0b0101_0101,
            Self::Hex => 0b1101_1101,
        }
    }

    /// The integer length of a step in each direction.
    pub(crate) fn lengths(self) -> [u32; 8] {
        core::array::from_fn(|dir| match self.edges() >> dir & 1 {
            1 => STRAIGHT,
            _ => DIAGONAL,
        })
    }

    /// The number of steps that cover `delta` on open ground.
    #[inline]
    pub(crate) fn steps(self, delta: IVec2) -> u32 {
        let (x, y) = (delta.x.unsigned_abs(), delta.y.unsigned_abs());
        match self {
            Self::Square(Moves::Four) => x + y,
            Self::Square(_) => x.max(y),
            Self::Hex => x.max(y).max((delta.x + delta.y).unsigned_abs()),
        }
    }

    /// The integer length of the shortest walk over `delta` on open ground.
    #[inline]
    pub(crate) fn distance(self, delta: IVec2) -> u64 {
        let diagonals = match self {
            Self::Square(Moves::Four) | Self::Hex => 0,
            Self::Square(_) => delta.abs().min_element() as u64,
        };
        u64::from(self.steps(delta)) * u64::from(STRAIGHT)
            + diagonals * u64::from(DIAGONAL - STRAIGHT)
    }

    /// Twice the dot product, in a plane where neighbours are one apart.
    pub(crate) fn dot(self, a: IVec2, b: IVec2) -> i64 {
        let (a, b) = (a.as_i64vec2(), b.as_i64vec2());
        let shear = match self {
            Self::Square(_) => 0,
            Self::Hex => a.x * b.y + a.y * b.x,
        };
        2 * a.dot(b) + shear
    }

    /// The integer length of the straight line over `delta`. Lines along a direction measure
    /// the same as their steps.
    pub(crate) fn length(self, delta: IVec2) -> u64 {
        if self.is_aligned(delta) && (delta.x == 0 || delta.y == 0 || self == Self::Hex) {
            return self.distance(delta);
        }
        if self.is_aligned(delta) {
            return u64::from(delta.x.unsigned_abs()) * u64::from(DIAGONAL);
        }
        ((self.dot(delta, delta) as f64 / 2.0).sqrt() * f64::from(STRAIGHT)).ceil() as u64
    }

    /// Whether `delta` repeats one step.
    #[inline]
    pub(crate) fn is_aligned(self, delta: IVec2) -> bool {
        delta.x == 0
            || delta.y == 0
            || delta.x == -delta.y
            || (delta.x == delta.y && self != Self::Hex)
    }

    /// A lattice position in a plane where neighbours are one apart.
    pub(crate) fn flatten(self, at: Vec2) -> Vec2 {
        match self {
            Self::Square(_) => at,
            Self::Hex => Vec2::new(at.x + at.y / 2.0, at.y * 0.75_f32.sqrt()),
        }
    }

    /// The cell that holds a lattice position.
    pub(crate) fn round(self, at: Vec2) -> IVec2 {
        let mut cell = (at + 0.5).floor();
        if self == Self::Hex {
            let sum = (at.x + at.y + 0.5).floor();
            let error = (cell - at).abs();
            if error.max_element() > (sum - at.x - at.y).abs() {
                if error.x > error.y {
                    cell.x = sum - cell.y;
                } else {
                    cell.y = sum - cell.x;
                }
            }
        }
        cell.as_ivec2()
    }

    /// The corners of a cell about its centre, anticlockwise.
    pub(crate) fn corners(self) -> &'static [Vec2] {
        const T: f32 = 1.0 / 3.0;
        const SQUARE: [Vec2; 4] = [
            Vec2::new(0.5, 0.5),
            Vec2::new(-0.5, 0.5),
            Vec2::new(-0.5, -0.5),
            Vec2::new(0.5, -0.5),
        ];
        const HEX: [Vec2; 6] = [
            Vec2::new(T, T),
            Vec2::new(-T, 2.0 * T),
            Vec2::new(-2.0 * T, T),
            Vec2::new(-T, -T),
            Vec2::new(T, -2.0 * T),
            Vec2::new(2.0 * T, -T),
        ];
        match self {
            Self::Square(_) => &SQUARE,
            Self::Hex => &HEX,
        }
    }

    /// The cells that a body of `size` covers, about the cell that it is said to be on: a square
    /// up and to the right of it, or a hexagon around it.
    pub(crate) fn footprint(self, size: UVec2) -> impl Iterator<Item = IVec2> {
        let (reach, hex) = (size.as_ivec2() - 1, self == Self::Hex);
        let (from, to) = if hex { (-reach.x, IVec2::splat(reach.x)) } else { (0, reach) };
        (from..=to.y)
            .flat_map(move |y| (from..=to.x).map(move |x| IVec2::new(x, y)))
            .filter(move |&at| !hex || self.steps(at) as i32 <= reach.x)
    }

    /// The middle of a body of `size`, about the cell that it is said to be on.
    pub(crate) fn middle(self, size: UVec2) -> Vec2 {
        match self {
            Self::Square(_) => (size.as_vec2() - 1.0) / 2.0,
            Self::Hex => Vec2::ZERO,
        }
    }
}
