//! What becomes of agents while the game does not let `NavSystems::Move` run.

use bevy::prelude::*;

use super::{NavAgent, separation};

/// How many frames have gone by since agents last moved.
#[derive(Resource, Default)]
pub(super) struct Skipped(u32);

pub(super) fn note_moving(mut skipped: ResMut<Skipped>) {
    skipped.0 = 0;
}

/// Leaves agents where they were last seen, and with no velocity, if they have not been moved.
pub(crate) fn halt(world: &mut World) {
    let mut skipped = world.resource_mut::<Skipped>();
    skipped.0 = skipped.0.saturating_add(1);
    if skipped.0 > 1 {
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
