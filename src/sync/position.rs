//! Where entities are. `GlobalTransform` will not do: it is stale on the frame of a spawn, and
//! never updates without the transform plugin.

use bevy::{
    ecs::system::SystemParam,
    math::{Affine2, Affine3A},
    prelude::*,
};

/// The floor that a tilemap, an agent, an obstacle or a target is on. Without it an entity is on
/// the floor of its nearest ancestor that has one, or else on floor 0.
///
/// The plugin updates an agent's floor when it takes a link to another.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_tilenav"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NavFloor(pub i32);

/// The transform from an entity's space to the world. `local` gives an entity's own transform
/// and its parent.
#[inline]
pub(crate) fn world_transform(
    entity: Option<Entity>,
    mut local: impl FnMut(Entity) -> (Option<Transform>, Option<Entity>),
) -> Affine3A {
    let (mut next, mut whole) = (entity, Affine3A::IDENTITY);
    while let Some(entity) = next {
        let (transform, parent) = local(entity);
        whole = transform.map_or(whole, |transform| transform.compute_affine() * whole);
        next = parent;
    }
    whole
}

/// What a transform does to the plane at z = 0.
pub(crate) fn flat(transform: Affine3A) -> Affine2 {
    Affine2::from_cols(
        transform.x_axis.truncate(),
        transform.y_axis.truncate(),
        transform.translation.truncate(),
    )
}

#[derive(SystemParam)]
pub(crate) struct Positions<'w, 's> {
    nodes: Query<
        'w,
        's,
        (Option<&'static Transform>, Option<&'static ChildOf>, Option<&'static NavFloor>),
    >,
}

impl Positions<'_, '_> {
    pub(crate) fn exists(&self, entity: Entity) -> bool {
        self.nodes.contains(entity)
    }

    /// `entity` and then its ancestors.
    pub(crate) fn lineage(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        core::iter::successors(Some(entity), |&entity| {
            self.nodes.get(entity).ok()?.1.map(ChildOf::parent)
        })
    }

    pub(crate) fn transform(&self, entity: Entity) -> Affine3A {
        world_transform(Some(entity), |entity| {
            let (transform, parent, _) = self.nodes.get(entity).unwrap_or_default();
            (transform.copied(), parent.map(ChildOf::parent))
        })
    }

    pub(crate) fn floor(&self, entity: Entity) -> i32 {
        self.lineage(entity)
            .find_map(|entity| self.nodes.get(entity).ok()?.2)
            .map_or(0, |floor| floor.0)
    }

    /// The world point and the floor of an entity that has a `Transform`.
    #[inline]
    pub(crate) fn get(&self, entity: Entity) -> Option<(Vec2, i32)> {
        let (transform, parent, floor) = self.nodes.get(entity).ok()?;
        let local = transform?.translation;
        Some(match parent {
            None => (local.truncate(), floor.map_or(0, |floor| floor.0)),
            Some(parent) => {
                (self.transform(parent.0).transform_point3(local).truncate(), self.floor(entity))
            }
        })
    }
}
