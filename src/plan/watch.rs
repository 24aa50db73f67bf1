//! Finds the standing orders and the agents that an edit affects.

use bevy::prelude::*;

use super::{
    NavStatus, Order, Queue, Reason,
    asker::{AskerItem, Orders},
};
use crate::{
    NavAgent, NavGrid, NavPath,
    grid::{Bounds, Graph, Layout, Site, Stamp},
    tables::View,
};

/// Edits are gathered into at most this many boxes.
const MOST_BOXES: usize = 24;

/// The moment of each view at the last watch.
#[derive(Resource, Default)]
pub(crate) struct Seen(Vec<Stamp>);

/// Where one view has changed.
struct Edits {
    changed: Vec<Bounds>,
    eased: Vec<Bounds>,
}

impl Edits {
    fn since(view: &View, stamp: Stamp) -> Option<Self> {
        let changes = view.journal.since(stamp)?;
        let at = |node: u32| view.graph.shape.site(node).point();
        Some(Self {
            eased: boxes(
                changes.clone().filter(|change| change.eased).map(|change| at(change.node)),
            ),
            changed: boxes(changes.map(|change| at(change.node))),
        })
    }

    fn anywhere(view: &View) -> Self {
        Self { changed: vec![Bounds::ALL], eased: vec![view.graph.shape.bounds] }
    }

    /// Whether a body of `size` at `point`, on some floor, stands where there was a change.
    fn are_under(&self, layout: &Layout, point: Vec2, size: u8) -> bool {
        self.changed.iter().any(|edit| {
            let at = layout.position(point, edit.min.z, size);
            edit.min.z != edit.max.z
                || at.clamp(edit.min.truncate().as_vec2(), edit.max.truncate().as_vec2()) == at
        })
    }

    fn touch(&self, bounds: Bounds) -> bool {
        self.changed.iter().any(|edit| !edit.intersection(bounds).is_empty())
    }
}

/// A few boxes that hold `points` and their neighbours, each as tight as that allows.
fn boxes(points: impl Iterator<Item = IVec3>) -> Vec<Bounds> {
    let margin = IVec3::new(1, 1, 0);
    let mut boxes: Vec<Bounds> =
        points.map(|at| Bounds { min: at - margin, max: at + margin }).collect();
    for shift in 3..30 {
        let block =
            |edit: &Bounds| (edit.min.z >> (shift / 8), edit.min.y >> shift, edit.min.x >> shift);
        boxes.sort_unstable_by_key(block);
        let groups = boxes.chunk_by(|a, b| block(a) == block(b));
        boxes =
            groups.map(|group| group.iter().copied().fold(Bounds::EMPTY, Bounds::union)).collect();
        if boxes.len() <= MOST_BOXES {
            break;
        }
    }
    boxes
}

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
        if fell_short && !edits.eased.is_empty() {
            queue.defer(entity, order, Reason::Hopeful);
        }
        return;
    };
    if edits.touch(order.bounds) && !holds(&view.graph, path, |leg| edits.touch(leg)) {
        queue.push(entity, order, Reason::Needed);
        asker.wake();
    } else if !order.handed
        && edits.eased.iter().any(|&edit| may_shorten(&view.graph, path, order, edit))
    {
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

/// Whether a way through `edit` could be cheaper than what is left of `path`.
fn may_shorten(graph: &Graph, path: &NavPath, order: &Order, edit: Bounds) -> bool {
    let distance = |at: IVec3| {
        let gap = (edit.min - at).max(at - edit.max).max(IVec3::ZERO).truncate();
        // Along a hex lattice's short diagonal, which is the least that any signs could make it.
        graph.lattice.distance(gap * IVec2::new(1, -1)) * u64::from(graph.cheapest)
    };
    let onward = match order.aim.only_cell() {
        Some(goal) if graph.size == 1 => distance(goal.point()),
        _ => 0,
    };
    let is_shorter = |from: Site, cost: u64| distance(from.point()) + onward < cost;
    // The order alone rules out most edits, with no look at the path's turns.
    path.partial
        || !graph.links.is_empty()
        || (is_shorter(order.start, order.cost) && {
            let from = &path.turns[path.passed().saturating_sub(1)];
            is_shorter(from.site, path.last().cost - from.cost)
        })
}
