//! The copy of all navigable tilemaps, and their merging into the grid.

use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet},
    math::Affine2,
    platform::collections::HashMap,
    prelude::*,
};
use bevy_ecs_tilemap::prelude::*;
use smallvec::SmallVec;

use super::{
    NavLayer, Positions, flat, placement,
    sheet::{Pose, Sheet, Verdict},
    tiles::{Record, Tiles},
};
use crate::{
    NavSettings,
    grid::{Bounds, Frame, MAX_CELLS, Moves, NavCell, NavGrid, Site, Stamp, Tiling},
};

/// Sheets are looked up by blocks of cells, two to this power on a side.
const BLOCK: u32 = 5;

type Tilemaps<'w, 's> = Query<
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

#[derive(Resource, Default)]
pub(crate) struct Mirror {
    pub(super) sheets: Vec<Option<Sheet>>,
    /// By entity index.
    pub(super) records: Vec<Record>,
    /// The sites whose tiles changed.
    pub(super) dirty: Vec<Site>,
    /// Whether sheets need placing again.
    pub(super) moved: bool,
    slots: EntityHashMap<u16>,
    last_lookup: Option<(Entity, Option<u16>)>,
    /// Tilemaps whose tiles went by while they had no sheet.
    missed: EntityHashSet,
    /// Tilemaps that can have no sheet, and have been warned about.
    refused: EntityHashSet,
    blocks: HashMap<IVec3, SmallVec<[u16; 4]>>,
    /// The boxes of cells that sheets have left or entered.
    stale: Vec<Bounds>,
    /// The box of cells that each placed sheet spans, by slot.
    extents: Vec<Bounds>,
    memory: placement::Memory,
    grid: Stamp,
}

pub(super) fn sync_tilemaps(
    mut mirror: ResMut<Mirror>,
    mut grid: ResMut<NavGrid>,
    settings: Res<NavSettings>,
    (tilemaps, layers, positions): (Tilemaps, Query<&NavLayer>, Positions),
    mut tiles: Tiles,
) {
    let rescan = mirror.survey(&tilemaps, &layers, &positions);
    tiles.copy(&mut mirror, rescan);
    if core::mem::replace(&mut mirror.grid, grid.identity) != grid.identity {
        // Another grid took the place of the last. With no tilemap it is the game's own.
        mirror.moved = !mirror.slots.is_empty();
        mirror.stale = mirror.moved.then_some(grid.board.extent).into_iter().collect();
        mirror.extents.clear();
        mirror.memory.chunked |= mirror.slots.len() > 1 && !grid.is_empty();
        mirror.sheets.iter_mut().flatten().for_each(|sheet| sheet.placed = None);
    }
    if core::mem::take(&mut mirror.moved)
        || (mirror.memory.origin != settings.origin && !mirror.slots.is_empty())
    {
        mirror.place(&mut grid, settings.origin);
    }
    if !(mirror.dirty.is_empty() && mirror.stale.is_empty()) {
        mirror.merge(&mut grid);
    }
}

impl Mirror {
    /// The world point and the floor of a tile.
    pub(crate) fn locate(&self, map: Entity, tile: TilePos) -> Option<(Vec2, i32)> {
        let sheet = self.sheets[usize::from(*self.slots.get(&map)?)].as_ref()?;
        let site = sheet.tiling().site(tile.into());
        Some((sheet.pose.to_world.transform_point2(site.at.as_vec2()), sheet.pose.floor))
    }

    /// Tiles come in long runs from one tilemap, so the last answer is remembered.
    #[inline]
    pub(super) fn slot_of(&mut self, map: Entity) -> Option<u16> {
        if let Some((_, slot)) = self.last_lookup.filter(|last| last.0 == map) {
            return slot;
        }
        let slot = self.slots.get(&map).copied();
        if slot.is_none() {
            self.missed.insert(map);
        }
        self.last_lookup = Some((map, slot));
        slot
    }

    /// Makes, moves and drops sheets to match the tilemaps. Returns whether one of them needs
    /// tiles that have not changed.
    fn survey(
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
        if self.moved {
            self.last_lookup = None;
            self.missed.retain(|&map| exists(map));
            self.refused.retain(|&map| exists(map));
        }
        rescan
    }

    /// Settles where each sheet lies, and gives the grid their layout and extent.
    fn place(&mut self, grid: &mut NavGrid, origin: Option<Vec2>) {
        self.sheets.iter_mut().flatten().for_each(Sheet::measure_span);
        let sheets: Vec<&Sheet> = self.sheets.iter().flatten().collect();
        let layout = match sheets[..] {
            [] => grid.layout().clone(),
            _ => placement::layout(grid.layout(), &sheets, &self.memory, origin),
        };
        self.memory.origin = origin;
        self.extents.resize(self.sheets.len(), Bounds::EMPTY);
        let retiled = layout.tiling != grid.layout().tiling;
        // Those already on the grid go first, so that a newcomer cannot crowd them out.
        let mut order: Vec<usize> = (0..self.sheets.len()).collect();
        order.sort_by_key(|&slot| {
            self.sheets[slot].as_ref().is_some_and(|sheet| sheet.placed.is_none())
        });
        let mut extent = Bounds::EMPTY;
        for slot in order {
            let Some(sheet) = &mut self.sheets[slot] else { continue };
            let fit = placement::fit(&layout, sheet, extent);
            if let Err(mend) = &fit
                && !core::mem::replace(&mut sheet.warned, true)
            {
                warn!("tilemap {} is left out of the NavGrid: {mend}", sheet.entity);
            }
            let placed = fit.as_ref().ok().map(|fit| (fit.0, sheet.pose));
            let spans = placed.map_or(Bounds::EMPTY, |(site, _)| sheet.extent(site, layout.tiling));
            let [was, is] = [core::mem::replace(&mut sheet.placed, placed), placed]
                .map(|at| at.map(|(site, pose)| (site, pose.z)));
            if retiled || was != is || self.extents[slot] != spans {
                self.stale.extend([core::mem::replace(&mut self.extents[slot], spans), spans]);
            }
            extent = fit.map_or(extent, |fit| fit.1);
        }
        let mut corners =
            self.extents.iter().filter(|spans| !spans.is_empty()).map(|spans| spans.min.truncate());
        self.memory.chunked |=
            corners.next().is_some_and(|first| corners.any(|corner| corner != first));
        let stored = if retiled {
            extent
        } else {
            placement::room(layout.tiling, grid.board.stored, extent)
        };
        // `fit` and `room` have checked the size.
        if grid.reshape(layout.tiling, extent, stored).is_ok() {
            grid.board.layout = layout;
            grid.commit();
        }
    }

    fn index_blocks(&mut self) {
        self.blocks.clear();
        for (slot, spans) in (0..).zip(&self.extents).filter(|(_, spans)| !spans.is_empty()) {
            let [min, max] = [spans.min, spans.max].map(|at| (at.truncate() >> BLOCK).extend(at.z));
            for NavCell { x, y, floor } in (Bounds { min, max }).cells() {
                self.blocks.entry(IVec3::new(x, y, floor)).or_default().push(slot);
            }
        }
    }

    /// Works out every cell that may have changed from the sheets over it.
    fn merge(&mut self, grid: &mut NavGrid) {
        let mut stale = core::mem::take(&mut self.stale);
        if !stale.is_empty() {
            self.index_blocks();
            stale.sort_unstable_by_key(|cells| (cells.min.to_array(), cells.max.to_array()));
            stale.dedup();
        }
        let (tiling, stored) = (grid.layout().tiling, grid.board.stored);
        let dirty = core::mem::take(&mut self.dirty);
        let mut last: (IVec3, &[u16]) = (IVec3::MAX, &[]);
        let mut lay = |cell: NavCell| {
            let block = IVec3::new(cell.x >> BLOCK, cell.y >> BLOCK, cell.floor);
            if block != last.0 {
                last = (block, self.blocks.get(&block).map_or(&[], |slots| slots));
            }
            let (site, mut verdict) = (tiling.site(cell), Verdict::default());
            for sheet in last.1.iter().filter_map(|&slot| self.sheets[usize::from(slot)].as_ref()) {
                sheet.judge(site, &mut verdict);
            }
            grid.lay(cell, verdict.tile());
        };
        dirty.into_iter().map(|site| tiling.cell(site)).for_each(&mut lay);
        stale.iter().flat_map(|cells| cells.intersection(stored).cells()).for_each(lay);
        if !stale.is_empty() {
            // An override that is off the map now must not bring back an old tile when it goes.
            for (_, cover) in grid.board.covers.iter_mut().filter(|(cell, _)| !stored.holds(**cell))
            {
                cover.under = crate::NavTile::BLOCKED;
            }
        }
        grid.commit();
        let has_tiles = self.sheets.iter().flatten().any(|sheet| sheet.tiles > 0);
        if grid.standard_view().graph.open_count() == 0 && !stale.is_empty() && has_tiles {
            warn_once!(
                "no cell of the NavGrid is open: a tilemap that holds only walls needs NavLayer::obstacles()"
            );
        }
    }
}
