//! Connected regions, kept per page so that an edit never floods the map.

use std::sync::{
    OnceLock,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use super::sets::Sets;
use crate::{
    geometry::{Lattice, Moves, STEPS, bits, directions},
    map::{Graph, OFFSETS, PAGE, Pages, ROW, SIDE, index_of, slot_of},
    search::blocks::Block,
};

/// A page is labelled with its west and south aprons, which it so shares with the pages there.
const LABELLED: usize = SIDE as usize + 1;
/// West and the three directions to the south: the neighbours that a scan has already seen.
const BEHIND: u8 = 0b1111_0000;
/// The regions of up to this many pages are found sooner than a search can fail.
const FEW_PAGES: usize = 16;
/// The work that labelling one page counts as.
const PAGE_WORK: u64 = 150;

/// The connected parts of one page.
#[derive(Clone, Debug)]
struct Parts {
    count: u32,
    /// The part of each open node. It is left out if there is only one.
    by_node: Option<Box<[u16; PAGE]>>,
}

impl Parts {
    #[inline]
    fn of(&self, index: usize) -> u32 {
        self.by_node.as_ref().map_or(0, |parts| parts[index].into())
    }
}

/// A node that two pages share: its part in the one, and the slot and its part in the other.
type Seam = (u32, u32, u32);

#[derive(Clone, Debug, Default)]
struct Page {
    parts: OnceLock<Parts>,
    seams: OnceLock<Vec<Seam>>,
}

/// The region of every part of every page.
#[derive(Clone, Debug)]
struct Joined {
    first_part: Vec<u32>,
    region: Vec<u32>,
}

/// Which nodes are joined by moves in either direction. Nodes of different regions cannot reach
/// each other; nodes of one region can, unless the graph is directed.
///
/// All of it is worked out on demand.
#[derive(Debug)]
pub(crate) struct Regions {
    by_slot: Vec<Page>,
    joined: OnceLock<Joined>,
    /// Whether the whole map has been labelled once, so that asking is quick from now on.
    is_known: AtomicBool,
    /// How many slots `build` has been through.
    built: usize,
}

impl Clone for Regions {
    fn clone(&self) -> Self {
        let (by_slot, joined) = (self.by_slot.clone(), self.joined.clone());
        Self { by_slot, joined, is_known: self.is_known().into(), built: self.built }
    }
}

impl Regions {
    pub(super) fn new(graph: &Graph) -> Self {
        Self {
            by_slot: vec![Page::default(); graph.pages.slot_count()],
            joined: OnceLock::new(),
            is_known: (graph.pages.len() <= FEW_PAGES).into(),
            built: 0,
        }
    }

    #[inline]
    pub(crate) fn is_known(&self) -> bool {
        self.is_known.load(Relaxed)
    }

    /// Lets every search ask from now on. Workers must not call it, or their work would depend on
    /// threads.
    pub(crate) fn make_known(&self) {
        if !self.is_known() {
            self.is_known.store(true, Relaxed);
        }
    }

    /// Labels pages until they are known or about `allowance` work is done, and returns the work.
    pub(super) fn build(&mut self, graph: &Graph, allowance: u64) -> u64 {
        let mut work = 0;
        while !self.is_known() && work < allowance {
            self.seams(graph, self.built as u32);
            (self.built, work) = (self.built + 1, work + PAGE_WORK);
            *self.is_known.get_mut() = self.built == self.by_slot.len();
        }
        work
    }

    /// Catches up with changes to the moves in `blocks`, which are sorted.
    pub(super) fn repair(&mut self, graph: &Graph, blocks: &[Block]) {
        if self.by_slot.len() != graph.pages.slot_count() {
            self.by_slot.resize(graph.pages.slot_count(), Page::default());
            self.forget();
        }
        let slots = || blocks.chunk_by(|a, b| a.slot() == b.slot()).map(|page| page[0].slot());
        let counts: Vec<_> = slots()
            .map(|slot| self.by_slot[slot as usize].parts.take().map(|parts| parts.count))
            .collect();
        // Seams point west and south, so those that name a page start in it, or east or north of it.
        let ahead = |slot| [slot, graph.pages.beside(slot, 0), graph.pages.beside(slot, 2)];
        let seams: Vec<_> = slots()
            .flat_map(ahead)
            .filter_map(|slot| Some((slot, self.by_slot[slot as usize].seams.take()?)))
            .collect();
        // The parts that a link joins may have been renumbered, or one of its ends blocked.
        let has_link = |block: Block| block.linked(graph).next().is_some();
        let is_same = self.joined.get().is_some()
            && counts.len() <= FEW_PAGES
            && !slots().flat_map(Block::of_page).any(has_link)
            && slots().map(|slot| Some(self.parts(graph, slot).count)).eq(counts)
            && seams.iter().all(|(slot, old)| self.seams(graph, *slot) == old);
        if !is_same {
            self.forget();
        }
    }

    /// Notes that the parts may be joined in another way.
    pub(super) fn forget(&mut self) {
        self.joined.take();
    }

    pub(super) fn forget_page(&mut self, slot: u32) {
        self.by_slot[slot as usize] = Page::default();
        self.forget();
    }

    /// The region of the open node `node`.
    #[inline]
    pub(crate) fn of(&self, graph: &Graph, node: u32) -> u32 {
        let joined = self.joined(graph);
        joined.region[self.part_index(&joined.first_part, graph, node) as usize]
    }

    /// The slot of each page that may hold some of `region`.
    pub(crate) fn pages_of(&self, graph: &Graph, region: u32) -> impl Iterator<Item = u32> {
        let joined = self.joined(graph);
        (0..).zip(joined.first_part.windows(2)).filter_map(move |(slot, parts)| {
            joined.region[parts[0] as usize..parts[1] as usize].contains(&region).then_some(slot)
        })
    }

    /// The nodes of `region` in one page.
    pub(crate) fn nodes_in(
        &self,
        graph: &Graph,
        slot: u32,
        region: u32,
    ) -> impl Iterator<Item = u32> {
        Pages::nodes_of(slot)
            .filter(move |&node| graph.is_open(node) && self.of(graph, node) == region)
    }

    #[inline]
    fn part_index(&self, first_part: &[u32], graph: &Graph, node: u32) -> u32 {
        first_part[slot_of(node) as usize] + self.parts(graph, slot_of(node)).of(index_of(node))
    }

    #[inline]
    fn parts(&self, graph: &Graph, slot: u32) -> &Parts {
        self.by_slot[slot as usize].parts.get_or_init(|| label(graph, slot))
    }

    fn seams(&self, graph: &Graph, slot: u32) -> &Vec<Seam> {
        self.by_slot[slot as usize].seams.get_or_init(|| {
            let (costs, own, mut seams) =
                (&graph.page(slot).cost, self.parts(graph, slot), Vec::new());
            for (dir, stride) in [(4, ROW), (6, 1)] {
                let other = graph.pages.beside(slot, dir);
                let (others, across) = (self.parts(graph, other), (-OFFSETS[dir] * SIDE) as usize);
                for index in (0..LABELLED).map(|at| at * stride).filter(|&index| costs[index] != 0)
                {
                    let seam = (own.of(index), other, others.of(index + across));
                    seams.extend((seams.last() != Some(&seam)).then_some(seam));
                }
            }
            seams.sort_unstable();
            seams.dedup();
            seams
        })
    }

    #[inline]
    fn joined(&self, graph: &Graph) -> &Joined {
        self.joined.get_or_init(|| {
            let (slots, mut first_part, mut total) = (0..self.by_slot.len() as u32, vec![0], 0);
            first_part.extend(slots.clone().map(|slot| {
                total += self.parts(graph, slot).count;
                total
            }));
            let mut sets = Sets((0..total).collect());
            for (slot, &first) in slots.zip(&first_part) {
                for &(part, other, its_part) in self.seams(graph, slot) {
                    sets.join(first + part, first_part[other as usize] + its_part);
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

/// Numbers the connected parts of one page, in the order that a scan meets them. It works on whole
/// runs of a row, with one bit for each column.
fn label(graph: &Graph, slot: u32) -> Parts {
    const INSIDE: u32 = (1 << LABELLED) - 1;
    // Most diagonals are left out, because two straight moves join the same cells.
    let needed = match graph.lattice {
        Lattice::Square(Moves::EightThroughCorners) => BEHIND,
        lattice => lattice.edges() & BEHIND,
    };
    let page = graph.page(slot);
    let (costs, moves) = (page.cost.as_chunks::<ROW>().0, page.moves.as_chunks::<ROW>().0);
    let (mut sets, mut runs) = (Sets(Vec::with_capacity(128)), [Runs::default(); LABELLED]);
    for y in 0..LABELLED {
        let (mut ties, open) = (moves[y], costs[y].map(|cost| u8::from(cost != 0)));
        // A ledge ties two nodes even if it leads only forward.
        for dir in directions(if graph.ledges > 0 { needed } else { 0 }) {
            for (x, ties) in ties.iter_mut().enumerate() {
                let row = moves.get(y.wrapping_add_signed(STEPS[dir].y as isize));
                let back =
                    row.and_then(|row| row.get(x.wrapping_add_signed(STEPS[dir].x as isize)));
                *ties |= back.map_or(0, |back| (back >> (dir ^ 4) & 1) << dir);
            }
        }
        let west = columns(&ties, 4) & INSIDE;
        let own =
            Runs { starts: columns(&open, 0) & INSIDE & !west, west, first: sets.0.len() as u32 };
        sets.0.extend(own.first..own.first + own.starts.count_ones());
        runs[y] = own;
        let Some(below) = y.checked_sub(1).map(|y| runs[y]) else { continue };
        for dir in directions(needed & 0b1110_0000) {
            let across = |bits: u32| (u64::from(bits) << 1 >> (dir - 5)) as u32;
            let mut joins = columns(&ties, dir) & INSIDE & across(INSIDE);
            // One tie between two runs is enough.
            joins &= !(joins << 1 & west & across(below.west));
            for column in bits(joins.into()).map(|column| column as u32) {
                sets.join(own.at(column), below.at(column + dir as u32 - 6));
            }
        }
    }
    let (numbers, count) = sets.numbered();
    let by_node = (count > 1).then(|| {
        let mut parts = Box::new([0; PAGE]);
        for (row, Runs { mut starts, first, .. }) in parts.chunks_mut(ROW).zip(runs) {
            for &number in &numbers[first as usize..][..starts.count_ones() as usize] {
                let column = starts.trailing_zeros() as usize;
                starts &= starts - 1;
                row[column..starts.trailing_zeros() as usize].fill(number as u16);
            }
        }
        parts
    });
    Parts { count, by_node }
}

/// The runs of joined nodes in one row of a page.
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
fn columns(row: &[u8; ROW], bit: usize) -> u32 {
    let gather = |bytes: &[u8; 8]| {
        let bits = u64::from_le_bytes(*bytes) >> bit & 0x0101_0101_0101_0101;
        (bits.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u32
    };
    row.as_chunks().0.iter().rev().fold(0, |all, bytes| all << 8 | gather(bytes))
}
