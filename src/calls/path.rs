//! Paths by direct call.

use bevy::prelude::*;

use crate::{
    geometry::{LatticePos, NavCell},
    grid::{NavGrid, ProfileGrid},
    orders::{NavPlace, PathRequest, Resolver},
    search::{
        Algorithm, Answer, DStarLite, Driver, GoalSpec, NavPath, PathError, ProfileMap, Question,
    },
};

impl NavGrid {
    /// The cheapest path from `start` to a goal, which is a cell, a world point or a whole
    /// [`PathRequest`]. A start in that request is not used.
    ///
    /// ```
    /// # use bevy_tilenav::prelude::*;
    /// let grid = NavGrid::from_ascii("...#.")?;
    /// assert_eq!(grid.find_path((0, 0), (4, 0)), Err(PathError::Unreachable));
    /// let path = grid.find_path((0, 0), PathRequest::to((4, 0)).or_closest())?;
    /// assert_eq!(path.end(), NavCell::new(2, 0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// Says why there is no path.
    #[inline]
    pub fn find_path(
        &self,
        start: impl Into<NavPlace>,
        goal: impl Into<PathRequest>,
    ) -> Result<NavPath, PathError> {
        self.answer(start.into(), &goal.into(), &mut None)
    }

    /// [`ProfileGrid::is_reachable`] for the default profile.
    pub fn is_reachable(&self, from: impl Into<NavCell>, to: impl Into<NavCell>) -> bool {
        self.for_default_profile().is_reachable(from, to)
    }

    /// [`ProfileGrid::would_block`] for the default profile.
    pub fn would_block(
        &self,
        cells: impl IntoIterator<Item = impl Into<NavCell>>,
        from: impl Into<NavCell>,
        to: impl Into<NavCell>,
    ) -> bool {
        self.for_default_profile().would_block(cells, from, to)
    }

    /// The profile map, the start and the goals of a direct call.
    #[inline]
    pub(super) fn resolve(
        &self,
        start: NavPlace,
        request: &PathRequest,
    ) -> Result<(&ProfileMap, LatticePos, GoalSpec), PathError> {
        let map = self.map_for(request.profile.as_ref())?;
        let locate = |_: Entity| Err(PathError::EntityInDirectCall);
        let resolver = Resolver { layout: self.layout(), size: map.graph.size, locate };
        let (start, _) = resolver.area(start, 0, None)?;
        Ok((map, start, resolver.spec(request, start.floor)?))
    }

    pub(super) fn answer(
        &self,
        start: NavPlace,
        request: &PathRequest,
        kept: &mut Option<Box<DStarLite>>,
    ) -> Answer {
        let (map, start, spec) = self.resolve(start, request)?;
        let question = Question { start, spec: &spec, options: &request.options };
        let mut scratch = self.pool.take();
        let mut driver = Driver { job: None, kept: kept.take() };
        let answer = driver.run(map, question, &mut scratch, u64::MAX);
        *kept = driver.kept;
        self.pool.give(scratch);
        let answer = answer.unwrap_or(Err(PathError::Unreachable));
        if matches!(answer, Err(PathError::Unreachable)) {
            // The next call that must fail then does so with no search.
            map.regions.make_known();
        }
        answer
    }
}

impl ProfileGrid<'_> {
    /// Whether the unit can get from one cell to another. It needs no search unless the map has
    /// ledges or one-way links.
    pub fn is_reachable(&self, from: impl Into<NavCell>, to: impl Into<NavCell>) -> bool {
        let (from, to) = (from.into(), to.into());
        let is_joined = self.region(from).is_some_and(|region| self.region(to) == Some(region));
        is_joined
            && (!self.map.graph.is_directed()
                || self.grid.find_path(from, self.request(to)).is_ok())
    }

    /// Whether walls on `cells` would leave the unit no way from one cell to another. Nothing
    /// changes. For the route that would be left, ask for a path
    /// [`avoiding`](PathRequest::avoiding) them.
    pub fn would_block(
        &self,
        cells: impl IntoIterator<Item = impl Into<NavCell>>,
        from: impl Into<NavCell>,
        to: impl Into<NavCell>,
    ) -> bool {
        let (from, to, graph) = (from.into(), to.into(), &self.map.graph);
        let request = self.request(to).avoiding(cells);
        // Any path will do, and greedy search finds one soonest.
        graph.cells_under(graph.tiling.pos(from)).any(|cell| request.options.avoid.contains(&cell))
            || !self.is_open(to)
            || self.grid.find_path(from, request.algorithm(Algorithm::Greedy)).is_err()
    }

    fn request(&self, to: NavCell) -> PathRequest {
        PathRequest::to(to).profile(self.map.graph.profile.clone())
    }
}
