//! The product through its public API. One binary, because linking Bevy is slow.

mod agents;
mod algorithms;
mod bad_input;
mod blocks;
mod chunks;
mod crowds;
mod determinism;
mod disabled;
mod editors;
mod goals;
mod layers;
mod paths;
mod physics;
mod requests;
mod rollback;
mod saves;
mod scale;
mod scenes;
mod ships;
mod soak;
mod spaces;
mod sparse;
mod steering;
mod support;
mod tilemaps;
