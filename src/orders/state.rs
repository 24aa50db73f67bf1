//! The life of an order, as a pure function from a state and an event to the next state and its
//! effects. `docs/architecture.md` has it as a table.

use super::status::NavStatus;
use crate::search::PathError;

/// Where an order stands. Once it has an answer it keeps that while it waits for the next search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OrderState {
    /// It has had no answer yet.
    Pending(Search),
    /// It has a path. It is stuck while other solids have held its agent up for too long.
    Ready { trip: Trip, is_stuck: bool, search: Option<Search> },
    /// Its agent has stopped at the end of its way.
    Arrived { ending: Ending, search: Option<Search> },
    /// There is no path.
    Failed { error: PathError, search: Option<Search> },
}

/// A search that an order is waiting for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Search {
    pub reason: Reason,
    pub stage: Stage,
}

/// Why an order needs a search, the least pressing first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reason {
    /// It was answered once, and an equal request has been inserted.
    AskedAgain,
    /// Something got cheaper, so there may be a better answer.
    MaybeShorter,
    /// Its start or its goal has moved.
    EndMoved,
    /// It has no path that is known to be good.
    Needed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    /// It waits for spare budget.
    Deferred,
    /// It waits for its turn.
    Queued,
    /// It has begun, and goes on in the next frame.
    Running,
}

/// What kind of path an order has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trip {
    /// A search found it.
    Found,
    /// The game chose it, so a shorter one is no reason to leave it.
    Handed,
    /// Its agent had caught up with a target, which has moved on a little.
    KeepingUp,
}

/// Where an agent has stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    AtGoal,
    /// As close as the map lets it get.
    Closest,
    /// As close as other solids let it get.
    CrowdedOut,
}

/// All that can happen to an order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OrderEvent {
    /// The game inserted a request that differs from the last.
    Inserted,
    /// The game inserted an equal request on an entity that is answered only once.
    AskedAgain,
    /// The game stopped inserting the request that it had kept inserting.
    RepeatsEnded,
    /// The game inserted a path.
    PathHanded,
    /// Its entity has another profile, or has become an agent.
    UnitChanged,
    /// Its entity was enabled, and any place that it had in the queue is lost.
    Enabled,
    /// An edit has blocked or repriced its path.
    PathBlocked,
    /// An edit may offer a better answer.
    WayOpened,
    EndMoved {
        is_urgent: bool,
    },
    /// Its agent is not on its path, or has lost it.
    Displaced,
    SearchBegan,
    /// The frame's budget ran out during its search.
    SearchPaused,
    /// The search found a path, which is short if it leads only a few steps after a chased target.
    Found {
        is_short: bool,
    },
    /// The search, or a look at its ends, showed that the last answer stands.
    NothingNew,
    NotFound(PathError),
    /// Its agent stopped. A chase or a request that is being repeated stays after that.
    Arrived {
        ending: Ending,
        stays: bool,
    },
    /// Other solids began or ceased to hold its agent up.
    Stuck(bool),
}

/// What the game is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Notice {
    Found,
    Failed(PathError),
}

/// What must be done when an order changes its state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Effects {
    /// It takes a new place in the queue of this stage.
    pub enqueue: Option<Stage>,
    /// Its agent decides on its step again.
    pub resteer: bool,
    pub notice: Option<Notice>,
    pub removal: Option<Removal>,
}

/// What is taken off the order's entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Removal {
    Path,
    /// The request and the order too. The status stays.
    All,
}

impl Default for OrderState {
    /// The state before the first event, in which it has no place in any queue yet.
    fn default() -> Self {
        Self::Pending(Search { reason: Reason::Needed, stage: Stage::Deferred })
    }
}

impl OrderState {
    /// The state after `event`, and what must be done about it.
    #[inline(always)]
    pub(crate) fn after(self, event: OrderEvent) -> (Self, Effects) {
        use OrderEvent as E;
        let resteer = Effects { resteer: true, ..Effects::default() };
        // A search that has begun is for the old question, and one that is queued is not.
        let queued = self.search().filter(|search| search.stage == Stage::Queued);
        let ask = |reason, stage| self.ask(self.search(), reason, stage);
        match event {
            E::Inserted => {
                let (state, effects) = Self::default().ask(queued, Reason::Needed, Stage::Queued);
                (state, Effects { resteer: true, removal: Some(Removal::Path), ..effects })
            }
            E::AskedAgain => ask(Reason::AskedAgain, Stage::Queued),
            E::RepeatsEnded => {
                (self.with_search(None), Effects { removal: Some(Removal::All), ..resteer })
            }
            E::PathHanded => (self.on_trip(Trip::Handed), resteer),
            E::UnitChanged => self.ask(queued, Reason::Needed, Stage::Queued),
            E::Enabled => self.ask(None, Reason::Needed, Stage::Queued),
            E::PathBlocked => {
                let (state, effects) = ask(Reason::Needed, Stage::Queued);
                (state, Effects { resteer: true, ..effects })
            }
            E::WayOpened => ask(Reason::MaybeShorter, Stage::Deferred),
            E::EndMoved { is_urgent: true } => ask(Reason::EndMoved, Stage::Queued),
            E::EndMoved { is_urgent: false } => ask(Reason::EndMoved, Stage::Deferred),
            E::Displaced => ask(Reason::Needed, Stage::Queued),
            E::SearchBegan => (self.at_stage(Stage::Queued), Effects::default()),
            E::SearchPaused => (
                self.at_stage(Stage::Running),
                Effects { resteer: self.path_may_be_blocked(), ..resteer },
            ),
            E::Found { is_short } => {
                let has_moved_on =
                    self.ending().is_some() && self.reason() == Some(Reason::EndMoved);
                let had_caught_up = has_moved_on || self.trip() == Some(Trip::KeepingUp);
                let trip = if had_caught_up && is_short { Trip::KeepingUp } else { Trip::Found };
                let is_news = matches!(self, Self::Pending(_) | Self::Failed { .. })
                    || self.reason() == Some(Reason::AskedAgain);
                (
                    self.on_trip(trip),
                    Effects { notice: is_news.then_some(Notice::Found), ..resteer },
                )
            }
            E::NothingNew => (self.with_search(None), Effects::default()),
            E::NotFound(error) => {
                let notice =
                    (self.status() != NavStatus::Failed(error)).then_some(Notice::Failed(error));
                let effects = Effects { notice, removal: Some(Removal::Path), ..resteer };
                (Self::Failed { error, search: None }, effects)
            }
            E::Arrived { ending, stays } => {
                let removal = Some(if stays { Removal::Path } else { Removal::All });
                (
                    Self::Arrived { ending, search: self.search() },
                    Effects { removal, ..Effects::default() },
                )
            }
            E::Stuck(is_stuck) => {
                let Self::Ready { trip, is_stuck: was_stuck, search } = self else {
                    return (self, Effects::default());
                };
                let notice = (is_stuck && !was_stuck).then_some(Notice::Failed(PathError::Crowded));
                (Self::Ready { trip, is_stuck, search }, Effects { notice, ..Effects::default() })
            }
        }
    }

    /// A new path does not free an agent that is stuck. Only moving does.
    fn on_trip(self, trip: Trip) -> Self {
        Self::Ready { trip, is_stuck: self.is_stuck(), search: None }
    }

    pub(crate) fn is_stuck(self) -> bool {
        matches!(self, Self::Ready { is_stuck: true, .. })
    }

    /// Adds a reason to search to the `standing` one. An order that is waiting keeps its place, so
    /// that redirecting it often cannot starve it.
    fn ask(self, standing: Option<Search>, reason: Reason, stage: Stage) -> (Self, Effects) {
        let search = standing.map_or(Search { reason, stage }, |old| Search {
            reason: old.reason.max(reason),
            stage: old.stage.max(stage),
        });
        let enqueue = standing.is_none_or(|old| old.stage < stage).then_some(stage);
        (self.with_search(Some(search)), Effects { enqueue, ..Effects::default() })
    }

    fn at_stage(self, stage: Stage) -> Self {
        self.with_search(self.search().map(|search| Search { stage, ..search }))
    }

    fn with_search(mut self, new: Option<Search>) -> Self {
        match &mut self {
            Self::Pending(search) => *search = new.unwrap_or(*search),
            Self::Ready { search, .. }
            | Self::Arrived { search, .. }
            | Self::Failed { search, .. } => {
                *search = new;
            }
        }
        self
    }

    pub(crate) fn search(self) -> Option<Search> {
        match self {
            Self::Pending(search) => Some(search),
            Self::Ready { search, .. }
            | Self::Arrived { search, .. }
            | Self::Failed { search, .. } => search,
        }
    }

    pub(crate) fn reason(self) -> Option<Reason> {
        self.search().map(|search| search.reason)
    }

    pub(crate) fn stage(self) -> Option<Stage> {
        self.search().map(|search| search.stage)
    }

    pub(crate) fn trip(self) -> Option<Trip> {
        if let Self::Ready { trip, .. } = self { Some(trip) } else { None }
    }

    pub(crate) fn ending(self) -> Option<Ending> {
        if let Self::Arrived { ending, .. } = self { Some(ending) } else { None }
    }

    /// Whether its path may be blocked somewhere ahead.
    pub(crate) fn path_may_be_blocked(self) -> bool {
        self.reason() == Some(Reason::Needed)
    }

    /// What the game sees of it.
    pub(crate) fn status(self) -> NavStatus {
        match self {
            Self::Pending(_) => NavStatus::Pending,
            Self::Ready { is_stuck: false, .. } => NavStatus::Ready,
            Self::Ready { is_stuck: true, .. } => NavStatus::Failed(PathError::Crowded),
            Self::Arrived { .. } => NavStatus::Arrived,
            Self::Failed { error, .. } => NavStatus::Failed(error),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{OrderEvent as E, *};

    const FOUND: E = E::Found { is_short: false };
    const CAUGHT_UP: E = E::Arrived { ending: Ending::AtGoal, stays: true };

    /// The state after `events`, and the effects of the last.
    fn play(events: &[E]) -> (OrderState, Effects) {
        let first = OrderState::default().after(E::Inserted);
        events.iter().fold(first, |(state, _), &event| state.after(event))
    }

    #[test]
    fn a_waiting_order_keeps_its_place_and_a_running_one_starts_again() {
        assert_eq!(play(&[]).1.enqueue, Some(Stage::Queued));
        for event in [E::Inserted, E::UnitChanged] {
            assert_eq!(play(&[event]).1.enqueue, None);
            assert_eq!(play(&[E::SearchPaused, event]).1.enqueue, Some(Stage::Queued));
        }
        assert_eq!(play(&[E::Enabled]).1.enqueue, Some(Stage::Queued));
    }

    #[test]
    fn a_blocked_path_overtakes_a_wait_for_spare_budget() {
        assert_eq!(play(&[FOUND, E::WayOpened]).1.enqueue, Some(Stage::Deferred));
        let (state, effects) = play(&[FOUND, E::WayOpened, E::PathBlocked]);
        assert_eq!((effects.enqueue, effects.resteer), (Some(Stage::Queued), true));
        assert!(state.after(E::WayOpened).0.path_may_be_blocked());
    }

    #[test]
    fn the_game_is_told_only_what_is_new() {
        let (lost, failed) =
            (E::NotFound(PathError::Unreachable), Notice::Failed(PathError::Unreachable));
        let cases: [(&[E], _); 7] = [
            (&[FOUND], Some(Notice::Found)),
            (&[FOUND, E::PathBlocked, FOUND], None),
            (&[FOUND, E::AskedAgain, FOUND], Some(Notice::Found)),
            (&[FOUND, E::PathBlocked, lost], Some(failed)),
            (&[lost, E::WayOpened, lost], None),
            (&[lost, E::WayOpened, FOUND], Some(Notice::Found)),
            (&[FOUND, E::Stuck(true), E::WayOpened, FOUND, E::Stuck(true)], None),
        ];
        for (events, notice) in cases {
            assert_eq!(play(events).1.notice, notice, "{events:?}");
        }
    }

    #[test]
    fn a_chaser_keeps_up_until_it_falls_behind() {
        let (short, moved) = (E::Found { is_short: true }, E::EndMoved { is_urgent: true });
        assert_eq!(play(&[FOUND, CAUGHT_UP, E::WayOpened, short]).0.trip(), Some(Trip::Found));
        assert_eq!(play(&[short]).0.trip(), Some(Trip::Found));
        assert_eq!(play(&[FOUND, CAUGHT_UP, moved, short, short]).0.trip(), Some(Trip::KeepingUp));
        assert_eq!(
            play(&[FOUND, CAUGHT_UP, moved, short, FOUND, short]).0.trip(),
            Some(Trip::Found)
        );
    }
}
