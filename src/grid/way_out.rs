//! How a body that is in a wall gets out of it.

use core::cmp::Reverse;
use std::collections::BinaryHeap;

use bevy::{math::Vec2, platform::collections::HashMap};

use super::NavGrid;
use crate::{
    geometry::{LatticePos, STEPS, directions},
    search::ProfileMap,
};

/// A body looks for open ground this many cells away at most.
const FURTHEST: u32 = 16;
/// The length of a step, which leaves room for fractions of one.
const STEP: u32 = 256;
/// A step through a wall of the map counts as this many through what was put on open ground.
const WALL_PENALTY: u32 = 2 * FURTHEST;

impl NavGrid {
    /// The steps to open ground for a body that is `offset` from the centre of the blocked position
    /// `start`, the first step last.
    ///
    /// It crosses no thin wall. If it was built over, it crosses only what was built then or since.
    pub(crate) fn way_out(
        &self,
        map: &ProfileMap,
        start: LatticePos,
        offset: Vec2,
    ) -> Option<Vec<LatticePos>> {
        let graph = &map.graph;
        let new_walls = map.journal.closed_with(start, FURTHEST as i32);
        let is_on_open_ground = |pos: LatticePos| {
            graph.cells_under(pos).all(|cell| {
                let under = self.store.overrides.get(&cell).map(|over| over.under);
                graph.profile.price(under.unwrap_or_else(|| self.tile(cell))) != 0
            })
        };
        let is_on_map = |pos| graph.extent.holds(graph.tiling.cell(pos));
        // Among ways that cost the same, the one to the lowest and then the leftmost cell wins.
        let (key, pos_of) = (
            |pos: LatticePos| [pos.at.y, pos.at.x],
            |[y, x]: [i32; 2]| LatticePos { at: [x, y].into(), ..start },
        );
        let mut parents = HashMap::new();
        let mut open = BinaryHeap::from([Reverse((0, key(start), key(start)))]);
        while let Some(Reverse((cost, at, parent))) = open.pop().filter(|_| is_on_map(start)) {
            let at = pos_of(at);
            if parents.try_insert(at, pos_of(parent)).is_err() {
                continue;
            }
            if graph.open_node(at).is_some() {
                let way = core::iter::successors(Some(at), |pos| parents.get(pos).copied());
                return Some(way.take_while(|&pos| pos != start).collect());
            }
            for dir in directions(graph.moves_among(at, |_, _| true) & graph.lattice.edges()) {
                let next = at.offset(STEPS[dir]);
                let is_open = graph.open_node(next).is_some();
                let is_near = (next.at - start.at).abs().max_element() as u32 <= FURTHEST;
                let may_enter = is_open || new_walls.as_ref().is_none_or(|new| new.contains(&next));
                if is_near && may_enter && is_on_map(next) {
                    let from = if at == start { offset } else { Vec2::ZERO };
                    let length = graph.lattice.flatten(STEPS[dir].as_vec2() - from).length();
                    let rate = if is_open || is_on_open_ground(next) { 1 } else { WALL_PENALTY };
                    let cost = cost + (length * STEP as f32) as u32 * rate;
                    open.push(Reverse((cost, key(next), key(at))));
                }
            }
        }
        None
    }
}
