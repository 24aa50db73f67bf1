//! One field for all requests with the same goal, once searching for each has cost as much.

use core::hash::BuildHasher;

use bevy::platform::hash::FixedState;

use super::task::Task;
use crate::{
    grid::NavGrid,
    search::{Algorithm, Avoided, Field, NavPath, OVERHEAD, ProfileMap, Question, Scratch},
};

const MOST_FIELDS: usize = 16;
/// Demand and fields are forgotten after this many ticks with no request.
const MEMORY: u64 = 240;
/// Fewer requests than this never share, however long their searches.
const FEWEST_SHARERS: u32 = 4;
/// A field gets this many cells for one unit of work.
const CELLS_PER_WORK: u64 = 8;

/// What searches for one goal have cost of late.
#[derive(Clone, Copy, Default)]
struct Demand {
    key: u64,
    work: u64,
    count: u32,
    tick: u64,
}

#[derive(Clone)]
struct Entry {
    key: u64,
    field: Field,
    used: u64,
}

#[derive(Clone)]
pub(super) struct Shared {
    /// Goals that share a slot push each other out, which only delays a field.
    demand: Box<[Demand; 256]>,
    fields: Vec<Entry>,
    /// The goals that have earned a field.
    earned: Vec<u64>,
}

impl Default for Shared {
    fn default() -> Self {
        Self { demand: Box::new([Demand::default(); 256]), fields: Vec::new(), earned: Vec::new() }
    }
}

/// The same for tasks that one field could serve.
fn key(task: &Task) -> Option<u64> {
    let question = Question { start: task.start, spec: &task.spec, options: &task.options };
    let named = matches!(task.options.algorithm, Algorithm::Auto | Algorithm::Field);
    (named && question.is_plain() && task.options.is_unsteered() && task.options.check().is_ok())
        .then(|| FixedState::default().hash_one((&task.spec, &task.profile)))
}

impl Shared {
    /// Notes what a search cost.
    pub(super) fn note(&mut self, task: &Task, map: &ProfileMap, tick: u64) {
        let Some(Ok(path)) = &task.answer else { return };
        let Some(key) =
            key(task).filter(|_| task.work > 4 * OVERHEAD && !path.partial && !task.is_shared)
        else {
            return;
        };
        let demand = &mut self.demand[key as usize % 256];
        if demand.key != key || demand.tick + MEMORY < tick {
            *demand = Demand { key, ..Demand::default() };
        }
        // Reading a path off a field is not free either.
        let saving = task.work.saturating_sub(OVERHEAD + reading(path));
        (demand.work, demand.count, demand.tick) = (demand.work + saving, demand.count + 1, tick);
        // A field grows only as far as it is asked.
        let area = ((2 * path.step_count() as usize).pow(2)).min(map.graph.open_count());
        if demand.count >= FEWEST_SHARERS && demand.work >= area as u64 / CELLS_PER_WORK {
            self.earned.push(key);
            *demand = Demand::default();
        }
    }

    /// Drops the fields that are idle or useless. No task may refer to one.
    pub(super) fn prune(&mut self, grid: &NavGrid, tick: u64) {
        self.fields.retain(|entry| {
            entry.used + MEMORY >= tick && grid.maps.iter().any(|map| entry.field.fits(map))
        });
        let surplus = self.earned.len().saturating_sub(MOST_FIELDS);
        self.earned.drain(..surplus);
    }

    pub(super) fn bytes(&self) -> usize {
        self.fields.iter().map(|entry| entry.field.bytes()).sum()
    }

    /// Points `task` at its goal's field if there is one, growing it while `work` is below
    /// `until`. Returns false if the task must wait for it to grow further.
    pub(super) fn serve(
        &mut self,
        task: &mut Task,
        (grid, map): (&NavGrid, &ProfileMap),
        tick: u64,
        work: &mut u64,
        until: u64,
    ) -> bool {
        if self.fields.is_empty() && self.earned.is_empty() {
            return true;
        }
        let (Some(key), Some(start)) = (key(task), map.graph.open_node(task.start)) else {
            return true;
        };
        let serves = |entry: &Entry| {
            entry.key == key && entry.field.fits(map) && entry.field.spec == task.spec
        };
        let mut found = self.fields.iter().position(serves);
        if found.is_none() && self.earned.contains(&key) {
            self.earned.retain(|&other| other != key);
            let bytes = Field::bytes_for(map) + self.bytes() + grid.table_bytes();
            // A chased target leaves a trail of fields that no one will ask for again.
            found = (0..self.fields.len())
                .filter(|&at| self.fields[at].used < tick)
                .min_by_key(|&at| self.fields[at].used);
            let has_room = self.fields.len() < MOST_FIELDS && bytes <= grid.table_limit();
            if has_room || found.is_some() {
                let entry = Entry { key, field: Field::new(map, task.spec.clone()), used: tick };
                if let Some(idle) = found.filter(|_| !has_room) {
                    self.fields[idle] = entry;
                } else {
                    found = Some(self.fields.len());
                    self.fields.push(entry);
                }
            }
        }
        let Some(index) = found else { return true };
        self.fields[index].used = tick;
        task.field = found;
        let before = *work;
        let is_grown = self.fields[index].field.grow(map, Some(start), work, until);
        if *work > before {
            map.earn(*work - before);
        }
        is_grown
    }

    /// The answer from a field that [`serve`](Self::serve) chose, if that has a path.
    pub(super) fn read(
        &self,
        index: usize,
        map: &ProfileMap,
        question: Question,
        scratch: &mut Scratch,
    ) -> Option<NavPath> {
        let (field, start) = (&self.fields.get(index)?.field, question.start_node(map).ok()?);
        if !field.is_current(map)
            || field.spec != *question.spec
            || question.spec.reached(&map.graph, question.start).is_some()
        {
            return None;
        }
        let Some(end) = field.read(map, start, &mut scratch.trail) else {
            scratch.trail.clear();
            return None;
        };
        scratch.straighten(&map.graph, Avoided::none(), Algorithm::Field);
        let path = question.path(map, scratch, None, Algorithm::Field);
        scratch.work += OVERHEAD + reading(&path);
        Some(NavPath { goal: field.goal_index(end), ..path })
    }
}

/// The work that reading `path` off a field counts as.
fn reading(path: &NavPath) -> u64 {
    path.turns.len() as u64
}
