//! Paths by direct call.

use bevy::prelude::*;

use crate::{
    grid::{NavCell, NavGrid, NavProfile, Site},
    request::{NavPlace, PathRequest, Resolver},
    search::{Aim, Algorithm, Answer, Begun, DStarLite, Job, NavPath, PathError, Question},
    tables::View,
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

    /// Whether a unit with the default profile can get from one cell to another. It needs no
    /// search unless the map has ledges or one-way links.
    pub fn is_reachable(&self, from: impl Into<NavCell>, to: impl Into<NavCell>) -> bool {
        let (from, to, view) = (from.into(), to.into(), self.standard_view());
        if view.graph.is_directed() {
            return self.find_path(from, to).is_ok();
        }
        self.region(from).is_some_and(|region| self.region(to) == Some(region))
    }

    /// Whether walls on `cells` would leave no way from one cell to another. Nothing changes.
    /// For the route that would be left, ask for a path [`avoiding`](PathRequest::avoiding) them.
    pub fn would_block(
        &self,
        cells: impl IntoIterator<Item = impl Into<NavCell>>,
        from: impl Into<NavCell>,
        to: impl Into<NavCell>,
    ) -> bool {
        let (from, request) = (from.into(), PathRequest::to(to.into()).avoiding(cells));
        // Any path will do, and greedy search finds one soonest.
        request.options.avoid.contains(&from)
            || self.find_path(from, request.algorithm(Algorithm::Greedy)).is_err()
    }

    /// The connected region of an open cell, for the default profile.
    pub(crate) fn region(&self, cell: NavCell) -> Option<u32> {
        let view = self.standard_view();
        let node = view.graph.open_node(view.graph.tiling.site(cell))?;
        Some(view.regions.of(&view.graph, node))
    }

    /// The view, the start and the aim of a direct call.
    #[inline]
    pub(super) fn resolve(
        &self,
        start: NavPlace,
        request: &PathRequest,
    ) -> Result<(&View, Site, Aim), PathError> {
        let view = self.view_of(request.profile.as_ref())?;
        let locate = |_: Entity| Err(PathError::EntityInDirectCall);
        let resolver = Resolver { layout: self.layout(), size: view.graph.size, locate };
        let (start, _) = resolver.area(start, 0, None)?;
        Ok((view, start, resolver.aim(request, start.floor)?))
    }

    #[inline]
    pub(crate) fn view_of(&self, profile: Option<&NavProfile>) -> Result<&View, PathError> {
        profile.map_or_else(|| Ok(self.standard_view()), |profile| self.view(profile))
    }

    pub(super) fn answer(
        &self,
        start: NavPlace,
        request: &PathRequest,
        kept: &mut Option<Box<DStarLite>>,
    ) -> Answer {
        let (view, start, aim) = self.resolve(start, request)?;
        let question = Question { start, aim: &aim, options: &request.options };
        let mut scratch = self.pool.take(view.graph.shape.len());
        let answer = match Job::begin(view, question, &mut scratch, kept) {
            Err(error) => Err(error),
            Ok(Begun::Answered(path)) => Ok(path),
            Ok(Begun::Searching(ref mut job)) => {
                let answer = job.advance(view, question, &mut scratch, u64::MAX);
                job.keep(kept);
                view.earn(scratch.work);
                answer.unwrap_or(Err(PathError::Unreachable))
            }
        };
        self.pool.give(scratch);
        answer
    }
}
