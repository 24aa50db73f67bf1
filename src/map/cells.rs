//! The tiles, thin walls and links that every profile's graph is worked out from.

use bevy::{
    math::{IVec2, IVec3},
    platform::collections::{HashMap, HashSet},
};

use super::{
    error::GridError,
    links::Links,
    paged::Paged,
    pages::{Pages, ROW, SIDE, index_of, slot_of, spot_of},
    tile::NavTile,
};
use crate::geometry::{Bounds, LatticePos, MAX_COORDINATE, NavCell, STEPS, Tiling, directions};

/// The most cells that a grid holds.
pub(crate) const MAX_CELLS: u64 = 1 << 26;

/// The cells that a map of this box counts as. A narrow one still fills whole pages.
pub(crate) fn check_size(cells: Bounds) -> Result<u64, GridError> {
    if cells.is_empty() {
        return Ok(0);
    }
    let limit = IVec3::splat(MAX_COORDINATE);
    if cells.min.cmplt(-limit).any() || cells.max.cmpgt(limit).any() {
        return Err(GridError::TooFar);
    }
    let narrowest = cells.min + IVec3::new(SIDE - 1, SIDE - 1, 0);
    Ok(Bounds { max: cells.max.max(narrowest), ..cells }.volume())
}

#[derive(Clone, Debug)]
pub(crate) struct Cells {
    /// The box of cells around the map, and the box of positions around that.
    pub extent: Bounds,
    pub bounds: Bounds,
    /// Why a tilemap was left out, if it was for its size or its distance.
    pub refusal: Option<GridError>,
    pub pages: Pages,
    /// The tile of each node, with overrides and obstacles.
    tiles: Paged<NavTile>,
    /// How many tiles that are not plain walls each page has. Its west and south aprons count too,
    /// because its blocks begin there. A page exists while it has any.
    live: Vec<u16>,
    /// How many cells have each tile that is not a plain wall, sorted by tile.
    census: Vec<(NavTile, usize)>,
    /// The neighbours for which each cell may not be left. The directions are those of the cells'
    /// own coordinates and not of the lattice, so they mean the same on every map type.
    pub blocked_edges: HashMap<NavCell, u8>,
    /// The keys of the pages that have had such a cell in them or beside them.
    pub walled: HashSet<IVec3>,
    /// How many edges can be crossed in one direction only.
    pub ledges: usize,
    pub links: Links,
}

impl Default for Cells {
    fn default() -> Self {
        Self {
            extent: Bounds::EMPTY,
            bounds: Bounds::EMPTY,
            refusal: None,
            pages: Pages::default(),
            tiles: Paged::new(NavTile::BLOCKED),
            live: Vec::new(),
            census: Vec::new(),
            blocked_edges: HashMap::new(),
            walled: HashSet::new(),
            ledges: 0,
            links: Links::default(),
        }
    }
}

impl Cells {
    #[inline]
    pub(crate) fn tile(&self, pos: LatticePos) -> NavTile {
        self.pages.node(pos).map_or(NavTile::BLOCKED, |node| self.tile_of(node))
    }

    #[inline]
    pub(crate) fn tile_of(&self, node: u32) -> NavTile {
        *self.tiles.get(node)
    }

    pub(crate) fn census(&self) -> &[(NavTile, usize)] {
        &self.census
    }

    /// The position and the tile of each cell that is not a plain wall.
    pub(crate) fn tiles(&self) -> impl Iterator<Item = (LatticePos, NavTile)> {
        let nodes = self.pages.iter().flat_map(Pages::nodes_of);
        let live = nodes.filter(|&node| self.tile_of(node) != NavTile::BLOCKED);
        live.map(|node| (self.pages.pos(node), self.tile_of(node)))
    }

    /// Gives `visit` pieces of the rows of a box, each with its offset from `min`. It leaves out
    /// some that are all wall.
    #[inline]
    pub(super) fn read(
        &self,
        min: LatticePos,
        size: IVec2,
        mut visit: impl FnMut(IVec2, &[NavTile]),
    ) {
        let bounds = Bounds { min: min.point(), max: min.offset(size - 1).point() };
        for (slot, area) in self.pages.within(bounds) {
            let Some(tiles) = self.tiles.page(slot) else { continue };
            for y in area.min.y..=area.max.y {
                let row = &tiles[y as usize * ROW..][area.min.x as usize..=area.max.x as usize];
                visit(self.pages.corner(slot).at + area.min.with_y(y) - min.at, row);
            }
        }
    }

    /// The slot of the page with `key`, which is added if it does not exist.
    pub(crate) fn add_page(&mut self, key: IVec3) -> u32 {
        self.pages.slot(key).unwrap_or_else(|| {
            let slot = self.pages.add(key);
            self.live.resize(self.pages.slot_count(), 0);
            slot
        })
    }

    /// Puts `tile` on `node`. It lists in `emptied` the pages that this leaves with only walls.
    #[inline(always)]
    pub(crate) fn set(&mut self, node: u32, tile: NavTile, emptied: &mut Vec<u32>) {
        let slot = slot_of(node);
        let old = core::mem::replace(&mut self.tiles.page_mut(slot)[index_of(node)], tile);
        let by = i16::from(self.count(tile, 1)) - i16::from(self.count(old, -1));
        if by == 0 {
            return;
        }
        self.enliven(slot, by, emptied);
        let is_last = spot_of(node).cmpeq(IVec2::splat(SIDE));
        if is_last.any() {
            for step in STEPS[..3].iter().filter(|step| (step.cmpeq(IVec2::ZERO) | is_last).all()) {
                let beside = self.add_page(self.pages.key_of(slot) + step.extend(0));
                self.enliven(beside, by, emptied);
            }
        }
    }

    #[inline(always)]
    fn enliven(&mut self, slot: u32, by: i16, emptied: &mut Vec<u32>) {
        let live = &mut self.live[slot as usize];
        *live = live.wrapping_add_signed(by);
        if *live == 0 {
            emptied.push(slot);
        }
    }

    /// Adds to the count of `tile`, and says whether it is one that is counted.
    #[inline(always)]
    fn count(&mut self, tile: NavTile, by: isize) -> bool {
        if tile == NavTile::BLOCKED {
            return false;
        }
        let order = |tile: NavTile| u16::from(tile.kind) << 8 | u16::from(tile.cost);
        match self.census.binary_search_by_key(&order(tile), |entry| order(entry.0)) {
            Ok(at) => self.census[at].1 = self.census[at].1.wrapping_add_signed(by),
            Err(at) => self.census.insert(at, (tile, 1)),
        }
        true
    }

    /// Whether a page exists and has only walls.
    pub(crate) fn is_empty(&self, slot: u32) -> bool {
        self.pages.exists(slot) && self.live[slot as usize] == 0
    }

    pub(crate) fn remove_page(&mut self, slot: u32) {
        self.pages.remove(slot);
        self.tiles.forget(slot);
    }

    /// Makes `extent` the box around the map. Shears are monotone, so its corners bound its positions.
    pub(crate) fn set_extent(&mut self, tiling: Tiling, extent: Bounds) {
        self.extent = extent;
        self.bounds = extent.mapped(|cell| tiling.pos(NavCell::at(cell)).point());
    }

    /// Notes that a thin wall or a ledge has been put on an edge of `pos`.
    pub(crate) fn note_wall(&mut self, pos: LatticePos) {
        let (key, reach) = (Pages::key(pos), IVec3::new(1, 1, 0));
        self.walled.extend(Bounds { min: key - reach, max: key.saturating_add(reach) }.points());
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
