//! Finds cells for the solids that are new, built over, or were moved by the game.

use core::cell::Cell;

use bevy::{ecs::query::QueryData, platform::collections::HashSet, prelude::*};

use super::occupancy::Occupancies;
use crate::{
    agent::{Body, NavAgent, NavSolid, Step},
    crowd::traffic::route,
    geometry::LatticePos,
    grid::NavGrid,
    map::{Graph, NavProfile},
    orders::{Ending, Order, PathRequest, Queue},
    search::ProfileMap,
    spaces::{Grids, Level, Positions},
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
    agent: Option<(&'static NavAgent, &'static mut Step)>,
    order: Option<(&'static PathRequest, &'static Order)>,
    own_profile: Option<&'static NavProfile>,
}

/// One frame's searches for free cells.
#[derive(Default)]
struct Scouting {
    cells: Cell<u64>,
    /// The positions near which there is none, each with the address of the graph that says so.
    full: HashSet<(LatticePos, usize)>,
}

pub(crate) fn place_solids(
    (grids, queue, positions): (Grids, Res<Queue>, Positions),
    mut occupancies: ResMut<Occupancies>,
    mut solids: Query<Solid>,
) {
    occupancies.forget_spaces(&grids);
    let mut misplaced = Vec::new();
    for mut solid in &mut solids {
        solid.body.fixed = solid.kind.is_fixed() || solid.agent.is_none();
        let Some(stance) = solid.stance(&grids, &positions) else { continue };
        if solid.is_placed(&stance) {
            solid.prompt(&stance.map.graph, &queue);
        } else {
            misplaced.push((solid.entity, stance));
        }
    }
    // Who gets a cell must not depend on how entities are stored.
    misplaced.sort_unstable_by_key(|solid| solid.0.index_u32());
    let mut scouting = Scouting::default();
    for (entity, stance) in misplaced {
        let Ok(mut solid) = solids.get_mut(entity) else { continue };
        let (body, graph) = (&mut *solid.body, &stance.map.graph);
        occupancies.release(body);
        (body.home, body.detour, body.entry) = (None, Vec::new(), Vec::new());
        body.space = stance.level.space;
        let occupancy = occupancies.of(body.space);
        let room = stance.pos.and_then(|pos| {
            if solid.agent.is_some() {
                let is_free = |pos| occupancy.blockers(entity, graph, pos, pos).next().is_none();
                body.entry = scouting.way_in(&stance, pos, is_free)?;
            }
            Some(body.entry.first().copied().unwrap_or(pos))
        });
        if let Some(pos) = room {
            occupancy.stand(entity, body, graph, pos);
        }
        // An agent is in motion until it stands on the centre.
        body.to = body.at.filter(|_| solid.agent.is_some());
        solid.force_resteer();
    }
}

/// Where a solid is.
struct Stance<'a> {
    grid: &'a NavGrid,
    map: &'a ProfileMap,
    level: Level,
    point: Vec2,
    pos: Option<LatticePos>,
}

impl Scouting {
    /// The steps to the nearest free position from `pos`, the first last.
    fn way_in(
        &mut self,
        &Stance { grid, map, level, point, .. }: &Stance,
        pos: LatticePos,
        is_free: impl Fn(LatticePos) -> bool,
    ) -> Option<Vec<LatticePos>> {
        let graph = &map.graph;
        let offset = grid.layout().position(point, level.floor, graph.size) - pos.at.as_vec2();
        let way_out = if graph.open_node(pos).is_some() {
            Vec::new()
        } else {
            grid.way_out(map, pos, offset)?
        };
        let open = way_out.first().copied().unwrap_or(pos);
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
        steps.extend(way_out);
        Some(steps)
    }
}

impl SolidItem<'_, '_> {
    #[inline]
    fn stance<'a>(&self, grids: &'a Grids, positions: &Positions) -> Option<Stance<'a>> {
        let (point, level) = positions.locate(self.entity)?;
        let profile =
            PathRequest::effective_profile(self.order.map(|order| order.0), self.own_profile);
        let grid = grids.get(level.space)?;
        let map = grid.map_for(profile).ok()?;
        let pos = grid.layout().pos_at(point, level.floor, map.graph.size);
        Some(Stance { grid, map, level, point, pos })
    }

    fn force_resteer(&mut self) {
        if let Some((_, step)) = &mut self.agent {
            step.force_resteer();
        }
    }

    /// Whether the cells that it holds still suit it.
    fn is_placed(&self, &Stance { map, level, point, pos, .. }: &Stance) -> bool {
        let (body, graph) = (&self.body, &map.graph);
        let fits = |at: &LatticePos| {
            (body.size, body.space) == (graph.size, level.space)
                && (at.floor == level.floor || body.to.is_some_and(|to| to.floor == level.floor))
        };
        let Some(at) = body.at.filter(fits) else { return false };
        let undisturbed = self
            .agent
            .as_ref()
            .is_some_and(|(agent, step)| step.last.abs_diff_eq(point, 1e-3) && !agent.steers_only);
        if self.agent.is_none() {
            return pos == Some(at) && body.held.len() == graph.footprint.len();
        }
        let is_open = |pos: &LatticePos| graph.open_node(*pos).is_some();
        let is_in_wall = || pos.is_some_and(|pos| !is_open(&pos));
        // On its way in it may cross a wall only to get out of one.
        let may_go_on = (pos.zip(body.entry.last()).filter(|(pos, _)| is_open(pos)))
            .is_none_or(|(pos, &step)| pos == step || graph.crosses_edge(pos, step));
        (undisturbed || pos.is_some_and(|pos| body.held.contains(&pos)))
            && is_open(&at)
            && body
                .entry
                .iter()
                .rev()
                .skip_while(|step| is_in_wall() && !is_open(step))
                .all(is_open)
            && may_go_on
    }

    /// Makes it decide on its step again for what its order cannot see.
    fn prompt(&mut self, graph: &Graph, queue: &Queue) {
        let body = &mut self.body;
        // Its step need not be on its path, so nothing else sees that it has been blocked.
        let is_cut = body.at.zip(body.to).is_some_and(|(at, to)| at != to && !graph.allows(at, to));
        // A chaser that found no room by its target looks again now and then.
        let looks = body.arrived
            && self.order.is_some_and(|(_, order)| {
                order.state().ending() == Some(Ending::CrowdedOut)
                    && order.is_due(queue, LOOK_AGAIN)
            });
        if looks {
            (body.gathers, body.settled) = (true, false);
        }
        if is_cut || looks {
            self.force_resteer();
        }
    }
}
