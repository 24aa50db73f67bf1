//! The box of sites that is stored, and the index of each.

use bevy::math::{IVec2, IVec3};

use super::{GridError, MAX_COORDINATE, NavCell, STEPS, Site};

/// The most sites that a grid stores: enough for 4096x4096 tiles of any map type.
pub(crate) const MAX_CELLS: u64 = 1 << 26;

/// A box of sites or of cells, both corners included. `z` is the floor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bounds {
    pub min: IVec3,
    pub max: IVec3,
}

impl Default for Bounds {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Bounds {
    pub(crate) const ALL: Self = Self { min: IVec3::MIN, max: IVec3::MAX };
    pub(crate) const EMPTY: Self = Self { min: IVec3::MAX, max: IVec3::MIN };

    pub(crate) fn around(points: impl IntoIterator<Item = IVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, at| bounds.union(Self { min: at, max: at }))
    }

    pub(crate) fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    #[inline]
    pub(crate) fn holds(self, NavCell { x, y, floor }: NavCell) -> bool {
        let at = IVec3::new(x, y, floor);
        at.cmpge(self.min).all() && at.cmple(self.max).all()
    }

    pub(crate) fn cells(self) -> impl Iterator<Item = NavCell> {
        let Self { min, max } = if self.is_empty() { Self::EMPTY } else { self };
        let rows = (min.z..=max.z).flat_map(move |floor| (min.y..=max.y).map(move |y| (y, floor)));
        rows.flat_map(move |(y, floor)| (min.x..=max.x).map(move |x| NavCell { x, y, floor }))
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub(crate) fn is_empty(self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    pub(crate) fn volume(self) -> u64 {
        let size = (self.max.as_i64vec3() - self.min.as_i64vec3() + 1).to_array();
        size.iter().fold(1, |volume, &side| volume.saturating_mul(side.max(0) as u64))
    }
}

/// Numbers the sites of a box row by row, floor above floor, with a blocked border around each
/// floor so that no step needs a bounds check. A site's number is its *node*, and its column and
/// row in that array are its *spot*.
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
    pub(crate) fn node(&self, site: Site) -> Option<u32> {
        let (at, Bounds { min, max }) = (site.at.extend(site.floor), self.bounds);
        (at.cmpge(min).all() && at.cmple(max).all()).then(|| self.node_at(self.spot_of(site)))
    }

    /// The spot of a site on a stored floor. It may lie outside the array.
    #[inline]
    pub(crate) fn spot_of(&self, site: Site) -> IVec2 {
        let below = (site.floor - self.bounds.min.z) * self.height as i32;
        site.at - self.bounds.min.truncate() + IVec2::new(1, 1 + below)
    }

    #[inline]
    pub(crate) fn node_at(&self, spot: IVec2) -> u32 {
        spot.y as u32 * self.width + spot.x as u32
    }

    #[inline]
    pub(crate) fn spot(&self, node: u32) -> IVec2 {
        let row = ((u128::from(node) * u128::from(self.reciprocal)) >> 64) as u32;
        IVec2::new((node - row * self.width) as i32, row as i32)
    }

    #[inline]
    pub(crate) fn site(&self, node: u32) -> Site {
        self.site_at(self.spot(node))
    }

    #[inline]
    pub(crate) fn site_at(&self, mut spot: IVec2) -> Site {
        let mut floor = self.bounds.min.z;
        if self.rows != self.height {
            floor += spot.y / self.height as i32;
            spot.y %= self.height as i32;
        }
        Site { at: spot - 1 + self.bounds.min.truncate(), floor }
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

    /// The stored nodes up to `reach` away from `site` along both axes.
    pub(crate) fn square(&self, site: Site, reach: i32) -> impl Iterator<Item = u32> {
        (-reach..=reach)
            .flat_map(move |y| (-reach..=reach).map(move |x| IVec2::new(x, y)))
            .filter_map(move |by| self.node(site.offset(by)))
    }
}
