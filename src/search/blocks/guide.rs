//! Lower bounds on the cost from a search's start to all the lanes of a side at once.

use fearless_simd::{dispatch, i32x16, prelude::*, u32x16};
use prefetch_index::prefetch_index;

use super::{
    block::Block, borders::Point, departure::Departure, flood::Course, kernel::Flow, vectors::level,
};
use crate::{
    geometry::LatticePos,
    map::Graph,
    search::{
        estimate::{GoalDistance, Rates, Zone},
        tables::{BorderMarks, UNMARKED},
    },
};

/// How many landmarks of each flow one search asks.
const ASKED: usize = 3;
/// Longer gaps count as this, so that no estimate overflows.
const LONGEST_GAP: i32 = 1 << 15;

/// The offset when no way leaves the start's block. With any landmark's cost it still fits 32 bits.
const NO_EXIT: i32 = UNMARKED as i32 - 1;

/// The landmarks that a search asks: those whose costs flow from them, and those whose costs flow to
/// them. Each has what its costs are added to, or taken from, to make them estimates.
pub(super) type Asked = [[(usize, i32); ASKED]; 2];

pub(super) struct Guide<'a> {
    pub graph: &'a Graph,
    pub departure: &'a Departure,
    pub from_start: &'a GoalDistance,
    pub rates: Rates,
    pub marks: Option<(&'a BorderMarks, Asked)>,
}

impl Guide<'_> {
    pub(super) fn at(&self, node: u32) -> u64 {
        self.from_start.estimate(self.graph, self.graph.pages.pos(node))
    }

    /// Hints that the estimates along a side will soon be wanted.
    #[inline(always)]
    pub(super) fn prefetch(&self, stored: u32) {
        if let Some((marks, asked)) = &self.marks {
            let costs = marks.of_side(stored);
            for &(landmark, _) in asked.as_flattened() {
                prefetch_index(costs, landmark % 16);
            }
        }
    }

    /// The estimates along one `side` of `block`, whose costs are `stored` under that number.
    #[inline(always)]
    pub(super) fn along<S: Simd>(
        &self,
        simd: S,
        block: Block,
        (side, stored): (usize, u32),
    ) -> u32x16<S> {
        let (along, across) = (side % 2, 1 - side % 2);
        let LatticePos { mut at, floor } = block.corner(&self.graph.pages);
        at[across] += 15 * (side as i32 / 2);
        let mut least = i32x16::splat(simd, UNMARKED as i32);
        for (Zone { low, high }, onward) in self.from_start.terms() {
            if (low.w..=high.w).contains(&floor) {
                let gaps = gaps(simd, at[along], (low[along], high[along]));
                let gap =
                    (low[across] - at[across]).max(at[across] - high[across]).clamp(0, LONGEST_GAP);
                let mut long = gaps.max(gap);
                if self.rates.third_axis != 0 {
                    long = long.max(self::gaps(simd, at.x + at.y, (low.z, high.z)));
                }
                let walk = long * self.rates.long as i32 + gaps.min(gap) * self.rates.short as i32;
                least = least.min(walk + onward.min(UNMARKED.into()) as i32);
            }
        }
        if let Some((marks, [rising, falling])) = &self.marks {
            let costs = marks.of_side(stored);
            for (&(from, added), &(to, whole)) in rising.iter().zip(falling) {
                let from = u32x16::load_array_ref(simd, &costs[from % 16].0).cast_signed();
                let to = u32x16::load_array_ref(simd, &costs[to % 16].0).cast_signed();
                least = least.max(from + added).max(i32x16::splat(simd, whole) - to);
            }
        }
        least.cast_unsigned()
    }
}

/// How far each of 16 coordinates from `first` on lies outside a range.
#[inline(always)]
fn gaps<S: Simd>(simd: S, first: i32, (low, high): (i32, i32)) -> i32x16<S> {
    let count = i32x16::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);
    (i32x16::splat(simd, low - first) - count).max(count + (first - high)).max(0).min(LONGEST_GAP)
}

/// Costs from a landmark rise along a way that leads from it, and costs to it fall along one toward it.
#[inline(always)]
fn sign(landmark: usize) -> i32 {
    if BorderMarks::flow(landmark) == Flow::FromSeeds { 1 } else { -1 }
}

/// Hints that [`ask`] will soon be called.
pub(super) fn prefetch(graph: &Graph, marks: &BorderMarks, ends: [u32; 2]) {
    for side in ends.into_iter().flat_map(|end| Block::home(end).0.sides(&graph.pages)) {
        let costs = marks.of_side(side);
        (0..costs.len()).for_each(|landmark| prefetch_index(costs, landmark));
    }
}

/// The landmarks that say most about the way from the start to `goal`.
///
/// A way from the start leaves its block by some lane or link, and from there on it costs at least
/// what a landmark's own costs change by. The offset is the least that leaving can add to those.
pub(super) fn ask(graph: &Graph, marks: &BorderMarks, departure: &Departure, goal: u32) -> Asked {
    let (block, sheet) = (departure.block, &departure.sheet);
    let sides_of = |block: Block| block.sides(&graph.pages).map(|side| marks.of_side(side));
    let (near, far) = (sides_of(block), sides_of(Block::home(goal).0));
    let (course, exits) = (Course::from_seeds(graph), [0, 1, 2, 3].map(|side| sheet.side(side)));
    let linked =
        block.linked(graph).filter_map(|node| Some((node, sheet.get(Block::home(node).1)?)));
    let links: Vec<_> =
        linked.flat_map(|(node, cost)| course.across_links(node, cost.into())).collect();
    // Each with its estimate at the goal, best first. An offset this low makes no estimate.
    let mut ranked = [[(i32::MIN, 0, -NO_EXIT - 1); ASKED]; 2];
    dispatch!(level(), simd => for landmark in marks.valid() {
        let (none, sign) = (i32x16::splat(simd, NO_EXIT), sign(landmark));
        let (mut offsets, mut at_goal) = (none, i32x16::splat(simd, UNMARKED as i32));
        for side in 0..4 {
            let exits = u32x16::load_array_ref(simd, &exits[side]).cast_signed();
            let costs = u32x16::load_array_ref(simd, &near[side][landmark].0).cast_signed();
            offsets = offsets.min(exits.simd_lt(0).select(none, exits - costs * sign));
            at_goal = at_goal.min(u32x16::load_array_ref(simd, &far[side][landmark].0).cast_signed());
        }
        let mut offset = offsets.reduce_min();
        for &Point { node, cost, link } in &links {
            // A point of a flood is where a link leaves off, and its cost includes the link's.
            let (node, cost) = match link.filter(|_| sign < 0) {
                Some(near) => (near, sheet.get(Block::home(near).1).unwrap_or(0)),
                None => (node, cost.min(NO_EXIT as u64) as u32),
            };
            offset = offset.min(cost as i32 - sign * marks.at_point(landmark, node) as i32);
        }
        let mut entry = (sign * at_goal.reduce_min() + offset, landmark, offset);
        for better in &mut ranked[usize::from(sign < 0)] {
            if entry.0 > better.0 {
                core::mem::swap(better, &mut entry);
            }
        }
    });
    ranked.map(|ranked| ranked.map(|(_, landmark, offset)| (landmark, offset)))
}
