//! Boxes of cells.

use bevy::math::IVec3;

use super::cell::NavCell;

/// A box of positions or of cells, both corners included. `z` is the floor.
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

    /// Row by row, and floor by floor.
    #[inline]
    pub(crate) fn points(self) -> impl Iterator<Item = IVec3> {
        let Self { min, max } = if self.is_empty() { Self::EMPTY } else { self };
        let rows = (min.z..=max.z).flat_map(move |floor| (min.y..=max.y).map(move |y| (y, floor)));
        rows.flat_map(move |(y, floor)| (min.x..=max.x).map(move |x| IVec3::new(x, y, floor)))
    }

    #[inline]
    pub(crate) fn cells(self) -> impl Iterator<Item = NavCell> {
        self.points().map(NavCell::at)
    }

    /// The place of `point` among the [`points`](Self::points).
    #[cfg(feature = "serde")]
    pub(crate) fn rank(self, point: IVec3) -> u64 {
        let [at, size] = [point - self.min, self.max - self.min + 1].map(IVec3::as_u64vec3);
        (at.z * size.y + at.y) * size.x + at.x
    }

    /// The point that has this [`rank`](Self::rank).
    #[cfg(feature = "serde")]
    pub(crate) fn nth(self, rank: u64) -> IVec3 {
        let size = (self.max - self.min + 1).as_u64vec3();
        let (x, row) = (rank % size.x, rank / size.x);
        self.min + IVec3::new(x as i32, (row % size.y) as i32, (row / size.y) as i32)
    }

    /// The box around what `map` makes of its corners.
    pub(crate) fn mapped(self, map: impl Fn(IVec3) -> IVec3) -> Self {
        let Self { min, max } = self;
        let corners = [min, min.with_x(max.x), max.with_x(min.x), max];
        if self.is_empty() { self } else { Self::around(corners.map(map)) }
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
