//! Paints the objects and entities of an editor's map on their layers.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{cache::TilemapCache, editor_layer::EditorObject, paint::Paint, tiles::Touched};
use crate::{
    agent::NavAgent,
    geometry::{Bounds, LatticePos},
    map::NavTile,
    spaces::Positions,
};

type Row = (Entity, &'static EditorObject, Option<&'static NavTile>);

type Moved = Or<(Changed<EditorObject>, Changed<Transform>, Changed<ChildOf>)>;

/// An object that is an agent paints nothing, or it would stand in its own way.
#[derive(SystemParam)]
pub(super) struct Objects<'w, 's> {
    all: Query<'w, 's, Row, Without<NavAgent>>,
    changed: Query<'w, 's, Row, (Moved, Without<NavAgent>)>,
}

/// Marks an object whose origin has been moved to its anchor.
#[derive(Component, Reflect)]
#[reflect(Component)]
#[type_path = "bevy_tilenav"]
pub(crate) struct Centred;

pub(super) fn note_agent<E: EntityEvent>(
    event: On<E, NavAgent>,
    objects: Query<Entity, With<EditorObject>>,
    mut touched: ResMut<Touched>,
) {
    touched.0.extend(objects.get(event.event_target()));
}

/// An agent stands where its `Transform` is. So this moves the origin of an object that has become
/// one to its anchor, and leaves its picture in place.
pub(crate) fn centre_agents(
    objects: Query<(Entity, &EditorObject, Option<&Children>), (With<NavAgent>, Without<Centred>)>,
    mut transforms: Query<&mut Transform>,
    mut commands: Commands,
) {
    for (entity, object, children) in &objects {
        commands.entity(entity).try_insert(Centred);
        if let Ok(mut transform) = transforms.get_mut(entity) {
            transform.translation = transform.transform_point(object.anchor.extend(0.0));
        }
        let mut children = transforms.iter_many_mut(children.into_iter().flatten());
        while let Some(mut child) = children.fetch_next() {
            child.translation -= object.drawn_anchor.extend(0.0);
        }
    }
}

impl Objects<'_, '_> {
    /// Copies the `touched` objects and each one that moved, or every object.
    pub(super) fn copy(
        &self,
        cache: &mut TilemapCache,
        positions: &Positions,
        touched: &[Entity],
        all: bool,
    ) {
        let paint = |(entity, object, own): (Entity, &EditorObject, Option<&NavTile>)| {
            cache.paint_object(entity, object, own, positions);
        };
        if all {
            self.all.iter().for_each(paint);
        } else {
            self.all.iter_many(touched).chain(&self.changed).for_each(paint);
        }
    }
}

impl TilemapCache {
    fn paint_object(
        &mut self,
        entity: Entity,
        object: &EditorObject,
        own: Option<&NavTile>,
        positions: &Positions,
    ) {
        let mut records = Vec::new();
        if let Some((slot, layer)) = self.layer_of(object.layer)
            && let Some(reading) = &layer.reading
            && reading.legend.is_some()
        {
            let to_lattice =
                reading.geometry.to_local.inverse() * positions.relative(entity, object.layer);
            let (tiling, last) = (layer.tiling(), layer.size.as_ivec2() - 1);
            let corners = [IVec2::ZERO, last.with_x(0), last.with_y(0), last];
            let Bounds { min, max } =
                Bounds::around(corners.map(|at| LatticePos::point(tiling.pos(at.into()))));
            let window = IRect { min: min.truncate(), max: max.truncate() };
            let own = own.map(|&tile| [(object.outline.clone(), Paint::obstacle(tile))]);
            for (outline, paint) in own.as_ref().map_or(&object.paints[..], |own| own) {
                let cells = outline.clone().transformed(to_lattice).cells(tiling.lattice(), window);
                records.extend(layer.records(slot, cells.into_iter().map(|at| (at, *paint))));
            }
        }
        self.record(entity, &records);
    }
}
