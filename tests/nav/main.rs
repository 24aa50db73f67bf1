//! The product through its public API. One binary, because linking Bevy is slow.

mod agents;
mod algorithms;
mod bad_input;
mod crowds;
mod goals;
mod paths;
mod requests;
mod soak;
mod support;
mod tilemaps;
