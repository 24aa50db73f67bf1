//! What an `LDtk` level's entities show without the `ldtk` feature: where its cells are, and which
//! tiles are mere auto-tiles.

use bevy::{
    ecs::{component::ComponentId, entity_disabling::DefaultQueryFilters},
    prelude::*,
};
use bevy_ecs_tilemap::prelude::*;

use super::{Cells, LAYER};
use crate::{
    editors::children,
    spaces::Foreign,
    tilemap::{EditorLayer, Paint, Reading},
};

/// What the loader may put on any tile, besides a `TileBundle` and a place in the hierarchy.
const ON_ANY_TILE: [&str; 3] = [
    "bevy_ecs_ldtk::components::GridCoords",
    "bevy_ecs_ldtk::components::TileEnumTags",
    "bevy_ecs_ldtk::components::TileMetadata",
];

pub(super) fn read_level(world: &World, _: Entity, layers: &[Entity], commands: &mut Commands) {
    let Some(metadata) = Foreign::find(world, LAYER) else { return };
    for &layer in layers {
        let number = |path| metadata.field::<i32>(world, layer, path).unwrap_or(0);
        let cells = Cells {
            size: IVec2::new(number(".c_wid"), number(".c_hei")),
            pitch: number(".grid_size"),
            offset: IVec2::new(number(".px_total_offset_x"), number(".px_total_offset_y")),
        };
        let mut reading = Reading::new(cells.seen_from(world, layer), Some(Paint::Void));
        let is_tilemap = world.get::<TilemapSize>(layer).is_some();
        let kind = metadata
            .value(world, layer)
            .and_then(|value| value.reflect_path(".layer_instance_type").ok());
        let kind = kind.and_then(|kind| kind.reflect_ref().as_enum().ok());
        let is_int_grid = kind.is_some_and(|kind| kind.variant_name() == "IntGrid");
        commands.entity(layer).queue_silenced(move |mut layer: EntityWorldMut| {
            if is_int_grid {
                let id = layer.id();
                reading.values = layer.world_scope(|world| auto_tiles(world, id));
            }
            layer.insert(EditorLayer::new(is_tilemap.then_some(reading)));
        });
    }
}

/// Gives value 0 to the tiles that have nothing but what any tile has. One that stands for a value
/// has an `IntGridCell` too, or the bundle that the game registered in its place.
fn auto_tiles<C: FromIterator<(Entity, u32)>>(world: &mut World, layer: Entity) -> C {
    let mut usual: Vec<ComponentId> =
        world.register_bundle::<(TileBundle, Transform, ChildOf)>().contributed_components().into();
    usual.extend(ON_ANY_TILE.iter().filter_map(|path| Some(Foreign::find(world, path)?.0)));
    usual.extend(world.resource::<DefaultQueryFilters>().disabling_ids());
    let is_bare = |tile: &Entity| {
        world.entity(*tile).archetype().components().iter().all(|id| usual.contains(id))
    };
    children(world, layer).filter(is_bare).map(|tile| (tile, 0)).collect()
}
