//! The jump table: how far a straight run goes before something happens.

use std::collections::BTreeSet;

use bevy::math::{IRect, IVec2, IVec3, USizeVec2};
use prefetch_index::prefetch_index;

use crate::{
    geometry::{Bounds, STEPS},
    map::{Change, Graph, OFFSETS, PAGE, Paged, Pages, SIDE, around, index_of, slot_of},
};

/// Set in a run that ends on a jump point, and not at a wall. The other bits are its steps.
const STOPS: u8 = 128;
/// A run of this many steps may go on, so most edits touch no entry that is further off.
const LONGEST: u8 = 127;
/// An edit of more cells than this is not mended at once. Its pages are built again.
const LARGEST_REPAIR: i32 = 8192;
/// The work that building one page counts as.
pub(super) const PAGE_WORK: u64 = 600;
/// Jumps lose to blocks once more than one open node in this many is at a corner.
const SMOOTHNESS: usize = 8;
/// An irregular node does as much harm as a corner on a map of this many cells a side. It does more on
/// a bigger one, because landmarks say less of costs than of walls.
const LIKE_A_CORNER: usize = 96;
/// With no landmarks, jumps stand this many times fewer of either.
const UNMARKED_PENALTY: usize = 16;

/// All that a jump reads of a node, in one place: its four runs, its moves, and whether it is
/// irregular. The entries of an apron are blank.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Entry([u8; 6]);

static BLANK: [Entry; PAGE] = [Entry([0; 6]); PAGE];

impl Entry {
    #[inline(always)]
    pub(crate) fn moves(self) -> u8 {
        self.0[4]
    }

    #[inline(always)]
    pub(crate) fn is_irregular(self) -> bool {
        self.0[5] != 0
    }

    /// 1 if it is at the corner of a wall, and 1 if it is irregular.
    fn roughness(self) -> USizeVec2 {
        let moves = self.moves();
        let is_at_corner = moves.rotate_left(1) & moves.rotate_right(1) & !moves & 0xAA != 0;
        USizeVec2::new(is_at_corner.into(), self.is_irregular().into())
    }

    /// Whether a walk in the diagonal direction `dir` has nothing to do here but go on.
    #[inline(always)]
    pub(crate) fn is_passed(self, dir: usize) -> bool {
        let [four @ .., moves, irregular] = self.0;
        let runs = u32::from(STOPS) << (dir / 2 * 8) | u32::from(STOPS) << ((dir / 2 + 1) % 4 * 8);
        u32::from_le_bytes(four) & runs == 0
            && u16::from_le_bytes([moves, irregular]) & (0x100 | 1 << dir) == 1 << dir
    }

    /// What its run in the straight direction `dir` must be, given the entry of the next node.
    #[inline(always)]
    fn run_to(self, next: Self, dir: usize) -> u8 {
        let (sides, onward) = (0b0100_0100_u8.rotate_left(dir as u32), next.0[dir / 2 % 4]);
        if self.moves() >> dir & 1 == 0 {
            0
        } else if next.moves() & !self.moves() & sides != 0 || next.is_irregular() {
            STOPS | 1
        } else {
            onward + u8::from(onward & !STOPS < LONGEST)
        }
    }
}

/// For each node and straight direction, the distance to the next jump point or wall.
///
/// A jump point is a node where a side opens up, or an *irregular* node: one near another cost
/// or a thin wall, or with a link. Searches expand those in full, so jumps stay exact on any map.
#[derive(Clone, Debug)]
pub(crate) struct JumpTable {
    entries: Paged<Entry>,
    /// The sum of its entries' [`roughness`](Entry::roughness).
    roughness: USizeVec2,
    /// The pages that are yet to be built.
    unbuilt: BTreeSet<u32>,
    /// Whether it has been whole, so that it knows what kind of map this is.
    pub(super) knows_map: bool,
    /// What [`judge`](Self::judge) last found.
    pub(super) is_fastest: bool,
}

impl JumpTable {
    pub(super) fn new(graph: &Graph) -> Self {
        let (entries, unbuilt) = (Paged::new(Entry::default()), graph.pages.iter().collect());
        Self { entries, roughness: USizeVec2::ZERO, is_fastest: false, unbuilt, knows_map: false }
    }

    pub(super) fn is_built(&self) -> bool {
        self.unbuilt.is_empty()
    }

    /// Decides whether jumps are long enough on this map to beat the block search.
    pub(super) fn judge(&mut self, graph: &Graph, can_have_landmarks: bool) {
        let (open, USizeVec2 { x: corners, y: irregular }) = (graph.open_count(), self.roughness);
        let stops = corners + irregular * (open.isqrt() / LIKE_A_CORNER).max(1);
        let penalty = if can_have_landmarks { 1 } else { UNMARKED_PENALTY };
        self.is_fastest = self.knows_map && stops * penalty * SMOOTHNESS <= open;
    }

    pub(super) fn bytes_for(graph: &Graph) -> usize {
        graph.pages.len() * Paged::<Entry>::PAGE_BYTES
    }

    /// Builds pages until about `allowance` work is done, and returns the work.
    pub(super) fn build(&mut self, graph: &Graph, allowance: u64) -> u64 {
        let mut work = 0;
        while work < allowance
            && let Some(slot) = self.unbuilt.pop_first()
        {
            self.mend(graph, &[(slot, IRect { min: IVec2::ONE, max: IVec2::splat(SIDE) })]);
            work += PAGE_WORK;
        }
        self.knows_map |= self.is_built();
        work
    }

    /// Catches up with `changes`, which are sorted. It may be called on a table that is partly built.
    pub(super) fn repair(&mut self, graph: &Graph, changes: &[Change]) {
        let (margin, mut areas) = (IVec3::new(1, 1, 0), Vec::new());
        for page in changes.chunk_by(|a, b| slot_of(a.first) == slot_of(b.first)) {
            let rows = page.iter().filter_map(|change| change.bounds(change.all()));
            let Bounds { min, max } = rows.fold(Bounds::EMPTY, Bounds::union);
            areas.extend(graph.pages.within(Bounds { min: min - margin, max: max + margin }));
        }
        let size = |(_, area): &(u32, IRect)| (area.size() + 1).element_product();
        if areas.iter().map(size).sum::<i32>() <= LARGEST_REPAIR {
            self.mend(graph, &areas);
        } else {
            self.unbuilt.extend(areas.iter().map(|area| area.0));
        }
    }

    pub(super) fn forget(&mut self, slot: u32) {
        self.roughness -= self.page(slot).iter().map(|entry| entry.roughness()).sum::<USizeVec2>();
        self.entries.forget(slot);
        self.unbuilt.remove(&slot);
    }

    #[inline(always)]
    pub(crate) fn page(&self, slot: u32) -> &[Entry; PAGE] {
        self.entries.page(slot).unwrap_or(&BLANK)
    }

    #[inline(always)]
    pub(crate) fn entry(&self, node: u32) -> Entry {
        self.page(slot_of(node))[index_of(node)]
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, node: u32) {
        prefetch_index(self.page(slot_of(node)), index_of(node));
    }

    /// Where the run from `node`, which has `entry`, in the straight direction `dir` stops, and after
    /// how many steps. That is on a jump point or after `most` steps, unless a wall comes first.
    #[inline(always)]
    pub(crate) fn run(
        &self,
        pages: &Pages,
        (node, entry): (u32, Entry),
        dir: usize,
        most: Option<u32>,
    ) -> Option<(u32, u32)> {
        match entry.0[dir / 2 % 4] {
            run if most.is_some() || run == STOPS | LONGEST => {
                self.follow(pages, node, dir, most.unwrap_or(u32::MAX))
            }
            ..STOPS => None,
            run => Some((pages.stride(node, dir, (run - STOPS).into()), (run - STOPS).into())),
        }
    }

    #[inline(never)]
    fn follow(&self, pages: &Pages, mut node: u32, dir: usize, most: u32) -> Option<(u32, u32)> {
        // A run of `LONGEST` steps may end just there, so the next entry is read one step short of that.
        const STRIDE: u32 = LONGEST as u32 - 1;
        let mut steps = 0;
        loop {
            let run = self.entry(node).0[dir / 2 % 4];
            let more = u32::from(run & !STOPS).min(most - steps);
            if more <= STRIDE {
                let stops = run >= STOPS || steps + more == most;
                return stops.then(|| (pages.stride(node, dir, more), steps + more));
            }
            (node, steps) = (pages.stride(node, dir, STRIDE), steps + STRIDE);
        }
    }

    /// Works out the entries of some areas of pages again, and the runs that lead into them.
    fn mend(&mut self, graph: &Graph, areas: &[(u32, IRect)]) {
        for &(slot, area) in areas {
            self.classify(graph, slot, area);
        }
        for &(slot, area) in areas {
            self.mend_runs::<0>(&graph.pages, slot, area);
            self.mend_runs::<2>(&graph.pages, slot, area);
            self.mend_runs::<4>(&graph.pages, slot, area);
            self.mend_runs::<6>(&graph.pages, slot, area);
        }
    }

    fn classify(&mut self, graph: &Graph, slot: u32, IRect { min, max }: IRect) {
        let (page, entries) = (graph.page(slot), self.entries.page_mut(slot));
        let is_even = graph.uniform_cost().is_some();
        for y in min.y..=max.y {
            for node in (min.x..=max.x).map(|x| Pages::node_at(slot, IVec2::new(x, y))) {
                let (index, cost) = (index_of(node), page.cost[index_of(node)]);
                let differs = |other: u8| other != cost && other != 0;
                let is_irregular = cost != 0
                    && ((!is_even && around(&page.cost, index).into_iter().any(differs))
                        || graph.links.touch(node)
                        || (page.barred.as_deref())
                            .is_some_and(|it| it[index] != 0 || around(it, index) != [0; 8]));
                let entry = &mut entries[index];
                self.roughness -= entry.roughness();
                (entry.0[4], entry.0[5]) = (page.moves[index], is_irregular.into());
                self.roughness += entry.roughness();
            }
        }
    }

    /// Goes back along each line of `area` in direction `DIR`, and on for as long as runs change.
    fn mend_runs<const DIR: usize>(&mut self, pages: &Pages, slot: u32, area: IRect) {
        let (along, across) = (DIR / 2 % 2, STEPS[2 - DIR % 4]);
        let front = IVec2::select(STEPS[DIR].cmpgt(IVec2::ZERO), area.max, area.min);
        for line in 0..=area.size()[1 - along] {
            let mut node = Pages::node_at(slot, front + across * line);
            let (mut next, mut left) = (self.entry(pages.step(node, DIR)), area.size()[along]);
            'line: while self.entries.page(slot_of(node)).is_some() {
                let entries = self.entries.page_mut(slot_of(node));
                while !Pages::is_in_apron(node) {
                    let entry = &mut entries[index_of(node)];
                    let run = entry.run_to(next, DIR);
                    if left < 0 && entry.0[DIR / 2] == run {
                        break 'line;
                    }
                    (next, left) = (*entry, left - 1);
                    (entry.0[DIR / 2], next.0[DIR / 2]) = (run, run);
                    node = node.wrapping_add_signed(-OFFSETS[DIR]);
                }
                node = pages.own(node);
            }
        }
    }
}
