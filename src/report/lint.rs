//! What `lint` found, and how far it could look.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use super::github::Annotation;
use super::markdown::Comment;
use super::style::{self, ADDED, NOTICE, Page, REMOVED, count};
use super::{Report, diagnostic};
use crate::commands::lint::explore::Explored;
use crate::commands::lint::{Finding, Lint};
use crate::secrets::Secrets;

impl Report for Lint {
    fn write(&self, page: &mut Page, secrets: &Secrets) {
        self.findings.iter().for_each(|finding| diagnostic::write(page, &finding.shown(), secrets));
        if !self.groups.groups.is_empty() {
            page.line(format_args!("Tried a made-up host in: {}", style::abbreviate(&self.groups.groups)));
        }
        if !self.groups.aliases_left_out.is_empty() {
            let groups = style::abbreviate(&self.groups.aliases_left_out);
            page.line(format_args!("Not tried, since each only stands for another group: {groups}"));
        }
        for (group, error) in &self.groups.cut_short {
            let place = error.span.as_ref().map(|span| format!(" at {span}")).unwrap_or_default();
            let reason = secrets.hide(error.message.lines().next().unwrap_or_default());
            page.styled(NOTICE, format_args!("The host in {group} stopped early{place}: {reason}"));
        }
        let Explored { renders, tried, untried } = &self.explored;
        if *tried > 0 {
            page.line(format_args!(
                "Tried {} in {}",
                count(*tried, "other setting"),
                count(*renders, "render")
            ));
        }
        if !untried.is_empty() {
            let (settings, names) =
                (count(untried.len(), "setting"), style::abbreviate(&untried_names(self)));
            page.styled(
                NOTICE,
                format_args!("Left untried: {settings}, of {names}; `--explore COUNT` allows more renders"),
            );
        }
        if self.suspects_left > 0 {
            page.styled(
                NOTICE,
                format_args!("Seen, and not followed up: {}", count(self.suspects_left, "possible fault")),
            );
        }
        if self.accepted_in_vain > 0 {
            let (gone, verb) = (
                count(self.accepted_in_vain, "accepted finding"),
                if self.accepted_in_vain == 1 { "occurs" } else { "occur" },
            );
            page.line(format_args!("{gone} no longer {verb}; `--accept` drops them"));
        }
        if !self.undecided.is_empty() {
            let undecided = count(self.undecided.len(), "undecided file");
            page.styled(NOTICE, format_args!("Checked in part or not at all: {undecided}"));
        }
        let excused = [(self.allowed, "allowed"), (self.accepted, "accepted")]
            .into_iter()
            .filter(|(number, _)| *number > 0);
        let excused: Vec<_> = excused.map(|(number, how)| format!("{number} {how}")).collect();
        let allowed = if excused.is_empty() { String::new() } else { format!(" ({})", excused.join(", ")) };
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
        let finding = |each: &Finding| {
            let mut json = diagnostic::json(&each.shown(), secrets);
            json["reproduce"] = each.reproduce.iter().map(|it| secrets.hide(it)).collect();
            json
        };
        json!({
            "findings": self.findings.iter().map(finding).collect::<Vec<_>>(),
            "allowed": self.allowed,
            "accepted": self.accepted,
            "explored": {
                "renders": self.explored.renders,
                "tried": self.explored.tried,
                "untried": untried_names(self),
                "not_followed_up": self.suspects_left,
            },
            "made_up_hosts": self.groups.groups.iter().map(group).collect::<Vec<_>>(),
            "groups_not_tried": self.groups.aliases_left_out.iter().map(|it| &**it).collect::<Vec<_>>(),
            "undecided": self.undecided.len(),
        })
    }

    fn comment(&self, comment: &mut Comment, secrets: &Secrets) {
        comment.verdict(if self.findings.is_empty() {
            "no findings".into()
        } else {
            count(self.findings.len(), "finding")
        });
        let rules: BTreeSet<_> = self.findings.iter().map(|finding| finding.cause.code.name()).collect();
        let hosts: BTreeSet<_> = self.findings.iter().flat_map(|finding| &finding.diagnostic.hosts).collect();
        if !rules.is_empty() {
            comment.row("Rules", "", &Vec::from_iter(rules));
        }
        if !hosts.is_empty() {
            comment.row("Hosts", &hosts.len().to_string(), &Vec::from_iter(hosts));
        }
        if self.allowed > 0 {
            comment.row::<&str>("Allowed", &count(self.allowed, "finding"), &[]);
        }
        if self.accepted > 0 {
            comment.row::<&str>("Accepted", &count(self.accepted, "finding"), &[]);
        }
        if !self.undecided.is_empty() {
            let paths: BTreeSet<_> = self.undecided.iter().map(|(_, path)| secrets.hide(path)).collect();
            comment.row("Unknown", &count(self.undecided.len(), "undecided file"), &Vec::from_iter(paths));
        }
        self.findings.iter().for_each(|finding| comment.fold(diagnostic::fold(&finding.shown(), secrets)));
    }

    fn annotations(&self, secrets: &Secrets) -> Vec<Annotation> {
        self.findings.iter().map(|finding| diagnostic::annotation(&finding.shown(), secrets)).collect()
    }
}

/// The weightiest come first.
fn untried_names(lint: &Lint) -> Vec<String> {
    let knobs: indexmap::IndexSet<_> = lint.explored.untried.iter().flat_map(|it| it.0.keys()).collect();
    knobs.into_iter().map(ToString::to_string).collect()
}
