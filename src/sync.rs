//! Keeps the grid in step with tilemaps, obstacles and links. Observers take notes, and one
//! system does the work.

#[cfg(feature = "tilemap_chunk")]
mod chunk;
mod editor_layer;
mod geometry;
mod layer;
mod link;
mod mirror;
mod motion;
mod objects;
mod obstacle;
mod paint;
mod placement;
mod position;
mod sheet;
mod tiles;

use bevy::{
    ecs::{schedule::ScheduleConfigs, system::ScheduleSystem},
    prelude::*,
};
use bevy_ecs_tilemap::prelude::*;

#[cfg(any(feature = "tiled", feature = "ldtk"))]
pub(crate) use self::editor_layer::{Legend, Paints};
pub(crate) use self::{
    editor_layer::{EditedValue, EditorLayer, EditorObject, EditorTile, Reading},
    geometry::Geometry,
    mirror::Mirror,
    motion::Motion,
    objects::Centred,
    obstacle::Obstacles,
    paint::Paint,
    position::{Positions, PositionsMut, flat},
};
pub use self::{layer::NavLayer, link::NavLink, obstacle::NavObstacle, position::NavFloor};
use crate::grid::NavTile;

/// Adds what the stage needs, and returns its systems.
pub(crate) fn build(app: &mut App) -> ScheduleConfigs<ScheduleSystem> {
    app.register_type::<Centred>()
        .init_resource::<Mirror>()
        .init_resource::<tiles::Touched>()
        .init_resource::<Obstacles>()
        .init_resource::<link::Linked>()
        .add_observer(
            tiles::note::<Remove, (TilePos, TilemapId, TileTextureIndex, NavTile, EditorObject)>,
        )
        .add_observer(tiles::note::<Insert, (NavTile, EditedValue)>)
        .add_observer(objects::note_agent::<Add>)
        .add_observer(objects::note_agent::<Remove>)
        .add_observer(tiles::note_toggled)
        .add_observer(obstacle::note_removal)
        .add_observer(obstacle::note_unmounting)
        .add_observer(obstacle::note_toggled)
        .add_observer(link::note::<Insert>)
        .add_observer(link::note::<Remove>)
        .add_observer(link::note_toggled);
    (objects::centre_agents, mirror::sync_tilemaps, obstacle::sync_obstacles, link::sync_links)
        .chain()
}
