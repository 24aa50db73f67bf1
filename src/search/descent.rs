//! Reads a path off known costs to the goal.

use super::{Turn, push_move};
use crate::grid::{Graph, directions};

/// The node after `node` on a cheapest way, and the price of moving there. `left` gives the cost
/// from a node to the goal, or `u64::MAX`.
pub(crate) fn best_move(graph: &Graph, node: u32, left: impl Fn(u32) -> u64) -> Option<(u32, u64)> {
    let (mut best, mut least) = (None, u64::MAX);
    graph.successors(node, |next, length| {
        let price = graph.price(next, length);
        let total = left(next).saturating_add(price);
        if total < least {
            (best, least) = (Some((next, price)), total);
        }
    });
    best
}

/// Fills `trail` with a cheapest way from `node` to where nothing is left, going straight on for
/// as long as that is one. Returns the last node and the number of moves.
pub(crate) fn descend(
    graph: &Graph,
    mut node: u32,
    left: impl Fn(u32) -> u64,
    trail: &mut Vec<Turn>,
) -> Option<(u32, u64)> {
    trail.clear();
    trail.push(Turn { site: graph.shape.site(node), cost: 0, link: false });
    let (mut own, mut moves) = (left(node), 0);
    while own > 0 {
        let onward = |node: u32, dir: usize, own: u64| {
            let next = graph.shape.step(node, dir);
            let rest = own.checked_sub(graph.price(next, graph.lengths[dir]))?;
            (graph.moves[node as usize] >> dir & 1 == 1 && left(next) == rest)
                .then_some((next, rest))
        };
        let (from, before) = (node, own);
        if let Some(dir) =
            directions(graph.moves[node as usize]).find(|&dir| onward(node, dir, own).is_some())
        {
            while let Some(step) = onward(node, dir, own) {
                (node, own) = step;
                moves += 1;
            }
            let cost = trail[trail.len() - 1].cost + before - own;
            trail.push(Turn { site: graph.shape.site(node), cost, link: false });
        } else {
            let (next, price) = best_move(graph, from, &left).filter(|step| left(step.0) < own)?;
            push_move(graph, trail, from, next, price);
            (node, own) = (next, left(next));
            moves += 1;
        }
    }
    Some((node, moves))
}
