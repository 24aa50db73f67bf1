//! Tests that need a process to themselves, for its heap, its log or its thread pool.

use std::{
    alloc::System,
    env,
    process::Command,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    thread,
};

use bevy::log::{
    tracing::{Event, Level, Subscriber, subscriber},
    tracing_subscriber::{
        Layer,
        layer::{Context, SubscriberExt},
        registry,
    },
};
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

pub fn live_bytes() -> usize {
    let stats = HEAP.stats();
    stats.bytes_allocated - stats.bytes_deallocated
}

/// The warnings of a process.
#[derive(Clone, Default)]
struct Warnings(Arc<AtomicUsize>);

impl Warnings {
    fn listen() -> Self {
        let warnings = Self::default();
        subscriber::set_global_default(registry().with(warnings.clone())).unwrap();
        warnings
    }

    fn count(&self) -> usize {
        self.0.load(Relaxed)
    }
}

impl<S: Subscriber> Layer<S> for Warnings {
    fn on_event(&self, event: &Event, _: Context<S>) {
        // With its `user_properties` feature, that loader warns of each property that is no class.
        let counts = !event.metadata().target().starts_with("bevy_ecs_tiled");
        self.0.fetch_add(usize::from(counts && *event.metadata().level() <= Level::WARN), Relaxed);
    }
}

/// What the test was told, if it is in a process that [`rerun`] began.
pub fn told() -> Option<String> {
    env::var("TILENAV_ALONE").ok()
}

/// Runs the current test in a new process, tells it `word`, and returns what it printed.
pub fn rerun(word: &str) -> String {
    let output = Command::new(env::current_exe().unwrap())
        .args([thread::current().name().unwrap(), "--exact", "--nocapture"])
        .env("TILENAV_ALONE", word)
        .output()
        .unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success() && text.contains("1 passed"), "{text}");
    text
}

/// As [`alone`], for a test that may allocate 64 MiB in all and must give this many `warnings`.
pub fn frugally(warnings: usize, test: impl FnOnce()) {
    alone(|| {
        let heard = Warnings::listen();
        test();
        assert_eq!(heard.count(), warnings);
        assert!(HEAP.stats().bytes_allocated < 64 << 20, "{:?}", HEAP.stats());
    });
}

/// Runs `test` with no other beside it.
pub fn alone(test: impl FnOnce()) {
    match told() {
        Some(_) => test(),
        None => print!("{}", rerun("")),
    }
}
