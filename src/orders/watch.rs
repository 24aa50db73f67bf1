//! Finds the orders that an edit affects.

use bevy::prelude::*;

use super::{
    edits::{Edits, Seen, SpaceEdits},
    order::OrderKind,
    queue::Queue,
    requester::{Orders, RequesterItem, handle_all},
    state::{Ending, OrderEvent, OrderState, Trip},
};
use crate::{
    geometry::Bounds,
    map::Graph,
    search::{NavPath, ProfileMap, Reach},
    spaces::Grids,
};

#[derive(Resource, Clone, Default)]
pub(crate) struct SeenByOrders(Seen);

pub(crate) fn watch_edits(
    (grids, mut seen, mut queue): (Grids, ResMut<SeenByOrders>, ResMut<Queue>),
    mut orders: Orders,
) {
    let edited = seen.0.look(&grids, core::mem::take(&mut queue.has_unchecked));
    if edited.is_empty() {
        return;
    }
    let mut events = Vec::new();
    for mut requester in orders.iter_mut().filter(|it| it.order.kind != OrderKind::Once) {
        let Some(SpaceEdits { grid, maps, .. }) = edited.get(&requester.order.space) else {
            continue;
        };
        let version = requester.order.inputs.version;
        let (map, event) = match maps.iter().find(|(map, _)| map.journal.now().same_graph(version))
        {
            Some((map, edits)) => (*map, review(&requester, map, edits)),
            None => match grid.map_for(requester.profile()) {
                Ok(map) if map.journal.now() != version => {
                    (map, review(&requester, map, &Edits::anywhere(map)))
                }
                _ => continue,
            },
        };
        requester.order.bypass_change_detection().inputs.version = map.journal.now();
        events.extend(event.map(|event| (requester.entity, event)));
    }
    handle_all(events, &mut orders, &mut queue);
    seen.0.catch_up(&grids);
}

/// What `edits` mean to an order, if anything.
fn review(requester: &RequesterItem, map: &ProfileMap, edits: &Edits) -> Option<OrderEvent> {
    let (graph, state, inputs) = (&map.graph, requester.order.state(), &requester.order.inputs);
    let Some(path) = &requester.path else {
        // A way that opens may end a failure, or let a chaser that stopped short go on.
        let fell_short =
            matches!(state, OrderState::Failed { .. }) || state.ending() == Some(Ending::Closest);
        return (fell_short && edits.has_cheaper()).then_some(OrderEvent::WayOpened);
    };
    // A wall beside the last cell can put a goal that is next to it out of reach.
    let ends_well = || {
        path.partial
            || inputs.spec.reach != Reach::NextTo
            || inputs.spec.reached(graph, path.last().pos).is_some()
    };
    if inputs.bounds.iter().any(|&part| edits.touch(part))
        && !(holds(graph, path, |leg| edits.touch(leg)) && ends_well())
    {
        return Some(OrderEvent::PathBlocked);
    }
    (state.trip() != Some(Trip::Handed) && edits.may_shorten(map, path, inputs))
        .then_some(OrderEvent::WayOpened)
}

/// Whether the legs ahead that `suspect` picks out can still be walked at the cost that the path
/// states.
pub(super) fn holds(graph: &Graph, path: &NavPath, suspect: impl Fn(Bounds) -> bool) -> bool {
    let mut legs = path.turns[path.passed().saturating_sub(1)..].windows(2);
    (path.tiling, path.size) == (graph.tiling, graph.size)
        && graph.open_node(path.last().pos).is_some()
        && legs.all(|leg| {
            !suspect(Bounds::around([leg[0].pos.point(), leg[1].pos.point()]))
                || graph
                    .leg_cost(leg[0].pos, leg[1].pos, leg[1].link, path.radius)
                    .is_some_and(|cost| leg[0].cost + cost == leg[1].cost)
        })
}
