//! What the tiles of an `LDtk` layer paint.

use bevy::{
    math::Affine2,
    platform::collections::{HashMap, HashSet},
    prelude::*,
};
use bevy_ecs_ldtk::{
    ldtk::{Definitions, LayerDefinition, Type},
    prelude::*,
    utils::ldtk_pixel_coords_to_grid_coords,
};

use super::Cells;
use crate::{
    editors::{MapKey, NavMap, nav_map::Rule},
    geometry::{Lattice, Moves, Outline, Polygon},
    map::NavTile,
    tilemap::{EditorTile, Legend, Paint, Paints},
};

/// Any wall blocks its cell, so a tile that is drawn over one never opens it.
pub(super) fn paint(rule: Rule) -> Option<Paint> {
    match rule {
        Rule::Tile(tile) => Some(Paint::obstacle(tile)),
        Rule::Ignore => None,
    }
}

pub(super) struct LayerLegend {
    by_value: HashMap<u32, Option<Paint>>,
    by_tile_id: HashMap<u32, Option<Paint>>,
    /// What a tile paints that neither of those names.
    other: Option<Paint>,
    is_int_grid: bool,
    /// Where tile 0 is drawn. The loader also gives that id to the values that draw nothing.
    tile_zero: HashSet<IVec2>,
    /// From the layer's lattice to the level's.
    to_level: Affine2,
    level: IRect,
    /// The picture of a tile, about the centre of its cell on the layer's lattice.
    picture: Rect,
}

impl LayerLegend {
    /// `level` are the cells that it paints on.
    pub(super) fn new(
        rules: &NavMap,
        definitions: &Definitions,
        layer: &LayerInstance,
        level: Cells,
    ) -> Self {
        let definition = definitions.layers.iter().find(|it| it.uid == layer.layer_def_uid);
        let tileset = definitions.tilesets.iter().find(|it| Some(it.uid) == layer.tileset_def_uid);
        let is_int_grid = layer.layer_instance_type == Type::IntGrid;
        let other = rules
            .by_name([&layer.identifier])
            .or(is_int_grid.then_some(Rule::Tile(NavTile::BLOCKED)));
        let by_value = definition.into_iter().flat_map(values).filter_map(|(value, mut names)| {
            let rule =
                rules.by_name(names.next()).or(rules.by_number(value)).or(rules.by_name(names));
            Some((value, paint(rule?)))
        });
        let mut by_tile_id = HashMap::new();
        for tag in tileset.iter().flat_map(|tileset| &tileset.enum_tags) {
            let Some(rule) = rules.by_name([&tag.enum_value_id]) else { continue };
            // Of several tags the costliest counts, and a wall is costliest of all.
            let rank = |rule: &Rule| match rule {
                Rule::Tile(tile) => Some(tile.cost.wrapping_sub(1)),
                Rule::Ignore => None,
            };
            for &id in &tag.tile_ids {
                let known = by_tile_id.entry(id as u32).or_insert(rule);
                *known = core::cmp::max_by_key(*known, rule, rank);
            }
        }
        let own = Cells::of(layer);
        // The editor hangs all layers from the top of the level, whatever their last row overhangs.
        let rise = level.size.y * level.pitch - own.size.y * own.pitch;
        let side = tileset.map_or(1.0, |it| it.tile_grid_size as f32 / own.pitch as f32);
        let pivot = definition.map_or(Vec2::ZERO, |it| Vec2::new(it.tile_pivot_x, it.tile_pivot_y));
        let middle = (pivot - 0.5) * (1.0 - side) * Vec2::new(1.0, -1.0);
        Self {
            by_value: by_value.collect(),
            by_tile_id: by_tile_id.into_iter().map(|(id, rule)| (id, paint(rule))).collect(),
            other: other.and_then(paint),
            is_int_grid,
            tile_zero: (layer.auto_layer_tiles.iter().filter(|tile| tile.t == 0))
                .map(|tile| {
                    ldtk_pixel_coords_to_grid_coords(tile.px, own.size.y, IVec2::splat(own.pitch))
                        .into()
                })
                .collect(),
            to_level: level.to_level().inverse()
                * Affine2::from_translation(Vec2::Y * rise as f32)
                * own.to_level(),
            level: IRect::from_corners(IVec2::ZERO, level.size - 1),
            picture: Rect::from_center_size(middle, Vec2::splat(side)),
        }
    }

    /// Paints the level's cells under `part` of the layer's cell `at`.
    fn spread(&self, at: IVec2, part: Rect, paint: Option<Paint>, paints: &mut Paints) {
        let Some(paint) = paint else { return };
        if part == CELL && self.to_level.abs_diff_eq(Affine2::IDENTITY, 1e-4) {
            return paints.push((at, paint));
        }
        let to_level = self.to_level * Affine2::from_translation(at.as_vec2());
        let outline = Outline(vec![Polygon::rectangle(part).transformed(to_level)]);
        let cells = outline.cells(Lattice::Square(Moves::Eight), self.level);
        paints.extend(cells.into_iter().map(|at| (at, paint)));
    }
}

const CELL: Rect = Rect { min: Vec2::splat(-0.5), max: Vec2::splat(0.5) };

impl Legend for LayerLegend {
    fn read(&self, tile: &EditorTile, paints: &mut Paints) {
        if let Some(Paint::Tile(named) | Paint::Wall(named)) = tile.named {
            return self.spread(tile.at, CELL, Some(Paint::obstacle(named)), paints);
        }
        let other = tile.unnamed.filter(|paint| matches!(paint, Paint::Wall(_))).or(self.other);
        let is_drawn =
            |id: &u32| *id != 0 || !self.is_int_grid || self.tile_zero.contains(&tile.at);
        let tagged = tile.id.filter(is_drawn).and_then(|id| self.by_tile_id.get(&id)).copied();
        if !self.is_int_grid {
            return self.spread(tile.at, self.picture, tagged.unwrap_or(other), paints);
        }
        if tile.value != Some(0) {
            let named = tile.value.and_then(|value| self.by_value.get(&value)).copied();
            self.spread(tile.at, CELL, named.unwrap_or(other), paints);
        }
        self.spread(tile.at, self.picture, tagged.flatten(), paints);
    }
}

/// Each `IntGrid` value of a layer, with its own name and then that of its group.
fn values(layer: &LayerDefinition) -> impl Iterator<Item = (u32, impl Iterator<Item = &str>)> {
    layer.int_grid_values.iter().map(|value| {
        let group = layer.int_grid_values_groups.iter().find(|group| group.uid == value.group_uid);
        let names = [&value.identifier].into_iter().chain(group.map(|group| &group.identifier));
        (value.value as u32, names.map(|name| name.as_deref().unwrap_or_default()))
    })
}

/// A name that the project does not have is most likely misspelt.
pub(super) fn warn_of_unknown_names(rules: &NavMap, definitions: &Definitions) {
    let of_layers = definitions.layers.iter().flat_map(|layer| {
        values(layer).flat_map(|(_, names)| names).chain([layer.identifier.as_str()])
    });
    let tags = definitions.tilesets.iter().flat_map(|tileset| &tileset.enum_tags);
    let of_entities =
        definitions.entities.iter().flat_map(|it| it.tags.iter().chain([&it.identifier]));
    let known: Vec<&str> = of_layers
        .chain(tags.map(|tag| &tag.enum_value_id).chain(of_entities).map(String::as_str))
        .collect();
    let unknown = rules.rules.iter().filter_map(|(key, _)| match key {
        MapKey::Name(name) if !known.iter().any(|known| key.is_name(known)) => Some(name),
        _ => None,
    });
    let unknown: Vec<&String> = unknown.collect();
    if !unknown.is_empty() {
        warn_once!(
            "a NavMap has rules for {unknown:?}, which its LDtk project does not have: name an IntGrid \
             value or its group, a tileset's enum tag, an entity, an entity's tag or a layer"
        );
    }
}
