//! Maps that change: `auto.churn`, `auto.mining` and `edit.northstar`.

use bevy::prelude::*;
use bevy_tilenav::prelude::*;
use fastrand::Rng;

use crate::{
    maps::Map,
    movingai::Trip,
    peers::{Northstar, Pathfinding, check},
    report::{Report, best_of, each, timed},
};

/// A trip, and the edit that comes before it.
type Turn = (Option<(IVec2, u8)>, Trip);

/// Whether the edit before the trip with an index opens a wall beside the last path or closes a cell
/// of it, if there is one.
type Rhythm = fn(usize) -> Option<bool>;

/// Trips that the edits have made hopeless are left out.
fn script(map: &Map, rhythm: Rhythm) -> Vec<Turn> {
    let (mut grid, mut rng, mut last, mut turns) =
        (map.tabled(), Rng::with_seed(1), Vec::<NavCell>::new(), Vec::new());
    let mut pending = None;
    for (index, trip) in map.queries().into_iter().enumerate() {
        if let Some(opening) = rhythm(index).filter(|_| pending.is_none()) {
            let beside = last.iter().flat_map(|&cell| grid.neighbours(cell));
            let walls: Vec<_> = beside
                .filter(|&cell| !grid.is_open(cell) && grid.cell_at(grid.center(cell)).is_some())
                .collect();
            pending = rng
                .choice(if opening { &walls } else { &last })
                .map(|cell| (IVec2::new(cell.x, cell.y), u8::from(opening)));
            pending.into_iter().for_each(|(at, cost)| grid.set(at, NavTile::cost(cost)));
        }
        if let Ok(path) = grid.find_path(trip.0, trip.1) {
            last = path.cells().collect();
            turns.push((pending.take(), trip));
        }
    }
    turns
}

fn churn(report: &mut Report, row: &'static str, map: &Map, rhythm: Rhythm) {
    let (turns, budget) = (script(map, rhythm), NavSettings::default().budget);
    let (ours, paths) = best_of(|| {
        let mut grid = map.tabled();
        let play = |(edit, trip): &Turn| {
            edit.iter().for_each(|&(at, cost)| grid.set(at, NavTile::cost(cost)));
            grid.upkeep(budget);
            grid.find_path(trip.0, trip.1)
        };
        timed(|| turns.iter().map(play).collect::<Vec<_>>())
    });
    let (peer, truth) = best_of(|| {
        let mut peer = Pathfinding::new(map);
        let play = |(edit, trip): &Turn| {
            edit.iter().for_each(|&(at, cost)| peer.set(at, cost));
            peer.find(trip)
        };
        timed(|| turns.iter().map(play).collect::<Vec<_>>())
    });
    check(map, &paths, &truth);
    let count = turns.len() as f64;
    report.speed_up(row, &map.name, (ours / count, peer / count), &format!("{count} queries"));
}

fn toggles(report: &mut Report, map: &Map) {
    let trips = map.sample(10);
    let toggles: Vec<(Trip, u8)> =
        trips.iter().flat_map(|&trip| [(trip, 0), (trip, map.cost(trip.0))]).collect();
    let mut grid = map.tabled();
    let (ours, _) = each(&toggles, |&(trip, cost)| {
        grid.set(trip.0, NavTile::cost(cost));
        // This joins up the regions again, which is all that an edit leaves for the next query.
        grid.is_reachable(trip.1, trip.0)
    });
    let mut northstar = Northstar::new(map);
    let (peer, _) = each(&toggles, |&(trip, cost)| {
        northstar.set(trip.0, cost);
        northstar.build();
    });
    report.speed_up("edit.northstar", &map.name, (ours, peer), "");
}

pub fn run(report: &mut Report, maps: &[Map]) {
    for map in maps {
        if report.wants("auto.churn") {
            churn(report, "auto.churn", map, |index| (index % 10 == 9).then_some(index % 20 == 19));
        }
        if report.wants("auto.mining") {
            churn(report, "auto.mining", &map.terrain(), |_| Some(true));
        }
        if report.wants("edit.northstar") {
            toggles(report, map);
        }
    }
}
