//! Reads the layers of a Tiled map from its file.

use std::{collections::VecDeque, sync::Arc};

use bevy::{ecs::entity::EntityHashMap, platform::collections::HashMap, prelude::*};
use bevy_ecs_tiled::prelude::{
    TileFlip, TiledLayerId, TiledMap, TiledMapAsset, TiledObjectId, TiledTileId, TiledTilesetId,
    TilemapAnchor, grid_size_from_map, tiled, tiled::LayerType, tilemap_type_from_map,
};

use super::{
    Cells, Layer,
    editor_space::EditorSpace,
    legend::{LayerLegend, TilesetLegend},
    objects::Objects,
    properties::Verdict,
};
use crate::{
    editors::{NavMap, children, inherited, nav_map::ReadWith},
    map::NavTile,
    tilemap::{Paint, Reading},
};

pub(super) struct Source<'a> {
    world: &'a World,
    asset: &'a TiledMapAsset,
    anchor: TilemapAnchor,
    rules: Option<&'a NavMap>,
    pub cells: Cells,
    space: EditorSpace,
    /// Each layer by its entity, with what it and its groups say of all that is on it.
    layers: EntityHashMap<(tiled::Layer<'a>, Verdict)>,
    /// By tileset. It is empty without a `NavMap`.
    tilesets: Vec<Arc<TilesetLegend>>,
}

impl<'a> Source<'a> {
    /// `None` while the map's file is not loaded.
    pub(super) fn open(
        world: &'a World,
        map: Entity,
        spawned: &[Layer],
        commands: &mut Commands,
    ) -> Option<Self> {
        let asset =
            world.get_resource::<Assets<TiledMapAsset>>()?.get(&world.get::<TiledMap>(map)?.0)?;
        let (file, anchor) = (&asset.map, *world.get::<TilemapAnchor>(map)?);
        let tile_sizes = spawned.iter().flat_map(|layer| layer.used(world)).filter_map(|tilemap| {
            let tileset = file.tilesets().get(world.get::<TiledTilesetId>(tilemap)?.0 as usize)?;
            Some(UVec2::new(tileset.tile_width, tileset.tile_height).as_vec2())
        });
        let shape = (
            tilemap_type_from_map(file),
            asset.tilemap_size.into(),
            grid_size_from_map(file).into(),
        );
        let cells = Cells::new(shape, anchor, tile_sizes);
        let (space, rules) = (EditorSpace::new(asset, cells), inherited::<NavMap>(world, map));
        commands.entity(map).try_insert(ReadWith(rules.cloned()));
        let mut listed = Vec::new();
        list_layers(&mut file.layers(), (rules, Verdict::default()), &mut listed);
        let ids = spawned
            .iter()
            .filter_map(|layer| Some((world.get::<TiledLayerId>(layer.entity)?.0, layer.entity)));
        let layers = pair(ids, listed.into_iter().map(|it| (it.0.id(), it))).collect();
        let tilesets = rules.into_iter().flat_map(|rules| {
            file.tilesets()
                .iter()
                .map(move |tileset| Arc::new(TilesetLegend::new(rules, tileset, space)))
        });
        Some(Self {
            world,
            asset,
            anchor,
            rules,
            cells,
            space,
            layers,
            tilesets: tilesets.collect(),
        })
    }

    fn find(&self, layer: &Layer) -> Option<(tiled::Layer<'a>, Verdict)> {
        self.layers.get(&layer.entity).copied()
    }

    /// Completes the reading of a layer's own entity, and describes its objects.
    pub(super) fn read_layer(
        &self,
        layer: &Layer,
        mut rectangle: Reading,
        commands: &mut Commands,
    ) -> Option<Reading> {
        let (data, verdict) = self.find(layer)?;
        if let LayerType::Objects(objects) = data.layer_type() {
            let Self { asset, anchor, rules, space, .. } = *self;
            let reader = Objects { asset, anchor, rules, space, layer: (layer.entity, verdict) };
            let ids = children(self.world, layer.entity)
                .filter_map(|entity| Some((self.world.get::<TiledObjectId>(entity)?.0, entity)));
            for (entity, object) in pair(ids, objects.objects().map(|it| (it.id(), it))) {
                commands.entity(entity).try_insert(reader.describe(&object));
            }
        }
        let Some(rules) = self.rules else {
            return (!layer.tilemaps.is_empty()).then_some(rectangle);
        };
        if rules.open_where_empty || verdict.is_wall() || !self.has_floor(layer, verdict) {
            rectangle.blank = Some(Paint::Clear);
        }
        rectangle.legend = Some(Box::new(LayerLegend { layer: verdict, tileset: None }));
        (!verdict.ignored && !matches!(data.layer_type(), LayerType::Group(_))).then_some(rectangle)
    }

    /// Whether any of a layer's tiles can be stood on. Only then does a missing tile mean a hole.
    fn has_floor(&self, layer: &Layer, verdict: Verdict) -> bool {
        let is_floor = |tile: Entity| {
            let tile = self.world.get_entity(tile).ok()?;
            let (id, tileset, &flip, named) = tile
                .get_components::<(&TiledTileId, &TiledTilesetId, &TileFlip, Option<&NavTile>)>()
                .ok()?;
            let tileset = self.tilesets.get(tileset.0 as usize)?;
            Some(named.map_or_else(|| tileset.is_floor(verdict, id.0, flip), |it| it.is_open()))
        };
        let mut tiles = layer.tilemaps.iter().flat_map(|&tilemap| children(self.world, tilemap));
        tiles.any(|tile| is_floor(tile) == Some(true))
    }

    /// Completes the reading of the tilemap that holds a layer's tiles from one tileset.
    pub(super) fn read_tilemap(
        &self,
        layer: &Layer,
        tilemap: Entity,
        mut tiles: Reading,
    ) -> Option<Reading> {
        let (_, verdict) = self.find(layer).filter(|(_, verdict)| !verdict.ignored)?;
        let place = self.world.get::<TiledTilesetId>(tilemap)?.0 as usize;
        let tileset = self.asset.map.tilesets().get(place)?;
        if tileset.image.is_none() {
            // The loader numbers a collection of images in this order, which differs on each load.
            let ids = tileset.tiles().filter(|(_, tile)| tile.image.is_some()).map(|(id, _)| id);
            tiles.ids = (0..).zip(ids).collect();
        }
        if let Some(tileset) = self.tilesets.get(place) {
            tiles.legend =
                Some(Box::new(LayerLegend { layer: verdict, tileset: Some(tileset.clone()) }));
        }
        Some(tiles)
    }
}

/// Lists layers from the bottom up, each group before its members. `outer` is their group's verdict.
fn list_layers<'a>(
    layers: &mut dyn Iterator<Item = tiled::Layer<'a>>,
    (rules, outer): (Option<&NavMap>, Verdict),
    listed: &mut Vec<(tiled::Layer<'a>, Verdict)>,
) {
    for layer in layers {
        let verdict = rules.map_or(outer, |rules| Verdict::of_layer(rules, &layer).or(outer));
        listed.push((layer, verdict));
        if let LayerType::Group(group) = layer.layer_type() {
            list_layers(&mut group.layers(), (rules, verdict), listed);
        }
    }
}

/// Matches entities with the file's items by id. Old files have no ids, so those that share one
/// are matched in order.
fn pair<T>(
    entities: impl Iterator<Item = (u32, Entity)>,
    items: impl Iterator<Item = (u32, T)>,
) -> impl Iterator<Item = (Entity, T)> {
    let mut by_id: HashMap<u32, VecDeque<Entity>> = HashMap::new();
    entities.for_each(|(id, entity)| by_id.entry(id).or_default().push_back(entity));
    items.filter_map(move |(id, item)| Some((by_id.get_mut(&id)?.pop_front()?, item)))
}
