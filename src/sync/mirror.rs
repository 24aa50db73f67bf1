//! The copy of all navigable tilemaps, and where each lies on the grid.

mod merge;
mod records;
mod survey;

#[cfg(feature = "tilemap_chunk")]
use bevy::sprite_render::TilemapChunkTileData;
use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet},
    platform::collections::{HashMap, HashSet},
    prelude::*,
};
use bevy_ecs_tilemap::tiles::TilePos;
use smallvec::SmallVec;

pub(super) use self::records::Record;
use self::{records::Records, survey::Tilemaps};
use super::{
    Motion, Positions,
    objects::Objects,
    placement,
    sheet::Sheet,
    tiles::{Tiles, Touched},
};
use crate::{
    NavSettings,
    grid::{Bounds, NavGrid, Site, Stamp},
};

#[derive(Resource, Default)]
pub(crate) struct Mirror {
    pub(super) sheets: Vec<Option<Sheet>>,
    records: Records,
    /// The sites whose tiles changed.
    dirty: Vec<Site>,
    /// Whether sheets need placing again.
    moved: bool,
    slots: EntityHashMap<u16>,
    last_lookup: Option<(Entity, Option<u16>)>,
    /// Tilemaps whose tiles went by while they had no sheet.
    missed: EntityHashSet,
    warned: HashSet<(Entity, Fault)>,
    blocks: HashMap<IVec3, SmallVec<[u16; 4]>>,
    /// The boxes of cells that sheets have left or entered.
    stale: Vec<Bounds>,
    /// The box of cells that each placed sheet spans, by slot.
    extents: Vec<Bounds>,
    memory: placement::Memory,
    grid: Stamp,
}

/// What can be wrong with a tilemap. Each gets one warning.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Fault {
    Geometry,
    Misfit,
    FarTile,
    #[cfg(feature = "tilemap_chunk")]
    TileCount,
}

pub(super) fn sync_tilemaps(
    (mut mirror, mut touched): (ResMut<Mirror>, ResMut<Touched>),
    (mut grid, settings): (ResMut<NavGrid>, Res<NavSettings>),
    (tilemaps, positions): (Tilemaps, Positions),
    (tiles, objects): (Tiles, Objects),
    #[cfg(feature = "tilemap_chunk")] chunks: Query<(Entity, Ref<TilemapChunkTileData>)>,
) {
    let touched = core::mem::take(&mut touched.0);
    // These go first, as a new entity may have taken the index of one that is gone.
    for &entity in touched.iter().filter(|&&entity| !tiles.contains(entity)) {
        mirror.record(entity, &[]);
    }
    let fresh = mirror.survey(&tilemaps, &positions);
    let rescan = fresh.iter().filter(|map| mirror.missed.remove(*map)).count() > 0;
    tiles.copy(&mut mirror, &touched, rescan);
    objects.copy(&mut mirror, &positions, &touched, rescan);
    #[cfg(feature = "tilemap_chunk")]
    super::chunk::copy(&mut mirror, &chunks, &fresh);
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

    /// Where the floors are now.
    pub(crate) fn motion(&self) -> &Motion {
        &self.memory.motion
    }

    /// The slot and the sheet of a tilemap. Tiles come in long runs from one tilemap, so the last
    /// answer is remembered.
    #[inline]
    pub(super) fn sheet_of(&mut self, map: Entity) -> Option<(u16, &mut Sheet)> {
        let slot = if let Some((_, slot)) = self.last_lookup.filter(|last| last.0 == map) {
            slot
        } else {
            let slot = self.slots.get(&map).copied();
            if slot.is_none() {
                self.missed.insert(map);
            }
            self.last_lookup = Some((map, slot));
            slot
        }?;
        Some((slot, self.sheets[usize::from(slot)].as_mut()?))
    }

    /// Whether this is the first time that `map` has had `fault`.
    pub(super) fn is_news(&mut self, map: Entity, fault: Fault) -> bool {
        self.warned.insert((map, fault))
    }

    /// Settles where each sheet lies, and gives the grid their layout and extent.
    fn place(&mut self, grid: &mut NavGrid, origin: Option<Vec2>) {
        self.sheets.iter_mut().flatten().for_each(Sheet::measure_span);
        let sheets: Vec<&Sheet> = self.sheets.iter().flatten().collect();
        let layout = self.memory.layout(grid.layout(), &sheets, origin);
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
            let fit = (!sheet.is_mute()).then(|| placement::fit(&layout, sheet, extent));
            if let Some(Err(mend)) = &fit
                && self.warned.insert((sheet.entity, Fault::Misfit))
            {
                warn!("tilemap {} is left out of the NavGrid: {mend}", sheet.entity);
            }
            let (placed, spans) = fit.and_then(Result::ok).unzip();
            let spans = spans.unwrap_or_default();
            let [was, is] = [core::mem::replace(&mut sheet.placed, placed), placed]
                .map(|placed| placed.map(|placed| (placed.origin, placed.pose.height)));
            if retiled || was != is || self.extents[slot] != spans {
                self.stale.extend([core::mem::replace(&mut self.extents[slot], spans), spans]);
            }
            extent = extent.union(spans);
        }
        self.memory.note_placed(self.sheets.iter().flatten());
        let stored = if retiled {
            extent
        } else {
            placement::room(layout.tiling, grid.board.stored, extent)
        };
        let is_new = retiled || grid.is_empty();
        match grid.reshape(layout.tiling, extent, stored) {
            Ok(()) => grid.board.layout = layout,
            Err(error) => warn_once!("the NavGrid cannot follow its tilemaps: {error}"),
        }
        grid.commit();
        if is_new && !grid.is_empty() {
            warn_of_idle_edges(grid);
        }
    }
}

/// An edge that was set before the map type was known may join no neighbours on this map.
fn warn_of_idle_edges(grid: &NavGrid) {
    let steps = grid.board.barred_steps();
    let idle = steps.filter(|&(from, to)| grid.layout().tiling.edge(from, to).is_none());
    if let Some((from, to)) = idle.min() {
        warn_once!(
            "the thin wall or ledge between {from} and {to} does nothing on this map: the cells share no edge"
        );
    }
}
