//! What the plugin remembers of a request.

use bevy::prelude::*;

use super::Queue;
use crate::{
    grid::{Bounds, Graph, Site, Stamp},
    search::{Aim, DStarLite, NavPath},
    sync::Motion,
};

/// Why an order needs a search, the least pressing first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reason {
    /// It was answered, and an equal request has been inserted.
    Repeated,
    /// Something got cheaper, so there may be a better answer.
    Hopeful,
    /// The target has moved.
    Moved,
    /// It has no path, or its path is blocked or misstates its cost.
    #[default]
    Needed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Stage {
    #[default]
    Answered,
    /// In the queue that is served as budget allows.
    Deferred,
    Queued,
    /// Its search goes on in the next frame.
    Suspended,
}

#[derive(Component, Debug, Default)]
#[expect(clippy::struct_excessive_bools, reason = "independent facts")]
pub(crate) struct Order {
    /// Matches the queue entry or the search that may answer it.
    pub ticket: u64,
    /// The ticket that it had when its request was inserted.
    pub first_ticket: u64,
    pub stage: Stage,
    pub reason: Reason,
    /// Whether it is kept true after its answer.
    pub standing: bool,
    /// Whether its ends are looked up on every frame.
    pub follows: bool,
    /// Whether a goal is an entity that may move, so that arriving does not end the order.
    pub chases: bool,
    /// Whether the game chose the path, so that a shorter one is no reason to leave it.
    pub handed: bool,
    /// Whether it arrived without reaching its aim.
    pub fell_short: bool,
    /// Whether that was because other solids hold the way.
    pub crowded_out: bool,
    /// The last tick on which an equal request was inserted.
    pub repeated: Option<u64>,
    /// Whether `PathFound` has fired.
    pub announced: bool,
    /// The tick before which it is not searched again merely in hope.
    pub rest_until: u64,
    /// The ends of its last search, and the moment up to which the answer has been checked.
    pub start: Site,
    pub aim: Aim,
    pub stamp: Stamp,
    /// The floor of goals that are world points, fixed once an agent has a path.
    pub floor: Option<i32>,
    /// Where the floors were when its request was inserted. Its world points move with them.
    pub motion: Motion,
    /// The cost of the path that its last search found.
    pub cost: u64,
    /// Boxes that between them hold its path.
    pub bounds: [Bounds; 4],
    pub kept: Option<Box<DStarLite>>,
}

impl Order {
    /// Notes that its agent has stopped on `at`. If the order is to go on, it then `follows`.
    pub(crate) fn arrive(&mut self, graph: &Graph, at: Site, path: &NavPath, queue: &mut Queue) {
        (self.start, self.follows) = (at, self.chases || queue.is_repeating(self));
        queue.followers |= self.follows;
        let is_early = at != path.last().site;
        self.fell_short = self.aim.reached(graph, at).is_none() && (path.partial || is_early);
        self.crowded_out = self.fell_short && is_early;
    }

    /// Whether its path may be blocked somewhere ahead.
    pub(crate) fn is_in_doubt(&self) -> bool {
        self.stage != Stage::Answered && self.reason == Reason::Needed
    }

    /// Whether a search is due that may well give another path.
    pub(crate) fn is_outdated(&self) -> bool {
        self.stage != Stage::Answered && self.reason >= Reason::Moved
    }

    pub(crate) fn is_suspended(&self) -> bool {
        self.stage == Stage::Suspended
    }
}
