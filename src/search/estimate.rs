//! Heuristics: lower bounds on the cost from a node to the goals.

use bevy::math::{IVec2, IVec4, Vec4Swizzles};
use smallvec::SmallVec;

use super::{
    kernel::Estimate,
    options::Heuristic,
    tables::{Bound, Landmarks},
};
use crate::{
    geometry::{Bounds, DIAGONAL, Lattice, LatticePos, STRAIGHT, from_tiles},
    map::Graph,
};

/// How many of the nearest goals steer a search. The others count as a ring around the start.
const STEERING: usize = 4;
/// Among more links than this, one is likely to end near any goal, so none is looked at.
const FEW_LINKS: usize = 32;
/// The distance to another floor, which no walk leads to.
const OUT_OF_REACH: u64 = 1 << 40;

/// A convex set of positions: a range of x, of y, of their sum, which is a hex lattice's third axis,
/// and of floors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Zone {
    pub low: IVec4,
    pub high: IVec4,
}

impl Zone {
    #[inline]
    pub(crate) fn at(LatticePos { at, floor }: LatticePos) -> Self {
        let at = IVec4::new(at.x, at.y, at.x + at.y, floor);
        Self { low: at, high: at }
    }

    fn around(Bounds { min, max }: Bounds) -> Self {
        Self::at(LatticePos::of(min)).union(Self::at(LatticePos::of(max)))
    }

    /// The position of it that is nearest to `pos`.
    fn nearest(&self, pos: LatticePos) -> LatticePos {
        LatticePos::of(pos.point().clamp(self.low.xyw(), self.high.xyw()))
    }

    #[inline]
    pub(crate) fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// How far `pos` lies outside each range.
    #[inline]
    fn gaps(&self, pos: LatticePos) -> IVec4 {
        let at = Self::at(pos).low;
        (self.low - at).max(at - self.high).max(IVec4::ZERO)
    }

    #[inline]
    fn spans(&self, pos: IVec2, axis: usize) -> bool {
        (pos[axis] - self.low[axis]) as u32 <= (self.high[axis] - self.low[axis]) as u32
    }

    /// Whether `pos` is within the ranges of x and y.
    #[inline]
    pub(crate) fn holds(&self, pos: IVec2) -> bool {
        self.spans(pos, 0) && self.spans(pos, 1)
    }

    /// A walk from `pos` by the diagonal `step` takes at least this many before a straight run
    /// from it can enter the zone.
    #[inline]
    pub(crate) fn steps_to_align(&self, pos: IVec2, step: IVec2) -> u32 {
        let (low, high) = (self.low.xy() - pos, self.high.xy() - pos);
        let rising = step.cmpgt(IVec2::ZERO);
        let (near, far) = (IVec2::select(rising, low, -high), IVec2::select(rising, high, -low));
        if far.min_element() > 0 { near.min_element().max(1) as u32 } else { u32::MAX }
    }

    /// The fewest steps, one or more, in the straight direction `dir` that end where
    /// [`holds`](Self::holds) is true.
    #[inline]
    pub(crate) fn steps_ahead(&self, pos: IVec2, dir: usize) -> Option<u32> {
        let axis = dir / 2 % 2;
        if !self.spans(pos, 1 - axis) {
            return None;
        }
        let (low, high) = (self.low[axis] - pos[axis], self.high[axis] - pos[axis]);
        let (near, far) = if dir < 4 { (low, high) } else { (-high, -low) };
        (far > 0).then_some(near.max(1) as u32)
    }
}

/// The lattice's own distance as a formula.
#[derive(Clone, Copy)]
pub(crate) struct Rates {
    /// What each cell of the longest and of the shorter gap costs.
    pub long: u32,
    pub short: u32,
    /// All ones on a hex lattice, and else zero.
    pub third_axis: u32,
}

impl Rates {
    #[inline]
    pub(crate) fn of(graph: &Graph) -> Self {
        let short = match Heuristic::of(graph.lattice) {
            Heuristic::Manhattan => STRAIGHT,
            Heuristic::Octile => DIAGONAL - STRAIGHT,
            _ => 0,
        };
        let third_axis = if graph.lattice == Lattice::Hex { u32::MAX } else { 0 };
        let price = u32::from(graph.cheapest);
        Self { long: STRAIGHT * price, short: short * price, third_axis }
    }
}

/// That distance to one position: the usual heuristic, with nothing left to decide.
#[derive(Clone, Copy)]
pub(crate) struct Direct {
    goal: IVec2,
    rates: Rates,
}

impl Estimate for Direct {
    #[inline(always)]
    fn key(&self, _: u32, pos: LatticePos, cost: u64) -> u64 {
        let (delta, Rates { long, short, third_axis }) = (pos.at - self.goal, self.rates);
        let (x, y) = (delta.x.unsigned_abs(), delta.y.unsigned_abs());
        let longest = x.max(y).max((delta.x + delta.y).unsigned_abs() & third_axis);
        cost + u64::from(long) * u64::from(longest) + u64::from(short) * u64::from(x.min(y))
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
    fn key(&self, node: u32, pos: LatticePos, cost: u64) -> u64 {
        let marked = cost + self.landmarks.estimate(self.graph, self.bound, node);
        marked.max(self.plain.key(node, pos, cost))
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
    /// A position, and the least distance from it to the goals that `zones` leaves out.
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
            let pos = graph.pages.pos(start);
            let mut nearest = [(u64::MAX, 0); STEERING + 1];
            for (index, zone) in zones.iter().enumerate() {
                let distance = to_goal.distance(graph, zone, pos);
                if distance < nearest[STEERING].0 {
                    nearest[STEERING] = (distance, index);
                    nearest.sort_unstable();
                }
            }
            to_goal.zones.extend(nearest[..STEERING].iter().map(|near| zones[near.1]));
            to_goal.others = Some((Zone::at(pos), nearest[STEERING].0));
        }
        if graph.links.len() > FEW_LINKS {
            let spread = graph.links.spread(&graph.pages);
            let near = spread.ends[usize::from(backward)];
            let least = u64::from(spread.shortest) * u64::from(graph.cheapest);
            to_goal.links = Some((Zone::around(near), least));
            return to_goal;
        }
        to_goal.links = (graph.links.iter())
            .map(|(from, to, length)| {
                let (near, far) = if backward { (to, from) } else { (from, to) };
                let onward = to_goal.estimate(graph, graph.pages.pos(far));
                (
                    Zone::at(graph.pages.pos(near)),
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
                Some(Direct { goal: low.xy(), rates: Rates::of(graph) })
            }
            _ => None,
        }
    }

    /// The estimate for a few goals is the least, over these, of the distance to the zone plus the cost.
    #[inline(always)]
    pub(crate) fn terms(&self) -> impl Iterator<Item = (&Zone, u64)> {
        self.zones.iter().map(|zone| (zone, 0)).chain(self.links.iter().map(|it| (&it.0, it.1)))
    }

    #[inline]
    pub(crate) fn estimate(&self, graph: &Graph, pos: LatticePos) -> u64 {
        let distance = |zone: &Zone| self.distance(graph, zone, pos);
        let mut least = self.zones.iter().map(distance).min().unwrap_or(0);
        if let Some((centre, radius)) = &self.others {
            least = least.min(radius.saturating_sub(distance(centre)));
        }
        self.links.map_or(least, |(zone, onward)| least.min(distance(&zone) + onward))
    }

    #[inline]
    fn distance(&self, graph: &Graph, zone: &Zone, pos: LatticePos) -> u64 {
        let (floors, gaps) = (zone.gaps(pos).w, zone.gaps(pos).xyz().as_u64vec3());
        let (long, short) = (gaps.x.max(gaps.y), gaps.x.min(gaps.y));
        let straight = u64::from(STRAIGHT);
        let length = match self.heuristic {
            Heuristic::Zero => 0,
            Heuristic::Custom(custom) => {
                let [from, to] = [pos, zone.nearest(pos)].map(|pos| graph.tiling.cell(pos));
                return from_tiles(custom.0(from, to)).min(1 << 44);
            }
            _ if floors > 0 => return OUT_OF_REACH,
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
    fn key(&self, _: u32, pos: LatticePos, cost: u64) -> u64 {
        let estimate = self.to_goal.estimate(self.graph, pos);
        (cost * self.weights.cost + estimate * self.weights.estimate) / 256
    }
}
