//! Entities that hold their cells.

mod occupancy;
mod placing;

use bevy::prelude::*;

pub(crate) use self::{
    occupancy::{Occupancies, Occupancy, swept},
    placing::place_solids,
};
use crate::{
    agent::{Body, NavSolid},
    spaces::Toggled,
};

pub(super) fn release(
    removal: On<Remove, NavSolid>,
    mut bodies: Query<&mut Body>,
    mut occupancies: ResMut<Occupancies>,
    mut commands: Commands,
) {
    if let Ok(mut body) = bodies.get_mut(removal.entity) {
        occupancies.release(&mut body);
    }
    commands.entity(removal.entity).queue_silenced(|mut entity: EntityWorldMut| {
        if !entity.contains::<NavSolid>() {
            entity.remove::<Body>();
        }
    });
}

/// A disabled solid holds no cells. Once it is enabled it is placed as if it were new.
pub(super) fn release_disabled(
    toggled: On<Toggled>,
    mut bodies: Query<&mut Body>,
    mut occupancies: ResMut<Occupancies>,
) {
    let mut bodies = bodies.iter_many_mut(&toggled.disabled);
    while let Some(mut body) = bodies.fetch_next() {
        occupancies.release(&mut body);
        *body = Body::default();
    }
}
