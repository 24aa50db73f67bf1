//! The plugin, and its system sets.

use bevy::{
    ecs::{
        schedule::{InternedScheduleLabel, ScheduleLabel},
        system::NonSendMarker,
    },
    prelude::*,
};

use crate::{
    agent::{NavAgent, NavSolid},
    crowd,
    crowd::NavSeparation,
    editors,
    geometry::Moves,
    grid::{NavField, NavGrid},
    map::{NavProfile, NavTile},
    movement,
    movement::{halt_if_paused, halt_if_skipped},
    orders,
    orders::{NavPlace, PathRequest, adopt_paths},
    search::NavPath,
    settings::NavSettings,
    spaces::{InNavSpace, NavFloor, NavSpace, NavSpaceMembers, announce_toggles, with_disabled},
    tilemap,
    tilemap::{NavLayer, NavLink, NavObstacle, centre_agents},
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

/// The plugin's stages. `Sync`, `Plan` and `Move` run in that order, and `Move` is made of `Steer`,
/// `Adjust` and `Apply`.
///
/// Their systems declare what they read and write, so Bevy's ambiguity detection reports a system
/// of the game that needs ordering against them.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NavSystems {
    /// Copies changes to tiles, obstacles and links into the grid.
    Sync,
    /// Answers requests, and builds tables.
    Plan,
    /// Steers and moves agents. Put a run condition on it to stop them.
    Move,
    /// Gives each agent the [velocity](NavAgent::velocity) that it wants.
    Steer,
    /// For the game's systems that read that velocity, or [replace](NavAgent::set_velocity) it.
    Adjust,
    /// Moves each agent by its velocity.
    Apply,
}

impl Plugin for TileNavPlugin {
    fn build(&self, app: &mut App) {
        use NavSystems::{Adjust, Apply, Move, Plan, Steer, Sync};

        register_types(app);
        app.init_resource::<NavGrid>().init_resource::<NavSettings>().init_resource::<Time>();
        with_disabled(app, |app| {
            editors::build(app);
            tilemap::build(app, self.moves);
            orders::build(app);
            crowd::build(app);
            movement::build(app);
        });
        let stages = (Sync, Plan, Move).chain().before(TransformSystems::Propagate);
        let announce = |mut commands: Commands| commands.queue(announce_toggles);
        let prepare = |mut commands: Commands, _: NonSendMarker| commands.queue(prepare_sync);
        let systems = (
            (prepare, tilemap::sync()).chain().in_set(Sync),
            (adopt_paths, orders::planning().pipe(announce)).chain().in_set(Plan),
            movement::steering().in_set(Steer),
            movement::moving().in_set(Apply),
            halt_if_skipped.after(Move).before(TransformSystems::Propagate),
        );
        app.configure_sets(self.schedule, (stages, (Steer, Adjust, Apply).chain().in_set(Move)))
            .add_systems(self.schedule, systems)
            .add_systems(
                RunFixedMainLoop,
                halt_if_paused.in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
            )
            .insert_resource(RunsIn(self.schedule));
    }
}

/// The part of a sync that needs the whole world.
pub(crate) fn prepare_sync(world: &mut World) {
    announce_toggles(world);
    editors::read_new_maps(world);
    // The system is registered on first use, and has no way to fail.
    world.run_system_cached(centre_agents).ok();
}

fn register_types(app: &mut App) {
    app.register_type::<NavSettings>()
        .register_type::<NavSpace>()
        .register_type::<InNavSpace>()
        .register_type::<NavSpaceMembers>()
        .register_type::<NavLayer>()
        .register_type::<NavTile>()
        .register_type::<NavFloor>()
        .register_type::<NavObstacle>()
        .register_type::<NavLink>()
        .register_type::<NavProfile>()
        .register_type::<NavField>()
        .register_type::<PathRequest>()
        .register_type::<NavPath>()
        .register_type::<NavAgent>()
        .register_type::<NavSolid>()
        .register_type::<NavSeparation>()
        // A `SmallVec` does not register the type of its items.
        .register_type::<NavPlace>()
        .register_type::<(u8, u8)>();
}

/// The schedule that the plugin was given.
#[derive(Resource)]
pub(crate) struct RunsIn(pub InternedScheduleLabel);
