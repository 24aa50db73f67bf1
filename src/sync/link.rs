//! Entities that link two cells.

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use crate::{
    disabling::Toggled,
    grid::{NavCell, NavGrid, Stamp},
};

/// Links two cells for as long as it exists: a teleporter, a stair, a ladder.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilenav::prelude::*;
/// fn build_stairs(mut commands: Commands) {
///     let foot = NavCell::new(4, 4);
///     commands.spawn(NavLink::two_way(foot, foot.on_floor(1)).length(3));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[component(immutable)]
#[reflect(Component)]
#[type_path = "bevy_tilenav"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NavLink {
    from: NavCell,
    to: NavCell,
    length: u16,
    two_way: bool,
}

impl NavLink {
    /// A link from one cell to the other, one step long.
    pub fn one_way(from: impl Into<NavCell>, to: impl Into<NavCell>) -> Self {
        Self { from: from.into(), to: to.into(), length: 1, two_way: false }
    }

    /// A link in both directions, one step long.
    pub fn two_way(a: impl Into<NavCell>, b: impl Into<NavCell>) -> Self {
        Self { two_way: true, ..Self::one_way(a, b) }
    }

    /// Makes crossing cost what a step of `cells` cells onto the far end would. At least 1.
    #[must_use]
    pub fn length(self, cells: u16) -> Self {
        Self { length: cells, ..self }
    }
}

#[derive(Resource, Default)]
pub(super) struct Linked {
    /// The link that each entity has put on the grid.
    links: EntityHashMap<NavLink>,
    /// The entities whose link may have come, gone or changed since the last sync.
    touched: Vec<Entity>,
    grid: Stamp,
}

pub(super) fn note<E: EntityEvent>(event: On<E, NavLink>, mut linked: ResMut<Linked>) {
    linked.touched.push(event.event_target());
}

pub(super) fn note_toggled(
    toggled: On<Toggled>,
    links: Query<Entity, With<NavLink>>,
    mut linked: ResMut<Linked>,
) {
    linked.touched.extend(links.iter_many(toggled.all()));
}

pub(super) fn sync_links(
    mut linked: ResMut<Linked>,
    mut grid: ResMut<NavGrid>,
    links: Query<(Entity, &NavLink)>,
) {
    if core::mem::replace(&mut linked.grid, grid.identity) != grid.identity {
        // A copy of a grid carries the links of entities that may have gone since.
        for (from, to) in grid.board.links.keys().copied().collect::<Vec<_>>() {
            grid.change_link(from, to, |link| link.entities.clear());
        }
        linked.links.clear();
        linked.touched = links.iter().map(|(entity, _)| entity).collect();
    }
    let mut changes = Vec::new();
    for entity in core::mem::take(&mut linked.touched) {
        changes.extend(linked.links.remove(&entity).map(|old| (old, false)));
        let Ok((_, &link)) = links.get(entity) else { continue };
        if link.length == 0 {
            warn!("NavLink {entity} has length 0, and counts as 1: give it a length of at least 1");
        }
        linked.links.insert(entity, link);
        changes.push((link, true));
    }
    // New ones go first, so that a link that is only inserted again is never missing.
    changes.sort_by_key(|&(_, comes)| !comes);
    for (NavLink { from, to, length, two_way }, comes) in changes {
        let length = length.max(1);
        for (from, to) in [(from, to)].into_iter().chain(two_way.then_some((to, from))) {
            grid.change_link(from, to, |link| {
                if comes {
                    link.entities.push(length);
                } else if let Some(place) = link.entities.iter().position(|&own| own == length) {
                    link.entities.swap_remove(place);
                }
            });
        }
    }
}
