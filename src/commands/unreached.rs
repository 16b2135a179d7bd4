//! The lines that have changed since a revision, and that no host reached. A diff of two renders says nothing of them.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::{Range, RangeInclusive};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use similar::DiffTag;

use crate::diagnostic::source::{SourceFile, Span};
use crate::input::files::{self, Source, real_path};
use crate::input::git_revision::Revision;
use crate::jinja::observer::{Observer, place};
use crate::modules::{ModuleKind, module_named};
use crate::project::settings::Settings;
use crate::project::{Project, Run};
use crate::run::written::Written;

#[derive(Default)]
pub struct Unreached {
    /// By real path. Lines that were added or rewritten have today's numbers, and those that were removed their old ones.
    lines: BTreeMap<(PathBuf, Side), BTreeSet<usize>>,
    /// The files that were read, and whether a run has gone through their tasks or branches.
    read: BTreeMap<(PathBuf, Side), bool>,
    /// What lies elsewhere in the repository is not the project's.
    homes: BTreeSet<PathBuf>,
    pub has_several_scenarios: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    New,
    Old,
}

impl Unreached {
    /// Every changed line, until a run has reached it.
    pub fn since(revision: &Arc<Revision>, scenarios: &[Settings]) -> Self {
        let outputs = scenarios.iter().flat_map(|it| [&it.golden, &it.output]).flatten();
        let outputs: Vec<_> =
            outputs.map(|dir| real_path(dir).unwrap_or_else(|| files::absolute(dir))).collect();
        // Python reads its own files.
        let runs_plugins = scenarios.iter().any(|it| it.plugins);
        let (old, mut this) = (
            Source::watched(Some(revision)),
            Self { has_several_scenarios: scenarios.len() > 1, ..Self::default() },
        );
        for path in &revision.changed {
            let inner = path.strip_prefix(&revision.work_tree).unwrap_or(path);
            if is_for_people(inner)
                || outputs.iter().any(|dir| path.starts_with(dir))
                || runs_plugins && path.extension().is_some_and(|it| it == "py")
            {
                continue;
            }
            let text = || String::from_utf8_lossy(&files::read(path).unwrap_or_default()).into_owned();
            let texts = [old.reading(text), text()];
            let [before, after] = [0, 1].map(|side| texts[side].lines().collect::<Vec<_>>());
            for change in similar::capture_diff_slices(similar::Algorithm::Myers, &before, &after) {
                let (side, lines, range) = match change.as_tag_tuple() {
                    (DiffTag::Equal, ..) => continue,
                    (DiffTag::Delete, range, _) => (Side::Old, &before, range),
                    (_, _, range) => (Side::New, &after, range),
                };
                let numbers = range.filter(|&at| !lines[at].trim().is_empty()).map(|at| at + 1);
                this.lines.entry((path.clone(), side)).or_default().extend(numbers);
            }
        }
        this
    }

    /// What a run of that side must be watched by, if it could still reach anything.
    pub fn observer(&self, side: Side) -> Option<Arc<Observer>> {
        self.lines.iter().any(|((_, its), lines)| *its == side && !lines.is_empty()).then(Arc::default)
    }

    /// Strikes out what a run has reached. Call it with the run's source.
    pub fn add(&mut self, side: Side, project: &Project, run: &Run) {
        let Some(observer) = &run.var_store.settings().observer else { return };
        let (read, seen) = (Source::current().files_read(), observer.seen.lock());
        let playbooks = project.playbooks();
        let dirs: Vec<_> = playbooks.iter().filter_map(|it| it.parent()).collect();
        let roles = seen.role_dirs.iter().chain(&run.var_store.settings().config.roles_path);
        let homes = roles.map(PathBuf::as_path).chain(dirs.iter().copied()).chain([Path::new("")]);
        self.homes
            .extend(homes.filter_map(|dir| real_path(&files::absolute(dir))).chain(read.iter().cloned()));

        let written = Written::of(&run.var_store, &playbooks, &seen);
        let reached: HashSet<_> = seen.tasks.iter().map(place).collect();
        // An import is no task of the run.
        let tasks =
            written.tasks.iter().filter(|it| module_named(it.task.action.name()).kind != ModuleKind::Import);
        let tasks = tasks.map(|it| &it.task.span).filter(|span| !reached.contains(&place(span)));
        let files = BTreeSet::from_iter(written.tasks.iter().map(|it| it.task.span.file().path()));
        let mut passed_over = BTreeMap::from_iter(files.into_iter().map(|it| (real_path(it), Vec::new())));
        for span in tasks {
            passed_over.entry(real_path(span.file().path())).or_default().push(lines_of_task(span));
        }
        for (path, extents) in &seen.extents {
            let Ok(template) = run.var_store.loader().source(path) else { continue };
            let others = extents.iter().filter(|it| seen.branches[path].get(&it.start) == Some(&false));
            passed_over
                .entry(real_path(path))
                .or_default()
                .extend(others.map(|it| lines_of_branch(&template, it)));
        }
        // Playbooks share what they read, so this run may have nothing to do with a file.
        for (key, lines) in self.lines.iter_mut().filter(|((_, its), _)| *its == side) {
            if let Some(ranges) = passed_over.remove(&Some(key.0.clone())) {
                lines.retain(|line| ranges.iter().any(|range| range.contains(line)));
                self.read.insert(key.clone(), true);
            } else if read.contains(&key.0) {
                self.read.entry(key.clone()).or_default();
            }
        }
    }

    /// Each file as messages name it, with its runs of lines.
    pub fn files(&self) -> impl Iterator<Item = (PathBuf, Side, Vec<RangeInclusive<usize>>)> {
        let is_ours = |path: &Path| path.ancestors().any(|dir| self.homes.contains(dir));
        let is_left = move |(key, lines): &(&(PathBuf, Side), &BTreeSet<usize>)| {
            !lines.is_empty() && is_ours(&key.0) && self.read.get(key) != Some(&false)
        };
        self.lines.iter().filter(is_left).map(|((path, side), lines)| {
            let lines = Vec::from_iter(lines.iter().copied());
            let runs = lines.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..=run[run.len() - 1]);
            (files::relative(path), *side, runs.collect())
        })
    }
}

/// Documents, and the settings of other tools.
fn is_for_people(path: &Path) -> bool {
    let is_hidden = |part: Component| part.as_os_str().as_encoded_bytes().starts_with(b".");
    let is_sent =
        path.components().any(|part| part.as_os_str() == "files" || part.as_os_str() == "templates");
    !is_sent
        && (path.components().any(is_hidden) || path.extension().is_some_and(|it| it == "md" || it == "rst"))
}

/// A task goes on for as long as its lines are indented as far as its first key.
fn lines_of_task(task: &Span) -> RangeInclusive<usize> {
    let is_within = |line: &&str| {
        let text = line.trim_start();
        text.is_empty() || text.starts_with('#') || line.len() - text.len() + 1 >= task.column()
    };
    task.line()..=task.line() + task.file().text().lines().skip(task.line()).take_while(is_within).count()
}

/// The lines on which the branch has more than white space.
fn lines_of_branch(template: &Arc<SourceFile>, extent: &Range<usize>) -> RangeInclusive<usize> {
    let body = template.span(extent.start, extent.end);
    let line_at = |offset: usize| template.span(offset, offset).line();
    line_at(body.range().end - body.text().trim_start().len())
        ..=line_at(body.range().start + body.text().trim_end().len())
}
