//! Change detection over whole columns of ticks, in a form that vectorises.

use bevy::ecs::{change_detection::Tick, system::SystemChangeTick};

/// The ticks since a system last ran.
#[derive(Clone, Copy)]
pub(crate) struct NewTicks {
    this_run: u32,
    span: u32,
}

impl NewTicks {
    pub(crate) fn of(system: SystemChangeTick) -> Self {
        Self::after(system.last_run(), system)
    }

    /// The ticks since some other `tick`.
    pub(crate) fn after(tick: Tick, system: SystemChangeTick) -> Self {
        let this_run = system.this_run().get();
        Self { this_run, span: this_run.wrapping_sub(tick.get()) }
    }

    #[inline(always)]
    pub(crate) fn has(self, tick: Tick) -> bool {
        self.this_run.wrapping_sub(tick.get()) < self.span
    }

    #[inline(always)]
    pub(crate) fn has_any(self, ticks: &[Tick]) -> bool {
        // Going by the top bit alone is twice as quick, but takes very old ticks for new ones too.
        let last_run = self.this_run.wrapping_sub(self.span);
        let signs =
            ticks.iter().fold(self.span, |any, tick| any | last_run.wrapping_sub(tick.get()));
        signs >> 31 == 1 && ticks.iter().any(|&tick| self.has(tick))
    }
}
