//! The forms that a value in `noderender.yml` may take.

use serde::Deserialize;
use serde::de::{self, Deserializer, IntoDeserializer};

use crate::value::boolean_word;

/// A list, or one item alone.
#[derive(Clone)]
pub struct Many<T>(pub Vec<T>);

impl<T> Default for Many<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Many<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Many<T> {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a string or a list of strings")
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        T::deserialize(text.into_deserializer()).map(|item| Self(vec![item]))
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, items: A) -> Result<Self, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(items)).map(Self)
    }
}

/// A boolean in any of Ansible's spellings. YAML 1.2 alone would take `yes` for text.
#[derive(Clone, Copy, Default)]
pub struct Switch(pub bool);

impl<'de> Deserialize<'de> for Switch {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Self::default())
    }
}

impl de::Visitor<'_> for Switch {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("true or false")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        boolean_word(text).map(Self).ok_or_else(|| E::invalid_value(de::Unexpected::Str(text), &self))
    }
}
