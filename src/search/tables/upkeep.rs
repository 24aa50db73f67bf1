//! Decides which tables to build and mend, and pays for that from what searches have cost.

use super::{
    block_tables::Library,
    border_marks::BorderMarks,
    jumps::{self, JumpTable},
    landmarks::Landmarks,
    profile_map::{ProfileMap, Wear},
};
use crate::{
    geometry::{Lattice, Moves},
    map::Graph,
};

/// Below this many open nodes every search is quick, and no table repays its upkeep.
const SMALL_MAP: usize = 256;
/// On a map of up to this many pages many trips go by plain A*, so it gets landmarks for every cell.
const FEW_PAGES: usize = 9;
/// The search work that pays for one unit of work on landmarks that an edit undid, for those of every
/// cell and those of blocks. On a map that keeps opening up mending is soon undone, so it gets less
/// of the time than building does.
const CELL_MENDING_RATE: u64 = 4;
const BLOCK_MENDING_RATE: u64 = 8;

/// What one call of `upkeep` may spend.
struct Funds<'a> {
    /// Whether every table is wanted now, whatever it costs.
    is_unlimited: bool,
    /// The search work that had been earned when the call began.
    earned: i64,
    /// What is left of that.
    credit: i64,
    /// The work that may still be done in this call, and the work that has been.
    allowance: u64,
    spent: u64,
    /// The memory that is left for new tables.
    room: &'a mut usize,
}

impl Funds<'_> {
    /// Whether searches have cost enough to begin a table that takes `work`.
    fn justify(&self, graph: &Graph, work: usize) -> bool {
        self.is_unlimited || (graph.open_count() >= SMALL_MAP && self.earned >= work as i64)
    }

    /// Takes `bytes` of the room, if it has that many.
    fn reserve(&mut self, bytes: usize) -> bool {
        self.room.checked_sub(bytes).map(|rest| *self.room = rest).is_some()
    }

    /// Lets `build` do the work that there is credit for, at `rate` credit for each unit.
    fn spend(&mut self, rate: u64, build: impl FnOnce(u64) -> u64) {
        let affordable =
            if self.is_unlimited { u64::MAX } else { self.credit.max(0) as u64 / rate };
        let work = build(self.allowance.min(affordable));
        self.allowance = self.allowance.saturating_sub(work);
        self.credit -= (work * rate * u64::from(!self.is_unlimited)) as i64;
        self.spent += work;
    }
}

impl ProfileMap {
    /// Builds and mends tables with up to `allowance` work, but no more than searches have
    /// earned. With no allowance it builds them all. `room` is the memory left for new tables.
    pub(super) fn upkeep(
        &mut self,
        allowance: Option<u64>,
        room: &mut usize,
        library: &mut Library,
    ) -> u64 {
        self.journal.next_frame();
        // Unspent credit is capped, so that a quiet spell does not pay for a busy one.
        let earned = (*self.credit.0.get_mut()).min(32 * self.graph.open_count() as i64);
        let (is_unlimited, allowance) = (allowance.is_none(), allowance.unwrap_or(u64::MAX));
        let mut funds = Funds { is_unlimited, earned, credit: earned, allowance, spent: 0, room };
        funds.spend(1, |allowance| self.regions.build(&self.graph, allowance));
        self.build_jumps(&mut funds);
        // Which of the other tables pay depends on what the jump table finds.
        if self.regions.is_known() && self.jumps.as_ref().is_none_or(|jumps| jumps.knows_map) {
            self.build_blocks(&mut funds, library);
            self.build_landmarks(&mut funds);
        }
        *self.credit.0.get_mut() = funds.credit;
        funds.spent
    }

    fn build_jumps(&mut self, funds: &mut Funds) {
        let graph = &self.graph;
        if self.jumps.is_none()
            && graph.lattice == Lattice::Square(Moves::Eight)
            && funds.justify(graph, graph.pages.len() * jumps::PAGE_WORK as usize / 4)
            && funds.reserve(JumpTable::bytes_for(graph))
        {
            self.jumps = Some(JumpTable::new(graph));
        }
        if let Some(jumps) = &mut self.jumps {
            funds.spend(1, |allowance| jumps.build(graph, allowance));
            let has_room = self.landmarks.is_some() || Landmarks::bytes_for(graph) <= *funds.room;
            jumps.judge(graph, has_room);
        }
    }

    fn suits_jumps(&self) -> bool {
        self.jumps.as_ref().is_some_and(|jumps| jumps.is_fastest)
    }

    fn build_landmarks(&mut self, funds: &mut Funds) {
        let graph = &self.graph;
        if self.landmarks.is_none()
            && (*self.wants_jumps.get_mut() || self.suits_jumps() || graph.pages.len() <= FEW_PAGES)
            && funds.justify(graph, graph.open_count() * 4)
            && funds.reserve(Landmarks::bytes_for(graph))
        {
            self.landmarks = Some(Landmarks::new(graph, &self.regions));
            self.wear = Wear::new(graph);
        }
        if let Some(landmarks) = &mut self.landmarks {
            let rate = if landmarks.is_placed() { CELL_MENDING_RATE } else { 1 };
            funds.spend(rate, |allowance| landmarks.build(graph, allowance));
        }
    }

    /// A few landmarks gain most for their work, then tables do, and then the other landmarks.
    fn build_blocks(&mut self, funds: &mut Funds, library: &mut Library) {
        let is_main_search = *self.wants_blocks.get_mut() || !self.suits_jumps();
        let (graph, tables) = (&self.graph, &mut self.block_tables);
        if self.border_marks.is_none()
            && is_main_search
            && funds.justify(graph, graph.open_count() / 8)
        {
            let mut counts = [16, 8, 4].into_iter();
            let count = counts.find(|&count| funds.reserve(BorderMarks::bytes_for(graph, count)));
            self.border_marks = count.map(|count| BorderMarks::new(graph, &self.regions, count));
            self.wear = Wear::new(graph);
        }
        if funds.is_unlimited && is_main_search {
            tables.want_all(graph);
        }
        if funds.is_unlimited || self.border_marks.as_ref().is_none_or(BorderMarks::has_a_few) {
            let mut room = *funds.room;
            funds.spend(1, |allowance| tables.build(graph, (library, &mut room), allowance));
            *funds.room = room;
        }
        if let Some(marks) = &mut self.border_marks {
            let rate = if marks.is_placed() { BLOCK_MENDING_RATE } else { 1 };
            funds.spend(rate, |allowance| marks.build((graph, tables), allowance));
        }
    }
}
