//! Jump point search over the jump table, for 8-way moves that cut no corner.

use bevy::math::IVec2;

use super::{
    estimate::Zone,
    kernel::{Estimate, Expand, FROM_START, Frontier, Steps, Visit},
    tables::{Entry, JumpTable},
};
use crate::{
    geometry::{DIAGONAL, STEPS, STRAIGHT, directions},
    map::{Graph, OFFSETS, Pages, index_of, slot_of},
};

/// A diagonal walk goes this far, and then waits its turn in the open list.
const LONGEST_WALK: u32 = 32;
/// Four walks with two runs from each step but the last, and four runs.
const MOST_HOPS: usize = 8 * LONGEST_WALK as usize;

/// The successors of a node are the jump points at the end of a diagonal walk and then a
/// straight run. Either part may be empty, and the cells between are never queued.
pub(crate) struct Jumps<'a> {
    pub graph: &'a Graph,
    pub pages: &'a Pages,
    pub table: &'a JumpTable,
    /// Holds every goal. A jump stops on entering it.
    pub goals: Zone,
    /// The graph's [`uniform_cost`](Graph::uniform_cost).
    pub uniform: Option<u8>,
}

/// Where a jump ends, in which direction, and what it costs.
#[derive(Clone, Copy, Debug, Default)]
struct Hop {
    end: u32,
    arrival: u8,
    cost: u64,
}

/// Room for the jumps of one expansion. They are listed first and offered afterwards, so that
/// the memory of all their ends is fetched at once.
#[derive(Clone, Debug)]
pub(crate) struct Hops([Hop; MOST_HOPS]);

impl Default for Hops {
    fn default() -> Self {
        Self([Hop::default(); MOST_HOPS])
    }
}

impl Jumps<'_> {
    /// Gives `found` the end, the last direction and the cost of each jump from `node`, which has
    /// `entry` and lies at `pos`, that begins in direction `dir`. Returns the diagonal steps that it took.
    #[inline(always)]
    fn jump(
        &self,
        (node, entry, pos): (u32, Entry, IVec2),
        dir: usize,
        found: &mut impl FnMut(u32, usize, u64),
    ) -> u32 {
        // A jump goes on only from regular nodes, so all of it costs what its first step does.
        let first = || self.graph.cost(node.wrapping_add_signed(OFFSETS[dir]));
        let price = u64::from(self.uniform.unwrap_or_else(first));
        let mut found = |end, dir, length| found(end, dir, price * u64::from(length));
        if dir.is_multiple_of(2) {
            self.run((node, entry, Some(pos)), (dir, 0), &mut found);
            0
        } else {
            self.walk((node, pos), dir, &mut found)
        }
    }

    /// Runs straight from `node`, after `walked` diagonal steps. Its `pos` is given only if the
    /// run may meet the goals.
    #[inline(always)]
    fn run(
        &self,
        (node, entry, pos): (u32, Entry, Option<IVec2>),
        (dir, walked): (usize, u32),
        found: &mut impl FnMut(u32, usize, u32),
    ) {
        let to_goals = pos.and_then(|pos| self.goals.steps_ahead(pos, dir));
        if let Some((end, steps)) = self.table.run(self.pages, (node, entry), dir, to_goals) {
            found(end, dir, walked * DIAGONAL + steps * STRAIGHT);
        }
    }

    #[inline(always)]
    fn walk(
        &self,
        (mut node, from): (u32, IVec2),
        dir: usize,
        found: &mut impl FnMut(u32, usize, u32),
    ) -> u32 {
        let careful = self.goals.steps_to_align(from, STEPS[dir]).min(LONGEST_WALK);
        let (mut walked, mut page) = (0, self.table.page(slot_of(node)));
        loop {
            let mut entry = loop {
                (node, walked) = (node.wrapping_add_signed(OFFSETS[dir]), walked + 1);
                let entry = page[index_of(node)];
                if walked >= careful || !entry.is_passed(dir) {
                    break entry;
                }
            };
            // A node that has been walked to has moves, unless it is in the apron.
            if entry.moves() == 0 {
                node = self.pages.own(node);
                page = self.table.page(slot_of(node));
                entry = page[index_of(node)];
            }
            let pos = (walked >= careful).then(|| from + STEPS[dir] * walked as i32);
            let ends = |pos| walked == LONGEST_WALK || self.goals.holds(pos);
            if entry.is_irregular() || pos.is_some_and(ends) {
                found(node, dir, walked * DIAGONAL);
                return walked;
            }
            self.run((node, entry, pos), (dir - 1, walked), found);
            self.run((node, entry, pos), ((dir + 1) % 8, walked), found);
            if entry.moves() >> dir & 1 == 0 {
                return walked;
            }
        }
    }
}

/// The moves that a cheapest path needs after arriving at a regular node as `arrival` says.
/// `behind` gives the moves of its neighbour in a direction.
#[inline(always)]
fn onward(moves: u8, arrival: u8, behind: impl FnOnce(usize) -> u8) -> u8 {
    if arrival >= 8 {
        return moves;
    }
    let opened = !behind(usize::from(arrival ^ 4)).rotate_right(arrival.into());
    let (left, right) = (opened & 0b0000_0100, opened & 0b0100_0000);
    let turns = if arrival % 2 == 1 { 0b1000_0010 } else { left | left >> 1 | right | right << 1 };
    moves & (1 | turns).rotate_left(arrival.into())
}

/// Single steps under the same pruning, for a map where every node is regular. It needs no table.
pub(crate) struct Canonical<'a>(pub &'a Graph);

impl Expand for Canonical<'_> {
    fn graph(&self) -> &Graph {
        self.0
    }

    #[inline(always)]
    fn expand(&self, node: u32, visit: Visit, frontier: &mut Frontier<impl Estimate>) {
        let (graph, pos) = (self.0, frontier.pages.pos(node));
        let moves = &graph.page(slot_of(node)).moves;
        let behind = |dir: usize| moves[index_of(node.wrapping_add_signed(OFFSETS[dir % 8]))];
        for dir in directions(onward(moves[index_of(node)], visit.arrival, behind)) {
            let (next, cost) = (
                frontier.pages.step(node, dir),
                visit.cost + u64::from(graph.lengths[dir] * u32::from(graph.cheapest)),
            );
            if frontier.scratch.improves(next, cost) {
                frontier.open(
                    next,
                    pos.offset(STEPS[dir]),
                    Visit { cost, parent: node, arrival: dir as u8 },
                );
            }
        }
    }
}

impl Expand for Jumps<'_> {
    const WORK: u64 = 3;

    fn graph(&self) -> &Graph {
        self.graph
    }

    #[inline(always)]
    fn expand(&self, node: u32, visit: Visit, frontier: &mut Frontier<impl Estimate>) {
        let (pos, entry) = (self.pages.pos(node).at, self.table.entry(node));
        let arrival = if entry.is_irregular() { FROM_START } else { visit.arrival };
        let behind = |dir| self.table.entry(self.pages.step(node, dir)).moves();
        let moves = onward(entry.moves(), arrival, behind);
        let (mut count, mut walked) = (0, 0);
        let mut found = |end: u32, dir: usize, cost: u64| {
            frontier.expect(end);
            self.table.prefetch(end);
            frontier.scratch.hops.0[count % MOST_HOPS] = Hop { end, arrival: dir as u8, cost };
            count += 1;
        };
        // Each direction gets code of its own.
        macro_rules! jump {
            ($($dir:literal)*) => {$(
                if moves >> $dir & 1 == 1 {
                    walked += self.jump((node, entry, pos), $dir, &mut found);
                }
            )*};
        }
        jump!(0 1 2 3 4 5 6 7);
        frontier.scratch.work += count as u64 + u64::from(walked / 2);
        for index in 0..count {
            let Hop { end, arrival, cost } = frontier.scratch.hops.0[index % MOST_HOPS];
            frontier.offer(end, Visit { cost: visit.cost + cost, parent: node, arrival });
        }
        if self.graph.links.touch(node) {
            Steps(self.graph).expand_links((node, visit.cost), &|_| true, frontier);
        }
    }
}
