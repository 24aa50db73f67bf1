//! The searches and their tables. They know nothing of the ECS.

mod any_angle;
mod beeline;
mod bidirectional;
mod blocks;
mod descent;
mod driver;
mod dstar_lite;
mod error;
mod estimate;
mod field;
mod goal;
mod job;
mod jump_point;
mod kernel;
mod options;
mod path;
mod question;
mod setup;
mod shortlist;
mod straighten;
mod tables;

#[cfg(test)]
pub(crate) use self::blocks::LEVEL;
pub(crate) use self::{
    driver::{Driver, OVERHEAD},
    dstar_lite::DStarLite,
    field::Field,
    goal::{Area, GoalSpec, Reach},
    kernel::{
        Avoided, Avoiding, BY_LINK, Estimate, Expand, Frontier, Pool, Scratch, Steps, Visit,
        best_first,
    },
    options::Options,
    path::{Turn, push_turn},
    question::{Answer, Question},
    straighten::straighten,
    tables::{Bound, ProfileMap, ProfileMaps},
};
pub use self::{
    error::PathError,
    options::{Algorithm, CustomHeuristic, Heuristic},
    path::NavPath,
};
