//! A Tiled map that is marked with `NavMap`.

use bevy::prelude::*;
use bevy_ecs_tiled::prelude::*;
use bevy_tilenav::prelude::*;

use crate::support::{
    alone::frugally,
    studio::{SETTLE, Studio},
    tmx::{
        self, class, collides, cost, ground, group, layer, layer_of, object, objects, property,
        props, shapes, tile,
    },
};

const FIELD: &str = "11111/11111/11111/11111";

/// `1` is plain, `2` collides, `3` costs 4, `4` costs 1, `5` has a collision shape and `6` is of
/// class `Lava`.
fn tileset() -> String {
    ground(&[
        &tile(1, &collides(true)),
        &tile(2, &cost(4)),
        &tile(3, &cost(1)),
        &tile(4, &shapes(&[&object([2, 2, 12, 12], "", "")])),
        r#"<tile id="5" type="Lava"/>"#,
    ])
}

fn map(body: &[&str]) -> String {
    tmx::map(&[&tileset(), &body.concat()])
}

fn read(rules: NavMap, body: &[&str]) -> String {
    Studio::with_tiled(&map(body), rules).picture()
}

/// What objects on a layer called `name` make of an open field.
fn on_field(name: &str, things: &[&str]) -> String {
    read(default(), &[&layer("Ground", FIELD, ""), &objects(name, things)])
}

#[test]
fn properties_and_shapes_of_tiles_need_no_rule() {
    let text = map(&[&layer("Ground", "123456./1111111", "")]);
    for text in [text.replace('\n', "\r\n") + "\r\n\r\n", text] {
        let mut studio = Studio::with_tiled(&text, (NavMap::default(), TilemapAnchor::BottomLeft));
        assert_eq!(studio.picture(), ".#4.#.#/.......");
        assert_eq!(studio.grid().center((0, 0)), Vec2::splat(8.0));
    }
}

#[test]
fn a_map_with_no_marker_is_left_alone() {
    assert!(Studio::with_tiled(&map(&[&layer("Ground", "123", "")]), ()).grid().is_empty());
}

#[test]
fn the_topmost_tile_that_says_something_decides() {
    // A plain tile opens nothing, and a bridge crosses water but not a layer of walls.
    let (water, walls) = (layer("Ground", "22311", ""), layer("Walls", "...1.", &collides(true)));
    assert_eq!(read(default(), &[&water, &walls, &layer("Top", "14145", "")]), "#.4##");
}

#[test]
fn layers_and_groups_pass_their_properties_down() {
    let swamp =
        group("Swamp", &[&cost(7), &layer("A", "13....", ""), &layer("B", "..1...", &cost(2))]);
    let (named, decor) =
        (layer("Collisions", "...1..", ""), layer("Decor", "....52", &collides(false)));
    assert_eq!(
        read(default(), &[&layer("Ground", "111111", ""), &swamp, &named, &decor]),
        "742#.#"
    );
}

#[test]
fn layers_with_no_ids_are_told_apart() {
    let text = map(&[
        &layer("Ground", "111", ""),
        &layer("A", "1..", &cost(3)),
        &layer("B", "..1", &collides(true)),
    ]);
    let text = (1..9).fold(text, |text, id| text.replace(&format!(" id=\"{id}\" name"), " name"));
    assert_eq!(Studio::with_tiled(&text, NavMap::default()).picture(), "3.#");
}

#[test]
fn hidden_layers_count_and_parallax_layers_do_not() {
    let hidden = layer("Hidden", "2..", "").replace("name=", r#"visible="0" name="#);
    let clouds = layer("Clouds", ".2.", "").replace("name=", r#"parallaxx="0.5" name="#);
    assert_eq!(read(default(), &[&layer("Ground", "111", ""), &hidden, &clouds]), "#..");
}

#[test]
fn rules_beat_the_file() {
    let body = [&layer("Ground", "123561", "")[..], &layer("Roofs", ".....2", "")];
    let rules =
        NavMap::default().cost([1], 3).block([2]).cost([4], 2).cost(["lava"], 9).ignore(["Roofs"]);
    assert_eq!(read(rules, &body), ".3#29.");
    // Tile 0 has no entry in its tileset.
    assert_eq!(read(NavMap::default().cost([0], 6), &body), "6#4#.#");
    let renamed = NavMap::default().collides_property("solid").cost_property("toll");
    let (solid, toll) = (property("Solid", "bool", "true"), property("toll", "int", "5"));
    assert_eq!(
        read(
            renamed,
            &[&layer("A", "23..", ""), &layer("B", "..1.", &solid), &layer("C", "...1", &toll)]
        ),
        "..#5"
    );
}

#[test]
fn empty_cells_are_blocked_if_the_map_has_ground() {
    assert_eq!(read(default(), &[&layer("Tiles", "2.1", "")]), "##.");
    assert_eq!(read(NavMap::default().open_where_empty(), &[&layer("Tiles", "2.1", "")]), "#..");
    assert_eq!(read(default(), &[&layer("Collisions", "1..", "")]), "#..");
    // Nothing but walls has been drawn.
    assert_eq!(read(default(), &[&layer("Tiles", "2.5.", "")]), "#.#.");
}

#[test]
fn class_properties_beat_plain_ones() {
    let bridge = tile(0, &class("nav", "bevy_tilenav::NavTile", &cost(3)));
    let body = [
        &props((16, 16), &bridge)[..],
        &layer("Ground", "122", ""),
        &layer("Top", ".a.", &cost(8)),
    ];
    assert_eq!(read(default(), &body), ".3#");
}

#[test]
fn odd_property_values_are_read_or_named_in_a_warning() {
    let values = [
        property("collides", "string", "True"),
        property("cost", "float", "3.0"),
        property("cost", "string", "7"),
        cost(0),
        // Each of these gets a warning.
        property("collides", "string", "maybe"),
        cost(-2),
        property("cost", "float", "0.2"),
    ];
    let tiles: Vec<String> = (0..).zip(&values).map(|(id, value)| tile(id, value)).collect();
    let text = tmx::map(&[&ground(&[&tiles.concat()]), &layer("Ground", "1234567", "")]);
    frugally(3, || assert_eq!(Studio::with_tiled(&text, NavMap::default()).picture(), "#37#.#."));
}

#[test]
fn collision_shapes_lie_where_their_tile_is_drawn() {
    // The trunk of a tree that is two cells wide and three tall.
    let tree = tile(0, &shapes(&[&object([16, 16, 16, 32], "", "")]));
    let cases = [
        (String::new(), 0, "...../...../..#../..#.."),
        (String::new(), 0x8000_0000, "...../...../.#.../.#..."),
        (String::new(), 0x4000_0000, "...../..#../..#../....."),
        (String::new(), 0x2000_0000, "...../...../...../..##."),
        (r#"<tileoffset x="16" y="-16"/>"#.into(), 0, "...../...#./...#./....."),
    ];
    for (offset, flip, wanted) in cases {
        let trees = layer_of(
            "Trees",
            &[vec![0; 5], vec![0; 5], vec![0; 5], vec![0, 0xa | flip, 0, 0, 0]],
            "",
        );
        let body = [&props((32, 48), &(offset + &tree))[..], &layer("Ground", FIELD, ""), &trees];
        assert_eq!(read(default(), &body), wanted, "{flip:x}");
    }
}

#[test]
fn objects_of_every_shape_block_what_they_cover() {
    let line = |kind, points| object([0; 4], "", &format!(r#"<{kind} points="{points}"/>"#));
    let cases = [
        (object([16, 16, 32, 16], "", ""), "...../.##../...../....."),
        (object([0, 0, 80, 64], "", "<ellipse/>"), ".###./#####/#####/.###."),
        (line("polygon", "0,0 54,0 0,54"), "###../##.../#..../....."),
        (line("polyline", "8,8 72,8 72,40"), "#####/....#/....#/....."),
        (object([48, 0, 48, 16], r#"rotation="90""#, ""), "..#../..#../..#../....."),
        (object([0, 64, 32, 32], r#"gid="1""#, ""), "...../...../##.../##..."),
        (object([-40, -40, 56, 72], "", ""), "#..../#..../...../....."),
        (object([24, 24, 0, 0], "", "<point/>"), "...../...../...../....."),
    ];
    for (thing, wanted) in cases {
        assert_eq!(on_field("Collisions", &[&thing]), wanted, "{thing}");
    }
}

#[test]
fn a_partly_covered_cell_goes_by_its_centre_and_thin_shapes_still_block() {
    let cases = [
        ([10, 10, 28, 28], "...../.#.../...../....."),
        ([6, 6, 20, 4], "##.../...../...../....."),
        ([33, 0, 2, 64], "..#../..#../..#../..#.."),
        ([50, 50, 3, 3], "...../...../...../...#."),
        // Each border runs through centres.
        ([8, 24, 32, 16], "...../.##../...../....."),
    ];
    for (place, wanted) in cases {
        assert_eq!(on_field("Collisions", &[&object(place, "", "")]), wanted, "{place:?}");
    }
}

#[test]
fn no_path_crosses_a_line_however_it_is_drawn() {
    // Which side of the line through `a` and `b` a point is on. Near the line it is on neither.
    let side = |[a, b]: [Vec2; 2], point: Vec2| (b - a).normalize().perp_dot(point - a).trunc();
    let splits = |line, [a, b]: [Vec2; 2]| side(line, a) * side(line, b) < 0.0;
    let (floor, mut studio) = (["1111111111"; 10].join("/"), Studio::new());
    studio.open_tiled(
        &map(&[&layer("Ground", "1", "")]),
        (NavMap::default(), TilemapAnchor::TopLeft),
    );
    for seed in 0..30 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let corners: Vec<Vec2> = (0..4).map(|_| Vec2::new(rng.f32(), -rng.f32()) * 160.0).collect();
        let points: Vec<String> = corners.iter().map(|at| format!("{},{}", at.x, -at.y)).collect();
        let fence = object([0; 4], "", &format!(r#"<polyline points="{}"/>"#, points.join(" ")));
        let text = map(&[&layer("Ground", &floor, ""), &objects("Collisions", &[&fence])]);
        studio.reload::<TiledMapAsset>("map.tmx", &text);
        let grid = studio.grid();
        assert!(grid.cells().filter(|&cell| grid.is_open(cell)).count() > 60);
        for (from, to) in
            grid.cells().flat_map(|from| grid.neighbours(from).map(move |to| (from, to)))
        {
            let step = [grid.center(from), grid.center(to)];
            let crosses =
                corners.array_windows().any(|&line| splits(line, step) && splits(step, line));
            let is_step =
                grid.is_open(from) && grid.find_path(from, to).is_ok_and(|path| path.cost() < 1.5);
            assert!(!(crosses && is_step), "seed {seed}: {from:?} to {to:?}");
        }
    }
}

#[test]
fn objects_on_other_layers_go_by_their_own_properties_and_tiles() {
    let things = [
        object([0, 0, 80, 16], "", &cost(6)),
        object([16, 0, 16, 32], "", &collides(true)),
        object([0, 32, 80, 16], r#"name="Trigger""#, ""),
        // The shape of tile `5`, stretched over three cells, and then tile `3`.
        object([0, 64, 48, 16], r#"gid="5""#, ""),
        object([64, 64, 16, 16], r#"gid="3""#, ""),
    ];
    assert_eq!(on_field("Things", &[&things.concat()]), "6#666/.#.../...../###.4");
}

#[test]
fn any_tile_is_a_wall_on_a_layer_of_walls() {
    let body = [&layer("Ground", "111", "")[..], &layer("Collisions", "34.", "")];
    assert_eq!(read(default(), &body), "##.");
}

#[test]
fn a_shifted_layer_under_the_ground_moves_nothing() {
    let shadows =
        layer("Shadows", "1..", "").replace("name=", r#"offsetx="-21" offsety="6" name="#);
    let text = map(&[&shadows, &layer("Ground", "112", "")]);
    let studio = Studio::with_tiled(&text, (NavMap::default(), TilemapAnchor::BottomLeft));
    assert_eq!(studio.grid().center((0, 0)), Vec2::splat(8.0));
    assert!(studio.grid().is_open((1, 0)) && !studio.grid().is_open((2, 0)));
}

#[test]
fn objects_are_agents_and_goals_on_the_cells_where_the_editor_shows_them() {
    let square = r#"orientation="orthogonal" tilewidth="16" tileheight="16""#;
    let isometric = r#"orientation="isometric" tilewidth="16" tileheight="8""#;
    for (kind, guard, bed) in
        [(square, [0, 64, 16, 16], [64, 0, 16, 16]), (isometric, [8, 32, 16, 8], [32, 0, 8, 8])]
    {
        let guard = object(guard, r#"name="Guard" gid="2""#, "");
        let things = objects("Things", &[&guard, &object(bed, r#"name="Bed""#, "")]);
        let text = tmx::map_of(kind, &[&tileset(), &layer("Ground", FIELD, ""), &things]);
        let mut studio = Studio::with_tiled(&text, NavMap::default());
        assert_eq!(studio.picture(), "...../...../...../#....", "{kind}");
        let [guard, bed] = ["Guard", "Bed"].map(|name| studio.named(name));
        let place =
            |studio: &Studio, entity| studio.get::<GlobalTransform>(entity).unwrap().translation();
        let picture = studio.get::<Children>(guard).unwrap()[0];
        let drawn = place(&studio, picture);
        studio.insert(guard, (NavAgent::new(0.0), PathRequest::to(bed)));
        assert_eq!(studio.picture(), FIELD.replace('1', "."));
        assert_eq!(
            (studio.path(guard).start(), studio.path(guard).end()),
            ((0, 0).into(), (4, 3).into())
        );
        assert!(kind == isometric || place(&studio, picture) == drawn);
        studio.edit::<NavAgent>(guard).speed = 99.0;
        studio.until_arrived(guard);
        assert!(place(&studio, guard).truncate().distance(studio.grid().center((4, 3))) < 0.01);
    }
}

#[test]
fn a_zone_prices_open_ground_and_opens_no_wall() {
    let zone = objects("Fog", &[&cost(5), &object([0, 0, 64, 16], "", "")]);
    assert_eq!(read(default(), &[&layer("Ground", "123.1", ""), &zone]), "5#5#.");
}

#[test]
fn objects_lie_on_the_ground_of_isometric_and_hex_maps() {
    let isometric = r#"orientation="isometric" tilewidth="32" tileheight="16""#;
    let hex = |axis| {
        format!(
            r#"orientation="hexagonal" tilewidth="16" tileheight="16" hexsidelength="8" staggeraxis="{axis}" staggerindex="odd""#
        )
    };
    // Each object is a small square about the centre of the tile that costs 4.
    for (kind, place) in
        [(isometric.into(), [38, 22, 4, 4]), (hex("y"), [46, 18, 4, 4]), (hex("x"), [30, 22, 4, 4])]
    {
        let floor = layer("Ground", "11111/11311/11111/11111", "");
        let text = tmx::map_of(
            &kind,
            &[&tileset(), &floor, &objects("Collisions", &[&object(place, "", "")])],
        );
        for anchor in [TilemapAnchor::None, TilemapAnchor::Center] {
            let picture = Studio::with_tiled(&text, (NavMap::default(), anchor)).picture();
            assert_eq!(picture.replace(' ', ""), "...../..#../...../.....", "{kind}");
        }
    }
}

#[test]
fn the_grid_follows_what_the_game_does_to_tiles_objects_and_rules() {
    let gate = objects("Collisions", &[&object([16, 0, 16, 16], r#"name="Gate""#, "")]);
    let mut studio = Studio::new();
    let map = studio.open_tiled(&map(&[&layer("Ground", "11115", ""), &gate]), NavMap::default());
    assert_eq!(studio.picture(), ".#..#");
    let gate = studio.named("Gate");
    studio.edit::<Transform>(gate).translation.x += 16.0;
    assert_eq!(studio.picture(), "..#.#");
    let agent = studio.agent((0, 0), 64.0, PathRequest::to(gate));
    studio.until_arrived(agent);
    assert_eq!(studio.cell(agent), NavCell::new(1, 0));
    studio.insert(map, NavMap::default().cost(["Gate"], 2));
    assert_eq!(studio.picture(), "..2.#");
    studio.despawn(gate);
    let world = studio.world_mut();
    for mut index in world.query::<&mut TileTextureIndex>().iter_mut(world) {
        index.0 = if index.0 == 4 { 0 } else { 2 };
    }
    assert_eq!(studio.picture(), "4444.");
    studio.world_mut().entity_mut(map).remove::<NavMap>();
    assert_eq!(studio.picture(), "");
}

#[test]
fn an_agent_goes_on_through_a_hot_reload() {
    let version = |rows| {
        map(&[
            &layer("Ground", rows, ""),
            &objects("Collisions", &[&object([32, 16, 16, 16], "", "")]),
        ])
    };
    let mut studio = Studio::with_tiled(&version("11211/11111/11211"), NavMap::default());
    studio.grid_mut().set((0, 0), NavTile::cost(9));
    let agent = studio.agent((0, 1), 32.0, PathRequest::to((4, 1)));
    studio.update();
    assert_eq!(studio.status(agent), NavStatus::Failed(PathError::Unreachable));
    studio.reload::<TiledMapAsset>("map.tmx", &version("11311/11111/11211"));
    assert_eq!(studio.picture(), "..4../..#../9.#..");
    studio.until_arrived(agent);
}

#[test]
fn the_maps_of_a_world_join_and_stream() {
    let mut studio = Studio::new();
    studio.save("west.tmx", &map(&[&layer("Ground", "121/111", "")]));
    let rock = objects("Collisions", &[&object([16, 16, 16, 16], "", "")]);
    studio.save("east.tmx", &map(&[&layer("Ground", "113/111", ""), &rock]));
    let entry = |name, x, y| {
        format!(r#"{{"fileName": "{name}.tmx", "x": {x}, "y": {y}, "width": 48, "height": 32}}"#)
    };
    let text = format!(
        r#"{{"maps": [{}, {}], "type": "world"}}"#,
        entry("west", -48, 0),
        entry("east", 0, 16)
    );
    let world = TiledWorld(studio.load("all.world", &text));
    let world = studio.show((world, NavMap::default()));
    assert_eq!(studio.picture(), ".#.###/.....4/###.#.");
    let ends: Vec<_> = studio.grid().cells().filter(|&cell| studio.grid().is_open(cell)).collect();
    let agent = studio.agent(ends[ends.len() - 2], 64.0, PathRequest::to(ends[1]));
    studio.until_arrived(agent);
    studio.despawn(world);
    studio.ticks(SETTLE);
    assert_eq!(studio.picture(), "");
}

#[test]
fn an_infinite_map_keeps_its_objects_on_their_tiles() {
    let mut cells = vec!["1"; 256];
    cells[16 * 3 + 2] = "3";
    let text = format!(
        r#"<map version="1.10" orientation="orthogonal" width="4" height="4" tilewidth="16" tileheight="16" infinite="1">{}
        <layer id="1" name="Ground" width="4" height="4"><data encoding="csv">
        <chunk x="-16" y="-32" width="16" height="16">{}</chunk></data></layer>
        <objectgroup id="2" name="Collisions"><object id="1" x="-208" y="-464" width="16" height="16"/></objectgroup></map>"#,
        ground(&[&tile(2, &cost(4))]),
        cells.join(",")
    );
    let picture = Studio::with_tiled(&text, NavMap::default()).picture();
    assert!(picture.split('/').nth(3).unwrap().starts_with("..4#.."), "{picture}");
    assert_eq!(picture.matches('.').count(), 254);
}
