//! Landmarks for the block search: the costs between a few far-apart nodes and the sides of all blocks.

use core::ops::ControlFlow::Continue;

use fearless_simd::{mask32x16, prelude::*, u32x16};

use super::{block_tables::BlockTables, placing::Candidates, regions::Regions};
use crate::{
    map::{Graph, ROW, slot_of},
    search::blocks::{Block, Borders, Course, DIRECT_WORK, Flood, Flow, NONE, Points},
};

/// The cost of a lane that a landmark has not reached, or that is further from it than this.
pub(crate) const UNMARKED: u32 = 1 << 30;
/// An edit of up to this many blocks is spread at once, until so many have been relaxed.
const SMALL_EDIT: usize = 8;
const SPREAD_AT_ONCE: u64 = 2;

/// One landmark's costs along one side.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct Lanes(pub [u32; 16]);

static BLANK: [Lanes; 16] = [Lanes([UNMARKED; 16]); 16];

/// By page, then by side, and then by landmark. Each page is padded so that 16 can be read for any side.
#[derive(Clone, Debug)]
struct Costs {
    pages: Vec<Box<[Lanes]>>,
    count: usize,
}

impl Costs {
    #[inline(always)]
    fn of_side(&self, side: u32) -> &[Lanes; 16] {
        let (page, first) = (self.pages.get(side as usize / 8), side as usize % 8 * self.count);
        page.and_then(|page| page.get(first..)?.first_chunk()).unwrap_or(&BLANK)
    }
}

/// The costs of one landmark.
struct Column<'a>(&'a mut Costs, usize);

impl Borders for Column<'_> {
    fn cost(&self, side: u32, lane: usize) -> u64 {
        Some(self.0.of_side(side)[self.1].0[lane])
            .filter(|&it| it != UNMARKED)
            .map_or(NONE, u64::from)
    }

    #[inline(always)]
    fn above<S: Simd>(&self, simd: S, side: u32, base: u64) -> u32x16<S> {
        let costs = u32x16::load_array_ref(simd, &self.0.of_side(side)[self.1].0);
        costs.saturating_sub(base.min(UNMARKED.into()) as u32)
    }

    #[inline(always)]
    fn lower<S: Simd>(&mut self, side: u32, lanes: mask32x16<S>, base: u64, offers: u32x16<S>) {
        let (Costs { pages, count }, slot) = (&mut *self.0, side as usize / 8);
        if pages.get(slot).is_none_or(|page| page.is_empty()) {
            pages.resize_with(pages.len().max(slot + 1), Box::default);
            pages[slot] = vec![BLANK[0]; 7 * *count + 16].into();
        }
        let costs = &mut pages[slot][side as usize % 8 * *count + self.1].0;
        let old = u32x16::load_array_ref(offers.token(), costs);
        lanes.select(offers + base as u32, old).store_array(costs);
    }
}

#[derive(Clone, Debug, Default)]
struct Landmark {
    place: Option<u32>,
    points: Points,
    /// The blocks that have yet to pass on some of their lanes.
    pending: Vec<(Block, u64)>,
}

/// A landmark is a valid bound while its costs rise by no more than any way between two lanes costs.
/// That survives anything getting costlier. When something gets cheaper the landmark is left out
/// until the lower costs have spread, which is also how it is first built.
#[derive(Clone, Debug)]
pub(crate) struct BorderMarks {
    costs: Costs,
    placed: Vec<Landmark>,
    flood: Flood,
    candidates: Candidates,
}

impl BorderMarks {
    /// `count` is at most 16.
    pub(super) fn new(graph: &Graph, regions: &Regions, count: usize) -> Self {
        let to_east_side = |node: u32| node + 15 - (Block::home(node).1 % 16) as u32;
        let to_north_side = |node: u32| node + ((15 - Block::home(node).1 / 16) * ROW) as u32;
        let snap = |node: u32| if node % 2 == 1 { to_east_side(node) } else { to_north_side(node) };
        Self {
            costs: Costs { pages: Vec::new(), count },
            placed: Vec::new(),
            flood: Flood::default(),
            candidates: Candidates::new(graph, regions, snap),
        }
    }

    pub(super) fn bytes_for(graph: &Graph, count: usize) -> usize {
        graph.pages.len() * 8 * count * size_of::<Lanes>()
    }

    pub(super) fn bytes(&self, graph: &Graph) -> usize {
        Self::bytes_for(graph, self.costs.count)
    }

    /// Whether every landmark has its place, so that any work left is mending.
    pub(super) fn is_placed(&self) -> bool {
        self.placed.len() == self.costs.count
    }

    /// Whether the first few, which gain most, have been placed.
    pub(super) fn has_a_few(&self) -> bool {
        self.placed.len() > 4 || self.is_placed()
    }

    /// Landmarks come in pairs on one node: the costs from it, and then those to it.
    #[inline(always)]
    pub(crate) fn flow(landmark: usize) -> Flow {
        if landmark.is_multiple_of(2) { Flow::FromSeeds } else { Flow::ToSeeds }
    }

    /// The landmarks that can be asked now.
    pub(crate) fn valid(&self) -> impl Iterator<Item = usize> {
        (0..self.placed.len()).filter(|&landmark| self.placed[landmark].pending.is_empty())
    }

    /// The costs along a side, by landmark.
    #[inline(always)]
    pub(crate) fn of_side(&self, side: u32) -> &[Lanes; 16] {
        self.costs.of_side(side)
    }

    /// A landmark's cost on `node` by way of a link.
    pub(crate) fn at_point(&self, landmark: usize, node: u32) -> u32 {
        let points = self.placed[landmark].points.of(Block::home(node).0).iter();
        let costs = points
            .filter(|point| point.node == node && point.link.is_some())
            .map(|point| point.cost);
        costs.fold(UNMARKED.into(), u64::min) as u32
    }

    /// Takes note that ways in `blocks` became possible or cheaper. Small effects are spread at once,
    /// so that opening a cell in the middle of nowhere costs no landmark.
    pub(super) fn note_cheaper(
        &mut self,
        (graph, tables): (&Graph, &BlockTables),
        blocks: &[Block],
    ) {
        for landmark in 0..self.placed.len() {
            let pending = &mut self.placed[landmark].pending;
            pending.extend(blocks.iter().map(|&block| (block, u64::MAX)));
            if pending.len() == blocks.len() && blocks.len() <= SMALL_EDIT {
                self.spread((graph, tables), landmark, SPREAD_AT_ONCE * DIRECT_WORK);
            } else if pending.len() > 8 * graph.pages.slot_count() {
                pending.sort_unstable_by_key(|&(block, lanes)| (block, !lanes));
                pending.dedup_by_key(|pending| pending.0);
            }
        }
    }

    /// Whether any landmark has reached a page.
    pub(super) fn reach(&self, slot: u32) -> bool {
        self.costs.pages.get(slot as usize).is_some_and(|page| !page.is_empty())
    }

    pub(super) fn forget(&mut self, slot: u32) {
        self.costs.pages.get_mut(slot as usize).map(core::mem::take);
        for Landmark { points, pending, .. } in &mut self.placed {
            pending.retain(|pending| pending.0.slot() != slot);
            for block in Block::of_page(slot) {
                points.remove(block, |point| slot_of(point.node) == slot);
            }
        }
    }

    /// Spreads a landmark's costs for about `allowance` work, and returns the work.
    fn spread(
        &mut self,
        (graph, tables): (&Graph, &BlockTables),
        landmark: usize,
        allowance: u64,
    ) -> u64 {
        let Landmark { points, pending, .. } = &mut self.placed[landmark];
        let course = match Self::flow(landmark) {
            Flow::ToSeeds => Course::to_seeds(graph, tables),
            Flow::FromSeeds => Course::from_seeds(graph),
        };
        let (mut costs, mut work) = (Column(&mut self.costs, landmark), 2 * pending.len() as u64);
        for (block, lanes) in pending.drain(..) {
            self.flood.reopen(&course, (&costs, points), block, lanes);
        }
        // Most of the work must go into getting on, however little there is to spend.
        let until = allowance.max(4 * work);
        self.flood.run(&course, (&mut costs, points), NONE, (&mut work, until), |_| Continue(()));
        pending.extend(self.flood.queued());
        self.flood.clear();
        work
    }

    /// Builds and mends landmarks until about `allowance` work is done, and returns the work.
    pub(super) fn build(&mut self, (graph, tables): (&Graph, &BlockTables), allowance: u64) -> u64 {
        let mut work = 0;
        while work < allowance {
            let invalid = (0..self.placed.len()).filter(|&it| !self.placed[it].pending.is_empty());
            // Those that can use tables are cheapest to mend.
            if let Some(landmark) = invalid.min_by_key(|&it| Self::flow(it) == Flow::FromSeeds) {
                work += self.spread((graph, tables), landmark, allowance - work);
            } else if self.is_placed() {
                break;
            } else {
                self.place(graph);
                work += self.candidates.work();
            }
        }
        work
    }

    fn place(&mut self, graph: &Graph) {
        let distances = |node: u32| {
            let (block, cell) = Block::home(node);
            let lane = Block::lanes_of(cell).trailing_zeros() as usize;
            let costs = &self.of_side(block.side(&graph.pages, lane / 16))[..self.placed.len()];
            costs.iter().step_by(2).map(move |costs| costs.0[lane % 16] as f32)
        };
        let twin = self.placed.last().filter(|_| self.placed.len() % 2 == 1);
        let place =
            twin.map_or_else(|| self.candidates.choose(graph, distances), |twin| twin.place);
        let mut landmark = Landmark { place, ..Landmark::default() };
        if let Some(node) = place.filter(|&node| graph.is_open(node)) {
            self.flood.seed(&Course::from_seeds(graph), &mut landmark.points, node);
            landmark.pending.extend(self.flood.queued());
            self.flood.clear();
        }
        self.placed.push(landmark);
    }
}
