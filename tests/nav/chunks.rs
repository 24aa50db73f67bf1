//! Bevy's own `TilemapChunk`.

use bevy::{
    prelude::*,
    sprite_render::{
        TileData, TilemapChunk, TilemapChunkMaterial, TilemapChunkMeshCache, TilemapChunkTileData,
    },
};
use bevy_tilenav::prelude::*;

use crate::support::game::{Game, MUD, WALL, rules};

fn tile(index: u32) -> TileData {
    TileData::from_tileset_index(index as u16)
}

/// Spawns a chunk of 8 pixel tiles that is three wide. Its digits are listed from the bottom row.
fn chunk(game: &mut Game, digits: &str, more: impl Bundle) -> Entity {
    game.init_resource::<TilemapChunkMeshCache>()
        .init_resource::<Assets<Mesh>>()
        .init_resource::<Assets<Image>>()
        .init_resource::<Assets<TilemapChunkMaterial>>();
    let tiles = digits.chars().map(|digit| digit.to_digit(10).map(tile)).collect();
    let chunk_size = UVec2::new(3, digits.len() as u32 / 3);
    let chunk = TilemapChunk { chunk_size, tile_display_size: UVec2::splat(8), ..default() };
    game.spawn((chunk, TilemapChunkTileData(tiles), more))
}

#[test]
fn a_chunk_is_followed_as_it_is_edited_and_moved() {
    let mut game = Game::new();
    let map = chunk(&mut game, "012.00", rules());
    assert_eq!(game.picture(), "#../.#4");
    assert_eq!(game.grid().center((0, 0)), Vec2::new(-8.0, -4.0));
    let mut tiles = game.edit::<TilemapChunkTileData>(map);
    (tiles[0], tiles[1], tiles[3], tiles[5]) =
        (None, Some(tile(MUD)), Some(tile(0)), Some(tile(WALL)));
    assert_eq!(game.picture(), "..#/#44");
    game.insert(map, (NavLayer::obstacles().cost([MUD], 2), Transform::from_xyz(3.0, 0.0, 0.0)));
    assert_eq!(game.picture(), "###/.22");
    assert_eq!(game.grid().center((0, 0)), Vec2::new(-5.0, -4.0));
    game.despawn(map);
    assert_eq!(game.picture(), "");
}

#[test]
fn chunks_join_each_other_and_take_layers_of_walls() {
    let mut game = Game::new();
    let world = game.spawn((rules(), Transform::default()));
    chunk(&mut game, "010000", ChildOf(world));
    chunk(&mut game, "000020", (ChildOf(world), Transform::from_xyz(24.0, 0.0, 0.0)));
    chunk(&mut game, "5.....", (NavLayer::obstacles(), Transform::from_xyz(24.0, 0.0, 1.0)));
    assert_eq!(game.picture(), "....4./.#.#..");
    let agent = game.agent((0, 0), 32.0, PathRequest::to((5, 0)));
    game.until_arrived(agent);
    assert_eq!(game.point(agent), Vec2::new(32.0, -4.0));
}
