//! What one cell costs.

use bevy::prelude::{Component, Reflect, ReflectComponent, ReflectDefault};

/// What a cell costs to enter, and its kind of terrain.
///
/// As a component on a tile it beats the rules of the tile's [`NavLayer`](crate::NavLayer).
/// It is what Tiled and `LDtk` users attach in the editor.
///
/// ```
/// # use bevy_tilenav::prelude::*;
/// const WATER: u8 = 1;
/// let mud = NavTile::cost(4);
/// // Closed to everyone but profiles that name `WATER`.
/// let lake = NavTile::BLOCKED.of_kind(WATER);
/// assert!(mud.is_open() && !lake.is_open());
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect)]
#[component(immutable)]
#[reflect(Component, Default)]
#[type_path = "bevy_tilenav"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NavTile {
    /// The price of entering, from 1 to 255. Cost 0 means blocked.
    pub cost: u8,
    /// The kind of terrain, for a [`NavProfile`](crate::NavProfile) to name: 1 to 255, or 0 for
    /// none. A blocked tile of no kind stops every unit.
    pub kind: u8,
}

impl NavTile {
    /// Plain floor, at cost 1.
    pub const OPEN: Self = Self::cost(1);
    /// A wall.
    pub const BLOCKED: Self = Self::cost(0);

    /// A tile that costs `cost` to enter.
    pub const fn cost(cost: u8) -> Self {
        Self { cost, kind: 0 }
    }

    /// The same tile with a kind of terrain.
    #[must_use]
    pub const fn of_kind(self, kind: u8) -> Self {
        Self { kind, ..self }
    }

    /// Whether a unit with the default profile may enter.
    pub const fn is_open(self) -> bool {
        self.cost != 0
    }
}

impl Default for NavTile {
    fn default() -> Self {
        Self::OPEN
    }
}
