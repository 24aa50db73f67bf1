//! What the plugin remembers of an agent from one frame to the next.

use core::time::Duration;

use bevy::prelude::*;

use super::nav_agent::AgentOptions;
use crate::{
    geometry::LatticePos,
    grid::NavGrid,
    search::{PathError, ProfileMap},
    spaces::Level,
};

/// Positions are read this far along the way, in cells. A diagonal runs through the very corner
/// of the cells beside it, and rounding must not put the agent in one of them.
const LEAN: f32 = 0.01;

/// What steering has decided.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum MoveState {
    /// It stands, and must decide again.
    #[default]
    Undecided,
    /// It stands, and has nothing to do until something changes.
    Resting,
    /// It goes straight to its target.
    Walking,
    /// It makes for its target, and decides again on every frame.
    Tentative,
}

/// The straight piece of its way that an agent is on. Moving it needs nothing else.
#[derive(Component, Clone, Copy, Debug, Default)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Step {
    pub state: MoveState,
    pub target: Vec2,
    /// The direction to the target, and the distance that is left.
    pub direction: Vec2,
    pub distance: f32,
    /// The world point where the plugin left it. If it is not there, something else has moved it.
    pub last: Vec2,
    /// In world units a second.
    pub speed: f32,
    /// The share of its path's leg that one world unit is.
    pub per_unit: f32,
}

impl Step {
    pub(crate) fn is_moving(&self) -> bool {
        matches!(self.state, MoveState::Walking | MoveState::Tentative)
    }

    /// Whether it holds until something changes.
    pub(crate) fn is_settled(&self) -> bool {
        matches!(self.state, MoveState::Walking | MoveState::Resting)
    }

    /// Makes its agent decide again on the next frame. Until then it goes on as it is.
    pub(crate) fn force_resteer(&mut self) {
        self.state = if self.is_moving() { MoveState::Tentative } else { MoveState::Undecided };
    }

    /// The position of an agent at `point`. If that is blocked, it also gives the steps to open
    /// ground, the first step last.
    pub(crate) fn current_cell(
        &self,
        (grid, map): (&NavGrid, &ProfileMap),
        point: Vec2,
        floor: i32,
    ) -> Result<(LatticePos, Option<Vec<LatticePos>>), PathError> {
        let (layout, graph) = (grid.layout(), &map.graph);
        let frame = layout.frame(floor);
        let lean = frame.to_lattice.transform_vector2(self.target - point).clamp_length_max(LEAN);
        let leaning = point + frame.to_world.transform_vector2(lean);
        let pos = layout.pos_at(point, floor, graph.size).ok_or(PathError::BadPosition)?;
        let ahead = layout.pos_at(leaning, floor, graph.size).filter(|_| point == self.last);
        if let Some(open) =
            ahead.into_iter().chain([pos]).find(|&pos| graph.open_node(pos).is_some())
        {
            return Ok((open, None));
        }
        let offset = layout.position(point, floor, graph.size) - pos.at.as_vec2();
        Ok((pos, grid.way_out(map, pos, offset)))
    }
}

/// What a [`Step`] was decided from. The step holds for as long as this stays the same.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct StepInputs {
    pub level: Level,
    /// The revision of its order, if it has one.
    pub order: Option<u64>,
    pub has_path: bool,
    pub speed: f32,
    pub options: AgentOptions,
}

/// What an agent needs only when it decides on a step.
#[derive(Component, Clone, Debug, Default)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Journey {
    pub inputs: StepInputs,
    /// The velocity that steering gave it.
    pub wanted: Vec2,
    /// The share of that at which the game lets it move in this frame.
    pub share: f32,
    /// The cell that its target is in.
    pub cell: LatticePos,
    /// The cell that it was last seen on.
    pub reported: Option<LatticePos>,
    /// The door or the link that it has told the game of, and the order that it was on.
    pub gate: Option<(LatticePos, u64)>,
    /// Few agents need these, and a small component makes the others quicker to spawn.
    pub pace: Option<Box<Pace>>,
    pub lag: Option<Box<Lag>>,
    pub warned: bool,
}

impl Journey {
    /// The movement that physics has been asked for and has not shown yet.
    pub(crate) fn owed(&self) -> Vec2 {
        self.lag.as_ref().map_or(Vec2::ZERO, |lag| lag.owed)
    }
}

/// How often the end of a chaser's path moves.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Pace {
    pub end: LatticePos,
    pub moved_at: Option<Duration>,
    /// The seconds before the last move, or zero if that was long.
    pub interval: f32,
    /// Whether it is a solid that has had to wait close behind its target, which holds the cell
    /// that it is leaving. That is as near as it can get while the target walks.
    pub was_held_up: bool,
    /// The speed that keeps it just behind its target.
    pub limit: Option<f32>,
}

/// How far the game's physics is behind the velocities of an agent that only steers.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Lag {
    /// The movement that was asked for and has not been seen yet.
    pub owed: Vec2,
    /// The most that can be owed, to judge by its recent speed.
    pub most: f32,
    /// The time of the last reckoning.
    pub reckoned_at: Duration,
}
