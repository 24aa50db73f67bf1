//! Walking, chasing and replanning.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use bevy_tilenav::prelude::*;

use crate::support::{game::Game, sketch};

/// A game on a sketched map, with an agent on `S` that is sent to `G`.
fn errand(rows: &str, moves: Moves, speed: f32) -> (Game, Entity) {
    let (grid, start, goal) = sketch(rows);
    let mut game = Game::on(grid.with_moves(moves));
    let agent = game.agent(start, speed, PathRequest::to(goal));
    (game, agent)
}

#[test]
fn a_frame_is_spent_across_waypoints_and_ends_exactly() {
    let (mut game, agent) = errand("S....G", Moves::Eight, 28.0);
    game.edit::<Transform>(agent).translation.z = 7.0;
    game.update();
    assert_eq!((game.point(agent).x, game.path(agent).remaining_cost()), (3.5, 1.5));
    assert_eq!(game.get::<NavAgent>(agent).unwrap().velocity(), Vec2::new(28.0, 0.0));
    game.ticks(3);
    assert_eq!(game.get::<Transform>(agent).unwrap().translation, Vec3::new(5.0, 0.0, 7.0));
    assert_eq!((game.log().arrived.len(), game.get::<PathRequest>(agent)), (1, None));
    assert_eq!(game.get::<NavAgent>(agent).unwrap().velocity(), Vec2::ZERO);
}

#[test]
fn a_trip_takes_the_same_time_at_any_frame_rate() {
    for (rate, solid) in [(15.0, false), (240.0, false), (15.0, true), (240.0, true)] {
        let (mut game, agent) =
            errand("S....../######./......./.######/....G##", Moves::Eight, 4.0);
        if solid {
            game.insert(agent, NavSolid::default());
        }
        game.set_tick(1.0 / rate);
        assert!((game.until_arrived(agent) as f64 - 5.0 * rate).abs() <= 1.0);
    }
}

#[test]
fn only_the_agent_whose_way_is_blocked_replans() {
    let (mut game, agent) = errand("S...G/.###./.....", Moves::Four, 0.0);
    game.agent((0, 0), 0.0, PathRequest::to((4, 0)));
    game.update();
    game.grid_mut().set((2, 2), NavTile::BLOCKED);
    game.update();
    assert_eq!((game.path(agent).cost(), game.searches(), game.log().found.len()), (8.0, 1.0, 2));
}

#[test]
fn a_failed_order_succeeds_once_the_wall_is_gone() {
    let (mut game, agent) = errand("S.#.G", Moves::Eight, 8.0);
    game.ticks(5);
    assert_eq!(
        (game.status(agent), game.searches()),
        (NavStatus::Failed(PathError::Unreachable), 0.0)
    );
    game.grid_mut().set((2, 0), NavTile::OPEN);
    game.until_arrived(agent);
    assert_eq!((game.log().failed.len(), game.log().found.len()), (1, 1));
}

#[test]
fn an_agent_takes_a_shortcut_that_opens() {
    let (mut game, agent) = errand("S.........../###########./G...........", Moves::Eight, 1.0);
    game.ticks(2);
    game.grid_mut().set((3, 1), NavTile::OPEN);
    game.until(32, |game| game.path(agent).cost() < 9.0);
}

#[test]
fn replanning_on_every_frame_never_steps_back() {
    for moves in [Moves::Four, Moves::Eight] {
        let mut game = Game::on(NavGrid::new(9, 9).unwrap().with_moves(moves));
        let target = game.spawn(game.at((8, 5)));
        let agent = game.agent((0, 0), 1.0, PathRequest::to(target));
        let (mut last, mut turns, mut heading) = (Vec2::ZERO, 0, Vec2::ZERO);
        for tick in 0..50 {
            game.edit::<Transform>(target).translation.y = 5.0 + (tick % 2) as f32;
            game.update();
            let step = game.point(agent) - last;
            assert!(step.min_element() >= -1e-6 && step.length() > 0.08, "{step} on tick {tick}");
            turns += usize::from(step.distance(heading) > 0.01);
            (last, heading) = (game.point(agent), step);
        }
        assert!(turns <= 7, "{turns} turns");
    }
}

#[test]
fn a_trap_stops_an_agent_at_any_speed() {
    let (mut game, agent) = errand("S......G", Moves::Eight, 1000.0);
    game.insert(agent, NavAgent::new(1000.0).reporting_cells());
    game.add_observer(
        |entered: On<CellEntered>, mut agents: Query<&mut NavAgent>, mut next: Local<i32>| {
            *next += 1;
            assert_eq!(entered.cell.x, *next);
            if entered.cell.x == 3 {
                agents.get_mut(entered.entity).unwrap().pause();
            }
        },
    );
    game.ticks(3);
    assert_eq!(game.point(agent).x, 3.0);
    game.edit::<NavAgent>(agent).resume();
    assert_eq!(game.until_arrived(agent), 1);
}

#[test]
fn a_chase_stays_and_resumes() {
    let mut game = Game::on(NavGrid::new(20, 1).unwrap());
    let target = game.spawn(game.at((5, 0)));
    let agent = game.agent((0, 0), 8.0, PathRequest::to(target).within(2));
    for (x, arrivals) in [(5.0, 1), (4.0, 1), (15.0, 2)] {
        game.edit::<Transform>(target).translation.x = x;
        game.ticks(20);
        assert_eq!(
            (game.log().arrived.len(), game.log().found.len(), game.searches()),
            (arrivals, 1, 0.0)
        );
    }
    assert_eq!(game.point(agent).x, 13.0);
    game.despawn(target);
    game.ticks(3);
    assert_eq!(
        (game.status(agent), game.log().failed.len()),
        (NavStatus::Failed(PathError::TargetLost), 1)
    );
}

#[test]
fn a_target_out_of_reach_costs_no_search_per_frame() {
    for (x, error) in [(4, PathError::Unreachable), (3, PathError::GoalBlocked(NavCell::new(3, 0)))]
    {
        let mut game = Game::on(sketch("...#.").0);
        let target = game.spawn(game.at((x, 0)));
        let strict = game.agent((0, 0), 8.0, PathRequest::to(target));
        let eager = game.agent((0, 0), 8.0, PathRequest::to(target).or_closest());
        game.ticks(9);
        assert_eq!((game.status(strict), game.searches()), (NavStatus::Failed(error), 0.0));
        assert_eq!((game.point(eager).x, game.log().arrived[0].partial), (2.0, true));
        game.grid_mut().set((3, 0), NavTile::OPEN);
        game.ticks(9);
        assert_eq!([game.cell(strict).x, game.cell(eager).x], [x, x]);
    }
}

#[test]
fn an_arrival_observer_can_give_the_next_leg() {
    let (mut game, agent) = errand("S..G", Moves::Eight, 8.0);
    game.add_observer(|arrived: On<Arrived>, mut commands: Commands| {
        commands.entity(arrived.entity).insert(PathRequest::to((3 - arrived.cell.x, 0)));
    });
    game.ticks(12);
    assert_eq!(
        game.log().arrived.iter().map(|arrived| arrived.cell.x).collect::<Vec<_>>(),
        [3, 0, 3, 0]
    );
    game.update();
    game.world_mut().entity_mut(agent).remove::<PathRequest>();
    game.ticks(3);
    assert_eq!(
        (game.point(agent).x, game.get::<NavAgent>(agent).unwrap().velocity()),
        (1.0, Vec2::ZERO)
    );
}

#[test]
fn an_agent_that_is_built_over_walks_out() {
    let mut game = Game::on(NavGrid::new(5, 1).unwrap());
    let idle = game.spawn((Transform::from_xyz(2.2, 0.0, 0.0), NavAgent::new(2.0)));
    game.ticks(2);
    game.grid_mut().set((2, 0), NavTile::BLOCKED);
    game.update();
    assert!((game.point(idle).x - 2.45).abs() < 1e-5);
    game.ticks(9);
    assert_eq!(game.cell(idle).x, 3);
}

#[test]
fn an_agent_that_is_built_over_leaves_by_no_wall_that_was_there() {
    type Builder = fn(&mut Game, [NavCell; 3]);
    let builders: [Builder; 2] = [
        |game, cells| _ = game.spawn((game.at(cells[1]), NavObstacle::sized(3, 1))),
        |game, cells| game.grid_mut().set_many(cells.map(|cell| (cell, NavTile::BLOCKED))),
    ];
    for (case, build) in (0..4).flat_map(|case| builders.map(|build| (case, build))) {
        let mut game = Game::on(NavGrid::new(7, 1).unwrap());
        let agent = game.agent((2, 0), 2.0, ());
        if case & 1 == 0 {
            game.grid_mut().set((1, 0), NavTile::BLOCKED);
        } else {
            game.grid_mut().set_edge((1, 0), (2, 0), NavEdge::Wall).unwrap();
        }
        if case & 2 == 0 {
            game.insert(agent, NavSolid::default());
        }
        game.ticks(2);
        build(&mut game, [2, 3, 4].map(|x| NavCell::new(x, 0)));
        game.ticks(20);
        assert_eq!(game.cell(agent).x, 5, "{case}");
    }
}

#[test]
fn an_agent_that_is_walled_in_stays_until_there_is_a_way_out() {
    let mut game = Game::on(sketch(".#.#.").0);
    let agent = game.agent((2, 0), 4.0, ());
    game.ticks(2);
    game.grid_mut().set((2, 0), NavTile::BLOCKED);
    game.ticks(9);
    assert_eq!(game.point(agent).x, 2.0);
    game.grid_mut().set((3, 0), NavTile::OPEN);
    game.ticks(9);
    assert_eq!(game.cell(agent).x, 3);
}

#[test]
fn a_lift_that_changes_only_the_floor_is_noticed() {
    for case in 0..4 {
        let mut game = Game::on(NavGrid::from_ascii("......\n---\n...#..").unwrap());
        let lift = game.spawn((Transform::default(), NavFloor(0)));
        let agent = game.agent((0, 0), 2.0, PathRequest::to((5, 0)));
        if case & 1 == 0 {
            game.insert(agent, NavSolid::default());
        }
        let carrier = if case & 2 == 0 { agent } else { lift };
        if carrier == lift {
            game.insert(agent, ChildOf(lift));
        }
        game.ticks(3);
        game.insert(carrier, NavFloor(1));
        game.ticks(30);
        assert_eq!(game.status(agent), NavStatus::Failed(PathError::Unreachable));
        assert!(game.point(agent).x < 1.5);
        game.world_mut().entity_mut(carrier).remove::<NavFloor>();
        game.until_arrived(agent);
    }
}

#[test]
fn an_agent_that_is_shoved_or_teleported_recovers() {
    let (mut game, agent) = errand("S.......G/########./.........", Moves::Eight, 4.0);
    game.ticks(3);
    game.edit::<Transform>(agent).translation = Vec3::new(1.2, 0.3, 0.0);
    game.until(99, |game| {
        assert!(game.grid().is_open(game.cell(agent)));
        game.status(agent) == NavStatus::Arrived
    });
}

#[test]
fn a_child_walks_in_world_space() {
    let (mut game, agent) = errand("..G/.#./S..", Moves::Eight, 8.0);
    let frame = Transform::from_xyz(9.0, 2.0, 0.0)
        .with_rotation(Quat::from_rotation_z(1.0))
        .with_scale(Vec3::splat(3.0));
    let parent = game.spawn(frame);
    game.insert(
        agent,
        (
            ChildOf(parent),
            Transform::from_translation(
                frame.compute_affine().inverse().transform_point3(Vec3::ZERO),
            ),
        ),
    );
    assert!((4..=5).contains(&game.until_arrived(agent)));
    assert!(
        frame.transform_point(game.point(agent).extend(0.0)).distance(Vec3::new(2.0, 2.0, 0.0))
            < 1e-4
    );
}

#[test]
fn terrain_slows_only_those_who_ask() {
    let (mut game, brisk) = errand("S44G", Moves::Eight, 8.0);
    let slow = game.spawn((NavAgent::new(8.0).slowed_by_terrain(), PathRequest::to((3, 0))));
    assert_eq!([game.until_arrived(brisk), game.until_arrived(slow)], [3, 6]);
}

#[test]
fn a_steering_agent_leaves_the_moving_to_the_game() {
    for smooth in [false, true] {
        let (grid, start, goal) = sketch("S......./######../......../.G......");
        let mut game = Game::on(grid);
        let request = if smooth { PathRequest::to(goal).smoothed() } else { PathRequest::to(goal) };
        let agent = game.spawn((game.at(start), NavAgent::new(2.0).steering_only(), request));
        game.ticks(2);
        assert_eq!(game.cell(agent), start);
        game.until(99, |game| {
            let velocity = game.get::<NavAgent>(agent).unwrap().velocity();
            game.edit::<Transform>(agent).translation += velocity.extend(0.0) * 0.11;
            assert!(game.grid().is_open(game.cell(agent)));
            game.status(agent) == NavStatus::Arrived
        });
        assert_eq!(game.cell(agent), goal);
    }
}

#[test]
fn a_handed_path_is_walked_as_it_is_and_mended_if_cut() {
    let (grid, start, goal) = sketch("...../...../S...G");
    let scenic = grid.find_path(start, PathRequest::to(goal).avoiding([(2, 0), (2, 1)])).unwrap();
    for cut in [false, true] {
        let mut game = Game::on(grid.clone());
        let agent = game.agent(start, 2.0, scenic.clone());
        if cut {
            game.grid_mut().set((2, 2), NavTile::BLOCKED);
        }
        let mut highest = 0;
        game.until(99, |game| {
            highest = highest.max(game.cell(agent).y);
            game.status(agent) == NavStatus::Arrived
        });
        assert_eq!((highest, game.cell(agent)), (if cut { 0 } else { 2 }, goal));
    }
}

#[test]
fn an_edit_along_a_straight_stretch_triggers_a_replan() {
    let mut game = Game::on(NavGrid::new(30, 12).unwrap());
    let agent = game.agent((0, 0), 1.0, PathRequest::to((29, 11)).smoothed());
    game.update();
    let middle = game.path(agent).cells().nth(20).unwrap();
    game.grid_mut().set(middle, NavTile::BLOCKED);
    game.update();
    assert!(
        game.path(agent).waypoints().len() > 2
            && game.path(agent).cells().all(|cell| cell != middle)
    );
}

#[test]
fn a_d_star_agent_repairs_its_search() {
    let mut game = Game::on(crate::requests::rough(60));
    let agent = game.agent((0, 0), 0.0, PathRequest::to((59, 59)).algorithm(Algorithm::DStarLite));
    game.update();
    let (first, ahead) =
        (game.path(agent).nodes_expanded(), game.path(agent).cells().nth(2).unwrap());
    game.grid_mut().set(ahead, NavTile::BLOCKED);
    game.update();
    assert!(game.path(agent).nodes_expanded() * 10 < first);
    assert_eq!(
        Ok(game.path(agent).cost()),
        game.grid().find_path((0, 0), (59, 59)).map(|path| path.cost())
    );
}

#[test]
fn a_request_that_is_inserted_on_every_frame_fires_each_event_once() {
    let mut game = Game::on(NavGrid::new(5, 1).unwrap());
    let agent = game.agent((0, 0), 8.0, ());
    for tick in 0..20_u8 {
        game.insert(agent, PathRequest::to(Vec2::new(4.0, f32::from(tick) / 100.0)));
        game.update();
    }
    assert_eq!((game.log().found.len(), game.log().arrived.len()), (1, 1));
    game.ticks(20);
    assert_eq!((game.get::<PathRequest>(agent), game.status(agent)), (None, NavStatus::Arrived));
}

#[test]
fn an_agent_walks_on_while_it_looks_for_a_shortcut() {
    let mut game = Game::on(crate::requests::rough(80));
    let agent = game.agent((0, 0), 1.0, PathRequest::to((79, 79)));
    game.update();
    game.settings().budget = 200;
    game.grid_mut().set_many((0..9).map(|x| (NavCell::new(x, 50), NavTile::OPEN)));
    game.until(200, |game| {
        assert_ne!(game.get::<NavAgent>(agent).unwrap().velocity(), Vec2::ZERO);
        game.searches() > 0.0
    });
}

#[test]
fn a_request_that_follows_a_handed_path_redirects_the_agent() {
    for goal in [0, -1] {
        let mut game = Game::on(NavGrid::new(9, 1).unwrap());
        let path = game.grid().find_path((4, 0), PathRequest::to((goal, 0)).or_closest());
        let agent = game.agent((4, 0), 8.0, path.unwrap());
        game.insert(agent, PathRequest::to((8, 0)));
        game.until_arrived(agent);
        assert_eq!(game.cell(agent), NavCell::new(8, 0));
    }
}

#[test]
fn a_world_point_stays_on_its_floor_while_the_agent_crosses_another() {
    let mut grid = NavGrid::from_ascii("......\n######\n---\n......\n......").unwrap();
    let [up, down] = [1, 4].map(|x| NavCell::new(x, 1));
    grid.set((3, 1), NavTile::BLOCKED);
    grid.set_link(up, up.on_floor(1), 1).unwrap();
    grid.set_link(down.on_floor(1), down, 1).unwrap();
    let mut game = Game::on(grid);
    let agent = game.agent((0, 1), 2.0, PathRequest::to(Vec2::new(5.0, 1.0)));
    game.until(20, |game| game.cell(agent).floor == 1);
    game.grid_mut().set(NavCell::new(3, 1).on_floor(1), NavTile::BLOCKED);
    game.until_arrived(agent);
    assert_eq!(game.cell(agent), NavCell::new(5, 1));
}

#[test]
fn a_steering_agent_aims_through_the_gap_between_two_corners() {
    let mut game = Game::on(sketch("#./.#").0.with_moves(Moves::EightThroughCorners));
    let agent = NavAgent::new(80.0).steering_only();
    let agent = game.spawn((Transform::from_xyz(0.45, 0.2, 0.0), agent, PathRequest::to((1, 1))));
    game.update();
    let next = game.point(agent) + game.get::<NavAgent>(agent).unwrap().velocity() / 8.0;
    assert!(next.abs_diff_eq(Vec2::splat(0.5), 1e-3), "{next}");
}

#[test]
fn disabled_entities_go_on_when_enabled_and_leave_nothing_when_despawned() {
    let (mut game, agent) = errand("S...G", Moves::Eight, 8.0);
    let solid = game.spawn((game.at((2, 0)), NavSolid::FIXED));
    let link = game.spawn(NavLink::one_way((0, 0), (4, 0)));
    game.insert(agent, (Disabled, NavSolid::default()));
    game.ticks(2);
    for entity in [solid, link] {
        game.insert(entity, Disabled);
        game.despawn(entity);
    }
    game.world_mut().entity_mut(agent).remove::<Disabled>();
    game.until_arrived(agent);
    assert_eq!(game.log().found[0].cost, 4.0);
}

#[test]
fn a_flight_from_the_end_of_a_handed_path_redirects_the_agent() {
    let mut game = Game::on(NavGrid::new(9, 1).unwrap());
    let agent = game.agent((4, 0), 8.0, game.grid().find_path((4, 0), (0, 0)).unwrap());
    game.insert(agent, PathRequest::away_from([(0, 0)], 7));
    game.until_arrived(agent);
    assert_eq!(game.cell(agent), NavCell::new(7, 0));
}

#[test]
fn an_agent_whose_path_is_taken_away_gets_another() {
    let (mut game, agent) = errand("S....G", Moves::Eight, 4.0);
    game.ticks(2);
    game.world_mut().entity_mut(agent).remove::<NavPath>();
    game.until_arrived(agent);
}

#[test]
fn inserting_the_same_unit_on_every_frame_does_not_starve_a_long_search() {
    let mut game = Game::on(crate::requests::rough(80));
    game.settings().budget = 400;
    let agent = game.agent((0, 0), 0.0, PathRequest::to((79, 79)));
    let ticks = game.until(200, |game| {
        game.insert(agent, (NavAgent::new(0.0), NavProfile::default()));
        game.status(agent) == NavStatus::Ready
    });
    assert!(ticks > 2);
}

#[test]
fn a_path_that_is_handed_as_an_agent_arrives_is_walked() {
    let (mut game, first) = errand("S.G", Moves::Eight, 8.0);
    let second = game.agent((0, 0), 8.0, PathRequest::to((2, 0)));
    let mut back = game.grid().find_path((2, 0), (0, 0)).ok();
    game.add_observer(move |arrived: On<Arrived>, mut commands: Commands| {
        let other = if arrived.entity == first { second } else { first };
        back.take().into_iter().for_each(|path| _ = commands.entity(other).insert(path));
    });
    game.ticks(9);
    assert_eq!(game.point(first).x + game.point(second).x, 2.0);
}
