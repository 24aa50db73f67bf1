//! Entities that block the cells under them.

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::{NavFloor, Positions};
use crate::grid::{Layout, NavCell, NavGrid, Site, Stamp, Tiling};

const LARGEST: u32 = 1024;

/// Blocks the cells under its entity for as long as it exists, and follows it when it moves:
/// a crate, a tower, a closed gate.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilenav::prelude::*;
/// fn build_barn(mut commands: Commands) {
///     commands.spawn((NavObstacle::sized(3, 2), Transform::from_xyz(64.0, 24.0, 0.0)));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[require(Transform)]
#[reflect(Component, Default)]
#[type_path = "bevy_tilenav"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NavObstacle {
    pub(crate) size: UVec2,
}

impl Default for NavObstacle {
    /// One cell.
    fn default() -> Self {
        Self::sized(1, 1)
    }
}

impl NavObstacle {
    /// `width` by `height` cells, each from 1 to 1,024, centred on the entity. On a hex map it
    /// covers every cell less than `width` steps from the entity.
    pub const fn sized(width: u32, height: u32) -> Self {
        Self { size: UVec2::new(width, height) }
    }
}

/// The cells that an obstacle blocks.
#[derive(Clone, Copy, PartialEq)]
struct Footprint {
    tiling: Tiling,
    site: Site,
    size: UVec2,
}

impl Footprint {
    fn cells(self) -> impl Iterator<Item = NavCell> {
        self.tiling
            .lattice()
            .footprint(self.size)
            .map(move |by| self.tiling.cell(self.site.offset(by)))
    }
}

#[derive(Resource, Default)]
pub(super) struct Placed {
    /// `None` for an obstacle that has been warned about.
    footprints: EntityHashMap<Option<Footprint>>,
    removed: Vec<Entity>,
    layout: Layout,
    grid: Stamp,
}

pub(super) fn note_removal(removal: On<Remove, NavObstacle>, mut placed: ResMut<Placed>) {
    placed.removed.push(removal.entity);
}

/// Losing a parent or a floor moves an obstacle, and leaves no tick to find.
pub(super) fn note_unmounting(
    removal: On<Remove, (ChildOf, NavFloor)>,
    mut obstacles: Query<&mut NavObstacle>,
) {
    if let Ok(mut obstacle) = obstacles.get_mut(removal.entity) {
        obstacle.set_changed();
    }
}

pub(super) fn sync_obstacles(
    mut placed: ResMut<Placed>,
    mut grid: ResMut<NavGrid>,
    obstacles: Query<(Entity, Ref<NavObstacle>, Ref<Transform>, Has<ChildOf>, Has<NavFloor>)>,
    positions: Positions,
) {
    let placed = &mut *placed;
    let mut moves = Vec::new();
    if core::mem::replace(&mut placed.grid, grid.identity) != grid.identity {
        // A copy of a grid carries the marks of obstacles that may have moved since.
        placed.footprints.clear();
        let marked = grid.board.covers.iter().filter(|(_, cover)| cover.obstacles > 0);
        for cell in marked.map(|(&cell, _)| cell).collect::<Vec<_>>() {
            grid.cover(cell, |cover| cover.obstacles = 0);
        }
        grid.commit();
    }
    moves.extend(
        placed.removed.drain(..).filter_map(|gone| Some((placed.footprints.remove(&gone)?, None))),
    );
    let anew = placed.layout.follow(grid.layout()) || placed.footprints.is_empty();
    for (entity, obstacle, transform, is_child, has_floor) in &obstacles {
        if !(anew || is_child || has_floor || obstacle.is_changed() || transform.is_changed()) {
            continue;
        }
        let (layout, size) = (&placed.layout, obstacle.size);
        let site =
            positions.get(entity).and_then(|(point, floor)| layout.corner_at(point, floor, size));
        let sound = size.min_element() >= 1 && size.max_element() <= LARGEST;
        let new =
            site.filter(|_| sound).map(|site| Footprint { tiling: layout.tiling, site, size });
        let old = placed.footprints.insert(entity, new);
        if old != Some(new) {
            if new.is_none() {
                warn!(
                    "NavObstacle {entity} blocks nothing: give it a finite position and a size from 1 to {LARGEST}"
                );
            }
            moves.push((old.flatten(), new));
        }
    }
    for (old, new) in &moves {
        for cell in new.iter().flat_map(|new| new.cells()) {
            grid.cover(cell, |cover| cover.obstacles += 1);
        }
        for cell in old.iter().flat_map(|old| old.cells()) {
            grid.cover(cell, |cover| cover.obstacles -= 1);
        }
    }
    if !moves.is_empty() {
        grid.commit();
    }
}
