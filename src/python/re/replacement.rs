//! The replacement text of `re.sub`, with its escapes and group references.

use super::translate::control_escape;
use super::{Match, Regex};
use crate::value::{Error, Result, check_text};

/// Runs of literal text, each followed by a group, and then the text after the last group.
pub(super) struct Replacement {
    pieces: Vec<(String, usize)>,
    tail: String,
}

impl Replacement {
    pub fn parse(template: &str, regex: &Regex) -> Result<Self> {
        let invalid = |reason: String| Error::new(format!("invalid replacement '{template}': {reason}"));
        let (mut pieces, mut text, mut rest) = (Vec::new(), String::new(), template);
        while let Some((before, escape)) = rest.split_once('\\') {
            text.push_str(before);
            let first = escape.chars().next().ok_or_else(|| invalid("it ends in a backslash".into()))?;
            let octals = escape.bytes().take(3).take_while(|each| matches!(each, b'0'..=b'7')).count();
            let digits = escape.bytes().take(2).take_while(u8::is_ascii_digit).count();
            let reference;
            if first == '0' || octals == 3 {
                let code = u8::from_str_radix(&escape[..octals], 8);
                text.push(code.map_err(|_| invalid("an octal escape is above 0o377".into()))?.into());
                rest = &escape[octals..];
                continue;
            } else if digits > 0 {
                (reference, rest) = escape.split_at(digits);
            } else if first == 'g' {
                let bracketed = escape.strip_prefix("g<").and_then(|name| name.split_once('>'));
                (reference, rest) = bracketed.ok_or_else(|| invalid("\\g needs <name>".into()))?;
            } else {
                match control_escape(first) {
                    Some(meant) => text.push(meant),
                    None if first.is_ascii_alphabetic()
                        && !regex.flags.python.keeps_unknown_replacement_escapes() =>
                    {
                        return Err(invalid(format!("bad escape \\{first}")));
                    }
                    None => text.extend(['\\', first]),
                }
                rest = &escape[first.len_utf8()..];
                continue;
            }
            let group = reference.parse().ok().or_else(|| regex.group_index(reference));
            let group = group.filter(|group| *group <= regex.group_count());
            let group = group.ok_or_else(|| invalid(format!("invalid group reference {reference}")))?;
            pieces.push((std::mem::take(&mut text), group));
        }
        Ok(Self { pieces, tail: text + rest })
    }

    pub fn write(&self, found: &Match, out: &mut String) -> Result<()> {
        for (text, group) in &self.pieces {
            out.push_str(text);
            if found.regex.flags.python.is_python_2() && found.group(*group).is_none() {
                return Err(Error::new(format!(
                    "group {group} took no part in the match, which Python 2 refuses"
                )));
            }
            out.push_str(found.group(*group).unwrap_or_default());
            check_text(out.len())?;
        }
        out.push_str(&self.tail);
        check_text(out.len())
    }
}
