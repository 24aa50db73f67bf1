//! Grids beside the default one.

use bevy::{
    ecs::{entity::EntityHashSet, entity_disabling::Disabled, system::SystemParam},
    prelude::*,
};

use crate::{geometry::NavCell, grid::NavGrid, map::NavTile};

/// A [`NavGrid`] of its own, beside the resource: a battle map, or one match of several on a server.
///
/// The entity and its descendants belong to this space, and so does an entity that names it with
/// [`InNavSpace`]. Their tilemaps, obstacles and links make up this grid, their requests are
/// answered on it, and their solids meet only each other. Spaces may overlap in the world.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilenav::prelude::*;
/// fn start_battle(mut commands: Commands, tilemap: Entity) {
///     commands.entity(tilemap).insert((NavSpace::default(), NavLayer::terrain()));
///     commands.spawn((NavAgent::new(60.0), PathRequest::to((3, 4)), ChildOf(tilemap)));
/// }
///
/// fn preview(battle: Single<&NavSpace>) {
///     info!("{:?}", battle.find_path((0, 0), (3, 4)));
/// }
/// ```
#[derive(Component, Clone, Debug, Default, Deref, DerefMut, Reflect)]
#[reflect(opaque, Component, Clone, Default)]
#[type_path = "bevy_tilenav"]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    reflect(Serialize, Deserialize)
)]
pub struct NavSpace(pub NavGrid);

impl NavSpace {
    /// [`NavGrid::set`], which `Reflect::set` would hide.
    pub fn set(&mut self, cell: impl Into<NavCell>, tile: NavTile) {
        self.0.set(cell, tile);
    }
}

/// Puts an entity and its descendants in the [`NavSpace`] of another, which need not be its ancestor.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[relationship(relationship_target = NavSpaceMembers)]
#[reflect(Component)]
#[type_path = "bevy_tilenav"]
pub struct InNavSpace(#[entities] pub Entity);

/// The entities that name this one with [`InNavSpace`].
#[derive(Component, Debug, Default, Reflect)]
#[relationship_target(relationship = InNavSpace)]
#[reflect(Component)]
#[type_path = "bevy_tilenav"]
pub struct NavSpaceMembers(EntityHashSet);

/// Names a space by the entity that has its `NavSpace`. The default names the `NavGrid` resource.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct SpaceId(pub Option<Entity>);

/// The grid of every space.
#[derive(SystemParam)]
pub(crate) struct Grids<'w, 's> {
    default: Res<'w, NavGrid>,
    others: Query<'w, 's, (Entity, &'static NavSpace), Allow<Disabled>>,
    named: Query<'w, 's, (), (With<NavSpaceMembers>, Allow<Disabled>)>,
}

impl Grids<'_, '_> {
    #[inline]
    pub(crate) fn get(&self, space: SpaceId) -> Option<&NavGrid> {
        space.0.map_or(Some(&self.default), |entity| Some(&self.others.get(entity).ok()?.1.0))
    }

    /// Whether every entity is sure to be in the default space.
    pub(crate) fn is_single(&self) -> bool {
        self.others.is_empty() && self.named.is_empty()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (SpaceId, &NavGrid)> {
        let others = self.others.iter().map(|(entity, space)| (SpaceId(Some(entity)), &space.0));
        [(SpaceId::default(), &*self.default)].into_iter().chain(others)
    }
}

/// As [`Grids`], and edits them too.
#[derive(SystemParam)]
pub(crate) struct GridsMut<'w, 's> {
    default: ResMut<'w, NavGrid>,
    others: Query<'w, 's, (Entity, &'static mut NavSpace), Allow<Disabled>>,
}

impl GridsMut<'_, '_> {
    pub(crate) fn get(&mut self, space: SpaceId) -> Option<Mut<'_, NavGrid>> {
        let Some(entity) = space.0 else { return Some(self.default.reborrow()) };
        Some(self.others.get_mut(entity).ok()?.1.map_unchanged(|space| &mut space.0))
    }

    /// Every space, in an order that does not depend on how entities are stored.
    pub(crate) fn ids(&self) -> Vec<SpaceId> {
        let others = self.others.iter().map(|(entity, _)| SpaceId(Some(entity)));
        let mut ids: Vec<SpaceId> = others.chain([SpaceId::default()]).collect();
        ids.sort_unstable();
        ids
    }
}
