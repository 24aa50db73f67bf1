//! Spends the time of the agents that must stop to think, in rounds between which the game hears
//! their news.

use bevy::prelude::*;

use super::{
    Mover,
    events::{News, tell},
    solid::Occupancy,
    traffic,
    walker::Walker,
};
use crate::{NavGrid, plan::Queue, sync::PositionsMut};

/// An agent that has stopped this often in one frame leaves the rest of its time unspent.
const MOST_ROUNDS: usize = 256;

#[derive(Resource, Default)]
pub(super) struct Rounds {
    /// The agents with time left in this frame.
    pub moving: Vec<(Entity, f32)>,
    pub news: Vec<News>,
}

/// Runs rounds until no agent has time left, and tells the game the news after each.
pub(super) fn finish_frame(rounds: Res<Rounds>, mut commands: Commands) {
    if rounds.moving.is_empty() {
        return;
    }
    commands.queue(|world: &mut World| {
        for _ in 0..MOST_ROUNDS {
            // The system is registered on first use, and has no way to fail.
            world.run_system_cached(round).ok();
            for news in core::mem::take(&mut world.resource_mut::<Rounds>().news) {
                tell(world, news);
                world.flush();
            }
            if world.resource::<Rounds>().moving.is_empty() {
                break;
            }
        }
        world.resource_mut::<Rounds>().moving.clear();
    });
}

fn round(
    (grid, time): (Res<NavGrid>, Res<Time>),
    (mut rounds, mut queue, mut occupancy): (ResMut<Rounds>, ResMut<Queue>, ResMut<Occupancy>),
    (mut movers, mut positions): (Query<Mover>, PositionsMut),
) {
    let mut parked = Vec::new();
    for (entity, left) in core::mem::take(&mut rounds.moving) {
        let (Ok(mut mover), Some((from, floor))) = (movers.get_mut(entity), positions.get(entity))
        else {
            continue;
        };
        let Ok(view) = grid.view_of(mover.profile()) else { continue };
        let mut walker = Walker {
            mover: &mut mover,
            layout: grid.layout(),
            graph: &view.graph,
            grid: &grid,
            news: &mut rounds.news,
            queue: &mut queue,
            occupancy: &mut occupancy,
            point: from,
            floor,
            time: left,
        };
        let goes_on = walker.walk();
        let (point, left) = (walker.point, walker.time);
        mover.agent.bypass_change_detection().stride.last = positions.set(entity, from, point);
        if mover.body.is_some_and(|body| body.wish.is_some()) {
            parked.push((entity, left));
        } else if goes_on {
            rounds.moving.push((entity, left));
        }
    }
    traffic::direct(&grid, &mut occupancy, &mut movers, parked, &mut rounds, time.delta_secs());
}
