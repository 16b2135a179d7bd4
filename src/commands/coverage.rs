//! Which tasks, templates and branches of templates no host reached.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::lint::explore::rendering::Rendering;
use super::lint::explore::{self, values::Values};
use super::lint::reading::Source;
use crate::diagnostic::source::Span;
use crate::jinja::observer::{Place, file_key, place};
use crate::playbook::TaskId;
use crate::project::{Failure, Options, Project, Run};
use crate::run::written::{Written, files_under};

/// Of one run, or of several scenarios together.
#[derive(Default)]
pub struct Coverage {
    pub items: BTreeMap<(Place, Part), Item>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Task,
    Template,
    Branch,
}

pub struct Item {
    /// `None` for what belongs to a playbook.
    pub role: Option<Arc<str>>,
    pub line: usize,
    /// A task's name and identity.
    pub task: Option<(Arc<str>, TaskId)>,
    pub is_reached: bool,
}

/// What one render came to.
struct Reached {
    tasks: Vec<Span>,
    role_dirs: BTreeSet<PathBuf>,
    branches: BTreeMap<PathBuf, BTreeMap<usize, bool>>,
    /// The templates of the hosts' files.
    written: HashSet<PathBuf>,
}

impl Reached {
    fn by(Rendering { run, seen, .. }: &Rendering) -> Self {
        let entries = run.rendered.hosts.iter().flat_map(|tree| tree.entries().values());
        let written: HashSet<_> = entries.filter_map(|it| it.template.as_deref()).collect();
        Self {
            tasks: seen.tasks.iter().cloned().collect(),
            role_dirs: seen.role_dirs.clone(),
            branches: seen.branches.clone(),
            written: written.into_iter().map(file_key).collect(),
        }
    }
}

impl Coverage {
    /// Renders the project, and adds what it holds and what its hosts reach.
    /// With `explores`, what other settings reach counts too; it holds the count of renders, if one is given.
    pub fn add(&mut self, options: &Options, explores: Option<Option<usize>>) -> Result<Run, Failure> {
        let mut first = Rendering::with(options, false, Project::load)?;
        let playbooks = first.project.playbooks();
        let mut all = vec![Reached::by(&first)];
        if let Some(count) = explores {
            first.project.install(|| {
                let source = Source::read(&first.run.var_store, &playbooks, &first.seen, options);
                let count = count.unwrap_or_else(|| explore::usual_count(&source, &first.seen, 1));
                explore::explore(
                    (&source, &Values::new(&source)),
                    options,
                    &first,
                    count,
                    Reached::by,
                    |_, it| all.push(it),
                );
            });
        }
        let (mut templates, mut written_whole) =
            (BTreeMap::<PathBuf, BTreeMap<usize, bool>>::new(), HashSet::new());
        for Reached { tasks, role_dirs, branches, written } in all {
            first.seen.tasks.extend(tasks);
            first.seen.role_dirs.extend(role_dirs);
            written_whole.extend(written);
            for (path, branches) in branches {
                let all = templates.entry(file_key(&path)).or_default();
                branches
                    .into_iter()
                    .for_each(|(offset, is_reached)| *all.entry(offset).or_default() |= is_reached);
            }
        }
        let Rendering { project, run, seen } = first;
        let dirs: Vec<_> = playbooks.iter().filter_map(|it| it.parent()).collect();
        let written = Written::of(&run.var_store, &playbooks, &seen);
        let reached: HashSet<_> = seen.tasks.iter().map(place).collect();
        for each in written.working_tasks() {
            let (task, span) = (&each.task, &each.task.span);
            let name =
                task.keywords.name.as_ref().and_then(|name| name.as_str()).unwrap_or(task.action.name());
            let is_reached = reached.contains(&place(span));
            self.note(
                span,
                Part::Task,
                Item {
                    role: each.within.role.as_ref().map(|(name, _)| name.clone()),
                    line: span.line(),
                    task: Some((name.into(), each.id)),
                    is_reached,
                },
            );
        }

        let homes = written.roles.keys().map(|dir| &**dir).chain(dirs.iter().copied());
        for path in homes.flat_map(|dir| files_under(&dir.join("templates"))) {
            templates.entry(file_key(&path)).or_default();
        }
        for (path, mut branches) in templates {
            // What is not text is no template.
            let Ok(source) = run.var_store.loader().source(&path) else { continue };
            let role = written.roles.iter().rfind(|(dir, _)| path.starts_with(dir)).map(|(_, name)| name);
            // A template with no tags is copied, and never run.
            let is_reached = !branches.is_empty()
                || !crate::data::node::is_template(source.text()) && written_whole.contains(&path);
            if branches.is_empty() {
                branches.extend(
                    project
                        .install(|| run.var_store.branch_offsets(&source))
                        .into_iter()
                        .map(|it| (it, false)),
                );
            }
            let item = |span: &Span, is_reached| Item {
                role: role.cloned(),
                line: span.line(),
                task: None,
                is_reached,
            };
            self.note(&source.span(0, 0), Part::Template, item(&source.span(0, 0), is_reached));
            // The first is the template's own body.
            for (offset, is_reached) in branches.into_iter().skip(1) {
                let span = source.span(offset, offset);
                self.note(&span, Part::Branch, item(&span, is_reached));
            }
        }
        Ok(run)
    }

    fn note(&mut self, span: &Span, part: Part, item: Item) {
        let is_reached = item.is_reached;
        self.items.entry((place(span), part)).or_insert(item).is_reached |= is_reached;
    }

    /// Of all three parts together. With nothing to reach, nothing was seen.
    pub fn percent(&self) -> f64 {
        let reached = self.items.values().filter(|item| item.is_reached).count();
        (1000 * reached / self.items.len().max(1)) as f64 / 10.0
    }
}
