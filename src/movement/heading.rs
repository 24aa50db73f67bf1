//! Where an agent goes next, from where it is and what its path says.

use core::f32::consts::FRAC_1_SQRT_2;

use bevy::prelude::*;

use crate::{
    geometry::{Lattice, LatticePos, Moves},
    map::Graph,
    search::NavPath,
};

/// An agent this near the line of its leg, in cells, is on it.
const ON_LINE: f32 = 0.02;
/// The same for a body that physics moves, where the cells of the leg leave that much room.
const LEEWAY: f32 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Heading {
    /// It is not on its path, or the next step is blocked.
    Lost,
    /// It is on the last cell.
    End,
    /// It is on the cell where a link to this position begins.
    Link(LatticePos),
    /// The next cell is `next`, on the leg that ends at `turn`.
    Step { next: LatticePos, turn: usize },
}

/// Also notes in `path` which turns are behind the agent.
pub(super) fn heading(graph: &Graph, path: &mut Mut<NavPath>, at: LatticePos) -> Heading {
    let Some(turn) =
        path.find_leg(at).filter(|_| (path.tiling, path.size) == (graph.tiling, graph.size))
    else {
        return Heading::Lost;
    };
    let Some(&to) = path.turns.get(turn) else { return Heading::End };
    if path.next != turn as u32 {
        (path.next, path.left) = (turn as u32, 1.0);
    }
    match path.step_from(turn, at) {
        Some(next) if graph.allows(at, next) => Heading::Step { next, turn },
        None if graph.is_linked(at, to.pos) => Heading::Link(to.pos),
        _ => Heading::Lost,
    }
}

/// How an agent keeps to the line of a leg.
#[derive(Clone, Copy)]
pub(super) struct Manner {
    /// Whether it may make for the end of the leg, and not only for the next cell.
    pub takes_whole_leg: bool,
    /// For a body that physics moves, how far ahead it joins the line, in cells.
    pub lead: Option<f32>,
}

/// The lattice position to make for, and the cell that it is in, for an agent `offset` from the
/// centre of `at` that steps to `next` on the leg between `ends`.
pub(super) fn waypoint(
    graph: &Graph,
    (at, offset): (LatticePos, Vec2),
    next: LatticePos,
    ends: [LatticePos; 2],
    Manner { takes_whole_leg, lead }: Manner,
) -> (Vec2, LatticePos) {
    let lattice = graph.lattice;
    let [from, to] = ends.map(|end| (end.at - at.at).as_vec2());
    let length = lattice.flatten(to - from).length();
    let unit = lattice.flatten(to - from) / length;
    let along = |point: Vec2| lattice.flatten(point - from).dot(unit);
    let on_line =
        |distance: f32| at.at.as_vec2() + from + (to - from) * (distance / length).min(1.0);
    let is_aligned = lattice.is_aligned(ends[1].at - ends[0].at);
    let has_room = is_aligned && is_wide(lattice, at, next);
    let leeway = if has_room && lead.is_some() { LEEWAY } else { ON_LINE };
    let is_on_line = lattice.flatten(offset - from).perp_dot(unit).abs() < leeway;
    if is_on_line && takes_whole_leg {
        return (ends[1].at.as_vec2(), ends[1]);
    }
    if is_aligned && !is_on_line && lattice == Lattice::Square(Moves::Four) && lead.is_none() {
        // With no diagonals it joins the line at a right angle.
        return (at.at.as_vec2() + unit * offset.dot(unit), at);
    }
    if has_room || (is_aligned && is_on_line) {
        return (next.at.as_vec2(), next);
    }
    if is_on_line {
        let level = along((next.at - at.at).as_vec2()).max(along(offset));
        return (if next == ends[1] { next.at.as_vec2() } else { on_line(level) }, next);
    }
    // The line is the only ground known to be clear, so it joins that, never backwards.
    let middle = along(Vec2::ZERO);
    let join = (along(offset) + lead.unwrap_or(0.0)).max(middle + 0.25);
    // A diagonal may pass between walls, so it joins that before the corner.
    (on_line(if is_aligned { join.min(middle + FRAC_1_SQRT_2) } else { join }), at)
}

/// Whether the centre of `next` can be seen from anywhere in `at` for as long as the step is
/// legal. A diagonal that may cut corners stays legal when a wall goes up beside it.
fn is_wide(lattice: Lattice, at: LatticePos, next: LatticePos) -> bool {
    let is_diagonal = (next.at - at.at).abs().min_element() == 1;
    !is_diagonal || matches!(lattice, Lattice::Hex | Lattice::Square(Moves::Eight))
}
