//! The copy of all navigable tilemaps, and where each lies on the grid.

mod merge;
mod survey;

use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet},
    platform::collections::HashMap,
    prelude::*,
};
use bevy_ecs_tilemap::tiles::TilePos;
use smallvec::SmallVec;

use self::survey::Tilemaps;
use super::{
    NavLayer, Positions, placement,
    sheet::Sheet,
    tiles::{Record, Tiles},
};
use crate::{
    NavSettings,
    grid::{Bounds, NavGrid, Site, Stamp},
};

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
    tiles.forget_gone(&mut mirror);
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
}
