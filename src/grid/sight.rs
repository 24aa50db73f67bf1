//! Questions about the lie of the land: line of sight and the nearest open cell.

use bevy::math::{IVec2, IVec3};

use super::{NavGrid, profile_grid::ProfileGrid};
use crate::{
    geometry::{Bounds, LatticePos, NavCell, STEPS, line},
    map::{Graph, NavProfile, Pages},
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
        let (from, to, graph) = (from.into(), to.into(), &self.map.graph);
        let [a, b] = [from, to].map(|cell| graph.tiling.pos(cell));
        let allows = |pos: LatticePos, dir: usize| {
            let next = pos.offset(STEPS[dir % 8]);
            // Opening the ends can only add moves, so one that is legal as things are needs no more.
            graph.allows(pos, next)
                || graph.moves_among(pos, |pos, is_open| is_open || pos == a || pos == b)
                    >> (dir % 8)
                    & 1
                    == 1
        };
        let clear = |mut pos: LatticePos, end: LatticePos| {
            line(graph.lattice, end.at - pos.at).all(|dir| {
                // With four moves a line may still pass an exact corner between open cells.
                let round = |first: usize, second: usize| {
                    allows(pos, first) && allows(pos.offset(STEPS[first % 8]), second)
                };
                let passes = allows(pos, dir)
                    || (graph.lattice.edges() >> dir & 1 == 0
                        && round(dir + 7, dir + 1)
                        && round(dir + 1, dir + 7));
                pos = pos.offset(STEPS[dir]);
                passes
            })
        };
        let on_map = graph.extent.holds(from) && graph.extent.holds(to);
        on_map && from.floor == to.floor && (clear(a, b) || clear(b, a))
    }

    /// The cell nearest to `cell`, at most `within` cells off along each axis, on which the unit
    /// may stand. That is `cell` itself if it is open.
    pub fn nearest_open(&self, cell: impl Into<NavCell>, within: u32) -> Option<NavCell> {
        let graph = &self.map.graph;
        nearest(graph, graph.tiling.pos(cell.into()), within).map(|pos| graph.tiling.cell(pos))
    }
}

/// Up to this many cells off, it is quickest to look ring by ring.
const RINGS: i32 = 8;

fn nearest(graph: &Graph, pos: LatticePos, within: u32) -> Option<LatticePos> {
    let within = within.min(1 << 29) as i32;
    // Of those that are as near, the lowest and then the leftmost comes first.
    let rank = |by: IVec2| (graph.lattice.dot(by, by), by.y, by.x);
    // No position that is this many cells off along an axis is nearer, on either lattice.
    let least = |cells: i32| i64::from(cells).pow(2) * 3 / 2;
    let mut best = (i64::MAX, 0, 0);
    for ring in 0..=within.min(RINGS) {
        if best.0 < least(ring) {
            break;
        }
        let sides =
            (-ring..=ring).flat_map(|at| [(at, -ring), (at, ring), (-ring, at), (ring, at)]);
        let open = sides.map(IVec2::from).filter(|&by| graph.open_node(pos.offset(by)).is_some());
        best = open.map(rank).fold(best, Ord::min);
    }
    if within > RINGS && best.0 >= least(RINGS + 1) {
        let gap = |slot: u32| {
            let Bounds { min, max } = graph.pages.bounds(slot);
            let gaps = (min - pos.point().with_z(min.z)).max(pos.point().with_z(min.z) - max);
            (min.z == pos.floor).then(|| (gaps.max(IVec3::ZERO).max_element(), slot))
        };
        let mut pages: Vec<_> =
            graph.pages.iter().filter_map(gap).filter(|page| page.0 <= within).collect();
        pages.sort_unstable();
        for (gap, slot) in pages {
            if best.0 < least(gap) {
                break;
            }
            let open = Pages::nodes_of(slot).filter(|&node| graph.is_open(node));
            let offsets = open.map(|node| graph.pages.pos(node).at - pos.at);
            let near = offsets.filter(|by| by.abs().max_element() <= within);
            best = near.map(rank).fold(best, Ord::min);
        }
    }
    (best.0 != i64::MAX).then(|| pos.offset(IVec2::new(best.2, best.1)))
}
