//! What the plugin remembers of a solid.

use bevy::prelude::*;
use smallvec::SmallVec;

use crate::{geometry::LatticePos, map::Graph, spaces::SpaceId};

/// What a solid that stands on a cell's centre asks of the traffic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MoveIntent {
    Step(LatticePos),
    /// A way back to where it had arrived.
    Home,
    /// A free cell nearer to the goal that its group has filled.
    Gather,
}

/// The answer to a [`MoveIntent`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Verdict {
    /// It cannot move, or is in the chain that is asking.
    #[default]
    Refused,
    /// Its way is clearing.
    Waits,
    Goes,
}

#[derive(Component, Clone, Debug, Default)]
#[component(clone_behavior = Ignore)]
#[expect(clippy::struct_excessive_bools, reason = "independent facts")]
pub(crate) struct Body {
    pub space: SpaceId,
    pub at: Option<LatticePos>,
    /// Where it has permission to go.
    pub to: Option<LatticePos>,
    /// The steps that bring it to the cell that it was placed on, the next one last.
    pub entry: Vec<LatticePos>,
    pub held: SmallVec<[LatticePos; 4]>,
    pub size: u8,
    pub fixed: bool,
    pub intent: Option<MoveIntent>,
    /// Steps to take before it heeds its path again, the next one last.
    pub detour: Vec<LatticePos>,
    /// The lowest goes first. Older orders rank lower.
    pub rank: i64,
    /// Whether its detour is to get out of another's way, which beats every order.
    pub yields: bool,
    /// The order that it is on.
    order_id: Option<u64>,
    /// The same for all that have, or last had, the same goal.
    pub group: u64,
    /// Whether its last order ended in an arrival.
    pub arrived: bool,
    pub gathers: bool,
    /// Whether it can get no nearer to its group's goal.
    pub settled: bool,
    pub home: Option<LatticePos>,
    /// How often it has been pushed from its home.
    pub displaced: u8,
    /// The blocked step for which it lately found no way round.
    pub tried: Option<LatticePos>,
    /// The seconds for which it has been refused, and those for which it must let another by.
    pub stuck: f32,
    pub rest: f32,
    /// The round in which it was last dealt with, and how.
    pub verdict: (u64, Verdict),
}

impl Body {
    /// Whether it has nowhere to go.
    pub(crate) fn is_idle(&self) -> bool {
        self.order_id.is_none()
            && self.to.is_none()
            && self.detour.is_empty()
            && self.home.is_none_or(|home| Some(home) == self.at)
    }

    /// Takes note of the id and the group of its order. Returns whether it has business off its
    /// path, which then is its intent.
    pub(crate) fn consider(&mut self, order: Option<(u64, u64)>, graph: &Graph) -> bool {
        let (order_id, group) =
            (order.map(|order| order.0), order.map_or(self.group, |order| order.1));
        if self.order_id != order_id {
            self.stuck = 0.0;
        }
        if core::mem::replace(&mut self.order_id, order_id) != order_id
            || core::mem::replace(&mut self.group, group) != group
        {
            (self.gathers, self.settled, self.group) = (false, false, group);
            if let Some(order_id) = order_id {
                (self.home, self.displaced, self.arrived, self.tried) = (None, 0, false, None);
                self.rank = if self.yields { self.rank } else { order_id as i64 };
            }
            if !self.yields {
                self.detour.clear();
            }
        }
        self.detour.pop_if(|step| Some(*step) == self.at);
        if self.at.zip(self.detour.last()).is_some_and(|(at, &step)| !graph.allows(at, step)) {
            self.detour.clear();
        }
        if self.detour.is_empty() && core::mem::take(&mut self.yields) {
            self.rank = order_id.map_or(i64::MAX, |order_id| order_id as i64);
        }
        self.intent = match self.detour.last() {
            Some(&step) => Some(MoveIntent::Step(step)),
            None if self.gathers && !self.settled => Some(MoveIntent::Gather),
            None => self.home.filter(|&home| Some(home) != self.at).map(|_| MoveIntent::Home),
        };
        self.intent.is_some()
    }

    pub(crate) fn arrive(&mut self, home: Option<LatticePos>) {
        (self.order_id, self.home, self.rank) = (None, home, i64::MAX);
        (self.gathers, self.settled, self.stuck, self.arrived) = (false, false, 0.0, true);
    }
}
