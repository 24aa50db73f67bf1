//! Decides which solids may move, by priority inheritance with backtracking (PIBT).
//!
//! Moves take time, so a push is not one step for all. The last of a chain of pushes moves, and
//! the others wait and ask again. A cell is entered only once it is wholly free, which is what
//! keeps solids of any speed apart.

mod detour;
mod local;

use bevy::prelude::*;
use smallvec::SmallVec;

pub(crate) use self::local::route;
use super::{
    mover::Mover,
    solid::{Occupancy, swept},
};
use crate::{
    agent::{Body, MoveIntent, Verdict},
    geometry::LatticePos,
    grid::NavGrid,
    map::Graph,
    orders::{Notice, OrderEvent, Queue},
};

/// The seconds of refusal after which an agent says that it is stuck.
const PATIENCE: f32 = 5.0;
const LONGEST_CHAIN: usize = 48;

/// The solids of one space.
pub(crate) struct Traffic<'a, 'w, 's> {
    pub grid: &'a NavGrid,
    pub occupancy: &'a mut Occupancy,
    pub movers: &'a mut Query<'w, 's, Mover>,
}

/// What came of a solid's intent.
pub(crate) struct Ruling {
    pub entity: Entity,
    /// The time that it has left in this frame, if it may go on.
    pub goes: Option<f32>,
    pub notice: Option<Notice>,
}

/// Rules on the intents of `parked`, each with the time that it has left in this frame.
pub(crate) fn direct_traffic(
    mut traffic: Traffic,
    mut parked: Vec<(Entity, f32)>,
    queue: &mut Queue,
) -> Vec<Ruling> {
    traffic.occupancy.round += 1;
    parked.sort_by_cached_key(|&(entity, _)| (traffic.body(entity).map(|body| body.rank), entity));
    parked.dedup_by_key(|solid| solid.0);
    let verdicts: Vec<Verdict> =
        parked.iter().map(|&(entity, left)| traffic.answer(entity, left)).collect();
    let mut rulings = Vec::new();
    for ((entity, left), verdict) in parked.into_iter().zip(verdicts) {
        let Ok(mut mover) = traffic.movers.get_mut(entity) else { continue };
        let Some(body) = &mut mover.body else { continue };
        let goes = verdict == Verdict::Goes || body.to.is_some();
        // A way that is clearing is waited for longer, but not for ever.
        let strain = if verdict == Verdict::Refused { left } else { left / 4.0 };
        if goes || (body.stuck + strain).floor() > body.stuck.floor() {
            // A way round may have opened since it last looked.
            body.tried = None;
        }
        (body.stuck, body.intent) = (if goes { 0.0 } else { body.stuck + strain }, None);
        let is_stuck = body.stuck >= PATIENCE;
        let was_stuck = mover.order().is_some_and(|order| order.state().is_stuck());
        let notice = (is_stuck != was_stuck)
            .then(|| mover.report(OrderEvent::Stuck(is_stuck), queue).notice);
        if !goes {
            mover.stand();
        }
        let (goes, notice) = (goes.then_some(left), notice.flatten());
        rulings.extend((goes.is_some() || notice.is_some()).then_some(Ruling {
            entity,
            goes,
            notice,
        }));
    }
    rulings
}

impl<'a> Traffic<'a, '_, '_> {
    fn body(&self, entity: Entity) -> Option<&Body> {
        self.movers.get(entity).ok()?.body
    }

    fn change(&mut self, entity: Entity, change: impl FnOnce(&mut Body)) {
        if let Ok(mut mover) = self.movers.get_mut(entity) {
            mover.step.force_resteer();
            mover.body.as_deref_mut().map(change);
        }
    }

    /// The graph that a solid moves on, and where it stands.
    fn stance(&mut self, entity: Entity) -> Option<(&'a Graph, LatticePos)> {
        let mover = self.movers.get_mut(entity).ok()?;
        Some((&self.grid.map_for(mover.profile()).ok()?.graph, mover.body?.at?))
    }

    /// Whether a solid will stay where it is unless it is pushed.
    fn stays(&self, entity: Entity) -> bool {
        self.movers
            .get(entity)
            .ok()
            .is_none_or(|mover| mover.agent.is_paused() || mover.body.is_none_or(Body::is_idle))
    }

    fn is_pushable(&self, entity: Entity) -> bool {
        let mover = self.movers.get(entity).ok();
        mover.is_some_and(|mover| {
            !mover.agent.is_paused()
                && mover.agent.speed > 0.0
                && mover.body.is_some_and(|body| !body.fixed)
        })
    }

    /// Whether a solid may take a step that its path does not call for: not onto a door that it
    /// would have to wait at, nor onto a cell that its request avoids.
    fn may_stray(&self, entity: Entity, graph: &Graph, from: LatticePos, to: LatticePos) -> bool {
        self.movers.get(entity).is_ok_and(|mover| {
            let avoided = mover.order.map_or(&[][..], |order| &order.0.options.avoid);
            let is_avoided = |pos| avoided.contains(&graph.tiling.cell(pos));
            mover.agent.door_between((self.grid, graph), from, to).is_none()
                && (avoided.is_empty() || !swept(graph, to, to).any(is_avoided))
        })
    }

    /// The next `count` cells that a solid means to enter.
    fn way_ahead(&self, entity: Entity, count: usize) -> Vec<LatticePos> {
        let Ok(mover) = self.movers.get(entity) else { return Vec::new() };
        let Some((body, at)) = mover.body.and_then(|body| Some((body, body.at?))) else {
            return Vec::new();
        };
        let from = body.detour.first().copied().unwrap_or(at);
        let onward = mover.path.and_then(|path| {
            let turn = path.find_leg(from)?;
            let cells = (turn..path.turns.len()).flat_map(|turn| path.leg(turn));
            let passed = (from != path.turns[turn - 1].pos)
                .then(|| path.leg(turn).position(|pos| pos == from))
                .flatten();
            Some(cells.skip(passed.map_or(0, |passed| passed + 1)))
        });
        body.detour.iter().rev().copied().chain(onward.into_iter().flatten()).take(count).collect()
    }

    /// Deals with a solid's own intent.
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
        let next = match body.intent {
            Some(MoveIntent::Step(next)) => next,
            Some(MoveIntent::Home) => return self.head_home(entity, graph, at),
            Some(MoveIntent::Gather) | None => return self.gather(entity, graph, at),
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
    fn advance(
        &mut self,
        entity: Entity,
        graph: &Graph,
        at: LatticePos,
        next: LatticePos,
    ) -> Verdict {
        let round = self.occupancy.round;
        let is_free = |traffic: &Self, to: LatticePos| {
            traffic.occupancy.blockers(entity, graph, at, to).next().is_none()
        };
        let mut to = next;
        let may_stray =
            |traffic: &Self, side: LatticePos| traffic.may_stray(entity, graph, at, side);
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
                body.detour.extend((body.detour.last() != Some(&next)).then_some(next));
            });
        }
        if verdict == Verdict::Refused {
            let ahead = self
                .way_ahead(entity, 4)
                .pop()
                .filter(|ahead| ahead.floor == at.floor)
                .unwrap_or(next);
            let distance =
                |pos: LatticePos| graph.lattice.dot(ahead.at - pos.at, ahead.at - pos.at);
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

    /// Gives a solid permission to move, or pushes those in its way.
    fn take(
        &mut self,
        entity: Entity,
        (graph, at): (&Graph, LatticePos),
        to: LatticePos,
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

    /// Asks a solid to make room for one that is moving to a position.
    fn push(
        &mut self,
        entity: Entity,
        (pusher, its_graph, to): (Entity, &Graph, LatticePos),
        depth: usize,
    ) -> Verdict {
        let round = self.occupancy.round;
        let (Some((graph, at)), Some(body)) = (self.stance(entity), self.body(entity)) else {
            return Verdict::Refused;
        };
        if body.to.is_some() && self.movers.get(entity).is_ok_and(|mover| !mover.agent.is_paused())
        {
            return Verdict::Waits;
        }
        if body.verdict.0 == round {
            return body.verdict.1;
        }
        if !self.is_pushable(entity) || depth > LONGEST_CHAIN {
            return Verdict::Refused;
        }
        let intent = self.way_ahead(entity, 1).pop().filter(|&next| graph.allows(at, next));
        let lane: SmallVec<[LatticePos; 16]> = self
            .way_ahead(pusher, 3)
            .into_iter()
            .chain([to])
            .flat_map(|pos| swept(its_graph, pos, pos))
            .collect();
        let mut choices: SmallVec<[LatticePos; 8]> =
            graph.sides(at).filter(|&side| self.may_stray(entity, graph, at, side)).collect();
        choices.sort_by_cached_key(|&pos| {
            let in_lane = swept(graph, pos, pos).filter(|cell| lane.contains(cell)).count();
            let is_held = self.occupancy.blockers(entity, graph, at, pos).next().is_some();
            let off_course = intent.map(|intent| graph.lattice.distance(intent.at - pos.at));
            (
                intent != Some(pos),
                in_lane,
                is_held,
                off_course,
                -graph.lattice.dot(pos.at - to.at, pos.at - to.at),
            )
        });
        self.change(entity, |body| body.verdict = (round, Verdict::Refused));
        for pos in choices {
            let verdict = self.take(entity, (graph, at), pos, depth);
            if verdict != Verdict::Refused {
                self.change(entity, |body| {
                    body.verdict = (round, verdict);
                    if verdict == Verdict::Goes && intent != Some(pos) {
                        if body.home == body.at {
                            // Going back, it ranks after every order and every earlier push.
                            body.displaced = body.displaced.saturating_add(1);
                            body.rank = i64::MAX / 2 + round as i64;
                        }
                        body.detour.clear();
                        body.tried = None;
                    }
                });
                return verdict;
            }
        }
        Verdict::Refused
    }
}
