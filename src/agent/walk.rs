//! Spends each agent's time. Most agents only go straight on; the others are looked at one by one.

use bevy::{
    ecs::{query::QueryData, system::SystemParam},
    math::Affine2,
    prelude::*,
};

use super::{
    Arrived, CellEntered, NavAgent, Waiting,
    nav_agent::Gait,
    solid::{Body, Occupancy},
    step::Walker,
    traffic,
};
use crate::{
    NavFloor, NavGrid, NavPath, NavProfile, NavStatus, PathError, PathFailed, PathRequest,
    grid::{Layout, Site},
    plan::{Order, Queue},
    sync::{flat, world_transform},
};

/// An agent that has stopped this often in one frame leaves the rest of its time unspent.
const MOST_ROUNDS: usize = 256;

/// What an agent needs only when it stops to think.
#[derive(Component, Debug, Default)]
pub(crate) struct Trail {
    /// The cell that its target is in.
    pub(super) cell: Site,
    pub(super) reported: Option<Site>,
    /// The door or the link that it has waited at.
    pub(super) cleared: Option<Site>,
    pub(super) warned: bool,
}

/// What an agent has to tell. Observers may change anything, so it waits for a round's end.
#[derive(Clone, Copy, Debug)]
pub(super) enum News {
    Entered(CellEntered),
    Waits(Waiting),
    /// With whether that ends its order.
    Arrived(Arrived, bool),
    Crowded(Entity),
    Floor(Entity, i32),
}

#[derive(Resource, Default)]
pub(super) struct Rounds {
    /// The agents with time left in this frame.
    pub moving: Vec<(Entity, f32)>,
    pub news: Vec<News>,
    layout: Layout,
}

/// Moves the agents that only go straight on, and lists the others.
pub(super) fn cruise(
    (time, grid, mut rounds): (Res<Time>, Res<NavGrid>, ResMut<Rounds>),
    mut roots: Query<
        (Entity, &mut Transform, &mut NavAgent, Option<&mut NavPath>),
        Without<ChildOf>,
    >,
    mut children: Query<(Entity, &mut NavAgent, Ref<Transform>), With<ChildOf>>,
) {
    let (rounds, delta) = (&mut *rounds, time.delta_secs());
    if rounds.layout != *grid.layout() {
        rounds.layout.clone_from(grid.layout());
        let agents =
            roots.iter_mut().map(|root| root.2).chain(children.iter_mut().map(|child| child.1));
        agents.for_each(|mut agent| agent.bypass_change_detection().wake());
    }
    roots.iter_mut().for_each(|(entity, mut transform, mut agent, path)| {
        let speed = agent.speed;
        let stride = &mut agent.bypass_change_detection().stride;
        let here = transform.translation.truncate();
        if stride.gait == Gait::Resting && here == stride.last {
            return;
        }
        let (way, speed) = (stride.target - here, speed * stride.pace);
        let (distance, step) = (way.length(), speed * delta);
        match path {
            Some(mut path)
                if stride.gait == Gait::Cruising
                    && here == stride.last
                    && speed >= 0.0
                    && step < distance =>
            {
                stride.velocity = way * (speed / distance);
                stride.last = here + stride.velocity * delta;
                (transform.translation.x, transform.translation.y) = stride.last.into();
                path.bypass_change_detection().left -= step * stride.per_unit;
            }
            _ => rounds.moving.push((entity, delta)),
        }
    });
    let awake = children
        .iter()
        .filter(|(_, agent, at)| agent.stride.gait != Gait::Resting || at.is_changed());
    rounds.moving.extend(awake.map(|(entity, ..)| (entity, delta)));
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Mover {
    pub entity: Entity,
    pub agent: &'static mut NavAgent,
    pub trail: &'static mut Trail,
    pub path: Option<&'static mut NavPath>,
    pub order: Option<(&'static PathRequest, &'static mut Order, &'static mut NavStatus)>,
    pub body: Option<&'static mut Body>,
    own_profile: Option<&'static NavProfile>,
}

impl MoverItem<'_, '_> {
    pub(super) fn profile(&self) -> Option<&NavProfile> {
        self.order.as_ref().and_then(|order| order.0.profile.as_ref()).or(self.own_profile)
    }
}

/// Reads and writes world positions.
#[derive(SystemParam)]
pub(crate) struct Places<'w, 's> {
    nodes: Query<
        'w,
        's,
        (Option<&'static mut Transform>, Option<&'static ChildOf>, Option<&'static NavFloor>),
    >,
}

/// Where an entity is.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub point: Vec2,
    pub floor: i32,
    /// From its own x and y to the world, if it has a parent.
    frame: Option<Affine2>,
}

impl Places<'_, '_> {
    pub(super) fn get(&self, entity: Entity) -> Option<Place> {
        let (transform, parent, floor) = self.nodes.get(entity).ok()?;
        let (local, mut floor) = (transform?.translation, floor.copied());
        let frame = parent.map(|parent| {
            let whole = world_transform(Some(parent.0), |entity| {
                let (transform, parent, own) = self.nodes.get(entity).unwrap_or_default();
                floor = floor.or(own.copied());
                (transform.copied(), parent.map(ChildOf::parent))
            });
            Affine2::from_translation(whole.z_axis.truncate() * local.z) * flat(whole)
        });
        let point =
            frame.map_or(local.truncate(), |frame| frame.transform_point2(local.truncate()));
        Some(Place { point, floor: floor.unwrap_or_default().0, frame })
    }

    /// Moves an entity from `place` to `point`, and returns the point as [`get`](Self::get) will
    /// read it.
    pub(super) fn set(&mut self, entity: Entity, place: Place, point: Vec2) -> Vec2 {
        let local = place.frame.map_or(point, |frame| frame.inverse().transform_point2(point));
        match self.nodes.get_mut(entity) {
            Ok((Some(mut transform), ..)) if point != place.point && local.is_finite() => {
                (transform.translation.x, transform.translation.y) = local.into();
                place.frame.map_or(point, |frame| frame.transform_point2(local))
            }
            _ => place.point,
        }
    }
}

/// Runs rounds until no agent has time left, and tells the game the news after each.
pub(super) fn finish_frame(rounds: Res<Rounds>, mut commands: Commands) {
    if rounds.moving.is_empty() {
        return;
    }
    commands.queue(|world: &mut World| {
        for _ in 0..MOST_ROUNDS {
            // The system is registered on first use, and has no way to fail.
            world.run_system_cached(round).ok();
            for news in core::mem::take(&mut world.resource_mut::<Rounds>().news) {
                tell(world, news);
                world.flush();
            }
            if world.resource::<Rounds>().moving.is_empty() {
                break;
            }
        }
        world.resource_mut::<Rounds>().moving.clear();
    });
}

fn round(
    (grid, time): (Res<NavGrid>, Res<Time>),
    (mut rounds, mut queue, mut occupancy): (ResMut<Rounds>, ResMut<Queue>, ResMut<Occupancy>),
    (mut movers, mut places): (Query<Mover>, Places),
) {
    let mut parked = Vec::new();
    for (entity, left) in core::mem::take(&mut rounds.moving) {
        let (Ok(mut mover), Some(place)) = (movers.get_mut(entity), places.get(entity)) else {
            continue;
        };
        let Ok(view) = grid.view_of(mover.profile()) else { continue };
        let mut walker = Walker {
            mover: &mut mover,
            layout: grid.layout(),
            graph: &view.graph,
            grid: &grid,
            news: &mut rounds.news,
            queue: &mut queue,
            occupancy: &mut occupancy,
            point: place.point,
            floor: place.floor,
            time: left,
        };
        let goes_on = walker.walk();
        let (point, left) = (walker.point, walker.time);
        mover.agent.bypass_change_detection().stride.last = places.set(entity, place, point);
        if mover.body.is_some_and(|body| body.wish.is_some()) {
            parked.push((entity, left));
        } else if goes_on {
            rounds.moving.push((entity, left));
        }
    }
    traffic::direct(&grid, &mut occupancy, &mut movers, parked, &mut rounds, time.delta_secs());
}

fn tell(world: &mut World, news: News) {
    let (News::Entered(CellEntered { entity, .. })
    | News::Waits(Waiting { entity, .. })
    | News::Arrived(Arrived { entity, .. }, _)
    | News::Crowded(entity)
    | News::Floor(entity, _)) = news;
    let Ok(mut agent) = world.get_entity_mut(entity) else { return };
    match news {
        News::Entered(event) => world.trigger(event),
        News::Waits(event) => world.trigger(event),
        News::Crowded(_) => world.trigger(PathFailed { entity, error: PathError::Crowded }),
        News::Floor(_, floor) => _ = agent.insert(NavFloor(floor)),
        // An earlier observer may have given it another order.
        News::Arrived(..) if agent.get::<NavStatus>() != Some(&NavStatus::Arrived) => {}
        News::Arrived(event, ends_order) => {
            if ends_order {
                agent.remove::<(PathRequest, Order, NavPath)>();
            } else {
                agent.remove::<NavPath>();
            }
            world.trigger(event);
        }
    }
}
