//! What the game examples share: arguments, the window, art, the cursor and screenshots.
#![allow(dead_code, reason = "each example uses a part")]

use std::{env, path::PathBuf, time::Duration};

use bevy::{
    camera::ScalingMode,
    prelude::*,
    render::view::screenshot::{Screenshot, ScreenshotCaptured, save_to_disk},
    time::TimeUpdateStrategy,
};
use bevy_ecs_tilemap::prelude::*;
use bevy_tilenav::prelude::*;
use clap::Parser;

/// The step of the clock with no window, and for a screenshot.
const TICK: Duration = Duration::from_millis(50);

#[derive(Parser, Resource, Clone)]
pub struct Args {
    /// Plays a fixed number of ticks with no window, and prints the outcome.
    #[arg(long)]
    pub headless: bool,
    /// Saves a picture and exits.
    #[arg(long, value_name = "FILE", conflicts_with = "headless")]
    screenshot: Option<PathBuf>,
    /// Starts with the debug overlay on.
    #[arg(long)]
    overlay: bool,
}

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
pub struct Art(Option<AssetServer>);

impl Art {
    fn load(&self, file: &'static str) -> Handle<Image> {
        self.0.as_ref().map(|assets| assets.load(file)).unwrap_or_default()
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
        let (file, sprite, pitch) = match map_type {
            TilemapType::Square => ("tiles.png", Vec2::splat(16.0), Vec2::splat(16.0)),
            TilemapType::Hexagon(_) => ("hex.png", Vec2::new(32.0, 36.0), Vec2::new(32.0, 36.0)),
            TilemapType::Isometric(_) => ("iso.png", Vec2::splat(32.0), Vec2::new(32.0, 16.0)),
        };
        let size = TilemapSize::from(
            symbols(rows).fold(UVec2::ZERO, |size, (at, _)| size.max(UVec2::from(at) + 1)),
        );
        let (map, mut storage) = (commands.spawn_empty().id(), TileStorage::empty(size));
        for (position, index) in
            symbols(rows).filter_map(|(at, symbol)| Some((at, texture(symbol)?)))
        {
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

/// The world point under the mouse.
#[derive(Resource, Default)]
pub struct Cursor(pub Option<Vec2>);

/// The line of live figures.
#[derive(Resource, Default)]
pub struct Figures(pub String);

/// An app with a window that shows `view` world units, or with none if that is asked for or
/// there is no display. The example adds `TileNavPlugin` itself.
pub fn app(help: &'static str, view: Vec2) -> App {
    let mut args = Args::parse();
    let no_display =
        cfg!(target_os = "linux") && env::var_os("DISPLAY").is_none_or(|name| name.is_empty());
    if no_display && args.screenshot.is_some() {
        eprintln!("error: a screenshot needs a display; try it under xvfb-run");
        std::process::exit(1);
    }
    args.headless |= no_display;
    let mut app = App::new();
    app.init_resource::<Cursor>().init_resource::<Figures>().insert_resource(args.clone());
    if args.headless || args.screenshot.is_some() {
        app.insert_resource(TimeUpdateStrategy::ManualDuration(TICK));
    }
    if args.headless {
        app.add_plugins((MinimalPlugins, bevy::input::InputPlugin)).insert_resource(Art(None));
        return app;
    }
    app.add_plugins((
        DefaultPlugins.set(ImagePlugin::default_nearest()),
        TilemapPlugin,
        NavDebugPlugin,
    ));
    let assets = app.world().resource::<AssetServer>().clone();
    app.insert_resource(Art(Some(assets)))
        .insert_resource(ClearColor(Color::srgb_u8(20, 18, 28)))
        .insert_resource(NavDebug { enabled: args.overlay, ..default() })
        .add_systems(Startup, move |commands: Commands| spawn_screen(commands, help, view))
        .add_systems(Update, (read_input, show_figures, take_screenshot));
    app
}

/// Runs the game. With no window it plays `seconds`, and then `verdict` prints the outcome and
/// says whether it is a success.
pub fn run(mut app: App, seconds: u64, verdict: impl FnOnce(&mut World) -> bool) -> AppExit {
    if !app.world().resource::<Args>().headless {
        return app.run();
    }
    for _ in 0..Duration::from_secs(seconds).as_millis() / TICK.as_millis() {
        app.update();
    }
    if verdict(app.world_mut()) { AppExit::Success } else { AppExit::error() }
}

/// Whether the grid is there. It is from the second frame, once the plugin has seen the tilemap.
pub fn has_map(grid: Res<NavGrid>) -> bool {
    !grid.is_empty()
}

#[derive(Component)]
struct FiguresLine;

fn spawn_screen(mut commands: Commands, help: &str, view: Vec2) {
    let scaling_mode = ScalingMode::AutoMin { min_width: view.x, min_height: view.y };
    commands.spawn((
        Camera2d,
        Msaa::Off,
        Projection::from(OrthographicProjection {
            scaling_mode,
            ..OrthographicProjection::default_2d()
        }),
    ));
    let font = TextFont { font_size: FontSize::Px(16.0), ..default() };
    let line = Node { position_type: PositionType::Absolute, left: px(16), ..default() };
    commands.spawn((
        Text::default(),
        font.clone(),
        Node { top: px(10), ..line.clone() },
        FiguresLine,
    ));
    let help = Text::new(format!("{help}   Tab: overlay"));
    commands.spawn((
        help,
        font,
        TextColor(Color::srgb(0.65, 0.66, 0.75)),
        Node { bottom: px(10), ..line },
    ));
}

fn read_input(
    (window, camera): (Single<&Window>, Single<(&Camera, &GlobalTransform)>),
    (keys, args): (Res<ButtonInput<KeyCode>>, Res<Args>),
    (mut cursor, mut debug): (ResMut<Cursor>, ResMut<NavDebug>),
) {
    let on_screen = window.cursor_position().filter(|_| args.screenshot.is_none());
    cursor.0 = on_screen.and_then(|at| camera.0.viewport_to_world_2d(camera.1, at).ok());
    debug.enabled ^= keys.just_pressed(KeyCode::Tab);
}

fn show_figures(figures: Res<Figures>, mut line: Single<&mut Text, With<FiguresLine>>) {
    line.0.clone_from(&figures.0);
}

fn take_screenshot(args: Res<Args>, mut frame: Local<u32>, mut commands: Commands) {
    *frame += 1;
    if let Some(file) = args.screenshot.clone().filter(|_| *frame == 100) {
        commands.spawn(Screenshot::primary_window()).observe(save_to_disk(file)).observe(
            |_: On<ScreenshotCaptured>, mut exit: MessageWriter<AppExit>| {
                exit.write(AppExit::Success);
            },
        );
    }
}

/// Draws what is left of `path` as a line of dots, on the entities that `Dot` marks.
pub fn dot_path(
    commands: &mut Commands,
    dots: &Query<Entity, With<Dot>>,
    points: impl Iterator<Item = Vec2>,
    color: Color,
) {
    for dot in dots {
        commands.entity(dot).despawn();
    }
    for point in points {
        commands.spawn((
            Dot,
            Sprite::from_color(color, Vec2::splat(4.0)),
            Transform::from_translation(point.extend(9.0)),
        ));
    }
}

#[derive(Component)]
pub struct Dot;
