//! Answers requests within a frame's budget, and keeps standing orders true.

mod answer;
mod asker;
mod edits;
mod ends;
mod follow;
mod intake;
mod lane;
mod order;
mod planner;
mod queue;
mod shared;
mod status;
mod task;
mod watch;

use bevy::{
    ecs::{schedule::ScheduleConfigs, system::ScheduleSystem},
    prelude::*,
};

pub use self::status::{NavStatus, PathFailed, PathFound};
pub(crate) use self::{
    order::{Order, Reason},
    planner::Stats,
    queue::Queue,
    watch::watch_edits,
};

/// Adds what the stage needs, and returns its systems.
pub(crate) fn build(app: &mut App) -> ScheduleConfigs<ScheduleSystem> {
    app.init_resource::<Queue>()
        .init_resource::<Stats>()
        .init_resource::<planner::Planner>()
        .init_resource::<intake::Inbox>()
        .init_resource::<watch::Seen>()
        .add_observer(intake::note_discard)
        .add_observer(intake::take_request)
        .add_observer(intake::cancel)
        .add_observer(intake::reenable)
        .add_observer(intake::note_path)
        .add_observer(intake::renew_on::<Insert, crate::NavProfile>)
        .add_observer(intake::renew_on::<Remove, crate::NavProfile>)
        .add_observer(intake::renew_on::<Insert, crate::NavAgent>);
    intake::take_existing(app.world_mut());
    (
        intake::adopt_paths,
        watch_edits,
        follow::follow_ends,
        planner::plan,
        planner::keep_views,
        planner::upkeep,
    )
        .chain()
}
