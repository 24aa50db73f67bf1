//! Decides where an agent makes for next, and gives it the velocity for that.

use bevy::prelude::*;

use super::{events::PendingEvent, next::Next, rounds::Clock};
use crate::{
    agent::{MoveState, Step, StepInputs},
    crowd::{MoverItem, Occupancy},
    geometry::LatticePos,
    grid::NavGrid,
    orders::{Order, OrderEvent, Queue},
    search::ProfileMap,
    spaces::Level,
};

/// One agent during one round.
pub(super) struct Walker<'a, 'w, 's> {
    pub mover: &'a mut MoverItem<'w, 's>,
    pub grid: &'a NavGrid,
    pub map: &'a ProfileMap,
    pub clock: &'a Clock,
    pub events: &'a mut Vec<PendingEvent>,
    pub queue: &'a mut Queue,
    pub occupancy: &'a mut Occupancy,
    /// Where it is in the world.
    pub point: Vec2,
    pub level: Level,
    /// The seconds that it has left in this frame.
    pub time: f32,
}

impl MoverItem<'_, '_> {
    /// Stops an agent whose space or profile has no map. Its order finds the cause and reports it.
    pub(super) fn stand_without_map(&mut self, level: Level, queue: &mut Queue) {
        if self.path.is_some() {
            self.report(OrderEvent::Displaced, queue);
        }
        (self.step.state, self.journey.inputs.level) = (MoveState::Undecided, level);
        self.stand();
    }
}

impl Walker<'_, '_, '_> {
    fn inputs(&self) -> StepInputs {
        let agent = &self.mover.agent;
        StepInputs {
            level: self.level,
            order: self.mover.order().map(Order::revision),
            has_path: self.mover.path.is_some(),
            speed: agent.speed,
            options: agent.options(),
        }
    }

    /// Whether nothing has changed that its step was decided from, but perhaps its speed.
    fn is_undisturbed(&self) -> bool {
        let known = self.mover.journey.inputs;
        self.mover.step.last == self.point
            && StepInputs { speed: known.speed, ..self.inputs() } == known
    }

    pub(super) fn inputs_hold(&self) -> bool {
        self.is_undisturbed()
            && self.mover.journey.inputs.speed.to_bits() == self.mover.agent.speed.to_bits()
    }

    /// Steers it unless its step still holds. Returns whether it wants another round.
    pub(super) fn steer_if_needed(&mut self) -> bool {
        self.forget_adjustment();
        let step = *self.mover.step;
        if step.is_settled() && self.inputs_hold() {
            self.publish(self.mover.journey.wanted);
        } else if step.state == MoveState::Walking && self.is_undisturbed() && self.is_sound() {
            // Deciding again half way to a cell's centre would skip that centre.
            self.aim(step.target, self.mover.journey.cell, MoveState::Walking);
            self.commit(1.0);
        } else {
            return self.steer(None, 1.0);
        }
        false
    }

    /// Decides on a step. `reached` is the cell of the target that it has just reached, and `share`
    /// the part of its speed that the game lets it have. Returns whether it wants another round.
    pub(super) fn steer(&mut self, reached: Option<LatticePos>, share: f32) -> bool {
        if self.mover.agent.steers_only {
            let moved = self.point - self.mover.step.last;
            self.mover.journey.lag.get_or_insert_default().reckon(
                self.clock,
                self.mover.agent.velocity,
                moved,
            );
        }
        let next = if !self.is_sound() {
            Next::Stop(MoveState::Undecided)
        } else if self.mover.agent.paused {
            Next::Stop(MoveState::Resting)
        } else {
            self.next(reached)
        };
        match next {
            Next::Go(target, cell) => self.aim(target, cell, MoveState::Walking),
            Next::Escape(cell) => self.aim(self.centre(cell), cell, MoveState::Tentative),
            Next::Stop(state) => {
                self.mover.step.bypass_change_detection().state = state;
                self.mover.journey.wanted = Vec2::ZERO;
            }
            Next::AskForCell(cell) => {
                // One that was refused the last time wants nothing yet, so that its velocity rests.
                let is_held_up = self.mover.body.as_ref().is_some_and(|body| body.stuck > 0.0);
                let speed = self.speed_onto(cell) * f32::from(!is_held_up);
                self.mover.journey.wanted =
                    (self.centre(cell) - self.point).normalize_or_zero() * speed;
                self.mover.step.state = MoveState::Undecided;
            }
            // It keeps its velocity, as it will most likely go on in the next round.
            Next::SendEvents => self.mover.step.state = MoveState::Undecided,
        }
        self.commit(share);
        matches!(next, Next::SendEvents)
    }

    /// Whether its speed and its position are numbers that it can walk by.
    fn is_sound(&mut self) -> bool {
        let speed = self.mover.agent.speed;
        let is_sound = speed >= 0.0 && speed.is_finite() && self.point.is_finite();
        if !is_sound && !core::mem::replace(&mut self.mover.journey.warned, true) {
            warn!(
                "NavAgent {} stands still: give it a finite position and a finite speed of zero or more",
                self.mover.entity
            );
        }
        is_sound
    }

    fn speed_onto(&mut self, cell: LatticePos) -> f32 {
        let (graph, agent) = (&self.map.graph, &self.mover.agent);
        let cost = graph.open_node(cell).filter(|_| agent.slows).map(|node| graph.cost(node));
        let speed = agent.speed / f32::from(cost.unwrap_or(1));
        self.pace_limit().map_or(speed, |limit| limit.min(speed))
    }

    /// Makes for a world point that lies in `cell`.
    fn aim(&mut self, target: Vec2, cell: LatticePos, state: MoveState) {
        let speed = self.speed_onto(cell);
        let mut per_unit = 0.0;
        if let Some(path) = &mut self.mover.path
            && let Some([from, to]) =
                path.turns.get(path.passed().saturating_sub(1)..=path.passed())
        {
            let [from, to] = [from, to].map(|turn| self.grid.layout().point(turn.pos, path.size));
            per_unit = from.distance(to).max(f32::EPSILON).recip();
            path.bypass_change_detection().left = self.point.distance(to) * per_unit;
        }
        let (journey, way) = (&mut *self.mover.journey, target - self.point);
        let distance = way.length();
        let direction = if distance > 0.0 { way / distance } else { Vec2::ZERO };
        let (state, wanted) = if self.mover.agent.steers_only {
            (
                MoveState::Tentative,
                journey.lag.get_or_insert_default().velocity(
                    self.clock,
                    (direction, distance),
                    speed,
                ),
            )
        } else {
            (state, direction * speed)
        };
        (journey.cell, journey.wanted) = (cell, wanted);
        *self.mover.step.bypass_change_detection() = Step {
            state,
            target,
            direction,
            distance,
            speed,
            per_unit,
            last: self.mover.step.last,
        };
    }

    /// Notes what the step was decided from, and shows its velocity to the game.
    fn commit(&mut self, share: f32) {
        self.mover.journey.inputs = self.inputs();
        // The change tick brings an agent back to be steered on the next frame.
        if !self.mover.step.is_settled() {
            self.mover.step.set_changed();
        }
        self.publish(self.mover.journey.wanted * share);
    }

    /// Sets the velocity that the game sees. While no time passes that is zero.
    pub(super) fn publish(&mut self, mut velocity: Vec2) {
        if self.clock.delta == 0.0 && velocity != Vec2::ZERO {
            // The change tick brings it back to be steered once time goes on.
            self.mover.step.set_changed();
            velocity = Vec2::ZERO;
        }
        self.mover.agent.reborrow().map_unchanged(|agent| &mut agent.velocity).set_if_neq(velocity);
    }
}
