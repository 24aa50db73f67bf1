//! The heap that a grid holds: `memory.*`.

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_tilenav::prelude::*;
use stats_alloc::Region;

use crate::{
    frames::{answer_all, at, game, spawn_tiles},
    maps::{Map, city},
    report::Report,
};

/// The bytes that it takes to sync some maps, build their tables and answer some queries on each.
/// Each map has its lowest cell, with the floor as z.
fn heap(maps: &[(Map, IVec3)]) -> f64 {
    let (mut app, mut requests) = (game(NavGrid::default(), u64::MAX), Vec::new());
    let mut spawn = |(map, origin): &(Map, IVec3)| {
        let cell = |spot: IVec2| NavCell::from(spot + origin.truncate()).on_floor(origin.z);
        let trips = map.sample(map.costs.len().div_ceil(100).min(300));
        requests.extend(trips.iter().map(|trip| PathRequest::between(cell(trip.0), cell(trip.1))));
        let tilemap = spawn_tiles(&mut app, map);
        let place = (at(origin.truncate()), NavFloor(origin.z), TilemapType::Square);
        app.world_mut().entity_mut(tilemap).insert(place).id()
    };
    let tilemaps: Vec<Entity> = maps.iter().map(&mut spawn).collect();
    let region = Region::new(crate::HEAP);
    for tilemap in tilemaps {
        let rules = [2, 4, 8]
            .into_iter()
            .fold(NavLayer::terrain().block([0]), |rules, cost| rules.cost([cost], cost as u8));
        app.world_mut().entity_mut(tilemap).insert(rules);
    }
    app.update();
    app.world_mut().resource_mut::<NavGrid>().build_tables();
    assert!(answer_all(&mut app, &requests).1.iter().all(Option::is_some));
    (region.change().bytes_allocated - region.change().bytes_deallocated) as f64
}

fn scattered(report: &mut Report) {
    let caves = |side| Map::generated("caves", side);
    let mut maps = vec![(caves(256), IVec3::ZERO), (caves(64), IVec3::new(8000, 8000, 0))];
    maps.extend((1..=40).map(|floor| (caves(10), IVec3::Z * floor)));
    let cells: usize = maps.iter().map(|map| map.0.costs.len()).sum();
    let [ours, square] = [heap(&maps), heap(&[(caves(cells.isqrt() as i32), IVec3::ZERO)])];
    let detail = format!("{:.1} MB against {:.1} MB", ours / 1e6, square / 1e6);
    report.figure("memory.scattered", "caves", ours / square, &detail);
}

pub fn run(report: &mut Report, maps: &[Map]) {
    let grounds: [(_, fn(&Map) -> Map); 2] =
        [("memory.bytes_per_cell", Map::clone), ("memory.terrain", Map::terrain)];
    for (row, ground) in grounds {
        if report.wants(row) {
            let map = ground(&city(maps));
            let (name, cells) = (map.name.clone(), map.costs.len() as f64);
            report.figure(row, &name, heap(&[(map, IVec3::ZERO)]) / cells, "");
        }
    }
    if report.wants("memory.scattered") {
        scattered(report);
    }
}
