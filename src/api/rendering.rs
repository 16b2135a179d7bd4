//! A finished render: reading it, writing it, and checking it against a golden tree.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::error::{Error, describe};
use crate::commands::{check, render};
use crate::output::Snapshot;
use crate::output::review::{HostReview, step_text};
use crate::project::settings::Settings;
use crate::project::{Failure, Options, Project, Run};
use crate::report::changes::{Changes, Golden};
use crate::report::{Report, style::Page};
use crate::run::steps::{Entry, Key, StepKind};
use crate::secrets::Secrets;
use crate::value;

type Positions = BTreeMap<Arc<str>, Vec<u32>>;

/// Every host's files, in memory.
pub struct Rendering {
    project: Project,
    options: Options,
    run: Run,
    snapshot: Snapshot,
    /// The text of each step that is a task, and the positions of each host's.
    tasks: OnceLock<(Vec<Option<String>>, Positions)>,
}

impl Rendering {
    pub(super) fn new(project: Project, options: Options, redact: bool) -> Result<Self, Failure> {
        let run = project.render()?;
        let snapshot = project.install(|| render::snapshot(&run, redact));
        let snapshot =
            snapshot.map_err(|error| Failure::from(error).after(&run.warnings, run.var_store.loader()))?;
        Ok(Self { project, options, run, snapshot, tasks: OnceLock::new() })
    }

    /// The hosts, sorted by name.
    pub fn hosts(&self) -> impl Iterator<Item = &str> {
        self.snapshot.hosts.keys().map(|name| &**name)
    }

    /// The sorted absolute paths of a host's files. A host that was not rendered has none.
    pub fn paths(&self, host: &str) -> impl Iterator<Item = &str> {
        let items = self.snapshot.hosts.get(host).into_iter().flat_map(|host| &host.paths);
        items.filter(|(_, item)| item.content.is_some()).map(|(path, _)| &**path)
    }

    /// The bytes of one file, as [`write`](Self::write) would store them.
    ///
    /// # Errors
    ///
    /// If the host has no such file.
    pub fn read(&self, host: &str, path: &str) -> Result<Vec<u8>, Error> {
        let item = self.snapshot.hosts.get(host).and_then(|host| host.paths.get(path));
        let content = item.and_then(|item| item.content.as_ref());
        let content = content.ok_or_else(|| Error::new(format!("no {path} was rendered for {host}")))?;
        self.attempt(|| Ok(content.bytes()?.to_vec()))
    }

    /// The sorted paths of a host's drafts: the files that only a live host could decide.
    /// They are not among its [`paths`](Self::paths).
    pub fn drafts(&self, host: &str) -> impl Iterator<Item = &str> {
        self.review(host).into_iter().flat_map(|review| review.drafts.keys()).map(|path| &**path)
    }

    /// The text of one draft, with a hole for each unknown value.
    ///
    /// # Errors
    ///
    /// If the host has no such draft.
    pub fn read_draft(&self, host: &str, path: &str) -> Result<String, Error> {
        let content = self.review(host).and_then(|review| review.drafts.get(path)?.content.as_ref());
        let content = content.ok_or_else(|| Error::new(format!("no {path} was drafted for {host}")))?;
        self.attempt(|| content.text())
    }

    /// The tasks that a host would run and that are not evaluated, in order. Each is one item of a YAML list.
    pub fn tasks(&self, host: &str) -> impl Iterator<Item = &str> {
        let (texts, runs) = self.tasks.get_or_init(|| {
            let Some(review) = &self.snapshot.review else { return Default::default() };
            let is_task = |it: &&Entry| it.step.kind == StepKind::Task && !it.step.is_skipped();
            let texts = review.run.entries.iter().map(|it| {
                let step = &Some(it).filter(is_task)?.step;
                let keywords =
                    step.keywords.iter().filter(|it| !matches!(it.key, Key::Register | Key::Notify));
                step_text(&step.with(step.arguments.clone(), keywords.cloned().collect()), None).ok()
            });
            (
                texts.collect(),
                review.run.positions().into_iter().map(|(host, run)| (host.clone(), run)).collect(),
            )
        });
        runs.get(host).into_iter().flatten().filter_map(|&at| texts[at as usize].as_deref())
    }

    /// The warnings, as the program prints them.
    pub fn warnings(&self) -> Vec<String> {
        self.run.warnings.iter().map(|each| describe(each, self.secrets())).collect()
    }

    /// Replaces `dir` with this render, whole or not at all, as `noderender -o` does.
    ///
    /// # Errors
    ///
    /// If `dir` cannot be written, or holds something that noderender did not write.
    pub fn write(&self, dir: impl AsRef<Path>) -> Result<(), Error> {
        let dir = dir.as_ref();
        self.attempt(|| render::write(&self.snapshot, dir, &self.options, &self.run).map(drop))
    }

    /// Compares with a golden tree, as `noderender check` does.
    ///
    /// # Errors
    ///
    /// If the tree is missing or differs. The error then holds the diffs.
    pub fn check(&self, golden: impl AsRef<Path>) -> Result<(), Error> {
        let dir = golden.as_ref();
        let comparison = self.attempt(|| self.compare(dir, false))?.comparison;
        if comparison.differing == 0 {
            return Ok(());
        }
        let golden = Some(Golden { dir, updated: false, loader: self.run.var_store.loader() });
        let mut page = Page::new(false);
        Changes { comparison: &comparison, golden }.write(&mut page, self.secrets());
        Err(Error::new(page.into_text()))
    }

    /// Makes or updates a golden tree, as `noderender check --update` does. It is always redacted.
    ///
    /// # Errors
    ///
    /// As for [`write`](Self::write).
    pub fn update(&self, golden: impl AsRef<Path>) -> Result<(), Error> {
        let dir = golden.as_ref();
        let settings =
            Settings { options: self.options.clone(), golden: Some(dir.into()), ..Settings::default() };
        self.attempt(|| crate::commands::golden::store(&[(&settings, Some(&self.compare(dir, true)?.fresh))]))
    }

    fn review(&self, host: &str) -> Option<&HostReview> {
        self.snapshot.review.as_ref()?.hosts.get(host)
    }

    fn compare(&self, dir: &Path, for_update: bool) -> value::Result<check::Checked> {
        check::check(&self.run, &check::read(dir, for_update)?, dir, for_update)
    }

    fn attempt<T: Send>(&self, work: impl FnOnce() -> value::Result<T> + Send) -> Result<T, Error> {
        self.project.install(work).map_err(|error| Error::of(error.into(), self.secrets()))
    }

    fn secrets(&self) -> &Secrets {
        self.run.var_store.loader().secrets()
    }
}

impl std::fmt::Debug for Rendering {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_map().entries(self.hosts().map(|host| (host, Vec::from_iter(self.paths(host))))).finish()
    }
}
