//! What each layer says of a cell, and which of them wins.

use crate::map::NavTile;

/// What one layer says of one cell, from the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Paint {
    /// Nothing is in the way. It is what an obstacle layer says where it has no tile.
    Clear,
    /// The ground is missing. It is what a terrain layer says where it has no tile.
    Void,
    /// Plain floor: a terrain tile that nothing names.
    Ground,
    /// Prices the open ground below it, and leaves walls as they are.
    #[cfg(feature = "tiled")]
    Zone(NavTile),
    /// Decides the cell, unless a higher layer does.
    Tile(NavTile),
    /// Blocks the cell, whatever lies above.
    Wall(NavTile),
}

impl Paint {
    /// A wall if the tile is blocked, and otherwise a tile like any other.
    pub(crate) fn obstacle(tile: NavTile) -> Self {
        if tile.is_open() { Self::Tile(tile) } else { Self::Wall(tile) }
    }
}

/// A layer's z, and its place among the layers of its map for when those have the same z.
pub(super) type Height = (f32, u32);

/// The highest of some tiles. At equal height the costliest wins, and blocked is costliest of all.
#[derive(Default)]
struct Topmost(Option<(Height, NavTile)>);

impl Topmost {
    #[inline]
    fn add(&mut self, height: Height, tile: NavTile) {
        let rank =
            |(height, tile): (Height, NavTile)| (height, tile.cost.wrapping_sub(1), !tile.kind);
        if self.0.is_none_or(|top| rank((height, tile)) > rank(top)) {
            self.0 = Some((height, tile));
        }
    }
}

/// What all layers say of one cell.
#[derive(Default)]
pub(super) struct Stack {
    named: Topmost,
    zone: Topmost,
    ground: bool,
    clear: bool,
    void: bool,
}

impl Stack {
    #[inline(always)]
    pub(super) fn add(&mut self, height: Height, paint: Paint) {
        match paint {
            Paint::Clear => self.clear = true,
            Paint::Void => self.void = true,
            Paint::Ground => self.ground = true,
            #[cfg(feature = "tiled")]
            Paint::Zone(tile) => self.zone.add(height, tile),
            Paint::Tile(tile) => self.named.add(height, tile),
            Paint::Wall(tile) => self.named.add((f32::INFINITY, 0), tile),
        }
    }

    #[inline]
    pub(super) fn tile(&self) -> NavTile {
        let tile = match self.named.0 {
            Some((_, tile)) => tile,
            None if self.ground || (self.clear && !self.void) => NavTile::OPEN,
            None => NavTile::BLOCKED,
        };
        match self.zone.0 {
            Some((height, zone))
                if tile.is_open() && self.named.0.is_none_or(|named| named.0 <= height) =>
            {
                if zone.kind == 0 { zone.of_kind(tile.kind) } else { zone }
            }
            _ => tile,
        }
    }
}
