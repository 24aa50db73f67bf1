//! Each feature on a tiny and a huge map, and at ten times the usual numbers. It has no peer and
//! no target: it shows where time grows faster than the job.

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_tilenav::prelude::*;

use crate::{
    frames::{answer_all, at, frame_time, game, spawn_tiles},
    maps::Map,
    movingai::Trip,
    report::{Report, each, timed},
};

fn show(what: &str, size: impl std::fmt::Display, seconds: f64) {
    println!("scale  {what:<40} {size:>10} {:>14.3} us", seconds * 1e6);
}

fn features(map: &Map) {
    let (mut grid, plain) = (map.grid(), &NavProfile::default());
    show("first view", &map.name, timed(|| grid.nearest_open((0, 0), 0, plain)).0);
    show(
        "first is_reachable",
        &map.name,
        timed(|| grid.is_reachable(map.trips[0].0, map.trips[0].1)).0,
    );
    show("build_tables", &map.name, timed(|| grid.build_tables()).0);
    show("build_hierarchy", &map.name, timed(|| grid.build_hierarchy(plain)).0);
    let ogre = NavProfile::default().size(2);
    show("first view, size 2", &map.name, timed(|| grid.nearest_open((0, 0), 0, &ogre)).0);
    let trips = map.sample(if map.size.x > 1000 { 8 } else { 200 });
    let near = |trip: &Trip| {
        grid.range(trip.0, 12.0, plain, &[])
            .ok()?
            .cells()
            .last()
            .map(|end| (trip.0, IVec2::new(end.0.x, end.0.y)))
    };
    let short: Vec<Trip> = map.queries().iter().filter_map(near).collect();
    let to = |trip: &Trip| PathRequest::between(trip.0, trip.1);
    let named = |algorithm| move |trip: &Trip| to(trip).algorithm(algorithm);
    let asks: [(&str, &[Trip], &dyn Fn(&Trip) -> PathRequest); 19] = [
        ("short trip", &short, &to),
        ("short trip, AStar", &short, &named(Algorithm::AStar)),
        ("short trip, DStarLite", &short, &named(Algorithm::DStarLite)),
        ("short trip, Dijkstra", &short, &named(Algorithm::Dijkstra)),
        ("short trip, Field", &short, &named(Algorithm::Field)),
        ("short trip, ThetaStar", &short, &named(Algorithm::ThetaStar)),
        ("short trip, size 2", &short, &|trip| to(trip).or_closest().profile(ogre.clone())),
        ("long trip", &trips, &to),
        ("long trip, Hierarchical", &trips, &named(Algorithm::Hierarchical)),
        ("long trip, Greedy", &trips, &named(Algorithm::Greedy)),
        ("long trip, weight(1.5)", &trips, &|trip| to(trip).weight(1.5)),
        ("long trip, AStar", &trips, &named(Algorithm::AStar)),
        ("long trip, Bidirectional", &trips, &named(Algorithm::Bidirectional)),
        ("smoothed", &trips, &|trip| to(trip).smoothed()),
        ("within(5)", &trips, &|trip| to(trip).within(5)),
        ("or_closest, off the map", &trips, &|trip| {
            PathRequest::between(trip.0, trip.1.with_x(-9)).or_closest()
        }),
        ("nearest of 3", &trips, &|trip| {
            PathRequest::to_nearest([trip.1, trips[0].1, trips[1].1]).starting_at(trip.0)
        }),
        ("away_from(10)", &short, &|trip| PathRequest::away_from([trip.0], 10).starting_at(trip.0)),
        ("avoiding 2 cells", &trips, &|trip| to(trip).avoiding([trips[0].0 + 1, trips[1].0 + 1])),
    ];
    for (what, trips, ask) in asks {
        show(
            &format!("{what}, call"),
            &map.name,
            each(trips, |trip| grid.find_path(trip.0, ask(trip))).0,
        );
    }
    show(
        "range(12)",
        &map.name,
        each(&short, |trip| grid.range(trip.0, 12.0, plain, &[]).is_ok()).0,
    );
    show(
        "line_of_sight",
        &map.name,
        each(&short, |trip| grid.line_of_sight(trip.0, trip.1, plain)).0,
    );
    show(
        "random_reachable",
        &map.name,
        each(&short, |trip| grid.random_reachable(trip.0, plain, |count| fastrand::usize(..count)))
            .0,
    );
    let middles: Vec<_> = trips
        .iter()
        .filter_map(|trip| Some((*trip, grid.find_path(trip.0, trip.1).ok()?.cells().nth(3)?)))
        .collect();
    show(
        "would_block, on the path",
        &map.name,
        each(&middles, |(trip, cell)| grid.would_block([*cell], trip.0, trip.1)).0,
    );
    show(
        "NavField",
        &map.name,
        timed(|| NavField::new([trips[0].1], plain.clone()).update(&grid, u64::MAX)).0,
    );
    let toggle = |trip: &Trip| {
        for tile in [NavTile::BLOCKED, NavTile::OPEN] {
            grid.set(trip.0, tile);
            grid.is_reachable(trip.1, trip.1);
        }
    };
    show("edit", &map.name, each(&short, toggle).0 / 2.0);
    let mut app = game(grid, u64::MAX);
    for (what, trips, ask) in asks {
        let (seconds, _) = answer_all(&mut app, &trips.iter().map(ask).collect::<Vec<_>>());
        show(&format!("{what}, request"), &map.name, seconds / trips.len() as f64);
    }
}

/// The seconds of a frame for each agent, at one agent for every 16 cells.
fn agents(count: usize) {
    let map = Map::generated("caves", 4 * count.isqrt() as i32);
    let (trips, goal) = (map.random_trips(count, 8), map.sample(1)[0].1);
    let kinds: [(&str, &dyn Fn(&mut EntityWorldMut, &Trip)); 4] = [
        ("own goals", &|agent, trip| _ = agent.insert(PathRequest::to(trip.1))),
        ("one goal", &|agent, _| _ = agent.insert(PathRequest::to(goal))),
        ("separated", &|agent, _| {
            _ = agent.insert((PathRequest::to(goal), NavSeparation::new(0.4)));
        }),
        ("solid", &|agent, _| _ = agent.insert((PathRequest::to(goal), NavSolid::default()))),
    ];
    for (kind, order) in kinds {
        let mut app = game(map.tabled(), u64::MAX);
        for trip in &trips {
            order(&mut app.world_mut().spawn((at(trip.0), NavAgent::new(4.0))), trip);
        }
        app.update();
        app.insert_resource(NavSettings::default());
        show(
            &format!("frame for each agent, {kind}"),
            count,
            timed(|| (0..120).for_each(|_| app.update())).0 / 120.0 / count as f64,
        );
    }
}

fn numbers(times: usize) {
    let map = Map::generated("caves", 512);
    let (mut grid, trips) = (map.tabled(), map.random_trips(100 * times, 9));
    let edits = |tile: NavTile| trips.iter().map(move |trip| (NavCell::from(trip.0), tile));
    let (seconds, ()) = timed(|| {
        [NavTile::BLOCKED, NavTile::OPEN].into_iter().for_each(|tile| grid.set_many(edits(tile)));
    });
    show("each of many edits at once", trips.len(), seconds / 2.0 / trips.len() as f64);

    let (seconds, _) =
        timed(|| trips.iter().try_for_each(|trip| grid.set_link(trip.0, trip.1, 50)));
    show("each set_link", trips.len(), seconds / trips.len() as f64);
    grid.build_tables();
    show(
        "long trip among links",
        trips.len(),
        each(&map.queries(), |trip| grid.find_path(trip.0, trip.1)).0,
    );

    let (mut grid, profiles) =
        (map.grid(), (1..=4 * times as u8).map(|kind| NavProfile::default().block([kind])));
    let (seconds, made) = timed(|| {
        profiles.filter(|profile| grid.nearest_open((0, 0), 99, profile).is_some()).count()
    });
    show("each new profile", made, seconds / made as f64);
    grid.build_tables();
    let toggle = |trip: &Trip| [NavTile::BLOCKED, NavTile::OPEN].map(|tile| grid.set(trip.0, tile));
    show("edit under many profiles", made, each(&trips[..100], toggle).0 / 2.0);

    let (mut app, chunk) = (game(NavGrid::default(), u64::MAX), Map::generated("caves", 32));
    let add = |app: &mut App, index: i32| {
        let tilemap = spawn_tiles(app, &chunk);
        let place = at(IVec2::new(index / 2 % 16, index / 32) * 32);
        app.world_mut().entity_mut(tilemap).insert((
            NavLayer::terrain().block([0]),
            TilemapType::Square,
            place,
        ));
    };
    let layers = 64 * times as i32;
    (1..layers).for_each(|index| add(&mut app, index));
    show("first sync, for each tilemap", layers, timed(|| app.update()).0 / f64::from(layers));
    show("idle frame", layers, frame_time(&mut app, 20));
    add(&mut app, 0);
    show("one more tilemap", layers, timed(|| app.update()).0);
}

/// Frames in which the game changes `count` entities of each kind, under a thousand agents.
fn changes(count: usize) {
    let (map, mut app) = (Map::generated("caves", 512), game(NavGrid::default(), u64::MAX));
    let (tilemap, trips) = (spawn_tiles(&mut app, &map), map.random_trips(1000, 10));
    app.world_mut().entity_mut(tilemap).insert(NavLayer::terrain().block([0]));
    app.world_mut().spawn_batch(
        trips.iter().map(|trip| (at(trip.0), NavAgent::new(4.0), PathRequest::to(trip.1))),
    );
    app.update();
    app.world_mut().resource_mut::<NavGrid>().build_tables();
    app.insert_resource(NavSettings::default());
    let spots = map.random_trips(30 * count, 11);
    let kinds: [(&str, &dyn Fn(&mut World, &Trip) -> Entity); 3] = [
        ("tiles", &|world, trip| {
            world
                .spawn((TilePos::from(trip.0.as_uvec2()), TileTextureIndex(0), TilemapId(tilemap)))
                .id()
        }),
        ("obstacles", &|world, trip| world.spawn((NavObstacle::default(), at(trip.0))).id()),
        ("links", &|world, trip| world.spawn(NavLink::two_way(trip.0, trip.1).length(50)).id()),
    ];
    for (kind, spawn) in kinds {
        let mut last = Vec::new();
        let (seconds, ()) = timed(|| {
            for batch in spots.chunks(count).chain([&[][..]]) {
                let fresh = batch.iter().map(|trip| spawn(app.world_mut(), trip)).collect();
                for old in std::mem::replace(&mut last, fresh) {
                    app.world_mut().despawn(old);
                }
                app.update();
            }
        });
        show(&format!("frame that replaces {kind}"), count, seconds / 31.0);
    }
}

pub fn run(report: &Report) {
    if report.wants("scale.features") {
        [32, 4096].into_iter().for_each(|side| features(&Map::generated("caves", side)));
    }
    if report.wants("scale.agents") {
        [1000, 10_000, 100_000].into_iter().for_each(agents);
    }
    if report.wants("scale.numbers") {
        [1, 10].into_iter().for_each(numbers);
        [10, 100].into_iter().for_each(changes);
    }
}
