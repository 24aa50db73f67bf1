//! Why a grid refuses a change.

use crate::geometry::NavCell;

/// Why a grid could not be built, read or changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GridError {
    /// The maps and floors hold more than 2²⁶ cells between them.
    #[error("the grid would hold more than 67,108,864 cells")]
    TooLarge,
    /// A cell is more than 2²⁴ cells from the origin.
    #[error("a cell is more than 16,777,216 cells from the origin")]
    TooFar,
    /// The cell size or the transform is zero, infinite or NaN.
    #[error("the cell size or the transform is zero or not finite")]
    BadGeometry,
    /// A thin wall or a ledge was asked for between cells that share no edge.
    #[error("{0} and {1} share no edge")]
    NotNeighbours(NavCell, NavCell),
    /// A link was given a length of zero.
    #[error("a link must be at least 1 long")]
    ZeroLength,
    /// A map in text could not be read.
    #[error("line {line}: {problem}")]
    Text {
        /// The line, counted from 1.
        line: usize,
        /// What is wrong with it.
        problem: String,
    },
}
