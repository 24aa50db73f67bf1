//! Entities that link two cells.

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use crate::{
    geometry::NavCell,
    spaces::{GridsMut, Positions, SpaceId, Toggled},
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

    /// The cell where it begins, and the cell where it ends.
    pub fn ends(self) -> (NavCell, NavCell) {
        (self.from, self.to)
    }

    /// What [`length`](Self::length) has set.
    pub fn get_length(self) -> u16 {
        self.length
    }

    /// Whether it leads back too.
    pub fn is_two_way(self) -> bool {
        self.two_way
    }
}

#[derive(Resource)]
pub(super) struct Linked {
    /// The link that each entity has put on the grid of a space.
    links: EntityHashMap<(SpaceId, NavLink)>,
    /// The entities whose link may have come, gone or changed since the last sync.
    touched: Vec<Entity>,
    /// Whether some grid is new or gone.
    is_outdated: bool,
}

impl Default for Linked {
    /// Some links may be older than the plugin.
    fn default() -> Self {
        Self { links: default(), touched: Vec::new(), is_outdated: true }
    }
}

impl Linked {
    /// Forgets the links of a space whose grid is new or gone.
    pub(super) fn start_over(&mut self, space: SpaceId) {
        self.links.retain(|_, link| link.0 != space);
        self.is_outdated = true;
    }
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
    (mut grids, positions): (GridsMut, Positions),
    links: Query<(Entity, &NavLink)>,
) {
    let linked = &mut *linked;
    if core::mem::take(&mut linked.is_outdated) || grids.ids().len() > 1 {
        let is_placed = |entity| {
            linked.links.get(&entity).is_some_and(|link| link.0 == positions.level(entity).space)
        };
        linked.touched.extend(links.iter().map(|link| link.0).filter(|&entity| !is_placed(entity)));
    }
    let mut changes = Vec::new();
    for entity in core::mem::take(&mut linked.touched) {
        changes.extend(linked.links.remove(&entity).map(|old| (old, false)));
        let Ok((_, &link)) = links.get(entity) else { continue };
        if link.length == 0 {
            warn!("NavLink {entity} has length 0, and counts as 1: give it a length of at least 1");
        }
        let link = (positions.level(entity).space, link);
        linked.links.insert(entity, link);
        changes.push((link, true));
    }
    // New ones go first, so that a link that is only inserted again is never missing.
    changes.sort_by_key(|&(_, comes)| !comes);
    for ((space, NavLink { from, to, length, two_way }), comes) in changes {
        let Some(mut grid) = grids.get(space) else { continue };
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
