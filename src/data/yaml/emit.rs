//! Writes values as `to_yaml` does: PyYAML's choice of text and style, laid out by libyaml.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::io;

use libyaml_safer::{
    Break, Emitter, Encoding, Event, EventData, MappingStyle, Parser, ScalarStyle, SequenceStyle,
    VersionDirective,
};

use super::EmitOptions;
use super::anchors::{self, Identity};
use super::scalar::Type;
use crate::value::{Error, Result, Text, Time, Value, budget, check_depth, check_text, float_repr};

/// libyaml escapes characters above U+FFFF and its port does not. These two take the place of each:
/// they force double quotes too, and their escapes are as wide.
const STAND_IN: &str = "\u{1}\u{fffe}";
const STAND_IN_ESCAPED: &str = r"\x01\uFFFE";

/// What Ansible knows about values besides what they hold, and lets show in YAML.
pub trait Origins {
    /// The values of the variables that the template has read, which decide what gets an anchor.
    fn variables(&self) -> Vec<Value> {
        Vec::new()
    }

    /// The vault that this very string came out of, which is written in its place.
    fn ciphertext(&self, _text: &Text) -> Option<String> {
        None
    }
}

/// For data with no history.
impl Origins for () {}

pub fn emit(value: &Value, options: &EmitOptions) -> Result<String> {
    emit_with_origins(value, options, &())
}

pub fn emit_with_origins(value: &Value, options: &EmitOptions, origins: &dyn Origins) -> Result<String> {
    let mut output = Bounded(Vec::new());
    let mut emitter = Emitter::new();
    emitter.set_output(&mut output);
    emitter.set_unicode(true);
    emitter.set_canonical(options.canonical);
    emitter.set_indent(options.indent.map_or(2, |it| it as i32));
    emitter.set_width(options.width.map_or(80, |it| it as i32));
    emitter.set_break(match options.line_break.as_deref() {
        Some("\r") => Break::Cr,
        Some("\r\n") => Break::CrLn,
        _ => Break::Ln,
    });
    let recurring = anchors::recurring(value, || origins.variables());
    let anchors = recurring.into_iter().zip(1..).map(|(id, number)| (id, (number, false))).collect();
    let mut writer = Writer { emitter, options, origins, anchors, astral: Vec::new() };
    let written = writer.document(value);
    let astral = std::mem::take(&mut writer.astral);
    drop(writer);
    // The emitter turns the writer's error into one of its own, so ask again.
    check_text(output.0.len()).and_then(|()| budget::spend(0))?;
    written?;
    restore_astral(String::from_utf8_lossy(&output.0).into_owned(), &astral)
}

fn restore_astral(text: String, astral: &[char]) -> Result<String> {
    if astral.is_empty() {
        return Ok(text);
    }
    if text.matches(STAND_IN_ESCAPED).count() != astral.len() {
        return Err(Error::unsupported("writing U+FFFE as YAML together with characters above U+FFFF"));
    }
    let escapes = astral.iter().map(|&each| format!("\\U{:08X}", u32::from(each))).chain([String::new()]);
    Ok(text.split(STAND_IN_ESCAPED).zip(escapes).map(|(part, escape)| part.to_owned() + &escape).collect())
}

/// Fails once it is past the limit on strings.
struct Bounded(Vec<u8>);

impl io::Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.extend_from_slice(bytes);
        check_text(self.0.len())
            .and_then(|()| budget::spend(bytes.len()))
            .map(|()| bytes.len())
            .map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Writer<'a> {
    emitter: Emitter<'a>,
    options: &'a EmitOptions,
    origins: &'a dyn Origins,
    /// The number of each anchor, and whether it has been written.
    anchors: foldhash::HashMap<Identity, (usize, bool)>,
    astral: Vec<char>,
}

impl Writer<'_> {
    fn put(&mut self, event: Event) -> Result<()> {
        self.emitter.emit(event).map_err(|error| Error::new(error.to_string()))
    }

    fn document(&mut self, value: &Value) -> Result<()> {
        let version = self.options.version.and_then(version_directive);
        self.put(Event::stream_start(Encoding::Utf8))?;
        self.put(Event::document_start(version, &[], !self.options.explicit_start))?;
        self.value(value, 0)?;
        self.put(Event::document_end(!self.options.explicit_end))?;
        self.put(Event::stream_end())
    }

    fn value(&mut self, value: &Value, depth: usize) -> Result<()> {
        check_depth(depth)?;
        let mut anchor = None;
        if let Some((number, written)) = anchors::identity(value).and_then(|id| self.anchors.get_mut(&id)) {
            let name = format!("id{number:03}");
            if std::mem::replace(written, true) {
                return self.put(Event::alias(&name));
            }
            anchor = Some(name);
        }
        if let Some(vault) = self.ciphertext(value) {
            return self.put(Event::scalar(None, Some("!vault"), &vault, false, false, ScalarStyle::Literal));
        }
        let value = match value.defined()?.bare() {
            object @ Value::Object(its) if its.is_plain_in_yaml() => object.plain(),
            other => other,
        };
        let (kind, text): (Type, Cow<str>) = match value {
            Value::None => (Type::Null, "null".into()),
            Value::Bool(flag) => (Type::Bool, flag.to_string().into()),
            Value::Int(_) | Value::BigInt(_) => (Type::Int, value.repr()?.into()),
            Value::Float(number) => (Type::Float, float_text(*number).into()),
            Value::Str(text) => (Type::Str, text.expose().into()),
            Value::Time(time) if !matches!(**time, Time::Delta(_)) => (Type::Timestamp, time.iso(' ').into()),
            Value::Dict(dict) => return self.map(dict.entries()?.iter().collect(), anchor.as_deref(), depth),
            Value::List(_) | Value::Tuple(_) => {
                return self.list(&value.iterate()?, anchor.as_deref(), depth);
            }
            _ => {
                return Err(Error::new(format!(
                    "cannot represent an object of type '{}'",
                    value.type_name()
                )));
            }
        };
        self.scalar(kind, text)
    }

    fn ciphertext(&self, value: &Value) -> Option<String> {
        if let Value::Str(text) = value { self.origins.ciphertext(text) } else { None }
    }

    fn scalar(&mut self, kind: Type, mut text: Cow<str>) -> Result<()> {
        let reads_back = Type::of(&text) == kind;
        if text.chars().any(is_astral) {
            self.astral.extend(text.chars().filter(|&each| is_astral(each)));
            text = text.replace(is_astral, STAND_IN).into();
        }
        let style = match self.options.default_style {
            Some('\'') => ScalarStyle::SingleQuoted,
            Some('"') => ScalarStyle::DoubleQuoted,
            Some('|') => ScalarStyle::Literal,
            // The port of libyaml loses some of the line breaks.
            Some('>') if text.trim_end().contains('\n') => {
                return Err(Error::unsupported("default_style='>' for text of several lines"));
            }
            Some('>') => ScalarStyle::Folded,
            _ => ScalarStyle::Plain,
        };
        let tag = (self.options.canonical || (!reads_back && kind != Type::Str))
            .then(|| format!("tag:yaml.org,2002:{}", kind.name()));
        self.put(Event::scalar(None, tag.as_deref(), &text, reads_back, kind == Type::Str, style))
    }

    fn in_flow_style<'v>(&self, mut children: impl Iterator<Item = &'v Value>) -> bool {
        let is_scalar = |child: &Value| !matches!(child, Value::List(_) | Value::Tuple(_) | Value::Dict(_));
        let is_plain = self.options.default_style.is_none();
        self.options.default_flow_style.unwrap_or_else(|| {
            children.all(|child| is_plain && is_scalar(child) && self.ciphertext(child).is_none())
        })
    }

    fn list(&mut self, items: &[Value], anchor: Option<&str>, depth: usize) -> Result<()> {
        let style = if self.in_flow_style(items.iter()) { SequenceStyle::Flow } else { SequenceStyle::Block };
        let tag = self.options.canonical.then_some(libyaml_safer::SEQ_TAG);
        self.put(Event::sequence_start(anchor, tag, true, style))?;
        items.iter().try_for_each(|item| self.value(item, depth + 1))?;
        self.put(Event::sequence_end())
    }

    fn map(&mut self, mut entries: Vec<(&Value, &Value)>, anchor: Option<&str>, depth: usize) -> Result<()> {
        // Keys that Python cannot order stay as they are.
        let can_order = |a: &Value, b: &Value| matches!(a.compare(b), Ok(Some(_)));
        if self.options.sort_keys && entries.windows(2).all(|pair| can_order(pair[0].0, pair[1].0)) {
            entries.sort_by(|a, b| a.0.compare(b.0).ok().flatten().unwrap_or(Ordering::Equal));
        }
        let flow = self.in_flow_style(entries.iter().flat_map(|&(key, value)| [key, value]));
        let style = if flow { MappingStyle::Flow } else { MappingStyle::Block };
        let tag = self.options.canonical.then_some(libyaml_safer::MAP_TAG);
        self.put(Event::mapping_start(anchor, tag, true, style))?;
        for (key, value) in entries {
            self.value(key, depth + 1)?;
            self.value(value, depth + 1)?;
        }
        self.put(Event::mapping_end())
    }
}

/// The crate offers no way to make one but to parse it.
fn version_directive((major, minor): (i32, i32)) -> Option<VersionDirective> {
    let text = format!("%YAML {major}.{minor}\n---\n");
    let mut parser = Parser::new();
    parser.set_input(text.as_bytes());
    match parser.nth(1)?.ok()?.data {
        EventData::DocumentStart { version_directive, .. } => version_directive,
        _ => None,
    }
}

fn is_astral(character: char) -> bool {
    character > '\u{ffff}'
}

/// YAML 1.1 reads `1e+16` as text, so a float always gets a point.
fn float_text(number: f64) -> String {
    match float_repr(number) {
        text if !number.is_finite() => text.replace("inf", ".inf").replace("nan", ".nan"),
        text if !text.contains('.') => text.replace('e', ".0e"),
        text => text,
    }
}
