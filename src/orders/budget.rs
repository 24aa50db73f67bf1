//! Shares the frame's budget among the spaces: for requests first, and then for fields and tables.

use std::collections::BTreeMap;

use bevy::{ecs::system::NonSendMarker, prelude::*};

use super::{
    answer::{AnswerContext, Deliveries},
    endpoints::Endpoints,
    planner::{Planner, SpaceBudget},
    queue::{Queue, Ticket},
    request::PathRequest,
    requester::Orders,
    state::OrderEvent,
    worker::Worker,
};
use crate::{
    agent::NavAgent,
    grid::{NavField, NavGrid, threads},
    map::NavProfile,
    search::PathError,
    settings::NavSettings,
    spaces::{Grids, GridsMut, Positions, SpaceId},
};

/// The ticks between two looks for what is no longer needed.
const TIDYING: u64 = 64;
/// Requests that have waited this many ticks for a map get one warning.
const PATIENCE: u64 = 600;

/// What the last frame's planning did.
#[derive(Resource, Clone, Copy, Debug, Default)]
pub(crate) struct Stats {
    pub answered: u64,
    pub expanded: u64,
    pub work: u64,
    pub field_bytes: usize,
}

#[derive(Resource, Clone, Default)]
pub(crate) struct Planners {
    by_space: BTreeMap<SpaceId, Planner>,
    /// The ticks for which some request has waited for a map.
    mapless: u64,
}

/// It runs on the main thread, so that the main thread runs searches too.
pub(super) fn plan(
    (mut planners, mut queue, mut stats): (ResMut<Planners>, ResMut<Queue>, ResMut<Stats>),
    (grids, settings, _): (Grids, Res<NavSettings>, NonSendMarker),
    (mut orders, endpoints): (Orders, Endpoints),
    mut commands: Commands,
) {
    let (budget, worker_count) = (settings.budget.max(1), settings.workers.clamp(1, 256));
    let (queue, mut deliveries) = (&mut *queue, Deliveries::default());
    (queue.tick, *stats) = (queue.tick + 1, Stats::default());
    planners.tidy(&grids, &orders, queue);
    sort_into_lines(
        &grids,
        &mut orders,
        &mut AnswerContext { endpoints: &endpoints, queue, deliveries: &mut deliveries },
    );
    let mut turns = planners.busy_spaces(&grids, queue);
    // Each space gets an equal share of what is left. What the last ones do not need goes round again.
    for _ in 0..turns.len().min(2) {
        let mut waiting = turns.len() as u64;
        turns.retain(|&space| {
            let share = budget.saturating_sub(stats.work).div_ceil(waiting);
            waiting -= 1;
            let Some(grid) = grids.get(space) else { return false };
            let mut line = core::mem::take(queue.lines.entry(space).or_default());
            let context =
                AnswerContext { endpoints: &endpoints, queue, deliveries: &mut deliveries };
            let orders = &mut orders;
            let mut allotted = SpaceBudget {
                space,
                grid,
                line: &mut line,
                orders,
                context,
                budget: share,
                worker_count,
                is_only_space: grids.is_single(),
                stats: default(),
            };
            planners.by_space.entry(space).or_default().work(&mut allotted);
            let Stats { answered, expanded, work, .. } = allotted.stats;
            (stats.answered, stats.expanded) =
                (stats.answered + answered, stats.expanded + expanded);
            stats.work += work;
            queue.lines.entry(space).or_default().append(line);
            work >= share
        });
    }
    for ticket in planners.by_space.values().flat_map(Planner::running) {
        if let Ok(mut requester) = orders.get_mut(ticket.entity) {
            requester.handle(OrderEvent::SearchPaused, queue);
        }
    }
    stats.field_bytes = planners.by_space.values().map(|planner| planner.shared.bytes()).sum();
    deliveries.send(&mut commands);
}

/// Puts each new ticket in the line of its entity's space.
fn sort_into_lines(grids: &Grids, orders: &mut Orders, context: &mut AnswerContext) {
    if grids.is_single() {
        let Queue { lines, newcomers, .. } = context.queue;
        return lines.entry(default()).or_default().urgent.extend(newcomers.drain(..));
    }
    for ticket in core::mem::take(&mut context.queue.newcomers) {
        let space = context.endpoints.positions.level(ticket.entity).space;
        if grids.get(space).is_some() {
            context.queue.lines.entry(space).or_default().urgent.push_back(ticket);
        } else if let Some(mut requester) =
            orders.get_mut(ticket.entity).ok().filter(|it| it.order.holds(ticket))
        {
            requester.refuse(ticket, PathError::NoSpace, context);
        }
    }
}

impl Planners {
    /// Drops what no one is waiting for any more, and what belongs to spaces that are gone.
    fn tidy(&mut self, grids: &Grids, orders: &Orders, queue: &mut Queue) {
        let is_live =
            |ticket: Ticket| orders.get(ticket.entity).is_ok_and(|it| it.order.holds(ticket));
        let gone = queue.lines.extract_if(.., |&space, _| grids.get(space).is_none());
        queue.newcomers.extend(gone.flat_map(|(_, line)| line.into_tickets()));
        self.by_space.retain(|&space, planner| {
            let Some(grid) = grids.get(space) else {
                queue.newcomers.extend(planner.running());
                return false;
            };
            planner.shared.prune(grid, queue.tick);
            for worker in &mut planner.workers {
                if worker.tasks.first().is_some_and(|task| !is_live(task.ticket)) {
                    *worker = Worker::default();
                }
            }
            true
        });
        if queue.tick.is_multiple_of(TIDYING) {
            queue.lines.values_mut().for_each(|line| line.retain(is_live));
            grids.iter().for_each(|(_, grid)| grid.pool.trim(threads()));
        }
    }

    /// The spaces that have a map and something to search for. They take it in turns to be first.
    fn busy_spaces(&mut self, grids: &Grids, queue: &Queue) -> Vec<SpaceId> {
        let busy = queue.lines.iter().filter(|(space, line)| {
            line.has_work(queue.tick)
                || self.by_space.get(space).is_some_and(|it| it.running().next().is_some())
        });
        let (mut busy, mapless): (Vec<_>, Vec<_>) = busy
            .map(|(&space, _)| space)
            .partition(|&space| grids.get(space).is_some_and(NavGrid::is_settled));
        self.mapless = if mapless.is_empty() { 0 } else { self.mapless + 1 };
        if self.mapless == PATIENCE {
            warn!(
                "path requests are waiting for a map: insert a NavLayer on a tilemap, or insert a NavGrid"
            );
        }
        let first = queue.tick as usize % busy.len().max(1);
        busy.rotate_left(first);
        busy
    }
}

/// Marks the profile maps that agents and orders need as in use, so that they are not dropped.
pub(super) fn keep_profile_maps(
    (grids, positions, queue): (Grids, Positions, Res<Queue>),
    units: Query<
        (Entity, Option<&PathRequest>, Has<NavAgent>, Option<&NavProfile>),
        Or<(With<PathRequest>, With<NavAgent>)>,
    >,
) {
    if queue.tick.is_multiple_of(TIDYING) && grids.iter().any(|(_, grid)| grid.maps.is_crowded()) {
        for (entity, request, is_agent, own) in &units {
            if (is_agent || request.is_some_and(|request| request.keep_updated))
                && let Some(grid) = grids.get(positions.level(entity).space)
            {
                grid.map_for(PathRequest::effective_profile(request, own)).ok();
            }
        }
    }
}

/// What requests left of half the budget, as upkeep runs on one thread, and a little even if that
/// is nothing.
fn spare(settings: &NavSettings, stats: &Stats) -> u64 {
    (settings.budget / 2).saturating_sub(stats.work).max(settings.budget / 16 + 1)
}

pub(super) fn grow_fields(
    (grids, positions): (Grids, Positions),
    (settings, queue, mut stats): (Res<NavSettings>, Res<Queue>, ResMut<Stats>),
    mut fields: Query<(Entity, &mut NavField)>,
) {
    let waiting = fields.iter_mut().filter_map(|(entity, field)| {
        let grid = grids.get(positions.level(entity).space)?;
        (!field.is_ready(grid)).then_some((entity, field, grid))
    });
    let mut waiting: Vec<_> = waiting.collect();
    waiting.sort_unstable_by_key(|field| field.0);
    let first = queue.tick as usize % waiting.len().max(1);
    waiting.rotate_left(first);
    let mut left = spare(&settings, &stats);
    for (entity, field, grid) in &mut waiting {
        match field.update(grid, left) {
            Ok(work) => (left, stats.work) = (left.saturating_sub(work), stats.work + work),
            Err(error) => warn_once!("NavField {entity} cannot be built: {error}"),
        }
    }
}

pub(super) fn build_tables(
    mut grids: GridsMut,
    (settings, queue, planners, mut stats): (
        Res<NavSettings>,
        Res<Queue>,
        Res<Planners>,
        ResMut<Stats>,
    ),
) {
    let (mut spaces, mut left) = (grids.ids(), spare(&settings, &stats));
    let first = queue.tick as usize % spaces.len();
    spaces.rotate_left(first);
    for space in spaces {
        let Some(mut grid) = grids.get(space) else { continue };
        let field_bytes = planners.by_space.get(&space).map_or(0, |planner| planner.shared.bytes());
        // Tables change no answer, so they are no change to the grid.
        let work = grid.bypass_change_detection().upkeep_beside(field_bytes, left);
        (left, stats.work) = (left.saturating_sub(work), stats.work + work);
    }
}
