//! A disabled entity is absent, and is back as it now is once it is enabled.

use bevy::{ecs::entity_disabling::Disabled, prelude::*, state::app::StatesPlugin};
use bevy_ecs_tilemap::prelude::*;
use bevy_tilenav::prelude::*;
use fastrand::Rng;

use crate::support::{
    churn::{MAP_TYPES, anchored, disturb, fresh_copy, pick},
    game::{FLOOR, Game, MUD, WALL, rules},
    seeds,
};

/// A disabling component of the game's own.
#[derive(Component, Default)]
#[component(storage = "SparseSet")]
struct Asleep;

#[derive(Clone, Copy)]
struct Switch {
    off: fn(&mut Game, Entity),
    on: fn(&mut Game, Entity),
}

impl Switch {
    fn of<C: Component + Default>() -> Self {
        Self {
            off: |game, entity| game.insert(entity, C::default()),
            on: |game, entity| _ = game.world_mut().entity_mut(entity).remove::<C>(),
        }
    }
}

/// Runs `test` with Bevy's way to disable an entity, and with the game's own.
fn each_way(test: impl Fn(Game, Switch)) {
    test(Game::new(), Switch::of::<Disabled>());
    let early = |app: &mut App| app.world_mut().register_disabling_component::<Asleep>();
    test(Game::with_plugins((early, TileNavPlugin::default())), Switch::of::<Asleep>());
}

#[test]
fn tiles_and_tilemaps_are_absent_while_disabled() {
    each_way(|mut game, Switch { off, on }| {
        let (_, tiles) = game.tilemap((4, 1), rules(), |_, _| Some(FLOOR));
        let (walls, _) =
            game.tilemap((4, 1), NavLayer::obstacles(), |x, _| (x == 3).then_some(WALL));
        assert_eq!(game.picture(), "...#");
        off(&mut game, tiles[0]);
        off(&mut game, walls);
        game.edit::<TileTextureIndex>(tiles[1]).0 = WALL;
        assert_eq!(game.picture(), "##..");
        game.edit::<TileTextureIndex>(tiles[0]).0 = MUD;
        game.spawn((TilePos::new(2, 0), TilemapId(walls)));
        assert_eq!(game.picture(), "##..");
        on(&mut game, tiles[0]);
        on(&mut game, walls);
        assert_eq!(game.picture(), "4###");
    });
}

#[test]
fn obstacles_and_links_are_absent_while_disabled() {
    each_way(|mut game, Switch { off, on }| {
        game.insert_resource(NavGrid::from_ascii("...#.").unwrap());
        let rock = game.spawn((NavObstacle::default(), game.at((1, 0))));
        let link = game.spawn(NavLink::two_way((0, 0), (4, 0)));
        let state = |game: &mut Game| (game.picture(), game.grid().is_reachable((0, 0), (4, 0)));
        assert_eq!(state(&mut game), (".#.#.".into(), true));
        [rock, link].into_iter().for_each(|entity| off(&mut game, entity));
        assert_eq!(state(&mut game), ("...#.".into(), false));
        game.insert(rock, game.at((2, 0)));
        assert_eq!(state(&mut game), ("...#.".into(), false));
        [rock, link].into_iter().for_each(|entity| on(&mut game, entity));
        assert_eq!(state(&mut game), ("..##.".into(), true));
        for entity in [rock, link] {
            off(&mut game, entity);
            game.despawn(entity);
        }
        assert_eq!(state(&mut game), ("...#.".into(), false));
    });
}

#[test]
fn a_disabled_solid_lets_others_by_and_then_holds_its_cell_again() {
    each_way(|mut game, Switch { off, on }| {
        game.insert_resource(NavGrid::from_ascii(".....").unwrap());
        let guard = game.spawn((NavSolid::default(), game.at((2, 0))));
        let walker = game.agent((0, 0), 4.0, (NavSolid::default(), PathRequest::to((4, 0))));
        game.ticks(20);
        assert_eq!(game.cell(walker), NavCell::new(1, 0));
        off(&mut game, guard);
        game.until_arrived(walker);
        game.insert(guard, game.at((1, 0)));
        on(&mut game, guard);
        game.insert(walker, PathRequest::to((0, 0)));
        game.ticks(20);
        assert_eq!(game.cell(walker), NavCell::new(2, 0));
    });
}

#[test]
fn a_disabled_agent_stands_still_and_then_walks_the_map_as_it_is() {
    each_way(|mut game, Switch { off, on }| {
        game.insert_resource(NavGrid::new(7, 3).unwrap());
        let agent = game.agent((0, 0), 2.0, PathRequest::to((6, 0)));
        game.ticks(4);
        off(&mut game, agent);
        let stopped = game.point(agent);
        (0..2).for_each(|y| game.grid_mut().set((3, y), NavTile::BLOCKED));
        game.ticks(10);
        assert_eq!(game.point(agent), stopped);
        assert_eq!(game.get::<NavAgent>(agent).unwrap().velocity(), Vec2::ZERO);
        on(&mut game, agent);
        game.until(100, |game| {
            assert!(game.grid().is_open(game.cell(agent)));
            game.status(agent) == NavStatus::Arrived
        });
    });
}

#[test]
fn a_chase_goes_on_when_its_target_is_back() {
    each_way(|mut game, Switch { off, on }| {
        game.insert_resource(NavGrid::new(9, 1).unwrap());
        let prey = game.spawn(game.at((8, 0)));
        let hunter = game.agent((0, 0), 2.0, PathRequest::to(prey));
        game.ticks(2);
        off(&mut game, prey);
        game.ticks(2);
        assert_eq!(game.status(hunter), NavStatus::Failed(PathError::TargetLost));
        on(&mut game, prey);
        game.until_arrived(hunter);
    });
}

#[test]
fn a_game_goes_from_map_to_battle_and_back() {
    #[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    enum Scene {
        #[default]
        Map,
        Battle,
    }

    let mut game = Game::with_plugins((StatesPlugin, TileNavPlugin::default()));
    game.init_state::<Scene>();
    let world =
        game.spawn((Transform::default(), DisableOnExit(Scene::Map), EnableOnEnter(Scene::Map)));
    for x in [0.0, -3.0] {
        let more = (rules(), Transform::from_xyz(x, 0.0, 0.0), ChildOf(world));
        let (map, tiles) =
            game.tilemap((3, 2), more, |x, y| Some(if (x, y) == (1, 0) { WALL } else { FLOOR }));
        game.world_mut().entity_mut(map).add_children(&tiles);
    }
    game.spawn((NavObstacle::default(), Transform::from_xyz(2.0, 0.0, 0.0), ChildOf(world)));
    assert_eq!(game.picture(), "....../.#..##");
    let hero = game.agent((-3, 0), 2.0, (PathRequest::to((2, 1)), ChildOf(world)));
    game.ticks(3);

    game.insert_resource(NextState::Pending(Scene::Battle));
    let hexes = (MAP_TYPES[3], TilemapGridSize::new(9.0, 9.0), Transform::from_xyz(50.0, 3.0, 0.0));
    let (arena, _) =
        game.tilemap((2, 2), (rules(), hexes, DespawnOnExit(Scene::Battle)), |_, _| Some(MUD));
    game.update();
    assert_eq!(
        game.grid().cells().map(|cell| game.grid().tile(cell).cost).collect::<Vec<_>>(),
        [4; 4]
    );
    assert_eq!(game.grid().center((0, 0)), Vec2::new(50.0, 3.0));

    game.insert_resource(NextState::Pending(Scene::Map));
    assert_eq!(game.picture(), "....../.#..##");
    assert!(game.world().get_entity(arena).is_err());
    game.until_arrived(hero);
    assert_eq!(game.point(hero), Vec2::new(2.0, 1.0));
}

#[test]
fn after_any_edits_and_switches_the_grid_equals_a_fresh_sync() {
    for seed in seeds(18) {
        let (rng, map_type) = (&mut Rng::with_seed(seed), MAP_TYPES[seed as usize % 9]);
        let ((mut game, lattice), mut asleep) = (anchored(map_type), Vec::new());
        for round in 0..10 {
            for _ in 0..25 {
                disturb(&mut game, rng, (map_type, &lattice));
                let picks = [pick::<TilePos>, pick::<TilemapSize>, pick::<NavObstacle>];
                match rng.usize(..6) {
                    kind @ 0..3 => {
                        let picked = picks[kind](&mut game, rng);
                        asleep.extend(picked.inspect(|&entity| game.insert(entity, Disabled)));
                    }
                    _ if asleep.is_empty() => {}
                    _ => (Switch::of::<Disabled>().on)(
                        &mut game,
                        asleep.swap_remove(rng.usize(..asleep.len())),
                    ),
                }
                game.ticks(rng.usize(..2));
            }
            assert_eq!(
                game.picture(),
                fresh_copy(&mut game).picture(),
                "seed {seed}, round {round}"
            );
        }
    }
}
