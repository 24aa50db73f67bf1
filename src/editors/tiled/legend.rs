//! What the tiles of a Tiled tile layer paint.

use std::sync::{Arc, OnceLock};

use bevy::{math::Affine2, platform::collections::HashMap, prelude::*};
use bevy_ecs_tiled::prelude::{
    TileFlip,
    tiled::{FillMode, TileRenderSize, Tileset},
};

use super::{editor_space::EditorSpace, objects::Picture, properties::Verdict};
use crate::{
    editors::NavMap,
    map::NavTile,
    tilemap::{EditorTile, Legend, Paint, Paints},
};

/// A collision shape reaches at most this many cells from its tile.
const REACH: i32 = 256;

/// What is known of one tile of a tileset.
struct Entry {
    verdict: Verdict,
    picture: Picture,
    /// The cells that its collision shapes cover, about its own, for each way to flip it.
    walls: [OnceLock<Vec<IVec2>>; 8],
}

pub(super) struct TilesetLegend {
    tileset: Arc<Tileset>,
    space: EditorSpace,
    /// What the tileset says of all its tiles.
    verdict: Verdict,
    /// The tiles that say more, by id.
    entries: HashMap<u32, Entry>,
}

impl TilesetLegend {
    pub(super) fn new(rules: &NavMap, tileset: &Arc<Tileset>, space: EditorSpace) -> Self {
        let entries = tileset.tiles().filter_map(|(id, tile)| {
            let (verdict, picture) =
                (Verdict::of_tile(rules, id, &tile), Picture::new(Some(rules), &tile));
            (verdict != Verdict::default() || !picture.shapes.0.is_empty())
                .then(|| (id, Entry { verdict, picture, walls: default() }))
        });
        let verdict = Verdict::of_tileset(rules, tileset);
        Self { tileset: tileset.clone(), space, verdict, entries: entries.collect() }
    }

    /// What is said of a tile on a layer, and the cells about its own that its shapes block.
    fn look_up(&self, layer: Verdict, id: Option<u32>, flip: TileFlip) -> (Verdict, &[IVec2]) {
        let entry = id.and_then(|id| self.entries.get(&id));
        let verdict = entry.map_or_default(|entry| entry.verdict).or(self.verdict).on(layer);
        let walls = entry.filter(|_| !verdict.passable).map(|entry| self.walls(entry, flip));
        (verdict, walls.unwrap_or_default())
    }

    pub(super) fn is_floor(&self, layer: Verdict, id: u32, flip: TileFlip) -> bool {
        let (verdict, walls) = self.look_up(layer, Some(id), flip);
        !(verdict.ignored || verdict.is_wall() || walls.contains(&IVec2::ZERO))
    }

    fn walls<'a>(&self, entry: &'a Entry, flip: TileFlip) -> &'a [IVec2] {
        let way = usize::from(flip.x) | usize::from(flip.y) << 1 | usize::from(flip.d) << 2;
        entry.walls[way].get_or_init(|| {
            let (pitch, natural) = (self.space.cells.pitch, entry.picture.size);
            let turned = if flip.d { natural.yx() } else { natural };
            let (size, margin) = match (self.tileset.tile_render_size, self.tileset.fill_mode) {
                (TileRenderSize::Tile, _) => (turned, Vec2::ZERO),
                (TileRenderSize::Grid, FillMode::Stretch) => (pitch, Vec2::ZERO),
                (TileRenderSize::Grid, FillMode::PreserveAspectFit) => {
                    let size = turned * (pitch / turned).min_element();
                    (size, (pitch - size) / 2.0)
                }
            };
            // Tiled stands a picture on the bottom left corner of the box around its cell.
            let to_cell =
                Affine2::from_translation(margin - pitch / 2.0) * entry.picture.drawn(size, flip);
            let to_lattice = Affine2::from_mat2(self.space.to_lattice.matrix2) * to_cell;
            let window = IRect::from_center_half_size(IVec2::ZERO, IVec2::splat(REACH));
            entry.picture.shapes.clone().transformed(to_lattice).cells(self.space.lattice(), window)
        })
    }
}

pub(super) struct LayerLegend {
    pub layer: Verdict,
    /// `None` for the layer's own entity, which has no tiles.
    pub tileset: Option<Arc<TilesetLegend>>,
}

impl Legend for LayerLegend {
    fn read(&self, tile: &EditorTile, paints: &mut Paints) {
        let Some(tileset) = self.tileset.as_ref().filter(|_| tile.named.is_none()) else {
            return paints.extend(tile.named.map(|paint| (tile.at, paint)));
        };
        let (verdict, walls) = tileset.look_up(self.layer, tile.id, tile.flip);
        if verdict.ignored {
            return;
        }
        // The walls of a layer of walls cannot be bridged.
        let is_firm = self.layer.is_wall() || matches!(tile.unnamed, Some(Paint::Wall(_)));
        let paint = |tile| if is_firm { Paint::obstacle(tile) } else { Paint::Tile(tile) };
        if !walls.contains(&IVec2::ZERO) || verdict.is_wall() {
            let unnamed = tile.unnamed.filter(|_| !(is_firm && verdict.passable));
            paints.extend(verdict.tile.map(paint).or(unnamed).map(|paint| (tile.at, paint)));
        }
        let others = walls.iter().filter(|&&by| by != IVec2::ZERO || !verdict.is_wall());
        let wall = verdict.tile.filter(|_| verdict.is_wall()).unwrap_or(NavTile::BLOCKED);
        paints.extend(others.map(|&by| (tile.at + by, paint(wall))));
    }
}
