//! Answers a `PathRequest` at once, from any thread, with no entity and no queue.

mod path;
mod replanner;
mod search;

pub use self::{
    replanner::NavReplanner,
    search::{NavSearch, SearchNode},
};
