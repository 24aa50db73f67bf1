//! What becomes of agents while they are disabled, or the game does not let `NavSystems::Move` run.

use bevy::prelude::*;

use super::{NavAgent, separation};
use crate::disabling::Toggled;

/// Whether agents have been moved in this frame.
#[derive(Resource, Default)]
pub(super) struct Moved(bool);

pub(super) fn note_moving(mut moved: ResMut<Moved>) {
    moved.0 = true;
}

/// Leaves agents where they were last seen, and with no velocity, if they have not been moved.
pub(crate) fn halt(world: &mut World) {
    if !core::mem::take(&mut world.resource_mut::<Moved>().0) {
        // The systems are registered on first use, and have no way to fail.
        world.run_system_cached(separation::stand_aside).ok();
        world.run_system_cached(stop).ok();
    }
}

fn stop(mut agents: Query<&mut NavAgent>) {
    for mut agent in &mut agents {
        agent.bypass_change_detection().stride.velocity = Vec2::ZERO;
    }
}

/// A disabled agent stands still, and looks around once it is enabled, as the map may have changed.
pub(super) fn stop_toggled(toggled: On<Toggled>, mut agents: Query<&mut NavAgent>) {
    let mut agents = agents.iter_many_mut(toggled.all());
    while let Some(mut agent) = agents.fetch_next() {
        let agent = agent.bypass_change_detection();
        agent.stride.velocity = Vec2::ZERO;
        agent.wake();
    }
}
