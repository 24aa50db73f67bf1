//! The ways from a search's start to the other cells of its block.

use super::{
    block::Block,
    borders::{Borders, NONE, Points},
    flood::Course,
    kernel::{CELL_OFFSETS, Flow, Sheet, Ways},
};
use crate::{geometry::bits, map::Pages};

#[derive(Clone, Debug)]
pub(super) struct Departure {
    pub block: Block,
    pub cell: usize,
    /// The cost from the start to each cell, and the directions that lead back from there.
    pub sheet: Sheet,
    back: Ways,
}

impl Default for Departure {
    fn default() -> Self {
        Self { block: Block::default(), cell: 0, sheet: Sheet::NONE, back: Ways::NONE }
    }
}

impl Departure {
    pub(super) fn set(&mut self, course: &Course, start: u32) {
        ((self.block, self.cell), self.sheet) = (Block::home(start), Sheet::NONE);
        self.sheet.seed(self.cell, 0);
        let ground = (&course.ground(self.block), course.graph.lattice);
        self.sheet.relax(ground, Flow::FromSeeds, Some(&mut self.back));
    }

    /// The cost of the cheapest whole path that a flood has found by way of some `lanes` of this block
    /// or its points, and the cell where that joins the flood.
    pub(super) fn meet(
        &self,
        pages: &Pages,
        (borders, points): (&impl Borders, &Points),
        lanes: u64,
    ) -> (u64, usize) {
        let (sides, mut best) = (self.block.sides(pages), (NONE, 0));
        let mut offer = |cell: usize, onward: u64| {
            let cost = self.sheet.get(cell).map_or(NONE, |cost| onward.saturating_add(cost.into()));
            best = if cost < best.0 { (cost, cell) } else { best };
        };
        for point in points.of(self.block) {
            offer(Block::home(point.node).1, point.cost);
        }
        for lane in bits(lanes) {
            offer(Block::cell_of(lane), borders.cost(sides[lane / 16], lane % 16));
        }
        best
    }

    /// One cheapest way from the start to `cell`, with as few turns as it is easy to find.
    pub(super) fn way_to(&self, mut cell: usize) -> Ways {
        let (mut way, mut dir) = (Ways::NONE, 0);
        while let choices @ 1.. = self.back.at(cell) {
            dir = if choices >> dir & 1 == 1 { dir } else { choices.trailing_zeros() as usize % 8 };
            cell = cell.wrapping_add_signed(CELL_OFFSETS[dir]);
            way.0.as_flattened_mut()[cell % 256] = 1 << (dir ^ 4);
        }
        way
    }
}
