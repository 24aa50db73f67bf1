//! Who holds each cell.

use std::collections::BTreeMap;

use bevy::{platform::collections::HashMap, prelude::*};

use crate::{
    agent::Body,
    geometry::LatticePos,
    map::Graph,
    spaces::{Grids, SpaceId},
};

#[derive(Resource, Clone, Default)]
pub(crate) struct Occupancies(BTreeMap<SpaceId, Occupancy>);

impl Occupancies {
    pub(crate) fn of(&mut self, space: SpaceId) -> &mut Occupancy {
        self.0.entry(space).or_default()
    }

    pub(super) fn release(&mut self, body: &mut Body) {
        self.of(body.space).release(body);
    }

    /// Frees the cells of solids that are gone.
    pub(crate) fn retain(&mut self, exists: impl Fn(Entity) -> bool) {
        for occupancy in self.0.values_mut() {
            occupancy.holders.retain(|_, holder| exists(*holder));
        }
    }

    pub(super) fn forget_spaces(&mut self, grids: &Grids) {
        self.0.retain(|&space, _| grids.get(space).is_some());
    }
}

#[derive(Clone, Default)]
pub(crate) struct Occupancy {
    holders: HashMap<LatticePos, Entity>,
    /// Counts the rounds of traffic.
    pub round: u64,
}

/// The cells that a body passes over between two positions. A diagonal brushes those beside it.
pub(crate) fn swept(
    graph: &Graph,
    from: LatticePos,
    to: LatticePos,
) -> impl Iterator<Item = LatticePos> {
    [to].into_iter()
        .chain(graph.flanks(from, to).into_iter().flatten())
        .flat_map(|pos| graph.footprint.iter().map(move |&by| pos.offset(by)))
}

impl Occupancy {
    /// The others that are in the way of a move.
    pub(crate) fn blockers(
        &self,
        entity: Entity,
        graph: &Graph,
        from: LatticePos,
        to: LatticePos,
    ) -> impl Iterator<Item = Entity> {
        swept(graph, from, to)
            .filter_map(|pos| self.holders.get(&pos).copied())
            .filter(move |&other| other != entity)
    }

    /// Gives permission for a move that nothing blocks.
    pub(crate) fn claim(
        &mut self,
        entity: Entity,
        body: &mut Body,
        graph: &Graph,
        from: LatticePos,
        to: LatticePos,
    ) {
        for pos in swept(graph, from, to) {
            if self.holders.try_insert(pos, entity).is_ok() {
                body.held.push(pos);
            }
        }
        body.to = Some(to);
    }

    pub(super) fn release(&mut self, body: &mut Body) {
        for pos in body.held.drain(..) {
            self.holders.remove(&pos);
        }
        (body.at, body.to) = (None, None);
    }

    /// Makes it hold `pos` and nothing else.
    pub(crate) fn stand(
        &mut self,
        entity: Entity,
        body: &mut Body,
        graph: &Graph,
        pos: LatticePos,
    ) {
        self.release(body);
        self.claim(entity, body, graph, pos, pos);
        (body.at, body.to, body.size) = (Some(pos), None, graph.size);
    }
}
