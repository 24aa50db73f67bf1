//! All that the plugin reads and writes of an agent.

use bevy::{ecs::query::QueryData, prelude::*};

use crate::{
    agent::{Body, Journey, NavAgent, Step},
    map::NavProfile,
    orders::{Effects, NavStatus, Order, OrderEvent, PathRequest, Queue},
    search::NavPath,
};

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Mover {
    pub entity: Entity,
    pub agent: &'static mut NavAgent,
    pub step: &'static mut Step,
    pub journey: &'static mut Journey,
    pub path: Option<&'static mut NavPath>,
    pub order: Option<(&'static PathRequest, &'static mut Order, &'static mut NavStatus)>,
    pub body: Option<&'static mut Body>,
    own_profile: Option<&'static NavProfile>,
}

impl MoverItem<'_, '_> {
    pub(crate) fn profile(&self) -> Option<&NavProfile> {
        PathRequest::effective_profile(self.order.as_ref().map(|order| order.0), self.own_profile)
    }

    pub(crate) fn order(&self) -> Option<&Order> {
        self.order.as_ref().map(|order| &*order.1)
    }

    /// Makes it want no velocity.
    pub(crate) fn stand(&mut self) {
        self.journey.wanted = Vec2::ZERO;
        self.agent.reborrow().map_unchanged(|agent| &mut agent.velocity).set_if_neq(Vec2::ZERO);
    }

    /// Tells its order what has happened.
    pub(crate) fn report(&mut self, event: OrderEvent, queue: &mut Queue) -> Effects {
        let Some((_, order, status)) = &mut self.order else { return Effects::default() };
        order.handle(event, (self.entity, status), queue)
    }
}
