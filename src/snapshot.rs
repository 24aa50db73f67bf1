//! Copies of all that the plugin knows, for rollback.

use bevy::{
    ecs::{entity::EntityHashSet, entity_disabling::Disabled, system::SystemId},
    prelude::*,
};

use crate::{
    agent::{Body, Journey, NavAgent, NavSolid, Step},
    crowd::{NavSeparation, Occupancies},
    grid::{NavField, NavGrid},
    map::NavProfile,
    movement::{Clock, Surroundings},
    orders::{Inbox, NavStatus, Order, PathRequest, Planners, Queue, SeenByOrders},
    plugin::{RunsIn, prepare_sync},
    search::NavPath,
    spaces::{Grids, NavFloor, NavSpace, Sidestep, SpaceId},
    tilemap,
};

/// All that decides where agents go next, at one moment. Restore it, repeat the game's inputs, and
/// every tick comes out as it did.
///
/// It holds every grid with its tables, the queue with the searches that are under way, and the
/// plugin's components, `Transform`, `NavFloor` and `NavProfile` of each entity that has a `NavAgent`,
/// `NavSolid`, `PathRequest` or `NavField`. `docs/agents.md` lists what the game must restore itself.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilenav::prelude::*;
/// # let mut app = App::new();
/// # app.add_plugins(TileNavPlugin::default());
/// let snapshot = NavSnapshot::take(app.world_mut());
/// app.update();
/// snapshot.restore(app.world_mut());
/// ```
#[derive(Resource)]
pub struct NavSnapshot {
    grids: Vec<(SpaceId, NavGrid)>,
    resources: Resources,
    entities: Vec<(Entity, Settings, State)>,
}

/// Makes a struct of copies, each of which is put back or taken away again.
macro_rules! copies {
    ($(#[$doc:meta])* $name:ident of components { $($field:ident: $kind:ty),* }) => {
        $(#[$doc])*
        #[derive(Clone)]
        struct $name { $($field: Option<$kind>),* }

        impl $name {
            fn take(entity: EntityRef) -> Self {
                Self { $($field: entity.get::<$kind>().cloned()),* }
            }

            fn restore(&self, entity: &mut EntityWorldMut) {
                $(match self.$field.clone() {
                    Some(component) => entity.insert(component),
                    None => entity.remove::<$kind>(),
                };)*
            }
        }
    };
    ($name:ident of resources { $($field:ident: $kind:ty),* }) => {
        #[derive(Clone)]
        struct $name { $($field: Option<$kind>),* }

        impl $name {
            fn take(world: &World) -> Self {
                Self { $($field: world.get_resource::<$kind>().cloned()),* }
            }

            fn restore(&self, world: &mut World) {
                $(self.$field.clone().into_iter().for_each(|it| world.insert_resource(it));)*
            }
        }
    };
}

copies! {
    /// What the game sets. Inserting these triggers the plugin's observers.
    Settings of components {
        transform: Transform, floor: NavFloor, profile: NavProfile, agent: NavAgent, solid: NavSolid,
        separation: NavSeparation, request: PathRequest, field: NavField
    }
}

copies! {
    /// What the plugin has made of that.
    State of components {
        order: Order, status: NavStatus, path: NavPath, sidestep: Sidestep, body: Body,
        journey: Journey, step: Step
    }
}

copies! {
    Resources of resources {
        queue: Queue, planners: Planners, inbox: Inbox, seen: SeenByOrders,
        occupancies: Occupancies, surroundings: Surroundings, clock: Clock
    }
}

impl Clone for NavSnapshot {
    fn clone(&self) -> Self {
        let grids = self.grids.iter().map(|(space, grid)| (*space, grid.exact_copy())).collect();
        Self { grids, resources: self.resources.clone(), entities: self.entities.clone() }
    }
}

impl NavSnapshot {
    /// Copies the plugin's state. Call it between two ticks.
    pub fn take(world: &mut World) -> Self {
        sync_now(world);
        let copy = |grids: Grids| -> Vec<_> {
            grids.iter().map(|(space, grid)| (space, grid.exact_copy())).collect()
        };
        let grids = world.run_system_cached(copy).unwrap_or_default();
        let entities = members(world).into_iter().map(|entity| {
            (entity, Settings::take(world.entity(entity)), State::take(world.entity(entity)))
        });
        Self { grids, entities: entities.collect(), resources: Resources::take(world) }
    }

    /// Puts the plugin's state back. Call it after the game has restored its tiles, obstacles and
    /// links. An entity that has been despawned since is left out.
    pub fn restore(&self, world: &mut World) {
        let known: EntityHashSet = self.entities.iter().map(|entity| entity.0).collect();
        for entity in members(world).into_iter().filter(|entity| !known.contains(entity)) {
            if let Ok(mut entity) = world.get_entity_mut(entity) {
                entity.remove::<(PathRequest, NavAgent, NavSolid, NavField, Step, Journey)>();
            }
        }
        for (entity, settings, _) in &self.entities {
            world.get_entity_mut(*entity).iter_mut().for_each(|entity| settings.restore(entity));
        }
        // The plugin reacts to all that was restored so far. The rest then overwrites its reactions.
        sync_now(world);
        for (entity, settings, state) in &self.entities {
            let Ok(mut entity) = world.get_entity_mut(*entity) else { continue };
            state.restore(&mut entity);
            if let Some((mut agent, saved)) =
                entity.get_mut::<NavAgent>().zip(settings.agent.as_ref())
            {
                agent.clone_from(saved);
            }
        }
        self.resources.restore(world);
        for (space, grid) in &self.grids {
            match space.0 {
                None => world.insert_resource(grid.exact_copy()),
                Some(entity) => world
                    .get_mut::<NavSpace>(entity)
                    .iter_mut()
                    .for_each(|it| it.0 = grid.exact_copy()),
            }
        }
        world.try_resource_scope(|world, mut occupancies: Mut<Occupancies>| {
            occupancies.retain(|solid| world.get_entity(solid).is_ok());
        });
    }
}

/// The entities whose components a snapshot holds.
fn members(world: &mut World) -> Vec<Entity> {
    type Member = Or<(With<NavAgent>, With<NavSolid>, With<PathRequest>, With<NavField>)>;
    world.query_filtered::<Entity, (Member, Allow<Disabled>)>().iter(world).collect()
}

/// The sync that snapshots run, beside the one in the plugin's schedule.
#[derive(Resource)]
struct ExtraSync(SystemId);

/// Brings the grids up to date, so that no change to a tilemap is left waiting for the next tick.
fn sync_now(world: &mut World) {
    world.flush();
    if !world.contains_resource::<RunsIn>() {
        return;
    }
    let known = world.get_resource::<ExtraSync>().map(|sync| sync.0);
    let sync = known.unwrap_or_else(|| world.register_system(tilemap::sync()));
    world.insert_resource(ExtraSync(sync));
    prepare_sync(world);
    world.run_system(sync).ok();
}
