//! Reads a path off known costs to the goal.

use super::path::{Turn, push_move};
use crate::{geometry::directions, map::Graph};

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
/// as long as that is one. Returns the last node, or leaves `trail` empty
/// if the moves do not bear out what `left` says.
#[inline]
pub(crate) fn descend(
    graph: &Graph,
    mut node: u32,
    left: impl Fn(u32) -> u64,
    trail: &mut Vec<Turn>,
) -> Option<u32> {
    trail.clear();
    let whole = Some(left(node)).filter(|&cost| cost != u64::MAX)?;
    trail.push(Turn { pos: graph.pages.pos(node), cost: 0, link: false });
    let (mut own, mut others) = (whole, u8::MAX);
    while own > 0 {
        let onward = |node: u32, dir: usize, own: u64| {
            let next = graph.pages.step(node, dir);
            let rest = own.wrapping_sub(graph.price(next, graph.lengths[dir]));
            (left(next) == rest && rest < own).then_some((next, rest))
        };
        let mut ways = directions(graph.moves(node) & others);
        if let Some((dir, mut step)) = ways.find_map(|dir| Some((dir, onward(node, dir, own)?))) {
            loop {
                (node, own) = step;
                let is_legal = graph.moves(node) >> dir & 1 == 1;
                let Some(next) = onward(node, dir, own).filter(|_| is_legal) else { break };
                step = next;
            }
            trail.push(Turn { pos: graph.pages.pos(node), cost: whole - own, link: false });
            others = !(1 << dir);
        } else if let Some((next, price)) = best_move(graph, node, &left)
            && left(next) + price == own
        {
            push_move(graph, trail, node, next, price);
            (node, own, others) = (next, own - price, u8::MAX);
        } else {
            trail.clear();
            return None;
        }
    }
    Some(node)
}
