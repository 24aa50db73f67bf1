//! What is derived from the cells to make searches fast, and how it is kept true.

mod hierarchy;
mod jumps;
mod landmarks;
mod profile_map;
mod profile_maps;
mod regions;
mod sets;
mod upkeep;

pub(crate) use self::{
    hierarchy::Hierarchy,
    jumps::JumpTable,
    landmarks::{Bound, Landmarks},
    profile_map::ProfileMap,
    profile_maps::ProfileMaps,
};
