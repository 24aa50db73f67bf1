//! How to search.

use bevy::reflect::Reflect;

use super::error::PathError;
use crate::geometry::{Lattice, Moves, NavCell};

/// A way to search. One that cannot serve a map or a request hands over to [`AStar`](Self::AStar),
/// and [`NavPath::algorithm`](crate::NavPath::algorithm) says which ran.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Algorithm {
    /// The fastest exact search that the map and its tables allow.
    #[default]
    Auto,
    /// Plain A*, with no tables. Exact.
    AStar,
    /// A* with no heuristic. Exact.
    Dijkstra,
    /// Follows the heuristic alone. Finds a path if there is one, at any cost.
    Greedy,
    /// Jump point search. Exact. It needs [`Moves::Eight`] and the jump table.
    JumpPoint,
    /// A* from both ends. Exact.
    Bidirectional,
    /// The block search, which works on 16 by 16 cells at a time. Exact.
    Hierarchical,
    /// D* Lite. Exact. An agent keeps its search and repairs it as the map changes; for direct
    /// calls see [`NavReplanner`](crate::NavReplanner).
    DStarLite,
    /// Theta*, for paths at any angle. Never costlier than the cheapest path on the grid.
    ThetaStar,
    /// The path is read off a whole-map [`NavField`](crate::NavField). Exact. Requests that share
    /// a goal get this by themselves.
    Field,
}

/// An estimate of the cost that is left. A search with one that can overestimate still finds a
/// path, but it is not marked [optimal](crate::NavPath::is_optimal).
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Heuristic {
    /// `|dx| + |dy|`. Overestimates unless the moves are [`Moves::Four`].
    Manhattan,
    /// The length of the straight line. Never overestimates.
    Euclidean,
    /// The greater of `|dx|` and `|dy|`. Never overestimates.
    Chebyshev,
    /// The length of an 8-way walk. Overestimates on hex maps.
    Octile,
    /// The steps on a hex lattice. Overestimates on 8-way maps.
    Hex,
    /// Nothing: the search is Dijkstra's.
    Zero,
    /// The game's own function; see [`Heuristic::custom`]. It cannot be saved.
    #[cfg_attr(feature = "serde", serde(skip))]
    Custom(CustomHeuristic),
}

/// The function inside [`Heuristic::Custom`].
#[derive(Clone, Copy, Debug, Reflect)]
#[reflect(opaque, Clone)]
pub struct CustomHeuristic(pub(crate) fn(NavCell, NavCell) -> f32);

impl PartialEq for CustomHeuristic {
    fn eq(&self, other: &Self) -> bool {
        core::ptr::fn_addr_eq(self.0, other.0)
    }
}

impl Heuristic {
    /// The game's own estimate, in tiles, from a cell to a goal.
    pub fn custom(estimate: fn(NavCell, NavCell) -> f32) -> Self {
        Self::Custom(CustomHeuristic(estimate))
    }

    /// The tightest heuristic that never overestimates on `lattice`.
    pub(crate) fn of(lattice: Lattice) -> Self {
        match lattice {
            Lattice::Hex => Self::Hex,
            Lattice::Square(Moves::Four) => Self::Manhattan,
            Lattice::Square(_) => Self::Octile,
        }
    }

    pub(crate) fn is_admissible(self, lattice: Lattice) -> bool {
        match self {
            Self::Euclidean | Self::Chebyshev | Self::Zero => true,
            Self::Custom(_) => false,
            _ => self == Self::of(lattice) || lattice == Lattice::Square(Moves::Four),
        }
    }
}

/// The part of a request that the search reads.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Options {
    pub algorithm: Algorithm,
    pub heuristic: Option<Heuristic>,
    pub weight: f32,
    pub max_cost: Option<f32>,
    pub closest: bool,
    pub smooth: bool,
    pub radius: f32,
    pub avoid: Vec<NavCell>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            algorithm: Algorithm::Auto,
            heuristic: None,
            weight: 1.0,
            max_cost: None,
            closest: false,
            smooth: false,
            radius: 0.25,
            avoid: Vec::new(),
        }
    }
}

impl Options {
    pub(crate) fn check(&self) -> Result<(), PathError> {
        if !(1.0..=1000.0).contains(&self.weight) {
            Err(PathError::BadWeight)
        } else if self.max_cost.is_some_and(|cost| !(0.0..).contains(&cost)) {
            Err(PathError::BadCostLimit)
        } else if !(0.0..=0.5).contains(&self.radius) {
            Err(PathError::BadRadius)
        } else {
            Ok(())
        }
    }

    /// Whether the request leaves the estimate to the search.
    pub(crate) fn is_unsteered(&self) -> bool {
        self.heuristic.is_none() && self.weight <= 1.0
    }
}
