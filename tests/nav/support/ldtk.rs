//! Writes small `LDtk` projects.
//!
//! The `IntGrid` values are 1 `Stone`, 2 `Mud` and 3 `Water`, and the last two are in the group `Wet`.
//! Tile 4 has the enum tag `Solid`, and tile 5 has `Slow`.

use bevy::prelude::*;
use bevy_ecs_ldtk::ldtk::{
    Definitions, EntityDefinition, EntityInstance, EnumTagValue, IntGridValueDefinition,
    IntGridValueGroupDefinition, LayerDefinition, LayerInstance, LdtkJson, Level, NeighbourLevel,
    TileInstance, TilesetDefinition, Type,
};

const TILESET: i32 = 100;
const ENTITY: i32 = 200;

/// The digits of rows that are split by `/`, each with its column and row from the top.
fn digits(rows: &str) -> impl Iterator<Item = (IVec2, Option<i32>)> {
    (0..).zip(rows.split('/')).flat_map(|(y, row)| {
        (0..)
            .zip(row.chars())
            .map(move |(x, it)| (IVec2::new(x, y), it.to_digit(10).map(|it| it as i32)))
    })
}

fn layer(name: &str, kind: Type, pitch: i32, rows: &str) -> LayerInstance {
    let size = digits(rows).last().map_or(IVec2::ZERO, |(at, _)| at + 1);
    LayerInstance {
        identifier: name.into(),
        layer_instance_type: kind,
        c_wid: size.x,
        c_hei: size.y,
        grid_size: pitch,
        tileset_def_uid: (kind != Type::Entities).then_some(TILESET),
        opacity: 1.0,
        visible: true,
        ..default()
    }
}

fn drawn(pitch: i32, rows: &str) -> impl Iterator<Item = TileInstance> {
    digits(rows).filter_map(move |(at, id)| {
        Some(TileInstance { t: id?, px: at * pitch, a: 1.0, ..default() })
    })
}

/// An `IntGrid` layer. Each of `auto_tiles` is a picture of tile ids, drawn over the one before.
pub fn int_grid(name: &str, pitch: i32, values: &str, auto_tiles: &[&str]) -> LayerInstance {
    LayerInstance {
        int_grid_csv: digits(values).map(|(_, value)| value.unwrap_or(0)).collect(),
        auto_layer_tiles: auto_tiles.iter().flat_map(|rows| drawn(pitch, rows)).collect(),
        ..layer(name, Type::IntGrid, pitch, values)
    }
}

pub fn tiles(name: &str, pitch: i32, rows: &str) -> LayerInstance {
    LayerInstance {
        grid_tiles: drawn(pitch, rows).collect(),
        ..layer(name, Type::Tiles, pitch, rows)
    }
}

/// Entities that are tagged `prop`, each with its name, its top left corner and its size in pixels.
pub fn entities(list: &[(&str, [i32; 4])]) -> LayerInstance {
    let entity = |&(name, [x, y, width, height]): &(&str, [i32; 4])| EntityInstance {
        identifier: name.into(),
        iid: format!("{name} at {x} {y}"),
        tags: vec!["prop".into()],
        def_uid: ENTITY,
        px: IVec2::new(x, y),
        width,
        height,
        ..default()
    };
    LayerInstance {
        entity_instances: list.iter().map(entity).collect(),
        ..layer("Things", Type::Entities, 16, "")
    }
}

/// A level at a place and a depth in the world. Its layers are listed from the top, and the last
/// gives its size.
pub fn level([world_x, world_y, world_depth]: [i32; 3], layers: Vec<LayerInstance>) -> Level {
    let last = layers.last().unwrap();
    Level {
        px_wid: last.c_wid * last.grid_size,
        px_hei: last.c_hei * last.grid_size,
        layer_instances: Some(layers),
        world_x,
        world_y,
        world_depth,
        ..default()
    }
}

/// A project of one level.
pub fn single(layers: Vec<LayerInstance>) -> LdtkJson {
    project(vec![level([0; 3], layers)])
}

/// A project whose levels all have the same layers, and are all neighbours.
pub fn project(mut levels: Vec<Level>) -> LdtkJson {
    let count = levels.len() as i32;
    for (number, level) in (0..).zip(&mut levels) {
        (level.uid, level.iid) = (number, format!("level {number}"));
        level.identifier.clone_from(&level.iid);
        level.neighbours = ((0..count).filter(|&other| other != number))
            .map(|other| NeighbourLevel { level_iid: format!("level {other}"), ..default() })
            .collect();
        for (uid, layer) in (0..).zip(level.layer_instances.iter_mut().flatten()) {
            (layer.layer_def_uid, layer.iid) = (uid, format!("layer {uid} of {number}"));
            if layer.layer_instance_type == Type::Entities {
                (layer.c_wid, layer.c_hei) = (level.px_wid / 16, level.px_hei / 16);
            }
        }
    }
    let tag = |name: &str, id| EnumTagValue { enum_value_id: name.into(), tile_ids: vec![id] };
    let tileset = TilesetDefinition {
        uid: TILESET,
        rel_path: Some("tiles.png".into()),
        tile_grid_size: 16,
        c_wid: 9,
        c_hei: 1,
        px_wid: 144,
        px_hei: 16,
        tags_source_enum_uid: Some(300),
        enum_tags: vec![tag("Solid", 4), tag("Slow", 5)],
        ..default()
    };
    let entities = ["Crate", "Puddle"].map(|name| EntityDefinition {
        uid: ENTITY,
        identifier: name.into(),
        tags: vec!["prop".into()],
        width: 16,
        height: 16,
        ..default()
    });
    let defs = Definitions {
        layers: levels[0].layer_instances.iter().flatten().map(definition).collect(),
        tilesets: vec![tileset],
        entities: entities.into(),
        ..default()
    };
    LdtkJson { defs, levels, ..default() }
}

fn definition(layer: &LayerInstance) -> LayerDefinition {
    let values =
        [(1, "Stone", 0), (2, "Mud", 1), (3, "Water", 1)].map(|(value, name, group_uid)| {
            IntGridValueDefinition { value, identifier: Some(name.into()), group_uid, ..default() }
        });
    let wet = IntGridValueGroupDefinition { uid: 1, identifier: Some("Wet".into()), color: None };
    LayerDefinition {
        uid: layer.layer_def_uid,
        identifier: layer.identifier.clone(),
        purple_type: layer.layer_instance_type,
        grid_size: layer.grid_size,
        int_grid_values: values.into(),
        int_grid_values_groups: vec![wet],
        ..default()
    }
}
