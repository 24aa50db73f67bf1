//! Guards that cross a level from side to side, for the editor examples.

use bevy::{asset::LoadState, prelude::*};
use bevy_tilenav::prelude::*;

use crate::common::{self, Args, Art, Figure, Figures};

#[path = "server.rs"]
mod server;

/// An entity that the editor placed where a guard starts.
#[derive(Component, Default)]
pub struct Guard;

/// The two ends of a guard's beat, the next one last.
#[derive(Component)]
struct Posts([Vec2; 2]);

#[derive(Component, Default)]
struct Record {
    crossings: u32,
    ticks_in_walls: u32,
}

/// An app that a map loader can be added to.
pub fn app(help: &'static str) -> App {
    let mut app = common::app(help, Vec2::new(440.0, 250.0));
    if app.world().resource::<Args>().headless {
        app.add_plugins((AssetPlugin::default(), server::NoRenderer));
    }
    app.add_systems(PostUpdate, (enlist, watch).after(TransformSystems::Propagate))
        .add_observer(turn_back);
    app
}

/// Runs the game. With no window it waits for `map`, plays half a minute, and prints the grid.
pub fn run(mut app: App, map: UntypedHandle) -> AppExit {
    if app.world().resource::<Args>().headless {
        app.finish();
        while app.world().resource::<NavGrid>().is_empty() {
            app.update();
            if let LoadState::Failed(error) = app.world().resource::<AssetServer>().load_state(&map)
            {
                eprintln!("error: {error}");
                return AppExit::error();
            }
        }
    }
    common::run(app, 30, |world| {
        print!("{}", world.resource::<NavGrid>().to_ascii([]));
        let mut records = world.query::<&Record>();
        let crossings: Vec<u32> = records.iter(world).map(|record| record.crossings).collect();
        let in_walls: u32 = records.iter(world).map(|record| record.ticks_in_walls).sum();
        println!("the guards crossed {crossings:?} times, and spent {in_walls} ticks in walls");
        crossings.iter().min().is_some_and(|&least| least > 0) && in_walls == 0
    })
}

/// Sends each new guard to the opposite side of the map.
fn enlist(
    guards: Query<(Entity, &GlobalTransform), Added<Guard>>,
    art: Res<Art>,
    mut commands: Commands,
) {
    for (number, (guard, place)) in (0_u8..).zip(&guards) {
        let (start, number) = (place.translation().truncate(), f32::from(number));
        commands.entity(guard).insert((
            art.sprite(Figure::Soldier, Color::hsl(number * 90.0, 0.9, 0.8)),
            (Posts([start, -start]), Record::default()),
            NavAgent::new(90.0 + number * 15.0),
            PathRequest::to(-start),
        ));
    }
}

fn watch(mut guards: Query<(&GlobalTransform, &mut Record)>, grid: Res<NavGrid>) {
    for (place, mut record) in &mut guards {
        let cell = grid.cell_at(place.translation().truncate());
        record.ticks_in_walls += u32::from(!cell.is_some_and(|cell| grid.is_open(cell)));
    }
}

fn turn_back(
    arrived: On<Arrived>,
    mut guards: Query<(&mut Posts, &mut Record)>,
    mut figures: ResMut<Figures>,
    mut commands: Commands,
) -> Result {
    let (mut posts, mut record) = guards.get_mut(arrived.entity)?;
    posts.0.reverse();
    record.crossings += 1;
    commands.entity(arrived.entity).insert(PathRequest::to(posts.0[1]));
    figures.0 = format!("{} crossings", guards.iter().map(|guard| guard.1.crossings).sum::<u32>());
    Ok(())
}
