//! What a kind of unit may enter, and its size.

use bevy::prelude::{Component, Reflect, ReflectComponent, ReflectDefault};
use smallvec::SmallVec;

use super::tile::NavTile;

/// What a kind of unit may enter, what it pays there, and its size.
///
/// Put it on an agent, or give it to one request with
/// [`PathRequest::profile`](crate::PathRequest::profile). Equal profiles share their tables.
///
/// ```
/// # use bevy_tilenav::prelude::*;
/// const WATER: u8 = 1;
/// const LOCKED: u8 = 2;
/// let boat = NavProfile::only([WATER]);
/// let jailer = NavProfile::default().cost([LOCKED], 1);
/// let ogre = NavProfile::default().size(2);
/// ```
#[derive(Component, Clone, Debug, PartialEq, Eq, Hash, Reflect)]
#[component(immutable)]
#[reflect(Component, Default)]
#[type_path = "bevy_tilenav::grid::profile"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NavProfile {
    /// Each named kind with its cost, sorted by kind.
    costs: SmallVec<[(u8, u8); 8]>,
    /// Whether kinds that are not named are closed.
    exclusive: bool,
    size: u8,
}

impl Default for NavProfile {
    fn default() -> Self {
        Self { costs: SmallVec::new(), exclusive: false, size: 1 }
    }
}

impl NavProfile {
    /// The largest [`size`](Self::size).
    pub const MAX_SIZE: u8 = 16;

    /// A unit that enters only these kinds of terrain, at cost 1.
    pub fn only(kinds: impl IntoIterator<Item = u8>) -> Self {
        Self { exclusive: true, ..Self::default() }.cost(kinds, 1)
    }

    /// Lets the unit enter these kinds at `cost`, even where they are blocked for others.
    /// Kind 0 names open tiles of no kind.
    #[must_use]
    pub fn cost(mut self, kinds: impl IntoIterator<Item = u8>, cost: u8) -> Self {
        for kind in kinds {
            match self.costs.binary_search_by_key(&kind, |rule| rule.0) {
                Ok(at) => self.costs[at].1 = cost,
                Err(at) => self.costs.insert(at, (kind, cost)),
            }
        }
        self
    }

    /// Keeps the unit out of these kinds.
    #[must_use]
    pub fn block(self, kinds: impl IntoIterator<Item = u8>) -> Self {
        self.cost(kinds, 0)
    }

    /// Makes the unit cover `size` by `size` cells, or on a hex map every cell less than `size`
    /// steps from its middle. It pays the costliest cell that it covers.
    ///
    /// The cells of its paths name the lowest, leftmost cell of the square, or the middle of the
    /// hexagon. Its `Transform` is always at its middle.
    #[must_use]
    pub fn size(self, size: u8) -> Self {
        Self { size, ..self }
    }

    #[inline]
    pub(crate) fn is_default(&self) -> bool {
        self.costs.is_empty() && !self.exclusive && self.size == 1
    }

    /// What [`size`](Self::size) has set.
    pub fn get_size(&self) -> u8 {
        self.size
    }

    /// Fills `prices` with the [`price`](Self::price) of each of `tiles`.
    #[inline]
    pub(crate) fn price_all(&self, tiles: &[NavTile], prices: &mut [u8]) {
        // One rule at a time vectorises.
        for (price, tile) in prices.iter_mut().zip(tiles) {
            *price = if self.exclusive { 0 } else { tile.cost };
        }
        for &(kind, cost) in &self.costs {
            for (price, tile) in prices.iter_mut().zip(tiles) {
                *price = if tile.kind == kind && *tile != NavTile::BLOCKED { cost } else { *price };
            }
        }
    }

    /// What the unit pays to enter `tile`, or 0 if it may not.
    #[inline]
    pub fn price(&self, tile: NavTile) -> u8 {
        let mut price = [0];
        self.price_all(&[tile], &mut price);
        price[0]
    }
}
