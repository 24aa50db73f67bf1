//! The cells that a straight line crosses.

use bevy::math::IVec2;

use super::lattice::{Lattice, STEPS, direction, directions};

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
