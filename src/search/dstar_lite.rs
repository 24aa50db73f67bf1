//! D* Lite: a search from the goal that is repaired as the map changes and the start moves.

use core::cmp::Reverse;
use std::collections::BinaryHeap;

use bevy::math::IVec2;

use super::{
    descent::{best_move, descend},
    goal::Goal,
    kernel::{Open, Outcome, Scratch},
    tables::ProfileMap,
};
use crate::map::{Change, Graph, Version};

const NEVER: u64 = u64::MAX;
const PAGE: usize = 32;
const BOOK: usize = 128;
/// The work that one expansion counts as.
const WORK: u64 = 3;

/// A node's settled cost to the goal, and the cost that its successors now suggest.
#[derive(Clone, Copy, Debug)]
struct State {
    g: u64,
    rhs: u64,
}

const UNSEEN: State = State { g: NEVER, rhs: NEVER };

/// States in small pages, so that memory follows the nodes visited. Book 0 and page 0 stay
/// blank, and stand for all that were never written.
#[derive(Clone, Debug)]
struct States {
    shelf: Vec<u32>,
    books: Vec<[u32; BOOK]>,
    pages: Vec<[State; PAGE]>,
}

impl States {
    fn new() -> Self {
        Self { shelf: Vec::new(), books: vec![[0; BOOK]], pages: vec![[UNSEEN; PAGE]] }
    }

    fn make_room(&mut self, graph: &Graph) {
        let nodes = graph.pages.slot_count() * crate::map::PAGE;
        self.shelf.resize(nodes.div_ceil(PAGE * BOOK), 0);
    }

    #[inline]
    fn get(&self, node: u32) -> State {
        let node = node as usize;
        let book = &self.books[self.shelf[node / (PAGE * BOOK)] as usize];
        self.pages[book[node / PAGE % BOOK] as usize][node % PAGE]
    }

    #[inline]
    fn get_mut(&mut self, node: u32) -> &mut State {
        let node = node as usize;
        let book = &mut self.shelf[node / (PAGE * BOOK)];
        if *book == 0 {
            *book = self.books.len() as u32;
            self.books.push([0; BOOK]);
        }
        let page = &mut self.books[*book as usize][node / PAGE % BOOK];
        if *page == 0 {
            *page = self.pages.len() as u32;
            self.pages.push([UNSEEN; PAGE]);
        }
        &mut self.pages[*page as usize][node % PAGE]
    }
}

#[derive(Clone, Debug)]
pub(crate) struct DStarLite {
    states: States,
    /// Every node whose two costs differ is in one of these, perhaps more than once and under old
    /// keys. Among equal keys the costs that must rise go first, as they may be holding up the start.
    rising: BinaryHeap<(Reverse<u64>, u32)>,
    falling: Open,
    /// How many entries those have.
    queued: usize,
    goals: Vec<u32>,
    version: Version,
    removals: u64,
    start: u32,
    start_at: IVec2,
    /// What the start's moves have taken off the estimates of old keys.
    drift: u64,
    /// What a unit of distance costs at least. Links make it 0.
    rate: u64,
}

/// The nodes from which some move may have changed its price in `changes`, in order.
fn affected(graph: &Graph, changes: impl Iterator<Item = Change>) -> Vec<u32> {
    let mut nodes = Vec::new();
    for change in changes {
        for node in change.nodes(change.all()) {
            nodes.push(node);
            // A move that came or went has a change of its own, at the node that it leaves.
            nodes.extend(graph.links.entering(node).iter().map(|end| end.0));
        }
        for node in change.nodes(change.repriced) {
            graph.predecessors(node, |before, _| nodes.push(before));
        }
    }
    nodes.sort_unstable();
    nodes.dedup();
    nodes
}

impl DStarLite {
    /// Brings `kept` up to date, or starts afresh if it was for something else.
    pub(crate) fn resume(
        kept: Option<Box<Self>>,
        map: &ProfileMap,
        start: u32,
        goal: &Goal,
    ) -> Box<Self> {
        let graph = &map.graph;
        let (goals, pos) = (goal.sorted_nodes().into_vec(), graph.pages.pos(start).at);
        let rate = if graph.links.is_empty() { graph.cheapest.into() } else { 0 };
        let fits = |kept: &Self| {
            kept.goals == goals && kept.rate <= rate && kept.removals == graph.pages.removals
        };
        if let Some(mut search) =
            kept.filter(|kept| fits(kept) && map.journal.since(kept.version).is_some())
        {
            search.drift += search.rate * graph.lattice.distance(pos - search.start_at);
            (search.start, search.start_at) = (start, pos);
            return search;
        }
        let mut search = Box::new(Self {
            states: States::new(),
            rising: BinaryHeap::new(),
            falling: Open::default(),
            queued: 0,
            goals: goals.clone(),
            version: map.journal.now(),
            removals: graph.pages.removals,
            start,
            start_at: pos,
            drift: 0,
            rate,
        });
        search.states.make_room(graph);
        for node in goals {
            search.suggest(graph, node, 0);
        }
        search
    }

    #[inline(always)]
    fn key(&self, graph: &Graph, node: u32, state: State) -> u64 {
        let estimate = self.rate * graph.lattice.distance(graph.pages.pos(node).at - self.start_at);
        state.g.min(state.rhs).saturating_add(estimate + self.drift)
    }

    #[inline(always)]
    fn enqueue(&mut self, node: u32, state: State, key: u64) {
        if state.g < state.rhs {
            self.rising.push((Reverse(key), node));
        } else {
            self.falling.push(key, node);
        }
        self.queued += 1;
    }

    /// The first entry, unless it cannot matter to a start whose key is `limit`.
    #[inline(always)]
    fn dequeue(&mut self, limit: u64) -> Option<(u64, u32)> {
        let falling = self.falling.peek().unwrap_or(NEVER);
        let entry = match self.rising.peek() {
            Some(&(Reverse(key), node)) if key <= falling.min(limit) => {
                self.rising.pop().map(|_| (key, node))
            }
            _ if falling < limit => self.falling.pop(),
            _ => None,
        };
        self.queued -= usize::from(entry.is_some());
        entry
    }

    #[inline(always)]
    fn suggest(&mut self, graph: &Graph, node: u32, rhs: u64) {
        let state = self.states.get_mut(node);
        state.rhs = rhs;
        let state = *state;
        if state.g != rhs {
            self.enqueue(node, state, self.key(graph, node, state));
        }
    }

    /// Works out the suggested cost of `node` from all its successors.
    fn reconsider(&mut self, graph: &Graph, node: u32) {
        let old = self.states.get(node).rhs;
        let best = best_move(graph, node, |next| self.states.get(next).g);
        let rhs = best.map_or(NEVER, |(next, price)| self.states.get(next).g + price);
        if old != 0 && old != rhs {
            self.suggest(graph, node, rhs);
        }
    }

    fn catch_up(&mut self, map: &ProfileMap) -> u64 {
        let version = core::mem::replace(&mut self.version, map.journal.now());
        self.states.make_room(&map.graph);
        let mut nodes = affected(&map.graph, map.journal.since(version).into_iter().flatten());
        for &node in &nodes {
            self.reconsider(&map.graph, node);
        }
        let work = nodes.len() as u64;
        if self.queued > 2 * PAGE * self.states.pages.len() {
            nodes = core::iter::from_fn(|| self.dequeue(NEVER)).map(|entry| entry.1).collect();
            self.falling.clear();
            nodes.sort_unstable();
            nodes.dedup();
            for node in nodes {
                self.suggest(&map.graph, node, self.states.get(node).rhs);
            }
        }
        work
    }

    /// Stops with the path in the scratch's trail, and names its end.
    pub(crate) fn advance(
        &mut self,
        map: &ProfileMap,
        scratch: &mut Scratch,
        until: u64,
    ) -> Outcome {
        let graph = &map.graph;
        let start = self.start;
        scratch.work += self.catch_up(map);
        let mut limit = self.limit(graph, start);
        loop {
            if scratch.work >= until {
                return Outcome::Paused;
            }
            let Some((old, node)) = self.dequeue(limit) else { break };
            let state = self.states.get(node);
            if state.g == state.rhs {
                continue;
            }
            let key = self.key(graph, node, state);
            let is_early =
                state.g > state.rhs && self.rising.peek().is_some_and(|next| next.0.0 <= key);
            if old < key || is_early {
                self.enqueue(node, state, key);
                continue;
            }
            scratch.expanded += 1;
            scratch.work += WORK;
            self.expand(graph, node, state);
            limit = self.limit(graph, start);
        }
        let end = descend(graph, start, |node| self.states.get(node).g, &mut scratch.trail);
        end.map_or(Outcome::Exhausted, Outcome::Stopped)
    }

    /// The key below which falling costs can matter.
    #[inline(always)]
    fn limit(&self, graph: &Graph, start: u32) -> u64 {
        let own = self.states.get(start);
        if own.g == own.rhs { self.key(graph, start, own) } else { NEVER }
    }

    #[inline]
    fn expand(&mut self, graph: &Graph, node: u32, State { g, rhs }: State) {
        if g > rhs {
            self.states.get_mut(node).g = rhs;
            graph.predecessors(
                node,
                #[inline(always)]
                |before, length| {
                    let offer = rhs + graph.price(node, length);
                    if offer < self.states.get(before).rhs {
                        self.suggest(graph, before, offer);
                    }
                },
            );
        } else {
            self.states.get_mut(node).g = NEVER;
            self.suggest(graph, node, rhs);
            graph.predecessors(
                node,
                #[inline(always)]
                |before, length| {
                    if self.states.get(before).rhs == g + graph.price(node, length) {
                        self.reconsider(graph, before);
                    }
                },
            );
        }
    }
}
