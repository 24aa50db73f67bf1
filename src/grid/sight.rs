//! Questions about the lie of the land: line of sight and the nearest open cell.

use bevy::math::IVec2;

use super::{NavGrid, profile_grid::ProfileGrid};
use crate::{
    geometry::{LatticePos, NavCell, line},
    map::{Graph, NavProfile},
};

impl NavGrid {
    /// [`ProfileGrid::line_of_sight`] in one call. A profile that the grid refuses gives false.
    pub fn line_of_sight(
        &self,
        from: impl Into<NavCell>,
        to: impl Into<NavCell>,
        profile: &NavProfile,
    ) -> bool {
        self.for_profile(profile).is_ok_and(|grid| grid.line_of_sight(from, to))
    }

    /// [`ProfileGrid::nearest_open`] in one call. A profile that the grid refuses gives `None`.
    pub fn nearest_open(
        &self,
        cell: impl Into<NavCell>,
        within: u32,
        profile: &NavProfile,
    ) -> Option<NavCell> {
        self.for_profile(profile).ok()?.nearest_open(cell, within)
    }
}

impl ProfileGrid<'_> {
    /// Whether the straight line between two cell centres crosses only cells that the unit may
    /// enter, by its rules for corners and thin walls. Either end may be a wall itself. The
    /// answer is the same in both directions.
    ///
    /// To see across water, use a profile that may enter it.
    pub fn line_of_sight(&self, from: impl Into<NavCell>, to: impl Into<NavCell>) -> bool {
        let (from, to, store, graph) = (from.into(), to.into(), &self.grid.store, &self.map.graph);
        let (Some(a), Some(b)) = (store.node(from), store.node(to)) else { return false };
        let open = |node: u32| node == a || node == b || graph.is_open(node);
        let clear = |mut node: u32, end: u32| {
            line(graph.lattice, graph.shape.array_pos(end) - graph.shape.array_pos(node)).all(
                |dir| {
                    let moves = graph.moves_among(node, open);
                    let next = graph.shape.step(node, dir);
                    // With four moves a line may still pass an exact corner between open cells.
                    let round = |first: usize, second: usize| {
                        moves >> (first % 8) & 1 == 1
                            && graph.moves_among(graph.shape.step(node, first), open)
                                >> (second % 8)
                                & 1
                                == 1
                    };
                    let passes = moves >> dir & 1 == 1
                        || (graph.lattice.edges() >> dir & 1 == 0
                            && round(dir + 7, dir + 1)
                            && round(dir + 1, dir + 7));
                    node = next;
                    passes
                },
            )
        };
        let on_map = store.extent.holds(from) && store.extent.holds(to);
        on_map && from.floor == to.floor && (clear(a, b) || clear(b, a))
    }

    /// The cell nearest to `cell`, at most `within` cells off along each axis, on which the unit
    /// may stand. That is `cell` itself if it is open.
    pub fn nearest_open(&self, cell: impl Into<NavCell>, within: u32) -> Option<NavCell> {
        let graph = &self.map.graph;
        nearest(graph, graph.tiling.pos(cell.into()), within).map(|pos| graph.tiling.cell(pos))
    }
}

fn nearest(graph: &Graph, pos: LatticePos, within: u32) -> Option<LatticePos> {
    let bounds = graph.shape.bounds;
    if bounds.is_empty() || !(bounds.min.z..=bounds.max.z).contains(&pos.floor) {
        return None;
    }
    let (low, high) = (bounds.min.truncate() - pos.at, bounds.max.truncate() - pos.at);
    let first = low.max(-high).max_element().max(0);
    let last = (-low).max(high).max_element().min(within.try_into().unwrap_or(i32::MAX));
    let mut best: Option<(f32, LatticePos)> = None;
    for ring in first..=last {
        // No position of this ring or a later one is nearer than this, on either lattice.
        if best.is_some_and(|best| best.0 < ring as f32 * 0.86) {
            break;
        }
        let across = |at: i32, axis: usize| {
            let inside = (low[axis]..=high[axis]).contains(&at);
            let along = low[1 - axis].max(-ring)..=high[1 - axis].min(ring);
            along
                .take_while(move |_| inside)
                .map(move |by| if axis == 0 { IVec2::new(at, by) } else { IVec2::new(by, at) })
        };
        for by in [(-ring, 1), (ring, 1), (-ring, 0), (ring, 0)]
            .into_iter()
            .flat_map(|(at, axis)| across(at, axis))
        {
            let distance = graph.lattice.flatten(by.as_vec2()).length();
            let near = pos.offset(by);
            if best.is_none_or(|best| distance < best.0) && graph.open_node(near).is_some() {
                best = Some((distance, near));
            }
        }
    }
    best.map(|best| best.1)
}
