//! Searches. They read a view of the grid and know nothing of the ECS.

mod any_angle;
mod beeline;
mod best_first;
mod bidirectional;
mod course;
mod descent;
mod dstar_lite;
mod error;
mod estimate;
mod field;
mod goal;
mod hierarchical;
mod job;
mod jump_point;
mod open;
mod options;
mod path;
mod question;
mod scratch;
mod shortlist;
mod steps;
mod wave;

use self::{
    any_angle::AnyAngle,
    beeline::beeline,
    bidirectional::Bidirectional,
    course::Course,
    descent::best_move,
    estimate::{Guide, Marked, Weighted, Weights, Zone},
    goal::Goal,
    hierarchical::Hierarchical,
    jump_point::{Canonical, Hops, Jumps},
    open::Open,
    path::push_move,
    scratch::{BY_LINE, FROM_START},
    shortlist::{Shortlist, shortlist},
    steps::BackSteps,
};
pub(crate) use self::{
    best_first::{Estimate, Expand, Frontier, Outcome, best_first},
    descent::descend,
    dstar_lite::DStarLite,
    field::{Field, UNREACHED},
    goal::{Aim, Area, Reach},
    job::{Begun, Job, OVERHEAD},
    options::Options,
    path::{Turn, push_turn},
    question::{Answer, Question},
    scratch::{BY_LINK, Pool, Scratch, Visit},
    steps::{Avoiding, Detour, Steps},
    wave::Wave,
};
pub use self::{
    error::PathError,
    options::{Algorithm, CustomHeuristic, Heuristic},
    path::NavPath,
};
