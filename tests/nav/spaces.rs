//! Several grids at once.

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_tilenav::prelude::*;

use crate::{
    requests::rough,
    support::{
        game::{FLOOR, Game, WALL, rules},
        sketch,
    },
};

fn space(game: &mut Game, grid: NavGrid) -> Entity {
    game.spawn((NavSpace(grid), Transform::default()))
}

fn picture(game: &Game, space: Entity) -> String {
    game.get::<NavSpace>(space).unwrap().to_ascii([]).trim().replace('\n', "/")
}

#[test]
fn a_hex_battle_runs_beside_a_square_overworld() {
    let mut game = Game::new();
    game.tilemap((5, 1), rules(), |_, _| Some(FLOOR));
    let hexes = (TilemapType::Hexagon(HexCoordSystem::RowOdd), TilemapGridSize::new(7.0, 8.0));
    let (battle, tiles) =
        game.tilemap((3, 3), (rules(), hexes, NavSpace::default()), |_, _| Some(FLOOR));
    let walker = game.spawn((NavAgent::new(4.0), PathRequest::to((4, 0))));
    let fighter = game.spawn((NavAgent::new(20.0), PathRequest::to((2, 2))));
    game.insert(fighter, ChildOf(battle));
    game.update();
    game.insert(tiles[4], TileTextureIndex(WALL));
    assert_eq!(
        (game.picture().as_str(), picture(&game, battle).as_str()),
        (".....", ".../.#./...")
    );
    game.until_arrived(fighter);
    game.until_arrived(walker);
    assert_eq!(
        [game.point(walker), game.point(fighter)],
        [Vec2::new(4.0, 0.0), Vec2::new(14.0, 12.0)]
    );
}

#[test]
fn obstacles_links_and_fields_belong_to_their_space_and_move_with_their_entity() {
    let mut game = Game::on(NavGrid::new(5, 1).unwrap());
    let other = space(&mut game, NavGrid::new(5, 1).unwrap());
    let obstacle = game.spawn((NavObstacle::default(), game.at((2, 0)), InNavSpace(other)));
    let link = game.spawn((NavLink::one_way((0, 0), (4, 0)), InNavSpace(other)));
    let field = game.spawn((NavField::new([(4, 0)], default()), InNavSpace(other)));
    assert_eq!((game.picture().as_str(), picture(&game, other).as_str()), (".....", "..#.."));
    let grid = game.get::<NavSpace>(other).unwrap();
    assert_eq!(game.get::<NavField>(field).unwrap().cost(grid, (0, 0)), Some(1.0));
    assert_eq!((game.grid().links().count(), grid.links().count()), (0, 1));
    for entity in [obstacle, link] {
        game.world_mut().entity_mut(entity).remove::<InNavSpace>();
    }
    assert_eq!((game.picture().as_str(), picture(&game, other).as_str()), ("..#..", "....."));
    assert_eq!(
        (game.grid().links().count(), game.get::<NavSpace>(other).unwrap().links().count()),
        (1, 0)
    );
}

#[test]
fn a_tilemap_can_change_spaces_and_a_space_its_grid() {
    let mut game = Game::new();
    let other = space(&mut game, NavGrid::default());
    let (map, _) = game.tilemap((3, 1), rules(), |x, _| Some(x % 2));
    game.spawn((NavObstacle::default(), ChildOf(map)));
    assert_eq!(game.picture(), "##.");
    game.insert(map, ChildOf(other));
    assert_eq!((game.picture().as_str(), picture(&game, other).as_str()), ("", "##."));
    game.insert(other, NavSpace(NavGrid::default().with_moves(Moves::Four)));
    game.update();
    assert_eq!(picture(&game, other), "##.");
}

#[test]
fn solids_and_separated_agents_of_two_matches_do_not_meet() {
    let mut game = Game::new();
    let units = [0, 6].map(|from| {
        let arena = ChildOf(space(&mut game, NavGrid::new(7, 1).unwrap()));
        let place = (Transform::from_xyz(from as f32, 0.0, 0.0), NavAgent::new(8.0), arena.clone());
        let idle = game.spawn((NavAgent::new(8.0), NavSeparation::new(0.4), arena));
        (game.spawn((place, NavSolid::default(), PathRequest::to((6 - from, 0)))), idle)
    });
    game.ticks(7);
    assert_eq!(
        units.map(|(solid, idle)| [game.point(solid).x, game.point(idle).x]),
        [[6.0, 0.0], [0.0, 0.0]]
    );
}

#[test]
fn an_agent_that_changes_spaces_walks_the_new_map() {
    for solid in [false, true] {
        let mut game = Game::on(NavGrid::new(6, 2).unwrap());
        let other = space(&mut game, sketch("....../...#..").0);
        let agent = game.agent((0, 0), 2.0, PathRequest::to((5, 0)));
        if solid {
            game.insert(agent, NavSolid::default());
        }
        game.ticks(2);
        game.insert(agent, InNavSpace(other));
        game.until(99, |game| {
            assert_ne!(game.cell(agent), NavCell::new(3, 0));
            game.status(agent) == NavStatus::Arrived
        });
    }
}

#[test]
fn spaces_share_the_budget_equally_and_one_may_have_it_all() {
    let mut game = Game::on(rough(60));
    game.grid_mut().set_table_limit(0);
    let other = space(&mut game, rough(60));
    let ask = || PathRequest::between((0, 0), (59, 59)).algorithm(Algorithm::AStar);
    let answered = |game: &Game, askers: &[Entity]| {
        askers.iter().filter(|&&asker| game.status(asker) == NavStatus::Ready).count()
    };
    let first: Vec<Entity> = (0..900).map(|_| game.spawn(ask())).collect();
    game.ticks(4);
    let alone = answered(&game, &first);
    let second: Vec<Entity> = (0..900).map(|_| game.spawn((ask(), InNavSpace(other)))).collect();
    game.ticks(8);
    for shared in [answered(&game, &first) - alone, answered(&game, &second)] {
        assert!(alone > 20 && shared.abs_diff(alone) <= alone / 4, "{shared} beside {alone}");
    }
}

#[test]
fn no_request_is_left_waiting_for_a_space_that_is_not_there() {
    let mut game = Game::on(NavGrid::new(3, 1).unwrap());
    let named = game.spawn(());
    let agent = game.agent((0, 0), 8.0, (PathRequest::to((2, 0)), InNavSpace(named)));
    game.ticks(2);
    assert_eq!(game.status(agent), NavStatus::Failed(PathError::NoSpace));
    game.insert(named, NavSpace(NavGrid::new(3, 1).unwrap()));
    game.until_arrived(agent);

    let empty = space(&mut game, NavGrid::default());
    let asker = game.spawn((PathRequest::between((0, 0), (2, 0)), InNavSpace(empty)));
    game.ticks(2);
    game.despawn(empty);
    game.update();
    assert_eq!(game.status(asker), NavStatus::Ready);
}

#[test]
fn a_tile_position_is_on_the_floor_of_the_agent() {
    let mut game = Game::on(NavGrid::from_ascii("...\n---\n...").unwrap());
    let agent = game.agent((0, 0), 8.0, (NavFloor(1), PathRequest::to(TilePos::new(2, 0))));
    game.until_arrived(agent);
    assert_eq!(game.cell(agent), NavCell::new(2, 0).on_floor(1));
}
