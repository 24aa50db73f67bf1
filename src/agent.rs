//! Moves agents along their paths.

mod events;
mod footing;
mod heading;
mod local;
mod nav_agent;
mod separation;
mod solid;
mod step;
mod traffic;
mod walk;

use bevy::{ecs::schedule::InternedScheduleLabel, prelude::*};

pub(crate) use self::footing::footing;
pub use self::{
    events::{Arrived, CellEntered, Waiting},
    nav_agent::NavAgent,
    separation::NavSeparation,
    solid::NavSolid,
};
use crate::{NavSystems, plan::watch_edits};

pub(crate) fn build(app: &mut App, schedule: InternedScheduleLabel) {
    app.add_systems(
        schedule,
        separation::rejoin.in_set(NavSystems::Sync).before(crate::sync::Syncing),
    );
    app.init_resource::<walk::Rounds>()
        .init_resource::<solid::Occupancy>()
        .add_observer(solid::release)
        .add_systems(
            schedule,
            // The game may have edited the grid since planning, so the watch runs again.
            (watch_edits, solid::track, walk::cruise, walk::finish_frame, separation::separate)
                .chain()
                .in_set(NavSystems::Move),
        );
}
