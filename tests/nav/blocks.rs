//! The block search and its tables: on maps of many blocks, under edits, and in how its paths look.

use std::collections::BTreeMap;

use bevy::prelude::*;
use bevy_ecs_tilemap::map::{HexCoordSystem, TilemapType};
use bevy_tilenav::{NavSearch, prelude::*};
use fastrand::Rng;

use crate::support::{
    assert_cost, close,
    model::{Model, Unit},
    seeds,
};

fn by_blocks(goal: impl Into<PathRequest>) -> PathRequest {
    goal.into().algorithm(Algorithm::Hierarchical)
}

/// Patches of four costs, and scattered rocks.
fn terrain(side: u32, seed: u64) -> NavGrid {
    let roll = |x: i32, y: i32| Rng::with_seed(seed << 40 | (y as u64) << 20 | x as u64).u8(..16);
    let tile = |cell: NavCell| match roll(cell.x / 3, cell.y / 3 + 9999) {
        0 => NavTile::BLOCKED,
        _ => NavTile::cost([1, 1, 2, 6][usize::from(roll(cell.x / 11, cell.y / 11) % 4)]),
    };
    NavGrid::from_fn(UVec3::new(side, side, 1), tile).unwrap()
}

fn trips(grid: &NavGrid, side: i32, count: usize) -> Vec<(IVec2, IVec2)> {
    let mut rng = Rng::with_seed(1);
    let mut spot = || IVec2::new(rng.i32(0..side), rng.i32(0..side));
    let any = std::iter::repeat_with(|| (spot(), spot()));
    any.filter(|trip| grid.is_reachable(trip.0, trip.1)).take(count).collect()
}

#[test]
fn searches_and_fields_stay_exact_as_whole_areas_and_their_tables_come_and_go() {
    for seed in seeds(40) {
        let rng = &mut Rng::with_seed(seed);
        let (mut model, mut grid) = Model::random(rng, 100, seed % 2 == 1);
        let (unit, goals) = (Unit::random(rng), [model.cell(rng), model.cell(rng)]);
        let mut field = NavField::new(goals, unit.profile());
        for _ in 0..6 {
            match rng.u8(..4) {
                0 => grid.build_hierarchy(&unit.profile()).unwrap(),
                1 => grid.set_table_limit(rng.choice([0, 60_000, 300_000, 1 << 30]).unwrap()),
                _ => _ = grid.upkeep(rng.u64(..20_000)),
            }
            for _ in 0..rng.u8(..5) {
                if rng.u8(..4) == 0 {
                    model.edit_area(rng, &mut grid);
                }
                model.edit(rng, &mut grid);
                field.update(&grid, rng.u64(..300)).unwrap();
            }
            field.update(&grid, u64::MAX).unwrap();
            let start = model.cell(rng);
            let truth = model.dijkstra(&unit, start);
            let check = |path: Option<NavPath>, best: Option<f64>| {
                assert_eq!(path.is_some(), best.is_some(), "seed {seed}");
                if let Some((path, best)) = path.zip(best) {
                    assert!(close(path.cost(), best), "seed {seed}: {path:?} for {best}");
                    assert!(close(path.cost(), model.walk(&unit, &path)), "seed {seed}");
                }
            };
            for goal in [(); 12].map(|()| model.cell(rng)) {
                let request = PathRequest::to(goal).profile(unit.profile());
                for request in [request.clone(), by_blocks(request)] {
                    if model.price(&unit, goal).is_some() {
                        check(grid.find_path(start, request).ok(), truth.get(&goal).copied());
                    }
                }
            }
            if unit.size == 1 {
                let best =
                    goals.iter().filter_map(|goal| truth.get(goal).copied()).reduce(f64::min);
                check(field.path_from(&grid, start), best);
            }
            let mut fresh = NavField::new(goals, unit.profile());
            fresh.update(&grid, u64::MAX).unwrap();
            let listed: BTreeMap<NavCell, f32> = field.cells(&grid).collect();
            assert_eq!(listed.len(), field.cells(&grid).count());
            for cell in grid.cells() {
                let cost = field.cost(&grid, cell);
                assert_eq!(cost, fresh.cost(&grid, cell), "seed {seed} at {cell}");
                assert_eq!(cost, listed.get(&cell).copied(), "seed {seed} at {cell}");
                let onward = field.next(&grid, cell).and_then(|next| field.cost(&grid, next));
                assert_eq!(onward.is_some(), cost > Some(0.0), "seed {seed} at {cell}");
                assert!(onward <= cost, "seed {seed} at {cell}");
            }
        }
    }
}

#[test]
fn a_search_that_is_paused_while_its_tables_are_built_is_still_exact() {
    let mut grid = terrain(150, 1);
    for (start, goal) in trips(&grid, 150, 20) {
        let best = grid.find_path(start, PathRequest::to(goal).algorithm(Algorithm::Dijkstra));
        let mut search = NavSearch::new(start, by_blocks(goal));
        while search.step(&grid, 40).is_none() {
            grid.upkeep(400);
        }
        assert_cost(search.step(&grid, 0).unwrap(), best.unwrap().cost().into());
    }
}

#[test]
fn neighbours_whose_costs_differ_by_more_than_32_bits_are_told_apart() {
    // A chain of the longest links leads round to the other side of a wall.
    let mut grid = NavGrid::from_fn(UVec3::new(40, 12, 1), |cell| {
        NavTile::cost(if cell.y % 2 == 0 { 255 } else { 0 })
    })
    .unwrap();
    for y in (0..10).step_by(2) {
        grid.set_link((20, y), (20, y + 2), u16::MAX).unwrap();
    }
    let mut field = NavField::new([(0, 10)], NavProfile::default());
    for _ in 0..2 {
        field.update(&grid, u64::MAX).unwrap();
        for (y, links) in [(0, 5.0), (4, 3.0), (8, 1.0)] {
            let best = 255.0 * (39.0 + links * 65_535.0);
            assert_cost(&grid.find_path((39, y), by_blocks((0, 10))), best);
            assert_cost(&field.path_from(&grid, (39, y)).ok_or(PathError::Unreachable), best);
        }
        grid.build_tables();
    }
}

#[test]
fn the_default_picks_jumps_for_one_cost_blocks_for_terrain_and_steps_for_a_short_way() {
    let wall = |cell: NavCell| NavTile::cost((cell.x != 48 || cell.y == 0).into());
    let mut grid = NavGrid::from_fn(UVec3::new(96, 96, 1), wall).unwrap();
    let ran =
        |grid: &NavGrid, goal: (i32, i32)| grid.find_path((40, 90), goal).unwrap().algorithm();
    assert_eq!(ran(&grid, (60, 90)), Algorithm::Hierarchical);
    grid.build_tables();
    assert_eq!(ran(&grid, (60, 90)), Algorithm::JumpPoint);
    let rough = grid.cells().filter(|cell| cell.x != 48 && (cell.x / 3 + cell.y / 3) % 2 == 0);
    grid.set_many(rough.map(|cell| (cell, NavTile::cost(3))).collect::<Vec<_>>());
    grid.build_tables();
    assert_eq!(ran(&grid, (60, 90)), Algorithm::Hierarchical);
    assert_eq!(ran(&grid, (43, 92)), Algorithm::AStar);
    // This looks short, and is not.
    assert_eq!(ran(&grid, (49, 90)), Algorithm::Hierarchical);
}

#[test]
fn an_edit_costs_only_its_own_tables_and_profiles_share_the_rest() {
    let mut grid = terrain(240, 2);
    grid.set((100, 100), NavTile::OPEN.of_kind(7));
    grid.build_tables();
    let alone = grid.table_bytes();
    grid.build_hierarchy(&NavProfile::default().block([7])).unwrap();
    let shared = grid.table_bytes();
    assert!(shared - alone < alone / 4, "{alone} and then {shared}");
    grid.set((50, 50), NavTile::cost(77));
    grid.build_tables();
    assert!((shared..shared + 50_000).contains(&grid.table_bytes()));
}

#[test]
fn tables_stay_under_their_cap_and_still_help() {
    let mut grid = terrain(240, 3);
    let trips = trips(&grid, 240, 40);
    let effort = |grid: &NavGrid| -> u32 {
        trips.iter().map(|trip| grid.find_path(trip.0, trip.1).unwrap().nodes_expanded()).sum()
    };
    let before = effort(&grid);
    grid.set_table_limit(1_500_000);
    grid.build_tables();
    assert!((1_000_000..=1_500_000).contains(&grid.table_bytes()));
    assert!(effort(&grid) * 4 < before * 3);
}

#[test]
fn paths_on_squares_turn_no_more_than_those_of_plain_a_star() {
    for (seed, moves) in (0..).zip([Moves::Eight, Moves::Four]) {
        let mut grid = terrain(200, seed).with_moves(moves);
        let trips = trips(&grid, 200, 60);
        let turns = |grid: &NavGrid, algorithm| -> usize {
            let find =
                |&(start, goal)| grid.find_path(start, PathRequest::to(goal).algorithm(algorithm));
            trips.iter().map(|trip: &(IVec2, IVec2)| find(trip).unwrap().waypoints().len()).sum()
        };
        let plain = turns(&grid, Algorithm::AStar);
        for _ in 0..2 {
            for algorithm in [Algorithm::Hierarchical, Algorithm::Field] {
                let ours = turns(&grid, algorithm);
                assert!(ours <= plain, "{algorithm:?} with {moves:?}: {ours} against {plain}");
            }
            grid.build_tables();
        }
    }
    let open = NavGrid::new(200, 200).unwrap();
    assert_eq!(open.find_path((3, 5), by_blocks((190, 77))).unwrap().waypoints().len(), 3);
}

#[test]
fn paths_on_open_hexes_keep_within_one_hex_of_the_straight_line() {
    let (hexes, pitch) = (TilemapType::Hexagon(HexCoordSystem::RowOdd), Vec2::new(1.0, 1.1547));
    let mut grid = NavGrid::new(120, 120).unwrap().with_layout(hexes, pitch, Vec2::ZERO).unwrap();
    for _ in 0..2 {
        for (start, goal) in trips(&grid, 120, 40) {
            let (from, to) = (grid.center(start), grid.center(goal));
            for algorithm in
                [Algorithm::Auto, Algorithm::Hierarchical, Algorithm::Field, Algorithm::AStar]
            {
                let path =
                    grid.find_path(start, PathRequest::to(goal).algorithm(algorithm)).unwrap();
                let aside =
                    |cell| (grid.center(cell) - from).perp_dot((to - from).normalize_or_zero());
                // The rows at the map's sides are ragged, and may force a path off the line.
                let is_inland = |end: IVec2| (1..119).contains(&end.x);
                let furthest = path.cells().map(|cell| aside(cell).abs()).fold(0.0, f32::max);
                assert!(
                    furthest <= 1.0 || !(is_inland(start) && is_inland(goal)),
                    "{algorithm:?}: {path:?}"
                );
            }
        }
        grid.build_tables();
    }
}

#[test]
fn jumps_that_are_asked_for_by_name_get_their_landmarks_on_terrain() {
    let mut grid = terrain(150, 3);
    grid.build_tables();
    let trips = trips(&grid, 150, 20);
    let expanded = |grid: &NavGrid| -> u32 {
        let each = trips.iter().map(|&(start, goal)| {
            let path = grid.find_path(start, PathRequest::to(goal).algorithm(Algorithm::JumpPoint));
            assert_cost(&path, grid.find_path(start, goal).unwrap().cost().into());
            path.unwrap().nodes_expanded()
        });
        each.sum()
    };
    let before = expanded(&grid);
    grid.build_tables();
    assert!(expanded(&grid) < before / 2);
}

#[test]
fn a_link_is_used_as_soon_as_an_end_that_was_shut_or_unloaded_opens() {
    for seed in seeds(48) {
        let rng = &mut Rng::with_seed(seed);
        let mut grid =
            if seed % 2 == 0 { NavGrid::new(150, 150).unwrap() } else { terrain(150, seed) };
        let ends = [IVec2::splat(20), IVec2::splat(130)];
        let ends = ends.map(|end| end + IVec2::new(rng.i32(-9..9), rng.i32(-9..9)));
        let around = |end: IVec2, reach: i32| {
            let square = (-reach..=reach).flat_map(move |y| (-reach..=reach).map(move |x| (x, y)));
            square.map(move |by| NavCell::from(end + IVec2::from(by)))
        };
        let fill = |grid: &mut NavGrid, end, reach, tile: NavTile| {
            grid.set_many(around(end, reach).map(|cell| (cell, tile)));
        };
        ends.into_iter().for_each(|end| fill(&mut grid, end, 40, NavTile::cost(1)));
        grid.set_link(ends[0], ends[1], 1).unwrap();
        let (shut, reach) = (ends[rng.usize(..2)], rng.choice([0, 40]).unwrap());
        fill(&mut grid, shut, reach, rng.choice([NavTile::BLOCKED, NavTile::cost(255)]).unwrap());
        let (start, goal) = (ends[0] + IVec2::new(0, 35), ends[1] - IVec2::new(35, 0));
        let mut field = NavField::new([goal], NavProfile::default());
        grid.build_hierarchy(&NavProfile::default()).unwrap();
        field.update(&grid, u64::MAX).unwrap();

        fill(&mut grid, shut, reach, NavTile::cost(1));
        for _ in 0..2 {
            assert_cost(&grid.find_path(start, goal), 71.0);
            assert_cost(&grid.find_path(start, by_blocks(goal)), 71.0);
            field.update(&grid, u64::MAX).unwrap();
            assert_eq!(field.cost(&grid, start), Some(71.0), "seed {seed}");
            grid.build_tables();
        }
    }
}
