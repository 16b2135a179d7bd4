//! The variables that the user calls secret, or not, whatever their names suggest.

use std::sync::OnceLock;

use glob::Pattern;

use crate::diagnostic::{Code, Diagnostic};
use crate::value::Result;

#[derive(Default)]
pub struct Declared(OnceLock<[Vec<Pattern>; 2]>);

impl Declared {
    pub fn set(&self, secrets: &[String], not_secrets: &[String]) -> Result<()> {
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
        _ = self.0.set([patterns("secrets", secrets)?, patterns("not-secrets", not_secrets)?]);
        Ok(())
    }

    /// `None` if neither list has it. `not-secrets` makes exceptions to `secrets` too.
    #[inline]
    pub fn is_secret(&self, name: &str) -> Option<bool> {
        let [secrets, not_secrets] = self.0.get()?;
        let has = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.matches(name));
        if has(not_secrets) { Some(false) } else { has(secrets).then_some(true) }
    }
}
