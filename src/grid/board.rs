//! The cells as every profile shares them: tiles, thin walls and links.

use std::collections::{BTreeMap, BTreeSet};

use bevy::platform::collections::HashMap;

use super::{Bounds, Layout, NavCell, NavTile, Shape};

/// What lies over a cell's own tile.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cover {
    /// The tile that the tilemap gives.
    pub under: NavTile,
    pub by_hand: Option<NavTile>,
    pub obstacles: u32,
}

impl Cover {
    pub(crate) fn tile(self) -> NavTile {
        match self.obstacles {
            0 => self.by_hand.unwrap_or(self.under),
            _ => NavTile::BLOCKED,
        }
    }
}

/// Everything that views are derived from. What is keyed by [`NavCell`] outlives any change of
/// shape, so it is still there when a chunk streams back in.
#[derive(Clone, Debug, Default)]
pub(crate) struct Board {
    pub layout: Layout,
    /// The box of cells that is the map.
    pub extent: Bounds,
    /// The box of cells that `shape` has room for.
    pub stored: Bounds,
    pub shape: Shape,
    /// The tile of each node, covers included.
    pub tiles: Vec<NavTile>,
    pub covers: HashMap<NavCell, Cover>,
    /// The directions in which each cell may not be left.
    pub bars: HashMap<NavCell, u8>,
    /// How many edges can be crossed in one direction only.
    pub ledges: usize,
    /// The length of the link from each cell to each other.
    pub links: BTreeMap<(NavCell, NavCell), u16>,
    /// The links that `NavLink` entities made.
    pub entity_links: BTreeSet<(NavCell, NavCell)>,
}

impl Board {
    #[inline]
    pub(crate) fn node(&self, cell: NavCell) -> Option<u32> {
        self.shape.node(self.layout.tiling.site(cell))
    }

    #[inline]
    pub(crate) fn cell(&self, node: u32) -> NavCell {
        self.layout.tiling.cell(self.shape.site(node))
    }
}
