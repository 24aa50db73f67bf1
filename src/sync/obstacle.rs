//! Entities that block the cells under them.

use bevy::{ecs::entity::EntityHashMap, math::Affine2, prelude::*};
use smallvec::SmallVec;

use super::{EditorObject, NavFloor, Positions, flat};
use crate::{
    disabling::Toggled,
    grid::{Layout, NavCell, NavGrid, Outline, Site, Stamp, Tiling},
};

const LARGEST: u32 = 1024;
/// An obstacle keeps its cells until it has moved this far, in cells, or further than rounding can
/// explain. On a moving map its position is rounded differently on every frame.
const AT_REST: f32 = 0.002;

/// Blocks the cells under its entity for as long as it exists, and follows it when it moves:
/// a crate, a tower, a closed gate. On an object of a Tiled map it covers that object.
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

/// All that decides which cells an obstacle blocks.
#[derive(Clone, Copy)]
struct Stance {
    tiling: Tiling,
    floor: i32,
    size: UVec2,
    /// From its own space to the lattice. Only an object's outline turns with it.
    to_lattice: Affine2,
    /// How far it may seem to move while it is at rest, in cells.
    slack: f32,
}

impl Stance {
    fn new(layout: &Layout, (pose, floor): (Affine2, i32), size: UVec2) -> Self {
        let frame = layout.frame(floor);
        let steady = Affine2 { translation: frame.steady(pose.translation), ..pose };
        let slack = AT_REST.max(4.0 * frame.rounding(pose.translation));
        Self { tiling: layout.tiling, floor, size, to_lattice: frame.to_lattice * steady, slack }
    }

    fn is_as(&self, old: &Self, object: Option<&EditorObject>) -> bool {
        let Rect { min, max } = object.map_or_else(Rect::default, |object| object.outline.bounds());
        let stays = |point| {
            let [now, before] = [self, old].map(|stance| stance.to_lattice.transform_point2(point));
            now.abs_diff_eq(before, self.slack.max(old.slack))
        };
        (self.tiling, self.floor, self.size) == (old.tiling, old.floor, old.size)
            && [min, max, min.with_x(max.x)].into_iter().all(stays)
    }

    /// `None` if it is too large, or not finite.
    fn footprint(self, layout: &Layout, outline: Option<&Outline>) -> Option<Footprint> {
        let outline = outline.map(|outline| outline.clone().transformed(self.to_lattice));
        let bounds = outline.as_ref().map(Outline::bounds);
        let middle = bounds.map_or(self.to_lattice.translation, |bounds| bounds.center());
        let site = layout.corner_of(middle, self.floor, self.size)?;
        let mut blocks = SmallVec::new();
        if outline.is_none() || self.size != UVec2::ONE {
            blocks.push((site, self.size));
        }
        if let Some((outline, bounds)) = outline.zip(bounds) {
            let window =
                (bounds.size().max_element() <= LARGEST as f32).then(|| bounds.inflate(2.0))?;
            let cells = outline.cells(self.tiling.lattice(), window.as_irect());
            blocks.extend(cells.into_iter().map(|at| (Site { at, ..site }, UVec2::ONE)));
        }
        let sound = self.size.min_element() >= 1 && self.size.max_element() <= LARGEST;
        sound.then_some(Footprint { stance: self, blocks })
    }
}

/// The cells that an obstacle blocks.
#[derive(Clone)]
struct Footprint {
    stance: Stance,
    /// Each is a site and the size of the body on it.
    blocks: SmallVec<[(Site, UVec2); 1]>,
}

impl Footprint {
    fn cells(&self) -> impl Iterator<Item = NavCell> {
        let tiling = self.stance.tiling;
        self.blocks.iter().flat_map(move |&(site, size)| {
            tiling.lattice().footprint(size).map(move |by| tiling.cell(site.offset(by)))
        })
    }
}

#[derive(Resource, Default)]
pub(crate) struct Obstacles {
    /// `None` for an obstacle that has been warned about.
    footprints: EntityHashMap<Option<Footprint>>,
    removed: Vec<Entity>,
    layout: Layout,
    grid: Stamp,
}

impl Obstacles {
    /// What an obstacle blocks, as sites with the size of the body on each.
    pub(crate) fn blocks(&self, entity: Entity) -> Option<&[(Site, UVec2)]> {
        Some(&self.footprints.get(&entity)?.as_ref()?.blocks)
    }
}

pub(super) fn note_removal(removal: On<Remove, NavObstacle>, mut placed: ResMut<Obstacles>) {
    placed.removed.push(removal.entity);
}

/// An obstacle that is enabled is placed as if it were new.
pub(super) fn note_toggled(
    toggled: On<Toggled>,
    mut obstacles: Query<&mut NavObstacle>,
    mut placed: ResMut<Obstacles>,
) {
    for entity in toggled.all() {
        if let Ok(mut obstacle) = obstacles.get_mut(entity) {
            obstacle.set_changed();
            placed.removed.push(entity);
        }
    }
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
    mut placed: ResMut<Obstacles>,
    mut grid: ResMut<NavGrid>,
    obstacles: Query<(
        Entity,
        (Ref<NavObstacle>, Option<Ref<EditorObject>>),
        (Ref<Transform>, Has<ChildOf>, Has<NavFloor>),
    )>,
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
    for (entity, (obstacle, object), (transform, is_child, has_floor)) in &obstacles {
        if !(anew || is_child || has_floor || obstacle.is_changed() || transform.is_changed()) {
            continue;
        }
        // Tiled saves only the members that were edited, and its loader reads the others as 0.
        let size = obstacle.size.max(UVec2::splat(object.is_some().into()));
        let place = (flat(positions.transform(entity)), positions.floor(entity));
        let stance = Stance::new(&placed.layout, place, size);
        let old = placed.footprints.get(&entity);
        if !object.as_ref().is_some_and(Ref::is_changed)
            && old
                .and_then(Option::as_ref)
                .is_some_and(|old| stance.is_as(&old.stance, object.as_deref()))
        {
            continue;
        }
        let new = stance.footprint(&placed.layout, object.as_ref().map(|object| &object.outline));
        if new.is_none() && old.is_none_or(Option::is_some) {
            warn!(
                "NavObstacle {entity} blocks nothing: give it a finite position and a size from 1 to {LARGEST}"
            );
        }
        let old = placed.footprints.insert(entity, new.clone()).flatten();
        let [was, is] = [&old, &new].map(|it| it.as_ref().map(|it| (it.stance.tiling, &it.blocks)));
        if was != is {
            moves.push((old, new));
        }
    }
    for (old, new) in &moves {
        for cell in new.iter().flat_map(Footprint::cells) {
            grid.cover(cell, |cover| cover.obstacles += 1);
        }
        for cell in old.iter().flat_map(Footprint::cells) {
            grid.cover(cell, |cover| cover.obstacles -= 1);
        }
    }
    if !moves.is_empty() {
        grid.commit();
    }
}
