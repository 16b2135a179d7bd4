//! Which tasks, templates and branches of templates no host reached.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::source::Span;
use crate::jinja::observer::{Observer, Place, file_key, place};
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

impl Coverage {
    /// Renders the project, and adds what it holds and what its hosts reach.
    pub fn add(&mut self, options: &Options) -> Result<Run, Failure> {
        let observer = Arc::new(Observer::default());
        let project = Project::load(&Options {
            allow_unknown: true,
            observer: Some(observer.clone()),
            ..options.clone()
        })?;
        let run = project.render()?;
        let seen = std::mem::take(&mut *observer.seen.lock());
        let playbooks = project.playbooks();
        let dirs: Vec<_> = playbooks.iter().filter_map(|it| it.parent()).collect();

        let mut written = Written::new(&run.var_store, dirs.first().copied().unwrap_or(Path::new("")));
        playbooks.iter().for_each(|playbook| written.add_playbook(playbook));
        seen.role_dirs.iter().for_each(|dir| written.add_role(dir));
        seen.tasks.iter().for_each(|task| written.add_task_file(task.file().path(), None, false));
        let reached: HashSet<_> = seen.tasks.iter().map(place).collect();
        for each in &written.tasks {
            let (task, span) = (&each.task, &each.task.span);
            let name =
                task.keywords.name.as_ref().and_then(|name| name.as_str()).unwrap_or(task.action.name());
            let is_reached = reached.contains(&place(span));
            self.note(
                span,
                Part::Task,
                Item {
                    role: each.role.clone(),
                    line: span.line(),
                    task: Some((name.into(), each.id)),
                    is_reached,
                },
            );
        }

        let mut templates = BTreeMap::<PathBuf, BTreeMap<usize, bool>>::new();
        for (path, branches) in seen.branches {
            let all = templates.entry(file_key(&path)).or_default();
            branches
                .into_iter()
                .for_each(|(offset, is_reached)| *all.entry(offset).or_default() |= is_reached);
        }
        let homes = written.roles.keys().map(|dir| &**dir).chain(dirs.iter().copied());
        for path in homes.flat_map(|dir| files_under(&dir.join("templates"))) {
            templates.entry(file_key(&path)).or_default();
        }
        for (path, mut branches) in templates {
            // What is not text is no template.
            let Ok(source) = run.var_store.loader().source(&path) else { continue };
            let role = written.roles.iter().rfind(|(dir, _)| path.starts_with(dir)).map(|(_, name)| name);
            let is_whole = |tree: &crate::hostfs::tree::Tree| {
                tree.entries().values().any(|it| it.template.as_ref().is_some_and(|it| file_key(it) == path))
            };
            // A template with no tags is copied, and never run.
            let is_reached = !branches.is_empty()
                || !crate::data::node::is_template(source.text()) && run.rendered.hosts.iter().any(is_whole);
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
