//! Entities that hold their cells.

use core::hash::BuildHasher;

use bevy::{
    platform::{collections::HashMap, hash::FixedState},
    prelude::*,
};
use smallvec::SmallVec;

use super::{
    NavAgent,
    footing::WAY_OUT,
    traffic::{Verdict, neighbours, route},
};
use crate::{
    NavGrid, NavProfile, PathRequest,
    grid::{Graph, Lattice, Layout, Site},
    plan::Order,
    query::nearest_open,
    sync::Positions,
};

/// How many cells a solid that is put on a held one looks at for a free one.
const ROOM: u64 = 4096;
/// In ticks.
const LOOK_AGAIN: u64 = 32;

/// Makes an entity hold its cells, so that no two solids overlap or pass through each other.
///
/// Solid agents go from cell centre to cell centre. They queue, walk round or push aside those
/// that are idle, and back out of dead ends. A group sent to one cell settles around it, and
/// chasers surround their target. One that has been stuck for five seconds reports
/// [`PathError::Crowded`](crate::PathError::Crowded), and keeps trying.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilenav::prelude::*;
/// fn spawn(mut commands: Commands) {
///     let player = commands.spawn(NavSolid::FIXED).id();
///     commands.spawn((NavAgent::new(60.0), NavSolid::default(), PathRequest::to(player)));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[require(Transform, Body)]
#[reflect(Component, Default)]
#[type_path = "bevy_tilenav"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NavSolid {
    fixed: bool,
}

impl NavSolid {
    /// A solid that is never pushed, such as the player. It need not be an agent.
    pub const FIXED: Self = Self { fixed: true };
}

/// What a solid that stands on a cell's centre asks of the traffic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Wish {
    Step(Site),
    /// A way back to where it had arrived.
    Home,
    /// A free cell nearer to the goal that its group has filled.
    Gather,
}

#[derive(Component, Debug, Default)]
#[expect(clippy::struct_excessive_bools, reason = "independent facts")]
pub(crate) struct Body {
    pub(super) at: Option<Site>,
    /// Where it has leave to go.
    pub(super) to: Option<Site>,
    /// The steps that bring it to the cell that it was placed on, the next one last.
    pub(super) entry: Vec<Site>,
    held: SmallVec<[Site; 4]>,
    size: u8,
    pub(super) fixed: bool,
    pub(super) wish: Option<Wish>,
    /// Steps to take before it heeds its path again, the next one last.
    pub(super) errand: Vec<Site>,
    /// The lowest goes first. Older orders rank lower.
    pub(super) rank: i64,
    /// Whether its errand is to get out of another's way, which beats every order.
    pub(super) yields: bool,
    /// The order that it is on.
    ticket: Option<u64>,
    /// The same for all that have, or last had, the same goal.
    pub(super) group: u64,
    /// Whether its last order ended in an arrival.
    pub(super) arrived: bool,
    pub(super) gathers: bool,
    /// Whether it can get no nearer to its group's goal.
    pub(super) settled: bool,
    pub(super) home: Option<Site>,
    /// How often it has been pushed from its home.
    pub(super) displaced: u8,
    /// The blocked step for which it lately found no way round.
    pub(super) tried: Option<Site>,
    /// The seconds for which it has been refused, and those for which it must let another by.
    pub(super) stuck: f32,
    pub(super) rest: f32,
    /// The round in which it was last dealt with, and how.
    pub(super) verdict: (u64, Verdict),
}

impl Body {
    /// Whether it has nowhere to go.
    pub(super) fn is_idle(&self) -> bool {
        self.ticket.is_none()
            && self.to.is_none()
            && self.errand.is_empty()
            && self.home.is_none_or(|home| Some(home) == self.at)
    }

    /// Takes note of its order, and makes a wish if it has business off its path.
    pub(super) fn consider(&mut self, order: Option<&Order>, graph: &Graph) -> bool {
        let ticket = order.map(|order| order.first_ticket);
        let group = order.map_or(self.group, |order| FixedState::default().hash_one(&order.aim));
        if core::mem::replace(&mut self.ticket, ticket) != ticket
            || core::mem::replace(&mut self.group, group) != group
        {
            (self.gathers, self.settled, self.group) = (false, false, group);
            if let Some(ticket) = ticket {
                (self.home, self.displaced, self.arrived, self.tried) = (None, 0, false, None);
                self.rank = if self.yields { self.rank } else { ticket as i64 };
            }
            if !self.yields {
                self.errand.clear();
            }
        }
        self.errand.pop_if(|step| Some(*step) == self.at);
        if self.at.zip(self.errand.last()).is_some_and(|(at, &step)| !graph.allows(at, step)) {
            self.errand.clear();
        }
        if self.errand.is_empty() && core::mem::take(&mut self.yields) {
            self.rank = ticket.map_or(i64::MAX, |ticket| ticket as i64);
        }
        self.wish = match self.errand.last() {
            Some(&step) => Some(Wish::Step(step)),
            None if self.gathers && !self.settled => Some(Wish::Gather),
            None => self.home.filter(|&home| Some(home) != self.at).map(|_| Wish::Home),
        };
        self.wish.is_some()
    }

    pub(super) fn arrive(&mut self, home: Option<Site>) {
        (self.ticket, self.home, self.rank) = (None, home, i64::MAX);
        (self.gathers, self.settled, self.stuck, self.arrived) = (false, false, 0.0, true);
    }
}

/// Who holds each cell.
#[derive(Resource, Default)]
pub(super) struct Occupancy {
    holders: HashMap<Site, Entity>,
    /// Counts the rounds of traffic.
    pub round: u64,
}

/// The cells that a body passes over between two sites. A diagonal brushes those beside it.
pub(super) fn swept(graph: &Graph, from: Site, to: Site) -> impl Iterator<Item = Site> {
    let step = to.at - from.at;
    let brushes =
        graph.lattice != Lattice::Hex && step.abs() == IVec2::ONE && from.floor == to.floor;
    let sides = [step.with_x(0), step.with_y(0)]
        .map(|side| from.offset(side))
        .into_iter()
        .filter(move |_| brushes);
    [to].into_iter()
        .chain(sides)
        .flat_map(|site| graph.footprint.iter().map(move |&by| site.offset(by)))
}

impl Occupancy {
    /// The others that are in the way of a move.
    pub(super) fn blockers(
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
    pub(super) fn claim(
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

    fn release(&mut self, body: &mut Body) {
        for site in body.held.drain(..) {
            self.holders.remove(&site);
        }
        (body.at, body.to) = (None, None);
    }

    /// Makes it hold `site` and nothing else.
    pub(super) fn stand(&mut self, entity: Entity, body: &mut Body, graph: &Graph, site: Site) {
        self.release(body);
        self.claim(entity, body, graph, site, site);
        (body.at, body.to, body.size) = (Some(site), None, graph.size);
    }
}

pub(super) fn release(
    removal: On<Remove, NavSolid>,
    mut bodies: Query<&mut Body>,
    mut occupancy: ResMut<Occupancy>,
    mut commands: Commands,
) {
    if let Ok(mut body) = bodies.get_mut(removal.entity) {
        occupancy.release(&mut body);
    }
    commands.entity(removal.entity).queue_silenced(|mut entity: EntityWorldMut| {
        if !entity.contains::<NavSolid>() {
            entity.remove::<Body>();
        }
    });
}

/// Finds cells for the solids that are new, built over, or were moved by the game.
pub(super) fn track(
    (grid, mut occupancy, positions): (Res<NavGrid>, ResMut<Occupancy>, Positions),
    (mut layout, mut tick): (Local<Layout>, Local<u64>),
    mut solids: Query<(
        Entity,
        &NavSolid,
        &mut Body,
        Option<&mut NavAgent>,
        Option<(&PathRequest, &Order)>,
        Option<&NavProfile>,
    )>,
) {
    let shifted = *layout != *grid.layout();
    layout.clone_from(grid.layout());
    *tick += 1;
    for (entity, solid, mut body, mut agent, order, profile) in &mut solids {
        let profile = order.and_then(|order| order.0.profile.as_ref()).or(profile);
        let (Ok(view), Some((point, floor))) = (grid.view_of(profile), positions.get(entity))
        else {
            continue;
        };
        let (graph, body) = (&view.graph, &mut *body);
        let site = grid.layout().site_at(point, floor, graph.size);
        let undisturbed = agent.as_ref().is_some_and(|agent| {
            agent.stride.last.abs_diff_eq(point, 1e-3) && !agent.steers_only && !shifted
        });
        let is_placed = body.size == graph.size
            && body.at.is_some_and(|at| match &agent {
                Some(_) => {
                    let within = site.is_some_and(|site| body.held.contains(&site));
                    let is_open = |site: &Site| graph.open_node(*site).is_some();
                    // On its way in it may cross a wall only to get out of one.
                    let may_go_on =
                        site.filter(is_open).zip(body.entry.last()).is_none_or(|(site, &step)| {
                            site == step || neighbours(graph, site).any(|side| side == step)
                        });
                    (undisturbed || within)
                        && is_open(&at)
                        && body.entry.iter().all(is_open)
                        && may_go_on
                }
                None => site == Some(at) && body.held.len() == graph.footprint.len(),
            });
        body.fixed = solid.fixed || agent.is_none();
        if is_placed {
            // Its step need not be on its path, so nothing else sees that it has been blocked.
            let is_cut =
                body.at.zip(body.to).is_some_and(|(at, to)| at != to && !graph.allows(at, to));
            if let Some(agent) = agent.as_mut().filter(|_| is_cut) {
                agent.bypass_change_detection().wake();
            }
            // A chaser that found no room by its target looks again now and then.
            let looks = order.is_some_and(|(_, order)| {
                order.crowded_out && (*tick + order.ticket).is_multiple_of(LOOK_AGAIN)
            });
            if let Some(agent) = agent.as_mut().filter(|_| looks && body.arrived) {
                (body.gathers, body.settled) = (true, false);
                agent.bypass_change_detection().wake();
            }
            continue;
        }
        (body.home, body.errand, body.entry) = (None, Vec::new(), Vec::new());
        let is_free = |site: Site| occupancy.blockers(entity, graph, site, site).next().is_none();
        let room = site.and_then(|site| {
            if agent.is_none() {
                return Some(site);
            }
            let offset = grid.layout().position(point, floor, graph.size) - site.at.as_vec2();
            let open =
                graph.shape.node(site).and_then(|_| nearest_open(graph, site, offset, WAY_OUT))?;
            let across_edges =
                |near: Site, far: Site| neighbours(graph, near).any(|side| side == far);
            body.entry = route((&grid, graph), open, ROOM, across_edges, |room, _| {
                is_free(room).then_some(0)
            })?;
            body.entry.extend((open != site).then_some(open));
            Some(body.entry.first().copied().unwrap_or(open))
        });
        match room {
            Some(site) => occupancy.stand(entity, body, graph, site),
            None => occupancy.release(body),
        }
        if let Some(agent) = &mut agent {
            // It is in motion until it stands on the centre.
            body.to = body.at;
            agent.bypass_change_detection().wake();
        }
    }
}
