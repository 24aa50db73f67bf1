//! Straight lines: the cells that they cross, and whether a body can follow them.

use bevy::math::IVec2;

use super::{Graph, Lattice, STEPS, Site, direction, directions};

/// The direction of each step along the line between two cell centres `delta` apart.
pub(crate) fn line(lattice: Lattice, delta: IVec2) -> impl Iterator<Item = usize> {
    let mut at = IVec2::ZERO;
    core::iter::from_fn(move || {
        let dir = (at != delta).then(|| next_step(lattice, at, delta))?;
        at += STEPS[dir];
        Some(dir)
    })
}

/// The direction of the step from `at`, a cell of the line over `delta` but not its last.
#[inline]
pub(crate) fn next_step(lattice: Lattice, at: IVec2, delta: IVec2) -> usize {
    let repeated = direction(delta.signum()).filter(|_| lattice.is_aligned(delta));
    repeated.unwrap_or_else(|| exit(lattice, at, delta))
}

/// The direction in which the line from zero to `delta` leaves the cell `at`: through the edge
/// that it meets first, or diagonally through the exact corner of a square.
fn exit(lattice: Lattice, at: IVec2, delta: IVec2) -> usize {
    let (mut best, mut distance, mut speed) = (0, 1, 0);
    for dir in directions(lattice.edges()) {
        let (to_edge, towards) = (lattice.dot(at, STEPS[dir]) + 1, lattice.dot(delta, STEPS[dir]));
        if towards <= 0 {
            continue;
        }
        let lead = distance * towards - to_edge * speed;
        if lead > 0 {
            (best, distance, speed) = (dir, to_edge, towards);
        } else if lead == 0 && lattice != Lattice::Hex {
            return direction(delta.signum()).unwrap_or(dir);
        }
    }
    best
}

impl Graph {
    /// The cost of walking straight from `from` over `delta`, if the moves allow it and a body
    /// of `radius` cells clears every corner. A line along a direction costs what its steps do;
    /// any other pays its dearest cell all the way, so it is never sold too cheap.
    pub(crate) fn line_cost(&self, from: u32, delta: IVec2, radius: f32) -> Option<u64> {
        let aligned = self.lattice.is_aligned(delta);
        let (mut node, mut at, mut sum, mut dearest) = (from, IVec2::ZERO, 0, 0);
        for dir in line(self.lattice, delta) {
            let legal = self.moves[node as usize] >> dir & 1 == 1;
            if !legal || (!aligned && !self.clears(node, at, delta, radius)) {
                return None;
            }
            node = self.shape.step(node, dir);
            at += STEPS[dir];
            sum += self.price(node, self.lengths[dir]);
            dearest = dearest.max(self.cost[node as usize]);
        }
        if aligned {
            return Some(sum);
        }
        self.clears(node, at, delta, radius)
            .then(|| self.lattice.length(delta) * u64::from(dearest))
    }

    /// Whether the line over `delta` keeps `radius` from the solid corners of `node`, which
    /// lies at `at`. For a radius up to half a cell no other corner can be in the way.
    fn clears(&self, node: u32, at: IVec2, delta: IVec2, radius: f32) -> bool {
        let (lattice, moves) = (self.lattice, self.moves[node as usize]);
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
                moves >> first & 1 == 1
                    && self.moves[self.shape.step(node, first) as usize] >> turn & 1 == 1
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
    #[inline]
    pub(crate) fn allows(&self, from: Site, to: Site) -> bool {
        let dir = direction(to.at - from.at).filter(|_| from.floor == to.floor);
        self.shape
            .node(from)
            .zip(dir)
            .is_some_and(|(node, dir)| self.moves[node as usize] >> dir & 1 == 1)
    }

    /// The sites one legal step from `at` across an edge.
    pub(crate) fn sides(&self, at: Site) -> impl Iterator<Item = Site> + use<> {
        let moves = self.open_node(at).map_or(0, |node| self.moves[node as usize]);
        directions(moves & self.lattice.edges()).map(move |dir| at.offset(STEPS[dir]))
    }

    /// Whether `to` is one of the [`sides`](Self::sides) of `from`.
    pub(crate) fn crosses_edge(&self, from: Site, to: Site) -> bool {
        self.sides(from).any(|side| side == to)
    }

    /// The two sites that the move between two others brushes, if it is a diagonal.
    pub(crate) fn flanks(&self, from: Site, to: Site) -> Option<[Site; 2]> {
        let step = to.at - from.at;
        (self.lattice != Lattice::Hex && step.abs() == IVec2::ONE && from.floor == to.floor)
            .then(|| [step.with_x(0), step.with_y(0)].map(|side| from.offset(side)))
    }

    /// Whether a link leads from `from` to `to`, which is open.
    pub(crate) fn is_linked(&self, from: Site, to: Site) -> bool {
        self.leg_cost(from, to, true, 0.0).is_some()
    }

    /// The cost of one leg of a path as the map is now, or `None` if it cannot be walked.
    pub(crate) fn leg_cost(&self, from: Site, to: Site, link: bool, radius: f32) -> Option<u64> {
        let (start, end) = (self.shape.node(from)?, self.open_node(to)?);
        if link {
            let length = self.links.length(start, end).filter(|_| self.is_open(start))?;
            return Some(self.price(end, length));
        }
        self.line_cost(start, to.at - from.at, radius)
    }
}
