//! The path across open ground, which needs no search.

use bevy::math::IVec2;

use super::{kernel::Avoided, path::Turn, straighten::Layout};
use crate::{
    geometry::{Lattice, LatticePos, Moves, direction},
    map::Graph,
};

/// Puts the most natural path in `trail`, if that is as cheap as any path can be. The graph must
/// have no links.
#[inline]
pub(crate) fn beeline(
    graph: &Graph,
    (start, from): (u32, LatticePos),
    to: LatticePos,
    trail: &mut Vec<Turn>,
) -> bool {
    let delta = to.at - from.at;
    let slanted = match graph.lattice {
        Lattice::Square(Moves::Four) => false,
        Lattice::Square(_) => true,
        Lattice::Hex => delta.x.signum() != delta.y.signum(),
    };
    let first = if slanted { delta.signum() * delta.abs().min_element() } else { delta.with_y(0) };
    let leg = |leg: IVec2| (direction(leg.signum()).unwrap_or(0), leg.abs().max_element() as u32);
    let (first, second) = (leg(first), leg(delta - first));
    let price = u64::from(graph.cheapest);
    let cost = graph.lattice.distance(delta) * price;
    trail.push(Turn { pos: from, cost: 0, link: false });
    let layout = Layout { graph, avoided: Avoided::none(), price, cost };
    let is_clear = from.floor == to.floor
        && (layout.append(trail, start, [first, second])
            || (graph.lattice != Lattice::Hex && layout.append(trail, start, [second, first])));
    if !is_clear {
        trail.clear();
    }
    is_clear
}
