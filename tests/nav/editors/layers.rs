//! An editor's map that is marked with `NavLayer`. These hold with and without the cargo features.

use bevy::prelude::*;
use bevy_ecs_ldtk::{ldtk::LdtkJson, prelude::*};
use bevy_ecs_tilemap::prelude::*;
use bevy_tilenav::prelude::*;

use crate::support::{
    ldtk::{int_grid, level, project, single},
    studio::{SETTLE, Studio},
    tmx::{self, class, ground, group, layer, object, objects, property, props, tile},
};

const FIELD: &str = "11111/11111/11111/11111";

fn terrain() -> String {
    class("nav", "bevy_tilenav::NavLayer", "")
}

fn walls() -> String {
    class("nav", "bevy_tilenav::NavLayer", &property("obstacles", "bool", "true"))
}

#[test]
fn a_map_with_the_class_properties_of_the_first_release_opens_whole() {
    let text = include_str!("../../fixtures/format_1.tmx");
    for text in [text.to_owned(), text.replace('\n', "\r\n") + "\r\n\r\n"] {
        let studio = Studio::with_tiled(&text, ());
        assert_eq!(studio.grid().to_ascii([]), include_str!("../../fixtures/format_1.txt"));
    }
}

#[test]
fn tall_offset_and_unused_tilesets_move_nothing() {
    let tilesets = [
        props((16, 32), ""),
        props((16, 48), r#"<tileoffset x="0" y="-16"/>"#),
        props((32, 32), r#"<tileoffset x="-8" y="5"/>"#),
    ];
    let anchors = [
        (TilemapAnchor::None, Vec2::ZERO),
        (TilemapAnchor::Center, Vec2::new(-32.0, -24.0)),
        (TilemapAnchor::TopLeft, Vec2::new(8.0, -56.0)),
    ];
    for (tileset, (anchor, first)) in tilesets.iter().flat_map(|it| anchors.map(|at| (it, at))) {
        for trees in ["...../..a../...../a....", "...../..1../...../1...."] {
            let layers = [layer("Ground", FIELD, &terrain()), layer("Trees", trees, &walls())];
            let text = tmx::map(&[&ground(&[]), tileset, &layers.concat()]);
            let mut studio = Studio::with_tiled(&text, anchor);
            assert_eq!(studio.picture(), "...../..#../...../#....", "{tileset} {anchor:?}");
            assert_eq!(studio.grid().center((0, 0)), first, "{tileset} {anchor:?}");
        }
    }
}

#[test]
fn layers_in_groups_keep_their_order() {
    let priced = |id, cost| tile(id, &class("nav", "bevy_tilenav::NavTile", &tmx::cost(cost)));
    let text = tmx::map(&[
        &ground(&[&priced(1, 0), &priced(2, 1), &priced(3, 5)]),
        &layer("Water", "2222", &terrain()),
        &group("Outer", &[&group("Inner", &[&layer("Bridge", ".333", &terrain())])]),
        &layer("Moss", "..44", &terrain()),
        &group("Top", &[&layer("Plank", "...3", &terrain())]),
        &objects("Notes", &[]).repeat(3),
    ]);
    assert_eq!(Studio::with_tiled(&text, ()).picture(), "#.5.");
}

#[test]
fn a_rule_names_the_same_tile_of_a_collection_on_every_load() {
    let images =
        [0, 3, 4, 7, 8].map(|id| tile(id, r#"<image source="tiles.png" width="16" height="16"/>"#));
    let collection = format!(
        r#"<tileset firstgid="1" name="all" tilewidth="16" tileheight="16" tilecount="5" columns="0">{}</tileset>"#,
        images.concat()
    );
    let text = tmx::map(&[&collection, &layer("Ground", "14589", "")]);
    for _ in 0..4 {
        let rules = NavLayer::terrain().block([3]).cost([7], 7).cost([0], 2);
        assert_eq!(Studio::with_tiled(&text, rules).picture(), "2#.7.");
    }
}

#[test]
fn an_obstacle_covers_its_object() {
    let obstacle = |members: &str| class("nav", "bevy_tilenav::NavObstacle", members);
    let only_x = obstacle(&class("size", "glam::UVec2", &property("x", "int", "3")));
    let ellipse = obstacle("") + "<ellipse/>";
    let cases = [
        (object([16, 16, 48, 32], "", &obstacle("")), "...../.###./.###./....."),
        (object([16, 48, 32, 32], r#"gid="1""#, &obstacle("")), "...../.##../.##../....."),
        (object([32, 0, 48, 16], r#"rotation="90""#, &obstacle("")), ".#.../.#.../.#.../....."),
        (object([0, 0, 80, 64], "", &ellipse), ".###./#####/#####/.###."),
        // Tiled saves only the members that were edited.
        (object([40, 24, 0, 0], "", &only_x), "...../.###./...../....."),
    ];
    for (thing, wanted) in cases {
        let layers = [layer("Ground", FIELD, &terrain()), objects("Things", &[&thing])];
        let text = tmx::map(&[&ground(&[]), &layers.concat()]);
        assert_eq!(Studio::with_tiled(&text, TilemapAnchor::Center).picture(), wanted, "{thing}");
    }
}

#[derive(Bundle, LdtkIntCell)]
struct Mud {
    #[with(mud)]
    tile: NavTile,
}

fn mud(_: IntGridCell) -> NavTile {
    NavTile::cost(4)
}

/// Marks each layer as one of obstacles, and gives value 2 a cost.
fn marked(project: &LdtkJson) -> Studio {
    let mut studio = Studio::new();
    studio.register_ldtk_int_cell::<Mud>(2).add_observer(
        |added: On<Add, LayerMetadata>, mut commands: Commands| {
            commands.entity(added.entity).insert(NavLayer::obstacles());
        },
    );
    studio.open_ldtk(project, ());
    studio
}

#[test]
fn auto_tiles_are_no_walls_however_they_are_stacked() {
    let layer = int_grid("Walls", 16, "1.2./.321", &["0667/6.66", "77.7/7.7."]);
    assert_eq!(marked(&single(vec![layer])).picture(), "#.4./.#4#");
}

#[test]
fn the_size_of_an_ldtk_tileset_moves_nothing() {
    for size in [8, 16, 32] {
        let mut project = single(vec![int_grid("Walls", 16, "1../.21", &["6../.66"])]);
        project.defs.tilesets[0].tile_grid_size = size;
        let mut studio = marked(&project);
        assert_eq!(studio.picture(), "#../.4#");
        assert_eq!(studio.grid().center((0, 0)), Vec2::splat(8.0));
    }
}

#[test]
fn each_level_in_turn_has_its_own_grid_coords() {
    let levels = [([0, 0, 0], "1../..."), ([48, -160, 0], "2./.1/..")];
    let levels = levels.map(|(place, rows)| level(place, vec![int_grid("Walls", 16, rows, &[])]));
    let mut studio = marked(&project(levels.into()));
    for (index, wanted) in [(1, "4./.#/.."), (0, "#../..."), (1, "4./.#/..")] {
        studio.insert_resource(LevelSelection::index(index));
        studio.ticks(SETTLE);
        assert_eq!(studio.picture(), wanted);
        assert_eq!(studio.grid().cells().next(), Some(NavCell::new(0, 0)));
    }
}
