//! Links between nodes, looked up from either end.

use std::sync::OnceLock;

use bevy::platform::collections::HashMap;
use smallvec::SmallVec;

use super::pages::Pages;
use crate::geometry::Bounds;

/// The far ends of a node's links, each with its integer length.
type Endpoints = SmallVec<[(u32, u32); 1]>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Links {
    outgoing: HashMap<u32, Endpoints>,
    incoming: HashMap<u32, Endpoints>,
    /// One bit for each node that has a link, which spares the others a hash lookup.
    marked: Vec<u64>,
    /// How many links have none coming back.
    one_way: usize,
    count: usize,
    /// Worked out on demand after a change.
    spread: OnceLock<Spread>,
}

/// What all links have in common.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spread {
    /// The positions where they start, and where they end.
    pub ends: [Bounds; 2],
    pub shortest: u32,
}

impl Links {
    pub(crate) fn is_empty(&self) -> bool {
        self.outgoing.is_empty()
    }

    pub(crate) fn len(&self) -> usize {
        self.count
    }

    pub(crate) fn spread(&self, pages: &Pages) -> Spread {
        let none = Spread { ends: [Bounds::EMPTY; 2], shortest: u32::MAX };
        *self.spread.get_or_init(|| {
            self.iter().fold(none, |Spread { ends, shortest }, (from, to, length)| Spread {
                ends: [(ends[0], from), (ends[1], to)]
                    .map(|(ends, node)| ends.union(Bounds::around([pages.pos(node).point()]))),
                shortest: shortest.min(length),
            })
        })
    }

    pub(crate) fn has_one_way(&self) -> bool {
        self.one_way > 0
    }

    #[inline]
    pub(crate) fn touch(&self, node: u32) -> bool {
        self.marked.get(node as usize / 64).is_some_and(|word| word >> (node % 64) & 1 == 1)
    }

    /// [`touch`](Self::touch) for the 32 nodes of the row that begins with `first`, a bit for each.
    #[inline]
    pub(crate) fn touch_row(&self, first: u32) -> u32 {
        self.marked.get(first as usize / 64).map_or(0, |word| (word >> (first % 64)) as u32)
    }

    #[inline]
    pub(crate) fn leaving(&self, node: u32) -> &[(u32, u32)] {
        if self.touch(node) { Self::ends(&self.outgoing, node) } else { &[] }
    }

    #[inline]
    pub(crate) fn entering(&self, node: u32) -> &[(u32, u32)] {
        if self.touch(node) { Self::ends(&self.incoming, node) } else { &[] }
    }

    #[cold]
    fn ends(side: &HashMap<u32, Endpoints>, node: u32) -> &[(u32, u32)] {
        side.get(&node).map_or(&[], |ends| ends)
    }

    pub(crate) fn length(&self, from: u32, to: u32) -> Option<u32> {
        self.leaving(from).iter().find(|end| end.0 == to).map(|end| end.1)
    }

    /// Every link as its start, its end and its length.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (u32, u32, u32)> {
        let all = self.outgoing.iter();
        all.flat_map(|(&from, ends)| ends.iter().map(move |&(to, length)| (from, to, length)))
    }

    /// Makes, changes or removes the link from `from` to `to`.
    pub(crate) fn set(&mut self, from: u32, to: u32, length: Option<u32>) {
        let unpaired = |links: &Self| {
            usize::from(links.length(from, to).is_some() != links.length(to, from).is_some())
        };
        self.spread.take();
        self.count += usize::from(length.is_some());
        self.count -= usize::from(self.length(from, to).is_some());
        self.one_way -= unpaired(self);
        for (side, near, far) in [(&mut self.outgoing, from, to), (&mut self.incoming, to, from)] {
            let ends = side.entry(near).or_default();
            ends.retain(|end| end.0 != far);
            ends.extend(length.map(|length| (far, length)));
            ends.sort_unstable();
            if ends.is_empty() {
                side.remove(&near);
            }
            let word = near as usize / 64;
            self.marked.resize(self.marked.len().max(word + 1), 0);
        }
        for node in [from, to] {
            let is_linked = self.outgoing.contains_key(&node) || self.incoming.contains_key(&node);
            let word = &mut self.marked[node as usize / 64];
            *word = *word & !(1 << (node % 64)) | u64::from(is_linked) << (node % 64);
        }
        self.one_way += unpaired(self);
    }
}
