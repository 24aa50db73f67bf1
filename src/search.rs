//! The searches and their tables. They know nothing of the ECS.

mod any_angle;
mod beeline;
mod bidirectional;
mod descent;
mod driver;
mod dstar_lite;
mod error;
mod estimate;
mod field;
mod goal;
mod hierarchical;
mod job;
mod jump_point;
mod kernel;
mod options;
mod path;
mod question;
mod setup;
mod shortlist;
mod tables;

pub(crate) use self::{
    descent::descend,
    driver::{Driver, OVERHEAD},
    dstar_lite::DStarLite,
    field::{Field, UNREACHED},
    goal::{Area, GoalSpec, Reach},
    kernel::{
        Avoided, Avoiding, BY_LINK, Estimate, Expand, Frontier, Outcome, Pool, Scratch, Steps,
        Visit, best_first,
    },
    options::Options,
    path::{Turn, push_turn},
    question::{Answer, Question},
    tables::{Bound, ProfileMap, ProfileMaps},
};
pub use self::{
    error::PathError,
    options::{Algorithm, CustomHeuristic, Heuristic},
    path::NavPath,
};
