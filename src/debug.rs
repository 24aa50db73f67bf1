//! Draws the grid and the paths with gizmos.

use bevy::{color::palettes::tailwind, prelude::*};

use crate::{
    geometry::{Bounds, NavCell},
    grid::{NavField, NavGrid},
    plugin::NavSystems,
    search::NavPath,
    spaces::{Grids, Positions},
};

/// Cells are not drawn while more than this many are in view.
const MOST_CELLS: u64 = 1 << 16;

/// Draws what [`NavDebug`] asks for. It needs the `debug` feature, which is on by default, and
/// Bevy's gizmos.
#[derive(Clone, Copy, Debug, Default)]
pub struct NavDebugPlugin;

/// What [`NavDebugPlugin`] draws.
#[derive(Resource, Clone, Debug, PartialEq, Eq, Reflect)]
#[reflect(Resource, Default)]
#[expect(clippy::struct_excessive_bools, reason = "independent switches")]
pub struct NavDebug {
    /// Whether anything is drawn.
    pub enabled: bool,
    /// Blocked cells, thin walls and ledges in red, and links as violet arrows.
    pub blocked: bool,
    /// Cells that cost more than 1, from yellow to orange.
    pub costs: bool,
    /// A small mark on each open cell, in the colour of its connected region.
    pub regions: bool,
    /// What is left of each [`NavPath`]: green, or amber if it is partial.
    pub paths: bool,
    /// The step from each cell in each [`NavField`] component.
    pub fields: bool,
    /// The floor to draw, or all of them.
    pub floor: Option<i32>,
}

impl Default for NavDebug {
    fn default() -> Self {
        Self {
            enabled: true,
            blocked: true,
            costs: true,
            regions: true,
            paths: true,
            fields: true,
            floor: None,
        }
    }
}

impl NavDebug {
    fn shows(&self, floor: i32) -> bool {
        self.floor.is_none_or(|shown| shown == floor)
    }
}

impl Plugin for NavDebugPlugin {
    fn build(&self, app: &mut App) {
        let can_draw = |debug: Res<NavDebug>, gizmos: Option<Res<GizmoConfigStore>>| {
            debug.enabled && gizmos.is_some()
        };
        app.init_resource::<NavDebug>().register_type::<NavDebug>().add_systems(
            PostUpdate,
            (draw_cells, draw_paths)
                .chain()
                .run_if(can_draw)
                .after(NavSystems::Move)
                .after(TransformSystems::Propagate),
        );
    }
}

/// The cells of `floor` that some camera may see.
fn in_view(grid: &NavGrid, floor: i32, cameras: &Query<(&Camera, &GlobalTransform)>) -> Bounds {
    let corners = cameras.iter().flat_map(|(camera, transform)| {
        let corners = [
            Vec3::new(-1.0, -1.0, 1.0),
            Vec3::new(1.0, -1.0, 1.0),
            Vec3::new(-1.0, 1.0, 1.0),
            Vec3::ONE,
        ];
        corners.into_iter().filter_map(|corner| camera.ndc_to_world(transform, corner))
    });
    let places = corners.filter_map(|point| grid.layout().pos_at(point.truncate(), floor, 1));
    let cells = places.map(|pos| grid.layout().tiling.cell(pos));
    let around = cells
        .flat_map(|cell| [-1, 1].map(|margin| IVec3::new(cell.x + margin, cell.y + margin, floor)));
    Bounds::around(around).intersection(grid.store.cells.extent)
}

fn draw_cells(
    mut gizmos: Gizmos,
    (grids, debug, positions): (Grids, Res<NavDebug>, Positions),
    (cameras, fields): (Query<(&Camera, &GlobalTransform)>, Query<(Entity, &NavField)>),
) {
    for (space, grid) in grids.iter() {
        let own = fields
            .iter()
            .filter(|&(entity, _)| debug.fields && positions.level(entity).space == space);
        let fields: Vec<&NavField> = own.map(|(_, field)| field).collect();
        draw_grid(&mut gizmos, (grid, &debug), &cameras, &fields);
    }
}

fn draw_grid(
    gizmos: &mut Gizmos,
    (grid, debug): (&NavGrid, &NavDebug),
    cameras: &Query<(&Camera, &GlobalTransform)>,
    fields: &[&NavField],
) {
    let floors = (grid.store.cells.extent.min.z..=grid.store.cells.extent.max.z)
        .filter(|&floor| debug.shows(floor));
    let views = floors
        .map(|floor| in_view(grid, floor, cameras))
        .filter(|cells| cells.volume() <= MOST_CELLS);
    for cell in views.flat_map(Bounds::cells) {
        let (centre, cost) = (grid.center(cell), grid.tile(cell).cost);
        let mut outline = |scale: f32, color: Color| {
            let corners = grid.corners(cell).map(|corner| centre.lerp(corner, scale));
            gizmos.linestrip_2d(corners.clone().chain(corners.take(1)), color);
        };
        if debug.blocked && cost == 0 {
            outline(0.8, tailwind::RED_500.into());
        }
        if debug.costs && cost > 1 {
            outline(
                0.6,
                tailwind::YELLOW_300
                    .mix(&tailwind::ORANGE_600, f32::from(cost).log2() / 4.0)
                    .into(),
            );
        }
        if let Some(region) =
            debug.regions.then(|| grid.for_default_profile().region(cell)).flatten()
        {
            outline(0.08, Color::hsl((200.0 + region as f32 * 137.5) % 360.0, 0.8, 0.7));
        }
        for next in fields.iter().filter_map(|field| field.next(grid, cell)) {
            gizmos.line_2d(centre, centre.lerp(grid.center(next), 0.45), tailwind::SKY_300);
        }
    }
    let shown = |ends: &(NavCell, NavCell)| {
        debug.blocked && (debug.shows(ends.0.floor) || debug.shows(ends.1.floor))
    };
    for (from, to) in grid.store.cells.blocked_steps().filter(shown) {
        let (centre, beyond) = (grid.center(from), grid.center(to));
        let near = 1e-3 * centre.distance(beyond);
        let shared = grid
            .corners(from)
            .filter(|corner| grid.corners(to).any(|other| other.distance(*corner) < near));
        gizmos.linestrip_2d(shared.map(|corner| centre.lerp(corner, 0.92)), tailwind::RED_500);
    }
    for (from, to) in grid.store.links.keys().copied().filter(shown) {
        gizmos.arrow_2d(grid.center(from), grid.center(to), tailwind::VIOLET_400);
    }
}

fn draw_paths(
    mut gizmos: Gizmos,
    (grids, debug, positions): (Grids, Res<NavDebug>, Positions),
    paths: Query<(Entity, &NavPath, Option<&GlobalTransform>)>,
) {
    for (entity, path, transform) in paths.iter().filter(|_| debug.paths) {
        let Some(grid) = grids.get(positions.level(entity).space) else { continue };
        let color = if path.is_partial() { tailwind::AMBER_400 } else { tailwind::GREEN_400 };
        let mut last = transform
            .filter(|_| path.passed() > 0)
            .map(|transform| transform.translation().truncate());
        for (cell, point) in path.waypoints().zip(path.points(grid)).skip(path.passed()) {
            if let Some(from) = last.replace(point).filter(|_| debug.shows(cell.floor)) {
                gizmos.line_2d(from, point, color);
            }
        }
    }
}
