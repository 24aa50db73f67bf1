//! The plugin's settings.

use bevy::prelude::*;

/// The plugin's settings. They may change at any time.
#[derive(Resource, Clone, Debug, PartialEq, Reflect)]
#[reflect(Resource, Default)]
#[type_path = "bevy_tilenav::plugin"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NavSettings {
    /// The search work that one frame may do in all spaces, where 1 is about one expansion of plain A*.
    /// It is work and not time, so the same inputs give the same paths on the same ticks on any machine.
    pub budget: u64,
    /// How many searches may run side by side, from 1 to 256. Like the budget it affects on which
    /// tick a request is answered; the number of threads does not.
    pub workers: usize,
    /// The world point whose cell is (0, 0) in the default space. Without it, that is the first tile
    /// of the tilemap nearest to the world's origin when the map first appears.
    pub origin: Option<Vec2>,
}

impl Default for NavSettings {
    fn default() -> Self {
        Self { budget: 43_000, workers: 4, origin: None }
    }
}
