//! One agent's walk through the time that it has.

use bevy::prelude::*;

use super::{
    Arrived, CellEntered, MoverItem, Waiting,
    events::News,
    footing,
    heading::{Heading, heading, waypoint},
    nav_agent::{Gait, Stride},
    solid::{Occupancy, Wish},
};
use crate::{
    NavGrid, NavStatus,
    grid::{Graph, Layout, Site},
    plan::{Queue, Reason},
};

/// An agent that only steers is on a point when it is this near, in cells.
const NEAR_ENOUGH: f32 = 0.1;

pub(super) struct Walker<'a, 'w, 's> {
    pub mover: &'a mut MoverItem<'w, 's>,
    pub grid: &'a NavGrid,
    pub layout: &'a Layout,
    pub graph: &'a Graph,
    pub news: &'a mut Vec<News>,
    pub queue: &'a mut Queue,
    pub occupancy: &'a mut Occupancy,
    pub point: Vec2,
    pub floor: i32,
    pub time: f32,
}

enum Next {
    /// Make for this world point, in this cell.
    Go(Vec2, Site),
    /// Leave a wall for this cell, and look again on every frame, as the way is not clear.
    Escape(Site),
    /// Stand still in this gait.
    Stop(Gait),
    /// Go on once the game has heard the news.
    Tell,
}

impl Walker<'_, '_, '_> {
    fn stride(&mut self) -> &mut Stride {
        &mut self.mover.agent.bypass_change_detection().stride
    }

    /// Returns whether the agent wants another round.
    pub(super) fn walk(&mut self) -> bool {
        let (agent, entity) = (&self.mover.agent, self.mover.entity);
        let (speed, steers, stride) = (agent.speed, agent.steers_only, agent.stride);
        if !(speed >= 0.0 && speed.is_finite() && self.point.is_finite()) {
            if !core::mem::replace(&mut self.mover.trail.warned, true) {
                warn!(
                    "NavAgent {entity} stands still: give it a finite position and a finite speed of zero or more"
                );
            }
            return self.stop(Gait::Alert);
        }
        if agent.paused {
            return self.stop(Gait::Resting);
        }
        // An observer may have edited the grid or the order since it took aim.
        let mut aimed =
            stride.gait == Gait::Cruising && stride.last == self.point && self.mover.path.is_some();
        let mut reached = None;
        loop {
            let mut gait = Gait::Cruising;
            if !aimed {
                match self.next(reached) {
                    Next::Go(target, cell) => self.aim(target, cell),
                    Next::Escape(cell) => {
                        gait = Gait::Alert;
                        self.aim(self.centre(cell), cell);
                    }
                    Next::Stop(gait) => return self.stop(gait),
                    Next::Tell => {
                        self.stride().gait = Gait::Alert;
                        return true;
                    }
                }
            }
            let (point, time) = (self.point, self.time);
            let stride = self.stride();
            let (way, speed) = (stride.target - point, speed * stride.pace);
            let distance = way.length();
            if steers {
                // No faster than brings it there in this frame, so that it does not overshoot.
                stride.velocity =
                    way.normalize_or_zero() * speed.min(distance / time.max(f32::EPSILON));
                stride.gait = Gait::Alert;
                return false;
            }
            stride.velocity = way.normalize_or_zero() * speed;
            let (step, per_unit) = ((speed * time).min(distance), stride.per_unit);
            let end = if step < distance { point + stride.velocity * time } else { stride.target };
            stride.gait = gait;
            self.point = end;
            if let Some(path) = &mut self.mover.path {
                path.bypass_change_detection().left -= step * per_unit;
            }
            if step < distance || speed == 0.0 {
                return false;
            }
            self.time = (time - distance / speed).max(0.0);
            (aimed, reached) = (false, Some(self.mover.trail.cell));
        }
    }

    fn stop(&mut self, gait: Gait) -> bool {
        (self.stride().velocity, self.stride().gait) = (Vec2::ZERO, gait);
        false
    }

    fn aim(&mut self, target: Vec2, cell: Site) {
        let cost = self
            .graph
            .open_node(cell)
            .filter(|_| self.mover.agent.slows)
            .map(|node| self.graph.cost[node as usize]);
        let mut per_unit = 0.0;
        if let Some(path) = &mut self.mover.path
            && let Some([from, to]) =
                path.turns.get(path.passed().saturating_sub(1)..=path.passed())
        {
            let [from, to] = [from, to].map(|turn| self.layout.point(turn.site, path.size));
            per_unit = from.distance(to).max(f32::EPSILON).recip();
            path.bypass_change_detection().left = self.point.distance(to) * per_unit;
        }
        self.mover.trail.cell = cell;
        let stride = self.stride();
        (stride.target, stride.pace, stride.per_unit) =
            (target, f32::from(cost.unwrap_or(1)).recip(), per_unit);
    }

    fn centre(&self, site: Site) -> Vec2 {
        self.layout.point(site, self.graph.size)
    }

    /// From the centre of `site` to the agent, on the lattice.
    fn offset(&self, site: Site) -> Vec2 {
        self.layout.frame(site.floor).to_lattice.transform_vector2(self.point - self.centre(site))
    }

    /// The way to the centre of `site`, unless the agent is there.
    fn approach(&self, site: Site) -> Option<Next> {
        let centre = self.centre(site);
        let is_there = if self.mover.agent.steers_only {
            self.offset(site).length() <= NEAR_ENOUGH
        } else {
            // A parent's transform rounds the position a little.
            self.point.abs_diff_eq(centre, 1e-6 * centre.abs().max_element().max(1.0))
        };
        (!is_there).then_some(Next::Go(centre, site))
    }

    /// What to do now. `reached` is the cell of the target that the agent has just reached.
    fn next(&mut self, reached: Option<Site>) -> Next {
        let at = match self.cell(reached) {
            Ok(at) => at,
            Err(next) => return next,
        };
        let (entity, cell) = (self.mover.entity, self.graph.tiling.cell(at));
        if self.mover.trail.reported.replace(at).is_some_and(|last| last != at)
            && self.mover.agent.reports_cells
        {
            self.news.push(News::Entered(CellEntered { entity, cell }));
            return Next::Tell;
        }
        let order =
            self.mover.order.as_ref().map(|order| &*order.1).filter(|_| self.mover.path.is_some());
        if let Some(body) = &mut self.mover.body {
            if body.consider(order, self.graph) {
                return Next::Stop(Gait::Alert);
            }
            if core::mem::take(&mut body.settled) {
                body.gathers = false;
                return self.arrive(at);
            }
        }
        let Some((order, path)) = order.zip(self.mover.path.as_mut()) else {
            return Next::Stop(Gait::Resting);
        };
        // A path that is being found for it will start where it is now.
        if order.is_suspended() && order.is_in_doubt() {
            return Next::Stop(Gait::Alert);
        }
        let in_doubt = order.is_in_doubt();
        match heading(self.graph, path.bypass_change_detection(), at) {
            Heading::Lost => {
                if let Some((_, order, _)) = &mut self.mover.order {
                    self.queue.push(entity, order, Reason::Needed);
                }
                Next::Stop(Gait::Alert)
            }
            Heading::End => self.approach(at).unwrap_or_else(|| self.arrive(at)),
            Heading::Link(to) => self
                .approach(at)
                .or_else(|| self.halt_before(at, to, true))
                .unwrap_or_else(|| self.teleport(to)),
            Heading::Step { next, turn } => {
                let ends = [path.turns[turn - 1].site, path.turns[turn].site];
                self.halt_before(at, next, false).unwrap_or_else(|| {
                    let agent = &self.mover.agent;
                    let lead = if agent.steers_only { 0.5 } else { 0.0 };
                    let manner = (!in_doubt && !agent.is_stepwise(), lead);
                    let (position, cell) =
                        waypoint(self.graph, (at, self.offset(at)), next, ends, manner);
                    let shift = self
                        .layout
                        .frame(at.floor)
                        .to_world
                        .transform_vector2(position - cell.at.as_vec2());
                    Next::Go(self.centre(cell) + shift, cell)
                })
            }
        }
    }

    /// The open cell that the agent is on, or else what it must do first.
    fn cell(&mut self, reached: Option<Site>) -> Result<Site, Next> {
        while let Some(&step) = self.mover.body.as_ref().and_then(|body| body.entry.last()) {
            if let Some(go) = self.approach(step).filter(|_| reached != Some(step)) {
                return Err(go);
            }
            self.mover.body.as_mut().and_then(|body| body.entry.pop());
        }
        if let Some((at, to)) = self.mover.body.as_ref().and_then(|body| Some((body.at?, body.to)))
        {
            // A solid goes from centre to centre, and only where it has been given leave.
            let to = to.map(|to| {
                if self.graph.allows(at, to) || self.graph.is_linked(at, to) { to } else { at }
            });
            if let Some(to) = to.filter(|&to| to != at && !self.graph.allows(at, to)) {
                self.teleport(to);
            }
            let site = to.unwrap_or(at);
            if let Some(go) = self.approach(site).filter(|_| reached != Some(site)) {
                return Err(go);
            }
            if let Some(body) = self.mover.body.as_mut().filter(|_| to.is_some()) {
                self.occupancy.stand(self.mover.entity, body, self.graph, site);
            }
            return Ok(site);
        }
        if let Some(site) = reached.filter(|&site| self.graph.open_node(site).is_some()) {
            return Ok(site);
        }
        match footing(self.layout, self.graph, &self.mover.agent, self.point, self.floor) {
            Ok((_, Some(open))) => Err(Next::Escape(open)),
            Ok((site, None)) if self.mover.body.is_none() => Ok(site),
            _ => Err(Next::Stop(Gait::Resting)),
        }
    }

    /// Stops the agent if it must wait before it goes from `at` to `next`: for the game at a door
    /// or a link, or for other solids.
    fn halt_before(&mut self, at: Site, next: Site, link: bool) -> Option<Next> {
        let (agent, entity) = (&mut self.mover.agent, self.mover.entity);
        let [from, to] = [at, next].map(|site| self.graph.tiling.cell(site));
        let gated = (link && agent.waits_at_links) || agent.meets_door(self.grid, from, to);
        let cleared = core::mem::replace(&mut self.mover.trail.cleared, gated.then_some(next));
        if gated && cleared != Some(next) {
            agent.pause();
            self.news.push(News::Waits(Waiting { entity, from, to }));
            return Some(Next::Tell);
        }
        self.mover.body.as_mut()?.wish = Some(Wish::Step(next));
        Some(Next::Stop(Gait::Alert))
    }

    fn teleport(&mut self, to: Site) -> Next {
        self.point = self.centre(to);
        self.stride().target = self.point;
        if core::mem::replace(&mut self.floor, to.floor) != to.floor {
            self.news.push(News::Floor(self.mover.entity, to.floor));
        }
        Next::Tell
    }

    fn arrive(&mut self, at: Site) -> Next {
        let Some(((_, order, status), path)) =
            self.mover.order.as_mut().zip(self.mover.path.as_ref())
        else {
            return Next::Stop(Gait::Resting);
        };
        // The end of a path that is about to be replaced is no arrival.
        if order.is_outdated() {
            return Next::Stop(Gait::Alert);
        }
        **status = NavStatus::Arrived;
        order.arrive(self.graph, at, path, self.queue);
        let (partial, stays) = (order.fell_short, order.follows);
        if let Some(body) = &mut self.mover.body {
            body.arrive((!partial && !stays).then_some(at));
        }
        let event = Arrived {
            entity: self.mover.entity,
            cell: self.graph.tiling.cell(at),
            partial,
            goal_index: path.goal_index(),
        };
        self.news.push(News::Arrived(event, !stays));
        Next::Stop(Gait::Resting)
    }
}
