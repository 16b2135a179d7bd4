//! What the playbooks of a project that has many could not see, in a few lines for all of them.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use super::Report;
use super::markdown::Comment;
use super::style::{self, NOTICE, Page, count};
use super::unseen::Unseen;
use crate::secrets::Secrets;

/// By the names of their scenarios.
#[derive(Default)]
pub struct Members<'a> {
    pub passed: Vec<(&'a str, Unseen<'a>)>,
    pub differing: Vec<&'a str>,
    pub failed: Vec<&'a str>,
}

impl Members<'_> {
    /// Each has a label, our own words, and names. Those with nothing to say are left out.
    fn rows(&self, secrets: &Secrets) -> Vec<(&'static str, String, Vec<String>)> {
        let runs = || self.passed.iter().map(|(_, it)| it.run);
        let named = |label, names: Vec<String>, noun| {
            (!names.is_empty()).then(|| (label, count(names.len(), noun), names))
        };
        let counted = |label, number: usize, noun, rest: &str| {
            (number > 0).then(|| (label, count(number, noun) + rest, Vec::new()))
        };
        let sorted =
            |names: BTreeSet<String>| names.into_iter().map(|it| secrets.hide(&it).into_owned()).collect();
        let owned = |names: &[&str]| names.iter().map(|it| it.to_string()).collect();
        let idle = self.passed.iter().filter(|(_, it)| it.run.extent.hosts_in_plays.is_empty());
        let not_run: BTreeSet<_> =
            runs().flat_map(|run| &run.skipped).flat_map(|it| &it.tasks).map(|it| it.to_string()).collect();
        let undecided: BTreeSet<_> =
            runs().flat_map(|run| &run.undecided).map(|it| (&it.host, &it.path)).collect();
        let unseen = || self.passed.iter().map(|(_, it)| it);
        let asserts = unseen().map(Unseen::undecided_asserts).sum();
        let vaults = runs().flat_map(|run| run.var_store.loader().sealed.met().files.into_keys());
        let rows = [
            named("Changed", owned(&self.differing), "playbook"),
            named("Failed, and so not compared", owned(&self.failed), "playbook"),
            named(
                "Without a host, and so not under review",
                idle.map(|it| it.0.into()).collect(),
                "playbook",
            ),
            counted("Not run", not_run.len(), "task", ""),
            counted("Taken to pass", asserts, "assert", " that only a host can decide"),
            counted(
                "Sealed",
                vaults.collect::<BTreeSet<_>>().len(),
                "vault",
                ", taken to define any name that nothing else does",
            ),
            named(
                "Secrets not compared",
                sorted(unseen().flat_map(|it| it.not_compared(secrets)).collect()),
                "place",
            ),
            named(
                "Known faults",
                sorted(runs().flat_map(|run| &run.waived).map(ToString::to_string).collect()),
                "fault",
            ),
            counted("Undecided", undecided.len(), "file", ", only drafted"),
            named(
                "Not even drafted in full",
                sorted(unseen().flat_map(Unseen::not_drafted).map(String::from).collect()),
                "path",
            ),
        ];
        rows.into_iter().flatten().collect()
    }
}

impl Report for Members<'_> {
    fn write(&self, page: &mut Page, secrets: &Secrets) {
        page.line(format_args!(
            "Rendered {}; `--scenario NAME` says more of one",
            count(self.passed.len(), "playbook")
        ));
        for (label, text, names) in self.rows(secrets) {
            let names =
                if names.is_empty() { String::new() } else { format!(": {}", style::abbreviate(&names)) };
            page.styled(NOTICE, format_args!("{label}: {text}{names}"));
        }
    }

    /// The JSON has each scenario by itself.
    fn json(&self, _: &Secrets) -> Json {
        json!({})
    }

    fn comment(&self, comment: &mut Comment, secrets: &Secrets) {
        self.rows(secrets).iter().for_each(|(label, text, names)| comment.row(label, text, names));
    }
}
