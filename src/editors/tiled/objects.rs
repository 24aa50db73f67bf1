//! The outlines of Tiled's objects and collision shapes, and what the objects paint.

use bevy::{math::Affine2, prelude::*};
use bevy_ecs_tiled::prelude::{
    TileFlip, TiledMapAsset, TiledObject, TilemapAnchor, TilemapType, tile_size, tiled,
    tiled::{ObjectAlignment, ObjectData, ObjectShape},
};

use super::{editor_space::EditorSpace, form::rounded, properties::Verdict};
use crate::{
    editors::NavMap,
    geometry::{Outline, Polygon},
    map::NavTile,
    tilemap::{EditorObject, Paint},
};

/// An object's shape before it is turned, with y up and its position as the origin.
fn polygon(object: &ObjectData) -> Polygon {
    let line = |points: &[(f32, f32)], closed| Polygon {
        points: points.iter().map(|&(x, y)| Vec2::new(x, -y)).collect(),
        closed,
    };
    match object.shape {
        ObjectShape::Rect { width, height } | ObjectShape::Text { width, height, .. } => {
            rounded(Vec2::new(width, height), Vec2::ZERO)
        }
        ObjectShape::Ellipse { width, height } => {
            rounded(Vec2::new(width, height), Vec2::new(width, height) / 2.0)
        }
        ObjectShape::Capsule { width, height } => {
            rounded(Vec2::new(width, height), Vec2::splat(width.min(height) / 2.0))
        }
        ObjectShape::Polygon { ref points } => line(points, true),
        ObjectShape::Polyline { ref points } => line(points, false),
        ObjectShape::Point(..) => rounded(Vec2::ZERO, Vec2::ZERO),
    }
}

/// Points and text are notes on the map, and no shapes.
fn is_note(object: &ObjectData) -> bool {
    matches!(object.shape, ObjectShape::Point(..) | ObjectShape::Text { .. })
}

/// Turns an object, and puts it on `position`.
fn pose(object: &ObjectData, position: Vec2) -> Affine2 {
    Affine2::from_angle_translation(-object.rotation.to_radians(), position)
}

/// The picture of a tile.
pub(super) struct Picture {
    pub size: Vec2,
    /// How far its tileset shifts it when it is drawn.
    offset: Vec2,
    /// Its collision shapes, with its top left corner as the origin.
    pub shapes: Outline,
}

impl Picture {
    pub(super) fn new(rules: Option<&NavMap>, tile: &tiled::Tile) -> Self {
        let objects = tile.collision.iter().flat_map(tiled::ObjectLayerData::object_data);
        let collides = |object: &&ObjectData| {
            let verdict = rules.map(|rules| Verdict::of_object(rules, object));
            !is_note(object) && verdict.is_some_and(|verdict| !verdict.passable && !verdict.ignored)
        };
        let shapes = objects.filter(collides).map(|object| {
            polygon(object).transformed(pose(object, Vec2::new(object.x, -object.y)))
        });
        let part =
            tile.image_rect.as_ref().map(|part| IVec2::new(part.width, part.height).as_vec2());
        Self {
            size: part.unwrap_or_else(|| tile_size(tile).into()),
            offset: IVec2::new(tile.tileset().offset_x, -tile.tileset().offset_y).as_vec2(),
            shapes: Outline(shapes.collect()),
        }
    }

    /// From the space of its shapes to where they are drawn, if it is flipped, stretched to `size`,
    /// and stood with its bottom left corner on the origin.
    pub(super) fn drawn(&self, size: Vec2, flip: TileFlip) -> Affine2 {
        let to_unit = Affine2::from_translation(Vec2::new(-0.5, 0.5))
            * Affine2::from_scale(self.size.recip());
        let (swap, natural) = if flip.d {
            (Mat2::from_cols(-Vec2::Y, -Vec2::X), self.size.yx())
        } else {
            (Mat2::IDENTITY, self.size)
        };
        let mirror = Vec2::select(BVec2::new(flip.x, flip.y), -size, size);
        let middle = size / 2.0 + self.offset * size / natural;
        Affine2::from_mat2_translation(Mat2::from_diagonal(mirror) * swap, middle) * to_unit
    }
}

/// Reads the objects of one layer.
pub(super) struct Objects<'a> {
    pub asset: &'a TiledMapAsset,
    pub anchor: TilemapAnchor,
    pub rules: Option<&'a NavMap>,
    pub space: EditorSpace,
    pub layer: (Entity, Verdict),
}

impl Objects<'_> {
    pub(super) fn describe(&self, object: &tiled::Object) -> EditorObject {
        let (outline, shapes) = self.outlines(object);
        let (to_entity, bounds) = (self.to_entity(object), outline.bounds());
        let (anchor, drawn_anchor) = if object.get_tile().is_some() {
            let foot = self.space.cells.foot(bounds);
            let anchor = if shapes.0.is_empty() { foot } else { shapes.bounds().center() };
            (anchor, anchor + self.loader_margin(object))
        } else {
            (bounds.center(), Vec2::ZERO)
        };
        let [outline, shapes] = [outline, shapes].map(|it| it.transformed(to_entity));
        let mut paints = Vec::new();
        if let Some(verdict) = self.verdict(object).filter(|verdict| !verdict.ignored) {
            let wall = verdict.tile.filter(|_| verdict.is_wall());
            match verdict.tile {
                Some(tile) if tile.is_open() => {
                    // A picture hides what is under it, as a tile does. A mere shape does not.
                    let paint = if object.get_tile().is_some() { Paint::Tile } else { Paint::Zone };
                    paints.push((outline.clone(), paint(tile)));
                }
                Some(tile) if shapes.0.is_empty() => {
                    paints.push((outline.clone(), Paint::Wall(tile)));
                }
                _ => {}
            }
            if !verdict.passable && !shapes.0.is_empty() {
                paints.push((shapes, Paint::Wall(wall.unwrap_or(NavTile::BLOCKED))));
            }
        }
        let anchor = to_entity.transform_point2(anchor);
        EditorObject { outline, anchor, drawn_anchor, layer: self.layer.0, paints }
    }

    fn verdict(&self, object: &tiled::Object) -> Option<Verdict> {
        let rules = self.rules?;
        let of_tile = object.get_tile().and_then(|used| {
            let of_tile = Verdict::of_tile(rules, used.id(), &used.get_tile()?);
            Some(of_tile.or(Verdict::of_tileset(rules, used.get_tileset())))
        });
        let of_layer = if is_note(object) { Verdict::default() } else { self.layer.1 };
        Some(Verdict::of_object(rules, object).or(of_tile.unwrap_or_default().on(of_layer)))
    }

    /// The whole object and its tile's collision shapes, before it is turned and put in place.
    fn outlines(&self, object: &tiled::Object) -> (Outline, Outline) {
        let whole = polygon(object);
        let Some((used, tile)) = object.get_tile().and_then(|used| Some((used, used.get_tile()?)))
        else {
            return (Outline(vec![whole.transformed(self.space.cells.projection())]), default());
        };
        let picture = Picture::new(self.rules, &tile);
        // Old versions of Tiled save no size for a tile object that was not resized.
        let size = Outline(vec![whole]).bounds().size();
        let size = if size == Vec2::ZERO { picture.size } else { size };
        let flip = TileFlip { x: used.flip_h, y: used.flip_v, d: false };
        let aligned =
            Affine2::from_translation(-size * self.pivot(used.get_tileset().object_alignment));
        let to_object = aligned * picture.drawn(size, flip);
        let mut whole = rounded(picture.size, Vec2::ZERO).transformed(to_object);
        if self.is_isometric() {
            // The picture stands upright, and takes only the diamond of ground that it is on.
            let (bounds, pitch) = (Outline(vec![whole.clone()]).bounds(), self.space.cells.pitch);
            let half = pitch * bounds.half_size().x / pitch.x;
            let middle = bounds.center().with_y(bounds.min.y + half.y);
            whole.points =
                [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y].map(|way| middle + way * half).into();
        }
        (Outline(vec![whole]), picture.shapes.transformed(to_object))
    }

    /// The point of a tile object that its position names, as a share of its size.
    fn pivot(&self, alignment: ObjectAlignment) -> Vec2 {
        use ObjectAlignment as A;
        Vec2::from(match alignment {
            A::Unspecified if self.is_isometric() => (0.5, 0.0),
            A::Unspecified | A::BottomLeft => (0.0, 0.0),
            A::Bottom => (0.5, 0.0),
            A::BottomRight => (1.0, 0.0),
            A::Left => (0.0, 0.5),
            A::Center => (0.5, 0.5),
            A::Right => (1.0, 0.5),
            A::TopLeft => (0.0, 1.0),
            A::Top => (0.5, 1.0),
            A::TopRight => (1.0, 1.0),
        })
    }

    fn is_isometric(&self) -> bool {
        matches!(self.space.cells.geometry.map_type, TilemapType::Isometric(_))
    }

    /// How far left of an object's position the loader puts its entity.
    fn loader_margin(&self, object: &tiled::Object) -> Vec2 {
        match TiledObject::from_object_data(object) {
            TiledObject::Tile { width, .. } if self.is_isometric() => Vec2::X * width / 2.0,
            _ => Vec2::ZERO,
        }
    }

    /// From the space of an object's shape to that of its entity as the loader spawns it. The
    /// loader does not always put it where the editor shows it.
    fn to_entity(&self, object: &tiled::Object) -> Affine2 {
        let spawned =
            self.asset.object_relative_position(object, &self.anchor) - self.loader_margin(object);
        let EditorSpace { cells, to_lattice } = self.space;
        let on_screen = cells.projection().transform_point2(Vec2::new(object.x, -object.y));
        pose(object, spawned).inverse()
            * cells.geometry.to_local
            * to_lattice
            * pose(object, on_screen)
    }
}
