//! What an agent tells the game.

use bevy::prelude::*;

use crate::grid::NavCell;

/// An agent reached the end of its path. Unless it is a chase, its request is gone by now, so an
/// observer can insert the next.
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
