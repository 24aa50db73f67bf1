//! What the tests share.

pub mod alone;
pub mod churn;
pub mod game;
pub mod ldtk;
pub mod model;
pub mod studio;
pub mod tmx;

use bevy::math::Vec2;
use bevy_tilenav::prelude::*;

/// A map with rows split by `/`, top first, and the cells marked `S` and `G`.
pub fn sketch(rows: &str) -> (NavGrid, NavCell, NavCell) {
    let find = |mark: char| {
        let mut lines = (0..).zip(rows.rsplit('/'));
        lines.find_map(|(y, row)| Some(NavCell::new(row.find(mark)? as i32, y))).unwrap_or_default()
    };
    (NavGrid::from_ascii(&rows.replace('/', "\n")).unwrap(), find('S'), find('G'))
}

/// Whether a point is on open ground, or on its very edge.
pub fn is_clear_on(grid: &NavGrid, point: Vec2, floor: i32) -> bool {
    let nudges =
        (0..8).map(|eighth| Vec2::from_angle(eighth as f32 * std::f32::consts::FRAC_PI_4) * 0.03);
    nudges
        .filter_map(|nudge| grid.cell_on_floor(point + nudge, floor))
        .any(|cell| grid.is_open(cell))
}

pub fn is_clear(grid: &NavGrid, point: Vec2) -> bool {
    is_clear_on(grid, point, 0)
}

/// Within the 0.01 % that costs are good to.
pub fn close(found: f32, wanted: f64) -> bool {
    (f64::from(found) - wanted).abs() <= 1e-4 * wanted + 1e-4
}

#[track_caller]
pub fn assert_cost(path: &Result<NavPath, PathError>, wanted: f64) {
    assert!(
        path.as_ref().is_ok_and(|path| close(path.cost(), wanted)),
        "wanted {wanted}: {path:?}"
    );
}

/// How many seeds a property test runs: `usual`, times `TILENAV_EFFORT` if that is set.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..usual * std::env::var("TILENAV_EFFORT").map_or(1, |effort| effort.parse().unwrap())
}

pub const ALL_MOVES: [Moves; 4] =
    [Moves::Four, Moves::Eight, Moves::EightPastCorners, Moves::EightThroughCorners];

pub const EXACT: [Algorithm; 8] = [
    Algorithm::Auto,
    Algorithm::AStar,
    Algorithm::Dijkstra,
    Algorithm::JumpPoint,
    Algorithm::Bidirectional,
    Algorithm::Hierarchical,
    Algorithm::DStarLite,
    Algorithm::Field,
];
