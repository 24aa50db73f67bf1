//! What a request's entity is told.

use bevy::{ecs::reflect::ReflectComponentFns, prelude::*};

use crate::search::PathError;

/// How the [`PathRequest`](crate::PathRequest) on this entity stands.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_tilenav::plan::status"]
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

impl NavStatus {
    /// Registers it so that a scene brings back any status but `Ready`. That one promises a path,
    /// which a scene does not hold: the loaded request is `Pending` until it has been answered again.
    pub(super) fn register(app: &mut App) {
        let functions = ReflectComponentFns {
            apply_or_insert_mapped: |entity, value, _, _, _| {
                if let Some(status) = Self::from_reflect(value).filter(|&it| it != Self::Ready) {
                    entity.insert(status);
                }
            },
            ..ReflectComponentFns::new::<Self>()
        };
        let mut registry =
            app.register_type::<Self>().world().resource::<AppTypeRegistry>().write();
        if let Some(registration) = registry.get_mut(core::any::TypeId::of::<Self>()) {
            registration.insert(ReflectComponent::new(functions));
        }
    }
}

/// A request got its [`NavPath`](crate::NavPath). It fires again after a failure, but not for
/// another replan.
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
