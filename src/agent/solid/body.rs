//! What the plugin remembers of a solid.

use core::hash::BuildHasher;

use bevy::{platform::hash::FixedState, prelude::*};
use smallvec::SmallVec;

use crate::{
    agent::traffic::Verdict,
    grid::{Graph, Site},
    plan::Order,
};

/// What a solid that stands on a cell's centre asks of the traffic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wish {
    Step(Site),
    /// A way back to where it had arrived.
    Home,
    /// A free cell nearer to the goal that its group has filled.
    Gather,
}

#[derive(Component, Debug, Default)]
#[expect(clippy::struct_excessive_bools, reason = "independent facts")]
pub(crate) struct Body {
    pub at: Option<Site>,
    /// Where it has leave to go.
    pub to: Option<Site>,
    /// The steps that bring it to the cell that it was placed on, the next one last.
    pub entry: Vec<Site>,
    pub(super) held: SmallVec<[Site; 4]>,
    pub(super) size: u8,
    pub fixed: bool,
    pub wish: Option<Wish>,
    /// Steps to take before it heeds its path again, the next one last.
    pub errand: Vec<Site>,
    /// The lowest goes first. Older orders rank lower.
    pub rank: i64,
    /// Whether its errand is to get out of another's way, which beats every order.
    pub yields: bool,
    /// The order that it is on.
    ticket: Option<u64>,
    /// The same for all that have, or last had, the same goal.
    pub group: u64,
    /// Whether its last order ended in an arrival.
    pub arrived: bool,
    pub gathers: bool,
    /// Whether it can get no nearer to its group's goal.
    pub settled: bool,
    pub home: Option<Site>,
    /// How often it has been pushed from its home.
    pub displaced: u8,
    /// The blocked step for which it lately found no way round.
    pub tried: Option<Site>,
    /// The seconds for which it has been refused, and those for which it must let another by.
    pub stuck: f32,
    pub rest: f32,
    /// The round in which it was last dealt with, and how.
    pub verdict: (u64, Verdict),
}

impl Body {
    /// Whether it has nowhere to go.
    pub(crate) fn is_idle(&self) -> bool {
        self.ticket.is_none()
            && self.to.is_none()
            && self.errand.is_empty()
            && self.home.is_none_or(|home| Some(home) == self.at)
    }

    /// Takes note of its order, and makes a wish if it has business off its path.
    pub(crate) fn consider(&mut self, order: Option<&Order>, graph: &Graph) -> bool {
        let ticket = order.map(|order| order.first_ticket);
        let group = order.map_or(self.group, |order| FixedState::default().hash_one(&order.aim));
        if core::mem::replace(&mut self.ticket, ticket) != ticket
            || core::mem::replace(&mut self.group, group) != group
        {
            (self.gathers, self.settled, self.group) = (false, false, group);
            if let Some(ticket) = ticket {
                (self.home, self.displaced, self.arrived, self.tried) = (None, 0, false, None);
                self.rank = if self.yields { self.rank } else { ticket as i64 };
            }
            if !self.yields {
                self.errand.clear();
            }
        }
        self.errand.pop_if(|step| Some(*step) == self.at);
        if self.at.zip(self.errand.last()).is_some_and(|(at, &step)| !graph.allows(at, step)) {
            self.errand.clear();
        }
        if self.errand.is_empty() && core::mem::take(&mut self.yields) {
            self.rank = ticket.map_or(i64::MAX, |ticket| ticket as i64);
        }
        self.wish = match self.errand.last() {
            Some(&step) => Some(Wish::Step(step)),
            None if self.gathers && !self.settled => Some(Wish::Gather),
            None => self.home.filter(|&home| Some(home) != self.at).map(|_| Wish::Home),
        };
        self.wish.is_some()
    }

    pub(crate) fn arrive(&mut self, home: Option<Site>) {
        (self.ticket, self.home, self.rank) = (None, home, i64::MAX);
        (self.gathers, self.settled, self.stuck, self.arrived) = (false, false, 0.0, true);
    }
}
