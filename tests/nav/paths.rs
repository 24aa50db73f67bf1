//! Small cases that pathfinders get wrong.

use std::f64::consts::SQRT_2;

use bevy::prelude::*;
use bevy_ecs_tilemap::map::{HexCoordSystem, TilemapType};
use bevy_tilenav::{GridError, NavSearch, prelude::*};

use crate::support::{EXACT, assert_cost, sketch};

#[test]
fn known_maps_have_their_known_costs() {
    let cases = [
        ("S..../.###./...#./.#.#./....G", Moves::Four, 8.0),
        ("S...../.##.#./....#./.####./.....G", Moves::Eight, 9.0),
        ("S...../.##.#./....#./.####./.....G", Moves::EightThroughCorners, 7.0 + SQRT_2),
        ("...../.###./S999G", Moves::Eight, 8.0),
        ("S9G/...", Moves::Eight, 2.0 * SQRT_2),
        ("S9G/...", Moves::Four, 4.0),
        ("S#/#G", Moves::EightThroughCorners, SQRT_2),
        ("S./#G", Moves::Eight, 2.0),
    ];
    for (rows, moves, cost) in cases {
        let (mut grid, start, goal) = sketch(rows);
        grid.set_moves(moves);
        grid.build_tables();
        for algorithm in EXACT {
            assert_cost(&grid.find_path(start, PathRequest::to(goal).algorithm(algorithm)), cost);
        }
    }
}

#[test]
fn nothing_leaks_between_two_walls() {
    let (grid, start, goal) = sketch("S#/#G");
    assert_eq!(grid.find_path(start, goal), Err(PathError::Unreachable));
    assert_eq!(
        grid.with_moves(Moves::EightPastCorners).find_path(start, goal),
        Err(PathError::Unreachable)
    );
    let (grid, start, goal) = sketch("S./#G");
    assert_eq!(
        grid.find_path(start, PathRequest::to(goal).smoothed()).unwrap().waypoints().len(),
        3
    );
}

#[test]
fn a_diagonal_thread_crosses_every_chunk_corner() {
    for flipped in [false, true] {
        let on_thread = |cell: NavCell| cell.y == if flipped { 61 - cell.x } else { cell.x };
        let grid =
            NavGrid::from_fn(UVec3::new(62, 62, 1), |cell| NavTile::cost(on_thread(cell).into()));
        let mut grid = grid.unwrap().with_moves(Moves::EightThroughCorners);
        let [start, goal] = if flipped { [(0, 61), (61, 0)] } else { [(0, 0), (61, 61)] };
        for algorithm in EXACT.into_iter().chain([Algorithm::Hierarchical]) {
            assert_cost(
                &grid.find_path(start, PathRequest::to(goal).algorithm(algorithm)),
                61.0 * SQRT_2,
            );
            grid.build_tables();
        }
    }
}

#[test]
fn a_straight_line_stays_straight() {
    let mut grid = NavGrid::new(90, 9).unwrap();
    grid.build_tables();
    for algorithm in EXACT {
        for (start, goal) in [((2, 4), (87, 4)), ((87, 4), (2, 4))] {
            let path = grid.find_path(start, PathRequest::to(goal).algorithm(algorithm)).unwrap();
            assert_eq!(
                path.waypoints().collect::<Vec<_>>(),
                [start.into(), goal.into()],
                "{algorithm:?}"
            );
        }
    }
}

#[test]
fn every_cell_of_a_thin_or_tiny_map_is_reachable() {
    for (width, height) in [(20, 20), (1, 70), (70, 1), (1, 1)] {
        let grid = NavGrid::new(width, height).unwrap();
        assert!(
            grid.cells()
                .all(|cell| grid.find_path((0, 0), cell).is_ok_and(|path| path.end() == cell))
        );
        assert_cost(&grid.find_path((0, 0), (0, 0)), 0.0);
    }
}

#[test]
fn a_walled_in_goal_fails_with_no_node_expanded() {
    let mut grid = NavGrid::new(250, 250).unwrap();
    grid.set_many(
        grid.neighbours((200, 200)).map(|cell| (cell, NavTile::BLOCKED)).collect::<Vec<_>>(),
    );
    // Until the regions are labelled, the search itself must find out, in the goal's own block.
    assert_eq!(
        NavSearch::new((0, 0), (200, 200)).step(&grid, 64),
        Some(&Err(PathError::Unreachable))
    );
    grid.build_tables();
    let mut search = NavSearch::new((0, 0), (200, 200));
    assert_eq!(search.step(&grid, 0), Some(&Err(PathError::Unreachable)));
    assert_eq!(search.nodes(&grid).count(), 0);
}

#[test]
fn each_failure_has_its_own_error() {
    let (grid, ..) = sketch("..9.#");
    let (wall, outside) = (NavCell::new(4, 0), NavCell::new(9, 0));
    assert_eq!(
        grid.find_path((0, 0), PathRequest::to((3, 0)).max_cost(10.5)),
        Err(PathError::TooCostly)
    );
    assert_cost(&grid.find_path((0, 0), PathRequest::to((3, 0)).max_cost(11.0)), 11.0);
    assert_cost(&grid.find_path((0, 0), PathRequest::to((3, 0)).max_cost(5.0).or_closest()), 1.0);
    assert_eq!(grid.find_path((0, 0), wall), Err(PathError::GoalBlocked(wall)));
    assert_eq!(grid.find_path((0, 0), outside), Err(PathError::GoalOutside(outside)));
    assert_eq!(grid.find_path(wall, (0, 0)), Err(PathError::StartBlocked(wall)));
    assert_eq!(grid.find_path(outside, (0, 0)), Err(PathError::StartOutside(outside)));
}

#[test]
fn an_any_angle_body_clears_the_wall() {
    let (grid, start, goal) = sketch("S..../.#..G");
    let to = PathRequest::to(goal).radius(0.4);
    for request in [to.clone().smoothed(), to.algorithm(Algorithm::ThetaStar)] {
        let points: Vec<Vec2> = grid.find_path(start, request).unwrap().points(&grid).collect();
        let samples = points
            .windows(2)
            .flat_map(|leg| (0..=100).map(|step| leg[0].lerp(leg[1], step as f32 / 100.0)));
        let clearance = samples
            .map(|point| ((point - Vec2::X).abs() - 0.5).max(Vec2::ZERO).length())
            .fold(f32::MAX, f32::min);
        assert!(clearance >= 0.4, "{points:?}");
    }
}

#[test]
fn any_angle_paths_cross_open_ground_in_one_line() {
    for map_type in [TilemapType::Square, TilemapType::Hexagon(HexCoordSystem::RowOdd)] {
        let grid =
            NavGrid::new(40, 40).unwrap().with_layout(map_type, Vec2::ONE, Vec2::ZERO).unwrap();
        let to = PathRequest::to((37, 13));
        for request in [to.clone().smoothed(), to.algorithm(Algorithm::ThetaStar)] {
            assert_eq!(grid.find_path((2, 2), request).unwrap().waypoints().len(), 2);
        }
    }
}

#[test]
fn a_result_says_which_algorithm_ran() {
    let (mut grid, start, goal) = sketch("S.#../..#../....G");
    let ran = |grid: &NavGrid, algorithm| {
        grid.find_path(start, PathRequest::to(goal).algorithm(algorithm)).unwrap().algorithm()
    };
    assert_eq!(ran(&grid, Algorithm::Hierarchical), Algorithm::Hierarchical);
    assert_eq!(ran(&grid, Algorithm::JumpPoint), Algorithm::AStar);
    grid.build_tables();
    assert_eq!(ran(&grid, Algorithm::JumpPoint), Algorithm::JumpPoint);
    assert!(
        !grid
            .find_path(start, PathRequest::to(goal).heuristic(Heuristic::Manhattan))
            .unwrap()
            .is_optimal()
    );
}

#[test]
fn tables_are_built_only_when_earned_and_stay_under_their_cap() {
    let mut grid = NavGrid::from_fn(UVec3::new(96, 96, 1), |cell| {
        NavTile::cost((cell.x != 48 || cell.y == 0).into())
    })
    .unwrap();
    let effort = |grid: &NavGrid| grid.find_path((0, 95), (95, 95)).unwrap().nodes_expanded();
    assert_eq!((grid.upkeep(1 << 20), grid.table_bytes()), (0, 0));
    let untabled = effort(&grid.clone());
    let plain = PathRequest::to((95, 95)).algorithm(Algorithm::AStar);
    let before = grid.clone().find_path((0, 95), plain).unwrap().nodes_expanded();
    for _ in 0..20 {
        effort(&grid);
        grid.upkeep(10_000);
    }
    assert!(effort(&grid) * 20 < before && grid.table_bytes() > 0);
    assert!(effort(&grid) < untabled, "{} against {untabled}", effort(&grid));
    grid.set_table_limit(300_000);
    grid.build_tables();
    assert!((90_000..=300_000).contains(&grid.table_bytes()));
}

#[test]
fn ascii_reads_as_people_save_it_and_names_a_bad_line() {
    let clean = "#.3\n..#\n---\n...\n9..\n";
    let messy = format!("\u{feff}{}\r\n\r\n", clean.replace('\n', " \r\n"));
    assert_eq!(NavGrid::from_ascii(&messy).unwrap().to_ascii([]), clean);
    for (text, bad_line) in [("", 1), ("..\n.", 2), ("..\n\n.é", 3), (".\n---\n.\n.", 4)] {
        assert!(
            matches!(NavGrid::from_ascii(text), Err(GridError::Text { line, .. }) if line == bad_line),
            "{text:?}"
        );
    }
}

#[test]
fn the_closest_cell_within_a_cost_limit_is_toward_a_distant_goal() {
    let grid = NavGrid::new(101, 9).unwrap();
    let path = grid.find_path((0, 4), PathRequest::to((100, 4)).max_cost(10.0).or_closest());
    assert_eq!(path.unwrap().end(), NavCell::new(10, 4));
}

#[test]
fn sight_on_hexagons_stops_at_a_thin_wall_on_any_side() {
    let hex = TilemapType::Hexagon(HexCoordSystem::Row);
    let open = NavGrid::new(5, 5).unwrap().with_layout(hex, Vec2::ONE, Vec2::ZERO).unwrap();
    for beside in open.neighbours((2, 2)) {
        let mut grid = open.clone();
        grid.set_edge((2, 2), beside, NavEdge::Wall).unwrap();
        assert!(!grid.line_of_sight((2, 2), beside, &NavProfile::default()));
    }
}
