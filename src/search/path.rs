//! The result of a search.

use bevy::prelude::{Component, Reflect};

use super::{
    kernel::{BY_LINK, FROM_START, Scratch},
    options::Algorithm,
};
use crate::{
    geometry::{
        DIAGONAL, Lattice, LatticePos, NavCell, STEPS, Tiling, direction, line, next_step, to_tiles,
    },
    map::Graph,
};

/// A waypoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Turn {
    pub pos: LatticePos,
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
///
/// Change detection fires when the path is replaced, and when its agent passes a waypoint.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
// Scenes and clones of an entity leave it out. It is found again from the request.
#[component(clone_behavior = Ignore)]
#[reflect(opaque, Clone, Debug)]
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

    /// How many steps it has, if it takes no link.
    pub(crate) fn step_count(&self) -> u32 {
        let legs = self.turns.windows(2);
        legs.map(|leg| self.tiling.lattice().steps(leg[1].pos.at - leg[0].pos.at)).sum()
    }

    pub(crate) fn last(&self) -> &Turn {
        &self.turns[self.turns.len() - 1]
    }

    /// The cell where the path begins.
    pub fn start(&self) -> NavCell {
        self.tiling.cell(self.turns[0].pos)
    }

    /// The cell where the path ends.
    pub fn end(&self) -> NavCell {
        self.tiling.cell(self.last().pos)
    }

    /// The start, each turning point, both ends of each link, and the end.
    pub fn waypoints(&self) -> impl ExactSizeIterator<Item = NavCell> + DoubleEndedIterator {
        self.turns.iter().map(|turn| self.tiling.cell(turn.pos))
    }

    /// How many of the [`waypoints`](Self::waypoints) its agent has passed.
    pub fn passed(&self) -> usize {
        self.next as usize
    }

    /// Every cell crossed, from the start to the end.
    pub fn cells(&self) -> impl Iterator<Item = NavCell> {
        let rest = (1..self.turns.len()).flat_map(|turn| self.leg(turn));
        [self.turns[0].pos].into_iter().chain(rest).map(|pos| self.tiling.cell(pos))
    }

    /// The positions entered on the way from the turn before `turn` to `turn`.
    pub(crate) fn leg(&self, turn: usize) -> impl Iterator<Item = LatticePos> {
        let (from, to) = (self.turns[turn - 1].pos, self.turns[turn]);
        let mut pos = if to.link { to.pos } else { from };
        let walked = line(self.tiling.lattice(), to.pos.at - pos.at).map(move |dir| {
            pos = pos.offset(STEPS[dir]);
            pos
        });
        walked.chain(to.link.then_some(to.pos))
    }

    /// The turn that ends the leg on which `pos` lies, among those not yet passed. A turn lies
    /// on the leg that it begins, and the end on a leg past the last.
    pub(crate) fn find_leg(&self, pos: LatticePos) -> Option<usize> {
        let lattice = self.tiling.lattice();
        let on_leg = |turn: usize| {
            let from = self.turns[turn - 1].pos;
            let Some(to) = self.turns.get(turn).filter(|to| !to.link && from != pos) else {
                return from == pos;
            };
            let (gone, left) = (pos.at - from.at, to.pos.at - pos.at);
            if pos.floor != from.floor || pos == to.pos || lattice.dot(gone, left) < 0 {
                return false;
            }
            if lattice.is_aligned(gone + left) {
                return gone.signum() == left.signum()
                    && lattice.is_aligned(gone)
                    && lattice.is_aligned(left);
            }
            self.leg(turn).any(|crossed| crossed == pos)
        };
        (self.passed().max(1)..=self.turns.len()).find(|&turn| on_leg(turn))
    }

    /// The position after `pos` on the way to `turn`, unless that is by a link or past the end.
    pub(crate) fn step_from(&self, turn: usize, pos: LatticePos) -> Option<LatticePos> {
        let (from, to) =
            (self.turns[turn - 1].pos, self.turns.get(turn).filter(|to| !to.link)?.pos);
        Some(pos.offset(STEPS[next_step(self.tiling.lattice(), pos.at - from.at, to.at - from.at)]))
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

    /// How many nodes the search expanded, or for the block search and fields how many blocks.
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
        let (a, b) = (last.pos.at - before.pos.at, turn.pos.at - last.pos.at);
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
    let (pos, last) = (graph.pages.pos(to), turns[turns.len() - 1]);
    let link = graph.links.length(from, to).is_some_and(|length| graph.price(to, length) == price);
    push_turn(graph.lattice, turns, Turn { pos, cost: last.cost + price, link });
}

impl Scratch {
    /// Puts the way from the start to `end` in the trail, which is empty.
    pub(crate) fn trace(&mut self, graph: &Graph, end: u32, jumps: bool) {
        let mut trail = core::mem::take(&mut self.trail);
        let (mut visit, mut pos, mut heading) = (self.visit(end), graph.pages.pos(end), BY_LINK);
        let uniform = graph.uniform_cost();
        loop {
            if visit.arrival != heading || heading >= 8 {
                trail.push(Turn { pos, cost: visit.cost, link: visit.arrival == BY_LINK });
            }
            if visit.arrival == FROM_START {
                break;
            }
            let (from, before) = (graph.pages.pos(visit.parent), self.visit(visit.parent));
            heading = visit.arrival;
            // A jump is a diagonal walk and then a straight run.
            let delta = pos.at - from.at;
            if jumps && heading < 8 && heading.is_multiple_of(2) && delta.x != 0 && delta.y != 0 {
                let (dir, walked) = (direction(delta.signum()), delta.abs().min_element());
                let dir = dir.unwrap_or_default();
                let price =
                    uniform.unwrap_or_else(|| graph.cost(graph.pages.step(visit.parent, dir)));
                let price = u64::from(u32::from(price) * DIAGONAL);
                let cost = before.cost + price * walked as u64;
                trail.push(Turn { pos: from.offset(STEPS[dir] * walked), cost, link: false });
                heading = dir as u8;
            }
            (visit, pos) = (before, from);
        }
        trail.reverse();
        self.trail = trail;
    }
}
