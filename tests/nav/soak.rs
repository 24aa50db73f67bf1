//! Everything at once, at random, on a live app.

use bevy::prelude::*;
use bevy_ecs_tilemap::map::TilemapType;
use bevy_tilenav::prelude::*;
use fastrand::Rng;

use crate::{
    support::{ALL_MOVES, EXACT, game::Game, seeds},
    tilemaps::{MAP_TYPES, anchored, disturb, fresh_copy, pick},
};

/// The ticks within which every request must be answered, at the smallest budget used here.
const PATIENCE: u32 = 400;

/// Whether a point is on open ground, or on its very edge.
pub fn is_clear(grid: &NavGrid, point: Vec2) -> bool {
    let nudges = [
        (1.0, 1.0),
        (1.0, -1.0),
        (-1.0, 1.0),
        (-1.0, -1.0),
        (1.5, 0.0),
        (-1.5, 0.0),
        (0.0, 1.5),
        (0.0, -1.5),
    ];
    nudges.iter().any(|&nudge| {
        grid.cell_at(point + Vec2::from(nudge) * 0.02).is_some_and(|cell| grid.is_open(cell))
    })
}

#[derive(Component, Default)]
struct Waited(u32);

fn request(rng: &mut Rng, target: Option<Entity>) -> PathRequest {
    let mut cell = || NavCell::new(rng.i32(-8..16), rng.i32(-8..16));
    let cells = [cell(), cell(), cell()];
    let request = match (rng.u8(..6), target) {
        (0 | 1, Some(target)) => PathRequest::to(target),
        (2, _) => PathRequest::to_nearest(cells),
        (3, _) => PathRequest::away_from([cells[0]], 6),
        _ => PathRequest::to(cells[0]),
    };
    match rng.u8(..10) {
        0 => request.smoothed(),
        1 => request.algorithm(
            rng.choice([Algorithm::ThetaStar, Algorithm::Hierarchical, Algorithm::Greedy]).unwrap(),
        ),
        2 => request.algorithm(rng.choice(EXACT).unwrap()),
        3 => request.avoiding([cells[1]]).max_cost(20.0),
        4 => request.adjacent(),
        _ => request.or_closest(),
    }
}

/// Makes one random change to the agents, their orders, the links or the settings.
fn meddle(game: &mut Game, rng: &mut Rng) {
    let (agent, other) = (pick::<NavAgent>(game, rng), pick::<NavAgent>(game, rng));
    let cells: Vec<NavCell> =
        game.grid().cells().filter(|&cell| game.grid().is_open(cell)).collect();
    let [here, there] = [0; 2].map(|_| rng.choice(&cells).copied().unwrap_or_default());
    let world = game.world_mut();
    let crowded = world.query::<&NavAgent>().iter(world).len() >= 16;
    match (rng.u8(..24), agent) {
        (0..3, _) | (_, None) if !crowded => {
            let plain = NavAgent::new(rng.f32() * 30.0);
            let kinds = [plain.clone(), plain.clone().reporting_cells(), plain.slowed_by_terrain()];
            let agent = game.spawn((
                game.at(here),
                rng.choice(kinds).unwrap(),
                request(rng, other),
                Waited(0),
            ));
            match rng.u8(..4) {
                0 => game.insert(agent, NavSolid::default()),
                1 => game.insert(agent, NavSeparation::new(0.3)),
                _ => {}
            }
        }
        (3, Some(agent)) => game.despawn(agent),
        (4, Some(agent)) => game.insert(agent, game.at(here)),
        (5, Some(agent)) => {
            _ = game.world_mut().entity_mut(agent).remove::<(PathRequest, NavSolid)>()
        }
        (6, Some(agent)) => game.insert(agent, NavProfile::default().cost([0], rng.u8(1..3))),
        (7, Some(agent)) => game
            .grid()
            .find_path(game.point(agent), there)
            .into_iter()
            .for_each(|path| game.insert(agent, path)),
        (8, _) => _ = game.spawn(NavLink::one_way(here, there)),
        (9 | 10, _) => pick::<NavLink>(game, rng).into_iter().for_each(|link| game.despawn(link)),
        (11, _) => {
            (game.settings().budget, game.settings().workers) =
                (rng.u64(200..9000), rng.usize(1..5))
        }
        (12, _) => game.set_tick(rng.choice([0.0, 0.016, 0.1, 0.25]).unwrap()),
        (13, _) if rng.u8(..8) == 0 => game.grid_mut().set_moves(rng.choice(ALL_MOVES).unwrap()),
        (14, _) => game.grid_mut().build_tables(),
        (15..19, Some(agent)) => game.insert(agent, (request(rng, other), Waited(0))),
        _ => {}
    }
}

/// Runs one seeded game, checks it on every tick, and returns a record of every position and path.
pub fn run(seed: u64, ticks: usize) -> u64 {
    use std::hash::{DefaultHasher, Hash, Hasher};
    let (rng, map_type) = (
        &mut Rng::with_seed(seed),
        [TilemapType::Square, MAP_TYPES[seed as usize / 2 % 9]][seed as usize % 2],
    );
    let ((mut game, lattice), mut record) = (anchored(map_type), DefaultHasher::new());
    let mut own_rng = rng.fork();
    game.add_observer(move |arrived: On<Arrived>, mut commands: Commands| {
        if own_rng.bool() {
            commands.entity(arrived.entity).insert((request(&mut own_rng, None), Waited(0)));
        }
    });
    let mut agents =
        game.world_mut()
            .query::<(Entity, &Transform, Option<&NavStatus>, Option<&NavPath>, &mut Waited)>();
    for tick in 0..ticks {
        if rng.u8(..3) == 0 {
            disturb(&mut game, rng, (map_type, &lattice));
        }
        meddle(&mut game, rng);
        let (before, points) = (
            game.grid().clone(),
            agents.iter(game.world()).map(|agent| (agent.0, agent.1.translation.truncate())),
        );
        let points: Vec<(Entity, Vec2)> = points.collect();
        game.update();
        game.insert_resource(crate::support::game::Log::default());
        let grid = game.grid().clone();
        let is_settled = game.measured(&NavDiagnosticsPlugin::QUEUED) == 0.0
            && game.measured(&NavDiagnosticsPlugin::WORK) < 200.0;
        for (entity, transform, status, path, mut waited) in agents.iter_mut(game.world_mut()) {
            let (point, context) =
                (transform.translation.truncate(), format!("seed {seed}, tick {tick}, {entity}"));
            let is_open = |grid: &NavGrid, point: Vec2| {
                grid.cell_at(point).is_some_and(|cell| grid.is_open(cell))
            };
            let was_clear = points
                .iter()
                .any(|&(own, old)| own == entity && is_open(&before, old) && is_open(&grid, old));
            assert!(
                !was_clear || is_clear(&grid, point),
                "{context} walked into a wall at {point}, on {path:?}"
            );
            if let Some(path) = path.filter(|_| is_settled) {
                let mut ahead = path
                    .cells()
                    .skip_while(|&cell| Some(cell) != path.waypoints().nth(path.passed()));
                assert!(
                    ahead.all(|cell| grid.is_open(cell)),
                    "{context} has a path through a wall: {path:?}"
                );
            }
            waited.0 = if status == Some(&NavStatus::Pending) && !grid.is_empty() {
                waited.0 + 1
            } else {
                0
            };
            assert!(waited.0 < PATIENCE, "{context} is not answered");
            (
                point.to_array().map(f32::to_bits),
                path.map(|path| path.waypoints().collect::<Vec<_>>()),
            )
                .hash(&mut record);
        }
    }
    assert_eq!(game.grid().to_ascii([]), fresh_copy(&mut game).grid().to_ascii([]), "seed {seed}");
    record.finish()
}

#[test]
fn random_games_keep_every_promise() {
    let ticks = std::env::var("TILENAV_TICKS").map_or(600, |ticks| ticks.parse().unwrap());
    for seed in seeds(8) {
        run(seed, ticks);
    }
}
