//! Exact, fast pathfinding and moving agents for `bevy_ecs_tilemap` maps that keep changing.
//!
//! # Three lines
//!
//! ```
//! use bevy::prelude::*;
//! use bevy_tilenav::prelude::*;
//!
//! # let mut app = App::new();
//! app.add_plugins(TileNavPlugin::default());
//!
//! fn setup(mut commands: Commands, tilemap: Entity, player: Entity) {
//!     // Texture 1 is a wall, and texture 2 is mud.
//!     commands.entity(tilemap).insert(NavLayer::terrain().block([1]).cost([2], 4));
//!     commands.spawn((NavAgent::new(60.0), PathRequest::to(player)));
//! }
//! ```
//!
//! # In order
//!
//! 1. **The map.** [`NavLayer`] makes tilemaps navigable, and the [`NavGrid`] follows them.
//!    [`NavTile`], [`NavObstacle`], [`NavLink`], [`NavEdge`] and [`NavFloor`] add to it.
//!    `NavMap` reads a whole Tiled or `LDtk` map, and a [`NavSpace`] is another grid beside the first.
//! 2. **Asking.** A [`PathRequest`] on an entity gets a [`NavPath`] and a [`NavStatus`], and fires
//!    [`PathFound`] or [`PathFailed`]. [`NavGrid::find_path`] answers at once.
//! 3. **Walking.** A [`NavAgent`] follows its request and fires [`Arrived`]. [`NavSolid`] and
//!    [`NavSeparation`] keep agents apart. [`NavSnapshot`] copies their state for rollback.
//! 4. **Kinds of unit.** A [`NavProfile`] says what a unit may enter, and how big it is.
//!    [`NavGrid::for_profile`] shows the grid as that unit sees it.
//! 5. **Other questions.** [`NavGrid::range`], [`NavGrid::would_block`],
//!    [`NavGrid::line_of_sight`] and [`NavField`].
//! 6. **Tuning.** The default search is the cheapest path by the fastest means. [`Algorithm`] and
//!    [`Heuristic`] name others, [`NavSettings`] holds the frame budget, and
//!    [`NavDiagnosticsPlugin`] measures it.
//!
//! The `docs` folder of the package has the manual, and a FAQ by symptom.
//!
//! # Cargo features
//!
//! | Feature | Adds |
//! |---|---|
//! | `debug` (default) | `NavDebugPlugin`, which draws the grid and the paths with gizmos |
//! | `serde` | Saving and loading of the grid, requests and components |
//! | `tiled` | `NavMap`, which reads walls and costs from a Tiled map of `bevy_ecs_tiled` |
//! | `ldtk` | `NavMap`, which reads them from an `LDtk` project of `bevy_ecs_ldtk` |
//! | `tilemap_chunk` | [`NavLayer`] on Bevy's own `TilemapChunk` |

mod agent;
mod calls;
mod crowd;
#[cfg(feature = "debug")]
mod debug;
mod diagnostics;
mod editors;
#[cfg(feature = "serde")]
mod format;
mod geometry;
mod grid;
mod map;
mod movement;
mod orders;
mod plugin;
mod search;
mod settings;
mod snapshot;
mod spaces;
mod tilemap;

#[cfg(feature = "debug")]
pub use self::debug::{NavDebug, NavDebugPlugin};
#[cfg(any(feature = "tiled", feature = "ldtk"))]
pub use self::editors::{MapKey, NavMap};
pub use self::{
    agent::{NavAgent, NavSolid},
    calls::{NavReplanner, NavSearch, SearchNode},
    crowd::NavSeparation,
    diagnostics::NavDiagnosticsPlugin,
    geometry::{Moves, NavCell},
    grid::{NavEdge, NavField, NavGrid, NavRange, ProfileGrid},
    map::{GridError, NavProfile, NavTile},
    movement::{Arrived, CellEntered, Waiting},
    orders::{NavPlace, NavStatus, PathFailed, PathFound, PathRequest},
    plugin::{NavSystems, TileNavPlugin},
    search::{Algorithm, CustomHeuristic, Heuristic, NavPath, PathError},
    settings::NavSettings,
    snapshot::NavSnapshot,
    spaces::{InNavSpace, NavFloor, NavSpace, NavSpaceMembers},
    tilemap::{NavLayer, NavLink, NavObstacle},
};

/// What a game usually needs.
pub mod prelude {
    #[cfg(any(feature = "tiled", feature = "ldtk"))]
    pub use crate::NavMap;
    pub use crate::{
        Algorithm, Arrived, CellEntered, Heuristic, InNavSpace, Moves, NavAgent, NavCell,
        NavDiagnosticsPlugin, NavEdge, NavField, NavFloor, NavGrid, NavLayer, NavLink, NavObstacle,
        NavPath, NavProfile, NavRange, NavReplanner, NavSeparation, NavSettings, NavSnapshot,
        NavSolid, NavSpace, NavStatus, NavSystems, NavTile, PathError, PathFailed, PathFound,
        PathRequest, TileNavPlugin, Waiting,
    };
    #[cfg(feature = "debug")]
    pub use crate::{NavDebug, NavDebugPlugin};
}

/// Compiles the code in the manual.
#[cfg(doctest)]
mod manual {
    macro_rules! pages {
        ($($name:ident $path:literal),*) => {$(
            #[doc = include_str!($path)]
            struct $name;
        )*};
    }

    pages!(Readme "../README.md", Maps "../docs/maps.md", Editors "../docs/editors.md", Requests "../docs/requests.md", Agents "../docs/agents.md", Algorithms "../docs/algorithms.md");
}
