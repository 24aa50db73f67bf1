//! Soft separation of agents that are not solid.

use bevy::{platform::collections::HashMap, prelude::*};

use super::walk::{Mover, Place, Places};
use crate::NavGrid;

/// The furthest that an agent is held from its path, in cells.
const FURTHEST: f32 = 4.0;
/// The share of that distance that it gives back each second.
const RETURN: f32 = 0.5;
/// An agent heeds this many others at most in each bucket, so a dense heap costs no more.
const MOST_NEIGHBOURS: usize = 6;

/// Keeps an agent apart from others that have this component, without ever blocking it.
///
/// It still walks its path and arrives on time, but stands up to four cells to the side of it,
/// never in or beyond a wall. It does nothing for an agent that only steers, or a solid.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NavSeparation {
    /// The radius of its body, in world units.
    pub radius: f32,
    /// From its place on its path to where it is shown.
    #[reflect(ignore)]
    #[cfg_attr(feature = "serde", serde(skip))]
    offset: Vec2,
    /// Those two points.
    #[reflect(ignore)]
    #[cfg_attr(feature = "serde", serde(skip))]
    points: Option<[Vec2; 2]>,
}

impl NavSeparation {
    /// For a body of `radius` world units.
    pub fn new(radius: f32) -> Self {
        Self { radius, ..default() }
    }
}

/// Puts each agent back on its path while the plugin works, unless the game has moved it.
pub(crate) fn rejoin(mut agents: Query<(Entity, &mut NavSeparation)>, mut places: Places) {
    for (entity, mut separation) in &mut agents {
        match places.get(entity).zip(separation.points) {
            Some((place, [on_path, shown])) if place.point == shown => {
                _ = places.set(entity, place, on_path)
            }
            _ => (separation.offset, separation.points) = (Vec2::ZERO, None),
        }
    }
}

struct Member {
    entity: Entity,
    place: Place,
    shown: Vec2,
    radius: f32,
}

pub(super) fn separate(
    (grid, time): (Res<NavGrid>, Res<Time>),
    mut agents: Query<(Mover, &mut NavSeparation)>,
    mut places: Places,
) {
    let members: Vec<Member> = (agents.iter())
        .filter(|(mover, own)| {
            !mover.agent.steers_only
                && mover.body.is_none()
                && own.radius > 0.0
                && own.radius.is_finite()
        })
        .filter_map(|(mover, own)| {
            let place = places.get(mover.entity)?;
            Some(Member {
                entity: mover.entity,
                place,
                shown: place.point + own.offset,
                radius: own.radius,
            })
        })
        .collect();
    let side = 2.0 * members.iter().map(|member| member.radius).fold(0.0, f32::max);
    let bucket =
        |member: &Member| (member.shown / side).floor().as_ivec2().extend(member.place.floor);
    let mut buckets: HashMap<IVec3, Vec<usize>> = HashMap::new();
    for (index, member) in members.iter().enumerate() {
        buckets.entry(bucket(member)).or_default().push(index);
    }
    for (index, member) in members.iter().enumerate() {
        let around = (-1..=1).flat_map(|y| {
            (-1..=1).map(move |x| bucket(member).saturating_add(IVec3::new(x, y, 0)))
        });
        let others = around.filter_map(|key| buckets.get(&key)).flat_map(|list| {
            list.iter()
                .cycle()
                .skip(index % list.len().min(64))
                .take(list.len().min(MOST_NEIGHBOURS))
        });
        let push: Vec2 = (others.filter(|&&other| other != index))
            .map(|&other| {
                let apart = member.shown - members[other].shown;
                // Two on one point part along a line of their own.
                let parting = Vec2::from_angle((index + other) as f32 * 2.4)
                    * if index < other { 1.0 } else { -1.0 };
                apart.normalize_or(parting)
                    * (member.radius + members[other].radius - apart.length()).max(0.0)
                    / 2.0
            })
            .sum();
        let Ok((mover, mut own)) = agents.get_mut(member.entity) else { continue };
        let Ok(view) = grid.view_of(mover.profile()) else { continue };
        let (layout, graph, Place { point, floor, .. }) =
            (grid.layout(), &view.graph, member.place);
        let is_open = |point| {
            layout
                .site_at(point, floor, graph.size)
                .and_then(|site| graph.open_node(site))
                .is_some()
        };
        if let Some([_, shown]) = own.points.filter(|[_, shown]| !is_open(point) && is_open(*shown))
        {
            // Its place on its path has been built over, so it goes on from where it was seen.
            places.set(member.entity, member.place, shown);
            (own.offset, own.points) = (Vec2::ZERO, None);
            continue;
        }
        let is_clear = |offset: &Vec2| {
            let [from, to] =
                [point, point + *offset].map(|point| layout.site_at(point, floor, graph.size));
            layout.frame(floor).to_lattice.transform_vector2(*offset).length() <= FURTHEST
                && from
                    .zip(to)
                    .is_some_and(|(from, to)| graph.leg_cost(from, to, false, 0.0).is_some())
        };
        let most = (mover.agent.speed * time.delta_secs()).max(0.0);
        let wanted =
            own.offset + (push - own.offset * (RETURN * time.delta_secs())).clamp_length_max(most);
        let choices = [wanted, wanted.with_x(own.offset.x), wanted.with_y(own.offset.y)];
        let shrunk = (0..8).rev().map(|eighths| own.offset * eighths as f32 / 8.0);
        own.offset = choices.into_iter().chain(shrunk).find(is_clear).unwrap_or_default();
        own.points = Some([point, places.set(member.entity, member.place, point + own.offset)]);
    }
}
