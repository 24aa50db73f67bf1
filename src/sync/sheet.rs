//! The copy of one tilemap.

use bevy::{
    math::{Affine2, U16Vec2},
    platform::collections::HashMap,
    prelude::*,
};
use bevy_ecs_tilemap::map::TilemapType;
use smallvec::SmallVec;

use super::NavLayer;
use crate::grid::{Bounds, Moves, NavCell, NavTile, Site, Tiling};

/// What one tile says of its cell: one of the constants, or a place in the palette after them.
pub(super) type Mark = u16;
const NO_TILE: Mark = 0;
const UNNAMED: Mark = 1;

/// Where a tilemap is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Pose {
    /// From its own lattice coordinates to the world.
    pub to_world: Affine2,
    pub z: f32,
    pub floor: i32,
}

#[derive(Debug)]
pub(super) struct Sheet {
    pub entity: Entity,
    pub layer: NavLayer,
    pub map_type: TilemapType,
    pub size: UVec2,
    /// The size, grown to hold the tiles that lie outside it.
    pub span: UVec2,
    pub pose: Pose,
    /// The grid's site of its tile (0, 0), and its pose when that was settled. `None` if it is
    /// not on the grid.
    pub placed: Option<(Site, Pose)>,
    pub warned: bool,
    pub tiles: usize,
    palette: Vec<NavTile>,
    /// One for each position within the size. Empty until there is a tile.
    marks: Vec<Mark>,
    /// Tiles that share a position or lie outside the size.
    extra: HashMap<U16Vec2, SmallVec<[Mark; 2]>>,
}

impl Sheet {
    pub(super) fn new(
        entity: Entity,
        layer: NavLayer,
        map_type: TilemapType,
        size: UVec2,
        pose: Pose,
    ) -> Self {
        Self {
            entity,
            layer,
            map_type,
            size,
            span: size,
            pose,
            placed: None,
            warned: false,
            tiles: 0,
            palette: Vec::new(),
            marks: Vec::new(),
            extra: HashMap::new(),
        }
    }

    pub(super) fn tiling(&self) -> Tiling {
        Tiling { map_type: self.map_type, moves: Moves::default() }
    }

    /// The mark of a tile that is named `tile`, or not named.
    #[inline]
    pub(super) fn mark(&mut self, tile: Option<NavTile>) -> Mark {
        let Some(tile) = tile.or(self.layer.obstacles.then_some(NavTile::BLOCKED)) else {
            return UNNAMED;
        };
        let place = self.palette.iter().position(|&known| known == tile).unwrap_or_else(|| {
            self.palette.push(tile);
            self.palette.len() - 1
        });
        (place + 2).min(Mark::MAX.into()) as Mark
    }

    #[inline]
    fn index(&self, at: U16Vec2) -> Option<usize> {
        let at = at.as_uvec2();
        at.cmplt(self.size).all().then(|| at.y as usize * self.size.x as usize + at.x as usize)
    }

    #[inline]
    pub(super) fn add(&mut self, at: U16Vec2, mark: Mark) {
        self.tiles += 1;
        if self.marks.is_empty() {
            self.marks = vec![NO_TILE; self.size.element_product() as usize];
        }
        match self.index(at).filter(|&index| self.marks[index] == NO_TILE) {
            Some(index) => self.marks[index] = mark,
            None => self.extra.entry(at).or_default().push(mark),
        }
    }

    pub(super) fn remove(&mut self, at: U16Vec2, mark: Mark) {
        self.tiles -= 1;
        if let Some(index) = self.index(at).filter(|&index| self.marks[index] == mark) {
            self.marks[index] = NO_TILE;
        } else if let Some(mut marks) = self.extra.remove(&at) {
            if let Some(place) = marks.iter().position(|&other| other == mark) {
                marks.swap_remove(place);
            }
            self.extra.extend((!marks.is_empty()).then_some((at, marks)));
        }
    }

    pub(super) fn measure_span(&mut self) {
        self.span = self.extra.keys().fold(self.size, |span, at| span.max(at.as_uvec2() + 1));
    }

    /// The grid's site of the tile at `at`, were tile (0, 0) on `origin`.
    #[inline]
    pub(super) fn site(&self, origin: Site, at: UVec2) -> Site {
        origin.offset(self.tiling().site(at.as_ivec2().into()).at)
    }

    /// The box of the grid's cells that it spans from `origin`.
    pub(super) fn extent(&self, origin: Site, tiling: Tiling) -> Bounds {
        // Offset rows and columns alternate, so the extremes may be one in from a corner.
        let ends = |side: u32| [0, 1.min(side - 1), side.saturating_sub(2), side - 1];
        let tiles =
            ends(self.span.y).into_iter().flat_map(|y| ends(self.span.x).map(|x| UVec2::new(x, y)));
        Bounds::around(tiles.map(|at| {
            let NavCell { x, y, floor } = tiling.cell(self.site(origin, at));
            IVec3::new(x, y, floor)
        }))
    }

    /// Adds what this sheet says of `site` to `stack`.
    #[inline]
    pub(super) fn judge(&self, site: Site, stack: &mut Stack) {
        let Some((origin, _)) = self.placed else { return };
        let cell = self.tiling().cell(site.offset(-origin.at));
        let Ok(at) = U16Vec2::try_from(IVec2::new(cell.x, cell.y)) else { return };
        if let Some(index) = self.index(at) {
            stack.covered = true;
            stack.ground_expected |= !self.layer.obstacles;
            self.weigh(self.marks.get(index).copied().unwrap_or(NO_TILE), stack);
        }
        for &mark in self.extra.get(&at).into_iter().flatten() {
            self.weigh(mark, stack);
        }
    }

    #[inline]
    fn weigh(&self, mark: Mark, stack: &mut Stack) {
        let Some(&tile) = self.palette.get(usize::from(mark).wrapping_sub(2)) else {
            stack.floor |= mark == UNNAMED;
            return;
        };
        let z = if self.layer.obstacles && !tile.is_open() { f32::INFINITY } else { self.pose.z };
        // At equal z the dearest wins, and blocked is dearest of all.
        let rank = |(z, tile): (f32, NavTile)| (z, tile.cost.wrapping_sub(1), !tile.kind);
        if stack.named.is_none_or(|named| rank((z, tile)) > rank(named)) {
            stack.named = Some((z, tile));
        }
    }
}

/// What the sheets say of one cell.
#[derive(Default)]
pub(super) struct Stack {
    named: Option<(f32, NavTile)>,
    floor: bool,
    covered: bool,
    ground_expected: bool,
}

impl Stack {
    #[inline]
    pub(super) fn tile(&self) -> NavTile {
        match self.named {
            Some((_, tile)) => tile,
            None if self.floor || (self.covered && !self.ground_expected) => NavTile::OPEN,
            None => NavTile::BLOCKED,
        }
    }
}
