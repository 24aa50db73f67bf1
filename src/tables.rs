//! What is derived from the cells to make searches fast, and how it is kept true.

mod hierarchy;
mod jumps;
mod landmarks;
mod regions;
mod sets;
mod view;
mod views;

pub(crate) use self::{
    hierarchy::Hierarchy,
    jumps::JumpTable,
    landmarks::{Bound, Landmarks, MAX_LANES},
    regions::Regions,
    view::View,
    views::Views,
};
