//! Looks up where a request starts and what it aims at.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_ecs_tilemap::{map::TilemapId, tiles::TilePos};

use super::asker::AskerItem;
use crate::{
    NavGrid, NavPlace, NavProfile, NavSolid, PathError, PathRequest,
    agent::footing,
    grid::{Layout, Site},
    request::Resolver,
    search::{Aim, Area, Reach},
    sync::{Centred, EditorObject, Mirror, Obstacles, Positions},
    tables::View,
};

#[derive(SystemParam)]
pub(crate) struct Ends<'w, 's> {
    pub(super) positions: Positions<'w, 's>,
    mirror: Res<'w, Mirror>,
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

impl Ends<'_, '_> {
    /// The world point and floor of an entity, and the size of its body if that is several cells.
    fn locate(
        &self,
        layout: &Layout,
        entity: Entity,
    ) -> Result<(Vec2, i32, Option<UVec2>), PathError> {
        let (tile, profile, _, object) =
            self.targets.get(entity).map_err(|_| PathError::TargetLost)?;
        let drawn = tile.and_then(|(&at, map)| self.mirror.locate(map.0, at));
        let drawn = drawn.or_else(|| {
            let anchor = object.filter(|(_, is_centred)| !is_centred)?.0.anchor.extend(0.0);
            let point = self.positions.transform(entity).transform_point3(anchor);
            Some((point.truncate(), self.positions.floor(entity)))
        });
        let (point, floor) =
            drawn.or_else(|| self.positions.get(entity)).ok_or(PathError::TargetLost)?;
        let body = profile
            .map(NavProfile::width)
            .filter(|&size| size > 1)
            .map(|size| UVec2::splat(size.into()));
        Ok((layout.frame(floor).steady(point), floor, body))
    }

    /// The site of a body of `size` on a world point of the asker's request.
    fn carried(
        &self,
        layout: &Layout,
        asker: &AskerItem,
        (point, floor): (Vec2, i32),
        size: UVec2,
    ) -> Result<Site, PathError> {
        let middle =
            self.mirror.motion().carry(point, &asker.order.motion, floor, layout.frame(floor));
        layout.corner_of(middle, floor, size).ok_or(PathError::BadPosition)
    }

    /// What an entity blocks as an obstacle or as an editor's object: sites, each with a size.
    fn blocks(&self, entity: Entity) -> impl Iterator<Item = (Site, UVec2)> {
        let is_object = self.targets.get(entity).is_ok_and(|target| target.3.is_some());
        let walls = is_object.then(|| self.mirror.walls_of(entity)).into_iter().flatten();
        let own = self.obstacles.blocks(entity).unwrap_or_default();
        own.iter().copied().chain(walls.map(|site| (site, UVec2::ONE)))
    }

    /// Whether one of the request's goals is an entity that is no tile.
    pub(super) fn is_chase(&self, request: &PathRequest) -> bool {
        let is_tile = |entity| self.targets.get(entity).is_ok_and(|target| target.0.is_some());
        request
            .goals
            .iter()
            .any(|place| matches!(place, &NavPlace::Entity(entity) if !is_tile(entity)))
    }

    pub(super) fn of(
        &self,
        grid: &NavGrid,
        view: &View,
        asker: &AskerItem,
    ) -> Result<(Site, Aim), PathError> {
        let start = self.start(grid, view, asker)?;
        Ok((start, self.aim(grid, view, asker, start.floor)?))
    }

    pub(super) fn start(
        &self,
        grid: &NavGrid,
        view: &View,
        asker: &AskerItem,
    ) -> Result<Site, PathError> {
        if let Some(agent) = &asker.agent {
            let (point, floor) = self.positions.get(asker.entity).ok_or(PathError::NoStart)?;
            let (site, way_out) = footing(grid.layout(), &view.graph, agent, point, floor)?;
            return Ok(way_out.unwrap_or(site));
        }
        let (layout, size) = (grid.layout(), view.graph.size);
        let locate =
            |entity| self.locate(layout, entity).map(|(point, floor, _)| (point, floor, None));
        let resolver = Resolver { layout, size, locate };
        let start = match asker.request.start {
            Some(NavPlace::Point(point)) => {
                let place = (point, self.positions.floor(asker.entity));
                return self.carried(layout, asker, place, UVec2::splat(size.into()));
            }
            Some(place) => resolver.area(place, 0, None),
            None => match resolver.area(asker.entity.into(), 0, None) {
                Err(PathError::TargetLost) => Err(PathError::NoStart),
                found => found,
            },
        };
        Ok(start?.0)
    }

    pub(super) fn aim(
        &self,
        grid: &NavGrid,
        view: &View,
        asker: &AskerItem,
        floor: i32,
    ) -> Result<Aim, PathError> {
        let request = asker.request;
        if request.start.is_none() && request.goals[..] == [NavPlace::Entity(asker.entity)] {
            return Err(PathError::ChasesItself);
        }
        let (layout, size) = (grid.layout(), view.graph.size);
        let resolver = Resolver { layout, size, locate: |entity| self.locate(layout, entity) };
        let mut aim = resolver.aim(request, asker.order.floor.unwrap_or(floor))?;
        let mut takes_room = false;
        for place in 0..aim.areas.len() {
            let Area { site, index, .. } = aim.areas[place];
            match request.goals[index as usize] {
                NavPlace::Cell(_) => {}
                NavPlace::Point(point) => {
                    let size = request.footprint.unwrap_or(UVec2::splat(size.into()));
                    aim.areas[place].site =
                        self.carried(layout, asker, (point, site.floor), size)?;
                }
                NavPlace::Entity(entity) => {
                    let mut blocks =
                        self.blocks(entity).map(|(site, size)| Area { site, size, index });
                    if let Some(first) = blocks.next() {
                        (aim.areas[place], takes_room) = (first, true);
                        aim.areas.extend(blocks);
                    }
                    takes_room |= self.targets.get(entity).is_ok_and(|target| target.2);
                }
            }
        }
        // No one can stand where a solid or an obstacle is, so going to one means going next to it.
        if aim.reach == Reach::At && takes_room {
            aim.reach = Reach::NextTo;
        }
        Ok(aim)
    }
}
