//! The costs between the lanes of one block, and the ways that have those costs.

use std::sync::Arc;

use fearless_simd::{dispatch, prelude::*, u32x16};

use prefetch_index::prefetch_index;

use super::{
    block::{Block, Ground},
    kernel::{Flow, Kernel, Ways, apart},
    vectors::{Lane, level},
};
use crate::geometry::{Lattice, bits};

/// A corner is a lane of two sides. These are the second lanes, which share the rows of the first.
const SECOND_CORNERS: u64 = 1 << 16 | 1 << 32 | 1 << 48 | 1 << 63;
/// For each lane, the lanes whose rows come before its own.
static EARLIER: [u64; 64] = {
    let (mut earlier, mut lane) = ([0; 64], 0);
    while lane < 64 {
        let mut first = 0;
        while Block::cell_of(first) != Block::cell_of(lane) {
            first += 1;
        }
        (earlier[lane], lane) = (((1 << first) - 1) & !SECOND_CORNERS, lane + 1);
    }
    earlier
};

/// The place of a lane's row among those of the `open` lanes.
#[inline(always)]
fn rank(open: u64, lane: usize) -> usize {
    (open & EARLIER[lane % 64]).count_ones() as usize
}

fn row_count(open: u64) -> usize {
    (open & !SECOND_CORNERS).count_ones() as usize
}

/// A cost for each of the 64 lanes.
#[derive(Clone, Debug)]
#[repr(align(64))]
struct Costs<L>([[L; 16]; 4]);

/// The first two are the costs from each lane to the one before it on its side, and to the one after.
/// Then come the costs from each lane to each open lane in turn.
#[derive(Clone, Debug)]
enum Rows {
    Narrow(Arc<[Costs<u16>]>),
    Wide(Arc<[Costs<u32>]>),
}

/// A copy shares the memory of the original.
#[derive(Clone, Debug)]
pub(crate) struct Table {
    open: u64,
    rows: Rows,
    /// The ways to each open lane in turn. They are left out when memory is short.
    ways: Option<Arc<[Ways]>>,
}

impl Table {
    /// The most bytes that a narrow table takes with its ways.
    pub(crate) const BYTES: usize = 62 * size_of::<Costs<u16>>() + 60 * size_of::<Ways>();

    pub(crate) fn new(ground: &Ground, lattice: Lattice, has_ways: bool) -> Self {
        let is_open = |lane: usize| ground.costs.as_flattened()[Block::cell_of(lane)] != 0;
        let open = (0..64).fold(0, |open, lane| open | u64::from(is_open(lane)) << lane);
        let mut ways = vec![Ways::NONE; if has_ways { row_count(open) } else { 0 }];
        let rows = dispatch!(level(), simd => {
            match rows(simd, (ground, lattice), open, &mut ways) {
                Some(narrow) => Rows::Narrow(narrow),
                None => Rows::Wide(apart!(simd, rows(simd, (ground, lattice), open, &mut ways)).unwrap_or_default()),
            }
        });
        Self { open, rows, ways: has_ways.then(|| ways.into()) }
    }

    pub(crate) fn row_count(&self) -> usize {
        row_count(self.open)
    }

    pub(crate) fn bytes(&self) -> usize {
        let rows = match &self.rows {
            Rows::Narrow(rows) => size_of_val(&**rows),
            Rows::Wide(rows) => size_of_val(&**rows),
        };
        rows + self.ways.as_deref().map_or(0, size_of_val)
    }

    /// The same for all copies of one table.
    pub(crate) fn address(&self) -> usize {
        match &self.rows {
            Rows::Narrow(rows) => rows.as_ptr().addr(),
            Rows::Wide(rows) => rows.as_ptr().addr(),
        }
    }

    /// Seeds below this can be [relaxed](Self::relax) together.
    #[inline(always)]
    pub(super) fn reach(&self) -> u32 {
        match self.rows {
            Rows::Narrow(_) => u16::REACH,
            Rows::Wide(_) => u32::REACH,
        }
    }

    /// Hints that the table will soon be used. Fetching more than its first rows gains nothing.
    #[inline(always)]
    pub(super) fn prefetch(&self) {
        // Wide tables are rare.
        let Rows::Narrow(rows) = &self.rows else { return };
        for row in &rows[..2] {
            prefetch_index(row.0.as_slice(), 0);
            prefetch_index(row.0.as_slice(), 2);
        }
    }

    /// What `seeds`, of which `lanes` are set, offer to every lane. It also returns the lanes whose
    /// rows it needed.
    #[inline(always)]
    pub(super) fn relax<S: Simd>(
        &self,
        simd: S,
        seeds: [u32x16<S>; 4],
        lanes: u64,
    ) -> ([u32x16<S>; 4], u64) {
        match &self.rows {
            Rows::Narrow(rows) => self.relax_by(simd, rows, seeds, lanes),
            Rows::Wide(rows) => self.relax_by(simd, rows, seeds, lanes),
        }
    }

    #[inline(always)]
    fn relax_by<S: Simd, L: Lane>(
        &self,
        simd: S,
        rows: &[Costs<L>],
        mut seeds: [u32x16<S>; 4],
        mut lanes: u64,
    ) -> ([u32x16<S>; 4], u64) {
        let mut costs = [[L::NONE; 16]; 4];
        lanes &= self.open;
        for side in 0..4 {
            // A seed that is no cheaper than a step to the next one offers nothing that that does not.
            let own = L::from_wide(seeds[side]);
            let before = L::Row::load_array_ref(simd, &rows[0].0[side]);
            let after = L::Row::load_array_ref(simd, &rows[1].0[side]);
            let beside = (own.rotate_elements_right::<1>().saturating_add(before))
                .min(own.rotate_elements_left::<1>().saturating_add(after));
            lanes &= !(beside.simd_le(own).to_bitmask() << (16 * side));
            own.store_array(&mut costs[side]);
        }
        let mut least = [L::Row::splat(simd, L::NONE); 4];
        for lane in bits(lanes) {
            let (row, cost) = (&rows[2 + rank(self.open, lane)], costs.as_flattened()[lane % 64]);
            for side in 0..4 {
                let offer = L::Row::load_array_ref(simd, &row.0[side]).saturating_add(cost);
                least[side] = least[side].min(offer);
            }
        }
        for side in 0..4 {
            seeds[side] = L::to_wide(least[side]);
        }
        (seeds, lanes)
    }

    /// The cost of the cheapest way inside the block from one lane to another.
    #[inline(always)]
    pub(super) fn cost(&self, from: usize, to: usize) -> Option<u32> {
        let row = (self.open >> to & 1 == 1).then(|| 2 + rank(self.open, to))?;
        match &self.rows {
            Rows::Narrow(rows) => {
                Some(rows[row].0.as_flattened()[from]).filter(|&it| it != u16::NONE).map(u32::from)
            }
            Rows::Wide(rows) => {
                Some(rows[row].0.as_flattened()[from]).filter(|&it| it != u32::NONE)
            }
        }
    }

    pub(super) fn ways_to(&self, lane: usize) -> Option<&Ways> {
        self.ways.as_ref()?.get(rank(self.open, lane))
    }
}

/// The rows of a table, if they fit in lanes of type `L`.
#[inline(always)]
fn rows<S: Simd, L: Lane>(
    simd: S,
    (ground, lattice): (&Ground, Lattice),
    open: u64,
    ways: &mut [Ways],
) -> Option<Arc<[Costs<L>]>> {
    let kernel = Kernel::<S, L, true>::new(simd, ground, lattice, Flow::ToSeeds);
    let mut rows = vec![Costs([[L::NONE; 16]; 4]); 2 + row_count(open)];
    for (rank, lane) in bits(open & !SECOND_CORNERS).enumerate() {
        let (mut sheet, seed) = ([L::Row::splat(simd, L::NONE); 16], Block::cell_of(lane));
        sheet[seed / 16][seed % 16] = 0.into();
        if !apart!(simd, kernel.relax(&mut sheet)) {
            return None;
        }
        if let Some(ways) = ways.get_mut(rank) {
            apart!(simd, kernel.ways(&sheet, ways));
        }
        let mut row = [sheet[0].to_array(), [L::NONE; 16], sheet[15].to_array(), [L::NONE; 16]];
        for y in 0..16 {
            (row[1][y], row[3][y]) = (sheet[y][0], sheet[y][15]);
        }
        rows[2 + rank].0 = row;
    }
    for lane in bits(open) {
        let (side, along) = (lane / 16, lane % 16);
        for (beside, from) in [along + 1, along.wrapping_sub(1)].into_iter().enumerate() {
            if from < 16 {
                rows[beside].0[side][from] = rows[2 + rank(open, lane)].0[side][from];
            }
        }
    }
    Some(rows.into())
}
