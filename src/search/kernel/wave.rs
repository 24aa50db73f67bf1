//! The queue for spreading costs over a whole map.

use core::cmp::Reverse;
use std::collections::BinaryHeap;

/// Costs that agree but for this many low bits share a band.
const BAND: u32 = 6;
/// Enough bands for the costliest step.
const RING: u64 = 512;

/// Queues nodes by bands of cost. A band is narrower than the cheapest step, so no node can lower
/// another of its own band, and a band can be worked through in any order with no sorting at all.
#[derive(Clone, Debug)]
pub(crate) struct Wave {
    /// The band that was taken last. The ring holds it and those just above it.
    band: u64,
    ring: Box<[Vec<u32>; RING as usize]>,
    /// The buffers of bands that are done. Using them again keeps the ring small and in the cache.
    spare: Vec<Vec<u32>>,
    far: BinaryHeap<(Reverse<u64>, u32)>,
    /// How many nodes the ring holds.
    near: usize,
}

impl Default for Wave {
    fn default() -> Self {
        Self {
            band: 0,
            ring: Box::new([const { Vec::new() }; RING as usize]),
            spare: Vec::new(),
            far: BinaryHeap::new(),
            near: 0,
        }
    }
}

impl Wave {
    /// Queues each of `nodes` at its `cost`.
    #[inline(always)]
    pub(crate) fn push(&mut self, nodes: &[u32], cost: impl Fn(u32) -> u64) {
        let (ring, first, far) = (&mut *self.ring, self.band, self.far.len());
        for &node in nodes {
            let band = cost(node) >> BAND;
            if band.wrapping_sub(first) < RING {
                let queued = &mut ring[(band % RING) as usize];
                if queued.capacity() == 0 {
                    *queued = self.spare.pop().unwrap_or_default();
                }
                queued.push(node);
            } else {
                self.far.push((Reverse(band), node));
            }
        }
        self.near += nodes.len() - (self.far.len() - far);
    }

    /// Replaces `nodes` by the lowest band, and returns the lowest cost that it can hold, or
    /// `None` if there is none. Some of its nodes may have moved to another band since.
    pub(crate) fn take(&mut self, nodes: &mut Vec<u32>) -> Option<u64> {
        let bands = self.band..self.band + if self.near > 0 { RING } else { 0 };
        let near = bands.clone().find(|band| !self.ring[(band % RING) as usize].is_empty());
        let lowest = near.into_iter().chain(self.far.peek().map(|far| far.0.0)).min()?;
        if lowest < self.band {
            // An edit has queued something behind the wave, so the ring must start further back.
            for band in bands {
                let queued = self.ring[(band % RING) as usize].drain(..);
                self.far.extend(queued.map(|node| (Reverse(band), node)));
            }
            self.near = 0;
        }
        self.band = lowest;
        let queued = core::mem::take(&mut self.ring[(lowest % RING) as usize]);
        self.near -= queued.len();
        let mut done = core::mem::replace(nodes, queued);
        done.clear();
        self.spare
            .extend((done.capacity() > 0 && self.spare.len() < RING as usize).then_some(done));
        while let Some(&(_, node)) = self.far.peek().filter(|far| far.0.0 == lowest) {
            self.far.pop();
            nodes.push(node);
        }
        Some(lowest << BAND)
    }

    /// Whether `cost` lies in the band that was taken last.
    #[inline(always)]
    pub(crate) fn is_current(&self, cost: u64) -> bool {
        cost >> BAND == self.band
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bands_come_out_lowest_first_even_behind_the_wave() {
        let (mut wave, rng) = (Wave::default(), &mut fastrand::Rng::with_seed(2));
        let costs: Vec<u64> = (0..3000).map(|_| rng.u64(..4 * (RING << BAND))).collect();
        let (mut waiting, mut band) = (Vec::new(), Vec::new());
        for nodes in (0..3000).collect::<Vec<u32>>().chunks(3) {
            wave.push(nodes, |node| costs[node as usize]);
            waiting.extend(nodes);
            let floor_of = |node: &u32| costs[*node as usize] >> BAND << BAND;
            let lowest = waiting.iter().map(floor_of).min();
            assert_eq!(wave.take(&mut band), lowest);
            band.sort_unstable();
            assert_eq!(
                band,
                waiting.extract_if(.., |node| Some(floor_of(node)) == lowest).collect::<Vec<_>>()
            );
        }
    }
}
