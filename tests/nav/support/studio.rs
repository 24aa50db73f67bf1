//! A headless game whose real Tiled and `LDtk` loaders read files that are kept in memory.

use std::{
    ops::{Deref, DerefMut},
    path::Path,
    thread,
};

use bevy::{
    asset::{
        RecursiveDependencyLoadState,
        io::{
            AssetSourceBuilder, AssetSourceId,
            memory::{Dir, MemoryAssetReader},
        },
    },
    prelude::*,
};
use bevy_ecs_ldtk::{ldtk::LdtkJson, prelude::*};
use bevy_ecs_tiled::prelude::*;
use bevy_tilenav::prelude::*;

use super::game::Game;

#[path = "../../../examples/common/server.rs"]
mod server;

/// The loaders spawn what they have loaded within this many ticks.
pub const SETTLE: usize = 6;

pub struct Studio {
    game: Game,
    files: Dir,
}

impl Deref for Studio {
    type Target = Game;

    fn deref(&self) -> &Game {
        &self.game
    }
}

impl DerefMut for Studio {
    fn deref_mut(&mut self) -> &mut Game {
        &mut self.game
    }
}

impl Studio {
    pub fn new() -> Self {
        let files = Dir::default();
        files.insert_asset(Path::new("tiles.png"), include_bytes!("../../../assets/tiles.png"));
        let root = files.clone();
        let source = move |app: &mut App| {
            let root = root.clone();
            let reader = move || Box::new(MemoryAssetReader { root: root.clone() }) as _;
            app.register_asset_source(AssetSourceId::Default, AssetSourceBuilder::new(reader));
        };
        let tiled = TiledPlugin(TiledPluginConfig { tiled_types_export_file: None, ..default() });
        let loaders = (source, AssetPlugin::default(), server::NoRenderer, tiled, LdtkPlugin);
        let mut game = Game::with_plugins((loaders, TileNavPlugin::default()));
        game.insert_resource(LevelSelection::index(0));
        Self { game, files }
    }

    pub fn with_tiled(text: &str, more: impl Bundle) -> Self {
        let mut studio = Self::new();
        studio.open_tiled(text, more);
        studio
    }

    pub fn with_ldtk(project: &LdtkJson, more: impl Bundle) -> Self {
        let mut studio = Self::new();
        studio.open_ldtk(project, more);
        studio
    }

    pub fn open_tiled(&mut self, text: &str, more: impl Bundle) -> Entity {
        let map = TiledMap(self.load("map.tmx", text));
        self.show((map, more))
    }

    pub fn open_ldtk(&mut self, project: &LdtkJson, more: impl Bundle) -> Entity {
        let text = serde_json::to_string(project).unwrap();
        let ldtk_handle = self.load::<LdtkProject>("project.ldtk", &text).into();
        let world = self.spawn(LdtkWorldBundle { ldtk_handle, ..default() });
        self.insert(world, more);
        self.ticks(SETTLE);
        world
    }

    /// Spawns a map, and gives its loader time to fill it.
    pub fn show(&mut self, map: impl Bundle) -> Entity {
        let map = self.spawn(map);
        self.ticks(SETTLE);
        map
    }

    /// Makes the `LDtk` loader put each level where the editor has it, beside its neighbours.
    pub fn load_neighbours(&mut self) {
        let level_spawn_behavior =
            LevelSpawnBehavior::UseWorldTranslation { load_level_neighbors: true };
        self.insert_resource(LdtkSettings { level_spawn_behavior, ..default() });
    }

    pub fn save(&self, name: &str, text: &str) {
        self.files.insert_asset_text(Path::new(name), text);
    }

    /// Saves a file, and waits until it has loaded.
    pub fn load<A: Asset>(&mut self, name: &'static str, text: &str) -> Handle<A> {
        self.save(name, text);
        let handle = self.assets().load(name);
        loop {
            match self.assets().recursive_dependency_load_state(&handle) {
                RecursiveDependencyLoadState::Loaded => return handle,
                RecursiveDependencyLoadState::Failed(error) => panic!("{error}"),
                _ => self.wait(),
            }
        }
    }

    /// Saves over a file that is in use, as the editor does while the game runs.
    pub fn reload<A: Asset>(&mut self, name: &'static str, text: &str) {
        self.save(name, text);
        let mut cursor = self.world().resource::<Messages<AssetEvent<A>>>().get_cursor_current();
        self.assets().reload(name);
        let is_change = |event: &AssetEvent<A>| matches!(event, AssetEvent::Modified { .. });
        while !cursor.read(self.world().resource()).any(is_change) {
            assert!(
                self.world()
                    .resource::<Messages<bevy::asset::UntypedAssetLoadFailedEvent>>()
                    .is_empty()
            );
            self.wait();
        }
        self.ticks(SETTLE);
    }

    /// The entity that the loader spawned for a Tiled layer or object, or an `LDtk` entity or layer.
    pub fn named(&mut self, name: &str) -> Entity {
        let world = self.world_mut();
        let mut names = world.query::<(Entity, &Name, Option<&TiledName>)>();
        let mut found = names
            .iter(world)
            .filter(|(_, own, tiled)| tiled.map_or(own.as_str(), |it| &it.0) == name);
        found.next().unwrap_or_else(|| panic!("nothing is called {name}")).0
    }

    fn assets(&self) -> &AssetServer {
        self.world().resource()
    }

    fn wait(&mut self) {
        thread::yield_now();
        self.update();
    }
}
