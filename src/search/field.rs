//! The cost from every node to the goals, grown on demand and repaired after edits.

use core::ops::ControlFlow;
use std::sync::OnceLock;

use bevy::math::IVec2;

use super::{
    blocks::{Block, Borders, DIRECT_WORK, Flood, Inside, NONE, Point, Points, Sides, Walker},
    goal::{Goal, GoalSpec},
    kernel::{Open, Outcome, Scratch},
    path::Turn,
    tables::ProfileMap,
};
use crate::{
    geometry::{LatticePos, bits},
    map::Version,
};

/// A flood keeps the costs on the sides of blocks, and the inside of a block is filled in when it is
/// first read.
///
/// Repair has three stages, each of which waits for the one before. The costs that a block no longer
/// bears out are dropped, which puts the blocks beyond in doubt. The blocks around what was dropped
/// or edited are queued, and the flood goes on.
#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub spec: GoalSpec,
    goal: Goal,
    flood: Flood,
    sides: Sides,
    points: Points,
    insides: Vec<OnceLock<Box<Inside>>>,
    /// The blocks in doubt, by the least cost that is in doubt, and whether each is among them.
    doubted: Option<Box<Open>>,
    is_doubted: Vec<bool>,
    unsettled: Vec<Block>,
    version: Version,
    removals: u64,
    /// The last version for which every cost was final.
    complete_at: Version,
}

impl Field {
    pub(crate) fn new(map: &ProfileMap, spec: GoalSpec) -> Self {
        let mut field = Self {
            goal: spec.goal(&map.graph),
            spec,
            flood: Flood::default(),
            sides: Sides::default(),
            points: Points::default(),
            insides: Vec::new(),
            doubted: None,
            is_doubted: Vec::new(),
            unsettled: Vec::new(),
            version: map.journal.now(),
            removals: map.graph.pages.removals,
            complete_at: Version::default(),
        };
        field.seed(map);
        field
    }

    /// Makes room for the pages that there are, and seeds the goals that are new.
    fn seed(&mut self, map: &ProfileMap) {
        let blocks = 4 * map.graph.pages.slot_count();
        self.insides.resize_with(blocks, OnceLock::new);
        self.is_doubted.resize(blocks, false);
        for node in self.goal.sorted_nodes() {
            self.flood.seed(&map.course(), &mut self.points, node);
        }
    }

    /// The memory of a field whose every block has been read.
    pub(crate) fn bytes_for(map: &ProfileMap) -> usize {
        4 * map.graph.pages.len() * (size_of::<Inside>() + 512)
    }

    /// It counts the inside of each block that has been reached, whether or not that has been read.
    pub(crate) fn bytes(&self) -> usize {
        let insides = self.flood.blocks().len() * size_of::<Inside>();
        insides + size_of_val(&self.insides[..]) + self.sides.bytes() + self.flood.bytes()
    }

    /// Whether the field is of this profile map, however out of date its costs are.
    pub(crate) fn fits(&self, map: &ProfileMap) -> bool {
        self.version.same_graph(map.journal.now())
    }

    #[inline]
    pub(crate) fn is_complete(&self, map: &ProfileMap) -> bool {
        self.complete_at == map.journal.now()
    }

    /// Whether the field has been told of every edit, and holds no cost that is too low.
    #[inline]
    pub(crate) fn is_current(&self, map: &ProfileMap) -> bool {
        self.version == map.journal.now() && self.unsettled.is_empty()
    }

    #[inline(always)]
    fn inside(&self, map: &ProfileMap, block: Block) -> &Inside {
        match self.insides[block.0 as usize].get() {
            Some(inside) => inside,
            None => self.fill(map, block),
        }
    }

    #[inline(never)]
    fn fill(&self, map: &ProfileMap, block: Block) -> &Inside {
        static UNREACHED: Inside = Inside::NONE;
        if !self.flood.has_reached(block) {
            return &UNREACHED;
        }
        self.insides[block.0 as usize].get_or_init(|| {
            let mut inside = Box::<Inside>::default();
            inside.fill(&map.course(), (&self.sides, &self.points), (block, u64::MAX), 0);
            inside
        })
    }

    #[inline(always)]
    pub(crate) fn cost(&self, map: &ProfileMap, node: u32) -> Option<u64> {
        let (block, cell) = Block::home(node);
        Some(self.inside(map, block).cost(cell)).filter(|&cost| cost != NONE)
    }

    /// Gives each node that can reach a goal with its cost, block by block.
    pub(crate) fn costs<'a>(
        &'a self,
        map: &'a ProfileMap,
    ) -> impl Iterator<Item = (LatticePos, u64)> {
        self.flood.blocks().flat_map(move |block| {
            let (inside, corner) = (self.inside(map, block), block.corner(&map.graph.pages));
            // Its south and west sides are at home in other blocks.
            let cells = (1..16).flat_map(|y| (1..16).map(move |x| IVec2::new(x, y)));
            cells.filter_map(move |at| {
                let cost = inside.cost((16 * at.y + at.x) as usize);
                (cost != NONE).then(|| (corner.offset(at), cost))
            })
        })
    }

    /// The node after `node` on a cheapest way, unless it is a goal or can reach none.
    pub(crate) fn next(&self, map: &ProfileMap, node: u32) -> Option<u32> {
        let (pages, cost) = (&map.graph.pages, self.cost(map, node)?);
        let step = Block::holding(pages, node).find_map(|(block, cell)| {
            bits(self.inside(map, block).ways_at(cell, cost).into()).next()
        });
        let mut points = self.points.of(Block::home(node).0).iter();
        step.map(|dir| pages.step(node, dir))
            .or_else(|| points.find(|point| (point.node, point.cost) == (node, cost))?.link)
    }

    pub(crate) fn goal_index(&self, node: u32) -> u32 {
        self.goal.index_at(node).unwrap_or(0)
    }

    fn doubt(&mut self, block: Block, cost: u64) {
        if !core::mem::replace(&mut self.is_doubted[block.0 as usize], true) {
            self.doubted.get_or_insert_default().push(cost, block.0);
            self.unsettled.push(block);
        }
    }

    fn catch_up(&mut self, map: &ProfileMap) {
        let pages = &map.graph.pages;
        let Some(changes) =
            map.journal.since(self.version).filter(|_| self.removals == pages.removals)
        else {
            *self = Self::new(map, core::mem::take(&mut self.spec));
            return;
        };
        if core::mem::replace(&mut self.version, map.journal.now()) == map.journal.now() {
            return;
        }
        let old = core::mem::replace(&mut self.goal, self.spec.goal(&map.graph));
        self.seed(map);
        for node in old.sorted_nodes() {
            if self.goal.index_at(node).is_none() {
                self.drop_point(node, None, 0);
            }
        }
        for change in changes {
            for block in Block::changed(pages, change, change.all()) {
                self.doubt(block, 0);
            }
            // What an edited cell had from its links is dropped, and is offered again if it still holds.
            for node in change.nodes(change.all()) {
                let is_linked = |point: &Point| point.node == node && point.link.is_some();
                self.points.remove(Block::home(node).0, is_linked);
                let ends = map.graph.links.leaving(node).iter();
                self.unsettled.extend(ends.map(|end| Block::home(end.0).0));
            }
        }
    }

    fn drop_point(&mut self, node: u32, link: Option<u32>, cost: u64) {
        let home = Block::home(node).0;
        if self.points.remove(home, |point| (point.node, point.link) == (node, link)) {
            self.doubt(home, cost);
        }
    }

    /// Drops the costs that `block` gave to its sides and links and can give no more.
    fn check(&mut self, map: &ProfileMap, block: Block) {
        let (graph, course, given) = (&map.graph, map.course(), self.flood.progress(block).given);
        let mut inside = Inside::NONE;
        inside.fill(&course, (&self.sides, &self.points), (block, !given), 0);
        for lane in bits(given) {
            let (side, beyond) =
                (block.side(&graph.pages, lane / 16), block.beyond(&graph.pages, lane / 16));
            let cost = self.sides.cost(side, lane % 16);
            if inside.cost(Block::cell_of(lane)) > cost {
                self.sides.set(side, lane % 16, NONE);
                self.doubt(beyond, cost);
            }
        }
        for node in block.linked(graph) {
            let cost = inside.cost(Block::home(node).1);
            for &(before, length) in graph.links.entering(node) {
                let offer = cost.saturating_add(graph.price(node, length));
                let mut points = self.points.of(Block::home(before).0).iter();
                let old = points.find(|point| (point.node, point.link) == (before, Some(node)));
                if let Some(old) = old.filter(|old| old.cost < offer || !graph.is_open(node)) {
                    self.drop_point(before, Some(node), old.cost);
                }
            }
        }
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
        self.catch_up(map);
        let course = map.course();
        while *work < until
            && let Some((_, block)) = self.doubted.as_mut().and_then(|doubted| doubted.pop())
        {
            self.is_doubted[block as usize] = false;
            self.check(map, Block(block));
            *work += DIRECT_WORK;
        }
        while *work < until
            && let Some(block) = self.unsettled.pop()
        {
            self.insides[block.0 as usize].take();
            self.flood.reopen(&course, (&self.sides, &self.points), block, u64::MAX);
            *work += 4;
        }
        let mut is_final = false;
        while self.unsettled.is_empty() && !is_final {
            let cost = wanted.and_then(|node| self.cost(map, node));
            is_final =
                self.flood.is_spent() || cost.is_some_and(|cost| cost < self.flood.horizon());
            if is_final || *work >= until {
                break;
            }
            let (stop, work) = (cost.map_or(NONE, |cost| cost + 1), (&mut *work, until));
            let home = wanted.map(|node| Block::home(node).0);
            self.flood.run(&course, (&mut self.sides, &mut self.points), stop, work, |block| {
                self.insides[block.0 as usize].take();
                if Some(block) == home { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
        }
        let is_complete = is_final && self.flood.is_spent();
        self.complete_at = if is_complete { self.version } else { Version::default() };
        is_final
    }

    /// Stops with the path from `start` in the scratch's trail, and names its end.
    pub(crate) fn advance(
        &mut self,
        map: &ProfileMap,
        start: u32,
        scratch: &mut Scratch,
        until: u64,
    ) -> Outcome {
        let is_grown = self.grow(map, Some(start), &mut scratch.work, until);
        scratch.expanded += core::mem::take(&mut self.flood.expanded);
        if !is_grown {
            return Outcome::Paused;
        }
        self.read(map, start, &mut scratch.trail).map_or(Outcome::Exhausted, Outcome::Stopped)
    }

    /// Fills `trail` with a cheapest way from `node`, whose cost is final, and returns its end. It
    /// goes straight on for as long as that is one.
    pub(crate) fn read(
        &self,
        map: &ProfileMap,
        mut node: u32,
        trail: &mut Vec<Turn>,
    ) -> Option<u32> {
        let pages = &map.graph.pages;
        let mut walker = Walker::new(&map.graph, trail, node, self.cost(map, node)?);
        while walker.left > 0 {
            let mut best = None;
            for (block, cell) in Block::holding(pages, node) {
                let inside = self.inside(map, block);
                let choices = inside.ways_at(cell, walker.left);
                if walker.goes_straight(choices) || (best.is_none() && choices != 0) {
                    best = Some((block, cell, inside));
                }
            }
            if let Some((block, cell, inside)) = best {
                // On a side, another block may offer a way straight on.
                let is_on_side = |cell: usize| (cell + 1) & 0x0E == 0 || (cell + 16) & 0xE0 == 0;
                node = pages.own(block.node(walker.descend(inside, cell, is_on_side)));
            } else {
                let other = walker.point(&self.points, Block::home(node))?.link?;
                walker.take_link(node, other)?;
                node = other;
            }
        }
        Some(node)
    }
}
