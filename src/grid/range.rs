//! Every cell within a movement budget.

use bevy::platform::collections::HashMap;

use super::NavGrid;
use crate::{
    geometry::{LatticePos, NavCell, from_tiles, to_tiles},
    map::{NavProfile, PAGE, Pages},
    search::{
        Algorithm, Avoided, Avoiding, BY_LINK, GoalSpec, NavPath, Options, PathError, Question,
        Turn, best_first, push_turn,
    },
};

/// The cells that a unit can reach within a budget, each with its cost and its path.
///
/// ```
/// # use bevy_tilenav::prelude::*;
/// let grid = NavGrid::from_ascii("..3.")?;
/// let range = grid.range((0, 0), 4.0, &NavProfile::default(), &[])?;
/// assert_eq!(range.cost((2, 0)), Some(4.0));
/// assert_eq!(range.path_to((3, 0)), None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct NavRange {
    /// Cheapest first, each with the place in this list of the one before it.
    reached: Vec<(Turn, usize)>,
    places: HashMap<LatticePos, usize>,
    /// The path to the start, as a pattern for the others.
    stay: NavPath,
}

impl NavRange {
    /// Each cell with its cost, cheapest first. The first is the start.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = (NavCell, f32)> {
        self.reached.iter().map(|(turn, _)| (self.stay.tiling.cell(turn.pos), to_tiles(turn.cost)))
    }

    /// The cost of reaching `cell`, if it is in range.
    pub fn cost(&self, cell: impl Into<NavCell>) -> Option<f32> {
        let place = self.places.get(&self.stay.tiling.pos(cell.into()))?;
        Some(to_tiles(self.reached[*place].0.cost))
    }

    /// The cheapest path to `cell`, if it is in range.
    pub fn path_to(&self, cell: impl Into<NavCell>) -> Option<NavPath> {
        let last = *self.places.get(&self.stay.tiling.pos(cell.into()))?;
        let back =
            core::iter::successors(Some(last), |&place| (place > 0).then(|| self.reached[place].1));
        let mut turns = Vec::new();
        for place in back.collect::<Vec<_>>().into_iter().rev() {
            push_turn(self.stay.tiling.lattice(), &mut turns, self.reached[place].0);
        }
        Some(NavPath { turns: turns.into(), ..self.stay.clone() })
    }
}

impl NavGrid {
    /// Every cell that a unit of `profile` can reach from `start` at a cost of `budget` or less,
    /// without entering `avoid`.
    ///
    /// # Errors
    /// If the start is blocked or outside the map, or the budget is negative or NaN.
    pub fn range(
        &self,
        start: impl Into<NavCell>,
        budget: f32,
        profile: &NavProfile,
        avoid: &[NavCell],
    ) -> Result<NavRange, PathError> {
        let (map, options) =
            (self.profile_map(profile)?, Options { max_cost: Some(budget), ..Options::default() });
        let (graph, limit) = (&map.graph, from_tiles(budget));
        let question = Question {
            start: graph.tiling.pos(start.into()),
            spec: &GoalSpec::default(),
            options: &options,
        };
        options.check()?;
        let start = question.start_node(map)?;
        let stay = NavPath { algorithm: Algorithm::Dijkstra, ..question.stay(map, Some(0)) };
        let likely = ((3.0 * budget * budget) as usize).min(graph.open_count()).min(1024);
        let (reached, places) = (Vec::with_capacity(likely), HashMap::with_capacity(likely));
        let mut range = NavRange { reached, places, stay };
        let mut scratch = self.pool.take();
        scratch.seed(start, 0);
        let moves = Avoiding(graph, &Avoided::new(graph, avoid, start));
        best_first(&mut scratch, &moves, &(), u64::MAX, |scratch, node, cost| {
            if cost <= limit {
                let (pos, visit) = (graph.pages.pos(node), scratch.visit(node));
                range.places.insert(pos, range.reached.len());
                let before = range.places[&graph.pages.pos(visit.parent)];
                range.reached.push((Turn { pos, cost, link: visit.arrival == BY_LINK }, before));
            }
            cost > limit
        });
        self.pool.give(scratch);
        Ok(range)
    }

    /// A cell that a unit of `profile` can reach from `start`, each as likely as any other.
    /// `below(n)` is the game's random source: it returns a number from 0 to `n - 1`.
    ///
    /// For one nearby, pick from a [`range`](Self::range).
    ///
    /// # Errors
    /// If the start is blocked or outside the map.
    pub fn random_reachable(
        &self,
        start: impl Into<NavCell>,
        profile: &NavProfile,
        mut below: impl FnMut(usize) -> usize,
    ) -> Result<NavCell, PathError> {
        let (start, map) = (start.into(), self.profile_map(profile)?);
        let graph = &map.graph;
        let mut pick = |count: usize| below(count) % count;
        if let Some(node) =
            graph.open_node(graph.tiling.pos(start)).filter(|_| !graph.is_directed())
        {
            let region = map.regions.of(graph, node);
            let mut throw = |slots: Option<&[u32]>, darts: usize| {
                (0..darts).find_map(|_| {
                    let slot = match slots {
                        Some(slots) => slots[pick(slots.len())] as usize,
                        None => 1 + pick(graph.pages.slot_count() - 1),
                    };
                    let node = (slot * PAGE + pick(PAGE)) as u32;
                    let is_open = !Pages::is_in_apron(node) && graph.is_open(node);
                    (is_open && map.regions.of(graph, node) == region).then_some(node)
                })
            };
            // Darts at the whole map hit a big region, and at its pages nearly any other.
            let hit = throw(None, 32).or_else(|| {
                throw(Some(&map.regions.pages_of(graph, region).collect::<Vec<_>>()), 256)
            });
            if let Some(node) = hit {
                return Ok(self.store.cell(node));
            }
        }
        let all = self.range(start, f32::INFINITY, profile, &[])?;
        Ok(graph.tiling.cell(all.reached[pick(all.reached.len())].0.pos))
    }
}
