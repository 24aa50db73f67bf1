//! Changes to the cells.

use bevy::reflect::Reflect;

use super::NavGrid;
use crate::{
    geometry::{Bounds, LatticePos, NavCell, STRAIGHT, Tiling, direction},
    map::{GridError, Link, NavTile, Override, Shape},
};

/// What stands on the edge between two cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
pub enum NavEdge {
    /// Nothing.
    #[default]
    Open,
    /// A thin wall.
    Wall,
    /// A ledge, which can be crossed from the first cell to the second but not back.
    OneWay,
}

impl NavGrid {
    /// Overrides the tile on `cell`. The override beats the tilemap and outlives it, until
    /// [`reset`](Self::reset). Outside the map it waits for the map to grow.
    pub fn set(&mut self, cell: impl Into<NavCell>, tile: NavTile) {
        self.set_many([(cell.into(), tile)]);
    }

    /// As [`set`](Self::set), but mends the tables once for all the cells.
    pub fn set_many(&mut self, tiles: impl IntoIterator<Item = (NavCell, NavTile)>) {
        for (cell, tile) in tiles {
            self.change_override(cell, |over| over.by_hand = Some(tile));
        }
        self.commit();
    }

    /// Removes the override on `cell`.
    pub fn reset(&mut self, cell: impl Into<NavCell>) {
        self.change_override(cell.into(), |over| over.by_hand = None);
        self.commit();
    }

    /// Puts a thin wall or a ledge between two cells, or takes it away. Like an override, it may
    /// be set before there is a map, and outlives the tilemap.
    ///
    /// # Errors
    /// If the cells share no edge. While the grid is empty its map type is not known, so any two
    /// cells that touch are accepted.
    pub fn set_edge(
        &mut self,
        from: impl Into<NavCell>,
        to: impl Into<NavCell>,
        edge: NavEdge,
    ) -> Result<(), GridError> {
        let (from, to) = (from.into(), to.into());
        if !self.is_empty() && self.layout().tiling.edge(from, to).is_none() {
            return Err(GridError::NotNeighbours(from, to));
        }
        self.store_edge(from, to, edge)
    }

    /// The override on `cell`, if it has one.
    pub fn get_override(&self, cell: impl Into<NavCell>) -> Option<NavTile> {
        self.store.overrides.get(&cell.into())?.by_hand
    }

    /// What a unit meets when it steps from one cell to the other. A ledge is a wall from below.
    pub fn edge(&self, from: impl Into<NavCell>, to: impl Into<NavCell>) -> NavEdge {
        let (from, to) = (from.into(), to.into());
        let is_blocked = |from, to| self.store.blocked_from(from).any(|cell| cell == to);
        match (is_blocked(from, to), is_blocked(to, from)) {
            (true, _) => NavEdge::Wall,
            (false, true) => NavEdge::OneWay,
            (false, false) => NavEdge::Open,
        }
    }

    /// Every link as its two ends and its length, whether a call or an entity made it.
    pub fn links(&self) -> impl Iterator<Item = (NavCell, NavCell, u16)> {
        let links = self.store.links.iter();
        links.filter_map(|(&(from, to), link)| Some((from, to, (link.length()? / STRAIGHT) as u16)))
    }

    /// As [`set_edge`](Self::set_edge), for cells that share an edge on any map type.
    pub(super) fn store_edge(
        &mut self,
        from: NavCell,
        to: NavCell,
        edge: NavEdge,
    ) -> Result<(), GridError> {
        let step = to.x.checked_sub(from.x).zip(to.y.checked_sub(from.y));
        let dir = step
            .filter(|&(x, y)| from.floor == to.floor && x.unsigned_abs().max(y.unsigned_abs()) == 1)
            .and_then(|step| direction(step.into()))
            .ok_or(GridError::NotNeighbours(from, to))?;
        let mut was = [false; 2];
        let sides = [(from, dir, edge == NavEdge::Wall), (to, dir ^ 4, edge != NavEdge::Open)];
        for (was, (cell, dir, barred)) in was.iter_mut().zip(sides) {
            let blocked_edges = self.store.blocked_edges.remove(&cell).unwrap_or(0);
            *was = blocked_edges >> dir & 1 == 1;
            let blocked_edges = blocked_edges & !(1 << dir) | u8::from(barred) << dir;
            self.store.blocked_edges.extend((blocked_edges != 0).then_some((cell, blocked_edges)));
        }
        self.store.ledges += usize::from(edge == NavEdge::OneWay);
        self.store.ledges -= usize::from(was[0] != was[1]);
        let tiling = self.layout().tiling;
        self.dirty.extend([from, to].map(|cell| tiling.pos(cell)));
        self.commit();
        Ok(())
    }

    /// Links one cell to any other, in that direction: a teleporter, a stair or a ladder.
    /// Crossing costs what a step of `length` cells onto `to` would.
    /// [`NavLink`](crate::NavLink) does the same from an entity.
    ///
    /// # Errors
    /// If `length` is zero.
    pub fn set_link(
        &mut self,
        from: impl Into<NavCell>,
        to: impl Into<NavCell>,
        length: u16,
    ) -> Result<(), GridError> {
        if length == 0 {
            return Err(GridError::ZeroLength);
        }
        self.change_link(from.into(), to.into(), |link| link.by_hand = Some(length));
        Ok(())
    }

    /// Removes the link that [`set_link`](Self::set_link) made from one cell to another.
    pub fn remove_link(&mut self, from: impl Into<NavCell>, to: impl Into<NavCell>) {
        self.change_link(from.into(), to.into(), |link| link.by_hand = None);
    }

    pub(crate) fn change_link(
        &mut self,
        from: NavCell,
        to: NavCell,
        change: impl FnOnce(&mut Link),
    ) {
        let mut link = self.store.links.remove(&(from, to)).unwrap_or_default();
        let old = link.length();
        change(&mut link);
        let length = link.length();
        self.store.links.extend(length.map(|_| ((from, to), link)));
        if let Some((from, to)) = self.store.node(from).zip(self.store.node(to))
            && old != length
        {
            for map in self.maps.iter_mut() {
                map.set_link(from, to, length);
            }
        }
    }

    /// Changes what lies over `cell`. Needs a [`commit`](Self::commit).
    pub(crate) fn change_override(&mut self, cell: NavCell, change: impl FnOnce(&mut Override)) {
        let bare = Override { under: self.tile(cell), by_hand: None, obstacles: 0 };
        let mut over = self.store.overrides.remove(&cell).unwrap_or(bare);
        change(&mut over);
        if over.by_hand.is_some() || over.obstacles > 0 {
            self.store.overrides.insert(cell, over);
        }
        self.show(cell, over.tile());
    }

    /// Sets the tile that the tilemap gives for `cell`. Needs a [`commit`](Self::commit).
    #[inline]
    pub(crate) fn lay(&mut self, cell: NavCell, tile: NavTile) {
        let shown = self.store.overrides.get_mut(&cell).map_or(tile, |over| {
            over.under = tile;
            over.tile()
        });
        self.show(cell, shown);
    }

    #[inline(always)]
    fn show(&mut self, cell: NavCell, tile: NavTile) {
        let tile = if self.store.extent.holds(cell) { tile } else { NavTile::BLOCKED };
        let pos = self.layout().tiling.pos(cell);
        if let Some(node) = self.store.shape.node(pos)
            && core::mem::replace(&mut self.store.tiles[node as usize], tile) != tile
            && !self.is_overhauled()
        {
            self.dirty.push(pos);
        }
    }

    /// Whether so much has changed that making the profile maps anew beats mending them.
    fn is_overhauled(&self) -> bool {
        self.dirty.len() > 1024.max(self.store.shape.len() / 32)
    }

    /// Brings every profile map up to date.
    pub(crate) fn commit(&mut self) {
        if self.is_overhauled() {
            self.maps.clear();
        }
        let dirty = core::mem::take(&mut self.dirty);
        if !dirty.is_empty() {
            for map in self.maps.iter_mut() {
                map.refresh(&self.store, &dirty);
            }
        }
    }

    /// Makes `extent` the map, and `stored`, which holds it, the cells that there is room for.
    /// Cells keep their tiles. Needs a [`commit`](Self::commit) if the room stays the same.
    pub(crate) fn reshape(
        &mut self,
        tiling: Tiling,
        extent: Bounds,
        stored: Bounds,
    ) -> Result<(), GridError> {
        let shape = shape_for(tiling, stored)?;
        let old = &self.store;
        if tiling.map_type != old.layout.tiling.map_type || shape != old.shape {
            let mut tiles = vec![NavTile::BLOCKED; shape.len()];
            for cell in extent.intersection(old.extent).cells() {
                if let Some(node) = shape.node(tiling.pos(cell)) {
                    tiles[node as usize] = self.tile(cell);
                }
            }
            (self.store.tiles, self.store.shape, self.store.layout.tiling) = (tiles, shape, tiling);
            self.maps.clear();
            self.dirty.clear();
        }
        self.store.stored = stored;
        if core::mem::replace(&mut self.store.extent, extent) != extent {
            let mut covered: Vec<NavCell> = self.store.overrides.keys().copied().collect();
            covered.sort_unstable();
            for cell in covered {
                self.change_override(cell, |_| {});
            }
        }
        Ok(())
    }
}

/// The storage for a box of cells. Shears are monotone, so its corners bound its positions.
pub(crate) fn shape_for(tiling: Tiling, cells: Bounds) -> Result<Shape, GridError> {
    if cells.is_empty() {
        return Ok(Shape::default());
    }
    let Bounds { min, max } = cells;
    let corners = [
        (min.x, min.y, min.z),
        (max.x, min.y, min.z),
        (min.x, max.y, max.z),
        (max.x, max.y, max.z),
    ];
    let places = corners.map(|(x, y, floor)| tiling.pos(NavCell { x, y, floor }));
    Shape::new(Bounds::around(places.map(LatticePos::point)))
}
