//! Notices when the ends of an order move.

use bevy::prelude::*;

use super::{
    endpoints::Endpoints,
    queue::Queue,
    requester::{Orders, RequesterItem, handle_all},
    state::{Ending, OrderEvent, Stage},
    status::NavStatus,
};
use crate::{
    map::Graph,
    search::{GoalSpec, PathError},
    spaces::Grids,
};

/// A chaser plans again at once when its target has strayed by this share of the way that is
/// left. A smaller stray hardly changes its next steps, and waits for spare budget.
const STRAY: f32 = 1.0 / 8.0;
/// An order with many goals looks them up less often: once in a tick for each this many.
const GOALS_PER_TICK: u64 = 8;

pub(super) fn follow_ends(
    mut orders: Orders,
    (grids, endpoints): (Grids, Endpoints),
    mut queue: ResMut<Queue>,
    mut commands: Commands,
) {
    if !core::mem::take(&mut queue.has_tracked) {
        return;
    }
    let mut events = Vec::new();
    for mut requester in orders.iter_mut().filter(|it| it.order.must_look_up_ends()) {
        queue.has_tracked = true;
        let (order, state) = (&requester.order, requester.order.state());
        let period = requester.request.goals.len() as u64 / GOALS_PER_TICK + 1;
        let event = if state.ending().is_some() && !order.outlives_arrival(&queue) {
            Some(OrderEvent::RepeatsEnded)
        } else if order.is_due(&queue, period) && state.stage() < Some(Stage::Queued) {
            requester.look_up_ends(&grids, &endpoints)
        } else {
            None
        };
        events.extend(event.map(|event| (requester.entity, event)));
    }
    for (entity, removal) in handle_all(events, &mut orders, &mut queue) {
        commands
            .entity(entity)
            .queue_silenced(move |mut entity: EntityWorldMut| removal.apply(&mut entity));
    }
}

impl RequesterItem<'_, '_> {
    /// The event for its ends having moved, if they have and that matters.
    fn look_up_ends(&mut self, grids: &Grids, endpoints: &Endpoints) -> Option<OrderEvent> {
        let (state, inputs) = (self.order.state(), &self.order.inputs);
        let has_failed_with = |error| state.status() == NavStatus::Failed(error);
        let space = endpoints.positions.level(self.entity).space;
        let Some(grid) = grids.get(space) else {
            return (!has_failed_with(PathError::NoSpace)).then_some(OrderEvent::Displaced);
        };
        if space != self.order.space {
            return Some(OrderEvent::Displaced);
        }
        let map = Some(grid).filter(|grid| !grid.is_empty())?.map_for(self.profile()).ok()?;
        // A walking agent leaves its start behind, and keeps to its path by itself.
        let is_walking = self.is_agent && state.trip().is_some();
        let start = if is_walking { Ok(inputs.start) } else { endpoints.start(grid, map, self) };
        let found =
            start.and_then(|start| Ok((start, endpoints.spec(grid, map, self, start.floor)?)));
        let is_urgent = match found {
            Err(error) if has_failed_with(error) => return None,
            Err(_) => true,
            Ok((start, spec)) if state.ending() == Some(Ending::AtGoal) => {
                if spec.reached(&map.graph, start).is_some() {
                    let inputs = &mut self.order.bypass_change_detection().inputs;
                    (inputs.start, inputs.spec) = (start, spec);
                    return None;
                }
                true
            }
            Ok((start, spec)) if start == inputs.start && spec == inputs.spec => return None,
            Ok((_, spec)) if is_walking => self.has_strayed(&map.graph, &spec),
            // A search that failed may have been long, so it rests before the next.
            Ok(_) => {
                !(has_failed_with(PathError::TooCostly) || has_failed_with(PathError::Unreachable))
            }
        };
        Some(OrderEvent::EndMoved { is_urgent })
    }

    /// Whether the goals are far enough from where they were to change the next steps.
    fn has_strayed(&self, graph: &Graph, now: &GoalSpec) -> bool {
        let before = &self.order.inputs.spec.areas;
        let strays = now.areas.iter().zip(before).map(|(new, old)| old.gap(graph, new.pos));
        let left = self.path.as_ref().map_or(0.0, |path| path.remaining_cost());
        now.areas.len() != before.len() || strays.max().unwrap_or(0).max(1) as f32 >= left * STRAY
    }
}
