//! Goals, kinds of unit, edges, links and floors.

use bevy::prelude::*;
use bevy_tilenav::prelude::*;

use crate::support::{assert_cost, game::Game, sketch};

const DOOR: u8 = 7;

#[test]
fn closest_ends_before_the_wall() {
    let (grid, start, goal) = sketch("S..#G");
    let path = grid.find_path(start, PathRequest::to(goal).or_closest()).unwrap();
    assert_eq!((path.end(), path.is_partial()), (NavCell::new(2, 0), true));
}

#[test]
fn adjacent_ends_beside_a_wall_but_not_across_a_thin_one() {
    let (grid, start, _) = sketch("S..../...../..#../.....");
    let (mut grid, beside) = (grid.with_moves(Moves::Four), PathRequest::to((2, 1)).adjacent());
    assert_cost(&grid.find_path(start, beside.clone()), 3.0);
    assert_cost(&grid.find_path((3, 1), beside.clone()), 0.0);
    grid.set_edge((3, 1), (2, 1), NavEdge::Wall).unwrap();
    assert_cost(&grid.find_path((3, 1), beside), 2.0);
}

#[test]
fn the_nearest_goal_is_nearest_by_cost() {
    let (grid, start, _) = sketch("S#./.#./.#./...");
    let found =
        grid.with_moves(Moves::Four).find_path(start, PathRequest::to_nearest([(2, 3), (0, 0)]));
    assert_cost(&found, 3.0);
    assert_eq!(found.unwrap().goal_index(), 1);
}

#[test]
fn a_cornered_unit_flees_as_far_as_it_can() {
    let (grid, start, threat) = sketch("G.S..#.....");
    let flee = PathRequest::away_from([threat], 8);
    assert_eq!(grid.find_path(start, flee.clone()), Err(PathError::Unreachable));
    assert_eq!(grid.find_path(start, flee.or_closest()).unwrap().end(), NavCell::new(4, 0));
}

#[test]
fn a_range_stops_at_its_budget() {
    let (grid, start, _) = sketch("S.3.");
    let range = grid.range(start, 4.0, &NavProfile::default(), &[]).unwrap();
    assert_eq!(
        range.cells().map(|(cell, cost)| (cell.x, cost)).collect::<Vec<_>>(),
        [(0, 0.0), (1, 1.0), (2, 4.0)]
    );
}

#[test]
fn only_the_key_holder_passes_a_locked_door() {
    let (mut grid, start, goal) = sketch("S...G");
    grid.set((2, 0), NavTile::BLOCKED.of_kind(DOOR));
    let mut game = Game::on(grid);
    let (holder, other) =
        (game.agent(start, 8.0, NavProfile::default().cost([DOOR], 1)), game.agent(start, 8.0, ()));
    game.insert(holder, PathRequest::to(goal));
    game.insert(other, PathRequest::to(goal));
    game.until_arrived(holder);
    assert_eq!(game.status(other), NavStatus::Failed(PathError::Unreachable));
    game.insert(other, NavProfile::default().cost([DOOR], 1));
    game.until_arrived(other);
}

#[test]
fn a_big_unit_takes_the_wide_gap_and_measures_between_footprints() {
    let (grid, start, goal) = sketch("......./......./...#.../......./S..#.G.");
    let ogre = NavProfile::default().size(2);
    assert!(
        grid.find_path(start, PathRequest::to(goal).profile(ogre.clone()))
            .unwrap()
            .cells()
            .any(|cell| cell.y == 3)
    );
    let open = NavGrid::new(12, 2).unwrap();
    assert_cost(
        &open.find_path((0, 0), PathRequest::to((6, 0)).adjacent().profile(ogre.clone())),
        4.0,
    );
    assert_cost(
        &open.find_path(
            (10, 0),
            PathRequest::to((2, 0)).footprint(3, 2).adjacent().profile(ogre.clone()),
        ),
        5.0,
    );

    let mut game = Game::on(grid);
    let agent = game.spawn((
        Transform::from_xyz(0.5, 0.5, 0.0),
        NavAgent::new(3.0),
        ogre,
        PathRequest::to(goal),
    ));
    game.until_arrived(agent);
    assert_eq!(game.point(agent), Vec2::new(5.5, 0.5));
}

#[test]
fn a_ledge_works_one_way() {
    let (mut grid, top, bottom) = sketch("S/./G");
    grid.set_edge(top, (0, 1), NavEdge::OneWay).unwrap();
    assert!(grid.is_reachable(top, bottom) && !grid.is_reachable(bottom, top));
    assert_cost(&grid.find_path(top, bottom), 2.0);
    assert_eq!(grid.find_path(bottom, top), Err(PathError::Unreachable));
}

#[test]
fn would_block_sees_a_sealed_diagonal_and_changes_nothing() {
    let (grid, start, goal) = sketch("S.#/.../#.G");
    let before = grid.to_ascii([]);
    assert!(grid.would_block([(1, 1)], start, goal) && grid.would_block([start], start, goal));
    assert!(!grid.would_block([(1, 2)], start, goal));
    assert_eq!(grid.to_ascii([]), before);
}

#[test]
fn sight_stops_at_walls_and_thin_walls() {
    let (mut grid, start, goal) = sketch("....G/..#../S....");
    let plain = &NavProfile::default();
    assert!(!grid.line_of_sight(start, goal, plain));
    assert!(grid.line_of_sight((0, 1), (2, 1), plain) && grid.line_of_sight(start, (4, 0), plain));
    grid.set_edge((1, 0), (2, 0), NavEdge::Wall).unwrap();
    assert!(!grid.line_of_sight((4, 0), start, plain));
}

#[test]
fn the_nearest_open_cell_is_found_within_its_limit() {
    let (grid, ..) = sketch("###.##.");
    let nearest =
        |x, within| grid.nearest_open((x, 0), within, &NavProfile::default()).map(|cell| cell.x);
    assert_eq!(
        [nearest(0, 9), nearest(0, 2), nearest(5, 9), nearest(3, 0), nearest(900, u32::MAX)],
        [Some(3), None, Some(6), Some(3), Some(6)]
    );
}

#[test]
fn an_agent_waits_at_the_stairs_and_changes_floor() {
    for solid in [false, true] {
        let mut game = Game::on(NavGrid::from_ascii("...\n---\n...").unwrap());
        let (foot, goal) = (NavCell::new(2, 0), NavCell::new(0, 0).on_floor(1));
        let stairs = game.spawn(NavLink::two_way(foot, foot.on_floor(1)).length(3));
        let agent = game.spawn((NavAgent::new(8.0).waiting_at_links(), PathRequest::to(goal)));
        if solid {
            game.insert(agent, NavSolid::default());
        }
        game.ticks(20);
        assert_eq!((game.cell(agent), game.log().found[0].cost), (foot, 7.0));
        game.edit::<NavAgent>(agent).resume();
        game.until_arrived(agent);
        assert_eq!(game.cell(agent), goal);
        game.despawn(stairs);
        game.ticks(1);
        assert!(!game.grid().is_reachable(goal, foot));
    }
}

#[test]
fn an_agent_waits_at_a_door_until_it_is_let_on() {
    let (mut grid, start, goal) = sketch("S...G");
    grid.set((3, 0), NavTile::OPEN.of_kind(DOOR));
    let mut game = Game::on(grid);
    let agent = game.spawn((
        game.at(start),
        NavAgent::new(100.0).waiting_at_doors(DOOR),
        PathRequest::to(goal),
    ));
    game.add_observer(|waiting: On<Waiting>, mut commands: Commands| {
        commands.entity(waiting.entity).insert(Name::new(waiting.to.to_string()));
    });
    game.ticks(5);
    assert_eq!((game.point(agent).x, game.get::<Name>(agent).unwrap().as_str()), (2.0, "(3, 0)"));
    game.edit::<NavAgent>(agent).resume();
    assert_eq!(game.until_arrived(agent), 1);
}

/// A corridor with doors of kinds 1 and 2 on x = 3 and 6, and an agent that waits at both.
fn corridor(solid: bool) -> (Game, Entity) {
    let mut grid = NavGrid::new(9, 1).unwrap();
    grid.set_many(
        [1, 2].map(|kind| (NavCell::new(3 * i32::from(kind), 0), NavTile::OPEN.of_kind(kind))),
    );
    let mut game = Game::on(grid);
    let agent = game.spawn((
        NavAgent::new(8.0).waiting_at_doors(2).waiting_at_doors(1),
        PathRequest::to((8, 0)),
    ));
    if solid {
        game.insert(agent, NavSolid::default());
    }
    game.ticks(9);
    (game, agent)
}

#[test]
fn an_agent_waits_at_every_kind_of_door_that_it_was_given() {
    let (mut game, agent) = corridor(false);
    for x in [2.0, 5.0, 8.0] {
        assert_eq!(game.point(agent).x, x);
        game.edit::<NavAgent>(agent).resume();
        game.ticks(9);
    }
}

#[test]
fn a_wait_ends_when_the_way_no_longer_leads_through_the_door() {
    let is_paused = |game: &Game, agent| game.get::<NavAgent>(agent).unwrap().is_paused();
    for solid in [false, true] {
        let (mut game, agent) = corridor(solid);
        game.insert(agent, PathRequest::to((7, 0)));
        game.ticks(9);
        assert_eq!((game.point(agent).x, is_paused(&game, agent)), (2.0, true));
        game.insert(agent, PathRequest::to((0, 0)));
        game.until_arrived(agent);

        let (mut game, agent) = corridor(solid);
        game.grid_mut().set_link((1, 0), (8, 0), 1).unwrap();
        game.until_arrived(agent);

        let (mut game, agent) = corridor(solid);
        game.world_mut().entity_mut(agent).remove::<PathRequest>();
        game.update();
        assert!(!is_paused(&game, agent));
        // A pause is the game's own, and outlasts any order.
        game.edit::<NavAgent>(agent).pause();
        game.insert(agent, PathRequest::to((0, 0)));
        game.ticks(9);
        assert_eq!(game.point(agent).x, 2.0);
    }
}

#[test]
fn a_big_unit_waits_before_any_part_of_it_is_in_a_door() {
    for (door, from, to, stop) in [(0, 0, 7, 2.5), (1, 0, 7, 2.5), (1, 7, 0, 5.5)] {
        let mut game = Game::on(NavGrid::new(9, 2).unwrap());
        game.grid_mut().set((4, door), NavTile::OPEN.of_kind(DOOR));
        let ogre = (NavAgent::new(8.0).waiting_at_doors(DOOR), NavProfile::default().size(2));
        let ogre = game.spawn((
            Transform::from_xyz(from as f32 + 0.5, 0.5, 0.0),
            ogre,
            PathRequest::to((to, 0)),
        ));
        game.ticks(20);
        assert_eq!(game.point(ogre).x, stop);
        game.edit::<NavAgent>(ogre).resume();
        game.until_arrived(ogre);
    }
}

#[test]
fn a_wall_that_seals_a_corner_sends_a_neighbour_round() {
    for has_arrived in [false, true] {
        let mut game = Game::on(NavGrid::new(6, 6).unwrap());
        let target = game.spawn((game.at((3, 3)), NavSolid::FIXED));
        let agent = game.agent((0, 0), 2.0, PathRequest::to(target));
        game.ticks(if has_arrived { 20 } else { 2 });
        game.grid_mut().set_many([(2, 3), (3, 2)].map(|cell| (cell.into(), NavTile::BLOCKED)));
        game.update();
        game.until_arrived(agent);
        assert!([(4, 3), (3, 4)].map(NavCell::from).contains(&game.cell(agent)));
    }
}

#[test]
fn options_that_contradict_each_other_are_refused() {
    let (grid, to) = (NavGrid::new(9, 1).unwrap(), || PathRequest::to((8, 0)));
    let flee = || PathRequest::away_from([(1, 0)], 4);
    for request in [
        flee().within(2),
        flee().adjacent(),
        to().adjacent().within(3),
        to().within(3).adjacent().within(1),
    ] {
        assert_eq!(grid.find_path((0, 0), request), Err(PathError::ConflictingOptions));
    }
    assert_cost(&grid.find_path((0, 0), to().within(5).within(2)), 6.0);
}

#[test]
fn questions_about_a_unit_go_by_its_profile() {
    let (mut grid, start, goal) = sketch("....../....../S.#.G.");
    let ogre = NavProfile::default().size(2);
    let big = grid.for_profile(&ogre).unwrap();
    assert!(big.is_reachable(start, goal) && !big.is_open((1, 0)));
    for wall in [(2, 2), (1, 1), (5, 1)] {
        assert!(big.would_block([wall], start, goal) && !grid.would_block([wall], start, goal));
    }
    grid.set((2, 2), NavTile::BLOCKED);
    assert!(
        grid.is_reachable(start, goal)
            && !grid.for_profile(&ogre).unwrap().is_reachable(start, goal)
    );
    assert_eq!(grid.for_profile(&ogre.size(0)).err(), Some(PathError::BadSize));
}

#[test]
fn a_path_is_built_from_cells_and_walked_as_it_is() {
    let mut game = Game::on(sketch(".4.#./...#.").0);
    game.grid_mut().set_link((2, 1), (4, 0), 2).unwrap();
    let grid = game.grid().for_profile(&default()).unwrap();
    let cells = [(0, 0), (1, 0), (0, 0), (0, 1), (1, 1), (2, 1), (4, 0)].map(NavCell::from);
    let path = grid.path_through(cells);
    assert_cost(&path, 10.0);
    assert_eq!(grid.path_through([(0, 0), (2, 0)]), Err(PathError::IllegalStep((2, 0).into())));
    assert_eq!(grid.path_through([(3, 0)]), Err(PathError::StartBlocked((3, 0).into())));
    let agent = game.spawn((NavAgent::new(8.0), path.unwrap()));
    let walked = [0; 5].map(|_| {
        game.update();
        game.cell(agent)
    });
    assert_eq!(walked, [1, 2, 3, 4, 6].map(|at| cells[at]));
}

#[test]
fn what_was_set_can_be_read_back() {
    let request =
        PathRequest::between((1, 2), Vec2::ONE).within(3).max_cost(9.0).avoiding([(4, 4)]);
    assert_eq!((request.start(), request.goals()), (Some((1, 2).into()), &[Vec2::ONE.into()][..]));
    assert_eq!(
        (request.get_within(), request.get_max_cost(), request.is_adjacent()),
        (Some(3), Some(9.0), false)
    );
    let mut grid = NavGrid::new(3, 1).unwrap();
    grid.set_edge((0, 0), (1, 0), NavEdge::OneWay).unwrap();
    grid.set_link((2, 0), (0, 0), 7).unwrap();
    grid.set((1, 0), NavTile::cost(5));
    let edges = [(0, 1), (1, 0), (1, 2)].map(|(from, to)| grid.edge((from, 0), (to, 0)));
    assert_eq!(edges, [NavEdge::OneWay, NavEdge::Wall, NavEdge::Open]);
    assert_eq!(grid.links().collect::<Vec<_>>(), [((2, 0).into(), (0, 0).into(), 7)]);
    assert_eq!(
        [(0, 0), (1, 0)].map(|cell| grid.get_override(cell)),
        [None, Some(NavTile::cost(5))]
    );
}
