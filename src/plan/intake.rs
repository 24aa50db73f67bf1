//! Takes in new, repeated and withdrawn requests, and paths that the game hands to agents.

use bevy::{ecs::entity::EntityIndexMap, prelude::*};

use super::{NavStatus, Order, Queue, Reason, answer, asker::Orders, ends::Ends, order::Stage};
use crate::{
    NavAgent, NavGrid, NavPath, NavProfile, PathRequest,
    disabling::Toggled,
    grid::Stamp,
    sync::{Mirror, Motion},
};

#[derive(Resource, Default)]
pub(super) struct Inbox {
    /// The request that is being replaced.
    discarded: Option<(Entity, PathRequest)>,
    /// Agents that the game has given a path, and whether a new request came after it.
    handed: EntityIndexMap<bool>,
    /// Whether the paths being inserted are the plugin's own.
    pub delivering: bool,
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
    mut orders: Query<(
        &PathRequest,
        &mut Order,
        &mut NavStatus,
        Has<NavPath>,
        Option<&NavProfile>,
    )>,
    (grid, mirror): (Res<NavGrid>, Res<Mirror>),
    (mut inbox, mut queue): (ResMut<Inbox>, ResMut<Queue>),
    mut commands: Commands,
) {
    let entity = insert.entity;
    let Ok((request, mut order, mut status, has_path, profile)) = orders.get_mut(entity) else {
        return;
    };
    let size = PathRequest::unit(Some(request), profile).map_or(1, NavProfile::width);
    let (floor, now) = (order.start.floor, mirror.motion());
    let then = core::mem::replace(&mut order.motion, now.clone());
    let cell_of = |point, when: &Motion| {
        let middle = now.carry(point, when, floor, grid.layout().frame(floor));
        grid.layout().corner_of(
            middle,
            floor,
            request.footprint.unwrap_or(UVec2::splat(size.into())),
        )
    };
    let same_cell = |old, new| {
        if grid.is_empty() { old == new } else { cell_of(old, &then) == cell_of(new, now) }
    };
    if inbox
        .discarded
        .take()
        .is_some_and(|old| old.0 == entity && request.repeats(old.1, same_cell))
    {
        order.repeated = Some(queue.tick);
        if !order.standing {
            queue.push(entity, &mut order, Reason::Repeated);
        }
        return;
    }
    // An order that is still waiting keeps its place, so that redirecting it often cannot starve it.
    let (ticket, stage) =
        (order.ticket, if order.stage == Stage::Queued { Stage::Queued } else { Stage::Answered });
    *order = Order { ticket, stage, kept: order.kept.take(), motion: now.clone(), ..default() };
    status.set_if_neq(NavStatus::Pending);
    queue.push(entity, &mut order, Reason::Needed);
    order.first_ticket = order.ticket;
    inbox.handed.entry(entity).and_modify(|is_redirected| *is_redirected = true);
    if has_path {
        commands.queue(move |world: &mut World| {
            if !world.resource::<Inbox>().handed.contains_key(&entity)
                && let Ok(mut entity) = world.get_entity_mut(entity)
            {
                entity.remove::<NavPath>();
            }
        });
    }
}

/// Queues the requests that were there before the plugin.
pub(super) fn take_existing(world: &mut World) {
    world.resource_scope(|world, mut queue: Mut<Queue>| {
        for (entity, mut order) in world.query::<(Entity, &mut Order)>().iter_mut(world) {
            queue.restart(entity, &mut order);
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

/// Searches again for an entity that has become another kind of unit.
pub(super) fn renew_on<E: EntityEvent, C: Component>(
    event: On<E, C>,
    mut orders: Query<&mut Order>,
    mut queue: ResMut<Queue>,
) {
    if let Ok(mut order) = orders.get_mut(event.event_target()) {
        queue.restart(event.event_target(), &mut order);
    }
}

/// A disabled entity loses its place in the queue, and its path is not watched.
pub(super) fn reenable(
    toggled: On<Toggled>,
    mut orders: Query<&mut Order>,
    mut queue: ResMut<Queue>,
) {
    for &entity in &toggled.enabled {
        if let Ok(mut order) = orders.get_mut(entity)
            && (core::mem::take(&mut order.stage) != Stage::Answered || order.standing)
        {
            queue.push(entity, &mut order, Reason::Needed);
        }
    }
}

pub(super) fn note_path(
    insert: On<Insert, NavPath>,
    agents: Query<(), With<NavAgent>>,
    mut inbox: ResMut<Inbox>,
) {
    if !inbox.delivering && agents.contains(insert.entity) {
        inbox.handed.insert(insert.entity, false);
    }
}

/// Makes each handed path a standing order for its end, so that it is mended if it is cut.
pub(super) fn adopt_paths(inbox: Res<Inbox>, mut commands: Commands) {
    if inbox.handed.is_empty() {
        return;
    }
    commands.queue(|world: &mut World| {
        for (entity, _) in world.resource::<Inbox>().handed.clone() {
            if let Ok(mut agent) = world.get_entity_mut(entity)
                && let Some(end) = agent.get::<NavPath>().map(NavPath::end)
                && (!agent.contains::<PathRequest>() || agent.get() != Some(&NavStatus::Pending))
            {
                let profile =
                    agent.get::<PathRequest>().and_then(|request| request.profile.clone());
                agent.insert(PathRequest { profile, ..PathRequest::to(end) });
            }
        }
        // The system is registered on first use, and has no way to fail.
        world.run_system_cached(settle_handed).ok();
    });
}

fn settle_handed(
    mut inbox: ResMut<Inbox>,
    mut orders: Orders,
    (grid, ends): (Res<NavGrid>, Ends),
    mut queue: ResMut<Queue>,
    mut commands: Commands,
) {
    for (entity, is_redirected) in core::mem::take(&mut inbox.handed) {
        let Ok(mut asker) = orders.get_mut(entity) else { continue };
        let (Ok(view), Some(path)) = (grid.view_of(asker.profile()), &asker.path) else { continue };
        let Ok((start, aim)) = ends.of(&grid, view, &asker) else { continue };
        let leads_there = (path.partial && asker.request.options.closest)
            || aim.reached(&view.graph, path.last().site).is_some();
        if is_redirected && !leads_there {
            commands.entity(entity).try_remove::<NavPath>();
            continue;
        }
        // With no stamp, the watch checks the whole path before the agent moves.
        *asker.order = Order {
            start,
            aim,
            bounds: answer::bounds(path),
            stamp: Stamp::default(),
            first_ticket: asker.order.first_ticket,
            floor: Some(start.floor),
            motion: asker.order.motion.clone(),
            standing: true,
            handed: true,
            announced: true,
            ..default()
        };
        asker.set_status(NavStatus::Ready, &ends, &mut queue);
        asker.wake();
        queue.unchecked = true;
    }
}
