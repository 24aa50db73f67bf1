//! Two adjoining `LDtk` levels. It needs the `ldtk` feature.
//!
//! In `assets/meadow.ldtk` the walls, mud, water and bridges are `IntGrid` values, which auto-tiles
//! draw. Rocks, fences, pumpkins and weeds are tiles with enum tags, and the crates are entities.

mod common;
#[path = "common/patrol.rs"]
mod patrol;

use bevy::prelude::*;
use bevy_ecs_ldtk::prelude::*;
use bevy_tilenav::prelude::*;

#[derive(Bundle, Default, LdtkEntity)]
struct GuardBundle {
    guard: patrol::Guard,
}

#[derive(Bundle, Default, LdtkEntity)]
struct CrateBundle {
    #[sprite_sheet]
    sprite: Sprite,
}

fn main() -> AppExit {
    let mut app = patrol::app("assets/meadow.ldtk");
    let level_spawn_behavior =
        LevelSpawnBehavior::UseWorldTranslation { load_level_neighbors: true };
    app.add_plugins((LdtkPlugin, TileNavPlugin::default()))
        .insert_resource(LdtkSettings { level_spawn_behavior, ..default() })
        .insert_resource(LevelSelection::index(0))
        .register_ldtk_entity::<GuardBundle>("Guard")
        .register_ldtk_entity::<CrateBundle>("Crate");

    // Wall and Water need no rule, as every IntGrid value that has none is a wall.
    let rules = NavMap::default()
        .cost(["Bridge"], 1)
        .cost(["Weeds"], 3)
        .cost(["Mud"], 4)
        .block(["Solid", "Crate"]);
    let project = app.world().resource::<AssetServer>().load("meadow.ldtk");
    app.world_mut()
        .spawn((LdtkWorldBundle { ldtk_handle: project.clone().into(), ..default() }, rules));
    patrol::run(app, project.untyped())
}
