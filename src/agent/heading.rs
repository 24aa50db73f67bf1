//! Where an agent goes next, as a pure function of where it is and of its path.

use core::f32::consts::FRAC_1_SQRT_2;

use bevy::math::Vec2;

use crate::{
    NavPath,
    grid::{Graph, Lattice, Moves, Site},
};

/// An agent this near the line of its leg, in cells, is on it.
const ON_LINE: f32 = 0.02;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Heading {
    /// It is not on its path, or the next step is blocked.
    Lost,
    /// It is on the last cell.
    End,
    /// It is on the cell where a link to this site begins.
    Link(Site),
    /// The next cell is `next`, on the leg that ends at `turn`.
    Step { next: Site, turn: usize },
}

/// Also notes in `path` which turns are behind the agent.
pub(super) fn heading(graph: &Graph, path: &mut NavPath, at: Site) -> Heading {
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
        None if graph.is_linked(at, to.site) => Heading::Link(to.site),
        _ => Heading::Lost,
    }
}

/// The lattice position to make for, and the cell that it is in, for an agent `offset` from the
/// centre of `at` that steps to `next` on the leg between `ends`. With `whole` it may go to the
/// end of the leg. `lead` is how far ahead to join the line of the leg.
pub(super) fn waypoint(
    graph: &Graph,
    (at, offset): (Site, Vec2),
    next: Site,
    ends: [Site; 2],
    (whole, lead): (bool, f32),
) -> (Vec2, Site) {
    let lattice = graph.lattice;
    let [from, to] = ends.map(|end| (end.at - at.at).as_vec2());
    let length = lattice.flatten(to - from).length();
    let unit = lattice.flatten(to - from) / length;
    let along = |point: Vec2| lattice.flatten(point - from).dot(unit);
    let on_line =
        |distance: f32| at.at.as_vec2() + from + (to - from) * (distance / length).min(1.0);
    let is_on_line = lattice.flatten(offset - from).perp_dot(unit).abs() < ON_LINE;
    if is_on_line && whole {
        return (ends[1].at.as_vec2(), ends[1]);
    }
    if lattice.is_aligned(ends[1].at - ends[0].at) && (is_on_line || is_wide(lattice, at, next)) {
        return (next.at.as_vec2(), next);
    }
    if is_on_line {
        let level = along((next.at - at.at).as_vec2()).max(along(offset));
        return (if next == ends[1] { next.at.as_vec2() } else { on_line(level) }, next);
    }
    // The line is the only ground known to be clear, so it joins that, never backwards.
    let (middle, is_diagonal) = (along(Vec2::ZERO), lattice.is_aligned(ends[1].at - ends[0].at));
    let join = (along(offset) + lead).max(middle + 0.25);
    // A diagonal may pass between walls, so it joins that before the corner.
    (on_line(if is_diagonal { join.min(middle + FRAC_1_SQRT_2) } else { join }), at)
}

/// Whether the centre of `next` can be seen from anywhere in `at` for as long as the step is
/// legal. A diagonal that may cut corners stays legal when a wall goes up beside it.
fn is_wide(lattice: Lattice, at: Site, next: Site) -> bool {
    let is_diagonal = (next.at - at.at).abs().min_element() == 1;
    !is_diagonal || matches!(lattice, Lattice::Hex | Lattice::Square(Moves::Eight))
}
