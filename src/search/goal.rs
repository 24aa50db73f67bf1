//! Turns the goals of a request into the nodes where a search may end.

use bevy::{
    math::{IVec2, UVec2},
    platform::collections::HashMap,
    reflect::Reflect,
};
use smallvec::SmallVec;

use super::{error::PathError, estimate::Zone, tables::ProfileMap};
use crate::{
    geometry::{Lattice, LatticePos, MAX_COORDINATE, Moves, STEPS, STRAIGHT, directions},
    map::Graph,
};

/// Where a path must end, relative to its targets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Reach {
    #[default]
    At,
    NextTo,
    Within(u32),
    AwayFrom(u32),
    /// The request was given two of the others, and is refused.
    Conflicting,
}

impl Reach {
    /// This, with `other` asked for too. A later number of steps replaces an earlier one.
    pub(crate) fn and(self, other: Self) -> Self {
        let is_same_kind = core::mem::discriminant(&self) == core::mem::discriminant(&other);
        if self == Self::At || is_same_kind { other } else { Self::Conflicting }
    }
}

/// A target: cells up and to the right of `pos`, or on a hex map around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Area {
    pub pos: LatticePos,
    pub size: UVec2,
    /// Which of the request's goals it is.
    pub index: u32,
}

impl Area {
    /// The positions on which a body overlaps this area: a box, and a margin of steps around it.
    #[inline]
    fn overlap(&self, graph: &Graph) -> (IVec2, IVec2, i32) {
        let extra = self.size.clamp(UVec2::ONE, UVec2::splat(1 << 16)).as_ivec2() - 1;
        let (at, body) = (self.pos.at, i32::from(graph.size) - 1);
        match graph.lattice {
            Lattice::Hex => (at, at, extra.x + body),
            Lattice::Square(_) => (at - body, at + extra, 0),
        }
    }

    /// From the nearest position of the box to `pos`.
    #[inline]
    pub(crate) fn offset(&self, graph: &Graph, pos: LatticePos) -> IVec2 {
        let (low, high, _) = self.overlap(graph);
        pos.at - pos.at.clamp(low, high)
    }

    /// No walk from `pos` to an overlap with this area is shorter.
    #[inline(always)]
    pub(crate) fn distance(&self, graph: &Graph, pos: LatticePos) -> u64 {
        let apart = if self.size == UVec2::ONE && graph.size == 1 {
            graph.lattice.distance(pos.at - self.pos.at)
        } else {
            let margin = self.overlap(graph).2 as u64 * u64::from(STRAIGHT);
            graph.lattice.distance(self.offset(graph, pos)).saturating_sub(margin)
        };
        if pos.floor == self.pos.floor { apart } else { u64::MAX }
    }

    /// The steps between this area and a body on `pos`: 0 if they overlap, 1 if they touch.
    pub(crate) fn gap(&self, graph: &Graph, pos: LatticePos) -> u32 {
        if pos.floor != self.pos.floor {
            return u32::MAX;
        }
        graph.lattice.steps(self.offset(graph, pos)).saturating_sub(self.overlap(graph).2 as u32)
    }

    /// The stored positions on the rim of those whose gap is at most `gap`.
    fn rim(&self, graph: &Graph, gap: u32) -> impl Iterator<Item = LatticePos> {
        let (low, high, margin) = self.overlap(graph);
        let reach = margin + gap.min(8 * MAX_COORDINATE as u32) as i32;
        let (bounds, floor) = (graph.bounds, self.pos.floor);
        let rows = (low.y - reach).max(bounds.min.y)..=(high.y + reach).min(bounds.max.y);
        rows.flat_map(move |y| {
            let dy = y - y.clamp(low.y, high.y);
            let (left, right) = match graph.lattice {
                Lattice::Hex => (reach + dy.min(0), reach - dy.max(0)),
                Lattice::Square(Moves::Four) => (reach - dy.abs(), reach - dy.abs()),
                Lattice::Square(_) => (reach, reach),
            };
            let (left, right) = (low.x - left, high.x + right);
            let (first, last, stride) = if y == low.y - reach || y == high.y + reach {
                (left.max(bounds.min.x), right.min(bounds.max.x), 1)
            } else {
                (left, right, (right - left).max(1))
            };
            (first..=last)
                .step_by(stride as usize)
                .map(move |x| LatticePos { at: IVec2::new(x, y), floor })
        })
    }
}

/// The goals of a request, once its entities and points are looked up.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct GoalSpec {
    pub areas: SmallVec<[Area; 1]>,
    pub reach: Reach,
}

impl GoalSpec {
    /// The position, if only one will do.
    pub(crate) fn only_cell(&self) -> Option<LatticePos> {
        match self.areas[..] {
            [area] if self.reach == Reach::At && area.size == UVec2::ONE => Some(area.pos),
            _ => None,
        }
    }

    /// The node of `area`, if only standing on that will do.
    #[inline]
    pub(crate) fn exact_node(&self, graph: &Graph, area: &Area) -> Option<u32> {
        graph.open_node(area.pos).filter(|_| self.reach == Reach::At && area.size == UVec2::ONE)
    }

    fn satisfies(&self, graph: &Graph, area: &Area, pos: LatticePos) -> bool {
        match self.reach {
            _ if self.exact_node(graph, area).is_some() => pos == area.pos,
            // A big unit that cannot stand on the cell settles for covering it.
            Reach::At => area.gap(graph, pos) == 0,
            Reach::NextTo => area.gap(graph, pos) == 1 && is_within_reach(graph, area, pos),
            Reach::Conflicting => false,
            Reach::Within(steps) => area.gap(graph, pos) <= steps.min(u32::MAX - 1),
            Reach::AwayFrom(steps) => self.areas.iter().all(|area| area.gap(graph, pos) >= steps),
        }
    }

    /// The index of a goal that is reached by standing on `pos`.
    pub(crate) fn reached(&self, graph: &Graph, pos: LatticePos) -> Option<u32> {
        // All threats are asked about at once.
        let asked = if matches!(self.reach, Reach::AwayFrom(_)) { 1 } else { self.areas.len() };
        self.areas
            .iter()
            .take(asked)
            .find(|area| self.satisfies(graph, area, pos))
            .map(|area| area.index)
    }

    /// How badly `pos` misses. Only the order of two misses means anything.
    pub(crate) fn miss(&self, graph: &Graph, pos: LatticePos) -> (i64, i64) {
        let misses = self.areas.iter().map(|area| {
            let offset = area.offset(graph, pos);
            (i64::from(pos.floor.abs_diff(area.pos.floor)), graph.lattice.dot(offset, offset))
        });
        let (floors, square) = misses.min().unwrap_or_default();
        if matches!(self.reach, Reach::AwayFrom(_)) { (-floors, -square) } else { (floors, square) }
    }

    /// The nodes where a path from outside first meets these goals. A move changes a gap by one
    /// step at most, so those are their rim and the far ends of links.
    pub(crate) fn goal(&self, graph: &Graph) -> Goal {
        let mut goal = Goal::default();

        if self.areas.len() > 1 {
            goal.zones.reserve(self.areas.len());
            goal.rest.reserve(self.areas.len());
        }
        let gap = match self.reach {
            Reach::At | Reach::Conflicting => 0,
            Reach::NextTo => 1,
            Reach::Within(steps) | Reach::AwayFrom(steps) => steps,
        };
        for area in &self.areas {
            if let Some(node) = self.exact_node(graph, area) {
                goal.add(graph, [node], area.index);
                continue;
            }
            let asks =
                area.index == self.areas[0].index || !matches!(self.reach, Reach::AwayFrom(_));
            let exits =
                graph.links.iter().take_while(|_| asks).map(|(_, to, _)| graph.pages.pos(to));
            let rivals = self.rivals(graph, area);
            let rim = area
                .rim(graph, gap)
                .filter(|&pos| rivals.as_ref().unwrap_or(self).satisfies(graph, area, pos));
            let places = rim.chain(exits.filter(|&pos| self.satisfies(graph, area, pos)));
            goal.add(graph, places.filter_map(|pos| graph.open_node(pos)), area.index);
        }
        goal
    }

    /// For a flight from many threats, the flight from those near enough to cover the rim of `area`.
    fn rivals(&self, graph: &Graph, area: &Area) -> Option<Self> {
        let Reach::AwayFrom(steps) = self.reach else { return None };
        let span = u64::from(steps) + u64::from(area.size.max_element()) + u64::from(graph.size);
        let near =
            self.areas.iter().filter(|other| u64::from(other.gap(graph, area.pos)) <= 3 * span);
        Some(Self { areas: near.copied().collect(), reach: self.reach })
    }

    /// Why none of these goals can be reached.
    pub(crate) fn failure(&self, graph: &Graph) -> PathError {
        match &self.areas[..] {
            [] => PathError::NoGoal,
            [area] if self.reach == Reach::At && graph.open_node(area.pos).is_none() => {
                let cell = graph.tiling.cell(area.pos);
                PathError::not_open(graph, cell, [PathError::GoalBlocked, PathError::GoalOutside])
            }
            _ => PathError::Unreachable,
        }
    }

    /// The nodes in the region of `start` that miss least. Pages are looked at nearest first,
    /// and only while they can still hold one.
    pub(crate) fn closest(&self, map: &ProfileMap, start: u32) -> Goal {
        let (graph, region) = (&map.graph, map.regions.of(&map.graph, start));
        let miss = |node: u32| self.miss(graph, graph.pages.pos(node));
        let mut pages: Vec<_> = (map.regions.pages_of(graph, region))
            .map(|slot| {
                let (floors, square) =
                    self.miss(graph, graph.pages.corner(slot).offset(IVec2::splat(15)));
                // No position of a page is further than this from its middle, on either lattice.
                let least = ((square as f64 / 2.0).sqrt() - 28.0).max(0.0);
                ((floors, (2.0 * least * least) as i64), slot)
            })
            .collect();
        pages.sort_unstable();
        let (mut best, mut nodes) = (miss(start), Vec::new());
        for (least, slot) in pages {
            if least > best {
                break;
            }
            for node in map.regions.nodes_in(graph, slot, region) {
                let miss = miss(node);
                if miss < best {
                    best = miss;
                    nodes.clear();
                }
                nodes.extend((miss == best).then_some(node));
            }
        }
        let mut goal = Goal::default();
        goal.add(graph, nodes, 0);
        goal
    }
}

/// Whether a body on `pos` could step onto the area that it touches, were that area open.
fn is_within_reach(graph: &Graph, area: &Area, pos: LatticePos) -> bool {
    let overlaps = |pos| area.gap(graph, pos) == 0;
    let moves = graph.moves_among(pos, |pos, is_open| is_open || overlaps(pos));
    directions(moves).any(|dir| overlaps(pos.offset(STEPS[dir])))
}

/// The nodes where a search may end, each with the index of the goal that it serves.
#[derive(Clone, Debug, Default)]
pub(crate) struct Goal {
    first: Option<(u32, u32)>,
    rest: HashMap<u32, u32>,
    /// One for each goal that has a node, holding all its nodes.
    pub zones: SmallVec<[Zone; 1]>,
}

impl Goal {
    /// Adds the nodes of one goal.
    #[inline]
    pub(crate) fn add(&mut self, graph: &Graph, nodes: impl IntoIterator<Item = u32>, index: u32) {
        let zones = nodes.into_iter().map(|node| {
            if self.first.get_or_insert((node, index)).0 != node {
                self.rest.entry(node).or_insert(index);
            }
            Zone::at(graph.pages.pos(node))
        });
        self.zones.extend(zones.reduce(Zone::union));
    }

    #[inline]
    pub(crate) fn index_at(&self, node: u32) -> Option<u32> {
        match self.first {
            Some((first, index)) if first == node => Some(index),
            _ if self.rest.is_empty() => None,
            _ => self.rest.get(&node).copied(),
        }
    }

    /// In no particular order.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = u32> {
        self.first.iter().map(|first| first.0).chain(self.rest.keys().copied())
    }

    pub(crate) fn sorted_nodes(&self) -> SmallVec<[u32; 4]> {
        let mut nodes: SmallVec<_> = self.nodes().collect();
        nodes.sort_unstable();
        nodes
    }

    pub(crate) fn only_node(&self) -> Option<u32> {
        self.first.filter(|_| self.rest.is_empty()).map(|first| first.0)
    }
}
