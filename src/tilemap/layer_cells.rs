//! The copy of one tilemap, or of one layer of an editor's map.

use std::sync::Arc;

use bevy::{
    math::{Affine2, U16Vec2},
    platform::collections::HashMap,
    prelude::*,
};
use bevy_ecs_tilemap::map::TilemapType;
use smallvec::SmallVec;

use super::{
    cache::Record,
    editor_layer::Reading,
    layer::NavLayer,
    paint::{Height, Paint, Stack},
};
use crate::{
    geometry::{Bounds, LatticePos, Moves, NavCell, Tiling},
    spaces::SpaceId,
};

/// A place in a layer's palette, counted from 1.
pub(super) type Mark = u16;
pub(super) const NO_TILE: Mark = 0;

/// Where a tilemap is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Pose {
    /// From its own lattice coordinates to the world.
    pub to_world: Affine2,
    pub height: Height,
    pub floor: i32,
}

/// Where a layer lies on the grid.
#[derive(Clone, Copy, Debug)]
pub(super) struct Placed {
    /// The grid's position of its tile (0, 0).
    pub origin: LatticePos,
    /// Its pose when that was settled.
    pub pose: Pose,
    /// Whether it lies between cells, and was moved to the nearest.
    pub snapped: bool,
}

pub(super) struct LayerCells {
    pub entity: Entity,
    pub space: SpaceId,
    pub rules: NavLayer,
    pub reading: Option<Arc<Reading>>,
    pub map_type: TilemapType,
    pub size: UVec2,
    /// The size, grown to hold the tiles that lie outside it.
    pub span: UVec2,
    pub pose: Pose,
    /// `None` if it is not on the grid.
    pub placed: Option<Placed>,
    /// The box of the grid's cells that it lies over.
    pub spans: Bounds,
    /// Whether it needs placing again.
    pub is_moved: bool,
    /// The positions on the grid whose tiles have changed.
    pub dirty: Vec<LatticePos>,
    /// What it says within its size where it has no tile.
    pub blank: Option<Paint>,
    pub tiles: usize,
    palette: Vec<Paint>,
    /// One for each position within the size. Empty until there is a tile.
    marks: Vec<Mark>,
    /// Tiles that share a position or lie outside the size.
    extra: HashMap<U16Vec2, SmallVec<[Mark; 2]>>,
}

impl LayerCells {
    pub(super) fn new(
        (entity, space): (Entity, SpaceId),
        (rules, reading): (NavLayer, Option<Arc<Reading>>),
        (map_type, size): (TilemapType, UVec2),
        pose: Pose,
    ) -> Self {
        let blank = reading.as_ref().map_or(Some(Paint::Void), |reading| reading.blank);
        Self {
            entity,
            blank: blank.map(|blank| if rules.obstacles { Paint::Clear } else { blank }),
            space,
            rules,
            spans: Bounds::EMPTY,
            is_moved: true,
            dirty: Vec::new(),
            reading,
            map_type,
            size,
            span: size,
            pose,
            placed: None,
            tiles: 0,
            palette: Vec::new(),
            marks: Vec::new(),
            extra: HashMap::new(),
        }
    }

    pub(super) fn tiling(&self) -> Tiling {
        Tiling { map_type: self.map_type, moves: Moves::default() }
    }

    #[inline(always)]
    pub(super) fn mark(&mut self, paint: Paint) -> Mark {
        let place = self.palette.iter().position(|&known| known == paint).unwrap_or_else(|| {
            self.palette.push(paint);
            self.palette.len() - 1
        });
        (place + 1).min(Mark::MAX.into()) as Mark
    }

    #[inline]
    pub(super) fn paint(&self, mark: Mark) -> Paint {
        self.palette[usize::from(mark) - 1]
    }

    /// Turns paint on points of its own lattice into records, leaving out those beyond its size.
    pub(super) fn records(
        &mut self,
        slot: u16,
        paints: impl IntoIterator<Item = (IVec2, Paint)>,
    ) -> impl Iterator<Item = Record> {
        paints.into_iter().filter_map(move |(at, paint)| {
            let cell = self.tiling().cell(LatticePos { at, floor: 0 });
            let at = U16Vec2::try_from(IVec2::new(cell.x, cell.y)).ok()?;
            self.index(at).map(|_| Record { slot, at, mark: self.mark(paint) })
        })
    }

    #[inline]
    fn index(&self, at: U16Vec2) -> Option<usize> {
        let at = at.as_uvec2();
        at.cmplt(self.size).all().then(|| at.y as usize * self.size.x as usize + at.x as usize)
    }

    /// The first mark at a position within its size.
    #[inline]
    pub(super) fn mark_at(&self, at: U16Vec2) -> Option<Mark> {
        self.index(at).map(|index| self.marks.get(index).copied().unwrap_or(NO_TILE))
    }

    #[inline(always)]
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

    /// Whether it says nothing of any cell, as the tilemap of an unused tileset does.
    pub(super) fn is_blank(&self) -> bool {
        self.blank.is_none() && self.tiles == 0
    }

    /// The grid's position of the tile at `at`, were tile (0, 0) on `origin`.
    #[inline]
    pub(super) fn pos(&self, origin: LatticePos, at: UVec2) -> LatticePos {
        origin.offset(self.tiling().pos(at.as_ivec2().into()).at)
    }

    /// The box of the grid's cells that it spans from `origin`.
    pub(super) fn extent(&self, origin: LatticePos, tiling: Tiling) -> Bounds {
        // Offset rows and columns alternate, so the extremes may be one in from a corner.
        let ends = |side: u32| [0, 1.min(side - 1), side.saturating_sub(2), side - 1];
        let tiles =
            ends(self.span.y).into_iter().flat_map(|y| ends(self.span.x).map(|x| UVec2::new(x, y)));
        Bounds::around(tiles.map(|at| {
            let NavCell { x, y, floor } = tiling.cell(self.pos(origin, at));
            IVec3::new(x, y, floor)
        }))
    }

    /// Adds what this layer says of `pos` to `stack`.
    #[inline(always)]
    pub(super) fn judge(&self, pos: LatticePos, stack: &mut Stack) {
        let Some(placed) = &self.placed else { return };
        let cell = self.tiling().cell(pos.offset(-placed.origin.at));
        let Ok(at) = U16Vec2::try_from(IVec2::new(cell.x, cell.y)) else { return };
        let first = self.mark_at(at);
        let extra = self.extra.get(&at).map_or(&[][..], |marks| marks);
        let is_bare = first == Some(NO_TILE) && extra.is_empty();
        // A tile beats the weak blanks anyway, and a zone needs the ground that they give.
        let is_weak = |blank| matches!(blank, Paint::Clear | Paint::Void) && first.is_some();
        if let Some(blank) = self.blank.filter(|&blank| is_bare || is_weak(blank)) {
            stack.add(self.pose.height, blank);
        }
        if let Some(mark) = first.filter(|&mark| mark != NO_TILE) {
            stack.add(self.pose.height, self.paint(mark));
        }
        extra.iter().for_each(|&mark| stack.add(self.pose.height, self.paint(mark)));
    }
}
