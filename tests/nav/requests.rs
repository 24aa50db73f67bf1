//! Requests, their queue and the frame budget.

use bevy::{
    ecs::schedule::{LogLevel, ScheduleBuildSettings},
    prelude::*,
};
use bevy_tilenav::prelude::*;
use fastrand::Rng;

use crate::support::{
    EXACT,
    game::{FLOOR, Game, rules},
    model::Model,
    seeds, sketch,
};

/// Rough ground, on which searches are long.
pub fn rough(side: u32) -> NavGrid {
    let rng = &mut Rng::with_seed(5);
    NavGrid::from_fn(UVec3::new(side, side, 1), |_| NavTile::cost(rng.u8(1..9))).unwrap()
}

#[test]
fn a_request_waits_for_its_map_and_survives_a_respawn() {
    let mut game = Game::new();
    let asker = game.spawn(PathRequest::between((0, 0), (19, 0)));
    let agent = game.spawn((NavAgent::new(8.0), PathRequest::to((19, 0))));
    game.ticks(3);
    assert_eq!(game.status(asker), NavStatus::Pending);
    let (map, _) = game.tilemap((20, 1), rules(), |_, _| Some(FLOOR));
    game.ticks(3);
    assert_eq!(game.path(asker).cells().count(), 20);
    game.despawn(map);
    game.tilemap((20, 2), rules(), |_, _| Some(FLOOR));
    assert_eq!(game.until_arrived(agent), 16);
    assert_eq!((game.log().found.len(), game.log().failed.len()), (2, 0));
}

#[test]
fn requests_give_what_direct_calls_give() {
    for seed in seeds(20) {
        let rng = &mut Rng::with_seed(seed);
        let (model, grid) = Model::random(rng, 40, true);
        let mut game = Game::on(grid);
        (game.settings().budget, game.settings().workers) =
            (rng.choice([300, 5000, u64::MAX]).unwrap(), rng.usize(1..6));
        let hub = model.cell(rng);
        let asked: Vec<_> = (0..120)
            .map(|_| {
                let (start, algorithm) = (model.cell(rng), rng.choice(EXACT).unwrap());
                let request = if rng.bool() {
                    PathRequest::to(hub)
                } else {
                    PathRequest::to(model.cell(rng)).algorithm(algorithm)
                };
                (game.spawn(request.clone().starting_at(start)), start, request)
            })
            .collect();
        game.until(2000, |game| game.log().found.len() + game.log().failed.len() == 120);
        for (entity, start, request) in asked {
            let answer = match game.status(entity) {
                NavStatus::Failed(error) => Err(error),
                _ => Ok(game.path(entity).cost()),
            };
            assert_eq!(
                answer,
                game.grid().find_path(start, request).map(|path| path.cost()),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn a_bare_request_is_answered_once_unless_it_asks_for_more() {
    let (grid, start, goal) = sketch("S.G/...");
    let mut game = Game::on(grid.with_moves(Moves::Four));
    let request = PathRequest::between(start, goal);
    let (once, kept) = (game.spawn(request.clone()), game.spawn(request.clone().keep_updated()));
    game.update();
    game.grid_mut().set((1, 1), NavTile::BLOCKED);
    game.update();
    assert_eq!(
        (game.path(once).cost(), game.path(kept).cost(), game.log().found.len()),
        (2.0, 4.0, 2)
    );
    for _ in 0..3 {
        game.insert(once, request.clone());
        game.update();
    }
    assert_eq!((game.path(once).cost(), game.log().found.len()), (4.0, 3));
}

#[test]
fn the_budget_bounds_each_frame_and_the_queue_is_fair() {
    let mut game = Game::on(rough(64));
    (game.settings().budget, game.settings().workers) = (8000, 2);
    let askers: Vec<Entity> =
        (0..60).map(|y| game.spawn(PathRequest::between((0, y), (40, 63 - y)))).collect();
    let mut ticks = Vec::new();
    game.until(100, |game| {
        // An equal request keeps its place.
        game.insert(askers[30], PathRequest::between((0, 30), (40, 33)));
        assert!(game.measured(&NavDiagnosticsPlugin::WORK) < 14_000.0);
        ticks.push(game.log().found.len());
        game.log().found.len() == 60
    });
    assert!(ticks.len() > 5);
    let place = |entity: Entity| askers.iter().position(|&asker| asker == entity).unwrap();
    assert!(
        game.log()
            .found
            .iter()
            .enumerate()
            .all(|(turn, found)| place(found.entity).abs_diff(turn) <= 6)
    );
}

#[test]
fn a_long_search_neither_starves_on_a_changing_map_nor_holds_up_short_ones() {
    let mut game = Game::on(rough(120));
    game.settings().budget = 600;
    let (long, short) = (
        game.spawn(PathRequest::between((0, 0), (119, 119))),
        game.spawn(PathRequest::between((5, 5), (7, 7))),
    );
    game.update();
    assert_eq!((game.status(long), game.status(short)), (NavStatus::Pending, NavStatus::Ready));
    let rng = &mut Rng::with_seed(3);
    game.until(200, |game| {
        let answered = game.status(long) == NavStatus::Ready;
        assert!(!answered || game.path(long).cells().all(|cell| game.grid().is_open(cell)));
        let along = rng.i32(5..115);
        game.grid_mut().set((along, along + rng.i32(-3..3)), NavTile::BLOCKED);
        answered
    });
}

#[test]
fn a_withdrawn_or_replaced_request_gets_no_stale_answer() {
    let mut game = Game::on(rough(80));
    game.settings().budget = 500;
    let askers = [0; 6].map(|_| game.spawn(PathRequest::between((0, 0), (79, 79))));
    game.update();
    game.despawn(askers[0]);
    game.despawn(askers[5]);
    game.world_mut().entity_mut(askers[1]).remove::<PathRequest>();
    game.insert(askers[2], PathRequest::between((0, 0), (1, 0)));
    game.ticks(200);
    assert_eq!((game.get::<NavPath>(askers[1]), game.get::<NavStatus>(askers[1])), (None, None));
    assert_eq!((game.path(askers[2]).end(), game.log().found.len()), (NavCell::new(1, 0), 3));
    game.insert(askers[2], PathRequest::between((0, 0), (2, 0)));
    assert_eq!(
        (game.status(askers[2]), game.get::<NavPath>(askers[2])),
        (NavStatus::Pending, None)
    );
}

#[test]
fn many_requests_for_one_goal_share_a_field() {
    let mut game = Game::on(rough(64));
    let askers: Vec<Entity> = (0..300)
        .map(|index| {
            game.spawn(PathRequest::between((index % 60, index / 60), (63, 63)).keep_updated())
        })
        .collect();
    game.until(50, |game| game.log().found.len() == 300);
    assert!(
        askers.iter().filter(|&&asker| game.path(asker).algorithm() == Algorithm::Field).count()
            > 200
    );
    game.grid_mut().set_many((0..63).map(|x| (NavCell::new(x + 1, 30), NavTile::BLOCKED)));
    game.ticks(5);
    for path in askers.iter().map(|&asker| game.path(asker)) {
        assert_eq!(
            Ok(path.cost()),
            game.grid().find_path(path.start(), (63, 63)).map(|best| best.cost())
        );
    }
}

#[test]
fn a_field_component_is_built_and_repaired_within_the_budget() {
    let mut game = Game::on(rough(64));
    game.settings().budget = 400;
    let field = game.spawn(NavField::new([(0, 0)], NavProfile::default()));
    for least in [4, 1] {
        assert!(
            game.until(20, |game| game.get::<NavField>(field).unwrap().is_ready(game.grid()))
                >= least
        );
        let cost = game.get::<NavField>(field).unwrap().cost(game.grid(), (63, 63));
        assert_eq!(cost, game.grid().find_path((63, 63), (0, 0)).ok().map(|path| path.cost()));
        game.grid_mut().set((62, 62), NavTile::BLOCKED);
    }
}

#[test]
fn the_plugin_passes_ambiguity_detection_and_runs_on_the_fixed_timestep() {
    let mut game = Game::with_plugins(TileNavPlugin::new(FixedUpdate).with_moves(Moves::Four));
    game.edit_schedule(FixedUpdate, |schedule| {
        schedule.set_build_settings(ScheduleBuildSettings {
            ambiguity_detection: LogLevel::Error,
            ..default()
        });
    });
    // A new system makes the schedule build again, under those settings.
    game.add_systems(FixedUpdate, || {});
    game.tilemap((5, 5), rules(), |_, _| Some(FLOOR));
    let agent = game.spawn((NavAgent::new(4.0), PathRequest::to((4, 4))));
    game.ticks(4);
    game.world_mut().resource_mut::<Time<Virtual>>().pause();
    let paused_at = game.point(agent);
    game.ticks(9);
    assert_eq!(game.point(agent), paused_at);
    game.world_mut().resource_mut::<Time<Virtual>>().unpause();
    assert!((12..=13).contains(&game.until_arrived(agent)));
}

#[test]
fn a_long_failing_search_keeps_to_the_budget_while_something_else_moves() {
    let mut game = Game::on(rough(120));
    game.settings().budget = 600;
    let asker =
        game.spawn(PathRequest::between((0, 0), (119, 119)).avoiding((0..120).map(|y| (100, y))));
    let mut tick = 0;
    game.until(40, |game| {
        tick += 1;
        game.grid_mut().set((110, 5), NavTile::cost(tick % 2));
        assert!(game.measured(&NavDiagnosticsPlugin::WORK) < 2000.0);
        game.status(asker) == NavStatus::Failed(PathError::Unreachable)
    });
}

#[test]
fn a_kept_path_is_as_cheap_as_a_fresh_one_after_any_edit() {
    for seed in seeds(40) {
        let rng = &mut Rng::with_seed(seed);
        let (mut model, grid) = Model::random(rng, 30, seed % 2 == 0);
        let mut game = Game::on(grid);
        let trips = [0; 6].map(|_| (model.cell(rng), model.cell(rng)));
        let askers =
            trips.map(|trip| game.spawn(PathRequest::between(trip.0, trip.1).keep_updated()));
        for _ in 0..12 {
            game.grid_mut().build_tables();
            model.edit(rng, &mut game.grid_mut());
            game.until(40, |game| game.measured(&NavDiagnosticsPlugin::QUEUED) == 0.0);
            for (asker, (start, goal)) in askers.into_iter().zip(trips) {
                let fresh = game.grid().find_path(start, goal).ok().map(|path| path.cost());
                assert_eq!(game.get(asker).map(NavPath::cost), fresh, "seed {seed}");
            }
        }
    }
}

#[test]
fn an_opening_that_leads_nowhere_costs_no_search() {
    let (mut grid, start, goal) = sketch("S#####G/.#####./.#####./.#####./.......");
    grid.build_tables();
    let mut game = Game::on(grid);
    game.spawn(PathRequest::between(start, goal).keep_updated());
    game.ticks(3);
    for cell in [(3, 4), (1, 3)] {
        game.grid_mut().set(cell, NavTile::OPEN);
        game.update();
        assert_eq!(game.searches() + game.measured(&NavDiagnosticsPlugin::QUEUED), 0.0);
    }
}
