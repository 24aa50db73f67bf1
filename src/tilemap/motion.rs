//! How far each floor has moved, so that a world point can be carried along with it.

use std::sync::Arc;

use bevy::{math::Affine2, prelude::*};

use crate::geometry::Frame;

/// A floor that has moved. Its *home* space is the world as it was before the first move.
#[derive(Clone, Copy, Debug)]
struct MovedFloor {
    floor: i32,
    frame: Frame,
    world_to_home: Affine2,
    /// Moving leaves this exactly as it is. It changes only when the cells are numbered anew.
    home_to_lattice: Affine2,
}

/// Where the floors were at one moment. It is cheap to copy, and empty while no map has moved.
#[derive(Clone, Debug, Default)]
pub(crate) struct Motion(Option<Arc<Vec<MovedFloor>>>);

pub(crate) static AT_REST: Motion = Motion(None);

impl Motion {
    fn get(&self, floor: i32) -> Option<&MovedFloor> {
        self.0.as_ref()?.iter().find(|moved| moved.floor == floor)
    }

    /// Notes that a floor's cells were numbered as in `before`, and have moved to `after`.
    pub(super) fn note(&mut self, floor: i32, before: Frame, after: Frame) {
        let mut moved = match self.get(floor) {
            Some(moved) if (moved.frame, before) != (after, after) => *moved,
            None if before != after => MovedFloor {
                floor,
                frame: before,
                world_to_home: Affine2::IDENTITY,
                home_to_lattice: before.to_lattice,
            },
            _ => return,
        };
        if moved.frame != before {
            moved.home_to_lattice = before.to_lattice * moved.world_to_home.inverse();
        }
        if before != after {
            moved.world_to_home = moved.home_to_lattice.inverse() * after.to_lattice;
        }
        let floors = Arc::make_mut(self.0.get_or_insert_default());
        floors.retain(|other| other.floor != floor);
        floors.push(MovedFloor { frame: after, ..moved });
    }

    /// The lattice position of what was at a world point `then`. `frame` is the floor's, now.
    pub(crate) fn carry(&self, point: Vec2, then: &Self, floor: i32, frame: &Frame) -> Vec2 {
        // A grid that the game put in place of a moving tilemap does not move.
        let Some(now) = self.get(floor).filter(|now| now.frame == *frame) else {
            return frame.to_lattice.transform_point2(point);
        };
        let home = then.get(floor).map_or(point, |then| then.world_to_home.transform_point2(point));
        now.home_to_lattice.transform_point2(home)
    }
}
