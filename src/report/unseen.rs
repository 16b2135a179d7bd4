//! What a run could not see: the lines that end a render, a check and a diff against a revision.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use serde_json::{Value as Json, json};

use super::markdown::Comment;
use super::style::{self, NOTICE, Page, count};
use super::{Report, diagnostic};
use crate::hostfs::store::Content;
use crate::output::review::{DRAFTS_DIR, REVIEW_DIR};
use crate::output::{Item, Snapshot};
use crate::project::Run;
use crate::secrets::Secrets;
use crate::value::draft::NOT_DRAFTED;
use crate::value::secret::has_uncompared;
use crate::value::{Input, Value};

/// Further causes are only counted, unless the format is JSON.
const MOST_CAUSES: usize = 8;
const NAMES_A_LINE: usize = 3;
const LONGEST_NAME: usize = 100;
const LONGEST_RESULTS_FILE: usize = 20;

pub struct Unseen<'a> {
    pub run: &'a Run,
    pub snapshot: &'a Snapshot,
    /// Whether the snapshot was compared with another, and not only written.
    pub is_compared: bool,
}

/// The undecided files that need exactly the same inputs.
struct Cause {
    needs: Vec<String>,
    paths: Vec<String>,
    /// Counted once for each host.
    files: usize,
}

impl Cause {
    fn line(&self) -> String {
        let verb = if self.files == 1 { "needs" } else { "need" };
        format!("{} {verb} {}: {}", count(self.files, "file"), first_few(&self.needs), first_few(&self.paths))
    }
}

impl Unseen<'_> {
    /// The one that would settle the most files comes first.
    fn causes(&self, secrets: &Secrets) -> Vec<Cause> {
        let mut by_needs = BTreeMap::<BTreeSet<_>, (BTreeSet<_>, usize)>::new();
        for file in &self.run.undecided {
            let (paths, files) = by_needs.entry(file.inputs.iter().map(input).collect()).or_default();
            paths.insert(&file.path);
            *files += 1;
        }
        let hidden = |text: &str| secrets.hide(text).into_owned();
        let cause =
            |(needs, (paths, files)): (BTreeSet<String>, (BTreeSet<&std::sync::Arc<str>>, _))| Cause {
                needs: needs.iter().map(|it| hidden(it)).collect(),
                paths: paths.into_iter().map(|it| hidden(it)).collect(),
                files,
            };
        let mut causes: Vec<_> = by_needs.into_iter().map(cause).collect();
        causes.sort_by_key(|cause| (Reverse(cause.files), cause.needs.len()));
        causes
    }

    fn drafts(&self) -> impl Iterator<Item = (&str, &Item)> {
        let hosts = self.snapshot.review.iter().flat_map(|review| review.hosts.values());
        hosts.flat_map(|host| &host.drafts).map(|(path, draft)| (&**path, draft))
    }

    /// The paths whose drafts lack a part.
    pub(super) fn not_drafted(&self) -> Vec<&str> {
        let paths: BTreeSet<_> =
            self.drafts().filter(|(_, draft)| holds(draft, NOT_DRAFTED)).map(|it| it.0).collect();
        paths.into_iter().collect()
    }

    fn not_validated(&self) -> usize {
        let entries = self.run.rendered.hosts.iter().flat_map(|tree| tree.entries().values());
        entries.filter(|entry| entry.attributes.contains_key("validate")).count()
    }

    /// The files, drafts and tasks that hold a secret from outside the repository, which a comparison cannot see.
    pub(super) fn not_compared(&self, secrets: &Secrets) -> Vec<String> {
        if !self.is_compared {
            return Vec::new();
        }
        let files = self.snapshot.hosts.values().flat_map(|host| &host.paths);
        let files = files.filter(|(_, item)| item.has_outside_secret).map(|(path, _)| &**path);
        let is_uncompared =
            |draft: &Item| draft.content.iter().flat_map(Content::text).any(|it| has_uncompared(&it));
        let drafts = self.drafts().filter(|(_, draft)| is_uncompared(draft)).map(|(path, _)| path);
        let paths: BTreeSet<_> = files.chain(drafts).collect();
        let steps = self.steps_with_outside_secrets(secrets);
        paths
            .into_iter()
            .chain(steps.iter().map(String::as_str))
            .map(|it| secrets.hide(it).into_owned())
            .collect()
    }

    fn steps_with_outside_secrets(&self, secrets: &Secrets) -> BTreeSet<String> {
        let steps = self.run.steps.entries.iter().map(|it| &it.step);
        let is_outside = |value: &Value| {
            value
                .secrecy()
                .and_then(|_| secrets.traced_value(value.clone()).secrecy())
                .is_some_and(|it| it.is_outside)
        };
        let hiding = steps
            .filter(|it| is_outside(&it.arguments) || it.keywords.iter().any(|it| is_outside(&it.value)));
        hiding.map(|it| format!("task {}", it.name.as_ref().unwrap_or(&it.module))).collect()
    }

    pub(super) fn undecided_asserts(&self) -> usize {
        let asserts = self.run.steps.entries.iter().map(|it| &it.step).filter(|it| it.is_open_assertion);
        asserts.filter_map(|it| Some(&it.origin.as_ref()?.span)).collect::<HashSet<_>>().len()
    }

    fn write_not_run(&self, page: &mut Page) {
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
        if let files @ 1.. = self.not_validated() {
            page.line(format_args!("Not run: `validate` of {}, which needs the host", count(files, "file")));
        }
    }

    fn write_undecided(&self, page: &mut Page, secrets: &Secrets) {
        let files = count(self.run.undecided.len(), "file");
        page.styled(
            NOTICE,
            format_args!("Undecided, and only drafted in {REVIEW_DIR}/{DRAFTS_DIR}: {files}"),
        );
        let causes = self.causes(secrets);
        causes.iter().take(MOST_CAUSES).for_each(|cause| page.line(format_args!("  {}", cause.line())));
        if let Some(rest @ [_, ..]) = causes.get(MOST_CAUSES..) {
            let files = count(rest.iter().map(|cause| cause.files).sum(), "file");
            page.line(format_args!(
                "  {files} with {}, which --format json lists",
                count(rest.len(), "other cause")
            ));
        }
        if let paths @ [_, ..] = &self.not_drafted()[..] {
            page.styled(NOTICE, format_args!("Not even drafted in full: {}", style::abbreviate(paths)));
        }
        match self.run.missing_results.as_ref().filter(|_| !self.is_compared) {
            Some(results) if results.lines().count() > LONGEST_RESULTS_FILE => {
                page.line("To settle results, fill in `missing_results` of --format json and pass it with --results");
            }
            Some(results) => {
                page.line("To settle results, fill this in and pass it with --results:");
                results.lines().for_each(|line| page.line(format_args!("  {line}")));
            }
            None => {}
        }
    }
}

impl Report for Unseen<'_> {
    fn write(&self, page: &mut Page, secrets: &Secrets) {
        self.write_not_run(page);
        if let places @ [_, ..] = &self.not_compared(secrets)[..] {
            page.line(format_args!(
                "Not compared: secrets from outside the repository, in {}",
                first_few(places)
            ));
        }
        if let asserts @ 1.. = self.undecided_asserts() {
            page.line(format_args!(
                "Taken to pass: {} that only a host can decide",
                count(asserts, "assert")
            ));
        }
        for fault in &self.run.waived {
            page.styled(NOTICE, format_args!("Known fault: {fault}"));
        }
        if !self.run.undecided.is_empty() {
            self.write_undecided(page, secrets);
        }
    }

    fn json(&self, secrets: &Secrets) -> Json {
        let skipped = self.run.skipped.iter().map(|module| {
            let tasks: Vec<_> = module.tasks.iter().map(diagnostic::location).collect();
            json!({"module": &*module.name, "writes_files": module.writes_files, "tasks": tasks})
        });
        let undecided = self.run.undecided.iter().map(|file| {
            let needs: Vec<_> = file.inputs.iter().map(|it| secrets.hide(&input(it)).into_owned()).collect();
            json!({"host": &*file.host, "path": secrets.hide(&file.path), "location": diagnostic::location(&file.task), "needs": needs})
        });
        let cause = |it: Cause| json!({"needs": it.needs, "files": it.files, "paths": it.paths});
        json!({
            "not_run": skipped.collect::<Vec<_>>(),
            "not_validated": self.not_validated(),
            "undecided_asserts": self.undecided_asserts(),
            "undecided": undecided.collect::<Vec<_>>(),
            "causes": self.causes(secrets).into_iter().map(cause).collect::<Vec<_>>(),
            "not_compared": self.not_compared(secrets),
            "not_drafted": self.not_drafted(),
            "known_faults": self.run.waived,
            "missing_results": self.run.missing_results,
        })
    }

    fn comment(&self, comment: &mut Comment, secrets: &Secrets) {
        if !self.run.undecided.is_empty() {
            let causes: Vec<_> = self.causes(secrets).iter().map(Cause::line).collect();
            comment.row("Unknown", &format!("parts of {}", count(self.run.undecided.len(), "file")), &causes);
        }
        if let asserts @ 1.. = self.undecided_asserts() {
            comment.row::<&str>(
                "Taken to pass",
                &format!("{} that only a host can decide", count(asserts, "assert")),
                &[],
            );
        }
        let not_drafted = self.not_drafted().into_iter().map(str::to_owned).collect::<Vec<_>>();
        for (title, names) in [
            ("Not drafted", not_drafted),
            ("Secrets not compared", self.not_compared(secrets)),
            ("Known faults", self.run.waived.iter().map(ToString::to_string).collect()),
        ] {
            if !names.is_empty() {
                comment.row(title, "", &names);
            }
        }
    }
}

fn holds(draft: &Item, mark: &str) -> bool {
    let bytes = draft.content.as_ref().and_then(|content| content.bytes().ok());
    bytes.is_some_and(|bytes| memchr::memmem::find(&bytes, mark.as_bytes()).is_some())
}

fn first_few(names: &[String]) -> String {
    let shown: Vec<_> = names.iter().take(NAMES_A_LINE).map(|name| style::cut(name, LONGEST_NAME)).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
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
