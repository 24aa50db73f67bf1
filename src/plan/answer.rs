//! Turns an order into a task, and a task's answer into components and events.

use bevy::{ecs::query::QueryData, prelude::*};

use super::{
    NavStatus, Order, PathFailed, PathFound, Queue, Reason, ends::Ends, intake::Inbox, lane::Task,
    order::Stage, queue::Ticket,
};
use crate::{
    NavAgent, NavGrid, NavPath, NavPlace, NavProfile, PathError, PathRequest,
    grid::{Bounds, Graph, Site},
    search::{Turn, push_turn},
    tables::View,
};

/// An answer rests one tick for each this much work that it took, up to `LONGEST_REST`.
const WORK_PER_REST: u64 = 256;
const LONGEST_REST: u64 = 30;

/// An entity with a request.
#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Asker {
    pub entity: Entity,
    pub request: &'static PathRequest,
    pub order: &'static mut Order,
    pub status: &'static mut NavStatus,
    pub path: Option<&'static mut NavPath>,
    pub agent: Option<&'static mut NavAgent>,
    own_profile: Option<&'static NavProfile>,
}

pub(crate) type Orders<'w, 's> = Query<'w, 's, Asker>;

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

pub(super) fn bounds(path: &NavPath) -> Bounds {
    Bounds::around(path.turns.iter().map(|turn| turn.site.point()))
}

impl AskerItem<'_, '_> {
    pub(super) fn profile(&self) -> Option<&NavProfile> {
        self.request.profile.as_ref().or(self.own_profile)
    }

    /// Makes its agent look at its path again before it moves.
    pub(super) fn wake(&mut self) {
        if let Some(agent) = &mut self.agent {
            agent.bypass_change_detection().wake();
        }
    }

    /// Sets the status, and with it what is watched from now on.
    pub(super) fn set_status(&mut self, status: NavStatus, ends: &Ends, queue: &mut Queue) {
        self.status.set_if_neq(status);
        let (request, order) = (self.request, &mut *self.order);
        order.stage = Stage::Answered;
        order.standing = self.agent.is_some() || request.keep_updated;
        if order.standing {
            let is_loose = |place: &NavPlace| matches!(place, NavPlace::Entity(_));
            let start_may_move = status != NavStatus::Ready
                || (self.agent.is_none() && request.start.as_ref().is_none_or(is_loose));
            order.chases = ends.is_chase(request);
            order.follows = start_may_move || request.goals.iter().any(is_loose);
            queue.followers |= order.follows;
        }
    }

    /// The search that its order needs, unless it needs none or fails at once.
    pub(super) fn task<'a>(
        &mut self,
        ticket: Ticket,
        grid: &'a NavGrid,
        ends: &Ends,
        queue: &mut Queue,
        deliveries: &mut Deliveries,
    ) -> Option<(Task, &'a View)> {
        let found =
            grid.view_of(self.profile()).and_then(|view| Ok((view, ends.of(grid, view, self)?)));
        let (view, (mut start, aim)) = match found {
            Ok(found) => found,
            Err(error) => {
                self.order.aim = default();
                self.fail(error, ends, queue, deliveries);
                return None;
            }
        };
        let order = &mut *self.order;
        if order.reason == Reason::Repeated {
            if (order.start, &order.aim, order.stamp) == (start, &aim, view.journal.now()) {
                order.stage = Stage::Answered;
                return None;
            }
            order.announced = false;
        }
        order.stage = Stage::Queued;
        // A chaser that is crossing to a cell plans from there, so that it does not dither
        // between equal routes as its target moves.
        let ahead =
            self.path.as_ref().filter(|_| order.reason == Reason::Moved && self.agent.is_some());
        let ahead = ahead
            .and_then(|path| step_ahead(&view.graph, path, start))
            .filter(|_| aim.reached(&view.graph, start).is_none());
        let behind = ahead.map(|ahead| core::mem::replace(&mut start, ahead));
        let walked =
            self.path.as_ref().filter(|path| order.reason == Reason::Hopeful && !path.partial);
        let to_beat = walked.and_then(|path| cost_from(&view.graph, path, start));
        let kept = order.kept.take();
        let (profile, options) = (self.profile().cloned(), self.request.options.clone());
        let task = Task {
            ticket,
            profile,
            start,
            behind,
            to_beat,
            aim,
            options,
            kept,
            field: None,
            work: 0,
            expanded: 0,
            restarts: 0,
            answer: None,
        };
        Some((task, view))
    }

    fn fail(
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

/// The cell after `site` on the leg that an agent is walking, if that move is still legal.
fn step_ahead(graph: &Graph, path: &NavPath, site: Site) -> Option<Site> {
    let next = path.step_from(path.find_leg(site)?, site)?;
    graph.allows(site, next).then_some(next)
}

/// The cost of what is left of `path` from `site`, if that is on it.
fn cost_from(graph: &Graph, path: &NavPath, site: Site) -> Option<u64> {
    let turn = path.turns.get(path.find_leg(site)?)?;
    Some(graph.leg_cost(site, turn.site, turn.link, 0.0)? + path.last().cost - turn.cost)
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
