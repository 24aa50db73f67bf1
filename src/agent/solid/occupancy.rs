//! Who holds each cell.

use bevy::{platform::collections::HashMap, prelude::*};

use super::Body;
use crate::grid::{Graph, Site};

#[derive(Resource, Default)]
pub(crate) struct Occupancy {
    holders: HashMap<Site, Entity>,
    /// Counts the rounds of traffic.
    pub round: u64,
}

/// The cells that a body passes over between two sites. A diagonal brushes those beside it.
pub(crate) fn swept(graph: &Graph, from: Site, to: Site) -> impl Iterator<Item = Site> {
    [to].into_iter()
        .chain(graph.flanks(from, to).into_iter().flatten())
        .flat_map(|site| graph.footprint.iter().map(move |&by| site.offset(by)))
}

impl Occupancy {
    /// The others that are in the way of a move.
    pub(crate) fn blockers(
        &self,
        entity: Entity,
        graph: &Graph,
        from: Site,
        to: Site,
    ) -> impl Iterator<Item = Entity> {
        swept(graph, from, to)
            .filter_map(|site| self.holders.get(&site).copied())
            .filter(move |&other| other != entity)
    }

    /// Gives leave for a move that nothing blocks.
    pub(crate) fn claim(
        &mut self,
        entity: Entity,
        body: &mut Body,
        graph: &Graph,
        from: Site,
        to: Site,
    ) {
        for site in swept(graph, from, to) {
            if self.holders.try_insert(site, entity).is_ok() {
                body.held.push(site);
            }
        }
        body.to = Some(to);
    }

    pub(super) fn release(&mut self, body: &mut Body) {
        for site in body.held.drain(..) {
            self.holders.remove(&site);
        }
        (body.at, body.to) = (None, None);
    }

    /// Makes it hold `site` and nothing else.
    pub(crate) fn stand(&mut self, entity: Entity, body: &mut Body, graph: &Graph, site: Site) {
        self.release(body);
        self.claim(entity, body, graph, site, site);
        (body.at, body.to, body.size) = (Some(site), None, graph.size);
    }
}
