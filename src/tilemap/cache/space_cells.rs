//! The tilemaps of one space, and where they lie on its grid.

use bevy::{
    platform::collections::{HashMap, HashSet},
    prelude::*,
};
use smallvec::SmallVec;

use super::{
    Fault, placement,
    placement::{Numbering, Room},
};
use crate::{geometry::Bounds, grid::NavGrid, map::GridError, tilemap::layer_cells::LayerCells};

#[derive(Default)]
pub(super) struct SpaceCells {
    /// The slots of its layers, in order.
    pub slots: Vec<u16>,
    /// Whether a layer has gone, or the grid is new.
    pub is_rearranged: bool,
    /// The boxes of cells that layers have left or entered.
    pub stale: Vec<Bounds>,
    /// The slots of the layers over each block of cells.
    pub blocks: HashMap<IVec3, SmallVec<[u16; 4]>>,
    pub numbering: Numbering,
    /// Why a tilemap did not fit beside the others, and whether one is too large even alone.
    pub misfit: Option<GridError>,
    pub has_oversized: bool,
}

impl SpaceCells {
    pub(super) fn layers<'a>(
        &self,
        all: &'a [Option<LayerCells>],
    ) -> impl Iterator<Item = &'a LayerCells> {
        self.slots.iter().filter_map(|&slot| all[usize::from(slot)].as_ref())
    }

    pub(super) fn needs_placing(&self, all: &[Option<LayerCells>], origin: Option<Vec2>) -> bool {
        self.is_rearranged
            || self.layers(all).any(|layer| layer.is_moved || self.numbering.origin != origin)
    }

    /// Settles where each layer lies, and gives the grid their layout and extent.
    pub(super) fn place(
        &mut self,
        all: &mut [Option<LayerCells>],
        grid: &mut NavGrid,
        origin: Option<Vec2>,
        warned: &mut HashSet<(Entity, Fault)>,
    ) {
        self.is_rearranged = false;
        for &slot in &self.slots {
            all[usize::from(slot)].iter_mut().for_each(LayerCells::measure_span);
        }
        let layers: Vec<&LayerCells> = self.layers(all).collect();
        let layout = self.numbering.layout(grid.layout(), &layers, origin);
        let retiled = layout.tiling != grid.layout().tiling;
        // Those already on the grid go first, so that a newcomer cannot crowd them out.
        let mut order: Vec<usize> = self.slots.iter().copied().map(usize::from).collect();
        order.sort_by_key(|&slot| all[slot].as_ref().is_some_and(|layer| layer.placed.is_none()));
        let mut room = Room::default();
        for slot in order {
            let Some(layer) = &mut all[slot] else { continue };
            let fit = (!layer.is_blank()).then(|| placement::fit(&layout, layer, &mut room));
            if let Some(Err(mend)) = &fit
                && warned.insert((layer.entity, Fault::Misfit))
            {
                warn!("tilemap {} is left out of the NavGrid: {mend}", layer.entity);
            }
            let (placed, spans) = fit.and_then(Result::ok).unzip();
            let spans = spans.unwrap_or_default();
            let [was, is] = [core::mem::replace(&mut layer.placed, placed), placed]
                .map(|placed| placed.map(|placed| (placed.origin, placed.pose.height)));
            if retiled || was != is || layer.spans != spans {
                self.stale.extend([core::mem::replace(&mut layer.spans, spans), spans]);
            }
            layer.is_moved = false;
        }
        let layers: Vec<&LayerCells> = self.layers(all).collect();
        self.numbering.note_placed(layers.into_iter());
        let is_new = retiled || grid.is_empty();
        grid.reshape(layout.tiling, room.extent);
        grid.store.layout = layout;
        self.misfit = room.refusal;
        if is_new && !grid.is_empty() {
            warn_of_idle_edges(grid);
        }
    }
}

/// An edge that was set before the map type was known may join no neighbours on this map.
fn warn_of_idle_edges(grid: &NavGrid) {
    let steps = grid.store.cells.blocked_steps();
    let idle = steps.filter(|&(from, to)| grid.layout().tiling.edge(from, to).is_none());
    if let Some((from, to)) = idle.min() {
        warn_once!(
            "the thin wall or ledge between {from} and {to} does nothing on this map: the cells share no edge"
        );
    }
}
