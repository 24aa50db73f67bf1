//! Gives each navigable tilemap a sheet.

use bevy::{ecs::entity::EntityHashMap, math::Affine2, prelude::*};
use bevy_ecs_tilemap::prelude::*;

use super::Mirror;
use crate::{
    grid::{Frame, MAX_CELLS, Moves, Tiling},
    sync::{
        NavLayer, Positions,
        position::flat,
        sheet::{Pose, Sheet},
        tiles::Record,
    },
};

pub(crate) type Tilemaps<'w, 's> = Query<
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
>;

impl Mirror {
    /// Makes, moves and drops sheets to match the tilemaps. Returns whether one of them needs
    /// tiles that have not changed.
    pub(super) fn survey(
        &mut self,
        tilemaps: &Tilemaps,
        layers: &Query<&NavLayer>,
        positions: &Positions,
    ) -> bool {
        let mut alive = vec![false; self.sheets.len()];
        let mut fresh = Vec::new();
        for (entity, size, pitch, tile_size, map_type, anchor) in tilemaps {
            let Some(layer) = positions.lineage(entity).find_map(|entity| layers.get(entity).ok())
            else {
                continue;
            };
            let (map_type, extent) = (map_type.copied().unwrap_or_default(), UVec2::from(*size));
            let sound = (1..=u64::from(u16::MAX)).contains(&extent.max_element().into())
                && (1..=MAX_CELLS).contains(&extent.as_u64vec2().element_product());
            let pose = sound.then(|| {
                let tile_size =
                    tile_size.copied().unwrap_or(TilemapTileSize::new(pitch.x, pitch.y));
                let shift = anchor.map_or(Vec2::ZERO, |anchor| {
                    anchor.as_offset(size, pitch, &tile_size, &map_type)
                });
                let axes = Tiling { map_type, moves: Moves::default() }.axes(pitch.into());
                let transform = positions.transform(entity);
                let to_world = flat(transform) * Affine2::from_mat2_translation(axes, shift);
                Pose { to_world, z: transform.translation.z, floor: positions.floor(entity) }
            });
            let Some(pose) =
                pose.filter(|pose| Frame::new(pose.to_world).is_some() && pose.z.is_finite())
            else {
                if self.refused.insert(entity) {
                    warn!(
                        "tilemap {entity} is left out of the NavGrid: give it 1 to 65,535 tiles a side and at \
                         most 67,108,864 in all, and a grid size and a transform that are finite and not zero"
                    );
                }
                continue;
            };
            let slot = self.slots.get(&entity).map(|&slot| usize::from(slot));
            match slot.and_then(|slot| Some((slot, self.sheets[slot].as_mut()?))) {
                Some((slot, sheet))
                    if sheet.layer == *layer
                        && (sheet.map_type, sheet.size) == (map_type, extent) =>
                {
                    alive[slot] = true;
                    self.moved |= core::mem::replace(&mut sheet.pose, pose) != pose;
                }
                _ => fresh.push(Sheet::new(entity, layer.clone(), map_type, extent, pose)),
            }
        }
        self.replace_sheets(&alive, fresh, |entity| positions.exists(entity))
    }

    fn replace_sheets(
        &mut self,
        alive: &[bool],
        fresh: Vec<Sheet>,
        exists: impl Fn(Entity) -> bool,
    ) -> bool {
        let (mut outlived, mut rescan, mut places) = (false, false, EntityHashMap::new());
        for (slot, _) in alive.iter().enumerate().filter(|(_, alive)| !**alive) {
            let Some(sheet) = self.sheets[slot].take() else { continue };
            self.slots.remove(&sheet.entity);
            self.missed.insert(sheet.entity);
            self.stale.extend(self.extents.get_mut(slot).map(core::mem::take));
            places.insert(sheet.entity, sheet.placed);
            outlived |= sheet.tiles > 0;
            self.moved = true;
        }
        if outlived {
            for record in &mut self.records {
                if alive.get(usize::from(record.sheet).wrapping_sub(1)) == Some(&false) {
                    *record = Record::default();
                }
            }
        }
        let mut slot = 0;
        for mut sheet in fresh {
            slot += self.sheets[slot..].iter().take_while(|sheet| sheet.is_some()).count();
            if slot >= usize::from(u16::MAX) {
                warn_once!(
                    "tilemap {} and others are left out of the NavGrid: it holds 65,535 at most",
                    sheet.entity
                );
                break;
            }
            sheet.placed = places.remove(&sheet.entity).flatten();
            rescan |= self.missed.remove(&sheet.entity);
            self.slots.insert(sheet.entity, slot as u16);
            self.sheets.resize_with(self.sheets.len().max(slot + 1), || None);
            self.sheets[slot] = Some(sheet);
            self.moved = true;
        }
        self.last_lookup = None;
        self.missed.retain(|&map| exists(map));
        self.refused.retain(|&map| exists(map));
        rescan
    }
}
