//! Finds cells for the solids that are new, built over, or were moved by the game.

use core::cell::Cell;

use bevy::{ecs::query::QueryData, platform::collections::HashSet, prelude::*};

use super::{Body, NavSolid, Occupancy};
use crate::{
    NavAgent, NavGrid, NavProfile, PathRequest,
    agent::{footing::WAY_OUT, traffic::route},
    grid::{Graph, Layout, Site},
    plan::{Order, Queue},
    query::nearest_open,
    sync::Positions,
};

/// How many cells a solid that is put on a held one looks at for a free one.
const ROOM: u64 = 4096;
/// How many all of them look at in one frame. The others wait where they are.
const ROOM_IN_A_FRAME: u64 = 8 * ROOM;
/// In ticks.
const LOOK_AGAIN: u64 = 32;

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Solid {
    entity: Entity,
    kind: &'static NavSolid,
    body: &'static mut Body,
    agent: Option<&'static mut NavAgent>,
    order: Option<(&'static PathRequest, &'static Order)>,
    own_profile: Option<&'static NavProfile>,
}

/// One frame's searches for free cells.
#[derive(Default)]
struct Scouting {
    cells: Cell<u64>,
    /// The sites near which there is none, each with the address of the graph that says so.
    full: HashSet<(Site, usize)>,
}

pub(crate) fn track(
    (grid, queue, positions): (Res<NavGrid>, Res<Queue>, Positions),
    mut occupancy: ResMut<Occupancy>,
    mut layout: Local<Layout>,
    mut solids: Query<Solid>,
) {
    let (shifted, mut scouting) = (layout.follow(grid.layout()), Scouting::default());
    for mut solid in &mut solids {
        let profile = PathRequest::unit(solid.order.map(|order| order.0), solid.own_profile);
        let (Ok(view), Some((point, floor))) = (grid.view_of(profile), positions.get(solid.entity))
        else {
            continue;
        };
        let (graph, site) = (&view.graph, layout.site_at(point, floor, view.graph.size));
        let undisturbed = solid.agent.as_ref().is_some_and(|agent| {
            agent.stride.last.abs_diff_eq(point, 1e-3) && !agent.steers_only && !shifted
        });
        solid.body.fixed = solid.kind.fixed || solid.agent.is_none();
        if solid.is_placed(graph, site, undisturbed) {
            solid.prompt(graph, &queue);
            continue;
        }
        let (entity, body) = (solid.entity, &mut *solid.body);
        (body.home, body.errand, body.entry) = (None, Vec::new(), Vec::new());
        occupancy.release(body);
        let room = site.and_then(|site| {
            if solid.agent.is_some() {
                let offset = layout.position(point, floor, graph.size) - site.at.as_vec2();
                let is_free = |site| occupancy.blockers(entity, graph, site, site).next().is_none();
                body.entry = scouting.way_in((&grid, graph), (site, offset), is_free)?;
            }
            Some(body.entry.first().copied().unwrap_or(site))
        });
        if let Some(site) = room {
            occupancy.stand(entity, body, graph, site);
        }
        // An agent is in motion until it stands on the centre.
        body.to = body.at.filter(|_| solid.agent.is_some());
        solid.wake();
    }
}

impl Scouting {
    /// The steps to the nearest free site from `offset` off the centre of `site`, the first last.
    fn way_in(
        &mut self,
        (grid, graph): (&NavGrid, &Graph),
        (site, offset): (Site, Vec2),
        is_free: impl Fn(Site) -> bool,
    ) -> Option<Vec<Site>> {
        graph.shape.node(site)?;
        let open = nearest_open(graph, site, offset, WAY_OUT)?;
        let (mut steps, key) = (Vec::new(), (open, core::ptr::from_ref(graph).addr()));
        if !is_free(open) {
            if self.cells.get() >= ROOM_IN_A_FRAME || !self.full.insert(key) {
                return None;
            }
            let score = |room, _| {
                self.cells.update(|cells| cells + 1);
                is_free(room).then_some(0)
            };
            steps = route((grid, graph), open, ROOM, |a, b| graph.crosses_edge(a, b), score)?;
            self.full.remove(&key);
        }
        steps.extend((open != site).then_some(open));
        Some(steps)
    }
}

impl SolidItem<'_, '_> {
    fn wake(&mut self) {
        if let Some(agent) = &mut self.agent {
            agent.bypass_change_detection().wake();
        }
    }

    /// Whether the cells that it holds still suit it, now that it is on `site`. It is
    /// `undisturbed` if only the plugin has moved it.
    fn is_placed(&self, graph: &Graph, site: Option<Site>, undisturbed: bool) -> bool {
        let body = &self.body;
        let Some(at) = body.at.filter(|_| body.size == graph.size) else { return false };
        if self.agent.is_none() {
            return site == Some(at) && body.held.len() == graph.footprint.len();
        }
        let is_open = |site: &Site| graph.open_node(*site).is_some();
        // On its way in it may cross a wall only to get out of one.
        let may_go_on = (site.filter(is_open).zip(body.entry.last()))
            .is_none_or(|(site, &step)| site == step || graph.crosses_edge(site, step));
        (undisturbed || site.is_some_and(|site| body.held.contains(&site)))
            && is_open(&at)
            && body.entry.iter().all(is_open)
            && may_go_on
    }

    /// Wakes it for what nothing else would.
    fn prompt(&mut self, graph: &Graph, queue: &Queue) {
        let body = &mut self.body;
        // Its step need not be on its path, so nothing else sees that it has been blocked.
        let is_cut = body.at.zip(body.to).is_some_and(|(at, to)| at != to && !graph.allows(at, to));
        // A chaser that found no room by its target looks again now and then.
        let looks = body.arrived
            && self
                .order
                .is_some_and(|(_, order)| order.crowded_out && queue.is_turn_of(order, LOOK_AGAIN));
        if looks {
            (body.gathers, body.settled) = (true, false);
        }
        if is_cut || looks {
            self.wake();
        }
    }
}
