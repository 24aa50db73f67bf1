//! Turns a task's answer into components and events.

use bevy::prelude::*;

use super::{
    NavStatus, Order, PathFailed, PathFound, Queue, Reason, asker::AskerItem, ends::Ends,
    intake::Inbox, queue::Ticket, task::Task,
};
use crate::{
    NavPath, PathError,
    grid::{Bounds, Graph, Site},
    search::{Turn, push_turn},
    tables::View,
};

/// An answer rests one tick for each this much work that it took, up to `LONGEST_REST`.
const WORK_PER_REST: u64 = 256;
const LONGEST_REST: u64 = 30;

/// What must wait for the whole world: new and lost paths, and then the events.
#[derive(Default)]
pub(super) struct Deliveries {
    paths: Vec<(Entity, NavPath)>,
    lost: Vec<Entity>,
    /// Each with the ticket that it answers.
    events: Vec<(Ticket, Result<f32, PathError>)>,
}

impl Deliveries {
    pub(super) fn send(mut self, commands: &mut Commands) {
        if self.paths.is_empty() && self.lost.is_empty() && self.events.is_empty() {
            return;
        }
        self.events.sort_unstable_by_key(|event| event.0.number);
        commands.queue(move |world: &mut World| {
            world.resource_mut::<Inbox>().delivering = true;
            // It fails only for entities that are gone, and serves all the others.
            world.try_insert_batch(self.paths).ok();
            world.resource_mut::<Inbox>().delivering = false;
            for entity in self.lost {
                if let Ok(mut entity) = world.get_entity_mut(entity) {
                    entity.remove::<NavPath>();
                }
            }
            for (Ticket { number, entity }, answer) in self.events {
                // An earlier observer may have replaced or removed this request.
                if world.get::<Order>(entity).is_some_and(|order| order.first_ticket <= number) {
                    match answer {
                        Ok(cost) => world.trigger(PathFound { entity, cost }),
                        Err(error) => world.trigger(PathFailed { entity, error }),
                    }
                    world.flush();
                }
            }
        });
    }
}

/// A box around each quarter of the legs of `path`.
pub(super) fn bounds(path: &NavPath) -> [Bounds; 4] {
    let end = |quarter: usize| (path.turns.len() - 1) * quarter / 4;
    let part = |quarter| &path.turns[end(quarter)..=end(quarter + 1)];
    core::array::from_fn(|quarter| {
        Bounds::around(part(quarter).iter().map(|turn| turn.site.point()))
    })
}

impl AskerItem<'_, '_> {
    pub(super) fn fail(
        &mut self,
        error: PathError,
        ends: &Ends,
        queue: &mut Queue,
        deliveries: &mut Deliveries,
    ) {
        if *self.status != NavStatus::Failed(error) {
            deliveries
                .events
                .push((Ticket { number: self.order.ticket, entity: self.entity }, Err(error)));
        }
        deliveries.lost.extend(self.path.is_some().then_some(self.entity));
        self.order.announced = false;
        self.set_status(NavStatus::Failed(error), ends, queue);
        self.wake();
    }

    pub(super) fn take_answer(
        &mut self,
        task: Task,
        view: &View,
        ends: &Ends,
        queue: &mut Queue,
        deliveries: &mut Deliveries,
    ) {
        let order = &mut *self.order;
        let same_question = order.reason == Reason::Hopeful && order.aim == task.aim;
        (order.start, order.aim, order.stamp) = (task.start, task.aim, view.journal.now());
        order.rest_until = queue.tick + 1 + (task.work / WORK_PER_REST).min(LONGEST_REST);
        order.kept = task.kept.filter(|_| self.agent.is_some() || self.request.keep_updated);
        let mut path = match task.answer {
            Some(Ok(path)) => path,
            Some(Err(error)) => {
                self.fail(error, ends, queue, deliveries);
                if task.restarts > 1 && self.order.standing {
                    queue.defer(self.entity, &mut self.order, Reason::Hopeful);
                }
                return;
            }
            None => return,
        };
        order.cost = path.last().cost;
        order.floor = order.floor.or(self.agent.is_some().then_some(task.start.floor));
        if *self.status == NavStatus::Arrived
            && path.turns.len() == 1
            && path.partial == order.fell_short
        {
            return self.set_status(NavStatus::Arrived, ends, queue);
        }
        if same_question && task.to_beat.is_some_and(|left| left <= path.last().cost) {
            return self.set_status(NavStatus::Ready, ends, queue);
        }
        if let Some(behind) = task.behind {
            lead_in(&view.graph, &mut path, behind);
        }
        (order.handed, order.crowded_out) = (false, false);
        if !core::mem::replace(&mut order.announced, true) {
            deliveries.events.push((task.ticket, Ok(path.cost())));
        }
        self.set_status(NavStatus::Ready, ends, queue);
        if self.order.standing {
            self.order.bounds = bounds(&path);
            if task.restarts > 0 && !path.optimal {
                queue.defer(self.entity, &mut self.order, Reason::Hopeful);
            }
        }
        self.wake();
        match &mut self.path {
            Some(old) => **old = path,
            None => deliveries.paths.push((self.entity, path)),
        }
    }
}

/// Makes `path` begin on `behind`, the cell before its start, unless it turns back through there.
fn lead_in(graph: &Graph, path: &mut NavPath, behind: Site) {
    let Some(step) = graph.leg_cost(behind, path.turns[0].site, false, 0.0) else { return };
    if path.find_leg(behind).is_none() {
        let mut turns = vec![Turn { site: behind, cost: 0, link: false }];
        for turn in &path.turns {
            push_turn(graph.lattice, &mut turns, Turn { cost: turn.cost + step, ..*turn });
        }
        path.turns = turns.into();
    }
}
