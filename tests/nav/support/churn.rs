//! Random changes to tilemaps, and a fresh sync to hold the result against.

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_tilenav::prelude::*;
use fastrand::Rng;

use super::game::{BRIDGE, FLOOR, Game, rules};

pub const MAP_TYPES: [TilemapType; 9] = [
    TilemapType::Square,
    TilemapType::Isometric(IsoCoordSystem::Diamond),
    TilemapType::Isometric(IsoCoordSystem::Staggered),
    TilemapType::Hexagon(HexCoordSystem::Row),
    TilemapType::Hexagon(HexCoordSystem::RowEven),
    TilemapType::Hexagon(HexCoordSystem::RowOdd),
    TilemapType::Hexagon(HexCoordSystem::Column),
    TilemapType::Hexagon(HexCoordSystem::ColumnEven),
    TilemapType::Hexagon(HexCoordSystem::ColumnOdd),
];

/// A new game with a copy of every tilemap, tile and obstacle of `game`.
pub fn fresh_copy(game: &mut Game) -> Game {
    let mut copy = Game::new();
    copy.settings().origin = game.settings().origin;
    let world = game.world_mut();
    let mut maps = bevy::ecs::entity::EntityHashMap::new();
    let mut query = world.query::<(
        Entity,
        &TilemapSize,
        &TilemapGridSize,
        &TilemapType,
        &Transform,
        &NavLayer,
        Option<&NavFloor>,
    )>();
    for (entity, &size, &pitch, &map_type, &transform, layer, floor) in query.iter(world) {
        maps.insert(
            entity,
            copy.spawn((
                size,
                pitch,
                map_type,
                transform,
                layer.clone(),
                floor.copied().unwrap_or_default(),
            )),
        );
    }
    for (&at, &texture, map, own) in
        world.query::<(&TilePos, &TileTextureIndex, &TilemapId, Option<&NavTile>)>().iter(world)
    {
        if let Some(&map) = maps.get(&map.0) {
            let tile = copy.spawn((at, texture, TilemapId(map)));
            own.into_iter().for_each(|&own| copy.insert(tile, own));
        }
    }
    for (&obstacle, &transform) in world.query::<(&NavObstacle, &Transform)>().iter(world) {
        copy.spawn((obstacle, transform));
    }
    copy.update();
    copy
}

/// One of the entities that have `C`.
pub fn pick<C: Component>(game: &mut Game, rng: &mut Rng) -> Option<Entity> {
    let world = game.world_mut();
    rng.choice(world.query_filtered::<Entity, With<C>>().iter(world).collect::<Vec<_>>())
}

/// Makes one random change to the tilemaps, which all lie on the lattice of `lattice`.
pub fn disturb(game: &mut Game, rng: &mut Rng, (map_type, lattice): (TilemapType, &NavGrid)) {
    let point = lattice.center((rng.i32(-8..8), rng.i32(-8..8)));
    let place = Transform::from_translation(point.extend(f32::from(rng.u8(..3))));
    let at = TilePos::new(rng.u32(..9), rng.u32(..9));
    let layer =
        if rng.u8(..4) == 0 { NavLayer::obstacles() } else { rules().cost([BRIDGE], rng.u8(1..3)) };
    let (map, tile, obstacle) = (
        pick::<TilemapSize>(game, rng),
        pick::<TilePos>(game, rng),
        pick::<NavObstacle>(game, rng),
    );
    // Keeps a long run from filling up.
    let world = game.world_mut();
    let is_full = world.query::<&TilePos>().iter(world).len() > 600;
    match (rng.u8(u8::from(is_full)..40), map, tile) {
        (0, ..) | (_, None, _) => {
            let (sparse, salt) = (layer == NavLayer::obstacles(), rng.u32(..));
            let texture = |x: u32, y: u32| {
                let roll = Rng::with_seed(u64::from(salt + x * 16 + y)).u32(..16);
                (!sparse || roll == 0).then_some(if roll < 5 { roll } else { FLOOR })
            };
            game.tilemap((rng.u32(1..12), rng.u32(6..12)), (layer, map_type, place), texture);
        }
        (1, Some(map), _) => {
            let world = game.world_mut();
            let tiles: Vec<_> = world
                .query::<(Entity, &TilemapId)>()
                .iter(world)
                .filter(|tile| tile.1.0 == map)
                .map(|tile| tile.0)
                .collect();
            tiles
                .into_iter()
                .skip(rng.usize(..2))
                .chain([map])
                .for_each(|entity| game.despawn(entity));
        }
        (2, Some(map), _) => game.insert(map, layer),
        (3, Some(map), _) => game.insert(map, TilemapSize::new(rng.u32(4..12), rng.u32(4..12))),
        (4, Some(map), _) => game.edit::<Transform>(map).translation.z = place.translation.z,
        (5 | 6, ..) => _ = game.spawn((NavObstacle::default(), place)),
        (7..10, ..) => obstacle.into_iter().for_each(|obstacle| game.despawn(obstacle)),
        (10, ..) => obstacle.into_iter().for_each(|obstacle| game.insert(obstacle, place)),
        (11..16, Some(map), _) | (_, Some(map), None) => {
            _ = game.spawn((at, TileTextureIndex(rng.u32(..5)), TilemapId(map)));
        }
        (16..21, _, Some(tile)) => game.despawn(tile),
        (21..24, _, Some(tile)) => game.insert(tile, at),
        (24, Some(map), Some(tile)) => game.insert(tile, TilemapId(map)),
        (25..28, _, Some(tile)) => game.insert(tile, NavTile::cost(rng.u8(..4))),
        (28..31, _, Some(tile)) => _ = game.world_mut().entity_mut(tile).remove::<NavTile>(),
        (_, _, Some(tile)) => game.edit::<TileTextureIndex>(tile).0 = rng.u32(..5),
    }
}

/// A game whose cell (0, 0) is on the world's origin, and a grid with the same layout.
pub fn anchored(map_type: TilemapType) -> (Game, NavGrid) {
    let mut game = Game::new();
    game.settings().origin = Some(Vec2::ZERO);
    (game, NavGrid::new(1, 1).unwrap().with_layout(map_type, Vec2::ONE, Vec2::ZERO).unwrap())
}
