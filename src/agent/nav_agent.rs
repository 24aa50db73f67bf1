//! The component that makes an entity walk.

use bevy::prelude::*;

use super::Trail;
use crate::{NavCell, NavGrid};

/// Walks its entity along the path of its [`PathRequest`](crate::PathRequest), by moving its
/// `Transform` in x and y.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilenav::prelude::*;
/// fn face_forward(mut walkers: Query<(&NavAgent, &mut Sprite)>) {
///     for (agent, mut sprite) in &mut walkers {
///         sprite.flip_x = agent.velocity().x < 0.0;
///     }
/// }
/// ```
#[derive(Component, Clone, Debug, Reflect)]
#[require(Transform, Trail)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[expect(clippy::struct_excessive_bools, reason = "independent options")]
pub struct NavAgent {
    /// In world units a second.
    pub speed: f32,
    pub(super) paused: bool,
    pub(super) steers_only: bool,
    pub(super) reports_cells: bool,
    pub(super) slows: bool,
    pub(super) waits_at_links: bool,
    pub(super) door: Option<u8>,
    #[reflect(ignore)]
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) stride: Stride,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Gait {
    /// It must look around before it moves.
    #[default]
    Alert,
    /// The straight line to its target is clear.
    Cruising,
    /// It has nothing to do until it is woken.
    Resting,
}

/// All that moving a cruising agent reads and writes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stride {
    pub velocity: Vec2,
    pub target: Vec2,
    /// Where it was left. If it is not there, something else has moved it.
    pub last: Vec2,
    /// The share of its speed at which it goes.
    pub pace: f32,
    /// The share of the leg that one world unit is.
    pub per_unit: f32,
    pub gait: Gait,
}

impl Default for NavAgent {
    /// Sixty world units a second.
    fn default() -> Self {
        Self::new(60.0)
    }
}

impl NavAgent {
    /// An agent that goes `speed` world units a second.
    pub fn new(speed: f32) -> Self {
        Self {
            speed,
            paused: false,
            steers_only: false,
            reports_cells: false,
            slows: false,
            waits_at_links: false,
            door: None,
            stride: Stride::default(),
        }
    }

    /// Leaves the moving to the game or its physics engine, and only sets
    /// [`velocity`](Self::velocity). Links still teleport it.
    #[must_use]
    pub fn steering_only(self) -> Self {
        Self { steers_only: true, ..self }
    }

    /// Fires [`CellEntered`](crate::CellEntered) on each cell.
    #[must_use]
    pub fn reporting_cells(self) -> Self {
        Self { reports_cells: true, ..self }
    }

    /// Divides its speed by the cost of the cell that it is entering.
    #[must_use]
    pub fn slowed_by_terrain(self) -> Self {
        Self { slows: true, ..self }
    }

    /// Pauses before each link and fires [`Waiting`](crate::Waiting), until the game calls
    /// [`resume`](Self::resume).
    #[must_use]
    pub fn waiting_at_links(self) -> Self {
        Self { waits_at_links: true, ..self }
    }

    /// As [`waiting_at_links`](Self::waiting_at_links), before stepping onto tiles of `kind`.
    #[must_use]
    pub fn waiting_at_doors(self, kind: u8) -> Self {
        Self { door: Some(kind), ..self }
    }

    /// How it is moving, in world units a second; or how it would like to, if it only steers.
    pub fn velocity(&self) -> Vec2 {
        self.stride.velocity
    }

    /// Stops it where it is. It keeps its order.
    pub fn pause(&mut self) {
        self.paused = true;
        self.stride.velocity = Vec2::ZERO;
        self.wake();
    }

    /// Lets it go on.
    pub fn resume(&mut self) {
        if core::mem::take(&mut self.paused) {
            self.wake();
        }
    }

    /// Whether it is paused, or waiting at a link or a door.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Where the plugin last saw it.
    pub(crate) fn last_point(&self) -> Vec2 {
        self.stride.last
    }

    pub(crate) fn wake(&mut self) {
        self.stride.gait = Gait::Alert;
    }

    /// Whether it must wait at a door before it steps from one cell to the other.
    pub(super) fn meets_door(&self, grid: &NavGrid, from: NavCell, to: NavCell) -> bool {
        self.door.is_some_and(|kind| grid.tile(to).kind == kind && grid.tile(from).kind != kind)
    }

    /// Whether it must stop to think on every cell.
    pub(super) fn is_stepwise(&self) -> bool {
        self.reports_cells || self.slows || self.door.is_some()
    }
}
