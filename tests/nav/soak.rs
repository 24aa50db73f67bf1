//! Everything at once, at random, on a live app.

mod meddling;

use std::hash::{DefaultHasher, Hash, Hasher};

use bevy::prelude::*;
use bevy_ecs_tilemap::map::TilemapType;
use bevy_tilenav::prelude::*;
use fastrand::Rng;

use crate::support::{
    alone::{alone, live_bytes},
    churn::{MAP_TYPES, anchored, fresh_copy},
    game::{Game, Log},
    is_clear_on, seeds,
};

/// The ticks within which every request must be answered, at the smallest budget used here.
const PATIENCE: u32 = 400;

/// The ticks for which a request has been pending.
#[derive(Component)]
pub struct Waited(u32);

/// The size in an agent's profile.
#[derive(Component)]
struct Size(u8);

/// An agent that the game moves at the velocity that it asks for.
#[derive(Component)]
struct Steered;

/// Whether the game has stopped all agents.
#[derive(Resource, Default)]
struct Frozen(bool);

/// Where an entity is, and how big.
#[derive(Clone, Copy, Debug)]
struct Stance {
    point: Vec2,
    floor: i32,
    size: u8,
}

impl Stance {
    fn of(game: &Game, entity: Entity) -> Option<Self> {
        Some(Self {
            point: game.get::<Transform>(entity)?.translation.truncate(),
            floor: game.get::<NavFloor>(entity)?.0,
            size: game.get::<Size>(entity).map_or(1, |size| size.0),
        })
    }

    /// The middle of each cell of its body.
    fn parts(self, grid: &NavGrid) -> Vec<Vec2> {
        let around: Vec<Vec2> =
            grid.neighbours((0, 0)).map(|cell| grid.center(cell) - grid.center((0, 0))).collect();
        let offsets = match (self.size, around.len()) {
            (1, _) => vec![Vec2::ZERO],
            (_, 4) => (0..4).map(|side| around[side].midpoint(around[(side + 1) % 4])).collect(),
            _ => around.into_iter().chain([Vec2::ZERO]).collect(),
        };
        offsets.into_iter().map(|offset| self.point + offset).collect()
    }

    /// Whether it is on open ground, and not even on the edge of a wall.
    fn is_in_the_open(self, grid: &NavGrid) -> bool {
        let nudges = [Vec2::ONE, Vec2::new(1.0, -1.0), -Vec2::ONE, Vec2::new(-1.0, 1.0)];
        let mut points =
            self.parts(grid).into_iter().flat_map(|part| nudges.map(|nudge| part + nudge * 1e-3));
        points.all(|point| {
            grid.cell_on_floor(point, self.floor).is_some_and(|cell| grid.is_open(cell))
        })
    }
}

fn steer(time: Res<Time>, mut bodies: Query<(&NavAgent, &mut Transform), With<Steered>>) {
    for (agent, mut transform) in &mut bodies {
        transform.translation += agent.velocity().extend(0.0) * time.delta_secs();
    }
}

/// Whether the rest of `path` stays out of walls, and leaves a cell only for one beside it or by
/// a link.
fn is_legal(game: &mut Game, entity: Entity) -> bool {
    let world = game.world_mut();
    let links: Vec<NavLink> = world.query::<&NavLink>().iter(world).copied().collect();
    let (grid, path) = (game.grid(), game.path(entity));
    let next = path.waypoints().nth(path.passed());
    let ahead: Vec<NavCell> = path.cells().skip_while(|&cell| Some(cell) != next).collect();
    let is_move = |pair: &[NavCell]| {
        let [a, b] = [pair[0], pair[1]];
        let joins = [NavLink::one_way(a, b), NavLink::two_way(a, b), NavLink::two_way(b, a)];
        grid.neighbours(a).any(|side| side == b || grid.neighbours(side).any(|far| far == b))
            || links.iter().any(|link| joins.contains(&link.length(1)))
    };
    ahead.iter().all(|&cell| grid.is_open(cell)) && ahead.windows(2).all(is_move)
}

/// Runs one seeded game, checks it on every tick, and returns a record of every position and path.
pub fn run(seed: u64, ticks: usize, mut after_tick: impl FnMut()) -> u64 {
    let map_type = [TilemapType::Square, MAP_TYPES[seed as usize / 2 % 9]][seed as usize % 2];
    let ((mut game, lattice), mut record) = (anchored(map_type), DefaultHasher::new());
    let rng = &mut Rng::with_seed(seed);
    meddling::add_observers(&mut game, rng);
    game.init_resource::<Frozen>()
        .configure_sets(PostUpdate, NavSystems::Move.run_if(|frozen: Res<Frozen>| !frozen.0))
        .add_systems(Last, steer);
    let mut askers = game.world_mut().query_filtered::<Entity, With<Waited>>();
    for tick in 0..ticks {
        if rng.u8(..3) == 0 {
            meddling::rebuild(&mut game, rng, (map_type, &lattice));
        }
        meddling::meddle(&mut game, rng);
        let before = game.grid().clone();
        let stances: Vec<_> =
            askers.iter(game.world()).map(|it| (it, Stance::of(&game, it))).collect();
        game.update();
        game.insert_resource(Log::default());
        let is_settled = game.measured(&NavDiagnosticsPlugin::QUEUED) == 0.0
            && game.measured(&NavDiagnosticsPlugin::WORK) < 200.0;
        for (entity, old) in stances {
            let (context, grid) = (format!("seed {seed}, tick {tick}, {entity}"), game.grid());
            let path = game.get::<NavPath>(entity).cloned();
            if let Some((old, new)) = old.zip(Stance::of(&game, entity)) {
                assert!(
                    !(old.is_in_the_open(&before) && old.is_in_the_open(grid))
                        || new
                            .parts(grid)
                            .into_iter()
                            .all(|part| is_clear_on(grid, part, new.floor)),
                    "{context} walked into a wall from {old:?} to {new:?}, on {path:?}: {:?}",
                    (
                        game.get::<NavAgent>(entity),
                        game.get::<NavSolid>(entity),
                        game.get::<NavSeparation>(entity)
                    )
                );
                new.point.to_array().map(f32::to_bits).hash(&mut record);
            }
            let waits = game.get(entity) == Some(&NavStatus::Pending) && !grid.is_empty();
            let waited = &mut game.edit::<Waited>(entity).into_inner().0;
            *waited = if waits { *waited + 1 } else { 0 };
            assert!(*waited < PATIENCE, "{context} is not answered");
            if let Some(path) = path {
                assert!(!is_settled || is_legal(&mut game, entity), "{context} has {path:?}");
                path.waypoints().for_each(|cell| cell.hash(&mut record));
            }
        }
        after_tick();
    }
    assert_eq!(game.grid().to_ascii([]), fresh_copy(&mut game).grid().to_ascii([]), "seed {seed}");
    record.finish()
}

fn ticks(usual: usize) -> usize {
    std::env::var("TILENAV_TICKS").map_or(usual, |ticks| ticks.parse().unwrap())
}

#[test]
fn random_games_keep_every_promise() {
    for seed in seeds(8) {
        run(seed, ticks(600), || {});
    }
}

#[test]
fn memory_levels_off() {
    alone(|| {
        let (ticks, mut tick, mut peaks) = (ticks(6000), 0, [0; 4]);
        run(0, ticks, || {
            let peak = &mut peaks[tick * 4 / ticks];
            (*peak, tick) = (live_bytes().max(*peak), tick + 1);
        });
        println!("the peak of each quarter: {peaks:?}");
        assert!(peaks[3] < peaks[0].max(peaks[1]) + (1 << 20));
    });
}
