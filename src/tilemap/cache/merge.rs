//! Works out each cell from the layers over it.

use bevy::prelude::*;

use super::space_cells::SpaceCells;
use crate::{
    geometry::{Bounds, NavCell},
    grid::NavGrid,
    tilemap::{layer_cells::LayerCells, paint::Stack},
};

/// Layers are looked up by blocks of cells, two to this power on a side.
const BLOCK: u32 = 5;

impl SpaceCells {
    pub(super) fn needs_merging(&self, all: &[Option<LayerCells>]) -> bool {
        !self.stale.is_empty() || self.layers(all).any(|layer| !layer.dirty.is_empty())
    }

    fn index_blocks(&mut self, all: &[Option<LayerCells>]) {
        self.blocks.clear();
        let spans = self
            .slots
            .iter()
            .filter_map(|&slot| Some((slot, all[usize::from(slot)].as_ref()?.spans)));
        for (slot, spans) in spans.filter(|(_, spans)| !spans.is_empty()) {
            let [min, max] = [spans.min, spans.max].map(|at| (at.truncate() >> BLOCK).extend(at.z));
            for NavCell { x, y, floor } in (Bounds { min, max }).cells() {
                self.blocks.entry(IVec3::new(x, y, floor)).or_default().push(slot);
            }
        }
    }

    /// Works out every cell that may have changed from the layers over it.
    pub(super) fn merge(&mut self, all: &mut [Option<LayerCells>], grid: &mut NavGrid) {
        let mut stale = core::mem::take(&mut self.stale);
        if !stale.is_empty() {
            self.index_blocks(all);
            stale.sort_unstable_by_key(|cells| (cells.min.to_array(), cells.max.to_array()));
            stale.dedup();
        }
        let tiling = grid.layout().tiling;
        let mut dirty = Vec::new();
        for &slot in &self.slots {
            dirty.extend(
                all[usize::from(slot)]
                    .iter_mut()
                    .flat_map(|layer| core::mem::take(&mut layer.dirty)),
            );
        }
        let mut last: (IVec3, &[u16]) = (IVec3::MAX, &[]);
        let mut tile = |cell: NavCell| {
            let block = IVec3::new(cell.x >> BLOCK, cell.y >> BLOCK, cell.floor);
            if block != last.0 {
                last = (block, self.blocks.get(&block).map_or(&[], |slots| slots));
            }
            let (pos, mut stack) = (tiling.pos(cell), Stack::default());
            for layer in last.1.iter().filter_map(|&slot| all[usize::from(slot)].as_ref()) {
                layer.judge(pos, &mut stack);
            }
            stack.tile()
        };
        grid.edit(|edit| {
            let all = dirty.into_iter().map(|pos| tiling.cell(pos));
            let all = all.chain(stale.iter().flat_map(|cells| cells.cells()));
            all.for_each(|cell| edit.lay(cell, tile(cell)));
        });
        let has_tiles = self.layers(all).any(|layer| layer.tiles > 0);
        if grid.default_map().graph.open_count() == 0 && !stale.is_empty() && has_tiles {
            warn_once!(
                "no cell of the NavGrid is open: a map that holds only walls needs NavLayer::obstacles(), or NavMap::open_where_empty()"
            );
        }
    }
}
