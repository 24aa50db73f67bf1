//! A Tiled map whose walkability is set in the editor, with no code.
//!
//! In `assets/meadow.tmx` each layer has a `bevy_tilenav::NavLayer` property, and the mud, water
//! and bridge tiles of the tileset have a `bevy_tilenav::NavTile`.

mod common;
#[path = "common/patrol.rs"]
mod patrol;

use bevy::prelude::*;
use bevy_ecs_tiled::prelude::*;
use bevy_tilenav::prelude::*;

fn main() -> AppExit {
    let Some(mut app) = patrol::app("assets/meadow.tmx") else { return AppExit::error() };
    // Name a file here to export the component types, and import that into Tiled.
    let tiled = TiledPlugin(TiledPluginConfig { tiled_types_export_file: None, ..default() });
    app.add_plugins((tiled, TileNavPlugin::default())).add_systems(Startup, load_map).run()
}

fn load_map(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn((TiledMap(assets.load("meadow.tmx")), TilemapAnchor::Center));
}
