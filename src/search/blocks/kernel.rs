//! Relaxes all 256 cells of a block at once.

use fearless_simd::{dispatch, prelude::*, u32x16};

use super::{
    block::{Block, Ground},
    vectors::{Lane, level},
};
use crate::geometry::{Lattice, Moves, STEPS};

/// What a step in each direction adds to the number of a cell.
pub(super) const CELL_OFFSETS: [isize; 8] = [1, 17, 16, 15, -1, -17, -16, -15];

/// Gives its body a stack frame of its own in an unoptimised build, where every vector that is
/// inlined into one function keeps its own place, and the kernel would take a megabyte.
macro_rules! apart {
    ($simd:expr, $body:expr) => {
        $simd.vectorize(
            #[inline(always)]
            || $body,
        )
    };
}
pub(super) use apart;

/// What the costs of a flood mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flow {
    /// The cost from each cell to the seeds.
    ToSeeds,
    FromSeeds,
}

/// A cost for each cell of a block, or `u32::MAX`.
#[derive(Clone, Debug)]
#[repr(align(64))]
pub(crate) struct Sheet(pub [[u32; 16]; 16]);

/// For each cell of a block, the directions of the neighbours that give it its cost.
#[derive(Clone, Debug)]
#[repr(align(64))]
pub(crate) struct Ways(pub [[u8; 16]; 16]);

impl Ways {
    pub(super) const NONE: Self = Self([[0; 16]; 16]);

    #[inline(always)]
    pub(crate) fn at(&self, cell: usize) -> u8 {
        self.0.as_flattened()[cell % 256]
    }
}

impl Sheet {
    pub(super) const NONE: Self = Self([[u32::MAX; 16]; 16]);

    #[inline(always)]
    pub(super) fn get(&self, cell: usize) -> Option<u32> {
        Some(self.0.as_flattened()[cell % 256]).filter(|&cost| cost != u32::MAX)
    }

    #[inline(always)]
    pub(super) fn seed(&mut self, cell: usize, cost: u32) {
        let old = &mut self.0.as_flattened_mut()[cell % 256];
        *old = cost.min(*old);
    }

    #[inline(always)]
    pub(super) fn side(&self, side: usize) -> [u32; 16] {
        let mut lanes = [0; 16];
        for (lane, cost) in lanes.iter_mut().enumerate() {
            *cost = self.0.as_flattened()[Block::cell_of(16 * side + lane)];
        }
        lanes
    }

    /// Lowers each cell to the cheapest cost that the seeds give it, and works out the `ways` if they
    /// are wanted. Every seed must be below the [reach](Lane::REACH) of wide lanes.
    pub(super) fn relax(
        &mut self,
        (ground, lattice): (&Ground, Lattice),
        flow: Flow,
        mut ways: Option<&mut Ways>,
    ) {
        dispatch!(level(), simd => {
            let fits = match lattice {
                Lattice::Square(Moves::Four) => apart!(simd, self.relax_in::<_, u16, false>(simd, (ground, lattice), flow, ways.as_deref_mut())),
                _ => apart!(simd, self.relax_in::<_, u16, true>(simd, (ground, lattice), flow, ways.as_deref_mut())),
            };
            if !fits {
                apart!(simd, self.relax_in::<_, u32, true>(simd, (ground, lattice), flow, ways));
            }
        });
    }

    /// Changes nothing, and returns false, if the costs do not fit in lanes of type `L`.
    #[inline(always)]
    fn relax_in<S: Simd, L: Lane, const SLANTS: bool>(
        &mut self,
        simd: S,
        (ground, lattice): (&Ground, Lattice),
        flow: Flow,
        ways: Option<&mut Ways>,
    ) -> bool {
        let (mut rows, mut highest) = ([L::Row::splat(simd, L::NONE); 16], u32x16::splat(simd, 0));
        for (row, seeds) in rows.iter_mut().zip(&self.0) {
            let seeds = u32x16::load_array_ref(simd, seeds);
            // Adding one takes the cells that are no seeds round to zero.
            (*row, highest) = (L::from_wide(seeds), highest.max(seeds + 1));
        }
        if highest.reduce_max() > L::REACH {
            return false;
        }
        let kernel = Kernel::<S, L, SLANTS>::new(simd, ground, lattice, flow);
        if !apart!(simd, kernel.relax(&mut rows)) {
            return false;
        }
        for (costs, row) in self.0.iter_mut().zip(rows) {
            L::to_wide(row).store_array(costs);
        }
        if let Some(ways) = ways {
            apart!(simd, kernel.ways(&rows, ways));
        }
        true
    }
}

type Rows<S, L> = [<L as Lane>::Row<S>; 16];

/// The price of every move in a block, laid out so that a whole row takes one move at a time.
/// Without `SLANTS` it leaves out the diagonals, which a 4-way map does not have.
pub(super) struct Kernel<S: Simd, L: Lane, const SLANTS: bool> {
    /// By row and direction, what a cell pays on top of the cost of its neighbour in that direction.
    steps: [[L::Row<S>; 8]; 16],
    /// The same for 2, 4 and 8 steps, to the east and to the west.
    leaps: [[[L::Row<S>; 2]; 3]; 16],
}

/// Gives each lane the value of the one to its east, or its west, as `x` says. The lane that wraps
/// round has no move that way.
#[inline(always)]
fn beside<S: Simd, R: SimdBase<S>>(row: R, x: i32) -> R {
    match x {
        1 => row.rotate_elements_left::<1>(),
        -1 => row.rotate_elements_right::<1>(),
        _ => row,
    }
}

/// Repeats its body for each direction, so that each gets code of its own.
macro_rules! each {
    ($dir:ident in [$($value:literal),*] $body:block) => {$({
        let $dir: usize = $value;
        $body
    })*};
}

impl<S: Simd, L: Lane, const SLANTS: bool> Kernel<S, L, SLANTS> {
    #[inline(always)]
    pub(super) fn new(simd: S, ground: &Ground, lattice: Lattice, flow: Flow) -> Self {
        let (none, zero) = (L::Row::splat(simd, L::NONE), L::Row::splat(simd, 0.into()));
        let mut kernel = Self { steps: [[none; 8]; 16], leaps: [[[none; 2]; 3]; 16] };
        let (mut costs, mut moves, lengths) = ([zero; 18], [zero; 18], lattice.lengths());
        for y in 0..16 {
            costs[y + 1] = L::from_bytes(simd, &ground.costs[y]);
            moves[y + 1] = L::from_bytes(simd, &ground.moves[y]);
        }
        for y in 0..16 {
            each!(dir in [0, 1, 2, 3, 4, 5, 6, 7] {
                if dir.is_multiple_of(2) || SLANTS {
                    let (x, other) = (STEPS[dir].x, (y as i32 + 1 + STEPS[dir].y) as usize);
                    let (entered, legal) = match flow {
                        Flow::ToSeeds => (beside(costs[other], x), moves[y + 1] & L::from(1 << dir)),
                        Flow::FromSeeds => {
                            (costs[y + 1], beside(moves[other], x) & L::from(1 << (dir ^ 4)))
                        }
                    };
                    let price = entered * L::from(lengths[dir] as u8);
                    kernel.steps[y][dir] = legal.simd_eq(zero).select(none, price);
                }
            });
            let two = Self::double::<1>([kernel.steps[y][0], kernel.steps[y][4]]);
            let four = Self::double::<2>(two);
            kernel.leaps[y] = [two, four, Self::double::<4>(four)];
        }
        kernel
    }

    #[inline(always)]
    fn double<const STEPS: usize>([east, west]: [L::Row<S>; 2]) -> [L::Row<S>; 2] {
        [
            east.saturating_add(east.rotate_elements_left::<STEPS>()),
            west.saturating_add(west.rotate_elements_right::<STEPS>()),
        ]
    }

    #[inline(always)]
    fn leap<const STEPS: usize>(row: L::Row<S>, [east, west]: [L::Row<S>; 2]) -> L::Row<S> {
        let east = row.rotate_elements_left::<STEPS>().saturating_add(east);
        row.min(east).min(row.rotate_elements_right::<STEPS>().saturating_add(west))
    }

    /// What row `y` is offered by `other`, which lies in the straight direction `dir` from it.
    #[inline(always)]
    fn across(&self, y: usize, other: L::Row<S>, dir: usize) -> L::Row<S> {
        let mut least = other.saturating_add(self.steps[y][dir]);
        each!(turn in [1, 7] {
            let slant = (dir + turn) % 8;
            if SLANTS {
                least = least.min(beside(other, STEPS[slant].x).saturating_add(self.steps[y][slant]));
            }
        });
        least
    }

    /// Lowers `rows` until no move lowers them further. Returns false if a cost may have saturated.
    ///
    /// A round carries costs all the way along each row, and then all the way up and down. So the
    /// number of rounds follows the bends of the cheapest ways, and not their length.
    #[inline(always)]
    pub(super) fn relax(&self, rows: &mut Rows<S, L>) -> bool {
        let zero = L::Row::splat(rows[0].token(), 0.into());
        loop {
            for (y, row) in rows.iter_mut().enumerate() {
                let [two, four, eight] = self.leaps[y];
                let near = Self::leap::<1>(*row, [self.steps[y][0], self.steps[y][4]]);
                *row = Self::leap::<8>(Self::leap::<4>(Self::leap::<2>(near, two), four), eight);
            }
            let (mut rising, mut falling) = (rows[0], rows[15]);
            for up in 1..16 {
                rising = rows[up].min(self.across(up, rising, 6));
                rows[up] = rising;
                falling = rows[15 - up].min(self.across(15 - up, falling, 2));
                rows[15 - up] = falling;
            }
            let (mut below, mut changed, mut highest) = (rows[0], zero, zero);
            for y in 0..16 {
                let (old, above) = (rows[y], rows[(y + 1) % 16]);
                let level = Self::leap::<1>(old, [self.steps[y][0], self.steps[y][4]]);
                rows[y] = level.min(self.across(y, below, 6)).min(self.across(y, above, 2));
                (below, changed) = (old, changed | (old ^ rows[y]));
                highest = highest.max(old + L::from(1));
            }
            if changed.simd_eq(zero).all_true() {
                return highest.simd_le(L::SAFE).all_true();
            }
        }
    }

    /// Fills in `ways` for `rows`, which are relaxed.
    #[inline(always)]
    pub(super) fn ways(&self, rows: &Rows<S, L>, ways: &mut Ways) {
        let zero = L::Row::splat(rows[0].token(), 0.into());
        for y in 0..16 {
            let mut all = zero;
            each!(dir in [0, 1, 2, 3, 4, 5, 6, 7] {
                if dir.is_multiple_of(2) || SLANTS {
                    let other = rows[(y as i32 + 16 + STEPS[dir].y) as usize % 16];
                    let offer = beside(other, STEPS[dir].x).saturating_add(self.steps[y][dir]);
                    all = offer.simd_eq(rows[y]).select(all | L::from(1 << dir), all);
                }
            });
            ways.0[y] = L::to_bytes(rows[y].simd_eq(L::NONE).select(zero, all));
        }
    }
}
