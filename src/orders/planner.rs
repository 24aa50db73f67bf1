//! Runs the searches of one space, in rounds that are dealt to its workers.

use bevy::tasks::{ComputeTaskPool, TaskPool};

use super::{
    answer::AnswerContext,
    budget::Stats,
    queue::{Line, Ticket},
    requester::Orders,
    shared::Shared,
    worker::Worker,
};
use crate::{grid::NavGrid, search::OVERHEAD, spaces::SpaceId};

/// The most tasks in one round, which keeps them in the cache between their stages.
const LARGEST_ROUND: u64 = 2048;
/// Less work than this is done sooner than other threads can be woken for it.
const WORTH_THREADS: u64 = 2000;
/// The work that looking up a request's ends counts as.
const DEALING: u64 = 4;

#[derive(Clone, Default)]
pub(super) struct Planner {
    pub workers: Vec<Worker>,
    pub shared: Shared,
    /// The recent work of one request, from which rounds are sized.
    typical: u64,
}

/// The part of the frame's budget that one space gets, and what spending it needs.
pub(super) struct SpaceBudget<'a, 'w, 's, 'e, 't> {
    pub space: SpaceId,
    pub is_only_space: bool,
    pub grid: &'a NavGrid,
    pub line: &'a mut Line,
    pub orders: &'a mut Orders<'w, 's>,
    pub context: AnswerContext<'a, 'e, 't>,
    pub budget: u64,
    pub worker_count: usize,
    /// What has been done with it.
    pub stats: Stats,
}

impl Planner {
    /// The tickets whose searches go on in the next frame.
    pub(super) fn running(&self) -> impl Iterator<Item = Ticket> {
        self.workers.iter().flat_map(|worker| &worker.tasks).map(|task| task.ticket)
    }

    /// Answers requests until there are no more, or the space's budget is spent.
    pub(super) fn work(&mut self, allotted: &mut SpaceBudget) {
        self.workers.resize_with(self.workers.len().max(allotted.worker_count), Worker::default);
        // These wait for a shared field to grow.
        let mut unserved = Vec::new();
        while allotted.stats.work < allotted.budget {
            let dealt = self.deal(allotted, &mut unserved);
            let left = allotted.budget.saturating_sub(allotted.stats.work);
            let slice = allotted.budget / allotted.worker_count as u64 / 2;
            let Some(work) = self.run(allotted.grid, left, slice, dealt) else { break };
            allotted.stats.work += work;
            self.collect(allotted);
        }
        allotted.line.put_back(unserved);
    }

    /// Deals the free workers as many tasks as the budget is likely to cover, and counts them.
    fn deal(&mut self, allotted: &mut SpaceBudget, unserved: &mut Vec<Ticket>) -> u64 {
        let SpaceBudget { space, is_only_space, grid, budget, worker_count, .. } = *allotted;
        let SpaceBudget { line, orders, context, stats, .. } = allotted;
        let round = ((budget - stats.work) / self.typical.max(OVERHEAD))
            .clamp(worker_count as u64, LARGEST_ROUND);
        let mut free: Vec<&mut Worker> =
            self.workers[..worker_count].iter_mut().filter(|it| it.tasks.is_empty()).collect();
        let (mut dealt, free_count, tick) = (0, free.len(), context.queue.tick);
        while dealt < round as usize * free_count / worker_count
            && stats.work < budget
            && let Some(ticket) = line.pop(tick)
        {
            let live = orders.get_mut(ticket.entity).ok().filter(|it| it.order.holds(ticket));
            let Some(mut requester) = live else { continue };
            if !is_only_space && context.endpoints.positions.level(ticket.entity).space != space {
                context.queue.newcomers.push(ticket);
                continue;
            }
            requester.enter_space(space, context.endpoints);
            stats.work += DEALING;
            let Some((mut task, map)) = requester.task(ticket, grid, context) else { continue };
            // Fields may take three quarters of the budget, and leave the rest to other goals.
            if self.shared.serve(&mut task, (grid, map), tick, &mut stats.work, budget - budget / 4)
            {
                free[dealt % free_count].tasks.push(task);
                dealt += 1;
            } else {
                unserved.push(ticket);
            }
        }
        dealt as u64
    }

    /// Hands out the workers' answers, and puts the tasks that they did not begin back in the queue.
    fn collect(&mut self, allotted: &mut SpaceBudget) {
        let SpaceBudget { grid, line, orders, context, stats, .. } = allotted;
        let (mut skipped, mut work, before) = (Vec::new(), 0, stats.answered);
        for worker in &mut self.workers {
            let answered = worker.tasks.iter().take_while(|task| task.answer.is_some()).count();
            for task in worker.tasks.drain(..answered) {
                let Ok(mut requester) = orders.get_mut(task.ticket.entity) else { continue };
                match grid.map_for(task.profile.as_ref()) {
                    Err(error) => requester.refuse(task.ticket, error, context),
                    Ok(map) => {
                        self.shared.note(&task, map, context.queue.tick);
                        work += task.work;
                        stats.answered += 1;
                        stats.expanded += task.expanded;
                        requester.take_answer(task, map, context);
                    }
                }
            }
            for task in worker.tasks.drain(usize::from(worker.suspended.is_some())..) {
                skipped.push(task.ticket);
                if let Ok(mut requester) = orders.get_mut(task.ticket.entity) {
                    requester.order.kept = task.kept;
                }
            }
        }
        line.put_back(skipped);
        if let Some(mean) = work.checked_div(stats.answered - before) {
            self.typical = self.typical.midpoint(mean);
        }
    }

    /// Runs every worker that has a task on an equal share of `budget`. Returns the work, or
    /// `None` if no worker had any.
    fn run(&mut self, grid: &NavGrid, budget: u64, slice: u64, dealt: u64) -> Option<u64> {
        let mut busy: Vec<&mut Worker> =
            self.workers.iter_mut().filter(|worker| !worker.tasks.is_empty()).collect();
        let (shared, share) = (&self.shared, budget.checked_div(busy.len() as u64)?.max(1));
        let is_light = dealt * self.typical < WORTH_THREADS
            && busy.iter().all(|worker| worker.suspended.is_none());
        if busy.len() == 1 || is_light {
            return Some(
                busy.iter_mut().map(|worker| worker.run(grid, shared, share, slice)).sum(),
            );
        }
        let spent = ComputeTaskPool::get_or_init(TaskPool::default).scope(|scope| {
            for worker in busy {
                scope.spawn(async move { worker.run(grid, shared, share, slice) });
            }
        });
        Some(spent.into_iter().sum())
    }
}
