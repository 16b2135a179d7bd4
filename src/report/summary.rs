//! The few lines that end a render.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::{Value as Json, json};

use super::style::{self, NOTICE, Page, STRONG, count};
use super::{Report, diagnostic};
use crate::input::ansible_version::AnsibleVersion;
use crate::output::Changes;
use crate::profiles::Profile;
use crate::project::{Project, Run};
use crate::secrets::Secrets;
use crate::value::Input;

pub struct Summary<'a> {
    pub dir: &'a Path,
    pub changes: Changes,
    pub project: &'a Project,
    pub run: &'a Run,
}

impl Summary<'_> {
    fn ansible_version(&self) -> AnsibleVersion {
        self.project.var_store().settings().config.behaviours.version
    }
}

impl Report for Summary<'_> {
    fn write(&self, page: &mut Page, secrets: &Secrets) {
        let Changes { hosts, added, changed, removed, unchanged } = self.changes;
        let counts = [(added, "added"), (changed, "changed"), (removed, "removed"), (unchanged, "unchanged")];
        let counts: Vec<_> = counts
            .iter()
            .filter(|(number, _)| *number > 0)
            .map(|(number, what)| format!("{number} {what}"))
            .collect();
        let (files, hosts) = (count(added + changed + unchanged, "file"), count(hosts, "host"));
        page.part(STRONG, format_args!("Rendered {files} for {hosts} into {}", self.dir.display()));
        page.line(if counts.is_empty() { String::new() } else { format!(": {}", counts.join(", ")) });
        page.line(format_args!("As ansible-core {}", self.ansible_version()));

        let (profile, computed) = (self.project.profile(), self.project.computed());
        match &computed.release {
            Some(release) => page.line(format_args!("Profile {}, release {release}", profile.name())),
            None if profile != Profile::None => page.line(format_args!("Profile {}", profile.name())),
            None => {}
        }
        computed.notes.iter().for_each(|note| page.line(secrets.hide(note)));

        let skipped = &self.run.skipped;
        if !skipped.is_empty() {
            let mut commonest: Vec<_> = skipped.iter().collect();
            commonest.sort_by_key(|module| Reverse(module.tasks.len()));
            let names: Vec<_> =
                commonest.iter().map(|it| format!("{} {}", it.tasks.len(), it.name)).collect();
            let tasks = count(skipped.iter().map(|module| module.tasks.len()).sum(), "task");
            page.line(format_args!("Not run: {tasks} ({})", style::abbreviate(&names)));
        }
        let writers: Vec<_> =
            skipped.iter().filter(|it| it.writes_files).map(|it| it.name.to_string()).collect();
        if !writers.is_empty() {
            page.styled(
                NOTICE,
                format_args!("Not run, and would have written files: {}", writers.join(", ")),
            );
        }
        for fault in &self.run.waived {
            page.styled(NOTICE, format_args!("Known fault: {fault}"));
        }
        write_undecided(page, self.run, secrets);
    }

    fn json(&self, secrets: &Secrets) -> Json {
        let Changes { hosts, added, changed, removed, unchanged } = self.changes;
        let computed = self.project.computed();
        let skipped = self.run.skipped.iter().map(|module| {
            let tasks: Vec<_> = module.tasks.iter().map(diagnostic::location).collect();
            json!({"module": &*module.name, "writes_files": module.writes_files, "tasks": tasks})
        });
        let undecided = self.run.undecided.iter().map(|file| {
            let needs: Vec<_> = file.inputs.iter().map(input).collect();
            json!({"host": &*file.host, "path": secrets.hide(&file.path), "location": diagnostic::location(&file.task), "needs": needs})
        });
        json!({
            "name": self.run.rendered.name,
            "output": self.dir.display().to_string(),
            "hosts": hosts,
            "files": {"added": added, "changed": changed, "removed": removed, "unchanged": unchanged},
            "ansible_version": self.ansible_version().to_string(),
            "profile": self.project.profile().name(),
            "release": computed.release,
            "notes": computed.notes.iter().map(|note| secrets.hide(note)).collect::<Vec<_>>(),
            "not_run": skipped.collect::<Vec<_>>(),
            "undecided": undecided.collect::<Vec<_>>(),
            "known_faults": self.run.waived,
            "missing_results": self.run.missing_results,
        })
    }
}

/// Each path once, with its hosts and what would settle it.
fn write_undecided(page: &mut Page, run: &Run, secrets: &Secrets) {
    if run.undecided.is_empty() {
        return;
    }
    let mut by_path = BTreeMap::<_, (Vec<_>, BTreeSet<_>)>::new();
    for file in &run.undecided {
        let (hosts, needs) = by_path.entry(&file.path).or_default();
        hosts.push(&*file.host);
        needs.extend(file.inputs.iter().map(input));
    }
    page.styled(NOTICE, format_args!("Undecided, and not written: {}", count(run.undecided.len(), "file")));
    for (path, (hosts, needs)) in by_path {
        page.line(format_args!("  {} on {}", secrets.hide(path), style::hosts(&hosts)));
        page.line(format_args!("    needs {}", style::abbreviate(&Vec::from_iter(needs))));
    }
    if let Some(results) = &run.missing_results {
        page.line("To settle results, fill this in and pass it with --results:");
        results.lines().for_each(|line| page.line(format_args!("  {line}")));
    }
}

fn input(input: &Input) -> String {
    match input {
        Input::Fact { name, .. } => format!("{name} (--facts)"),
        Input::Result { name, .. } => format!("{name} (--results)"),
        Input::File { path, .. } => format!("{path} (--base)"),
        Input::Volatile { what } => what.to_string(),
    }
}
