//! Zeroes the velocity of agents that cannot move: while they are disabled, while time is paused,
//! and while the game does not let `NavSystems::Move` run.

use bevy::{ecs::system::NonSendMarker, prelude::*};

use crate::{
    agent::{MoveState, NavAgent, Step},
    spaces::Toggled,
};

/// Whether agents have been moved on this tick.
#[derive(Resource, Default)]
pub(crate) struct Moved(pub bool);

pub(crate) fn halt_if_skipped(mut moved: ResMut<Moved>, mut commands: Commands, _: NonSendMarker) {
    if !core::mem::take(&mut moved.0) {
        commands.run_system_cached(stop_all);
    }
}

/// A fixed schedule does not run at all while time is paused, so this runs on every frame.
pub(crate) fn halt_if_paused(time: Option<Res<Time<Virtual>>>, mut commands: Commands) {
    if time.is_some_and(|time| time.effective_speed() == 0.0) {
        commands.run_system_cached(stop_all);
    }
}

fn stop_all(mut agents: Query<&mut NavAgent>) {
    for agent in &mut agents {
        agent.map_unchanged(|agent| &mut agent.velocity).set_if_neq(Vec2::ZERO);
    }
}

/// An agent that is enabled decides on its step again, as the map may have changed.
pub(super) fn stop_toggled(toggled: On<Toggled>, mut agents: Query<(&mut NavAgent, &mut Step)>) {
    let mut agents = agents.iter_many_mut(toggled.all());
    while let Some((mut agent, mut step)) = agents.fetch_next() {
        (agent.velocity, step.state) = (Vec2::ZERO, MoveState::Undecided);
    }
}
