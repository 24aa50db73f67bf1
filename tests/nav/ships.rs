//! Tilemaps that move.

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_tilenav::prelude::*;

use crate::support::{
    churn::MAP_TYPES,
    game::{FLOOR, Game, WALL, rules},
};

/// A game whose deck has a wall across most of it, and sails and turns on every tick.
fn ship(map_type: TilemapType, harbour: Vec2) -> (Game, Entity) {
    let mut game = Game::new();
    let ship = game.spawn(Transform::from_translation(harbour.extend(0.0)));
    let deck = (rules(), map_type, TilemapGridSize::new(16.0, 16.0), ChildOf(ship));
    game.tilemap((12, 8), deck, |x, y| Some(if x == 6 && y > 3 { WALL } else { FLOOR }));
    game.add_systems(Update, move |mut places: Query<&mut Transform>| {
        let mut place = places.get_mut(ship).unwrap();
        place.translation += Vec3::new(7.3, -2.9, 0.0);
        place.rotate_z(0.04);
    });
    game.update();
    (game, ship)
}

/// The transform of a child of the ship that is on a world point.
fn aboard(game: &Game, ship: Entity, point: Vec2) -> (Transform, ChildOf) {
    let to_ship = game.get::<Transform>(ship).unwrap().compute_affine().inverse();
    (Transform::from_translation(to_ship.transform_point3(point.extend(0.0))), ChildOf(ship))
}

#[test]
fn a_point_goal_stays_on_the_cell_that_was_meant() {
    for (map_type, kind) in MAP_TYPES.into_iter().flat_map(|it| (0..4).map(move |kind| (it, kind)))
    {
        let (mut game, ship) = ship(map_type, Vec2::ZERO);
        let goal = NavCell::new(10, 6);
        let [start, end] = [NavCell::new(1, 6), goal].map(|cell| game.grid().center(cell));
        let (place, order) = (aboard(&game, ship, start), PathRequest::to(end));
        let rest = aboard(&game, ship, end).0.translation.truncate();
        let sailor = game.spawn((place, NavAgent::new(40.0)));
        game.insert(sailor, if kind == 1 { order.smoothed() } else { order });
        match kind {
            2 => game.insert(sailor, NavSolid::default()),
            3 => game.insert(sailor, NavSeparation::new(5.0)),
            _ => {}
        }
        game.ticks(8);
        // This makes it plan again, long after the point has drifted off the deck.
        game.grid_mut().set((6, 3), NavTile::BLOCKED);
        game.until_arrived(sailor);
        game.ticks(20);
        assert_eq!(game.log().arrived.iter().map(|it| it.cell).collect::<Vec<_>>(), [goal]);
        assert!(game.log().failed.is_empty(), "{map_type:?} {kind}");
        assert!(game.point(sailor).distance(rest) < 0.05, "{map_type:?} {kind}");
    }
}

#[test]
fn the_same_world_point_means_another_cell_once_the_ship_has_moved() {
    let (mut game, ship) = ship(TilemapType::Square, Vec2::ZERO);
    let (place, buoy) =
        (aboard(&game, ship, game.grid().center((0, 0))), game.grid().center((5, 1)));
    let sailor = game.spawn((place, NavAgent::new(400.0), PathRequest::to(buoy)));
    game.ticks(4);
    let now = game.grid().cell_at(buoy).unwrap();
    game.insert(sailor, PathRequest::to(buoy));
    game.until_arrived(sailor);
    let cells: Vec<_> = game.log().arrived.iter().map(|it| it.cell).collect();
    assert_eq!(cells, [NavCell::new(5, 1), now]);
}

#[test]
fn an_obstacle_at_rest_on_the_deck_never_changes_cells() {
    for (map_type, harbour) in MAP_TYPES.into_iter().flat_map(|it| [(it, 0.0), (it, 90_000.0)]) {
        let (mut game, ship) = ship(map_type, Vec2::splat(harbour));
        let [a, b, c] = [(2, 2), (3, 2), (9, 4)].map(|cell| game.grid().center(cell));
        // Both lie exactly between cells, where rounding could tip them either way.
        game.spawn((NavObstacle::default(), aboard(&game, ship, a.midpoint(b))));
        let cargo = game.spawn((NavObstacle::sized(2, 2), aboard(&game, ship, c)));
        let first = game.picture();
        for tick in 0..300 {
            assert_eq!(game.picture(), first, "{map_type:?} at {harbour}, tick {tick}");
        }
        game.edit::<Transform>(cargo).translation.y -= 16.0;
        assert_ne!(game.picture(), first);
    }
}

#[test]
fn separated_agents_stand_on_a_moving_deck_as_on_a_still_one() {
    let mut still = Game::new();
    still.tilemap((6, 8), (rules(), TilemapGridSize::new(16.0, 16.0)), |_, _| Some(FLOOR));
    let (mut moving, ship) = ship(TilemapType::Square, Vec2::ZERO);
    let sailor =
        |x| (NavAgent::new(40.0), NavSeparation::new(7.0), Transform::from_xyz(x, 48.0, 0.0));
    let ashore = [40.0, 42.0].map(|x| still.spawn(sailor(x)));
    let aboard = [40.0, 42.0].map(|x| moving.spawn((sailor(x), ChildOf(ship))));
    for _ in 0..60 {
        still.update();
        moving.update();
        assert!((0..2).all(|it| still.point(ashore[it]).distance(moving.point(aboard[it])) < 0.01));
    }
    assert!(moving.point(aboard[0]).distance(moving.point(aboard[1])) > 12.0);
}
