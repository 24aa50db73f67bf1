//! The rules that make a tilemap navigable.

use bevy::{platform::collections::HashMap, prelude::*};

use crate::grid::NavTile;

/// Makes a tilemap navigable. Put it on the tilemap, or on any ancestor for all tilemaps below.
///
/// All layers merge into one [`NavGrid`](crate::NavGrid):
///
/// - Any blocking tile of an obstacle layer blocks its cell.
/// - Otherwise the topmost tile that a rule or a [`NavTile`] names decides, so a bridge beats
///   water and a torch does not open its wall. At equal z, blocked wins.
/// - Terrain tiles that nothing names are plain floor.
/// - A cell with no tile is blocked where a terrain layer covers it, and open where only obstacle
///   layers do.
///
/// ```
/// # use bevy_tilenav::prelude::*;
/// // The numbers are texture indices.
/// let ground = NavLayer::terrain().block([1, 2]).cost([3], 4);
/// let walls = NavLayer::obstacles();
/// ```
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_tilenav"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NavLayer {
    pub(crate) obstacles: bool,
    #[reflect(default)]
    rules: HashMap<u32, NavTile>,
}

impl NavLayer {
    /// A layer whose tiles are ground.
    pub fn terrain() -> Self {
        Self::default()
    }

    /// A layer whose tiles are walls, but for those that a rule or a [`NavTile`] opens.
    pub fn obstacles() -> Self {
        Self { obstacles: true, ..default() }
    }

    /// Blocks the tiles with these texture indices.
    #[must_use]
    pub fn block(self, indices: impl IntoIterator<Item = u32>) -> Self {
        self.tile(indices, NavTile::BLOCKED)
    }

    /// Opens the tiles with these texture indices at `cost`, from 1 to 255. Cost 0 blocks them.
    #[must_use]
    pub fn cost(self, indices: impl IntoIterator<Item = u32>, cost: u8) -> Self {
        self.tile(indices, NavTile::cost(cost))
    }

    /// Treats the tiles with these texture indices as `tile`, which may have a kind.
    #[must_use]
    pub fn tile(mut self, indices: impl IntoIterator<Item = u32>, tile: NavTile) -> Self {
        self.rules.extend(indices.into_iter().map(|index| (index, tile)));
        self
    }

    #[inline]
    pub(crate) fn rule(&self, index: u32) -> Option<NavTile> {
        self.rules.get(&index).copied()
    }
}
