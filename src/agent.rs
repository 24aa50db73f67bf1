//! Moves agents along their paths.

mod cruise;
mod events;
mod footing;
mod halt;
mod heading;
mod mover;
mod nav_agent;
mod rounds;
mod separation;
mod solid;
mod traffic;
mod walker;

use bevy::{
    ecs::{schedule::ScheduleConfigs, system::ScheduleSystem},
    prelude::*,
};

use self::mover::{Mover, MoverItem, Trail};
pub use self::{
    events::{Arrived, CellEntered, Waiting},
    nav_agent::NavAgent,
    separation::NavSeparation,
    solid::NavSolid,
};
pub(crate) use self::{footing::footing, halt::halt, separation::rejoin};
use crate::plan::watch_edits;

/// Adds what the stage needs, and returns its systems.
pub(crate) fn build(app: &mut App) -> ScheduleConfigs<ScheduleSystem> {
    app.init_resource::<rounds::Rounds>()
        .init_resource::<halt::Moved>()
        .init_resource::<solid::Occupancy>()
        .add_observer(solid::release)
        .add_observer(solid::release_disabled)
        .add_observer(halt::stop_toggled);
    // The game may have edited the grid since planning, so the watch runs again.
    (
        halt::note_moving,
        watch_edits,
        solid::track,
        cruise::cruise,
        rounds::finish_frame,
        separation::separate,
    )
        .chain()
}
