//! A headless game with a clock that tests turn by hand.

use std::{
    ops::{Deref, DerefMut},
    time::Duration,
};

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_ecs_tilemap::prelude::*;
use bevy_tilenav::prelude::*;

pub const FLOOR: u32 = 0;
pub const WALL: u32 = 1;
pub const MUD: u32 = 2;
pub const BRIDGE: u32 = 3;

pub fn rules() -> NavLayer {
    NavLayer::terrain().block([WALL]).cost([MUD], 4)
}

/// Every event so far.
#[derive(Resource, Default)]
pub struct Log {
    pub found: Vec<PathFound>,
    pub failed: Vec<PathFailed>,
    pub arrived: Vec<Arrived>,
}

pub struct Game(App);

impl Deref for Game {
    type Target = App;

    fn deref(&self) -> &App {
        &self.0
    }
}

impl DerefMut for Game {
    fn deref_mut(&mut self) -> &mut App {
        &mut self.0
    }
}

impl Game {
    /// With no map, and ticks of an eighth of a second.
    pub fn new() -> Self {
        Self::with_plugins(TileNavPlugin::default())
    }

    pub fn with_plugins<M>(plugins: impl bevy::app::Plugins<M>) -> Self {
        let mut game = Self(App::new());
        game.add_plugins((MinimalPlugins, plugins, NavDiagnosticsPlugin))
            .init_resource::<Log>()
            .add_observer(|event: On<PathFound>, mut log: ResMut<Log>| log.found.push(*event))
            .add_observer(|event: On<PathFailed>, mut log: ResMut<Log>| log.failed.push(*event))
            .add_observer(|event: On<Arrived>, mut log: ResMut<Log>| log.arrived.push(*event));
        game.set_tick(0.125);
        game.finish();
        // The first update starts the clock.
        game.update();
        game
    }

    pub fn on(grid: NavGrid) -> Self {
        let mut game = Self::new();
        game.insert_resource(grid);
        game
    }

    pub fn set_tick(&mut self, seconds: f64) {
        self.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(seconds)));
    }

    pub fn ticks(&mut self, count: usize) {
        (0..count).for_each(|_| self.update());
    }

    /// Runs until `done`, and returns the ticks that it took.
    #[track_caller]
    pub fn until(&mut self, most: usize, mut done: impl FnMut(&mut Self) -> bool) -> usize {
        for tick in 1..=most {
            self.update();
            if done(self) {
                return tick;
            }
        }
        panic!("not done after {most} ticks");
    }

    #[track_caller]
    pub fn until_arrived(&mut self, entity: Entity) -> usize {
        self.until(2000, |game| game.status(entity) == NavStatus::Arrived)
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        let entity = self.world_mut().spawn(bundle).id();
        self.world_mut().flush();
        entity
    }

    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle) {
        self.world_mut().entity_mut(entity).insert(bundle);
    }

    pub fn despawn(&mut self, entity: Entity) {
        self.world_mut().despawn(entity);
    }

    /// A transform on the centre of `cell`.
    pub fn at(&self, cell: impl Into<NavCell>) -> Transform {
        Transform::from_translation(self.grid().center(cell).extend(0.0))
    }

    pub fn agent(&mut self, cell: impl Into<NavCell>, speed: f32, more: impl Bundle) -> Entity {
        self.spawn((self.at(cell), NavAgent::new(speed), more))
    }

    /// A tilemap of one-unit tiles with the texture that `texture` gives, and its tiles.
    pub fn tilemap(
        &mut self,
        size: (u32, u32),
        more: impl Bundle,
        texture: impl Fn(u32, u32) -> Option<u32>,
    ) -> (Entity, Vec<Entity>) {
        let map = self.spawn((
            TilemapSize::new(size.0, size.1),
            TilemapGridSize::new(1.0, 1.0),
            TilemapType::Square,
            Transform::default(),
        ));
        self.insert(map, more);
        let positions = (0..size.1).flat_map(|y| (0..size.0).map(move |x| (x, y)));
        let tiles = positions.filter_map(|(x, y)| {
            Some((TilePos { x, y }, TileTextureIndex(texture(x, y)?), TilemapId(map)))
        });
        (map, self.world_mut().spawn_batch(tiles).collect())
    }

    pub fn grid(&self) -> &NavGrid {
        self.world().resource()
    }

    /// Runs a tick, and returns the grid with its rows split by `/`, top first.
    pub fn picture(&mut self) -> String {
        self.update();
        self.grid().to_ascii([]).trim().replace('\n', "/")
    }

    pub fn grid_mut(&mut self) -> Mut<'_, NavGrid> {
        self.world_mut().resource_mut()
    }

    pub fn settings(&mut self) -> Mut<'_, NavSettings> {
        self.world_mut().resource_mut()
    }

    pub fn log(&self) -> &Log {
        self.world().resource()
    }

    pub fn get<C: Component>(&self, entity: Entity) -> Option<&C> {
        self.world().get(entity)
    }

    pub fn edit<C: Component<Mutability = bevy::ecs::component::Mutable>>(
        &mut self,
        entity: Entity,
    ) -> Mut<'_, C> {
        self.world_mut().get_mut(entity).unwrap()
    }

    pub fn status(&self, entity: Entity) -> NavStatus {
        *self.get(entity).unwrap()
    }

    #[track_caller]
    pub fn path(&self, entity: Entity) -> &NavPath {
        self.get(entity).unwrap()
    }

    pub fn point(&self, entity: Entity) -> Vec2 {
        self.get::<Transform>(entity).unwrap().translation.truncate()
    }

    pub fn cell(&self, entity: Entity) -> NavCell {
        let floor = self.get::<NavFloor>(entity).map_or(0, |floor| floor.0);
        self.grid().cell_on_floor(self.point(entity), floor).unwrap()
    }

    /// The last frame's value of a diagnostic.
    pub fn measured(&self, path: &bevy::diagnostic::DiagnosticPath) -> f64 {
        self.world()
            .resource::<bevy::diagnostic::DiagnosticsStore>()
            .get(path)
            .unwrap()
            .value()
            .unwrap()
    }

    pub fn searches(&self) -> f64 {
        self.measured(&NavDiagnosticsPlugin::ANSWERED)
    }
}
