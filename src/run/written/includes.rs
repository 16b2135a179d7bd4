//! Where an include, an import or an entry of `roles` may lead. A name that is a template may be any that fits it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Within, Written, task_files};
use crate::data::node::{Kind, Node};
use crate::diagnostic::{Code, Diagnostic};
use crate::input::files;
use crate::jinja::observer::file_key;
use crate::modules::{ModuleKind, module_named};
use crate::playbook::Task;
use crate::run::plan::locate;

impl Written<'_> {
    pub(super) fn follow(&mut self, task: &Arc<Task>, within: &Within) {
        let (action, kind) = (&task.action, module_named(task.action.name()).kind);
        if !matches!(kind, ModuleKind::Import | ModuleKind::IncludeRole | ModuleKind::IncludeTasks) {
            return;
        }
        let role = action.named.get("name").or_else(|| action.named.get("role"));
        match (action.raw.as_ref().or_else(|| action.named.get("file")), role) {
            (Some(file), _) => self.follow_file(file, task, within),
            (None, Some(role)) => self.follow_role(role, Some(task), within),
            (None, None) => _ = self.open.insert(within.unit.clone()),
        }
    }

    pub(super) fn follow_role(&mut self, name: &Arc<Node>, task: Option<&Arc<Task>>, within: &Within) {
        let (config, written) = (&self.var_store.settings().config, name.as_str().unwrap_or_default());
        let beside = within.role_dir().and_then(Path::parent);
        let mut within = within.clone();
        let found: Vec<_> = match name.kind {
            Kind::Template(_) => {
                self.open.insert(within.unit.clone());
                let roots = locate::role_roots(beside, &within.playbook_dir, config);
                let all =
                    locate::candidates(written, &roots).into_iter().filter(|_| !written.starts_with('{'));
                all.filter(|(_, dir)| files::is_dir(&dir.join("tasks")))
                    .map(|(it, dir)| (dir, choice(name, &it)))
                    .collect()
            }
            _ => match locate::role(written, &within.collections, beside, &within.playbook_dir, config) {
                Ok(found) => {
                    within.collections.splice(0..0, found.collection);
                    vec![(found.dir, None)]
                }
                // One that is not installed is no fault of the project.
                Err(_)
                    if locate::absent_role(
                        written,
                        false,
                        &within.collections,
                        beside,
                        &within.playbook_dir,
                        config,
                    )
                    .is_some() =>
                {
                    self.has_missing_roles = true;
                    self.open.insert(within.unit.clone());
                    Vec::new()
                }
                Err(error) => return self.note_fault(&within.unit, error.at(&name.span)),
            },
        };
        let entry_point = task.and_then(|it| it.action.named.get("tasks_from"));
        let pattern = locate::wildcard(entry_point.and_then(|it| it.as_str()).unwrap_or("main"));
        for (dir, choice) in found {
            self.link(&within, &dir, task, choice.clone());
            let tasks = dir.join("tasks");
            let is_named = |path: &PathBuf| {
                path.strip_prefix(&tasks)
                    .is_ok_and(|it| pattern.matches_path(it) || pattern.matches_path(&it.with_extension("")))
            };
            let entries: Vec<_> = task_files(&tasks).into_iter().filter(is_named).collect();
            entries.iter().for_each(|path| self.link(&within, path, task, choice.clone()));
            if let Some(from) = entry_point
                .filter(|it| it.constant().is_some() && entries.is_empty() && files::is_dir(&tasks))
                && let Some(file) = from.as_str().filter(|it| !files::exists(&tasks.join(it)))
            {
                self.note_missing(&format!("tasks/{file} of the role `{written}`"), from, &within);
            }
            self.add_role(&dir, &within);
        }
    }

    fn follow_file(&mut self, name: &Arc<Node>, task: &Arc<Task>, within: &Within) {
        let written = name.as_str().unwrap_or_default().trim();
        let here = within.unit.0.parent().unwrap_or(Path::new(""));
        let found: Vec<_> = if name.constant().is_some() {
            // Ansible also looks beside each file that led here.
            let includers =
                self.links.iter().filter(|it| it.to == within.unit).filter_map(|it| it.from.0.parent());
            let homes = within.role_dir().into_iter().chain([&*within.playbook_dir]);
            let dirs = here
                .ancestors()
                .take_while(|dir| *dir == here || within.role_dir().is_some_and(|it| dir.starts_with(it)));
            let dirs = dirs
                .chain(includers)
                .map(PathBuf::from)
                .chain(homes.flat_map(|dir| [dir.join("tasks"), dir.into()]));
            Vec::from_iter(
                dirs.map(|dir| dir.join(written)).find(|it| files::is_file(it)).map(|it| (it, None)),
            )
        } else {
            let is_other = |(_, path): &(String, PathBuf)| {
                path.extension().is_some_and(|it| it == "yml" || it == "yaml")
                    && file_key(path) != within.unit.0
            };
            // Beside a playbook lie other playbooks, so a name must say more than its ending.
            let is_vague = within.role.is_none() && written.starts_with('{');
            let near = locate::candidates(written, &[here.into()])
                .into_iter()
                .filter(|it| !is_vague && is_other(it));
            near.map(|(it, path)| (path, choice(name, &it))).collect()
        };
        if found.is_empty() && name.constant().is_some() && !written.starts_with('/') {
            self.note_missing(&format!("`{written}`"), name, within);
        } else if found.is_empty() {
            self.open.insert(within.unit.clone());
        }
        for (path, choice) in found {
            self.link(within, &path, Some(task), choice);
            self.add_task_file(&path, within);
        }
    }

    fn note_missing(&mut self, what: &str, name: &Node, within: &Within) {
        let missing = Diagnostic::error(Code::MissingFile, format!("{what} does not exist")).at(&name.span);
        self.note_fault(&within.unit, missing.into());
    }
}

/// The part of `name` that the one expression in `template` would have to give.
fn choice(template: &Arc<Node>, name: &str) -> Option<(Arc<Node>, String)> {
    let (before, rest) = template.as_str()?.split_once("{{")?;
    let (_, after) = rest.split_once("}}")?;
    Some((template.clone(), name.strip_prefix(before)?.strip_suffix(after)?.into()))
}
