//! Links between nodes, looked up from either end.

use std::sync::OnceLock;

use bevy::{math::IRect, platform::collections::HashMap};
use smallvec::SmallVec;

use super::shape::Shape;

/// The far ends of a node's links, each with its integer length.
type Endpoints = SmallVec<[(u32, u32); 1]>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Links {
    outgoing: HashMap<u32, Endpoints>,
    incoming: HashMap<u32, Endpoints>,
    /// One bit for each node that has had a link, which spares the others a hash lookup.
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
    /// The array positions where they start, and where they end.
    pub ends: [IRect; 2],
    pub shortest: u32,
}

impl Links {
    pub(crate) fn is_empty(&self) -> bool {
        self.outgoing.is_empty()
    }

    pub(crate) fn len(&self) -> usize {
        self.count
    }

    pub(crate) fn spread(&self, shape: &Shape) -> Spread {
        let none = Spread { ends: [IRect::EMPTY; 2], shortest: u32::MAX };
        *self.spread.get_or_init(|| {
            self.iter().fold(none, |Spread { ends, shortest }, (from, to, length)| Spread {
                ends: [
                    ends[0].union_point(shape.array_pos(from)),
                    ends[1].union_point(shape.array_pos(to)),
                ],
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
            self.marked[word] |= 1 << (near % 64);
        }
        self.one_way += unpaired(self);
    }
}
