//! The top of `noderender.yml`, or one of its scenarios.

use std::collections::BTreeMap;

use serde::de::{self, Deserialize, Deserializer};

use crate::project::options::Given;

#[derive(Default)]
pub struct Keys {
    pub given: Given,
    pub scenarios: BTreeMap<String, Option<Keys>>,
}

impl<'de> Deserialize<'de> for Keys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> de::Visitor<'de> for Keys {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a mapping of option names")
    }

    fn visit_map<A: de::MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        let mut seen = Vec::new();
        while let Some(key) = map.next_key_seed(NewKey { seen: &seen })? {
            seen.push(key);
            match key {
                "scenarios" => self.scenarios = map.next_value()?,
                _ => self.given.read(key, &mut map)?,
            }
        }
        Ok(self)
    }
}

/// Refuses a key while it is read, so that the error has its position. `_` may stand for `-`.
struct NewKey<'a> {
    seen: &'a [&'static str],
}

impl<'de> de::DeserializeSeed<'de> for NewKey<'_> {
    type Value = &'static str;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

impl de::Visitor<'_> for NewKey<'_> {
    type Value = &'static str;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("the name of an option")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        match Given::KEYS.iter().find(|key| **key == text.replace('_', "-")) {
            Some(key) if self.seen.contains(key) => Err(E::duplicate_field(key)),
            Some(key) => Ok(key),
            None => Err(E::unknown_field(text, Given::KEYS)),
        }
    }
}
