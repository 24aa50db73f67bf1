//! The camera, the lines of text, the dotted path and the mouse.

use bevy::{camera::ScalingMode, color::palettes::tailwind, ecs::system::SystemParam, prelude::*};
use bevy_tilenav::prelude::*;

use super::Args;

/// The line of live figures.
#[derive(Resource, Default)]
pub struct Figures(pub String);

/// The world points that are marked with a dot.
#[derive(Resource, Default, PartialEq)]
pub struct Dots(pub Vec<Vec2>);

impl Dots {
    /// One on each cell of the path, if there is one.
    pub fn along(path: Option<&NavPath>, grid: &NavGrid) -> Self {
        Self(path.into_iter().flat_map(NavPath::cells).map(|cell| grid.center(cell)).collect())
    }
}

#[derive(Resource, Default)]
pub struct Cursor(Option<Vec2>);

#[derive(SystemParam)]
pub struct Mouse<'w> {
    cursor: Res<'w, Cursor>,
    buttons: Res<'w, ButtonInput<MouseButton>>,
    grid: Res<'w, NavGrid>,
}

impl Mouse<'_> {
    /// The world point under it.
    pub fn point(&self) -> Option<Vec2> {
        self.cursor.0
    }

    pub fn cell(&self) -> Option<NavCell> {
        self.grid.cell_at(self.point()?)
    }

    pub fn clicked(&self, button: MouseButton) -> bool {
        self.buttons.just_pressed(button)
    }

    /// A tap that is over within the frame counts too.
    pub fn holds(&self, button: MouseButton) -> bool {
        self.buttons.pressed(button) || self.clicked(button)
    }
}

#[derive(Component)]
pub(super) struct Dot;

#[derive(Component)]
pub(super) struct FiguresLine;

pub(super) fn spawn(mut commands: Commands, help: &str, view: Vec2) {
    let scaling_mode = ScalingMode::AutoMin { min_width: view.x, min_height: view.y };
    commands.spawn((
        Camera2d,
        Msaa::Off,
        Projection::from(OrthographicProjection {
            scaling_mode,
            ..OrthographicProjection::default_2d()
        }),
    ));
    let font = TextFont { font_size: FontSize::Px(16.0), ..default() };
    let line = Node { position_type: PositionType::Absolute, left: px(16), ..default() };
    commands.spawn((
        Text::default(),
        font.clone(),
        Node { top: px(10), ..line.clone() },
        FiguresLine,
    ));
    let help = Text::new(format!("{help}   Tab: overlay"));
    commands.spawn((
        help,
        font,
        TextColor(Color::srgb(0.65, 0.66, 0.75)),
        Node { bottom: px(10), ..line },
    ));
}

pub(super) fn read_input(
    window: Single<&Window>,
    camera: Single<(&Camera, &GlobalTransform)>,
    keys: Res<ButtonInput<KeyCode>>,
    args: Res<Args>,
    mut cursor: ResMut<Cursor>,
    mut debug: ResMut<NavDebug>,
) {
    let on_screen = window.cursor_position().filter(|_| args.screenshot.is_none());
    cursor.0 = on_screen.and_then(|at| camera.0.viewport_to_world_2d(camera.1, at).ok());
    debug.enabled ^= keys.just_pressed(KeyCode::Tab);
}

pub(super) fn show_figures(figures: Res<Figures>, mut line: Single<&mut Text, With<FiguresLine>>) {
    line.0.clone_from(&figures.0);
}

pub(super) fn show_dots(dots: Res<Dots>, shown: Query<Entity, With<Dot>>, mut commands: Commands) {
    if dots.is_changed() {
        for dot in &shown {
            commands.entity(dot).despawn();
        }
        for point in &dots.0 {
            let sprite = Sprite::from_color(tailwind::YELLOW_200, Vec2::splat(4.0));
            commands.spawn((Dot, sprite, Transform::from_translation(point.extend(9.0))));
        }
    }
}
