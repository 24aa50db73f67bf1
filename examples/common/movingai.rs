//! Reads maps and scenarios in the Moving AI formats, in which digits may stand for costs.

use std::{fs, path::Path};

use bevy::math::{IVec2, UVec2};

/// Rows run from the top, as in the file. Cost 0 is a wall.
#[derive(Clone)]
pub struct MapFile {
    pub size: UVec2,
    pub costs: Vec<u8>,
}

/// A start and a goal, with y counted from the top.
pub type Trip = (IVec2, IVec2);

/// The lines of a file that are not blank, each with a prefix for messages about it.
fn lines(path: &Path) -> Result<Vec<(String, String)>, String> {
    let text = fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?;
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let numbered = (1..).zip(text.split(['\n', '\r']).map(str::trim));
    let filled = numbered.filter(|(_, line)| !line.is_empty());
    Ok(filled
        .map(|(number, line)| (format!("{}, line {number}", path.display()), line.to_owned()))
        .collect())
}

/// Reads a `.map` file. An error names the line.
pub fn read_map(path: &Path) -> Result<MapFile, String> {
    let lines = lines(path)?;
    let last =
        lines.last().map_or_else(|| format!("{}, line 1", path.display()), |line| line.0.clone());
    let header = |index: usize, word: &str| {
        let (at, line) =
            lines.get(index).ok_or(format!("{last}: the file ends before `{word}`"))?;
        let value = line.strip_prefix(word).ok_or(format!("{at}: expected `{word}`"))?;
        Ok::<_, String>((at, value.trim()))
    };
    let side = |index: usize, word: &str| {
        let (at, value) = header(index, word)?;
        let side = value.parse::<u16>().ok().filter(|&side| side > 0);
        side.map(u32::from).ok_or(format!("{at}: the {word} must be from 1 to 65535"))
    };
    header(0, "type")?;
    let (height, width) = (side(1, "height")?, side(2, "width")?);
    header(3, "map")?;
    let mut costs = Vec::new();
    for (at, row) in &lines[4..] {
        for (column, symbol) in (1..).zip(row.chars()) {
            costs.push(match symbol {
                '.' | 'G' | 'S' => 1,
                '@' | 'O' | 'T' | 'W' | '#' => 0,
                '1'..='9' => symbol as u8 - b'0',
                _ => {
                    return Err(format!(
                        "{at}: column {column} is {symbol:?}, which is no terrain"
                    ));
                }
            });
        }
        if row.len() != width as usize {
            return Err(format!("{at}: the row has {} cells, and the width is {width}", row.len()));
        }
    }
    if lines.len() - 4 != height as usize {
        return Err(format!(
            "{last}: the map has {} rows, and the height is {height}",
            lines.len() - 4
        ));
    }
    Ok(MapFile { size: UVec2::new(width, height), costs })
}

/// Reads a `.scen` file. An error names the line.
pub fn read_scenario(path: &Path) -> Result<Vec<Trip>, String> {
    let lines = lines(path)?;
    if !lines.first().is_some_and(|line| line.1.starts_with("version")) {
        return Err(format!("{}, line 1: expected `version`", path.display()));
    }
    let trip = |(at, line): &(String, String)| {
        // Counted from the end, because the map's name may hold spaces.
        let fields: Vec<&str> = line.split_whitespace().collect();
        let [_, _, .., _, _, sx, sy, gx, gy, _] = fields[..] else {
            return Err(format!("{at}: expected 9 fields, and found {}", fields.len()));
        };
        let number = |text: &str| {
            text.parse::<i32>().map_err(|_| format!("{at}: {text:?} is no coordinate"))
        };
        Ok((IVec2::new(number(sx)?, number(sy)?), IVec2::new(number(gx)?, number(gy)?)))
    };
    lines[1..].iter().map(trip).collect()
}
