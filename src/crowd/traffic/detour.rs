//! The short trips that take a solid off its path.

use bevy::{platform::collections::HashSet, prelude::*};

use super::{Traffic, local::route};
use crate::{agent::Verdict, geometry::LatticePos, map::Graph};

/// The cells that a search for a way round, home or out may look at.
const LOOK_AROUND: u64 = 600;
/// The same, for a free cell at the edge of a group.
const LOOK_NEARBY: u64 = 120;

impl<'a> Traffic<'a, '_, '_> {
    /// The moves for `entity` that meet no solid that stays.
    fn unhindered(
        &self,
        entity: Entity,
        graph: &'a Graph,
    ) -> impl Fn(LatticePos, LatticePos) -> bool {
        move |from, to| {
            !self.occupancy.blockers(entity, graph, from, to).any(|other| self.stays(other))
                && self.may_stray(entity, graph, from, to)
        }
    }

    /// Sends a solid round those that stay, back onto its path, if there is a way.
    pub(super) fn go_round(&mut self, entity: Entity, graph: &'a Graph, at: LatticePos) -> bool {
        let ahead = self.way_ahead(entity, 32);
        let on_detour = self.body(entity).map_or(0, |body| body.detour.len().saturating_sub(1));
        let beyond: HashSet<LatticePos> = ahead.iter().skip(on_detour.max(1)).copied().collect();
        let rejoins = |pos: LatticePos, _| beyond.contains(&pos).then_some(0);
        let steps =
            route((self.grid, graph), at, LOOK_AROUND, self.unhindered(entity, graph), rejoins);
        steps.map(|steps| self.change(entity, |body| body.detour = steps)).is_some()
    }

    /// Sends `other`, which cannot be pushed on, out past the solid at `at` and beyond the first
    /// junction, where that one can step aside.
    pub(super) fn let_out(&mut self, entity: Entity, at: LatticePos, other: Entity) -> bool {
        let Some((graph, from)) =
            self.stance(other).filter(|_| self.is_pushable(entity) && self.is_pushable(other))
        else {
            return false;
        };
        let (edges, round) = (graph.lattice.edges(), self.occupancy.round);
        let is_junction = |pos: LatticePos| {
            graph.open_node(pos).is_some_and(|node| (graph.moves(node) & edges).count_ones() > 2)
        };
        let allows = |near: LatticePos, far: LatticePos| {
            (near != from || far == at)
                && graph.crosses_edge(near, far)
                && self.may_stray(other, graph, near, far)
        };
        let clears = |pos: LatticePos, before: LatticePos| {
            let is_free = self.occupancy.blockers(other, graph, pos, pos).next().is_none();
            (before != from && is_junction(before) && is_free).then_some(0)
        };
        let Some(steps) = route((self.grid, graph), from, LOOK_AROUND, allows, clears) else {
            return false;
        };
        let speed = self.movers.get(entity).map_or(1.0, |mover| mover.agent.speed);
        let stride = self.grid.layout().point(at, 1).distance(self.grid.layout().point(from, 1));
        self.change(other, |body| {
            (body.detour, body.yields, body.rank) = (steps, true, -(round as i64));
            (body.displaced, body.rest) = (0, 1.5 * stride / speed);
        });
        true
    }

    pub(super) fn head_home(
        &mut self,
        entity: Entity,
        graph: &'a Graph,
        at: LatticePos,
    ) -> Verdict {
        let home = self.body(entity).and_then(|body| body.home);
        let usurper =
            home.and_then(|home| self.occupancy.blockers(entity, graph, home, home).next());
        let is_lost = usurper.is_some_and(|other| {
            !self.is_pushable(other) || self.body(other).is_some_and(|other| other.home == home)
        });
        let arrives = |pos: LatticePos, _| (Some(pos) == home).then_some(0);
        let steps =
            route((self.grid, graph), at, LOOK_AROUND, self.unhindered(entity, graph), arrives)
                .or_else(|| {
                    route(
                        (self.grid, graph),
                        at,
                        8 * LOOK_AROUND,
                        |from, to| self.may_stray(entity, graph, from, to),
                        arrives,
                    )
                });
        self.change(entity, |body| match steps.filter(|_| !is_lost) {
            Some(steps) => body.detour = steps,
            None => body.home = None,
        });
        Verdict::Goes
    }

    /// Sends a solid to the best free cell around a goal that its group has filled, or settles it.
    pub(super) fn gather(&mut self, entity: Entity, graph: &'a Graph, at: LatticePos) -> Verdict {
        let spec = self
            .movers
            .get(entity)
            .ok()
            .and_then(|mover| mover.order)
            .map(|order| &order.1.inputs.spec);
        let steps = spec.and_then(|spec| {
            let miss = |pos: LatticePos, _| {
                Some(if spec.reached(graph, pos).is_some() {
                    0
                } else {
                    1 + spec.miss(graph, pos).1.abs()
                })
            };
            route((self.grid, graph), at, LOOK_NEARBY, self.unhindered(entity, graph), miss)
        });
        self.change(entity, |body| {
            body.detour = steps.unwrap_or_default();
            (body.gathers, body.settled) = (true, body.detour.is_empty());
        });
        Verdict::Goes
    }
}
