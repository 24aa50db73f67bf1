//! Lattices, cell coordinates, lines and shapes, and their place in the world.

mod bounds;
mod cell;
mod lattice;
mod layout;
mod line;
mod outline;

pub(crate) use self::{
    bounds::Bounds,
    lattice::{
        DIAGONAL, Lattice, NOT_TOWARD, STEPS, STRAIGHT, bits, direction, directions, from_tiles,
        to_tiles,
    },
    layout::{Frame, LatticePos, Layout, MAX_COORDINATE, TIE_BREAK, Tiling},
    line::{line, next_step},
    outline::{Outline, Polygon},
};
pub use self::{cell::NavCell, lattice::Moves};
