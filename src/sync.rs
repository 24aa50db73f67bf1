//! Keeps the grid in step with tilemaps, obstacles and links. Observers take notes, and one
//! system does the work.

mod layer;
mod link;
mod mirror;
mod obstacle;
mod placement;
mod position;
mod sheet;
mod tiles;

use bevy::{
    ecs::{schedule::ScheduleConfigs, system::ScheduleSystem},
    prelude::*,
};

pub use self::{layer::NavLayer, link::NavLink, obstacle::NavObstacle, position::NavFloor};
pub(crate) use self::{
    mirror::Mirror,
    position::{Positions, PositionsMut},
};

/// Adds what the stage needs, and returns its systems.
pub(crate) fn build(app: &mut App) -> ScheduleConfigs<ScheduleSystem> {
    app.init_resource::<Mirror>()
        .init_resource::<tiles::Touched>()
        .init_resource::<obstacle::Placed>()
        .init_resource::<link::Changes>()
        .add_observer(tiles::note_removal)
        .add_observer(tiles::note_insertion)
        .add_observer(obstacle::note_removal)
        .add_observer(obstacle::note_unmounting)
        .add_observer(link::note::<Insert, true>)
        .add_observer(link::note::<Discard, false>);
    (mirror::sync_tilemaps, obstacle::sync_obstacles, link::sync_links).chain()
}
