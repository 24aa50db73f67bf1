//! The description of a path that is wanted.

mod getters;

use bevy::{ecs::entity::MapEntities, prelude::*};
use bevy_ecs_tilemap::tiles::TilePos;
use smallvec::SmallVec;

use super::{order::Order, status::NavStatus};
use crate::{
    geometry::NavCell,
    map::NavProfile,
    search::{Algorithm, Heuristic, Options, Reach},
};

/// One end of a path. It converts from a [`NavCell`], a [`TilePos`], a pair of `i32`, a world
/// point or an [`Entity`].
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "bevy_tilenav::request"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum NavPlace {
    /// A cell.
    Cell(NavCell),
    /// The cell that is under a world point when the request is inserted, on the floor where the
    /// path starts. If the map moves, it is still that cell.
    Point(Vec2),
    /// Wherever an entity is. An agent chases it, unless it is a tile.
    Entity(Entity),
    /// The cell with the x and y of a `TilePos`, on the floor where the path starts.
    Tile(UVec2),
}

macro_rules! place_from {
    ($($source:ty => $make:expr),* $(,)?) => {$(
        impl From<$source> for NavPlace {
            fn from(place: $source) -> Self {
                $make(place)
            }
        }
    )*};
}

place_from! {
    NavCell => Self::Cell,
    TilePos => |tile: TilePos| Self::Tile(tile.into()),
    IVec2 => |at: IVec2| Self::Cell(at.into()),
    (i32, i32) => |at: (i32, i32)| Self::Cell(at.into()),
    Vec2 => Self::Point,
    Vec3 => |point: Vec3| Self::Point(point.truncate()),
    Entity => Self::Entity,
}

/// Asks for a path.
///
/// On a [`NavAgent`](crate::NavAgent) it is a standing order: the agent walks there, and its
/// path is kept valid as the map changes and the target moves. Insert another to redirect the
/// agent, and remove it to stop. On any other entity it is answered once.
///
/// The answer is a [`NavPath`](crate::NavPath) and a [`NavStatus`] on the same entity, and a
/// [`PathFound`](crate::PathFound) or [`PathFailed`](crate::PathFailed) event.
/// [`NavGrid::find_path`](crate::NavGrid::find_path) takes the same description.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilenav::prelude::*;
/// fn give_orders(mut commands: Commands, player: Single<Entity, With<Name>>) {
///     commands.spawn((NavAgent::new(60.0), PathRequest::to(*player).within(3)));
///     commands.spawn(PathRequest::between((0, 0), (9, 4)).or_closest());
/// }
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[component(immutable, map_entities)]
#[require(NavStatus, Order)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[type_path = "bevy_tilenav::request"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct PathRequest {
    #[cfg(feature = "serde")]
    #[reflect(ignore)]
    pub(crate) version: crate::format::Format,
    pub(crate) start: Option<NavPlace>,
    pub(crate) goals: SmallVec<[NavPlace; 1]>,
    pub(crate) reach: Reach,
    pub(crate) footprint: Option<UVec2>,
    pub(crate) profile: Option<NavProfile>,
    pub(crate) options: Options,
    pub(crate) keep_updated: bool,
}

impl<P: Into<NavPlace>> From<P> for PathRequest {
    #[inline]
    fn from(goal: P) -> Self {
        Self::to(goal)
    }
}

impl MapEntities for PathRequest {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        for place in self.start.iter_mut().chain(&mut self.goals) {
            if let NavPlace::Entity(entity) = place {
                *entity = mapper.get_mapped(*entity);
            }
        }
    }
}

/// # Where to
impl PathRequest {
    /// From where this entity is to `goal`.
    #[inline]
    pub fn to(goal: impl Into<NavPlace>) -> Self {
        Self::to_nearest([goal])
    }

    /// From `start` to `goal`. An agent always starts where it is.
    pub fn between(start: impl Into<NavPlace>, goal: impl Into<NavPlace>) -> Self {
        Self::to(goal).starting_at(start)
    }

    /// To whichever of `goals` is cheapest to reach, found by one search.
    /// [`NavPath::goal_index`](crate::NavPath::goal_index) says which.
    #[inline]
    pub fn to_nearest(goals: impl IntoIterator<Item = impl Into<NavPlace>>) -> Self {
        Self {
            #[cfg(feature = "serde")]
            version: crate::format::Format,
            start: None,
            goals: goals.into_iter().map(Into::into).collect(),
            reach: Reach::At,
            footprint: None,
            profile: None,
            options: Options::default(),
            keep_updated: false,
        }
    }

    /// The cheapest way to a cell that is at least `steps` steps from each of `threats`. With
    /// [`or_closest`](Self::or_closest) a cornered unit gets as far away as it can.
    pub fn away_from(threats: impl IntoIterator<Item = impl Into<NavPlace>>, steps: u32) -> Self {
        Self { reach: Reach::AwayFrom(steps), ..Self::to_nearest(threats) }
    }

    /// Starts at `start` and not where this entity is. An agent always starts where it is.
    #[must_use]
    pub fn starting_at(self, start: impl Into<NavPlace>) -> Self {
        Self { start: Some(start.into()), ..self }
    }

    /// Ends one legal step from the goal, which may be a wall itself. So it does not reach across a
    /// thin wall, or round a corner that it could not cut.
    #[must_use]
    pub fn adjacent(self) -> Self {
        Self { reach: self.reach.and(Reach::NextTo), ..self }
    }

    /// Ends on the first cell that is at most `steps` steps from the goal, as if no wall were
    /// between them. With [`adjacent`](Self::adjacent) or [`away_from`](Self::away_from) as well, the
    /// request fails with [`ConflictingOptions`](crate::PathError::ConflictingOptions).
    #[must_use]
    pub fn within(self, steps: u32) -> Self {
        Self { reach: self.reach.and(Reach::Within(steps)), ..self }
    }

    /// Makes each goal as large as a [`NavObstacle::sized`](crate::NavObstacle::sized) there
    /// would be; a cell names its lowest, leftmost corner. An obstacle entity needs none.
    #[must_use]
    pub fn footprint(self, width: u32, height: u32) -> Self {
        Self { footprint: Some(UVec2::new(width, height)), ..self }
    }

    /// If the goal cannot be reached, gets as close as possible, and marks the path
    /// [partial](crate::NavPath::is_partial).
    #[must_use]
    pub fn or_closest(mut self) -> Self {
        self.options.closest = true;
        self
    }
}

/// # How
impl PathRequest {
    /// Gives up with [`TooCostly`](crate::PathError::TooCostly) on a path that would cost more
    /// than `tiles`.
    #[must_use]
    pub fn max_cost(mut self, tiles: f32) -> Self {
        self.options.max_cost = Some(tiles);
        self
    }

    /// Searches for this kind of unit, whatever [`NavProfile`] the entity has.
    #[must_use]
    pub fn profile(self, profile: NavProfile) -> Self {
        Self { profile: Some(profile), ..self }
    }

    /// Treats `cells` as walls, but for those that the unit starts on.
    #[must_use]
    pub fn avoiding(mut self, cells: impl IntoIterator<Item = impl Into<NavCell>>) -> Self {
        self.options.avoid.extend(cells.into_iter().map(Into::into));
        self
    }

    /// Keeps the answer up to date on an entity that is no agent.
    #[must_use]
    pub fn keep_updated(self) -> Self {
        Self { keep_updated: true, ..self }
    }

    /// Pulls the path straight wherever a line costs no more.
    #[must_use]
    pub fn smoothed(mut self) -> Self {
        self.options.smooth = true;
        self
    }

    /// How far [smoothed](Self::smoothed) and [Theta*](Algorithm::ThetaStar) lines keep from
    /// walls, in cells, from 0 to 0.5. The default is 0.25.
    #[must_use]
    pub fn radius(mut self, cells: f32) -> Self {
        self.options.radius = cells;
        self
    }

    /// Searches with `algorithm` if it can serve this map and request.
    #[must_use]
    pub fn algorithm(mut self, algorithm: Algorithm) -> Self {
        self.options.algorithm = algorithm;
        self
    }

    /// Searches with `heuristic` alone, and no landmarks.
    #[must_use]
    pub fn heuristic(mut self, heuristic: Heuristic) -> Self {
        self.options.heuristic = Some(heuristic);
        self
    }

    /// Weighted A*: expands fewer nodes, for a path that costs at most `weight` times the
    /// cheapest.
    #[must_use]
    pub fn weight(mut self, weight: f32) -> Self {
        self.options.weight = weight;
        self
    }
}

impl PathRequest {
    /// The profile that counts for an entity: its request's, or else its own.
    #[inline]
    pub(crate) fn effective_profile<'a>(
        request: Option<&'a Self>,
        own: Option<&'a NavProfile>,
    ) -> Option<&'a NavProfile> {
        request.and_then(|request| request.profile.as_ref()).or(own)
    }

    /// Whether this asks for the same as `old`. `same_cell` compares an old point with a new one.
    pub(crate) fn repeats(&self, mut old: Self, same_cell: impl Fn(Vec2, Vec2) -> bool) -> bool {
        for places in old.goals.iter_mut().zip(&self.goals) {
            if let (NavPlace::Point(old), &NavPlace::Point(new)) = places {
                if !same_cell(*old, new) {
                    return false;
                }
                *old = new;
            }
        }
        old == *self
    }
}
