//! The other searches: `replan.*`, `nearest.*`, `field.*`, and each algorithm's time and quality.

use std::hint::black_box;

use bevy::{platform::collections::HashSet, prelude::*};
use bevy_tilenav::prelude::*;
use fastrand::Rng;
use pathfinding::prelude::{dijkstra, dijkstra_all};

use crate::{
    maps::Map,
    movingai::Trip,
    peers::{Pathfinding, check},
    report::{Report, best_of, each, timed},
};

/// A scout gives up after this many steps, which only a maze makes it take.
const LONGEST_WALK: usize = 1500;

/// The seconds that D* Lite and A* take over one trip into the unknown, planning again whenever
/// walls come within 8 cells.
fn explore(map: &Map, (mut at, goal): Trip) -> (f64, f64) {
    let mut known = NavGrid::new(map.size.x as u32, map.size.y as u32).expect("the map fits");
    let (mut replanner, mut ahead, mut seconds) = (NavReplanner::default(), Vec::new(), (0.0, 0.0));
    for _ in 0..LONGEST_WALK {
        let near = (-8..=8).flat_map(|y| (-8..=8).map(move |x| at + IVec2::new(x, y)));
        let walls: Vec<_> =
            near.filter(|&spot| map.cost(spot) == 0 && known.is_open(spot)).collect();
        if !walls.is_empty() || ahead.is_empty() {
            known.set_many(walls.into_iter().map(|spot| (spot.into(), NavTile::BLOCKED)));
            assert!(known.is_reachable(at, goal));
            let (ours, repaired) = timed(|| replanner.find_path(&known, at, goal));
            let (peer, fresh) =
                timed(|| known.find_path(at, PathRequest::to(goal).algorithm(Algorithm::AStar)));
            assert_eq!(
                repaired.as_ref().map(NavPath::cost),
                fresh.as_ref().map(NavPath::cost),
                "wrong on {}",
                map.name
            );
            seconds = (seconds.0 + ours, seconds.1 + peer);
            ahead = repaired.iter().flat_map(NavPath::cells).skip(1).collect();
            ahead.reverse();
        }
        match ahead.pop() {
            Some(next) if next != goal.into() => at = IVec2::new(next.x, next.y),
            _ => break,
        }
    }
    seconds
}

fn nearest(report: &mut Report, map: &Map) {
    let (grid, peer) = (map.tabled(), Pathfinding::new(map));
    let goals: Vec<IVec2> = map.random_trips(300, 5).iter().map(|trip| trip.0).collect();
    let trips: Vec<Trip> = map
        .queries()
        .into_iter()
        .filter(|trip| goals.iter().any(|&goal| grid.is_reachable(trip.0, goal)))
        .collect();
    // Each side is handed the list of goals for each query, and builds what it needs of it.
    let (ours, paths) =
        each(&trips, |trip| grid.find_path(trip.0, PathRequest::to_nearest(goals.iter().copied())));
    let (seconds, truth) = each(&trips, |trip| {
        let set: HashSet<u32> = goals.iter().map(|&goal| peer.node(goal)).collect();
        let found = dijkstra(
            &peer.node(trip.0),
            |&node| peer.moves(node, false),
            |node| set.contains(node),
        );
        found.map(|found| f64::from(found.1) / 70.0)
    });
    check(map, &paths, &truth);
    report.speed_up("nearest.of_300", &map.name, (ours, seconds), "");
}

fn fields(report: &mut Report, map: &Map) {
    let (mut grid, peer, goal) = (map.grid(), Pathfinding::new(map), map.sample(1)[0].1);
    let build = |grid: &NavGrid| {
        let mut field = NavField::new([goal], NavProfile::default());
        field.update(grid, u64::MAX).expect("the default profile is sound");
        field
    };
    let (ours, mut field) = best_of(|| {
        timed(|| {
            let field = build(&grid);
            field.cells(&grid).for_each(|cell| _ = black_box(cell));
            field
        })
    });
    let (seconds, truth) =
        best_of(|| timed(|| dijkstra_all(&peer.node(goal), |&node| peer.moves(node, true))));
    for spot in map.spots().filter(|&spot| spot != goal) {
        assert_eq!(
            field.cost(&grid, spot),
            truth.get(&peer.node(spot)).map(|best| (f64::from(best.1) / 70.0) as f32)
        );
    }
    assert_eq!(field.cells(&grid).count(), truth.len() + 1);
    report.speed_up("field.build", &map.name, (ours, seconds), "");
    let tabled = map.tabled();
    let (ready, _) = best_of(|| timed(|| build(&tabled)));
    report.speed_up("field.ready", &map.name, (ready, seconds), "");
    // Each edit closes a random cell that leads to the goal, or opens the one closed before.
    let mut rng = Rng::with_seed(6);
    let reached: Vec<IVec2> =
        map.spots().filter(|spot| truth.contains_key(&peer.node(*spot))).collect();
    let edits = (0..100)
        .filter_map(|_| rng.choice(&reached))
        .flat_map(|&spot| [(spot, 0), (spot, map.cost(spot))]);
    let (repair, _) = each(&edits.collect::<Vec<_>>(), |&(spot, cost)| {
        grid.set(spot, NavTile::cost(cost));
        field.update(&grid, u64::MAX)
    });
    let fresh = build(&grid);
    assert!(
        map.spots().all(|spot| field.cost(&grid, spot) == fresh.cost(&grid, spot)),
        "wrong on {}",
        map.name
    );
    report.speed_up("field.repair", &map.name, (repair, ours), "");
}

/// Prints the geometric mean of each algorithm's time, and the mean of its cost over the cheapest.
fn compare_algorithms(ground: &str, maps: &[Map]) {
    let named = |algorithm| move |request: PathRequest| request.algorithm(algorithm);
    let ways: [(&str, &dyn Fn(PathRequest) -> PathRequest); 12] = [
        ("Auto", &|request| request),
        ("AStar", &named(Algorithm::AStar)),
        ("JumpPoint", &named(Algorithm::JumpPoint)),
        ("Bidirectional", &named(Algorithm::Bidirectional)),
        ("Dijkstra", &named(Algorithm::Dijkstra)),
        ("DStarLite", &named(Algorithm::DStarLite)),
        ("Field", &named(Algorithm::Field)),
        ("Hierarchical", &named(Algorithm::Hierarchical)),
        ("weight(1.5)", &|request| request.weight(1.5)),
        ("Greedy", &named(Algorithm::Greedy)),
        ("smoothed()", &PathRequest::smoothed),
        ("ThetaStar", &named(Algorithm::ThetaStar)),
    ];
    let mut sums = [(0.0, 0.0); 12];
    for map in maps {
        let (mut grid, trips, mut best) = (map.grid(), map.sample(30), None);
        let far = trips[trips.len() - 1];
        for ((_, way), sum) in ways.iter().zip(&mut sums) {
            // An algorithm gets its tables once it has been asked for.
            _ = grid.find_path(far.0, way(PathRequest::to(far.1)));
            grid.build_tables();
            let (seconds, paths) =
                each(&trips, |trip| grid.find_path(trip.0, way(PathRequest::to(trip.1))));
            let total: f64 = paths
                .iter()
                .map(|path| f64::from(path.as_ref().expect("there is a path").cost()))
                .sum();
            *sum = (sum.0 + seconds.ln(), sum.1 + total / *best.get_or_insert(total));
        }
    }
    for ((name, _), (time, cost)) in ways.iter().zip(sums) {
        let count = maps.len() as f64;
        println!(
            "algorithms.{ground:<11} {name:<24} {:>10.1} us  cost {:+.1} %",
            (time / count).exp() * 1e6,
            (cost / count - 1.0) * 100.0
        );
    }
}

pub fn run(report: &mut Report, maps: &[Map]) {
    let small = |map: &&Map| map.size.max_element() <= 512;
    for map in maps {
        if report.wants("replan.incremental") && small(&map) {
            let trips = map.sample(8);
            let seconds = trips
                .iter()
                .map(|&trip| explore(map, trip))
                .fold((0.0, 0.0), |sum, one| (sum.0 + one.0, sum.1 + one.1));
            report.speed_up("replan.incremental", &map.name, seconds, "over all trips");
        }
        if report.wants("nearest.of_300") {
            nearest(report, map);
        }
        if ["field.build", "field.ready", "field.repair"].iter().any(|row| report.wants(row)) {
            fields(report, &map.terrain());
        }
    }
    if report.wants("algorithms") {
        let small: Vec<Map> = maps.iter().filter(small).cloned().collect();
        compare_algorithms("uniform", &small);
        compare_algorithms("terrain", &small.iter().map(Map::terrain).collect::<Vec<_>>());
    }
}
