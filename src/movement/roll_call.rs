//! Finds the agents whose step may no longer hold, without a close look at the many whose step does.

use std::collections::BTreeMap;

use bevy::{
    ecs::{change_detection::Tick, system::SystemChangeTick},
    prelude::*,
};

use super::rounds::{Clock, Phase, Rounds};
use crate::{
    agent::{Body, Journey, NavAgent, Step},
    geometry::Layout,
    orders::{Order, Seen, SpaceEdits},
    search::NavPath,
    spaces::{Grids, InNavSpace, NavFloor, NewTicks, Positions, SpaceId},
};

/// Change ticks are checked in blocks of this many, which vectorises.
const BLOCK: usize = 16;

/// The grids as agents last saw them.
#[derive(Resource, Clone, Default)]
pub(crate) struct Surroundings {
    seen: Seen,
    layouts: BTreeMap<SpaceId, Layout>,
}

/// Losing a component leaves no change tick, so this leaves one.
pub(super) fn note_loss(
    removal: On<Remove, (Order, NavPath, Body, ChildOf, NavFloor, InNavSpace)>,
    mut steps: Query<&mut Step>,
) {
    if let Ok(mut step) = steps.get_mut(removal.entity) {
        step.force_resteer();
    }
}

/// Edits reach an agent with a path through its order. One with none must still walk out if it has
/// been built over, and every agent must find its cell again if the map has moved.
pub(super) fn watch_surroundings(
    (grids, surroundings): (Grids, ResMut<Surroundings>),
    mut agents: ParamSet<(
        Query<(&mut Step, &Journey), Without<NavPath>>,
        Query<(&mut Step, &Journey)>,
    )>,
) {
    let Surroundings { seen, layouts } = surroundings.into_inner();
    layouts.retain(|&space, _| grids.get(space).is_some());
    let moved = grids
        .iter()
        .filter(|(space, grid)| layouts.entry(*space).or_default().follow(grid.layout()));
    let mut moved: Vec<SpaceId> = moved.map(|(space, _)| space).collect();
    moved.sort_unstable();
    let edited = seen.look(&grids, false);
    if edited.is_empty() && moved.is_empty() {
        return;
    }
    for (mut step, journey) in agents.p0().iter_mut().take_while(|_| !edited.is_empty()) {
        let is_near = |SpaceEdits { grid, maps, is_overhauled }: &SpaceEdits| {
            *is_overhauled
                || maps
                    .iter()
                    .any(|(map, edits)| edits.are_under(grid.layout(), step.last, map.graph.size))
        };
        if edited.get(&journey.inputs.level.space).is_some_and(is_near) {
            step.force_resteer();
        }
    }
    for (mut step, journey) in agents.p1().iter_mut().take_while(|_| !moved.is_empty()) {
        if moved.binary_search(&journey.inputs.level.space).is_ok() {
            step.last = Vec2::NAN;
        }
    }
    seen.catch_up(&grids);
}

/// Lists the agents that steering must look at. Of most it reads only change ticks.
#[expect(clippy::needless_bitwise_bool, reason = "a branch would keep the checks from vectorising")]
pub(super) fn call_to_steer(
    (mut rounds, clock, positions): (ResMut<Rounds>, Res<Clock>, Positions),
    ticks: SystemChangeTick,
    agents: Query<(Entity, Ref<NavAgent>, Ref<Step>, Option<Ref<Order>>, Ref<Transform>)>,
    attached: Query<
        (Entity, &Step, &Journey),
        (With<NavAgent>, Or<(With<ChildOf>, With<NavFloor>, With<InNavSpace>)>),
    >,
) {
    let (mut called, moved_at, walked_at) = (Vec::new(), rounds.moved_at, rounds.walked_at);
    let is_displaced = |entity, step: &Step| positions.point(entity) != Some(step.last);
    let new = NewTicks::of(ticks);
    let has_changed = |[agent, step, order]: [Tick; 3]| {
        (new.has(agent) & (agent != walked_at)) | new.has(step) | new.has(order)
    };
    let is_shoved =
        |transform: Tick| new.has(transform) & (transform != moved_at) & (transform != walked_at);
    let mut check = |entity, own: [Tick; 3], transform: Tick, step: &Step| {
        if has_changed(own) || (is_shoved(transform) && is_displaced(entity, step)) {
            called.push(entity);
        }
    };
    if let Ok(tables) = agents.contiguous_iter() {
        for (entities, agents, steps, orders, transforms) in tables {
            let [of_agents, of_steps] = [agents.changed_ticks_slice(), steps.changed_ticks_slice()];
            let of_orders = orders.map_or(of_steps, |orders| orders.changed_ticks_slice());
            let of_transforms = transforms.changed_ticks_slice();
            let blocks =
                [of_agents, of_steps, of_orders, of_transforms].map(|it| it.as_chunks::<BLOCK>().0);
            for block in 0..entities.len().div_ceil(BLOCK) {
                let is_quiet = block < entities.len() / BLOCK && {
                    let [a, b, c, d] = blocks.map(|column| &column[block]);
                    let is_loud =
                        |row: usize| has_changed([a[row], b[row], c[row]]) | is_shoved(d[row]);
                    (0..BLOCK).fold(0, |any, row| any | u32::from(is_loud(row))) == 0
                };
                for row in (block * BLOCK..entities.len()).take(if is_quiet { 0 } else { BLOCK }) {
                    check(
                        entities[row],
                        [of_agents[row], of_steps[row], of_orders[row]],
                        of_transforms[row],
                        &steps[row],
                    );
                }
            }
        }
    } else {
        // A disabling component in a sparse set makes Bevy refuse whole tables.
        for (entity, agent, step, order, transform) in &agents {
            let of_order = order.map_or(step.last_changed(), |order| order.last_changed());
            check(
                entity,
                [agent.last_changed(), step.last_changed(), of_order],
                transform.last_changed(),
                &step,
            );
        }
    }
    let relocated = attached.iter().filter(|&(entity, step, journey)| {
        positions.locate(entity) != Some((step.last, journey.inputs.level))
    });
    called.extend(relocated.map(|(entity, ..)| entity));
    rounds.begin(Phase::Steer, called, clock.delta);
}
