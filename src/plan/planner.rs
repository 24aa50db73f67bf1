//! Spends the frame's budget: on requests first, and then on tables and fields.

use bevy::{
    prelude::*,
    tasks::{ComputeTaskPool, TaskPool},
};

use super::{
    Queue,
    answer::{Deliveries, Orders},
    ends::Ends,
    lane::{Lane, Task},
    order::Stage,
    queue::Ticket,
    shared::Shared,
};
use crate::{NavField, NavGrid, NavSettings, search::OVERHEAD};

/// The most tasks in one round, which keeps them in the cache between their stages.
const LARGEST_ROUND: u64 = 2048;
/// Less work than this is done sooner than other threads can be woken for it.
const WORTH_THREADS: u64 = 2000;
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

#[derive(Resource, Default)]
pub(super) struct Planner {
    lanes: Vec<Lane>,
    shared: Shared,
    /// The recent work of one request, from which rounds are sized.
    typical: u64,
    mapless: u64,
}

pub(super) fn plan(
    (mut planner, mut queue, mut stats): (ResMut<Planner>, ResMut<Queue>, ResMut<Stats>),
    (grid, settings): (Res<NavGrid>, Res<NavSettings>),
    (mut orders, ends): (Orders, Ends),
    mut commands: Commands,
) {
    let (planner, budget) = (&mut *planner, settings.budget.max(1));
    queue.tick += 1;
    planner.shared.prune(&grid, queue.tick);
    *stats = Stats { field_bytes: planner.shared.bytes(), ..default() };
    let is_live = |ticket: Ticket| {
        orders.get(ticket.entity).is_ok_and(|asker| asker.order.ticket == ticket.number)
    };
    if queue.tick.is_multiple_of(64) {
        queue.retain(is_live);
        grid.pool.trim(ComputeTaskPool::try_get().map_or(0, |pool| pool.thread_num()) + 1);
    }
    planner.mapless = if grid.is_empty() && queue.len() > 0 { planner.mapless + 1 } else { 0 };
    if planner.mapless == PATIENCE {
        warn!(
            "path requests are waiting for a map: insert a NavLayer on a tilemap, or insert a NavGrid"
        );
    }
    if grid.is_empty() {
        return;
    }
    for lane in planner
        .lanes
        .iter_mut()
        .filter(|lane| lane.tasks.first().is_some_and(|task| !is_live(task.ticket)))
    {
        lane.tasks.clear();
        lane.suspended = None;
    }
    let workers = settings.workers.clamp(1, 256);
    planner.lanes.resize_with(planner.lanes.len().max(workers), Lane::default);

    let mut deliveries = Deliveries::default();
    let mut unserved = Vec::new();
    while stats.work < budget {
        let round = ((budget - stats.work) / planner.typical.max(OVERHEAD))
            .clamp(workers as u64, LARGEST_ROUND);
        let mut free: Vec<&mut Lane> =
            planner.lanes[..workers].iter_mut().filter(|lane| lane.tasks.is_empty()).collect();
        let (mut dealt, lanes) = (0, free.len());
        while lanes > 0
            && dealt < round * lanes as u64 / workers as u64
            && stats.work < budget
            && let Some(ticket) = queue.pop()
        {
            let Some(mut asker) = orders
                .get_mut(ticket.entity)
                .ok()
                .filter(|asker| asker.order.ticket == ticket.number)
            else {
                continue;
            };
            stats.work += 4;
            let Some((mut task, view)) =
                asker.task(ticket, &grid, &ends, &mut queue, &mut deliveries)
            else {
                continue;
            };
            // Fields may take three quarters of the budget, and leave the rest to other goals.
            if planner.shared.serve(
                &mut task,
                (&grid, view),
                queue.tick,
                &mut stats.work,
                budget - budget / 4,
            ) {
                free[dealt as usize % lanes].tasks.push(task);
                dealt += 1;
            } else {
                unserved.push(ticket);
            }
        }
        let Some(work) = planner.run(
            &grid,
            budget.saturating_sub(stats.work),
            budget / workers as u64 / 2,
            dealt,
        ) else {
            break;
        };
        stats.work += work;
        let mut skipped = Vec::new();
        let mut done: Vec<Task> = Vec::with_capacity(dealt as usize);
        for lane in &mut planner.lanes {
            let answered = lane.tasks.iter().take_while(|task| task.answer.is_some()).count();
            done.extend(lane.tasks.drain(..answered));
            for task in lane.tasks.drain(usize::from(lane.suspended.is_some())..) {
                skipped.push(task.ticket);
                if let Ok(mut asker) = orders.get_mut(task.ticket.entity) {
                    asker.order.kept = task.kept;
                }
            }
        }
        queue.put_back(skipped);
        if !done.is_empty() {
            let mean = done.iter().map(|task| task.work).sum::<u64>() / done.len() as u64;
            planner.typical = planner.typical.midpoint(mean);
        }
        for task in done {
            let (Ok(mut asker), Ok(view)) =
                (orders.get_mut(task.ticket.entity), grid.view_of(task.profile.as_ref()))
            else {
                continue;
            };
            planner.shared.note(&task, view, queue.tick);
            (stats.answered, stats.expanded) = (stats.answered + 1, stats.expanded + task.expanded);
            asker.take_answer(task, view, &ends, &mut queue, &mut deliveries);
        }
    }
    queue.put_back(unserved);
    for task in planner.lanes.iter().flat_map(|lane| &lane.tasks) {
        if let Ok(mut asker) = orders.get_mut(task.ticket.entity) {
            asker.order.stage = Stage::Suspended;
            asker.wake();
        }
    }
    deliveries.send(&mut commands);
}

impl Planner {
    /// Runs every lane that has a task on an equal share of `budget`. Returns the work, or
    /// `None` if no lane had any.
    fn run(&mut self, grid: &NavGrid, budget: u64, slice: u64, dealt: u64) -> Option<u64> {
        let mut busy: Vec<&mut Lane> =
            self.lanes.iter_mut().filter(|lane| !lane.tasks.is_empty()).collect();
        let (shared, share) = (&self.shared, budget.checked_div(busy.len() as u64)?.max(1));
        let is_light = dealt * self.typical < WORTH_THREADS
            && busy.iter().all(|lane| lane.suspended.is_none());
        if busy.len() == 1 || is_light {
            return Some(busy.iter_mut().map(|lane| lane.run(grid, shared, share, slice)).sum());
        }
        let spent = ComputeTaskPool::get_or_init(TaskPool::default).scope(|scope| {
            for lane in busy {
                scope.spawn(async move { lane.run(grid, shared, share, slice) });
            }
        });
        Some(spent.into_iter().sum())
    }
}

/// Gives fields and tables what requests left of the budget, and a little even if that is nothing.
pub(super) fn upkeep(
    mut grid: ResMut<NavGrid>,
    (settings, queue, mut stats): (Res<NavSettings>, Res<Queue>, ResMut<Stats>),
    mut fields: Query<(Entity, &mut NavField)>,
) {
    let spare =
        |stats: &Stats| settings.budget.saturating_sub(stats.work).max(settings.budget / 8 + 1);
    let mut waiting: Vec<_> =
        fields.iter_mut().filter(|(_, field)| !field.is_ready(&grid)).collect();
    let first = queue.tick as usize % waiting.len().max(1);
    waiting.rotate_left(first);
    let mut left = spare(&stats);
    for (entity, field) in &mut waiting {
        match field.update(&grid, left) {
            Ok(work) => (left, stats.work) = (left.saturating_sub(work), stats.work + work),
            Err(error) => warn_once!("NavField {entity} cannot be built: {error}"),
        }
    }
    // Tables change no answer, so they are no change to the resource.
    stats.work += grid.bypass_change_detection().upkeep(spare(&stats));
}
