//! Figures for Bevy's diagnostics.

use bevy::{
    diagnostic::{Diagnostic, DiagnosticPath, Diagnostics, RegisterDiagnostic},
    platform::time::Instant,
    prelude::*,
};

use crate::{
    orders::{Queue, Stats},
    plugin::{NavSystems, RunsIn},
    spaces::Grids,
};

/// Adds the plugin's figures for each frame to Bevy's `DiagnosticsStore`. It needs
/// [`TileNavPlugin`](crate::TileNavPlugin) to be added first.
#[derive(Clone, Copy, Debug, Default)]
pub struct NavDiagnosticsPlugin;

impl NavDiagnosticsPlugin {
    /// Searches finished, replans included.
    pub const ANSWERED: DiagnosticPath = DiagnosticPath::const_new("tilenav/answered");
    /// Requests and replans that wait for their turn.
    pub const QUEUED: DiagnosticPath = DiagnosticPath::const_new("tilenav/queued");
    /// Nodes that the finished searches expanded.
    pub const EXPANDED: DiagnosticPath = DiagnosticPath::const_new("tilenav/expanded");
    /// Work done, in the unit of [`NavSettings::budget`](crate::NavSettings::budget).
    pub const WORK: DiagnosticPath = DiagnosticPath::const_new("tilenav/work");
    /// Milliseconds from the start of `Sync` to the end of `Move`.
    pub const TIME: DiagnosticPath = DiagnosticPath::const_new("tilenav/time");
    /// Mebibytes held by tables and shared fields.
    pub const TABLE_MEMORY: DiagnosticPath = DiagnosticPath::const_new("tilenav/table_memory");
}

#[derive(Resource)]
struct Began(Instant);

impl Plugin for NavDiagnosticsPlugin {
    fn build(&self, app: &mut App) {
        let Some(&RunsIn(schedule)) = app.world().get_resource() else {
            warn!("NavDiagnosticsPlugin measures nothing: add TileNavPlugin before it");
            return;
        };
        for path in [Self::ANSWERED, Self::QUEUED, Self::EXPANDED, Self::WORK] {
            app.register_diagnostic(Diagnostic::new(path));
        }
        let begin = |mut began: ResMut<Began>| began.0 = Instant::now();
        app.register_diagnostic(Diagnostic::new(Self::TIME).with_suffix("ms"))
            .register_diagnostic(Diagnostic::new(Self::TABLE_MEMORY).with_suffix("MiB"))
            .insert_resource(Began(Instant::now()))
            .add_systems(
                schedule,
                (begin.before(NavSystems::Sync), measure.after(NavSystems::Move)),
            );
    }
}

fn measure(
    mut diagnostics: Diagnostics,
    (grids, stats, queue, began): (Grids, Res<Stats>, Res<Queue>, Res<Began>),
) {
    type Paths = NavDiagnosticsPlugin;
    diagnostics.add_measurement(&Paths::TIME, || began.0.elapsed().as_secs_f64() * 1e3);
    diagnostics.add_measurement(&Paths::ANSWERED, || stats.answered as f64);
    diagnostics.add_measurement(&Paths::QUEUED, || queue.len() as f64);
    diagnostics.add_measurement(&Paths::EXPANDED, || stats.expanded as f64);
    diagnostics.add_measurement(&Paths::WORK, || stats.work as f64);
    diagnostics.add_measurement(&Paths::TABLE_MEMORY, || {
        (grids.iter().map(|(_, grid)| grid.table_bytes()).sum::<usize>() + stats.field_bytes) as f64
            / f64::from(1 << 20)
    });
}
