//! Grids as text.

use bevy::{math::UVec3, platform::collections::HashMap};

use super::NavGrid;
use crate::{
    geometry::{Bounds, NavCell},
    map::{GridError, MAX_CELLS, NavTile},
    search::NavPath,
};

const FLOOR_BREAK: &str = "---";

impl NavGrid {
    /// Reads a map in which `#` is a wall, `.` is floor and a digit from 1 to 9 is a cost. `S`,
    /// `G` and `*` are floor too. The last line is row 0, so the text looks as the map is drawn.
    ///
    /// A line of `---` starts the next floor up. Blank lines and space around a line are ignored.
    ///
    /// # Errors
    /// Names the line that has another character or another length.
    pub fn from_ascii(text: &str) -> Result<Self, GridError> {
        let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
        let lines: Vec<(usize, &str)> = lines.filter(|(_, row)| !row.is_empty()).collect();
        let floors: Vec<_> = lines.split(|&(_, row)| row == FLOOR_BREAK).collect();
        let refuse = |line: usize, problem: String| Err(GridError::Text { line, problem });
        let Some(&(_, first)) = floors[0].first() else {
            return refuse(1, "the map has no rows".into());
        };
        for &(line, row) in floors.iter().copied().flatten() {
            if let Some((column, odd)) =
                (1..).zip(row.chars()).find(|&(_, symbol)| read(symbol).is_none())
            {
                return refuse(
                    line,
                    format!("column {column} is {odd:?}, not one of # . 1-9 S G *"),
                );
            }
            if row.len() != first.len() {
                return refuse(
                    line,
                    format!("the row has {} cells, and the first has {}", row.len(), first.len()),
                );
            }
        }
        let height = floors[0].len();
        if let Some(floor) = floors.iter().find(|floor| floor.len() != height) {
            let line = floor.last().or(lines.last()).map_or(1, |row| row.0);
            return refuse(
                line,
                format!("the floor has {} rows, and the first has {height}", floor.len()),
            );
        }
        let size =
            [first.len(), height, floors.len()].map(|side| side.try_into().unwrap_or(u32::MAX));
        Self::from_fn(UVec3::from_array(size), |cell| {
            let (_, row) = floors[cell.floor as usize][height - 1 - cell.y as usize];
            read(row.as_bytes()[cell.x as usize].into()).unwrap_or(NavTile::BLOCKED)
        })
    }

    /// Prints the map as [`from_ascii`](Self::from_ascii) reads it, with each of `paths` drawn
    /// from `S` along `*` to `G`. Costs above 9 print as 9.
    ///
    /// If its maps lie so far apart that the box around them has over 2²⁶ cells, it only says so.
    pub fn to_ascii<'a>(&self, paths: impl IntoIterator<Item = &'a NavPath>) -> String {
        if self.store.cells.extent.volume() > MAX_CELLS {
            return "the maps lie too far apart to be printed\n".into();
        }
        let mut marks = HashMap::new();
        for path in paths {
            for cell in path.cells() {
                marks.entry(cell).or_insert('*');
            }
            marks.extend([(path.start(), 'S'), (path.end(), 'G')]);
        }
        let Bounds { min, max } = self.store.cells.extent;
        let symbol = |cell: NavCell| match self.tile(cell).cost {
            0 => '#',
            1 => '.',
            cost => char::from(b'0' + cost.min(9)),
        };
        let floors = (min.z..=max.z).map(|floor| {
            let rows = (min.y..=max.y).rev().flat_map(|y| {
                let row = (min.x..=max.x).map(move |x| NavCell { x, y, floor });
                row.map(|cell| marks.get(&cell).copied().unwrap_or_else(|| symbol(cell)))
                    .chain(['\n'])
            });
            rows.collect::<String>()
        });
        floors.collect::<Vec<_>>().join(&format!("{FLOOR_BREAK}\n"))
    }
}

fn read(symbol: char) -> Option<NavTile> {
    match symbol {
        '#' => Some(NavTile::BLOCKED),
        '.' | 'S' | 'G' | '*' => Some(NavTile::OPEN),
        '1'..='9' => Some(NavTile::cost(symbol as u8 - b'0')),
        _ => None,
    }
}
