//! The worst frames under full load: `frame.*`.

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_tilenav::prelude::*;
use fastrand::Rng;

use crate::{
    frames::{at, game, pending, spawn_tiles},
    maps::{Map, city},
    peers::Pathfinding,
    report::{Report, each, timed},
};

/// One run of a scene.
struct Run {
    /// The seconds of its worst frame, and of the median frame of those that used the whole budget.
    worst: f64,
    median: f64,
    /// How many frames ended with requests still waiting.
    busy: usize,
}

/// Times `count` frames. `before` is what the game does on each, and returns the seconds of that which
/// are the plugin's.
fn play(app: &mut App, count: usize, mut before: impl FnMut(&mut App, usize) -> f64) -> Run {
    let (mut worst, mut busy) = (0.0, Vec::new());
    for frame in 0..count {
        let seconds = before(app, frame) + timed(|| app.update()).0;
        worst = seconds.max(worst);
        busy.extend((pending(app) > 0).then_some(seconds));
    }
    busy.sort_by(f64::total_cmp);
    Run { worst, median: busy.get(busy.len() / 2).copied().unwrap_or(worst), busy: busy.len() }
}

/// The median of five runs, by their worst frames.
fn median_run(mut scene: impl FnMut() -> Run) -> Run {
    let mut runs: Vec<Run> = (0..5).map(|_| scene()).collect();
    runs.sort_by(|a, b| a.worst.total_cmp(&b.worst));
    runs.swap_remove(2)
}

fn edit(app: &mut App, change: impl FnOnce(&mut NavGrid)) -> f64 {
    timed(|| change(&mut app.world_mut().resource_mut::<NavGrid>())).0
}

/// 5,000 new agents, and an edit on every frame.
fn rush(map: &Map, grid: NavGrid) -> Run {
    let (mut app, mut rng) = (game(grid, NavSettings::default().budget), Rng::with_seed(3));
    let trips = map.random_trips(5000, 3);
    app.world_mut().spawn_batch(
        trips.iter().map(|trip| (at(trip.0), NavAgent::new(4.0), PathRequest::to(trip.1))),
    );
    play(&mut app, 300, |app, _| {
        let spot = IVec2::new(rng.i32(0..map.size.x), rng.i32(0..map.size.y));
        edit(app, |grid| grid.set(spot, NavTile::cost((map.cost(spot) == 0).into())))
    })
}

/// Keeps more requests waiting than one frame can answer. Each is for the next of `profiles`.
fn load(app: &mut App, trips: &[(IVec2, IVec2)], profiles: &[NavProfile]) {
    let world = app.world_mut();
    let answered: Vec<Entity> = (world.query::<(Entity, &NavStatus)>().iter(world))
        .filter_map(|(asker, &status)| (status != NavStatus::Pending).then_some(asker))
        .collect();
    answered.into_iter().for_each(|asker| _ = world.despawn(asker));
    if pending(app) < trips.len() {
        let asked = trips.iter().zip(profiles.iter().cycle());
        app.world_mut().spawn_batch(
            asked.map(|(trip, profile)| {
                PathRequest::between(trip.0, trip.1).profile(profile.clone())
            }),
        );
    }
}

fn new_profiles(map: &Map) -> Run {
    let (mut app, trips) =
        (game(map.tabled(), NavSettings::default().budget), map.random_trips(400, 4));
    let profile = |number: u8| NavProfile::default().cost([0], 1 + number / 2).size(1 + number % 2);
    let profiles: Vec<NavProfile> = (0..8).map(profile).collect();
    play(&mut app, 120, |app, _| {
        load(app, &trips, &profiles);
        0.0
    })
}

/// A square of 200 by 200 cells is flooded, and later drained.
fn big_edit(map: &Map) -> Run {
    let (mut app, trips) =
        (game(map.tabled(), NavSettings::default().budget), map.random_trips(1000, 5));
    let square = || (0..200 * 200).map(|index| IVec2::new(index % 200, index / 200) + 400);
    play(&mut app, 120, |app, frame| {
        load(app, &trips, &[NavProfile::default()]);
        let tile = |spot: IVec2| NavTile::cost(if frame < 60 { 0 } else { map.cost(spot) });
        match frame {
            30 | 60 => {
                edit(app, |grid| grid.set_many(square().map(|spot| (spot.into(), tile(spot)))))
            }
            _ => 0.0,
        }
    })
}

/// A home map stays loaded, while a row of five chunks moves 7,000 cells away from it.
fn streaming() -> Run {
    let (home, chunk) = (Map::generated("caves", 256), Map::generated("caves", 64));
    let (mut app, trips) =
        (game(NavGrid::default(), NavSettings::default().budget), home.random_trips(2000, 6));
    let add = |app: &mut App, map: &Map, origin: IVec2| {
        let (tilemap, layer) = (spawn_tiles(app, map), NavLayer::terrain().block([0]));
        app.world_mut().entity_mut(tilemap).insert((layer, TilemapType::Square, at(origin))).id()
    };
    add(&mut app, &home, IVec2::ZERO);
    app.update();
    let mut loaded = Vec::new();
    play(&mut app, 220, |app, frame| {
        load(app, &trips, &[NavProfile::default()]);
        if frame % 2 == 0 {
            loaded.push(add(app, &chunk, IVec2::splat(256 + 32 * frame as i32)));
        } else if loaded.len() > 5 {
            let (gone, world) = (loaded.remove(0), app.world_mut());
            let tiles: Vec<Entity> = (world.query::<(Entity, &TilemapId)>().iter(world))
                .filter_map(|(tile, map)| (map.0 == gone).then_some(tile))
                .collect();
            tiles.into_iter().chain([gone]).for_each(|entity| _ = world.despawn(entity));
        }
        0.0
    })
}

pub fn run(report: &mut Report, maps: &[Map]) {
    if report.wants("frame.spike") || report.wants("frame.wait") {
        let map = city(maps);
        let peer = Pathfinding::new(&map);
        let (query, _) = each(&map.queries(), |trip| peer.find(trip));
        let Run { worst, busy, .. } = median_run(|| rush(&map, map.tabled()));
        let detail = format!("{:.2} ms against {:.2} ms", worst * 1e3, query * 1e3);
        report.figure("frame.spike", &map.name, worst / query, &detail);
        report.figure("frame.wait", &map.name, busy as f64 + 1.0, "");
    }
    if report.wants("frame.worst") {
        let map = city(maps);
        let scenes: [(&str, &dyn Fn() -> Run); 4] = [
            ("no tables", &|| rush(&map, map.grid())),
            ("8 new profiles", &|| new_profiles(&map)),
            ("a 200x200 edit", &|| big_edit(&map)),
            ("streaming", &streaming),
        ];
        for (name, scene) in scenes {
            let Run { worst, median, .. } = median_run(scene);
            let (ratio, [worst, median]) = (worst / median, [worst, median].map(|it| it * 1e3));
            println!(
                "{:<22} {name:<24} {ratio:>10.2}  {worst:.2} ms against {median:.2} ms",
                "frame.worst"
            );
            report.highest("frame.worst", ratio);
        }
    }
}
