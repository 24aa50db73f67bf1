//! The component that makes an entity walk.

use core::hash::BuildHasher;

use bevy::{platform::hash::FixedState, prelude::*};

use super::step::{Journey, Step};
use crate::{
    geometry::{LatticePos, NavCell},
    grid::NavGrid,
    map::Graph,
};

/// Walks its entity along the path of its [`PathRequest`](crate::PathRequest), by moving its
/// `Transform` in x and y.
///
/// Change detection fires when its [`velocity`](Self::velocity) changes.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilenav::prelude::*;
/// fn face_forward(mut walkers: Query<(&NavAgent, &mut Sprite), Changed<NavAgent>>) {
///     for (agent, mut sprite) in &mut walkers {
///         sprite.flip_x = agent.velocity().x < 0.0;
///     }
/// }
/// ```
#[derive(Component, Clone, Debug, Reflect)]
#[require(Transform, Step, Journey)]
#[reflect(Component, Clone, Default)]
#[type_path = "bevy_tilenav::agent::nav_agent"]
#[expect(clippy::struct_excessive_bools, reason = "independent options")]
pub struct NavAgent {
    /// In world units a second.
    pub speed: f32,
    pub(crate) paused: bool,
    /// See [`steering_only`](Self::steering_only).
    pub steers_only: bool,
    /// See [`reporting_cells`](Self::reporting_cells).
    pub reports_cells: bool,
    /// See [`slowed_by_terrain`](Self::slowed_by_terrain).
    pub slows: bool,
    /// See [`waiting_at_links`](Self::waiting_at_links).
    pub waits_at_links: bool,
    /// The first kind of door, which is all that format 1 has room for.
    door: Option<u8>,
    #[reflect(default)]
    more_doors: Vec<u8>,
    /// Whether it stands before a door or a link until the game lets it on.
    #[reflect(ignore)]
    pub(crate) is_waiting: bool,
    #[reflect(ignore)]
    pub(crate) velocity: Vec2,
}

/// All that the game can set on an agent, but its speed, in a form that is quick to compare.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct AgentOptions {
    switches: [bool; 6],
    /// A hash of the kinds.
    doors: u32,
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
            more_doors: Vec::new(),
            is_waiting: false,
            velocity: Vec2::ZERO,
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

    /// Stops before each link and fires [`Waiting`](crate::Waiting). It waits until the game calls
    /// [`resume`](Self::resume), or until its way no longer leads there.
    #[must_use]
    pub fn waiting_at_links(self) -> Self {
        Self { waits_at_links: true, ..self }
    }

    /// As [`waiting_at_links`](Self::waiting_at_links), before any part of it steps onto tiles of
    /// `kind`. Each call adds a kind.
    #[must_use]
    pub fn waiting_at_doors(mut self, kind: u8) -> Self {
        self.set_doors(self.doors().chain([kind]).collect::<Vec<_>>());
        self
    }

    /// The kinds of tile that it waits at.
    pub fn doors(&self) -> impl Iterator<Item = u8> {
        self.door.iter().chain(&self.more_doors).copied()
    }

    /// Replaces the kinds of tile that it waits at.
    pub fn set_doors(&mut self, kinds: impl IntoIterator<Item = u8>) {
        let mut kinds: Vec<u8> = kinds.into_iter().collect();
        kinds.sort_unstable();
        kinds.dedup();
        (self.door, self.more_doors) =
            (kinds.first().copied(), kinds.into_iter().skip(1).collect());
    }

    /// How it is moving, in world units a second. For an agent that only steers, and for any
    /// agent during [`NavSystems::Adjust`](crate::NavSystems::Adjust), it is how it wants to move.
    pub fn velocity(&self) -> Vec2 {
        self.velocity
    }

    /// Replaces the velocity that it wants, for this frame. Call it from a system in
    /// [`NavSystems::Adjust`](crate::NavSystems::Adjust). Walls still stop it, and a solid keeps
    /// to the line between two cell centres.
    pub fn set_velocity(&mut self, velocity: Vec2) {
        self.velocity = velocity;
    }

    /// Stops it where it is. It keeps its order.
    pub fn pause(&mut self) {
        (self.paused, self.velocity) = (true, Vec2::ZERO);
    }

    /// Lets it go on, after a pause or a wait.
    pub fn resume(&mut self) {
        (self.paused, self.is_waiting) = (false, false);
    }

    /// Whether it is paused, or waiting at a link or a door.
    pub fn is_paused(&self) -> bool {
        self.paused || self.is_waiting
    }

    pub(crate) fn options(&self) -> AgentOptions {
        let Self { paused, is_waiting, steers_only, reports_cells, slows, waits_at_links, .. } =
            *self;
        let doors = self
            .door
            .map_or(0, |first| FixedState::default().hash_one((first, &self.more_doors)) as u32);
        AgentOptions {
            switches: [paused, is_waiting, steers_only, reports_cells, slows, waits_at_links],
            doors,
        }
    }

    /// A door that its body enters on the step between two positions, if there is one.
    pub(crate) fn door_between(
        &self,
        (grid, graph): (&NavGrid, &Graph),
        from: LatticePos,
        to: LatticePos,
    ) -> Option<NavCell> {
        let body = |at: LatticePos| graph.cells_under(at);
        self.doors().find_map(|kind| {
            let is_door = |cell: &NavCell| grid.tile(*cell).kind == kind;
            // A big body brushes the cells beside a diagonal step.
            let flanks = graph.flanks(from, to).filter(|_| graph.size > 1).into_iter().flatten();
            let door = [to].into_iter().chain(flanks).flat_map(body).find(is_door);
            door.filter(|_| !body(from).any(|cell| is_door(&cell)))
        })
    }

    /// Whether it must decide again on every cell, and not only at the turns of its path.
    pub(crate) fn is_stepwise(&self) -> bool {
        self.reports_cells || self.slows || self.door.is_some()
    }
}
