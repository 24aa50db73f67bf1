//! Reads the layers and entities of an `LDtk` level from its project.

use bevy::{
    ecs::entity::EntityHashMap,
    math::Affine2,
    platform::collections::{HashMap, HashSet},
    prelude::*,
};
use bevy_ecs_ldtk::{
    assets::LdtkProjectData,
    ldtk::{Definitions, Level, Type},
    prelude::*,
    utils::{calculate_transform_from_entity_instance, create_entity_definition_map},
};
use bevy_ecs_tilemap::prelude::*;

use super::{
    Cells,
    legend::{LayerLegend, paint, warn_of_unknown_names},
};
use crate::{
    editors::{
        NavMap, children, inherited,
        nav_map::{ReadWith, Rule},
    },
    geometry::{Outline, Polygon},
    map::NavTile,
    spaces::{NavFloor, flat},
    tilemap::{EditedValue, EditorLayer, EditorObject, Paint, Reading},
};

impl Cells {
    pub(super) fn of(layer: &LayerInstance) -> Self {
        Self {
            size: IVec2::new(layer.c_wid, layer.c_hei),
            pitch: layer.grid_size,
            offset: IVec2::new(layer.px_total_offset_x, layer.px_total_offset_y),
        }
    }
}

/// A level's entity, and what the project says of it.
struct Source<'a> {
    world: &'a World,
    entity: Entity,
    level: &'a Level,
    definitions: &'a Definitions,
    rules: Option<&'a NavMap>,
}

pub(super) fn read_level(world: &World, level: Entity, layers: &[Entity], commands: &mut Commands) {
    let Some(source) = Source::open(world, level) else { return };
    commands.entity(level).try_insert(ReadWith(source.rules.cloned()));
    if let Some(rules) = source.rules {
        warn_of_unknown_names(rules, source.definitions);
    }
    let mut seen = HashSet::new();
    for &entity in layers {
        let iid = world.get::<LayerMetadata>(entity).map(|layer| &layer.iid);
        let layer = source.layers().find(|layer| Some(&layer.iid) == iid);
        let reading = layer.and_then(|layer| {
            source.read_entities(entity, layer, commands);
            source.read_layer(entity, layer, seen.insert(iid))
        });
        commands.entity(entity).try_insert(EditorLayer::new(reading));
    }
    if let Some(floor) = source.floor() {
        commands.entity(level).try_insert_if_new(floor);
    }
}

/// Passes on the values that the game writes to an `IntGridCell`.
pub(in crate::editors) fn follow_values(
    cells: Query<(Entity, Ref<IntGridCell>), Changed<IntGridCell>>,
    mut commands: Commands,
) {
    for (tile, cell) in cells.iter().filter(|(_, cell)| cell.last_changed() != cell.added()) {
        commands.entity(tile).try_insert(EditedValue(cell.value.max(0) as u32));
    }
}

impl<'a> Source<'a> {
    /// `None` while the level's file is not loaded.
    fn open(world: &'a World, entity: Entity) -> Option<Self> {
        let handle = inherited::<LdtkProjectHandle>(world, entity)?;
        let project = world.get_resource::<Assets<LdtkProject>>()?.get(handle)?;
        let iid = world.get::<LevelIid>(entity)?.get();
        let level = match project.data() {
            LdtkProjectData::Standalone(project) => project.get_loaded_level_by_iid(iid),
            LdtkProjectData::Parent(project) => {
                project.get_external_level_by_iid(world.get_resource()?, iid)
            }
        };
        let (definitions, rules) = (&project.json_data().defs, inherited(world, entity));
        Some(Self { world, entity, level: level?.raw(), definitions, rules })
    }

    fn layers(&self) -> impl Iterator<Item = &'a LayerInstance> + use<'a> {
        self.level.layer_instances.iter().flatten()
    }

    /// The level's depth, counted from the floor of its project. `None` if it is on that floor.
    fn floor(&self) -> Option<NavFloor> {
        let project = self.world.get::<ChildOf>(self.entity)?.parent();
        let base = inherited::<NavFloor>(self.world, project).map_or(0, |floor| floor.0);
        (self.level.world_depth != 0).then(|| NavFloor(base.saturating_add(self.level.world_depth)))
    }

    /// The cells that a `NavMap` gives the level: those of its finest `IntGrid` layer, or else of
    /// its finest layer of tiles.
    fn cells(&self, rules: &NavMap) -> Option<Cells> {
        let rank = |layer: &&LayerInstance| {
            let kind = &layer.layer_instance_type;
            let is_ignored = rules.by_name([&layer.identifier]) == Some(Rule::Ignore);
            let is_shifted = Cells::of(layer).offset != IVec2::ZERO;
            (
                is_ignored,
                *kind != Type::IntGrid,
                *kind == Type::Entities,
                layer.grid_size,
                is_shifted,
            )
        };
        self.layers().min_by_key(rank).map(Cells::of)
    }

    /// `is_first` says whether this is the first of the layer's tilemaps.
    fn read_layer(&self, entity: Entity, layer: &LayerInstance, is_first: bool) -> Option<Reading> {
        let values = self.values(entity, layer, is_first);
        let Some(rules) = self.rules else {
            let geometry = Cells::of(layer).seen_from(self.world, entity);
            let reading = Reading { values, ..Reading::new(geometry, Some(Paint::Void)) };
            return (layer.layer_instance_type != Type::Entities).then_some(reading);
        };
        let cells = self
            .cells(rules)
            .filter(|_| rules.by_name([&layer.identifier]) != Some(Rule::Ignore))?;
        let blank = match rules
            .by_number(0)
            .filter(|_| is_first && layer.layer_instance_type == Type::IntGrid)
        {
            Some(Rule::Tile(NavTile::BLOCKED)) => Paint::Void,
            Some(Rule::Tile(tile)) => Paint::Tile(tile),
            Some(Rule::Ignore) | None => Paint::Clear,
        };
        let legend = LayerLegend::new(rules, self.definitions, layer, cells);
        let reading = Reading::new(cells.seen_from(self.world, entity), Some(blank));
        Some(Reading { values, legend: Some(Box::new(legend)), ..reading })
    }

    /// The `IntGrid` value that each tile stands for. A tile keeps its value if the game moves it.
    fn values(&self, tilemap: Entity, layer: &LayerInstance, is_first: bool) -> EntityHashMap<u32> {
        if let Some(EditorLayer(Some(old))) = self.world.get(tilemap) {
            return old.values.clone();
        }
        let tiles =
            children(self.world, tilemap).filter(|_| layer.layer_instance_type == Type::IntGrid);
        let value = |tile| {
            let at = self.world.get::<TilePos>(tile)?;
            let row = (layer.c_hei as usize).checked_sub(at.y as usize + 1)?;
            let value = *layer.int_grid_csv.get(row * layer.c_wid as usize + at.x as usize)?;
            Some((tile, if is_first { value as u32 } else { 0 }))
        };
        tiles.filter_map(value).collect()
    }

    /// Describes the entities that a rule names, and puts the worldly ones on the level's floor.
    fn read_entities(&self, layer_entity: Entity, layer: &LayerInstance, commands: &mut Commands) {
        if layer.entity_instances.is_empty() {
            return;
        }
        // The loader makes worldly entities children of the project.
        let project = self.world.get::<ChildOf>(self.entity).map(ChildOf::parent);
        let by_iid: HashMap<&str, Entity> = (project.into_iter().chain([layer_entity]))
            .flat_map(|parent| children(self.world, parent))
            .filter_map(|entity| Some((self.world.get::<EntityIid>(entity)?.as_str(), entity)))
            .collect();
        let definitions = create_entity_definition_map(&self.definitions.entities);
        for instance in &layer.entity_instances {
            let Some(&entity) = by_iid.get(instance.iid.as_str()) else { continue };
            if let Some(floor) =
                self.floor().filter(|_| self.world.get::<Worldly>(entity).is_some())
            {
                commands.entity(entity).try_insert_if_new(floor);
            }
            let names =
                [&instance.identifier].into_iter().chain(&instance.tags).chain([&layer.identifier]);
            let rule =
                self.rules.and_then(|rules| Some((rules.by_name(names)?, self.cells(rules)?)));
            let Some((paint, cells)) = rule.and_then(|(rule, cells)| Some((paint(rule)?, cells)))
            else {
                commands.entity(entity).try_remove::<EditorObject>();
                continue;
            };
            let spawned =
                calculate_transform_from_entity_instance(instance, &definitions, self.level.px_hei);
            // The loader stands tiles on the bottom of a level, and hangs entities from its top.
            let rise = cells.size.y * cells.pitch - self.level.px_hei;
            let middle = spawned.translation.truncate() + Vec2::Y * rise as f32;
            let size = IVec2::new(instance.width, instance.height).as_vec2();
            let to_entity: Affine2 = flat(spawned.compute_affine()).inverse();
            let outline = Outline(vec![
                Polygon::rectangle(Rect::from_center_size(middle, size)).transformed(to_entity),
            ]);
            let paints = vec![(outline.clone(), paint)];
            commands.entity(entity).try_insert(EditorObject {
                outline,
                anchor: Vec2::ZERO,
                drawn_anchor: Vec2::ZERO,
                layer: layer_entity,
                paints,
            });
        }
    }
}
