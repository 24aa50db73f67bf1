//! What a request's entity is told.

use bevy::prelude::*;

use crate::search::PathError;

/// How the [`PathRequest`](crate::PathRequest) on this entity stands.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Default)]
pub enum NavStatus {
    /// It waits for its turn, or for a map.
    #[default]
    Pending,
    /// The entity has a [`NavPath`](crate::NavPath).
    Ready,
    /// The agent is at the end of its path.
    Arrived,
    /// There is no path. A standing order tries again when something changes that could help.
    /// Only a solid that is [`Crowded`](PathError::Crowded) keeps its path.
    Failed(PathError),
}

/// A request got its [`NavPath`](crate::NavPath). It does not fire again for a replan.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathFound {
    /// The entity that asked.
    pub entity: Entity,
    /// The cost of the path, in tiles.
    pub cost: f32,
}

/// A request has no path or has lost the one that it had, or its agent is
/// [`Crowded`](PathError::Crowded).
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PathFailed {
    /// The entity that asked.
    pub entity: Entity,
    /// Why.
    pub error: PathError,
}
