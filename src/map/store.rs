//! The cells as every profile shares them: tiles, thin walls and links.

use std::collections::BTreeMap;

use bevy::platform::collections::HashMap;
use smallvec::SmallVec;

use super::{shape::Shape, tile::NavTile};
use crate::geometry::{Bounds, Layout, NavCell, STEPS, STRAIGHT, directions};

/// What lies over a cell's own tile.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Override {
    /// The tile that the tilemap gives.
    pub under: NavTile,
    pub by_hand: Option<NavTile>,
    pub obstacles: u32,
}

impl Override {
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

/// Everything that profile maps are derived from. What is keyed by [`NavCell`] outlives any change of
/// shape, so it is still there when a chunk streams back in.
#[derive(Clone, Debug, Default)]
pub(crate) struct CellStore {
    pub layout: Layout,
    /// The box of cells that is the map.
    pub extent: Bounds,
    /// The box of cells that `shape` has room for.
    pub stored: Bounds,
    pub shape: Shape,
    /// The tile of each node, covers included.
    pub tiles: Vec<NavTile>,
    pub overrides: HashMap<NavCell, Override>,
    /// The neighbours for which each cell may not be left. The directions are those of the cells'
    /// own coordinates and not of the lattice, so they mean the same on every map type.
    pub blocked_edges: HashMap<NavCell, u8>,
    /// How many edges can be crossed in one direction only.
    pub ledges: usize,
    pub links: BTreeMap<(NavCell, NavCell), Link>,
}

impl CellStore {
    #[inline]
    pub(crate) fn node(&self, cell: NavCell) -> Option<u32> {
        self.shape.node(self.layout.tiling.pos(cell))
    }

    #[inline]
    pub(crate) fn cell(&self, node: u32) -> NavCell {
        self.layout.tiling.cell(self.shape.pos(node))
    }

    /// The cells that thin walls and ledges keep a unit on `cell` from stepping to.
    pub(crate) fn blocked_from(&self, cell: NavCell) -> impl Iterator<Item = NavCell> + use<> {
        let blocked_edges = self.blocked_edges.get(&cell).copied().unwrap_or(0);
        directions(blocked_edges).map(move |dir| NavCell {
            x: cell.x + STEPS[dir].x,
            y: cell.y + STEPS[dir].y,
            ..cell
        })
    }

    /// Every thin wall and ledge, as the steps that they bar.
    pub(crate) fn blocked_steps(&self) -> impl Iterator<Item = (NavCell, NavCell)> {
        self.blocked_edges
            .keys()
            .flat_map(|&from| self.blocked_from(from).map(move |to| (from, to)))
    }
}
