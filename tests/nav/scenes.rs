//! Agents, solids and requests in scenes and in clones of entities.

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use bevy_tilenav::prelude::*;
use bevy_world_serialization::{DynamicWorldBuilder, WorldAsset};

use crate::support::game::Game;

fn game() -> Game {
    let mut game = Game::on(NavGrid::new(30, 3).unwrap());
    game.register_type::<Transform>()
        .register_type::<GlobalTransform>()
        .register_type::<TransformTreeChanged>();
    game
}

#[test]
fn a_prefab_with_its_own_space_spawns_twice() {
    let mut prefab = World::new();
    let arena = prefab.spawn(NavSpace(NavGrid::new(9, 1).unwrap())).id();
    let target =
        prefab.spawn((Transform::from_xyz(6.0, 0.0, 0.0), NavSolid::FIXED, InNavSpace(arena))).id();
    let unit =
        (NavAgent::new(8.0), NavSolid::default(), NavSeparation::new(0.3), InNavSpace(arena));
    let chaser =
        prefab.spawn((unit, PathRequest::to(target), NavField::new([(0, 0)], default()))).id();
    let (prefab, mut game) = (WorldAsset::new(prefab), game());
    let registry = game.world().resource::<AppTypeRegistry>().clone();
    let chasers = [0; 2].map(|_| {
        let mut spawned = EntityHashMap::new();
        prefab.write_to_world_with(game.world_mut(), &mut spawned, &registry).unwrap();
        spawned[&chaser]
    });
    game.ticks(9);
    assert_eq!(
        chasers.map(|it| (game.status(it), game.point(it).x)),
        [(NavStatus::Arrived, 5.0); 2]
    );
}

#[test]
fn a_chaser_that_is_copied_on_its_way_goes_on_chasing() {
    let mut game = game();
    let target = game.spawn(game.at((20, 1)));
    let agent = game.agent((0, 1), 6.0, (NavSolid::default(), PathRequest::to(target).within(1)));
    game.ticks(5);
    let registry = game.world().resource::<AppTypeRegistry>().clone();
    let scene = DynamicWorldBuilder::from_world(game.world(), &registry.read())
        .extract_entity(agent)
        .build();
    let mut spawned = EntityHashMap::from([(target, target)]);
    scene.write_to_world(game.world_mut(), &mut spawned).unwrap();
    let copies = [spawned[&agent], game.world_mut().entity_mut(agent).clone_and_spawn()];
    assert_eq!(copies.map(|copy| game.status(copy)), [NavStatus::Pending; 2]);
    game.despawn(agent);
    for x in [20.0, 8.0] {
        game.edit::<Transform>(target).translation.x = x;
        game.ticks(60);
        assert!(copies.iter().all(|&copy| (game.point(copy).x - x).abs() <= 2.0));
        assert_ne!(game.cell(copies[0]), game.cell(copies[1]));
    }
}
