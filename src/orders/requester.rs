//! All that planning reads and writes of an entity.

use bevy::{ecs::query::QueryData, prelude::*};

use super::{
    order::Order,
    queue::Queue,
    request::PathRequest,
    state::{Effects, OrderEvent, Removal},
    status::NavStatus,
};
use crate::{
    agent::{NavAgent, Step},
    map::NavProfile,
    search::NavPath,
};

/// An entity with a request.
#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Requester {
    pub entity: Entity,
    pub request: &'static PathRequest,
    pub order: &'static mut Order,
    pub path: Option<&'static mut NavPath>,
    pub is_agent: Has<NavAgent>,
    pub step: Option<&'static Step>,
    status: &'static mut NavStatus,
    own_profile: Option<&'static NavProfile>,
}

pub(crate) type Orders<'w, 's> = Query<'w, 's, Requester>;

impl RequesterItem<'_, '_> {
    pub(super) fn profile(&self) -> Option<&NavProfile> {
        PathRequest::effective_profile(Some(self.request), self.own_profile)
    }

    #[inline(always)]
    pub(super) fn handle(&mut self, event: OrderEvent, queue: &mut Queue) -> Effects {
        self.order.handle(event, (self.entity, &mut self.status), queue)
    }
}

/// Hands events that were gathered from a query to their orders. How entities are stored must not
/// decide who is first in the queue, or a rollback would not replay exactly.
pub(super) fn handle_all(
    mut events: Vec<(Entity, OrderEvent)>,
    orders: &mut Orders,
    queue: &mut Queue,
) -> Vec<(Entity, Removal)> {
    events.sort_unstable_by_key(|event| event.0.index_u32());
    let removals = events.into_iter().filter_map(|(entity, event)| {
        Some((entity, orders.get_mut(entity).ok()?.handle(event, queue).removal?))
    });
    removals.collect()
}
