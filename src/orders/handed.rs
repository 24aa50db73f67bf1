//! Takes in the paths that the game hands to agents.

use bevy::{ecs::system::NonSendMarker, prelude::*};

use super::{
    answer::quarter_bounds, endpoints::Endpoints, intake::Inbox, order::SearchInputs, queue::Queue,
    request::PathRequest, requester::Orders, state::OrderEvent, status::NavStatus,
};
use crate::{agent::NavAgent, search::NavPath, spaces::Grids};

pub(super) fn note_path(
    insert: On<Insert, NavPath>,
    agents: Query<(), With<NavAgent>>,
    mut inbox: ResMut<Inbox>,
) {
    if !inbox.delivering && agents.contains(insert.entity) {
        inbox.handed.insert(insert.entity, false);
    }
}

/// Makes each handed path an order for its end, so that it is mended if it is cut.
pub(crate) fn adopt_paths(inbox: Res<Inbox>, mut commands: Commands, _: NonSendMarker) {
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
        world.run_system_cached(settle).ok();
    });
}

fn settle(
    (mut inbox, mut queue): (ResMut<Inbox>, ResMut<Queue>),
    mut orders: Orders,
    (grids, endpoints): (Grids, Endpoints),
    mut commands: Commands,
) {
    for (entity, is_redirected) in core::mem::take(&mut inbox.handed) {
        let Ok(mut requester) = orders.get_mut(entity) else { continue };
        requester.enter_space(endpoints.positions.level(entity).space, &endpoints);
        let Some((grid, path)) = grids.get(requester.order.space).zip(requester.path.as_ref())
        else {
            continue;
        };
        let Ok(map) = grid.map_for(requester.profile()) else { continue };
        let Ok((start, spec)) = endpoints.of(grid, map, &requester) else { continue };
        let leads_there = (path.partial && requester.request.options.closest)
            || spec.reached(&map.graph, path.last().pos).is_some();
        if is_redirected && !leads_there {
            commands.entity(entity).try_remove::<NavPath>();
            continue;
        }
        // With no version, the whole path is checked before the agent moves.
        requester.order.inputs =
            SearchInputs { start, spec, bounds: quarter_bounds(path), ..default() };
        (requester.order.floor, requester.order.kind) =
            (Some(start.floor), endpoints.kind(&requester));
        requester.handle(OrderEvent::PathHanded, &mut queue);
        queue.has_unchecked = true;
    }
}
