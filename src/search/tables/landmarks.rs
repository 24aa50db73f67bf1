//! Landmarks: distances from a few far-apart nodes, whose differences bound any distance.

use bevy::math::Vec4;
use prefetch_index::prefetch_index;

use super::regions::Regions;
use crate::{geometry::STRAIGHT, map::Graph, search::kernel::Wave};

pub(crate) const MAX_LANDMARKS: usize = 16;
/// A landmark's own nearness. From this to twice this, an `f32` holds just the integers, so its
/// bits count up by one.
const PEAK: u32 = 1 << 23;
/// Entering a node costs its price times the step, which is not the same in both directions.
/// Moving this much of each price from the step in to the step out nearly makes it so, and
/// changes a whole path only at its ends. One table then serves in both directions.
const SHIFT: u32 = STRAIGHT / 2;
/// How many nodes are looked at to place a landmark.
const SAMPLES: usize = 4096;

/// One landmark.
#[derive(Clone, Debug, Default)]
struct Landmark {
    place: Option<u32>,
    /// Nodes whose nearness has yet to reach their neighbours.
    pending: Vec<u32>,
}

/// For each node, its *nearness* to each landmark: `PEAK` less the distance, or 0.
///
/// A landmark is a valid bound while neighbours differ by no more than the step between them. That
/// survives anything getting costlier. When something gets cheaper the landmark is left out until the
/// higher nearness has spread, which is also how it is first built.
#[derive(Clone, Debug)]
pub(crate) struct Landmarks {
    /// `width` values for each node, from `start`, which is aligned to a cache line.
    nearness: Vec<f32>,
    start: usize,
    width: usize,
    placed: Vec<Landmark>,
    /// The landmark that `wave` is spreading.
    spreading: Option<usize>,
    wave: Wave,
    /// Whether each landmark measures one direction only: even ones from their place, and odd
    /// ones to it. Each then says half as much, but says it exactly, which wins on rough ground.
    directed: bool,
    /// 1 for each valid landmark and 0 for the others.
    valid: [Vec4; MAX_LANDMARKS / 4],
    /// Nodes spread evenly over the map, from which landmarks are picked.
    candidates: Vec<u32>,
}

impl Landmarks {
    /// `width` is 4, 8 or 16.
    pub(crate) fn new(graph: &Graph, regions: &Regions, width: usize) -> Self {
        let nearness = vec![0.0; graph.shape.len() * width + MAX_LANDMARKS];
        Self {
            start: nearness.as_ptr().addr().wrapping_neg() % 64 / size_of::<f32>(),
            nearness,
            width,
            placed: Vec::new(),
            spreading: None,
            wave: Wave::default(),
            directed: graph.lengths[3] != STRAIGHT && graph.costly_count() * 8 > graph.open_count(),
            valid: [Vec4::ZERO; MAX_LANDMARKS / 4],
            candidates: candidates(graph, regions),
        }
    }

    pub(crate) fn bytes_for(nodes: usize, width: usize) -> usize {
        nodes * width * size_of::<f32>()
    }

    pub(crate) fn width(&self) -> usize {
        self.width
    }

    /// Whether every landmark has its place, so that any work left is mending.
    pub(crate) fn is_placed(&self) -> bool {
        self.placed.len() == self.width
    }

    pub(crate) fn is_useful(&self) -> bool {
        self.valid != [Vec4::ZERO; MAX_LANDMARKS / 4]
    }

    fn is_valid(&self, landmark: usize) -> bool {
        self.valid[landmark / 4][landmark % 4] > 0.0
    }

    #[inline]
    fn row(&self, node: u32) -> &[f32] {
        &self.nearness[self.start + node as usize * self.width..][..self.width]
    }

    /// How far the nearness of `to` may fall short of that of its neighbour `from` in `landmark`.
    #[inline]
    fn gap(&self, graph: &Graph, landmark: usize, (from, to): (u32, u32), length: u32) -> u32 {
        let (from, to) = (u32::from(graph.cost[from as usize]), u32::from(graph.cost[to as usize]));
        match (self.directed, landmark % 2) {
            (false, _) => (length - SHIFT) * from.min(to) + SHIFT * from.max(to),
            (true, 0) => length * to,
            (true, _) => length * from,
        }
    }

    /// Takes note that ways around `nodes` became possible or cheaper. Small effects are spread
    /// at once, so that opening a cell in the middle of nowhere costs no landmark.
    pub(crate) fn note_cheaper(&mut self, graph: &Graph, nodes: impl Iterator<Item = u32>) {
        for node in nodes {
            graph.neighbours_among(node, u8::MAX, |other, length| {
                for landmark in 0..self.placed.len() {
                    let rise = self.row(other)[landmark] - self.row(node)[landmark];
                    let ends = if rise > 0.0 { (other, node) } else { (node, other) };
                    if rise.abs() > self.gap(graph, landmark, ends, length) as f32 {
                        self.placed[landmark].pending.push(ends.0);
                    }
                }
            });
        }
        for landmark in 0..self.placed.len() {
            let mut pending = core::mem::take(&mut self.placed[landmark].pending);
            if self.is_valid(landmark) {
                let (mut done, most) = (0, pending.len() + 32);
                while done < pending.len().min(most) {
                    self.raise(graph, landmark, pending[done], &mut pending);
                    done += 1;
                }
                pending.drain(..done);
                self.valid[landmark / 4][landmark % 4] = f32::from(pending.is_empty());
            }
            self.placed[landmark].pending = pending;
        }
    }

    /// Raises the neighbours of `node` to the nearness that it gives them.
    #[inline(always)]
    fn raise(&mut self, graph: &Graph, landmark: usize, node: u32, raised: &mut Vec<u32>) {
        let (first, width, shape) = (self.start + landmark, self.width, &graph.shape);
        let slot = |node: u32| first + node as usize * width;
        let own = self.nearness[slot(node)];
        // Most neighbours are ruled out with no branch, by the least that a gap can be.
        let prices =
            shape.around(&graph.cost, node).map(|cost| cost.min(graph.cost[node as usize]));
        let mut lower = 0;
        for (dir, price) in prices.into_iter().enumerate() {
            let least = (graph.lengths[dir] * u32::from(price)) as i32 as f32;
            lower |= u8::from(self.nearness[slot(shape.step(node, dir))] < own - least) << dir;
        }
        graph.neighbours_among(
            node,
            lower,
            #[inline(always)]
            |other, length| {
                let offer = own - self.gap(graph, landmark, (node, other), length) as i32 as f32;
                if offer > self.nearness[slot(other)] {
                    self.nearness[slot(other)] = offer;
                    raised.push(other);
                    prefetch_index(&self.nearness, slot((2 * other).saturating_sub(node)));
                }
            },
        );
    }

    /// Builds and mends landmarks until about `allowance` work is done, and returns the work.
    pub(crate) fn build(&mut self, graph: &Graph, allowance: u64) -> u64 {
        let (mut work, mut band) = (0, Vec::new());
        while work < allowance
            && let Some(landmark) = self
                .spreading
                .or_else(|| (0..self.width).find(|&landmark| !self.is_valid(landmark)))
        {
            if landmark == self.placed.len() {
                self.place(graph);
                work += self.candidates.len() as u64;
            }
            let (first, width) = (self.start + landmark, self.width);
            let distance = |nearness: &[f32], node: u32| {
                u64::from(unbiased(2.0 * PEAK as f32 - nearness[first + node as usize * width]))
            };
            let mut raised = core::mem::take(&mut self.placed[landmark].pending);
            self.wave.push(&raised, |node| distance(&self.nearness, node));
            raised.clear();
            self.spreading = self.wave.take(&mut band).map(|_| landmark);
            for node in band.drain(..) {
                if self.wave.is_current(distance(&self.nearness, node)) {
                    self.raise(graph, landmark, node, &mut raised);
                    work += 3;
                }
            }
            self.placed[landmark].pending = raised;
            self.valid[landmark / 4][landmark % 4] = f32::from(self.spreading.is_none());
        }
        work
    }

    /// Puts the next landmark on the one that measures the other direction, or else where
    /// the landmarks so far repel it least. That drives them to the rim and into dead ends, behind
    /// the ends of most trips, which is where a landmark says most.
    fn place(&mut self, graph: &Graph) {
        let repulsion = |node: &u32| {
            let placed = self.row(*node)[..self.placed.len()].iter();
            placed.map(|nearness| (PEAK as f32 - nearness).sqrt().recip()).sum::<f32>().to_bits()
        };
        let open = self.candidates.iter().copied().filter(|&node| graph.is_open(node));
        let twin = self.placed.last().filter(|_| self.directed && self.placed.len() % 2 == 1);
        let place = twin.map_or_else(|| open.min_by_key(repulsion), |twin| twin.place);
        if let Some(node) = place {
            self.nearness[self.start + node as usize * self.width + self.placed.len()] =
                PEAK as f32;
        }
        self.placed.push(Landmark { place, pending: place.into_iter().collect() });
    }

    /// The bound on the cost from any node to the nearest of `goals`.
    #[inline]
    pub(crate) fn toward(&self, graph: &Graph, goals: impl Iterator<Item = u32>) -> Bound {
        let (mut low, mut high) = ([Vec4::MAX; MAX_LANDMARKS / 4], [Vec4::MIN; MAX_LANDMARKS / 4]);
        let mut cheapest = u8::MAX;
        for goal in goals {
            for (quad, values) in self.row(goal).as_chunks::<4>().0.iter().enumerate() {
                low[quad] = low[quad].min(Vec4::from_array(*values));
                high[quad] = high[quad].max(Vec4::from_array(*values));
            }
            cheapest = cheapest.min(graph.cost[goal as usize]);
        }
        let (to, from) = if self.directed {
            (Vec4::Y + Vec4::W, Vec4::X + Vec4::Z)
        } else {
            (Vec4::ONE, Vec4::ONE)
        };
        for (quad, &valid) in self.valid.iter().enumerate() {
            let (above, below) = (low[quad] + PEAK as f32, high[quad] - PEAK as f32);
            low[quad] = Vec4::select((valid * to).cmpgt(Vec4::ZERO), above, Vec4::ZERO);
            high[quad] = Vec4::select((valid * from).cmpgt(Vec4::ZERO), below, Vec4::MAX);
        }
        Bound {
            low,
            high,
            shifted_from: (!self.directed && graph.costly_count() > 0).then_some(cheapest.into()),
        }
    }

    /// A lower bound on the cost from `node` to the goals of `bound`.
    #[inline(always)]
    pub(crate) fn estimate(&self, graph: &Graph, bound: &Bound, node: u32) -> u64 {
        let lead = |row: &[f32], quad: usize| {
            let values = Vec4::from_slice(&row[4 * quad..]);
            (bound.low[quad] - values).max(values - bound.high[quad])
        };
        // A known length lets the usual case unroll.
        let most = if self.width == MAX_LANDMARKS {
            let row = &self.nearness[self.start + node as usize * MAX_LANDMARKS..][..MAX_LANDMARKS];
            lead(row, 0).max(lead(row, 1)).max(lead(row, 2).max(lead(row, 3)))
        } else {
            lead(self.row(node), 0).max(lead(self.row(node), self.width / 4 - 1))
        };
        let most = most.max(Vec4::splat(PEAK as f32)).max_element();
        let most = unbiased(most);
        match bound.shifted_from {
            None => most.into(),
            Some(goal) => {
                let shift = (goal - i32::from(graph.cost[node as usize])) * SHIFT as i32;
                most.saturating_add_signed(shift).into()
            }
        }
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, node: u32) {
        prefetch_index(&self.nearness, self.start + node as usize * self.width);
    }
}

/// The range of nearness that a set of goals has in each landmark, less `PEAK` at the top and plus it
/// at the bottom.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bound {
    low: [Vec4; MAX_LANDMARKS / 4],
    high: [Vec4; MAX_LANDMARKS / 4],
    /// The cost of the goals, if paths need shifting at their ends.
    shifted_from: Option<i32>,
}

/// A value from `PEAK` to twice that, less `PEAK`. It is much quicker than a cast.
#[inline(always)]
fn unbiased(value: f32) -> u32 {
    value.to_bits() - (PEAK as f32).to_bits()
}

/// Open nodes spread evenly over the regions that are big enough to deserve landmarks.
fn candidates(graph: &Graph, regions: &Regions) -> Vec<u32> {
    let stride = (graph.open_count() / SAMPLES) | 1;
    let mut sampled: Vec<(u32, u32)> = (0..graph.shape.len() as u32)
        .step_by(stride)
        .filter(|&node| graph.is_open(node))
        .map(|node| (regions.of(graph, node), node))
        .collect();
    sampled.sort_unstable();
    let groups = || sampled.chunk_by(|a, b| a.0 == b.0);
    let largest = groups().map(<[_]>::len).max().unwrap_or(0);
    groups().filter(|group| group.len() * 4 >= largest).flatten().map(|&(_, node)| node).collect()
}
