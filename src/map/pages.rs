//! Which squares of the lattice are in memory, and the number of each position in them.
//!
//! A *page* holds 30 by 30 positions in an array of 32 by 32. The ring around them, its *apron*,
//! stands for the nearest positions of the pages beside it, so all that one step needs is in one
//! array. Each page has a *slot*, and a position's *node* is its slot and its index in that array.
//! Slot 0 is all wall, and stands for every page that does not exist.

use bevy::{
    math::{IRect, IVec2, IVec3},
    platform::collections::HashMap,
};

use crate::geometry::{Bounds, LatticePos, STEPS};

/// The positions along one side of a page.
pub(crate) const SIDE: i32 = 30;
/// The length of a row of a page's array, and of the whole array.
pub(crate) const ROW: usize = 32;
pub(crate) const PAGE: usize = ROW * ROW;
/// What a step in each direction adds to an index.
pub(crate) const OFFSETS: [i32; 8] = [1, 33, 32, 31, -1, -33, -32, -31];
/// How many pages ahead a page knows in each straight direction, itself included.
const AHEAD: usize = 6;
/// No page has this key.
const NO_SHORTCUT: (IVec3, u32) = (IVec3::MAX, 0);

#[inline(always)]
pub(crate) fn slot_of(node: u32) -> u32 {
    node / PAGE as u32
}

#[inline(always)]
pub(crate) fn index_of(node: u32) -> usize {
    node as usize % PAGE
}

/// The column and the row of a node in its page's array.
#[inline(always)]
pub(crate) fn spot_of(node: u32) -> IVec2 {
    IVec2::new((index_of(node) % ROW) as i32, (index_of(node) / ROW) as i32)
}

/// The values of the eight neighbours of an index that is not in the apron, by direction.
#[inline(always)]
pub(crate) fn around<T: Copy>(values: &[T; PAGE], index: usize) -> [T; 8] {
    let near = &values[index - ROW - 1..][..2 * ROW + 3];
    let (below, level, above) = (&near[..3], &near[ROW..][..3], &near[2 * ROW..]);
    [level[2], above[2], above[1], above[0], level[0], below[0], below[1], below[2]]
}

#[derive(Clone, Debug, Default)]
struct Page {
    /// The slots of the pages that follow it in each straight direction, and of those around it by row.
    ahead: [[u32; AHEAD]; 4],
    around: [[u32; 3]; 3],
}

#[derive(Clone, Debug)]
pub(crate) struct Pages {
    by_slot: Vec<Page>,
    /// The position of each page's index 0, which is in the apron.
    corners: Vec<LatticePos>,
    slots: HashMap<IVec3, u32>,
    /// The key and the slot of most pages, under a number that is quicker to work out than a hash.
    shortcuts: Vec<(IVec3, u32)>,
    stride: u32,
    free: Vec<u32>,
    /// How many pages have been removed. While this stays the same, so does the position of a node.
    pub removals: u64,
}

impl Default for Pages {
    fn default() -> Self {
        Self {
            by_slot: vec![Page::default()],
            corners: vec![LatticePos::default()],
            slots: HashMap::new(),
            shortcuts: vec![NO_SHORTCUT],
            stride: 1,
            free: Vec::new(),
            removals: 0,
        }
    }
}

impl Pages {
    /// The column, the row and the floor of the page that `pos` belongs to.
    #[inline(always)]
    pub(crate) fn key(pos: LatticePos) -> IVec3 {
        // This makes every coordinate positive, and those divide fastest.
        const LIFT: i32 = 1 << 25;
        let page = |at: i32| (at.wrapping_add(LIFT * SIDE) as u32 / SIDE as u32) as i32 - LIFT;
        IVec3::new(page(pos.at.x), page(pos.at.y), pos.floor)
    }

    /// The position of index 0 in the page with `key`.
    #[inline(always)]
    pub(crate) fn corner_of(key: IVec3) -> LatticePos {
        LatticePos { at: key.truncate() * SIDE - 1, floor: key.z }
    }

    /// One more than the highest slot.
    pub(crate) fn slot_count(&self) -> usize {
        self.by_slot.len()
    }

    pub(crate) fn len(&self) -> usize {
        self.slots.len()
    }

    pub(crate) fn exists(&self, slot: u32) -> bool {
        slot != 0 && self.ahead(slot, 0, 0) == slot
    }

    /// The slot of each page, in order.
    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = u32> + Clone {
        (1..self.slot_count() as u32).filter(|&slot| self.exists(slot))
    }

    #[inline(always)]
    pub(crate) fn corner(&self, slot: u32) -> LatticePos {
        self.corners[slot as usize]
    }

    #[inline(always)]
    fn shortcut(&self, key: IVec3) -> usize {
        let [x, y, floor] = key.as_uvec3().to_array();
        let mixed = y.wrapping_mul(self.stride).wrapping_add(floor.wrapping_mul(0x9E37_79B9));
        mixed.wrapping_add(x) as usize & (self.shortcuts.len() - 1)
    }

    #[inline(always)]
    pub(crate) fn slot(&self, key: IVec3) -> Option<u32> {
        let (known, slot) = self.shortcuts[self.shortcut(key)];
        if known == key { Some(slot) } else { self.look_up(key) }
    }

    #[inline(never)]
    fn look_up(&self, key: IVec3) -> Option<u32> {
        self.slots.get(&key).copied()
    }

    #[inline(always)]
    pub(crate) fn node(&self, pos: LatticePos) -> Option<u32> {
        let key = Self::key(pos);
        Some(Self::node_at(self.slot(key)?, pos.at - Self::corner_of(key).at))
    }

    /// The node at a column and a row of a page's array.
    #[inline(always)]
    pub(crate) fn node_at(slot: u32, spot: IVec2) -> u32 {
        slot * PAGE as u32 + (spot.y * ROW as i32 + spot.x) as u32
    }

    /// The nodes of a page, without its apron.
    pub(crate) fn nodes_of(slot: u32) -> impl Iterator<Item = u32> {
        (1..=SIDE).flat_map(move |y| (1..=SIDE).map(move |x| Self::node_at(slot, IVec2::new(x, y))))
    }

    #[inline(always)]
    pub(crate) fn pos(&self, node: u32) -> LatticePos {
        self.corner(slot_of(node)).offset(spot_of(node))
    }

    /// The slot of the page that is `count` pages on in the straight direction `dir`.
    #[inline(always)]
    fn ahead(&self, slot: u32, dir: usize, count: usize) -> u32 {
        self.by_slot[slot as usize].ahead[dir / 2 % 4][count]
    }

    /// The slot of the next page in the straight direction `dir`.
    #[inline(always)]
    pub(crate) fn beside(&self, slot: u32, dir: usize) -> u32 {
        self.ahead(slot, dir, 1)
    }

    #[inline(always)]
    pub(crate) fn is_in_apron(node: u32) -> bool {
        // Columns and rows 31 and 0 become 0 and 1.
        (node + 1) & 0x1E == 0 || (node + ROW as u32) & 0x3C0 == 0
    }

    /// The node that `node` stands for, which is itself unless it is in an apron.
    #[inline(always)]
    pub(crate) fn own(&self, node: u32) -> u32 {
        if Self::is_in_apron(node) { self.cross(node) } else { node }
    }

    #[inline(always)]
    fn cross(&self, node: u32) -> u32 {
        // For each column or row: 0 in the low apron, 2 in the high one, and 1 between them.
        let third = |at: i32| ((at + SIDE - 1) / SIDE) as usize;
        let (x, y) = (third(spot_of(node).x), third(spot_of(node).y));
        let back = (x as i32 - 1) * SIDE + (y as i32 - 1) * SIDE * ROW as i32;
        let slot = self.by_slot[slot_of(node) as usize].around[y][x];
        slot * PAGE as u32 + (index_of(node) as i32 - back) as u32
    }

    #[inline(always)]
    pub(crate) fn step(&self, node: u32, dir: usize) -> u32 {
        self.own(node.wrapping_add_signed(OFFSETS[dir % 8]))
    }

    /// The node `count` steps from `node` in the straight direction `dir`, for a count up to 150.
    #[inline(always)]
    pub(crate) fn stride(&self, node: u32, dir: usize, count: u32) -> u32 {
        // Flipping the bits of a column or a row counts it from the other side.
        let (shift, flip) = (5 * (dir as u32 / 2 % 2), 31 * (dir as u32 / 4 % 2));
        let pages = ((node >> shift & 31 ^ flip) - 1 + count) as u8 / SIDE as u8;
        let left = count.wrapping_sub(u32::from(pages) * SIDE as u32);
        let first = self.ahead(slot_of(node), dir, pages.into()) * PAGE as u32;
        first + (index_of(node) as u32).wrapping_add(left.wrapping_mul(OFFSETS[dir % 8] as u32))
    }

    /// The nodes that exist up to `reach` away from `pos` along both axes.
    pub(crate) fn square(&self, pos: LatticePos, reach: i32) -> impl Iterator<Item = u32> {
        (-reach..=reach)
            .flat_map(move |y| (-reach..=reach).map(move |x| IVec2::new(x, y)))
            .filter_map(move |by| self.node(pos.offset(by)))
    }

    /// Each page that holds some of `bounds`, with the columns and rows that those are in it.
    #[inline]
    pub(crate) fn within(&self, bounds: Bounds) -> impl Iterator<Item = (u32, IRect)> {
        let [min, max] = [bounds.min, bounds.max].map(|end| Self::key(LatticePos::of(end)));
        Bounds { min, max }.points().filter_map(move |key| {
            let corner = Self::corner_of(key).at;
            let min = (bounds.min.truncate() - corner).max(IVec2::ONE);
            let max = (bounds.max.truncate() - corner).min(IVec2::splat(SIDE));
            Some((self.slot(key)?, IRect { min, max }))
        })
    }

    /// The positions of a page.
    pub(crate) fn bounds(&self, slot: u32) -> Bounds {
        Bounds::around([1, SIDE].map(|by| self.corner(slot).offset(IVec2::splat(by)).point()))
    }

    /// Gives a slot to a page that has none.
    pub(super) fn add(&mut self, key: IVec3) -> u32 {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.by_slot.push(Page::default());
            self.corners.push(LatticePos::default());
            self.by_slot.len() as u32 - 1
        });
        self.corners[slot as usize] = Self::corner_of(key);
        self.slots.insert(key, slot);
        self.introduce(key, slot, slot);
        if self.shortcuts.len() < 2 * self.slots.len() {
            self.shortcuts = vec![NO_SHORTCUT; (4 * self.slots.len()).next_power_of_two()];
            self.stride = self.shortcuts.len().isqrt() as u32 | 1;
            for slot in self.iter().collect::<Vec<_>>() {
                self.add_shortcut(slot);
            }
        }
        self.add_shortcut(slot);
        slot
    }

    fn add_shortcut(&mut self, slot: u32) {
        let key = self.key_of(slot);
        let shortcut = self.shortcut(key);
        self.shortcuts[shortcut] = (key, slot);
    }

    pub(crate) fn key_of(&self, slot: u32) -> IVec3 {
        Self::key(self.corner(slot).offset(IVec2::ONE))
    }

    pub(super) fn remove(&mut self, slot: u32) {
        let key = self.key_of(slot);
        self.introduce(key, slot, 0);
        self.slots.remove(&key);
        let shortcut = self.shortcut(key);
        self.shortcuts[shortcut] = NO_SHORTCUT;
        self.by_slot[slot as usize] = Page::default();
        self.free.push(slot);
        self.removals += 1;
    }

    /// Tells the page in `slot` of those around it, and tells those that it is `known_as`.
    fn introduce(&mut self, key: IVec3, slot: u32, known_as: u32) {
        for (dir, step) in STEPS.into_iter().enumerate() {
            for count in if dir % 2 == 0 { 0..AHEAD } else { 1..2 } {
                let Some(other) = self.look_up(key + (step * count as i32).extend(0)) else {
                    continue;
                };
                for (from, dir, to) in [(slot, dir, other), (other, dir ^ 4, known_as)] {
                    let page = &mut self.by_slot[from as usize];
                    if dir % 2 == 0 {
                        page.ahead[dir / 2][count] = to;
                    }
                    if count <= 1 {
                        let at = STEPS[dir] * count as i32 + 1;
                        page.around[at.y as usize][at.x as usize] = to;
                    }
                }
            }
        }
    }
}
