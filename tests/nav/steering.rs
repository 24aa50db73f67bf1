//! The wanted velocity, what the game does with it, and what it sees change.

use bevy::{
    ecs::schedule::{LogLevel, ScheduleBuildSettings},
    prelude::*,
};
use bevy_tilenav::prelude::*;

use crate::support::{game::Game, sketch};

fn velocity(game: &Game, agent: Entity) -> Vec2 {
    game.get::<NavAgent>(agent).unwrap().velocity()
}

fn adjust(game: &mut Game, change: impl Fn(Vec2) -> Vec2 + Send + Sync + 'static) {
    let system = move |mut agents: Query<&mut NavAgent>| {
        for mut agent in &mut agents {
            let wanted = agent.velocity();
            agent.set_velocity(change(wanted));
        }
    };
    game.add_systems(PostUpdate, system.in_set(NavSystems::Adjust));
}

#[test]
fn a_slower_velocity_keeps_an_agent_on_its_path() {
    for solid in [false, true] {
        let (grid, start, goal) = sketch("S../##./G..");
        let mut game = Game::on(grid);
        adjust(&mut game, |wanted| wanted / 4.0);
        let agent = game.agent(start, 8.0, PathRequest::to(goal));
        if solid {
            game.insert(agent, NavSolid::default());
        }
        game.ticks(3);
        assert_eq!(velocity(&game, agent), Vec2::new(2.0, 0.0));
        assert_eq!(game.until_arrived(agent), 21, "{solid}");
    }
}

#[test]
fn a_wind_blows_an_agent_off_its_line_but_not_into_a_wall() {
    let (grid, start, goal) = sketch("########/......../S......G");
    let mut game = Game::on(grid);
    game.set_tick(1.0 / 60.0);
    adjust(&mut game, |wanted| wanted + Vec2::Y * 3.0);
    let [agent, idle] = [0; 2].map(|_| game.agent(start, 4.0, ()));
    game.insert(agent, PathRequest::to(goal));
    let mut highest: f32 = 0.0;
    game.until(900, |game| {
        highest = highest.max(game.point(agent).y);
        game.point(agent).x > 6.5
    });
    assert!((0.3..1.5).contains(&highest), "{highest}");
    assert!((1.4..1.5).contains(&game.point(idle).y) && velocity(&game, idle) == Vec2::ZERO);
}

#[test]
fn an_agent_arrives_in_a_light_wind_and_a_knock_takes_it_up_to_a_wall() {
    let mut game = Game::on(NavGrid::new(9, 9).unwrap());
    game.set_tick(1.0 / 60.0);
    adjust(&mut game, |wanted| wanted + Vec2::Y * 0.05);
    let agent = game.agent((1, 4), 4.0, PathRequest::to((5, 4)));
    assert!(game.until_arrived(agent) <= 62);

    let mut game = Game::on(sketch("..#..").0);
    adjust(&mut game, |_| Vec2::new(30.0, 1.0));
    let agent = game.agent((0, 0), 4.0, ());
    game.update();
    assert!((1.4..1.5).contains(&game.point(agent).x));
}

#[test]
fn a_solid_that_is_held_up_by_its_leader_keeps_pace_too() {
    let mut game = Game::on(NavGrid::new(60, 1).unwrap());
    game.set_tick(1.0 / 60.0);
    let leader = game.agent((4, 0), 4.0, (NavSolid::default(), PathRequest::to((59, 0))));
    let follower = game.agent((0, 0), 6.0, (NavSolid::default(), PathRequest::to(leader)));
    game.ticks(180);
    for tick in 0..400 {
        game.update();
        assert_ne!(velocity(&game, follower), Vec2::ZERO, "on tick {tick}");
    }
}

#[test]
fn separation_pushes_no_one_into_a_door_that_it_waits_at() {
    let mut game = Game::on(NavGrid::new(9, 1).unwrap());
    game.grid_mut().set((4, 0), NavTile::OPEN.of_kind(1));
    let unit =
        (NavAgent::new(4.0).waiting_at_doors(1), NavSeparation::new(0.4), PathRequest::to((8, 0)));
    let agents = [0; 6].map(|_| game.spawn(unit.clone()));
    game.ticks(60);
    assert!(agents.iter().all(|&agent| game.point(agent).x < 3.5));
}

#[test]
fn changes_of_velocity_and_of_progress_are_seen_and_nothing_else_is() {
    #[derive(Resource, Default)]
    struct Seen(Vec<Vec2>, Vec<usize>);

    let (grid, start, goal) = sketch("S..../####./####G");
    let mut game = Game::on(grid);
    game.init_resource::<Seen>().add_systems(
        Last,
        |agents: Query<&NavAgent, Changed<NavAgent>>,
         paths: Query<&NavPath, Changed<NavPath>>,
         mut seen: ResMut<Seen>| {
            seen.0.extend(agents.iter().map(NavAgent::velocity));
            seen.1.extend(paths.iter().map(NavPath::passed));
        },
    );
    game.agent(start, 3.0, PathRequest::to(goal));
    game.ticks(40);
    let Seen(velocities, passed) = game.world().resource();
    assert_eq!(
        (&velocities[..], &passed[..]),
        (&[Vec2::X * 3.0, Vec2::Y * -3.0, Vec2::ZERO][..], &[1, 2][..])
    );
}

#[test]
fn velocity_is_zero_while_time_is_paused_and_comes_back() {
    for plugin in [TileNavPlugin::default(), TileNavPlugin::new(FixedUpdate)] {
        for agent in [NavAgent::new(4.0), NavAgent::new(4.0).steering_only()] {
            let mut game = Game::with_plugins(plugin.clone());
            game.insert_resource(NavGrid::new(30, 1).unwrap());
            let agent = game.spawn((agent, PathRequest::to((29, 0))));
            for speed in [4.0, 0.0, 4.0] {
                let mut time = game.world_mut().resource_mut::<Time<Virtual>>();
                if speed == 0.0 {
                    time.pause();
                } else {
                    time.unpause();
                }
                for _ in 0..3 {
                    game.update();
                    assert_eq!(velocity(&game, agent), Vec2::X * speed);
                }
            }
        }
    }
}

#[test]
fn a_follower_keeps_pace_without_stopping_and_arrives_when_its_leader_does() {
    for (speed, goal, solid) in
        [(4.0, (58, 2), false), (9.0, (58, 2), true), (9.0, (58, 50), false), (6.0, (50, 50), true)]
    {
        let mut game = Game::on(NavGrid::new(60, 60).unwrap());
        game.set_tick(1.0 / 60.0);
        let leader = game.agent((3, 2), 4.0, PathRequest::to(goal).smoothed());
        let follower = game.agent((1, 2), speed, PathRequest::to(leader).within(2));
        for unit in [leader, follower].into_iter().filter(|_| solid) {
            game.insert(unit, NavSolid::default());
        }
        game.ticks(60);
        let arrivals = game.log().arrived.len();
        for tick in 0..600 {
            game.update();
            assert_ne!(velocity(&game, follower), Vec2::ZERO, "{speed} {goal:?} on tick {tick}");
            assert!(game.point(leader).distance(game.point(follower)) < 5.5);
        }
        assert_eq!(game.log().arrived.len(), arrivals);
        game.until_arrived(leader);
        game.ticks(60);
        assert_eq!(
            (game.status(follower), game.log().arrived.len()),
            (NavStatus::Arrived, arrivals + 2)
        );
    }
}

#[test]
fn a_hunter_still_catches_a_target_that_runs() {
    let mut game = Game::on(NavGrid::new(90, 1).unwrap());
    let prey = game.agent((9, 0), 4.0, PathRequest::to((89, 0)));
    let hunter = game.agent((0, 0), 8.0, PathRequest::to(prey));
    assert!(game.until(99, |game| game.log().arrived.iter().any(|it| it.entity == hunter)) <= 20);
}

#[test]
fn a_four_way_agent_never_walks_on_a_slant() {
    let rng = &mut fastrand::Rng::with_seed(4);
    let mut game = Game::on(NavGrid::new(9, 9).unwrap().with_moves(Moves::Four));
    let agent = game.spawn((Transform::from_xyz(4.3, 3.8, 0.0), NavAgent::new(2.3)));
    for _ in 0..400 {
        if rng.u8(..4) == 0 {
            game.insert(agent, PathRequest::to((rng.i32(0..9), rng.i32(0..9))));
        }
        game.update();
        assert!(velocity(&game, agent).abs().min_element() < 0.1, "{}", velocity(&game, agent));
    }
}

#[test]
fn options_can_be_changed_on_the_way() {
    let (mut grid, start, goal) = sketch("S.4....G");
    grid.set((5, 0), NavTile::OPEN.of_kind(3));
    let mut game = Game::on(grid);
    let agent = game.agent(start, 4.0, PathRequest::to(goal));
    game.update();
    game.edit::<NavAgent>(agent).slows = true;
    game.edit::<NavAgent>(agent).set_doors([3]);
    game.ticks(2);
    assert_eq!(velocity(&game, agent), Vec2::X);
    game.ticks(30);
    assert_eq!(
        (game.point(agent).x, game.get::<NavAgent>(agent).unwrap().is_paused()),
        (4.0, true)
    );
    game.edit::<NavAgent>(agent).set_doors([]);
    game.until_arrived(agent);
}

#[test]
fn only_a_system_that_races_with_the_plugin_is_ambiguous() {
    fn is_ambiguous<M>(
        system: impl IntoScheduleConfigs<bevy::ecs::system::ScheduleSystem, M>,
    ) -> bool {
        let mut app = App::new();
        app.add_plugins((
            MinimalPlugins,
            TransformPlugin,
            TileNavPlugin::default(),
            NavDiagnosticsPlugin,
        ))
        .add_systems(PostUpdate, system);
        let mut schedules = app.world_mut().remove_resource::<Schedules>().unwrap();
        schedules.iter_mut().any(|(_, schedule)| {
            schedule.set_build_settings(ScheduleBuildSettings {
                ambiguity_detection: LogLevel::Error,
                ..default()
            });
            schedule.initialize(app.world_mut()).is_err()
        })
    }
    let (shove, animate) = (|_: Query<&mut Transform>| {}, |_: Query<&NavAgent>| {});
    assert!(!is_ambiguous(|_: Query<&mut Name>| {}));
    assert!(
        !is_ambiguous(shove.before(NavSystems::Sync))
            && !is_ambiguous(shove.in_set(NavSystems::Adjust))
    );
    assert!(is_ambiguous(shove.before(TransformSystems::Propagate)));
    assert!(is_ambiguous(animate) && !is_ambiguous(animate.after(NavSystems::Move)));
}
