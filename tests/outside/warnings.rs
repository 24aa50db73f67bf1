//! A marked map whose cargo feature is off gets one warning, which names the feature.

use bevy::{log::LogPlugin, prelude::*, sprite_render::TilemapChunk};
use bevy_tilenav::prelude::*;

use crate::support::{
    alone::{rerun, told},
    ldtk::{int_grid, single},
    studio::Studio,
    tmx::{self, ground, layer},
};

/// Opens a map that is not marked and then two that are, and counts the warnings about `feature`.
fn assert_warns_once(feature: &str, open: impl Fn(&mut Studio) -> Entity) {
    let Some(count) = told() else {
        let warning = format!("turn on the `{feature}` feature");
        assert_eq!(["0", "2"].map(|count| rerun(count).matches(&warning).count()), [0, 1]);
        return;
    };
    App::new().add_plugins(LogPlugin::default());
    let mut studio = Studio::new();
    open(&mut studio);
    for _ in 0..count.parse().unwrap() {
        let map = open(&mut studio);
        studio.insert(map, NavLayer::obstacles());
        studio.ticks(3);
    }
}

#[test]
fn tiled() {
    let text = tmx::map(&[&ground(&[]), &layer("Walls", "1.", "")]);
    assert_warns_once("tiled", |studio| studio.open_tiled(&text, ()));
}

#[test]
fn ldtk() {
    let project = single(vec![int_grid("Walls", 16, "1.", &[])]);
    assert_warns_once("ldtk", |studio| studio.open_ldtk(&project, ()));
}

#[test]
fn tilemap_chunk() {
    assert_warns_once("tilemap_chunk", |studio| {
        studio.register_type::<TilemapChunk>().world_mut().spawn(TilemapChunk::default()).id()
    });
}
