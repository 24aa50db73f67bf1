//! Sprites and tilemaps.

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;

/// The sprites of `assets/sprites.png`.
#[derive(Clone, Copy)]
pub enum Figure {
    Hero,
    Ghost,
    Soldier,
    Horse,
    Boat,
    Bird,
    Tower,
    Crate,
    Flag,
    Creep,
}

/// Loads pictures, unless there is no window to show them in.
#[derive(Resource)]
pub struct Art(pub(super) Option<AssetServer>);

impl Art {
    fn load(&self, file: &'static str) -> Handle<Image> {
        self.0.as_ref().map_or_default(|assets| assets.load(file))
    }

    pub fn sprite(&self, figure: Figure, color: Color) -> Sprite {
        let left = 16.0 * f32::from(figure as u8);
        Sprite {
            image: self.load("sprites.png"),
            rect: Some(Rect::new(left, 0.0, left + 16.0, 16.0)),
            color,
            ..default()
        }
    }

    /// Spawns a centred tilemap from rows of symbols, top first. `texture` gives each one's index.
    pub fn tilemap(
        &self,
        commands: &mut Commands,
        map_type: TilemapType,
        rows: &str,
        texture: impl Fn(char) -> Option<u32>,
    ) -> Entity {
        let size = symbols(rows).fold(UVec2::ZERO, |size, (at, _)| size.max(UVec2::from(at) + 1));
        let tiles = symbols(rows).filter_map(|(at, symbol)| Some((at, texture(symbol)?)));
        self.spawn_tiles(commands, map_type, size.into(), tiles)
    }

    /// Spawns a centred square tilemap. `texture` gives the index at each x and y.
    pub fn tilemap_from_fn(
        &self,
        commands: &mut Commands,
        size: IVec2,
        texture: impl Fn(i32, i32) -> u32,
    ) -> Entity {
        let spots = (0..size.y).flat_map(|y| (0..size.x).map(move |x| IVec2::new(x, y)));
        let tiles = spots.map(|at| (at.as_uvec2().into(), texture(at.x, at.y)));
        self.spawn_tiles(commands, TilemapType::Square, size.as_uvec2().into(), tiles)
    }

    fn spawn_tiles(
        &self,
        commands: &mut Commands,
        map_type: TilemapType,
        size: TilemapSize,
        tiles: impl Iterator<Item = (TilePos, u32)>,
    ) -> Entity {
        let (file, sprite, pitch) = match map_type {
            TilemapType::Square => ("tiles.png", Vec2::splat(16.0), Vec2::splat(16.0)),
            TilemapType::Hexagon(_) => ("hex.png", Vec2::new(32.0, 36.0), Vec2::new(32.0, 36.0)),
            TilemapType::Isometric(_) => ("iso.png", Vec2::splat(32.0), Vec2::new(32.0, 16.0)),
        };
        let (map, mut storage) = (commands.spawn_empty().id(), TileStorage::empty(size));
        for (position, index) in tiles {
            let tile = TileBundle {
                position,
                texture_index: TileTextureIndex(index),
                tilemap_id: TilemapId(map),
                ..default()
            };
            storage.set(&position, commands.spawn(tile).id());
        }
        // Isometric tiles overlap, so each row of the lattice is drawn by itself, back to front.
        let y_sort = matches!(map_type, TilemapType::Isometric(_));
        commands.entity(map).insert(TilemapBundle {
            size,
            storage,
            map_type,
            grid_size: pitch.into(),
            tile_size: sprite.into(),
            texture: TilemapTexture::Single(self.load(file)),
            anchor: TilemapAnchor::Center,
            render_settings: TilemapRenderSettings {
                render_chunk_size: UVec2::splat(if y_sort { 1 } else { 64 }),
                y_sort,
            },
            ..default()
        });
        map
    }
}

/// Each symbol of a map in text, with its position.
pub fn symbols(rows: &str) -> impl Iterator<Item = (TilePos, char)> {
    let rows = (0..).zip(rows.split_whitespace().rev());
    rows.flat_map(|(y, row)| {
        (0..).zip(row.chars()).map(move |(x, symbol)| (TilePos { x, y }, symbol))
    })
}
