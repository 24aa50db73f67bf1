//! Where entities are. `GlobalTransform` will not do: it is stale on the frame of a spawn, and
//! never updates without the transform plugin.

use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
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

/// What a transform does to the plane at z = 0.
pub(crate) fn flat(transform: Affine3A) -> Affine2 {
    Affine2::from_cols(
        transform.x_axis.truncate(),
        transform.y_axis.truncate(),
        transform.translation.truncate(),
    )
}

/// A disabled ancestor still places its children.
#[derive(SystemParam)]
pub(crate) struct Positions<'w, 's> {
    nodes: Query<
        'w,
        's,
        (Option<&'static Transform>, Option<&'static ChildOf>, Option<&'static NavFloor>),
        Allow<Disabled>,
    >,
}

impl Positions<'_, '_> {
    /// `entity` and then its ancestors.
    pub(crate) fn lineage(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        core::iter::successors(Some(entity), |&entity| {
            self.nodes.get(entity).ok()?.1.map(ChildOf::parent)
        })
    }

    /// From the space of `entity` to the world.
    pub(crate) fn transform(&self, entity: Entity) -> Affine3A {
        self.compose(self.lineage(entity))
    }

    /// From the space of `entity` to that of `other`. It is exact for an ancestor, wherever that is.
    pub(super) fn relative(&self, entity: Entity, other: Entity) -> Affine2 {
        if self.lineage(entity).any(|ancestor| ancestor == other) {
            flat(self.compose(self.lineage(entity).take_while(|&ancestor| ancestor != other)))
        } else {
            flat(self.transform(other)).inverse() * flat(self.transform(entity))
        }
    }

    fn compose(&self, lineage: impl Iterator<Item = Entity>) -> Affine3A {
        let locals = lineage.filter_map(|entity| self.nodes.get(entity).ok()?.0);
        locals.fold(Affine3A::IDENTITY, |whole, local| local.compute_affine() * whole)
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

/// As [`Positions`], and moves entities too.
#[derive(SystemParam)]
pub(crate) struct PositionsMut<'w, 's> {
    nodes: Query<
        'w,
        's,
        (Option<&'static mut Transform>, Option<&'static ChildOf>, Option<&'static NavFloor>),
        Allow<Disabled>,
    >,
}

impl<'s> PositionsMut<'_, 's> {
    fn read(&self) -> Positions<'_, 's> {
        Positions { nodes: self.nodes.as_readonly() }
    }

    #[inline]
    pub(crate) fn get(&self, entity: Entity) -> Option<(Vec2, i32)> {
        self.read().get(entity)
    }

    /// Where an entity is in the space of its parent.
    pub(crate) fn local(&self, entity: Entity) -> Option<Vec2> {
        Some(self.nodes.get(entity).ok()?.0?.translation.truncate())
    }

    pub(crate) fn set_local(&mut self, entity: Entity, to: Vec2) {
        if let Ok((Some(mut transform), ..)) = self.nodes.get_mut(entity)
            && transform.translation.truncate() != to
        {
            transform.translation = to.extend(transform.translation.z);
        }
    }

    /// The world point that an entity would be on, were it at `local` in the space of its parent.
    pub(crate) fn to_world(&self, entity: Entity, local: Vec2) -> Vec2 {
        let Ok((Some(own), Some(parent), _)) = self.nodes.get(entity) else { return local };
        self.read().transform(parent.0).transform_point3(local.extend(own.translation.z)).truncate()
    }

    /// Moves an entity from one world point to another, and returns that as [`get`](Self::get)
    /// will read it.
    pub(crate) fn set(&mut self, entity: Entity, from: Vec2, to: Vec2) -> Vec2 {
        let Ok((Some(own), parent, _)) = self.nodes.get(entity) else { return from };
        let (z, whole) = (own.translation.z, parent.map(|parent| self.read().transform(parent.0)));
        let local = whole.map_or(to, |whole| {
            flat(whole).inverse().transform_point2(to - whole.z_axis.truncate() * z)
        });
        match self.nodes.get_mut(entity) {
            Ok((Some(mut transform), ..)) if to != from && local.is_finite() => {
                transform.translation = local.extend(z);
                whole.map_or(to, |whole| whole.transform_point3(transform.translation).truncate())
            }
            _ => from,
        }
    }
}
