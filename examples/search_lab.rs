//! Paint a map, pick an algorithm, and watch its open and closed lists grow. The block search keeps
//! only the cells on the sides of its blocks, so it lights those up, a block at a time from the goal.

mod common;

use std::time::Instant;

use bevy::{platform::collections::HashMap, prelude::*};
use bevy_ecs_tilemap::prelude::*;
use bevy_tilenav::{NavSearch, prelude::*};
use common::{Art, Dots, Figure, Figures, Mouse};

const FLOOR: u32 = 0;
const WALL: u32 = 1;
const MUD: u32 = 2;
/// Blocks share their sides, which are the last column and row of each 15.
const BLOCK: u32 = 15;

/// D* Lite and fields are left out: they keep no lists to show.
const ALGORITHMS: [Algorithm; 7] = [
    Algorithm::Hierarchical,
    Algorithm::AStar,
    Algorithm::Dijkstra,
    Algorithm::Greedy,
    Algorithm::JumpPoint,
    Algorithm::Bidirectional,
    Algorithm::ThetaStar,
];
const HEURISTICS: [Option<Heuristic>; 6] = [
    None,
    Some(Heuristic::Octile),
    Some(Heuristic::Euclidean),
    Some(Heuristic::Manhattan),
    Some(Heuristic::Chebyshev),
    Some(Heuristic::Zero),
];

#[derive(Resource)]
struct Lab {
    ends: [NavCell; 2],
    algorithm: usize,
    heuristic: usize,
    weight: f32,
    paused: bool,
    /// The search on show, and what the same search did when it was run in one go.
    search: Option<(NavSearch, String)>,
}

impl Lab {
    fn shows_blocks(&self) -> bool {
        let is_steered = HEURISTICS[self.heuristic].is_some() || self.weight > 1.0;
        ALGORITHMS[self.algorithm] == Algorithm::Hierarchical && !is_steered
    }

    fn request(&self) -> PathRequest {
        let request =
            PathRequest::to(self.ends[1]).algorithm(ALGORITHMS[self.algorithm]).weight(self.weight);
        match HEURISTICS[self.heuristic] {
            Some(heuristic) => request.heuristic(heuristic),
            None => request,
        }
    }
}

/// The marker of the start or of the goal.
#[derive(Component)]
struct End(usize);

fn main() -> AppExit {
    let help = "Drag: walls, ends   Right drag: mud   A: algorithm   H: heuristic   W: weight   Space: pause   S: step";
    let mut app = common::app(help, Vec2::new(900.0, 560.0));
    let ends = [NavCell::new(5, 14), NavCell::new(50, 18)];
    app.add_plugins(TileNavPlugin::default())
        .insert_resource(Lab {
            ends,
            algorithm: 0,
            heuristic: 0,
            weight: 1.0,
            paused: false,
            search: None,
        })
        .add_systems(Startup, setup)
        .add_systems(
            Update,
            (choose, paint, restart, advance, show).chain().run_if(common::has_map),
        );
    common::run(app, 1, |world| {
        println!("{}", world.resource::<Figures>().0);
        world.resource::<Figures>().0.contains("optimal")
    })
}

fn setup(mut commands: Commands, art: Res<Art>) {
    let map = art.tilemap_from_fn(&mut commands, IVec2::new(55, 29), |x, y| match (x, y) {
        (18, 4..=23) | (12..=18, 4 | 23) | (38, 9..) => WALL,
        _ if (x - 29).pow(2) + (y - 20).pow(2) < 30 => MUD,
        _ => FLOOR,
    });
    commands.entity(map).insert(NavLayer::terrain().block([WALL]).cost([MUD], 4));
    commands.spawn((End(0), art.sprite(Figure::Hero, Color::WHITE)));
    commands.spawn((End(1), art.sprite(Figure::Flag, Color::WHITE)));
}

fn choose(keys: Res<ButtonInput<KeyCode>>, mut lab: ResMut<Lab>) {
    for key in keys.get_just_pressed() {
        match key {
            KeyCode::KeyA => lab.algorithm = (lab.algorithm + 1) % ALGORITHMS.len(),
            KeyCode::KeyH => lab.heuristic = (lab.heuristic + 1) % HEURISTICS.len(),
            KeyCode::KeyW => lab.weight = if lab.weight < 3.0 { lab.weight + 0.5 } else { 1.0 },
            _ => continue,
        }
        lab.search = None;
    }
    lab.paused ^= keys.just_pressed(KeyCode::Space);
}

/// What a drag does, which its first cell decides.
#[derive(Clone, Copy)]
enum Brush {
    End(usize),
    Texture(u32),
}

fn paint(
    mouse: Mouse,
    mut lab: ResMut<Lab>,
    mut drag: Local<Option<(Brush, NavCell)>>,
    map: Single<&TileStorage>,
    mut textures: Query<&mut TileTextureIndex>,
) -> Result {
    let paints = [(MouseButton::Left, WALL), (MouseButton::Right, MUD)];
    let paint = paints.into_iter().find(|paint| mouse.holds(paint.0)).map(|paint| paint.1);
    *drag = drag.filter(|_| paint.is_some());
    let Some((paint, cell)) = paint.zip(mouse.cell()) else { return Ok(()) };
    let tile = |cell: NavCell| map.get(&cell.try_into().ok()?);
    let erases = textures.get(tile(cell).ok_or("the map has a hole")?)?.0 == paint;
    let end = lab.ends.iter().position(|&end| end == cell);
    let first = end.map_or(Brush::Texture(if erases { FLOOR } else { paint }), Brush::End);
    let (brush, last) = drag.unwrap_or((first, cell));
    match brush {
        Brush::End(end) => lab.ends[end] = cell,
        Brush::Texture(index) => {
            // A quick drag skips cells.
            let [from, to] = [last, cell].map(|cell| IVec2::new(cell.x, cell.y).as_vec2());
            let line = (0..=64).map(|step| from.lerp(to, step as f32 / 64.0).round().as_ivec2());
            for tile in line.filter_map(|at| tile(at.into())) {
                textures.get_mut(tile)?.0 = index;
            }
        }
    }
    (*drag, lab.search) = (Some((brush, cell)), None);
    Ok(())
}

fn restart(mut lab: ResMut<Lab>, mut grid: ResMut<NavGrid>) -> Result {
    if lab.search.is_none() || grid.is_changed() {
        grid.bypass_change_detection().build_hierarchy(&NavProfile::default())?;
        let began = Instant::now();
        let outcome = match grid.find_path(lab.ends[0], lab.request()) {
            Ok(path) => format!(
                "{:?}: cost {:.2}{}, {} {}, {} us",
                path.algorithm(),
                path.cost(),
                if path.is_optimal() { " (optimal)" } else { "" },
                path.nodes_expanded(),
                if lab.shows_blocks() { "blocks" } else { "nodes" },
                began.elapsed().as_micros(),
            ),
            Err(error) => error.to_string(),
        };
        lab.search = Some((NavSearch::new(lab.ends[0], lab.request()), outcome));
    }
    Ok(())
}

fn advance(
    mut lab: ResMut<Lab>,
    grid: Res<NavGrid>,
    keys: Res<ButtonInput<KeyCode>>,
    (mut dots, mut frame): (ResMut<Dots>, Local<u32>),
) {
    *frame += 1;
    // A whole block is one step, and there are only a few.
    let pace = if lab.shows_blocks() { frame.is_multiple_of(16).into() } else { 9 };
    let work = if lab.paused { keys.just_pressed(KeyCode::KeyS).into() } else { pace };
    let path = lab.search.as_mut().and_then(|search| search.0.step(&grid, work)?.as_ref().ok());
    let corners: Vec<Vec2> = path.iter().flat_map(|path| path.points(&grid)).collect();
    let along = |leg: &[Vec2]| {
        let (from, to, count) = (leg[0], leg[1], (leg[0].distance(leg[1]) / 8.0) as u32);
        (0..count).map(move |step| from.lerp(to, step as f32 / count as f32))
    };
    dots.set_if_neq(Dots(corners.windows(2).flat_map(along).collect()));
}

fn show(
    lab: Res<Lab>,
    grid: Res<NavGrid>,
    mouse: Mouse,
    mut figures: ResMut<Figures>,
    mut tiles: Query<(&TilePos, &mut TileColor)>,
    mut ends: Query<(&End, &mut Transform)>,
) {
    for (end, mut transform) in &mut ends {
        transform.translation = grid.center(lab.ends[end.0]).extend(10.0);
    }
    let Some((search, outcome)) = &lab.search else { return };
    let nodes: HashMap<_, _> = search.nodes(&grid).map(|node| (node.cell, node)).collect();
    for (&at, mut color) in &mut tiles {
        color.0 = match nodes.get(&NavCell::from(at)) {
            Some(node) if node.closed => Color::linear_rgb(1.2, 2.0, 4.0),
            Some(_) => Color::linear_rgb(1.5, 7.0, 1.5),
            None if lab.shows_blocks() && (at.x % BLOCK).max(at.y % BLOCK) == BLOCK - 1 => {
                Color::linear_rgb(1.9, 1.9, 1.9)
            }
            None => Color::WHITE,
        };
    }
    let heuristic =
        HEURISTICS[lab.heuristic].map_or("default".into(), |heuristic| format!("{heuristic:?}"));
    let hovered = mouse.cell().and_then(|cell| nodes.get(&cell)).map_or(String::new(), |node| {
        format!("g {:.1}  h {:.1}  f {:.1}", node.g, node.h, node.g + node.h)
    });
    figures.0 = format!("{outcome}   Heuristic {heuristic}, weight {}   {hovered}", lab.weight);
}
