//! The component that makes an entity hold its cells.

use bevy::prelude::*;

use super::body::Body;

/// Makes an entity hold its cells, so that no two solids overlap or pass through each other.
///
/// Solid agents go from cell centre to cell centre. They queue, walk round or push aside those
/// that are idle, and back out of dead ends. A group sent to one cell settles around it, and
/// chasers surround their target. One that has been stuck for five seconds reports
/// [`PathError::Crowded`](crate::PathError::Crowded), and keeps trying.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilenav::prelude::*;
/// fn spawn(mut commands: Commands) {
///     let player = commands.spawn(NavSolid::FIXED).id();
///     commands.spawn((NavAgent::new(60.0), NavSolid::default(), PathRequest::to(player)));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[require(Transform, Body)]
#[reflect(Component, Default)]
#[type_path = "bevy_tilenav"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NavSolid {
    fixed: bool,
}

impl NavSolid {
    /// A solid that is never pushed, such as the player. It need not be an agent.
    pub const FIXED: Self = Self { fixed: true };

    /// Whether it is never pushed.
    pub const fn is_fixed(self) -> bool {
        self.fixed
    }
}
