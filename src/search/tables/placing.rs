//! Where landmarks go.

use super::regions::Regions;
use crate::map::{Graph, PAGE, Pages};

/// How many nodes are looked at to place a landmark.
const SAMPLES: usize = 2048;

/// Open nodes spread evenly over the regions that are big enough to deserve landmarks.
#[derive(Clone, Debug)]
pub(super) struct Candidates(Vec<u32>);

impl Candidates {
    /// `snap` moves a node to one nearby where the landmarks have a value.
    pub(super) fn new(graph: &Graph, regions: &Regions, snap: impl Fn(u32) -> u32) -> Self {
        let mut sampled: Vec<(u32, u32)> = (0..(graph.pages.slot_count() * PAGE) as u32)
            .step_by((graph.open_count() / SAMPLES) | 1)
            .filter(|&node| !Pages::is_in_apron(node))
            .map(snap)
            .filter(|&node| graph.is_open(node))
            .map(|node| (regions.of(graph, node), node))
            .collect();
        sampled.sort_unstable();
        sampled.dedup();
        let groups = || sampled.chunk_by(|a, b| a.0 == b.0);
        let largest = groups().map(<[_]>::len).max().unwrap_or(0);
        let big = groups().filter(|group| group.len() * 4 >= largest);
        Self(big.flatten().map(|&(_, node)| node).collect())
    }

    /// The work that choosing one counts as.
    pub(super) fn work(&self) -> u64 {
        self.0.len() as u64
    }

    /// The one that the landmarks so far repel least, given its `distances` to them. That drives
    /// landmarks to the rim and into dead ends, behind the ends of most trips, where they say most.
    pub(super) fn choose<D: Iterator<Item = f32>>(
        &self,
        graph: &Graph,
        distances: impl Fn(u32) -> D,
    ) -> Option<u32> {
        let repulsion =
            |&node: &u32| distances(node).map(|far| far.sqrt().recip()).sum::<f32>().to_bits();
        self.0.iter().copied().filter(|&node| graph.is_open(node)).min_by_key(repulsion)
    }
}
