//! Where blocks, their sides and their cells are.

use bevy::math::IVec2;

use crate::{
    geometry::{LatticePos, NOT_TOWARD, bits},
    map::{Change, Graph, Pages, ROW, slot_of, spot_of},
};

/// The distance between two blocks.
const PITCH: i32 = 15;

/// One of the four blocks of a page. Its *cells* are numbered row by row, from 0 to 255.
///
/// Its sides are south, west, north and east, in that order, with 16 of its 64 lanes each. A corner
/// cell so has two lanes. The south and west sides are stored under its own number, and the others
/// under those of its neighbours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Block(pub u32);

impl Block {
    pub(crate) fn of_page(slot: u32) -> [Self; 4] {
        [0, 1, 2, 3].map(|quarter| Self(4 * slot + quarter))
    }

    /// The block that a node's links and goals belong to, and its cell there. It is on neither the
    /// south nor the west side.
    #[inline(always)]
    pub(crate) fn home(node: u32) -> (Self, usize) {
        let spot = spot_of(node);
        let half = spot.map(|at| i32::from(at > PITCH));
        let cell = spot - half * PITCH;
        (Self(4 * slot_of(node) + (2 * half.y + half.x) as u32), (16 * cell.y + cell.x) as usize)
    }

    /// The one, two or four blocks that hold a node, each with its cell there. The first is its home.
    #[inline(always)]
    pub(crate) fn holding(pages: &Pages, node: u32) -> impl Iterator<Item = (Self, usize)> {
        let (home, cell) = Self::home(node);
        let (is_east, is_north) = (u64::from(cell % 16 == 15), u64::from(cell / 16 == 15));
        bits(1 | is_east << 1 | is_north << 2 | (is_east & is_north) << 3).map(move |way| {
            let block = if way & 1 == 1 { home.beyond(pages, 3) } else { home };
            let block = if way & 2 == 2 { block.beyond(pages, 2) } else { block };
            (block, cell - 15 * (way & 1) - 120 * (way & 2))
        })
    }

    /// The blocks that hold some `columns` of a change. It may name one twice.
    pub(crate) fn changed(
        pages: &Pages,
        change: Change,
        columns: u32,
    ) -> impl Iterator<Item = Self> {
        // One column stands for the others that are in the same blocks.
        let parts = [columns & 0x7FFE, columns & 1 << 15, columns & 0x3FFF_0000, columns & 1 << 30];
        let firsts = parts.into_iter().fold(0, |all, part| all | part.isolate_lowest_one());
        let blocks = change.nodes(firsts).flat_map(|node| Self::holding(pages, node));
        blocks.map(|holder| holder.0).filter(|block| block.slot() != 0)
    }

    #[inline(always)]
    pub(crate) fn slot(self) -> u32 {
        self.0 / 4
    }

    /// The column and the row of its cell 0 in its page's array.
    #[inline(always)]
    fn spot(self) -> IVec2 {
        IVec2::new((self.0 & 1) as i32, (self.0 >> 1 & 1) as i32) * PITCH
    }

    /// The node of one of its cells, which may be in the apron.
    #[inline(always)]
    pub(crate) fn node(self, cell: usize) -> u32 {
        Pages::node_at(self.slot(), self.spot() + IVec2::new(cell as i32 % 16, cell as i32 / 16))
    }

    #[inline(always)]
    pub(crate) fn corner(self, pages: &Pages) -> LatticePos {
        pages.corner(self.slot()).offset(self.spot())
    }

    /// The block on the other side of `side`.
    #[inline(always)]
    pub(crate) fn beyond(self, pages: &Pages, side: usize) -> Self {
        let axis = if side.is_multiple_of(2) { 2 } else { 1 };
        let leaves_page = (self.0 & axis != 0) == (side >= 2);
        let beside = pages.beside(self.slot(), [6, 4, 2, 0][side]);
        Self(4 * if leaves_page { beside } else { self.slot() } + ((self.0 % 4) ^ axis))
    }

    /// The number under which the costs of `side` are stored.
    #[inline(always)]
    pub(crate) fn side(self, pages: &Pages, side: usize) -> u32 {
        2 * if side < 2 { self } else { self.beyond(pages, side) }.0 + side as u32 % 2
    }

    #[inline(always)]
    pub(crate) fn sides(self, pages: &Pages) -> [u32; 4] {
        [self.side(pages, 0), self.side(pages, 1), self.side(pages, 2), self.side(pages, 3)]
    }

    /// The cell of a lane.
    #[inline(always)]
    pub(crate) const fn cell_of(lane: usize) -> usize {
        const CELLS: [u8; 64] = {
            let (mut cells, mut at) = ([0; 64], 0);
            while at < 16 {
                let along = at as u8;
                (cells[at], cells[16 + at]) = (along, 16 * along);
                (cells[32 + at], cells[48 + at]) = (240 + along, 16 * along + 15);
                at += 1;
            }
            cells
        };
        CELLS[lane % 64] as usize
    }

    /// The lanes of a cell, as a mask.
    pub(crate) fn lanes_of(cell: usize) -> u64 {
        let (x, y) = (cell % 16, cell / 16);
        let on = |is_on: bool, lane: usize| u64::from(is_on) << lane;
        on(y == 0, x) | on(x == 0, 16 + y) | on(y == 15, 32 + x) | on(x == 15, 48 + y)
    }

    /// The nodes that have a link, of those whose home it is.
    pub(crate) fn linked(self, graph: &Graph) -> impl Iterator<Item = u32> {
        let rows = if graph.links.is_empty() { 0..0 } else { 1..16 };
        rows.flat_map(move |y| {
            let (first, x) = (self.node(16 * y), self.spot().x as u32);
            let columns = graph.links.touch_row(first - x) >> x & 0xFFFE;
            bits(columns.into()).map(move |x| first + x as u32)
        })
    }
}

/// The costs of a block's cells, and the moves that stay inside it. Its table depends on nothing else.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Ground {
    pub costs: [[u8; 16]; 16],
    pub moves: [[u8; 16]; 16],
}

impl Ground {
    #[inline]
    pub(crate) fn of(graph: &Graph, block: Block) -> Self {
        const INWARD: [[u8; 16]; 16] = {
            let (mut inward, mut lane) = ([[u8::MAX; 16]; 16], 0);
            while lane < 64 {
                let cell = Block::cell_of(lane);
                inward[cell / 16][cell % 16] &= NOT_TOWARD[lane / 16];
                lane += 1;
            }
            inward
        };
        let (page, first) = (graph.page(block.slot()), Pages::node_at(0, block.spot()) as usize);
        let mut ground = Self { costs: [[0; 16]; 16], moves: INWARD };
        for y in 0..16 {
            ground.costs[y].copy_from_slice(&page.cost[first + y * ROW..][..16]);
            let moves = &page.moves[first + y * ROW..][..16];
            (0..16).for_each(|x| ground.moves[y][x] &= moves[x]);
        }
        ground
    }
}
