//! Turns on a hex map: four kinds of unit, a highlighted range, and a previewed path.

mod common;

use bevy::{color::palettes::tailwind, prelude::*};
use bevy_ecs_tilemap::prelude::*;
use bevy_tilenav::prelude::*;
use common::{Art, Dots, Figure, Figures, Mouse};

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
    log: Vec<String>,
}

/// What the unit at play may do. It exists until that has set off.
#[derive(Resource)]
struct Turn {
    unit: Entity,
    blue: bool,
    range: NavRange,
    /// Where the computer would go.
    advice: Option<NavCell>,
    thinking: f32,
}

fn main() -> AppExit {
    let mut app = common::app(
        "Click: take over the blue side, and move the unit at play",
        Vec2::new(660.0, 372.0),
    );
    app.add_plugins(TileNavPlugin::default())
        .init_resource::<Battle>()
        .add_systems(Startup, spawn_map)
        .add_systems(Update, spawn_units.run_if(common::has_map.and_then(run_once)))
        .add_systems(Update, (begin_turn, choose_move).chain().after(spawn_units))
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
    art: Res<Art>,
    grid: Res<NavGrid>,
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

fn begin_turn(
    battle: Res<Battle>,
    grid: Res<NavGrid>,
    units: Query<(&Unit, &Transform, &NavProfile)>,
    mut tiles: Query<(&TilePos, &mut TileColor)>,
    mut figures: ResMut<Figures>,
    mut commands: Commands,
) -> Result {
    let Some(&entity) = battle.order.first().filter(|_| battle.is_changed()) else { return Ok(()) };
    let (unit, transform, profile) = units.get(entity)?;
    let cell = |at: &Transform| grid.cell_at(at.translation.truncate()).unwrap_or_default();
    let taken: Vec<NavCell> = units.iter().map(|other| cell(other.1)).collect();
    let enemies: Vec<NavCell> =
        units.iter().filter(|other| other.0.blue != unit.blue).map(|other| cell(other.1)).collect();
    let (side, news) =
        (if unit.blue { "Blue" } else { "Red" }, battle.log.last().map_or("", String::as_str));
    if enemies.is_empty() {
        figures.0 = format!("{side} has won");
        return Ok(());
    }
    figures.0 = format!("{side} {} to move, health {}   {news}", unit.name, unit.health);

    // Where can it go? No unit passes through another.
    let range = grid.range(cell(transform), unit.moves, profile, &taken)?;
    let (lit, dim) = (Color::linear_rgb(1.7, 1.6, 1.2), Color::linear_rgb(0.7, 0.7, 0.75));
    for (&at, mut color) in &mut tiles {
        color.0 = if range.cost(at).is_some() { lit } else { dim };
    }

    // The computer goes as far as it can toward the nearest enemy.
    let attack = PathRequest::to_nearest(enemies).adjacent().or_closest().avoiding(taken);
    let path = grid.find_path(cell(transform), attack.profile(profile.clone()))?;
    let advice = path.cells().take_while(|&cell| range.cost(cell).is_some()).last();
    commands.insert_resource(Turn { unit: entity, blue: unit.blue, range, advice, thinking: 0.0 });
    Ok(())
}

fn choose_move(
    turn: Option<ResMut<Turn>>,
    mut taken_over: Local<bool>,
    mouse: Mouse,
    time: Res<Time>,
    grid: Res<NavGrid>,
    mut dots: ResMut<Dots>,
    mut commands: Commands,
) {
    *taken_over |= mouse.clicked(MouseButton::Left);
    let Some(mut turn) = turn else { return };
    turn.thinking += time.delta_secs();
    let (choice, is_decided) = if *taken_over && turn.blue {
        (mouse.cell(), mouse.clicked(MouseButton::Left))
    } else {
        (turn.advice, turn.thinking > 0.7)
    };
    let preview = choice.and_then(|cell| turn.range.path_to(cell));
    dots.set_if_neq(Dots::along(preview.as_ref(), &grid));
    if let Some(path) = preview.filter(|_| is_decided) {
        // The agent walks exactly the path that was shown.
        commands.entity(turn.unit).insert(path);
        commands.remove_resource::<Turn>();
    }
}

/// A unit that has moved strikes an enemy beside it, and then it is the next one's turn.
fn strike(
    arrived: On<Arrived>,
    grid: Res<NavGrid>,
    mut battle: ResMut<Battle>,
    mut units: Query<(Entity, &mut Unit, &Transform)>,
    mut commands: Commands,
) -> Result {
    let &Unit { name, blue, .. } = units.get(arrived.entity)?.1;
    let is_beside = |at: &Transform| {
        grid.neighbours(arrived.cell)
            .any(|cell| Some(cell) == grid.cell_at(at.translation.truncate()))
    };
    battle.order.rotate_left(1);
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
