//! An NPC walks round a wall. It needs no assets: the debug plugin draws the map.

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_tilenav::prelude::*;

const WALL: u32 = 1;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, TileNavPlugin::default(), NavDebugPlugin))
        .add_systems(Startup, setup)
        .run();
}

fn setup(mut commands: Commands) {
    commands.spawn(Camera2d);

    // Any tilemap will do. This one has a wall down its middle.
    let (size, pitch) = (TilemapSize::new(16, 12), TilemapGridSize::new(48.0, 48.0));
    let map = commands.spawn((size, pitch, TilemapAnchor::Center)).id();
    for (x, y) in (0..16).flat_map(|x| (0..12).map(move |y| (x, y))) {
        let texture = if x == 8 && y > 1 { WALL } else { 0 };
        commands.spawn((TilePos { x, y }, TileTextureIndex(texture), TilemapId(map)));
    }

    // Make it navigable, and send an NPC across.
    commands.entity(map).insert(NavLayer::terrain().block([WALL]));
    commands
        .spawn((
            Sprite::from_color(Color::WHITE, Vec2::splat(24.0)),
            Transform::from_xyz(-300.0, 200.0, 1.0),
            NavAgent::new(200.0),
            PathRequest::to(TilePos::new(14, 10)),
        ))
        .observe(|arrived: On<Arrived>| info!("arrived at {}", arrived.cell));
}
