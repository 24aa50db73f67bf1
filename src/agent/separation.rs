//! Soft separation of agents that are not solid.

mod discs;

use bevy::prelude::*;

use self::discs::{Disc, pushes};
use super::Mover;
use crate::{NavGrid, sync::PositionsMut};

/// The furthest that an agent is held from its path, in cells.
const FURTHEST: f32 = 4.0;
/// The share of that distance that it gives back each second.
const RETURN: f32 = 0.5;

/// Keeps an agent apart from others that have this component, without ever blocking it.
///
/// It still walks its path and arrives on time, but stands up to four cells to the side of it,
/// never in or beyond a wall. It does nothing for an agent that only steers, or a solid.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NavSeparation {
    /// The radius of its body, in world units.
    pub radius: f32,
    /// From its place on its path to where it is shown.
    #[reflect(ignore)]
    #[cfg_attr(feature = "serde", serde(skip))]
    offset: Vec2,
    /// Those two points, in the space of its parent, which may move.
    #[reflect(ignore)]
    #[cfg_attr(feature = "serde", serde(skip))]
    points: Option<[Vec2; 2]>,
}

impl NavSeparation {
    /// For a body of `radius` world units.
    pub fn new(radius: f32) -> Self {
        Self { radius, offset: Vec2::ZERO, points: None }
    }
}

/// Puts each agent back on its path while the plugin works, unless the game has moved it.
pub(crate) fn rejoin(mut agents: Query<(Entity, &mut NavSeparation)>, mut positions: PositionsMut) {
    for (entity, mut own) in &mut agents {
        own.points = own.points.filter(|&[_, shown]| positions.local(entity) == Some(shown));
        own.offset = own.points.map_or(Vec2::ZERO, |[on_path, shown]| {
            positions.set_local(entity, on_path);
            positions.to_world(entity, shown) - positions.to_world(entity, on_path)
        });
    }
}

/// Undoes [`rejoin`], on a frame in which agents do not move.
pub(super) fn stand_aside(agents: Query<(Entity, &NavSeparation)>, mut positions: PositionsMut) {
    for (entity, own) in &agents {
        if let Some([on_path, shown]) = own.points
            && positions.local(entity) == Some(on_path)
        {
            positions.set_local(entity, shown);
        }
    }
}

pub(super) fn separate(
    (grid, time): (Res<NavGrid>, Res<Time>),
    mut agents: Query<(Mover, &mut NavSeparation)>,
    mut positions: PositionsMut,
) {
    let members = agents.iter().filter_map(|(mover, own)| {
        let is_member = !mover.agent.steers_only && mover.body.is_none();
        let (point, floor) = positions.get(mover.entity)?;
        let disc = Disc { centre: point + own.offset, radius: own.radius, floor };
        (is_member && own.radius > 0.0 && own.radius.is_finite())
            .then_some(((mover.entity, point), disc))
    });
    let (members, discs): (Vec<(Entity, Vec2)>, Vec<Disc>) = members.unzip();
    for (((entity, point), Disc { floor, .. }), push) in
        members.into_iter().zip(&discs).zip(pushes(&discs))
    {
        let Ok((mover, mut own)) = agents.get_mut(entity) else { continue };
        let Ok(view) = grid.view_of(mover.profile()) else { continue };
        let (layout, graph) = (grid.layout(), &view.graph);
        let site_at = |point| layout.site_at(point, *floor, graph.size);
        let is_open = |point| site_at(point).and_then(|site| graph.open_node(site)).is_some();
        if let Some([_, shown]) = own.points
            && !is_open(point)
            && is_open(positions.to_world(entity, shown))
        {
            // Its place on its path has been built over, so it goes on from where it was seen.
            positions.set_local(entity, shown);
            (own.offset, own.points) = (Vec2::ZERO, None);
            continue;
        }
        let is_clear = |offset: &Vec2| {
            layout.frame(*floor).to_lattice.transform_vector2(*offset).length() <= FURTHEST
                && (site_at(point).zip(site_at(point + *offset)))
                    .is_some_and(|(from, to)| graph.leg_cost(from, to, false, 0.0).is_some())
        };
        let most = (mover.agent.speed * time.delta_secs()).max(0.0);
        let wanted =
            own.offset + (push - own.offset * (RETURN * time.delta_secs())).clamp_length_max(most);
        let choices = [wanted, wanted.with_x(own.offset.x), wanted.with_y(own.offset.y)];
        let shrunk = (0..8).rev().map(|eighths| own.offset * eighths as f32 / 8.0);
        own.offset = choices.into_iter().chain(shrunk).find(is_clear).unwrap_or_default();
        let on_path = positions.local(entity);
        positions.set(entity, point, point + own.offset);
        own.points = on_path.zip(positions.local(entity)).map(Into::into);
    }
}
