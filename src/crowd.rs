//! Keeps agents apart: solids hold their cells and give way, and other agents step aside.

mod mover;
mod separation;
mod solid;
mod traffic;

use bevy::prelude::*;

pub use self::separation::NavSeparation;
pub(crate) use self::{
    mover::{Mover, MoverItem},
    separation::{separate, starting_point},
    solid::{Occupancies, Occupancy, place_solids},
    traffic::{Ruling, Traffic, direct_traffic},
};

pub(crate) fn build(app: &mut App) {
    app.init_resource::<Occupancies>()
        .add_observer(solid::release)
        .add_observer(solid::release_disabled)
        .add_observer(separation::release);
}
