//! What `lint` found, and how far it could look.

use serde_json::{Value as Json, json};

use super::github::Annotation;
use super::style::{self, ADDED, NOTICE, Page, REMOVED, count};
use super::{Report, diagnostic};
use crate::commands::lint::Lint;
use crate::secrets::Secrets;

impl Report for Lint {
    fn write(&self, page: &mut Page, secrets: &Secrets) {
        self.findings.iter().for_each(|finding| diagnostic::write(page, finding, secrets));
        if !self.groups.groups.is_empty() {
            page.line(format_args!("Tried a made-up host in: {}", style::abbreviate(&self.groups.groups)));
        }
        for (group, error) in &self.groups.cut_short {
            let place = error.span.as_ref().map(|span| format!(" at {span}")).unwrap_or_default();
            let reason = secrets.hide(error.message.lines().next().unwrap_or_default());
            page.styled(NOTICE, format_args!("The host in {group} stopped early{place}: {reason}"));
        }
        if !self.run.undecided.is_empty() {
            let undecided = count(self.run.undecided.len(), "undecided file");
            page.styled(NOTICE, format_args!("Not checked: {undecided}"));
        }
        let allowed = if self.allowed > 0 { format!(" ({} allowed)", self.allowed) } else { String::new() };
        match self.findings.len() {
            0 => page.styled(ADDED, format_args!("No findings{allowed}")),
            found => page.styled(REMOVED, format_args!("{}{allowed}", count(found, "finding"))),
        }
    }

    fn json(&self, secrets: &Secrets) -> Json {
        let group = |name: &std::sync::Arc<str>| {
            let stopped = self.groups.cut_short.iter().find(|(group, _)| group == name);
            json!({"group": &**name, "stopped": stopped.map(|(_, error)| diagnostic::json(error, secrets))})
        };
        json!({
            "findings": self.findings.iter().map(|each| diagnostic::json(each, secrets)).collect::<Vec<_>>(),
            "allowed": self.allowed,
            "made_up_hosts": self.groups.groups.iter().map(group).collect::<Vec<_>>(),
            "undecided": self.run.undecided.len(),
        })
    }

    fn annotations(&self, secrets: &Secrets) -> Vec<Annotation> {
        self.findings.iter().map(|finding| diagnostic::annotation(finding, secrets)).collect()
    }
}
