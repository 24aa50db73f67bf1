//! Changes to the cells.

use std::sync::Arc;

use bevy::reflect::Reflect;

use super::NavGrid;
use crate::{
    geometry::{NavCell, STRAIGHT, direction},
    map::{GridError, Link, NavTile},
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
        let tiles = tiles.into_iter();
        self.edit(|edit| {
            edit.reserve(tiles.size_hint().0);
            for (cell, tile) in tiles {
                edit.change_override(cell, |over| over.by_hand = Some(tile));
            }
        });
    }

    /// Removes the override on `cell`.
    pub fn reset(&mut self, cell: impl Into<NavCell>) {
        self.edit(|edit| edit.change_override(cell.into(), |over| over.by_hand = None));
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
        let is_blocked = |from, to| self.store.cells.blocked_from(from).any(|cell| cell == to);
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
        let sides = [(from, dir, edge == NavEdge::Wall), (to, dir ^ 4, edge != NavEdge::Open)];
        self.edit(|edit| edit.bar(sides));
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
            self.change_cells(|store, _| {
                Arc::make_mut(&mut store.cells).links.set(from, to, length);
            });
            self.maps.relink([from, to], length.is_some());
        }
    }
}
