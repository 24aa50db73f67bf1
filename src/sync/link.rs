//! Entities that link two cells.

use std::collections::BTreeMap;

use bevy::prelude::*;

use crate::grid::{NavCell, NavGrid, Stamp};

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

/// What calls for the links to be read again.
#[derive(Resource, Default)]
pub(super) struct Applied {
    removed: bool,
    grid: Stamp,
}

pub(super) fn note_change(_: On<Remove, NavLink>, mut applied: ResMut<Applied>) {
    applied.removed = true;
}

pub(super) fn sync_links(
    mut applied: ResMut<Applied>,
    mut grid: ResMut<NavGrid>,
    links: Query<(Entity, Ref<NavLink>)>,
) {
    let replaced = core::mem::replace(&mut applied.grid, grid.identity) != grid.identity;
    if !(core::mem::take(&mut applied.removed)
        || replaced
        || links.iter().any(|(_, link)| link.is_changed()))
    {
        return;
    }
    let mut lengths = BTreeMap::new();
    for (entity, link) in &links {
        if link.length == 0 && link.is_changed() {
            warn!("NavLink {entity} has length 0, and counts as 1: give it a length of at least 1");
        }
        for ends in [Some((link.from, link.to)), link.two_way.then_some((link.to, link.from))]
            .into_iter()
            .flatten()
        {
            let shortest = lengths.entry(ends).or_insert(u16::MAX);
            *shortest = link.length.clamp(1, *shortest);
        }
    }
    let old = core::mem::replace(&mut grid.board.entity_links, lengths.keys().copied().collect());
    for (from, to) in old.into_iter().filter(|ends| !lengths.contains_key(ends)) {
        grid.remove_link(from, to);
    }
    for (&(from, to), &length) in &lengths {
        grid.change_link(from, to, Some(length));
    }
}
