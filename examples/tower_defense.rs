//! Five thousand creeps make for one base, round towers that may bend their route but not seal it.

mod common;

use std::time::Duration;

use bevy::{prelude::*, time::common_conditions::on_timer};
use bevy_tilenav::prelude::*;
use common::{Art, Dots, Figure, Figures, Mouse};

const CREEPS: usize = 5000;
const RELOAD: Duration = Duration::from_millis(500);
const SIZE: IVec2 = IVec2::new(62, 31);
const GATE: NavCell = NavCell::new(0, 15);
const BASE: NavCell = NavCell::new(60, 15);

// Texture indices in assets/tiles.png.
const WALL: u32 = 1;
const MUD: u32 = 2;
const GRASS: u32 = 7;

#[derive(Component)]
struct Creep;

#[derive(Component)]
struct Tower;

#[derive(Resource)]
struct Siege {
    rng: fastrand::Rng,
    autopilot: bool,
    shot: usize,
    leaked: usize,
    built: usize,
    refused: usize,
}

fn main() -> AppExit {
    let mut app = common::app(
        "Point: preview the new route   Click: place a tower",
        Vec2::new(1010.0, 572.0),
    );
    app.add_plugins(TileNavPlugin::default())
        .insert_resource(Siege {
            rng: fastrand::Rng::with_seed(1),
            autopilot: true,
            shot: 0,
            leaked: 0,
            built: 0,
            refused: 0,
        })
        .add_systems(Startup, spawn_map)
        .add_systems(Update, plant_flag.run_if(common::has_map.and_then(run_once)))
        .add_systems(
            Update,
            (spawn_creeps, place_towers, shoot.run_if(on_timer(RELOAD)), count)
                .chain()
                .run_if(common::has_map),
        )
        .add_observer(|arrived: On<Arrived>, mut siege: ResMut<Siege>, mut commands: Commands| {
            siege.leaked += 1;
            commands.entity(arrived.entity).despawn();
        });
    common::run(app, 20, |world| {
        let grid = world.resource::<NavGrid>();
        let route = grid.find_path(GATE, BASE);
        println!("{}{}", grid.to_ascii(&route), world.resource::<Figures>().0);
        route.is_ok() && world.resource::<Siege>().leaked > 0
    })
}

fn spawn_map(mut commands: Commands, art: Res<Art>) {
    let map = art.tilemap_from_fn(&mut commands, SIZE, |x, y| match (x, y) {
        (20, _) if y % 10 != 5 => WALL,
        (42, _) if !(13..=17).contains(&y) => WALL,
        _ if (x - 31).pow(2) + (y - 15).pow(2) < 26 => MUD,
        _ => GRASS,
    });
    commands.entity(map).insert(NavLayer::terrain().block([WALL]).cost([MUD], 3));
}

fn plant_flag(mut commands: Commands, art: Res<Art>, grid: Res<NavGrid>) {
    let place = Transform::from_translation(grid.center(BASE).extend(8.0));
    commands.spawn((art.sprite(Figure::Flag, Color::WHITE), place.with_scale(Vec3::splat(2.0))));
    // Arrows for the overlay. The creeps need none of this: they come to share a field anyway.
    commands.spawn(NavField::new([BASE], NavProfile::default()));
}

fn spawn_creeps(
    creeps: Query<(), With<Creep>>,
    art: Res<Art>,
    grid: Res<NavGrid>,
    mut siege: ResMut<Siege>,
    mut commands: Commands,
) {
    let rng = &mut siege.rng;
    for _ in (creeps.count()..CREEPS).take(60) {
        let start =
            grid.center((0, rng.i32(0..SIZE.y))) + Vec2::new(rng.f32(), rng.f32()) * 14.0 - 7.0;
        commands.spawn((
            (Creep, art.sprite(Figure::Creep, Color::hsl(330.0 * rng.f32(), 0.8, 0.72))),
            Transform::from_translation(start.extend(5.0)).with_scale(Vec3::splat(0.7)),
            (
                NavAgent::new(70.0 + 110.0 * rng.f32()),
                NavSeparation::new(3.0),
                PathRequest::to(BASE),
            ),
        ));
    }
}

fn place_towers(
    mouse: Mouse,
    time: Res<Time>,
    art: Res<Art>,
    grid: Res<NavGrid>,
    mut siege: ResMut<Siege>,
    mut dots: ResMut<Dots>,
    mut commands: Commands,
) -> Result {
    let clicked = mouse.clicked(MouseButton::Left);
    siege.autopilot &= !clicked;
    // Until the first click, four towers a second go up on the creeps' route.
    let due = siege.autopilot
        && ((siege.built + siege.refused) as f32) < time.elapsed_secs().min(30.0) * 4.0;
    let site = if due {
        siege.rng.choice(grid.find_path(GATE, BASE)?.cells().collect::<Vec<_>>())
    } else {
        mouse.cell()
    };

    let route = grid.find_path(GATE, PathRequest::to(BASE).avoiding(site));
    dots.set_if_neq(Dots::along(route.as_ref().ok(), &grid));

    if let Some(site) = site.filter(|&site| (due || clicked) && grid.is_open(site)) {
        // The creeps' own column stays open, so that all of them can reach the gate.
        if site.x == GATE.x || grid.would_block([site], GATE, BASE) {
            siege.refused += 1;
        } else {
            siege.built += 1;
            let place = Transform::from_translation(grid.center(site).extend(7.0));
            commands.spawn((
                Tower,
                NavObstacle::default(),
                art.sprite(Figure::Tower, Color::WHITE),
                place,
            ));
        }
    }
    Ok(())
}

/// Each tower shoots the creep in range that is nearest to the base.
fn shoot(
    towers: Query<&Transform, With<Tower>>,
    creeps: Query<(Entity, &Transform, Option<&NavPath>), With<Creep>>,
    mut siege: ResMut<Siege>,
    mut commands: Commands,
) {
    // One that is walled in has no path.
    let left = |path: Option<&NavPath>| path.map_or(f32::MAX, NavPath::remaining_cost);
    let mut targets: Vec<_> =
        creeps.iter().map(|(creep, at, path)| (left(path), at.translation, creep)).collect();
    targets.sort_by(|a, b| a.0.total_cmp(&b.0));
    for tower in &towers {
        if let Some(first) =
            targets.iter().position(|target| target.1.distance(tower.translation) < 48.0)
        {
            commands.entity(targets.remove(first).2).despawn();
            siege.shot += 1;
        }
    }
}

fn count(creeps: Query<(), With<Creep>>, siege: Res<Siege>, mut figures: ResMut<Figures>) {
    let (creeps, Siege { shot, leaked, built, refused, .. }) = (creeps.count(), &*siege);
    figures.0 = format!(
        "{creeps} creeps   {built} towers, {refused} refused   {shot} shot   {leaked} reached the base"
    );
}
