//! What the `editors` module tells sync about the entities that a map loader has spawned.

use std::sync::Arc;

use bevy::{ecs::entity::EntityHashMap, platform::collections::HashMap, prelude::*};
use bevy_ecs_tilemap::tiles::TileFlip;
use smallvec::SmallVec;

use super::{geometry::Geometry, paint::Paint};
use crate::geometry::Outline;

/// Marks a layer or a tilemap of an editor's map. It replaces the entity's tilemap components,
/// which say where the tiles are drawn and not where their cells are. With `None` the entity adds
/// nothing to the grid.
#[derive(Component, Clone)]
#[component(clone_behavior = Ignore)]
pub(crate) struct EditorLayer(pub Option<Arc<Reading>>);

/// How to read a layer or a tilemap of an editor's map.
pub(crate) struct Reading {
    pub geometry: Geometry,
    /// What to add to the entity's z, so that the layers lie as they do in the editor.
    pub lift: f32,
    /// Its place among the layers of its map, from the bottom.
    pub order: u32,
    /// What it says where it has no tile. With `None` it only adds tiles to the cells of others.
    pub blank: Option<Paint>,
    /// The tile id of each texture index. One that is not listed is its own id.
    pub ids: HashMap<u32, u32>,
    /// The `IntGrid` value under each tile that the loader spawned.
    pub values: EntityHashMap<u32>,
    /// With a legend it is navigable even without a `NavLayer`.
    pub legend: Option<Box<dyn Legend>>,
}

impl Reading {
    pub(crate) fn new(geometry: Geometry, blank: Option<Paint>) -> Self {
        Self {
            geometry,
            lift: 0.0,
            order: 0,
            blank,
            ids: default(),
            values: default(),
            legend: None,
        }
    }
}

impl EditorLayer {
    pub(crate) fn new(reading: Option<Reading>) -> Self {
        Self(reading.map(Arc::new))
    }
}

/// The `IntGrid` value that the game has given a tile in place of the file's.
#[derive(Component, Clone, Copy)]
#[component(immutable, clone_behavior = Ignore)]
pub(crate) struct EditedValue(pub u32);

/// One tile of an editor's layer.
#[cfg_attr(
    not(all(feature = "tiled", feature = "ldtk")),
    expect(dead_code, reason = "each editor's legend reads a part")
)]
pub(crate) struct EditorTile {
    /// Its lattice coordinates in its own tilemap.
    pub at: IVec2,
    pub id: Option<u32>,
    pub flip: TileFlip,
    pub value: Option<u32>,
    /// What a `NavTile` or a rule of a `NavLayer` makes of it. This beats the file.
    pub named: Option<Paint>,
    /// What its `NavLayer` makes of it if the file says nothing.
    pub unnamed: Option<Paint>,
}

/// What the editor's file says of the tiles of one layer.
pub(crate) trait Legend: Send + Sync {
    /// Lists what `tile` paints, by the layer's lattice coordinates.
    fn read(&self, tile: &EditorTile, paints: &mut Paints);
}

pub(crate) type Paints = SmallVec<[(IVec2, Paint); 4]>;

/// An object or an entity that was placed in an editor. Its shapes are in its own space.
#[derive(Component, Clone, Debug)]
#[component(clone_behavior = Ignore)]
pub(crate) struct EditorObject {
    /// The whole object, which a `NavObstacle` on it covers.
    pub outline: Outline,
    /// The point that says where it is. Tiled puts an object's origin on a corner.
    pub anchor: Vec2,
    /// Where the picture that the loader gave it shows that point. It is zero if it has none.
    pub drawn_anchor: Vec2,
    /// The layer that it paints on, and what it paints there.
    pub layer: Entity,
    pub paints: Vec<(Outline, Paint)>,
}
