//! The cells as every profile shares them: tiles, thin walls and links.

use std::collections::BTreeMap;

use bevy::platform::collections::HashMap;
use smallvec::SmallVec;

use super::{Bounds, Layout, NavCell, NavTile, STRAIGHT, Shape};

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

/// The lengths of the links from one cell to another. The shortest counts.
#[derive(Clone, Debug, Default)]
pub(crate) struct Link {
    pub by_hand: Option<u16>,
    pub entities: SmallVec<[u16; 2]>,
}

impl Link {
    /// In the unit of steps' lengths.
    pub(crate) fn length(&self) -> Option<u32> {
        self.entities.iter().chain(&self.by_hand).min().map(|&cells| u32::from(cells) * STRAIGHT)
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
    pub links: BTreeMap<(NavCell, NavCell), Link>,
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
