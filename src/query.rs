//! The questions that a grid answers at once, from any thread.

mod field;
mod path;
mod range;
mod replanner;
mod search;
mod sight;

pub(crate) use self::sight::nearest_open;
pub use self::{
    field::NavField,
    range::NavRange,
    replanner::NavReplanner,
    search::{NavSearch, SearchNode},
};
