//! The rules that make a tilemap navigable.

use bevy::{platform::collections::HashMap, prelude::*};

use super::paint::Paint;
use crate::map::NavTile;

/// Makes a tilemap navigable. Put it on the tilemap, or on any ancestor for all tilemaps below.
///
/// All layers merge into one [`NavGrid`](crate::NavGrid). The topmost tile that a rule or a
/// [`NavTile`] names decides its cell, and terrain tiles that nothing names are plain floor.
/// `docs/maps.md` has the whole order.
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

    /// Whether it was made with [`obstacles`](Self::obstacles).
    pub fn is_obstacles(&self) -> bool {
        self.obstacles
    }

    /// What a rule makes of the tiles with this texture index, if one names it.
    pub fn get_tile(&self, index: u32) -> Option<NavTile> {
        self.rules.get(&index).copied()
    }

    /// What a tile paints if it has its `own` tile, or a rule names its texture index.
    #[inline]
    pub(super) fn named(&self, own: Option<&NavTile>, index: Option<u32>) -> Option<Paint> {
        let tile = *own.or_else(|| self.rules.get(&index?))?;
        Some(if self.obstacles { Paint::obstacle(tile) } else { Paint::Tile(tile) })
    }

    /// What a tile paints that nothing names.
    #[inline]
    pub(super) fn unnamed(&self) -> Paint {
        if self.obstacles { Paint::Wall(NavTile::BLOCKED) } else { Paint::Ground }
    }

    #[inline]
    pub(super) fn paint(&self, own: Option<&NavTile>, index: Option<u32>) -> Paint {
        self.named(own, index).unwrap_or(self.unnamed())
    }
}
