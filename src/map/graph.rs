//! The cells as one profile sees them: a cost and a byte of legal moves for each node.

use core::ops::Deref;
use std::sync::{Arc, LazyLock, OnceLock};

use bevy::math::{IRect, IVec2, IVec3, UVec2};

use super::{
    cells::Cells,
    journal::Change,
    page_graph::PageGraph,
    pages::{Pages, index_of, slot_of},
    profile::NavProfile,
};
use crate::geometry::{Bounds, Lattice, LatticePos, Moves, NavCell, STEPS, Tiling, directions};

/// All that a search reads. No algorithm knows about profiles, sizes or corner rules.
///
/// Each page is worked out when it is first read, so a new graph costs next to nothing.
#[derive(Clone, Debug)]
pub(crate) struct Graph {
    cells: Arc<Cells>,
    pub profile: NavProfile,
    pub tiling: Tiling,
    pub lattice: Lattice,
    pub lengths: [u32; 8],
    pub size: u8,
    pub footprint: Vec<IVec2>,
    by_slot: Vec<OnceLock<Box<PageGraph>>>,
    /// No open node costs less.
    pub cheapest: u8,
    /// How many cells the profile may enter, and how many of them cost more than the cheapest.
    open: usize,
    costly: usize,
}

impl Deref for Graph {
    type Target = Cells;

    #[inline(always)]
    fn deref(&self) -> &Cells {
        &self.cells
    }
}

impl Graph {
    pub(crate) fn new(cells: &Arc<Cells>, tiling: Tiling, profile: NavProfile) -> Self {
        let (lattice, size) = (tiling.lattice(), profile.get_size());
        let mut graph = Self {
            cells: cells.clone(),
            profile,
            tiling,
            lattice,
            lengths: lattice.lengths(),
            size,
            footprint: lattice.footprint(UVec2::splat(size.into())).collect(),
            by_slot: Vec::new(),
            cheapest: 1,
            open: 0,
            costly: 0,
        };
        graph.attach(cells);
        graph
    }

    /// Lets go of the cells, so that they can be changed with no copy being made.
    pub(crate) fn detach(&mut self) {
        static NONE: LazyLock<Arc<Cells>> = LazyLock::new(Arc::default);
        self.cells = NONE.clone();
    }

    /// Takes the cells after a change. The pages that it has read need a [`refresh`](Self::refresh).
    pub(crate) fn attach(&mut self, cells: &Arc<Cells>) {
        self.cells = cells.clone();
        self.by_slot.resize_with(cells.pages.slot_count(), OnceLock::new);
        let prices = cells.census().iter().map(|&(tile, count)| (self.profile.price(tile), count));
        let open = prices.filter(|&(price, count)| price != 0 && count != 0);
        self.cheapest = open.clone().map(|entry| entry.0).min().unwrap_or(1);
        self.open = open.clone().map(|entry| entry.1).sum();
        self.costly = open.filter(|entry| entry.0 > self.cheapest).map(|entry| entry.1).sum();
    }

    /// Reads the page with `key` and those around it before they are changed, so that a later
    /// [`refresh`](Self::refresh) can tell exactly what the change did.
    pub(crate) fn prepare_change(&mut self, cells: &Cells, key: IVec3) {
        self.by_slot.resize_with(cells.pages.slot_count(), OnceLock::new);
        let keys = STEPS.into_iter().chain([IVec2::ZERO]).map(|step| key + step.extend(0));
        for slot in keys.filter_map(|key| cells.pages.slot(key)) {
            self.read_page(cells, slot);
        }
    }

    #[inline(never)]
    fn read_page(&self, cells: &Cells, slot: u32) -> &PageGraph {
        static WALL: PageGraph = PageGraph::WALL;
        if !cells.pages.exists(slot) {
            return &WALL;
        }
        self.by_slot[slot as usize].get_or_init(|| {
            let mut page = Box::new(PageGraph::WALL);
            page.read((self, cells), (slot, PageGraph::WHOLE), None);
            page
        })
    }

    #[inline(always)]
    pub(crate) fn page(&self, slot: u32) -> &PageGraph {
        match self.by_slot[slot as usize].get() {
            Some(page) => page,
            None => self.read_page(&self.cells, slot),
        }
    }

    /// Reads the positions in `edited` from the cells again, and lists what that changes.
    pub(crate) fn refresh(&mut self, edited: Bounds, changes: &mut Vec<Change>) {
        let growth = i32::from(self.size) - 1;
        let beyond = if self.lattice == Lattice::Hex { growth } else { 0 };
        let (min, max) = (edited.min.truncate() - growth, edited.max.truncate() + beyond);
        let [first, last] =
            [min - 1, max + 1].map(|at| Pages::key(LatticePos { at, floor: edited.min.z }));
        for key in (Bounds { min: first, max: last }).points() {
            let Some(slot) = self.pages.slot(key) else { continue };
            let Some(mut page) = self.by_slot[slot as usize].take() else { continue };
            let corner = Pages::corner_of(key).at;
            let area = IRect { min: min - corner, max: max - corner }.intersect(PageGraph::WHOLE);
            page.read((self, &self.cells), (slot, area), Some(changes));
            self.by_slot[slot as usize] = page.into();
        }
    }

    /// Drops a page that has been removed.
    pub(crate) fn forget(&mut self, slot: u32) {
        self.by_slot[slot as usize].take();
    }

    /// The directions barred to a body on `pos`, and whether a thin wall runs through it.
    pub(super) fn walls_under(&self, cells: &Cells, pos: LatticePos) -> (u8, bool) {
        self.footprint.iter().fold((0, false), |(all, split), &by| {
            let cell = self.tiling.cell(pos.offset(by));
            let barred = cells.blocked_from(cell).filter_map(|to| self.tiling.edge(cell, to));
            let barred = barred.fold(0, |barred, dir| barred | 1 << dir);
            let inside = directions(barred).any(|dir| self.footprint.contains(&(by + STEPS[dir])));
            (all | barred, split || inside)
        })
    }

    /// The cells under a body on `pos`.
    pub(crate) fn cells_under(&self, pos: LatticePos) -> impl Iterator<Item = NavCell> {
        self.footprint.iter().map(move |&by| self.tiling.cell(pos.offset(by)))
    }

    /// The cost of every open node, if they all have one. It spares a look at the costs.
    #[inline]
    pub(crate) fn uniform_cost(&self) -> Option<u8> {
        (self.costly == 0).then_some(self.cheapest)
    }

    /// Whether it is 8-way with no corner cut, and has one cost and no thin wall or link.
    pub(crate) fn is_regular(&self) -> bool {
        self.lattice == Lattice::Square(Moves::Eight)
            && self.costly == 0
            && self.blocked_edges.is_empty()
            && self.links.is_empty()
    }

    /// The number of open nodes, or more for a big body.
    pub(crate) fn open_count(&self) -> usize {
        self.open
    }

    #[inline(always)]
    pub(crate) fn cost(&self, node: u32) -> u8 {
        self.page(slot_of(node)).cost[index_of(node)]
    }

    #[inline(always)]
    pub(crate) fn moves(&self, node: u32) -> u8 {
        self.page(slot_of(node)).moves[index_of(node)]
    }

    #[inline(always)]
    pub(crate) fn is_open(&self, node: u32) -> bool {
        self.cost(node) != 0
    }

    /// The node of `pos`, if it is open.
    #[inline]
    pub(crate) fn open_node(&self, pos: LatticePos) -> Option<u32> {
        self.pages.node(pos).filter(|&node| self.is_open(node))
    }

    /// The price of entering `node` by a step of `length`.
    #[inline(always)]
    pub(crate) fn price(&self, node: u32, length: u32) -> u64 {
        u64::from(self.cost(node)) * u64::from(length)
    }

    /// Whether a way there may have no way back.
    pub(crate) fn is_directed(&self) -> bool {
        self.ledges > 0 || self.links.has_one_way()
    }

    /// The directions from which `node` can be entered.
    #[inline(always)]
    pub(crate) fn arrivals(&self, node: u32) -> u8 {
        let page = self.page(slot_of(node));
        if self.ledges > 0 { page.arrivals(index_of(node)) } else { page.moves[index_of(node)] }
    }

    /// Whether no move or link leads into `node` or out of it.
    pub(crate) fn is_isolated(&self, node: u32) -> bool {
        !self.is_open(node)
            || self.moves(node) | self.arrivals(node) == 0 && !self.links.touch(node)
    }

    /// Visits each node one move after `node`, with the length of the move.
    #[inline]
    pub(crate) fn successors(&self, node: u32, visit: impl FnMut(u32, u32)) {
        self.visit(node, self.moves(node), self.links.leaving(node), visit);
    }

    /// Visits each node one move before `node`, with the length of the move.
    #[inline]
    pub(crate) fn predecessors(&self, node: u32, visit: impl FnMut(u32, u32)) {
        self.visit(node, self.arrivals(node), self.links.entering(node), visit);
    }

    /// Visits each node one link, or one move in a direction of `mask`, before or after `node`.
    #[inline(always)]
    pub(crate) fn neighbours_among(&self, node: u32, mask: u8, mut visit: impl FnMut(u32, u32)) {
        for dir in directions((self.moves(node) | self.arrivals(node)) & mask) {
            visit(self.pages.step(node, dir), self.lengths[dir]);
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
            visit(self.pages.step(node, dir), self.lengths[dir]);
        }
        for &(other, length) in links {
            if self.is_open(node) && self.is_open(other) {
                visit(other, length);
            }
        }
    }
}
