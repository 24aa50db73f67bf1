//! Works out each cell from the sheets over it.

use bevy::prelude::*;

use super::Mirror;
use crate::{
    grid::{Bounds, NavCell, NavGrid},
    sync::paint::Stack,
};

/// Sheets are looked up by blocks of cells, two to this power on a side.
const BLOCK: u32 = 5;

impl Mirror {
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
    pub(super) fn merge(&mut self, grid: &mut NavGrid) {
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
            let (site, mut stack) = (tiling.site(cell), Stack::default());
            for sheet in last.1.iter().filter_map(|&slot| self.sheets[usize::from(slot)].as_ref()) {
                sheet.judge(site, &mut stack);
            }
            grid.lay(cell, stack.tile());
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
                "no cell of the NavGrid is open: a map that holds only walls needs NavLayer::obstacles(), or NavMap::open_where_empty()"
            );
        }
    }
}
