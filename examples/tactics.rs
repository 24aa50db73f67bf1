//! Turns on a hex map: four kinds of unit, a highlighted range, and a previewed path.

mod common;

use bevy::{color::palettes::tailwind, prelude::*};
use bevy_ecs_tilemap::prelude::*;
use bevy_tilenav::prelude::*;
use common::{Art, Cursor, Dot, Figure, Figures};

/// `^` mountain, `f` forest, `~` water.
const MAP: &str = "
    ..ff....~~...^^....
    .fff...~~~....^..f.
    ..f....~~.......ff.
    .....^..~~..ff...f.
    ....^^......fff....
    ~~~..^...~~..f..~~~
    ~~~~~~~~~~~~~~~~~~~
    ..f~~..ff.~~..^~...
    .fff...f.....^^....
    ..f.......~~.....f.
    .....^^...~~~...ff.";

// Texture indices in assets/hex.png, which also serve as kinds of terrain.
const MOUNTAIN: u8 = 1;
const FOREST: u8 = 2;
const WATER: u8 = 3;

#[derive(Component)]
struct Unit {
    name: &'static str,
    blue: bool,
    moves: f32,
    health: u8,
}

#[derive(Resource, Default)]
struct Battle {
    /// The units in the order of their turns. The first is at play.
    order: Vec<Entity>,
    /// Whether the player has taken over the blue side.
    manual: bool,
    thinking: f32,
    log: Vec<String>,
}

fn main() -> AppExit {
    let mut app = common::app(
        "Click: take over the blue side, and move the unit at play",
        Vec2::new(660.0, 372.0),
    );
    app.add_plugins(TileNavPlugin::default())
        .init_resource::<Battle>()
        .add_systems(Startup, spawn_map)
        .add_systems(
            Update,
            (spawn_units.run_if(common::has_map.and_then(run_once)), take_turn)
                .chain()
                .run_if(common::has_map),
        )
        .add_observer(strike);
    common::run(app, 90, |world| {
        let log = &world.resource::<Battle>().log;
        println!("{}", log.join("\n"));
        !log.is_empty()
    })
}

fn spawn_map(mut commands: Commands, art: Res<Art>) {
    let texture = |symbol| ".^f~".find(symbol).map(|index| index as u32);
    let map =
        art.tilemap(&mut commands, TilemapType::Hexagon(HexCoordSystem::RowOdd), MAP, texture);
    commands.entity(map).insert(
        NavLayer::terrain()
            .tile([MOUNTAIN.into()], NavTile::BLOCKED.of_kind(MOUNTAIN))
            .tile([FOREST.into()], NavTile::cost(2).of_kind(FOREST))
            .tile([WATER.into()], NavTile::BLOCKED.of_kind(WATER)),
    );
}

fn spawn_units(
    mut commands: Commands,
    (art, grid): (Res<Art>, Res<NavGrid>),
    mut battle: ResMut<Battle>,
) {
    let kinds = [
        ("soldier", Figure::Soldier, 4.0, NavProfile::default().cost([WATER], 3), (2, 7)),
        ("horse", Figure::Horse, 6.0, NavProfile::default().block([FOREST]), (0, 7)),
        ("boat", Figure::Boat, 5.0, NavProfile::only([WATER]), (0, 4)),
        (
            "eagle",
            Figure::Bird,
            4.0,
            NavProfile::default().cost([MOUNTAIN, FOREST, WATER], 1),
            (1, 1),
        ),
    ];
    for (name, figure, moves, profile, (x, y)) in kinds {
        for (blue, x, color) in [(true, x, tailwind::SKY_300), (false, 18 - x, tailwind::RED_400)] {
            let place = Transform::from_translation(grid.center((x, y)).extend(10.0))
                .with_scale(Vec3::splat(1.5));
            let unit = Unit { name, blue, moves, health: 3 };
            battle.order.push(
                commands
                    .spawn((
                        unit,
                        art.sprite(figure, color.into()),
                        place,
                        NavAgent::new(160.0),
                        profile.clone(),
                    ))
                    .id(),
            );
        }
    }
}

fn take_turn(
    (mut battle, mut figures): (ResMut<Battle>, ResMut<Figures>),
    (grid, time, cursor, buttons): (
        Res<NavGrid>,
        Res<Time>,
        Res<Cursor>,
        Res<ButtonInput<MouseButton>>,
    ),
    units: Query<(&Unit, &Transform, &NavProfile, Has<NavPath>)>,
    mut tiles: Query<(&TilePos, &mut TileColor)>,
    (mut commands, dots): (Commands, Query<Entity, With<Dot>>),
) -> Result {
    let clicked = buttons.just_pressed(MouseButton::Left);
    battle.manual |= clicked;
    let (unit, transform, profile, walking) = units.get(battle.order[0])?;
    let cell =
        |transform: &Transform| grid.cell_at(transform.translation.truncate()).unwrap_or_default();
    let enemies: Vec<NavCell> =
        units.iter().filter(|other| other.0.blue != unit.blue).map(|other| cell(other.1)).collect();
    let side = if unit.blue { "Blue" } else { "Red" };
    figures.0 = match enemies[..] {
        [] => format!("{side} has won"),
        _ => format!(
            "{side} {} to move, health {}   {}",
            unit.name,
            unit.health,
            battle.log.last().map_or("", String::as_str)
        ),
    };
    if walking || enemies.is_empty() {
        return Ok(());
    }

    // Where can it go? No unit passes through another.
    let taken: Vec<NavCell> = units.iter().map(|other| cell(other.1)).collect();
    let range = grid.range(cell(transform), unit.moves, profile, &taken)?;
    for (&at, mut color) in &mut tiles {
        color.0 = if range.cost(at).is_some() {
            Color::linear_rgb(1.7, 1.6, 1.2)
        } else {
            Color::linear_rgb(0.7, 0.7, 0.75)
        };
    }

    // The player points at a cell. The computer goes as far as it can toward the nearest enemy.
    let manual = battle.manual && unit.blue;
    let choice = if manual {
        cursor.0.and_then(|point| grid.cell_at(point))
    } else {
        let attack = PathRequest::to_nearest(enemies)
            .adjacent()
            .or_closest()
            .avoiding(taken)
            .profile(profile.clone());
        grid.find_path(cell(transform), attack)?
            .cells()
            .take_while(|&cell| range.cost(cell).is_some())
            .last()
    };
    let preview = choice.and_then(|cell| range.path_to(cell));
    common::dot_path(
        &mut commands,
        &dots,
        preview.iter().flat_map(NavPath::cells).map(|cell| grid.center(cell)),
        Color::WHITE,
    );

    battle.thinking += time.delta_secs();
    if let Some(path) = preview.filter(|_| if manual { clicked } else { battle.thinking > 0.7 }) {
        // The agent walks exactly the path that was shown.
        commands.entity(battle.order[0]).insert(path);
    }
    Ok(())
}

/// A unit that has moved strikes an enemy beside it, and then it is the next one's turn.
fn strike(
    arrived: On<Arrived>,
    (grid, mut battle): (Res<NavGrid>, ResMut<Battle>),
    mut units: Query<(Entity, &mut Unit, &Transform)>,
    mut commands: Commands,
) -> Result {
    let &Unit { name, blue, .. } = units.get(arrived.entity)?.1;
    let is_beside = |at: &Transform| {
        grid.neighbours(arrived.cell)
            .any(|cell| Some(cell) == grid.cell_at(at.translation.truncate()))
    };
    battle.order.rotate_left(1);
    battle.thinking = 0.0;
    if let Some((enemy, mut unit, _)) =
        units.iter_mut().find(|(_, unit, at)| unit.blue != blue && is_beside(at))
    {
        unit.health -= 1;
        let deed = if unit.health == 0 { "defeats" } else { "strikes" };
        battle.log.push(format!(
            "The {} {name} {deed} the {}",
            if blue { "blue" } else { "red" },
            unit.name
        ));
        if unit.health == 0 {
            battle.order.retain(|&other| other != enemy);
            commands.entity(enemy).despawn();
        }
    }
    Ok(())
}
