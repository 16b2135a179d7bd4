//! The variables that the user calls secret, or not, whatever their names suggest.

use glob::Pattern;

use crate::diagnostic::{Code, Diagnostic};
use crate::value::Result;

#[derive(Default)]
pub struct Declared {
    secrets: Vec<Pattern>,
    not_secrets: Vec<Pattern>,
}

impl Declared {
    #[allow(dead_code)]
    pub fn new(secrets: &[String], not_secrets: &[String]) -> Result<Self> {
        let patterns = |option: &str, written: &[String]| {
            let pattern = |text: &String| {
                Pattern::new(text).map_err(|error| {
                    let message = format!("`{text}` in `{option}` is no pattern: {}", error.msg);
                    Diagnostic::error(Code::Settings, message)
                        .help("write a name, with `*` for any text")
                        .into()
                })
            };
            written.iter().map(pattern).collect::<Result<_>>()
        };
        Ok(Self {
            secrets: patterns("secrets", secrets)?,
            not_secrets: patterns("not-secrets", not_secrets)?,
        })
    }

    /// `None` if neither list has it. `not-secrets` makes exceptions to `secrets` too.
    #[inline]
    pub fn is_secret(&self, name: &str) -> Option<bool> {
        let has = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.matches(name));
        if has(&self.not_secrets) { Some(false) } else { has(&self.secrets).then_some(true) }
    }
}
