//! Paint a map, pick an algorithm, and watch its open and closed lists grow.

mod common;

use std::time::Instant;

use bevy::{color::palettes::tailwind, platform::collections::HashMap, prelude::*};
use bevy_ecs_tilemap::prelude::*;
use bevy_tilenav::{NavSearch, prelude::*};
use common::{Art, Cursor, Dot, Figure, Figures};

const FLOOR: u32 = 0;
const WALL: u32 = 1;
const MUD: u32 = 2;

/// D* Lite and fields are left out: they keep no lists to show.
const ALGORITHMS: [Algorithm; 7] = [
    Algorithm::AStar,
    Algorithm::Dijkstra,
    Algorithm::Greedy,
    Algorithm::JumpPoint,
    Algorithm::Bidirectional,
    Algorithm::Hierarchical,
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
    fn request(&self) -> PathRequest {
        let request =
            PathRequest::to(self.ends[1]).algorithm(ALGORITHMS[self.algorithm]).weight(self.weight);
        HEURISTICS[self.heuristic].into_iter().fold(request, PathRequest::heuristic)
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
        .add_systems(Update, (choose, paint, restart, show).chain().run_if(common::has_map));
    common::run(app, 1, |world| {
        println!("{}", world.resource::<Figures>().0);
        world.resource::<Figures>().0.contains("optimal")
    })
}

fn setup(mut commands: Commands, art: Res<Art>) {
    let symbol = |x: i32, y: i32| match (x, y) {
        (18, 5..=24) | (12..=18, 5 | 24) | (38, 0..=19) => '#',
        _ if (x - 29).pow(2) + (y - 8).pow(2) < 30 => 'm',
        _ => '.',
    };
    let rows: String =
        (0..29).flat_map(|y| (0..55).map(move |x| symbol(x, y)).chain(['\n'])).collect();
    let map = art.tilemap(&mut commands, TilemapType::Square, &rows, |symbol| {
        ".#m".find(symbol).map(|index| index as u32)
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
    (buttons, cursor, grid): (Res<ButtonInput<MouseButton>>, Res<Cursor>, Res<NavGrid>),
    (mut lab, mut brush): (ResMut<Lab>, Local<Option<Brush>>),
    mut tiles: Query<(&TilePos, &mut TileTextureIndex)>,
) {
    let cell = cursor.0.and_then(|point| grid.cell_at(point));
    let tile = tiles.iter_mut().find(|(at, _)| Some(NavCell::from(**at)) == cell);
    let (Some(cell), Some((_, mut texture)), Some(&button)) =
        (cell, tile, buttons.get_pressed().next())
    else {
        *brush = None;
        return;
    };
    let paint = if button == MouseButton::Left { WALL } else { MUD };
    let end = lab.ends.iter().position(|&end| end == cell);
    match *brush.get_or_insert(
        end.map_or(Brush::Texture(if texture.0 == paint { FLOOR } else { paint }), Brush::End),
    ) {
        Brush::End(end) => lab.ends[end] = cell,
        Brush::Texture(index) => texture.0 = index,
    }
    lab.search = None;
}

fn restart(mut lab: ResMut<Lab>, mut grid: ResMut<NavGrid>) -> Result {
    if lab.search.is_none() || grid.is_changed() {
        grid.bypass_change_detection().build_hierarchy(&NavProfile::default())?;
        let began = Instant::now();
        let outcome = match grid.find_path(lab.ends[0], lab.request()) {
            Ok(path) => format!(
                "{:?}: cost {:.2}{}, {} nodes, {} us",
                path.algorithm(),
                path.cost(),
                if path.is_optimal() { " (optimal)" } else { "" },
                path.nodes_expanded(),
                began.elapsed().as_micros(),
            ),
            Err(error) => error.to_string(),
        };
        lab.search = Some((NavSearch::new(lab.ends[0], lab.request()), outcome));
    }
    Ok(())
}

fn show(
    (mut lab, mut figures): (ResMut<Lab>, ResMut<Figures>),
    (grid, keys, cursor): (Res<NavGrid>, Res<ButtonInput<KeyCode>>, Res<Cursor>),
    (mut tiles, mut ends): (Query<(&TilePos, &mut TileColor)>, Query<(&End, &mut Transform)>),
    (mut commands, dots): (Commands, Query<Entity, With<Dot>>),
) {
    for (end, mut transform) in &mut ends {
        transform.translation = grid.center(lab.ends[end.0]).extend(10.0);
    }
    let heuristic =
        HEURISTICS[lab.heuristic].map_or("default".into(), |heuristic| format!("{heuristic:?}"));
    let choice = format!("Heuristic {heuristic}, weight {}", lab.weight);
    let work = if lab.paused { keys.just_pressed(KeyCode::KeyS).into() } else { 9 };
    let Some((search, outcome)) = &mut lab.search else { return };

    let path = search.step(&grid, work).and_then(|answer| answer.as_ref().ok());
    let corners: Vec<Vec2> = path.iter().flat_map(|path| path.points(&grid)).collect();
    let along = |leg: &[Vec2]| {
        let (from, to, count) = (leg[0], leg[1], (leg[0].distance(leg[1]) / 8.0) as u32);
        (0..count).map(move |step| from.lerp(to, step as f32 / count as f32))
    };
    common::dot_path(
        &mut commands,
        &dots,
        corners.windows(2).flat_map(along),
        tailwind::YELLOW_300.into(),
    );

    let nodes: HashMap<_, _> = search.nodes(&grid).map(|node| (node.cell, node)).collect();
    for (&at, mut color) in &mut tiles {
        color.0 = match nodes.get(&NavCell::from(at)) {
            Some(node) if node.closed => Color::linear_rgb(1.2, 2.0, 4.0),
            Some(_) => Color::linear_rgb(1.5, 7.0, 1.5),
            None => Color::WHITE,
        };
    }
    let hovered = cursor.0.and_then(|point| nodes.get(&grid.cell_at(point)?));
    let hovered = hovered.map_or(String::new(), |node| {
        format!("g {:.1}  h {:.1}  f {:.1}", node.g, node.h, node.g + node.h)
    });
    figures.0 = format!("{outcome}   {choice}   {hovered}");
}
