//! Where entities are: in which space, on which floor and on which point, and whether they are
//! there at all.

mod disabling;
mod foreign;
mod position;
mod space;
mod ticks;

pub(crate) use self::{
    disabling::{Toggled, announce_toggles, with_disabled},
    foreign::Foreign,
    position::{Level, Positions, PositionsMut, Sidestep, flat},
    space::{Grids, GridsMut, SpaceId},
    ticks::NewTicks,
};
pub use self::{
    position::NavFloor,
    space::{InNavSpace, NavSpace, NavSpaceMembers},
};
