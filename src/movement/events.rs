//! What an agent tells the game.

use bevy::prelude::*;

use super::physics;
use crate::{
    geometry::NavCell,
    orders::{Inbox, NavStatus, PathFailed, Removal},
    spaces::NavFloor,
};

/// An agent reached the end of its path. Unless it is a chase or is being inserted over and over,
/// its request is gone by now, so an observer can insert the next. A chaser that has caught up keeps
/// pace with a moving target, and arrives again only when that stops or has got away.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Arrived {
    /// The agent.
    pub entity: Entity,
    /// Where it stands.
    pub cell: NavCell,
    /// Whether that is only as close as it could get.
    pub partial: bool,
    /// Which goal of [`to_nearest`](crate::PathRequest::to_nearest) it went to.
    pub goal_index: usize,
}

/// An agent that [reports cells](crate::NavAgent::reporting_cells) reached the middle of one. If
/// an observer pauses it or takes its request, it stays there, however fast it was going.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CellEntered {
    /// The agent.
    pub entity: Entity,
    /// The cell.
    pub cell: NavCell,
}

/// An agent stopped before a link or a door. Call [`resume`](crate::NavAgent::resume) to let it on.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Waiting {
    /// The agent.
    pub entity: Entity,
    /// Where it stands.
    pub from: NavCell,
    /// The door, or the far end of the link.
    pub to: NavCell,
}

/// What an agent has to tell. Observers may change anything, so it waits for a round's end.
#[derive(Clone, Copy, Debug)]
pub(super) enum PendingEvent {
    Entered(CellEntered),
    Waits(Waiting),
    Arrived(Arrived, Removal),
    Failed(PathFailed),
    /// It has taken a link, and is on this floor now if that is another.
    Teleported(Entity, Option<NavFloor>),
}

impl PendingEvent {
    pub(super) fn send(self, world: &mut World) {
        let (Self::Entered(CellEntered { entity, .. })
        | Self::Waits(Waiting { entity, .. })
        | Self::Arrived(Arrived { entity, .. }, _)
        | Self::Failed(PathFailed { entity, .. })
        | Self::Teleported(entity, _)) = self;
        let Ok(mut agent) = world.get_entity_mut(entity) else { return };
        match self {
            Self::Entered(event) => world.trigger(event),
            Self::Waits(event) => world.trigger(event),
            Self::Failed(event) => world.trigger(event),
            Self::Teleported(_, floor) => {
                floor.into_iter().for_each(|floor| _ = agent.insert(floor));
                physics::end_easing_of(world, [entity]);
            }
            // An earlier observer may have given it another order.
            Self::Arrived(..) if agent.get::<NavStatus>() != Some(&NavStatus::Arrived) => {}
            Self::Arrived(event, removal) => {
                if !agent.resource::<Inbox>().has_path_for(entity) {
                    removal.apply(&mut agent);
                }
                world.trigger(event);
            }
        }
        world.flush();
    }
}
