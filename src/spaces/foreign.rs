//! Components of crates that this one may not depend on.

use bevy::{
    ecs::{
        archetype::{Archetype, ArchetypeEntity},
        component::{ComponentId, ComponentInfo},
    },
    prelude::*,
};

/// A component that was found by its name in the type registry.
#[derive(Clone, Copy)]
pub(crate) struct Foreign(pub ComponentId);

impl Foreign {
    /// `None` if the game does not use the type, or has never spawned it.
    pub(crate) fn find(world: &World, type_path: &str) -> Option<Self> {
        let registry = world.get_resource::<AppTypeRegistry>()?.read();
        let type_id = registry.get_with_type_path(type_path)?.type_id();
        world.components().get_valid_id(type_id).map(Self)
    }

    pub(crate) fn is_on(self, world: &World, entity: Entity) -> bool {
        world.get_entity(entity).is_ok_and(|entity| entity.contains_id(self.0))
    }

    /// The entities that have it, disabled or not.
    pub(crate) fn entities(self, world: &World) -> impl Iterator<Item = Entity> {
        self.entities_in(world, |_| true)
    }

    pub(crate) fn entities_without<C: Component>(
        self,
        world: &World,
    ) -> impl Iterator<Item = Entity> {
        let other = world.component_id::<C>();
        self.entities_in(world, move |archetype| other.is_none_or(|id| !archetype.contains(id)))
    }

    pub(crate) fn entities_with<C: Component>(self, world: &World) -> impl Iterator<Item = Entity> {
        let other = world.component_id::<C>();
        self.entities_in(world, move |archetype| other.is_some_and(|id| archetype.contains(id)))
    }

    fn entities_in(
        self,
        world: &World,
        filter: impl Fn(&Archetype) -> bool,
    ) -> impl Iterator<Item = Entity> {
        let holders = world.archetypes().component_index().get(&self.0).into_iter().flatten();
        let archetypes = holders.map(|(&id, _)| &world.archetypes()[id]);
        let archetypes = archetypes.filter(move |archetype| filter(archetype));
        archetypes.flat_map(|archetype| archetype.entities().iter().map(ArchetypeEntity::id))
    }

    /// A copy of the part of an entity's component that a reflection path such as `.size` names.
    pub(crate) fn field<T: Reflect + Clone>(
        self,
        world: &World,
        entity: Entity,
        path: &str,
    ) -> Option<T> {
        self.value(world, entity)?.path::<T>(path).ok().cloned()
    }

    /// Replaces the part of an entity's component that a reflection path names.
    pub(crate) fn set_field<T: Reflect>(
        self,
        world: &mut World,
        entity: Entity,
        path: &str,
        value: T,
    ) {
        let type_id = world.components().get_info(self.0).and_then(ComponentInfo::type_id);
        if let Some(mut component) = type_id.and_then(|id| world.get_reflect_mut(entity, id).ok())
            && let Ok(field) = component.path_mut::<T>(path)
        {
            *field = value;
        }
    }

    pub(crate) fn value(self, world: &World, entity: Entity) -> Option<&dyn Reflect> {
        world.get_reflect(entity, world.components().get_info(self.0)?.type_id()?).ok()
    }
}
