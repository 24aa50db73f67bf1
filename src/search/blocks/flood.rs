//! The one loop that spreads costs from block to block, for searches, fields and landmarks.

use core::ops::ControlFlow;

use fearless_simd::{dispatch, mask32x16, prelude::*, u32x16};

use super::{
    block::{Block, Ground},
    borders::{Borders, NONE, Point, Points},
    guide::Guide,
    inside::Inside,
    kernel::{Flow, Sheet},
    sparse::Sparse,
    table::Table,
    vectors::{Lane, level},
};
use crate::{
    geometry::bits,
    map::Graph,
    search::{
        kernel::{Avoided, Open},
        tables::BlockTables,
    },
};

/// The work that relaxing a block counts as, with the kernel and from its table.
pub(crate) const DIRECT_WORK: u64 = 20;
const TABLE_WORK: u64 = 6;

/// What a flood spreads over, and what it is looking for.
#[derive(Clone, Copy)]
pub(crate) struct Course<'a> {
    pub graph: &'a Graph,
    pub flow: Flow,
    /// Tables hold only the costs that flow to the seeds.
    tables: Option<&'a BlockTables>,
    pub(super) avoided: &'a Avoided,
    pub(super) guide: Option<&'a Guide<'a>>,
}

impl<'a> Course<'a> {
    pub(crate) fn to_seeds(graph: &'a Graph, tables: &'a BlockTables) -> Self {
        Self { flow: Flow::ToSeeds, tables: Some(tables), ..Self::from_seeds(graph) }
    }

    pub(crate) fn from_seeds(graph: &'a Graph) -> Self {
        Self { graph, flow: Flow::FromSeeds, tables: None, avoided: Avoided::none(), guide: None }
    }

    pub(super) fn ground(&self, block: Block) -> Ground {
        let mut ground = Ground::of(self.graph, block);
        for &(cell, moves) in self.avoided.in_block(block) {
            ground.moves.as_flattened_mut()[usize::from(cell)] &= moves;
        }
        ground
    }

    #[inline(always)]
    pub(super) fn table(&self, block: Block) -> Option<&'a Table> {
        self.tables?.get(block).filter(|_| self.avoided.in_block(block).is_empty())
    }

    /// The points that the links of `node` give, if its own cost is `cost`.
    pub(crate) fn across_links(&self, node: u32, cost: u64) -> impl Iterator<Item = Point> {
        let (graph, is_open) =
            (self.graph, |node| self.graph.is_open(node) && !self.avoided.blocks(node));
        let ends = match self.flow {
            Flow::ToSeeds => graph.links.entering(node),
            Flow::FromSeeds => graph.links.leaving(node),
        };
        ends.iter().filter(move |end| is_open(node) && is_open(end.0)).map(
            move |&(other, length)| {
                let entered = if self.flow == Flow::ToSeeds { node } else { other };
                Point { node: other, cost: cost + graph.price(entered, length), link: Some(node) }
            },
        )
    }
}

/// What a flood knows of one block.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Progress {
    /// The lanes that have been lowered since it was last relaxed.
    fresh: u64,
    has_fresh_points: bool,
    /// The least cost among those lanes and points, and its place in the queue.
    least: u64,
    key: u64,
    /// The lanes whose cost it gave, and not the block on the other side.
    pub given: u64,
    /// The lanes whose rows of its table have been used.
    pub(super) used: u64,
}

impl Default for Progress {
    #[inline(always)]
    fn default() -> Self {
        Self { fresh: 0, has_fresh_points: false, least: NONE, key: NONE, given: 0, used: 0 }
    }
}

impl Progress {
    pub(super) fn is_fresh(&self, lane: usize) -> bool {
        self.fresh >> lane & 1 == 1
    }
}

/// A block is queued by the least cost plus estimate among its fresh lanes, and is queued again
/// whenever one is lowered. So every cost below the lowest key is final.
#[derive(Clone, Debug)]
pub(crate) struct Flood {
    queue: Open,
    blocks: Sparse<Progress>,
    /// The flood stops at this key. It falls to the cost of the guide's start once that is reached.
    pub limit: u64,
    pub expanded: u64,
    /// The first block that a search relaxed, and what came of that. Its path most often ends there.
    pub(super) first: (Block, Box<Inside>),
}

impl Default for Flood {
    fn default() -> Self {
        let (queue, blocks, first) = Default::default();
        Self { queue, blocks, limit: NONE, expanded: 0, first }
    }
}

impl Flood {
    pub(crate) fn clear(&mut self) {
        self.queue.clear();
        self.blocks.clear();
        (self.limit, self.expanded, self.first.0) = (NONE, 0, Block::default());
    }

    pub(crate) fn bytes(&self) -> usize {
        self.blocks.bytes()
    }

    #[inline(always)]
    pub(crate) fn progress(&self, block: Block) -> &Progress {
        self.blocks.get(block.0)
    }

    /// Every block that has been reached.
    pub(crate) fn blocks(&self) -> impl ExactSizeIterator<Item = Block> {
        self.blocks.keys().iter().map(|&block| Block(block))
    }

    pub(crate) fn has_reached(&self, block: Block) -> bool {
        self.blocks.has(block.0)
    }

    /// Whether every cost is final.
    #[inline]
    pub(crate) fn is_spent(&self) -> bool {
        self.queue.is_empty()
    }

    /// No cost below this will fall any further.
    #[inline(always)]
    pub(crate) fn horizon(&self) -> u64 {
        self.queue.peek().unwrap_or(NONE)
    }

    /// Each queued block with its fresh lanes, which is enough to [reopen](Self::reopen) it later.
    pub(crate) fn queued(&self) -> impl Iterator<Item = (Block, u64)> {
        let queued = self.blocks().filter(|&block| self.progress(block).key != NONE);
        queued.map(|block| (block, self.progress(block).fresh))
    }

    /// Makes `node` one of the cells that the flood begins on.
    pub(crate) fn seed(&mut self, course: &Course, points: &mut Points, node: u32) {
        self.offer_point(course, points, Point { node, cost: 0, link: None });
    }

    fn offer_point(&mut self, course: &Course, points: &mut Points, point: Point) {
        if points.offer(point) {
            let key = point.cost + course.guide.map_or(0, |guide| guide.at(point.node));
            self.enqueue(Block::home(point.node).0, 0, point.cost, key).has_fresh_points = true;
        }
    }

    /// Queues a block to be relaxed again from some of its `lanes`, and from its points.
    pub(crate) fn reopen(
        &mut self,
        course: &Course,
        (borders, points): (&impl Borders, &Points),
        block: Block,
        lanes: u64,
    ) {
        self.hold_back(course, (borders, points), (block, lanes), 0, None);
    }

    /// Queues what a block has among `lanes` and its points that costs `floor` or more.
    #[cold]
    fn hold_back(
        &mut self,
        course: &Course,
        (borders, points): (&impl Borders, &Points),
        (block, lanes): (Block, u64),
        floor: u64,
        key: Option<u64>,
    ) {
        let sides = block.sides(&course.graph.pages);
        let of_lanes =
            bits(lanes).map(|lane| (1 << lane, borders.cost(sides[lane / 16], lane % 16)));
        let all = of_lanes.chain(points.of(block).iter().map(|point| (0, point.cost)));
        let (mut fresh, mut least, mut has_points) = (0, NONE, false);
        for (lane, cost) in all.filter(|seed| (floor..NONE).contains(&seed.1)) {
            (fresh, least, has_points) = (fresh | lane, least.min(cost), has_points || lane == 0);
        }
        if least != NONE {
            self.enqueue(block, fresh, least, key.unwrap_or(0).max(least)).has_fresh_points |=
                has_points;
        }
    }

    #[inline(always)]
    fn enqueue(&mut self, block: Block, lanes: u64, least: u64, key: u64) -> &mut Progress {
        let progress = self.blocks.get_mut(block.0);
        (progress.fresh, progress.least) = (progress.fresh | lanes, progress.least.min(least));
        if key < progress.key && key < self.limit {
            progress.key = key;
            self.queue.push(key, block.0);
        }
        progress
    }

    /// Relaxes blocks, and tells `relaxed` of each, until that breaks off or no key is below both the
    /// limit and `stop`. Returns false if `work` reached `until` before that.
    pub(crate) fn run(
        &mut self,
        course: &Course,
        (borders, points): (&mut impl Borders, &mut Points),
        stop: u64,
        (work, until): (&mut u64, u64),
        mut relaxed: impl FnMut(Block) -> ControlFlow<()>,
    ) -> bool {
        dispatch!(level(), simd => {
            while self.horizon() < self.limit.min(stop) {
                if *work >= until {
                    return false;
                }
                let Some((key, block)) = self.queue.pop() else { break };
                if self.blocks.get(block).key == key {
                    *work += self.expand(simd, course, (borders, points), Block(block));
                    if relaxed(Block(block)).is_break() {
                        break;
                    }
                }
            }
            true
        })
    }

    /// Relaxes one block and offers the result to its sides. Returns the work.
    #[inline(always)]
    fn expand<S: Simd>(
        &mut self,
        simd: S,
        course: &Course,
        (borders, points): (&mut impl Borders, &mut Points),
        block: Block,
    ) -> u64 {
        let (pages, progress) = (&course.graph.pages, self.blocks.get_mut(block.0));
        let Progress { fresh, has_fresh_points, least: base, key, given, used } = *progress;
        *progress = Progress { given, used, ..Progress::default() };
        self.expanded += 1;
        if let Some(guide) = course.guide.filter(|guide| guide.departure.block == block) {
            self.limit = self.limit.min(guide.departure.meet(pages, (borders, points), fresh).0);
            if key >= self.limit {
                return TABLE_WORK;
            }
        }
        let table = course.table(block).filter(|_| !has_fresh_points);
        let (reach, none) = (table.map_or(u32::REACH, Table::reach), u32x16::splat(simd, u32::MAX));
        let beyond = [
            block.beyond(pages, 0),
            block.beyond(pages, 1),
            block.beyond(pages, 2),
            block.beyond(pages, 3),
        ];
        let (sides, mut known, mut seeds, mut near) = (block.sides(pages), [none; 4], [none; 4], 0);
        for side in 0..4 {
            course.guide.inspect(|guide| guide.prefetch(sides[side]));
            known[side] = borders.above(simd, sides[side], base);
            if (fresh >> (16 * side)) as u16 == 0 {
                continue;
            }
            let is_seed =
                mask32x16::from_bitmask(simd, fresh >> (16 * side)) & known[side].simd_lt(reach);
            seeds[side] = is_seed.select(known[side], none);
            near |= is_seed.to_bitmask() << (16 * side);
        }
        if near != fresh || has_fresh_points {
            let floor = base + u64::from(reach);
            self.hold_back(course, (borders, points), (block, fresh & !near), floor, Some(key));
        }
        let (mut offers, mut used) = (seeds, 0);
        if let Some(table) = table {
            (offers, used) = table.relax(simd, seeds, near);
        } else {
            let mut sheet = Sheet::NONE;
            for lane in bits(near) {
                sheet.seed(Block::cell_of(lane), seeds[lane / 16][lane % 16]);
            }
            self.relax_directly(course, points, (block, base), &mut sheet);
            for (side, offers) in offers.iter_mut().enumerate() {
                *offers = u32x16::load_array(simd, sheet.side(side));
            }
        }
        let mut given = 0;
        for side in 0..4 {
            let is_lower = offers[side].simd_lt(known[side]);
            let lanes = is_lower.to_bitmask();
            if lanes != 0 {
                borders.lower(sides[side], is_lower, base, offers[side]);
                let lowered = is_lower.select(offers[side], none);
                let least = lowered.reduce_min();
                let key = match course.guide {
                    Some(guide) => {
                        let estimates = guide.along(simd, block, (side, sides[side]));
                        lowered.saturating_add(estimates).reduce_min()
                    }
                    None => least,
                };
                let (beyond, there) = (beyond[side], lanes << (16 * (side ^ 2)));
                let (least, key) = (base + u64::from(least), base + u64::from(key));
                self.enqueue(beyond, there, least, key).given &= !there;
                if key < self.limit {
                    course.table(beyond).inspect(|table| table.prefetch());
                }
                given |= lanes << (16 * side);
            }
        }
        let progress = self.blocks.get_mut(block.0);
        (progress.given, progress.used) = (progress.given | given, progress.used | used);
        if table.is_some() { TABLE_WORK } else { DIRECT_WORK }
    }

    /// Relaxes `sheet`, whose costs are above `base`, with the block's points, and sees to all that
    /// needs the costs inside a block.
    #[inline(never)]
    fn relax_directly(
        &mut self,
        course: &Course,
        points: &mut Points,
        (block, base): (Block, u64),
        sheet: &mut Sheet,
    ) {
        for point in points.of(block) {
            if point.cost.wrapping_sub(base) < u32::REACH.into() {
                sheet.seed(Block::home(point.node).1, (point.cost - base) as u32);
            }
        }
        let is_kept = course.guide.is_some() && self.first.0 == Block::default();
        let ways = is_kept.then_some(&mut self.first.1.ways);
        sheet.relax((&course.ground(block), course.graph.lattice), course.flow, ways);
        if is_kept {
            (self.first.0, self.first.1.sheet, self.first.1.base) = (block, sheet.clone(), base);
        }
        let cost = |cell: usize| sheet.get(cell).map(|cost| base + u64::from(cost));
        for node in block.linked(course.graph) {
            let cost = cost(Block::home(node).1);
            for point in cost.into_iter().flat_map(|cost| course.across_links(node, cost)) {
                self.offer_point(course, points, point);
            }
        }
        course.tables.inspect(|tables| tables.note_use(block));
    }
}
