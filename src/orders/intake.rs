//! Takes in new, repeated and withdrawn requests.

use bevy::{ecs::entity::EntityIndexMap, prelude::*};

use super::{
    order::{Order, OrderKind},
    queue::Queue,
    request::PathRequest,
    requester::{Orders, Requester, RequesterItem},
    state::OrderEvent,
    status::NavStatus,
};
use crate::{
    grid::NavGrid,
    map::NavProfile,
    search::NavPath,
    spaces::{Grids, Positions, Toggled},
    tilemap::{Motion, TilemapCache},
};

#[derive(Resource, Clone, Default)]
pub(crate) struct Inbox {
    /// The request that is being replaced.
    discarded: Option<(Entity, PathRequest)>,
    /// The profile that is being replaced.
    old_profile: Option<(Entity, NavProfile)>,
    /// Agents that the game has given a path, and whether a new request came after it.
    pub(super) handed: EntityIndexMap<bool>,
    /// Whether the paths being inserted are the plugin's own.
    pub(super) delivering: bool,
}

impl Inbox {
    /// Whether the game has given an agent a path that is yet to be adopted.
    pub(crate) fn has_path_for(&self, agent: Entity) -> bool {
        self.handed.contains_key(&agent)
    }
}

pub(super) fn note_discard(
    discard: On<Discard, PathRequest>,
    requests: Query<&PathRequest>,
    mut inbox: ResMut<Inbox>,
) {
    inbox.discarded =
        requests.get(discard.entity).ok().map(|request| (discard.entity, request.clone()));
}

pub(super) fn take_request(
    insert: On<Insert, PathRequest>,
    mut orders: Orders,
    (grids, cache, positions): (Grids, Res<TilemapCache>, Positions),
    (mut inbox, mut queue): (ResMut<Inbox>, ResMut<Queue>),
    mut commands: Commands,
) {
    let entity = insert.entity;
    let Ok(mut requester) = orders.get_mut(entity) else { return };
    let space = positions.level(entity).space;
    let (grid, motion) = (grids.get(space), cache.motion(space));
    let old = inbox.discarded.take().filter(|old| old.0 == entity);
    if old.is_some_and(|(_, old)| requester.repeats(old, grid, motion)) {
        // Nothing that its agent goes by has changed.
        let order = requester.order.bypass_change_detection();
        (order.repeated_at, order.motion) = (Some(queue.tick), motion.clone());
        if order.kind == OrderKind::Once {
            requester.handle(OrderEvent::AskedAgain, &mut queue);
        }
        return;
    }
    requester.order.renew(space, motion.clone());
    let effects = requester.handle(OrderEvent::Inserted, &mut queue);
    inbox.handed.entry(entity).and_modify(|is_redirected| *is_redirected = true);
    if let Some(removal) = effects.removal.filter(|_| requester.path.is_some()) {
        commands.queue(move |world: &mut World| {
            // A path that came with the request is judged when it is adopted.
            if !world.resource::<Inbox>().has_path_for(entity)
                && let Ok(mut entity) = world.get_entity_mut(entity)
            {
                removal.apply(&mut entity);
            }
        });
    }
}

impl RequesterItem<'_, '_> {
    /// Whether its request asks for the same as `old`. Two points are the same if they mean one cell.
    fn repeats(&self, old: PathRequest, grid: Option<&NavGrid>, now: &Motion) -> bool {
        let Some(layout) = grid.filter(|grid| !grid.is_empty()).map(NavGrid::layout) else {
            return *self.request == old;
        };
        let body = UVec2::splat(self.profile().map_or(1, NavProfile::get_size).into());
        let floor = self.order.inputs.start.floor;
        let cell_of = |point, when: &Motion| {
            let middle = now.carry(point, when, floor, layout.frame(floor));
            layout.corner_of(middle, floor, self.request.footprint.unwrap_or(body))
        };
        self.request.repeats(old, |old, new| cell_of(old, &self.order.motion) == cell_of(new, now))
    }
}

/// Queues the requests that were there before the plugin.
pub(super) fn take_existing(world: &mut World) {
    world.resource_scope(|world, mut queue: Mut<Queue>| {
        for mut requester in world.query::<Requester>().iter_mut(world) {
            requester.handle(OrderEvent::Inserted, &mut queue);
        }
    });
}

pub(super) fn cancel(
    removal: On<Remove, PathRequest>,
    mut inbox: ResMut<Inbox>,
    mut commands: Commands,
) {
    inbox.discarded = None;
    inbox.handed.swap_remove(&removal.entity);
    commands.entity(removal.entity).queue_silenced(|mut entity: EntityWorldMut| {
        // An agent that arrives loses its order with its request, and keeps its status.
        if entity.contains::<Order>() && !entity.contains::<PathRequest>() {
            entity.remove::<(Order, NavPath, NavStatus)>();
        }
    });
}

pub(super) fn note_old_profile(
    discard: On<Discard, NavProfile>,
    profiles: Query<&NavProfile>,
    mut inbox: ResMut<Inbox>,
) {
    inbox.old_profile = profiles.get(discard.entity).ok().map(|old| (discard.entity, old.clone()));
}

/// An equal profile is no change, or inserting one on every frame would starve a long search.
pub(super) fn take_profile(
    insert: On<Insert, NavProfile>,
    (mut orders, profiles): (Orders, Query<&NavProfile>),
    (mut inbox, mut queue): (ResMut<Inbox>, ResMut<Queue>),
) {
    let old = inbox.old_profile.take().filter(|old| old.0 == insert.entity).map(|old| old.1);
    if old.as_ref() != profiles.get(insert.entity).ok()
        && let Ok(mut requester) = orders.get_mut(insert.entity)
    {
        requester.handle(OrderEvent::UnitChanged, &mut queue);
    }
}

/// Searches again for an entity that has become another kind of unit.
pub(super) fn note_unit<E: EntityEvent, C: Component>(
    event: On<E, C>,
    mut orders: Orders,
    (mut inbox, mut queue): (ResMut<Inbox>, ResMut<Queue>),
) {
    inbox.old_profile = None;
    if let Ok(mut requester) = orders.get_mut(event.event_target()) {
        requester.handle(OrderEvent::UnitChanged, &mut queue);
    }
}

/// A disabled entity loses its place in the queue, and its path is not watched.
pub(super) fn note_enabled(toggled: On<Toggled>, mut orders: Orders, mut queue: ResMut<Queue>) {
    for &entity in &toggled.enabled {
        if let Ok(mut requester) = orders.get_mut(entity)
            && (requester.order.state().search().is_some()
                || requester.order.kind != OrderKind::Once)
        {
            requester.handle(OrderEvent::Enabled, &mut queue);
        }
    }
}
