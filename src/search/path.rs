//! The result of a search.

use bevy::{
    math::Vec2,
    prelude::{Component, Reflect},
};

use super::{Algorithm, BY_LINK, FROM_START, Scratch};
use crate::grid::{
    DIAGONAL, Graph, Lattice, NavCell, NavGrid, STEPS, Site, Tiling, direction, line, next_step,
    to_tiles,
};

/// A waypoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Turn {
    pub site: Site,
    /// The cost from the start to here.
    pub cost: u64,
    /// Whether it is reached by a link.
    pub link: bool,
}

/// A way over the grid, stored as its turning points.
///
/// The plugin puts one on each entity whose [`PathRequest`](crate::PathRequest) succeeds. Insert
/// one on a [`NavAgent`](crate::NavAgent) that has no request to walk exactly that path.
///
/// ```
/// # use bevy_tilenav::prelude::*;
/// let grid = NavGrid::from_ascii("...\n.#.\n...")?;
/// let path = grid.find_path((0, 0), (2, 2))?;
/// assert_eq!(path.cost(), 4.0);
/// assert_eq!(path.waypoints().len(), 3);
/// assert_eq!(path.cells().count(), 5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
// Not reflected as a component, so scenes leave it out. It is found again from the request.
#[reflect(opaque, Debug)]
pub struct NavPath {
    /// Never empty.
    pub(crate) turns: Box<[Turn]>,
    /// The turn that its agent is heading for.
    pub(crate) next: u32,
    /// The share of the leg to that turn that is left.
    pub(crate) left: f32,
    pub(crate) radius: f32,
    pub(crate) expanded: u32,
    pub(crate) goal: u32,
    pub(crate) tiling: Tiling,
    pub(crate) size: u8,
    pub(crate) algorithm: Algorithm,
    pub(crate) partial: bool,
    pub(crate) optimal: bool,
}

impl NavPath {
    /// An exact path to the first goal, found at no effort.
    pub(crate) fn new(graph: &Graph, turns: &[Turn], algorithm: Algorithm) -> Self {
        Self {
            turns: turns.into(),
            next: 0,
            left: 0.0,
            radius: 0.0,
            expanded: 0,
            goal: 0,
            tiling: graph.tiling,
            size: graph.size,
            algorithm,
            partial: false,
            optimal: true,
        }
    }

    pub(crate) fn last(&self) -> &Turn {
        &self.turns[self.turns.len() - 1]
    }

    /// The cell where the path begins.
    pub fn start(&self) -> NavCell {
        self.tiling.cell(self.turns[0].site)
    }

    /// The cell where the path ends.
    pub fn end(&self) -> NavCell {
        self.tiling.cell(self.last().site)
    }

    /// The start, each turning point, both ends of each link, and the end.
    pub fn waypoints(&self) -> impl ExactSizeIterator<Item = NavCell> + DoubleEndedIterator {
        self.turns.iter().map(|turn| self.tiling.cell(turn.site))
    }

    /// The [`waypoints`](Self::waypoints) as world points.
    pub fn points(&self, grid: &NavGrid) -> impl ExactSizeIterator<Item = Vec2> {
        self.turns.iter().map(|turn| grid.layout().point(turn.site, self.size))
    }

    /// How many of the [`waypoints`](Self::waypoints) its agent has passed.
    pub fn passed(&self) -> usize {
        self.next as usize
    }

    /// Every cell crossed, from the start to the end.
    pub fn cells(&self) -> impl Iterator<Item = NavCell> {
        let rest = (1..self.turns.len()).flat_map(|turn| self.leg(turn));
        [self.turns[0].site].into_iter().chain(rest).map(|site| self.tiling.cell(site))
    }

    /// The sites entered on the way from the turn before `turn` to `turn`.
    pub(crate) fn leg(&self, turn: usize) -> impl Iterator<Item = Site> {
        let (from, to) = (self.turns[turn - 1].site, self.turns[turn]);
        let mut site = if to.link { to.site } else { from };
        let walked = line(self.tiling.lattice(), to.site.at - site.at).map(move |dir| {
            site = site.offset(STEPS[dir]);
            site
        });
        walked.chain(to.link.then_some(to.site))
    }

    /// The turn that ends the leg on which `site` lies, among those not yet passed. A turn lies
    /// on the leg that it begins, and the end on a leg past the last.
    pub(crate) fn find_leg(&self, site: Site) -> Option<usize> {
        let lattice = self.tiling.lattice();
        let on_leg = |turn: usize| {
            let from = self.turns[turn - 1].site;
            let Some(to) = self.turns.get(turn).filter(|to| !to.link && from != site) else {
                return from == site;
            };
            let (gone, left) = (site.at - from.at, to.site.at - site.at);
            if site.floor != from.floor || site == to.site || lattice.dot(gone, left) < 0 {
                return false;
            }
            if lattice.is_aligned(gone + left) {
                return gone.signum() == left.signum()
                    && lattice.is_aligned(gone)
                    && lattice.is_aligned(left);
            }
            self.leg(turn).any(|crossed| crossed == site)
        };
        (self.passed().max(1)..=self.turns.len()).find(|&turn| on_leg(turn))
    }

    /// The site after `site` on the way to `turn`, unless that is by a link or past the end.
    pub(crate) fn step_from(&self, turn: usize, site: Site) -> Option<Site> {
        let (from, to) =
            (self.turns[turn - 1].site, self.turns.get(turn).filter(|to| !to.link)?.site);
        Some(
            site.offset(
                STEPS[next_step(self.tiling.lattice(), site.at - from.at, to.at - from.at)],
            ),
        )
    }

    /// The cost of the whole path, in tiles: each step's length times the cost of the cell that
    /// it enters.
    pub fn cost(&self) -> f32 {
        to_tiles(self.last().cost)
    }

    /// The cost from where its agent is to the end. It is exact on a waypoint, and falls evenly
    /// between two.
    pub fn remaining_cost(&self) -> f32 {
        let Some(next) = self.turns.get(self.passed()) else { return 0.0 };
        let leg = next.cost - self.turns[self.passed().saturating_sub(1)].cost;
        to_tiles(self.last().cost - next.cost) + to_tiles(leg) * self.left
    }

    /// Whether the path ends short of the goal, as [`or_closest`](crate::PathRequest::or_closest)
    /// allows.
    pub fn is_partial(&self) -> bool {
        self.partial
    }

    /// Whether no path on the grid to the same goal was cheaper when this one was found.
    pub fn is_optimal(&self) -> bool {
        self.optimal
    }

    /// Which goal of [`to_nearest`](crate::PathRequest::to_nearest) the path leads to.
    pub fn goal_index(&self) -> usize {
        self.goal as usize
    }

    /// The algorithm that found the path. Never [`Algorithm::Auto`].
    pub fn algorithm(&self) -> Algorithm {
        self.algorithm
    }

    /// How many nodes the search expanded.
    pub fn nodes_expanded(&self) -> u32 {
        self.expanded
    }
}

/// Appends `turn`, dropping the last one if the path goes straight through it.
#[inline]
pub(crate) fn push_turn(lattice: Lattice, turns: &mut Vec<Turn>, turn: Turn) {
    if let [.., before, last] = &mut turns[..]
        && !last.link
        && !turn.link
    {
        let (a, b) = (last.site.at - before.site.at, turn.site.at - last.site.at);
        if a.signum() == b.signum() && lattice.is_aligned(a) && lattice.is_aligned(b) {
            *last = turn;
            return;
        }
    }
    turns.push(turn);
}

/// Appends the move from the end of `turns` to the node after it.
#[inline]
pub(crate) fn push_move(graph: &Graph, turns: &mut Vec<Turn>, from: u32, to: u32, price: u64) {
    let (site, last) = (graph.shape.site(to), turns[turns.len() - 1]);
    let link = graph.links.length(from, to).is_some_and(|length| graph.price(to, length) == price);
    push_turn(graph.lattice, turns, Turn { site, cost: last.cost + price, link });
}

impl Scratch {
    /// Appends the way from the start to `end` to the trail, which is empty or ends at the start.
    pub(crate) fn trace(&mut self, graph: &Graph, end: u32, jumps: bool) {
        let mut trail = core::mem::take(&mut self.trail);
        let (kept, base) = (trail.len(), trail.last().map_or(0, |turn| turn.cost));
        let (mut visit, mut site, mut heading) = (self.visit(end), graph.shape.site(end), BY_LINK);
        let uniform = graph.uniform_cost();
        loop {
            if visit.arrival != heading || heading >= 8 {
                trail.push(Turn { site, cost: base + visit.cost, link: visit.arrival == BY_LINK });
            }
            if visit.arrival == FROM_START {
                break;
            }
            let (from, before) = (graph.shape.site(visit.parent), self.visit(visit.parent));
            heading = visit.arrival;
            // A jump is a diagonal walk and then a straight run.
            let delta = site.at - from.at;
            if jumps && heading < 8 && heading.is_multiple_of(2) && delta.x != 0 && delta.y != 0 {
                let (dir, walked) = (direction(delta.signum()), delta.abs().min_element());
                let dir = dir.unwrap_or_default();
                let price = uniform
                    .unwrap_or_else(|| graph.cost[graph.shape.step(visit.parent, dir) as usize]);
                let price = u64::from(u32::from(price) * DIAGONAL);
                let cost = base + before.cost + price * walked as u64;
                trail.push(Turn { site: from.offset(STEPS[dir] * walked), cost, link: false });
                heading = dir as u8;
            }
            (visit, site) = (before, from);
        }
        trail[kept..].reverse();
        if kept > 0 {
            for turn in trail.split_off(kept).into_iter().skip(1) {
                push_turn(graph.lattice, &mut trail, turn);
            }
        }
        self.trail = trail;
    }
}
