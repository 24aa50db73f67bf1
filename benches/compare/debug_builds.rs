//! A small game's times, to compare builds with and without optimisation.

use bevy::prelude::*;
use bevy_tilenav::prelude::*;

use crate::{
    frames::{at, game, spawn_tiles},
    maps::Map,
    report::{each, timed},
};

pub fn run() {
    let show = |what: &str, seconds: f64| println!("debug  {what:<24} {:>12.1} us", seconds * 1e6);
    let map = Map::generated("rooms", 256);
    for (what, grid) in [("query", map.tabled()), ("query on terrain", map.terrain().tabled())] {
        show(what, each(&map.queries(), |trip| grid.find_path(trip.0, trip.1)).0);
    }
    let mut app = game(NavGrid::default(), NavSettings::default().budget);
    let tilemap = spawn_tiles(&mut app, &map);
    app.world_mut().entity_mut(tilemap).insert(NavLayer::terrain().block([0]));
    show("first sync", timed(|| app.update()).0);
    let agent = |trip: &(IVec2, IVec2)| (at(trip.0), NavAgent::new(4.0), PathRequest::to(trip.1));
    app.world_mut().spawn_batch(map.trips[..500].iter().map(agent));
    let mut frames: Vec<f64> = (0..300).map(|_| timed(|| app.update()).0).collect();
    frames.sort_by(f64::total_cmp);
    show("median frame", frames[150]);
    show("worst frame", frames[299]);
}
