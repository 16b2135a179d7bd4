//! How many values an option takes, and what a later place does to those of an earlier one.

use std::marker::PhantomData;

use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches};
use serde::Deserialize;
use serde::de::{self, DeserializeOwned, Deserializer, IntoDeserializer, MapAccess};

use crate::value::boolean_word;

/// One value.
pub struct One<T>(PhantomData<T>);
/// On or off. The command line can only turn it on.
pub struct Switch<T>(PhantomData<T>);
/// A list, which a later place replaces.
pub struct List<T, const ADDS: bool = false>(PhantomData<T>);
/// A list, to which a later place adds.
pub type Added<T> = List<T, true>;

pub trait Kind {
    type Item;
    type Setting;
    const ACTION: ArgAction;

    fn read<'de, A: MapAccess<'de>>(map: &mut A) -> Result<Option<Vec<Self::Item>>, A::Error>;

    fn add(setting: &mut Self::Setting, item: Self::Item);

    fn set(setting: &mut Self::Setting, items: Vec<Self::Item>) {
        items.into_iter().for_each(|item| Self::add(setting, item));
    }

    fn arg(name: &'static str) -> Arg {
        Arg::new(name).long(name).action(Self::ACTION)
    }
}

impl<T: DeserializeOwned> Kind for One<T> {
    type Item = T;
    type Setting = Option<T>;
    const ACTION: ArgAction = ArgAction::Set;

    fn read<'de, A: MapAccess<'de>>(map: &mut A) -> Result<Option<Vec<T>>, A::Error> {
        Ok(map.next_value::<Option<T>>()?.map(|item| vec![item]))
    }

    fn add(setting: &mut Option<T>, item: T) {
        *setting = Some(item);
    }
}

impl Kind for Switch<bool> {
    type Item = bool;
    type Setting = bool;
    const ACTION: ArgAction = ArgAction::SetTrue;

    fn read<'de, A: MapAccess<'de>>(map: &mut A) -> Result<Option<Vec<bool>>, A::Error> {
        Ok(map.next_value::<Option<Boolean>>()?.map(|word| vec![word.0]))
    }

    fn add(setting: &mut bool, item: bool) {
        *setting = item;
    }
}

impl<T: DeserializeOwned, const ADDS: bool> Kind for List<T, ADDS> {
    type Item = T;
    type Setting = Vec<T>;
    const ACTION: ArgAction = ArgAction::Append;

    fn read<'de, A: MapAccess<'de>>(map: &mut A) -> Result<Option<Vec<T>>, A::Error> {
        Ok(map.next_value::<Option<Many<T>>>()?.map(|many| many.0))
    }

    fn add(setting: &mut Vec<T>, item: T) {
        setting.push(item);
    }

    fn set(setting: &mut Vec<T>, items: Vec<T>) {
        if ADDS { setting.extend(items) } else { *setting = items }
    }
}

/// The values of an option, if the command has it and the user typed it.
pub fn typed<T: Clone + Send + Sync + 'static>(matches: &ArgMatches, name: &str) -> Option<Vec<T>> {
    let values = matches.try_get_many(name).ok()??;
    (matches.value_source(name) == Some(ValueSource::CommandLine)).then(|| values.cloned().collect())
}

/// A list, or one item alone.
struct Many<T>(Vec<T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Many<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(Vec::new()))
    }
}

impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Many<T> {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a string or a list of strings")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        T::deserialize(text.into_deserializer()).map(|item| Self(vec![item]))
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, items: A) -> Result<Self, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(items)).map(Self)
    }
}

/// In any of Ansible's spellings. YAML 1.2 alone would take `yes` for text.
struct Boolean(bool);

impl<'de> Deserialize<'de> for Boolean {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Self(false))
    }
}

impl de::Visitor<'_> for Boolean {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("true or false")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        boolean_word(text).map(Self).ok_or_else(|| E::invalid_value(de::Unexpected::Str(text), &self))
    }
}
