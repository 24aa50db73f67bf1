//! Spends the frame's budget: on requests first, and then on tables and fields.

use bevy::{
    prelude::*,
    tasks::{ComputeTaskPool, TaskPool},
};

use super::{
    Queue, answer::Deliveries, asker::Orders, ends::Ends, lane::Lane, order::Stage, queue::Ticket,
    shared::Shared,
};
use crate::{
    NavAgent, NavField, NavGrid, NavProfile, NavSettings, PathRequest, grid::threads,
    search::OVERHEAD,
};

/// The most tasks in one round, which keeps them in the cache between their stages.
const LARGEST_ROUND: u64 = 2048;
/// Less work than this is done sooner than other threads can be woken for it.
const WORTH_THREADS: u64 = 2000;
/// The work that looking up a request's ends counts as.
const DEALING: u64 = 4;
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

#[derive(Resource, Default)]
pub(super) struct Planner {
    lanes: Vec<Lane>,
    shared: Shared,
    /// The recent work of one request, from which rounds are sized.
    typical: u64,
    mapless: u64,
}

/// What one frame's planning works with.
struct Frame<'a, 'w, 's, 'e, 't> {
    grid: &'a NavGrid,
    orders: Orders<'w, 's>,
    ends: Ends<'e, 't>,
    queue: &'a mut Queue,
    stats: &'a mut Stats,
    budget: u64,
    deliveries: Deliveries,
    /// The tickets that wait for a shared field to grow.
    unserved: Vec<Ticket>,
}

pub(super) fn plan(
    (mut planner, mut queue, mut stats): (ResMut<Planner>, ResMut<Queue>, ResMut<Stats>),
    (grid, settings): (Res<NavGrid>, Res<NavSettings>),
    (orders, ends): (Orders, Ends),
    mut commands: Commands,
) {
    let (budget, workers) = (settings.budget.max(1), settings.workers.clamp(1, 256));
    queue.tick += 1;
    *stats = Stats::default();
    let (queue, stats) = (&mut *queue, &mut *stats);
    let mut frame = Frame {
        grid: &grid,
        orders,
        ends,
        queue,
        stats,
        budget,
        deliveries: default(),
        unserved: Vec::new(),
    };
    planner.tidy(&mut frame, workers);
    while !grid.is_empty() && frame.stats.work < budget {
        let dealt = planner.deal(&mut frame, workers);
        let left = budget.saturating_sub(frame.stats.work);
        let Some(work) = planner.run(&grid, left, budget / workers as u64 / 2, dealt) else {
            break;
        };
        frame.stats.work += work;
        planner.collect(&mut frame);
    }
    frame.stats.field_bytes = planner.shared.bytes();
    frame.queue.put_back(frame.unserved);
    for task in planner.lanes.iter().flat_map(|lane| &lane.tasks) {
        if let Ok(mut asker) = frame.orders.get_mut(task.ticket.entity) {
            asker.order.stage = Stage::Suspended;
            asker.wake();
        }
    }
    frame.deliveries.send(&mut commands);
}

impl Planner {
    /// Drops what no one is waiting for any more.
    fn tidy(&mut self, frame: &mut Frame, workers: usize) {
        let Frame { grid, orders, queue, .. } = frame;
        let is_live = |ticket: Ticket| {
            orders.get(ticket.entity).is_ok_and(|asker| asker.order.ticket == ticket.number)
        };
        self.shared.prune(grid, queue.tick);
        if queue.tick.is_multiple_of(TIDYING) {
            queue.retain(is_live);
            grid.pool.trim(threads());
        }
        for lane in &mut self.lanes {
            if lane.tasks.first().is_some_and(|task| !is_live(task.ticket)) {
                *lane = Lane::default();
            }
        }
        self.lanes.resize_with(self.lanes.len().max(workers), Lane::default);
        self.mapless = if grid.is_empty() && queue.len() > 0 { self.mapless + 1 } else { 0 };
        if self.mapless == PATIENCE {
            warn!(
                "path requests are waiting for a map: insert a NavLayer on a tilemap, or insert a NavGrid"
            );
        }
    }

    /// Deals the free lanes as many tasks as the budget is likely to cover, and counts them.
    fn deal(&mut self, frame: &mut Frame, workers: usize) -> u64 {
        let Frame { grid, orders, ends, queue, stats, budget, deliveries, unserved } = frame;
        let round = ((*budget - stats.work) / self.typical.max(OVERHEAD))
            .clamp(workers as u64, LARGEST_ROUND);
        let mut free: Vec<&mut Lane> =
            self.lanes[..workers].iter_mut().filter(|lane| lane.tasks.is_empty()).collect();
        let (mut dealt, lanes) = (0, free.len());
        while dealt < round as usize * lanes / workers
            && stats.work < *budget
            && let Some(ticket) = queue.pop()
        {
            let live = orders
                .get_mut(ticket.entity)
                .ok()
                .filter(|asker| asker.order.ticket == ticket.number);
            let Some(mut asker) = live else { continue };
            stats.work += DEALING;
            let Some((mut task, view)) = asker.task(ticket, grid, ends, queue, deliveries) else {
                continue;
            };
            // Fields may take three quarters of the budget, and leave the rest to other goals.
            if self.shared.serve(
                &mut task,
                (grid, view),
                queue.tick,
                &mut stats.work,
                *budget - *budget / 4,
            ) {
                free[dealt % lanes].tasks.push(task);
                dealt += 1;
            } else {
                unserved.push(ticket);
            }
        }
        dealt as u64
    }

    /// Hands out the lanes' answers, and puts the tasks that they did not begin back in the queue.
    fn collect(&mut self, frame: &mut Frame) {
        let Frame { grid, orders, ends, queue, stats, deliveries, .. } = frame;
        let (mut skipped, mut work, before) = (Vec::new(), 0, stats.answered);
        for lane in &mut self.lanes {
            let answered = lane.tasks.iter().take_while(|task| task.answer.is_some()).count();
            for task in lane.tasks.drain(..answered) {
                let asker = orders.get_mut(task.ticket.entity).ok();
                if let Some((mut asker, view)) = asker.zip(grid.view_of(task.profile.as_ref()).ok())
                {
                    self.shared.note(&task, view, queue.tick);
                    work += task.work;
                    stats.answered += 1;
                    stats.expanded += task.expanded;
                    asker.take_answer(task, view, ends, queue, deliveries);
                }
            }
            for task in lane.tasks.drain(usize::from(lane.suspended.is_some())..) {
                skipped.push(task.ticket);
                if let Ok(mut asker) = orders.get_mut(task.ticket.entity) {
                    asker.order.kept = task.kept;
                }
            }
        }
        queue.put_back(skipped);
        if let Some(mean) = work.checked_div(stats.answered - before) {
            self.typical = self.typical.midpoint(mean);
        }
    }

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

/// Edits reach agents and standing orders through their views, and asking for a view keeps it.
pub(super) fn keep_views(
    (grid, queue): (Res<NavGrid>, Res<Queue>),
    units: Query<(AnyOf<(&PathRequest, &NavAgent)>, Option<&NavProfile>)>,
) {
    if grid.views.is_crowded() && queue.tick.is_multiple_of(TIDYING) {
        for ((request, agent), own) in &units {
            if agent.is_some() || request.is_some_and(|request| request.keep_updated) {
                grid.view_of(PathRequest::unit(request, own)).ok();
            }
        }
    }
}

/// Gives fields and tables what requests left of half the budget, as this runs on one thread, and
/// a little even if that is nothing.
pub(super) fn upkeep(
    mut grid: ResMut<NavGrid>,
    (settings, queue, mut stats): (Res<NavSettings>, Res<Queue>, ResMut<Stats>),
    mut fields: Query<(Entity, &mut NavField)>,
) {
    let spare = |stats: &Stats| {
        (settings.budget / 2).saturating_sub(stats.work).max(settings.budget / 16 + 1)
    };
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
    stats.work += grid.bypass_change_detection().upkeep_beside(stats.field_bytes, spare(&stats));
}
