//! What the cells hold, the moves between them, and the log of their changes.

mod cells;
mod error;
mod graph;
mod journal;
mod links;
mod moves;
mod page_graph;
mod paged;
mod pages;
mod profile;
mod store;
mod tile;

pub(crate) use self::{
    cells::{Cells, MAX_CELLS, check_size},
    graph::Graph,
    journal::{Change, Journal, Version, unique_id},
    page_graph::PageGraph,
    paged::Paged,
    pages::{OFFSETS, PAGE, Pages, ROW, SIDE, around, index_of, slot_of, spot_of},
    store::{CellStore, Link, Override},
};
pub use self::{error::GridError, profile::NavProfile, tile::NavTile};
