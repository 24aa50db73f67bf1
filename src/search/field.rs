//! The cost from every node to the goals, grown on demand and repaired after edits.

use prefetch_index::prefetch_index;

use super::{
    descent::{best_move, descend},
    goal::{Goal, GoalSpec},
    kernel::{Open, Outcome, Scratch, Wave},
    tables::ProfileMap,
};
use crate::map::{Graph, Version};

pub(crate) const UNREACHED: u64 = u64::MAX;
/// How many nodes go through each pass together: few enough to stay in the cache.
const BATCH: usize = 256;
/// Set in the mark of a node whose cost has been offered to the nodes before it.
const SPREAD: u64 = 1;
/// For each mask of moves, all ones in each direction that it holds.
static LEGAL: [[i8; 8]; 256] = {
    let (mut table, mut index) = ([[0; 8]; 256], 0);
    while index < 256 * 8 {
        table[index / 8][index % 8] = -(((index / 8) >> (index % 8) & 1) as i8);
        index += 1;
    }
    table
};

#[inline(always)]
fn cost_of(mark: u64) -> u64 {
    !((mark as i64 >> 1) as u64)
}

/// Repair has three stages, each of which waits for the one before: costs that no successor
/// bears out any more are dropped, dropped and edited nodes take the best offer around them,
/// and lowered costs spread. A new field is the third stage alone.
#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub spec: GoalSpec,
    goal: Goal,
    /// Each node's cost above `SPREAD`, with its bits flipped so that fresh memory reads as unreached.
    marks: Vec<u64>,
    doubted: Open,
    unsettled: Vec<u32>,
    wave: Wave,
    /// Buffers for the band that is spreading, and for the nodes that one batch lowers.
    band: Vec<u32>,
    lowered: Vec<u32>,
    /// Costs below this are final.
    horizon: u64,
    version: Version,
}

impl Field {
    pub(crate) fn new(map: &ProfileMap, spec: GoalSpec) -> Self {
        let goal = spec.goal(&map.graph);
        Self {
            unsettled: goal.sorted_nodes(),
            spec,
            goal,
            marks: vec![0; map.graph.shape.len()],
            doubted: Open::default(),
            wave: Wave::default(),
            band: Vec::new(),
            lowered: vec![0; 8 * BATCH],
            horizon: 0,
            version: map.journal.now(),
        }
    }

    pub(crate) fn bytes_for(map: &ProfileMap) -> usize {
        map.graph.shape.len() * size_of::<u64>()
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.marks[..])
    }

    /// Whether the field has this profile map's nodes, however out of date its costs are.
    pub(crate) fn fits(&self, map: &ProfileMap) -> bool {
        self.version.same_nodes(map.journal.now())
    }

    pub(crate) fn is_complete(&self, map: &ProfileMap) -> bool {
        self.horizon == UNREACHED && self.is_current(map)
    }

    /// Whether the field has been told of every edit.
    pub(crate) fn is_current(&self, map: &ProfileMap) -> bool {
        self.version == map.journal.now()
    }

    #[inline]
    pub(crate) fn cost(&self, node: u32) -> u64 {
        cost_of(self.marks[node as usize])
    }

    pub(crate) fn next(&self, graph: &Graph, node: u32) -> Option<u32> {
        best_move(graph, node, |next| self.cost(next)).map(|step| step.0)
    }

    pub(crate) fn goal_index(&self, node: u32) -> u32 {
        self.goal.index_at(node).unwrap_or(0)
    }

    fn doubt(&mut self, node: u32) {
        if self.cost(node) != UNREACHED {
            self.doubted.push(self.cost(node), node);
        }
    }

    fn catch_up(&mut self, map: &ProfileMap) {
        let Some(changes) = map.journal.since(self.version) else {
            *self = Self::new(map, core::mem::take(&mut self.spec));
            return;
        };
        let mut nodes = map.affected(changes);
        if nodes.is_empty() {
            return;
        }
        let old = core::mem::replace(&mut self.goal, self.spec.goal(&map.graph));
        nodes.extend(old.nodes().filter(|&node| self.goal.index_at(node).is_none()));
        nodes.extend(self.goal.nodes().filter(|&node| old.index_at(node).is_none()));
        nodes.sort_unstable();
        for &node in &nodes {
            self.doubt(node);
        }
        self.unsettled.append(&mut nodes);
        (self.horizon, self.version) = (0, map.journal.now());
    }

    /// The lowest cost that the goals and the successors of `node` offer it.
    #[inline]
    fn offer(&self, graph: &Graph, node: u32) -> u64 {
        if self.goal.index_at(node).is_some() {
            return 0;
        }
        let best = best_move(graph, node, |next| self.cost(next));
        best.map_or(UNREACHED, |(next, price)| self.cost(next) + price)
    }

    /// Works until the cost of `wanted`, or of every node, is final, or until `work` reaches
    /// `until`. Returns whether it got there.
    pub(crate) fn grow(
        &mut self,
        map: &ProfileMap,
        wanted: Option<u32>,
        work: &mut u64,
        until: u64,
    ) -> bool {
        let graph = &map.graph;
        self.catch_up(map);
        while *work < until
            && let Some((cost, node)) = self.doubted.pop()
        {
            *work += 1;
            if cost == self.cost(node) && self.offer(graph, node) > cost {
                self.marks[node as usize] = 0;
                self.unsettled.push(node);
                graph.predecessors(node, |before, length| {
                    if self.cost(before) >= cost + graph.price(node, length) {
                        self.doubt(before);
                    }
                });
            }
        }
        while *work < until
            && let Some(node) = self.unsettled.pop()
        {
            *work += 1;
            self.lower(node, self.offer(graph, node));
        }
        let is_final = |field: &Self| {
            field.horizon == UNREACHED
                || wanted.is_some_and(|node| field.cost(node) < field.horizon)
        };
        while *work < until && !is_final(self) {
            let mut band = core::mem::take(&mut self.band);
            self.horizon = self.wave.take(&mut band).map_or(UNREACHED, |lowest| lowest + 1);
            let spread: usize = band.chunks_mut(BATCH).map(|nodes| self.spread(graph, nodes)).sum();
            (*work, self.band) = (*work + spread as u64 / 2 + 1, band);
            self.band.clear();
        }
        is_final(self)
    }

    /// Offers the costs of some nodes of a band to the nodes before them, and counts those that had
    /// one to offer. It takes no branch on which are due or which gain, as no predictor could tell.
    fn spread(&mut self, graph: &Graph, band: &mut [u32]) -> usize {
        let (marks, width, mut due) = (&mut self.marks[..], graph.shape.width as usize, 0);
        for index in 0..band.len() {
            let node = band[index];
            let mark = &mut marks[node as usize];
            let is_due = u64::from(self.wave.is_current(cost_of(*mark))) & !*mark & SPREAD;
            *mark |= is_due;
            band[due] = node;
            prefetch_index(&graph.moves, node as usize);
            prefetch_index(&graph.cost, node as usize);
            due += is_due as usize;
        }
        let count = relax(graph, &band[..due], marks, &mut self.lowered);
        self.wave.push(&self.lowered[..count], |node| {
            let node = node as usize;
            prefetch_index(&*marks, node + width);
            prefetch_index(&*marks, node - width);
            cost_of(marks[node])
        });
        for &node in band[..due].iter().take_while(|_| !graph.links.is_empty()) {
            for &(before, length) in graph.links.entering(node) {
                if graph.is_open(before) && graph.is_open(node) {
                    self.lower(before, self.cost(node) + graph.price(node, length));
                }
            }
        }
        due
    }

    fn lower(&mut self, node: u32, offer: u64) {
        if offer < self.cost(node) {
            self.marks[node as usize] = !offer << 1;
            self.wave.push(&[node], |_| offer);
        }
    }

    /// Stops with the path from `start` in the scratch's trail, and names its end.
    pub(crate) fn advance(
        &mut self,
        map: &ProfileMap,
        start: u32,
        scratch: &mut Scratch,
        until: u64,
    ) -> Outcome {
        let before = scratch.work;
        let grown = self.grow(map, Some(start), &mut scratch.work, until);
        scratch.expanded += scratch.work - before;
        if grown { self.read(&map.graph, start, scratch) } else { Outcome::Paused }
    }

    /// As [`advance`](Self::advance), for a start whose cost is final.
    pub(crate) fn read(&self, graph: &Graph, start: u32, scratch: &mut Scratch) -> Outcome {
        let found = descend(graph, start, |node| self.cost(node), &mut scratch.trail);
        found.map_or(Outcome::Exhausted, |(end, moves)| {
            scratch.work += moves / 3;
            Outcome::Stopped(end)
        })
    }
}

/// Lowers the neighbours of `nodes`. Lists those that gain in `lowered`, and counts them.
#[inline(never)]
fn relax(graph: &Graph, nodes: &[u32], marks: &mut [u64], lowered: &mut [u32]) -> usize {
    let (mut count, width) = (0, graph.shape.width as usize);
    for &node in nodes {
        let (middle, price) = (node as usize, graph.price(node, 2));
        let offer = |dir: usize| (marks[middle] ^ SPREAD) - price * u64::from(graph.lengths[dir]);
        let (offers, legal) = ([offer(0), offer(3)], &LEGAL[usize::from(graph.arrivals(node))]);
        let (slots, mut filled) = (&mut lowered[count..][..8], 0);
        let mut offer = |node: usize, mark: &mut u64, dir: usize| {
            let offer = offers[dir % 2] & i64::from(legal[dir]) as u64;
            slots[filled % 8] = node as u32;
            filled += usize::from(offer > *mark);
            *mark = offer.max(*mark);
        };
        for (first, dirs) in [(middle - width - 1, [5, 6, 7]), (middle + width - 1, [3, 2, 1])] {
            let row = &mut marks[first..first + 3];
            (0..3).for_each(|column| offer(first + column, &mut row[column], dirs[column]));
        }
        offer(middle - 1, &mut marks[middle - 1], 4);
        offer(middle + 1, &mut marks[middle + 1], 0);
        count += filled;
    }
    count
}
