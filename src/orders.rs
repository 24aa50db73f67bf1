//! Answers requests within a frame's budget, and keeps their answers true.

mod answer;
mod budget;
mod edits;
mod endpoints;
mod follow;
mod handed;
mod intake;
mod order;
mod planner;
mod queue;
mod request;
mod requester;
mod resolver;
mod shared;
mod state;
mod status;
mod task;
mod watch;
mod worker;

use bevy::prelude::*;

pub(crate) use self::{
    budget::{Planners, Stats},
    edits::{Seen, SpaceEdits},
    handed::adopt_paths,
    intake::Inbox,
    order::{Order, OrderKind},
    queue::Queue,
    resolver::Resolver,
    state::{Effects, Ending, Notice, OrderEvent, Reason, Removal, Stage, Trip},
    watch::{SeenByOrders, watch_edits},
};
pub use self::{
    request::{NavPlace, PathRequest},
    status::{NavStatus, PathFailed, PathFound},
};
use crate::{agent::NavAgent, map::NavProfile};

pub(crate) fn build(app: &mut App) {
    NavStatus::register(app);
    app.init_resource::<Queue>()
        .init_resource::<Stats>()
        .init_resource::<Planners>()
        .init_resource::<Inbox>()
        .init_resource::<SeenByOrders>()
        .add_observer(intake::note_discard)
        .add_observer(intake::take_request)
        .add_observer(intake::cancel)
        .add_observer(intake::note_enabled)
        .add_observer(intake::note_old_profile)
        .add_observer(intake::take_profile)
        .add_observer(intake::note_unit::<Remove, NavProfile>)
        .add_observer(intake::note_unit::<Add, NavAgent>)
        .add_observer(handed::note_path);
    intake::take_existing(app.world_mut());
}

/// The steps of planning, as one system.
pub(crate) fn planning() -> impl System<In = (), Out = ()> {
    let steps = watch::watch_edits
        .pipe(follow::follow_ends)
        .pipe(budget::plan)
        .pipe(budget::keep_profile_maps)
        .pipe(budget::grow_fields)
        .pipe(budget::build_tables);
    IntoSystem::into_system(steps)
}
