//! Turns the places that a request names into positions on the lattice.

use bevy::prelude::*;
use bevy_ecs_tilemap::tiles::TilePos;
use smallvec::SmallVec;

use super::request::{NavPlace, PathRequest};
use crate::{
    geometry::{LatticePos, Layout, NavCell},
    search::{Area, GoalSpec, PathError, Reach},
};

pub(crate) struct Resolver<'a, F> {
    pub layout: &'a Layout,
    /// The size of the unit that asks.
    pub size: u8,
    /// The world point and floor of an entity, and its footprint if it has one.
    pub locate: F,
}

impl<F: Fn(Entity) -> Result<(Vec2, i32, Option<UVec2>), PathError>> Resolver<'_, F> {
    /// The area of `place`, with `footprint` if it has none of its own.
    #[inline(always)]
    pub(crate) fn area(
        &self,
        place: NavPlace,
        floor: i32,
        footprint: Option<UVec2>,
    ) -> Result<(LatticePos, UVec2), PathError> {
        let (point, floor, footprint) = match place {
            NavPlace::Cell(cell) => {
                return Ok((self.layout.tiling.pos(cell), footprint.unwrap_or(UVec2::ONE)));
            }
            NavPlace::Tile(at) => {
                let cell = NavCell::from(TilePos::from(at)).on_floor(floor);
                return Ok((self.layout.tiling.pos(cell), footprint.unwrap_or(UVec2::ONE)));
            }
            NavPlace::Point(point) => (point, floor, footprint),
            NavPlace::Entity(entity) => {
                let (point, floor, own) = (self.locate)(entity)?;
                (point, floor, own.or(footprint))
            }
        };
        let pos = self.layout.corner_at(
            point,
            floor,
            footprint.unwrap_or(UVec2::splat(self.size.into())),
        );
        Ok((pos.ok_or(PathError::BadPosition)?, footprint.unwrap_or(UVec2::ONE)))
    }

    /// Where `request` may end, for a start on `floor`. One of several goals may be gone.
    #[inline]
    pub(crate) fn spec(&self, request: &PathRequest, floor: i32) -> Result<GoalSpec, PathError> {
        if request.reach == Reach::Conflicting {
            return Err(PathError::ConflictingOptions);
        }
        let unset = Area { pos: LatticePos::default(), size: UVec2::ONE, index: 0 };
        let mut spec = GoalSpec {
            areas: SmallVec::from_elem(unset, request.goals.len()),
            reach: request.reach,
        };
        let (areas, mut count) = (&mut spec.areas[..], 0);
        for (index, &place) in (0..).zip(&request.goals) {
            match self.area(place, floor, request.footprint) {
                Ok((pos, size)) => (areas[count], count) = (Area { pos, size, index }, count + 1),
                Err(PathError::TargetLost) => {}
                Err(error) => return Err(error),
            }
        }
        spec.areas.truncate(count);
        match (spec.areas.len(), request.goals.len()) {
            (_, 0) => Err(PathError::NoGoal),
            (0, _) => Err(PathError::TargetLost),
            _ => Ok(spec),
        }
    }
}
