//! Notices each grid that is new: one that the game put in place of another, or that of a new space.

use std::collections::BTreeMap;

use bevy::prelude::*;

use super::{cache::TilemapCache, link::Linked, obstacle::Obstacles};
use crate::{
    geometry::Moves,
    grid::NavGrid,
    spaces::{GridsMut, SpaceId},
};

#[derive(Resource)]
pub(super) struct KnownGrids {
    /// The moves that the plugin gives to each grid of the default space.
    pub moves: Option<Moves>,
    pub identities: BTreeMap<SpaceId, u64>,
}

pub(super) fn adopt_new_grids(
    (mut known, mut grids): (ResMut<KnownGrids>, GridsMut),
    (mut cache, mut obstacles, mut linked): (
        ResMut<TilemapCache>,
        ResMut<Obstacles>,
        ResMut<Linked>,
    ),
) {
    let mut before = core::mem::take(&mut known.identities);
    for space in grids.ids() {
        let Some(mut grid) = grids.get(space) else { continue };
        known.identities.insert(space, grid.identity);
        if before.get(&space) == Some(&grid.identity) {
            before.remove(&space);
            continue;
        }
        if let Some(moves) = known.moves.filter(|_| space == SpaceId::default()) {
            grid.set_moves(moves);
        }
        forget_entities(&mut grid);
        cache.start_over(space, &grid);
        before.insert(space, grid.identity);
    }
    // What is left are the spaces whose grid is new or gone.
    for space in before.into_keys() {
        obstacles.start_over(space);
        linked.start_over(space);
    }
}

/// A copy of a grid carries the marks of obstacles and links that may have moved or gone since.
fn forget_entities(grid: &mut NavGrid) {
    let marked = grid.store.overrides.iter().filter(|(_, over)| over.obstacles > 0);
    let marked: Vec<_> = marked.map(|(&cell, _)| cell).collect();
    grid.edit(|edit| {
        for cell in marked {
            edit.change_override(cell, |over| over.obstacles = 0);
        }
    });
    for (from, to) in grid.store.links.keys().copied().collect::<Vec<_>>() {
        grid.change_link(from, to, |link| link.entities.clear());
    }
}
