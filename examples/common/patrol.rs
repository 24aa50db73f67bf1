//! Four NPCs that cross a level from side to side, for the editor examples.

use bevy::prelude::*;
use bevy_tilenav::prelude::*;

use crate::common::{self, Art, Figure, Figures};

/// An app with a window, which both loaders need.
pub fn app(help: &'static str) -> Option<App> {
    let mut app = common::app(help, Vec2::new(440.0, 250.0));
    if app.world().resource::<common::Args>().headless {
        eprintln!("error: the map loader needs a display; try it under xvfb-run");
        return None;
    }
    app.add_systems(Update, spawn.run_if(common::has_map.and_then(run_once)))
        .add_observer(turn_back);
    Some(app)
}

#[derive(Component)]
struct Posts([Vec2; 2]);

fn spawn(mut commands: Commands, art: Res<Art>) {
    for (hue, y) in [(0.0, -60.0), (60.0, -20.0), (180.0, 40.0), (300.0, 70.0)] {
        let posts = [Vec2::new(-165.0, y), Vec2::new(165.0, -y)];
        let look = (
            art.sprite(Figure::Soldier, Color::hsl(hue, 0.9, 0.8)),
            Transform::from_translation(posts[0].extend(50.0)),
        );
        commands.spawn((
            look,
            Posts(posts),
            NavAgent::new(130.0 + y / 2.0),
            PathRequest::to(posts[1]).or_closest(),
        ));
    }
}

fn turn_back(
    arrived: On<Arrived>,
    mut guards: Query<&mut Posts>,
    (mut figures, mut crossings): (ResMut<Figures>, Local<u32>),
    mut commands: Commands,
) -> Result {
    let mut posts = guards.get_mut(arrived.entity)?;
    posts.0.reverse();
    commands.entity(arrived.entity).insert(PathRequest::to(posts.0[1]).or_closest());
    *crossings += 1;
    figures.0 = format!("{} crossings", *crossings);
    Ok(())
}
