//! The fast way through a frame, for the agents that only go straight on.

use bevy::prelude::*;

use super::{NavAgent, nav_agent::Gait, rounds::Rounds};
use crate::{NavGrid, NavPath, grid::Layout};

/// Moves the agents that only go straight on, and lists the others.
pub(super) fn cruise(
    (time, grid, mut rounds): (Res<Time>, Res<NavGrid>, ResMut<Rounds>),
    mut layout: Local<Layout>,
    mut roots: Query<
        (Entity, &mut Transform, &mut NavAgent, Option<&mut NavPath>),
        Without<ChildOf>,
    >,
    mut children: Query<(Entity, &mut NavAgent, Ref<Transform>), With<ChildOf>>,
) {
    let (rounds, delta) = (&mut *rounds, time.delta_secs());
    if layout.follow(grid.layout()) {
        let agents =
            roots.iter_mut().map(|root| root.2).chain(children.iter_mut().map(|child| child.1));
        agents.for_each(|mut agent| agent.bypass_change_detection().wake());
    }
    roots.iter_mut().for_each(|(entity, mut transform, mut agent, path)| {
        let speed = agent.speed;
        let stride = &mut agent.bypass_change_detection().stride;
        let here = transform.translation.truncate();
        if stride.gait == Gait::Resting && here == stride.last {
            return;
        }
        let (way, speed) = (stride.target - here, speed * stride.pace);
        let (distance, step) = (way.length(), speed * delta);
        match path {
            Some(mut path)
                if stride.gait == Gait::Cruising
                    && here == stride.last
                    && speed >= 0.0
                    && step < distance =>
            {
                stride.velocity = way * (speed / distance);
                stride.last = here + stride.velocity * delta;
                (transform.translation.x, transform.translation.y) = stride.last.into();
                path.bypass_change_detection().left -= step * stride.per_unit;
            }
            _ => rounds.moving.push((entity, delta)),
        }
    });
    let awake = children
        .iter()
        .filter(|(_, agent, at)| agent.stride.gait != Gait::Resting || at.is_changed());
    rounds.moving.extend(awake.map(|(entity, ..)| (entity, delta)));
}
