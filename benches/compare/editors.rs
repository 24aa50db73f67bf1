//! Maps from the editors, through their real loaders: `editor.*`.

use std::time::Instant;

use bevy::prelude::*;
use bevy_ecs_ldtk::prelude::*;
use bevy_ecs_tiled::prelude::*;
use bevy_tilenav::prelude::*;

use self::support::{
    ldtk::{int_grid, single},
    studio::Studio,
    tmx::{self, ground, layer, object, objects, shapes, tile},
};
use crate::{
    maps::Map,
    report::{Report, timed},
};

#[path = "../../tests/nav/support"]
#[allow(dead_code, reason = "the tests use the rest")]
mod support {
    pub mod game;
    pub mod ldtk;
    pub mod studio;
    pub mod tmx;
}

/// The seconds spent in `NavSystems::Sync`.
#[derive(Resource)]
struct Stopwatch {
    began: Instant,
    seconds: f64,
}

fn studio() -> Studio {
    let start = |mut watch: ResMut<Stopwatch>| watch.began = Instant::now();
    let stop = |mut watch: ResMut<Stopwatch>| watch.seconds += watch.began.elapsed().as_secs_f64();
    let mut studio = Studio::new();
    studio.insert_resource(Stopwatch { began: Instant::now(), seconds: 0.0 }).add_systems(
        PostUpdate,
        (start.before(NavSystems::Sync), stop.after(NavSystems::Sync).before(NavSystems::Plan)),
    );
    studio
}

/// The seconds of `work` that were spent in sync, and those that were not.
fn split(studio: &mut Studio, work: impl FnOnce(&mut Studio)) -> (f64, f64) {
    studio.world_mut().resource_mut::<Stopwatch>().seconds = 0.0;
    let whole = timed(|| work(studio)).0;
    let sync = studio.world().resource::<Stopwatch>().seconds;
    (sync, whole - sync)
}

/// The rows of `map` from the top, split by `/`.
fn rows(map: &Map, [wall, floor]: [char; 2]) -> String {
    let row = |y| {
        (0..map.size.x).map(move |x| if map.cost(IVec2::new(x, y)) == 0 { wall } else { floor })
    };
    (0..map.size.y).rev().map(|y| row(y).collect::<String>()).collect::<Vec<_>>().join("/")
}

/// Ground, a layer of walls that have collision shapes, and an object with a cost for every 64 cells.
fn tiled(map: &Map) -> String {
    let rock = tile(1, &shapes(&[&object([1, 1, 14, 14], "", "<ellipse/>")]));
    let corners = map.spots().filter(|&at| at % 8 == IVec2::ZERO).map(|at| at * 16);
    let zones: String = corners.map(|at| object([at.x, at.y, 60, 40], "", &tmx::cost(1))).collect();
    tmx::map(&[
        &ground(&[&rock]),
        &layer("Ground", &rows(map, ['1', '1']), ""),
        &layer("Walls", &rows(map, ['2', '.']), ""),
        &objects("Zones", &[&zones]),
    ])
}

fn measure(
    report: &mut Report,
    row: &'static str,
    map: &Map,
    (mut studio, file): (Studio, impl Bundle),
) {
    let (sync, loader) = split(&mut studio, |studio| {
        studio.spawn((file, NavMap::default()));
        studio.until(9, |game| !game.grid().is_empty());
    });
    assert!(map.spots().all(|spot| studio.grid().tile(spot).cost == map.cost(spot)));
    studio.ticks(3);
    let idle = split(&mut studio, |studio| studio.ticks(20)).0 / 20.0;
    let detail =
        format!("{:.1} ms against {:.1} ms; idle {:.0} us", sync * 1e3, loader * 1e3, idle * 1e6);
    report.figure(row, &map.name, sync / loader, &detail);
}

pub fn run(report: &mut Report) {
    for side in [64, 256] {
        if report.wants("editor.tiled") {
            let (map, mut studio) = (Map::generated("city", side), studio());
            let file = TiledMap(studio.load("map.tmx", &tiled(&map)));
            measure(report, "editor.tiled", &map, (studio, file));
        }
        if report.wants("editor.ldtk") {
            let (map, mut studio) = (Map::generated("city", side), studio());
            let walls = int_grid("Walls", 16, &rows(&map, ['1', '.']), &[&rows(&map, ['6', '7'])]);
            let text =
                serde_json::to_string(&single(vec![walls])).expect("the project is plain data");
            let ldtk_handle = studio.load::<LdtkProject>("map.ldtk", &text).into();
            measure(
                report,
                "editor.ldtk",
                &map,
                (studio, LdtkWorldBundle { ldtk_handle, ..default() }),
            );
        }
    }
}
