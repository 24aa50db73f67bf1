//! An `LDtk` project that is marked with `NavMap`.

use bevy::prelude::*;
use bevy_ecs_ldtk::{ldtk::LayerInstance, prelude::*};
use bevy_tilenav::prelude::*;

use crate::support::{
    alone::frugally,
    ldtk::{entities, int_grid, level, project, single, tiles},
    studio::{SETTLE, Studio},
};

fn read(rules: NavMap, layers: Vec<LayerInstance>) -> String {
    Studio::with_ldtk(&single(layers), rules).picture()
}

fn walls(rows: &str) -> Vec<LayerInstance> {
    vec![int_grid("Walls", 16, rows, &[])]
}

#[test]
fn values_decide_by_number_name_or_group_whatever_is_drawn() {
    let cases = [
        (NavMap::default(), ".###"),
        (NavMap::default().cost([2], 4), ".#4#"),
        (NavMap::default().cost(["mud"], 4).ignore(["Stone"]), "..4#"),
        (NavMap::default().cost(["Mud"], 4).cost(["Wet"], 7), ".#47"),
        (NavMap::default().cost(["Walls"], 1).block([0, 3]), "#..#"),
        (NavMap::default().cost([0], 3), "3###"),
    ];
    for (rules, wanted) in cases {
        for auto_tiles in [&[][..], &["6.6.", "76.7", "8..."]] {
            let layer = int_grid("Walls", 16, ".123", auto_tiles);
            assert_eq!(read(rules.clone(), vec![layer]), wanted, "{rules:?}");
        }
    }
}

#[test]
fn a_bundle_that_the_game_registers_changes_nothing() {
    #[derive(Bundle, Default, LdtkIntCell)]
    struct Plain {
        name: Name,
    }

    let mut studio = Studio::new();
    studio.register_default_ldtk_int_cell::<Plain>();
    studio.open_ldtk(&single(walls(".12")), NavMap::default().cost([2], 4));
    assert_eq!(studio.picture(), ".#4");
}

#[test]
fn the_grid_follows_values_that_the_game_changes() {
    let mut studio = Studio::with_ldtk(&single(walls("112")), NavMap::default().cost([2], 4));
    let world = studio.world_mut();
    for (at, mut cell) in world.query::<(&GridCoords, &mut IntGridCell)>().iter_mut(world) {
        cell.value = [0, 2, 1][at.x as usize];
    }
    assert_eq!(studio.picture(), ".4#");
}

#[test]
fn enum_tags_block_and_price_cells_and_open_no_wall() {
    let layers = vec![tiles("Decor", 16, "455.6"), int_grid("Walls", 16, "..1..", &["...4."])];
    assert_eq!(read(NavMap::default().block(["Solid"]).cost(["Slow"], 3), layers.clone()), "#3##.");
    assert_eq!(read(default(), layers), "..#..");
}

#[test]
fn layers_of_other_grid_sizes_share_the_finest_int_grid() {
    let layers = vec![
        tiles("Decor", 16, ".5/.."),
        int_grid("Coarse", 16, "../1.", &[]),
        int_grid("Fine", 8, "1.../..../..../...2", &[]),
    ];
    let mut studio = Studio::with_ldtk(&single(layers), NavMap::default().cost(["Slow", "Mud"], 3));
    assert_eq!(studio.picture(), "#.33/..33/##../##.3");
    assert_eq!(studio.grid().center((0, 0)), Vec2::splat(4.0));
}

#[test]
fn entities_block_and_price_the_cells_under_them_until_they_go() {
    let things = entities(&[("Crate", [16, 0, 32, 16]), ("Puddle", [0, 16, 16, 32])]);
    let layers = vec![things, int_grid("Walls", 16, "..../..../1...", &[])];
    assert_eq!(read(default(), layers.clone()), "..../..../#...");
    assert_eq!(read(NavMap::default().block(["prop"]), layers.clone()), ".##./#.../#...");
    let rules = NavMap::default().block(["Crate"]).cost(["Puddle"], 5);
    let mut studio = Studio::with_ldtk(&single(layers), rules);
    assert_eq!(studio.picture(), ".##./5.../#...");
    let [moved, gone] = ["Crate", "Puddle"].map(|name| studio.named(name));
    studio.edit::<Transform>(moved).translation += Vec3::new(16.0, -16.0, 0.0);
    studio.despawn(gone);
    assert_eq!(studio.picture(), "..../..##/#...");
}

#[test]
fn neighbours_join_and_depths_are_floors() {
    let levels = [([0, 0, 0], ".1/.."), ([-32, 0, 0], "1./.."), ([0, 0, 1], "1./2.")];
    let mut studio = Studio::new();
    studio.load_neighbours();
    let levels = levels.map(|(place, rows)| level(place, walls(rows)));
    studio.open_ldtk(&project(levels.into()), NavMap::default().cost([2], 2));
    assert_eq!(studio.picture(), "#..#/..../---/###./##2.");
    let cell = |x, y, floor| studio.grid().cell_on_floor(Vec2::new(x, y), floor).unwrap();
    let (start, stairs, goal) = (cell(-24.0, -24.0, 0), cell(24.0, -24.0, 0), cell(24.0, -8.0, 1));
    studio.spawn(NavLink::two_way(stairs, stairs.on_floor(1)));
    let agent = studio.agent(start, 64.0, PathRequest::to(goal));
    studio.until_arrived(agent);
    assert_eq!((studio.cell(agent), studio.point(agent)), (goal, Vec2::new(24.0, -8.0)));
}

#[test]
fn levels_switch_whether_or_not_they_have_files_of_their_own() {
    for external in [false, true] {
        let mut studio = Studio::new();
        let mut project =
            project(vec![level([0; 3], walls("1..")), level([99, 0, 0], walls("./1"))]);
        project.external_levels = external;
        for level in project.levels.iter_mut().filter(|_| external) {
            let name = format!("{}.ldtkl", level.uid);
            studio.save(&name, &serde_json::to_string(level).unwrap());
            (level.external_rel_path, level.layer_instances) = (Some(name), None);
        }
        studio.open_ldtk(&project, NavMap::default());
        for (index, wanted) in [(0, "#.."), (1, "./#"), (0, "#..")] {
            studio.insert_resource(LevelSelection::index(index));
            studio.ticks(SETTLE);
            assert_eq!(studio.picture(), wanted);
            assert_eq!(studio.grid().cells().next(), Some(NavCell::new(0, 0)));
        }
    }
}

#[test]
fn a_level_with_nothing_painted_is_open() {
    assert_eq!(read(default(), walls("../..")), "../..");
    assert_eq!(read(NavMap::default().block(["Solid"]), vec![tiles("Ground", 16, "14.")]), ".#.");
}

#[test]
fn an_agent_goes_on_through_a_hot_reload() {
    let mut studio = Studio::with_ldtk(&single(walls(".1./.1.")), NavMap::default());
    let agent = studio.agent((0, 0), 32.0, PathRequest::to((2, 0)));
    studio.update();
    assert_eq!(studio.status(agent), NavStatus::Failed(PathError::Unreachable));
    let edited = serde_json::to_string_pretty(&single(walls(".../.1."))).unwrap();
    studio.reload::<LdtkProject>("project.ldtk", &(edited.replace('\n', "\r\n") + "\r\n\r\n"));
    assert_eq!(studio.picture(), ".../.#.");
    studio.until_arrived(agent);
}

#[test]
fn a_misspelt_name_gets_one_warning() {
    frugally(1, || assert_eq!(read(NavMap::default().cost(["Mudd"], 4), walls(".2")), ".#"));
}
