//! Takes the agents that need a close look one by one, in rounds. Between two rounds solids get permission
//! to move, and the game hears of what happened, so that it can stop an agent on the very cell.

use core::time::Duration;
use std::collections::BTreeMap;

use bevy::{
    ecs::{
        change_detection::Tick,
        system::{NonSendMarker, SystemChangeTick},
    },
    prelude::*,
};

use super::{events::PendingEvent, halt::Moved, physics, steering::Walker};
use crate::{
    crowd::{Mover, Occupancies, Ruling, Traffic, direct_traffic, separate, starting_point},
    orders::{Notice, PathFailed, Queue},
    spaces::{Grids, PositionsMut, SpaceId},
};

/// An agent that has stopped this often in one frame leaves the rest of its time unspent.
const MOST_ROUNDS: usize = 256;

/// The time, as agents know it.
#[derive(Resource, Clone, Copy, Debug, Default)]
pub(crate) struct Clock {
    /// The sum of all ticks so far.
    pub now: Duration,
    /// The seconds of this tick, of this frame, and of one step of the fixed clock.
    pub delta: f32,
    pub frame: f32,
    pub fixed_step: f32,
}

pub(super) fn advance_clock(
    mut clock: ResMut<Clock>,
    (time, frame, fixed): (Res<Time>, Option<Res<Time<Virtual>>>, Option<Res<Time<Fixed>>>),
) {
    let delta = time.delta_secs();
    *clock = Clock {
        now: clock.now + time.delta(),
        delta,
        frame: frame.map_or(delta, |frame| frame.delta_secs()),
        fixed_step: fixed.map_or(0.0, |fixed| fixed.timestep().as_secs_f32()),
    };
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Phase {
    #[default]
    Steer,
    Move,
}

#[derive(Resource, Default)]
pub(super) struct Rounds {
    phase: Phase,
    /// How many rounds this phase has had.
    count: usize,
    /// The agents of the next round, each with the time that it has left in this frame.
    agents_left: Vec<(Entity, f32)>,
    /// The solids that want permission to move, by space. Those that ask while they are steered get it
    /// together with those that reach a cell as they move, so that the older order goes first.
    asking: BTreeMap<SpaceId, Vec<(Entity, f32)>>,
    events: Vec<PendingEvent>,
    /// The change tick at which agents were last steered. Moving heeds only what has changed since.
    pub steered_at: Tick,
    /// The change tick of the last pass that moved agents straight on.
    pub moved_at: Tick,
    /// The change tick of the rounds that followed it. What the plugin wrote then is no news to it.
    pub walked_at: Tick,
}

impl Rounds {
    /// The order of the agents must not depend on how entities are stored.
    pub(super) fn begin(&mut self, phase: Phase, mut agents: Vec<Entity>, delta: f32) {
        agents.sort_unstable_by_key(|entity| entity.index_u32());
        agents.dedup();
        (self.phase, self.count) = (phase, 0);
        self.agents_left = agents.into_iter().map(|entity| (entity, delta)).collect();
    }
}

/// Runs rounds until no agent is left, or there is something to tell the game. It is on the
/// main thread, as waking another costs more than most frames' rounds do.
pub(super) fn run_rounds(
    (grids, clock, ticks, _): (Grids, Res<Clock>, SystemChangeTick, NonSendMarker),
    (rounds, mut queue, mut occupancies): (ResMut<Rounds>, ResMut<Queue>, ResMut<Occupancies>),
    (mut movers, mut positions): (Query<Mover>, PositionsMut),
) {
    let Rounds { phase, count, agents_left, asking, events, steered_at, walked_at, .. } =
        rounds.into_inner();
    match (*phase, *count) {
        (Phase::Steer, 0) => *steered_at = ticks.this_run(),
        (Phase::Move, 0) => *walked_at = ticks.this_run(),
        _ => {}
    }
    let has_work = |agents_left: &[_], asking: &BTreeMap<_, _>| {
        !agents_left.is_empty() || (*phase == Phase::Move && !asking.is_empty())
    };
    while has_work(agents_left, asking) && events.is_empty() && *count < MOST_ROUNDS {
        for (entity, time) in core::mem::take(agents_left) {
            let place = positions.read().locate(entity);
            let (Ok(mut mover), Some((point, level))) = (movers.get_mut(entity), place) else {
                continue;
            };
            let grid = grids.get(level.space);
            let Some((grid, map)) =
                grid.and_then(|grid| Some((grid, grid.map_for(mover.profile()).ok()?)))
            else {
                mover.stand_without_map(level, &mut queue);
                continue;
            };
            let point = starting_point(&mut positions, (entity, point, level.floor), (grid, map));
            let occupancy = occupancies.of(level.space);
            let mut walker = Walker {
                mover: &mut mover,
                grid,
                map,
                clock: &clock,
                events,
                queue: &mut queue,
                occupancy,
                point,
                level,
                time,
            };
            let goes_on = match *phase {
                Phase::Steer => walker.steer_if_needed(),
                Phase::Move => walker.walk(*count == 0),
            };
            let (reached, time) = (walker.point, walker.time);
            let last =
                if reached == point { Some(point) } else { positions.set_point(entity, reached) };
            mover.step.bypass_change_detection().last = last.unwrap_or(point);
            if mover.body.is_some_and(|body| body.intent.is_some()) {
                asking.entry(level.space).or_default().push((entity, time));
            } else if goes_on {
                agents_left.push((entity, time));
            }
        }
        for (space, parked) in asking.extract_if(.., |_, _| *phase == Phase::Move) {
            let Some(grid) = grids.get(space) else { continue };
            let traffic = Traffic { grid, occupancy: occupancies.of(space), movers: &mut movers };
            for Ruling { entity, goes, notice } in direct_traffic(traffic, parked, &mut queue) {
                agents_left.extend(goes.map(|time| (entity, time)));
                if let Some(Notice::Failed(error)) = notice {
                    events.push(PendingEvent::Failed(PathFailed { entity, error }));
                }
            }
        }
        *count += 1;
    }
}

/// Sends the events of the last round, and runs more until there are none.
fn finish(world: &mut World) {
    while !world.resource::<Rounds>().events.is_empty() {
        for event in core::mem::take(&mut world.resource_mut::<Rounds>().events) {
            event.send(world);
        }
        // The system is registered on first use, and has no way to fail.
        world.run_system_cached(run_rounds).ok();
    }
}

pub(super) fn finish_steering(rounds: Res<Rounds>, mut commands: Commands) {
    if !rounds.events.is_empty() {
        commands.queue(finish);
    }
}

pub(super) fn finish_moving(mut moved: ResMut<Moved>, mut commands: Commands) {
    moved.0 = true;
    commands.queue(|world: &mut World| {
        finish(world);
        world.run_system_cached(separate).ok();
        physics::end_easing(world);
    });
}
