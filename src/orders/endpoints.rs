//! Looks up where a request starts and where it may end.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_ecs_tilemap::{map::TilemapId, tiles::TilePos};

use super::{order::OrderKind, request::NavPlace, requester::RequesterItem, resolver::Resolver};
use crate::{
    agent::NavSolid,
    geometry::{LatticePos, Layout},
    grid::NavGrid,
    map::NavProfile,
    search::{Area, GoalSpec, PathError, ProfileMap, Reach},
    spaces::{Positions, SpaceId},
    tilemap::{Centred, EditorObject, Obstacles, TilemapCache},
};

#[derive(SystemParam)]
pub(crate) struct Endpoints<'w, 's> {
    pub positions: Positions<'w, 's>,
    pub cache: Res<'w, TilemapCache>,
    obstacles: Res<'w, Obstacles>,
    targets: Query<
        'w,
        's,
        (
            Option<(&'static TilePos, &'static TilemapId)>,
            Option<&'static NavProfile>,
            Has<NavSolid>,
            Option<(&'static EditorObject, Has<Centred>)>,
        ),
    >,
}

impl Endpoints<'_, '_> {
    /// The world point and floor of an entity, and the size of its body if that is several cells.
    fn locate(
        &self,
        layout: &Layout,
        entity: Entity,
    ) -> Result<(Vec2, i32, Option<UVec2>), PathError> {
        let (tile, profile, _, object) =
            self.targets.get(entity).map_err(|_| PathError::TargetLost)?;
        let of_object = || {
            let anchor = object.filter(|(_, is_centred)| !is_centred)?.0.anchor.extend(0.0);
            Some(self.positions.transform(entity).transform_point3(anchor).truncate())
        };
        let of_entity = || {
            let (point, level) = self.positions.locate(entity)?;
            Some((of_object().unwrap_or(point), level.floor))
        };
        let of_tile = tile.and_then(|(&at, map)| self.cache.locate(map.0, at));
        let (point, floor) = of_tile.or_else(of_entity).ok_or(PathError::TargetLost)?;
        let body = profile
            .map(NavProfile::get_size)
            .filter(|&size| size > 1)
            .map(|size| UVec2::splat(size.into()));
        Ok((layout.frame(floor).steady(point), floor, body))
    }

    /// The position of a body of `size` on a world point of the requester's request.
    fn carried(
        &self,
        layout: &Layout,
        requester: &RequesterItem,
        (point, floor): (Vec2, i32),
        size: UVec2,
    ) -> Result<LatticePos, PathError> {
        let middle = self.cache.motion(requester.order.space).carry(
            point,
            &requester.order.motion,
            floor,
            layout.frame(floor),
        );
        layout.corner_of(middle, floor, size).ok_or(PathError::BadPosition)
    }

    /// What an entity blocks as an obstacle or as an editor's object: positions, each with a size.
    fn blocks(&self, entity: Entity, space: SpaceId) -> impl Iterator<Item = (LatticePos, UVec2)> {
        let is_object = self.targets.get(entity).is_ok_and(|target| target.3.is_some())
            && self.positions.level(entity).space == space;
        let walls = is_object.then(|| self.cache.walls_of(entity)).into_iter().flatten();
        let own = self.obstacles.blocks(entity, space);
        own.iter().copied().chain(walls.map(|pos| (pos, UVec2::ONE)))
    }

    /// How much of an entity's order must be kept true.
    #[inline]
    pub(super) fn kind(&self, requester: &RequesterItem) -> OrderKind {
        let is_tile = |entity| self.targets.get(entity).is_ok_and(|target| target.0.is_some());
        let mut targets = requester.request.goals.iter().filter_map(|place| match *place {
            NavPlace::Entity(entity) => Some(entity),
            _ => None,
        });
        match (requester.is_agent, requester.request.keep_updated) {
            (false, false) => OrderKind::Once,
            (true, _) if targets.clone().next().is_none() => OrderKind::Walk,
            (true, _) if !targets.all(is_tile) => OrderKind::Chase,
            _ => OrderKind::Tracked,
        }
    }

    pub(super) fn of(
        &self,
        grid: &NavGrid,
        map: &ProfileMap,
        requester: &RequesterItem,
    ) -> Result<(LatticePos, GoalSpec), PathError> {
        let start = self.start(grid, map, requester)?;
        Ok((start, self.spec(grid, map, requester, start.floor)?))
    }

    pub(super) fn start(
        &self,
        grid: &NavGrid,
        map: &ProfileMap,
        requester: &RequesterItem,
    ) -> Result<LatticePos, PathError> {
        let own_floor = || self.positions.level(requester.entity).floor;
        if let Some(step) = requester.step.filter(|_| requester.is_agent) {
            let (point, level) =
                self.positions.locate(requester.entity).ok_or(PathError::NoStart)?;
            let (pos, way_out) = step.current_cell((grid, map), point, level.floor)?;
            return Ok(way_out.and_then(|steps| steps.first().copied()).unwrap_or(pos));
        }
        let (layout, size) = (grid.layout(), map.graph.size);
        let locate =
            |entity| self.locate(layout, entity).map(|(point, floor, _)| (point, floor, None));
        let resolver = Resolver { layout, size, locate };
        let start = match requester.request.start {
            Some(NavPlace::Point(point)) => {
                let place = (point, own_floor());
                return self.carried(layout, requester, place, UVec2::splat(size.into()));
            }
            Some(place @ NavPlace::Tile(_)) => resolver.area(place, own_floor(), None),
            Some(place) => resolver.area(place, 0, None),
            None => match resolver.area(requester.entity.into(), 0, None) {
                Err(PathError::TargetLost) => Err(PathError::NoStart),
                found => found,
            },
        };
        Ok(start?.0)
    }

    pub(super) fn spec(
        &self,
        grid: &NavGrid,
        map: &ProfileMap,
        requester: &RequesterItem,
        floor: i32,
    ) -> Result<GoalSpec, PathError> {
        let request = requester.request;
        if request.start.is_none() && request.goals[..] == [NavPlace::Entity(requester.entity)] {
            return Err(PathError::ChasesItself);
        }
        let (layout, size) = (grid.layout(), map.graph.size);
        let resolver = Resolver { layout, size, locate: |entity| self.locate(layout, entity) };
        let mut spec = resolver.spec(request, requester.order.floor.unwrap_or(floor))?;
        let mut takes_room = false;
        for place in 0..spec.areas.len() {
            let Area { pos, index, .. } = spec.areas[place];
            match request.goals[index as usize] {
                NavPlace::Cell(_) | NavPlace::Tile(_) => {}
                NavPlace::Point(point) => {
                    let size = request.footprint.unwrap_or(UVec2::splat(size.into()));
                    spec.areas[place].pos =
                        self.carried(layout, requester, (point, pos.floor), size)?;
                }
                NavPlace::Entity(entity) => {
                    let mut blocks = self
                        .blocks(entity, requester.order.space)
                        .map(|(pos, size)| Area { pos, size, index });
                    if let Some(first) = blocks.next() {
                        (spec.areas[place], takes_room) = (first, true);
                        spec.areas.extend(blocks);
                    }
                    takes_room |= self.targets.get(entity).is_ok_and(|target| target.2);
                }
            }
        }
        // No one can stand where a solid or an obstacle is, so going to one means going next to it.
        if spec.reach == Reach::At && takes_room {
            spec.reach = Reach::NextTo;
        }
        Ok(spec)
    }
}
