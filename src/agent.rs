//! What an agent is: its options, and the step that it is taking. `movement` makes it walk.

mod body;
mod nav_agent;
#[cfg(feature = "serde")]
mod save;
mod solid;
mod step;

pub(crate) use self::{
    body::{Body, MoveIntent, Verdict},
    step::{Journey, Lag, MoveState, Step, StepInputs},
};
pub use self::{nav_agent::NavAgent, solid::NavSolid};
