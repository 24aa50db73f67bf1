//! Writes down a path as it is walked from block to block.

use prefetch_index::prefetch_index;

use super::{
    block::Block,
    borders::{Point, Points},
    inside::Inside,
    kernel::{CELL_OFFSETS, Ways},
};
use crate::{
    geometry::{LatticePos, STEPS},
    map::{Graph, OFFSETS, PAGE, ROW, index_of},
    search::path::Turn,
};

pub(crate) struct Walker<'a> {
    graph: &'a Graph,
    turns: &'a mut Vec<Turn>,
    pos: LatticePos,
    /// The cost of the whole path, and of what is left.
    whole: u64,
    pub left: u64,
    /// The direction of the last step, as a mask.
    heading: u8,
}

impl<'a> Walker<'a> {
    #[inline]
    pub(crate) fn new(graph: &'a Graph, turns: &'a mut Vec<Turn>, start: u32, whole: u64) -> Self {
        let pos = graph.pages.pos(start);
        turns.clear();
        turns.push(Turn { pos, cost: 0, link: false });
        Self { graph, turns, pos, whole, left: whole, heading: 0 }
    }

    /// Whether one of `ways` goes straight on.
    #[inline(always)]
    pub(crate) fn goes_straight(&self, ways: u8) -> bool {
        ways & self.heading != 0
    }

    /// Hints that it will soon follow `ways` across `block`.
    #[inline]
    pub(super) fn prefetch(&self, block: Block, ways: &Ways) {
        let (page, first) = (self.graph.page(block.slot()), index_of(block.node(0)));
        (0..4).for_each(|quarter| prefetch_index(ways.0.as_slice(), 4 * quarter));
        (0..=8).for_each(|pair| prefetch_index(page.cost.as_slice(), first + 2 * ROW * pair));
    }

    /// Follows `ways` from a `cell` of `block` to their end, and returns that.
    #[inline]
    pub(super) fn follow(&mut self, (block, mut cell): (Block, usize), ways: &Ways) -> usize {
        let (costs, mut index) = (&self.graph.page(block.slot()).cost, index_of(block.node(cell)));
        while ways.at(cell) != 0 {
            let mut prices = 0;
            let (dir, steps) = self.run(&mut cell, ways, |dir| {
                index = index.wrapping_add_signed(OFFSETS[dir] as isize) % PAGE;
                prices += u32::from(costs[index]);
            });
            let left = self.left.saturating_sub((prices * self.graph.lengths[dir]).into());
            self.write((dir, steps), left);
        }
        cell
    }

    /// Goes down the costs of a block from a `cell` that has a way on. It returns the cell where the
    /// ways end, or where they turn on a cell that `stops` accepts.
    #[inline(always)]
    pub(crate) fn descend(
        &mut self,
        inside: &Inside,
        mut cell: usize,
        stops: impl Fn(usize) -> bool,
    ) -> usize {
        let inside = inside.best_for(cell);
        while inside.ways.at(cell) != 0 {
            let leg = self.run(&mut cell, &inside.ways, |_| {});
            self.write(leg, inside.own_cost(cell));
            if stops(cell) {
                break;
            }
        }
        cell
    }

    /// Moves `cell` along `ways` in one direction, straight on if it can, and tells `step` of each
    /// step. Returns the direction and the steps.
    #[inline(always)]
    fn run(&self, cell: &mut usize, ways: &Ways, mut step: impl FnMut(usize)) -> (usize, i32) {
        let choices = ways.at(*cell);
        let chosen = if self.goes_straight(choices) { self.heading } else { choices };
        let (dir, mut steps) = (chosen.trailing_zeros() as usize % 8, 0);
        loop {
            (*cell, steps) = (cell.wrapping_add_signed(CELL_OFFSETS[dir]), steps + 1);
            step(dir);
            if ways.at(*cell) >> dir & 1 == 0 {
                return (dir, steps);
            }
        }
    }

    #[inline(always)]
    fn write(&mut self, (dir, steps): (usize, i32), left: u64) {
        self.turns.truncate(self.turns.len() - usize::from(self.heading == 1 << dir));
        (self.pos, self.left, self.heading) = (self.pos.offset(STEPS[dir] * steps), left, 1 << dir);
        self.turns.push(Turn { pos: self.pos, cost: self.whole - left, link: false });
    }

    /// The point on a `cell` of `block` that accounts for the cost that is left.
    pub(crate) fn point(&self, points: &Points, (block, cell): (Block, usize)) -> Option<Point> {
        let node = block.node(cell);
        points.of(block).iter().find(|point| (point.node, point.cost) == (node, self.left)).copied()
    }

    /// Takes the link from one node to another, if it is still there.
    pub(crate) fn take_link(&mut self, from: u32, to: u32) -> Option<()> {
        let price = self.graph.price(to, self.graph.links.length(from, to)?);
        self.left = self.left.checked_sub(price).filter(|_| price > 0)?;
        (self.pos, self.heading) = (self.graph.pages.pos(to), 0);
        self.turns.push(Turn { pos: self.pos, cost: self.whole - self.left, link: true });
        Some(())
    }
}
