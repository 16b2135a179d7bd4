//! Watches templates and tasks run, for `lint`, `explain` and `coverage`. A plain render has no observer.

mod joins;
pub mod source_map;
mod tasks;
mod variation;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use parking_lot::Mutex;

pub use joins::Join;
pub(super) use joins::JoinFinder;
use source_map::SourceMap;
pub use tasks::{Call, Fault};
pub use variation::{Instability, Variation};

use super::tree::Template;
use crate::data::node::Node;
use crate::diagnostic::source::Span;
use crate::input::files;
use crate::value::Error;
use crate::value::Text;

/// A file of the project and an offset in it. Unlike a span, it means the same in another run.
pub type Place = (PathBuf, usize);

pub fn place(span: &Span) -> Place {
    (file_key(span.file().path()), span.range().start)
}

/// One name for a file, however a task came to it.
pub fn file_key(path: &Path) -> PathBuf {
    files::relative(&files::absolute(path))
}

#[derive(Debug, Default)]
pub struct Observer {
    /// A fault stops no host and fails no run, so that one render shows them all.
    pub goes_on: bool,
    pub variation: Variation,
    /// Each host and template whose output is to be traced to its source.
    pub mapped: BTreeSet<(Arc<str>, PathBuf)>,
    pub seen: Mutex<Observations>,
}

#[derive(Debug, Default)]
pub struct Observations {
    /// The tasks that some host came to, each with its conditions.
    pub met: IndexMap<Span, Vec<Arc<Node>>>,
    /// How many times a host came to a task.
    pub turns: usize,
    pub calls: Vec<Call>,
    pub faults: Vec<Fault>,
    /// Those of `known-faults`.
    pub waived: IndexMap<Span, Error>,
    /// The tasks that some host runs, or may run.
    pub tasks: IndexSet<Span>,
    pub role_dirs: BTreeSet<PathBuf>,
    /// For each template file that was rendered, whether each of its branches was reached, by offset.
    pub branches: BTreeMap<PathBuf, BTreeMap<usize, bool>>,
    /// Where each of those branches lies.
    pub extents: BTreeMap<PathBuf, Vec<std::ops::Range<usize>>>,
    pub unstable: IndexMap<Span, Instability>,
    pub joins: IndexMap<Span, Join>,
    /// By host, in the order rendered.
    pub source_maps: BTreeMap<Arc<str>, Vec<SourceMap>>,
}

impl Observer {
    pub fn note_task(&self, task: &Span, role_dir: Option<&Path>) {
        let mut seen = self.seen.lock();
        if seen.tasks.insert(task.clone()) {
            seen.role_dirs.extend(role_dir.map(file_key));
        }
    }

    pub(super) fn note_branch(&self, template: &Template, file: &Path, offset: usize) {
        let mut seen = self.seen.lock();
        seen.extents.entry(file.into()).or_insert_with(|| template.extents.clone());
        let branches = seen.branches.entry(file.into());
        branches
            .or_insert_with(|| template.branches.iter().map(|it| (*it, false)).collect())
            .insert(offset, true);
    }

    /// Runs `render`, and keeps the source of its text if that was asked for.
    pub fn mapping<E>(
        &self,
        host: &Arc<str>,
        template: &Path,
        render: impl FnOnce() -> Result<Text, E>,
        set_at: source_map::Definitions,
    ) -> Result<Text, E> {
        if self.mapped.is_empty() || !self.mapped.contains(&(host.clone(), file_key(template))) {
            return render();
        }
        let (text, pieces) = source_map::record(render);
        if let Ok(text) = &text {
            let map = SourceMap::new(text.clone().expose_shared(), &pieces, set_at);
            self.seen.lock().source_maps.entry(host.clone()).or_default().push(map);
        }
        text
    }
}
