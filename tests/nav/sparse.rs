//! Worlds of any shape: maps far apart, thin maps, streaming, and maps that are refused.

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_tilenav::prelude::*;

use crate::support::{
    assert_cost,
    game::{FLOOR, Game, MUD, WALL, rules},
};

fn chunk(game: &mut Game, corner: IVec2) -> Vec<Entity> {
    let texture = |x: u32, y: u32| match (x / 3 + y / 5) % 4 {
        _ if x % 8 == 4 && (2..7).contains(&(y % 8)) => Some(WALL),
        0 => Some(MUD),
        _ => Some(FLOOR),
    };
    let place = Transform::from_translation(corner.as_vec2().extend(0.0));
    let (map, mut tiles) = game.tilemap((40, 40), (rules(), place), texture);
    tiles.push(map);
    tiles
}

fn anchored() -> Game {
    let mut game = Game::new();
    game.settings().origin = Some(Vec2::ZERO);
    game
}

#[test]
fn maps_a_million_cells_apart_are_one_grid_that_can_be_searched_and_saved() {
    let (mut game, far) = (anchored(), IVec2::new(1_000_000, -900_000));
    chunk(&mut game, IVec2::ZERO);
    chunk(&mut game, far);
    game.update();
    game.grid_mut().set_link((39, 39), far, 7).unwrap();
    game.grid_mut().set(far + 9, NavTile::cost(9));
    game.grid_mut().build_tables();
    assert!(game.grid().table_bytes() < 1 << 20 && game.grid().to_ascii([]).contains("too far"));
    let loaded: NavGrid = postcard::from_bytes(&postcard::to_vec(game.grid()).unwrap()).unwrap();
    let best = loaded.find_path((0, 0), PathRequest::to(far + 39).algorithm(Algorithm::Dijkstra));
    for grid in [game.grid(), &loaded] {
        assert_cost(&grid.find_path((0, 0), far + 39), best.as_ref().unwrap().cost().into());
        assert_eq!(grid.find_path((0, 0), far / 2), Err(PathError::GoalBlocked((far / 2).into())));
        let nearest = grid.nearest_open(far + IVec2::new(-5000, 5000), u32::MAX, &default());
        assert_eq!(nearest, Some((far + IVec2::new(0, 39)).into()));
    }
    for cell in (0..1600).map(|index| far + IVec2::new(index % 40, index / 40)) {
        assert_eq!(loaded.tile(cell), game.grid().tile(cell));
    }
}

#[test]
fn a_long_thin_hex_map_fits_and_is_crossed() {
    let hexes = TilemapType::Hexagon(HexCoordSystem::RowOdd);
    let grid = NavGrid::new(8, 30_000).unwrap().with_layout(hexes, Vec2::ONE, Vec2::ZERO).unwrap();
    assert_cost(&grid.find_path((3, 0), (3, 29_999)), 29_999.0);
}

#[test]
fn streaming_far_away_keeps_the_tables_and_the_paths_at_home_and_frees_what_has_gone() {
    let mut game = anchored();
    for corner in [(0, 0), (40, 0), (0, 40), (40, 40)] {
        chunk(&mut game, corner.into());
    }
    let agent = game.agent((0, 0), 0.0, PathRequest::to((79, 79)));
    game.update();
    game.grid_mut().build_tables();
    let (bytes, path) = (game.grid().table_bytes(), game.path(agent).clone());
    let mut loaded = std::collections::VecDeque::new();
    for step in 0..60 {
        let corner = IVec2::splat(200 + 120 * step);
        loaded.push_back(chunk(&mut game, corner));
        if loaded.len() > 2 {
            loaded.pop_front().into_iter().flatten().for_each(|entity| game.despawn(entity));
        }
        let asker = game.spawn(PathRequest::between(corner, corner + 39));
        game.until(3, |game| game.status(asker) == NavStatus::Ready);
        let best =
            game.grid().find_path(corner, PathRequest::to(corner + 39).algorithm(Algorithm::AStar));
        assert_cost(&best, game.path(asker).cost().into());
        assert!((bytes * 3 / 4..bytes * 4).contains(&game.grid().table_bytes()), "step {step}");
        assert_eq!((game.status(agent), game.path(agent).cost()), (NavStatus::Ready, path.cost()));
    }
}

#[test]
fn a_map_that_is_refused_fails_its_requests_with_the_cause_until_it_is_mended() {
    let mut game = anchored();
    let (map, _) = game.tilemap((1, 1), rules(), |_, _| Some(FLOOR));
    game.insert(map, TilemapSize::new(9000, 9000));
    let asker = game.spawn(PathRequest::between((0, 0), (0, 0)).keep_updated());
    game.ticks(2);
    assert_eq!(game.status(asker), NavStatus::Failed(PathError::MapTooLarge));
    game.insert(map, TilemapSize::new(9, 9));
    game.until(40, |game| game.status(asker) == NavStatus::Ready);

    chunk(&mut game, IVec2::X * 20_000_000);
    game.update();
    assert_eq!(game.grid().find_path((0, 0), (20_000_000, 0)), Err(PathError::MapTooFar));
}
