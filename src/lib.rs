//! x

mod agent;
#[cfg(feature = "debug")]
mod debug;
mod diagnostics;
#[cfg(feature = "serde")]
mod format;
mod grid;
mod plan;
mod plugin;
mod query;
mod request;
mod search;
mod sync;
mod tables;

#[cfg(feature = "debug")]
pub use self::debug::{NavDebug, NavDebugPlugin};
pub use self::{
    agent::{Arrived, CellEntered, NavAgent, NavSeparation, NavSolid, Waiting},
    diagnostics::NavDiagnosticsPlugin,
    grid::{GridError, Moves, NavCell, NavEdge, NavGrid, NavProfile, NavTile},
    plan::{NavStatus, PathFailed, PathFound},
    plugin::{NavSettings, NavSystems, TileNavPlugin},
    query::{NavField, NavRange, NavReplanner, NavSearch, SearchNode},
    request::{NavPlace, PathRequest},
    search::{Algorithm, CustomHeuristic, Heuristic, NavPath, PathError},
    sync::{NavFloor, NavLayer, NavLink, NavObstacle},
};

/// What a game usually needs.
pub mod prelude {
    pub use crate::{
        Algorithm, Arrived, CellEntered, Heuristic, Moves, NavAgent, NavCell, NavDiagnosticsPlugin,
        NavEdge, NavField, NavFloor, NavGrid, NavLayer, NavLink, NavObstacle, NavPath, NavProfile,
        NavRange, NavReplanner, NavSeparation, NavSettings, NavSolid, NavStatus, NavSystems,
        NavTile, PathError, PathFailed, PathFound, PathRequest, TileNavPlugin, Waiting,
    };
    #[cfg(feature = "debug")]
    pub use crate::{NavDebug, NavDebugPlugin};
}
