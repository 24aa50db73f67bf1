//! Reads the maps that `bevy_ecs_tiled` and `bevy_ecs_ldtk` spawn, and describes their layers and
//! objects to sync.
//!
//! With an editor's cargo feature this reads the editor's file. Without it, it learns what it can
//! from the loader's components, which it finds by name.

mod ldtk;
mod missing;
#[cfg(any(feature = "tiled", feature = "ldtk"))]
mod nav_map;
mod tiled;

use bevy::prelude::*;

#[cfg(any(feature = "tiled", feature = "ldtk"))]
pub use self::nav_map::{MapKey, NavMap};
use crate::{spaces::Foreign, tilemap::EditorLayer};

pub(crate) fn build(app: &mut App) {
    app.init_resource::<missing::Missing>();
    #[cfg(any(feature = "tiled", feature = "ldtk"))]
    app.register_type::<NavMap>();
}

/// Describes the maps and levels that are new. It may look at any entity, so it takes the world.
pub(crate) fn read_new_maps(world: &mut World) {
    missing::warn_of_features(world);
    // The systems are registered on first use, and have no way to fail.
    world.run_system_cached(tiled::read_maps.pipe(ldtk::read_levels)).ok();
    #[cfg(feature = "ldtk")]
    world.run_system_cached(ldtk::follow_values).ok();
}

/// `entity` and then its ancestors, disabled or not.
fn lineage(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    core::iter::successors(Some(entity), |&entity| world.get(entity).map(ChildOf::parent))
}

fn children(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    world.get::<Children>(entity).into_iter().flatten().copied()
}

/// The component of `entity`, or else of its nearest ancestor that has one.
fn inherited<C: Component>(world: &World, entity: Entity) -> Option<&C> {
    lineage(world, entity).find_map(|entity| world.get(entity))
}

fn translation(world: &World, entity: Entity) -> Vec3 {
    world.get::<Transform>(entity).map_or(Vec3::ZERO, |transform| transform.translation)
}

/// The maps or levels that need reading: those with a new layer, and those whose `NavMap` has
/// changed since they were read.
fn unread(world: &World, root: Foreign, layer: Foreign) -> Vec<Entity> {
    let new_layers = layer.entities_without::<EditorLayer>(world);
    let mut roots: Vec<Entity> = new_layers
        .filter_map(|layer| lineage(world, layer).find(|&entity| root.is_on(world, entity)))
        .collect();
    #[cfg(any(feature = "tiled", feature = "ldtk"))]
    roots.extend(root.entities(world).filter(|&root| nav_map::has_changed(world, root)));
    roots.sort_unstable();
    roots.dedup();
    roots
}
