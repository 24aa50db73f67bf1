//! Asks for paths with bare entities, on a grid made from text, with no window.

use bevy::prelude::*;
use bevy_tilenav::{GridError, prelude::*};

const MAP: &str = "
    ..........#...
    .####.999.#.#.
    ....#.999.###.
    ..#...999.....";

fn main() -> Result<(), GridError> {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TileNavPlugin::default()))
        .insert_resource(NavGrid::from_ascii(MAP)?)
        .add_systems(Startup, ask)
        .add_observer(print_path)
        .add_observer(print_failure);
    // One frame is enough for so few. A game would call `run`.
    app.update();
    Ok(())
}

fn ask(mut commands: Commands) {
    let camp = NavCell::new(0, 0);
    commands.spawn((Name::new("To the mine"), PathRequest::between(camp, (11, 2))));
    commands.spawn((Name::new("Into a wall"), PathRequest::between(camp, (10, 3))));
    commands.spawn((Name::new("Up to that wall"), PathRequest::between(camp, (10, 3)).adjacent()));
    commands.spawn((
        Name::new("To the nearer well"),
        PathRequest::to_nearest([(7, 0), (9, 3)]).starting_at(camp),
    ));
}

fn print_path(found: On<PathFound>, answers: Query<(&Name, &NavPath)>, grid: Res<NavGrid>) {
    if let Ok((name, path)) = answers.get(found.entity) {
        println!("{name} costs {:.2}:\n{}", path.cost(), grid.to_ascii([path]));
    }
}

fn print_failure(failed: On<PathFailed>, names: Query<&Name>) {
    if let Ok(name) = names.get(failed.entity) {
        println!("{name} fails: {}\n", failed.error);
    }
}
