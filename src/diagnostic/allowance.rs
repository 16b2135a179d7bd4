//! A user's decision that a rule of `lint` is not to be reported: anywhere, or for one path or line.

use std::path::Path;

use serde::de::{self, IntoDeserializer};
use serde::{Deserialize, Deserializer};

use super::{Code, Diagnostic, Rule};

#[derive(Clone, Debug)]
pub struct Allowance {
    pub rule: Rule,
    /// Of a rendered file if it starts with `/`, and otherwise of a file in the project.
    path: Option<glob::Pattern>,
    /// In that file of the project.
    line: Option<usize>,
}

impl From<Rule> for Allowance {
    fn from(rule: Rule) -> Self {
        Self { rule, path: None, line: None }
    }
}

impl Allowance {
    pub fn is_everywhere(&self) -> bool {
        self.path.is_none()
    }

    /// `rendered` is the path on the host that the finding is about.
    pub fn covers(&self, finding: &Diagnostic, rendered: Option<&str>) -> bool {
        let is_there = |pattern: &glob::Pattern| match pattern.as_str().starts_with('/') {
            true => rendered.is_some_and(|path| pattern.matches(path)),
            false => finding.span.as_ref().is_some_and(|span| {
                self.line.is_none_or(|line| line == span.line())
                    && tails(span.file().path()).any(|it| pattern.matches_path(it))
            }),
        };
        finding.code == Code::Lint(self.rule) && self.path.as_ref().is_none_or(is_there)
    }
}

/// A path and each shorter end of it, so that an allowance holds from any working directory.
fn tails(path: &Path) -> impl Iterator<Item = &Path> {
    path.ancestors().filter_map(move |start| path.strip_prefix(start).ok())
}

/// Whether the finding's line, or the one above it, has the comment `noderender: allow RULE: REASON`.
pub fn is_allowed_by_comment(finding: &Diagnostic) -> bool {
    let Some(span) = &finding.span else { return false };
    let comment = format!("noderender: allow {}:", finding.code.name());
    let lines = span.file().text().lines().take(span.line()).skip(span.line().saturating_sub(2));
    lines
        .filter_map(|line| line.split_once(&comment))
        .any(|(_, reason)| reason.contains(char::is_alphanumeric))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    rule: Rule,
    path: Option<String>,
    line: Option<usize>,
    reason: String,
}

impl<'de> Deserialize<'de> for Allowance {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NameOrMapping)
    }
}

struct NameOrMapping;

impl<'de> de::Visitor<'de> for NameOrMapping {
    type Value = Allowance;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a rule's name, or a mapping with `rule`, `path` and `reason`")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<Allowance, E> {
        Rule::deserialize(name.into_deserializer()).map(Allowance::from)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Allowance, A::Error> {
        let Written { rule, path, line, reason } =
            Written::deserialize(de::value::MapAccessDeserializer::new(map))?;
        if reason.trim().is_empty() {
            return Err(de::Error::custom("`reason` must say why the finding is allowed"));
        }
        if line.is_some() && path.as_ref().is_none_or(|path| path.starts_with('/')) {
            return Err(de::Error::custom(
                "`line` needs the `path` of a template or task file in the project",
            ));
        }
        let path = path.as_deref().map(glob::Pattern::new).transpose().map_err(de::Error::custom)?;
        Ok(Allowance { rule, path, line })
    }
}
