//! The cells as one profile sees them: a cost and a byte of legal moves for each node.

use bevy::math::{IVec2, UVec2};
use smallvec::SmallVec;

use super::{
    journal::Change, links::Links, moves::legal, profile::NavProfile, shape::Shape,
    store::CellStore,
};
use crate::geometry::{Lattice, LatticePos, Moves, STEPS, Tiling, directions};

/// All that a search reads. No algorithm knows about profiles, sizes or corner rules.
#[derive(Clone, Debug)]
pub(crate) struct Graph {
    pub shape: Shape,
    pub tiling: Tiling,
    pub lattice: Lattice,
    pub lengths: [u32; 8],

    pub size: u8,
    pub footprint: Vec<IVec2>,
    /// The price of entering each node, or 0 if it is blocked.
    pub cost: Vec<u8>,
    pub moves: Vec<u8>,
    /// The directions that thin walls bar. Empty while there are none.
    pub blocked_edges: Vec<u8>,
    pub links: Links,
    /// Whether some edge can be crossed in one direction only.
    pub ledges: bool,
    /// The lowest cost of an open node.
    pub cheapest: u8,
    /// How many nodes have each cost.
    census: Box<[u32; 256]>,
}

impl Graph {
    pub(crate) fn new(store: &CellStore, profile: &NavProfile) -> Self {
        let (shape, tiling) = (store.shape, store.layout.tiling);
        let lattice = tiling.lattice();
        let mut graph = Self {
            shape,
            tiling,
            lattice,
            lengths: lattice.lengths(),

            size: profile.get_size(),
            footprint: lattice.footprint(UVec2::splat(profile.get_size().into())).collect(),
            cost: store.tiles.iter().map(|&tile| profile.price(tile)).collect(),
            moves: Vec::new(),
            blocked_edges: Vec::new(),
            links: Links::default(),
            ledges: store.ledges > 0,
            cheapest: 1,
            census: Box::new([0; 256]),
        };
        (1..graph.size).for_each(|_| graph.widen());
        for block in graph.cost.chunks(16) {
            // Most blocks have one cost, and adding to one count sixteen times is slow.
            if block.iter().fold(0, |differs, cost| differs | cost ^ block[0]) == 0 {
                graph.census[usize::from(block[0])] += block.len() as u32;
            } else {
                block.iter().for_each(|&cost| graph.census[usize::from(cost)] += 1);
            }
        }
        graph.moves = graph.all_moves();
        graph.find_cheapest();
        for &cell in store.blocked_edges.keys() {
            graph.refresh(store, profile, tiling.pos(cell), |_| {});
        }
        for (&(from, to), link) in &store.links {
            if let Some((from, to)) = store.node(from).zip(store.node(to)) {
                graph.links.set(from, to, link.length());
            }
        }
        graph
    }

    /// Makes the costs those of a body one size larger.
    fn widen(&mut self) {
        let grown = if self.lattice == Lattice::Hex { self.lattice.edges() } else { 0b0000_0111 };
        let (under, margin) = (self.cost.clone(), self.shape.width + 1);
        for dir in directions(grown).filter(|_| !under.is_empty()) {
            let beside = &under[self.shape.step(margin, dir) as usize..];
            for (cost, &other) in self.cost[margin as usize..].iter_mut().zip(beside) {
                // Blocked wraps round to the costliest.
                *cost = cost.wrapping_sub(1).max(other.wrapping_sub(1)).wrapping_add(1);
            }
        }
    }

    /// The moves of every node before thin walls, in a form that vectorises.
    fn all_moves(&self) -> Vec<u8> {
        let mut moves = vec![0; self.cost.len()];
        let margin = self.shape.width as usize + 1;
        let Some(inner) = moves.get_mut(margin..self.cost.len().saturating_sub(margin)) else {
            return moves;
        };
        for dir in 0..8 {
            let beside = &self.cost[self.shape.step(margin as u32, dir) as usize..];
            for (mask, &cost) in inner.iter_mut().zip(beside) {
                *mask |= u8::from(cost != 0) << dir;
            }
        }
        for (mask, &cost) in inner.iter_mut().zip(&self.cost[margin..]) {
            *mask = if cost == 0 { 0 } else { legal(self.lattice, *mask, u8::MAX, u8::MAX) };
        }
        moves
    }

    /// The highest price under a body on `node`, or 0 if any part is blocked.
    fn costliest(&self, node: u32, price: impl Fn(u32) -> u8) -> u8 {
        let pos = self.shape.pos(node);
        let mut parts = self.footprint.iter().map(|&by| self.shape.node(pos.offset(by)));
        parts
            .try_fold(0, |most, part| Some(price(part?)).filter(|&p| p != 0).map(|p| p.max(most)))
            .unwrap_or(0)
    }

    /// Reads `pos` from the store again. Reports each node whose cost or moves changed.
    pub(crate) fn refresh(
        &mut self,
        store: &CellStore,
        profile: &NavProfile,
        pos: LatticePos,
        mut changed: impl FnMut(Change),
    ) {
        let (shape, reach) = (self.shape, i32::from(self.size) - 1);
        self.ledges = store.ledges > 0;
        if !store.blocked_edges.is_empty() {
            self.blocked_edges.resize(shape.len(), 0);
        }
        let bodies: SmallVec<[u32; 8]> =
            self.footprint.iter().filter_map(|&by| shape.node(pos.offset(-by))).collect();
        for node in bodies {
            let mut cost = self.costliest(node, |part| profile.price(store.tiles[part as usize]));
            if !self.blocked_edges.is_empty() {
                let (blocked_edges, split) = self.blocked_edges_under(store, node);
                self.blocked_edges[node as usize] = blocked_edges;
                cost = if split { 0 } else { cost };
            }
            let old = core::mem::replace(&mut self.cost[node as usize], cost);
            if old != cost {
                self.census[usize::from(old)] -= 1;
                self.census[usize::from(cost)] += 1;
                self.find_cheapest();
                let cheaper = cost.wrapping_sub(1) < old.wrapping_sub(1);
                changed(Change { node, cheaper, invalidated: old != 0, repriced: true });
            }
        }
        for node in shape.square(pos, reach + 1) {
            let moves = self.moves_among(node, |node| self.is_open(node));
            let old = core::mem::replace(&mut self.moves[node as usize], moves);
            if old != moves {
                changed(Change {
                    node,
                    cheaper: moves & !old != 0,
                    invalidated: old & !moves != 0,
                    repriced: false,
                });
            }
        }
    }

    /// The directions barred to a body on `node`, and whether a thin wall runs through it.
    fn blocked_edges_under(&self, store: &CellStore, node: u32) -> (u8, bool) {
        let pos = self.shape.pos(node);
        self.footprint.iter().fold((0, false), |(all, split), &by| {
            let cell = self.tiling.cell(pos.offset(by));
            let barred = store.blocked_from(cell).filter_map(|to| self.tiling.edge(cell, to));
            let blocked_edges = barred.fold(0, |blocked_edges, dir| blocked_edges | 1 << dir);
            let inside =
                directions(blocked_edges).any(|dir| self.footprint.contains(&(by + STEPS[dir])));
            (all | blocked_edges, split || inside)
        })
    }

    fn find_cheapest(&mut self) {
        self.cheapest = (1..=255).find(|&cost| self.census[usize::from(cost)] > 0).unwrap_or(1);
    }

    /// The open nodes that cost more than the cheapest.
    pub(crate) fn costly_count(&self) -> usize {
        self.open_count() - self.census[usize::from(self.cheapest)] as usize
    }

    /// The cost of every open node, if they all have one. It spares a look at the costs.
    #[inline]
    pub(crate) fn uniform_cost(&self) -> Option<u8> {
        (self.costly_count() == 0).then_some(self.cheapest)
    }

    /// Whether it is 8-way with no corner cut, and has one cost and no thin wall or link.
    pub(crate) fn is_regular(&self) -> bool {
        self.lattice == Lattice::Square(Moves::Eight)
            && self.costly_count() == 0
            && self.blocked_edges.is_empty()
            && self.links.is_empty()
    }

    pub(crate) fn open_count(&self) -> usize {
        self.cost.len() - self.census[0] as usize
    }

    #[inline]
    pub(crate) fn is_open(&self, node: u32) -> bool {
        self.cost[node as usize] != 0
    }

    /// The node of `pos`, if it is open.
    #[inline]
    pub(crate) fn open_node(&self, pos: LatticePos) -> Option<u32> {
        self.shape.node(pos).filter(|&node| self.is_open(node))
    }

    /// The price of entering `node` by a step of `length`.
    #[inline]
    pub(crate) fn price(&self, node: u32, length: u32) -> u64 {
        u64::from(self.cost[node as usize]) * u64::from(length)
    }

    /// Whether a way there may have no way back.
    pub(crate) fn is_directed(&self) -> bool {
        self.ledges || self.links.has_one_way()
    }

    /// The directions from which `node` can be entered.
    #[inline(always)]
    pub(crate) fn arrivals(&self, node: u32) -> u8 {
        if self.ledges && self.is_open(node) {
            self.arrivals_by_ledges(node)
        } else {
            self.moves[node as usize]
        }
    }

    #[inline(never)]
    fn arrivals_by_ledges(&self, node: u32) -> u8 {
        (0..8).fold(0, |mask, dir| {
            mask | (self.moves[self.shape.step(node, dir) as usize] >> (dir ^ 4) & 1) << dir
        })
    }

    /// Whether no move or link leads into `node` or out of it.
    pub(crate) fn is_isolated(&self, node: u32) -> bool {
        !self.is_open(node)
            || self.moves[node as usize] | self.arrivals(node) == 0 && !self.links.touch(node)
    }

    /// Visits each node one move after `node`, with the length of the move.
    #[inline]
    pub(crate) fn successors(&self, node: u32, visit: impl FnMut(u32, u32)) {
        self.visit(node, self.moves[node as usize], self.links.leaving(node), visit);
    }

    /// Visits each node one move before `node`, with the length of the move.
    #[inline]
    pub(crate) fn predecessors(&self, node: u32, visit: impl FnMut(u32, u32)) {
        self.visit(node, self.arrivals(node), self.links.entering(node), visit);
    }

    /// Visits each node one link, or one move in a direction of `mask`, before or after `node`.
    #[inline(always)]
    pub(crate) fn neighbours_among(&self, node: u32, mask: u8, mut visit: impl FnMut(u32, u32)) {
        for dir in directions((self.moves[node as usize] | self.arrivals(node)) & mask) {
            visit(self.shape.step(node, dir), self.lengths[dir]);
        }
        if self.links.touch(node) {
            for links in [self.links.leaving(node), self.links.entering(node)] {
                self.visit(node, 0, links, &mut visit);
            }
        }
    }

    #[inline(always)]
    fn visit(&self, node: u32, moves: u8, links: &[(u32, u32)], mut visit: impl FnMut(u32, u32)) {
        for dir in directions(moves) {
            visit(self.shape.step(node, dir), self.lengths[dir]);
        }
        for &(other, length) in links {
            if self.is_open(node) && self.is_open(other) {
                visit(other, length);
            }
        }
    }
}
