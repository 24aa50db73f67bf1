//! The short trips that take a solid off its path.

use bevy::{platform::collections::HashSet, prelude::*};

use super::{Traffic, Verdict, route};
use crate::grid::{Graph, Site};

/// The cells that a search for a way round, home or out may look at.
const LOOK_AROUND: u64 = 600;
/// The same, for a free cell at the edge of a group.
const LOOK_NEARBY: u64 = 120;

impl<'a> Traffic<'a, '_, '_> {
    /// The moves for `entity` that meet no solid that stays.
    fn unhindered(&self, entity: Entity, graph: &'a Graph) -> impl Fn(Site, Site) -> bool {
        move |from, to| {
            !self.occupancy.blockers(entity, graph, from, to).any(|other| self.stays(other))
                && self.may_stray(entity, graph, from, to)
        }
    }

    /// Sends a solid round those that stay, back onto its path, if there is a way.
    pub(super) fn go_round(&mut self, entity: Entity, graph: &'a Graph, at: Site) -> bool {
        let ahead = self.way_ahead(entity, 32);
        let on_errand = self.body(entity).map_or(0, |body| body.errand.len().saturating_sub(1));
        let beyond: HashSet<Site> = ahead.iter().skip(on_errand.max(1)).copied().collect();
        let rejoins = |site: Site, _| beyond.contains(&site).then_some(0);
        let steps =
            route((self.grid, graph), at, LOOK_AROUND, self.unhindered(entity, graph), rejoins);
        steps.map(|steps| self.change(entity, |body| body.errand = steps)).is_some()
    }

    /// Sends `other`, which cannot be pushed on, out past the solid at `at` and beyond the first
    /// junction, where that one can step aside.
    pub(super) fn let_out(&mut self, entity: Entity, at: Site, other: Entity) -> bool {
        let Some((graph, from)) =
            self.stance(other).filter(|_| self.is_pushable(entity) && self.is_pushable(other))
        else {
            return false;
        };
        let (edges, round) = (graph.lattice.edges(), self.occupancy.round);
        let is_junction = |site: Site| {
            graph
                .open_node(site)
                .is_some_and(|node| (graph.moves[node as usize] & edges).count_ones() > 2)
        };
        let allows = |near: Site, far: Site| {
            (near != from || far == at)
                && graph.crosses_edge(near, far)
                && self.may_stray(other, graph, near, far)
        };
        let clears = |site: Site, before: Site| {
            let is_free = self.occupancy.blockers(other, graph, site, site).next().is_none();
            (before != from && is_junction(before) && is_free).then_some(0)
        };
        let Some(steps) = route((self.grid, graph), from, LOOK_AROUND, allows, clears) else {
            return false;
        };
        let speed = self.movers.get(entity).map_or(1.0, |mover| mover.agent.speed);
        let stride = self.grid.layout().point(at, 1).distance(self.grid.layout().point(from, 1));
        self.change(other, |body| {
            (body.errand, body.yields, body.rank) = (steps, true, -(round as i64));
            (body.displaced, body.rest) = (0, 1.5 * stride / speed);
        });
        true
    }

    pub(super) fn head_home(&mut self, entity: Entity, graph: &'a Graph, at: Site) -> Verdict {
        let home = self.body(entity).and_then(|body| body.home);
        let usurper =
            home.and_then(|home| self.occupancy.blockers(entity, graph, home, home).next());
        let is_lost = usurper.is_some_and(|other| {
            !self.is_pushable(other) || self.body(other).is_some_and(|other| other.home == home)
        });
        let arrives = |site: Site, _| (Some(site) == home).then_some(0);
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
            Some(steps) => body.errand = steps,
            None => body.home = None,
        });
        Verdict::Goes
    }

    /// Sends a solid to the best free cell around a goal that its group has filled, or settles it.
    pub(super) fn gather(&mut self, entity: Entity, graph: &'a Graph, at: Site) -> Verdict {
        let aim =
            self.movers.get(entity).ok().and_then(|mover| mover.order).map(|order| &order.1.aim);
        let steps = aim.and_then(|aim| {
            let miss = |site: Site, _| {
                Some(if aim.reached(graph, site).is_some() {
                    0
                } else {
                    1 + aim.miss(graph, site).1.abs()
                })
            };
            route((self.grid, graph), at, LOOK_NEARBY, self.unhindered(entity, graph), miss)
        });
        self.change(entity, |body| {
            body.errand = steps.unwrap_or_default();
            (body.gathers, body.settled) = (true, body.errand.is_empty());
        });
        Verdict::Goes
    }
}
