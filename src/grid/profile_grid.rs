//! The grid as one kind of unit sees it.

use super::NavGrid;
use crate::{
    geometry::NavCell,
    map::NavProfile,
    search::{
        Algorithm, GoalSpec, NavPath, Options, PathError, ProfileMap, Question, Turn, push_turn,
    },
};

/// A [`NavGrid`] as units of one [`NavProfile`] see it. [`NavGrid::for_profile`] makes one.
///
/// ```
/// # use bevy_tilenav::prelude::*;
/// let grid = NavGrid::from_ascii("..#..\n.....")?;
/// let ogre = grid.for_profile(&NavProfile::default().size(2))?;
/// assert!(grid.is_reachable((0, 0), (3, 0)));
/// assert!(!ogre.is_reachable((0, 0), (3, 0)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct ProfileGrid<'a> {
    pub(crate) grid: &'a NavGrid,
    pub(crate) map: &'a ProfileMap,
}

impl NavGrid {
    /// The grid as units of `profile` see it, for the questions that depend on the unit.
    ///
    /// # Errors
    /// If the profile's size is not from 1 to 16, or too many profiles are in use.
    pub fn for_profile(&self, profile: &NavProfile) -> Result<ProfileGrid<'_>, PathError> {
        Ok(ProfileGrid { grid: self, map: self.profile_map(profile)? })
    }

    pub(crate) fn for_default_profile(&self) -> ProfileGrid<'_> {
        ProfileGrid { grid: self, map: self.default_map() }
    }
}

impl ProfileGrid<'_> {
    fn node(&self, cell: NavCell) -> Option<u32> {
        self.map.graph.open_node(self.map.graph.tiling.pos(cell))
    }

    /// Whether the unit may stand on `cell`.
    pub fn is_open(&self, cell: impl Into<NavCell>) -> bool {
        self.node(cell.into()).is_some()
    }

    /// What the unit pays to enter `cell`, if it may.
    pub fn cost(&self, cell: impl Into<NavCell>) -> Option<u8> {
        self.node(cell.into()).map(|node| self.map.graph.cost(node))
    }

    /// The connected region of an open cell.
    pub(crate) fn region(&self, cell: NavCell) -> Option<u32> {
        self.map.regions.make_known();
        self.node(cell).map(|node| self.map.regions.of(&self.map.graph, node))
    }

    /// The path along `cells`, each of which is one move or one link from the one before. Insert
    /// it on an agent to make it walk exactly that way.
    ///
    /// # Errors
    /// If the list is empty, its first cell is not open, or it has a step that the unit may not take.
    pub fn path_through(
        &self,
        cells: impl IntoIterator<Item = impl Into<NavCell>>,
    ) -> Result<NavPath, PathError> {
        let graph = &self.map.graph;
        let mut cells = cells.into_iter().map(|cell| graph.tiling.pos(cell.into()));
        let start = cells.next().ok_or(PathError::NoGoal)?;
        Question { start, spec: &GoalSpec::default(), options: &Options::default() }
            .start_node(self.map)?;
        let mut turns = vec![Turn { pos: start, cost: 0, link: false }];
        for pos in cells {
            let last = turns[turns.len() - 1];
            if pos != last.pos {
                let link = !graph.allows(last.pos, pos);
                let cost = graph.leg_cost(last.pos, pos, link, 0.0);
                let cost = cost.ok_or(PathError::IllegalStep(graph.tiling.cell(pos)))?;
                push_turn(graph.lattice, &mut turns, Turn { pos, cost: last.cost + cost, link });
            }
        }
        Ok(NavPath { optimal: false, ..NavPath::new(graph, &turns, Algorithm::AStar) })
    }
}
