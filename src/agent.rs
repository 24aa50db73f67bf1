//! Moves agents along their paths.

mod events;
mod footing;
mod heading;
mod nav_agent;
mod separation;
mod solid;
mod step;
mod traffic;
mod walk;

use bevy::{
    ecs::{schedule::ScheduleConfigs, system::ScheduleSystem},
    prelude::*,
};

pub use self::{
    events::{Arrived, CellEntered, Waiting},
    nav_agent::NavAgent,
    separation::NavSeparation,
    solid::NavSolid,
};
pub(crate) use self::{footing::footing, separation::rejoin};
use crate::plan::watch_edits;

/// Adds what the stage needs, and returns its systems.
pub(crate) fn build(app: &mut App) -> ScheduleConfigs<ScheduleSystem> {
    app.init_resource::<walk::Rounds>()
        .init_resource::<solid::Occupancy>()
        .add_observer(solid::release);
    // The game may have edited the grid since planning, so the watch runs again.
    (watch_edits, solid::track, walk::cruise, walk::finish_frame, separation::separate).chain()
}
