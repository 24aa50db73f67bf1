//! Restoring a snapshot and repeating the inputs repeats every tick.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use bevy_ecs_tilemap::prelude::*;
use bevy_tilenav::prelude::*;
use fastrand::Rng;

use crate::support::{
    game::{FLOOR, Game, Log, MUD, WALL, rules},
    seeds,
};

const SIDE: u32 = 40;

struct Match {
    game: Game,
    tiles: Vec<Entity>,
    cart: Entity,
    units: Vec<Entity>,
}

fn cell(rng: &mut Rng) -> NavCell {
    NavCell::new(rng.i32(0..SIDE as i32), rng.i32(0..SIDE as i32))
}

impl Match {
    /// Twenty solids and ten other agents, on a budget that makes searches span ticks.
    fn new(seed: u64) -> Self {
        let (mut game, rng) = (Game::new(), &mut Rng::with_seed(seed));
        let textures: Vec<u32> =
            (0..SIDE * SIDE).map(|_| [WALL, MUD, FLOOR][rng.usize(..8).min(2)]).collect();
        let (_, tiles) =
            game.tilemap((SIDE, SIDE), rules(), |x, y| Some(textures[(y * SIDE + x) as usize]));
        game.settings().budget = 400 << (seed % 3 * 2);
        game.update();
        let cart = game.spawn(NavObstacle::sized(2, 2));
        let units: Vec<Entity> =
            (0..30).map(|_| game.agent(cell(rng), 2.0 + 6.0 * rng.f32(), ())).collect();
        units[..20].iter().for_each(|&unit| game.insert(unit, NavSolid::default()));
        units[25..].iter().for_each(|&unit| game.insert(unit, NavSeparation::new(0.5)));
        Self { game, tiles, cart, units }
    }

    /// Plays ticks with the inputs of `seed`, and returns all that a game could see of each.
    fn play(&mut self, seed: u64, ticks: usize) -> Vec<String> {
        let (Self { game, tiles, cart, units }, rng) = (self, &mut Rng::with_seed(seed));
        let tick = |_| {
            let [unit, other] = [0; 2].map(|_| units[rng.usize(..units.len())]);
            game.insert(tiles[rng.usize(..tiles.len())], TileTextureIndex(rng.u32(..3)));
            match rng.u8(..10) {
                0 => game.grid_mut().set(cell(rng), NavTile::cost(rng.u8(..3))),
                1 => game.edit::<Transform>(*cart).translation = game.at(cell(rng)).translation,
                2 => game.insert(unit, PathRequest::to(other).within(2)),
                3 => _ = game.world_mut().entity_mut(unit).remove::<PathRequest>(),
                4 | 5 => game.insert(unit, PathRequest::to((20, 20)).or_closest()),
                _ => game.insert(unit, PathRequest::to(cell(rng)).or_closest()),
            }
            game.insert_resource(Log::default()).update();
            let seen = units.iter().map(|&unit| {
                let velocity = game.get::<NavAgent>(unit).unwrap().velocity();
                (game.point(unit), velocity, game.get::<NavStatus>(unit), game.get::<NavPath>(unit))
            });
            let Log { found, failed, arrived } = game.log();
            format!("{:?} {found:?} {failed:?} {arrived:?}", seen.collect::<Vec<_>>())
        };
        (0..ticks).map(tick).collect()
    }
}

#[test]
fn twenty_solids_under_edits_replay_exactly() {
    for seed in seeds(6) {
        let mut played = Match::new(seed);
        played.play(seed, 60);
        let Match { game, tiles, cart, .. } = &mut played;
        let snapshot = NavSnapshot::take(game.world_mut());
        // What the manual says that the game must keep itself.
        let textures: Vec<_> = tiles
            .iter()
            .map(|&tile| (tile, *game.get::<TileTextureIndex>(tile).unwrap()))
            .collect();
        let cart = (*cart, *game.get::<Transform>(*cart).unwrap());
        let restore = |Match { game, .. }: &mut Match| {
            textures.iter().for_each(|&(tile, texture)| game.insert(tile, texture));
            game.insert(cart.0, cart.1);
            snapshot.restore(game.world_mut());
        };
        let first = played.play(seed + 100, 200);
        assert!(first.iter().filter(|tick| tick.contains("Arrived {")).count() > 10);
        restore(&mut played);
        // A wrong guess at the inputs, in which a unit died, must leave no trace.
        assert_ne!(played.play(seed + 200, 30), first[..30]);
        played.game.insert(played.units[0], Disabled);
        played.game.ticks(2);
        played.game.world_mut().entity_mut(played.units[0]).remove::<Disabled>();
        restore(&mut played);
        let second = played.play(seed + 100, 200);
        assert_eq!((0..200).find(|&tick| first[tick] != second[tick]), None, "seed {seed}");
    }
}

#[test]
fn a_field_that_the_game_keeps_does_not_believe_what_was_undone() {
    let mut game = Game::on(NavGrid::new(5, 1).unwrap());
    let mut field = NavField::new([(4, 0)], default());
    field.update(game.grid(), u64::MAX).unwrap();
    let snapshot = NavSnapshot::take(game.world_mut());
    for (x, cost) in [(1, 9), (3, 3)] {
        snapshot.restore(game.world_mut());
        game.grid_mut().set((x, 0), NavTile::cost(cost));
        field.update(game.grid(), u64::MAX).unwrap();
        assert_eq!(field.cost(game.grid(), (0, 0)), Some(3.0 + f32::from(cost)));
    }
}
