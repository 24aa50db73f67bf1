//! `NavGrid`, its edits, and the questions that it answers at once. Nothing here runs in the ECS.

mod ascii;
mod change;
mod edit;
mod field;
mod profile_grid;
mod range;
#[cfg(feature = "serde")]
mod save;
mod sight;
#[cfg(test)]
mod tests;
mod way_out;

use bevy::{math::Affine2, prelude::*, tasks::ComputeTaskPool};
use bevy_ecs_tilemap::map::TilemapType;

pub use self::{edit::NavEdge, field::NavField, profile_grid::ProfileGrid, range::NavRange};
use crate::{
    geometry::{Bounds, Frame, Layout, Moves, NavCell, STEPS, Tiling, directions},
    map::{CellStore, GridError, MAX_CELLS, NavProfile, NavTile, check_size, unique_id},
    search::{Algorithm, NavPath, PathError, Pool, ProfileMap, ProfileMaps},
};

/// The cells, their place in the world, and the questions that can be asked of them.
///
/// The plugin keeps this resource in step with every tilemap that has a
/// [`NavLayer`](crate::NavLayer). It is also a plain value that needs no `App`:
///
/// ```
/// # use bevy_tilenav::prelude::*;
/// let mut grid = NavGrid::from_ascii(
///     "....
///      .##.
///      ....",
/// )?;
/// grid.set((1, 0), NavTile::cost(9));
/// let path = grid.find_path((0, 0), (3, 0))?;
/// assert_eq!(grid.to_ascii([&path]), "****\n*##*\nS9.G\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Resource, Debug)]
pub struct NavGrid {
    pub(crate) store: CellStore,
    pub(crate) maps: ProfileMaps,
    pub(crate) pool: Pool,
    table_limit: usize,
    /// Tells this grid from one that replaces it.
    pub(crate) identity: u64,
}

impl Default for NavGrid {
    /// A grid with no cells.
    fn default() -> Self {
        Self {
            store: CellStore::default(),
            maps: ProfileMaps::default(),
            pool: Pool::default(),
            table_limit: 512 << 20,
            identity: unique_id(),
        }
    }
}

impl Clone for NavGrid {
    /// Copies the cells. The copy builds its own tables.
    fn clone(&self) -> Self {
        Self { store: self.store.clone(), table_limit: self.table_limit, ..default() }
    }
}

/// How many threads may search at once: Bevy's compute pool, and the one that waits for it.
pub(crate) fn threads() -> usize {
    ComputeTaskPool::try_get().map_or(0, |pool| pool.thread_num()) + 1
}

impl NavGrid {
    /// Open floor, `width` by `height` cells of one world unit, with cell (0, 0) on the origin.
    ///
    /// # Errors
    /// If it is [too large](GridError::TooLarge).
    pub fn new(width: u32, height: u32) -> Result<Self, GridError> {
        Self::from_fn(UVec3::new(width, height, 1), |_| NavTile::OPEN)
    }

    /// As [`new`](Self::new), with `size.z` floors and the tile that `tile` gives for each cell.
    ///
    /// # Errors
    /// If it is [too large](GridError::TooLarge).
    pub fn from_fn(
        size: UVec3,
        mut tile: impl FnMut(NavCell) -> NavTile,
    ) -> Result<Self, GridError> {
        let max = size.min(UVec3::splat(1 << 30)).as_ivec3() - 1;
        let (mut grid, extent) = (Self::default(), Bounds { min: IVec3::ZERO, max });
        if check_size(extent)? > MAX_CELLS {
            return Err(GridError::TooLarge);
        }
        grid.reshape(Tiling::default(), extent);
        grid.edit(|edit| extent.cells().for_each(|cell| edit.lay(cell, tile(cell))));
        Ok(grid)
    }

    /// The same grid with other moves.
    #[must_use]
    pub fn with_moves(mut self, moves: Moves) -> Self {
        self.set_moves(moves);
        self
    }

    /// The same cells, laid out as a tilemap of `map_type` would be: `pitch` apart, with the
    /// centre of cell (0, 0) on `origin`.
    ///
    /// # Errors
    /// If the pitch or the origin is not usable.
    pub fn with_layout(
        mut self,
        map_type: TilemapType,
        pitch: Vec2,
        origin: Vec2,
    ) -> Result<Self, GridError> {
        let tiling = Tiling { map_type, ..self.layout().tiling };
        let base = Frame::new(Affine2::from_mat2_translation(tiling.axes(pitch), origin));
        self.reshape(tiling, self.store.cells.extent);
        self.store.layout =
            Layout { tiling, base: base.ok_or(GridError::BadGeometry)?, floors: Vec::new() };
        Ok(self)
    }

    /// The moves allowed on square and isometric maps.
    pub fn moves(&self) -> Moves {
        self.layout().tiling.moves
    }

    /// Changes the [`moves`](Self::moves). Every kept path is checked again.
    pub fn set_moves(&mut self, moves: Moves) {
        if core::mem::replace(&mut self.store.layout.tiling.moves, moves) != moves {
            self.maps.clear();
        }
    }

    /// The type of tilemap that its cells are laid out as.
    pub fn map_type(&self) -> TilemapType {
        self.layout().tiling.map_type
    }

    /// Whether there is no map.
    pub fn is_empty(&self) -> bool {
        self.store.cells.extent.is_empty()
    }

    /// Whether requests need not wait for a map, because there is one or it has been refused.
    pub(crate) fn is_settled(&self) -> bool {
        !self.is_empty() || self.store.cells.refusal.is_some()
    }

    /// Every cell of the box around the map, row by row.
    pub fn cells(&self) -> impl Iterator<Item = NavCell> + use<> {
        self.store.cells.extent.cells()
    }

    /// The tile on `cell`, with overrides and obstacles. Cells outside the map are blocked.
    #[inline]
    pub fn tile(&self, cell: impl Into<NavCell>) -> NavTile {
        self.store.cells.tile(self.layout().tiling.pos(cell.into()))
    }

    /// Whether a unit with the default profile may stand on `cell`.
    pub fn is_open(&self, cell: impl Into<NavCell>) -> bool {
        self.tile(cell).is_open()
    }

    /// The cell on floor 0 under a world point, if the map has one.
    pub fn cell_at(&self, point: Vec2) -> Option<NavCell> {
        self.cell_on_floor(point, 0)
    }

    /// The cell on `floor` under a world point, if the map has one.
    pub fn cell_on_floor(&self, point: Vec2, floor: i32) -> Option<NavCell> {
        let cell = self.layout().tiling.cell(self.layout().pos_at(point, floor, 1)?);
        self.store.cells.extent.holds(cell).then_some(cell)
    }

    /// The world point at the centre of `cell`.
    pub fn center(&self, cell: impl Into<NavCell>) -> Vec2 {
        self.layout().point(self.layout().tiling.pos(cell.into()), 1)
    }

    /// The world points at the four or six corners of `cell`, in order round it.
    pub fn corners(&self, cell: impl Into<NavCell>) -> impl Iterator<Item = Vec2> + Clone {
        let pos = self.layout().tiling.pos(cell.into());
        let (frame, corners) =
            (self.layout().frame(pos.floor), self.layout().tiling.lattice().corners());
        corners
            .iter()
            .map(move |&corner| frame.to_world.transform_point2(pos.at.as_vec2() + corner))
    }

    /// The four or six cells that share an edge with `cell`, open or not.
    pub fn neighbours(&self, cell: impl Into<NavCell>) -> impl Iterator<Item = NavCell> {
        let tiling = self.layout().tiling;
        let pos = tiling.pos(cell.into());
        directions(tiling.lattice().edges()).map(move |dir| tiling.cell(pos.offset(STEPS[dir])))
    }

    /// Builds every table now, for a loading screen: those of the default profile, and of each
    /// profile and algorithm that has been asked for.
    ///
    /// Paths are as cheap without it. The plugin builds the same tables in slices, once searches
    /// have cost enough to repay them.
    pub fn build_tables(&mut self) {
        self.default_map();
        self.maps.upkeep(None, self.table_limit);
    }

    /// As [`build_tables`](Self::build_tables), with those that [`Algorithm::Hierarchical`] uses for
    /// `profile`, which a map that suits jumps does not get otherwise.
    ///
    /// # Errors
    /// If the grid cannot serve the profile.
    pub fn build_hierarchy(&mut self, profile: &NavProfile) -> Result<(), PathError> {
        self.profile_map(profile)?.ask_for(Algorithm::Hierarchical);
        self.build_tables();
        Ok(())
    }

    /// Builds and mends tables for up to about `budget` work, if searches have cost enough to
    /// repay it, and returns the work done. The plugin calls this on each frame; the owner of a
    /// plain grid may.
    pub fn upkeep(&mut self, budget: u64) -> u64 {
        self.upkeep_beside(0, budget)
    }

    /// As [`upkeep`](Self::upkeep), where fields take `bytes` of the room for new tables.
    pub(crate) fn upkeep_beside(&mut self, bytes: usize, budget: u64) -> u64 {
        let cap =
            self.table_limit.saturating_sub(bytes).max(self.table_bytes().min(self.table_limit));
        self.maps.upkeep(Some(budget), cap)
    }

    /// The bytes that tables take now.
    pub fn table_bytes(&self) -> usize {
        self.maps.table_bytes()
    }

    /// Caps the bytes that the tables of all profiles may take. The default is 512 MiB. A map
    /// that would pass it gets fewer of them.
    pub fn set_table_limit(&mut self, bytes: usize) {
        self.table_limit = bytes;
        self.upkeep(0);
    }

    /// The cap that [`set_table_limit`](Self::set_table_limit) sets.
    pub fn table_limit(&self) -> usize {
        self.table_limit
    }

    #[inline]
    pub(crate) fn layout(&self) -> &Layout {
        &self.store.layout
    }

    #[inline]
    pub(crate) fn profile_map(&self, profile: &NavProfile) -> Result<&ProfileMap, PathError> {
        self.maps.get(&self.store, profile)
    }

    #[inline]
    pub(crate) fn map_for(&self, profile: Option<&NavProfile>) -> Result<&ProfileMap, PathError> {
        profile.map_or_else(|| Ok(self.default_map()), |profile| self.profile_map(profile))
    }

    /// A copy that has its tables too, and that the plugin takes for the same grid.
    pub(crate) fn exact_copy(&self) -> Self {
        Self { maps: self.maps.clone(), identity: self.identity, ..self.clone() }
    }

    pub(crate) fn default_map(&self) -> &ProfileMap {
        self.maps.standard(&self.store)
    }
}

impl NavPath {
    /// The [`waypoints`](Self::waypoints) as world points.
    pub fn points(&self, grid: &NavGrid) -> impl ExactSizeIterator<Item = Vec2> {
        self.turns.iter().map(|turn| grid.layout().point(turn.pos, self.size))
    }
}
