//! What an agent tells the game.

use bevy::prelude::*;

use crate::{
    NavCell, NavFloor, NavPath, NavStatus, PathError, PathFailed, PathRequest, plan::Order,
};

/// An agent reached the end of its path. Unless it is a chase or is being inserted over and over,
/// its request is gone by now, so an observer can insert the next.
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

/// An agent paused before a link or a door. Call [`resume`](crate::NavAgent::resume) to let it on.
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
pub(super) enum News {
    Entered(CellEntered),
    Waits(Waiting),
    /// With whether that ends its order.
    Arrived(Arrived, bool),
    Crowded(Entity),
    Floor(Entity, i32),
}

pub(super) fn tell(world: &mut World, news: News) {
    let (News::Entered(CellEntered { entity, .. })
    | News::Waits(Waiting { entity, .. })
    | News::Arrived(Arrived { entity, .. }, _)
    | News::Crowded(entity)
    | News::Floor(entity, _)) = news;
    let Ok(mut agent) = world.get_entity_mut(entity) else { return };
    match news {
        News::Entered(event) => world.trigger(event),
        News::Waits(event) => world.trigger(event),
        News::Crowded(_) => world.trigger(PathFailed { entity, error: PathError::Crowded }),
        News::Floor(_, floor) => _ = agent.insert(NavFloor(floor)),
        // An earlier observer may have given it another order.
        News::Arrived(..) if agent.get::<NavStatus>() != Some(&NavStatus::Arrived) => {}
        News::Arrived(event, ends_order) => {
            if ends_order {
                agent.remove::<(PathRequest, Order, NavPath)>();
            } else {
                agent.remove::<NavPath>();
            }
            world.trigger(event);
        }
    }
}
