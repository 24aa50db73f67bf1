//! The open list.

use core::cmp::Reverse;
use std::collections::BinaryHeap;

const RING: usize = 4096;
const NONE: u32 = u32::MAX;

/// A priority queue of nodes: a ring with one bucket for each key just above the last one
/// popped, last in first out within a bucket, and a heap for every other key. So it is exact
/// for any keys, and takes constant time for those that a consistent heuristic gives.
#[derive(Clone, Debug)]
pub(crate) struct Open {
    /// Every key in the ring is at least this and less than this plus `RING`.
    base: u64,
    /// The newest entry of each bucket.
    heads: Box<[u32; RING]>,
    /// Which buckets are not empty.
    filled: [u64; RING / 64],
    /// Which words of `filled` are not zero.
    summary: u64,
    /// A node and the next entry of its bucket, or of the free list.
    entries: Vec<(u32, u32)>,
    free: u32,
    far: BinaryHeap<(Reverse<u64>, u32)>,
}

impl Default for Open {
    fn default() -> Self {
        Self {
            base: 0,
            heads: Box::new([NONE; RING]),
            filled: [0; RING / 64],
            summary: 0,
            entries: Vec::new(),
            free: NONE,
            far: BinaryHeap::new(),
        }
    }
}

impl Open {
    pub(crate) fn clear(&mut self) {
        while self.summary != 0 {
            let word = self.summary.trailing_zeros() as usize;
            let mut bits = core::mem::take(&mut self.filled[word]);
            while bits != 0 {
                self.heads[word * 64 + bits.trailing_zeros() as usize] = NONE;
                bits &= bits - 1;
            }
            self.summary &= self.summary - 1;
        }
        self.entries.clear();
        self.far.clear();
        (self.base, self.free) = (0, NONE);
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, key: u64, node: u32) {
        if key.wrapping_sub(self.base) >= RING as u64 {
            return self.push_far(key, node);
        }
        let bucket = key as usize % RING;
        let entry = (node, self.heads[bucket]);
        self.filled[bucket / 64] |= 1 << (bucket % 64);
        self.summary |= 1 << (bucket / 64);
        if let Some(slot) = self.entries.get_mut(self.free as usize) {
            self.heads[bucket] = self.free;
            self.free = core::mem::replace(slot, entry).1;
        } else {
            self.heads[bucket] = self.entries.len() as u32;
            self.entries.push(entry);
        }
    }

    #[inline(never)]
    fn push_far(&mut self, key: u64, node: u32) {
        self.far.push((Reverse(key), node));
    }

    /// The lowest key and its node.
    #[inline(always)]
    pub(crate) fn pop(&mut self) -> Option<(u64, u32)> {
        if self.summary == 0 {
            let (key, node) = self.pop_far()?;
            self.base = key;
            return Some((key, node));
        }
        let bucket = self.first_bucket();
        let key = self.key_of(bucket);
        if self.far.peek().is_some_and(|far| far.0.0 < key) {
            let (key, node) = self.pop_far()?;
            self.base = self.base.max(key);
            return Some((key, node));
        }
        self.base = key;
        let head = self.heads[bucket];
        let entry = &mut self.entries[head as usize];
        let (node, next) = (entry.0, core::mem::replace(&mut entry.1, self.free));
        self.free = head;
        self.heads[bucket] = next;
        let word = &mut self.filled[bucket / 64];
        *word &= !(u64::from(next == NONE) << (bucket % 64));
        self.summary &= !(u64::from(*word == 0) << (bucket / 64));
        Some((key, node))
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.summary == 0 && self.far.is_empty()
    }

    /// The lowest key.
    #[inline]
    pub(crate) fn peek(&self) -> Option<u64> {
        let near = (self.summary != 0).then(|| self.key_of(self.first_bucket()));
        near.into_iter().chain(self.far.peek().map(|far| far.0.0)).min()
    }

    #[inline(always)]
    fn key_of(&self, bucket: usize) -> u64 {
        self.base + (bucket.wrapping_sub(self.base as usize) % RING) as u64
    }

    #[inline(never)]
    fn pop_far(&mut self) -> Option<(u64, u32)> {
        self.far.pop().map(|(key, node)| (key.0, node))
    }

    /// The first filled bucket at or after that of `base`, round the ring.
    #[inline(always)]
    fn first_bucket(&self) -> usize {
        let start = self.base as usize % RING;
        let ahead = self.filled[start / 64] >> (start % 64);
        if ahead != 0 {
            return (start + ahead.trailing_zeros() as usize) % RING;
        }
        let after = start / 64 + 1;
        let word = (after + self.summary.rotate_right(after as u32).trailing_zeros() as usize) % 64;
        (word * 64 + self.filled[word].trailing_zeros() as usize) % RING
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nodes_come_out_by_key_whether_it_is_near_far_or_behind() {
        let (mut open, rng) = (Open::default(), &mut fastrand::Rng::with_seed(1));
        for _ in 0..20 {
            let (mut waiting, mut last) = (Vec::new(), 0_u64);
            for node in 0..2000 {
                let spread = rng.choice([1, 90, RING as u64, 1 << 20]).unwrap();
                let key =
                    (last + rng.u64(..=spread)).saturating_sub(rng.choice([0, 0, 0, 500]).unwrap());
                open.push(key, node);
                waiting.push((key, node));
                for _ in 0..rng.u8(..3) {
                    let lowest = waiting.iter().map(|entry| entry.0).min();
                    assert_eq!(open.peek(), lowest);
                    let popped = open.pop();
                    assert_eq!(popped.map(|entry| entry.0), lowest);
                    if let Some(entry) = popped {
                        waiting.swap_remove(waiting.iter().position(|&it| it == entry).unwrap());
                        last = entry.0;
                    }
                }
            }
            open.clear();
            assert_eq!(open.pop(), None);
        }
    }

    #[test]
    fn of_equal_keys_the_newest_comes_first() {
        let mut open = Open::default();
        (1..=3).for_each(|node| open.push(7, node));
        assert_eq!([(); 3].map(|()| open.pop().unwrap().1), [3, 2, 1]);
    }
}
