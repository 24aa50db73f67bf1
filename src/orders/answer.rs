//! Turns a task's answer into components and events.

use bevy::prelude::*;

use super::{
    endpoints::Endpoints,
    intake::Inbox,
    order::{Order, OrderKind},
    queue::{Queue, Ticket},
    requester::RequesterItem,
    state::{Effects, Ending, Notice, OrderEvent, Reason, Removal},
    status::{PathFailed, PathFound},
    task::Task,
};
use crate::{
    geometry::{Bounds, LatticePos},
    map::Graph,
    search::{NavPath, PathError, ProfileMap, Reach, Turn, push_turn},
};

/// An answer rests one tick for each this much work that it took, up to `LONGEST_REST`.
const WORK_PER_REST: u64 = 256;
const LONGEST_REST: u64 = 30;
/// A chaser that has caught up and is more than this many steps behind again has lost touch.
const IN_TOUCH: u32 = 5;

/// What must wait for the whole world: new and lost paths, and then the events.
#[derive(Default)]
pub(super) struct Deliveries {
    paths: Vec<(Entity, NavPath)>,
    removals: Vec<(Entity, Removal)>,
    /// Each with the ticket that it answers.
    events: Vec<(Ticket, Result<f32, PathError>)>,
}

impl Deliveries {
    pub(super) fn send(mut self, commands: &mut Commands) {
        if self.paths.is_empty() && self.removals.is_empty() && self.events.is_empty() {
            return;
        }
        self.events.sort_unstable_by_key(|event| event.0.number);
        commands.queue(move |world: &mut World| {
            world.resource_mut::<Inbox>().delivering = true;
            // It fails only for entities that are gone, and serves all the others.
            world.try_insert_batch(self.paths).ok();
            world.resource_mut::<Inbox>().delivering = false;
            for (entity, removal) in self.removals {
                if let Ok(mut entity) = world.get_entity_mut(entity) {
                    removal.apply(&mut entity);
                }
            }
            for (Ticket { number, entity }, answer) in self.events {
                // An earlier observer may have replaced or removed this request.
                if world.get::<Order>(entity).is_some_and(|order| order.id() <= number) {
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
pub(super) fn quarter_bounds(path: &NavPath) -> [Bounds; 4] {
    let end = |quarter: usize| (path.turns.len() - 1) * quarter / 4;
    let part = |quarter| &path.turns[end(quarter)..=end(quarter + 1)];
    core::array::from_fn(|quarter| {
        Bounds::around(part(quarter).iter().map(|turn| turn.pos.point()))
    })
}

/// What handing out an answer needs.
pub(super) struct AnswerContext<'a, 'w, 's> {
    pub endpoints: &'a Endpoints<'w, 's>,
    pub queue: &'a mut Queue,
    pub deliveries: &'a mut Deliveries,
}

impl RequesterItem<'_, '_> {
    /// Ends the search that holds `ticket` with `event`. `cost` is that of the path, if there is one.
    #[inline]
    pub(super) fn conclude(
        &mut self,
        ticket: Ticket,
        event: OrderEvent,
        cost: f32,
        context: &mut AnswerContext,
    ) {
        self.order.kind = context.endpoints.kind(self);
        let Effects { notice, removal, .. } = self.handle(event, context.queue);
        context.deliveries.events.extend(notice.map(|notice| match notice {
            Notice::Found => (ticket, Ok(cost)),
            Notice::Failed(error) => (ticket, Err(error)),
        }));
        let removal = removal.filter(|_| self.path.is_some());
        context.deliveries.removals.extend(removal.map(|removal| (self.entity, removal)));
    }

    pub(super) fn take_answer(
        &mut self,
        mut task: Task,
        map: &ProfileMap,
        context: &mut AnswerContext,
    ) {
        let Some(answer) = task.answer.take() else { return };
        let (ticket, restarts, behind) = (task.ticket, task.restarts, task.behind);
        let is_no_better = answer.as_ref().is_ok_and(|path| self.is_no_better(path, &task));
        self.remember(task, map, context.queue.tick);
        // A search that edits kept disturbing may have missed the best answer.
        let is_doubtful =
            answer.as_ref().map_or(restarts > 1, |path| restarts > 0 && !path.optimal);
        match answer {
            Err(error) => self.conclude(ticket, OrderEvent::NotFound(error), 0.0, context),
            Ok(_) if is_no_better => self.conclude(ticket, OrderEvent::NothingNew, 0.0, context),
            Ok(mut path) => {
                behind.into_iter().for_each(|behind| lead_in(&map.graph, &mut path, behind));
                self.take_path(ticket, path, context);
            }
        }
        if is_doubtful && self.order.kind != OrderKind::Once {
            self.handle(OrderEvent::WayOpened, context.queue);
        }
    }

    /// Whether `path` only says to stay where the agent has arrived, or is no better than its own.
    fn is_no_better(&self, path: &NavPath, task: &Task) -> bool {
        let state = self.order.state();
        let stays = state.ending().is_some_and(|ending| {
            path.turns.len() == 1 && path.partial == (ending != Ending::AtGoal)
        });
        stays
            || (state.reason() == Some(Reason::MaybeShorter)
                && task.to_beat.is_some_and(|left| left <= path.last().cost)
                && self.order.inputs.spec == task.spec)
    }

    /// Notes what the answer to `task` was worked out from.
    fn remember(&mut self, task: Task, map: &ProfileMap, tick: u64) {
        let order = &mut *self.order;
        (order.inputs.start, order.inputs.spec) = (task.start, task.spec);
        order.inputs.version = map.journal.now();
        order.rest_until = tick + 1 + (task.work / WORK_PER_REST).min(LONGEST_REST);
        order.kept = task.kept.filter(|_| self.is_agent || self.request.keep_updated);
    }

    fn take_path(&mut self, ticket: Ticket, path: NavPath, context: &mut AnswerContext) {
        let is_short = self.order.kind == OrderKind::Chase
            && !matches!(self.request.reach, Reach::AwayFrom(_))
            && path.step_count() <= IN_TOUCH;
        self.conclude(ticket, OrderEvent::Found { is_short }, path.cost(), context);
        let order = &mut *self.order;
        if order.kind != OrderKind::Once {
            (order.inputs.cost, order.inputs.bounds) = (path.last().cost, quarter_bounds(&path));
            order.floor = order.floor.or(self.is_agent.then_some(order.inputs.start.floor));
        }
        match &mut self.path {
            Some(old) => **old = path,
            None => context.deliveries.paths.push((self.entity, path)),
        }
    }
}

/// Makes `path` begin on `behind`, the cell before its start, unless it turns back through there.
fn lead_in(graph: &Graph, path: &mut NavPath, behind: LatticePos) {
    let Some(step) = graph.leg_cost(behind, path.turns[0].pos, false, 0.0) else { return };
    if path.find_leg(behind).is_none() {
        let mut turns = vec![Turn { pos: behind, cost: 0, link: false }];
        for turn in &path.turns {
            push_turn(graph.lattice, &mut turns, Turn { cost: turn.cost + step, ..*turn });
        }
        path.turns = turns.into();
    }
}
