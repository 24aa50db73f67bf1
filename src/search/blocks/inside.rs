//! The costs inside a block, worked out from those around it.

use super::{
    block::Block,
    borders::{NONE, Points, Sides},
    flood::Course,
    kernel::{Flow, Sheet, Ways},
    vectors::Lane,
};
use crate::geometry::bits;

/// The cost from each cell of a block to the seeds of a flood, and the ways that have it.
#[derive(Clone, Debug)]
pub(crate) struct Inside {
    pub(super) sheet: Sheet,
    pub(super) ways: Ways,
    /// What the costs of the sheet are above.
    pub(super) base: u64,
    /// The same from the seeds that are too far above `base` to be relaxed with the others.
    costlier: Option<Box<Self>>,
}

impl Default for Inside {
    fn default() -> Self {
        Self::NONE
    }
}

impl Inside {
    /// That of a block which the flood has not reached.
    pub(crate) const NONE: Self =
        Self { sheet: Sheet::NONE, ways: Ways::NONE, base: NONE, costlier: None };

    /// Works it out from some `lanes` of a block and its points, of those that cost `floor` or more.
    pub(crate) fn fill(
        &mut self,
        course: &Course,
        (sides, points): (&Sides, &Points),
        (block, lanes): (Block, u64),
        floor: u64,
    ) {
        let mut costs = [[NONE; 16]; 4];
        for (costs, side) in costs.iter_mut().zip(block.sides(&course.graph.pages)) {
            *costs = sides.costs(side);
        }
        let costs = costs.as_flattened_mut();
        bits(!lanes).for_each(|lane| costs[lane] = NONE);
        for cost in costs.iter_mut().filter(|cost| **cost < floor) {
            *cost = NONE;
        }
        let points_above = points.of(block).iter().filter(|point| point.cost >= floor);
        let base = costs
            .iter()
            .copied()
            .chain(points_above.clone().map(|point| point.cost))
            .fold(NONE, u64::min);
        (self.sheet, self.base, self.costlier) = (Sheet::NONE, base, None);
        if base == NONE {
            return;
        }
        let mut has_costlier = false;
        let mut seed = |cell: usize, cost: u64| {
            let is_near = cost - base < u32::REACH.into();
            self.sheet.seed(cell, if is_near { (cost - base) as u32 } else { u32::MAX });
            has_costlier |= !is_near && cost != NONE;
        };
        (0..64).for_each(|lane| seed(Block::cell_of(lane), costs[lane]));
        points_above.for_each(|point| seed(Block::home(point.node).1, point.cost));
        let ground = (&course.ground(block), course.graph.lattice);
        self.sheet.relax(ground, Flow::ToSeeds, Some(&mut self.ways));
        if has_costlier {
            let floor = base + u64::from(u32::REACH);
            self.costlier.insert(Box::default()).fill(
                course,
                (sides, points),
                (block, lanes),
                floor,
            );
        }
    }

    /// The part of it that gives `cell` its cost.
    #[inline(always)]
    pub(crate) fn best_for(&self, cell: usize) -> &Self {
        self.costlier.as_ref().map_or(self, |costlier| self.or_costlier(costlier, cell))
    }

    #[cold]
    fn or_costlier<'a>(&'a self, costlier: &'a Self, cell: usize) -> &'a Self {
        let other = costlier.best_for(cell);
        if other.own_cost(cell) < self.own_cost(cell) { other } else { self }
    }

    #[inline(always)]
    pub(super) fn own_cost(&self, cell: usize) -> u64 {
        self.sheet.get(cell).map_or(NONE, |cost| self.base + u64::from(cost))
    }

    #[inline(always)]
    pub(crate) fn cost(&self, cell: usize) -> u64 {
        self.best_for(cell).own_cost(cell)
    }

    /// The directions that lead on from `cell`, if its cost is `cost`.
    #[inline(always)]
    pub(crate) fn ways_at(&self, cell: usize, cost: u64) -> u8 {
        let best = self.best_for(cell);
        if best.own_cost(cell) == cost { best.ways.at(cell) } else { 0 }
    }
}
