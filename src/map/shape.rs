//! The box of positions that is stored, and the index of each.

use bevy::math::{IVec2, IVec3};

use super::error::GridError;
use crate::geometry::{Bounds, LatticePos, MAX_COORDINATE, STEPS};

/// The most positions that a grid stores: enough for 4096x4096 tiles of any map type.
pub(crate) const MAX_CELLS: u64 = 1 << 26;

/// Numbers the positions of a box row by row, floor above floor, with a blocked border around each
/// floor so that no step needs a bounds check. A position's number is its *node*, and its column and
/// row in that array are its *array position*.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub bounds: Bounds,
    pub width: u32,
    /// The rows of one floor.
    height: u32,
    pub rows: u32,
    /// Divides by `width` with one multiplication.
    reciprocal: u64,
    offsets: [i32; 8],
}

impl Default for Shape {
    fn default() -> Self {
        Self { bounds: Bounds::EMPTY, width: 2, height: 2, rows: 0, reciprocal: 0, offsets: [0; 8] }
    }
}

impl Shape {
    pub(crate) fn new(bounds: Bounds) -> Result<Self, GridError> {
        if bounds.is_empty() {
            return Ok(Self::default());
        }
        let limit = IVec3::splat(MAX_COORDINATE);
        if bounds.min.cmplt(-limit).any() || bounds.max.cmpgt(limit).any() {
            return Err(GridError::TooFar);
        }
        let padded = Bounds { max: bounds.max + IVec3::new(2, 2, 0), ..bounds };
        if padded.volume() > MAX_CELLS {
            return Err(GridError::TooLarge);
        }
        let size = (padded.max - padded.min + 1).as_uvec3();
        Ok(Self {
            bounds,
            width: size.x,
            height: size.y,
            rows: size.y * size.z,
            reciprocal: u64::MAX / u64::from(size.x) + 1,
            offsets: STEPS.map(|step| step.y * size.x as i32 + step.x),
        })
    }

    pub(crate) fn len(&self) -> usize {
        self.width as usize * self.rows as usize
    }

    #[inline]
    pub(crate) fn node(&self, pos: LatticePos) -> Option<u32> {
        let (at, Bounds { min, max }) = (pos.at.extend(pos.floor), self.bounds);
        (at.cmpge(min).all() && at.cmple(max).all()).then(|| self.node_at(self.spot_of(pos)))
    }

    /// The array position of a position on a stored floor. It may lie outside the array.
    #[inline]
    pub(crate) fn spot_of(&self, pos: LatticePos) -> IVec2 {
        let below = (pos.floor - self.bounds.min.z) * self.height as i32;
        pos.at - self.bounds.min.truncate() + IVec2::new(1, 1 + below)
    }

    #[inline]
    pub(crate) fn node_at(&self, array_pos: IVec2) -> u32 {
        array_pos.y as u32 * self.width + array_pos.x as u32
    }

    #[inline]
    pub(crate) fn array_pos(&self, node: u32) -> IVec2 {
        let row = ((u128::from(node) * u128::from(self.reciprocal)) >> 64) as u32;
        IVec2::new((node - row * self.width) as i32, row as i32)
    }

    #[inline]
    pub(crate) fn pos(&self, node: u32) -> LatticePos {
        self.pos_at(self.array_pos(node))
    }

    #[inline]
    pub(crate) fn pos_at(&self, mut array_pos: IVec2) -> LatticePos {
        let mut floor = self.bounds.min.z;
        if self.rows != self.height {
            floor += array_pos.y / self.height as i32;
            array_pos.y %= self.height as i32;
        }
        LatticePos { at: array_pos - 1 + self.bounds.min.truncate(), floor }
    }

    /// The node `count` steps from `node` in direction `dir`.
    #[inline]
    pub(crate) fn stride(&self, node: u32, dir: usize, count: u32) -> u32 {
        node.wrapping_add_signed(self.offsets[dir & 7] * count as i32)
    }

    #[inline]
    pub(crate) fn step(&self, node: u32, dir: usize) -> u32 {
        self.stride(node, dir, 1)
    }

    /// The values of the eight neighbours of a stored node, by direction.
    #[inline(always)]
    pub(crate) fn around<T: Copy>(&self, values: &[T], node: u32) -> [T; 8] {
        let row = |middle: usize| &values[middle - 1..][..3];
        let (node, width) = (node as usize, self.width as usize);
        let (below, level, above) = (row(node - width), row(node), row(node + width));
        [level[2], above[2], above[1], above[0], level[0], below[0], below[1], below[2]]
    }

    /// The stored nodes up to `reach` away from `pos` along both axes.
    pub(crate) fn square(&self, pos: LatticePos, reach: i32) -> impl Iterator<Item = u32> {
        (-reach..=reach)
            .flat_map(move |y| (-reach..=reach).map(move |x| IVec2::new(x, y)))
            .filter_map(move |by| self.node(pos.offset(by)))
    }
}
