//! Connected regions, kept per chunk so that an edit never floods the map.

use std::sync::OnceLock;

use bevy::math::{IRect, IVec2};

use crate::grid::{Graph, Lattice, Moves, STEPS, directions};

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
            let spots = reach.iter().chain(&[IVec2::ZERO]).map(|&by| graph.shape.spot(node) + by);
            dirty.extend(spots.map(|spot| self.chunk_at(spot)));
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
        if !graph.links.is_empty() {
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

    /// The spots of each chunk that holds some of `region`.
    pub(crate) fn chunks_of(&self, graph: &Graph, region: u32) -> impl Iterator<Item = IRect> {
        let joined = self.joined(graph);
        (0..).zip(joined.first_part.windows(2)).filter_map(move |(chunk, parts)| {
            let regions = &joined.region[parts[0] as usize..parts[1] as usize];
            regions.contains(&region).then(|| self.area(graph, chunk))
        })
    }

    /// The nodes of `region` among the spots of `area`.
    pub(crate) fn nodes_in(
        &self,
        graph: &Graph,
        area: IRect,
        region: u32,
    ) -> impl Iterator<Item = u32> {
        (area.min.y..area.max.y)
            .flat_map(move |y| (area.min.x..area.max.x).map(move |x| IVec2::new(x, y)))
            .map(|spot| graph.shape.node_at(spot))
            .filter(move |&node| graph.is_open(node) && self.of(graph, node) == region)
    }

    #[inline]
    fn chunk_at(&self, spot: IVec2) -> u32 {
        let chunk = spot.as_uvec2() / SIDE as u32;
        chunk.y * self.columns as u32 + chunk.x
    }

    #[inline]
    fn part_index(&self, first_part: &[u32], graph: &Graph, node: u32) -> u32 {
        let chunk = self.chunk_at(graph.shape.spot(node));
        first_part[chunk as usize] + u32::from(self.part[node as usize])
    }

    /// The spots of a chunk, the upper corner left out.
    fn area(&self, graph: &Graph, chunk: u32) -> IRect {
        let min = IVec2::new(chunk as i32 % self.columns, chunk as i32 / self.columns) * SIDE;
        let end = IVec2::new(graph.shape.width as i32, graph.shape.rows as i32);
        IRect { min, max: (min + SIDE).min(end) }
    }

    /// The directions behind `node` that join it to a neighbour. Most diagonals are left out,
    /// because two straight moves join the same cells.
    #[inline]
    fn ties(graph: &Graph, node: u32) -> u8 {
        let needed = match graph.lattice {
            Lattice::Square(Moves::EightThroughCorners) => u8::MAX,
            lattice => lattice.edges(),
        };
        (graph.moves[node as usize] | graph.arrivals(node)) & needed & BEHIND
    }

    /// Numbers the connected parts of one chunk, in the order that a scan meets them.
    fn label(&mut self, graph: &Graph, chunk: u32) {
        let area = self.area(graph, chunk);
        let rows = (area.min.y..area.max.y).map(|y| {
            let first = graph.shape.node_at(IVec2::new(area.min.x, y));
            (y, first..first + area.width() as u32)
        });
        let mut sets = Sets(Vec::with_capacity(64));
        for (y, row) in rows.clone() {
            let mut merged = (u16::MAX, u16::MAX);
            for node in row.clone().filter(|&node| graph.is_open(node)) {
                let mut ties = Self::ties(graph, node);
                ties &= if y == area.min.y { 0b0001_0000 } else { u8::MAX };
                ties &= if node == row.start { 0b1100_0000 } else { u8::MAX };
                ties &= if node + 1 == row.end { 0b0111_0000 } else { u8::MAX };
                let mut seen =
                    directions(ties).map(|dir| self.part[graph.shape.step(node, dir) as usize]);
                let part = seen.next().unwrap_or_else(|| sets.add() as u16);
                for other in seen {
                    if other != part && merged != (part, other) {
                        merged = (part, other);
                        sets.join(part.into(), other.into());
                    }
                }
                self.part[node as usize] = part;
            }
        }
        let (numbers, parts) = sets.numbered();
        for (_, row) in rows {
            for part in &mut self.part[row.start as usize..row.end as usize] {
                *part = numbers.get(usize::from(*part)).map_or(0, |&number| number as u16);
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
        let bottom = (min.x..max.x).map(|x| IVec2::new(x, min.y));
        let sides = [min.x, max.x - 1].map(|x| (min.y..max.y).map(move |y| IVec2::new(x, y)));
        let mut seams = Vec::new();
        for spot in bottom.chain(sides.into_iter().flatten()) {
            let node = graph.shape.node_at(spot);
            for dir in directions(Self::ties(graph, node)) {
                let seam = Seam {
                    part: self.part[node as usize],
                    chunk: self.chunk_at(spot + STEPS[dir]),
                    other: self.part[graph.shape.step(node, dir) as usize],
                };
                if seam.chunk != chunk && seams.last() != Some(&seam) {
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

/// Disjoint sets in which each member points at a lower one, or at itself.
struct Sets(Vec<u32>);

impl Sets {
    fn add(&mut self) -> u32 {
        let member = self.0.len() as u32;
        self.0.push(member);
        member
    }

    fn root(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            self.0[member as usize] = self.0[self.0[member as usize] as usize];
            member = self.0[member as usize];
        }
        member
    }

    fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b) as usize] = a.min(b);
    }

    /// The number of each member's set, counted in order of first members, and how many there are.
    fn numbered(mut self) -> (Vec<u32>, u32) {
        let mut count = 0;
        for member in 0..self.0.len() {
            let parent = self.0[member] as usize;
            self.0[member] = if parent == member { count } else { self.0[parent] };
            count += u32::from(parent == member);
        }
        (self.0, count)
    }
}
