//! Distance fields, also called flow fields.

use bevy::prelude::*;

use super::NavGrid;
use crate::{
    geometry::{Lattice, NavCell, to_tiles},
    map::NavProfile,
    search::{
        Algorithm, Area, Avoided, Field, GoalSpec, NavPath, PathError, ProfileMap, Reach,
        straighten,
    },
};

/// The cost from every cell to the nearest of some goals, and the step to take.
///
/// As a component, the plugin builds it and repairs it after edits, within the frame budget.
/// As a plain value, call [`update`](Self::update). Until it [is ready](Self::is_ready) it
/// answers `None`.
///
/// Agents that share a goal need none of this: they get a field by themselves.
///
/// ```
/// # use bevy_tilenav::prelude::*;
/// let grid = NavGrid::from_ascii("..3.")?;
/// let mut field = NavField::new([(3, 0)], NavProfile::default());
/// field.update(&grid, u64::MAX)?;
/// assert_eq!(field.cost(&grid, (0, 0)), Some(5.0));
/// assert_eq!(field.next(&grid, (0, 0)), Some(NavCell::new(1, 0)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(Component)]
#[type_path = "bevy_tilenav"]
pub struct NavField {
    goals: Vec<NavCell>,
    profile: NavProfile,
    #[reflect(ignore, clone)]
    field: Option<Box<Field>>,
}

impl NavField {
    /// A field toward `goals` for units of `profile`, not yet built.
    pub fn new(goals: impl IntoIterator<Item = impl Into<NavCell>>, profile: NavProfile) -> Self {
        Self { goals: goals.into_iter().map(Into::into).collect(), profile, field: None }
    }

    /// The cells that it leads to.
    pub fn goals(&self) -> &[NavCell] {
        &self.goals
    }

    /// The kind of unit that it is for.
    pub fn profile(&self) -> &NavProfile {
        &self.profile
    }

    /// Builds the field, or repairs it where the grid has changed, for up to about `budget`
    /// work. Returns the work done.
    ///
    /// # Errors
    /// If the grid cannot serve the profile.
    pub fn update(&mut self, grid: &NavGrid, budget: u64) -> Result<u64, PathError> {
        let map = grid.profile_map(&self.profile)?;
        let field = self.field.take().filter(|field| field.fits(map)).unwrap_or_else(|| {
            let areas = (0..).zip(&self.goals).map(|(index, &cell)| Area {
                pos: map.graph.tiling.pos(cell),
                size: UVec2::ONE,
                index,
            });
            Box::new(Field::new(map, GoalSpec { areas: areas.collect(), reach: Reach::At }))
        });
        let mut work = 0;
        self.field.insert(field).grow(map, None, &mut work, budget);
        map.earn(work);
        Ok(work)
    }

    /// Whether the field is whole, and true to the grid as it is now.
    pub fn is_ready(&self, grid: &NavGrid) -> bool {
        self.ready(grid).is_some()
    }

    #[inline]
    fn ready<'a>(&'a self, grid: &'a NavGrid) -> Option<(&'a Field, &'a ProfileMap)> {
        let (field, map) = (self.field.as_deref()?, grid.profile_map(&self.profile).ok()?);
        field.is_complete(map).then_some((field, map))
    }

    #[inline]
    fn locate<'a>(
        &'a self,
        grid: &'a NavGrid,
        cell: NavCell,
    ) -> Option<(&'a Field, &'a ProfileMap, u32)> {
        let (field, map) = self.ready(grid)?;
        Some((field, map, grid.store.node(cell)?))
    }

    /// The cost from `cell` to the nearest goal, if one can be reached.
    #[inline]
    pub fn cost(&self, grid: &NavGrid, cell: impl Into<NavCell>) -> Option<f32> {
        let (field, map, node) = self.locate(grid, cell.into())?;
        field.cost(map, node).map(to_tiles)
    }

    /// Each cell that can reach a goal, with its [`cost`](Self::cost), in no particular order. It is
    /// several times as fast as asking about every cell.
    pub fn cells<'a>(&'a self, grid: &'a NavGrid) -> impl Iterator<Item = (NavCell, f32)> {
        self.ready(grid).into_iter().flat_map(|(field, map)| {
            field.costs(map).map(|(pos, cost)| (map.graph.tiling.cell(pos), to_tiles(cost)))
        })
    }

    /// The cell after `cell` on a cheapest way, unless it is a goal or can reach none.
    pub fn next(&self, grid: &NavGrid, cell: impl Into<NavCell>) -> Option<NavCell> {
        let (field, map, node) = self.locate(grid, cell.into())?;
        Some(grid.store.cell(field.next(map, node)?))
    }

    /// The whole path from `cell`, if it can reach a goal.
    pub fn path_from(&self, grid: &NavGrid, cell: impl Into<NavCell>) -> Option<NavPath> {
        let (field, map, node) = self.locate(grid, cell.into())?;
        let mut turns = Vec::new();
        let end = field.read(map, node, &mut turns)?;
        if map.graph.lattice == Lattice::Hex {
            straighten(&map.graph, Avoided::none(), &mut turns, &mut Vec::new());
        }
        Some(NavPath {
            goal: field.goal_index(end),
            ..NavPath::new(&map.graph, &turns, Algorithm::Field)
        })
    }
}
