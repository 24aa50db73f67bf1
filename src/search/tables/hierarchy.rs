//! The coarse map: a few portals on each chunk's border, and the costs between them.

use bevy::math::IVec2;

use crate::{
    geometry::{STEPS, directions},
    map::Graph,
    search::kernel::{Estimate, Expand, Frontier, Scratch, Steps, Visit, best_first},
};

const SIDE: i32 = 16;
/// The most cells of a border that share one portal.
const SPACING: usize = 6;

/// The portals of one chunk, each with the cost to those that it reaches inside the chunk.
type Portals = Box<[Box<[(u32, u32)]>]>;

/// A chunk that is not built is searched cell by cell, so the table is right at every moment.
#[derive(Clone, Debug)]
pub(crate) struct Hierarchy {
    columns: u32,
    chunks: Vec<Option<Portals>>,
    /// Each portal's place in its chunk, from 1.
    slot: Vec<u16>,
    unbuilt: Vec<u32>,
}

impl Hierarchy {
    pub(crate) fn new(graph: &Graph) -> Self {
        let columns = graph.shape.width.div_ceil(SIDE as u32);
        let count = columns * graph.shape.rows.div_ceil(SIDE as u32);
        let (chunks, slot) = (vec![None; count as usize], vec![0; graph.shape.len()]);
        Self { columns, chunks, slot, unbuilt: (0..count).rev().collect() }
    }

    /// The size on open ground, where a chunk has twelve portals.
    pub(crate) fn bytes_for(nodes: usize) -> usize {
        nodes * 7
    }

    /// The column and row of the chunk that holds `array_pos`.
    #[inline]
    pub(crate) fn chunk_of(array_pos: IVec2) -> IVec2 {
        array_pos >> SIDE.ilog2()
    }

    #[inline]
    fn index(&self, chunk: IVec2) -> usize {
        (chunk.y as u32 * self.columns + chunk.x as u32) as usize
    }

    #[inline]
    pub(crate) fn is_built(&self, chunk: IVec2) -> bool {
        self.chunks[self.index(chunk)].is_some()
    }

    #[inline]
    pub(crate) fn is_portal(&self, node: u32) -> bool {
        self.slot[node as usize] != 0
    }

    /// The portals that `node` reaches inside `chunk`, with their costs.
    #[inline]
    pub(crate) fn edges(&self, chunk: IVec2, node: u32) -> &[(u32, u32)] {
        let slot = usize::from(self.slot[node as usize]).wrapping_sub(1);
        let portals = self.chunks[self.index(chunk)].as_ref();
        portals.and_then(|portals| portals.get(slot)).map_or(&[], |edges| edges)
    }

    /// Drops the chunks that changes to `nodes` may affect.
    pub(crate) fn repair(&mut self, graph: &Graph, nodes: impl Iterator<Item = u32>) {
        for array_pos in nodes.flat_map(|node| STEPS.map(|step| graph.shape.array_pos(node) + step))
        {
            let index = self.index(Self::chunk_of(array_pos));
            if self.chunks[index].take().is_some() {
                self.unbuilt.push(index as u32);
            }
        }
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.unbuilt.is_empty()
    }

    /// Builds chunks until about `allowance` work is done, and returns the work.
    pub(crate) fn build(&mut self, graph: &Graph, scratch: &mut Scratch, allowance: u64) -> u64 {
        while scratch.work < allowance
            && let Some(index) = self.unbuilt.pop()
        {
            let chunk = IVec2::new((index % self.columns) as i32, (index / self.columns) as i32);
            let portals = self.place_portals(graph, chunk);
            let edges = portals.iter().map(|&from| {
                scratch.clear();
                scratch.seed(from, 0);
                best_first(scratch, &Inside { graph, chunk }, &(), u64::MAX, |_, _, _| false);
                let reached = portals.iter().filter(|&&to| to != from && scratch.is_seen(to));
                reached.map(|&to| (to, scratch.visit(to).cost as u32)).collect()
            });
            self.chunks[index as usize] = Some(edges.collect());
            scratch.work += 64;
        }
        scratch.work
    }

    /// Both chunks on a border apply the same rule to it, so their portals face each other.
    fn place_portals(&mut self, graph: &Graph, chunk: IVec2) -> Vec<u32> {
        let (shape, min) = (&graph.shape, chunk * SIDE);
        let max = (min + SIDE).min(IVec2::new(shape.width as i32, shape.rows as i32)) - 1;
        let can = |node: u32, dir: usize| graph.moves[node as usize] >> (dir % 8) & 1 == 1;
        let two_way = |node: u32, dir: usize| can(node, dir) && can(shape.step(node, dir), dir ^ 4);
        let mut portals = Vec::new();
        for (out, along) in [(0, 2), (2, 0), (4, 2), (6, 0)] {
            let first = IVec2::select(STEPS[out].cmpgt(IVec2::ZERO), max, min);
            let border: Vec<u32> = (0..=(max - min).dot(STEPS[along]) as u32)
                .map(|steps| shape.stride(shape.node_at(first), along, steps))
                .collect();
            let crossing = |node: u32| (can(node, out), graph.arrivals(node) >> out & 1 == 1);
            let runs = border.chunk_by(|&a, &b| {
                let same = crossing(a) == crossing(b) && crossing(a) != (false, false);
                same && two_way(a, along) && two_way(shape.step(a, out), along)
            });
            for run in runs.filter(|run| crossing(run[0]) != (false, false)) {
                let count = run.len().div_ceil(SPACING);
                portals
                    .extend((0..count).map(|part| run[(2 * part + 1) * run.len() / (2 * count)]));
            }
        }
        // A diagonal needs a portal only if no two straight moves can stand in for it.
        let lone = |node: u32, dir: usize| {
            let via = |a: usize, b: usize| can(node, a) && can(shape.step(node, a), b);
            can(node, dir) && !via(dir + 7, dir + 1) && !via(dir + 1, dir + 7)
        };
        for array_pos in
            (min.y..=max.y).flat_map(|y| (min.x..=max.x).map(move |x| IVec2::new(x, y)))
        {
            let node = shape.node_at(array_pos);
            self.slot[node as usize] = 0;
            let leaves = |dir: &usize| Self::chunk_of(array_pos + STEPS[*dir]) != chunk;
            let mut diagonals = [1, 3, 5, 7].into_iter().filter(leaves);
            if graph.is_open(node)
                && (graph.links.touch(node)
                    || diagonals.any(|dir| lone(node, dir) || lone(shape.step(node, dir), dir ^ 4)))
            {
                portals.push(node);
            }
        }
        portals.sort_unstable();
        portals.dedup();
        for (slot, &node) in (1..).zip(&portals) {
            self.slot[node as usize] = slot;
        }
        portals
    }
}

/// The moves that stay in one chunk.
struct Inside<'a> {
    graph: &'a Graph,
    chunk: IVec2,
}

impl Expand for Inside<'_> {
    fn graph(&self) -> &Graph {
        self.graph
    }

    #[inline]
    fn expand(&self, node: u32, visit: Visit, frontier: &mut Frontier<impl Estimate>) {
        let (array_pos, mut moves) =
            (self.graph.shape.array_pos(node), self.graph.moves[node as usize]);
        for dir in directions(moves) {
            moves &= !(u8::from(Hierarchy::chunk_of(array_pos + STEPS[dir]) != self.chunk) << dir);
        }
        Steps(self.graph).expand_some((node, visit.cost), moves, |_| false, frontier);
    }
}
