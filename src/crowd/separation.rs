//! Soft separation of agents that are not solid.

mod discs;

use bevy::prelude::*;

use self::discs::{Disc, pushes};
use crate::{
    agent::{NavAgent, NavSolid},
    grid::NavGrid,
    map::{Graph, NavProfile},
    orders::PathRequest,
    search::ProfileMap,
    spaces::{Grids, Level, PositionsMut, Sidestep, SpaceId},
};

/// The furthest that an agent is held from its path, in cells.
const FURTHEST: f32 = 4.0;
/// The share of that distance that it gives back each second.
const RETURN: f32 = 0.5;

/// Keeps an agent apart from others that have this component, without ever blocking it.
///
/// It still walks its path and arrives on time, but stands up to four cells to the side of it,
/// never in or beyond a wall. It does nothing for an agent that only steers, or a solid.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[require(Sidestep)]
#[reflect(Component)]
#[type_path = "bevy_tilenav::agent::separation"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NavSeparation {
    /// The radius of its body, in world units.
    pub radius: f32,
}

impl NavSeparation {
    /// For a body of `radius` world units.
    pub fn new(radius: f32) -> Self {
        Self { radius }
    }
}

pub(super) fn release(removal: On<Remove, NavSeparation>, mut commands: Commands) {
    commands.entity(removal.entity).queue_silenced(|mut entity: EntityWorldMut| {
        if !entity.contains::<NavSeparation>() {
            entity.remove::<Sidestep>();
        }
    });
}

/// An agent that keeps apart from others in this frame.
struct Member<'a> {
    entity: Entity,
    space: SpaceId,
    graph: &'a Graph,
    /// Where it is on its path, and how far from that it is shown.
    point: Vec2,
    offset: Vec2,
    agent: &'a NavAgent,
    disc: Disc,
}

pub(crate) fn separate(
    (grids, time): (Grids, Res<Time>),
    agents: Query<(
        Entity,
        &NavAgent,
        &NavSeparation,
        Has<NavSolid>,
        Option<&PathRequest>,
        Option<&NavProfile>,
    )>,
    mut positions: PositionsMut,
) {
    let mut members = Vec::with_capacity(agents.iter().len());
    for (entity, agent, &NavSeparation { radius }, is_solid, request, profile) in &agents {
        if agent.steers_only || is_solid || !(radius > 0.0 && radius.is_finite()) {
            positions.set_sidestep(entity, None);
        } else if let Some((point, Level { space, floor })) = positions.read().locate(entity)
            && let Some(Ok(map)) = grids
                .get(space)
                .map(|grid| grid.map_for(PathRequest::effective_profile(request, profile)))
        {
            let offset = positions.sidestep(entity);
            let disc = Disc { centre: point + offset, radius, floor };
            members.push(Member { entity, space, graph: &map.graph, point, offset, agent, disc });
        }
    }
    // The pushes must not depend on how entities are stored.
    let mut order: Vec<&Member> = members.iter().collect();
    order.sort_by_key(|member| (member.space, member.entity.index_u32()));
    for members in order.chunk_by(|a, b| a.space == b.space) {
        let Some(grid) = grids.get(members[0].space) else { continue };
        let discs: Vec<Disc> = members.iter().map(|member| member.disc).collect();
        for (member, push) in members.iter().zip(pushes(&discs)) {
            let most = (member.agent.speed * time.delta_secs()).max(0.0);
            let pull = member.offset * (RETURN * time.delta_secs());
            let wanted = member.offset + (push - pull).clamp_length_max(most);
            positions.set_sidestep(member.entity, Some(member.room(grid, wanted)));
        }
    }
}

impl Member<'_> {
    /// The offset that is nearest to the `wanted` one and clear of walls, and of doors that it waits at.
    fn room(&self, grid: &NavGrid, wanted: Vec2) -> Vec2 {
        let layout = grid.layout();
        let Self { graph, point, offset, disc: Disc { floor, .. }, .. } = *self;
        let pos_at = |offset: Vec2| layout.pos_at(point + offset, floor, graph.size);
        let own = pos_at(Vec2::ZERO);
        let choices = [wanted, wanted.with_x(offset.x), wanted.with_y(offset.y)];
        let shrunk = (0..8).rev().map(|eighths| offset * eighths as f32 / 8.0);
        let fits = |offset: &Vec2| {
            let to = pos_at(*offset);
            let door = |(from, to)| self.agent.door_between((grid, graph), from, to);
            layout.frame(floor).to_lattice.transform_vector2(*offset).length() <= FURTHEST
                && graph.is_clear(own, to)
                && own.zip(to).and_then(door).is_none()
        };
        choices.into_iter().chain(shrunk).find(fits).unwrap_or_default()
    }
}

/// The point that an agent goes on from. If its `point` on the path has been built over and it is
/// shown on open ground, that is where it is shown.
#[inline]
pub(crate) fn starting_point(
    positions: &mut PositionsMut,
    (entity, point, floor): (Entity, Vec2, i32),
    (grid, map): (&NavGrid, &ProfileMap),
) -> Vec2 {
    let is_open = |point| {
        grid.layout()
            .pos_at(point, floor, map.graph.size)
            .is_some_and(|pos| map.graph.open_node(pos).is_some())
    };
    if is_open(point) || !is_open(point + positions.sidestep(entity)) {
        return point;
    }
    positions.set_sidestep(entity, None);
    positions.read().point(entity).unwrap_or(point)
}
