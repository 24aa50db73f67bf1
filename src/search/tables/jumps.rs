//! The jump table: how far a straight run goes before something happens.

use prefetch_index::prefetch_index;

use crate::map::Graph;

/// The longest run that one entry records, which bounds what one edit can touch.
const LONGEST: u8 = 126;
/// Set in a run that ends on a jump point, and not at a wall.
const STOPS: u8 = 128;
/// A run that goes on after `LONGEST` steps. It has `STOPS` set, as it may.
const GOES_ON: u8 = u8::MAX;

/// All that a jump reads of a node, in one place: its four runs, its moves, and whether it is
/// irregular.
#[derive(Clone, Copy)]
pub(crate) struct Entry([u8; 6]);

impl Entry {
    #[inline(always)]
    pub(crate) fn moves(self) -> u8 {
        self.0[4]
    }

    #[inline(always)]
    pub(crate) fn is_irregular(self) -> bool {
        self.0[5] != 0
    }

    /// Whether a walk in the diagonal direction `dir` has nothing to do here but go on.
    #[inline(always)]
    pub(crate) fn is_passed(self, dir: usize) -> bool {
        let [four @ .., moves, irregular] = self.0;
        let runs = u32::from(STOPS) << (dir / 2 * 8) | u32::from(STOPS) << ((dir / 2 + 1) % 4 * 8);
        u32::from_le_bytes(four) & runs == 0
            && u16::from_le_bytes([moves, irregular]) & (0x100 | 1 << dir) == 1 << dir
    }
}

/// For each node and straight direction, the distance to the next jump point or wall.
///
/// A jump point is a node where a side opens up, or an *irregular* node: one near another cost
/// or a thin wall, or with a link. Searches expand those in full, so jumps stay exact on any map.
#[derive(Clone, Debug)]
pub(crate) struct JumpTable {
    entries: Vec<[u8; 6]>,
    irregular_count: usize,
    /// The building passes done, in rows: one upwards over the map and one downwards.
    progress: u32,
    rows: u32,
}

impl JumpTable {
    pub(crate) fn new(graph: &Graph) -> Self {
        Self {
            entries: vec![[0; 6]; graph.shape.len()],
            irregular_count: 0,
            progress: 0,
            rows: graph.shape.rows,
        }
    }

    pub(crate) fn is_built(&self) -> bool {
        self.progress == 2 * self.rows
    }

    pub(crate) fn irregular_count(&self) -> usize {
        self.irregular_count
    }

    pub(crate) fn bytes_for(nodes: usize) -> usize {
        nodes * size_of::<Entry>()
    }

    /// Builds rows until about `allowance` work is done, and returns the work.
    pub(crate) fn build(&mut self, graph: &Graph, allowance: u64) -> u64 {
        let (width, mut work) = (graph.shape.width, 0);
        while !self.is_built() && work < allowance {
            if self.progress < self.rows {
                for node in self.progress * width..(self.progress + 1) * width {
                    self.classify(graph, node);
                    self.update(graph, node, 4);
                    self.update(graph, node, 6);
                }
            } else {
                let row = 2 * self.rows - 1 - self.progress;
                for node in (row * width..(row + 1) * width).rev() {
                    self.update(graph, node, 0);
                    self.update(graph, node, 2);
                }
            }
            self.progress += 1;
            work += u64::from(width / 4 + 1);
        }
        work
    }

    /// Catches up with changes to `nodes`. It may be called on a table that is partly built.
    pub(crate) fn repair(&mut self, graph: &Graph, nodes: impl Iterator<Item = u32>) {
        let shape = &graph.shape;
        let mut near: Vec<u32> = nodes.flat_map(|node| shape.square(shape.pos(node), 1)).collect();
        near.sort_unstable();
        near.dedup();
        for &node in &near {
            self.classify(graph, node);
        }
        for dir in [0, 2, 4, 6] {
            for &node in &near {
                self.update(graph, node, dir);
                let mut behind = shape.step(node, dir ^ 4);
                while self.update(graph, behind, dir) && graph.is_open(behind) {
                    behind = shape.step(behind, dir ^ 4);
                }
            }
        }
    }

    #[inline(always)]
    pub(crate) fn entry(&self, node: u32) -> Entry {
        Entry(self.entries[node as usize])
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, node: u32) {
        prefetch_index(&self.entries, node as usize);
    }

    /// The steps from `node` in the straight direction `dir`, and whether they end on a jump
    /// point rather than at a wall.
    #[inline(always)]
    pub(crate) fn run(&self, graph: &Graph, node: u32, dir: usize) -> (u32, bool) {
        let mut entry = self.entries[node as usize][dir / 2 % 4];
        let mut steps = 0;
        while entry == GOES_ON {
            steps += u32::from(LONGEST);
            entry = self.entries[graph.shape.stride(node, dir, steps) as usize][dir / 2 % 4];
        }
        (steps + u32::from(entry & !STOPS), entry & STOPS != 0)
    }

    #[inline]
    fn classify(&mut self, graph: &Graph, node: u32) {
        let cost = graph.cost[node as usize];
        let around = || (0..8).map(|dir| graph.shape.step(node, dir) as usize);
        let irregular = cost != 0
            && (around().any(|other| graph.cost[other] != cost && graph.cost[other] != 0)
                || graph.links.touch(node)
                || (!graph.blocked_edges.is_empty()
                    && around()
                        .chain([node as usize])
                        .any(|other| graph.blocked_edges[other] != 0)));
        self.irregular_count += usize::from(irregular);
        self.irregular_count -= usize::from(self.entry(node).is_irregular());
        self.entries[node as usize][4..]
            .copy_from_slice(&[graph.moves[node as usize], irregular.into()]);
    }

    /// Works out one entry from the next along `dir`, and says whether it changed.
    #[inline]
    fn update(&mut self, graph: &Graph, node: u32, dir: usize) -> bool {
        let moves = graph.moves[node as usize];
        let mut entry = 0;
        if moves >> dir & 1 == 1 {
            let next = graph.shape.step(node, dir);
            let sides = 0b0100_0100_u8.rotate_left(dir as u32);
            let onward = self.entries[next as usize][dir / 2];
            entry = if graph.moves[next as usize] & !moves & sides != 0
                || self.entry(next).is_irregular()
            {
                STOPS | 1
            } else if onward & !STOPS >= LONGEST {
                GOES_ON
            } else {
                onward + 1
            };
        }
        core::mem::replace(&mut self.entries[node as usize][dir / 2], entry) != entry
    }
}
