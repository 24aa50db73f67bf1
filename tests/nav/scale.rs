//! The stated limits, and many of everything.

use bevy::prelude::*;
use bevy_tilenav::prelude::*;
use fastrand::Rng;

use crate::support::{
    assert_cost, close,
    game::Game,
    model::{Model, Unit},
    seeds,
};

/// Panics unless the path costs what the model's does, or there is none in both.
#[track_caller]
fn assert_answer(path: &Result<NavPath, PathError>, wanted: Option<f64>, seed: u64) {
    match wanted {
        Some(cost) => assert_cost(path, cost),
        None => assert!(path.is_err(), "seed {seed}"),
    }
}

#[test]
fn the_largest_dearest_maze_overflows_nothing() {
    let is_wall =
        |cell: NavCell| cell.y % 2 == 1 && cell.x != if cell.y % 4 == 1 { 4095 } else { 0 };
    let tile = |cell| NavTile::cost(if is_wall(cell) { 0 } else { 255 });
    let mut grid = NavGrid::from_fn(UVec3::new(4096, 4096, 1), tile).unwrap();
    let (goal, cost) = ((0, 4094), 255.0 * (2048.0 * 4095.0 + 4094.0));
    assert_cost(&grid.find_path((0, 0), goal), cost);
    let mut field = NavField::new([goal], NavProfile::default());
    field.update(&grid, u64::MAX).unwrap();
    assert!(close(field.cost(&grid, (0, 0)).unwrap(), cost));
    grid.build_tables();
    let path = grid.find_path((0, 0), goal);
    assert_cost(&path, cost);
    assert_eq!(path.unwrap().algorithm(), Algorithm::JumpPoint);
}

#[test]
fn searches_stay_exact_among_many_links_and_regions_on_maps_of_many_chunks() {
    for seed in seeds(12) {
        let rng = &mut Rng::with_seed(seed);
        let (mut model, mut grid) = Model::random(rng, 75, true);
        for _ in 0..3 {
            (0..120).for_each(|_| model.edit(rng, &mut grid));
            let start = model.cell(rng);
            let costs = model.dijkstra(&Unit::PLAIN, start);
            for algorithm in [Algorithm::Auto, Algorithm::Bidirectional].repeat(6) {
                let goal = model.cell(rng);
                let path = grid.find_path(start, PathRequest::to(goal).algorithm(algorithm));
                assert_answer(&path, costs.get(&goal).copied(), seed);
            }
            grid.build_tables();
        }
    }
}

#[test]
fn the_nearest_of_many_goals_is_the_nearest() {
    for seed in seeds(60) {
        let rng = &mut Rng::with_seed(seed);
        let (mut model, mut grid) = Model::random(rng, 50, false);
        for _ in 0..3 {
            let (start, goals) = (model.cell(rng), [0; 24].map(|_| model.cell(rng)));
            let unit = Unit { avoid: vec![model.cell(rng)], ..Unit::PLAIN };
            if unit.avoid[0] == start {
                continue;
            }
            let (costs, steps) = (model.dijkstra(&unit, start), rng.u32(..3));
            let request = PathRequest::to_nearest(goals).avoiding(unit.avoid);
            let path =
                grid.find_path(start, if steps > 0 { request.within(steps) } else { request });
            let is_near = |cell: NavCell, goal: NavCell| model.steps(cell, goal) <= steps;
            let ends = costs.iter().filter(|end| goals.iter().any(|&goal| is_near(*end.0, goal)));
            assert_answer(&path, ends.map(|end| *end.1).reduce(f64::min), seed);
            assert!(path.iter().all(|path| is_near(path.end(), goals[path.goal_index()])));
            grid.build_tables();
            (0..9).for_each(|_| model.edit(rng, &mut grid));
        }
    }
}

#[test]
fn profiles_that_are_no_longer_used_make_room_for_new_ones() {
    let mut game = Game::on(NavGrid::from_ascii("...\n...").unwrap());
    let keys = |ring: u16| {
        NavProfile::default().cost([ring as u8 | 1], (ring >> 7) as u8 * 2 + ring as u8 % 2 + 1)
    };
    let waiter =
        game.agent((0, 0), 0.0, (NavProfile::default().cost([0], 2), PathRequest::to((2, 0))));
    let idler = game.agent((2, 1), 8.0, NavProfile::default().block([2]));
    for ring in 0..600 {
        let request = PathRequest::to((2, 0)).profile(keys(ring));
        assert_cost(&game.grid().find_path((0, 0), request), 2.0);
        game.ticks(4);
        assert_eq!(game.searches(), 0.0, "the standing order keeps its view");
    }
    game.grid_mut().set((2, 1), NavTile::OPEN.of_kind(2));
    game.update();
    assert_ne!(game.cell(idler), NavCell::new(2, 1));
    game.grid_mut().set((1, 0), NavTile::BLOCKED);
    game.update();
    assert_eq!(game.path(waiter).cost(), 7.0);
}

#[test]
fn a_host_of_solids_on_one_cell_is_spread_out_over_several_frames() {
    let mut game = Game::on(NavGrid::new(40, 40).unwrap());
    let host: Vec<Entity> =
        (0..900).map(|_| game.agent((20, 20), 500.0, NavSolid::default())).collect();
    let ticks = game.until(60, |game| {
        let cells: std::collections::BTreeSet<_> = host.iter().map(|&one| game.cell(one)).collect();
        cells.len() == host.len()
    });
    assert!(ticks > 4);
}

#[test]
fn a_jump_finds_a_side_door_at_any_distance() {
    let hall = |cell: NavCell| NavTile::cost((cell.y == 0).into());
    let mut grid = NavGrid::from_fn(UVec3::new(400, 2, 1), hall).unwrap();
    grid.build_tables();
    for door in 1..400 {
        grid.set((door, 1), NavTile::OPEN);
        let request = PathRequest::to((door, 1)).algorithm(Algorithm::JumpPoint);
        assert_cost(&grid.find_path((0, 0), request), f64::from(door + 1));
        grid.reset((door, 1));
    }
}
