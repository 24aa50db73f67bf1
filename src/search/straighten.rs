//! Picks a natural path among those that are equally cheap.

use super::{
    kernel::{Avoided, Scratch},
    options::Algorithm,
    path::{Turn, push_turn},
};
use crate::{
    geometry::{Lattice, STEPS, direction},
    map::{Graph, OFFSETS, PageGraph, Pages, index_of, slot_of},
};

/// So many steps in one direction.
pub(super) type Leg = (usize, u32);

/// Lays out a way that has some steps in each of two directions.
#[derive(Clone, Copy)]
pub(super) struct Layout<'a> {
    pub graph: &'a Graph,
    pub avoided: &'a Avoided,
    /// It gives up on a way as soon as that would cost more than `cost`, even if each cell that is
    /// left had this price.
    pub price: u64,
    pub cost: u64,
}

impl Layout<'_> {
    /// Appends a way of exactly the right cost from `node`, which is where `trail` ends, if the most
    /// natural one has that. On squares it takes the legs in order, and on hexes it keeps to the straight line.
    #[inline]
    pub(super) fn append(
        &self,
        trail: &mut Vec<Turn>,
        node: u32,
        [first, second]: [Leg; 2],
    ) -> bool {
        let least = |(dir, steps): Leg| self.price * u64::from(self.graph.lengths[dir] * steps);
        let Some(slack) = self.cost.checked_sub(least(first) + least(second)) else { return false };
        let (kept, last) = (trail.len(), trail[trail.len() - 1]);
        let page = self.graph.page(slot_of(node));
        let mut walk =
            Walk { layout: self, page, node, turn: last, slack: slack as i64, heading: None };
        let is_walkable = match self.graph.lattice {
            Lattice::Square(_) => walk.go(trail, first) && walk.go(trail, second),
            Lattice::Hex if first.1 >= second.1 => walk.keep_to_line(trail, first, second),
            Lattice::Hex => walk.keep_to_line(trail, second, first),
        };
        let is_laid = is_walkable && walk.slack == 0;
        if !is_laid {
            trail.truncate(kept);
            trail[kept - 1] = last;
        }
        is_laid
    }
}

/// One try at a way.
struct Walk<'a> {
    layout: &'a Layout<'a>,
    page: &'a PageGraph,
    node: u32,
    turn: Turn,
    /// What the rest of the way must cost beyond the least price.
    slack: i64,
    /// The direction of its last leg, if it has had one.
    heading: Option<usize>,
}

impl Walk<'_> {
    /// Appends a leg, and says whether the way may still come out right.
    #[inline(always)]
    fn go(&mut self, trail: &mut Vec<Turn>, (dir, steps): Leg) -> bool {
        let (Layout { graph, avoided, price, .. }, dir) = (*self.layout, dir % 8);
        let (length, from, mut extra) = (i64::from(graph.lengths[dir]), self.node, 0);
        for _ in 0..steps {
            let is_legal = self.page.moves[index_of(self.node)] >> dir & 1 == 1;
            self.node = self.node.wrapping_add_signed(OFFSETS[dir]);
            extra += (i64::from(self.page.cost[index_of(self.node)]) - price as i64) * length;
            if !is_legal || extra > self.slack {
                return false;
            }
            if Pages::is_in_apron(self.node) {
                self.node = graph.pages.own(self.node);
                self.page = graph.page(slot_of(self.node));
            }
        }
        if steps > 0 {
            let cost = self.turn.cost + (price as i64 * length * i64::from(steps) + extra) as u64;
            self.turn =
                Turn { pos: self.turn.pos.offset(STEPS[dir] * steps as i32), cost, link: false };
            self.slack -= extra;
            match self.heading.replace(dir) {
                Some(heading) if heading != dir => trail.push(self.turn),
                _ => push_turn(graph.lattice, trail, self.turn),
            }
        }
        avoided.is_empty() || avoided.allows(graph, from, STEPS[dir] * steps as i32)
    }

    /// Takes each of the fewer steps in the middle of its share of the others.
    #[inline(always)]
    fn keep_to_line(
        &mut self,
        trail: &mut Vec<Turn>,
        (long, many): Leg,
        (short, few): Leg,
    ) -> bool {
        let (mut left, mut owed) = (many, many);
        for _ in 0..few {
            let steps = owed / (2 * few);
            (left, owed) = (left - steps, owed % (2 * few) + 2 * many);
            if !(self.go(trail, (long, steps)) && self.go(trail, (short, 1))) {
                return false;
            }
        }
        self.go(trail, (long, left))
    }
}

/// A leg of a path, with the least price that it suggests its cells have. A link has no steps.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Measured {
    leg: Leg,
    price: u32,
    from: Turn,
    to: Turn,
}

impl Scratch {
    /// Makes the trail look natural, unless `algorithm` sees to that itself. Blocks break ties each on
    /// its own, and on hexes only Theta* keeps to the straight line.
    #[inline]
    pub(crate) fn straighten(&mut self, graph: &Graph, avoided: &Avoided, algorithm: Algorithm) {
        if algorithm == Algorithm::Hierarchical
            || (graph.lattice == Lattice::Hex && algorithm != Algorithm::ThetaStar)
        {
            straighten(graph, avoided, &mut self.trail, &mut self.legs);
        }
    }
}

/// Lays out anew each stretch of `trail` that only alternates between two directions, or as much of
/// it as costs no more that way. `legs` is memory to work in.
pub(crate) fn straighten(
    graph: &Graph,
    avoided: &Avoided,
    trail: &mut Vec<Turn>,
    legs: &mut Vec<Measured>,
) {
    let fewest = if graph.lattice == Lattice::Hex { 2 } else { 3 };
    if trail.len() <= fewest {
        return;
    }
    legs.clear();
    legs.extend(trail.array_windows().map(|&[from, to]| {
        let delta = to.pos.at - from.pos.at;
        let (dir, steps) = direction(delta.signum())
            .filter(|_| !to.link)
            .map_or((0, 0), |dir| (dir, delta.abs().max_element() as u32));
        // A price that is too low only makes a try give up later.
        let price = (to.cost - from.cost) as u32 / (graph.lengths[dir] * steps).max(1);
        Measured { leg: (dir, steps), price, from, to }
    }));
    trail.truncate(1);
    let (mut first, mut end) = (0, 0);
    while first < legs.len() {
        end = end.max(first);
        while end < legs.len()
            && legs[end].leg.1 > 0
            && (end < first + 2 || legs[end].leg.0 == legs[end - 2].leg.0)
        {
            end += 1;
        }
        let mut count = end - first;
        while count >= fewest && !lay_out(graph, avoided, trail, &legs[first..first + count]) {
            count = if count == fewest { 0 } else { (count / 2).max(fewest) };
        }
        if count < fewest {
            push_turn(graph.lattice, trail, legs[first].to);
            count = 1;
        }
        first += count;
    }
}

/// Appends a more natural way along `stretch`, whose legs alternate between two directions.
fn lay_out(graph: &Graph, avoided: &Avoided, trail: &mut Vec<Turn>, stretch: &[Measured]) -> bool {
    let attempt = |trail: &mut Vec<Turn>, part: &[Measured]| {
        let (mut legs, mut price) = ([(0, 0); 2], u32::MAX);
        for (number, measured) in part.iter().enumerate() {
            legs[number % 2] = (measured.leg.0, legs[number % 2].1 + measured.leg.1);
            price = price.min(measured.price);
        }
        let cost = part[part.len() - 1].to.cost - part[0].from.cost;
        let layout = Layout { graph, avoided, price: price.into(), cost };
        let node = graph.pages.node(part[0].from.pos);
        node.is_some_and(|node| layout.append(trail, node, [legs[1], legs[0]]))
    };
    if graph.lattice == Lattice::Hex {
        return attempt(trail, stretch);
    }
    // With one turn, the legs at the ends that already lie right need no look.
    let (kept, last) = (trail.len(), trail[trail.len() - 1]);
    [1, 0].into_iter().any(|skipped| {
        let (before, rest) = stretch.split_at(skipped);
        let (middle, after) = rest.split_at(rest.len() / 2 * 2);
        before.iter().for_each(|measured| push_turn(graph.lattice, trail, measured.to));
        let is_laid = attempt(trail, middle);
        if is_laid {
            after.iter().for_each(|measured| push_turn(graph.lattice, trail, measured.to));
        } else {
            trail.truncate(kept);
            trail[kept - 1] = last;
        }
        is_laid
    })
}
