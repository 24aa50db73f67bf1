//! The best-first loop that the algorithms share, with its queues and its memory.

mod best_first;
mod open;
mod scratch;
mod steps;
mod wave;

pub(crate) use self::{
    best_first::{Estimate, Expand, Frontier, Outcome, best_first},
    open::Open,
    scratch::{BY_LINE, BY_LINK, FROM_START, Pool, Scratch, Visit},
    steps::{Avoided, Avoiding, BackSteps, Steps},
    wave::Wave,
};
