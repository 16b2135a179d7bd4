//! A rendered file, with the source of each line.

use serde_json::{Value as Json, json};

use super::explain::place;
use super::style::{PLACE, Page, STRONG};
use super::{Report, diagnostic};
use crate::commands::line_origins::Origin;
use crate::secrets::{Secrets, mask};

pub struct ExplainedFile<'a> {
    pub host: &'a str,
    pub path: &'a str,
    /// Without the secrets that its values were marked with.
    pub text: String,
    pub origins: Vec<Origin>,
}

impl ExplainedFile<'_> {
    fn lines(&self, secrets: &Secrets) -> Vec<(usize, String, Option<&Origin>)> {
        let shown = mask::lines(secrets, &self.text);
        shown.lines().enumerate().map(|(at, line)| (at + 1, line.to_owned(), self.origins.get(at))).collect()
    }
}

impl Report for ExplainedFile<'_> {
    fn write(&self, page: &mut Page, secrets: &Secrets) {
        page.styled(STRONG, format_args!("{} on {}", self.path, self.host));
        let lines = self.lines(secrets);
        let source = |origin: Option<&Origin>| {
            origin.and_then(Origin::span).map_or_else(|| "the host's own".into(), place)
        };
        let width = lines.iter().map(|(.., origin)| source(*origin).len()).max().unwrap_or(0);
        for (number, text, origin) in lines {
            page.part(PLACE, format_args!("{:width$} {number:>4} |", source(origin)))
                .line(format!(" {text}").trim_end());
            let Some(Origin::Template(line)) = origin else { continue };
            for (name, (span, level)) in
                line.variables.iter().filter_map(|(name, set)| Some((name, set.as_ref()?)))
            {
                page.styled(
                    PLACE,
                    format_args!("{:width$}        {name} is set at {} ({level})", "", place(span)),
                );
            }
        }
    }

    fn json(&self, secrets: &Secrets) -> Json {
        let line = |(number, text, origin): (usize, String, Option<&Origin>)| {
            let (kind, variables) = match origin {
                Some(Origin::Template(line)) => ("template", &line.variables[..]),
                Some(Origin::Task(_)) => ("task", &[][..]),
                _ => ("base", &[][..]),
            };
            let variables = variables.iter().map(|(name, set)| {
                let (location, level) =
                    set.as_ref().map(|(span, level)| (diagnostic::location(span), level)).unzip();
                json!({"variable": &**name, "location": location, "level": level})
            });
            let location = origin.and_then(Origin::span).map(diagnostic::location);
            json!({"line": number, "text": text, "from": kind, "location": location, "variables": variables.collect::<Vec<_>>()})
        };
        json!({"host": self.host, "file": self.path, "lines": self.lines(secrets).into_iter().map(line).collect::<Vec<_>>()})
    }
}
