//! What the cells hold, the moves between them, and the log of their changes.

mod error;
mod graph;
mod journal;
mod links;
mod moves;
mod profile;
mod shape;
mod store;
mod tile;

pub use self::{error::GridError, profile::NavProfile, tile::NavTile};
pub(crate) use self::{
    graph::Graph,
    journal::{Change, Journal, Version, unique_id},
    shape::{MAX_CELLS, Shape},
    store::{CellStore, Link, Override},
};
