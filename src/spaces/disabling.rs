//! Tells the stages which entities have been disabled or enabled.
//!
//! Queries skip a disabled entity, and enabling it leaves no change tick. Besides Bevy's
//! `Disabled`, a game may register disabling components of its own, before or after the plugin.

use bevy::{
    ecs::{component::ComponentId, entity_disabling::DefaultQueryFilters},
    prelude::*,
};

/// The entities that gained or lost a disabling component since a stage last ran, by what they
/// are now. One may be listed twice, or be gone.
#[derive(Event)]
pub(crate) struct Toggled {
    pub enabled: Vec<Entity>,
    pub disabled: Vec<Entity>,
}

impl Toggled {
    pub(crate) fn all(&self) -> impl Iterator<Item = Entity> {
        self.disabled.iter().chain(&self.enabled).copied()
    }
}

#[derive(Resource, Default)]
struct Watch {
    disablers: Vec<ComponentId>,
    toggled: Vec<Entity>,
}

/// Runs `build` so that the queries of the observers that it adds see disabled entities too.
pub(crate) fn with_disabled<T>(app: &mut App, build: impl FnOnce(&mut App) -> T) -> T {
    app.init_resource::<Watch>();
    let swap = |app: &mut App, filters| {
        core::mem::replace(&mut *app.world_mut().resource_mut::<DefaultQueryFilters>(), filters)
    };
    let filters = swap(app, DefaultQueryFilters::empty());
    let built = build(app);
    app.world_mut().flush();
    swap(app, filters);
    built
}

/// Triggers [`Toggled`] if there is any news. It runs before syncing and before agents move.
pub(crate) fn announce_toggles(world: &mut World) {
    let watched = world.resource::<Watch>().disablers.len();
    let disablers = world.resource::<DefaultQueryFilters>().disabling_ids();
    for id in disablers.skip(watched).collect::<Vec<_>>() {
        world.spawn(Observer::new(note::<Add>).with_component(id));
        world.spawn(Observer::new(note::<Remove>).with_component(id));
        world.resource_mut::<Watch>().disablers.push(id);
    }
    let toggled = core::mem::take(&mut world.resource_mut::<Watch>().toggled);
    if toggled.is_empty() {
        return;
    }
    let disablers = &world.resource::<Watch>().disablers;
    let (enabled, disabled) = toggled.into_iter().partition(|&entity| {
        let entity = world.get_entity(entity);
        entity.is_ok_and(|entity| !disablers.iter().any(|&id| entity.contains_id(id)))
    });
    world.trigger(Toggled { enabled, disabled });
    world.flush();
}

fn note<E: EntityEvent>(event: On<E>, mut watch: ResMut<Watch>) {
    watch.toggled.push(event.event_target());
}
