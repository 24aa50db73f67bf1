//! Single searches: `astar.*`, `auto.*` and `hierarchy.*`.

use bevy_tilenav::prelude::*;

use crate::{
    chart::Bars,
    maps::{Lattice, Map},
    movingai::Trip,
    peers::{Northstar, Pathfinding, check},
    report::{Report, best_of, each, timed},
};

/// One map's queries, with the exact peer's seconds for each and its answers.
struct Race<'a> {
    map: &'a Map,
    trips: Vec<Trip>,
    peer: f64,
    truth: Vec<Option<f64>>,
}

impl<'a> Race<'a> {
    fn new(map: &'a Map) -> Self {
        Self::over(map, map.queries())
    }

    fn over(map: &'a Map, trips: Vec<Trip>) -> Self {
        let peer = Pathfinding::new(map);
        let (peer, truth) = each(&trips, |trip| peer.find(trip));
        Self { map, trips, peer, truth }
    }

    /// Reports an exact search as `row`, and returns its seconds.
    fn exact(&self, report: &mut Report, row: &'static str, algorithm: Algorithm) -> f64 {
        let grid = if algorithm == Algorithm::Auto { self.map.tabled() } else { self.map.grid() };
        let (ours, paths) = each(&self.trips, |trip| {
            grid.find_path(trip.0, PathRequest::to(trip.1).algorithm(algorithm))
        });
        check(self.map, &paths, &self.truth);
        let mean = |total: f64| total / paths.len() as f64;
        let nodes = mean(paths.iter().flatten().map(|path| f64::from(path.nodes_expanded())).sum());
        let turns = mean(paths.iter().flatten().map(|path| path.waypoints().len() as f64).sum());
        let cost = mean(self.truth.iter().flatten().sum());
        let detail = format!("both cost {cost:.1}, {nodes:.0} nodes, {turns:.1} waypoints");
        report.speed_up(row, &self.map.name, (ours, self.peer), &detail);
        ours
    }

    /// The queries on a new grid, which builds its tables between them as a game's would.
    fn cold(&self, report: &mut Report) {
        let (seconds, paths) = best_of(|| {
            let mut grid = self.map.grid();
            let play = |trip: &Trip| {
                grid.upkeep(NavSettings::default().budget);
                grid.find_path(trip.0, trip.1)
            };
            timed(|| self.trips.iter().map(play).collect::<Vec<_>>())
        });
        check(self.map, &paths, &self.truth);
        let ours = seconds / self.trips.len() as f64;
        report.speed_up("auto.cold", &self.map.name, (ours, self.peer), "");
    }

    fn hierarchy(&self, report: &mut Report) {
        let mut grid = self.map.grid();
        grid.build_hierarchy(&NavProfile::default()).expect("the default profile is sound");
        let find = |trip: &Trip| {
            grid.find_path(trip.0, PathRequest::to(trip.1).algorithm(Algorithm::Hierarchical))
        };
        let (ours, paths) = each(&self.trips, find);
        check(self.map, &paths, &self.truth);
        let costs = paths.iter().flatten().zip(self.truth.iter().flatten());
        let ratios: Vec<f64> =
            costs.map(|(path, &best)| f64::from(path.cost() / best as f32)).collect();
        let excess = (ratios.iter().sum::<f64>() / ratios.len() as f64 - 1.0) * 100.0;
        let (peer, quality) = Northstar::new(self.map).race(self.map, &self.trips, &self.truth);
        report.speed_up(
            "hierarchy.terrain",
            &self.map.name,
            (ours, peer),
            &format!("our paths {excess:+.2} %, {quality}"),
        );
        report.average("hierarchy.excess", excess);
    }
}

pub fn run(report: &mut Report, maps: &[Map]) -> Vec<Bars> {
    let mut bars = Vec::new();
    for map in maps {
        let wanted = |report: &Report, rows: &[&str]| rows.iter().any(|row| report.wants(row));
        let auto = wanted(report, &["auto.uniform", "auto.worst", "auto.northstar"]);
        if auto || report.wants("astar.uniform") {
            let race = Race::new(map);
            if report.wants("astar.uniform") {
                race.exact(report, "astar.uniform", Algorithm::AStar);
            }
            let ours = auto.then(|| race.exact(report, "auto.uniform", Algorithm::Auto));
            ours.into_iter().for_each(|ours| report.worst("auto.worst", race.peer / ours));
            if let Some(ours) = ours.filter(|_| report.wants("auto.northstar")) {
                let (northstar, quality) = Northstar::new(map).race(map, &race.trips, &race.truth);
                report.speed_up("auto.northstar", &map.name, (ours, northstar), &quality);
                bars.push(Bars { map: map.name.clone(), seconds: [ours, northstar, race.peer] });
            }
        }
        let hierarchy = wanted(report, &["hierarchy.terrain", "hierarchy.excess"])
            && map.size.min_element() >= 512;
        if hierarchy || wanted(report, &["astar.terrain", "auto.terrain", "auto.cold"]) {
            let terrain = map.terrain();
            let race = Race::new(&terrain);
            for (row, algorithm) in
                [("astar.terrain", Algorithm::AStar), ("auto.terrain", Algorithm::Auto)]
            {
                if report.wants(row) {
                    race.exact(report, row, algorithm);
                }
            }
            if report.wants("auto.cold") {
                race.cold(report);
            }
            if hierarchy {
                race.hierarchy(report);
            }
        }
        let variants: [(_, fn(&Map) -> Map); 3] = [
            ("auto.patches", Map::patches),
            ("auto.four_way", |map| map.read_as(Lattice::Four)),
            ("auto.hex", |map| map.read_as(Lattice::Hex)),
        ];
        for (row, variant) in variants {
            if report.wants(row) {
                Race::new(&variant(map)).exact(report, row, Algorithm::Auto);
            }
        }
    }
    if report.wants("auto.huge") {
        let map = Map::generated("caves", 4096).terrain();
        Race::over(&map, map.random_trips(20, 12)).exact(report, "auto.huge", Algorithm::Auto);
    }
    bars
}
