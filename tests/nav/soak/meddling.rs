//! The random moves of a soak.

use bevy::prelude::*;
use bevy_ecs_tilemap::map::{TilemapSize, TilemapType};
use bevy_tilenav::prelude::*;
use fastrand::Rng;

use super::{Frozen, Size, Steered, Waited};
use crate::support::{
    ALL_MOVES, EXACT,
    churn::{disturb, pick},
    game::Game,
};

const DOOR: u8 = 7;

fn cell(rng: &mut Rng) -> NavCell {
    NavCell { x: rng.i32(-8..16), y: rng.i32(-8..16), floor: i32::from(rng.u8(..4) == 0) }
}

pub fn request(rng: &mut Rng, target: Option<Entity>) -> (PathRequest, Waited) {
    let cells = [0; 6].map(|_| cell(rng));
    let request = match (rng.u8(..7), target) {
        (0 | 1, Some(target)) => PathRequest::to(target),
        (2, _) => PathRequest::to_nearest(cells.into_iter().take(rng.usize(2..7))),
        (3, _) => PathRequest::away_from([cells[0]], 6),
        (4, _) => PathRequest::to(Vec2::new(rng.f32(), rng.f32()) * 12.0 - 4.0),
        _ => PathRequest::to(cells[0]),
    };
    let inexact = [Algorithm::ThetaStar, Algorithm::Hierarchical, Algorithm::Greedy];
    let request = match rng.u8(..10) {
        0 => request.smoothed(),
        1 => request.algorithm(rng.choice(inexact).unwrap()),
        2 => request.algorithm(rng.choice(EXACT).unwrap()),
        3 => request.avoiding([cells[1]]).max_cost(20.0),
        4 => request.adjacent(),
        _ => request.or_closest(),
    };
    (request, Waited(0))
}

/// Makes observers give new orders from inside each kind of event.
pub fn add_observers(game: &mut Game, rng: &mut Rng) {
    fn reorder<E: EntityEvent>(game: &mut Game, mut rng: Rng, odds: u8) {
        game.add_observer(move |event: On<E>, mut commands: Commands| {
            if rng.u8(..odds) == 0 {
                commands.entity(event.event_target()).try_insert(request(&mut rng, None));
            }
        });
    }
    reorder::<Arrived>(game, rng.fork(), 2);
    reorder::<PathFailed>(game, rng.fork(), 3);
    reorder::<PathFound>(game, rng.fork(), 12);
    reorder::<CellEntered>(game, rng.fork(), 24);
}

fn count<C: Component>(game: &mut Game) -> usize {
    let world = game.world_mut();
    world.query::<&C>().iter(world).len()
}

/// Makes one random change to the tilemaps, which lie on two floors.
pub fn rebuild(game: &mut Game, rng: &mut Rng, (map_type, lattice): (TilemapType, &NavGrid)) {
    let maps = [0; 2].map(|_| pick::<TilemapSize>(game, rng));
    let floor = |map: Entity| game.get::<NavFloor>(map).map_or(0, |floor| floor.0);
    match (rng.u8(..40), maps) {
        // A floor's only tilemap would take the cells with it, and a fresh sync would not.
        (0, [Some(map), Some(other)]) if map != other && floor(map) == floor(other) => {
            let place = lattice.center((rng.i32(-8..8), rng.i32(-8..8)));
            game.edit::<Transform>(map).translation = place.extend(0.0);
        }
        (1, [Some(map), _]) => game.insert(map, NavFloor(cell(rng).floor)),
        _ => disturb(game, rng, (map_type, lattice)),
    }
}

fn spawn_agent(game: &mut Game, rng: &mut Rng, (at, target): (NavCell, Option<Entity>)) {
    let plain = NavAgent::new(rng.f32() * 30.0);
    let kind = rng.u8(..7);
    let agent = match kind {
        0 => plain.reporting_cells(),
        1 => plain.slowed_by_terrain(),
        2 => plain.waiting_at_links().waiting_at_doors(DOOR),
        3 => plain.steering_only(),
        _ => plain,
    };
    let agent = game.spawn((game.at(at), NavFloor(at.floor), agent, request(rng, target)));
    match rng.u8(..4) {
        _ if kind == 3 => game.insert(agent, Steered),
        0 => game.insert(agent, NavSolid::default()),
        1 => game.insert(agent, NavSeparation::new(rng.choice([0.3, 0.3, 2.0]).unwrap())),
        _ => {}
    }
}

/// Makes one random change to the agents, their orders, the links or the settings.
pub fn meddle(game: &mut Game, rng: &mut Rng) {
    let (agent, other) = (pick::<NavAgent>(game, rng), pick::<NavAgent>(game, rng));
    let grid = game.grid();
    let cells: Vec<NavCell> = grid.cells().filter(|&cell| grid.is_open(cell)).collect();
    let [here, there] = [0; 2].map(|_| rng.choice(&cells).copied().unwrap_or_default());
    match (rng.u8(..32), agent) {
        (0..3, _) | (_, None) if count::<NavAgent>(game) < 16 => {
            spawn_agent(game, rng, (here, other));
        }
        (3, Some(agent)) => game.despawn(agent),
        (4, Some(agent)) => game.insert(agent, (game.at(here), NavFloor(here.floor))),
        (5, Some(agent)) => {
            _ = game.world_mut().entity_mut(agent).remove::<(PathRequest, NavSolid)>();
        }
        (6, Some(agent)) => {
            // There are thousands of these, so old ones must make room.
            let profile = NavProfile::default().cost([0], rng.u8(1..3)).block([rng.u8(10..)]);
            let size = rng.choice([1, 1, 2]).unwrap();
            game.insert(agent, (profile.size(size), Size(size)));
        }
        (7, Some(agent)) => {
            let path = game.grid().find_path(game.point(agent), there);
            path.into_iter().for_each(|path| game.insert(agent, path));
        }
        (8, _) if count::<NavLink>(game) < 48 => {
            let link = [NavLink::one_way, NavLink::two_way][rng.usize(..2)](here, there);
            game.spawn(link.length(rng.u16(1..4)));
        }
        (9, _) => pick::<NavLink>(game, rng).into_iter().for_each(|link| game.despawn(link)),
        (10, _) => game.settings().budget = rng.u64(200..9000),
        (11, _) => game.settings().workers = rng.usize(1..5),
        (12, _) => game.set_tick(rng.choice([0.0, 0.016, 0.1, 0.25]).unwrap()),
        (13, _) if rng.u8(..8) == 0 => game.grid_mut().set_moves(rng.choice(ALL_MOVES).unwrap()),
        (14, _) => game.grid_mut().build_tables(),
        (15, _) => game.grid_mut().set_table_limit(rng.choice([0, 40_000, 1 << 20]).unwrap()),
        (16, _) => game.world_mut().resource_mut::<Frozen>().0 = rng.u8(..8) == 0,
        (17, _) => {
            if let Some(tile) = pick::<bevy_ecs_tilemap::tiles::TilePos>(game, rng) {
                game.insert(tile, NavTile::OPEN.of_kind(DOOR));
            }
        }
        (18, _) => {
            // One that is no agent.
            let world = game.world_mut();
            let mut askers = world.query_filtered::<Entity, (With<NavField>, With<Waited>)>();
            askers.iter(world).collect::<Vec<_>>().into_iter().for_each(|old| game.despawn(old));
            let (request, waited) = request(rng, other);
            let field = NavField::new([there], NavProfile::default());
            game.spawn((request.starting_at(here).keep_updated(), waited, field));
        }
        (19..23, Some(agent)) => game.insert(agent, request(rng, other)),
        (23..28, Some(agent)) => game.edit::<NavAgent>(agent).resume(),
        (28, Some(agent)) => game.edit::<NavAgent>(agent).pause(),
        _ => {}
    }
}
