//! Where a view has changed, in a form that is quick to hold against many paths.

use bevy::prelude::*;

use super::Order;
use crate::{
    NavPath,
    grid::{Bounds, Graph, Layout, Site, Stamp},
    tables::{Bound, View},
};

/// Edits are gathered into at most this many boxes.
const MOST_BOXES: usize = 24;
/// Landmarks are asked about this many nodes at most.
const MOST_MARKED: usize = 32;

pub(super) struct Edits {
    /// Where a path may no longer hold.
    spoiled: Vec<Bounds>,
    /// Where some way became possible or cheaper.
    eased: Vec<Bounds>,
    /// The same, leaving out the cells that no move enters or leaves.
    shortcuts: Vec<Bounds>,
    /// The nodes of those with the landmarks' bound toward each, if there are few.
    marked: Option<Vec<(u32, Bound)>>,
}

impl Edits {
    pub(super) fn since(view: &View, stamp: Stamp) -> Option<Self> {
        let changes = view.journal.since(stamp)?;
        let (graph, at) = (&view.graph, |node: u32| view.graph.shape.site(node).point());
        let eased = changes.clone().filter(|change| change.eased).map(|change| change.node);
        let mut nodes: Vec<u32> = eased.clone().filter(|&node| !graph.is_isolated(node)).collect();
        nodes.sort_unstable();
        nodes.dedup();
        let marked = view.landmarks.as_ref().filter(|_| nodes.len() <= MOST_MARKED).map(|marks| {
            nodes.iter().map(|&node| (node, marks.toward(graph, [node].into_iter()))).collect()
        });
        Some(Self {
            spoiled: boxes(changes.filter(|change| change.spoiled).map(|change| at(change.node))),
            eased: boxes(eased.map(at)),
            shortcuts: boxes(nodes.into_iter().map(at)),
            marked,
        })
    }

    pub(super) fn anywhere(view: &View) -> Self {
        let shortcuts = vec![view.graph.shape.bounds];
        Self { spoiled: vec![Bounds::ALL], eased: vec![Bounds::ALL], shortcuts, marked: None }
    }

    /// Whether a way through the edits could be better than what is left of `path`.
    pub(super) fn may_shorten(&self, view: &View, path: &NavPath, order: &Order) -> bool {
        let graph = &view.graph;
        let goal = order.aim.only_cell().filter(|_| graph.size == 1);
        let is_near = |from: Site, cost: u64| {
            let length = |edit| {
                distance(graph, edit, from) + goal.map_or(0, |goal| distance(graph, edit, goal))
            };
            !graph.links.is_empty() || self.shortcuts.iter().any(|edit| length(edit) < cost)
        };
        let is_marked = |from: Site, cost: u64| {
            let (landmarks, marked) = view.landmarks.as_ref().zip(self.marked.as_ref())?;
            let (from, goal) = graph.open_node(from).zip(graph.open_node(goal?))?;
            let onward = landmarks.toward(graph, [goal].into_iter());
            Some(marked.iter().any(|(node, bound)| {
                landmarks.estimate(graph, bound, from) + landmarks.estimate(graph, &onward, *node)
                    < cost
            }))
        };
        // The order alone rules out most edits, with no look at the path's turns.
        !self.shortcuts.is_empty()
            && (path.partial
                || is_near(order.start, order.cost) && {
                    let from = &path.turns[path.passed().saturating_sub(1)];
                    let cost = path.last().cost - from.cost;
                    is_near(from.site, cost) && is_marked(from.site, cost) != Some(false)
                })
    }

    /// Whether a body of `size` at `point`, on some floor, may have been built over, or been given
    /// a way out of a wall.
    pub(super) fn are_under(&self, layout: &Layout, point: Vec2, size: u8) -> bool {
        self.spoiled.iter().chain(&self.eased).any(|edit| {
            let at = layout.position(point, edit.min.z, size);
            edit.min.z != edit.max.z
                || at.clamp(edit.min.truncate().as_vec2(), edit.max.truncate().as_vec2()) == at
        })
    }

    pub(super) fn has_eased(&self) -> bool {
        !self.eased.is_empty()
    }

    /// Whether they may have spoiled a way inside `bounds`.
    pub(super) fn touch(&self, bounds: Bounds) -> bool {
        self.spoiled.iter().any(|edit| !edit.intersection(bounds).is_empty())
    }
}

/// A few boxes that hold `points` and their neighbours, each as tight as that allows.
fn boxes(points: impl Iterator<Item = IVec3>) -> Vec<Bounds> {
    let margin = IVec3::new(1, 1, 0);
    let mut boxes: Vec<Bounds> =
        points.map(|at| Bounds { min: at - margin, max: at + margin }).collect();
    for shift in 3..30 {
        let block =
            |edit: &Bounds| (edit.min.z >> (shift / 8), edit.min.y >> shift, edit.min.x >> shift);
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

/// The least that a walk between `site` and `edit` can cost.
fn distance(graph: &Graph, edit: &Bounds, site: Site) -> u64 {
    let gap = (edit.min - site.point()).max(site.point() - edit.max).max(IVec3::ZERO).truncate();
    // Along a hex lattice's short diagonal, which is the least that any signs could make it.
    graph.lattice.distance(gap * IVec2::new(1, -1)) * u64::from(graph.cheapest)
}
