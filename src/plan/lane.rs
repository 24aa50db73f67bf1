//! One worker's share of the searches. Lanes are dealt their tasks in a fixed way, so what each
//! answers on a frame does not depend on threads.

use super::{shared::Shared, task::Task, watch::holds};
use crate::{
    NavGrid,
    search::{Begun, Job, Question, Scratch},
    tables::View,
};

#[derive(Default)]
pub(super) struct Lane {
    pub tasks: Vec<Task>,
    /// The search of the first task that has no answer, if it has begun.
    pub suspended: Option<(Box<Job>, Box<Scratch>)>,
}

impl Lane {
    /// Works on the tasks in order until `share` is spent, and returns the work. A search gets
    /// at least `slice` whenever it begins, so that only a big one is ever suspended.
    pub(super) fn run(&mut self, grid: &NavGrid, shared: &Shared, share: u64, slice: u64) -> u64 {
        let (mut job, mut scratch) = match self.suspended.take() {
            Some((job, scratch)) => (Some(*job), scratch),
            None => (None, grid.pool.take(grid.board.shape.len())),
        };
        let mut spent = 0;
        for task in &mut self.tasks {
            if spent >= share {
                break;
            }
            let view = match grid.view_of(task.profile.as_ref()) {
                Ok(view) => view,
                Err(error) => {
                    (task.answer, job) = (Some(Err(error)), None);
                    continue;
                }
            };
            let work = task.advance(view, shared, &mut job, &mut scratch, slice.max(share - spent));
            (spent, task.work) = (spent + work, task.work + work);
            if task.answer.is_none() {
                break;
            }
        }
        match job {
            Some(job) => self.suspended = Some((Box::new(job), scratch)),
            None => grid.pool.give(scratch),
        }
        spent
    }
}

impl Task {
    /// Leaves either an answer or a job to go on with, and returns the work.
    fn advance(
        &mut self,
        view: &View,
        shared: &Shared,
        running: &mut Option<Job>,
        scratch: &mut Scratch,
        share: u64,
    ) -> u64 {
        let mut spent = 0;
        if running.as_ref().is_some_and(|job| !job.can_resume(view)) {
            *running = None;
            self.restarts += 1;
        }
        loop {
            let question = Question { start: self.start, aim: &self.aim, options: &self.options };
            if running.is_none() {
                scratch.reset(view.graph.shape.len());
                let read =
                    self.field.take().and_then(|field| shared.read(field, view, question, scratch));
                self.is_shared = read.is_some();
                match read.map_or_else(
                    || Job::begin(view, question, scratch, &mut self.kept),
                    |path| Ok(Begun::Answered(path)),
                ) {
                    Ok(Begun::Searching(job)) => *running = Some(job),
                    Ok(Begun::Answered(path)) => self.answer = Some(Ok(path)),
                    Err(error) => self.answer = Some(Err(error)),
                }
                spent += scratch.work;
            }
            let Some(job) = running else { return spent };
            // A search that edits keep spoiling gets ever more, so that in the end it outruns them.
            let allowance = share.saturating_mul(1 << self.restarts.saturating_sub(1).min(24));
            let before = scratch.work;
            let answer = job.advance(view, question, scratch, before.saturating_add(allowance));
            spent += scratch.work - before;
            view.earn(scratch.work - before);
            let Some(mut answer) = answer else { return spent };

            self.expanded += scratch.expanded;
            let disturbed = job.is_disturbed(view, scratch, &answer);
            job.keep(&mut self.kept);
            *running = None;
            // What a search saw of a changing map is a mixture. It runs once more to be exact.
            // After that a path that can be walked, or the same failure a third time, is better
            // than more waiting.
            let will_do = match &mut answer {
                Ok(path) => {
                    path.optimal &= !disturbed;
                    !disturbed || (self.restarts > 0 && holds(&view.graph, path, |_| true))
                }
                Err(_) => !disturbed || self.restarts > 1,
            };
            if will_do {
                self.answer = Some(answer);
                return spent;
            }
            self.restarts += 1;
        }
    }
}
