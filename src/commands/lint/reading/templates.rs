//! Which template files a project uses, and with which delimiters.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::parser::Parser;
use super::{Names, Source, arguments, names_in, within_role};
use crate::data::node::is_template;
use crate::jinja::Syntax;
use crate::jinja::library::lookups::find_file;
use crate::jinja::observer::{Observations, file_key};
use crate::jinja::tree::Form;
use crate::modules::module_named;
use crate::run::written::{WrittenTask, files_under, unit_of, wildcard};

impl Source<'_> {
    pub(super) fn add_templates(&mut self, seen: &Observations) {
        let (mut syntaxes, mut links) = (BTreeMap::<PathBuf, Syntax>::new(), Vec::new());
        let mut in_use = Vec::from_iter(seen.branches.keys().map(|it| file_key(it)));
        for (each, snippets) in self.written.tasks.iter().zip(&self.of_tasks) {
            let (mut syntax, args) = (Syntax::default(), arguments(&each.task));
            let own = module_named(each.task.action.name())
                .local_files(&args)
                .into_iter()
                .map(|it| (it.subdir, it.name));
            let looked_up =
                snippets.iter().flat_map(|it| &it.files).map(|(subdir, name, _)| (*subdir, name.to_string()));
            for (_, name) in own.chain(looked_up).filter(|(subdir, _)| *subdir == "templates") {
                args.iter().for_each(|(key, value)| _ = syntax.set(key.as_str().unwrap_or_default(), value));
                let gates: Names = self
                    .names_in_conditions(&each.within.when)
                    .into_iter()
                    .chain(names_in(snippets))
                    .collect();
                for (path, is_sure) in self.templates_named(within_role(&name), each) {
                    links.push((each.within.unit.clone(), unit_of(&path), gates.clone()));
                    if is_sure {
                        syntaxes.insert(path.clone(), syntax.clone());
                        in_use.push(path);
                    }
                }
            }
        }
        for snippet in self.of_variables.values().flatten() {
            let role =
                Vec::from_iter(self.role_of(&file_key(snippet.origin.file().path())).map(PathBuf::from));
            let names = snippet.files.iter().filter(|(subdir, ..)| *subdir == "templates");
            for path in names.filter_map(|(subdir, name, _)| Some(file_key(&find_file(&role, subdir, name)?)))
            {
                links.extend(role.iter().map(|dir| (unit_of(dir), unit_of(&path), Names::new())));
                in_use.push(path);
            }
        }
        links.into_iter().for_each(|(from, to, names)| self.graph.add(&from, &to, names));
        self.in_use.extend(in_use);
        let others = self.written.roles.keys().flat_map(|dir| files_under(&dir.join("templates")));
        others
            .chain(self.in_use.iter().cloned())
            .for_each(|path| _ = syntaxes.entry(file_key(&path)).or_default());
        let var_store = self.var_store;
        let parse = |(path, syntax): (PathBuf, Syntax)| {
            let file = var_store.loader().source(&path).ok()?;
            Some((Parser(var_store).parse(file.text(), Form::File, &syntax, &file.whole()), path))
        };
        let rendered: Vec<_> = seen.branches.keys().map(|it| file_key(it)).collect();
        for (parsed, path) in syntaxes.into_par_iter().filter_map(parse).collect::<Vec<_>>() {
            match parsed {
                Ok(snippet) => _ = self.of_templates.insert(path, snippet),
                // One that was rendered has delimiters that we did not see.
                Err(error) => self
                    .faults
                    .extend((self.in_use.contains(&path) && !rendered.contains(&path)).then_some(error)),
            }
        }
    }

    /// Each with whether it is sure to be meant. For `{{ item }}.j2` that takes an item of the role that fits.
    fn templates_named(&self, name: &str, task: &WrittenTask) -> Vec<(PathBuf, bool)> {
        if !is_template(name) {
            return Vec::from_iter(
                find_file(&self.search_path(task), "templates", name).map(|it| (file_key(&it), true)),
            );
        }
        let home = task.within.role_dir().unwrap_or(&task.within.playbook_dir);
        let (pattern, dir) = (wildcard(name.trim_start_matches("templates/")), home.join("templates"));
        let (start, end) = pattern.as_str().split_once('*').unwrap_or_default();
        // In `{{ item.dir }}/{{ item.file }}.j2`, an item names each part by itself.
        let is_named = |part: &str| self.texts.has_word(&file_key(home), part);
        let fitting = |path: PathBuf| {
            let inner = path
                .strip_prefix(&dir)
                .ok()
                .filter(|it| pattern.matches_path(it) || pattern.matches_path(&path))?;
            let varying = inner.to_str()?.strip_prefix(start).and_then(|it| it.strip_suffix(end));
            let is_sure =
                varying.is_some_and(|it| is_jinja(inner) && (is_named(it) || it.split('/').all(is_named)));
            Some((file_key(&path), is_sure))
        };
        files_under(&dir).into_iter().filter_map(fitting).collect()
    }
}

fn is_jinja(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "j2")
}
