//! Turns what a request aims at into the nodes where a search may end.

use bevy::{
    math::{IVec2, UVec2},
    platform::collections::HashMap,
    reflect::Reflect,
};
use smallvec::SmallVec;

use super::{PathError, Zone};
use crate::{
    grid::{Graph, Lattice, MAX_COORDINATE, Moves, STRAIGHT, Site, direction},
    tables::View,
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
}

/// A target: cells up and to the right of `site`, or on a hex map around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Area {
    pub site: Site,
    pub size: UVec2,
    /// Which of the request's goals it is.
    pub index: u32,
}

impl Area {
    /// The sites on which a body overlaps this area: a box, and a margin of steps around it.
    #[inline]
    fn overlap(&self, graph: &Graph) -> (IVec2, IVec2, i32) {
        let extra = self.size.clamp(UVec2::ONE, UVec2::splat(1 << 16)).as_ivec2() - 1;
        let (at, body) = (self.site.at, i32::from(graph.size) - 1);
        match graph.lattice {
            Lattice::Hex => (at, at, extra.x + body),
            Lattice::Square(_) => (at - body, at + extra, 0),
        }
    }

    /// From the nearest site of the box to `site`.
    #[inline]
    pub(crate) fn offset(&self, graph: &Graph, site: Site) -> IVec2 {
        let (low, high, _) = self.overlap(graph);
        site.at - site.at.clamp(low, high)
    }

    /// No walk from `site` to an overlap with this area is shorter.
    #[inline(always)]
    pub(crate) fn distance(&self, graph: &Graph, site: Site) -> u64 {
        let apart = if self.size == UVec2::ONE && graph.size == 1 {
            graph.lattice.distance(site.at - self.site.at)
        } else {
            let margin = self.overlap(graph).2 as u64 * u64::from(STRAIGHT);
            graph.lattice.distance(self.offset(graph, site)).saturating_sub(margin)
        };
        if site.floor == self.site.floor { apart } else { u64::MAX }
    }

    /// The steps between this area and a body on `site`: 0 if they overlap, 1 if they touch.
    pub(crate) fn gap(&self, graph: &Graph, site: Site) -> u32 {
        if site.floor != self.site.floor {
            return u32::MAX;
        }
        graph.lattice.steps(self.offset(graph, site)).saturating_sub(self.overlap(graph).2 as u32)
    }

    /// The stored sites on the rim of those whose gap is at most `gap`.
    fn rim(&self, graph: &Graph, gap: u32) -> impl Iterator<Item = Site> {
        let (low, high, margin) = self.overlap(graph);
        let reach = margin + gap.min(8 * MAX_COORDINATE as u32) as i32;
        let (bounds, floor) = (graph.shape.bounds, self.site.floor);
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
                .map(move |x| Site { at: IVec2::new(x, y), floor })
        })
    }
}

/// What a request aims at, once its entities and points are looked up.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Aim {
    pub areas: SmallVec<[Area; 1]>,
    pub reach: Reach,
}

impl Aim {
    /// The site, if the aim is to stand on just one.
    pub(crate) fn only_cell(&self) -> Option<Site> {
        match self.areas[..] {
            [area] if self.reach == Reach::At && area.size == UVec2::ONE => Some(area.site),
            _ => None,
        }
    }

    /// The node of `area`, if only standing on that will do.
    #[inline]
    pub(crate) fn exact_node(&self, graph: &Graph, area: &Area) -> Option<u32> {
        graph.open_node(area.site).filter(|_| self.reach == Reach::At && area.size == UVec2::ONE)
    }

    fn satisfies(&self, graph: &Graph, area: &Area, site: Site) -> bool {
        match self.reach {
            _ if self.exact_node(graph, area).is_some() => site == area.site,
            // A big unit that cannot stand on the cell settles for covering it.
            Reach::At => area.gap(graph, site) == 0,
            Reach::NextTo => area.gap(graph, site) == 1 && !fenced_off(graph, area, site),
            Reach::Within(steps) => area.gap(graph, site) <= steps.min(u32::MAX - 1),
            Reach::AwayFrom(steps) => self.areas.iter().all(|area| area.gap(graph, site) >= steps),
        }
    }

    /// The index of a goal that is reached by standing on `site`.
    pub(crate) fn reached(&self, graph: &Graph, site: Site) -> Option<u32> {
        // All threats are asked about at once.
        let asked = if matches!(self.reach, Reach::AwayFrom(_)) { 1 } else { self.areas.len() };
        self.areas
            .iter()
            .take(asked)
            .find(|area| self.satisfies(graph, area, site))
            .map(|area| area.index)
    }

    /// How badly `site` misses. Only the order of two misses means anything.
    pub(crate) fn miss(&self, graph: &Graph, site: Site) -> (i64, i64) {
        let misses = self.areas.iter().map(|area| {
            let offset = area.offset(graph, site);
            (i64::from(site.floor.abs_diff(area.site.floor)), graph.lattice.dot(offset, offset))
        });
        let (floors, square) = misses.min().unwrap_or_default();
        if matches!(self.reach, Reach::AwayFrom(_)) { (-floors, -square) } else { (floors, square) }
    }

    /// The nodes where a path from outside the aim first meets it. A move changes a gap by one
    /// step at most, so those are its rim and the far ends of links.
    pub(crate) fn goal(&self, graph: &Graph) -> Goal {
        let mut goal = Goal::default();

        if self.areas.len() > 1 {
            goal.zones.reserve(self.areas.len());
            goal.rest.reserve(self.areas.len());
        }
        let gap = match self.reach {
            Reach::At => 0,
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
                graph.links.iter().take_while(|_| asks).map(|(_, to, _)| graph.shape.site(to));
            let rivals = self.rivals(graph, area);
            let rim = area
                .rim(graph, gap)
                .filter(|&site| rivals.as_ref().unwrap_or(self).satisfies(graph, area, site));
            let sites = rim.chain(exits.filter(|&site| self.satisfies(graph, area, site)));
            goal.add(graph, sites.filter_map(|site| graph.open_node(site)), area.index);
        }
        goal
    }

    /// For a flight from many threats, the flight from those near enough to cover the rim of `area`.
    fn rivals(&self, graph: &Graph, area: &Area) -> Option<Self> {
        let Reach::AwayFrom(steps) = self.reach else { return None };
        let span = u64::from(steps) + u64::from(area.size.max_element()) + u64::from(graph.size);
        let near =
            self.areas.iter().filter(|other| u64::from(other.gap(graph, area.site)) <= 3 * span);
        Some(Self { areas: near.copied().collect(), reach: self.reach })
    }

    /// Why no node of this aim can be reached.
    pub(crate) fn failure(&self, graph: &Graph) -> PathError {
        match &self.areas[..] {
            [] => PathError::NoGoal,
            [area] if self.reach == Reach::At && graph.open_node(area.site).is_none() => {
                let cell = graph.tiling.cell(area.site);
                match graph.shape.node(area.site) {
                    Some(_) => PathError::GoalBlocked(cell),
                    None => PathError::GoalOutside(cell),
                }
            }
            _ => PathError::Unreachable,
        }
    }

    /// The nodes in the region of `start` that miss least. Chunks are looked at nearest first,
    /// and only while they can still hold one.
    pub(crate) fn closest(&self, view: &View, start: u32) -> Goal {
        let (graph, region) = (&view.graph, view.regions.of(&view.graph, start));
        let miss = |node: u32| self.miss(graph, graph.shape.site(node));
        let mut chunks: Vec<_> = (view.regions.chunks_of(graph, region))
            .map(|area| {
                let ends = [area.min, area.max - 1].map(|spot| graph.shape.site_at(spot));
                if ends[0].floor != ends[1].floor {
                    return ((0, 0), area);
                }
                let (floors, square) = self.miss(graph, graph.shape.site_at(area.center()));
                // No spot of a chunk is further than this from its middle, on either lattice.
                let least = ((square as f64 / 2.0).sqrt() - 28.0).max(0.0);
                ((floors, (2.0 * least * least) as i64), area)
            })
            .collect();
        chunks.sort_by_key(|chunk| chunk.0);
        let (mut best, mut nodes) = (miss(start), Vec::new());
        for (least, area) in chunks {
            if least > best {
                break;
            }
            for node in view.regions.nodes_in(graph, area, region) {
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

/// Whether a thin wall stands between a body on `site` and the area that it touches.
fn fenced_off(graph: &Graph, area: &Area, site: Site) -> bool {
    let toward = direction(-area.offset(graph, site));
    let node = graph.shape.node(site).filter(|_| !graph.bars.is_empty());
    node.zip(toward).is_some_and(|(node, dir)| graph.moves_among(node, |_| true) >> dir & 1 == 0)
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
            Zone::at(graph.shape.spot(node))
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

    pub(crate) fn sorted_nodes(&self) -> Vec<u32> {
        let mut nodes: Vec<u32> = self.nodes().collect();
        nodes.sort_unstable();
        nodes
    }

    pub(crate) fn only_node(&self) -> Option<u32> {
        self.first.filter(|_| self.rest.is_empty()).map(|first| first.0)
    }
}
