//! What the rules of a `NavMap` and the properties in the file say of a tile, a layer or an object.

use core::fmt::Arguments;

use bevy::prelude::*;
use bevy_ecs_tiled::prelude::tiled::{self, Properties, PropertyValue};

use crate::{
    editors::{NavMap, nav_map::Rule},
    map::NavTile,
};

/// A layer with one of these names holds walls, unless a rule or a property says otherwise.
const WALL_LAYERS: [&str; 4] = ["collision", "collisions", "collider", "colliders"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Verdict {
    pub tile: Option<NavTile>,
    /// Whether it is said to be no wall, which switches off its collision shapes.
    pub passable: bool,
    pub ignored: bool,
}

impl Verdict {
    pub(super) fn is_wall(self) -> bool {
        self.tile.is_some_and(|tile| !tile.is_open())
    }

    /// Fills in what this leaves unsaid from the verdict on what holds it.
    pub(super) fn or(self, outer: Self) -> Self {
        Self {
            tile: self.tile.or(outer.tile.filter(|tile| tile.is_open() || !self.passable)),
            passable: self.passable || (outer.passable && !self.is_wall()),
            ignored: self.ignored || outer.ignored,
        }
    }

    /// As [`or`](Self::or), for a tile on a layer. People paint a layer of walls with any tile, so
    /// its cost does not count there.
    pub(super) fn on(self, layer: Self) -> Self {
        let tile = self.tile.filter(|_| self.passable || self.is_wall() || !layer.is_wall());
        Self { tile, ..self }.or(layer)
    }

    pub(super) fn of_layer(rules: &NavMap, layer: &tiled::Layer) -> Self {
        let rule = rules.by_name([&layer.name, &layer.user_type]);
        let own =
            Self::new(rules, rule, &layer.properties, format_args!("layer \"{}\"", layer.name));
        let is_named_so =
            WALL_LAYERS.iter().any(|name| layer.name.trim().eq_ignore_ascii_case(name));
        // A parallax layer slides over the cells as the camera moves.
        let ignored = rule.is_none() && Vec2::new(layer.parallax_x, layer.parallax_y) != Vec2::ONE;
        own.or(Self { tile: is_named_so.then_some(NavTile::BLOCKED), passable: false, ignored })
    }

    pub(super) fn of_tileset(rules: &NavMap, tileset: &tiled::Tileset) -> Self {
        let rule = rules.by_name([&tileset.name, &tileset.user_type]);
        Self::new(rules, rule, &tileset.properties, format_args!("tileset \"{}\"", tileset.name))
    }

    pub(super) fn of_tile(rules: &NavMap, id: u32, tile: &tiled::Tile) -> Self {
        let rule = rules.by_number(id).or_else(|| rules.by_name([&tile.user_type]));
        let name = &tile.tileset().name;
        Self::new(rules, rule, &tile.properties, format_args!("tile {id} of tileset \"{name}\""))
    }

    pub(super) fn of_object(rules: &NavMap, object: &tiled::ObjectData) -> Self {
        let rule = rules.by_name([&object.name, &object.user_type]);
        Self::new(rules, rule, &object.properties, format_args!("object {}", object.id()))
    }

    /// A rule beats the properties. `owner` names their holder in a warning.
    fn new(rules: &NavMap, rule: Option<Rule>, properties: &Properties, owner: Arguments) -> Self {
        match rule {
            Some(Rule::Ignore) => return Self { ignored: true, ..default() },
            Some(Rule::Tile(tile)) => {
                return Self { tile: Some(tile), passable: tile.is_open(), ignored: false };
            }
            None => {}
        }
        let find = |name: &str| {
            let found = properties.iter().filter(|(key, _)| key.trim().eq_ignore_ascii_case(name));
            found.min_by_key(|(key, _)| (*key != name, *key))
        };
        let collides = find(&rules.collides_property).and_then(|(name, value)| {
            let collides = boolean(value);
            if collides.is_none() {
                warn!("property \"{name}\" of Tiled {owner} is {value:?}, and is ignored: make it a bool");
            }
            collides
        });
        let cost = find(&rules.cost_property).and_then(|(name, value)| {
            let (number, mend) = (number(value), "make it a whole number from 1 to 255, or 0 for a wall");
            // The cast saturates, and a cost between 0 and 1 must not round to a wall.
            let cost = number.map(|number| (number.round() as u8).max((number > 0.0).into()));
            match cost {
                None => warn!("property \"{name}\" of Tiled {owner} is {value:?}, and is ignored: {mend}"),
                Some(cost) if number != Some(cost.into()) => {
                    warn!("property \"{name}\" of Tiled {owner} is {value:?}, and counts as {cost}: {mend}");
                }
                Some(_) => {}
            }
            cost
        });
        let tile =
            if collides == Some(true) { Some(NavTile::BLOCKED) } else { cost.map(NavTile::cost) };
        Self { tile, passable: collides == Some(false), ignored: false }
    }
}

/// A new property is a string until its type is changed, so these take text too.
fn boolean(value: &PropertyValue) -> Option<bool> {
    match value {
        PropertyValue::BoolValue(value) => Some(*value),
        PropertyValue::StringValue(text) if number(value).is_none() => {
            text.trim().to_lowercase().parse().ok()
        }
        _ => number(value).map(|number| number != 0.0),
    }
}

fn number(value: &PropertyValue) -> Option<f32> {
    let number = match value {
        PropertyValue::IntValue(value) => Some(*value as f32),
        PropertyValue::FloatValue(value) => Some(*value),
        PropertyValue::StringValue(text) => text.trim().parse().ok(),
        _ => None,
    };
    number.filter(|number| !number.is_nan())
}
