//! Makes agents walk. Steering gives each the velocity that it wants, and moving applies that.

mod events;
mod halt;
mod heading;
mod keeping_up;
mod moving;
mod next;
mod physics;
mod roll_call;
mod rounds;
mod steering;

use bevy::prelude::*;

pub use self::events::{Arrived, CellEntered, Waiting};
use self::{halt::Moved, rounds::Rounds};
pub(crate) use self::{
    halt::{halt_if_paused, halt_if_skipped},
    roll_call::Surroundings,
    rounds::Clock,
};
use crate::{crowd::place_solids, orders::watch_edits};

pub(crate) fn build(app: &mut App) {
    app.init_resource::<Rounds>()
        .init_resource::<Surroundings>()
        .init_resource::<Clock>()
        .init_resource::<Moved>()
        .add_observer(roll_call::note_loss)
        .add_observer(halt::stop_toggled);
}

/// Gives each agent the velocity that it wants. The game may have edited the grid since planning.
pub(crate) fn steering() -> impl System<In = (), Out = ()> {
    let steps = rounds::advance_clock
        .pipe(watch_edits)
        .pipe(roll_call::watch_surroundings)
        .pipe(place_solids)
        .pipe(roll_call::call_to_steer)
        .pipe(rounds::run_rounds)
        .pipe(rounds::finish_steering);
    IntoSystem::into_system(steps)
}

/// Moves each agent by its velocity.
pub(crate) fn moving() -> impl System<In = (), Out = ()> {
    let steps = watch_edits
        .pipe(moving::move_straight_on)
        .pipe(rounds::run_rounds)
        .pipe(rounds::finish_moving);
    IntoSystem::into_system(steps)
}
