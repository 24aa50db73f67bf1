//! Carries a change from the cells to every profile map.

use std::{collections::BTreeMap, sync::Arc};

use bevy::{
    math::IVec3,
    platform::collections::{HashMap, hash_map::Entry},
};

use super::NavGrid;
use crate::{
    geometry::{Bounds, LatticePos, NavCell, Tiling},
    map::{CellStore, Cells, GridError, NavTile, Override, Pages},
    search::ProfileMaps,
};

/// Some changes to tiles and edges, which the profile maps take in together.
pub(crate) struct Edit<'a> {
    tiling: Tiling,
    cells: &'a mut Cells,
    overrides: &'a mut HashMap<NavCell, Override>,
    maps: &'a mut ProfileMaps,
    /// The box of what has changed in each page. That of the last page is kept apart, for speed.
    edited: BTreeMap<[i32; 3], Bounds>,
    last: Option<(IVec3, Bounds)>,
    /// The slots of the pages that may have only walls left.
    emptied: Vec<u32>,
}

impl Edit<'_> {
    /// Makes room for `count` overrides at once.
    pub(super) fn reserve(&mut self, count: usize) {
        self.overrides.reserve(count.saturating_sub(self.overrides.len()).min(1 << 20));
    }

    /// Changes what lies over `cell`.
    #[inline]
    pub(crate) fn change_override(&mut self, cell: NavCell, change: impl FnOnce(&mut Override)) {
        let under = self.cells.tile(self.tiling.pos(cell));
        let bare = Override { under, by_hand: None, obstacles: 0 };
        let mut entry = match self.overrides.entry(cell) {
            Entry::Occupied(entry) => entry,
            Entry::Vacant(entry) => entry.insert_entry(bare),
        };
        change(entry.get_mut());
        let over = *entry.get();
        if over.by_hand.is_none() && over.obstacles == 0 {
            entry.remove();
        }
        self.show(cell, over.tile());
    }

    /// Sets the tile that the tilemap gives for `cell`.
    #[inline(always)]
    pub(crate) fn lay(&mut self, cell: NavCell, tile: NavTile) {
        let over = if self.overrides.is_empty() { None } else { self.overrides.get_mut(&cell) };
        let shown = over.map_or(tile, |over| {
            over.under = tile;
            over.tile()
        });
        self.show(cell, shown);
    }

    /// Sets whether each of the two cells of an edge may be left in the direction of the other.
    pub(super) fn bar(&mut self, sides: [(NavCell, usize, bool); 2]) {
        let was = sides.map(|(cell, dir, is_barred)| {
            self.touch(self.tiling.pos(cell));
            let old = self.cells.blocked_edges.remove(&cell).unwrap_or(0);
            let new = old & !(1 << dir) | u8::from(is_barred) << dir;
            if new != 0 {
                self.cells.blocked_edges.insert(cell, new);
                self.cells.note_wall(self.tiling.pos(cell));
            }
            old >> dir & 1 == 1
        });
        self.cells.ledges += usize::from(sides[0].2 != sides[1].2);
        self.cells.ledges -= usize::from(was[0] != was[1]);
    }

    #[cfg(feature = "serde")]
    pub(super) fn page_count(&self) -> usize {
        self.cells.pages.len()
    }

    #[inline(always)]
    fn show(&mut self, cell: NavCell, tile: NavTile) {
        let tile = if self.cells.extent.holds(cell) { tile } else { NavTile::BLOCKED };
        let pos = self.tiling.pos(cell);
        let node = self.cells.pages.node(pos);
        if node.map_or(NavTile::BLOCKED, |node| self.cells.tile_of(node)) != tile {
            let node = node.unwrap_or_else(|| self.add_page(pos));
            self.touch(pos);
            self.cells.set(node, tile, &mut self.emptied);
        }
    }

    /// Adds the page of `pos`, and returns its node.
    #[cold]
    fn add_page(&mut self, pos: LatticePos) -> u32 {
        if self.cells.pages.len() == 0 {
            // There is nothing to keep, and a new profile map reads only the pages that it needs.
            self.maps.clear();
        }
        let key = Pages::key(pos);
        Pages::node_at(self.cells.add_page(key), pos.at - Pages::corner_of(key).at)
    }

    /// Notes that `pos` is about to change.
    #[inline(always)]
    fn touch(&mut self, pos: LatticePos) {
        let (key, own) = (Pages::key(pos), Bounds { min: pos.point(), max: pos.point() });
        match &mut self.last {
            Some((last, bounds)) if *last == key => *bounds = bounds.union(own),
            _ => self.turn_to(key, own),
        }
    }

    fn turn_to(&mut self, key: IVec3, own: Bounds) {
        if self.maps.iter().next().is_none() {
            self.last = Some((key, own));
            return;
        }
        self.edited.extend(self.last.map(|(key, bounds)| (key.to_array(), bounds)));
        let before = self.edited.remove(&key.to_array()).unwrap_or_else(|| {
            self.maps.iter_mut().for_each(|map| map.graph.prepare_change(self.cells, key));
            own
        });
        self.last = Some((key, before.union(own)));
    }
}

impl NavGrid {
    /// Lets `change` have the cells to itself. The profile maps must then be told what it did.
    pub(crate) fn change_cells<T>(
        &mut self,
        change: impl FnOnce(&mut CellStore, &mut ProfileMaps) -> T,
    ) -> T {
        self.maps.iter_mut().for_each(|map| map.graph.detach());
        let result = change(&mut self.store, &mut self.maps);
        self.maps.iter_mut().for_each(|map| map.graph.attach(&self.store.cells));
        result
    }

    /// Makes some changes, and then brings every profile map up to date.
    pub(crate) fn edit<T>(&mut self, changes: impl FnOnce(&mut Edit) -> T) -> T {
        let (result, edited, mut emptied) = self.change_cells(|store, maps| {
            let page_count = store.cells.pages.len();
            let mut edit = Edit {
                tiling: store.layout.tiling,
                cells: Arc::make_mut(&mut store.cells),
                overrides: &mut store.overrides,
                maps,
                edited: BTreeMap::new(),
                last: None,
                emptied: Vec::new(),
            };
            let result = changes(&mut edit);
            let Edit { edited, last, emptied, .. } = edit;
            if store.cells.pages.len() != page_count {
                store.place_links();
            }
            let edited: Vec<_> = edited.into_values().chain(last.map(|last| last.1)).collect();
            (result, edited, emptied)
        });
        if !edited.is_empty() {
            self.maps.refresh(&edited);
        }
        emptied.retain(|&slot| self.store.cells.is_empty(slot));
        if !emptied.is_empty() {
            emptied.sort_unstable();
            emptied.dedup();
            self.change_cells(|store, maps| {
                for slot in emptied {
                    Arc::make_mut(&mut store.cells).remove_page(slot);
                    maps.forget(slot);
                }
                store.place_links();
            });
        }
        result
    }

    /// Notes why a tilemap has been left out, so that requests can fail with that cause.
    pub(crate) fn set_refusal(&mut self, refusal: Option<GridError>) {
        self.change_cells(|store, _| Arc::make_mut(&mut store.cells).refusal = refusal);
    }

    /// Makes `extent` the box around the map. Cells keep their tiles.
    pub(crate) fn reshape(&mut self, tiling: Tiling, extent: Bounds) {
        if tiling.map_type != self.layout().tiling.map_type {
            self.retile(tiling);
        }
        if self.store.cells.extent != extent {
            let mut covered: Vec<NavCell> = self.store.overrides.keys().copied().collect();
            covered.sort_unstable();
            self.edit(|edit| {
                edit.cells.set_extent(tiling, extent);
                for cell in covered {
                    edit.change_override(cell, |_| {});
                }
            });
        }
    }

    /// Moves every cell to where it lies on another type of map.
    fn retile(&mut self, tiling: Tiling) {
        self.maps.clear();
        let old = core::mem::take(&mut self.store.cells);
        let old_tiling = core::mem::replace(&mut self.store.layout.tiling, tiling);
        self.edit(|edit| {
            edit.cells.set_extent(tiling, old.extent);
            (edit.cells.blocked_edges, edit.cells.ledges) = (old.blocked_edges.clone(), old.ledges);
            old.blocked_edges.keys().for_each(|&cell| edit.cells.note_wall(tiling.pos(cell)));
            old.tiles().for_each(|(pos, tile)| edit.show(old_tiling.cell(pos), tile));
        });
    }

    /// Boxes of cells that between them hold every tile that is not a plain wall, under overrides too.
    pub(crate) fn loaded_boxes(&self) -> impl Iterator<Item = Bounds> {
        let (cells, tiling) = (&self.store.cells, self.layout().tiling);
        let to_cell = move |point| tiling.cell(LatticePos::of(point)).point();
        let pages = cells.pages.iter().map(move |slot| cells.pages.bounds(slot).mapped(to_cell));
        let covered = self.store.overrides.keys().filter(|&&cell| self.store.node(cell).is_none());
        let boxes = pages.chain(covered.map(|cell| Bounds::around([cell.point()])));
        boxes.map(|cells| cells.intersection(self.store.cells.extent))
    }
}
