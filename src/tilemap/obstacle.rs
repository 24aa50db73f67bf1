//! Entities that block the cells under them.

use std::collections::BTreeMap;

use bevy::{ecs::entity::EntityHashMap, math::Affine2, prelude::*};
use smallvec::SmallVec;

use super::editor_layer::EditorObject;
use crate::{
    geometry::{LatticePos, Layout, NavCell, Outline, Tiling},
    spaces::{GridsMut, InNavSpace, Level, NavFloor, Positions, SpaceId, Toggled, flat},
};

const LARGEST: u32 = 1024;
/// An obstacle keeps its cells until it has moved this far, in cells, or further than rounding can
/// explain. On a moving map its position is rounded differently on every frame.
const SLACK: f32 = 0.002;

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
    size: UVec2,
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

    /// Its width and height, in cells.
    pub const fn size(self) -> UVec2 {
        self.size
    }
}

/// All that decides which cells an obstacle blocks.
#[derive(Clone, Copy)]
struct Stance {
    tiling: Tiling,
    level: Level,
    size: UVec2,
    /// From its own space to the lattice. Only an object's outline turns with it.
    to_lattice: Affine2,
    /// How far it may seem to move while it is at rest, in cells.
    slack: f32,
}

impl Stance {
    fn new(layout: &Layout, (pose, level): (Affine2, Level), size: UVec2) -> Self {
        let frame = layout.frame(level.floor);
        let steady = Affine2 { translation: frame.steady(pose.translation), ..pose };
        let slack = SLACK.max(4.0 * frame.rounding(pose.translation));
        Self { tiling: layout.tiling, level, size, to_lattice: frame.to_lattice * steady, slack }
    }

    fn is_as(&self, old: &Self, object: Option<&EditorObject>) -> bool {
        let Rect { min, max } = object.map_or_else(Rect::default, |object| object.outline.bounds());
        let stays = |point| {
            let [now, before] = [self, old].map(|stance| stance.to_lattice.transform_point2(point));
            now.abs_diff_eq(before, self.slack.max(old.slack))
        };
        (self.tiling, self.level, self.size) == (old.tiling, old.level, old.size)
            && [min, max, min.with_x(max.x)].into_iter().all(stays)
    }

    /// `None` if it is too large, or not finite.
    fn footprint(self, layout: &Layout, outline: Option<&Outline>) -> Option<Footprint> {
        let outline = outline.map(|outline| outline.clone().transformed(self.to_lattice));
        let bounds = outline.as_ref().map(Outline::bounds);
        let middle = bounds.map_or(self.to_lattice.translation, |bounds| bounds.center());
        let pos = layout.corner_of(middle, self.level.floor, self.size)?;
        let mut blocks = SmallVec::new();
        if outline.is_none() || self.size != UVec2::ONE {
            blocks.push((pos, self.size));
        }
        if let Some((outline, bounds)) = outline.zip(bounds) {
            let window =
                (bounds.size().max_element() <= LARGEST as f32).then(|| bounds.inflate(2.0))?;
            let cells = outline.cells(self.tiling.lattice(), window.as_irect());
            blocks.extend(cells.into_iter().map(|at| (LatticePos { at, ..pos }, UVec2::ONE)));
        }
        let sound = self.size.min_element() >= 1 && self.size.max_element() <= LARGEST;
        sound.then_some(Footprint { stance: self, blocks })
    }
}

/// The cells that an obstacle blocks.
#[derive(Clone)]
struct Footprint {
    stance: Stance,
    /// Each is a position and the size of the body on it.
    blocks: SmallVec<[(LatticePos, UVec2); 1]>,
}

impl Footprint {
    fn cells(&self) -> impl Iterator<Item = NavCell> {
        let tiling = self.stance.tiling;
        self.blocks.iter().flat_map(move |&(pos, size)| {
            tiling.lattice().footprint(size).map(move |by| tiling.cell(pos.offset(by)))
        })
    }
}

#[derive(Resource, Default)]
pub(crate) struct Obstacles {
    /// `None` for an obstacle that has been warned about.
    footprints: EntityHashMap<Option<Footprint>>,
    removed: Vec<Entity>,
    /// The layout of each space at the last sync.
    layouts: BTreeMap<SpaceId, Layout>,
}

impl Obstacles {
    /// What an obstacle blocks in `space`, as positions with the size of the body on each.
    pub(crate) fn blocks(&self, entity: Entity, space: SpaceId) -> &[(LatticePos, UVec2)] {
        let footprint = self.footprints.get(&entity).and_then(Option::as_ref);
        footprint.filter(|it| it.stance.level.space == space).map_or(&[], |it| &it.blocks)
    }

    /// Forgets what is blocked in a space whose grid is new or gone.
    pub(super) fn start_over(&mut self, space: SpaceId) {
        self.layouts.remove(&space);
        self.footprints.retain(|_, it| it.as_ref().is_none_or(|it| it.stance.level.space != space));
    }

    /// Takes note of the layouts, and says whether any has changed.
    fn follow_layouts(&mut self, grids: &mut GridsMut) -> bool {
        grids.ids().into_iter().fold(false, |changed, space| {
            let is_new = !self.layouts.contains_key(&space);
            let known = self.layouts.entry(space).or_default();
            grids.get(space).is_some_and(|grid| known.follow(grid.layout())) || is_new || changed
        })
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

/// Losing a parent, a floor or a space moves an obstacle, and leaves no tick to find.
pub(super) fn note_unmounting(
    removal: On<Remove, (ChildOf, NavFloor, InNavSpace)>,
    mut obstacles: Query<&mut NavObstacle>,
) {
    if let Ok(mut obstacle) = obstacles.get_mut(removal.entity) {
        obstacle.set_changed();
    }
}

pub(super) fn sync_obstacles(
    mut placed: ResMut<Obstacles>,
    mut grids: GridsMut,
    obstacles: Query<(
        Entity,
        (Ref<NavObstacle>, Option<Ref<EditorObject>>),
        (Ref<Transform>, Has<ChildOf>, Has<NavFloor>, Has<InNavSpace>),
    )>,
    positions: Positions,
) {
    let placed = &mut *placed;
    let mut moves = Vec::new();
    moves.extend(
        placed.removed.drain(..).filter_map(|gone| Some((placed.footprints.remove(&gone)?, None))),
    );
    let anew = placed.follow_layouts(&mut grids);
    for (entity, (obstacle, object), (transform, is_child, has_floor, has_space)) in &obstacles {
        let is_attached = is_child || has_floor || has_space;
        if !(anew || is_attached || obstacle.is_changed() || transform.is_changed()) {
            continue;
        }
        // Tiled saves only the members that were edited, and its loader reads the others as 0.
        let size = obstacle.size.max(UVec2::splat(object.is_some().into()));
        let level = positions.level(entity);
        let Some(layout) = placed.layouts.get(&level.space) else {
            moves.extend(placed.footprints.remove(&entity).map(|old| (old, None)));
            continue;
        };
        let stance = Stance::new(layout, (flat(positions.transform(entity)), level), size);
        let old = placed.footprints.get(&entity);
        if !object.as_ref().is_some_and(Ref::is_changed)
            && old
                .and_then(Option::as_ref)
                .is_some_and(|old| stance.is_as(&old.stance, object.as_deref()))
        {
            continue;
        }
        let new = stance.footprint(layout, object.as_ref().map(|object| &object.outline));
        if new.is_none() && old.is_none_or(Option::is_some) {
            warn!(
                "NavObstacle {entity} blocks nothing: give it a finite position and a size from 1 to {LARGEST}"
            );
        }
        let old = placed.footprints.insert(entity, new.clone()).flatten();
        let [was, is] = [&old, &new]
            .map(|it| it.as_ref().map(|it| (it.stance.tiling, it.stance.level, &it.blocks)));
        if was != is {
            moves.push((old, new));
        }
    }
    mark(&mut grids, &moves);
}

/// Moves obstacles from their old cells to their new ones.
fn mark(grids: &mut GridsMut, moves: &[(Option<Footprint>, Option<Footprint>)]) {
    let changes = || moves.iter().flat_map(|(old, new)| [(new, 1), (old, -1)]);
    let changes = || changes().filter_map(|(footprint, by)| Some((footprint.as_ref()?, by)));
    let mut spaces: Vec<_> = changes().map(|(footprint, _)| footprint.stance.level.space).collect();
    spaces.sort_unstable();
    spaces.dedup();
    for space in spaces {
        let Some(mut grid) = grids.get(space) else { continue };
        grid.edit(|edit| {
            for (footprint, by) in changes().filter(|it| it.0.stance.level.space == space) {
                for cell in footprint.cells() {
                    edit.change_override(cell, |over| {
                        over.obstacles = over.obstacles.saturating_add_signed(by);
                    });
                }
            }
        });
    }
}
