//! Lets a follower match the pace of its target, so that it does not stop and start on every cell.

use super::steering::Walker;
use crate::orders::{OrderKind, Trip};

/// A target whose cell changes less often than this, in seconds, is simply walked up to.
const SLOWEST: f32 = 1.5;
/// A follower takes this many times as long for its way as its target took for the last cell.
const PATIENCE: f32 = 1.5;
/// In steps of its path.
const CLOSE_BEHIND: u32 = 4;

impl Walker<'_, '_, '_> {
    /// The speed that keeps it moving until its target moves on again, if it is keeping up with one.
    pub(super) fn pace_limit(&mut self) -> Option<f32> {
        let order = self.mover.order().filter(|order| order.kind == OrderKind::Chase)?;
        let has_caught_up = order.state().trip() == Some(Trip::KeepingUp);
        let (path, pace) =
            (self.mover.path.as_ref()?, self.mover.journey.pace.get_or_insert_default());
        let is_held_up = self.mover.body.as_ref().is_some_and(|body| body.stuck > 0.0);
        pace.was_held_up = (pace.was_held_up || is_held_up) && path.step_count() <= CLOSE_BEHIND;
        let is_keeping_up = has_caught_up || pace.was_held_up;
        if core::mem::replace(&mut pace.end, path.last().pos) != path.last().pos {
            let since = pace
                .moved_at
                .replace(self.clock.now)
                .map(|then| self.clock.now.saturating_sub(then));
            let since = since.map(|time| time.as_secs_f32()).filter(|&seconds| seconds <= SLOWEST);
            // On a slant the target crosses a row and a column at uneven times.
            let interval = since.map(|seconds| seconds.max(pace.interval));
            let points =
                path.points(self.grid).skip(path.passed().max(1).min(path.turns.len() - 1));
            let (way, _) =
                points.fold((0.0, self.point), |(way, from), to| (way + from.distance(to), to));
            pace.limit =
                interval.filter(|_| is_keeping_up).map(|seconds| way / (PATIENCE * seconds));
            pace.interval = since.unwrap_or(0.0);
        }
        pace.limit.filter(|&limit| is_keeping_up && limit > 0.0)
    }
}
