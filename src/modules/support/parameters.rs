//! The arguments that a module takes, and the one form in which the rest of the program sees them.
//!
//! An entry writes a parameter as `name|alias:type=default`, with a comma and a space between two. Without a type
//! it is text. A default is left out where it depends on the release, the host or another argument.

use std::ops::Range;
use std::sync::LazyLock;

use super::args::{RAW, argument, text_of};
use super::module::{Family, LocalFile, Module};
use crate::value::secret::MarkedText;
use crate::value::{Map, Text, Value, boolean_word};

/// What every module that makes a file takes.
pub const FILE_ATTRIBUTES: &str =
    "mode:mode, owner, group, seuser, serole, setype, selevel, attributes|attr, unsafe_writes:bool=no";

pub const VALIDATE_AND_BACKUP: &str = "backup:bool=no, validate";

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Type {
    Text,
    /// Text that Python's `re` compiles.
    Regex,
    Bool,
    Int,
    Float,
    /// Of texts. One text with commas counts too.
    List,
    /// Permission bits, as a number or as text.
    Mode,
    /// It reaches the module as it is.
    Any,
}

#[derive(Debug)]
pub struct Parameter {
    /// Its own, then its aliases.
    pub names: Vec<&'static str>,
    pub kind: Type,
    default: Option<&'static str>,
    /// The same, as the module reads it.
    typed_default: Value,
}

#[derive(Debug, Default)]
pub struct Parameters {
    all: Vec<Parameter>,
    /// By name or alias.
    positions: foldhash::HashMap<&'static str, usize>,
}

impl Parameters {
    pub fn parse(written: &[&'static str]) -> Self {
        let each = written.iter().flat_map(|part| part.split(", ")).filter(|it| !it.is_empty());
        let all: Vec<_> = each.map(Parameter::parse).collect();
        let names = all.iter().enumerate().flat_map(|(at, it)| it.names.iter().map(move |name| (*name, at)));
        Self { positions: names.collect(), all }
    }

    /// By its name or an alias.
    pub fn get(&self, name: &str) -> Option<&Parameter> {
        self.all.get(*self.positions.get(name)?)
    }

    /// With the aliases.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.all.iter().flat_map(|it| it.names.iter().copied())
    }
}

impl Parameter {
    fn parse(written: &'static str) -> Self {
        let (head, default) = written.split_once('=').map_or((written, None), |(head, it)| (head, Some(it)));
        let (names, kind) = head.split_once(':').unwrap_or((head, "text"));
        let kind: Type = kind.parse().expect("a test reads every entry");
        let typed_default =
            default.map(Value::from).map(|it| kind.convert(&it).unwrap_or(it)).unwrap_or_default();
        Self { names: names.split('|').collect(), kind, default, typed_default }
    }

    pub fn name(&self) -> &'static str {
        self.names[0]
    }
}

impl Type {
    /// As the module reads it. `None` leaves the value as it is: unknown, wrong, or right already.
    fn convert(self, value: &Value) -> Option<Value> {
        // A number has no room for the mark of a secret.
        let public = || public_text(value);
        match (self, value) {
            (Self::Text | Self::Regex, Value::Int(_)) => text_of(value).ok().map(Value::from),
            (Self::Bool, _) => value.as_ansible_boolean().map(Value::from),
            (Self::Int, _) => public()?.trim().parse::<i64>().ok().map(Value::from),
            (Self::Float, Value::Int(number)) => Some((*number as f64).into()),
            (Self::Float, _) => {
                public()?.trim().parse::<f64>().ok().filter(|it| it.is_finite()).map(Value::from)
            }
            (Self::Mode, Value::Int(bits @ 0..)) => Some(format!("{bits:04o}").into()),
            (Self::Mode, _) => Some(format!("{:04o}", u32::from_str_radix(public()?, 8).ok()?).into()),
            (Self::List, Value::Str(text)) => Some(comma_list(text)),
            (Self::List, Value::Int(_)) => Some(Value::list(Self::Text.convert(value))),
            (Self::List, _) => {
                let item = |item: &Value| Self::Text.convert(item).unwrap_or_else(|| item.clone());
                Some(Value::list(value.as_sequence()?.iter().map(item)))
            }
            _ => None,
        }
    }
}

impl Module {
    /// Each argument under its own name, a command line under [`RAW`], and each value of the type that the module
    /// makes of it. The modules that we evaluate convert their own values, since they must fail as Ansible does.
    pub fn normalised(&self, mut args: Map) -> Map {
        let is_alias = |key: &Value| self.parameter_of(key).is_some_and(|it| key.as_str() != Some(it.name()));
        if args.keys().any(is_alias) {
            // An alias beats the name itself, and a later alias an earlier one.
            for Parameter { names, .. } in &self.parameters().all {
                for alias in &names[1..] {
                    if let Some(value) = args.shift_remove(*alias) {
                        args.insert(names[0].into(), value);
                    }
                }
            }
        }
        for (key, value) in args.iter_mut().filter(|_| self.file.is_none()) {
            if let Some(converted) = self.parameter_of(key).and_then(|it| it.kind.convert(value)) {
                *value = converted;
            }
        }
        args
    }

    /// The shortest way to write normalised arguments, which is the same for all spellings that mean the same.
    pub fn comparable(&self, mut args: Map) -> Map {
        args.retain(|key, value| {
            let Some(Parameter { kind, typed_default, .. }) = self.parameter_of(key) else { return true };
            *value = kind.convert(value).unwrap_or(std::mem::take(value));
            let is_default = value.defined().is_ok() && value == typed_default;
            *value = shortened(*kind, value).unwrap_or(std::mem::take(value));
            !is_default
        });
        if let Some(Value::Str(line)) = args.get_mut(RAW).filter(|_| self.is_free_form)
            && let Some(plain) = plain_line(line, self.family)
        {
            *line = plain;
        }
        args
    }

    /// Empty for a module whose arguments we do not know.
    pub fn parameters(&self) -> &'static Parameters {
        static NONE: LazyLock<Parameters> = LazyLock::new(Parameters::default);
        self.parameters.unwrap_or_else(|| &NONE)
    }

    pub fn parameter(&self, name: &str) -> Option<&'static Parameter> {
        self.parameters().get(name)
    }

    fn parameter_of(&self, key: &Value) -> Option<&'static Parameter> {
        self.parameter(key.as_str()?)
    }

    /// Whether the task is sure to fail on this argument, in every release.
    pub fn rejects(&self, argument: &str) -> bool {
        self.takes_no_others && !argument.starts_with("_ansible_") && self.parameter(argument).is_none()
    }
}

fn public_text(value: &Value) -> Option<&str> {
    let Value::Str(text) = value else { return None };
    text.mark().is_none().then(|| text.expose())
}

fn shortened(kind: Type, value: &Value) -> Option<Value> {
    let number = |value: &Value| {
        let text = public_text(value)?;
        text.parse::<i64>().ok().filter(|number| number.to_string() == text).map(Value::from)
    };
    match kind {
        Type::Text => number(value),
        Type::List => {
            let items = value.as_sequence()?;
            let mut items = items.iter().map(|item| number(item).unwrap_or_else(|| item.clone()));
            match items.len() {
                // Standing alone, a text with a comma would be two items.
                1 => items.next().filter(|only| only.as_str().is_none_or(|text| !text.contains(','))),
                _ => Some(Value::list(items)),
            }
        }
        _ => None,
    }
}

/// Without the blanks that mean nothing: those around it, and more than one between words unless a shell reads it.
fn plain_line(line: &Text, family: Family) -> Option<Text> {
    let (mut words, mut quote, mut is_escaped) = (Vec::<Range<usize>>::new(), None, false);
    for (at, character) in line.expose().char_indices() {
        if !is_escaped && quote.is_none() && matches!(character, ' ' | '\t' | '\n') {
            continue;
        }
        match words.last_mut() {
            Some(word) if word.end == at || family != Family::Command => word.end = at + character.len_utf8(),
            _ => words.push(at..at + character.len_utf8()),
        }
        match (std::mem::take(&mut is_escaped), quote, character) {
            (false, None | Some('"'), '\\') => is_escaped = true,
            (false, None, '"' | '\'') => quote = Some(character),
            (false, Some(open), _) if open == character => quote = None,
            _ => {}
        }
    }
    let mut plain = MarkedText::default();
    for (index, word) in words.into_iter().enumerate() {
        plain.push_text(&if index > 0 { " " } else { "" }.into()).ok()?;
        plain.push_text(&line.slice(word)).ok()?;
    }
    Some(plain.finish())
}

/// The parts between the commas, each with its share of the mark.
pub fn comma_list(text: &Text) -> Value {
    let mut start = 0;
    Value::list(text.expose().split(',').map(|part| {
        let range = start..start + part.len();
        start = range.end + 1;
        text.slice(range)
    }))
}

/// A task's normalised arguments over the module's defaults, for an entry to read.
#[derive(Clone, Copy)]
pub struct Given<'a> {
    pub(super) module: &'a Module,
    pub(super) args: &'a Map,
}

impl<'a> Given<'a> {
    pub fn all(self) -> &'a Map {
        self.args
    }

    fn value(self, name: &str) -> Option<&'a Value> {
        argument(self.args, name).filter(|value| !value.is_none())
    }

    /// Whether the task gives it, known or not.
    pub fn has(self, name: &str) -> bool {
        self.value(name).is_some()
    }

    /// `None` if it is unknown, too.
    pub fn text(self, name: &str) -> Option<&'a str> {
        self.value(name).map_or_else(|| self.module.parameter(name)?.default, Value::as_str)
    }

    pub fn is_on(self, name: &str) -> bool {
        let default = || boolean_word(self.module.parameter(name)?.default?);
        self.value(name).map_or_else(default, Value::as_ansible_boolean) == Some(true)
    }

    /// The file of the project that an argument names.
    pub fn local(self, argument: &'static str) -> Option<LocalFile> {
        Some(LocalFile { argument, subdir: "files", name: self.text(argument)?.into() })
    }
}
