//! The options that change how a template is read, and the `#jinja2:` line that sets them.

use std::borrow::Cow;

use super::parse::decode_escapes;
use crate::value::{Error, Result, Value};

const HEADER: &str = "#jinja2:";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Syntax {
    pub block_start_string: Cow<'static, str>,
    pub block_end_string: Cow<'static, str>,
    pub variable_start_string: Cow<'static, str>,
    pub variable_end_string: Cow<'static, str>,
    pub comment_start_string: Cow<'static, str>,
    pub comment_end_string: Cow<'static, str>,
    pub line_statement_prefix: Option<Cow<'static, str>>,
    pub line_comment_prefix: Option<Cow<'static, str>>,
    pub trim_blocks: bool,
    pub lstrip_blocks: bool,
    pub keep_trailing_newline: bool,
    pub newline_sequence: &'static str,
    /// Whether the `template` lookup reads text back as data, in the releases that do so.
    pub convert_data: bool,
}

impl Default for Syntax {
    fn default() -> Self {
        Self {
            block_start_string: "{%".into(),
            block_end_string: "%}".into(),
            variable_start_string: "{{".into(),
            variable_end_string: "}}".into(),
            comment_start_string: "{#".into(),
            comment_end_string: "#}".into(),
            line_statement_prefix: None,
            line_comment_prefix: None,
            trim_blocks: true,
            lstrip_blocks: false,
            keep_trailing_newline: false,
            newline_sequence: "\n",
            convert_data: true,
        }
    }
}

impl Syntax {
    /// Sets one option. The result is false if `name` is not one.
    pub fn set(&mut self, name: &str, value: &Value) -> Result<bool> {
        let wrong = |wanted| Error::new(format!("{name} must be {wanted}, not {value:?}"));
        let text = || value.as_str().filter(|it| !it.is_empty()).ok_or_else(|| wrong("a string"));
        let delimiter = || text().map(|it| Cow::Owned(it.to_owned()));
        let flag = || if let Value::Bool(flag) = value { Ok(*flag) } else { Err(wrong("True or False")) };
        match name {
            "block_start_string" => self.block_start_string = delimiter()?,
            "block_end_string" => self.block_end_string = delimiter()?,
            "variable_start_string" => self.variable_start_string = delimiter()?,
            "variable_end_string" => self.variable_end_string = delimiter()?,
            "comment_start_string" => self.comment_start_string = delimiter()?,
            "comment_end_string" => self.comment_end_string = delimiter()?,
            "trim_blocks" => self.trim_blocks = flag()?,
            "lstrip_blocks" => self.lstrip_blocks = flag()?,
            "keep_trailing_newline" => self.keep_trailing_newline = flag()?,
            "newline_sequence" => {
                self.newline_sequence = match text()? {
                    "\n" | r"\n" => "\n",
                    "\r" | r"\r" => "\r",
                    "\r\n" | r"\r\n" => "\r\n",
                    _ => return Err(wrong(r"\n, \r or \r\n")),
                }
            }
            "line_statement_prefix" | "line_comment_prefix" if value.is_none() => {}
            "line_statement_prefix" => self.line_statement_prefix = Some(delimiter()?),
            "line_comment_prefix" => self.line_comment_prefix = Some(delimiter()?),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Ansible passes other text through untouched, line endings included.
    pub(super) fn applies_to(&self, text: &str) -> bool {
        let starts = [&self.block_start_string, &self.variable_start_string, &self.comment_start_string];
        text.starts_with(HEADER) || starts.iter().any(|start| text.contains(&***start))
    }

    /// This syntax as changed by the text's header line, and that line's length.
    pub(super) fn with_header(&self, text: &str, takes_any_truth: bool) -> Result<(Self, usize)> {
        let mut syntax = self.clone();
        let Some(rest) = text.strip_prefix(HEADER) else { return Ok((syntax, 0)) };
        let (line, _) = rest.split_once('\n').ok_or_else(|| Error::new("a #jinja2: line needs a newline"))?;
        for pair in line.split(',') {
            let malformed =
                || Error::new(format!("expected option: value in the #jinja2: line, not '{pair}'"));
            let (name, literal) = pair.split_once(':').ok_or_else(malformed)?;
            let mut value = python_literal(literal.trim()).ok_or_else(malformed)?;
            if takes_any_truth
                && matches!(name.trim(), "trim_blocks" | "lstrip_blocks" | "keep_trailing_newline")
            {
                value = value.truthy()?.into();
            }
            if !syntax.set(name.trim(), &value)? {
                return Err(Error::new(format!("'{}' is not an option of the #jinja2: line", name.trim())));
            }
        }
        Ok((syntax, HEADER.len() + line.len() + 1))
    }
}

fn python_literal(text: &str) -> Option<Value> {
    match text {
        "True" => Some(true.into()),
        "False" => Some(false.into()),
        "None" => Some(Value::None),
        _ if text.bytes().all(|it| it.is_ascii_digit()) => text.parse::<i64>().ok().map(Value::from),
        _ => {
            let inner =
                ['\'', '"'].iter().find_map(|quote| text.strip_prefix(*quote)?.strip_suffix(*quote))?;
            decode_escapes(inner).ok().map(Value::from)
        }
    }
}
