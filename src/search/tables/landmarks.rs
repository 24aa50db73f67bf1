//! Landmarks for jumps: distances from a few far-apart nodes to every node, whose differences bound
//! any distance.

use bevy::math::Vec4;
use prefetch_index::prefetch_index;

use super::{placing::Candidates, regions::Regions};
use crate::{
    geometry::STRAIGHT,
    map::{Change, Graph, OFFSETS, Paged, around, index_of, slot_of},
    search::kernel::Wave,
};

const COUNT: usize = 16;
/// An edit that makes more nodes cheaper than this is not looked into at once.
const SMALL_EDIT: u32 = 256;
/// A landmark's own nearness. From this to twice this, an `f32` holds just the integers, so its
/// bits count up by one.
const PEAK: u32 = 1 << 23;
/// Entering a node costs its price times the step, which is not the same in both directions.
/// Moving this much of each price from the step in to the step out nearly makes it so, and
/// changes a whole path only at its ends. One table then serves in both directions.
const SHIFT: u32 = STRAIGHT / 2;

/// One node's nearness to each landmark.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Row([f32; COUNT]);

/// For each node, its *nearness* to each landmark: `PEAK` less the distance, or 0.
///
/// A landmark is a valid bound while neighbours differ by no more than the step between them. That
/// survives anything getting costlier. When something gets cheaper the landmark is left out until the
/// higher nearness has spread, which is also how it is first built.
#[derive(Clone, Debug)]
pub(crate) struct Landmarks {
    nearness: Paged<Row>,
    /// For each landmark that has its place, the nodes whose nearness has yet to reach their neighbours.
    pending: Vec<Vec<u32>>,
    /// The changes that have yet to be looked into. No landmark is valid while there are any.
    unchecked: Vec<Change>,
    /// The landmark that `wave` is spreading.
    spreading: Option<usize>,
    wave: Wave,
    /// 1 for each valid landmark and 0 for the others.
    valid: [Vec4; COUNT / 4],
    candidates: Candidates,
}

impl Landmarks {
    pub(super) fn new(graph: &Graph, regions: &Regions) -> Self {
        Self {
            nearness: Paged::new(Row([0.0; COUNT])),
            pending: Vec::new(),
            unchecked: Vec::new(),
            spreading: None,
            wave: Wave::default(),
            valid: [Vec4::ZERO; COUNT / 4],
            candidates: Candidates::new(graph, regions, |node| node),
        }
    }

    pub(super) fn bytes_for(graph: &Graph) -> usize {
        graph.pages.len() * Paged::<Row>::PAGE_BYTES
    }

    /// Whether every landmark has its place, so that any work left is mending.
    pub(super) fn is_placed(&self) -> bool {
        self.pending.len() == COUNT
    }

    pub(crate) fn is_useful(&self) -> bool {
        self.valid != [Vec4::ZERO; COUNT / 4]
    }

    /// Whether any landmark has reached a page.
    pub(super) fn reach(&self, slot: u32) -> bool {
        self.nearness.page(slot).is_some()
    }

    pub(super) fn forget(&mut self, slot: u32) {
        self.nearness.forget(slot);
    }

    fn is_valid(&self, landmark: usize) -> bool {
        self.valid[landmark / 4][landmark % 4] > 0.0
    }

    #[inline(always)]
    fn row(&self, node: u32) -> &[f32; COUNT] {
        &self.nearness.get(node).0
    }

    /// Takes note of the ways that `changes` made possible or cheaper. Small effects are spread at
    /// once, so that opening a cell in the middle of nowhere costs no landmark.
    pub(super) fn note_cheaper(&mut self, graph: &Graph, changes: &[Change]) {
        let cheaper = changes.iter().filter(|change| change.cheaper != 0);
        if cheaper.clone().map(|change| change.cheaper.count_ones()).sum::<u32>() > SMALL_EDIT {
            self.unchecked.extend(cheaper);
            self.valid = [Vec4::ZERO; COUNT / 4];
            return;
        }
        cheaper.for_each(|&change| self.check(graph, change));
        for landmark in 0..self.pending.len() {
            let mut pending = core::mem::take(&mut self.pending[landmark]);
            if self.is_valid(landmark) {
                let (mut done, most) = (0, pending.len() + 32);
                while done < pending.len().min(most) {
                    self.raise(graph, landmark, pending[done], &mut pending);
                    done += 1;
                }
                pending.drain(..done);
                self.valid[landmark / 4][landmark % 4] = f32::from(pending.is_empty());
            }
            self.pending[landmark] = pending;
        }
    }

    /// Finds the nodes that are now too much nearer to a landmark than a neighbour is.
    fn check(&mut self, graph: &Graph, change: Change) {
        for node in change.nodes(change.cheaper) {
            graph.neighbours_among(node, u8::MAX, |other, length| {
                let gap = gap([node, other].map(|end| graph.cost(end)), length);
                let (own, others) = (self.nearness.get(node).0, self.nearness.get(other).0);
                for (landmark, pending) in self.pending.iter_mut().enumerate() {
                    let rise = others[landmark] - own[landmark];
                    if rise.abs() > gap {
                        pending.push(if rise > 0.0 { other } else { node });
                    }
                }
            });
        }
    }

    /// Raises the neighbours of `node` to the nearness that it gives them.
    #[inline(always)]
    fn raise(&mut self, graph: &Graph, landmark: usize, node: u32, raised: &mut Vec<u32>) {
        let Some(rows) = self.nearness.page(slot_of(node)) else { return };
        let (costs, index) = (&graph.page(slot_of(node)).cost, index_of(node));
        let (own, cost) = (rows[index].0[landmark % COUNT], costs[index]);
        // Most neighbours are ruled out with no branch, by the least that a gap can be.
        let mut lower = 0;
        for (dir, price) in around(costs, index).into_iter().enumerate() {
            let least = (graph.lengths[dir] * u32::from(price.min(cost))) as i32 as f32;
            let other = &rows[index_of(node.wrapping_add_signed(OFFSETS[dir]))];
            lower |= u8::from(other.0[landmark % COUNT] < own - least) << dir;
        }
        graph.neighbours_among(
            node,
            lower,
            #[inline(always)]
            |other, length| {
                let offer = own - gap([cost, graph.cost(other)], length);
                let rows = self.nearness.page_mut(slot_of(other));
                let nearness = &mut rows[index_of(other)].0[landmark % COUNT];
                if offer > *nearness {
                    *nearness = offer;
                    raised.push(other);
                    prefetch_index(rows, index_of((2 * other).wrapping_sub(node)));
                }
            },
        );
    }

    /// Builds and mends landmarks until about `allowance` work is done, and returns the work.
    pub(super) fn build(&mut self, graph: &Graph, allowance: u64) -> u64 {
        let (mut work, mut band) = (0, Vec::new());
        while work < allowance
            && let Some(change) = self.unchecked.pop()
        {
            self.check(graph, change);
            work += 8 * u64::from(change.cheaper.count_ones());
        }
        while work < allowance
            && let Some(landmark) =
                self.spreading.or_else(|| (0..COUNT).find(|&landmark| !self.is_valid(landmark)))
        {
            if landmark == self.pending.len() {
                self.place(graph);
                work += self.candidates.work();
            }
            let distance = |nearness: &Paged<Row>, node: u32| {
                u64::from(unbiased(2.0 * PEAK as f32 - nearness.get(node).0[landmark % COUNT]))
            };
            let mut raised = core::mem::take(&mut self.pending[landmark]);
            self.wave.push(&raised, |node| distance(&self.nearness, node));
            raised.clear();
            self.spreading = self.wave.take(&mut band).map(|_| landmark);
            for node in band.drain(..) {
                if self.wave.is_current(distance(&self.nearness, node)) {
                    self.raise(graph, landmark, node, &mut raised);
                    work += 3;
                }
            }
            self.pending[landmark] = raised;
            self.valid[landmark / 4][landmark % 4] = f32::from(self.spreading.is_none());
        }
        work
    }

    fn place(&mut self, graph: &Graph) {
        let placed = self.pending.len();
        let distances = |node| self.row(node)[..placed].iter().map(|near| PEAK as f32 - near);
        let place = self.candidates.choose(graph, distances);
        if let Some(node) = place {
            self.nearness.get_mut(node).0[placed] = PEAK as f32;
        }
        self.pending.push(place.into_iter().collect());
    }

    /// The bound on the cost from any node to the nearest of `goals`.
    #[inline]
    pub(crate) fn toward(&self, graph: &Graph, goals: impl Iterator<Item = u32>) -> Bound {
        let (mut low, mut high) = ([Vec4::MAX; COUNT / 4], [Vec4::MIN; COUNT / 4]);
        let mut cheapest = u8::MAX;
        for goal in goals {
            for (quad, values) in self.row(goal).as_chunks::<4>().0.iter().enumerate() {
                low[quad] = low[quad].min(Vec4::from_array(*values));
                high[quad] = high[quad].max(Vec4::from_array(*values));
            }
            cheapest = cheapest.min(graph.cost(goal));
        }
        for (quad, valid) in self.valid.iter().enumerate() {
            let (above, below) = (low[quad] + PEAK as f32, high[quad] - PEAK as f32);
            low[quad] = Vec4::select(valid.cmpgt(Vec4::ZERO), above, Vec4::ZERO);
            high[quad] = Vec4::select(valid.cmpgt(Vec4::ZERO), below, Vec4::MAX);
        }
        Bound { low, high, shifted_from: graph.uniform_cost().is_none().then_some(cheapest.into()) }
    }

    /// A lower bound on the cost from `node` to the goals of `bound`.
    #[inline(always)]
    pub(crate) fn estimate(&self, graph: &Graph, bound: &Bound, node: u32) -> u64 {
        let row = self.row(node);
        let lead = |quad: usize| {
            let values = Vec4::from_slice(&row[4 * quad..]);
            (bound.low[quad] - values).max(values - bound.high[quad])
        };
        let most = lead(0).max(lead(1)).max(lead(2).max(lead(3)));
        let most = unbiased(most.max(Vec4::splat(PEAK as f32)).max_element());
        match bound.shifted_from {
            None => most.into(),
            Some(goal) => {
                let shift = (goal - i32::from(graph.cost(node))) * SHIFT as i32;
                most.saturating_add_signed(shift).into()
            }
        }
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, node: u32) {
        prefetch_index(core::slice::from_ref(self.nearness.get(node)), 0);
    }
}

/// How far the nearness of two neighbours with these costs may differ.
#[inline(always)]
fn gap([a, b]: [u8; 2], length: u32) -> f32 {
    ((length - SHIFT) * u32::from(a.min(b)) + SHIFT * u32::from(a.max(b))) as i32 as f32
}

/// The range of nearness that a set of goals has in each landmark, less `PEAK` at the top and plus it
/// at the bottom.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bound {
    low: [Vec4; COUNT / 4],
    high: [Vec4; COUNT / 4],
    /// The cost of the goals, if paths need shifting at their ends.
    shifted_from: Option<i32>,
}

/// A value from `PEAK` to twice that, less `PEAK`. It is much quicker than a cast.
#[inline(always)]
fn unbiased(value: f32) -> u32 {
    value.to_bits() - (PEAK as f32).to_bits()
}
