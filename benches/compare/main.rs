//! Times the product and its peers side by side, and checks every answer.
//!
//! `cargo bench --bench compare -- [--maps DIR] [--agents DIR] [ROW_PREFIX ...]`

mod chart;
mod crowds;
mod debug_builds;
mod editors;
mod edits;
mod family;
mod frames;
mod maps;
mod memory;
#[path = "../../examples/common/movingai.rs"]
mod movingai;
mod peers;
mod report;
mod scale;
mod searches;
mod spikes;

use std::{alloc::System, path::PathBuf};

use clap::Parser;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

#[derive(Parser)]
struct Args {
    /// A folder of Moving AI maps and scenarios. Without it, maps are generated.
    #[arg(long)]
    maps: Option<PathBuf>,
    /// The same, for the crowd of solid agents.
    #[arg(long)]
    agents: Option<PathBuf>,
    /// Draws the default search's figures into this SVG file.
    #[arg(long)]
    chart: Option<PathBuf>,
    /// Runs only the rows that begin with one of these. `scale` and `debug` run only when named.
    rows: Vec<String>,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let args = Args::parse();
    let maps = args.maps.as_deref().map_or_else(|| Ok(maps::generate(512)), maps::load)?;
    let arenas = args.agents.as_deref().map_or_else(|| Ok(maps::generate(64)), maps::load)?;
    let mut report = report::Report::new(args.rows.clone());
    let bars = searches::run(&mut report, &maps);
    edits::run(&mut report, &maps);
    frames::run(&mut report, &maps);
    spikes::run(&mut report, &maps);
    memory::run(&mut report, &maps);
    editors::run(&mut report);
    family::run(&mut report, &maps);
    crowds::run(&mut report, &maps, &arenas);
    if args.rows.iter().any(|row| row.starts_with("scale")) {
        scale::run(&report);
    }
    if args.rows.iter().any(|row| row == "debug") {
        debug_builds::run();
    }
    if let Some(path) = args.chart {
        std::fs::write(path, chart::draw(&bars)?)?;
    }
    report.finish();
    Ok(())
}
