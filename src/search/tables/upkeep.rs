//! Decides which tables to build and mend, and pays for that from what searches have cost.

use super::{
    hierarchy::Hierarchy,
    jumps::JumpTable,
    landmarks::{Landmarks, MAX_LANDMARKS},
    profile_map::ProfileMap,
};
use crate::{
    geometry::{Lattice, Moves},
    map::Graph,
    search::kernel::Pool,
};

/// Below this many open nodes every search is quick, and no table repays its upkeep.
const SMALL_MAP: usize = 256;
/// The search work that pays for one unit of work on landmarks that an edit undid.
const MENDING_RATE: u64 = 4;

/// What one call of `upkeep` may spend.
struct Funds<'a> {
    /// Whether every table is wanted now, whatever it costs.
    is_unlimited: bool,
    /// The search work that had been earned when the call began.
    earned: u64,
    /// What is left of that.
    credit: u64,
    /// The work that may still be done in this call, and the work that has been.
    allowance: u64,
    spent: u64,
    /// The memory that is left for new tables.
    room: &'a mut usize,
}

impl Funds<'_> {
    /// Whether searches have cost enough to begin a table that takes `work`.
    fn justify(&self, graph: &Graph, work: usize) -> bool {
        self.is_unlimited || (graph.open_count() >= SMALL_MAP && self.earned >= work as u64)
    }

    /// Takes `bytes` of the room, if it has that many.
    fn reserve(&mut self, bytes: usize) -> bool {
        self.room.checked_sub(bytes).map(|rest| *self.room = rest).is_some()
    }

    /// Lets `build` do the work that there is credit for, at `rate` credit for each unit.
    fn spend(&mut self, rate: u64, build: impl FnOnce(u64) -> u64) {
        let affordable = if self.is_unlimited { u64::MAX } else { self.credit / rate };
        let work = build(self.allowance.min(affordable));
        self.allowance = self.allowance.saturating_sub(work);
        self.credit = self.credit.saturating_sub(work * rate);
        self.spent += work;
    }
}

impl ProfileMap {
    /// Builds and mends tables with up to `allowance` work, but no more than searches have
    /// earned. With no allowance it builds them all. `room` is the memory left for new tables.
    pub(crate) fn upkeep(&mut self, allowance: Option<u64>, room: &mut usize, pool: &Pool) -> u64 {
        self.journal.next_frame();
        // Unspent credit is capped, so that a quiet spell does not pay for a busy one.
        let cap = self.graph.shape.len() + self.graph.open_count() * 2 * MAX_LANDMARKS;
        let earned = (*self.credit.0.get_mut()).min(cap as u64);
        let (is_unlimited, allowance) = (allowance.is_none(), allowance.unwrap_or(u64::MAX));
        let mut funds = Funds { is_unlimited, earned, credit: earned, allowance, spent: 0, room };
        self.build_jumps(&mut funds);
        self.build_hierarchy(&mut funds, pool);
        self.build_landmarks(&mut funds);
        *self.credit.0.get_mut() = funds.credit;
        funds.spent
    }

    fn build_jumps(&mut self, funds: &mut Funds) {
        let (graph, nodes) = (&self.graph, self.graph.shape.len());
        if self.jumps.is_none()
            && graph.lattice == Lattice::Square(Moves::Eight)
            && funds.justify(graph, nodes / 2)
            && funds.reserve(JumpTable::bytes_for(nodes))
        {
            self.jumps = Some(JumpTable::new(graph));
        }
        if let Some(jumps) = &mut self.jumps {
            funds.spend(1, |allowance| jumps.build(graph, allowance));
        }
    }

    fn build_hierarchy(&mut self, funds: &mut Funds, pool: &Pool) {
        let (graph, nodes) = (&self.graph, self.graph.shape.len());
        if self.hierarchy.is_none()
            && *self.wants_hierarchy.get_mut()
            && funds.reserve(Hierarchy::bytes_for(nodes))
        {
            self.hierarchy = Some(Hierarchy::new(graph));
        }
        if let Some(hierarchy) = self.hierarchy.as_mut().filter(|it| !it.is_complete()) {
            let mut scratch = pool.take(nodes);
            funds.spend(1, |allowance| hierarchy.build(graph, &mut scratch, allowance));
            pool.give(scratch);
        }
    }

    fn build_landmarks(&mut self, funds: &mut Funds) {
        let (graph, nodes, open) = (&self.graph, self.graph.shape.len(), self.graph.open_count());
        if self.landmarks.is_none() && open > 0 && funds.justify(graph, nodes / 2 + open * 4) {
            let mut counts = [MAX_LANDMARKS, 8, 4].into_iter();
            let count = counts.find(|&count| funds.reserve(Landmarks::bytes_for(nodes, count)));
            self.landmarks = count.map(|count| Landmarks::new(graph, &self.regions, count));
            self.wear = 0;
        }
        if let Some(landmarks) = &mut self.landmarks {
            // On a map that keeps opening up, mending is soon undone, so it pays a higher rate.
            let rate = if landmarks.is_placed() { MENDING_RATE } else { 1 };
            funds.spend(rate, |allowance| landmarks.build(graph, allowance));
        }
    }
}
