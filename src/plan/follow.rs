//! Notices when the ends of a standing order move.

use bevy::prelude::*;

use super::{NavStatus, Order, Queue, Reason, asker::Orders, ends::Ends, order::Stage};
use crate::{NavGrid, PathError, PathRequest};

/// A chaser plans again at once when its target has strayed by this share of the way that is
/// left. A smaller stray hardly changes its next steps, and waits for spare budget.
const STRAY: f32 = 1.0 / 8.0;
/// An order with many goals looks them up less often: once in a tick for each this many.
const GOALS_PER_TICK: u64 = 8;

pub(super) fn follow_ends(
    mut orders: Orders,
    ends: Ends,
    grid: Res<NavGrid>,
    mut queue: ResMut<Queue>,
    mut commands: Commands,
) {
    if grid.is_empty() || !core::mem::take(&mut queue.followers) {
        return;
    }
    for mut asker in orders.iter_mut().filter(|asker| asker.order.follows) {
        queue.followers = true;
        if *asker.status == NavStatus::Arrived
            && !asker.order.chases
            && !queue.is_repeating(&asker.order)
        {
            commands.entity(asker.entity).try_remove::<(PathRequest, Order)>();
            continue;
        }
        let period = asker.request.goals.len() as u64 / GOALS_PER_TICK + 1;
        let due = queue.is_turn_of(&asker.order, period);
        if !due || matches!(asker.order.stage, Stage::Queued | Stage::Suspended) {
            continue;
        }
        let Ok(view) = grid.view_of(asker.profile()) else { continue };
        let order = &asker.order;
        // A walking agent leaves its start behind, and keeps to its path by itself.
        let walking = asker.agent.is_some() && *asker.status == NavStatus::Ready;
        let found = if walking {
            ends.aim(&grid, view, &asker, order.start.floor).map(|aim| (order.start, aim))
        } else {
            ends.of(&grid, view, &asker)
        };
        let pressing = match found {
            Err(error) if *asker.status == NavStatus::Failed(error) => continue,
            Ok((start, aim)) if start == order.start && aim == order.aim => continue,
            Ok((start, aim))
                if *asker.status == NavStatus::Arrived
                    && !order.fell_short
                    && aim.reached(&view.graph, start).is_some() =>
            {
                (asker.order.start, asker.order.aim) = (start, aim);
                continue;
            }
            Ok((_, aim)) if walking && aim.areas.len() == order.aim.areas.len() => {
                let strays = aim
                    .areas
                    .iter()
                    .zip(&order.aim.areas)
                    .map(|(new, old)| old.gap(&view.graph, new.site));
                let left = asker.path.as_ref().map_or(0.0, |path| path.remaining_cost());
                strays.max().unwrap_or(0).max(1) as f32 >= left * STRAY
            }
            // A search that failed may have been long, so it rests before the next.
            Ok(_) => !matches!(
                *asker.status,
                NavStatus::Failed(PathError::TooCostly | PathError::Unreachable)
            ),
            Err(_) => true,
        };
        if pressing {
            queue.push(asker.entity, &mut asker.order, Reason::Moved);
        } else {
            queue.defer(asker.entity, &mut asker.order, Reason::Moved);
        }
    }
}
