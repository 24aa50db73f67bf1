//! The plugin, its system sets and its settings.

use bevy::{
    ecs::schedule::{InternedScheduleLabel, ScheduleLabel, SingleThreadedExecutor},
    prelude::*,
};

use crate::{
    Moves, NavAgent, NavFloor, NavGrid, NavLayer, NavLink, NavObstacle, NavPath, NavProfile,
    NavSeparation, NavSolid, NavStatus, NavTile, PathRequest, agent, disabling, editors,
    grid::Stamp, plan, sync,
};

/// Keeps the [`NavGrid`] in step with the tilemaps, answers each [`PathRequest`], and moves each
/// [`NavAgent`].
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilenav::prelude::*;
/// App::new().add_plugins(TileNavPlugin::default());
/// // Or on the fixed timestep, with no diagonals:
/// App::new().add_plugins(TileNavPlugin::new(FixedUpdate).with_moves(Moves::Four));
/// ```
#[derive(Clone, Debug)]
pub struct TileNavPlugin {
    schedule: InternedScheduleLabel,
    moves: Option<Moves>,
}

impl Default for TileNavPlugin {
    /// Runs in `PostUpdate`, before transforms are propagated.
    fn default() -> Self {
        Self::new(PostUpdate)
    }
}

impl TileNavPlugin {
    /// Runs in `schedule`.
    pub fn new(schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern(), moves: None }
    }

    /// Sets the [moves](NavGrid::set_moves) of the grid, and of any that the game puts in its place.
    #[must_use]
    pub fn with_moves(self, moves: Moves) -> Self {
        Self { moves: Some(moves), ..self }
    }
}

/// The plugin's stages, chained in this order.
///
/// Each is one exclusive system, which Bevy's ambiguity detection is told to skip. Order a system
/// of the same schedule against them if it matters which runs first.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NavSystems {
    /// Copies changes to tiles, obstacles and links into the grid.
    Sync,
    /// Answers requests, and builds tables.
    Plan,
    /// Moves agents.
    Move,
}

/// The plugin's settings. They may change at any time.
#[derive(Resource, Clone, Debug, PartialEq, Reflect)]
#[reflect(Resource, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NavSettings {
    /// The search work that one frame may do, where 1 is about one expansion of plain A*. It is
    /// work and not time, so the same inputs give the same paths on the same ticks on any machine.
    pub budget: u64,
    /// How many searches may run side by side, from 1 to 256. Like the budget it affects on which
    /// tick a request is answered; the number of threads does not.
    pub workers: usize,
    /// The world point whose cell is (0, 0). Without it, that is the first tile of the tilemap
    /// nearest to the world's origin when the map first appears.
    pub origin: Option<Vec2>,
}

impl Default for NavSettings {
    fn default() -> Self {
        Self { budget: 43_000, workers: 4, origin: None }
    }
}

impl Plugin for TileNavPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<NavGrid>()
            .init_resource::<NavSettings>()
            .init_resource::<Time>()
            .register_type::<NavSettings>()
            .register_type::<NavLayer>()
            .register_type::<NavTile>()
            .register_type::<NavFloor>()
            .register_type::<NavObstacle>()
            .register_type::<NavLink>()
            .register_type::<NavProfile>()
            .register_type::<PathRequest>()
            .register_type::<NavStatus>()
            .register_type::<NavPath>()
            .register_type::<NavAgent>()
            .register_type::<NavSolid>()
            .register_type::<NavSeparation>()
            // A `SmallVec` does not register the type of its items.
            .register_type::<crate::NavPlace>()
            .register_type::<(u8, u8)>();
        if let Some(moves) = self.moves {
            app.world_mut().resource_mut::<NavGrid>().set_moves(moves);
        }
        let impose = impose(self.moves, app.world().resource::<NavGrid>().identity);
        let stages = disabling::with_disabled(app, |app| {
            [
                (
                    NavSystems::Sync,
                    (agent::rejoin, impose, editors::build(app), sync::build(app)).chain(),
                ),
                (NavSystems::Plan, plan::build(app)),
                (NavSystems::Move, agent::build(app)),
            ]
        });
        for (set, systems) in stages {
            // A stage is a chain of small systems. Handing each to a thread of the pool costs
            // more than most of them do, and would leave the main thread out of the searches.
            let mut stage = Schedule::new(Inner(set));
            stage.set_executor(SingleThreadedExecutor::new()).add_systems(systems);
            let run = move |world: &mut World| {
                disabling::announce(world);
                world.run_schedule(Inner(set));
            };
            // A system that takes the whole world would be reported against every other.
            app.add_schedule(stage)
                .add_systems(self.schedule, run.in_set(set).ambiguous_with_all());
        }
        let sets = (NavSystems::Sync, NavSystems::Plan, NavSystems::Move).chain();
        let halt = agent::halt.after(NavSystems::Move).before(TransformSystems::Propagate);
        app.configure_sets(self.schedule, sets.before(TransformSystems::Propagate))
            .add_systems(self.schedule, halt.ambiguous_with_all())
            .insert_resource(RunsIn(self.schedule));
    }
}

/// A system that gives `moves` to each grid that replaces the last.
fn impose(moves: Option<Moves>, mut last: Stamp) -> impl FnMut(ResMut<NavGrid>) {
    move |mut grid| {
        if let Some(moves) = moves
            && core::mem::replace(&mut last, grid.identity) != grid.identity
        {
            grid.set_moves(moves);
        }
    }
}

/// The schedule that holds the systems of one stage.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct Inner(NavSystems);

/// The schedule that the plugin was given.
#[derive(Resource)]
pub(crate) struct RunsIn(pub InternedScheduleLabel);
