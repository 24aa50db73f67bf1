//! Bad game data gets an error or a warning, and harms nothing else.

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_tilenav::{GridError, prelude::*};
use fastrand::Rng;

use crate::support::{
    EXACT,
    alone::frugally,
    churn::MAP_TYPES,
    game::{FLOOR, Game, WALL, rules},
    seeds,
};

#[test]
fn a_bad_request_gets_an_error_that_names_the_cause() {
    frugally(1, || {
        let mut game = Game::on(NavGrid::new(4, 4).unwrap());
        let (gone, nowhere) = (game.spawn(()), game.spawn(()));
        game.despawn(gone);
        let to = || PathRequest::to((3, 3));
        let cases = [
            (PathRequest::to(Vec2::NAN), PathError::BadPosition),
            (PathRequest::to(Vec2::INFINITY), PathError::BadPosition),
            (PathRequest::to(gone), PathError::TargetLost),
            (PathRequest::to(nowhere), PathError::TargetLost),
            (PathRequest::to_nearest(Vec::<NavCell>::new()), PathError::NoGoal),
            (to().weight(f32::NAN), PathError::BadWeight),
            (to().weight(0.5), PathError::BadWeight),
            (to().weight(f32::INFINITY), PathError::BadWeight),
            (to().max_cost(f32::NAN), PathError::BadCostLimit),
            (to().max_cost(-1.0), PathError::BadCostLimit),
            (to().radius(0.6), PathError::BadRadius),
            (to().profile(NavProfile::default().size(0)), PathError::BadSize),
            (to().profile(NavProfile::default().size(17)), PathError::BadSize),
        ];
        let agents = cases.clone().map(|case| game.agent((0, 0), 1.0, case.0));
        let (selfish, lost) = (game.agent((0, 0), 1.0, ()), game.spawn(to()));
        let adrift =
            game.spawn((Transform::from_xyz(f32::NAN, 0.0, 0.0), NavAgent::new(1.0), to()));
        game.insert(selfish, PathRequest::to(selfish));
        game.ticks(4);
        assert_eq!(
            agents.map(|agent| game.status(agent)),
            cases.map(|case| NavStatus::Failed(case.1))
        );
        let errors = [PathError::ChasesItself, PathError::NoStart, PathError::BadPosition];
        assert_eq!(
            [selfish, lost, adrift].map(|entity| game.status(entity)),
            errors.map(NavStatus::Failed)
        );
        assert_eq!((game.log().failed.len(), game.searches()), (16, 0.0));
        assert_eq!(game.grid().find_path((0, 0), nowhere), Err(PathError::EntityInDirectCall));
    });
}

#[test]
fn an_agent_with_a_bad_speed_stands_still_until_it_is_mended() {
    frugally(3, || {
        for speed in [f32::NAN, f32::INFINITY, -1.0] {
            let mut game = Game::on(NavGrid::new(9, 1).unwrap());
            let agent = game.agent((0, 0), 8.0, (PathRequest::to((8, 0)), NavSeparation::new(0.5)));
            game.update();
            game.edit::<NavAgent>(agent).speed = speed;
            game.ticks(3);
            assert_eq!(game.point(agent), Vec2::X);
            game.edit::<NavAgent>(agent).speed = 8.0;
            game.until_arrived(agent);
        }
    });
}

#[test]
fn a_bad_tilemap_or_obstacle_is_left_out_and_the_rest_still_works() {
    frugally(14, || {
        let mut game = Game::new();
        let (map, _) = game.tilemap((3, 1), rules(), |_, _| Some(FLOOR));
        game.update();
        let poses = [
            Transform::from_scale(Vec3::ZERO),
            Transform::from_scale(Vec3::splat(2.0)),
            Transform::from_xyz(f32::NAN, 0.0, 0.0),
            Transform::from_xyz(1e9, 0.0, 0.0),
            Transform::from_xyz(1.7e7, 1e5, 0.0),
        ];
        for pose in poses {
            game.tilemap((3, 1), (rules(), pose), |_, _| Some(WALL));
        }
        for size in [
            TilemapSize::new(0, 5),
            TilemapSize::new(60_000, 60_000),
            TilemapSize::new(u32::MAX, u32::MAX),
        ] {
            game.tilemap((3, 1), (rules(), size, TilemapAnchor::Center), |_, _| Some(WALL));
        }
        game.tilemap((3, 1), (rules(), TilemapGridSize::new(0.0, 1.0)), |_, _| Some(WALL));
        game.tilemap((3, 1), (rules(), NavFloor(i32::MAX)), |_, _| Some(WALL));
        game.spawn((TilePos::new(u32::MAX, 0), TileTextureIndex(WALL), TilemapId(map)));
        game.spawn((TilePos::new(0, 0), TileTextureIndex(WALL), TilemapId(Entity::PLACEHOLDER)));
        game.spawn(NavObstacle::sized(u32::MAX, 0));
        game.spawn((NavObstacle::default(), poses[2]));
        game.spawn(NavLink::two_way((i32::MIN, 0), (0, i32::MAX)).length(0));
        game.ticks(9);
        assert_eq!(game.grid().to_ascii([]), "...\n");
    });
}

#[test]
fn a_grid_past_the_limits_is_refused() {
    frugally(0, || {
        assert_eq!(NavGrid::new(9000, 9000).err(), Some(GridError::TooLarge));
        assert_eq!(NavGrid::new(u32::MAX, 1).err(), Some(GridError::TooFar));
        assert!(NavGrid::new(0, 7).unwrap().find_path((0, 0), (0, 0)).is_err());
        let mut grid = NavGrid::new(2, 2).unwrap();
        assert_eq!(grid.set_link((0, 0), (1, 1), 0), Err(GridError::ZeroLength));
        assert!(matches!(
            grid.set_edge((0, 0), (1, 1), NavEdge::Wall),
            Err(GridError::NotNeighbours(..))
        ));
        let mut answers = (1..300_u16).map(|n| {
            grid.find_path(
                (0, 0),
                PathRequest::to((1, 1))
                    .profile(NavProfile::default().cost([n as u8], 1 + (n / 256) as u8)),
            )
        });
        assert_eq!(answers.position(|answer| answer == Err(PathError::TooManyProfiles)), Some(255));
        assert_eq!(
            grid.with_layout(TilemapType::Square, Vec2::ZERO, Vec2::ZERO).err(),
            Some(GridError::BadGeometry)
        );
    });
}

#[test]
fn coordinates_near_the_integer_limits_are_just_outside_the_map() {
    let extremes = [i32::MIN, i32::MIN + 1, -1, 0, 1, i32::MAX - 1, i32::MAX];
    let rng = &mut Rng::with_seed(0);
    for map_type in MAP_TYPES {
        let mut grid =
            NavGrid::new(4, 4).unwrap().with_layout(map_type, Vec2::ONE, Vec2::ZERO).unwrap();
        for _ in 0..300 {
            let [x, y, floor] = [0; 3].map(|_| rng.choice(extremes).unwrap());
            let (far, steps, plain) = (
                NavCell { x, y, floor },
                rng.choice([0, 1, u32::MAX]).unwrap(),
                &NavProfile::default(),
            );
            grid.set(far, NavTile::OPEN);
            grid.set_link((0, 0), far, u16::MAX).unwrap();
            let beside = grid.neighbours(far).next().unwrap();
            grid.set_edge(far, beside, NavEdge::Open).ok();
            let requests = [
                PathRequest::to(far),
                PathRequest::to(far).within(steps).footprint(steps, steps),
                PathRequest::away_from([far], steps),
            ];
            for request in requests {
                let found = grid.find_path(
                    (2, 2),
                    request.avoiding([far]).or_closest().algorithm(rng.choice(EXACT).unwrap()),
                );
                assert!(grid.is_open(found.unwrap().end()));
            }
            assert_eq!(grid.is_reachable((2, 2), far), grid.is_open(far));
            assert_eq!(grid.line_of_sight(far, (2, 2), plain), grid.is_open(far));
            assert_eq!(grid.nearest_open(far, u32::MAX, plain).is_some(), floor == 0);
            assert!(grid.center(far).is_finite());
        }
    }
}

/// Copies of `text` with a few characters changed, dropped or repeated.
pub fn damaged(text: &str, alphabet: &str) -> impl Iterator<Item = String> {
    seeds(2000).map(move |seed| {
        let (mut rng, mut symbols) = (Rng::with_seed(seed), text.chars().collect::<Vec<_>>());
        for _ in 0..rng.u8(1..4) {
            let at = rng.usize(..symbols.len());
            match rng.u8(..3) {
                0 => symbols[at] = rng.choice(alphabet.chars().collect::<Vec<_>>()).unwrap(),
                1 => _ = symbols.remove(at),
                _ => _ = symbols.splice(at..at, vec![symbols[at]; rng.usize(1..10)]),
            }
        }
        symbols.into_iter().collect()
    })
}

#[test]
fn a_damaged_ascii_map_is_read_whole_or_refused_by_line() {
    for text in damaged("..#\n3..\n---\n#..\n...\n", "#.09-\n\r é\0") {
        match NavGrid::from_ascii(&text) {
            Ok(grid) => assert_eq!(
                grid.to_ascii([]).split_whitespace().collect::<Vec<_>>(),
                text.split_whitespace().collect::<Vec<_>>()
            ),
            Err(error) => assert!(error.to_string().starts_with("line "), "{error}"),
        }
    }
}
