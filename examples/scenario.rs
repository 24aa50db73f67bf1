//! Answers a Moving AI scenario on a real tilemap, with one `PathRequest` entity for each query.
//!
//! Prints `INDEX<tab>COST<tab>x,y x,y ...` or `INDEX<tab>none<tab>REASON` for each, with y counted
//! from the top, and the timing on standard error.

#[path = "common/movingai.rs"]
mod movingai;

use std::{
    error::Error,
    io::{BufWriter, Write, stdout},
    path::PathBuf,
    process::ExitCode,
    time::Instant,
};

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_tilenav::prelude::*;
use clap::{Parser, ValueEnum};

/// Answers a Moving AI scenario. Digits in the map are costs.
#[derive(Parser)]
struct Args {
    map: PathBuf,
    scenario: PathBuf,
    #[arg(long, default_value = "8", value_parser = ["4", "8"])]
    moves: String,
    /// When a diagonal may pass a wall's corner.
    #[arg(long, default_value = "never")]
    corners: Corners,
    #[arg(long, default_value = "auto")]
    algorithm: Search,
    #[arg(long)]
    heuristic: Option<Estimate>,
    /// Weighted A*: paths cost at most this many times the cheapest.
    #[arg(long, default_value_t = 1.0, value_parser = weight)]
    weight: f32,
}

#[derive(Clone, ValueEnum)]
enum Corners {
    Never,
    OneSide,
    Always,
}

#[derive(Clone, ValueEnum)]
enum Search {
    Auto,
    Astar,
    Dijkstra,
    Greedy,
    Jps,
    Bidirectional,
    Hierarchical,
    DstarLite,
}

#[derive(Clone, ValueEnum)]
enum Estimate {
    Manhattan,
    Euclidean,
    Chebyshev,
    Octile,
    Zero,
}

fn weight(text: &str) -> Result<f32, PathError> {
    text.parse().ok().filter(|weight| (1.0..=1000.0).contains(weight)).ok_or(PathError::BadWeight)
}

impl Args {
    fn moves(&self) -> Moves {
        match self.corners {
            _ if self.moves == "4" => Moves::Four,
            Corners::Never => Moves::Eight,
            Corners::OneSide => Moves::EightPastCorners,
            Corners::Always => Moves::EightThroughCorners,
        }
    }

    fn request(&self, start: IVec2, goal: IVec2) -> PathRequest {
        let request =
            PathRequest::between(start, goal).weight(self.weight).algorithm(match self.algorithm {
                Search::Auto => Algorithm::Auto,
                Search::Astar => Algorithm::AStar,
                Search::Dijkstra => Algorithm::Dijkstra,
                Search::Greedy => Algorithm::Greedy,
                Search::Jps => Algorithm::JumpPoint,
                Search::Bidirectional => Algorithm::Bidirectional,
                Search::Hierarchical => Algorithm::Hierarchical,
                Search::DstarLite => Algorithm::DStarLite,
            });
        match self.heuristic {
            None => request,
            Some(Estimate::Manhattan) => request.heuristic(Heuristic::Manhattan),
            Some(Estimate::Euclidean) => request.heuristic(Heuristic::Euclidean),
            Some(Estimate::Chebyshev) => request.heuristic(Heuristic::Chebyshev),
            Some(Estimate::Octile) => request.heuristic(Heuristic::Octile),
            Some(Estimate::Zero) => request.heuristic(Heuristic::Zero),
        }
    }
}

fn main() -> ExitCode {
    let outcome = run(&Args::parse());
    outcome
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run(args: &Args) -> Result<(), Box<dyn Error>> {
    let (file, trips) = (movingai::read_map(&args.map)?, movingai::read_scenario(&args.scenario)?);
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TileNavPlugin::default().with_moves(args.moves())));
    app.world_mut().resource_mut::<NavSettings>().budget = u64::MAX;

    // Each tile's texture index is its cost, and its position is as in the file.
    let layer =
        (0..=9).fold(NavLayer::terrain(), |layer, cost| layer.cost([u32::from(cost)], cost));
    let map = app
        .world_mut()
        .spawn((layer, TilemapSize::from(file.size), TilemapGridSize::new(16.0, 16.0)))
        .id();
    app.world_mut().spawn_batch((0..).zip(&file.costs).map(|(index, &cost)| {
        (
            TilePos::new(index % file.size.x, index / file.size.x),
            TileTextureIndex(cost.into()),
            TilemapId(map),
        )
    }));
    let began = Instant::now();
    app.update();
    let synced = began.elapsed();

    let mut grid = app.world_mut().resource_mut::<NavGrid>();
    if grid.is_empty() {
        return Err(format!("{}: {}", args.map.display(), bevy_tilenav::GridError::TooLarge).into());
    }
    if matches!(args.algorithm, Search::Hierarchical) {
        grid.build_hierarchy(&NavProfile::default())?;
    } else if matches!(args.algorithm, Search::Auto | Search::Jps) {
        grid.build_tables();
    }
    let built = began.elapsed().saturating_sub(synced);

    let askers: Vec<Entity> = app
        .world_mut()
        .spawn_batch(trips.iter().map(|trip| args.request(trip.0, trip.1)))
        .collect();
    let began = Instant::now();
    app.update();
    let answered = began.elapsed();

    let mut out = BufWriter::new(stdout().lock());
    for (index, asker) in askers.iter().map(|&asker| app.world().entity(asker)).enumerate() {
        if let Some(path) = asker.get::<NavPath>() {
            let turns: Vec<String> =
                path.waypoints().map(|cell| format!("{},{}", cell.x, cell.y)).collect();
            writeln!(out, "{index}\t{}\t{}", path.cost(), turns.join(" "))?;
        } else if let Some(NavStatus::Failed(error)) = asker.get() {
            writeln!(out, "{index}\tnone\t{error}")?;
        }
    }
    out.flush()?;
    let each = answered / trips.len().max(1) as u32;
    eprintln!(
        "sync {synced:.1?}, tables {built:.1?}, {} requests in {answered:.1?} ({each:.1?} each)",
        trips.len()
    );
    Ok(())
}
