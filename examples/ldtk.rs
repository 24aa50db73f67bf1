//! Two adjoining `LDtk` levels, whose walkability is painted on an `IntGrid` layer.

mod common;
#[path = "common/patrol.rs"]
mod patrol;

use bevy::prelude::*;
use bevy_ecs_ldtk::prelude::*;
use bevy_tilenav::prelude::*;

/// `IntGrid` value 2. The other values are walls and water, which an obstacle layer blocks anyway.
#[derive(Bundle, LdtkIntCell)]
struct Mud {
    #[with(mud)]
    tile: NavTile,
}

fn mud(_: IntGridCell) -> NavTile {
    NavTile::cost(4)
}

fn main() -> AppExit {
    let Some(mut app) = patrol::app("assets/meadow.ldtk") else { return AppExit::error() };
    let level_spawn_behavior =
        LevelSpawnBehavior::UseWorldTranslation { load_level_neighbors: true };
    app.add_plugins((LdtkPlugin, TileNavPlugin::default()))
        .insert_resource(LdtkSettings { level_spawn_behavior, ..default() })
        .insert_resource(LevelSelection::index(0))
        .register_ldtk_int_cell::<Mud>(2)
        .add_systems(Startup, load_world)
        .add_observer(mark_layer)
        .run()
}

fn load_world(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn(LdtkWorldBundle { ldtk_handle: assets.load("meadow.ldtk").into(), ..default() });
}

/// Empty `IntGrid` cells have no tile, so the layer is one of obstacles.
fn mark_layer(
    added: On<Add, LayerMetadata>,
    layers: Query<&LayerMetadata>,
    mut commands: Commands,
) {
    if layers.get(added.entity).is_ok_and(|layer| layer.identifier == "Terrain") {
        commands.entity(added.entity).insert(NavLayer::obstacles());
    }
}
