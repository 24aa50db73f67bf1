//! Where a flood keeps its costs: on the sides of blocks, and on a few cells inside them.

use bevy::platform::collections::HashMap;
use fearless_simd::{mask32x16, prelude::*, u32x16};
use smallvec::SmallVec;

use super::{block::Block, sparse::Sparse};
use crate::geometry::bits;

/// The cost of what has not been reached.
pub(crate) const NONE: u64 = u64::MAX;

/// The costs on the sides of blocks. A flood works with 32-bit costs above some `base`.
pub(crate) trait Borders {
    fn cost(&self, side: u32, lane: usize) -> u64;

    /// The costs of a side less `base`, or zero. One that no offer can reach may be too low.
    fn above<S: Simd>(&self, simd: S, side: u32, base: u64) -> u32x16<S>;

    /// Sets some `lanes` of a side to `base` plus `offers`.
    fn lower<S: Simd>(&mut self, side: u32, lanes: mask32x16<S>, base: u64, offers: u32x16<S>);
}

#[derive(Clone, Debug)]
#[repr(align(64))]
struct Side([u32; 16]);

impl Default for Side {
    #[inline(always)]
    fn default() -> Self {
        Self([u32::MAX; 16])
    }
}

/// Costs of any size, for the sides that have been reached.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sides {
    /// Each cost, or `u32::MAX` if it is that or more.
    capped: Sparse<Side>,
    /// The costs that are so large, by side and lane. Few maps have any.
    huge: HashMap<(u32, usize), u64>,
}

/// From a base below this, no offer and no seed is as large as the cap.
const MODEST: u64 = 1 << 31;

impl Sides {
    pub(crate) fn clear(&mut self) {
        self.capped.clear();
        self.huge = HashMap::new();
    }

    pub(crate) fn set(&mut self, side: u32, lane: usize, cost: u64) {
        self.capped.get_mut(side).0[lane] = cost.min(u32::MAX.into()) as u32;
        if (u32::MAX.into()..NONE).contains(&cost) {
            self.huge.insert((side, lane), cost);
        } else {
            self.huge.remove(&(side, lane));
        }
    }

    #[inline(always)]
    pub(super) fn costs(&self, side: u32) -> [u64; 16] {
        if !self.huge.is_empty() {
            return self.huge_costs(side);
        }
        let (capped, mut costs) = (&self.capped.get(side).0, [NONE; 16]);
        for (cost, &capped) in costs.iter_mut().zip(capped) {
            *cost = if capped == u32::MAX { NONE } else { capped.into() };
        }
        costs
    }

    #[cold]
    fn huge_costs(&self, side: u32) -> [u64; 16] {
        core::array::from_fn(|lane| self.cost(side, lane))
    }

    pub(crate) fn bytes(&self) -> usize {
        self.capped.bytes() + self.huge.capacity() * size_of::<((u32, usize), u64)>()
    }

    #[cold]
    fn above_huge(&self, side: u32, base: u64) -> [u32; 16] {
        self.costs(side).map(|cost| cost.saturating_sub(base).min(u32::MAX.into()) as u32)
    }

    #[cold]
    fn lower_huge(&mut self, side: u32, lanes: u64, base: u64, offers: [u32; 16]) {
        bits(lanes).for_each(|lane| self.set(side, lane, base + u64::from(offers[lane])));
    }
}

impl Borders for Sides {
    #[inline(always)]
    fn cost(&self, side: u32, lane: usize) -> u64 {
        match self.capped.get(side).0[lane % 16] {
            u32::MAX => self.huge.get(&(side, lane)).copied().unwrap_or(NONE),
            cost => cost.into(),
        }
    }

    #[inline(always)]
    fn above<S: Simd>(&self, simd: S, side: u32, base: u64) -> u32x16<S> {
        if base >= MODEST {
            return u32x16::load_array(simd, self.above_huge(side, base));
        }
        u32x16::load_array_ref(simd, &self.capped.get(side).0).saturating_sub(base as u32)
    }

    #[inline(always)]
    fn lower<S: Simd>(&mut self, side: u32, lanes: mask32x16<S>, base: u64, offers: u32x16<S>) {
        if base >= MODEST {
            return self.lower_huge(side, lanes.to_bitmask(), base, offers.to_array());
        }
        let costs = &mut self.capped.get_mut(side).0;
        let old = u32x16::load_array_ref(offers.token(), costs);
        lanes.select(offers + base as u32, old).store_array(costs);
    }
}

/// A cell that a flood begins on, or gets to by a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Point {
    pub node: u32,
    pub cost: u64,
    /// The other end of the link.
    pub link: Option<u32>,
}

/// The points of a flood, by their home block.
#[derive(Clone, Debug, Default)]
pub(crate) struct Points(HashMap<Block, SmallVec<[Point; 1]>>);

impl Points {
    #[inline]
    pub(crate) fn of(&self, block: Block) -> &[Point] {
        self.0.get(&block).map_or(&[], |points| points)
    }

    /// Keeps `point` if it is cheaper than the one that came the same way, and says whether it did.
    pub(super) fn offer(&mut self, point: Point) -> bool {
        let points = self.0.entry(Block::home(point.node).0).or_default();
        match points.iter_mut().find(|old| (old.node, old.link) == (point.node, point.link)) {
            Some(old) if old.cost <= point.cost => return false,
            Some(old) => *old = point,
            None => points.push(point),
        }
        true
    }

    /// Removes the points of `block` that `is_gone` picks, and says whether there were any.
    pub(crate) fn remove(&mut self, block: Block, is_gone: impl Fn(&Point) -> bool) -> bool {
        self.0.get_mut(&block).is_some_and(|points| {
            let count = points.len();
            points.retain(|point| !is_gone(point));
            points.len() < count
        })
    }

    pub(crate) fn clear(&mut self) {
        // Clearing a map takes time for all the room that it ever needed.
        if self.0.capacity() > 256 { self.0 = HashMap::new() } else { self.0.clear() }
    }
}
