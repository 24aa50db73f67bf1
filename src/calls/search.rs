//! A search that is run a step at a time, and can be looked into.

use crate::{
    geometry::{LatticePos, NavCell, to_tiles},
    grid::NavGrid,
    map::Version,
    orders::{NavPlace, PathRequest},
    search::{Answer, Driver, GoalSpec, NavPath, PathError, Question, Scratch},
};

/// What a [`NavSearch`] knows of one cell.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SearchNode {
    /// The cell.
    pub cell: NavCell,
    /// The cell that it was reached from.
    pub parent: NavCell,
    /// The cost of the best way to it so far.
    pub g: f32,
    /// The estimate of the cost from it to the goal.
    pub h: f32,
    /// Whether it has been expanded, or is still on the open list.
    pub closed: bool,
}

/// A search that is run a step at a time, for tools that show one at work. It is the same
/// pausing that spreads requests over frames, so other searches pay nothing for it.
///
/// ```
/// # use bevy_tilenav::prelude::*;
/// # use bevy_tilenav::NavSearch;
/// let grid = NavGrid::from_ascii("....\n.##.\n....")?;
/// let mut search = NavSearch::new((0, 0), PathRequest::to((3, 2)).algorithm(Algorithm::AStar));
/// while search.step(&grid, 1).is_none() {
///     let open = search.nodes(&grid).filter(|node| !node.closed).count();
///     println!("{open} open");
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct NavSearch {
    start: NavPlace,
    request: PathRequest,
    scratch: Scratch,
    driver: Driver,
    endpoints: (LatticePos, GoalSpec),
    answer: Option<Answer>,
    version: Version,
}

impl NavSearch {
    /// A search that has not begun, with the arguments of [`NavGrid::find_path`].
    pub fn new(start: impl Into<NavPlace>, goal: impl Into<PathRequest>) -> Self {
        let (start, request) = (start.into(), goal.into());
        Self {
            start,
            request,
            scratch: Scratch::default(),
            driver: Driver::default(),
            endpoints: Default::default(),
            answer: None,
            version: Version::default(),
        }
    }

    /// Does about `work` more, where 1 is one expansion of A*, and gives the answer once there
    /// is one. It starts again if the grid has changed.
    pub fn step(&mut self, grid: &NavGrid, work: u64) -> Option<&Result<NavPath, PathError>> {
        if let Err(error) = self.try_step(grid, work) {
            self.answer = Some(Err(error));
        }
        self.answer.as_ref()
    }

    fn try_step(&mut self, grid: &NavGrid, work: u64) -> Result<(), PathError> {
        let (map, options) = (grid.map_for(self.request.profile.as_ref())?, &self.request.options);
        let stuck = self.driver.job.as_ref().is_some_and(|job| !job.can_resume(map));
        if core::mem::replace(&mut self.version, map.journal.now()) != map.journal.now() || stuck {
            (self.driver, self.answer) = (Driver::default(), None);
            self.scratch.reset();
            let (_, start, spec) = grid.resolve(self.start, &self.request)?;
            self.endpoints = (start, spec);
        }
        if self.answer.is_none() {
            let question = Question { start: self.endpoints.0, spec: &self.endpoints.1, options };
            let until = self.scratch.work.saturating_add(work);
            self.answer = self.driver.run(map, question, &mut self.scratch, until);
        }
        Ok(())
    }

    /// The cells on the open and closed lists, those of a bidirectional search's far half too.
    /// D* Lite and fields keep no such lists.
    ///
    /// The [block search](crate::Algorithm::Hierarchical) keeps only the cells on the sides of its
    /// blocks. It works from the goal, so `g` is the cost to the goal and `h` the estimate from the
    /// start, and each cell is its own parent.
    pub fn nodes<'a>(&'a self, grid: &'a NavGrid) -> impl Iterator<Item = SearchNode> {
        let map = grid.map_for(self.request.profile.as_ref()).ok();
        let current =
            map.filter(|map| map.journal.now() == self.version).zip(self.driver.job.as_ref());
        current.into_iter().flat_map(move |(map, job)| {
            let blocks = job.blocks().zip(self.scratch.blocks.as_deref()).into_iter();
            let sides = blocks.flat_map(move |(search, memory)| search.nodes(map, memory));
            let sides = sides.map(move |(node, g, h, closed)| {
                let (cell, g, h) = (grid.store.cell(node), to_tiles(g), to_tiles(h));
                SearchNode { cell, parent: cell, g, h, closed }
            });
            let halves = [Some(&self.scratch), self.scratch.twin.as_deref()];
            let cells = halves.into_iter().flatten().flat_map(move |half| {
                half.touched().iter().map(move |&node| SearchNode {
                    cell: grid.store.cell(node),
                    parent: grid.store.cell(half.visit(node).parent),
                    g: to_tiles(half.visit(node).cost),
                    h: to_tiles(job.setup.estimate(map, node)),
                    closed: half.is_closed(node),
                })
            });
            sides.chain(cells)
        })
    }
}
