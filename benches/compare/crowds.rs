//! Many agents: `crowd.*`.

use std::time::Duration;

use bevy::{platform::collections::HashSet, prelude::*, time::TimeUpdateStrategy};
use bevy_tilenav::prelude::*;
use pathfinding::prelude::{build_path, dijkstra_all};

use crate::{
    frames::{at, game, pending},
    maps::Map,
    movingai::Trip,
    peers::Pathfinding,
    report::{Report, best_of, timed},
};

const CROWD: usize = 5000;

fn shared_goal(report: &mut Report, map: &Map) {
    let (grid, peer, goal) = (map.grid(), Pathfinding::new(map), map.sample(1)[0].1);
    let mut rng = fastrand::Rng::with_seed(7);
    let start = || grid.random_reachable(goal, &NavProfile::default(), |count| rng.usize(..count));
    let trips: Vec<Trip> = std::iter::repeat_with(start)
        .flatten()
        .take(CROWD)
        .map(|cell| (IVec2::new(cell.x, cell.y), goal))
        .collect();
    let (ours, costs) = best_of(|| {
        let mut app = game(map.tabled(), NavSettings::default().budget);
        let (seconds, agents) = timed(|| {
            let agents =
                trips.iter().map(|trip| (at(trip.0), NavAgent::new(0.0), PathRequest::to(goal)));
            let agents: Vec<Entity> = app.world_mut().spawn_batch(agents).collect();
            while pending(&mut app) > 0 {
                app.update();
            }
            agents
        });
        // An agent that starts on the goal has arrived, and has no path.
        (
            seconds,
            agents
                .iter()
                .map(|&agent| app.world().get::<NavPath>(agent).map_or(0.0, NavPath::cost))
                .collect::<Vec<_>>(),
        )
    });
    let (seconds, truth) = best_of(|| {
        timed(|| {
            let parents = dijkstra_all(&peer.node(goal), |&node| peer.moves(node, true));
            let walk =
                |start: u32| (build_path(&start, &parents), parents.get(&start).map(|it| it.1));
            trips.iter().map(|trip| walk(peer.node(trip.0))).collect::<Vec<_>>()
        })
    });
    let truth = truth.iter().map(|walk| (f64::from(walk.1.unwrap_or(0)) / 70.0) as f32);
    assert!(costs.into_iter().eq(truth), "wrong on {}", map.name);
    report.speed_up(
        "crowd.shared_goal",
        &map.name,
        (ours / CROWD as f64, seconds / CROWD as f64),
        "for each agent",
    );
}

fn arrived(report: &mut Report, map: &Map) {
    let (grid, mut starts, mut goals) = (map.grid(), HashSet::new(), HashSet::new());
    let usable = |trip: &&Trip| {
        grid.is_reachable(trip.0, trip.1) && starts.insert(trip.0) && goals.insert(trip.1)
    };
    let trips: Vec<Trip> = map.trips.iter().filter(usable).take(200).copied().collect();
    let longest = trips
        .iter()
        .filter_map(|trip| grid.find_path(trip.0, trip.1).ok())
        .map(|path| path.cost())
        .fold(0.0, f32::max);
    // Four ticks to a cell.
    let mut app = game(grid, NavSettings::default().budget);
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 16));
    let agents = trips
        .iter()
        .map(|trip| (at(trip.0), NavAgent::new(4.0), NavSolid::default(), PathRequest::to(trip.1)));
    let agents: Vec<Entity> = app.world_mut().spawn_batch(agents).collect();
    let (ticks, mut share, mut first_whole) = ((10.0 * longest * 4.0) as usize, 0.0, None);
    for tick in 0..ticks {
        app.update();
        let points: Vec<Vec3> = agents
            .iter()
            .filter_map(|&agent| app.world().get::<Transform>(agent))
            .map(|at| at.translation)
            .collect();
        let apart = |index: usize| {
            points[..index].iter().all(|&other| (other - points[index]).abs().max_element() > 0.999)
        };
        assert!((0..points.len()).all(apart), "solids overlap on {}", map.name);
        let home = points
            .iter()
            .zip(&trips)
            .filter(|(point, trip)| **point == at(trip.1).translation)
            .count();
        share = 100.0 * home as f64 / trips.len() as f64;
        first_whole = first_whole.or((home == trips.len()).then_some(tick));
    }
    let when = first_whole.map_or(String::new(), |tick| {
        format!("all there after {:.1} times the longest trip", tick as f32 / 4.0 / longest)
    });
    println!("{:<22} {:<24} {share:>10.2}  {when}", "crowd.arrived", map.name);
    report.worst("crowd.arrived", share);
}

pub fn run(report: &mut Report, maps: &[Map], arenas: &[Map]) {
    if report.wants("crowd.shared_goal") {
        for map in maps {
            shared_goal(report, &map.terrain());
        }
    }
    if report.wants("crowd.arrived") {
        for map in arenas {
            arrived(report, map);
        }
    }
}
