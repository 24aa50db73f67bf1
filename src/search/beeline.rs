//! The path across open ground, which needs no search.

use bevy::math::IVec2;

use super::path::{Turn, push_turn};
use crate::{
    geometry::{Lattice, Moves, direction},
    map::Graph,
};

/// Puts a path of at most two straight legs in `trail`, if one is as cheap as any path can be.
/// The graph must have no links.
#[inline]
pub(crate) fn beeline(graph: &Graph, start: u32, goal: u32, trail: &mut Vec<Turn>) -> bool {
    let (from, to) = (graph.shape.pos(start), graph.shape.pos(goal));
    let delta = to.at - from.at;
    let slanted = match graph.lattice {
        Lattice::Square(Moves::Four) => false,
        Lattice::Square(_) => true,
        Lattice::Hex => delta.x.signum() != delta.y.signum(),
    };
    let first = if slanted { delta.signum() * delta.abs().min_element() } else { delta.with_y(0) };
    let walk = |mut node: u32, leg: IVec2| {
        let dir = direction(leg.signum()).unwrap_or(0);
        for _ in 0..leg.abs().max_element() {
            let legal = graph.moves[node as usize] >> dir & 1 == 1;
            node = graph.shape.step(node, dir);
            if !legal || graph.cost[node as usize] != graph.cheapest {
                return None;
            }
        }
        Some(node)
    };
    let clear =
        |leg: &IVec2| walk(start, *leg).and_then(|bend| walk(bend, delta - *leg)) == Some(goal);
    let Some(leg) = [first, delta - first].into_iter().find(clear) else { return false };
    trail.push(Turn { pos: from, cost: 0, link: false });
    for part in [leg, delta] {
        if trail[trail.len() - 1].pos != from.offset(part) {
            let cost = graph.lattice.distance(part) * u64::from(graph.cheapest);
            push_turn(graph.lattice, trail, Turn { pos: from.offset(part), cost, link: false });
        }
    }
    true
}
