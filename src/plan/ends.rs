//! Looks up where a request starts and what it aims at.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_ecs_tilemap::{map::TilemapId, tiles::TilePos};

use super::asker::AskerItem;
use crate::{
    NavGrid, NavObstacle, NavPlace, NavProfile, NavSolid, PathError, PathRequest,
    agent::footing,
    grid::Site,
    request::Resolver,
    search::{Aim, Reach},
    sync::{Mirror, Positions},
    tables::View,
};

#[derive(SystemParam)]
pub(crate) struct Ends<'w, 's> {
    pub(super) positions: Positions<'w, 's>,
    mirror: Res<'w, Mirror>,
    targets: Query<
        'w,
        's,
        (
            Option<(&'static TilePos, &'static TilemapId)>,
            Option<&'static NavObstacle>,
            Option<&'static NavProfile>,
            Has<NavSolid>,
        ),
    >,
}

impl Ends<'_, '_> {
    /// The world point and floor of an entity, and its footprint if it has one.
    fn locate(&self, entity: Entity) -> Result<(Vec2, i32, Option<UVec2>), PathError> {
        let (tile, obstacle, profile, _) =
            self.targets.get(entity).map_err(|_| PathError::TargetLost)?;
        let drawn = tile.and_then(|(&at, map)| self.mirror.locate(map.0, at));
        let (point, floor) =
            drawn.or_else(|| self.positions.get(entity)).ok_or(PathError::TargetLost)?;
        let body = profile
            .map(NavProfile::width)
            .filter(|&size| size > 1)
            .map(|size| UVec2::splat(size.into()));
        Ok((point, floor, obstacle.map(|obstacle| obstacle.size).or(body)))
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
        let locate = |entity| self.locate(entity).map(|(point, floor, _)| (point, floor, None));
        let resolver = Resolver { layout: grid.layout(), size: view.graph.size, locate };
        let start = match asker.request.start {
            Some(place @ NavPlace::Point(_)) => {
                resolver.area(place, self.positions.floor(asker.entity), None)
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
        let resolver = Resolver {
            layout: grid.layout(),
            size: view.graph.size,
            locate: |entity| self.locate(entity),
        };
        let mut aim = resolver.aim(request, asker.order.floor.unwrap_or(floor))?;
        // No one can stand where a solid or an obstacle is, so going to one means going next to it.
        let takes_room = |place: &NavPlace| match place {
            &NavPlace::Entity(entity) => {
                self.targets.get(entity).is_ok_and(|target| target.3 || target.1.is_some())
            }
            _ => false,
        };
        if aim.reach == Reach::At && request.goals.iter().any(takes_room) {
            aim.reach = Reach::NextTo;
        }
        Ok(aim)
    }
}
