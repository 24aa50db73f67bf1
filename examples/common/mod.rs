//! What the game examples share: arguments, the window, art, the mouse and screenshots.
#![allow(dead_code, unused_imports, reason = "each example uses a part")]

mod art;
mod screen;

use std::{env, path::PathBuf, time::Duration};

use bevy::{
    input::InputSystems,
    log::{DEFAULT_FILTER, LogPlugin},
    prelude::*,
    render::view::screenshot::{Screenshot, ScreenshotCaptured, save_to_disk},
    time::TimeUpdateStrategy,
};
use bevy_ecs_tilemap::prelude::*;
use bevy_tilenav::prelude::*;
use clap::Parser;

pub use self::{
    art::{Art, Figure, symbols},
    screen::{Dots, Figures, Mouse},
};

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
    app.init_resource::<screen::Cursor>()
        .init_resource::<Dots>()
        .init_resource::<Figures>()
        .insert_resource(args.clone());
    if args.headless || args.screenshot.is_some() {
        app.insert_resource(TimeUpdateStrategy::ManualDuration(TICK));
    }
    if args.headless {
        app.add_plugins((MinimalPlugins, bevy::input::InputPlugin)).insert_resource(Art(None));
        return app;
    }
    // With its `user_properties` feature, bevy_ecs_tiled warns of each property that is no class.
    let filter = format!("{DEFAULT_FILTER},bevy_ecs_tiled::tiled::properties=error");
    app.add_plugins((
        DefaultPlugins.set(ImagePlugin::default_nearest()).set(LogPlugin { filter, ..default() }),
        TilemapPlugin,
        NavDebugPlugin,
    ));
    let assets = app.world().resource::<AssetServer>().clone();
    app.insert_resource(Art(Some(assets)))
        .insert_resource(ClearColor(Color::srgb_u8(20, 18, 28)))
        .insert_resource(NavDebug { enabled: args.overlay, ..default() })
        .add_systems(Startup, move |commands: Commands| screen::spawn(commands, help, view))
        .add_systems(PreUpdate, screen::read_input.after(InputSystems))
        .add_systems(Update, (screen::show_figures, screen::show_dots, take_screenshot));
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
