//! The marker that makes an editor's whole map navigable.

use bevy::prelude::*;

use super::inherited;
use crate::map::NavTile;

/// Makes a Tiled map, a Tiled world or an `LDtk` project navigable, by what was drawn in the
/// editor. It needs the `tiled` or the `ldtk` cargo feature.
///
/// With no rules, these are the walls:
///
/// - In Tiled, the collision shapes of tiles, whatever has a true `collides` property, and all that
///   is on a layer called `Collisions`. An integer `cost` property prices cells.
/// - In `LDtk`, every painted `IntGrid` cell.
///
/// Rules beat that. They name things as the editor does: see [`MapKey`]. Of two rules for one key
/// the later counts. `docs/editors.md` has the details.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilenav::prelude::*;
/// fn mark(mut commands: Commands, map: Entity) {
///     commands.entity(map).insert(NavMap::default().cost(["Mud"], 4).block(["Tree", "Rock"]));
/// }
/// ```
#[derive(Component, Clone, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_tilenav"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NavMap {
    pub(super) rules: Vec<(MapKey, Rule)>,
    pub(super) collides_property: String,
    pub(super) cost_property: String,
    pub(super) open_where_empty: bool,
}

/// What a rule of a [`NavMap`] applies to. It converts from a `u32` or a string.
#[derive(Clone, Debug, PartialEq, Eq, Reflect)]
#[type_path = "bevy_tilenav"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum MapKey {
    /// An `IntGrid` value in `LDtk`, where 0 is an empty cell. A tile id in Tiled.
    Number(u32),
    /// In `LDtk`, the name of an `IntGrid` value or of its group, a tileset's enum tag, an entity,
    /// an entity's tag or a layer. In Tiled, the class of a tile, or the name or class of an object,
    /// a layer or a tileset. Capitals do not matter.
    Name(String),
}

impl From<u32> for MapKey {
    fn from(number: u32) -> Self {
        Self::Number(number)
    }
}

impl From<&str> for MapKey {
    fn from(name: &str) -> Self {
        Self::Name(name.into())
    }
}

impl From<String> for MapKey {
    fn from(name: String) -> Self {
        Self::Name(name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[type_path = "bevy_tilenav"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Rule {
    Tile(NavTile),
    Ignore,
}

impl Default for NavMap {
    fn default() -> Self {
        Self {
            rules: Vec::new(),
            collides_property: "collides".into(),
            cost_property: "cost".into(),
            open_where_empty: false,
        }
    }
}

impl NavMap {
    /// Makes walls of what `keys` name.
    #[must_use]
    pub fn block(self, keys: impl IntoIterator<Item = impl Into<MapKey>>) -> Self {
        self.tile(keys, NavTile::BLOCKED)
    }

    /// Opens what `keys` name at `cost`, from 1 to 255. Cost 0 blocks it.
    #[must_use]
    pub fn cost(self, keys: impl IntoIterator<Item = impl Into<MapKey>>, cost: u8) -> Self {
        self.tile(keys, NavTile::cost(cost))
    }

    /// Treats what `keys` name as `tile`, which may have a kind.
    #[must_use]
    pub fn tile(self, keys: impl IntoIterator<Item = impl Into<MapKey>>, tile: NavTile) -> Self {
        self.with_rule(keys, Rule::Tile(tile))
    }

    /// Reads the map as if what `keys` name had not been drawn: a layer of roofs, say.
    #[must_use]
    pub fn ignore(self, keys: impl IntoIterator<Item = impl Into<MapKey>>) -> Self {
        self.with_rule(keys, Rule::Ignore)
    }

    /// Reads walls from Tiled's boolean property `name`, and not from `collides`.
    #[must_use]
    pub fn collides_property(self, name: impl Into<String>) -> Self {
        Self { collides_property: name.into(), ..self }
    }

    /// Reads costs from Tiled's integer property `name`, and not from `cost`.
    #[must_use]
    pub fn cost_property(self, name: impl Into<String>) -> Self {
        Self { cost_property: name.into(), ..self }
    }

    /// Opens the cells of a Tiled map that have no tile on any layer. It suits a map whose ground
    /// is a picture. A map whose tiles are all walls does not need it.
    #[must_use]
    pub fn open_where_empty(self) -> Self {
        Self { open_where_empty: true, ..self }
    }

    fn with_rule(mut self, keys: impl IntoIterator<Item = impl Into<MapKey>>, rule: Rule) -> Self {
        self.rules.extend(keys.into_iter().map(|key| (key.into(), rule)));
        self
    }

    pub(super) fn by_number(&self, number: u32) -> Option<Rule> {
        self.rules.iter().rfind(|(key, _)| *key == MapKey::Number(number)).map(|&(_, rule)| rule)
    }

    /// The rule for the first of `names` that has one.
    pub(super) fn by_name(&self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Option<Rule> {
        names.into_iter().find_map(|name| {
            self.rules.iter().rfind(|(key, _)| key.is_name(name.as_ref())).map(|&(_, rule)| rule)
        })
    }
}

impl MapKey {
    pub(super) fn is_name(&self, name: &str) -> bool {
        let lower = |name| str::chars(name).flat_map(char::to_lowercase);
        matches!(self, Self::Name(own) if !own.is_empty() && lower(own).eq(lower(name)))
    }
}

/// The [`NavMap`] that a map or a level was last read with.
#[derive(Component, Clone)]
#[component(clone_behavior = Ignore)]
pub(super) struct ReadWith(pub Option<NavMap>);

pub(super) fn has_changed(world: &World, root: Entity) -> bool {
    world.get::<ReadWith>(root).is_some_and(|old| old.0.as_ref() != inherited(world, root))
}
