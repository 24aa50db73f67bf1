//! Saving and loading, through serde and through reflection.

use bevy::{
    ecs::entity::{EntityHashMap, MapEntities},
    prelude::*,
    reflect::{
        ReflectFromReflect,
        serde::{ReflectDeserializer, ReflectSerializer},
    },
};
use bevy_tilenav::prelude::*;
use fastrand::Rng;
use serde::de::DeserializeSeed;

use crate::{
    bad_input::damaged,
    support::{
        game::{FLOOR, Game, rules},
        model::Model,
        seeds,
    },
};

/// Written by the first release. Every later one must read it.
const FORMAT_1: &str = include_str!("../fixtures/format_1.ron");

type Save = (NavGrid, Entity, NavAgent, PathRequest);

#[test]
fn a_loaded_grid_answers_as_the_saved_one_did() {
    for seed in seeds(40) {
        let rng = &mut Rng::with_seed(seed);
        let (model, grid) = Model::random(rng, 20, true);
        let text = ron::to_string(&grid).unwrap();
        let loaded: NavGrid = ron::from_str(&text).unwrap();
        assert_eq!(ron::to_string(&loaded).unwrap(), text);
        for _ in 0..20 {
            let (start, goal) = (model.cell(rng), model.cell(rng));
            assert_eq!(loaded.find_path(start, goal), grid.find_path(start, goal));
        }
    }
    assert!(
        ron::from_str::<NavGrid>(&ron::to_string(&NavGrid::default()).unwrap()).unwrap().is_empty()
    );
}

#[test]
fn a_thin_wall_that_was_set_before_there_was_a_map_is_saved() {
    let mut grid = NavGrid::default();
    grid.set_edge((0, 0), (1, 0), NavEdge::Wall).unwrap();
    let mut game = Game::on(ron::from_str(&ron::to_string(&grid).unwrap()).unwrap());
    game.tilemap((3, 1), rules(), |_, _| Some(FLOOR));
    game.update();
    assert!(!game.grid().is_reachable((0, 0), (1, 0)) && game.grid().is_reachable((1, 0), (2, 0)));
}

#[test]
fn the_first_format_loads_and_its_order_goes_on() {
    for text in [FORMAT_1.to_owned(), FORMAT_1.replace('\n', "\r\n") + "\r\n\r\n"] {
        let (grid, old_target, agent, mut order): Save = ron::from_str(&text).unwrap();
        assert_eq!(grid.to_ascii([]), ".#..\n.4.7\n");
        assert!(!grid.is_reachable((3, 1), (0, 1)) && grid.center((1, 0)) == Vec2::new(26.0, 20.0));
        let mut game = Game::on(grid);
        let target = game.spawn(game.at((3, 1)));
        order.map_entities(&mut EntityHashMap::from([(old_target, target)]));
        let agent = game.spawn((game.at((0, 0)), agent, order));
        game.until_arrived(agent);
        assert_eq!(game.log().found[0].cost, 3.0);
    }
}

#[test]
fn a_newer_or_damaged_save_is_refused_with_its_cause() {
    let error = |text: String| ron::from_str::<Save>(&text).unwrap_err().to_string();
    assert!(error(FORMAT_1.replacen("version: 1", "version: 2", 1)).contains("saved in format 2"));
    assert!(
        error(FORMAT_1.replace("version: 1,\n        start", "version: 3, start"))
            .contains("saved in format 3")
    );
    assert!(error(FORMAT_1.replace("max: (3,", "max: (9,")).contains("lists 8 tiles for 20 cells"));
    for text in damaged(FORMAT_1, "0123456789-(),") {
        if let Ok((grid, ..)) = ron::from_str::<Save>(&text) {
            assert!(
                grid.cells()
                    .take(9)
                    .all(|cell| grid.is_reachable(cell, cell) == grid.is_open(cell))
            );
        }
    }
}

#[test]
fn components_survive_a_round_trip_through_reflection() {
    let game = Game::new();
    let registry = game.world().resource::<AppTypeRegistry>().read();
    let request = PathRequest::to(Entity::PLACEHOLDER)
        .within(2)
        .profile(NavProfile::only([3]))
        .avoiding([(1, 1)]);
    let values: [&dyn Reflect; 10] = [
        &request,
        &NavMap::default().cost([2], 4).ignore(["Roofs"]).cost_property("toll"),
        &NavLayer::terrain().block([4]),
        &NavTile::cost(3),
        &NavAgent::new(9.0).reporting_cells(),
        &NavObstacle::sized(2, 3),
        &NavLink::two_way((0, 0), (5, 5)),
        &NavSolid::FIXED,
        &NavSeparation::new(2.0),
        &NavStatus::Failed(PathError::TooCostly),
    ];
    for value in values {
        assert!(registry.get_type_data::<ReflectComponent>(value.as_any().type_id()).is_some());
        let text =
            ron::to_string(&ReflectSerializer::new(value.as_partial_reflect(), &registry)).unwrap();
        let loaded = ReflectDeserializer::new(&registry)
            .deserialize(&mut ron::Deserializer::from_str(&text).unwrap())
            .unwrap();
        assert_eq!(value.reflect_partial_eq(&*loaded), Some(true), "{text}");
    }
}

#[test]
fn the_components_and_type_names_of_the_first_release_load() {
    let game = Game::with_plugins((TileNavPlugin::default(), NavDebugPlugin));
    let registry = game.world().resource::<AppTypeRegistry>().read();
    for path in include_str!("../fixtures/format_1_types.txt").lines() {
        assert!(registry.get_with_type_path(path).is_some(), "{path}");
    }
    for text in include_str!("../fixtures/format_1_components.ron").lines() {
        let reader = &mut ron::Deserializer::from_str(text).unwrap();
        let loaded = ReflectDeserializer::new(&registry).deserialize(reader).unwrap();
        let kind = registry.get(loaded.get_represented_type_info().unwrap().type_id()).unwrap();
        let value = kind.data::<ReflectFromReflect>().unwrap().from_reflect(&*loaded).unwrap();
        let saved = ron::to_string(&ReflectSerializer::new(&*value, &registry)).unwrap();
        assert_eq!(saved.replace(",more_doors:[]", ""), text);
    }
}

#[test]
fn doors_are_saved_in_text_and_in_binary_as_the_first_release_did() {
    // The fields of format 1, and then something else that the game saves.
    let old = postcard::to_vec(&(2.0_f32, [false; 5], Some(7_u8), 99_u8)).unwrap();
    let (agent, next): (NavAgent, u8) = postcard::from_bytes(&old).unwrap();
    assert_eq!((agent.doors().collect::<Vec<_>>(), next), (vec![7], 99));
    for doors in [&[][..], &[0], &[7], &[1, 7]] {
        let saved = (
            doors.iter().fold(NavAgent::new(2.0), |agent, &kind| agent.waiting_at_doors(kind)),
            99_u8,
        );
        let loaded: [(NavAgent, u8); 3] = [
            postcard::from_bytes(&postcard::to_vec(&saved).unwrap()).unwrap(),
            ron::from_str(&ron::to_string(&saved).unwrap()).unwrap(),
            serde_json::from_str(&serde_json::to_string(&saved).unwrap()).unwrap(),
        ];
        assert!(
            loaded
                .iter()
                .all(|(agent, next)| agent.doors().eq(doors.iter().copied()) && *next == 99)
        );
    }
}
