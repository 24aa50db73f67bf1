//! Names the cargo feature that a marked map needs, if it is off.

use bevy::prelude::*;

use super::inherited;
use crate::{spaces::Foreign, tilemap::NavLayer};

/// The features that are off and have not been warned about, each as the component that shows
/// the need for it, and the warning.
#[derive(Resource)]
pub(super) struct Missing(Vec<(&'static str, &'static str)>);

impl Default for Missing {
    fn default() -> Self {
        Self(vec![
            #[cfg(not(feature = "tiled"))]
            (
                super::tiled::TILEMAP,
                "is part of a Tiled map: turn on the `tiled` feature of bevy_tilenav. Without it, \
                 collision shapes and properties are not read, and a build that draws nothing has no grid",
            ),
            #[cfg(not(feature = "ldtk"))]
            (
                super::ldtk::LAYER,
                "is part of an LDtk level: turn on the `ldtk` feature of bevy_tilenav. Without it, \
                 IntGrid values are not read, and levels of different depths share one floor",
            ),
            #[cfg(not(feature = "tilemap_chunk"))]
            (
                "bevy_sprite_render::tilemap_chunk::TilemapChunk",
                "is a TilemapChunk, and is left out of the NavGrid: turn on the `tilemap_chunk` \
                 feature of bevy_tilenav",
            ),
        ])
    }
}

pub(super) fn warn_of_features(world: &mut World) {
    let is_marked = |world: &World, entity| {
        #[cfg(any(feature = "tiled", feature = "ldtk"))]
        if inherited::<super::NavMap>(world, entity).is_some() {
            return true;
        }
        inherited::<NavLayer>(world, entity).is_some()
    };
    let mut missing = core::mem::take(&mut world.resource_mut::<Missing>().0);
    missing.retain(|&(component, warning)| {
        let marked = Foreign::find(world, component).and_then(|component| {
            component.entities(world).find(|&entity| is_marked(world, entity))
        });
        marked.inspect(|entity| warn!("tilemap {entity} {warning}")).is_none()
    });
    world.resource_mut::<Missing>().0 = missing;
}
