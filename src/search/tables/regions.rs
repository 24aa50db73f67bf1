//! Connected regions, kept per chunk so that an edit never floods the map.

use std::sync::OnceLock;

use bevy::math::{IRect, IVec2};

use super::sets::Sets;
use crate::{
    geometry::{Lattice, Moves, STEPS, directions},
    map::Graph,
};

const SIDE: i32 = 32;
/// West and the three directions to the south: the neighbours that a scan has already seen.
const BEHIND: u8 = 0b1111_0000;

/// A move from a part of one chunk into a part of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Seam {
    part: u16,
    chunk: u32,
    other: u16,
}

#[derive(Clone, Debug, Default)]
struct Chunk {
    parts: u16,
    seams: Vec<Seam>,
}

/// The region of every part of every chunk.
#[derive(Clone, Debug)]
struct Joined {
    first_part: Vec<u32>,
    region: Vec<u32>,
}

/// Which nodes are joined by moves in either direction. Nodes of different regions cannot reach
/// each other; nodes of one region can, unless the graph is directed.
#[derive(Clone, Debug)]
pub(crate) struct Regions {
    columns: i32,
    /// Each open node's connected part within its chunk.
    part: Vec<u16>,
    chunks: Vec<Chunk>,
    /// Worked out on demand after an edit that may have changed it.
    joined: OnceLock<Joined>,
}

impl Regions {
    pub(crate) fn new(graph: &Graph) -> Self {
        let columns = graph.shape.width.div_ceil(SIDE as u32);
        let count = columns * graph.shape.rows.div_ceil(SIDE as u32);
        let mut regions = Self {
            columns: columns as i32,
            part: vec![0; graph.shape.len()],
            chunks: vec![Chunk::default(); count as usize],
            joined: OnceLock::new(),
        };
        (0..count).for_each(|chunk| regions.label(graph, chunk));
        (0..count).for_each(|chunk| regions.stitch(graph, chunk));
        regions
    }

    /// Catches up with changes to the moves of `nodes`.
    pub(crate) fn repair(&mut self, graph: &Graph, nodes: impl Iterator<Item = u32>) {
        let mut dirty: Vec<u32> = Vec::new();
        for node in nodes {
            // A ledge that starts on this node joins a neighbour to it.
            let reach: &[IVec2] = if graph.ledges { &STEPS } else { &[] };
            let array_positions =
                reach.iter().chain(&[IVec2::ZERO]).map(|&by| graph.shape.array_pos(node) + by);
            dirty.extend(array_positions.map(|array_pos| self.chunk_at(array_pos)));
        }
        dirty.sort_unstable();
        dirty.dedup();
        for &chunk in &dirty {
            self.label(graph, chunk);
        }
        // Seams point behind, so those that name a dirty chunk start in it or just ahead of it.
        let columns = self.columns as u32;
        let ahead = [0, 1, columns - 1, columns, columns + 1];
        let mut stale: Vec<u32> = dirty.iter().flat_map(|at| ahead.map(|by| at + by)).collect();
        stale.extend(dirty.iter().filter_map(|at| at.checked_sub(1)));
        stale.retain(|&chunk| (chunk as usize) < self.chunks.len());
        stale.sort_unstable();
        stale.dedup();
        for chunk in stale {
            self.stitch(graph, chunk);
        }
        // The parts that a link joins may have been renumbered, or one of its ends blocked.
        let has_link = |&chunk: &u32| {
            let IRect { min, max } = self.area(graph, chunk);
            let rows = (min.y..max.y).map(|y| graph.shape.node_at(min.with_y(y)));
            rows.flat_map(|first| first..first + (max.x - min.x) as u32)
                .any(|node| graph.links.touch(node))
        };
        if !graph.links.is_empty() && dirty.iter().any(has_link) {
            self.forget();
        }
    }

    /// Notes that a link changed.
    pub(crate) fn forget(&mut self) {
        self.joined.take();
    }

    /// The region of the open node `node`.
    #[inline]
    pub(crate) fn of(&self, graph: &Graph, node: u32) -> u32 {
        let joined = self.joined(graph);
        joined.region[self.part_index(&joined.first_part, graph, node) as usize]
    }

    /// The array positions of each chunk that holds some of `region`.
    pub(crate) fn chunks_of(&self, graph: &Graph, region: u32) -> impl Iterator<Item = IRect> {
        let joined = self.joined(graph);
        (0..).zip(joined.first_part.windows(2)).filter_map(move |(chunk, parts)| {
            let regions = &joined.region[parts[0] as usize..parts[1] as usize];
            regions.contains(&region).then(|| self.area(graph, chunk))
        })
    }

    /// The nodes of `region` among the array positions of `area`.
    pub(crate) fn nodes_in(
        &self,
        graph: &Graph,
        area: IRect,
        region: u32,
    ) -> impl Iterator<Item = u32> {
        (area.min.y..area.max.y)
            .flat_map(move |y| (area.min.x..area.max.x).map(move |x| IVec2::new(x, y)))
            .map(|array_pos| graph.shape.node_at(array_pos))
            .filter(move |&node| graph.is_open(node) && self.of(graph, node) == region)
    }

    #[inline]
    fn chunk_at(&self, array_pos: IVec2) -> u32 {
        let chunk = array_pos.as_uvec2() / SIDE as u32;
        chunk.y * self.columns as u32 + chunk.x
    }

    #[inline]
    fn part_index(&self, first_part: &[u32], graph: &Graph, node: u32) -> u32 {
        let chunk = self.chunk_at(graph.shape.array_pos(node));
        first_part[chunk as usize] + u32::from(self.part[node as usize])
    }

    /// The array positions of a chunk, the upper corner left out.
    fn area(&self, graph: &Graph, chunk: u32) -> IRect {
        let min = IVec2::new(chunk as i32 % self.columns, chunk as i32 / self.columns) * SIDE;
        let end = IVec2::new(graph.shape.width as i32, graph.shape.rows as i32);
        IRect { min, max: (min + SIDE).min(end) }
    }

    /// The directions behind a node that can join it to a neighbour. Most diagonals are left out,
    /// because two straight moves join the same cells.
    #[inline]
    fn needed(graph: &Graph) -> u8 {
        match graph.lattice {
            Lattice::Square(Moves::EightThroughCorners) => BEHIND,
            lattice => lattice.edges() & BEHIND,
        }
    }

    /// Numbers the connected parts of one chunk, in the order that a scan meets them. It works on
    /// whole runs of a row, with one bit for each column.
    fn label(&mut self, graph: &Graph, chunk: u32) {
        let area = self.area(graph, chunk);
        let width = area.width() as usize;
        let rows = (area.min.y..area.max.y).map(|y| graph.shape.node_at(area.min.with_y(y)));
        let (mut sets, mut runs) =
            (Sets(Vec::with_capacity(128)), [Runs::default(); SIDE as usize]);
        for (y, first) in rows.clone().enumerate() {
            let (mut ties, mut open) = ([0; SIDE as usize], [0; SIDE as usize]);
            let costs = &graph.cost[first as usize..][..width];
            open.iter_mut().zip(costs).for_each(|(open, &cost)| *open = u8::from(cost != 0));
            ties[..width].copy_from_slice(&graph.moves[first as usize..][..width]);
            if graph.ledges {
                (first..)
                    .zip(&mut ties[..width])
                    .for_each(|(node, ties)| *ties |= graph.arrivals(node));
            }
            let west = columns(&ties, 4) & !1;
            let own = Runs { starts: columns(&open, 0) & !west, west, first: sets.0.len() as u32 };
            sets.0.extend(own.first..own.first + own.starts.count_ones());
            runs[y] = own;
            let Some(below) = y.checked_sub(1).map(|y| runs[y]) else { continue };
            let inside = u32::MAX >> (SIDE as usize - width);
            for dir in directions(Self::needed(graph) & 0b1110_0000) {
                let across = |bits: u32| (u64::from(bits) << 1 >> (dir - 5)) as u32;
                let mut joins = columns(&ties, dir) & across(inside);
                // One tie between two runs is enough.
                joins &= !(joins << 1 & west & across(below.west));
                while joins != 0 {
                    let column = joins.trailing_zeros();
                    sets.join(own.at(column), below.at(column + dir as u32 - 6));
                    joins &= joins - 1;
                }
            }
        }
        let (numbers, parts) = sets.numbered();
        for (first, Runs { mut starts, first: run, .. }) in rows.zip(runs) {
            let row = &mut self.part[first as usize..][..width];
            for &number in &numbers[run as usize..][..starts.count_ones() as usize] {
                let column = starts.trailing_zeros() as usize;
                starts &= starts - 1;
                row[column..width.min(starts.trailing_zeros() as usize)].fill(number as u16);
            }
        }
        if core::mem::replace(&mut self.chunks[chunk as usize].parts, parts as u16) != parts as u16
        {
            self.forget();
        }
    }

    /// Lists the moves from one chunk into those behind it.
    fn stitch(&mut self, graph: &Graph, chunk: u32) {
        let IRect { min, max } = self.area(graph, chunk);
        let bottom = (min.x..max.x).map(|x| (IVec2::new(x, min.y), 0b1110_0000));
        let sides = [(min.x, 0b0011_0000), (max.x - 1, 0b1000_0000)]
            .map(|(x, outward)| (min.y..max.y).map(move |y| (IVec2::new(x, y), outward)));
        let mut seams = Vec::new();
        for (array_pos, outward) in bottom.chain(sides.into_iter().flatten()) {
            let node = graph.shape.node_at(array_pos);
            let ties = graph.moves[node as usize] | graph.arrivals(node);
            for dir in directions(ties & Self::needed(graph) & outward) {
                let seam = Seam {
                    part: self.part[node as usize],
                    chunk: self.chunk_at(array_pos + STEPS[dir]),
                    other: self.part[graph.shape.step(node, dir) as usize],
                };
                if seams.last() != Some(&seam) {
                    seams.push(seam);
                }
            }
        }
        seams.sort_unstable();
        seams.dedup();
        if self.chunks[chunk as usize].seams != seams {
            self.chunks[chunk as usize].seams = seams;
            self.forget();
        }
    }

    #[inline]
    fn joined(&self, graph: &Graph) -> &Joined {
        self.joined.get_or_init(|| {
            let mut first_part = vec![0];
            let mut total = 0;
            first_part.extend(self.chunks.iter().map(|chunk| {
                total += u32::from(chunk.parts);
                total
            }));
            let mut sets = Sets((0..total).collect());
            for (chunk, &first) in self.chunks.iter().zip(&first_part) {
                for seam in &chunk.seams {
                    let other = first_part[seam.chunk as usize] + u32::from(seam.other);
                    sets.join(first + u32::from(seam.part), other);
                }
            }
            for (from, to, _) in graph.links.iter() {
                if graph.is_open(from) && graph.is_open(to) {
                    let [from, to] = [from, to].map(|end| self.part_index(&first_part, graph, end));
                    sets.join(from, to);
                }
            }
            Joined { first_part, region: sets.numbered().0 }
        })
    }
}

/// The runs of joined nodes in one row of a chunk.
#[derive(Clone, Copy, Default)]
struct Runs {
    /// The columns where one starts, and those that are joined to the column before.
    starts: u32,
    west: u32,
    /// The number of the first.
    first: u32,
}

impl Runs {
    /// The number of the run that holds `column`.
    fn at(self, column: u32) -> u32 {
        self.first + (self.starts << (31 - column)).count_ones() - 1
    }
}

/// Gathers one `bit` of each byte of a row, eight at a time.
#[inline]
fn columns(row: &[u8; SIDE as usize], bit: usize) -> u32 {
    let gather = |bytes: &[u8; 8]| {
        let bits = u64::from_le_bytes(*bytes) >> bit & 0x0101_0101_0101_0101;
        (bits.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u32
    };
    row.as_chunks().0.iter().rev().fold(0, |all, bytes| all << 8 | gather(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        geometry::{Bounds, NavCell},
        map::{CellStore, NavProfile, NavTile, Shape},
    };

    /// Names each open node by the lowest node that a flood from it reaches.
    fn flood(graph: &Graph) -> Vec<Option<u32>> {
        let mut names = vec![None; graph.shape.len()];
        for first in (0..names.len() as u32).filter(|&node| graph.is_open(node)) {
            let mut stack = vec![first];
            while let Some(node) = stack.pop() {
                if names[node as usize].is_none() {
                    names[node as usize] = Some(first);
                    graph.successors(node, |next, _| stack.push(next));
                }
            }
        }
        names
    }

    fn assert_matches_flood(regions: &Regions, graph: &Graph) {
        let mut firsts = std::collections::BTreeMap::new();
        for (node, name) in (0..).zip(flood(graph)) {
            let first = name.map(|_| *firsts.entry(regions.of(graph, node)).or_insert(node));
            assert_eq!(first, name, "node {node}");
        }
    }

    #[test]
    fn regions_equal_a_flood_when_new_and_after_each_edit() {
        for (seed, moves) in (0..).zip([Moves::Four, Moves::Eight, Moves::EightThroughCorners]) {
            let rng = &mut fastrand::Rng::with_seed(seed);
            let walls = if moves == Moves::EightThroughCorners { 58 } else { 40 };
            // It spans several chunks, and ends in the middle of one.
            let extent = Bounds { min: (0, 0, 0).into(), max: (2 * SIDE + 8, SIDE + 20, 0).into() };
            let shape = Shape::new(extent).unwrap();
            let mut store = CellStore {
                extent,
                shape,
                tiles: vec![NavTile::BLOCKED; shape.len()],
                ..CellStore::default()
            };
            store.layout.tiling.moves = moves;
            let mut paint = |store: &mut CellStore, cell| {
                let node = store.node(cell).unwrap();
                store.tiles[node as usize] = NavTile::cost((rng.u8(..100) >= walls).into());
            };
            extent.cells().for_each(|cell| paint(&mut store, cell));
            let profile = NavProfile::default();
            let mut graph = Graph::new(&store, &profile);
            let mut regions = Regions::new(&graph);
            assert_matches_flood(&regions, &graph);
            for cell in
                (0..=extent.max.y).flat_map(|y| [SIDE - 2, SIDE - 1, y].map(|x| NavCell::new(x, y)))
            {
                paint(&mut store, cell);
                let mut changed = Vec::new();
                graph.refresh(&store, &profile, graph.tiling.pos(cell), |change| {
                    changed.push(change.node);
                });
                regions.repair(&graph, changed.into_iter());
                assert_matches_flood(&regions, &graph);
            }
        }
    }
}
