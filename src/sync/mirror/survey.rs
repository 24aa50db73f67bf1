//! Gives each navigable tilemap a sheet.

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

use super::{Fault, Mirror};
use crate::{
    grid::{Frame, MAX_CELLS},
    sync::{
        EditorLayer, Geometry, NavLayer, Positions, Reading, flat,
        sheet::{Pose, Sheet},
    },
};

/// Every entity that could have a sheet.
#[derive(SystemParam)]
pub(in crate::sync) struct Tilemaps<'w, 's> {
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
                .map(|(entity, chunk)| (entity, crate::sync::chunk::geometry(chunk), None)),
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
    positions: &Positions,
) -> Pose {
    let transform = positions.transform(entity);
    let (lift, order) = reading.map_or((0.0, 0), |reading| (reading.lift, reading.order));
    Pose {
        to_world: flat(transform) * to_local,
        height: (transform.transform_point3(Vec3::Z * lift).z, order),
        floor: positions.floor(entity),
    }
}

impl Mirror {
    /// Makes, moves and drops sheets to match the tilemaps. Returns the entities whose sheets are
    /// new.
    pub(super) fn survey(&mut self, tilemaps: &Tilemaps, positions: &Positions) -> Vec<Entity> {
        let mut alive = vec![false; self.sheets.len()];
        let (mut fresh, unmarked) = (Vec::new(), NavLayer::terrain());
        for (entity, Geometry { map_type, size, to_local }, reading) in tilemaps.iter() {
            let layer =
                positions.lineage(entity).find_map(|entity| tilemaps.layers.get(entity).ok());
            let has_legend = reading.is_some_and(|reading| reading.legend.is_some());
            let Some(layer) = layer.or(has_legend.then_some(&unmarked)) else { continue };
            let pose = pose(entity, to_local, reading.map(Arc::as_ref), positions);
            let sound = size.max_element() <= u16::MAX.into()
                && (1..=MAX_CELLS).contains(&size.as_u64vec2().element_product())
                && Frame::new(pose.to_world).is_some()
                && pose.height.0.is_finite();
            if !sound {
                if self.is_news(entity, Fault::Geometry) {
                    warn!(
                        "tilemap {entity} is left out of the NavGrid: give it 1 to 65,535 tiles a side and at \
                         most 67,108,864 in all, and a grid size and a transform that are finite and not zero"
                    );
                }
                continue;
            }
            let slot = self.slots.get(&entity).map(|&slot| usize::from(slot));
            match slot.and_then(|slot| Some((slot, self.sheets[slot].as_mut()?))) {
                Some((slot, sheet))
                    if sheet.layer == *layer
                        && sheet.reading.as_ref().map(Arc::as_ptr) == reading.map(Arc::as_ptr)
                        && (sheet.map_type, sheet.size) == (map_type, size) =>
                {
                    alive[slot] = true;
                    self.moved |= core::mem::replace(&mut sheet.pose, pose) != pose;
                }
                _ => {
                    let rules = (layer.clone(), reading.cloned());
                    fresh.push(Sheet::new(entity, rules, (map_type, size), pose));
                }
            }
        }
        let fresh = self.replace_sheets(&alive, fresh);
        let exists = |entity| tilemaps.entities.contains_spawned(entity);
        self.missed.retain(|&map| exists(map));
        self.warned.retain(|&(map, _)| exists(map));
        self.memory.parked.retain(|&map, _| exists(map));
        fresh
    }

    fn replace_sheets(&mut self, alive: &[bool], fresh: Vec<Sheet>) -> Vec<Entity> {
        let (mut outlived, mut places) = (false, EntityHashMap::new());
        for (slot, _) in alive.iter().enumerate().filter(|(_, alive)| !**alive) {
            let Some(sheet) = self.sheets[slot].take() else { continue };
            self.slots.remove(&sheet.entity);
            self.missed.insert(sheet.entity);
            self.stale.extend(self.extents.get_mut(slot).map(core::mem::take));
            places.extend(sheet.placed.map(|placed| (sheet.entity, placed)));
            outlived |= sheet.tiles > 0;
            self.moved = true;
        }
        if outlived {
            self.records.forget(|slot| alive.get(usize::from(slot)) == Some(&false));
        }
        let (mut slot, mut entities) = (0, Vec::new());
        for mut sheet in fresh {
            slot += self.sheets[slot..].iter().take_while(|sheet| sheet.is_some()).count();
            if slot >= usize::from(u16::MAX) {
                warn_once!(
                    "tilemap {} and others are left out of the NavGrid: it holds 65,535 at most",
                    sheet.entity
                );
                break;
            }
            sheet.placed = places.remove(&sheet.entity);
            entities.push(sheet.entity);
            self.slots.insert(sheet.entity, slot as u16);
            self.sheets.resize_with(self.sheets.len().max(slot + 1), || None);
            self.sheets[slot] = Some(sheet);
            self.moved = true;
        }
        self.memory.parked.extend(places);
        self.last_lookup = None;
        entities
    }
}
