//! Moves agents by their velocity.

use bevy::{
    ecs::{change_detection::Tick, system::SystemChangeTick},
    prelude::*,
};

use super::{
    rounds::{Clock, Phase, Rounds},
    steering::Walker,
};
use crate::{
    agent::{MoveState, NavAgent, Step},
    orders::Order,
    search::NavPath,
    spaces::{NewTicks, Sidestep},
};

/// A velocity whose direction differs from the wanted one by less than this, in radians, only
/// changes the speed.
const SAME_WAY: f32 = 1e-3;
/// A move off the path is checked for walls in pieces of this many cells, if that takes few enough.
const PIECE: f32 = 0.1;
const MOST_PIECES: f32 = 256.0;

impl Step {
    /// Goes `length` of the way that is left, and returns the point that this leads to.
    #[inline(always)]
    fn advance(&mut self, length: f32, path: Option<&mut NavPath>) -> Vec2 {
        if let Some(path) = path {
            path.left -= length * self.per_unit;
        }
        self.distance -= length;
        self.target - self.direction * self.distance
    }

    /// Moves an agent that has no parent, if it only goes straight on. Returns whether it did.
    #[inline(always)]
    fn go_straight_on(
        &mut self,
        (transform, sidestep): (&mut Transform, Option<&mut Sidestep>),
        path: &mut NavPath,
        time: f32,
    ) -> bool {
        let shown = transform.translation.truncate();
        let length = self.speed * time;
        if !(self.state == MoveState::Walking
            && (0.0 < length && length < self.distance)
            && Sidestep::read(sidestep.as_deref(), shown) == self.last)
        {
            return false;
        }
        self.last = self.advance(length, Some(path));
        (transform.translation.x, transform.translation.y) =
            Sidestep::follow(sidestep, shown, self.last).into();
        true
    }
}

/// Moves the agents that only go straight on, which is nearly all, and lists the others that may move.
pub(super) fn move_straight_on(
    (mut rounds, clock, ticks): (ResMut<Rounds>, Res<Clock>, SystemChangeTick),
    mut walking: Query<
        (
            Entity,
            Ref<NavAgent>,
            Ref<Order>,
            &mut Step,
            &mut NavPath,
            &mut Transform,
            Option<&mut Sidestep>,
        ),
        Without<ChildOf>,
    >,
    rest: Query<
        (Entity, Ref<NavAgent>, &Step),
        Or<(Without<NavPath>, Without<Order>, With<ChildOf>)>,
    >,
) {
    let (mut others, new, time) =
        (Vec::new(), NewTicks::after(rounds.steered_at, ticks), clock.delta);
    rounds.moved_at = ticks.this_run();
    let has_changed = |agent: Tick, order: Tick| new.has(agent) || new.has(order);
    let mut list = |entity, agent: &NavAgent, step: &Step, is_changed: bool| {
        if (is_changed || (step.is_moving() && step.speed > 0.0)) && !agent.steers_only {
            others.push(entity);
        }
    };
    if let Ok(tables) = walking.contiguous_iter_mut() {
        for (entities, agents, orders, mut steps, mut paths, transforms, mut sidesteps) in tables {
            let count = entities.len();
            let (transforms, mut moved) = ContiguousMut::bypass_change_detection_split(transforms);
            let (transforms, moved) = (&mut transforms[..count], &mut moved.changed_mut()[..count]);
            let (steps, paths) = (
                &mut steps.bypass_change_detection()[..count],
                &mut paths.bypass_change_detection()[..count],
            );
            let [of_agents, of_orders] =
                [agents.changed_ticks_slice(), orders.changed_ticks_slice()].map(|it| &it[..count]);
            let mut sidesteps = sidesteps.as_mut().map(ContiguousMut::bypass_change_detection);
            for row in 0..count {
                let is_changed = has_changed(of_agents[row], of_orders[row]);
                let place = (&mut transforms[row], sidesteps.as_mut().map(|all| &mut all[row]));
                if !is_changed && steps[row].go_straight_on(place, &mut paths[row], time) {
                    moved[row] = ticks.this_run();
                } else {
                    list(entities[row], &agents[row], &steps[row], is_changed);
                }
            }
        }
    } else {
        // A disabling component in a sparse set makes Bevy refuse whole tables.
        for (entity, agent, order, mut step, mut path, mut transform, mut sidestep) in &mut walking
        {
            let is_changed = has_changed(agent.last_changed(), order.last_changed());
            let place = (transform.bypass_change_detection(), sidestep.as_deref_mut());
            if !is_changed
                && step.bypass_change_detection().go_straight_on(
                    place,
                    path.bypass_change_detection(),
                    time,
                )
            {
                transform.set_changed();
            } else {
                list(entity, &agent, &step, is_changed);
            }
        }
    }
    rest.iter().for_each(|(entity, agent, step)| {
        list(entity, &agent, step, new.has(agent.last_changed()));
    });
    rounds.begin(Phase::Move, others, time);
}

impl Walker<'_, '_, '_> {
    /// Spends the agent's time, and steers it again on each target that it reaches. Returns whether
    /// it wants another round.
    pub(super) fn walk(&mut self, is_first_round: bool) -> bool {
        let mut is_aimed = false;
        if is_first_round {
            self.forget_adjustment();
            if self.time == 0.0 || self.follow_adjustment() || !self.mover.step.is_moving() {
                return false;
            }
            is_aimed = self.inputs_hold();
        }
        let mut reached = None;
        loop {
            if !is_aimed && self.steer(reached, self.mover.journey.share) {
                return true;
            }
            let step = self.mover.step.bypass_change_detection();
            let speed = step.speed * self.mover.journey.share;
            if !step.is_moving() || self.mover.agent.steers_only || speed == 0.0 {
                return false;
            }
            let length = step.distance.min(speed * self.time);
            if length > 0.0 {
                self.point = step
                    .advance(length, self.mover.path.as_mut().map(Mut::bypass_change_detection));
            }
            if step.distance > 0.0 {
                return false;
            }
            self.time = (self.time - length / speed).max(0.0);
            (is_aimed, reached) = (false, Some(self.mover.journey.cell));
        }
    }

    /// A solid that is held up wants no velocity that the game could change, so it keeps its share.
    pub(super) fn forget_adjustment(&mut self) {
        if self.mover.body.as_ref().is_none_or(|body| body.stuck == 0.0) {
            self.mover.journey.share = 1.0;
        }
    }

    /// Takes in a velocity that the game has set in place of the wanted one. Returns whether that
    /// has spent the agent's time.
    fn follow_adjustment(&mut self) -> bool {
        let (velocity, wanted) = (self.mover.agent.velocity, self.mover.journey.wanted);
        if velocity == wanted {
            return false;
        }
        // The next frame begins with the wanted velocity again.
        self.mover.step.set_changed();
        if self.mover.agent.is_paused() || !velocity.is_finite() {
            self.publish(Vec2::ZERO);
            return true;
        }
        let along = velocity.dot(wanted);
        if self.mover.body.is_some()
            || (along > 0.0 && velocity.perp_dot(wanted).abs() <= SAME_WAY * along)
        {
            let share = (along / wanted.length_squared().max(f32::MIN_POSITIVE)).max(0.0);
            self.mover.journey.share = share;
            self.publish(wanted * share);
            return false;
        }
        if along > 0.0 && self.mover.step.distance <= velocity.length() * self.time {
            // It must get to its target in the end, even in a steady wind from the side.
            self.mover.journey.share = velocity.length() / wanted.length();
            return false;
        }
        self.drift(velocity);
        true
    }

    /// Moves it off its way in short pieces, sliding along any wall that it meets.
    fn drift(&mut self, velocity: Vec2) {
        let (graph, layout, floor) = (&self.map.graph, self.grid.layout(), self.level.floor);
        let (frame, pos_at) =
            (layout.frame(floor), |point| layout.pos_at(point, floor, graph.size));
        let on_lattice = frame.to_lattice.transform_vector2(velocity);
        let slides = [on_lattice.with_y(0.0), on_lattice.with_x(0.0)]
            .map(|it| frame.to_world.transform_vector2(it));
        let pieces = (on_lattice.length() * self.time / PIECE).ceil().clamp(1.0, MOST_PIECES);
        let (time, mut allowed) = (self.time / pieces, Vec2::ZERO);
        for _ in 0..pieces as u32 {
            let point = self.point;
            let is_clear =
                |velocity: &Vec2| graph.is_clear(pos_at(point), pos_at(point + *velocity * time));
            allowed = [velocity].into_iter().chain(slides).find(is_clear).unwrap_or_default();
            self.point += allowed * time;
        }
        self.mover.step.state = MoveState::Undecided;
        self.publish(allowed);
    }
}
