//! What an agent does next: leave a wall, wait, take a link, go on along its path, or arrive.

use core::hash::BuildHasher;

use bevy::{platform::hash::FixedState, prelude::*};

use super::{
    events::{Arrived, CellEntered, PendingEvent, Waiting},
    heading::{Heading, Manner, heading, waypoint},
    steering::Walker,
};
use crate::{
    agent::{MoveIntent, MoveState},
    geometry::LatticePos,
    orders::{Ending, OrderEvent, Reason, Removal, Stage, Trip},
    spaces::NavFloor,
};

/// An agent that only steers is on a point when it is this near, in cells.
const NEAR_ENOUGH: f32 = 0.1;

#[derive(Clone, Copy)]
pub(super) enum Next {
    /// Make for this world point, in this cell.
    Go(Vec2, LatticePos),
    /// Leave a wall for this cell, and decide again on every frame, as the way is not clear.
    Escape(LatticePos),
    /// Ask the other solids for permission to enter this cell.
    AskForCell(LatticePos),
    /// Stand still in this state.
    Stop(MoveState),
    /// Go on once the game has heard of what happened.
    SendEvents,
}

impl Walker<'_, '_, '_> {
    /// `reached` is the cell of the target that the agent has just reached.
    pub(super) fn next(&mut self, reached: Option<LatticePos>) -> Next {
        let gate = self.mover.journey.gate.take();
        let next = match self.cell(reached) {
            Ok(at) => self
                .report_cell(at)
                .or_else(|| self.heed_crowd(at))
                .unwrap_or_else(|| self.follow_path(at, gate)),
            Err(next) => next,
        };
        if self.mover.journey.gate.is_none() {
            // Its way no longer leads through what it was waiting at.
            self.mover
                .agent
                .reborrow()
                .map_unchanged(|agent| &mut agent.is_waiting)
                .set_if_neq(false);
        }
        next
    }

    pub(super) fn centre(&self, pos: LatticePos) -> Vec2 {
        self.grid.layout().point(pos, self.map.graph.size)
    }

    /// A step in the world as a step on the lattice.
    fn on_lattice(&self, step: Vec2) -> Vec2 {
        self.grid.layout().frame(self.level.floor).to_lattice.transform_vector2(step)
    }

    /// The way to the centre of `pos`, unless the agent is there.
    fn approach(&self, pos: LatticePos) -> Option<Next> {
        let centre = self.centre(pos);
        let is_there = if self.mover.agent.steers_only {
            self.is_near(self.point, pos)
                && self.is_near(self.point + self.mover.journey.owed(), pos)
        } else {
            // A parent's transform rounds the position a little.
            self.point.abs_diff_eq(centre, 1e-6 * centre.abs().max_element().max(1.0))
        };
        (!is_there).then_some(Next::Go(centre, pos))
    }

    fn is_near(&self, point: Vec2, pos: LatticePos) -> bool {
        self.on_lattice(point - self.centre(pos)).length() <= NEAR_ENOUGH
    }

    /// The open cell that the agent is on, or else what it must do first.
    fn cell(&mut self, reached: Option<LatticePos>) -> Result<LatticePos, Next> {
        let graph = &self.map.graph;
        while let Some(&step) = self.mover.body.as_ref().and_then(|body| body.entry.last()) {
            if let Some(go) = self.approach(step).filter(|_| reached != Some(step)) {
                return Err(go);
            }
            self.mover.body.as_mut().and_then(|body| body.entry.pop());
        }
        if let Some((at, to)) = self.mover.body.as_ref().and_then(|body| Some((body.at?, body.to)))
        {
            // A solid goes from centre to centre, and only where it has been given permission.
            let to =
                to.map(|to| if graph.allows(at, to) || graph.is_linked(at, to) { to } else { at });
            if let Some(to) = to.filter(|&to| to != at && !graph.allows(at, to)) {
                self.teleport(to);
            }
            let pos = to.unwrap_or(at);
            if let Some(go) = self
                .approach(pos)
                .filter(|_| reached != Some(pos) && self.point != self.centre(pos))
            {
                return Err(go);
            }
            if let Some(body) = self.mover.body.as_mut().filter(|_| to.is_some()) {
                self.occupancy.stand(self.mover.entity, body, graph, pos);
            }
            return Ok(pos);
        }
        if let Some(pos) = reached.filter(|&pos| graph.open_node(pos).is_some()) {
            return Ok(pos);
        }
        let current_cell =
            self.mover.step.current_cell((self.grid, self.map), self.point, self.level.floor);
        match current_cell.map(|(pos, way_out)| (pos, way_out.and_then(|mut steps| steps.pop()))) {
            Ok((_, Some(step))) => Err(Next::Escape(step)),
            Ok((pos, None)) if self.mover.body.is_none() => Ok(pos),
            _ => Err(Next::Stop(MoveState::Resting)),
        }
    }

    fn report_cell(&mut self, at: LatticePos) -> Option<Next> {
        let is_new = self.mover.journey.reported.replace(at).is_some_and(|last| last != at);
        (is_new && self.mover.agent.reports_cells).then(|| {
            let (entity, cell) = (self.mover.entity, self.map.graph.tiling.cell(at));
            self.events.push(PendingEvent::Entered(CellEntered { entity, cell }));
            Next::SendEvents
        })
    }

    /// What a solid must do that its path does not call for.
    fn heed_crowd(&mut self, at: LatticePos) -> Option<Next> {
        let order = self.mover.order.as_ref().filter(|_| self.mover.path.is_some());
        let body = self.mover.body.as_mut()?;
        let order = order
            .map(|(_, order, _)| (order.id(), FixedState::default().hash_one(&order.inputs.spec)));
        if body.consider(order, &self.map.graph) {
            return Some(match body.intent {
                Some(MoveIntent::Step(next)) => Next::AskForCell(next),
                _ => Next::Stop(MoveState::Undecided),
            });
        }
        if !core::mem::take(&mut body.settled) {
            return None;
        }
        body.gathers = false;
        Some(self.arrive(at))
    }

    /// `gate` is the door or the link that the game has last been told of.
    fn follow_path(&mut self, at: LatticePos, gate: Option<(LatticePos, u64)>) -> Next {
        let Some(((_, order, _), path)) = self.mover.order.as_ref().zip(self.mover.path.as_mut())
        else {
            // The game has taken away a path that a search gave it, so it needs another.
            let trip = self.mover.order().and_then(|order| order.state().trip());
            if trip.is_some_and(|trip| trip != Trip::Handed) {
                self.mover.report(OrderEvent::Displaced, self.queue);
            }
            return Next::Stop(MoveState::Resting);
        };
        let state = order.state();
        // A path that is being found for it will start where it is now.
        if state.stage() == Some(Stage::Running) && state.path_may_be_blocked() {
            return Next::Stop(MoveState::Undecided);
        }
        let is_in_space = order.space == self.level.space;
        match if is_in_space { heading(&self.map.graph, path, at) } else { Heading::Lost } {
            Heading::Lost => {
                self.mover.report(OrderEvent::Displaced, self.queue);
                Next::Stop(MoveState::Undecided)
            }
            Heading::End => self.approach(at).unwrap_or_else(|| self.arrive(at)),
            Heading::Link(to) => {
                // Physics will carry a body on for a moment, so it need not come to rest first.
                let lag = self.mover.agent.steers_only.then_some(self.mover.journey.owed());
                let is_there = lag.is_some_and(|owed| self.is_near(self.point + owed, at));
                (self.approach(at).filter(|_| !is_there))
                    .or_else(|| self.halt_before([at, to], true, gate))
                    .unwrap_or_else(|| self.teleport(to))
            }
            Heading::Step { next, turn } => {
                let ends = [path.turns[turn - 1].pos, path.turns[turn].pos];
                self.halt_before([at, next], false, gate)
                    .unwrap_or_else(|| self.go_along([at, next], ends, state.path_may_be_blocked()))
            }
        }
    }

    fn go_along(
        &self,
        [at, next]: [LatticePos; 2],
        ends: [LatticePos; 2],
        path_may_be_blocked: bool,
    ) -> Next {
        let (agent, owed) = (&self.mover.agent, self.mover.journey.owed());
        let manner = Manner {
            takes_whole_leg: !path_may_be_blocked && !agent.is_stepwise(),
            lead: agent.steers_only.then(|| 0.5 + 2.0 * self.on_lattice(owed).length()),
        };
        let offset = self.on_lattice(self.point - self.centre(at));
        let (position, cell) = waypoint(&self.map.graph, (at, offset), next, ends, manner);
        let to_world = self.grid.layout().frame(at.floor).to_world;
        Next::Go(self.centre(cell) + to_world.transform_vector2(position - cell.at.as_vec2()), cell)
    }

    /// Stops the agent if it must wait before it goes from `at` to `next`: for the game at a door
    /// or a link, or for other solids.
    fn halt_before(
        &mut self,
        [at, next]: [LatticePos; 2],
        is_link: bool,
        told: Option<(LatticePos, u64)>,
    ) -> Option<Next> {
        let (graph, agent) = (&self.map.graph, &self.mover.agent);
        let link = (is_link && agent.waits_at_links).then(|| graph.tiling.cell(next));
        if let Some(to) = link.or_else(|| agent.door_between((self.grid, graph), at, next)) {
            self.mover.journey.gate = Some((next, self.mover.order()?.id()));
            if self.mover.journey.gate != told {
                let (entity, from) = (self.mover.entity, graph.tiling.cell(at));
                (self.mover.agent.is_waiting, self.mover.journey.wanted) = (true, Vec2::ZERO);
                self.events.push(PendingEvent::Waits(Waiting { entity, from, to }));
                return Some(Next::SendEvents);
            }
            if self.mover.agent.is_waiting {
                return Some(Next::Stop(MoveState::Resting));
            }
        }
        self.mover.body.as_mut()?.intent = Some(MoveIntent::Step(next));
        Some(Next::AskForCell(next))
    }

    fn teleport(&mut self, to: LatticePos) -> Next {
        self.point = self.centre(to);
        self.mover.step.target = self.point;
        let changes_floor = core::mem::replace(&mut self.level.floor, to.floor) != to.floor;
        let floor = changes_floor.then_some(NavFloor(to.floor));
        self.events.push(PendingEvent::Teleported(self.mover.entity, floor));
        Next::SendEvents
    }

    fn arrive(&mut self, at: LatticePos) -> Next {
        let Some((order, path)) = self.mover.order().zip(self.mover.path.as_ref()) else {
            return Next::Stop(MoveState::Resting);
        };
        // The end of a path that is about to be replaced is no arrival.
        if order.state().reason() >= Some(Reason::EndMoved) {
            return Next::Stop(MoveState::Undecided);
        }
        let graph = &self.map.graph;
        let (event, goal_index) = (order.arrival(graph, at, path, self.queue), path.goal_index());
        let removal = self.mover.report(event, self.queue).removal.unwrap_or(Removal::Path);
        let mut partial = false;
        if let Some((_, order, _)) = &mut self.mover.order {
            (order.inputs.start, partial) = (at, order.state().ending() != Some(Ending::AtGoal));
        }
        if let Some(body) = &mut self.mover.body {
            body.arrive((!partial && removal == Removal::All).then_some(at));
        }
        let event =
            Arrived { entity: self.mover.entity, cell: graph.tiling.cell(at), partial, goal_index };
        self.events.push(PendingEvent::Arrived(event, removal));
        Next::Stop(MoveState::Resting)
    }
}
