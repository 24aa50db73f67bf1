//! Works out the costs and the moves of one page for one profile.

use bevy::math::{IRect, IVec2};

use super::{
    cells::Cells,
    graph::Graph,
    journal::Change,
    moves::{legal, legal_among},
    pages::{OFFSETS, PAGE, Pages, ROW, SIDE, around},
};
use crate::geometry::{Lattice, LatticePos, NOT_TOWARD, STEPS, directions};

/// The length of a row of the prices that a page is worked out from, which has room for the
/// largest body on both sides.
const WIDE: usize = 2 * ROW;
/// How far past an end of the array the index of a neighbour can be.
const MARGIN: usize = ROW + 1;
/// For each column, the directions that do not leave the array by its west or east side.
const INWARD: [u8; ROW] = {
    let mut inward = [u8::MAX; ROW];
    (inward[0], inward[ROW - 1]) = (NOT_TOWARD[1], NOT_TOWARD[3]);
    inward
};

/// The apron is filled in too, but has no move that leaves the array.
#[derive(Clone, Debug)]
pub(crate) struct PageGraph {
    /// The price of entering each node, or 0 if it is blocked.
    pub cost: [u8; PAGE],
    pub moves: [u8; PAGE],
    /// The directions that thin walls bar, if there have been any nearby.
    pub barred: Option<Box<[u8; PAGE]>>,
}

impl PageGraph {
    pub(super) const WALL: Self = Self { cost: [0; PAGE], moves: [0; PAGE], barred: None };
    /// Every column and row, both ends included.
    pub(super) const WHOLE: IRect = IRect { min: IVec2::ZERO, max: IVec2::splat(ROW as i32 - 1) };

    /// Reads the columns and rows of `area` from `cells`. It gives `changed` each row of the page's
    /// own nodes in which that made a difference.
    pub(super) fn read(
        &mut self,
        (graph, cells): (&Graph, &Cells),
        (slot, area): (u32, IRect),
        mut changed: Option<&mut Vec<Change>>,
    ) {
        let corner = cells.pages.corner(slot);
        let old_costs = self.cost;
        self.read_costs((graph, cells), corner, area);
        if !cells.walled.is_empty() && cells.walled.contains(&cells.pages.key_of(slot)) {
            self.read_walls((graph, cells), corner, area);
        }
        let mut padded = [0; PAGE + 2 * MARGIN];
        padded[MARGIN..][..PAGE].copy_from_slice(&self.cost);
        for y in (area.min.y - 1).max(0)..=(area.max.y + 1).min(ROW as i32 - 1) {
            let (moves, row) = (self.moves_in_row(&padded, graph.lattice, y), y as usize);
            let old_moves = core::mem::replace(&mut self.moves.as_chunks_mut().0[row], moves);
            if let Some(changed) = changed.as_mut().filter(|_| (1..=SIDE).contains(&y)) {
                let costs = [&old_costs, &self.cost].map(|costs| &costs.as_chunks().0[row]);
                let first = (Pages::node_at(slot, IVec2::new(0, y)), corner.offset(IVec2::Y * y));
                changed.extend(Change::between(first, costs, [&old_moves, &moves]));
            }
        }
    }

    /// A big body pays the costliest cell that it covers.
    fn read_costs(&mut self, (graph, cells): (&Graph, &Cells), corner: LatticePos, area: IRect) {
        let (growth, size) = (i32::from(graph.size) - 1, area.size() + 1);
        let (grown, margin) = match graph.lattice {
            Lattice::Hex => (graph.lattice.edges(), growth),
            Lattice::Square(_) => (0b0000_0111, 0),
        };
        let (mut prices, read) = ([0; WIDE * (WIDE + 2)], size + margin + growth);
        let index = |at: IVec2| (at.y + 1) as usize * WIDE + (at.x + 1) as usize;
        cells.read(corner.offset(area.min - margin), read, |at, tiles| {
            graph.profile.price_all(tiles, &mut prices[index(at)..][..tiles.len()]);
        });
        for _ in 0..growth {
            let under = prices;
            for dir in directions(grown) {
                let own = &mut prices[index(IVec2::ZERO)..][..read.y as usize * WIDE];
                for (cost, &other) in own.iter_mut().zip(&under[index(STEPS[dir])..]) {
                    // Blocked wraps round to the costliest.
                    *cost = cost.wrapping_sub(1).max(other.wrapping_sub(1)).wrapping_add(1);
                }
            }
        }
        for y in 0..size.y {
            let row = &prices[index(IVec2::new(0, y) + margin)..][..size.x as usize];
            let first = Pages::node_at(0, area.min + IVec2::Y * y) as usize;
            self.cost[first..][..row.len()].copy_from_slice(row);
        }
    }

    fn read_walls(&mut self, (graph, cells): (&Graph, &Cells), corner: LatticePos, area: IRect) {
        let barred = self.barred.get_or_insert_with(|| Box::new([0; PAGE]));
        for y in area.min.y..=area.max.y {
            for spot in (area.min.x..=area.max.x).map(|x| IVec2::new(x, y)) {
                let index = Pages::node_at(0, spot) as usize;
                let (walls, is_split) = graph.walls_under(cells, corner.offset(spot));
                barred[index] = walls;
                self.cost[index] *= u8::from(!is_split);
            }
        }
    }

    /// `costs` has a `MARGIN` of walls at both ends. This is written in a form that vectorises.
    fn moves_in_row(&self, costs: &[u8; PAGE + 2 * MARGIN], lattice: Lattice, y: i32) -> [u8; ROW] {
        let shifted = |by: i32| &costs[(MARGIN as i32 + y * ROW as i32 + by) as usize..][..ROW];
        let mut open = [0; ROW];
        for (dir, offset) in OFFSETS.into_iter().enumerate() {
            for (open, &cost) in open.iter_mut().zip(shifted(offset)) {
                *open |= if cost == 0 { 0 } else { 1 << dir };
            }
        }
        let mut moves = [0; ROW];
        for (x, &cost) in shifted(0).iter().enumerate() {
            open[x] &= if cost == 0 { 0 } else { INWARD[x] };
            moves[x] = legal(lattice, open[x], u8::MAX, u8::MAX);
        }
        if let Some(barred) = &self.barred {
            for x in 0..ROW {
                let at = |by: IVec2| {
                    let spot = IVec2::new(x as i32, y) + by;
                    if Self::WHOLE.contains(spot) {
                        barred[Pages::node_at(0, spot) as usize]
                    } else {
                        0
                    }
                };
                if open[x] != 0 && (at(IVec2::ZERO) != 0 || STEPS.iter().any(|&by| at(by) != 0)) {
                    moves[x] = legal_among(lattice, open[x], at);
                }
            }
        }
        moves
    }

    /// The directions from which the node at `index`, which is not in the apron, can be entered.
    pub(super) fn arrivals(&self, index: usize) -> u8 {
        let beside = around(&self.moves, index);
        (0..8).fold(0, |mask, dir| mask | (beside[dir] >> (dir ^ 4) & 1) << dir)
    }
}
