//! The grid follows the tilemap.

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_tilenav::prelude::*;
use fastrand::Rng;

use crate::support::{
    churn::{MAP_TYPES, anchored, disturb, fresh_copy},
    game::{BRIDGE, FLOOR, Game, MUD, WALL, rules},
    seeds,
};

const TORCH: u32 = 4;

fn row(game: &mut Game, more: impl Bundle, textures: &[Option<u32>]) -> (Entity, Vec<Entity>) {
    game.tilemap((textures.len() as u32, 1), more, |x, _| textures[x as usize])
}

#[test]
fn tiles_are_followed_as_they_change_move_and_go() {
    let mut game = Game::new();
    let (map, tiles) = row(&mut game, rules(), &[Some(WALL), Some(FLOOR), Some(MUD), None]);
    assert_eq!(game.picture(), "#.4#");
    game.edit::<TilePos>(tiles[0]).x = 1;
    game.edit::<TilePos>(tiles[1]).x = 0;
    assert_eq!(game.picture(), ".#4#");
    game.insert(tiles[0], NavTile::cost(7));
    game.spawn((TilePos::new(3, 0), TileTextureIndex(FLOOR), TilemapId(map)));
    assert_eq!(game.picture(), ".74.");
    game.world_mut().entity_mut(tiles[0]).remove::<NavTile>();
    game.edit::<TileTextureIndex>(tiles[2]).0 = FLOOR;
    game.despawn(tiles[2]);
    assert_eq!(game.picture(), ".##.");
    game.edit::<NavLayer>(map).clone_from(&NavLayer::terrain().cost([WALL], 2));
    assert_eq!(game.picture(), ".2#.");
}

#[test]
fn a_despawned_map_leaves_no_ghost_walls() {
    let mut game = Game::new();
    row(&mut game, rules(), &[Some(FLOOR); 3]);
    let (walls, tiles) = row(&mut game, NavLayer::obstacles(), &[None, Some(FLOOR), None]);
    assert_eq!(game.picture(), ".#.");
    game.despawn(walls);
    assert_eq!(game.picture(), "...");
    row(&mut game, NavLayer::obstacles(), &[Some(FLOOR), None, None]);
    game.despawn(tiles[0]);
    assert_eq!(game.picture(), "#..");
}

#[test]
fn layers_merge_by_their_rules() {
    let mut game = Game::new();
    let parent = game.spawn((rules().cost([BRIDGE], 1), Transform::default()));
    row(&mut game, ChildOf(parent), &[Some(WALL), Some(WALL), Some(MUD), Some(MUD), None]);
    row(
        &mut game,
        (ChildOf(parent), Transform::from_xyz(0.0, 0.0, 1.0)),
        &[Some(BRIDGE), Some(TORCH)],
    );
    row(&mut game, ChildOf(parent), &[None, None, Some(WALL)]);
    row(&mut game, NavLayer::obstacles(), &[None, None, None, None, None, None, Some(TORCH)]);
    assert_eq!(game.picture(), ".##4#.#");
}

#[test]
fn overrides_and_obstacles_outlive_a_respawn() {
    let mut game = Game::new();
    game.grid_mut().set((0, 0), NavTile::cost(5));
    let (map, _) = row(&mut game, rules(), &[Some(WALL), Some(FLOOR), Some(FLOOR), Some(FLOOR)]);
    let crates =
        [0, 1].map(|_| game.spawn((NavObstacle::sized(2, 1), Transform::from_xyz(1.5, 0.0, 0.0))));
    assert_eq!(game.picture(), "5##.");
    game.despawn(map);
    assert_eq!(game.picture(), "");
    row(&mut game, rules(), &[Some(MUD); 4]);
    game.edit::<Transform>(crates[0]).translation.x = 2.5;
    assert_eq!(game.picture(), "5###");
    game.despawn(crates[1]);
    game.grid_mut().reset((0, 0));
    assert_eq!(game.picture(), "44##");
}

#[test]
fn the_projection_equals_the_tilemap_crates() {
    use TilemapAnchor as A;
    let anchors = [
        A::None,
        A::Center,
        A::BottomLeft,
        A::BottomCenter,
        A::BottomRight,
        A::CenterLeft,
        A::CenterRight,
        A::TopLeft,
        A::TopCenter,
        A::TopRight,
        A::Custom(Vec2::new(0.3, -0.2)),
    ];
    let rng = &mut Rng::with_seed(1);
    let (size, pitch, sprite) = (
        TilemapSize::new(7, 6),
        TilemapGridSize::new(30.0, 18.0),
        TilemapTileSize::new(34.0, 40.0),
    );
    for (map_type, anchor) in
        MAP_TYPES.into_iter().flat_map(|map_type| anchors.map(|anchor| (map_type, anchor)))
    {
        let mut pose = || {
            let placed = Transform::from_xyz(rng.f32() * 500.0, rng.f32() * -500.0, 1.0);
            placed.with_rotation(Quat::from_rotation_z(rng.f32() * 6.0)).with_scale(Vec3::new(
                0.5 + rng.f32(),
                -0.5 - rng.f32(),
                1.0,
            ))
        };
        let (outer, inner, moved) = (pose(), pose(), pose());
        let mut game = Game::new();
        let parent = game.spawn(outer);
        let (_, tiles) = game.tilemap(
            (7, 6),
            (rules(), map_type, anchor, pitch, sprite, inner, ChildOf(parent)),
            |_, _| Some(FLOOR),
        );
        game.update();
        game.insert(parent, moved);
        game.update();
        let to_world = |local: Vec2| {
            (moved.compute_affine() * inner.compute_affine())
                .transform_point3(local.extend(0.0))
                .truncate()
        };
        let drawn =
            |tile: TilePos| tile.center_in_world(&size, &pitch, &sprite, &map_type, &anchor);
        for tile in (0..42).map(|index| TilePos::new(index % 7, index / 7)) {
            assert!(
                game.grid().center(tile).distance(to_world(drawn(tile))) < 0.01,
                "{map_type:?} {anchor:?}"
            );
            let near = drawn(tile) + Vec2::new(rng.f32() - 0.5, rng.f32() - 0.5) * 30.0;
            if let Some(under) =
                TilePos::from_world_pos(&near, &size, &pitch, &sprite, &map_type, &anchor)
            {
                assert_eq!(
                    game.grid().cell_at(to_world(near)),
                    Some(under.into()),
                    "{map_type:?} {anchor:?}"
                );
            }
        }
        let agent = game.agent((0, 0), 400.0, PathRequest::to(tiles[41]));
        game.until_arrived(agent);
        assert!(game.point(agent).distance(to_world(drawn(TilePos::new(6, 5)))) < 0.01);
    }
}

#[test]
fn every_hex_system_has_six_neighbours_and_eighteen_within_two() {
    for map_type in &MAP_TYPES[3..] {
        let mut game = Game::new();
        game.tilemap((9, 9), (rules(), *map_type), |_, _| Some(FLOOR));
        game.update();
        for centre in [(4, 4), (3, 5)] {
            let within =
                |steps| game.grid().range(centre, steps, &NavProfile::default(), &[]).unwrap();
            assert_eq!([within(1.0).cells().len(), within(2.0).cells().len()], [7, 19]);
            assert!(
                within(1.0).cells().all(|(cell, _)| game
                    .grid()
                    .center(cell)
                    .distance(game.grid().center(centre))
                    < 1.01)
            );
        }
    }
}

#[test]
fn streaming_chunks_keep_their_coordinates() {
    let mut game = Game::new();
    let rng = &mut Rng::with_seed(2);
    let mut chunks: Vec<(IVec2, Option<Entity>)> =
        (0..49).map(|index| (IVec2::new(index % 7 - 3, index / 7 - 3), None)).collect();
    for round in 0..30 {
        for (at, chunk) in &mut chunks {
            if round > 0 && round != 9 && rng.u8(..4) > 0 {
                continue;
            }
            if let Some(old) = chunk.take() {
                game.despawn(old);
            }
            if round == 0 || (rng.bool() && at.x >= round / 3 - 8) {
                let place = Transform::from_translation((*at * 4).as_vec2().extend(0.0));
                *chunk = Some(
                    game.tilemap((4, 4), (rules(), place), |x, y| {
                        Some(if (x, y) == (1, 2) { MUD } else { FLOOR })
                    })
                    .0,
                );
            }
        }
        game.update();
        assert!(round > 0 || game.grid().is_reachable((-12, -12), (15, 15)));
        for (at, chunk) in &chunks {
            let mud = *at * 4 + IVec2::new(1, 2);
            assert_eq!(
                game.grid().tile(mud).cost,
                if chunk.is_some() { 4 } else { 0 },
                "round {round}"
            );
            assert_eq!(game.grid().center(mud), mud.as_vec2());
        }
    }
}

#[test]
fn the_game_can_choose_the_origin() {
    let mut game = Game::new();
    game.settings().origin = Some(Vec2::ZERO);
    game.tilemap((2, 2), (rules(), Transform::from_xyz(-40.0, 8.0, 0.0)), |_, _| Some(FLOOR));
    game.update();
    assert_eq!(game.grid().cells().next(), Some(NavCell::new(-40, 8)));
}

#[test]
fn each_floor_has_its_own_place_in_the_world() {
    let mut game = Game::new();
    row(&mut game, rules(), &[Some(FLOOR), Some(MUD)]);
    row(
        &mut game,
        (rules(), NavFloor(1), Transform::from_xyz(0.3, 7.5, 1.0)),
        &[Some(WALL), Some(FLOOR)],
    );
    assert_eq!(game.picture(), ".4/---/#.");
    assert_eq!(game.grid().center(NavCell::new(1, 0).on_floor(1)), Vec2::new(1.3, 7.5));
}

#[test]
fn after_any_edits_the_grid_equals_a_fresh_sync() {
    for seed in seeds(27) {
        let (rng, map_type) = (&mut Rng::with_seed(seed), MAP_TYPES[seed as usize % 9]);
        let (mut game, lattice) = anchored(map_type);
        for round in 0..12 {
            for _ in 0..25 {
                disturb(&mut game, rng, (map_type, &lattice));
                game.ticks(rng.usize(..2));
            }
            game.update();
            let fresh = fresh_copy(&mut game);
            let (grid, fresh) = (game.grid(), fresh.grid());
            assert_eq!(
                (grid.cells().next(), grid.to_ascii([])),
                (fresh.cells().next(), fresh.to_ascii([])),
                "seed {seed}, round {round}"
            );
            let cells: Vec<NavCell> = grid.cells().filter(|&cell| grid.is_open(cell)).collect();
            for (start, goal) in (0..8).filter_map(|_| rng.choice(&cells).zip(rng.choice(&cells))) {
                assert_eq!(
                    grid.find_path(*start, *goal).map(|path| path.cost()),
                    fresh.find_path(*start, *goal).map(|path| path.cost())
                );
            }
        }
    }
}

#[test]
fn an_obstacle_follows_when_it_loses_its_parent_or_its_floor() {
    let mut game = Game::on(NavGrid::from_ascii("...\n---\n...").unwrap());
    let cart = game.spawn(game.at((2, 0)));
    let load = game.spawn((NavObstacle::default(), NavFloor(1), ChildOf(cart)));
    game.ticks(2);
    assert_eq!(game.grid().to_ascii([]), "...\n---\n..#\n");
    game.world_mut().entity_mut(load).remove::<(NavFloor, ChildOf)>();
    game.update();
    assert_eq!(game.grid().to_ascii([]), "#..\n---\n...\n");
}

#[test]
fn links_between_the_same_cells_come_and_go_one_by_one() {
    let mut game = Game::on(NavGrid::from_ascii(".#.").unwrap());
    game.grid_mut().set_link((0, 0), (2, 0), 9).unwrap();
    let links = [2, 5].map(|length| game.spawn(NavLink::two_way((0, 0), (2, 0)).length(length)));
    let costs = links.map(|link| {
        game.update();
        game.despawn(link);
        game.grid().find_path((0, 0), (2, 0)).unwrap().cost()
    });
    game.update();
    assert_eq!((costs, game.grid().find_path((0, 0), (2, 0)).unwrap().cost()), ([2.0, 5.0], 9.0));
    assert!(!game.grid().is_reachable((2, 0), (0, 0)));
}

#[test]
fn the_plugins_moves_hold_for_a_grid_that_the_game_inserts() {
    let mut game = Game::with_plugins(TileNavPlugin::default().with_moves(Moves::Four));
    game.insert_resource(NavGrid::new(3, 3).unwrap());
    let asker = game.spawn(PathRequest::between((0, 0), (2, 2)));
    game.update();
    assert_eq!(game.path(asker).cost(), 4.0);
}

#[test]
fn what_the_game_sets_before_the_first_sync_survives_it() {
    for map_type in MAP_TYPES {
        let deck = |game: &mut Game| {
            game.tilemap((5, 5), (rules(), map_type), |_, _| Some(FLOOR));
            game.update();
        };
        let (mut early, mut late) = (Game::new(), Game::new());
        deck(&mut late);
        let edges: Vec<(NavCell, NavCell)> = [NavCell::new(1, 1), NavCell::new(3, 2)]
            .into_iter()
            .flat_map(|from| late.grid().neighbours(from).map(move |to| (from, to)))
            .filter(|&(from, to)| late.grid().clone().set_edge(from, to, NavEdge::Wall).is_ok())
            .collect();
        for game in [&mut early, &mut late] {
            let mut grid = game.grid_mut();
            for &(from, to) in &edges {
                let edge = if from.x == 1 { NavEdge::Wall } else { NavEdge::OneWay };
                grid.set_edge(from, to, edge).unwrap();
            }
            grid.set((0, 4), NavTile::cost(9));
            grid.set_link((4, 4), (1, 1), 3).unwrap();
            game.spawn(NavLink::one_way((1, 1), (4, 0)));
        }
        early.ticks(2);
        deck(&mut early);
        late.update();
        let [early, late] = [early.grid(), late.grid()];
        assert!(!late.is_reachable((0, 0), (3, 2)) && late.is_reachable((3, 2), (0, 0)));
        for (from, to) in late.cells().flat_map(|from| late.cells().map(move |to| (from, to))) {
            let [found, wanted] =
                [early, late].map(|grid| grid.find_path(from, to).map(|it| it.cost()));
            assert_eq!(found, wanted, "{map_type:?}");
        }
    }
}
