//! The saved form of an agent. It stays that of format 1 in any serde format, binary ones included.

use core::fmt;

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{Error, SeqAccess, Visitor},
};

use super::nav_agent::NavAgent;

#[derive(Serialize, Deserialize)]
#[serde(rename = "NavAgent")]
#[expect(clippy::struct_excessive_bools, reason = "independent options")]
struct Saved {
    speed: f32,
    paused: bool,
    steers_only: bool,
    reports_cells: bool,
    slows: bool,
    waits_at_links: bool,
    door: Option<Doors>,
}

impl Serialize for NavAgent {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { speed, paused, steers_only, reports_cells, slows, waits_at_links, .. } = *self;
        let door = Some(Doors(self.doors().collect())).filter(|doors| !doors.0.is_empty());
        Saved { speed, paused, steers_only, reports_cells, slows, waits_at_links, door }
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for NavAgent {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let saved = Saved::deserialize(deserializer)?;
        let mut agent = Self::new(saved.speed);
        (agent.paused, agent.steers_only) = (saved.paused, saved.steers_only);
        (agent.reports_cells, agent.slows) = (saved.reports_cells, saved.slows);
        agent.waits_at_links = saved.waits_at_links;
        agent.set_doors(saved.door.into_iter().flat_map(|doors| doors.0));
        Ok(agent)
    }
}

/// One kind of door is saved as its number. Several are saved as a zero and then their list.
struct Doors(Vec<u8>);

impl Serialize for Doors {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0[..] {
            [kind @ 1..=u8::MAX] => kind.serialize(serializer),
            _ => (0_u8, &self.0).serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Doors {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(DoorsVisitor)
        } else {
            deserializer.deserialize_tuple(2, DoorsVisitor)
        }
    }
}

struct DoorsVisitor;

impl<'de> Visitor<'de> for DoorsVisitor {
    type Value = Doors;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a kind of door, or a zero and a list of kinds")
    }

    fn visit_u64<E: Error>(self, kind: u64) -> Result<Doors, E> {
        Ok(Doors(vec![kind.try_into().map_err(E::custom)?]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Doors, A::Error> {
        Ok(Doors(match items.next_element()? {
            Some(0) => items.next_element()?.unwrap_or_default(),
            kind => kind.into_iter().collect(),
        }))
    }
}
