//! The queue for spreading costs over a whole map.

use core::cmp::Reverse;
use std::collections::BinaryHeap;

/// Costs that agree but for this many low bits share a band.
const BAND: u32 = 6;
/// Enough bands for the dearest step.
const RING: u64 = 512;

/// Queues nodes by bands of cost. A band is narrower than the cheapest step, so no node can lower
/// another of its own band, and a band can be worked through in any order with no sorting at all.
#[derive(Clone, Debug)]
pub(crate) struct Wave {
    /// The band being worked through. The ring holds it and those just above it.
    band: u64,
    ring: Box<[Vec<u32>; RING as usize]>,
    /// The buffers of bands that are done. Using them again keeps the ring small and in the cache.
    spare: Vec<Vec<u32>>,
    far: BinaryHeap<(Reverse<u64>, u32)>,
    /// No band of the ring above this one holds a node.
    highest: u64,
}

impl Default for Wave {
    fn default() -> Self {
        Self {
            band: 0,
            ring: Box::new([const { Vec::new() }; RING as usize]),
            spare: Vec::new(),
            far: BinaryHeap::new(),
            highest: 0,
        }
    }
}

impl Wave {
    #[inline]
    pub(crate) fn push(&mut self, cost: u64, node: u32) {
        if (cost >> BAND).wrapping_sub(self.band) < RING {
            self.push_some(cost, [node; 4], 1);
        } else {
            self.far.push((Reverse(cost >> BAND), node));
        }
    }

    /// Queues the first `count` of `nodes`, which are one step beyond the band being worked
    /// through. It takes no branch on `count`.
    #[inline(always)]
    pub(crate) fn push_some(&mut self, cost: u64, nodes: [u32; 4], count: usize) {
        let band = &mut self.ring[((cost >> BAND) % RING) as usize];
        if band.capacity() == 0 {
            *band = self.spare.pop().unwrap_or_default();
        }
        let length = band.len() + count;
        band.extend_from_slice(&nodes);
        band.truncate(length);
        self.highest = self.highest.max(cost >> BAND);
    }

    /// The lowest cost that any queued node can have, or `None` if there is none.
    pub(crate) fn horizon(&mut self) -> Option<u64> {
        let near =
            (self.band..=self.highest).find(|band| !self.ring[(band % RING) as usize].is_empty());
        let lowest = near.into_iter().chain(self.far.peek().map(|far| far.0.0)).min()?;
        if lowest < self.band {
            // An edit has queued something behind the wave, so the ring must start further back.
            for band in self.band..=self.highest {
                self.far.extend(
                    self.ring[(band % RING) as usize].drain(..).map(|node| (Reverse(band), node)),
                );
            }
            self.highest = lowest;
        }
        for done in self.band..lowest.min(self.highest + 1) {
            let buffer = core::mem::take(&mut self.ring[(done % RING) as usize]);
            self.spare.extend((buffer.capacity() > 0).then_some(buffer));
        }
        (self.band, self.highest) = (lowest, self.highest.max(lowest));
        while let Some(&(_, node)) = self.far.peek().filter(|far| far.0.0 == lowest) {
            self.far.pop();
            self.ring[(lowest % RING) as usize].push(node);
        }
        Some(lowest << BAND)
    }

    /// A node of the band at the [`horizon`](Self::horizon). It may have moved to a lower one.
    #[inline(always)]
    pub(crate) fn pop(&mut self) -> Option<u32> {
        self.ring[(self.band % RING) as usize].pop()
    }

    /// Whether `cost` lies in the band at the horizon.
    #[inline(always)]
    pub(crate) fn is_current(&self, cost: u64) -> bool {
        cost >> BAND == self.band
    }
}
