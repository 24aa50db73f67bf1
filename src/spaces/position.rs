//! Where entities are. `GlobalTransform` will not do: it is stale on the frame of a spawn, and
//! never updates without the transform plugin.

use bevy::{
    ecs::{entity_disabling::Disabled, query::QueryData, system::SystemParam},
    math::{Affine2, Affine3A},
    prelude::*,
};

use super::space::{InNavSpace, NavSpace, SpaceId};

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

/// Holds an agent to the side of the point that it has reached on its path. Both points are in the
/// space of its parent. It counts only while the agent is where it was last shown.
#[derive(Component, Clone, Copy, Debug, Default)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Sidestep {
    pub on_path: Vec2,
    pub shown: Vec2,
}

impl Sidestep {
    /// The point on its path of an entity whose `Transform` is at `shown`.
    #[inline]
    pub(crate) fn read(own: Option<&Self>, shown: Vec2) -> Vec2 {
        own.filter(|own| own.shown == shown).map_or(shown, |own| own.on_path)
    }

    /// Moves that point to `to`, and returns where the entity is shown now.
    #[inline]
    pub(crate) fn follow(own: Option<&mut Self>, shown: Vec2, to: Vec2) -> Vec2 {
        let Some(own) = own else { return to };
        *own = Self { on_path: to, shown: to + (shown - Self::read(Some(own), shown)) };
        own.shown
    }
}

/// A floor of a space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Level {
    pub space: SpaceId,
    pub floor: i32,
}

/// What an entity passes down to its descendants, besides its transform.
#[derive(QueryData)]
struct Heritage {
    parent: Option<&'static ChildOf>,
    floor: Option<&'static NavFloor>,
    is_space: Has<NavSpace>,
    in_space: Option<&'static InNavSpace>,
}

impl HeritageItem<'_, '_> {
    /// The space that `entity` itself is, or names.
    #[inline]
    fn space(&self, entity: Entity) -> Option<Entity> {
        self.is_space.then_some(entity).or(self.in_space.map(|named| named.0))
    }
}

/// A disabled ancestor still places its children.
#[derive(SystemParam)]
pub(crate) struct Positions<'w, 's> {
    nodes: Query<
        'w,
        's,
        (Option<&'static Transform>, Option<&'static Sidestep>, Heritage),
        Allow<Disabled>,
    >,
}

impl Positions<'_, '_> {
    /// `entity` and then its ancestors.
    pub(crate) fn lineage(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        core::iter::successors(Some(entity), |&entity| {
            self.nodes.get(entity).ok()?.2.parent.map(ChildOf::parent)
        })
    }

    /// From the space of `entity` to the world.
    pub(crate) fn transform(&self, entity: Entity) -> Affine3A {
        self.compose(entity, None)
    }

    /// From the space of `entity` to that of `other`. It is exact for an ancestor, wherever that is.
    pub(crate) fn relative(&self, entity: Entity, other: Entity) -> Affine2 {
        if self.lineage(entity).any(|ancestor| ancestor == other) {
            flat(self.compose(entity, Some(other)))
        } else {
            flat(self.transform(other)).inverse() * flat(self.transform(entity))
        }
    }

    fn compose(&self, entity: Entity, until: Option<Entity>) -> Affine3A {
        let (mut whole, mut next) = (Affine3A::IDENTITY, Some(entity));
        while next != until
            && let Some((local, _, heritage)) = next.and_then(|next| self.nodes.get(next).ok())
        {
            whole = local.map_or(whole, |local| local.compute_affine() * whole);
            next = heritage.parent.map(ChildOf::parent);
        }
        whole
    }

    /// The space and the floor of an entity.
    #[inline]
    pub(crate) fn level(&self, entity: Entity) -> Level {
        let (mut space, mut floor, mut next) = (None, None, Some(entity));
        while let Some(entity) = next
            && let Ok((.., heritage)) = self.nodes.get(entity)
        {
            space = space.or(heritage.space(entity));
            floor = floor.or(heritage.floor);
            next = heritage.parent.map(ChildOf::parent);
        }
        Level { space: SpaceId(space), floor: floor.map_or(0, |floor| floor.0) }
    }

    /// The world point of an entity that has a `Transform`.
    #[inline]
    pub(crate) fn point(&self, entity: Entity) -> Option<Vec2> {
        Some(self.locate(entity)?.0)
    }

    /// The world point of an entity that has a `Transform`, and its space and floor.
    #[inline]
    pub(crate) fn locate(&self, entity: Entity) -> Option<(Vec2, Level)> {
        let (transform, sidestep, heritage) = self.nodes.get(entity).ok()?;
        let shown = transform?.translation;
        let local = Sidestep::read(sidestep, shown.truncate());
        Some(match heritage.parent {
            None => {
                let floor = heritage.floor.map_or(0, |floor| floor.0);
                (local, Level { space: SpaceId(heritage.space(entity)), floor })
            }
            Some(parent) => {
                let point = self.transform(parent.0).transform_point3(local.extend(shown.z));
                (point.truncate(), self.level(entity))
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
        (Option<&'static mut Transform>, Option<&'static mut Sidestep>, Heritage),
        Allow<Disabled>,
    >,
}

impl<'s> PositionsMut<'_, 's> {
    #[inline]
    pub(crate) fn read(&self) -> Positions<'_, 's> {
        Positions { nodes: self.nodes.as_readonly() }
    }

    /// From the plane that a child moves in to the world. It is `None` for an entity with no parent.
    #[inline]
    fn plane(&self, entity: Entity) -> Option<Affine2> {
        let (own, _, heritage) = self.nodes.get(entity).ok()?;
        let (parent, z) = (heritage.parent?.0, own?.translation.z);
        Some(flat(self.read().transform(parent) * Affine3A::from_translation(Vec3::Z * z)))
    }

    /// Moves an entity to a world point, and returns that as [`Positions::point`] will read it.
    pub(crate) fn set_point(&mut self, entity: Entity, to: Vec2) -> Option<Vec2> {
        let plane = self.plane(entity);
        let local = plane.map_or(to, |plane| plane.inverse().transform_point2(to));
        let (transform, sidestep, _) =
            self.nodes.get_mut(entity).ok().filter(|_| local.is_finite())?;
        let own = &mut transform?.into_inner().translation;
        *own = Sidestep::follow(sidestep.map(Mut::into_inner), own.truncate(), local).extend(own.z);
        plane.map_or(Some(to), |_| self.read().point(entity))
    }

    /// How far an entity is shown from its point, in the world.
    #[inline]
    pub(crate) fn sidestep(&self, entity: Entity) -> Vec2 {
        let Ok((Some(own), sidestep, heritage)) = self.nodes.get(entity) else { return Vec2::ZERO };
        let shown = own.translation.truncate();
        let offset = shown - Sidestep::read(sidestep, shown);
        let plane = heritage.parent.and_then(|_| self.plane(entity));
        plane.map_or(offset, |plane| plane.transform_vector2(offset))
    }

    /// Shows an entity `offset` from its point. With `None` its point becomes where it is shown.
    #[inline]
    pub(crate) fn set_sidestep(&mut self, entity: Entity, offset: Option<Vec2>) {
        let plane = self.plane(entity);
        let offset =
            offset.map(|offset| plane.map_or(offset, |plane| plane.matrix2.inverse() * offset));
        let Ok((Some(mut transform), Some(mut own), _)) = self.nodes.get_mut(entity) else {
            return;
        };
        let was = transform.translation.truncate();
        let on_path = offset.map_or(was, |_| Sidestep::read(Some(&own), was));
        let shown = on_path + offset.unwrap_or_default();
        if shown.is_finite() {
            *own = Sidestep { on_path, shown };
            if shown != was {
                transform.translation = shown.extend(transform.translation.z);
            }
        }
    }
}
