//! All that the plugin reads and writes of an agent.

use bevy::{ecs::query::QueryData, prelude::*};

use super::{NavAgent, solid::Body};
use crate::{NavPath, NavProfile, NavStatus, PathRequest, grid::Site, plan::Order};

/// What an agent needs only when it stops to think.
#[derive(Component, Debug, Default)]
pub(crate) struct Trail {
    /// The cell that its target is in.
    pub(super) cell: Site,
    pub(super) reported: Option<Site>,
    /// The door or the link that it has waited at.
    pub(super) cleared: Option<Site>,
    pub(super) warned: bool,
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Mover {
    pub entity: Entity,
    pub agent: &'static mut NavAgent,
    pub trail: &'static mut Trail,
    pub path: Option<&'static mut NavPath>,
    pub order: Option<(&'static PathRequest, &'static mut Order, &'static mut NavStatus)>,
    pub body: Option<&'static mut Body>,
    own_profile: Option<&'static NavProfile>,
}

impl MoverItem<'_, '_> {
    pub(super) fn profile(&self) -> Option<&NavProfile> {
        PathRequest::unit(self.order.as_ref().map(|order| order.0), self.own_profile)
    }
}
