//! What it takes to work with a physics engine, which acts on a velocity late and eases transforms.

use bevy::prelude::*;

use super::rounds::Clock;
use crate::{
    agent::{Lag, NavAgent},
    spaces::Foreign,
};

/// The component with which avian eases a `Transform` between two of its steps. Before the next step
/// it puts the entity on the `end` that it holds, which would undo a move that the plugin has made.
const EASING: &str = "bevy_transform_interpolation::TranslationEasingState";

/// Ends the easing of every agent that the plugin moves itself.
pub(super) fn end_easing(world: &mut World) {
    let Some(easing) = Foreign::find(world, EASING) else { return };
    let is_moved =
        |entity: &Entity| world.get::<NavAgent>(*entity).is_some_and(|agent| !agent.steers_only);
    let agents: Vec<Entity> = easing.entities_with::<NavAgent>(world).filter(is_moved).collect();
    end_easing_of(world, agents);
}

pub(super) fn end_easing_of(world: &mut World, entities: impl IntoIterator<Item = Entity>) {
    let Some(easing) = Foreign::find(world, EASING) else { return };
    for entity in entities {
        // During a fixed step there is no end yet, and the easing takes in the move by itself.
        if easing.field::<Option<Vec3>>(world, entity, ".end").flatten().is_some() {
            for end in [".start", ".end"] {
                easing.set_field(world, entity, end, None::<Vec3>);
            }
        }
    }
}

impl Lag {
    /// Takes note that the agent was `asked` to move at one velocity on the last tick, and has `moved`.
    pub(super) fn reckon(&mut self, clock: &Clock, asked: Vec2, moved: Vec2) {
        if core::mem::replace(&mut self.reckoned_at, clock.now) == clock.now {
            return;
        }
        // A velocity may wait a frame to be copied and another for a step, and easing shows it later
        // still. What is owed for longer than that was lost to a collision.
        let (asked, longest) = (asked * clock.delta, 2.0 * (clock.frame + clock.fixed_step));
        self.most = self.most * longest / (longest + clock.delta) + asked.length();
        self.owed = (self.owed + asked - moved).clamp_length_max(self.most);
        if !self.owed.is_finite() {
            (self.owed, self.most) = (Vec2::ZERO, 0.0);
        }
    }

    /// The velocity toward a target, no faster than stops the body on it.
    pub(super) fn velocity(
        &self,
        clock: &Clock,
        (direction, distance): (Vec2, f32),
        speed: f32,
    ) -> Vec2 {
        let left = (distance - self.owed.dot(direction).max(0.0)).max(0.0);
        direction * speed.min(left / clock.delta.max(clock.fixed_step).max(f32::EPSILON))
    }
}
