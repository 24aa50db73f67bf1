//! Heuristics: lower bounds on the cost from a node to the goals.

use bevy::math::{IVec2, IVec3};
use smallvec::SmallVec;

use super::{
    kernel::Estimate,
    options::Heuristic,
    tables::{Bound, Landmarks},
};
use crate::{
    geometry::{DIAGONAL, Lattice, STRAIGHT, from_tiles},
    map::Graph,
};

/// How many of the nearest goals steer a search. The others count as a ring around the start.
const STEERING: usize = 4;
/// Among more links than this, one is likely to end near any goal, so none is looked at.
const FEW_LINKS: usize = 32;

/// A convex set of array positions: a range of x, of y, and of their sum, which is a hex
/// lattice's third axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Zone {
    pub low: IVec3,
    pub high: IVec3,
}

impl Zone {
    #[inline]
    pub(crate) fn at(array_pos: IVec2) -> Self {
        let at = array_pos.extend(array_pos.x + array_pos.y);
        Self { low: at, high: at }
    }

    #[inline]
    pub(crate) fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// How far `array_pos` lies outside each range.
    #[inline]
    fn gaps(&self, array_pos: IVec2) -> IVec3 {
        let at = array_pos.extend(array_pos.x + array_pos.y);
        (self.low - at).max(at - self.high).max(IVec3::ZERO)
    }

    #[inline]
    fn spans(&self, array_pos: IVec2, axis: usize) -> bool {
        (array_pos[axis] - self.low[axis]) as u32 <= (self.high[axis] - self.low[axis]) as u32
    }

    /// Whether `array_pos` is within the ranges of x and y.
    #[inline]
    pub(crate) fn holds(&self, array_pos: IVec2) -> bool {
        self.spans(array_pos, 0) && self.spans(array_pos, 1)
    }

    /// A walk from `array_pos` by the diagonal `step` takes at least this many before a straight run
    /// from it can enter the zone.
    #[inline]
    pub(crate) fn steps_to_align(&self, array_pos: IVec2, step: IVec2) -> u32 {
        let (low, high) = (self.low.truncate() - array_pos, self.high.truncate() - array_pos);
        let rising = step.cmpgt(IVec2::ZERO);
        let (near, far) = (IVec2::select(rising, low, -high), IVec2::select(rising, high, -low));
        if far.min_element() > 0 { near.min_element().max(1) as u32 } else { u32::MAX }
    }

    /// The fewest steps, one or more, in the straight direction `dir` that end where
    /// [`holds`](Self::holds) is true.
    #[inline]
    pub(crate) fn steps_ahead(&self, array_pos: IVec2, dir: usize) -> Option<u32> {
        let axis = dir / 2 % 2;
        if !self.spans(array_pos, 1 - axis) {
            return None;
        }
        let (low, high) = (self.low[axis] - array_pos[axis], self.high[axis] - array_pos[axis]);
        let (near, far) = if dir < 4 { (low, high) } else { (-high, -low) };
        (far > 0).then_some(near.max(1) as u32)
    }
}

/// The lattice's own distance to one array position: the usual heuristic, with nothing left to decide.
#[derive(Clone, Copy)]
pub(crate) struct Direct {
    goal: IVec2,
    /// What each cell of the longer and of the shorter gap costs.
    rates: (u64, u64),
    /// All ones on a hex lattice, and else zero.
    third_axis: u32,
}

impl Direct {
    fn new(graph: &Graph, goal: IVec2) -> Self {
        let short = match Heuristic::of(graph.lattice) {
            Heuristic::Manhattan => STRAIGHT,
            Heuristic::Octile => DIAGONAL - STRAIGHT,
            _ => 0,
        };
        let rate = |length: u32| u64::from(length * u32::from(graph.cheapest));
        let third_axis = if graph.lattice == Lattice::Hex { u32::MAX } else { 0 };
        Self { goal, rates: (rate(STRAIGHT), rate(short)), third_axis }
    }
}

impl Estimate for Direct {
    #[inline(always)]
    fn key(&self, _: u32, array_pos: IVec2, cost: u64) -> u64 {
        let delta = array_pos - self.goal;
        let (x, y) = (delta.x.unsigned_abs(), delta.y.unsigned_abs());
        let long = x.max(y).max((delta.x + delta.y).unsigned_abs() & self.third_axis);
        cost + self.rates.0 * u64::from(long) + self.rates.1 * u64::from(x.min(y))
    }
}

/// The better of another estimate and the landmarks'.
pub(crate) struct Marked<'a, H> {
    pub graph: &'a Graph,
    pub landmarks: &'a Landmarks,
    pub bound: &'a Bound,
    pub plain: H,
}

impl<H: Estimate> Estimate for Marked<'_, H> {
    #[inline(always)]
    fn key(&self, node: u32, array_pos: IVec2, cost: u64) -> u64 {
        let marked = cost + self.landmarks.estimate(self.graph, self.bound, node);
        marked.max(self.plain.key(node, array_pos, cost))
    }

    #[inline(always)]
    fn prefetch(&self, node: u32) {
        self.landmarks.prefetch(node);
    }
}

/// Any heuristic, to any goals, on a map with any links.
#[derive(Clone, Debug)]
pub(crate) struct GoalDistance {
    heuristic: Heuristic,
    zones: SmallVec<[Zone; STEERING]>,
    /// An array position, and the least distance from it to the goals that `zones` leaves out.
    others: Option<(Zone, u64)>,
    /// Where links begin, and the least that it costs to finish from there by one.
    links: Option<(Zone, u64)>,
}

impl GoalDistance {
    /// Guides a search from `start` to the nearest of `zones`, along moves or `backward`.
    pub(crate) fn new(
        graph: &Graph,
        heuristic: Heuristic,
        start: u32,
        zones: &[Zone],
        backward: bool,
    ) -> Self {
        let mut to_goal = Self { heuristic, zones: SmallVec::new(), others: None, links: None };
        if zones.len() <= STEERING {
            to_goal.zones.extend_from_slice(zones);
        } else {
            let array_pos = graph.shape.array_pos(start);
            let mut nearest = [(u64::MAX, 0); STEERING + 1];
            for (index, zone) in zones.iter().enumerate() {
                let distance = to_goal.distance(graph, zone, array_pos);
                if distance < nearest[STEERING].0 {
                    nearest[STEERING] = (distance, index);
                    nearest.sort_unstable();
                }
            }
            to_goal.zones.extend(nearest[..STEERING].iter().map(|near| zones[near.1]));
            to_goal.others = Some((Zone::at(array_pos), nearest[STEERING].0));
        }
        if graph.links.len() > FEW_LINKS {
            let spread = graph.links.spread(&graph.shape);
            let near = spread.ends[usize::from(backward)];
            let least = u64::from(spread.shortest) * u64::from(graph.cheapest);
            to_goal.links = Some((Zone::at(near.min).union(Zone::at(near.max)), least));
            return to_goal;
        }
        to_goal.links = (graph.links.iter())
            .map(|(from, to, length)| {
                let (near, far) = if backward { (to, from) } else { (from, to) };
                let onward = to_goal.estimate(graph, graph.shape.array_pos(far));
                (
                    Zone::at(graph.shape.array_pos(near)),
                    u64::from(length) * u64::from(graph.cheapest) + onward,
                )
            })
            .reduce(|a, b| (a.0.union(b.0), a.1.min(b.1)));
        to_goal
    }

    /// The same estimate in its fast form, if it has one.
    pub(crate) fn direct(&self, graph: &Graph) -> Option<Direct> {
        let plain = self.links.is_none() && self.heuristic == Heuristic::of(graph.lattice);
        match self.zones[..] {
            [Zone { low, high }] if plain && low == high => {
                Some(Direct::new(graph, low.truncate()))
            }
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn estimate(&self, graph: &Graph, array_pos: IVec2) -> u64 {
        let distance = |zone: &Zone| self.distance(graph, zone, array_pos);
        let mut least = self.zones.iter().map(distance).min().unwrap_or(0);
        if let Some((centre, radius)) = &self.others {
            least = least.min(radius.saturating_sub(distance(centre)));
        }
        self.links.map_or(least, |(zone, onward)| least.min(distance(&zone) + onward))
    }

    #[inline]
    fn distance(&self, graph: &Graph, zone: &Zone, array_pos: IVec2) -> u64 {
        let gaps = zone.gaps(array_pos).as_u64vec3();
        let (long, short) = (gaps.x.max(gaps.y), gaps.x.min(gaps.y));
        let straight = u64::from(STRAIGHT);
        let length = match self.heuristic {
            Heuristic::Zero => 0,
            Heuristic::Manhattan => straight * (long + short),
            Heuristic::Chebyshev => straight * long,
            Heuristic::Octile => straight * long + u64::from(DIAGONAL - STRAIGHT) * short,
            Heuristic::Hex => straight * gaps.max_element(),
            Heuristic::Euclidean => {
                let square = match graph.lattice {
                    Lattice::Hex => gaps.length_squared() as f64 / 2.0,
                    Lattice::Square(_) => gaps.truncate().length_squared() as f64,
                };
                (square.sqrt() * f64::from(STRAIGHT)) as u64
            }
            Heuristic::Custom(custom) => {
                let cell = |array_pos| graph.tiling.cell(graph.shape.pos_at(array_pos));
                let nearest = array_pos.clamp(zone.low.truncate(), zone.high.truncate());
                return from_tiles(custom.0(cell(array_pos), cell(nearest))).min(1 << 44);
            }
        };
        length * u64::from(graph.cheapest)
    }
}

/// A [`GoalDistance`] with a weight on each term, in 256ths: weighted A* and greedy search.
pub(crate) struct Weighted<'a> {
    pub graph: &'a Graph,
    pub to_goal: &'a GoalDistance,
    pub weights: Weights,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Weights {
    pub cost: u64,
    pub estimate: u64,
}

impl Weights {
    pub(crate) const EVEN: Self = Self { cost: 256, estimate: 256 };
}

impl Estimate for Weighted<'_> {
    #[inline(always)]
    fn key(&self, _: u32, array_pos: IVec2, cost: u64) -> u64 {
        let estimate = self.to_goal.estimate(self.graph, array_pos);
        (cost * self.weights.cost + estimate * self.weights.estimate) / 256
    }
}
