//! Reads JSON into nodes. serde_json has neither positions, nor big integers, nor `NaN`.

use std::sync::Arc;

use super::{UNSAFE_KEY, VAULT_KEY};
use crate::data::merge::Entries;
use crate::data::node::{Entry, Kind, Node};
use crate::diagnostic::source::SourceFile;
use crate::diagnostic::{Code, Diagnostic};
use crate::python::digits::parse_digits;
use crate::value::{Error, Result, Value, check_depth, check_items};

/// An input file: its text may hold templates, and Ansible's wrappers for unsafe and vault text.
pub fn parse(file: &Arc<SourceFile>) -> Result<Arc<Node>> {
    Reader { file, at: 0, values: 0, trusted: true }.document()
}

/// As the `from_json` filter.
pub fn from_str(text: &str) -> Result<Value> {
    let file = &SourceFile::new("", text);
    let root = Reader { file, at: 0, values: 0, trusted: false }.document();
    root.map(|root| root.unexpanded()).map_err(crate::data::yaml::without_file)
}

struct Reader<'a> {
    file: &'a Arc<SourceFile>,
    at: usize,
    values: usize,
    trusted: bool,
}

impl<'a> Reader<'a> {
    fn document(mut self) -> Result<Arc<Node>> {
        let root = self.value(0)?;
        self.skip_blanks();
        if self.rest().is_empty() { Ok(root) } else { Err(self.expected("the end of the text")) }
    }

    fn rest(&self) -> &'a str {
        &self.file.text()[self.at..]
    }

    fn skip_while(&mut self, wanted: impl Fn(&u8) -> bool) -> usize {
        let length = self.rest().bytes().take_while(wanted).count();
        self.at += length;
        length
    }

    fn skip_blanks(&mut self) {
        self.skip_while(|byte| b" \t\n\r".contains(byte));
    }

    fn take(&mut self, token: &str) -> bool {
        self.skip_blanks();
        let found = self.rest().starts_with(token);
        self.at += if found { token.len() } else { 0 };
        found
    }

    fn expected(&self, what: &str) -> Error {
        let span = self.file.span(self.at, self.at + 1);
        Diagnostic::error(Code::JsonSyntax, format!("invalid JSON: expected {what}")).at(&span).into()
    }

    fn value(&mut self, depth: usize) -> Result<Arc<Node>> {
        self.skip_blanks();
        let start = self.at;
        self.values += 1;
        let within_limits = check_depth(depth).and_then(|()| check_items(self.values));
        within_limits.map_err(|error| error.at(&self.file.span(start, start + 1)))?;
        let kind = match self.rest().as_bytes().first() {
            Some(b'"') => match self.string()? {
                text if self.trusted => return Ok(Node::text(&text, self.file.span(start, self.at))),
                text => Kind::Final(text.into()),
            },
            Some(b'[') => {
                let mut items = Vec::new();
                self.each_item("]", |reader| reader.value(depth + 1).map(|item| items.push(item)))?;
                Kind::List(items)
            }
            Some(b'{') => self.object(depth)?,
            _ => Kind::Final(self.word().or_else(|| self.number()).ok_or_else(|| self.expected("a value"))?),
        };
        Ok(Node::new(kind, self.file.span(start, self.at)))
    }

    fn each_item(&mut self, closing: &str, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.at += 1;
        if self.take(closing) {
            return Ok(());
        }
        loop {
            item(self)?;
            if self.take(closing) {
                return Ok(());
            }
            if !self.take(",") {
                return Err(self.expected(&format!("',' or '{closing}'")));
            }
        }
    }

    fn object(&mut self, depth: usize) -> Result<Kind> {
        let mut entries = Entries::default();
        self.each_item("}", |reader| {
            reader.skip_blanks();
            let start = reader.at;
            let key = reader.string()?.into();
            let key_span = reader.file.span(start, reader.at);
            if !reader.take(":") {
                return Err(reader.expected("':'"));
            }
            entries.insert(Entry { key, key_span, value: reader.value(depth + 1)? });
            Ok(())
        })?;
        let entries = entries.into_vec();
        let Some(wrapper) = entries.iter().find(|it| matches!(it.key.as_str(), Some(UNSAFE_KEY | VAULT_KEY)))
        else {
            return Ok(Kind::Map(entries));
        };
        match wrapper.value.as_str().filter(|_| self.trusted) {
            Some(text) if wrapper.key.as_str() == Some(VAULT_KEY) => Ok(Kind::Vault(text.into())),
            Some(text) => Ok(Kind::Final(text.into())),
            None => Err(Error::new(format!("an object with the key {:?} cannot be read", wrapper.key))
                .at(&wrapper.key_span)),
        }
    }

    /// Escapes are the same in every dialect, so serde_json decodes them.
    fn string(&mut self) -> Result<String> {
        let rest = self.rest();
        let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
        match rest.starts_with('"').then(|| strings.next()).flatten() {
            Some(Ok(text)) => {
                self.at += strings.byte_offset();
                Ok(text)
            }
            _ => Err(self.expected("a well-formed string in double quotes")),
        }
    }

    fn word(&mut self) -> Option<Value> {
        let words = [
            ("true", Value::Bool(true)),
            ("false", Value::Bool(false)),
            ("null", Value::None),
            ("NaN", Value::Float(f64::NAN)),
            ("Infinity", Value::Float(f64::INFINITY)),
            ("-Infinity", Value::Float(f64::NEG_INFINITY)),
        ];
        words.into_iter().find(|(word, _)| self.take(word)).map(|(_, value)| value)
    }

    fn number(&mut self) -> Option<Value> {
        let rest = self.rest();
        let length = rest.bytes().take_while(|byte| byte.is_ascii_digit() || b"+-.eE".contains(byte)).count();
        let text = &rest[..length];
        let digits = text.strip_prefix('-').unwrap_or(text);
        let (whole, tail) = digits.split_at(digits.bytes().take_while(u8::is_ascii_digit).count());
        let bare_point =
            tail.strip_prefix('.').is_some_and(|it| !it.starts_with(|c: char| c.is_ascii_digit()));
        if whole.is_empty() || (whole.len() > 1 && whole.starts_with('0')) || bare_point {
            return None;
        }
        let value = if !tail.is_empty() {
            Value::Float(text.parse().ok()?)
        } else if let Ok(small) = text.parse() {
            Value::Int(small)
        } else {
            parse_digits(whole, 10).map(|it| if text.starts_with('-') { -it } else { it })?.into()
        };
        self.at += length;
        Some(value)
    }
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    #[test]
    fn reads_what_python_reads() {
        let text = r#" {"a": 1, "b": [-0, -0.0, 1e3, NaN, -Infinity, 18446744073709551616], "a": "\ud83d\ude00\/"} "#;
        let expected = "{'a': '😀/', 'b': [0, -0.0, 1000.0, nan, -inf, 18446744073709551616]}";
        assert_eq!(from_str(text).unwrap().repr().unwrap(), expected);
    }

    #[test]
    fn refuses_what_python_refuses() {
        for text in [
            "",
            "01",
            "1.",
            ".5",
            "+1",
            "1e",
            "[1,]",
            "{'a': 1}",
            "{\"a\" 1}",
            "\"a\nb\"",
            "1 2",
            "\"\\ud800\"",
        ] {
            assert!(from_str(text).is_err(), "{text}");
        }
    }

    #[test]
    fn wrappers_in_a_file_become_unsafe_and_vault_text() {
        let text = r#"[{"__ansible_unsafe": "{{ a }}"}, {"__ansible_vault": "x"}, "{{ a }}"]"#;
        let root = parse(&SourceFile::new("a.json", text)).unwrap();
        let kinds: Vec<_> = root.as_list().unwrap().iter().map(|item| &item.kind).collect();
        assert!(matches!(kinds[..], [Kind::Final(_), Kind::Vault(_), Kind::Template(_)]));
    }

    #[test]
    fn deep_nesting_names_the_limit() {
        assert_eq!(from_str(&"[".repeat(100_000)).unwrap_err().diagnostic().code, Code::Limit);
    }
}
