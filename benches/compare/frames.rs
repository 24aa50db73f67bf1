//! Whole frames of an `App`: `requests.*`, `sync.*` and `move.*`.

use std::time::Duration;

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_ecs_tilemap::prelude::*;
use bevy_tilenav::prelude::*;

use crate::{
    maps::{Map, city},
    report::{Report, best_of, each, timed},
};

/// An app at 60 frames a second, without the plugin.
fn bare() -> App {
    let mut app = App::new();
    app.add_plugins(MinimalPlugins)
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 60));
    app
}

pub fn game(grid: NavGrid, budget: u64) -> App {
    let mut app = bare();
    app.add_plugins(TileNavPlugin::default())
        .insert_resource(grid)
        .insert_resource(NavSettings { budget, ..default() })
        .update();
    app
}

pub fn at(spot: IVec2) -> Transform {
    Transform::from_translation(spot.as_vec2().extend(0.0))
}

pub fn pending(app: &mut App) -> usize {
    app.world_mut()
        .query::<&NavStatus>()
        .iter(app.world())
        .filter(|&&status| status == NavStatus::Pending)
        .count()
}

/// The mean seconds of a frame, over the best run of `frames`.
pub fn frame_time(app: &mut App, frames: usize) -> f64 {
    each(&vec![(); frames], |()| app.update()).0
}

/// The seconds to spawn `requests` and answer them in one frame, and the cost of each.
pub fn answer_all(app: &mut App, requests: &[PathRequest]) -> (f64, Vec<Option<f32>>) {
    best_of(|| {
        let requests = requests.to_vec();
        let (seconds, askers) = timed(|| {
            let askers: Vec<Entity> = app.world_mut().spawn_batch(requests).collect();
            app.update();
            askers
        });
        let costs = askers
            .iter()
            .map(|&asker| app.world().get::<NavPath>(asker).map(NavPath::cost))
            .collect();
        for asker in askers {
            app.world_mut().despawn(asker);
        }
        (seconds, costs)
    })
}

fn throughput(report: &mut Report, map: &Map) {
    let (trips, mut app) = (map.random_trips(10_000, 2), game(map.tabled(), u64::MAX));
    let grid = app.world().resource::<NavGrid>();
    let (direct, paths) = each(&trips, |trip| grid.find_path(trip.0, trip.1));
    let requests: Vec<_> = trips.iter().map(|trip| PathRequest::between(trip.0, trip.1)).collect();
    let (ours, costs) = answer_all(&mut app, &requests);
    assert!(
        costs.into_iter().eq(paths.iter().map(|path| path.as_ref().ok().map(NavPath::cost))),
        "wrong on {}",
        map.name
    );
    report.speed_up("requests.throughput", &map.name, (ours / trips.len() as f64, direct), "");
}

/// Spawns the tiles as a game would, and returns the tilemap.
pub fn spawn_tiles(app: &mut App, map: &Map) -> Entity {
    let tilemap = app
        .world_mut()
        .spawn((TilemapSize::from(map.size.as_uvec2()), TilemapGridSize::new(1.0, 1.0)))
        .id();
    app.world_mut().spawn_batch(map.spots().map(|spot| TileBundle {
        position: spot.as_uvec2().into(),
        texture_index: TileTextureIndex(map.cost(spot).into()),
        tilemap_id: TilemapId(tilemap),
        ..default()
    }));
    tilemap
}

fn sync(report: &mut Report, map: &Map) {
    let (mut spawning, mut app) = (f64::MAX, App::new());
    let (load, ()) = best_of(|| {
        app = game(NavGrid::default(), u64::MAX);
        let (seconds, tilemap) = timed(|| spawn_tiles(&mut app, map));
        spawning = spawning.min(seconds);
        app.world_mut().entity_mut(tilemap).insert(NavLayer::terrain().block([0]));
        timed(|| app.update())
    });
    assert!(
        map.spots().all(|spot| app.world().resource::<NavGrid>().tile(spot).cost == map.cost(spot))
    );
    report.figure(
        "sync.load",
        &map.name,
        load / spawning,
        &format!("{:.1} ms against {:.1} ms", load * 1e3, spawning * 1e3),
    );
    let mut plain = bare();
    spawn_tiles(&mut plain, map);
    plain.add_systems(
        Update,
        |changed: Query<
            Entity,
            Or<(Changed<TilePos>, Changed<TileTextureIndex>, Changed<TilemapId>)>,
        >| {
            std::hint::black_box(changed.iter().count());
        },
    );
    let (ours, peer) = (frame_time(&mut app, 50), frame_time(&mut plain, 50));
    report.figure(
        "sync.idle",
        &map.name,
        ours / peer,
        &format!("{:.3} ms against {:.3} ms", ours * 1e3, peer * 1e3),
    );
}

#[derive(Component)]
struct Toward(Vec2);

fn moving(report: &mut Report, map: &Map) {
    let (trips, mut app, mut plain) =
        (map.random_trips(100_000, 4), game(map.tabled(), u64::MAX), bare());
    app.world_mut().spawn_batch(
        trips.iter().map(|trip| (at(trip.0), NavAgent::new(4.0), PathRequest::to(trip.1))),
    );
    app.update();
    assert_eq!(pending(&mut app), 0);
    plain.world_mut().spawn_batch(trips.iter().map(|trip| (at(trip.0), Toward(trip.1.as_vec2()))));
    plain.add_systems(Update, |time: Res<Time>, mut movers: Query<(&mut Transform, &Toward)>| {
        for (mut transform, toward) in &mut movers {
            let moved =
                transform.translation.truncate().move_towards(toward.0, 4.0 * time.delta_secs());
            transform.translation = moved.extend(transform.translation.z);
        }
    });
    let (ours, peer) = (frame_time(&mut app, 60), frame_time(&mut plain, 60));
    report.figure(
        "move.overhead",
        &map.name,
        ours / peer,
        &format!("{:.2} ms against {:.2} ms", ours * 1e3, peer * 1e3),
    );
}

pub fn run(report: &mut Report, maps: &[Map]) {
    for map in maps.iter().filter(|_| report.wants("requests.throughput")).collect::<Vec<_>>() {
        throughput(report, map);
    }
    let benches: [(&[&str], fn(&mut Report, &Map)); 2] =
        [(&["sync.idle", "sync.load"], sync), (&["move.overhead"], moving)];
    for (rows, bench) in benches {
        if rows.iter().any(|row| report.wants(row)) {
            bench(report, &city(maps));
        }
    }
}
