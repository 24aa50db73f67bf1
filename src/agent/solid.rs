//! Entities that hold their cells.

mod body;
mod occupancy;
mod placing;

use bevy::prelude::*;

pub(super) use self::{
    body::{Body, Wish},
    occupancy::{Occupancy, swept},
    placing::track,
};
use crate::disabling::Toggled;

/// Makes an entity hold its cells, so that no two solids overlap or pass through each other.
///
/// Solid agents go from cell centre to cell centre. They queue, walk round or push aside those
/// that are idle, and back out of dead ends. A group sent to one cell settles around it, and
/// chasers surround their target. One that has been stuck for five seconds reports
/// [`PathError::Crowded`](crate::PathError::Crowded), and keeps trying.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilenav::prelude::*;
/// fn spawn(mut commands: Commands) {
///     let player = commands.spawn(NavSolid::FIXED).id();
///     commands.spawn((NavAgent::new(60.0), NavSolid::default(), PathRequest::to(player)));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[require(Transform, Body)]
#[reflect(Component, Default)]
#[type_path = "bevy_tilenav"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NavSolid {
    fixed: bool,
}

impl NavSolid {
    /// A solid that is never pushed, such as the player. It need not be an agent.
    pub const FIXED: Self = Self { fixed: true };
}

pub(super) fn release(
    removal: On<Remove, NavSolid>,
    mut bodies: Query<&mut Body>,
    mut occupancy: ResMut<Occupancy>,
    mut commands: Commands,
) {
    if let Ok(mut body) = bodies.get_mut(removal.entity) {
        occupancy.release(&mut body);
    }
    commands.entity(removal.entity).queue_silenced(|mut entity: EntityWorldMut| {
        if !entity.contains::<NavSolid>() {
            entity.remove::<Body>();
        }
    });
}

/// A disabled solid holds no cells. Once it is enabled it is placed as if it were new.
pub(super) fn release_disabled(
    toggled: On<Toggled>,
    mut bodies: Query<&mut Body>,
    mut occupancy: ResMut<Occupancy>,
) {
    let mut bodies = bodies.iter_many_mut(&toggled.disabled);
    while let Some(mut body) = bodies.fetch_next() {
        occupancy.release(&mut body);
        *body = Body::default();
    }
}
