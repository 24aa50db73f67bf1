//! Ghosts hunt the player through rooms whose doors and walls keep changing.

mod common;

use std::time::Duration;

use bevy::{
    color::palettes::tailwind,
    diagnostic::{Diagnostic, DiagnosticsStore},
    prelude::*,
    time::common_conditions::on_timer,
};
use bevy_ecs_tilemap::prelude::*;
use bevy_tilenav::prelude::*;
use common::{Art, Figure, Figures, Mouse};

/// `#` wall, `m` mud, `~` water, `+` door, `=` bridge, `P` player, `g` ghost.
const MAP: &str = "
    ########################################
    #g.....,..#.........,.......#.........g#
    #.........#....mmm..........#..,.......#
    #..##..,..+...mmmmm....##...+....~~~...#
    #..##.....#....mmmm....##...#...~~~~~..#
    #.........#.,...............#....~~~...#
    #.....,...#.................#.,........#
    ####+######.....~~~~=~~~....#####+######
    #.........,....~~~~~=~~~~.........,....#
    #..mm.........~~~,....~~~~.............#
    #.mmmm...##...====..P..===...##...mmm..#
    #..mmm...##...~~~......~~~...##..mmmm..#
    #......,.......~~~~~=~~~~..,......mm...#
    ######+####.....~~~~=~~~....######+#####
    #.........#.................#..........#
    #..,......#..###.......,....#..#.##.#..#
    #...~~....+..#g#....mmmm....+..#....#..#
    #..~~~~...#..#.#...mmmmmm...#..#.,..#..#
    #...~~..,.#.........mmm.....#..##..##..#
    #g........#....,............#.........g#
    ########################################";

// Texture indices in assets/tiles.png.
const FLOOR: u32 = 0;
const WALL: u32 = 1;
const MUD: u32 = 2;
const WATER: u32 = 3;
const SHUT_DOOR: u32 = 4;
const OPEN_DOOR: u32 = 5;
const CRACKED: u32 = 6;
const BRIDGE: u32 = 8;

const SWING: Duration = Duration::from_millis(1500);

#[derive(Component)]
struct Player {
    autopilot: bool,
}

#[derive(Component)]
struct Ghost {
    lair: Vec3,
}

#[derive(Resource, Default)]
struct Catches(Vec<String>);

fn main() -> AppExit {
    let help = "WASD or right click: move   Left click: build or remove a wall, use a door";
    let mut app = common::app(help, Vec2::new(656.0, 384.0));
    app.add_plugins((TileNavPlugin::default(), NavDiagnosticsPlugin))
        .init_resource::<Catches>()
        .add_systems(Startup, spawn_map)
        .add_systems(Update, show_figures)
        .add_systems(Update, spawn_cast.run_if(common::has_map.and_then(run_once)))
        .add_systems(
            Update,
            (
                steer_player,
                autopilot,
                build_walls,
                swing_door.run_if(on_timer(SWING)),
                face_forward,
            )
                .chain(),
        );
    common::run(app, 60, |world| {
        let mut paths = world.query::<&NavPath>();
        print!("{}", world.resource::<NavGrid>().to_ascii(paths.iter(world)));
        let catches = &world.resource::<Catches>().0;
        println!("{} catches\n{}", catches.len(), catches.join("\n"));
        !catches.is_empty()
    })
}

fn spawn_map(mut commands: Commands, art: Res<Art>) {
    let map = art.tilemap(&mut commands, TilemapType::Square, MAP, |symbol| {
        let textures = [
            ('#', WALL),
            ('m', MUD),
            ('~', WATER),
            ('+', OPEN_DOOR),
            (',', CRACKED),
            ('=', BRIDGE),
        ];
        Some(textures.iter().find(|known| known.0 == symbol).map_or(FLOOR, |known| known.1))
    });
    // This line makes it navigable.
    commands.entity(map).insert(NavLayer::terrain().block([WALL, WATER, SHUT_DOOR]).cost([MUD], 3));
}

fn spawn_cast(mut commands: Commands, art: Res<Art>, grid: Res<NavGrid>) {
    let marked = |mark| {
        common::symbols(MAP)
            .filter(move |tile| tile.1 == mark)
            .map(|tile| grid.center(tile.0).extend(5.0))
    };
    let player = commands
        .spawn((
            Player { autopilot: true },
            art.sprite(Figure::Hero, Color::WHITE),
            Transform::from_translation(marked('P').next().unwrap_or_default()),
            NavAgent::new(72.0).slowed_by_terrain(),
            NavSolid::FIXED,
        ))
        .id();
    let ghosts = [
        ("Ember", tailwind::RED_400),
        ("Moss", tailwind::LIME_400),
        ("Plum", tailwind::FUCHSIA_400),
        ("Frost", tailwind::CYAN_300),
        ("Amber", tailwind::AMBER_400),
    ];
    for (lair, (name, color)) in marked('g').zip(ghosts) {
        commands
            .spawn((
                (
                    Ghost { lair },
                    Name::new(name),
                    art.sprite(Figure::Ghost, color.into()),
                    Transform::from_translation(lair),
                ),
                // These three make it hunt.
                NavAgent::new(44.0).slowed_by_terrain(),
                NavSolid::default(),
                PathRequest::to(player).or_closest(),
            ))
            .observe(catch_player);
    }
}

/// A ghost that gets next to the player scores, and starts again from its lair.
fn catch_player(
    arrived: On<Arrived>,
    mut ghosts: Query<(&Ghost, &Name, &mut Transform)>,
    mut catches: ResMut<Catches>,
    time: Res<Time>,
) {
    if let Ok((ghost, name, mut transform)) = ghosts.get_mut(arrived.entity)
        && !arrived.partial
    {
        catches.0.push(format!("{name} caught the player at {:.1} s", time.elapsed_secs()));
        transform.translation = ghost.lair;
    }
}

fn steer_player(
    player: Single<(Entity, &mut Player, &Transform)>,
    keys: Res<ButtonInput<KeyCode>>,
    mouse: Mouse,
    mut commands: Commands,
) {
    use KeyCode::{ArrowDown, ArrowLeft, ArrowRight, ArrowUp, KeyA, KeyD, KeyS, KeyW};
    let (entity, mut player, transform) = player.into_inner();
    let axis = |less, more| f32::from(keys.any_pressed(more)) - f32::from(keys.any_pressed(less));
    let way = Vec2::new(
        axis([KeyA, ArrowLeft], [KeyD, ArrowRight]),
        axis([KeyS, ArrowDown], [KeyW, ArrowUp]),
    );
    let request = match mouse.point().filter(|_| mouse.holds(MouseButton::Right)) {
        Some(point) => PathRequest::to(point),
        // The limit keeps a key that is held against a wall from finding a way round it.
        None if way != Vec2::ZERO => {
            PathRequest::to(transform.translation.truncate() + way * 16.0).max_cost(4.3)
        }
        None => return,
    };
    player.autopilot = false;
    commands.entity(entity).insert(request.or_closest());
}

/// Until it is touched, the player runs to one random cell after another.
fn autopilot(
    player: Single<(Entity, &Player, &Transform, Option<&NavStatus>)>,
    grid: Res<NavGrid>,
    mut trips: Local<u64>,
    mut commands: Commands,
) {
    let (entity, player, transform, status) = *player;
    if !player.autopilot || matches!(status, Some(NavStatus::Pending | NavStatus::Ready)) {
        return;
    }
    *trips += 1;
    let (mut rng, here) =
        (fastrand::Rng::with_seed(*trips), grid.cell_at(transform.translation.truncate()));
    if let Some(Ok(goal)) = here
        .map(|here| grid.random_reachable(here, &NavProfile::default(), |count| rng.usize(..count)))
    {
        commands.entity(entity).insert(PathRequest::to(goal));
    }
}

/// Changing a tile's texture is all it takes: the grid and the paths follow.
fn build_walls(
    mouse: Mouse,
    map: Single<&TileStorage>,
    mut textures: Query<&mut TileTextureIndex>,
) {
    if let Some(cell) = mouse.cell().filter(|_| mouse.clicked(MouseButton::Left))
        && let Some(tile) = cell.try_into().ok().and_then(|at| map.checked_get(&at))
        && let Ok(mut texture) = textures.get_mut(tile)
    {
        texture.0 = match texture.0 {
            WALL => FLOOR,
            WATER => BRIDGE,
            BRIDGE => WATER,
            SHUT_DOOR => OPEN_DOOR,
            OPEN_DOOR => SHUT_DOOR,
            _ => WALL,
        };
    }
}

/// Shuts the next door, or opens it again. Anyone who is in it steps out.
fn swing_door(mut swings: Local<usize>, mut textures: Query<&mut TileTextureIndex>) {
    let is_door = |texture: &TileTextureIndex| [SHUT_DOOR, OPEN_DOOR].contains(&texture.0);
    let mut doors: Vec<_> = textures.iter_mut().filter(|texture| is_door(texture)).collect();
    let next = *swings / 2 % doors.len();
    doors[next].0 = if swings.is_multiple_of(2) { SHUT_DOOR } else { OPEN_DOOR };
    *swings += 1;
}

fn face_forward(mut walkers: Query<(&NavAgent, &mut Sprite)>) {
    for (agent, mut sprite) in walkers.iter_mut().filter(|walker| walker.0.velocity().x != 0.0) {
        sprite.flip_x = agent.velocity().x < 0.0;
    }
}

fn show_figures(catches: Res<Catches>, store: Res<DiagnosticsStore>, mut figures: ResMut<Figures>) {
    let [searches, nodes] = [NavDiagnosticsPlugin::ANSWERED, NavDiagnosticsPlugin::EXPANDED]
        .map(|path| store.get(&path).and_then(Diagnostic::average).unwrap_or(0.0));
    let (count, last) = (catches.0.len(), catches.0.last().map_or("", String::as_str));
    figures.0 =
        format!("Catches: {count}   {searches:.2} searches and {nodes:.0} nodes a frame   {last}");
}
