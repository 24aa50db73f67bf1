//! The rule for a move. Searching, smoothing, sight, "next to", leaving a wall, pushing and walking
//! all go by it.

use bevy::math::IVec2;

use super::{
    graph::Graph,
    pages::{OFFSETS, index_of, slot_of},
};
use crate::geometry::{Lattice, LatticePos, Moves, STEPS, direction, directions, line};

/// The one rule set. `open` holds the open neighbours; `right` and `left` hold the directions
/// that no thin wall bars when a diagonal is taken round that side of its corner.
#[inline]
pub(super) fn legal(lattice: Lattice, open: u8, right: u8, left: u8) -> u8 {
    let (by_right, by_left) = (open.rotate_left(1) & right, open.rotate_right(1) & left);
    // Masks take the place of a `match`, so that a loop over a row vectorises.
    let under = |moves| if lattice == Lattice::Square(moves) { u8::MAX } else { 0 };
    let diagonals = by_right & by_left & under(Moves::Eight)
        | (by_right | by_left) & under(Moves::EightPastCorners)
        | (right | left) & under(Moves::EightThroughCorners);
    open & (lattice.edges() & right | !lattice.edges() & diagonals)
}

/// [`legal`] beside thin walls. `barred` gives the directions that they bar from the position at an
/// offset.
pub(super) fn legal_among(lattice: Lattice, open: u8, barred: impl Fn(IVec2) -> u8) -> u8 {
    let free = |at: IVec2, dir: usize| barred(at) >> (dir % 8) & 1 == 0;
    // A diagonal passes a thin wall if one of the two ways round its corner does.
    let way = |turn: usize| {
        (0..8).fold(0, |mask, dir| {
            let (first, second) = (dir + turn, dir + 8 - turn);
            let passes = match lattice.edges() >> dir & 1 {
                1 => free(IVec2::ZERO, dir),
                _ => free(IVec2::ZERO, first) && free(STEPS[first % 8], second),
            };
            mask | u8::from(passes) << dir
        })
    };
    legal(lattice, open, way(7), way(1))
}

impl Graph {
    /// The moves from `pos`, were just those positions open that `open` accepts. It is told whether
    /// each really is.
    #[inline]
    pub(crate) fn moves_among(
        &self,
        pos: LatticePos,
        open: impl Fn(LatticePos, bool) -> bool,
    ) -> u8 {
        let node = self.pages.node(pos);
        let page = node.map(|node| (self.page(slot_of(node)), index_of(node)));
        if !open(pos, page.is_some_and(|(page, index)| page.cost[index] != 0)) {
            return 0;
        }
        let around = (0..8).fold(0, |mask, dir| {
            let beside = pos.offset(STEPS[dir]);
            let is_open = match page {
                Some((page, index)) => page.cost[(index as i32 + OFFSETS[dir]) as usize] != 0,
                None => self.open_node(beside).is_some(),
            };
            mask | u8::from(open(beside, is_open)) << dir
        });
        match page.map(|(page, index)| (&page.barred, index)) {
            Some((None, _)) => legal(self.lattice, around, u8::MAX, u8::MAX),
            Some((Some(barred), index)) => legal_among(self.lattice, around, |by| {
                barred[(index as i32 + by.y * OFFSETS[2] + by.x) as usize]
            }),
            None => {
                legal_among(self.lattice, around, |by| self.walls_under(self, pos.offset(by)).0)
            }
        }
    }

    /// The cost of walking straight from `from` over `delta`, if the moves allow it and a body
    /// of `radius` cells clears every corner. A line along a direction costs what its steps do;
    /// any other pays its costliest cell all the way, so it is never sold too cheap.
    pub(crate) fn line_cost(&self, from: u32, delta: IVec2, radius: f32) -> Option<u64> {
        let aligned = self.lattice.is_aligned(delta);
        let (mut node, mut at, mut sum, mut costliest) = (from, IVec2::ZERO, 0, 0);
        for dir in line(self.lattice, delta) {
            let legal = self.moves(node) >> dir & 1 == 1;
            if !legal || (!aligned && !self.clears(node, at, delta, radius)) {
                return None;
            }
            node = self.pages.step(node, dir);
            at += STEPS[dir];
            sum += self.price(node, self.lengths[dir]);
            costliest = costliest.max(self.cost(node));
        }
        if aligned {
            return Some(sum);
        }
        self.clears(node, at, delta, radius)
            .then(|| self.lattice.length(delta) * u64::from(costliest))
    }

    /// Whether the line over `delta` keeps `radius` from the solid corners of `node`, which
    /// lies at `at`. For a radius up to half a cell no other corner can be in the way.
    fn clears(&self, node: u32, at: IVec2, delta: IVec2, radius: f32) -> bool {
        let (lattice, moves) = (self.lattice, self.moves(node));
        if moves == u8::MAX {
            return true;
        }
        let end = lattice.flatten(delta.as_vec2());
        let sides = directions(lattice.edges()).zip(directions(lattice.edges()).skip(1).chain([0]));
        sides.zip(lattice.corners()).all(|((right, left), &corner)| {
            let onward = |first: usize, second: usize| {
                let turn = match lattice {
                    Lattice::Hex => direction(STEPS[second] - STEPS[first]).unwrap_or(second),
                    Lattice::Square(_) => second,
                };
                moves >> first & 1 == 1 && self.moves(self.pages.step(node, first)) >> turn & 1 == 1
            };
            if onward(right, left) && onward(left, right) {
                return true;
            }
            let corner = lattice.flatten(at.as_vec2() + corner);
            let nearest = end * (corner.dot(end) / end.length_squared()).clamp(0.0, 1.0);
            corner.distance(nearest) >= radius.max(0.01)
        })
    }

    /// Whether `to` is one legal step from `from`.
    #[inline(always)]
    pub(crate) fn allows(&self, from: LatticePos, to: LatticePos) -> bool {
        let dir = direction(to.at - from.at).filter(|_| from.floor == to.floor);
        self.pages.node(from).zip(dir).is_some_and(|(node, dir)| self.moves(node) >> dir & 1 == 1)
    }

    /// The positions one legal step from `at` across an edge.
    pub(crate) fn sides(&self, at: LatticePos) -> impl Iterator<Item = LatticePos> + use<> {
        let moves = self.open_node(at).map_or(0, |node| self.moves(node));
        directions(moves & self.lattice.edges()).map(move |dir| at.offset(STEPS[dir]))
    }

    /// Whether `to` is one of the [`sides`](Self::sides) of `from`.
    pub(crate) fn crosses_edge(&self, from: LatticePos, to: LatticePos) -> bool {
        self.sides(from).any(|side| side == to)
    }

    /// The two positions that the move between two others brushes, if it is a diagonal.
    pub(crate) fn flanks(&self, from: LatticePos, to: LatticePos) -> Option<[LatticePos; 2]> {
        let step = to.at - from.at;
        (self.lattice != Lattice::Hex && step.abs() == IVec2::ONE && from.floor == to.floor)
            .then(|| [step.with_x(0), step.with_y(0)].map(|side| from.offset(side)))
    }

    /// Whether a body may go straight from one position to the other, if it has both.
    #[inline]
    pub(crate) fn is_clear(&self, from: Option<LatticePos>, to: Option<LatticePos>) -> bool {
        from.zip(to).is_some_and(|(from, to)| self.leg_cost(from, to, false, 0.0).is_some())
    }

    /// Whether a link leads from `from` to `to`, which is open.
    pub(crate) fn is_linked(&self, from: LatticePos, to: LatticePos) -> bool {
        self.leg_cost(from, to, true, 0.0).is_some()
    }

    /// The cost of one leg of a path as the map is now, or `None` if it cannot be walked.
    #[inline]
    pub(crate) fn leg_cost(
        &self,
        from: LatticePos,
        to: LatticePos,
        link: bool,
        radius: f32,
    ) -> Option<u64> {
        let (start, end) = (self.pages.node(from)?, self.open_node(to)?);
        if link {
            let length = self.links.length(start, end).filter(|_| self.is_open(start))?;
            return Some(self.price(end, length));
        }
        self.line_cost(start, to.at - from.at, radius)
    }
}
