//! The same inputs give the same paths on the same ticks, whatever the number of threads.

use std::hash::{DefaultHasher, Hash, Hasher};

use bevy::{
    prelude::*,
    tasks::{ComputeTaskPool, TaskPoolBuilder},
};
use bevy_tilenav::prelude::*;
use fastrand::Rng;

use crate::{
    requests::rough,
    soak,
    support::{
        alone::{rerun, told},
        game::Game,
    },
};

/// A record of a run with enough long searches to keep every worker busy.
fn busy_run() -> u64 {
    let (mut game, rng, mut record) =
        (Game::on(rough(100)), &mut Rng::with_seed(8), DefaultHasher::new());
    game.settings().budget = 20_000;
    let mut cell = || NavCell::new(rng.i32(0..100), rng.i32(0..100));
    let agents: Vec<Entity> = (0..300)
        .map(|index| {
            game.agent(
                cell(),
                6.0,
                PathRequest::to(if index % 3 == 0 { (50, 50).into() } else { cell() }),
            )
        })
        .collect();
    for tick in 0..80 {
        game.grid_mut().set(cell(), NavTile::cost(tick % 2));
        game.update();
        for &agent in &agents {
            game.get::<NavPath>(agent)
                .map(|path| (path.waypoints().collect::<Vec<_>>(), path.nodes_expanded()))
                .hash(&mut record);
        }
    }
    record.finish()
}

#[test]
fn one_thread_and_several_give_the_same_run() {
    // A process has one compute pool, so the test runs itself again for each count.
    if let Some(threads) = told() {
        ComputeTaskPool::get_or_init(|| {
            TaskPoolBuilder::new().num_threads(threads.parse().unwrap()).build()
        });
        println!("record {} {}", busy_run(), soak::run(0, 300, || {}));
        return;
    }
    let records = ["1", "6"].map(|threads| {
        let output = rerun(threads);
        output
            .lines()
            .find_map(|line| Some(line.split_once("record ")?.1.to_owned()))
            .expect("the run ends")
    });
    assert_eq!(records[0], records[1]);
}
