//! Questions about the lie of the land: line of sight and the nearest open cell.

use bevy::math::{IVec2, Vec2};

use crate::grid::{Graph, NavCell, NavGrid, NavProfile, Site, line};

impl NavGrid {
    /// Whether the straight line between two cell centres crosses only cells that `profile` may
    /// enter, by its rules for corners and thin walls. Either end may be a wall itself. The
    /// answer is the same in both directions.
    ///
    /// To see across water, pass a profile that may enter it.
    pub fn line_of_sight(
        &self,
        from: impl Into<NavCell>,
        to: impl Into<NavCell>,
        profile: &NavProfile,
    ) -> bool {
        let (from, to) = (from.into(), to.into());
        let (Ok(view), Some(a), Some(b)) =
            (self.view(profile), self.board.node(from), self.board.node(to))
        else {
            return false;
        };
        let graph = &view.graph;
        let open = |node: u32| node == a || node == b || graph.is_open(node);
        let clear = |mut node: u32, end: u32| {
            line(graph.lattice, graph.shape.spot(end) - graph.shape.spot(node)).all(|dir| {
                let moves = graph.moves_among(node, open);
                let next = graph.shape.step(node, dir);
                // With four moves a line may still pass an exact corner between open cells.
                let round = |first: usize, second: usize| {
                    moves >> (first % 8) & 1 == 1
                        && graph.moves_among(graph.shape.step(node, first), open) >> (second % 8)
                            & 1
                            == 1
                };
                let passes = moves >> dir & 1 == 1
                    || (graph.lattice.edges() >> dir & 1 == 0
                        && round(dir + 7, dir + 1)
                        && round(dir + 1, dir + 7));
                node = next;
                passes
            })
        };
        let on_map = self.board.extent.holds(from) && self.board.extent.holds(to);
        on_map && from.floor == to.floor && (clear(a, b) || clear(b, a))
    }

    /// The cell nearest to `cell`, at most `within` cells off along each axis, on which a unit
    /// of `profile` may stand. That is `cell` itself if it is open.
    pub fn nearest_open(
        &self,
        cell: impl Into<NavCell>,
        within: u32,
        profile: &NavProfile,
    ) -> Option<NavCell> {
        let graph = &self.view(profile).ok()?.graph;
        let site = graph.tiling.site(cell.into());
        nearest_open(graph, site, Vec2::ZERO, within).map(|site| graph.tiling.cell(site))
    }
}

/// The open site nearest to the lattice position `offset` from `site`.
pub(crate) fn nearest_open(graph: &Graph, site: Site, offset: Vec2, within: u32) -> Option<Site> {
    let bounds = graph.shape.bounds;
    if bounds.is_empty() || !(bounds.min.z..=bounds.max.z).contains(&site.floor) {
        return None;
    }
    let (low, high) = (bounds.min.truncate() - site.at, bounds.max.truncate() - site.at);
    let first = low.max(-high).max_element().max(0);
    let last = (-low).max(high).max_element().min(within.try_into().unwrap_or(i32::MAX));
    let mut best: Option<(f32, Site)> = None;
    for ring in first..=last {
        // No site of this ring or a later one is nearer than this, on either lattice.
        if best.is_some_and(|best| best.0 < (ring as f32 - 0.7) * 0.86) {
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
            let distance = graph.lattice.flatten(by.as_vec2() - offset).length();
            let near = site.offset(by);
            if best.is_none_or(|best| distance < best.0) && graph.open_node(near).is_some() {
                best = Some((distance, near));
            }
        }
    }
    best.map(|best| best.1)
}
