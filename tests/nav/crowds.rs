//! Solid agents and soft separation.

use bevy::prelude::*;
use bevy_tilenav::prelude::*;
use fastrand::Rng;

use crate::support::{
    game::Game,
    model::{Model, Unit},
    seeds, sketch,
};

fn solid(
    game: &mut Game,
    from: impl Into<NavCell>,
    speed: f32,
    goal: impl Into<PathRequest>,
) -> Entity {
    game.agent(from, speed, (NavSolid::default(), goal.into()))
}

/// Panics if two bodies on a square map overlap. Each comes with its size.
#[track_caller]
fn assert_apart(game: &Game, bodies: &[(Entity, f32)]) {
    for (index, &(a, size)) in bodies.iter().enumerate() {
        for &(b, other) in &bodies[..index] {
            let apart = (game.point(a) - game.point(b)).abs().max_element();
            assert!(
                apart >= size.midpoint(other) - 1e-3,
                "{a} at {} overlaps {b} at {}",
                game.point(a),
                game.point(b)
            );
        }
    }
}

/// Sends a solid on each trip, and runs until all stand on their goals.
#[track_caller]
fn all_arrive(rows: &str, trips: &[((i32, i32), (i32, i32))]) {
    let mut game = Game::on(sketch(rows).0);
    let bodies: Vec<_> = (2..)
        .zip(trips)
        .map(|(speed, trip)| (solid(&mut game, trip.0, speed as f32, trip.1), 1.0))
        .collect();
    game.until(400, |game| {
        assert_apart(game, &bodies);
        bodies
            .iter()
            .zip(trips)
            .all(|(body, trip)| game.point(body.0) == game.grid().center(trip.1))
    });
}

#[test]
fn two_solids_pass_in_a_doorway() {
    all_arrive("...#.../......./...#...", &[((0, 1), (6, 1)), ((6, 1), (0, 1))]);
}

#[test]
fn two_solids_change_places_in_a_dead_end_whoever_asked_first() {
    let (inward, outward) = (((3, 1), (7, 1)), ((7, 1), (0, 1)));
    all_arrive("..######/......../..######", &[inward, outward]);
    all_arrive("..######/......../..######", &[outward, inward]);
}

#[test]
fn a_solid_that_has_arrived_lets_another_by_and_returns() {
    all_arrive("..######/......../..######", &[((4, 1), (4, 1)), ((0, 1), (6, 1))]);
    all_arrive("...#.../......./...#...", &[((3, 1), (3, 1)), ((0, 1), (6, 1))]);
}

#[test]
fn a_group_settles_around_its_goal() {
    let mut game = Game::on(NavGrid::new(24, 15).unwrap());
    let bodies: Vec<_> = (0..25)
        .map(|index| (solid(&mut game, (index % 5, index / 5), 4.0, (17, 7)), 1.0))
        .collect();
    game.until(400, |game| {
        assert_apart(game, &bodies);
        game.log().arrived.len() == 25
    });
    assert!(bodies.iter().all(|body| game.point(body.0).distance(Vec2::new(17.0, 7.0)) < 4.5));
}

#[test]
fn chasers_surround_a_solid_target_and_never_push_it() {
    let mut game = Game::on(NavGrid::new(20, 9).unwrap());
    let player = game.spawn((game.at((14, 4)), NavSolid::FIXED));
    let mut bodies: Vec<_> = (0..8).map(|y| (solid(&mut game, (0, y), 4.0, player), 1.0)).collect();
    bodies.push((player, 1.0));
    game.until(400, |game| {
        assert_apart(game, &bodies);
        bodies
            .iter()
            .all(|body| (game.point(body.0) - Vec2::new(14.0, 4.0)).abs().max_element() <= 1.0)
    });
    assert_eq!(game.cell(player), NavCell::new(14, 4));
}

#[test]
fn a_solid_that_cannot_get_through_says_so_and_goes_on_when_it_can() {
    let mut game = Game::on(NavGrid::new(6, 1).unwrap());
    let guard = game.spawn((game.at((3, 0)), NavSolid::FIXED));
    let agent = solid(&mut game, (0, 0), 4.0, (5, 0));
    game.ticks(100);
    assert_eq!(
        (game.status(agent), game.log().failed.len()),
        (NavStatus::Failed(PathError::Crowded), 1)
    );
    game.despawn(guard);
    game.until_arrived(agent);
}

#[test]
fn solids_that_spawn_on_one_cell_spread_out() {
    let mut game = Game::on(NavGrid::new(5, 5).unwrap());
    let bodies = [0; 6].map(|_| (game.agent((2, 2), 4.0, NavSolid::default()), 1.0));
    game.ticks(9);
    assert_apart(&game, &bodies);
}

#[test]
fn solids_never_overlap_or_enter_a_wall_on_a_changing_map() {
    for seed in seeds(16) {
        let rng = &mut Rng::with_seed(seed);
        let (model, grid) = Model::random(rng, 24, false);
        let (mut game, mut bodies, mut taken) = (Game::on(grid), Vec::new(), Vec::new());
        for _ in 0..40 {
            let (unit, cell) = (Unit { swims: false, ..Unit::random(rng) }, model.cell(rng));
            let body = model.body(&unit, cell);
            if model.price(&unit, cell).is_some() && body.iter().all(|part| !taken.contains(part)) {
                let middle = body.iter().map(|&part| game.grid().center(part)).sum::<Vec2>()
                    / body.len() as f32;
                let agent = (
                    Transform::from_translation(middle.extend(0.0)),
                    NavAgent::new(1.0 + 20.0 * rng.f32()),
                );
                // Hexagons of a row are a unit apart, and rows three quarters of one.
                let size = if model.moves.is_some() { unit.size as f32 } else { 0.59 };
                bodies.push((game.spawn((agent, NavSolid::default(), unit.profile())), size));
                taken.extend(body);
            }
        }
        for _ in 0..200 {
            if let Some(&(agent, _)) = rng.choice(&bodies) {
                game.insert(agent, PathRequest::to(model.cell(rng)).or_closest());
            }
            // No wall is built on anyone, so no one may ever be in one.
            let cell = model.cell(rng);
            if bodies.iter().all(|body| game.point(body.0).distance(game.grid().center(cell)) > 2.5)
            {
                game.grid_mut().set(cell, NavTile::cost(rng.u8(..3)));
            }
            game.update();
            assert_apart(&game, &bodies);
            assert!(
                bodies.iter().all(|body| crate::support::is_clear(game.grid(), game.point(body.0))),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn separation_spreads_a_heap_and_keeps_it_out_of_walls() {
    let (grid, start, goal) = sketch("....#......./S.........G./....#.......");
    let mut game = Game::on(grid);
    let agents = [0; 8].map(|_| {
        game.agent(start, 2.0, (NavSeparation::new(0.3), PathRequest::to(goal).smoothed()))
    });
    for _ in 0..120 {
        game.update();
        assert!(agents.iter().all(|&agent| game.grid().is_open(game.cell(agent))));
    }
    assert_eq!(game.log().arrived.len(), 8);
    assert_apart(&game, &agents.map(|agent| (agent, 0.3)));
}

#[test]
fn a_patrol_walks_round_a_fixed_solid_every_time() {
    let mut game = Game::on(NavGrid::new(7, 3).unwrap());
    game.spawn((game.at((3, 1)), NavSolid::FIXED));
    let agent = game.agent((0, 1), 4.0, NavSolid::default());
    for x in [6, 0, 6] {
        game.insert(agent, PathRequest::to((x, 1)));
        assert!(game.until_arrived(agent) < 20);
    }
}

#[test]
fn a_queue_behind_a_paused_leader_has_not_arrived() {
    let mut game = Game::on(NavGrid::new(30, 1).unwrap());
    let queue = [2, 1, 0].map(|x| solid(&mut game, (x, 0), 4.0, (29, 0)));
    game.ticks(4);
    game.edit::<NavAgent>(queue[0]).pause();
    game.ticks(20);
    assert_eq!(game.log().arrived.len(), 0);
    game.edit::<NavAgent>(queue[0]).resume();
    game.until(99, |game| queue.map(|agent| game.cell(agent).x) == [29, 28, 27]);
}

#[test]
fn an_arrived_solid_stays_where_the_game_puts_it() {
    let mut game = Game::on(NavGrid::new(9, 1).unwrap());
    let agent = solid(&mut game, (0, 0), 8.0, (2, 0));
    game.until_arrived(agent);
    game.edit::<Transform>(agent).translation.x = 7.0;
    game.ticks(9);
    assert_eq!(game.point(agent).x, 7.0);
}

#[test]
fn a_chaser_that_found_no_room_waits_quietly_and_then_closes_in() {
    let mut game = Game::on(NavGrid::new(9, 1).unwrap());
    let base = game.spawn((game.at((7, 0)), NavSolid::FIXED));
    let [inner, outer] = [2, 0].map(|x| solid(&mut game, (x, 0), 8.0, base));
    for tick in 0..60 {
        game.grid_mut().set((8, 0), NavTile::cost(tick % 2));
        game.update();
    }
    assert_eq!((game.cell(outer).x, game.log().arrived.len()), (5, 2));
    game.despawn(inner);
    game.until(50, |game| game.log().arrived.len() == 3);
    assert_eq!((game.cell(outer).x, game.log().arrived[2].partial), (6, false));
}

#[test]
fn a_separated_child_stays_where_the_game_puts_it() {
    let mut game = Game::on(NavGrid::new(9, 1).unwrap());
    let level = game.spawn(Transform::default());
    let agent = game.agent((1, 0), 8.0, (NavSeparation::new(0.3), ChildOf(level)));
    game.ticks(3);
    game.edit::<Transform>(agent).translation.x = 7.0;
    game.ticks(3);
    assert_eq!(game.point(agent).x, 7.0);
}

#[test]
fn a_solid_is_neither_pushed_nor_led_through_a_door_or_a_cell_that_it_avoids() {
    for avoids in [false, true] {
        let (mut grid, start, goal) = sketch("#...#/S...G");
        grid.set((2, 1), NavTile::OPEN.of_kind(u8::from(!avoids)));
        let mut game = Game::on(grid);
        game.spawn((game.at((2, 0)), NavSolid::FIXED));
        let request = PathRequest::to(goal).avoiding(avoids.then_some((2, 1)));
        let walker = solid(&mut game, start, 4.0, request);
        game.insert(walker, NavAgent::new(4.0).waiting_at_doors(1));
        game.until(80, |game| {
            assert!(game.point(walker).x < 1.5);
            game.status(walker) == NavStatus::Failed(PathError::Crowded)
        });
    }
}

#[test]
fn a_crowd_stands_as_it_was_while_the_game_stops_all_movement() {
    #[derive(Resource)]
    struct Menu;
    let mut game = Game::on(NavGrid::new(40, 9).unwrap());
    game.configure_sets(PostUpdate, NavSystems::Move.run_if(not(resource_exists::<Menu>)));
    let crowd = [0; 6]
        .map(|_| game.agent((2, 4), 4.0, (NavSeparation::new(0.5), PathRequest::to((36, 4)))));
    game.ticks(12);
    let points = crowd.map(|agent| game.point(agent));
    game.insert_resource(Menu);
    game.ticks(3);
    assert_eq!(crowd.map(|agent| game.point(agent)), points);
    assert_eq!(game.get::<NavAgent>(crowd[0]).unwrap().velocity(), Vec2::ZERO);
    game.world_mut().remove_resource::<Menu>();
    game.until_arrived(crowd[0]);
}

#[test]
fn a_giant_does_not_keep_small_agents_from_separating() {
    let mut game = Game::on(NavGrid::new(200, 40).unwrap());
    game.agent((180, 20), 0.0, NavSeparation::new(64.0));
    let pairs: Vec<_> = (0..60)
        .map(|pair| {
            [0; 2].map(|_| {
                game.agent((4 + pair % 10 * 4, 4 + pair / 10 * 4), 4.0, NavSeparation::new(0.5))
            })
        })
        .collect();
    game.ticks(20);
    assert!(pairs.iter().all(|&[a, b]| game.point(a).distance(game.point(b)) > 0.8));
}

#[test]
fn a_chaser_that_is_stuck_says_so_once_and_for_as_long_as_it_lasts() {
    let mut game = Game::on(NavGrid::new(12, 1).unwrap());
    let (target, guard) =
        (game.spawn(game.at((9, 0))), game.spawn((game.at((4, 0)), NavSolid::FIXED)));
    let chaser = game.agent((0, 0), 8.0, (NavSolid::default(), PathRequest::to(target)));
    for x in [10.0, 11.0, 9.0] {
        game.ticks(60);
        assert_eq!(
            (game.status(chaser), game.log().failed.len()),
            (NavStatus::Failed(PathError::Crowded), 1)
        );
        game.edit::<Transform>(target).translation.x = x;
    }
    game.despawn(guard);
    game.until_arrived(chaser);
}
