//! Decides which solids may move, by priority inheritance with backtracking (PIBT).
//!
//! Moves take time, so a push is not one step for all. The last of a chain of pushes moves, and
//! the others wait and ask again. A cell is entered only once it is wholly free, which is what
//! keeps solids of any speed apart.

mod errand;
mod local;

use bevy::prelude::*;
use smallvec::SmallVec;

pub(super) use self::local::route;
use super::{
    Mover,
    events::News,
    rounds::Rounds,
    solid::{Body, Occupancy, Wish, swept},
};
use crate::{
    NavGrid, NavStatus, PathError,
    grid::{Graph, Site},
};

/// The seconds of refusal after which an agent says that it is stuck.
const PATIENCE: f32 = 5.0;
const LONGEST_CHAIN: usize = 48;
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Verdict {
    /// It cannot move, or is in the chain that is asking.
    #[default]
    Refused,
    /// Its way is clearing.
    Waits,
    Goes,
}

struct Traffic<'a, 'w, 's> {
    grid: &'a NavGrid,
    occupancy: &'a mut Occupancy,
    movers: &'a mut Query<'w, 's, Mover>,
}

/// Answers the wishes of `parked`, each with the time that it has left in this frame.
pub(super) fn direct(
    grid: &NavGrid,
    occupancy: &mut Occupancy,
    movers: &mut Query<Mover>,
    mut parked: Vec<(Entity, f32)>,
    rounds: &mut Rounds,
    delta: f32,
) {
    occupancy.round += 1;
    let mut traffic = Traffic { grid, occupancy, movers };
    parked.sort_by_cached_key(|&(entity, _)| (traffic.body(entity).map(|body| body.rank), entity));
    let verdicts: Vec<Verdict> =
        parked.iter().map(|&(entity, left)| traffic.answer(entity, left.min(delta))).collect();
    for ((entity, left), verdict) in parked.into_iter().zip(verdicts) {
        let Ok(mut mover) = traffic.movers.get_mut(entity) else { continue };
        let Some(body) = &mut mover.body else { continue };
        let (goes, was_stuck) =
            (verdict == Verdict::Goes || body.to.is_some(), body.stuck >= PATIENCE);
        // A way that is clearing is waited for longer, but not for ever.
        let strain = if verdict == Verdict::Refused { left } else { left / 4.0 };
        if goes || (body.stuck + strain).floor() > body.stuck.floor() {
            // A way round may have opened since it last looked.
            body.tried = None;
        }
        (body.stuck, body.wish) = (if goes { 0.0 } else { body.stuck + strain }, None);
        if let Some((_, _, status)) = &mut mover.order {
            let crowded = NavStatus::Failed(PathError::Crowded);
            if !was_stuck && body.stuck >= PATIENCE && **status == NavStatus::Ready {
                **status = crowded;
                rounds.news.push(News::Crowded(entity));
            } else if goes && **status == crowded {
                **status = NavStatus::Ready;
            }
        }
        rounds.moving.extend(goes.then_some((entity, left)));
    }
}

impl<'a> Traffic<'a, '_, '_> {
    fn body(&self, entity: Entity) -> Option<&Body> {
        self.movers.get(entity).ok()?.body
    }

    fn change(&mut self, entity: Entity, change: impl FnOnce(&mut Body)) {
        if let Ok(mut mover) = self.movers.get_mut(entity) {
            mover.agent.bypass_change_detection().wake();
            mover.body.as_deref_mut().map(change);
        }
    }

    /// The graph that a solid moves on, and where it stands.
    fn stance(&mut self, entity: Entity) -> Option<(&'a Graph, Site)> {
        let mover = self.movers.get_mut(entity).ok()?;
        Some((&self.grid.view_of(mover.profile()).ok()?.graph, mover.body?.at?))
    }

    /// Whether a solid will stay where it is unless it is pushed.
    fn stays(&self, entity: Entity) -> bool {
        self.movers
            .get(entity)
            .ok()
            .is_none_or(|mover| mover.agent.paused || mover.body.is_none_or(Body::is_idle))
    }

    fn is_pushable(&self, entity: Entity) -> bool {
        let mover = self.movers.get(entity).ok();
        mover.is_some_and(|mover| {
            !mover.agent.paused
                && mover.agent.speed > 0.0
                && mover.body.is_some_and(|body| !body.fixed)
        })
    }

    /// Whether a solid may take a step that its path does not call for: not onto a door that it
    /// would have to wait at, nor onto a cell that its request avoids.
    fn may_stray(&self, entity: Entity, graph: &Graph, from: Site, to: Site) -> bool {
        self.movers.get(entity).is_ok_and(|mover| {
            let avoided = mover.order.map_or(&[][..], |order| &order.0.options.avoid);
            let [near, far] = [from, to].map(|site| graph.tiling.cell(site));
            let is_avoided = |site| avoided.contains(&graph.tiling.cell(site));
            !mover.agent.meets_door(self.grid, near, far)
                && (avoided.is_empty() || !swept(graph, to, to).any(is_avoided))
        })
    }

    /// The next `count` cells that a solid means to enter.
    fn way_ahead(&self, entity: Entity, count: usize) -> Vec<Site> {
        let Ok(mover) = self.movers.get(entity) else { return Vec::new() };
        let Some((body, at)) = mover.body.and_then(|body| Some((body, body.at?))) else {
            return Vec::new();
        };
        let from = body.errand.first().copied().unwrap_or(at);
        let onward = mover.path.and_then(|path| {
            let turn = path.find_leg(from)?;
            let cells = (turn..path.turns.len()).flat_map(|turn| path.leg(turn));
            let passed = (from != path.turns[turn - 1].site)
                .then(|| path.leg(turn).position(|site| site == from))
                .flatten();
            Some(cells.skip(passed.map_or(0, |passed| passed + 1)))
        });
        body.errand.iter().rev().copied().chain(onward.into_iter().flatten()).take(count).collect()
    }

    /// Deals with a solid's own wish.
    fn answer(&mut self, entity: Entity, waited: f32) -> Verdict {
        let (Some((graph, at)), Some(body)) = (self.stance(entity), self.body(entity)) else {
            return Verdict::Refused;
        };
        if body.verdict.0 == self.occupancy.round {
            return body.verdict.1;
        }
        if body.rest > 0.0 && !body.yields {
            self.change(entity, |body| body.rest -= waited);
            return Verdict::Waits;
        }
        let next = match body.wish {
            Some(Wish::Step(next)) => next,
            Some(Wish::Home) => return self.head_home(entity, graph, at),
            Some(Wish::Gather) | None => return self.gather(entity, graph, at),
        };
        let blocker = self.occupancy.blockers(entity, graph, next, next).next();
        if let Some(other) = blocker.filter(|&other| self.stays(other) && !body.yields) {
            let (group, tried) = (body.group, body.tried);
            let with_order = self.movers.get(entity).is_ok_and(|mover| mover.path.is_some());
            if with_order
                && self.body(other).is_some_and(|other| other.arrived && other.group == group)
            {
                return self.gather(entity, graph, at);
            }
            if tried != Some(next) && self.go_round(entity, graph, at) {
                return Verdict::Goes;
            }
            self.change(entity, |body| body.tried = Some(next));
            // Two that keep pushing each other from their homes must change places.
            if self.body(other).is_some_and(|other| other.displaced >= 2)
                && self.let_out(entity, at, other)
            {
                return Verdict::Waits;
            }
        }
        self.advance(entity, graph, at, next)
    }

    /// Tries for `next`, and then for what else would help.
    fn advance(&mut self, entity: Entity, graph: &Graph, at: Site, next: Site) -> Verdict {
        let round = self.occupancy.round;
        let is_free = |traffic: &Self, to: Site| {
            traffic.occupancy.blockers(entity, graph, at, to).next().is_none()
        };
        let mut to = next;
        let may_stray = |traffic: &Self, side: Site| traffic.may_stray(entity, graph, at, side);
        if let Some(sides) = graph.flanks(at, next).filter(|_| !is_free(self, next)) {
            // A diagonal needs room beside it. Two straight steps need less.
            let legal = sides.into_iter().filter(|&side| {
                graph.allows(at, side) && graph.allows(side, next) && may_stray(self, side)
            });
            to = legal.min_by_key(|&side| !is_free(self, side)).unwrap_or(next);
        }
        self.change(entity, |body| body.verdict = (round, Verdict::Refused));
        let blocker = self.occupancy.blockers(entity, graph, at, to).next();
        let untried =
            blocker.filter(|&other| self.body(other).is_some_and(|other| other.verdict.0 != round));
        let mut verdict = self.take(entity, (graph, at), to, 0);
        if verdict == Verdict::Goes && to != next {
            self.change(entity, |body| {
                body.errand.extend((body.errand.last() != Some(&next)).then_some(next));
            });
        }
        if verdict == Verdict::Refused {
            let ahead = self
                .way_ahead(entity, 4)
                .pop()
                .filter(|ahead| ahead.floor == at.floor)
                .unwrap_or(next);
            let distance = |site: Site| graph.lattice.dot(ahead.at - site.at, ahead.at - site.at);
            let nearer = graph.sides(at).filter(|&side| {
                distance(side) < distance(at) && is_free(self, side) && may_stray(self, side)
            });
            if let Some(side) = nearer.min_by_key(|&side| distance(side)) {
                verdict = self.take(entity, (graph, at), side, 0);
            } else if untried.is_some_and(|other| self.let_out(entity, at, other)) {
                verdict = Verdict::Waits;
            }
        }
        self.change(entity, |body| body.verdict = (round, verdict));
        verdict
    }

    /// Gives a solid leave to move, or pushes those in its way.
    fn take(
        &mut self,
        entity: Entity,
        (graph, at): (&Graph, Site),
        to: Site,
        depth: usize,
    ) -> Verdict {
        let blockers: SmallVec<[Entity; 4]> =
            self.occupancy.blockers(entity, graph, at, to).collect();
        if blockers.is_empty() {
            if let Some(mut body) = self.movers.get_mut(entity).ok().and_then(|mover| mover.body) {
                self.occupancy.claim(entity, &mut body, graph, at, to);
            }
            return Verdict::Goes;
        }
        let is_refused =
            |other: &Entity| self.push(*other, (entity, graph, to), depth + 1) == Verdict::Refused;
        if blockers.iter().any(is_refused) { Verdict::Refused } else { Verdict::Waits }
    }

    /// Asks a solid to make room for one that is moving to a site.
    fn push(
        &mut self,
        entity: Entity,
        (pusher, its_graph, to): (Entity, &Graph, Site),
        depth: usize,
    ) -> Verdict {
        let round = self.occupancy.round;
        let (Some((graph, at)), Some(body)) = (self.stance(entity), self.body(entity)) else {
            return Verdict::Refused;
        };
        if body.to.is_some() && self.movers.get(entity).is_ok_and(|mover| !mover.agent.paused) {
            return Verdict::Waits;
        }
        if body.verdict.0 == round {
            return body.verdict.1;
        }
        if !self.is_pushable(entity) || depth > LONGEST_CHAIN {
            return Verdict::Refused;
        }
        let wish = self.way_ahead(entity, 1).pop().filter(|&next| graph.allows(at, next));
        let lane: SmallVec<[Site; 16]> = self
            .way_ahead(pusher, 3)
            .into_iter()
            .chain([to])
            .flat_map(|site| swept(its_graph, site, site))
            .collect();
        let mut choices: SmallVec<[Site; 8]> =
            graph.sides(at).filter(|&side| self.may_stray(entity, graph, at, side)).collect();
        choices.sort_by_cached_key(|&site| {
            let in_lane = swept(graph, site, site).filter(|cell| lane.contains(cell)).count();
            let is_held = self.occupancy.blockers(entity, graph, at, site).next().is_some();
            let off_course = wish.map(|wish| graph.lattice.distance(wish.at - site.at));
            (
                wish != Some(site),
                in_lane,
                is_held,
                off_course,
                -graph.lattice.dot(site.at - to.at, site.at - to.at),
            )
        });
        self.change(entity, |body| body.verdict = (round, Verdict::Refused));
        for site in choices {
            let verdict = self.take(entity, (graph, at), site, depth);
            if verdict != Verdict::Refused {
                self.change(entity, |body| {
                    body.verdict = (round, verdict);
                    if verdict == Verdict::Goes && wish != Some(site) {
                        if body.home == body.at {
                            // On its way back it comes after every order, and after those pushed before it.
                            body.displaced = body.displaced.saturating_add(1);
                            body.rank = i64::MAX / 2 + round as i64;
                        }
                        body.errand.clear();
                        body.tried = None;
                    }
                });
                return verdict;
            }
        }
        Verdict::Refused
    }
}
