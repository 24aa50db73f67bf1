//! The version of what is saved.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

const VERSION: u32 = 1;

/// Saves as the format's number, and refuses to load from any other. It goes first in a saved
/// value, so that a newer file is refused before any field that may have changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Format;

impl Serialize for Format {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        VERSION.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Format {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match u32::deserialize(deserializer)? {
            VERSION => Ok(Self),
            other => Err(D::Error::custom(format!(
                "this was saved in format {other}, and this release of bevy_tilenav reads format {VERSION}"
            ))),
        }
    }
}
