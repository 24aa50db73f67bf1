//! Finds the standing orders and the agents that an edit affects.

use bevy::prelude::*;

use super::{
    NavStatus, Order, Queue, Reason,
    asker::{AskerItem, Orders},
    edits::Edits,
};
use crate::{
    NavAgent, NavGrid, NavPath,
    grid::{Bounds, Graph, Stamp},
    tables::View,
};

/// The moment of each view at the last watch.
#[derive(Resource, Default)]
pub(crate) struct Seen(Vec<Stamp>);

pub(crate) fn watch_edits(
    (grid, mut seen, mut queue): (Res<NavGrid>, ResMut<Seen>, ResMut<Queue>),
    mut orders: Orders,
    mut idle: Query<&mut NavAgent, Without<Order>>,
) {
    let now = || grid.views.iter().map(|view| view.journal.now());
    if !core::mem::take(&mut queue.unchecked) && now().eq(seen.0.iter().copied()) {
        return;
    }
    let edited: Vec<(&View, Edits)> = (grid.views.iter())
        .filter_map(|view| {
            Some((view, seen.0.iter().find_map(|&stamp| Edits::since(view, stamp))?))
        })
        .collect();
    // An agent with no path must still walk out if it has been built over.
    let overhauled = edited.len() < seen.0.len().max(1);
    let wake_if_near = |agent: &mut NavAgent| {
        let is_near = |(view, edits): &(&View, Edits)| {
            edits.are_under(grid.layout(), agent.last_point(), view.graph.size)
        };
        if overhauled || edited.iter().any(is_near) {
            agent.wake();
        }
    };
    for mut agent in &mut idle {
        wake_if_near(agent.bypass_change_detection());
    }
    for mut asker in &mut orders {
        if let (None, Some(agent)) = (&asker.path, &mut asker.agent) {
            wake_if_near(agent.bypass_change_detection());
        }
        if !asker.order.standing {
            continue;
        }
        let stamp = asker.order.stamp;
        if let Some((view, edits)) =
            edited.iter().find(|(view, _)| view.journal.now().same_nodes(stamp))
        {
            review(&mut asker, view, edits, &mut queue);
        } else if let Ok(view) = grid.view_of(asker.profile())
            && view.journal.now() != stamp
        {
            review(&mut asker, view, &Edits::anywhere(view), &mut queue);
        }
    }
    seen.0 = now().collect();
}

fn review(asker: &mut AskerItem, view: &View, edits: &Edits, queue: &mut Queue) {
    asker.order.stamp = view.journal.now();
    let (entity, order) = (asker.entity, &mut *asker.order);
    let Some(path) = &asker.path else {
        // A way that opens may end a failure, or let a chaser that stopped short go on.
        let fell_short = match *asker.status {
            NavStatus::Failed(_) => true,
            NavStatus::Arrived => order.fell_short && !order.crowded_out,
            NavStatus::Pending | NavStatus::Ready => false,
        };
        if fell_short && edits.has_eased() {
            queue.defer(entity, order, Reason::Hopeful);
        }
        return;
    };
    if order.bounds.iter().any(|&part| edits.touch(part))
        && !holds(&view.graph, path, |leg| edits.touch(leg))
    {
        queue.push(entity, order, Reason::Needed);
        asker.wake();
    } else if !order.handed && edits.may_shorten(view, path, order) {
        queue.defer(entity, order, Reason::Hopeful);
    }
}

/// Whether the legs ahead that `suspect` picks out can still be walked at the cost that the path
/// states.
pub(super) fn holds(graph: &Graph, path: &NavPath, suspect: impl Fn(Bounds) -> bool) -> bool {
    let mut legs = path.turns[path.passed().saturating_sub(1)..].windows(2);
    (path.tiling, path.size) == (graph.tiling, graph.size)
        && graph.open_node(path.last().site).is_some()
        && legs.all(|leg| {
            !suspect(Bounds::around([leg[0].site.point(), leg[1].site.point()]))
                || graph
                    .leg_cost(leg[0].site, leg[1].site, leg[1].link, path.radius)
                    .is_some_and(|cost| leg[0].cost + cost == leg[1].cost)
        })
}
