//! Expansion by single moves.

use bevy::{math::IVec2, platform::collections::HashMap};

use super::{
    best_first::{Estimate, Expand, Frontier},
    scratch::{BY_LINK, Visit},
};
use crate::{
    geometry::{LatticePos, NavCell, STEPS, directions, line},
    map::{Graph, OFFSETS, Pages, around, index_of, slot_of},
    search::{blocks::Block, path::Turn},
};

/// Every legal move and link out of a node.
pub(crate) struct Steps<'a>(pub &'a Graph);

impl Steps<'_> {
    /// Offers the legal moves among `moves`, and the links whose far end `enters` accepts.
    #[inline(always)]
    pub(crate) fn expand_some(
        &self,
        (node, cost): (u32, u64),
        moves: u8,
        enters: impl Fn(u32) -> bool,
        frontier: &mut Frontier<impl Estimate>,
    ) {
        let graph = self.0;
        let (pos, page) = (frontier.pages.pos(node), graph.page(slot_of(node)));
        let costs = around(&page.cost, index_of(node));
        let improvable = frontier.scratch.improvable((node, cost), costs, graph.lengths[3]);
        for dir in directions(moves & page.moves[index_of(node)] & improvable) {
            let mut next = node.wrapping_add_signed(OFFSETS[dir]);
            let cost = cost + u64::from(u32::from(page.cost[index_of(next)]) * graph.lengths[dir]);
            if Pages::is_in_apron(next) {
                next = frontier.pages.own(next);
                if !frontier.scratch.improves(next, cost) {
                    continue;
                }
            }
            let visit = Visit { cost, parent: node, arrival: dir as u8 };
            frontier.open(next, pos.offset(STEPS[dir]), visit);
        }
        if graph.links.touch(node) {
            self.expand_links((node, cost), &enters, frontier);
        }
    }

    #[cold]
    pub(crate) fn expand_links(
        &self,
        (node, cost): (u32, u64),
        enters: &dyn Fn(u32) -> bool,
        frontier: &mut Frontier<impl Estimate>,
    ) {
        for &(next, length) in self.0.links.leaving(node) {
            if self.0.is_open(next) && enters(next) {
                let cost = cost + self.0.price(next, length);
                frontier.offer(next, Visit { cost, parent: node, arrival: BY_LINK });
            }
        }
    }
}

impl Expand for Steps<'_> {
    fn graph(&self) -> &Graph {
        self.0
    }

    #[inline(always)]
    fn expand(&self, node: u32, visit: Visit, frontier: &mut Frontier<impl Estimate>) {
        self.expand_some((node, visit.cost), u8::MAX, |_| true, frontier);
    }
}

/// Every legal move and link into a node, for searches that start at the goal.
pub(crate) struct BackSteps<'a>(pub &'a Graph);

impl Expand for BackSteps<'_> {
    fn graph(&self) -> &Graph {
        self.0
    }

    #[inline]
    fn expand(&self, node: u32, visit: Visit, frontier: &mut Frontier<impl Estimate>) {
        self.0.predecessors(node, |before, length| {
            let cost = visit.cost + self.0.price(node, length);
            frontier.offer(before, Visit { cost, parent: node, arrival: 0 });
        });
    }
}

/// The moves near some cells, were those cells blocked.
#[derive(Clone, Debug)]
pub(crate) struct Avoided {
    /// The moves of each node near those cells, or `None` for a node that they block.
    patched: HashMap<u32, Option<u8>>,
    /// No node outside this range is patched.
    span: (u32, u32),
    /// The same by block, as each cell with its moves.
    by_block: HashMap<Block, Vec<(u8, u8)>>,
}

impl Avoided {
    pub(crate) fn none() -> &'static Self {
        static NONE: Avoided =
            Avoided { patched: HashMap::new(), span: (1, 0), by_block: HashMap::new() };
        &NONE
    }

    /// `start` is never blocked: a unit may avoid a list that holds its own cell.
    pub(crate) fn new(graph: &Graph, avoid: &[NavCell], start: u32) -> Self {
        let pages = &graph.pages;
        let covering = |pos: LatticePos| graph.footprint.iter().map(move |&by| pos.offset(-by));
        let own = pages.pos(start);
        let places = avoid.iter().map(|&cell| graph.tiling.pos(cell));
        let blocked: Vec<u32> = places
            .filter(|&pos| !covering(pos).any(|body| body == own))
            .flat_map(covering)
            .filter_map(|pos| graph.open_node(pos))
            .collect();
        let mut patched: HashMap<_, _> = blocked.iter().map(|&node| (node, None)).collect();
        for near in blocked.iter().flat_map(|&node| pages.square(pages.pos(node), 1)) {
            if !patched.contains_key(&near) {
                let is_avoided =
                    |pos| pages.node(pos).is_some_and(|it| patched.get(&it) == Some(&None));
                let moves =
                    graph.moves_among(pages.pos(near), |pos, is_open| is_open && !is_avoided(pos));
                patched.insert(near, Some(moves));
            }
        }
        let span = patched.keys().fold((u32::MAX, 0), |(low, high), &n| (low.min(n), high.max(n)));
        let mut by_block: HashMap<_, Vec<_>> = HashMap::new();
        for (&node, moves) in &patched {
            for (block, cell) in Block::holding(pages, node) {
                by_block.entry(block).or_default().push((cell as u8, moves.unwrap_or(0)));
            }
        }
        Self { patched, span, by_block }
    }

    /// The cells of `block` that are patched, each with its moves.
    #[inline(always)]
    pub(crate) fn in_block(&self, block: Block) -> &[(u8, u8)] {
        if self.is_empty() { &[] } else { self.by_block.get(&block).map_or(&[], |cells| cells) }
    }

    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.patched.is_empty()
    }

    #[inline]
    fn patch(&self, node: u32) -> Option<&Option<u8>> {
        (self.span.0..=self.span.1).contains(&node).then(|| self.patched.get(&node))?
    }

    pub(crate) fn blocks(&self, node: u32) -> bool {
        self.patch(node) == Some(&None)
    }

    #[inline]
    pub(crate) fn moves(&self, graph: &Graph, node: u32) -> u8 {
        self.patch(node).map_or(graph.moves(node), |moves| moves.unwrap_or(0))
    }

    /// Whether a line that the graph allows stays clear of the blocked cells.
    pub(crate) fn allows(&self, graph: &Graph, mut node: u32, delta: IVec2) -> bool {
        let aligned = graph.lattice.is_aligned(delta);
        self.is_empty()
            || line(graph.lattice, delta).all(|dir| {
                let clear = self.patch(node).is_none()
                    || (aligned && self.moves(graph, node) >> dir & 1 == 1);
                node = graph.pages.step(node, dir);
                clear
            })
    }

    /// As [`allows`](Self::allows), for a whole path.
    pub(crate) fn allows_all(&self, graph: &Graph, turns: &[Turn]) -> bool {
        self.is_empty()
            || turns.windows(2).all(|leg| {
                let [from, to] =
                    [leg[0], leg[1]].map(|turn| graph.pages.node(turn.pos).unwrap_or(0));
                !self.blocks(to)
                    && (leg[1].link || self.allows(graph, from, leg[1].pos.at - leg[0].pos.at))
            })
    }
}

/// [`Steps`] that keep to a [`Avoided`].
pub(crate) struct Avoiding<'a>(pub &'a Graph, pub &'a Avoided);

impl Expand for Avoiding<'_> {
    fn graph(&self) -> &Graph {
        self.0
    }

    #[inline]
    fn expand(&self, node: u32, visit: Visit, frontier: &mut Frontier<impl Estimate>) {
        let (moves, enters) = (self.1.moves(self.0, node), |next| !self.1.blocks(next));
        Steps(self.0).expand_some((node, visit.cost), moves, enters, frontier);
    }
}
