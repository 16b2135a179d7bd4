//! YAML for a diff: one scalar on a line, text of several lines as a block, and no anchors.

use std::borrow::Cow;

use libyaml_safer::{EventData, ScalarStyle};

use super::events::{Events, syntax_error};
use super::scalar::Type;
use super::{EmitOptions, emit, without_file};
use crate::diagnostic::source::{SourceFile, Span};
use crate::value::{Map, Result, Value, check_depth};

/// Reads what [`document`] wrote. Unlike a user's YAML it gets no marks of secrets, and may hold any number of values.
pub fn documents(text: String) -> Result<Vec<Value>> {
    let file = SourceFile::new("", text);
    let read = || {
        let (mut events, mut documents) = (Events::new(&file)?, Vec::new());
        loop {
            match events.next()?.0 {
                EventData::StreamEnd => return Ok(documents),
                EventData::DocumentStart { .. } => documents.extend(next_value(&mut events, 0)?),
                _ => {}
            }
        }
    };
    read().map_err(without_file)
}

/// `None` at the end of a list or a mapping.
fn next_value(events: &mut Events, depth: usize) -> Result<Option<Value>> {
    check_depth(depth)?;
    let not_ours = |span: &Span| syntax_error("noderender writes no such value", span);
    Ok(Some(match events.next()? {
        (EventData::SequenceEnd | EventData::MappingEnd, _) => return Ok(None),
        (EventData::Scalar { tag: None, value, style: ScalarStyle::Plain, .. }, span) => {
            Type::of(&value).read(&value).ok_or_else(|| not_ours(&span))?
        }
        (EventData::Scalar { tag: None, value, .. }, _) => value.into(),
        (EventData::SequenceStart { .. }, _) => {
            let items = std::iter::from_fn(|| next_value(events, depth + 1).transpose());
            items.collect::<Result<Vec<_>>>()?.into()
        }
        (EventData::MappingStart { .. }, span) => {
            let mut entries = Map::default();
            while let Some(key) = next_value(events, depth + 1)? {
                key.as_str().ok_or_else(|| not_ours(&span))?;
                entries.insert(key, next_value(events, depth + 1)?.into());
            }
            entries.into()
        }
        (_, span) => return Err(not_ours(&span).into()),
    }))
}

/// The value as one item of a list at the top of a document.
pub fn list_item(value: &Value) -> Result<String> {
    let mut text = String::from("-");
    write(&mut text, value, 1, true)?;
    Ok(text)
}

/// A mapping as a whole document.
pub fn document(value: &Value) -> Result<String> {
    let mut text = String::new();
    write(&mut text, value, 0, true)?;
    Ok(text.split_off(1))
}

/// Continues a line that ends in `-`, which a list or a mapping may start on, or in `key:`.
fn write(text: &mut String, value: &Value, depth: usize, is_item: bool) -> Result<()> {
    check_depth(depth)?;
    let indent = || std::iter::repeat_n("  ", depth);
    let begin = |text: &mut String, index| match index {
        0 if is_item => text.push(' '),
        0 => text.extend(["\n"].into_iter().chain(indent())),
        _ => text.extend(indent()),
    };
    let entries = value.as_dict().map(|it| it.entries()).transpose()?;
    match (entries, value.as_sequence(), value.as_str()) {
        (Some(entries), ..) if !entries.is_empty() => {
            for (index, (key, item)) in entries.iter().enumerate() {
                begin(text, index);
                text.extend([&*scalar(key)?, ":"]);
                write(text, item, depth + 1, false)?;
            }
        }
        (_, Some(items), _) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                begin(text, index);
                text.push('-');
                write(text, item, depth + 1, true)?;
            }
        }
        (.., Some(block)) if fits_block(block) => {
            text.push_str(if block.ends_with('\n') { " |\n" } else { " |-\n" });
            for line in block.lines() {
                text.extend(indent().filter(|_| !line.is_empty()).chain([line, "\n"]));
            }
        }
        _ => text.extend([" ", &*scalar(value)?, "\n"]),
    }
    Ok(())
}

/// A block cannot begin or end with blank space, or hold what YAML takes for another kind of line break.
fn fits_block(text: &str) -> bool {
    let body = text.strip_suffix('\n').unwrap_or(text);
    let is_special = |it: char| {
        (it.is_control() && !matches!(it, '\n' | '\t'))
            || matches!(it, '\u{2028}' | '\u{2029}' | '\u{feff}'..='\u{ffff}')
    };
    text.contains('\n')
        && !body.is_empty()
        && !body.starts_with(char::is_whitespace)
        && !body.ends_with('\n')
        && !body.contains(is_special)
}

/// Most keys, names and paths, for which starting the emitter would take most of the time.
fn needs_no_quotes(text: &str) -> bool {
    text.starts_with(|it: char| it.is_ascii_alphanumeric() || "/^$_(«".contains(it))
        && text.chars().all(|it| matches!(it, ' '..='~' | '«' | '»'))
        && !(text.contains(": ") || text.contains(" #") || text.ends_with([' ', ':']))
        && Type::of(text) == Type::Str
}

fn scalar(value: &Value) -> Result<Cow<'_, str>> {
    Ok(match (value, value.as_str()) {
        (Value::Bool(flag), _) => flag.to_string().into(),
        (_, Some(text)) if needs_no_quotes(text) => text.into(),
        _ => emitted(value)?.into(),
    })
}

fn emitted(value: &Value) -> Result<String> {
    let has_breaks = value.as_str().is_some_and(|it| it.contains(['\n', '\u{85}', '\u{2028}', '\u{2029}']));
    let options = EmitOptions {
        width: Some(i32::MAX.into()),
        default_style: has_breaks.then_some('"'),
        ..EmitOptions::default()
    };
    let mut text = emit(value, &options)?;
    // Doubled quotes are harder to read than the other kind.
    if text.starts_with('\'')
        && value.as_str().is_some_and(|it| it.contains('\'') && !it.contains(['"', '\\']))
    {
        text = emit(value, &EmitOptions { default_style: Some('"'), ..options })?;
    }
    Ok(text.strip_suffix("\n...\n").unwrap_or(&text).trim_end_matches('\n').into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::yaml::from_str;

    #[test]
    fn the_short_way_writes_what_the_emitter_would() {
        let signs = Vec::from_iter("a1/^«» :#-.,[{'\"\\!&*?|>%@`=~<".chars());
        let pairs = || signs.iter().flat_map(|one| signs.iter().map(move |other| format!("{one}{other}")));
        for text in pairs().flat_map(|pair| [format!("a{pair}"), format!("1{pair}1"), pair]) {
            let value = Value::from(text);
            assert_eq!(scalar(&value).unwrap(), emitted(&value).unwrap());
        }
    }

    #[test]
    fn a_file_may_hold_more_values_than_a_user_s() {
        let count = crate::limits::ITEMS + 1;
        let read = documents(format!("[{}]", "1,".repeat(count))).unwrap();
        assert_eq!(read[0].as_sequence().unwrap().len(), count);
    }

    #[test]
    fn any_text_reads_back_and_stays_inside_its_item() {
        let texts = [
            "",
            "yes",
            "NULL",
            "/a=b.c-1",
            "0644",
            "a: b",
            "- a",
            "# a",
            "---",
            "a\nb",
            "a\n",
            "a\n\n",
            " a\nb",
            "a\n\n  b \n",
            "\n",
            "a\r\nb",
            "a\n---\nhosts:\n- b",
            "a\u{2028}b",
            "a\n\tb",
            "a\n ",
            "'\"",
            "«unknown: a»",
            "a: ['b']",
        ];
        for text in texts {
            let inner =
                Value::list([Value::from(text), Value::list([text]), Value::dict([(text, Value::from(1))])]);
            let value =
                Value::dict([("one", Value::from(text)), ("more", inner), ("none", Vec::new().into())]);
            let written = list_item(&value).unwrap();
            assert_eq!(from_str(&written).unwrap(), Value::list([value.clone()]), "{written}");
            assert_eq!(documents(written.clone()).unwrap(), [Value::list([value])], "{written}");
            assert!(
                written.lines().skip(1).all(|line| line.is_empty() || line.starts_with(' ')),
                "{written}"
            );
        }
    }
}
