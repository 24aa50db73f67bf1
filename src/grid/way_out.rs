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
        let (graph, shape) = (&map.graph, &map.graph.shape);
        let first = shape.node(start)?;
        let new_walls = map.journal.closed_with(first);
        let is_on_open_ground = |pos: LatticePos| {
            graph.footprint.iter().map(|&by| graph.tiling.cell(pos.offset(by))).all(|cell| {
                let under = self.store.overrides.get(&cell).map(|over| over.under);
                map.profile.price(under.unwrap_or_else(|| self.tile(cell))) != 0
            })
        };
        let mut parents = HashMap::new();
        let mut open = BinaryHeap::from([Reverse((0, first, first))]);
        while let Some(Reverse((cost, node, parent))) = open.pop() {
            if parents.try_insert(node, parent).is_err() {
                continue;
            }
            if graph.is_open(node) {
                let way = core::iter::successors(Some(node), |node| parents.get(node).copied());
                return Some(
                    way.take_while(|&node| node != first).map(|node| shape.pos(node)).collect(),
                );
            }
            for dir in directions(graph.moves_among(node, |_| true) & graph.lattice.edges()) {
                let pos = shape.pos(node).offset(STEPS[dir]);
                let is_near = (pos.at - start.at).abs().max_element() as u32 <= FURTHEST;
                let may_enter = |next: &u32| {
                    graph.is_open(*next) || new_walls.as_ref().is_none_or(|new| new.contains(next))
                };
                let Some(next) = shape.node(pos).filter(|next| is_near && may_enter(next)) else {
                    continue;
                };
                let from = if node == first { offset } else { Vec2::ZERO };
                let length = graph.lattice.flatten(STEPS[dir].as_vec2() - from).length();
                let rate =
                    if graph.is_open(next) || is_on_open_ground(pos) { 1 } else { WALL_PENALTY };
                open.push(Reverse((cost + (length * STEP as f32) as u32 * rate, next, node)));
            }
        }
        None
    }
}
