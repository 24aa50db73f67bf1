//! The saved form of a grid.

use bevy::math::{Affine2, IVec3};
use bevy_ecs_tilemap::map::{HexCoordSystem as Hex, IsoCoordSystem as Iso, TilemapType};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use super::{NavGrid, edit::NavEdge};
use crate::{
    format::Format,
    geometry::{Bounds, Frame, Layout, Moves, NavCell, Tiling},
    map::{GridError, NavTile},
};

/// A save names a map type by its place in this list.
const MAP_TYPES: [TilemapType; 9] = [
    TilemapType::Square,
    TilemapType::Isometric(Iso::Diamond),
    TilemapType::Isometric(Iso::Staggered),
    TilemapType::Hexagon(Hex::Row),
    TilemapType::Hexagon(Hex::RowEven),
    TilemapType::Hexagon(Hex::RowOdd),
    TilemapType::Hexagon(Hex::Column),
    TilemapType::Hexagon(Hex::ColumnEven),
    TilemapType::Hexagon(Hex::ColumnOdd),
];

/// A cell as x, y and floor.
type At = [i32; 3];

#[derive(Serialize, Deserialize)]
#[serde(rename = "NavGrid")]
struct Saved {
    version: Format,
    map_type: usize,
    moves: Moves,
    /// From the lattice to the world: for any floor, and for those with their own.
    frame: [f32; 6],
    floors: Vec<(i32, [f32; 6])>,
    min: At,
    max: At,
    /// The tiles row by row, without overrides: runs of a count, a cost and a kind.
    tiles: Vec<(u32, u8, u8)>,
    overrides: Vec<(At, u8, u8)>,
    /// The steps that thin walls and ledges bar.
    barred: Vec<(At, At)>,
    links: Vec<(At, At, u16)>,
}

fn at(cell: NavCell) -> At {
    [cell.x, cell.y, cell.floor]
}

fn cell([x, y, floor]: At) -> NavCell {
    NavCell { x, y, floor }
}

/// Saves the tiles, the layout, overrides, thin walls and the links made by hand. Obstacle and
/// link entities are the game's to save, and tables are built anew.
impl Serialize for NavGrid {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (store, layout) = (&self.store, self.layout());
        let mut tiles: Vec<(u32, u8, u8)> = Vec::new();
        for cell in self.cells() {
            let tile =
                store.overrides.get(&cell).map_or_else(|| self.tile(cell), |over| over.under);
            match tiles.last_mut() {
                Some(run) if (run.1, run.2) == (tile.cost, tile.kind) => run.0 += 1,
                _ => tiles.push((1, tile.cost, tile.kind)),
            }
        }
        let by_hand =
            store.overrides.iter().filter_map(|(&cell, over)| Some((cell, over.by_hand?)));
        let mut saved = Saved {
            version: Format,
            map_type: MAP_TYPES
                .iter()
                .position(|&known| known == layout.tiling.map_type)
                .unwrap_or(0),
            moves: layout.tiling.moves,
            frame: layout.base.to_world.to_cols_array(),
            floors: layout
                .floors
                .iter()
                .map(|(floor, frame)| (*floor, frame.to_world.to_cols_array()))
                .collect(),
            min: store.extent.min.to_array(),
            max: store.extent.max.to_array(),
            tiles,
            overrides: by_hand.map(|(cell, tile)| (at(cell), tile.cost, tile.kind)).collect(),
            barred: store.blocked_steps().map(|(from, to)| (at(from), at(to))).collect(),
            links: (store.links.iter())
                .filter_map(|(&(from, to), link)| Some((at(from), at(to), link.by_hand?)))
                .collect(),
        };
        saved.overrides.sort_unstable();
        saved.barred.sort_unstable();
        saved.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for NavGrid {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let grid = Saved::deserialize(deserializer)?.load();
        grid.map_err(|problem| D::Error::custom(format!("the saved grid is damaged: {problem}")))
    }
}

impl Saved {
    fn load(mut self) -> Result<NavGrid, Box<dyn core::error::Error>> {
        let map_type = *MAP_TYPES.get(self.map_type).ok_or("its map type is unknown")?;
        let extent = Bounds { min: IVec3::from_array(self.min), max: IVec3::from_array(self.max) };
        let count: u64 = self.tiles.iter().map(|run| u64::from(run.0)).sum();
        if count != extent.volume() {
            return Err(format!("it lists {count} tiles for {} cells", extent.volume()).into());
        }
        let frame = |columns: &[f32; 6]| {
            Frame::new(Affine2::from_cols_array(columns)).ok_or(GridError::BadGeometry)
        };
        let floors = self.floors.iter().map(|(floor, columns)| Ok((*floor, frame(columns)?)));
        let tiling = Tiling { map_type, moves: self.moves };
        let layout = Layout {
            tiling,
            base: frame(&self.frame)?,
            floors: floors.collect::<Result<_, GridError>>()?,
        };
        let mut grid = NavGrid::default();
        grid.reshape(tiling, extent, extent)?;
        grid.store.layout = layout;
        let tiles = self
            .tiles
            .iter()
            .flat_map(|&(count, cost, kind)| (0..count).map(move |_| NavTile { cost, kind }));
        for (cell, tile) in extent.cells().zip(tiles) {
            grid.lay(cell, tile);
        }
        grid.set_many(
            self.overrides.iter().map(|&(at, cost, kind)| (cell(at), NavTile { cost, kind })),
        );
        self.barred.sort_unstable();
        for &(from, to) in &self.barred {
            let both = self.barred.binary_search(&(to, from)).is_ok();
            grid.store_edge(
                cell(to),
                cell(from),
                if both { NavEdge::Wall } else { NavEdge::OneWay },
            )?;
        }
        for &(from, to, length) in &self.links {
            grid.set_link(cell(from), cell(to), length)?;
        }
        Ok(grid)
    }
}
