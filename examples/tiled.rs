//! A Tiled map whose walls and costs are all set in the editor. It needs the `tiled` feature.
//!
//! In `assets/meadow.tmx` the walls, rocks, fences and tree trunks have collision shapes. The
//! river's terrain tiles have a `collides` property, and mud and bridges have a `cost`. The
//! pumpkin patch is a polygon on the layer `Collisions`, and the weeds are an ellipse with a `cost`.

mod common;
#[path = "common/patrol.rs"]
mod patrol;

use bevy::prelude::*;
use bevy_ecs_tiled::prelude::*;
use bevy_tilenav::prelude::*;

fn main() -> AppExit {
    let mut app = patrol::app("assets/meadow.tmx");
    let tiled = TiledPlugin(TiledPluginConfig { tiled_types_export_file: None, ..default() });
    app.add_plugins((tiled, TileNavPlugin::default())).add_observer(find_guards);

    let map = app.world().resource::<AssetServer>().load("meadow.tmx");
    app.world_mut().spawn((TiledMap(map.clone()), TilemapAnchor::Center, NavMap::default()));
    patrol::run(app, map.untyped())
}

fn find_guards(added: On<Add, TiledObject>, names: Query<&TiledName>, mut commands: Commands) {
    if names.get(added.entity).is_ok_and(|name| name.0 == "Guard") {
        commands.entity(added.entity).insert(patrol::Guard);
    }
}
