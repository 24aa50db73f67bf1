//! A search: a flood from the goals that is guided toward the start, and the walk back down it.

use core::ops::ControlFlow::Continue;

use fearless_simd::dispatch;
use smallvec::SmallVec;

use super::{
    block::Block,
    borders::{Borders, NONE, Points, Sides},
    departure::Departure,
    flood::{Course, DIRECT_WORK, Flood},
    guide::{Asked, Guide, ask, prefetch},
    inside::Inside,
    kernel::Ways,
    vectors::level,
    walker::Walker,
};
use crate::{
    geometry::bits,
    search::{
        estimate::{GoalDistance, Rates, Zone},
        goal::Goal,
        kernel::{Avoided, Outcome, Scratch},
        options::Heuristic,
        path::Turn,
        tables::ProfileMap,
    },
};

/// Choosing landmarks takes longer than they save on a trip of fewer steps than this.
const MARKED_TRIP: u32 = 24;

/// The memory of a block search.
#[derive(Clone, Debug, Default)]
pub(crate) struct BlockScratch {
    flood: Flood,
    sides: Sides,
    points: Points,
    departure: Departure,
}

#[derive(Clone, Debug)]
pub(crate) struct BlockSearch {
    start: u32,
    from_start: GoalDistance,
    asked: Option<Asked>,
}

impl BlockSearch {
    pub(crate) fn new(
        map: &ProfileMap,
        (start, goal, avoided): (u32, &Goal, &Avoided),
        scratch: &mut Scratch,
    ) -> Self {
        let (graph, pos) = (&map.graph, map.graph.pages.pos(start));
        let heuristic = Heuristic::of(graph.lattice);
        let from_start = GoalDistance::new(graph, heuristic, start, &[Zone::at(pos)], true);
        let is_far = |&node: &u32| {
            let goal = graph.pages.pos(node);
            goal.floor != pos.floor || graph.lattice.steps(goal.at - pos.at) >= MARKED_TRIP
        };
        let marks = map.border_marks.as_ref().filter(|marks| marks.valid().next().is_some());
        let marks = marks.zip(goal.nodes().next().filter(is_far));
        marks.inspect(|&(marks, goal)| prefetch(graph, marks, [start, goal]));
        let (memory, mut course) = (&mut **scratch.blocks.get_or_insert_default(), map.course());
        let BlockScratch { flood, sides, points, departure } = memory;
        flood.clear();
        sides.clear();
        points.clear();
        course.avoided = avoided;
        departure.set(&course, start);
        let asked = marks.map(|(marks, goal)| ask(graph, marks, departure, goal));
        scratch.work += DIRECT_WORK * (1 + u64::from(asked.is_some()));
        let search = Self { start, from_start, asked };
        let guide = search.guide(map, departure);
        course.guide = Some(&guide);
        for node in goal.sorted_nodes() {
            flood.seed(&course, points, node);
            scratch.work += 1;
        }
        search
    }

    fn guide<'a>(&'a self, map: &'a ProfileMap, departure: &'a Departure) -> Guide<'a> {
        Guide {
            graph: &map.graph,
            departure,
            from_start: &self.from_start,
            rates: Rates::of(&map.graph),
            marks: map.border_marks.as_ref().zip(self.asked),
        }
    }

    /// Stops with the path in the scratch's trail, and names its end. It stops on the start if no
    /// path costs `cost_limit` or less.
    pub(crate) fn advance(
        &mut self,
        map: &ProfileMap,
        (goal, avoided, cost_limit): (&Goal, &Avoided, u64),
        scratch: &mut Scratch,
        until: u64,
    ) -> Outcome {
        self.run(map, (avoided, cost_limit), scratch, until).unwrap_or_else(|| {
            // The map has changed under the flood. One that runs with no pause cannot be misled.
            *self = Self::new(map, (self.start, goal, avoided), scratch);
            self.run(map, (avoided, cost_limit), scratch, u64::MAX).unwrap_or(Outcome::Exhausted)
        })
    }

    /// It is `None` if the map does not bear out the costs that were found.
    fn run(
        &self,
        map: &ProfileMap,
        (avoided, cost_limit): (&Avoided, u64),
        scratch: &mut Scratch,
        until: u64,
    ) -> Option<Outcome> {
        let memory = &mut **scratch.blocks.get_or_insert_default();
        let BlockScratch { flood, sides, points, departure } = memory;
        let (guide, mut course) = (self.guide(map, departure), map.course());
        course.avoided = avoided;
        let mut guided = course;
        guided.guide = Some(&guide);
        let (stop, work) = (cost_limit.saturating_add(1), (&mut scratch.work, until));
        let is_done = flood.run(&guided, (sides, points), stop, work, |_| Continue(()));
        scratch.expanded += core::mem::take(&mut flood.expanded);
        if !is_done {
            return Some(Outcome::Paused);
        }
        if flood.limit == NONE && flood.is_spent() {
            return Some(Outcome::Exhausted);
        }
        if flood.limit > cost_limit {
            return Some(Outcome::Stopped(self.start));
        }
        // Counting bits is slow unless the compiler may use the instructions that come with vectors.
        let end = dispatch!(level(), _ => memory.trace(&course, self.start, &mut scratch.trail, &mut scratch.work));
        if end.is_none() {
            scratch.trail.clear();
        }
        end.map(Outcome::Stopped)
    }

    /// Each node on a side that has been reached, with its cost to the goals, the estimate from the
    /// start, and whether it has been passed on.
    pub(crate) fn nodes<'a>(
        &'a self,
        map: &'a ProfileMap,
        memory: &'a BlockScratch,
    ) -> impl Iterator<Item = (u32, u64, u64, bool)> {
        let (pages, flood) = (&map.graph.pages, &memory.flood);
        flood.blocks().flat_map(move |block| {
            bits(flood.progress(block).given).map(move |lane| {
                let node = pages.own(block.node(Block::cell_of(lane)));
                let cost = memory.sides.cost(block.side(pages, lane / 16), lane % 16);
                let is_waiting = flood.progress(block.beyond(pages, lane / 16)).is_fresh(lane ^ 32);
                (node, cost, self.from_start.estimate(&map.graph, pages.pos(node)), !is_waiting)
            })
        })
    }
}

impl BlockScratch {
    /// Whether the flood has got to a block that holds `node`.
    pub(crate) fn has_reached(&self, map: &ProfileMap, node: u32) -> bool {
        Block::holding(&map.graph.pages, node).any(|(block, _)| self.flood.has_reached(block))
    }

    fn cost(&self, course: &Course, block: Block, lane: usize) -> u64 {
        self.sides.cost(block.side(&course.graph.pages, lane / 16), lane % 16)
    }

    /// The lane by which a cheapest way leaves `block` after coming in by `entry`, and the ways to
    /// that, if its table knows.
    #[inline(always)]
    fn cross<'a>(
        &self,
        course: &Course<'a>,
        block: Block,
        entry: usize,
    ) -> Option<(usize, &'a Ways)> {
        let (table, progress) = (course.table(block)?, self.flood.progress(block));
        let sides = block.sides(&course.graph.pages);
        let cost = |lane: usize| self.sides.cost(sides[lane / 16], lane % 16);
        let (left, mut best) = (cost(entry), (NONE, 0));
        for exit in bits(progress.used & !progress.given) {
            let beyond = cost(exit);
            if beyond <= left && table.cost(entry, exit).map(u64::from) == Some(left - beyond) {
                best = best.min((beyond, exit));
            }
        }
        Some((best.1, table.ways_to(best.1).filter(|_| best.0 != NONE)?))
    }

    /// Puts the path from `start` in `trail`, and returns its end. It is `None` if the map does not
    /// bear out the costs.
    #[inline(always)]
    fn trace(
        &self,
        course: &Course,
        start: u32,
        trail: &mut Vec<Turn>,
        work: &mut u64,
    ) -> Option<u32> {
        let (pages, flood) = (&course.graph.pages, (&self.sides, &self.points));
        let (mut block, departure) = (self.departure.block, &self.departure);
        let (whole, meeting) = departure.meet(pages, flood, !self.flood.progress(block).given);
        let mut walker = Walker::new(course.graph, trail, start, whole);
        let mut cell = walker.follow((block, departure.cell), &departure.way_to(meeting));
        let (mut crossings, mut idle) = (SmallVec::<[_; 64]>::new(), 0);
        // Only on a corner is a block left with no step taken, and four blocks meet there.
        while idle <= 4 {
            let before = walker.left;
            if let Some(point) = walker.point(&self.points, (block, cell)) {
                let Some(other) = point.link else { return Some(point.node) };
                walker.take_link(point.node, other)?;
                (block, cell) = Block::home(other);
            } else {
                let mut exits = bits(Block::lanes_of(cell) & !self.flood.progress(block).given);
                let mut exit = exits.find(|&lane| self.cost(course, block, lane) == walker.left)?;
                // The blocks that have tables are listed first, so that their memory is fetched at once.
                loop {
                    (block, cell) = (block.beyond(pages, exit / 16), Block::cell_of(exit ^ 32));
                    let crossing = self.cross(course, block, exit ^ 32);
                    let Some((next, ways)) = crossing.filter(|_| crossings.len() < 512) else {
                        break;
                    };
                    walker.prefetch(block, ways);
                    crossings.push((block, cell, ways));
                    exit = next;
                }
                for (block, cell, ways) in crossings.drain(..) {
                    walker.follow((block, cell), ways);
                    *work += 4;
                }
            }
            let (mut filled, (first, mut inside)) =
                (None, (self.flood.first.0, &*self.flood.first.1));
            if first != block || inside.cost(cell) != walker.left {
                let filled = filled.insert(Inside::NONE);
                filled.fill(course, flood, (block, u64::MAX), 0);
                (inside, *work) = (filled, *work + DIRECT_WORK);
            }
            if inside.cost(cell) != walker.left {
                return None;
            }
            cell = walker.descend(inside, cell, |_| false);
            idle = if walker.left == before { idle + 1 } else { 0 };
        }
        None
    }
}
