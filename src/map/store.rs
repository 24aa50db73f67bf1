//! All that a grid stores of its map.

use std::{collections::BTreeMap, sync::Arc};

use bevy::platform::collections::HashMap;
use smallvec::SmallVec;

use super::{cells::Cells, links::Links, tile::NavTile};
use crate::geometry::{Layout, NavCell, STRAIGHT};

/// What lies over a cell's own tile.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Override {
    /// The tile that the tilemap gives.
    pub under: NavTile,
    pub by_hand: Option<NavTile>,
    pub obstacles: u32,
}

impl Override {
    #[inline]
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

/// What is keyed by [`NavCell`] outlives the pages, so it is still there when a chunk streams back in.
#[derive(Clone, Debug, Default)]
pub(crate) struct CellStore {
    pub layout: Layout,
    /// Each profile's graph holds these too.
    pub cells: Arc<Cells>,
    pub overrides: HashMap<NavCell, Override>,
    pub links: BTreeMap<(NavCell, NavCell), Link>,
}

impl CellStore {
    /// Finds the nodes of the links again, after pages have come or gone.
    pub(crate) fn place_links(&mut self) {
        let mut links = Links::default();
        for (&(from, to), link) in &self.links {
            if let Some((from, to)) = self.node(from).zip(self.node(to)) {
                links.set(from, to, link.length());
            }
        }
        Arc::make_mut(&mut self.cells).links = links;
    }

    #[inline]
    pub(crate) fn node(&self, cell: NavCell) -> Option<u32> {
        self.cells.pages.node(self.layout.tiling.pos(cell))
    }

    #[inline]
    pub(crate) fn cell(&self, node: u32) -> NavCell {
        self.layout.tiling.cell(self.cells.pages.pos(node))
    }
}
