//! The address of a cell.

use core::{fmt, num::TryFromIntError};

use bevy::{
    math::{IVec2, IVec3},
    reflect::Reflect,
};
use bevy_ecs_tilemap::tiles::TilePos;

/// The address of one cell of a [`NavGrid`](crate::NavGrid).
///
/// With a single tilemap it equals the tile's [`TilePos`]. With chunks it may be negative.
///
/// ```
/// # use bevy_tilenav::prelude::*;
/// let attic = NavCell::new(3, 4).on_floor(1);
/// assert_eq!(attic.to_string(), "(3, 4) on floor 1");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Reflect)]
#[type_path = "bevy_tilenav::grid::cell"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NavCell {
    /// The column.
    pub x: i32,
    /// The row, counted upwards.
    pub y: i32,
    /// The floor: 0 unless the game has several.
    pub floor: i32,
}

impl NavCell {
    /// The cell at `x`, `y` on floor 0.
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y, floor: 0 }
    }

    /// The same position on another floor.
    #[must_use]
    pub const fn on_floor(self, floor: i32) -> Self {
        Self { floor, ..self }
    }

    /// With the floor as z.
    pub(crate) fn point(self) -> IVec3 {
        IVec3::new(self.x, self.y, self.floor)
    }

    /// The cell at `point`, whose z is the floor.
    pub(crate) fn at(point: IVec3) -> Self {
        Self { x: point.x, y: point.y, floor: point.z }
    }
}

impl From<(i32, i32)> for NavCell {
    fn from((x, y): (i32, i32)) -> Self {
        Self::new(x, y)
    }
}

impl From<IVec2> for NavCell {
    fn from(at: IVec2) -> Self {
        Self::new(at.x, at.y)
    }
}

impl From<TilePos> for NavCell {
    fn from(tile: TilePos) -> Self {
        let signed = |value: u32| i32::try_from(value).unwrap_or(i32::MAX);
        Self::new(signed(tile.x), signed(tile.y))
    }
}

/// The tile of a single tilemap, for [`TileStorage::checked_get`]. A negative cell has none.
///
/// [`TileStorage::checked_get`]: bevy_ecs_tilemap::tiles::TileStorage::checked_get
impl TryFrom<NavCell> for TilePos {
    type Error = TryFromIntError;

    fn try_from(cell: NavCell) -> Result<Self, TryFromIntError> {
        Ok(Self::new(cell.x.try_into()?, cell.y.try_into()?))
    }
}

impl fmt::Display for NavCell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.x, self.y)?;
        if self.floor != 0 {
            write!(f, " on floor {}", self.floor)?;
        }
        Ok(())
    }
}
