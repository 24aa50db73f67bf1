//! The saved form of a grid.

use bevy::math::{Affine2, IVec3};
use bevy_ecs_tilemap::map::{HexCoordSystem as Hex, IsoCoordSystem as Iso, TilemapType};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error, ser};

use super::{NavGrid, edit::NavEdge};
use crate::{
    format::Format,
    geometry::{Bounds, Frame, Layout, Moves, NavCell, Tiling},
    map::{GridError, MAX_CELLS, NavTile, check_size},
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

/// The largest box around a map that is saved. The walls between its parts take one run for every
/// four thousand million cells.
const LARGEST_BOX: u64 = 1 << 52;
/// A save that needs more pages than this is refused.
const MOST_PAGES: usize = 1 << 18;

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

/// The tiles of the box around the map, without overrides. It looks only where cells are loaded.
fn runs(grid: &NavGrid) -> Vec<(u32, u8, u8)> {
    let (extent, mut runs, mut done) = (grid.store.cells.extent, Vec::<(u32, u8, u8)>::new(), 0);
    let mut add = |mut count: u64, NavTile { cost, kind }: NavTile| {
        while count > 0 {
            if runs.last().is_none_or(|run| (run.1, run.2) != (cost, kind) || run.0 == u32::MAX) {
                runs.push((0, cost, kind));
            }
            if let Some(run) = runs.last_mut() {
                let added = count.min((u32::MAX - run.0).into());
                (run.0, count) = (run.0 + added as u32, count - added);
            }
        }
    };
    let rows_of = |Bounds { min, max }| {
        let firsts = Bounds { min, max: max.with_x(min.x) }.points();
        firsts.map(move |first| (extent.rank(first), (max.x - min.x + 1) as u64))
    };
    let loaded = grid.loaded_boxes().filter(|cells| !cells.is_empty());
    let mut rows: Vec<(u64, u64)> = loaded.flat_map(rows_of).collect();
    rows.sort_unstable();
    for (first, length) in rows {
        add(first.saturating_sub(done), NavTile::BLOCKED);
        for cell in (first.max(done)..first + length).map(|rank| NavCell::at(extent.nth(rank))) {
            add(
                1,
                grid.store.overrides.get(&cell).map_or_else(|| grid.tile(cell), |over| over.under),
            );
        }
        done = done.max(first + length);
    }
    add(extent.volume() - done, NavTile::BLOCKED);
    runs
}

/// Saves the tiles, the layout, overrides, thin walls and the links made by hand. Obstacle and
/// link entities are the game's to save, and tables are built anew.
impl Serialize for NavGrid {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (store, layout) = (&self.store, self.layout());
        if store.cells.extent.volume() > LARGEST_BOX {
            return Err(ser::Error::custom("the grid's maps lie too far apart to be saved as one"));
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
            min: store.cells.extent.min.to_array(),
            max: store.cells.extent.max.to_array(),
            tiles: runs(self),
            overrides: by_hand.map(|(cell, tile)| (at(cell), tile.cost, tile.kind)).collect(),
            barred: store.cells.blocked_steps().map(|(from, to)| (at(from), at(to))).collect(),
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
        let is_loaded = |run: &&(u32, u8, u8)| (run.1, run.2) != (0, 0);
        check_size(extent)?;
        if self.tiles.iter().filter(is_loaded).map(|run| u64::from(run.0)).sum::<u64>() > MAX_CELLS
        {
            return Err(GridError::TooLarge.into());
        }
        grid.reshape(tiling, extent);
        grid.store.layout = layout;
        grid.edit(|edit| {
            let mut end = 0;
            for run @ &(count, cost, kind) in &self.tiles {
                end += u64::from(count);
                for rank in (end - u64::from(count)..end).take_while(|_| is_loaded(&run)) {
                    edit.lay(NavCell::at(extent.nth(rank)), NavTile { cost, kind });
                    if edit.page_count() > MOST_PAGES {
                        return Err(GridError::TooLarge);
                    }
                }
            }
            Ok(())
        })?;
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
