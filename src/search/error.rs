//! Why there is no path.

use bevy::reflect::Reflect;

use crate::{
    geometry::NavCell,
    map::{Cells, GridError},
};

/// Why there is no path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect, thiserror::Error)]
#[non_exhaustive]
pub enum PathError {
    /// The start is not on the map.
    #[error("the start {0} is outside the map")]
    StartOutside(NavCell),
    /// The start is blocked, or too tight for the unit.
    #[error("the start {0} is blocked")]
    StartBlocked(NavCell),
    /// The goal is not on the map.
    #[error("the goal {0} is outside the map")]
    GoalOutside(NavCell),
    /// The goal is blocked, or too tight for the unit.
    #[error("the goal {0} is blocked")]
    GoalBlocked(NavCell),
    /// No way leads from the start to the goal.
    #[error("no way leads from the start to the goal")]
    Unreachable,
    /// The search gave up at the request's [`max_cost`](crate::PathRequest::max_cost).
    #[error("no path was found within the request's `max_cost`")]
    TooCostly,
    /// The request's list of goals is empty.
    #[error("the request has no goal")]
    NoGoal,
    /// The entity that is the goal or the start is gone or disabled, or has no position.
    #[error(
        "the entity that the request names is gone or disabled, or has neither `Transform` nor `TilePos`"
    )]
    TargetLost,
    /// The request names no start, and its entity has no position.
    #[error(
        "the request has no start: use `PathRequest::between`, or give its entity a `Transform`"
    )]
    NoStart,
    /// The request's goal is its own entity.
    #[error("the request's goal is its own entity")]
    ChasesItself,
    /// A direct call was given an entity. Only a request on an entity can look one up.
    #[error("a direct call cannot look up an entity: pass its position")]
    EntityInDirectCall,
    /// A position is NaN, infinite or absurdly far away.
    #[error("a position is not finite, or is too far away to be a cell")]
    BadPosition,
    /// The weight is below 1, above 1,000 or NaN.
    #[error("the weight must be from 1 to 1,000")]
    BadWeight,
    /// The cost limit is negative or NaN.
    #[error("a cost limit must be zero or more")]
    BadCostLimit,
    /// The radius is not from 0 to half a cell.
    #[error("the radius must be from 0 to 0.5 cells: give a bigger unit a `NavProfile::size`")]
    BadRadius,
    /// The profile's size is 0 or above [`NavProfile::MAX_SIZE`](crate::NavProfile::MAX_SIZE).
    #[error("a profile's size must be from 1 to 16")]
    BadSize,
    /// 256 different profiles are in use already.
    #[error("256 different profiles are in use already")]
    TooManyProfiles,
    /// A solid agent has made no headway for a long time, because others hold the way.
    #[error("other solid agents hold the way")]
    Crowded,
    /// The request says in two ways where its path should end.
    #[error("the request has more than one of `adjacent`, `within` and `away_from`: keep one")]
    ConflictingOptions,
    /// The entity's [`InNavSpace`](crate::InNavSpace) names an entity that has no grid.
    #[error("`InNavSpace` names an entity that has no `NavSpace`")]
    NoSpace,
    /// A list of cells is no path, because this cell cannot be entered from the one before it.
    #[error("no legal move leads to {0} from the cell before it")]
    IllegalStep(NavCell),
    /// An end is not on the map, and a tilemap has been left out because the grid would be
    /// [too large](GridError::TooLarge) with it.
    #[error(
        "a tilemap was left out, because the grid would hold more than 67,108,864 cells with it, or it has a side of over 65,535"
    )]
    MapTooLarge,
    /// An end is not on the map, and a tilemap has been left out because it is
    /// [too far](GridError::TooFar) away.
    #[error("a tilemap was left out, because it is more than 16,777,216 cells from the origin")]
    MapTooFar,
}

impl PathError {
    /// The error for an end on `cell`, which is not open.
    #[cold]
    pub(super) fn not_open(
        cells: &Cells,
        cell: NavCell,
        [blocked, outside]: [fn(NavCell) -> Self; 2],
    ) -> Self {
        match cells.refusal {
            _ if cells.extent.holds(cell) => blocked(cell),
            Some(GridError::TooFar) => Self::MapTooFar,
            Some(_) => Self::MapTooLarge,
            None => outside(cell),
        }
    }
}
