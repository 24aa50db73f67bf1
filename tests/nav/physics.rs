//! An agent that steers an avian2d body.

use avian2d::prelude::*;
use bevy::prelude::*;
use bevy_tilenav::prelude::*;

use crate::support::{game::Game, is_clear, sketch};

/// A game with the manual's recipe.
fn with_physics(plugin: TileNavPlugin, grid: NavGrid, rate: f64) -> Game {
    let mut game = Game::with_plugins((plugin, TransformPlugin, PhysicsPlugins::default()));
    game.insert_resource(grid).insert_resource(Gravity::ZERO);
    game.set_tick(1.0 / rate);
    game.add_systems(Update, |mut bodies: Query<(&NavAgent, &mut LinearVelocity)>| {
        for (agent, mut velocity) in bodies.iter_mut().filter(|body| body.0.steers_only) {
            velocity.0 = agent.velocity();
        }
    });
    game
}

#[test]
fn a_body_takes_corners_and_a_link_and_stops_on_its_goal_at_any_frame_rate() {
    let (mut grid, start, goal) = sketch("S.....#.G/#####.#.#/......#../.######.#/....###..");
    grid.set_link((3, 0), (8, 0), 1).unwrap();
    let seconds = f64::from(grid.find_path(start, goal).unwrap().cost() - 1.0) / 6.0;
    for (rate, case) in
        [30.0, 75.0, 240.0].into_iter().flat_map(|rate| (0..8).map(move |case| (rate, case)))
    {
        let [is_fixed, is_eased, steers] = [1, 2, 4].map(|bit| case & bit != 0);
        let plugin = if is_fixed { TileNavPlugin::new(FixedUpdate) } else { default() };
        let mut game = with_physics(plugin, grid.clone(), rate);
        let (mut agent, kind) =
            (NavAgent::new(6.0), if steers { RigidBody::Dynamic } else { RigidBody::Kinematic });
        agent.steers_only = steers;
        let agent =
            game.spawn((game.at(start), agent, kind, Collider::circle(0.3), PathRequest::to(goal)));
        if is_eased {
            game.insert(agent, TransformInterpolation);
        }
        let body = |game: &Game| game.get::<Position>(agent).unwrap().0;
        let frames = game.until(2000, |game| {
            assert!(is_clear(game.grid(), body(game)), "{rate} {case} at {}", body(game));
            game.status(agent) == NavStatus::Arrived
        });
        game.ticks(20);
        assert!(frames as f64 / rate < 1.15 * seconds, "{rate} {case} took {frames} frames");
        assert!(body(&game).distance(game.grid().center(goal)) < 0.15, "{rate} {case}");
    }
}

#[test]
fn a_body_is_steered_round_walls_and_recovers_from_a_shove() {
    let (grid, start, goal) = sketch("S......./######../......../.G......");
    let mut game = with_physics(default(), grid, 60.0);
    game.spawn((
        RigidBody::Static,
        Collider::rectangle(6.0, 1.0),
        Transform::from_xyz(2.5, 2.0, 0.0),
    ));
    let body = (RigidBody::Dynamic, Collider::circle(0.4), LockedAxes::ROTATION_LOCKED);
    let agent = game.spawn((
        game.at(start),
        body,
        NavAgent::new(5.0).steering_only(),
        PathRequest::to(goal),
    ));
    game.until(200, |game| game.cell(agent).y == 1);
    game.edit::<Position>(agent).0 = Vec2::new(3.3, 3.0);
    game.ticks(2);
    assert_eq!(game.cell(agent).y, 3);
    game.until_arrived(agent);
    assert!(game.point(agent).distance(game.grid().center(goal)) < 0.2);
}
