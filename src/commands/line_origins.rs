//! Where each line of a rendered file came from: a line of a template, a task, or the host's own file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use similar::{DiffOp, TextDiff};

use crate::diagnostic::source::Span;
use crate::hostfs::tree::Tree;
use crate::jinja::observer::source_map::{LineSource, SourceMap};
use crate::jinja::observer::{Observer, file_key};
use crate::project::{Failure, Options, Project, Run};
use crate::value::Result;

#[derive(Clone)]
pub enum Origin {
    Template(LineSource),
    Task(Span),
    /// The line was in the file before any task ran.
    Base,
}

impl Origin {
    pub fn span(&self) -> Option<&Span> {
        match self {
            Self::Template(line) => Some(&line.span),
            Self::Task(span) => Some(span),
            Self::Base => None,
        }
    }
}

#[derive(Default)]
pub struct SourceMaps(BTreeMap<Arc<str>, Vec<SourceMap>>);

impl SourceMaps {
    /// Renders the project again, and traces only the templates of these paths. A render keeps no such thing.
    pub fn of<'a>(
        options: &Options,
        wanted: impl IntoIterator<Item = (&'a Tree, &'a str)>,
    ) -> Result<Self, Failure> {
        let template = |(tree, path): (&Tree, &str)| {
            Some((tree.host().clone(), file_key(tree.entries().get(path)?.template.as_ref()?)))
        };
        let mapped: BTreeSet<_> = wanted.into_iter().filter_map(template).collect();
        if mapped.is_empty() { Ok(Self::default()) } else { Ok(Self::traced(options, mapped)?.0) }
    }

    /// The same for each host and template, with the render that they belong to.
    pub fn traced(options: &Options, mapped: BTreeSet<(Arc<str>, PathBuf)>) -> Result<(Self, Run), Failure> {
        let observer = Arc::new(Observer { mapped, goes_on: true, ..Observer::default() });
        let options =
            Options { trace: true, observer: Some(observer.clone()), progress: None, ..options.clone() };
        let run = Project::load(&options)?.render()?;
        let maps = std::mem::take(&mut observer.seen.lock().source_maps);
        Ok((Self(maps), run))
    }

    /// One for each line of the file. The tree must come from a run with `trace`.
    pub fn origins(&self, tree: &Tree, path: &str) -> Result<Vec<Origin>> {
        let mut origins = Vec::new();
        for revision in tree.journal().revisions.iter().filter(|it| *it.path == *path) {
            let (after, task) = (revision.after.text()?, Origin::Task(revision.task.span.clone()));
            let mut new = vec![task; after.lines().count()];
            if revision.edit.is_none() {
                let lines = self.map_of(tree.host(), &after).into_iter().flat_map(|map| &map.lines);
                new.iter_mut().zip(lines).for_each(|(origin, line)| *origin = Origin::Template(line.clone()));
            } else if let Some(before) = &revision.before {
                for op in TextDiff::from_lines(&before.text()?, &after).ops() {
                    if let DiffOp::Equal { old_index, new_index, len } = *op {
                        let old = (old_index..old_index + len)
                            .map(|at| origins.get(at).cloned().unwrap_or(Origin::Base));
                        new.iter_mut().skip(new_index).zip(old).for_each(|(origin, old)| *origin = old);
                    }
                }
            }
            origins = new;
        }
        Ok(origins)
    }

    fn map_of(&self, host: &str, text: &str) -> Option<&SourceMap> {
        self.0.get(host)?.iter().rfind(|map| *map.text == *text)
    }
}
