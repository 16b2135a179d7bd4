//! Writes values as `to_json` does.

use std::fmt::Write;
use std::sync::Arc;

use crate::value::{Error, Result, Time, Value, check_depth, check_text, float_repr};

/// The arguments of Python's `json.dumps`. The default is `to_json`.
#[derive(Clone, Debug)]
pub struct EmitOptions {
    /// The text of one level.
    pub indent: Option<String>,
    /// After an item, and after a key.
    pub separators: Option<(String, String)>,
    pub sort_keys: bool,
    pub ensure_ascii: bool,
    pub allow_nan: bool,
}

impl Default for EmitOptions {
    fn default() -> Self {
        Self { indent: None, separators: None, sort_keys: false, ensure_ascii: true, allow_nan: true }
    }
}

impl EmitOptions {
    /// `to_nice_json`'s, which `ansible-inventory` uses too. That filter ignores a `separators` argument.
    pub fn nice() -> Self {
        let separators = Some((",".into(), ": ".into()));
        Self { indent: Some("    ".into()), separators, sort_keys: true, ..Self::default() }
    }

    /// Takes one keyword argument of `to_json`.
    pub fn set(&mut self, name: &str, value: &Value) -> Result<()> {
        let given = Some(value.defined()?).filter(|value| !value.is_none());
        match name {
            "indent" => self.indent = given.map(indentation).transpose()?,
            "separators" => self.separators = given.map(separators).transpose()?,
            "sort_keys" => self.sort_keys = value.truthy()?,
            "ensure_ascii" => self.ensure_ascii = value.truthy()?,
            "allow_nan" => self.allow_nan = value.truthy()?,
            // Ansible checks keys before Python could skip one, and no longer looks at the last two.
            "skipkeys" | "check_circular" | "vault_to_text" | "preprocess_unsafe" => {}
            "profile" | "default" if given.is_none() => {}
            "profile" if value.as_str() == Some("tagless") => {}
            "profile" | "default" => return Err(Error::unsupported(format_args!("the argument '{name}'"))),
            _ => return Err(Error::new(format!("got an unexpected keyword argument '{name}'"))),
        }
        Ok(())
    }
}

fn indentation(value: &Value) -> Result<String> {
    if let Some(text) = value.as_str() {
        return Ok(text.into());
    }
    let width = usize::try_from(value.as_int().ok_or_else(|| value.mismatch("an integer"))?).unwrap_or(0);
    check_text(width).map(|()| " ".repeat(width))
}

fn separators(value: &Value) -> Result<(String, String)> {
    match &value.iterate()?[..] {
        [Value::Str(item), Value::Str(key)] => Ok((item.expose().into(), key.expose().into())),
        _ => Err(Error::new("separators must be two strings")),
    }
}

pub fn emit(value: &Value, options: &EmitOptions) -> Result<String> {
    let (after_item, after_key) = match &options.separators {
        Some((item, key)) => (item.as_str(), key.as_str()),
        None => (if options.indent.is_some() { "," } else { ", " }, ": "),
    };
    let mut writer = Writer { out: String::new(), options, after_item, after_key };
    writer.value(value, 0)?;
    Ok(writer.out)
}

struct Writer<'a> {
    out: String,
    options: &'a EmitOptions,
    after_item: &'a str,
    after_key: &'a str,
}

impl Writer<'_> {
    fn value(&mut self, value: &Value, depth: usize) -> Result<()> {
        check_depth(depth)?;
        check_text(self.out.len())?;
        match value.defined()?.plain() {
            Value::Str(text) => self.string(text.expose()),
            Value::Time(time) if !matches!(**time, Time::Delta(_)) => self.string(&time.iso('T')),
            Value::Dict(dict) => {
                let entries = dict.entries()?;
                // Keys become text before they are sorted, and two that become the same text are one.
                let mut named =
                    indexmap::IndexMap::<Arc<str>, &Value, foldhash::fast::RandomState>::default();
                for (key, item) in entries.iter() {
                    named.insert(
                        if let Value::Str(text) = key.plain() {
                            text.clone().expose_shared()
                        } else {
                            self.literal(key)?.into()
                        },
                        item,
                    );
                }
                if self.options.sort_keys {
                    named.sort_unstable_keys();
                }
                self.enclosed(['{', '}'], named.iter().map(|(key, &item)| (Some(&**key), item)), depth)?;
            }
            other if other.as_sequence().is_some() || other.type_name() == "range" => {
                self.enclosed(['[', ']'], other.iterate()?.iter().map(|item| (None, item)), depth)?;
            }
            _ => self.out += &self.literal(value)?,
        }
        Ok(())
    }

    fn literal(&self, value: &Value) -> Result<String> {
        Ok(match value.bare() {
            Value::None => "null".into(),
            Value::Bool(flag) => flag.to_string(),
            Value::Int(_) | Value::BigInt(_) => value.repr()?,
            Value::Float(number) if number.is_finite() => float_repr(*number),
            Value::Float(number) if self.options.allow_nan => number.to_string().replace("inf", "Infinity"),
            Value::Float(_) => return Err(Error::new("out of range float values are not JSON compliant")),
            _ => return Err(not_serializable(value)),
        })
    }

    fn enclosed<'v>(
        &mut self,
        [opening, closing]: [char; 2],
        items: impl ExactSizeIterator<Item = (Option<&'v str>, &'v Value)>,
        depth: usize,
    ) -> Result<()> {
        let is_empty = items.len() == 0;
        self.out.push(opening);
        for (index, (key, item)) in items.enumerate() {
            self.out += if index > 0 { self.after_item } else { "" };
            self.new_line(depth + 1)?;
            if let Some(key) = key {
                self.string(key);
                self.out += self.after_key;
            }
            self.value(item, depth + 1)?;
        }
        if !is_empty {
            self.new_line(depth)?;
        }
        self.out.push(closing);
        Ok(())
    }

    fn new_line(&mut self, depth: usize) -> Result<()> {
        if let Some(indent) = &self.options.indent {
            check_text(self.out.len() + indent.len() * depth)?;
            self.out.push('\n');
            self.out.extend(std::iter::repeat_n(indent.as_str(), depth));
        }
        Ok(())
    }

    fn string(&mut self, text: &str) {
        self.out.push('"');
        for each in text.chars() {
            match each {
                '"' => self.out += "\\\"",
                '\\' => self.out += "\\\\",
                '\n' => self.out += "\\n",
                '\r' => self.out += "\\r",
                '\t' => self.out += "\\t",
                '\u{8}' => self.out += "\\b",
                '\u{c}' => self.out += "\\f",
                _ if each < ' ' || (each > '~' && self.options.ensure_ascii) => {
                    each.encode_utf16(&mut [0; 2])
                        .iter()
                        .for_each(|unit| _ = write!(self.out, "\\u{unit:04x}"));
                }
                _ => self.out.push(each),
            }
        }
        self.out.push('"');
    }
}

fn not_serializable(value: &Value) -> Error {
    Error::new(format!("object of type '{}' is not JSON serializable", value.type_name()))
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;
    use crate::data::yaml;

    fn written(data: &str, options: &EmitOptions) -> String {
        emit(&yaml::from_str(data).unwrap(), options).unwrap()
    }

    #[test]
    fn scalars_and_keys_are_spelled_as_python_does() {
        assert_eq!(
            written(
                r#"{~: [.inf, .nan, 1.0e-7, "\x7f😀"], 1.5: 2020-01-02, yes: {}}"#,
                &EmitOptions::default()
            ),
            r#"{"null": [Infinity, NaN, 1e-07, "\u007f\ud83d\ude00"], "1.5": "2020-01-02", "true": {}}"#
        );
    }

    #[test]
    fn keys_are_sorted_as_text() {
        assert_eq!(
            written("{9: [1], 10: []}", &EmitOptions::nice()),
            "{\n    \"10\": [],\n    \"9\": [\n        1\n    ]\n}"
        );
    }
}
