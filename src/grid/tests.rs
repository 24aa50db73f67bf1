//! Tests of what the public API does not show: the regions, and each vector width that this CPU has.

use core::cmp::Reverse;
use std::collections::BinaryHeap;

use bevy::{platform::collections::HashMap, prelude::*};
use bevy_ecs_tilemap::map::{HexCoordSystem, TilemapType};
use fastrand::Rng;
use fearless_simd::{Level, Simd};

use crate::{
    geometry::{Moves, NavCell},
    grid::{NavEdge, NavGrid},
    map::{Graph, NavTile, Pages, SIDE},
    search::{Algorithm, Area, Driver, GoalSpec, LEVEL, NavPath, Options, Question, Reach},
};

const SIZE: UVec3 = UVec3::new(70, 50, 2);

fn levels() -> Vec<Level> {
    let widest = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let lesser = [
        widest.as_sse2().map(Simd::level),
        widest.as_sse4_2().map(Simd::level),
        widest.as_avx2().map(Simd::level),
    ];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let lesser = [Some(Level::baseline())];
    lesser.into_iter().flatten().chain([widest]).collect()
}

fn dijkstra(graph: &Graph, start: u32) -> HashMap<u32, u64> {
    let (mut costs, mut open) = (HashMap::new(), BinaryHeap::from([Reverse((0, start))]));
    while let Some(Reverse((cost, node))) = open.pop() {
        if costs.try_insert(node, cost).is_ok() {
            graph.successors(node, |next, length| {
                open.push(Reverse((cost + graph.price(next, length), next)));
            });
        }
    }
    costs
}

/// Plays one seeded game of edits and searches, checks each answer, and returns the paths.
fn play(seed: u64) -> Vec<NavPath> {
    let (rng, mut paths) = (&mut Rng::with_seed(seed), Vec::new());
    let costliest = [1, 8, 40, 255][seed as usize / 4 % 4];
    let tile = |rng: &mut Rng| NavTile::cost(u8::from(rng.u8(..5) > 0) * rng.u8(1..=costliest));
    let cell =
        |rng: &mut Rng| NavCell::at(SIZE.to_array().map(|side| rng.u32(..side) as i32).into());
    let grid = NavGrid::from_fn(SIZE, |_| tile(rng)).unwrap();
    let hexes = TilemapType::Hexagon(HexCoordSystem::RowOdd);
    let mut grid = match seed % 4 {
        0 => grid.with_layout(hexes, Vec2::ONE, Vec2::ZERO).unwrap(),
        1 => grid.with_moves(Moves::Four),
        2 => grid.with_moves(Moves::EightThroughCorners),
        _ => grid,
    };
    for round in 0..4 {
        for _ in 0..3 {
            let (near, far) = (cell(rng), cell(rng));
            grid.set(cell(rng), tile(rng));
            grid.set_link(near, far, rng.choice([1, 30, u16::MAX]).unwrap()).unwrap();
            grid.set_edge(far, NavCell { x: far.x + 1, ..far }, NavEdge::OneWay).unwrap();
        }
        if round % 2 == 1 {
            grid.build_tables();
        }
        let (map, options) =
            (grid.default_map(), Options { algorithm: Algorithm::Hierarchical, ..default() });
        let (graph, start) = (&map.graph, map.graph.tiling.pos(cell(rng)));
        let truth = graph.open_node(start).map_or_default(|node| dijkstra(graph, node));
        for goal in [(); 8].map(|()| graph.tiling.pos(cell(rng))) {
            let areas = [Area { pos: goal, size: UVec2::ONE, index: 0 }].into();
            let question =
                Question { start, spec: &GoalSpec { areas, reach: Reach::At }, options: &options };
            let path = Driver::default().run(map, question, &mut default(), u64::MAX).unwrap().ok();
            let best = graph.open_node(goal).and_then(|node| truth.get(&node).copied());
            assert_eq!(path.as_ref().map(|path| path.last().cost), best, "seed {seed}");
            paths.extend(path);
        }
    }
    paths
}

#[test]
fn every_vector_width_gives_the_same_cheapest_paths() {
    let mut found = 0;
    for seed in 0..16 {
        let played = levels().into_iter().map(|level| {
            LEVEL.set(Some(level));
            play(seed)
        });
        let played: Vec<_> = played.collect();
        assert!(played.iter().all(|paths| *paths == played[0]), "seed {seed}");
        found += played[0].len();
    }
    assert!(found > 150, "only {found} paths");
}

fn assert_matches_flood(grid: &NavGrid) {
    let (graph, regions) = (&grid.default_map().graph, &grid.default_map().regions);
    let (mut flooded, mut firsts) = (HashMap::new(), HashMap::new());
    let nodes = graph.pages.iter().flat_map(Pages::nodes_of);
    for first in nodes.filter(|&node| graph.is_open(node)) {
        let mut stack = vec![first];
        while let Some(node) = stack.pop() {
            if flooded.try_insert(node, first).is_ok() {
                graph.successors(node, |next, _| stack.push(next));
            }
        }
        assert_eq!(*firsts.entry(regions.of(graph, first)).or_insert(first), flooded[&first]);
    }
}

#[test]
fn regions_equal_a_flood_when_new_and_after_each_edit() {
    for (seed, moves) in (0..).zip([Moves::Four, Moves::Eight, Moves::EightThroughCorners]) {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let walls = if moves == Moves::EightThroughCorners { 58 } else { 40 };
        let mut tile = || NavTile::cost((rng.u8(..100) >= walls).into());
        // It spans several pages, and ends in the middle of one.
        let size = UVec3::new(68, 50, 1);
        let mut grid = NavGrid::from_fn(size, |_| tile()).unwrap().with_moves(moves);
        assert_matches_flood(&grid);
        for cell in (0..50).flat_map(|y| [SIDE - 1, SIDE, y].map(|x| (x, y))) {
            grid.set(cell, tile());
            assert_matches_flood(&grid);
        }
    }
}
