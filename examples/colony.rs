//! Pawns haul the nearest crate to the stockpile and build walls, on two isometric floors.

mod common;

use bevy::{color::palettes::tailwind, prelude::*};
use bevy_ecs_tilemap::prelude::*;
use bevy_tilenav::prelude::*;
use common::{Art, Figure, Figures, Mouse};

/// `#` wall, `_` boards, `/` stairs, `s` stockpile, `b` blueprint, `c` crate, `p` pawn.
const FLOORS: [&str; 2] = [
    "..c.........c.
     .#######......
     .#/____#..c...
     .#_____#......
     .#____p_...bbb
     .#_____#.p.b..
     .###_###...b..
     ......p....b..
     .c..........p.
     ...bbbbb..sss.
     c......b..sss.
     ..c....b..sss.",
    "----------
     -#########
     -#/__#_c_#
     -#___#__c#
     -#_c_____#
     -#___#c__#
     -#########
     ----------
     ----------
     ----------
     ----------
     ----------",
];

// Texture indices in assets/iso.png.
const GRASS: u32 = 0;
const WALL: u32 = 1;
const BOARDS: u32 = 2;
const STAIRS: u32 = 3;
const STOCKPILE: u32 = 4;
const BLUEPRINT: u32 = 5;

/// What a pawn is on its way to do. Each job lists its choices, of which the path takes the nearest.
#[derive(Component, Clone)]
enum Job {
    Idle,
    Fetch(Vec<Entity>),
    Deliver(Entity),
    Build(Vec<Entity>),
}

/// A crate that no one has picked up.
#[derive(Component)]
struct Loose(NavCell);

#[derive(Resource, Default)]
struct Tally {
    hauled: usize,
    built: usize,
}

fn main() -> AppExit {
    let mut app = common::app(
        "Left click: plan or remove a wall   Right click: drop a crate",
        Vec2::new(640.0, 360.0),
    );
    app.add_plugins(TileNavPlugin::default())
        .init_resource::<Tally>()
        .add_systems(Startup, spawn_floors)
        .add_systems(
            Update,
            (populate.run_if(common::has_map.and_then(run_once)), take_orders, find_work).chain(),
        )
        .add_observer(work)
        .add_observer(give_up);
    common::run(app, 90, |world| {
        println!("{}{}", world.resource::<NavGrid>().to_ascii([]), world.resource::<Figures>().0);
        let (tally, count) =
            (world.resource::<Tally>(), |mark| FLOORS.concat().matches(mark).count());
        (tally.hauled, tally.built) == (count('c'), count('b'))
    })
}

fn spawn_floors(mut commands: Commands, art: Res<Art>) {
    for (floor, rows) in (0..).zip(FLOORS) {
        let map = art.tilemap(
            &mut commands,
            TilemapType::Isometric(IsoCoordSystem::Diamond),
            rows,
            |symbol| match symbol {
                '-' => None,
                '#' => Some(WALL),
                '/' => Some(STAIRS),
                's' => Some(STOCKPILE),
                'b' => Some(BLUEPRINT),
                _ => Some(if symbol == '_' || floor == 1 { BOARDS } else { GRASS }),
            },
        );
        // Each floor may be drawn anywhere. This one is set aside so that both can be seen.
        let place = [Vec3::new(-95.0, -35.0, 0.0), Vec3::new(140.0, 70.0, 0.0)][floor as usize];
        commands.entity(map).insert((
            NavLayer::terrain().block([WALL]),
            NavFloor(floor),
            Transform::from_translation(place),
        ));
    }
}

fn placed(grid: &NavGrid, cell: NavCell) -> impl Bundle {
    (
        Transform::from_translation(grid.center(cell).extend(10.0)),
        NavFloor(cell.floor),
        bevy::sprite::Anchor(Vec2::new(0.0, -0.3)),
    )
}

fn loose_crate(art: &Art, grid: &NavGrid, cell: NavCell) -> impl Bundle {
    (Loose(cell), art.sprite(Figure::Crate, Color::WHITE), placed(grid, cell))
}

fn populate(mut commands: Commands, art: Res<Art>, grid: Res<NavGrid>) {
    for (floor, rows) in (0..).zip(FLOORS) {
        for (at, symbol) in common::symbols(rows) {
            let cell = NavCell::from(at).on_floor(floor);
            match symbol {
                'c' => commands.spawn(loose_crate(&art, &grid, cell)),
                'p' => commands.spawn((
                    Job::Idle,
                    art.sprite(Figure::Soldier, tailwind::ORANGE_200.into()),
                    placed(&grid, cell),
                    NavAgent::new(70.0),
                )),
                '/' if floor == 0 => {
                    commands.spawn(NavLink::two_way(cell, cell.on_floor(1)).length(2))
                }
                _ => continue,
            };
        }
    }
}

fn take_orders(
    mouse: Mouse,
    grid: Res<NavGrid>,
    art: Res<Art>,
    floors: Query<(&NavFloor, &TileStorage)>,
    mut textures: Query<&mut TileTextureIndex>,
    mut commands: Commands,
) {
    for (floor, tiles) in &floors {
        if let Some(cell) = mouse.point().and_then(|point| grid.cell_on_floor(point, floor.0))
            && let Some(tile) = cell.try_into().ok().and_then(|at| tiles.checked_get(&at))
            && let Ok(mut texture) = textures.get_mut(tile)
        {
            let [left, right] = [MouseButton::Left, MouseButton::Right].map(|it| mouse.clicked(it));
            match texture.0 {
                GRASS | BOARDS if left => texture.0 = BLUEPRINT,
                WALL | BLUEPRINT if left => texture.0 = BOARDS,
                GRASS | BOARDS if right => _ = commands.spawn(loose_crate(&art, &grid, cell)),
                _ => {}
            }
        }
    }
}

fn tiles_of(tiles: &Query<(Entity, &mut TileTextureIndex)>, texture: u32) -> Vec<Entity> {
    tiles.iter().filter(|tile| tile.1.0 == texture).map(|tile| tile.0).collect()
}

fn find_work(
    pawns: Query<(Entity, &Job)>,
    crates: Query<(Entity, &Loose)>,
    tiles: Query<(Entity, &mut TileTextureIndex)>,
    tally: Res<Tally>,
    mut figures: ResMut<Figures>,
    mut commands: Commands,
) {
    let (crates, cells): (Vec<_>, Vec<_>) = crates.iter().map(|(it, loose)| (it, loose.0)).unzip();
    let plans = tiles_of(&tiles, BLUEPRINT);
    figures.0 = format!(
        "{} crates hauled, {} to go   {} walls built, {} to go",
        tally.hauled,
        crates.len(),
        tally.built,
        plans.len()
    );
    let mut has_builder = pawns.iter().any(|(_, job)| matches!(job, Job::Build(_)));
    for (pawn, _) in pawns.iter().filter(|(_, job)| matches!(job, Job::Idle)) {
        if !plans.is_empty() && (!has_builder || crates.is_empty()) {
            has_builder = true;
            commands.entity(pawn).insert((
                PathRequest::to_nearest(plans.clone()).adjacent(),
                Job::Build(plans.clone()),
            ));
        } else if !crates.is_empty() {
            commands
                .entity(pawn)
                .insert((PathRequest::to_nearest(cells.clone()), Job::Fetch(crates.clone())));
        }
    }
}

fn work(
    arrived: On<Arrived>,
    jobs: Query<&Job>,
    loose: Query<(), With<Loose>>,
    mut tiles: Query<(Entity, &mut TileTextureIndex)>,
    grid: Res<NavGrid>,
    mut tally: ResMut<Tally>,
    mut commands: Commands,
) -> Result {
    let pawn = arrived.entity;
    commands.entity(pawn).insert(Job::Idle);
    match jobs.get(pawn)? {
        // Another pawn may have got there first.
        Job::Fetch(crates) if loose.contains(crates[arrived.goal_index]) => {
            let load = crates[arrived.goal_index];
            commands
                .entity(load)
                .remove::<(Loose, NavFloor)>()
                .insert((ChildOf(pawn), Transform::from_xyz(0.0, 12.0, 1.0)));
            let piles = tiles_of(&tiles, STOCKPILE);
            commands.entity(pawn).insert((
                PathRequest::to(piles[load.index_u32() as usize % piles.len()]),
                Job::Deliver(load),
            ));
        }
        Job::Deliver(load) => {
            commands.entity(*load).remove::<ChildOf>().insert(placed(&grid, arrived.cell));
            tally.hauled += 1;
        }
        Job::Build(plans) => {
            // Those whose paths crossed this tile plan again by themselves.
            let (_, mut texture) = tiles.get_mut(plans[arrived.goal_index])?;
            if texture.0 == BLUEPRINT {
                texture.0 = WALL;
                tally.built += 1;
            }
        }
        _ => {}
    }
    Ok(())
}

/// A pawn that is cut off looks for other work. One with a load keeps its order, which goes on by
/// itself when a way opens.
fn give_up(failed: On<PathFailed>, jobs: Query<&Job>, mut commands: Commands) {
    if !matches!(jobs.get(failed.entity), Ok(Job::Deliver(_))) {
        commands.entity(failed.entity).remove::<PathRequest>().insert(Job::Idle);
    }
}
