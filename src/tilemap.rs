//! Keeps each grid in step with its tilemaps, obstacles and links. Observers take notes, and one
//! system does the work.

mod cache;
#[cfg(feature = "tilemap_chunk")]
mod chunk;
mod editor_layer;
mod geometry;
mod layer;
mod layer_cells;
mod link;
mod motion;
mod new_grids;
mod objects;
mod obstacle;
mod paint;
mod tiles;

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;

#[cfg(any(feature = "tiled", feature = "ldtk"))]
pub(crate) use self::editor_layer::{EditorTile, Legend, Paints};
pub(crate) use self::{
    cache::TilemapCache,
    editor_layer::{EditedValue, EditorLayer, EditorObject, Reading},
    geometry::Geometry,
    motion::Motion,
    objects::{Centred, centre_agents},
    obstacle::Obstacles,
    paint::Paint,
};
pub use self::{layer::NavLayer, link::NavLink, obstacle::NavObstacle};
use self::{link::Linked, new_grids::KnownGrids, tiles::Touched};
use crate::{geometry::Moves, grid::NavGrid, map::NavTile, spaces::SpaceId};

/// Adds the resources and the observers. `moves` is for each grid that the default space gets.
pub(crate) fn build(app: &mut App, moves: Option<Moves>) {
    // The game may change the moves of the first grid before the first sync.
    let mut grid = app.world_mut().resource_mut::<NavGrid>();
    moves.into_iter().for_each(|moves| grid.set_moves(moves));
    let identities = [(SpaceId::default(), grid.identity)].into();
    app.register_type::<Centred>()
        .insert_resource(KnownGrids { moves, identities })
        .init_resource::<TilemapCache>()
        .init_resource::<Touched>()
        .init_resource::<Obstacles>()
        .init_resource::<Linked>()
        .add_observer(
            tiles::note::<Remove, (TilePos, TilemapId, TileTextureIndex, NavTile, EditorObject)>,
        )
        .add_observer(tiles::note::<Insert, (NavTile, EditedValue)>)
        .add_observer(tiles::note_toggled)
        .add_observer(objects::note_agent::<Add>)
        .add_observer(objects::note_agent::<Remove>)
        .add_observer(obstacle::note_removal)
        .add_observer(obstacle::note_unmounting)
        .add_observer(obstacle::note_toggled)
        .add_observer(link::note::<Insert>)
        .add_observer(link::note::<Remove>)
        .add_observer(link::note_toggled);
}

/// The steps of a sync, as one system.
pub(crate) fn sync() -> impl System<In = (), Out = ()> {
    let steps = cache::copy_tilemaps
        .pipe(new_grids::adopt_new_grids)
        .pipe(cache::update_grids)
        .pipe(obstacle::sync_obstacles)
        .pipe(link::sync_links);
    IntoSystem::into_system(steps)
}
