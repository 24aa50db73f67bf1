//! An agent that steers an avian2d body.

use avian2d::prelude::*;
use bevy::prelude::*;
use bevy_tilenav::prelude::*;

use crate::support::{game::Game, sketch};

#[test]
fn a_body_is_steered_round_walls_and_recovers_from_a_shove() {
    let (grid, start, goal) = sketch("S......./######../......../.G......");
    let mut game =
        Game::with_plugins((TileNavPlugin::default(), TransformPlugin, PhysicsPlugins::default()));
    game.insert_resource(grid).insert_resource(Gravity::ZERO);
    game.set_tick(1.0 / 60.0);
    game.add_systems(Update, |mut bodies: Query<(&NavAgent, &mut LinearVelocity)>| {
        for (agent, mut velocity) in &mut bodies {
            velocity.0 = agent.velocity();
        }
    });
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
