//! One worker's share of the searches. Workers are dealt their tasks in a fixed way, so what each
//! answers on a frame does not depend on threads.

use super::{shared::Shared, task::Task, watch::holds};
use crate::{
    grid::NavGrid,
    search::{Driver, ProfileMap, Question, Scratch},
};

#[derive(Clone, Default)]
pub(super) struct Worker {
    pub tasks: Vec<Task>,
    /// The search of the first task that has no answer, if it has begun.
    pub suspended: Option<(Box<Driver>, Box<Scratch>)>,
}

impl Worker {
    /// Works on the tasks in order until `share` is spent, and returns the work. A search gets
    /// at least `slice` whenever it begins, so that only a big one is ever suspended.
    pub(super) fn run(&mut self, grid: &NavGrid, shared: &Shared, share: u64, slice: u64) -> u64 {
        let (mut driver, mut scratch) = match self.suspended.take() {
            Some((driver, scratch)) => (*driver, scratch),
            None => (Driver::default(), grid.pool.take()),
        };
        let mut spent = 0;
        for task in &mut self.tasks {
            if spent >= share {
                break;
            }
            let map = match grid.map_for(task.profile.as_ref()) {
                Ok(map) => map,
                Err(error) => {
                    (task.answer, driver) = (Some(Err(error)), Driver::default());
                    continue;
                }
            };
            let work =
                task.advance(map, shared, &mut driver, &mut scratch, slice.max(share - spent));
            (spent, task.work) = (spent + work, task.work + work);
            if task.answer.is_none() {
                break;
            }
        }
        match driver.job {
            Some(_) => self.suspended = Some((Box::new(driver), scratch)),
            None => grid.pool.give(scratch),
        }
        spent
    }
}

impl Task {
    /// Leaves either an answer or a job to go on with, and returns the work.
    fn advance(
        &mut self,
        map: &ProfileMap,
        shared: &Shared,
        driver: &mut Driver,
        scratch: &mut Scratch,
        share: u64,
    ) -> u64 {
        let mut spent = 0;
        if driver.job.take_if(|job| !job.can_resume(map)).is_some() {
            self.restarts += 1;
        }
        loop {
            let question = Question { start: self.start, spec: &self.spec, options: &self.options };
            if driver.job.is_none() {
                scratch.reset();
                let read =
                    self.field.take().and_then(|field| shared.read(field, map, question, scratch));
                self.is_shared = read.is_some();
                if let Some(path) = read {
                    self.answer = Some(Ok(path));
                    return spent + scratch.work;
                }
                driver.kept = self.kept.take();
            }
            // A search that edits keep disturbing gets ever more work, until it outruns them.
            let allowance = share.saturating_mul(1 << self.restarts.saturating_sub(1).min(24));
            let before = scratch.work;
            let answer = driver.run(map, question, scratch, before.saturating_add(allowance));
            spent += scratch.work - before;
            let Some(mut answer) = answer else { return spent };

            let disturbed =
                driver.job.as_ref().is_some_and(|job| job.is_disturbed(map, scratch, &answer));
            self.expanded += driver.job.as_ref().map_or(0, |_| scratch.expanded);
            (driver.job, self.kept) = (None, driver.kept.take());
            // What a search saw of a changing map is a mixture. It runs once more to be exact.
            // After that a path that can be walked, or the same failure a third time, is better
            // than more waiting.
            let will_do = match &mut answer {
                Ok(path) => {
                    path.optimal &= !disturbed;
                    !disturbed || (self.restarts > 0 && holds(&map.graph, path, |_| true))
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
