//! Where a profile map has changed, in a form that is quick to hold against many paths.

use std::collections::BTreeMap;

use bevy::prelude::*;

use super::order::SearchInputs;
use crate::{
    geometry::{Bounds, LatticePos, Layout},
    grid::NavGrid,
    map::{Graph, Version},
    search::{Bound, NavPath, ProfileMap},
    spaces::{Grids, SpaceId},
};

/// Edits are gathered into at most this many boxes.
const MOST_BOXES: usize = 24;
/// Landmarks are asked about this many nodes at most.
const MOST_MARKED: usize = 32;
/// An edit that makes more nodes cheaper than this is not looked at node by node.
const MOST_NODES: u32 = 1024;

/// The version of each profile map at the last look.
#[derive(Clone, Default)]
pub(crate) struct Seen(BTreeMap<SpaceId, Vec<Version>>);

/// What has changed in one space.
pub(crate) struct SpaceEdits<'a> {
    pub grid: &'a NavGrid,
    pub maps: Vec<(&'a ProfileMap, Edits)>,
    /// Whether some profile map was made anew, so that anything may have changed.
    pub is_overhauled: bool,
}

impl Seen {
    /// The edits since the last look, in each space that has any, or else in `all` spaces.
    pub(crate) fn look<'a>(
        &self,
        grids: &'a Grids,
        all: bool,
    ) -> BTreeMap<SpaceId, SpaceEdits<'a>> {
        let spaces = grids.iter().filter_map(|(space, grid)| {
            let seen = self.0.get(&space).map_or(&[][..], |seen| seen);
            if !all && versions(grid).eq(seen.iter().copied()) {
                return None;
            }
            let since =
                |map| Some((map, seen.iter().find_map(|&version| Edits::since(map, version))?));
            let maps: Vec<_> = grid.maps.iter().filter_map(since).collect();
            Some((space, SpaceEdits { grid, is_overhauled: maps.len() < seen.len().max(1), maps }))
        });
        spaces.collect()
    }

    /// Ends a look that found edits.
    pub(crate) fn catch_up(&mut self, grids: &Grids) {
        self.0 = grids.iter().map(|(space, grid)| (space, versions(grid).collect())).collect();
    }
}

fn versions(grid: &NavGrid) -> impl Iterator<Item = Version> {
    grid.maps.iter().map(|map| map.journal.now())
}

pub(crate) struct Edits {
    /// Where a path may no longer hold.
    invalidated: Vec<Bounds>,
    /// Where some way became possible or cheaper.
    cheaper: Vec<Bounds>,
    /// The same, leaving out the cells that no move enters or leaves.
    shortcuts: Vec<Bounds>,
    /// The nodes of those with the landmarks' bound toward each, if there are few.
    marked: Option<Vec<(u32, Bound)>>,
}

impl Edits {
    pub(super) fn since(map: &ProfileMap, version: Version) -> Option<Self> {
        let changes = map.journal.since(version)?;
        let (graph, cheaper) = (&map.graph, changes.clone().filter(|change| change.cheaper != 0));
        let count: u32 = cheaper.clone().map(|change| change.cheaper.count_ones()).sum();
        let nodes = (count <= MOST_NODES).then(|| {
            let places = cheaper.clone().flat_map(|change| change.positions(change.cheaper));
            let open = places.filter_map(|pos| graph.open_node(pos));
            let mut nodes: Vec<u32> = open.filter(|&node| !graph.is_isolated(node)).collect();
            nodes.sort_unstable();
            nodes.dedup();
            nodes
        });
        let few = nodes.as_ref().filter(|nodes| nodes.len() <= MOST_MARKED);
        let marked = map.landmarks.as_ref().zip(few).map(|(marks, nodes)| {
            nodes.iter().map(|&node| (node, marks.toward(graph, [node].into_iter()))).collect()
        });
        let cheaper = boxes(cheaper.filter_map(|change| change.bounds(change.cheaper)));
        let around = |node: u32| Bounds::around([graph.pages.pos(node).point()]);
        Some(Self {
            invalidated: boxes(changes.filter_map(|change| change.bounds(change.invalidated))),
            shortcuts: nodes
                .map_or_else(|| cheaper.clone(), |it| boxes(it.into_iter().map(around))),
            cheaper,
            marked,
        })
    }

    pub(super) fn anywhere(map: &ProfileMap) -> Self {
        let shortcuts = vec![map.graph.bounds];
        Self { invalidated: vec![Bounds::ALL], cheaper: vec![Bounds::ALL], shortcuts, marked: None }
    }

    /// Whether a way through the edits could be better than what is left of `path`.
    pub(super) fn may_shorten(
        &self,
        map: &ProfileMap,
        path: &NavPath,
        inputs: &SearchInputs,
    ) -> bool {
        let graph = &map.graph;
        let goal = inputs.spec.only_cell().filter(|_| graph.size == 1);
        let is_near = |from: LatticePos, cost: u64| {
            let length = |edit| {
                distance(graph, edit, from) + goal.map_or(0, |goal| distance(graph, edit, goal))
            };
            !graph.links.is_empty() || self.shortcuts.iter().any(|edit| length(edit) < cost)
        };
        let is_marked = |from: LatticePos, cost: u64| {
            let (landmarks, marked) = map.landmarks.as_ref().zip(self.marked.as_ref())?;
            let (from, goal) = graph.open_node(from).zip(graph.open_node(goal?))?;
            let onward = landmarks.toward(graph, [goal].into_iter());
            Some(marked.iter().any(|(node, bound)| {
                landmarks.estimate(graph, bound, from) + landmarks.estimate(graph, &onward, *node)
                    < cost
            }))
        };
        // The start and the cost alone rule out most edits, with no look at the path's turns.
        !self.shortcuts.is_empty()
            && (path.partial
                || is_near(inputs.start, inputs.cost) && {
                    let from = &path.turns[path.passed().saturating_sub(1)];
                    let cost = path.last().cost - from.cost;
                    is_near(from.pos, cost) && is_marked(from.pos, cost) != Some(false)
                })
    }

    /// Whether a body of `size` at `point`, on some floor, may have been built over, or been given
    /// a way out of a wall.
    pub(crate) fn are_under(&self, layout: &Layout, point: Vec2, size: u8) -> bool {
        self.invalidated.iter().chain(&self.cheaper).any(|edit| {
            let at = layout.position(point, edit.min.z, size);
            edit.min.z != edit.max.z
                || at.clamp(edit.min.truncate().as_vec2(), edit.max.truncate().as_vec2()) == at
        })
    }

    pub(super) fn has_cheaper(&self) -> bool {
        !self.cheaper.is_empty()
    }

    /// Whether they may have blocked or repriced a way inside `bounds`.
    pub(super) fn touch(&self, bounds: Bounds) -> bool {
        self.invalidated.iter().any(|edit| !edit.intersection(bounds).is_empty())
    }
}

/// A few boxes that hold `edits` and their neighbours, each as tight as that allows.
fn boxes(edits: impl Iterator<Item = Bounds>) -> Vec<Bounds> {
    let margin = IVec3::new(1, 1, 0);
    let mut boxes: Vec<Bounds> =
        edits.map(|edit| Bounds { min: edit.min - margin, max: edit.max + margin }).collect();
    for share in 3..30 {
        let block =
            |edit: &Bounds| (edit.min.z >> (share / 8), edit.min.y >> share, edit.min.x >> share);
        boxes.sort_unstable_by_key(block);
        let groups = boxes.chunk_by(|a, b| block(a) == block(b));
        boxes =
            groups.map(|group| group.iter().copied().fold(Bounds::EMPTY, Bounds::union)).collect();
        if boxes.len() <= MOST_BOXES {
            break;
        }
    }
    boxes
}

/// The least that a walk between `pos` and `edit` can cost.
fn distance(graph: &Graph, edit: &Bounds, pos: LatticePos) -> u64 {
    let gap = (edit.min - pos.point()).max(pos.point() - edit.max).max(IVec3::ZERO).truncate();
    // Along a hex lattice's short diagonal, which is the least that any signs could make it.
    graph.lattice.distance(gap * IVec2::new(1, -1)) * u64::from(graph.cheapest)
}
