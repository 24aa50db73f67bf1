//! D* Lite by direct call.

use crate::{
    grid::NavGrid,
    orders::{NavPlace, PathRequest},
    search::{Algorithm, DStarLite, NavPath, PathError},
};

/// Keeps a [D* Lite](Algorithm::DStarLite) search from one call to the next, and repairs it as
/// the map changes and the start moves. An agent that asks for that algorithm has one already.
///
/// ```
/// # use bevy_tilenav::prelude::*;
/// let mut grid = NavGrid::new(64, 64)?;
/// let mut scout = NavReplanner::default();
/// let first = scout.find_path(&grid, (0, 0), (63, 0))?;
/// grid.set((2, 0), NavTile::BLOCKED);
/// let second = scout.find_path(&grid, (1, 0), (63, 0))?;
/// assert!(first.cells().any(|cell| !grid.is_open(cell)));
/// assert!(second.cells().all(|cell| grid.is_open(cell)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Default)]
pub struct NavReplanner(Option<Box<DStarLite>>);

impl NavReplanner {
    /// As [`NavGrid::find_path`]. Another goal, profile or grid starts the search afresh.
    ///
    /// # Errors
    /// Says why there is no path.
    pub fn find_path(
        &mut self,
        grid: &NavGrid,
        start: impl Into<NavPlace>,
        goal: impl Into<PathRequest>,
    ) -> Result<NavPath, PathError> {
        grid.answer(start.into(), &goal.into().algorithm(Algorithm::DStarLite), &mut self.0)
    }
}
