//! All that planning reads and writes of an entity.

use bevy::{ecs::query::QueryData, prelude::*};

use super::{NavStatus, Order, Queue, ends::Ends, order::Stage};
use crate::{NavAgent, NavPath, NavPlace, NavProfile, PathRequest};

/// An entity with a request.
#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Asker {
    pub entity: Entity,
    pub request: &'static PathRequest,
    pub order: &'static mut Order,
    pub status: &'static mut NavStatus,
    pub path: Option<&'static mut NavPath>,
    pub agent: Option<&'static mut NavAgent>,
    own_profile: Option<&'static NavProfile>,
}

pub(crate) type Orders<'w, 's> = Query<'w, 's, Asker>;

impl AskerItem<'_, '_> {
    pub(super) fn profile(&self) -> Option<&NavProfile> {
        PathRequest::unit(Some(self.request), self.own_profile)
    }

    /// Makes its agent look at its path again before it moves.
    pub(super) fn wake(&mut self) {
        if let Some(agent) = &mut self.agent {
            agent.bypass_change_detection().wake();
        }
    }

    /// Sets the status, and with it what is watched from now on.
    pub(super) fn set_status(&mut self, status: NavStatus, ends: &Ends, queue: &mut Queue) {
        self.status.set_if_neq(status);
        let (request, order) = (self.request, &mut *self.order);
        order.stage = Stage::Answered;
        order.standing = self.agent.is_some() || request.keep_updated;
        if order.standing {
            let is_loose = |place: &NavPlace| matches!(place, NavPlace::Entity(_));
            let start_may_move = status != NavStatus::Ready
                || (self.agent.is_none() && request.start.as_ref().is_none_or(is_loose));
            order.chases = ends.is_chase(request);
            order.follows = start_may_move || request.goals.iter().any(is_loose);
            queue.followers |= order.follows;
        }
    }
}
