//! What is derived from the cells to make searches fast, and how it is kept true.

mod block_tables;
mod border_marks;
mod jumps;
mod landmarks;
mod placing;
mod profile_map;
mod profile_maps;
mod regions;
mod sets;
mod upkeep;

pub(crate) use self::{
    block_tables::BlockTables,
    border_marks::{BorderMarks, UNMARKED},
    jumps::{Entry, JumpTable},
    landmarks::{Bound, Landmarks},
    profile_map::ProfileMap,
    profile_maps::ProfileMaps,
};
