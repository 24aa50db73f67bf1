//! Gives each navigable tilemap a layer.

use std::sync::Arc;

#[cfg(feature = "tilemap_chunk")]
use bevy::sprite_render::TilemapChunk;
use bevy::{
    ecs::{
        entity::{Entities, EntityHashMap},
        system::SystemParam,
    },
    math::Affine2,
    prelude::*,
};
use bevy_ecs_tilemap::prelude::*;

use super::{Fault, TilemapCache};
use crate::{
    geometry::Frame,
    map::MAX_CELLS,
    spaces::{Level, Positions, flat},
    tilemap::{
        editor_layer::{EditorLayer, Reading},
        geometry::Geometry,
        layer::NavLayer,
        layer_cells::{LayerCells, Pose},
    },
};

/// Every entity that could have a layer.
#[derive(SystemParam)]
pub(in crate::tilemap) struct Tilemaps<'w, 's> {
    plain: Query<
        'w,
        's,
        (
            Entity,
            &'static TilemapSize,
            &'static TilemapGridSize,
            Option<&'static TilemapTileSize>,
            Option<&'static TilemapType>,
            Option<&'static TilemapAnchor>,
        ),
        Without<EditorLayer>,
    >,
    editor_layers: Query<'w, 's, (Entity, &'static EditorLayer)>,
    #[cfg(feature = "tilemap_chunk")]
    chunks: Query<'w, 's, (Entity, &'static TilemapChunk), Without<TilemapSize>>,
    layers: Query<'w, 's, &'static NavLayer>,
    entities: &'w Entities,
}

impl Tilemaps<'_, '_> {
    fn iter(&self) -> impl Iterator<Item = (Entity, Geometry, Option<&Arc<Reading>>)> {
        let plain = self.plain.iter().map(|(entity, size, pitch, tile_size, map_type, anchor)| {
            let tile_size = tile_size.map_or(Vec2::from(*pitch), |&tile_size| tile_size.into());
            let geometry = Geometry::anchored(
                (map_type.copied().unwrap_or_default(), (*size).into()),
                ((*pitch).into(), tile_size),
                anchor.copied().unwrap_or_default(),
            );
            (entity, geometry, None)
        });
        #[cfg(feature = "tilemap_chunk")]
        let plain = plain.chain(
            self.chunks
                .iter()
                .map(|(entity, chunk)| (entity, crate::tilemap::chunk::geometry(chunk), None)),
        );
        plain.chain(self.editor_layers.iter().filter_map(|(entity, layer)| {
            layer.0.as_ref().map(|reading| (entity, reading.geometry, Some(reading)))
        }))
    }
}

fn pose(
    entity: Entity,
    to_local: Affine2,
    reading: Option<&Reading>,
    (positions, floor): (&Positions, i32),
) -> Pose {
    let transform = positions.transform(entity);
    let (lift, order) = reading.map_or((0.0, 0), |reading| (reading.lift, reading.order));
    Pose {
        to_world: flat(transform) * to_local,
        height: (transform.transform_point3(Vec3::Z * lift).z, order),
        floor,
    }
}

impl TilemapCache {
    /// Makes, moves and drops layers to match the tilemaps. Returns the entities whose layers are
    /// new.
    pub(super) fn survey(&mut self, tilemaps: &Tilemaps, positions: &Positions) -> Vec<Entity> {
        let mut alive = vec![false; self.layers.len()];
        let (mut fresh, unmarked) = (Vec::new(), NavLayer::terrain());
        self.spaces.values_mut().for_each(|space| space.has_oversized = false);
        for (entity, Geometry { map_type, size, to_local }, reading) in tilemaps.iter() {
            let rules =
                positions.lineage(entity).find_map(|entity| tilemaps.layers.get(entity).ok());
            let has_legend = reading.is_some_and(|reading| reading.legend.is_some());
            let Some(rules) = rules.or(has_legend.then_some(&unmarked)) else { continue };
            let Level { space, floor } = positions.level(entity);
            let pose = pose(entity, to_local, reading.map(Arc::as_ref), (positions, floor));
            let is_oversized = size.max_element() > u16::MAX.into()
                || size.as_u64vec2().element_product() > MAX_CELLS;
            if is_oversized {
                self.spaces.entry(space).or_default().has_oversized = true;
            }
            let sound = !is_oversized
                && size.min_element() > 0
                && Frame::new(pose.to_world).is_some()
                && pose.height.0.is_finite();
            if !sound {
                if self.is_first_warning(entity, Fault::Geometry) {
                    warn!(
                        "tilemap {entity} is left out of the NavGrid: give it 1 to 65,535 tiles a side and at \
                         most 67,108,864 in all, and a grid size and a transform that are finite and not zero"
                    );
                }
                continue;
            }
            let slot = self.slots.get(&entity).map(|&slot| usize::from(slot));
            match slot.and_then(|slot| Some((slot, self.layers[slot].as_mut()?))) {
                Some((slot, layer))
                    if (&layer.rules, layer.space) == (rules, space)
                        && layer.reading.as_ref().map(Arc::as_ptr) == reading.map(Arc::as_ptr)
                        && (layer.map_type, layer.size) == (map_type, size) =>
                {
                    alive[slot] = true;
                    layer.is_moved |= core::mem::replace(&mut layer.pose, pose) != pose;
                }
                _ => {
                    let rules = (rules.clone(), reading.cloned());
                    fresh.push(LayerCells::new((entity, space), rules, (map_type, size), pose));
                }
            }
        }
        let fresh = self.replace_layers(&alive, fresh);
        let exists = |entity| tilemaps.entities.contains_spawned(entity);
        self.missed.retain(|&map| exists(map));
        self.warned.retain(|&(map, _)| exists(map));
        for space in self.spaces.values_mut() {
            space.numbering.parked.retain(|&map, _| exists(map));
        }
        fresh
    }

    fn replace_layers(&mut self, alive: &[bool], fresh: Vec<LayerCells>) -> Vec<Entity> {
        let (mut outlived, mut places) = (false, EntityHashMap::new());
        for (slot, _) in alive.iter().enumerate().filter(|(_, alive)| !**alive) {
            let Some(layer) = self.layers[slot].take() else { continue };
            self.slots.remove(&layer.entity);
            self.missed.insert(layer.entity);
            let space = self.spaces.entry(layer.space).or_default();
            space.slots.retain(|&own| usize::from(own) != slot);
            space.stale.push(layer.spans);
            space.is_rearranged = true;
            places.extend(layer.placed.map(|placed| (layer.entity, (layer.space, placed))));
            outlived |= layer.tiles > 0;
        }
        if outlived {
            self.records.forget(|slot| alive.get(usize::from(slot)) == Some(&false));
        }
        let (mut slot, mut entities) = (0, Vec::new());
        for mut layer in fresh {
            slot += self.layers[slot..].iter().take_while(|layer| layer.is_some()).count();
            if slot >= usize::from(u16::MAX) {
                warn_once!(
                    "tilemap {} and others are left out of the NavGrid: it holds 65,535 at most",
                    layer.entity
                );
                break;
            }
            let place = places.remove(&layer.entity).filter(|place| place.0 == layer.space);
            layer.placed = place.map(|place| place.1);
            let slots = &mut self.spaces.entry(layer.space).or_default().slots;
            slots.insert(slots.partition_point(|&own| usize::from(own) < slot), slot as u16);
            entities.push(layer.entity);
            self.slots.insert(layer.entity, slot as u16);
            self.layers.resize_with(self.layers.len().max(slot + 1), || None);
            self.layers[slot] = Some(layer);
        }
        for (entity, (space, placed)) in places {
            self.spaces.entry(space).or_default().numbering.parked.insert(entity, placed);
        }
        self.last_lookup = None;
        entities
    }
}
