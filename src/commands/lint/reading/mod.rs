//! A project as it is written: every task, template and variable of the roles that its playbooks name, parsed but
//! not run. `lint` looks for faults in it, and the exploration takes its settings from it.

mod gates;
pub mod mentions;
pub mod snippet;
pub mod test;
pub mod variables;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use gates::Names;
use rayon::prelude::*;

use crate::data::node::{Kind, Node};
use crate::diagnostic::source::Span;
use crate::input::files;
use crate::jinja::Syntax;
use crate::jinja::library::lookups::find_file;
use crate::jinja::observer::{Observations, Place, file_key, place};
use crate::jinja::tree::Form;
use crate::modules::{ModuleKind, RAW, module_named};
use crate::playbook::{Keywords, Task};
use crate::project::Options;
use crate::run::written::{Unit, Written, WrittenTask, files_under, unit_of, wildcard};
use crate::value::{Error, Map, Result};
use crate::vars::VarStore;
use gates::Graph;
use mentions::Texts;
use snippet::Snippet;
use variables::Variables;

pub struct Source<'a> {
    pub var_store: &'a VarStore,
    pub written: Written<'a>,
    pub variables: Variables,
    pub graph: Graph,
    pub texts: Texts,
    /// For each of `written.tasks`, and for each of `written.keywords`.
    pub of_tasks: Vec<Vec<Snippet>>,
    pub of_keywords: Vec<Vec<Snippet>>,
    pub of_variables: BTreeMap<Arc<str>, Vec<Snippet>>,
    pub of_templates: BTreeMap<PathBuf, Snippet>,
    /// What does not parse.
    pub faults: Vec<Error>,
    positions: HashMap<Place, usize>,
}

impl<'a> Source<'a> {
    /// `var_store` and `seen` are those of a run with `trace`. Call it on the project's threads.
    pub fn read(
        var_store: &'a VarStore,
        playbooks: &[PathBuf],
        seen: &Observations,
        options: &Options,
    ) -> Self {
        let written = Written::of(var_store, playbooks, seen);
        let variables = Variables::of(&written, var_store);
        let mut faults = Vec::new();
        let mut sound = |parsed: Vec<Result<Snippet>>| -> Vec<_> {
            parsed.into_iter().filter_map(|it| it.map_err(|error| faults.push(error)).ok()).collect()
        };
        let parser = Parser(var_store);
        let of_tasks: Vec<_> = written.tasks.par_iter().map(|it| parser.task(&it.task)).collect();
        let of_definitions =
            |all: &[variables::Definition]| all.iter().flat_map(|it| parser.templates(&it.node)).collect();
        let of_variables: Vec<_> =
            variables.by_name.par_iter().map(|(name, all)| (name.clone(), of_definitions(all))).collect();
        let mut source = Self {
            of_tasks: of_tasks.into_iter().map(&mut sound).collect(),
            of_keywords: written.keywords.iter().map(|(_, it)| sound(parser.keywords(it))).collect(),
            of_variables: of_variables.into_iter().map(|(name, parsed)| (name, sound(parsed))).collect(),
            positions: written.tasks.iter().enumerate().map(|(at, it)| (place(&it.task.span), at)).collect(),
            texts: Texts::under(roots(&written, playbooks, options)),
            of_templates: BTreeMap::new(),
            graph: Graph::default(),
            var_store,
            written,
            variables,
            faults,
        };
        source.add_links();
        source.add_templates(seen);
        source
    }

    fn add_links(&mut self) {
        let mut graph = Graph::default();
        for link in &self.written.links {
            let mut names = self.names_in_conditions(&link.when);
            let own = link
                .task
                .as_ref()
                .and_then(|it| self.task_at(&it.span))
                .map_or(&[][..], |(_, snippets)| snippets);
            names.extend(names_in(own));
            graph.add(&link.from, &link.to, names);
        }
        self.graph = graph;
    }

    /// Those that a task may name, with its own delimiters, and then all the others of each role.
    fn add_templates(&mut self, seen: &Observations) {
        let mut named = BTreeMap::<PathBuf, (Syntax, bool)>::new();
        let mut links = Vec::new();
        for (each, snippets) in self.written.tasks.iter().zip(&self.of_tasks) {
            let (mut syntax, args) = (Syntax::default(), arguments(&each.task));
            let own = module_named(each.task.action.name())
                .local_files(&args)
                .into_iter()
                .filter(|it| it.subdir == "templates");
            let looked_up =
                snippets.iter().flat_map(|it| &it.files).filter(|(subdir, ..)| *subdir == "templates");
            let names: Vec<_> =
                own.map(|it| it.name).chain(looked_up.map(|(_, name, _)| name.to_string())).collect();
            if names.is_empty() {
                continue;
            }
            args.iter().for_each(|(key, value)| _ = syntax.set(key.as_str().unwrap_or_default(), value));
            let gates: Names =
                self.names_in_conditions(&each.within.when).into_iter().chain(names_in(snippets)).collect();
            for name in names {
                let is_constant = !crate::data::node::is_template(&name);
                let (pattern, dir) = (
                    wildcard(&name),
                    each.within.role_dir().unwrap_or(&each.within.playbook_dir).join("templates"),
                );
                let fits = |path: &PathBuf| {
                    pattern.matches_path(path)
                        || path.strip_prefix(&dir).is_ok_and(|it| pattern.matches_path(it))
                };
                let paths = match is_constant {
                    true => Vec::from_iter(find_file(&self.search_path(each), "templates", &name)),
                    false => files_under(&dir).into_iter().filter(fits).collect(),
                };
                for path in paths.iter().map(|it| file_key(it)) {
                    links.push((each.within.unit.clone(), unit_of(&path), gates.clone()));
                    let is_sure = is_constant
                        || path.extension().is_some_and(|it| it == "j2") && syntax == Syntax::default();
                    let known = named.entry(path).or_insert((syntax.clone(), is_sure));
                    if is_constant {
                        *known = (syntax.clone(), true);
                    }
                }
            }
        }
        links.into_iter().for_each(|(from, to, names)| self.graph.add(&from, &to, names));
        let others = self
            .written
            .roles
            .keys()
            .flat_map(|dir| files_under(&dir.join("templates")))
            .chain(seen.branches.keys().cloned());
        others.for_each(|path| _ = named.entry(file_key(&path)).or_default());
        let parser = Parser(self.var_store);
        let parse = |(path, (syntax, is_named)): (PathBuf, (Syntax, bool))| {
            let file = self.var_store.loader().source(&path).ok()?;
            Some((parser.parse(file.text(), Form::File, &syntax, &file.whole()), path, is_named))
        };
        for (parsed, path, is_named) in named.into_par_iter().filter_map(parse).collect::<Vec<_>>() {
            match parsed {
                Ok(snippet) => _ = self.of_templates.insert(path, snippet),
                Err(error) => self.faults.extend(is_named.then_some(error)),
            }
        }
    }

    pub fn task_at(&self, span: &Span) -> Option<(&WrittenTask, &[Snippet])> {
        self.positions.get(&place(span)).map(|&at| (&self.written.tasks[at], &self.of_tasks[at][..]))
    }

    pub fn snippets(&self) -> impl Iterator<Item = &Snippet> {
        self.of_tasks
            .iter()
            .chain(&self.of_keywords)
            .chain(self.of_variables.values())
            .flatten()
            .chain(self.of_templates.values())
    }

    /// All of them must hold.
    pub fn test_of(&self, conditions: &[Arc<Node>]) -> test::Test {
        let parsed = conditions.iter().filter_map(|it| Parser(self.var_store).condition(it)?.ok());
        test::Test::All(parsed.map(|it| it.whole).collect())
    }

    pub fn templates_in(&self, node: &Arc<Node>) -> Vec<Snippet> {
        Parser(self.var_store).templates(node).into_iter().flatten().collect()
    }

    pub fn conditions_in(&self, conditions: &[Arc<Node>]) -> Vec<Snippet> {
        conditions.iter().filter_map(|it| Parser(self.var_store).condition(it)?.ok()).collect()
    }

    pub fn names_in_conditions(&self, conditions: &[Arc<Node>]) -> Names {
        names_in(&self.conditions_in(conditions)).collect()
    }

    pub fn role_of(&self, path: &Path) -> Option<&Path> {
        path.ancestors().find_map(|dir| self.written.roles.get_key_value(dir)).map(|(dir, _)| &**dir)
    }

    /// Where a task may find its files: its own role, and any role or playbook that leads to it.
    pub fn search_path(&self, WrittenTask { within, .. }: &WrittenTask) -> Vec<PathBuf> {
        let role: Option<Unit> = within.role_dir().map(unit_of);
        let units = [&within.unit].into_iter().chain(&role).flat_map(|it| self.graph.before(it));
        let others = units.flat_map(|(path, _)| [self.role_of(path), path.parent()]).flatten();
        let own = within.role_dir().into_iter().chain(within.unit.0.parent()).chain([&*within.playbook_dir]);
        own.chain(others).map(PathBuf::from).collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }
}

pub fn names_in(snippets: &[Snippet]) -> impl Iterator<Item = Arc<str>> {
    snippets.iter().flat_map(|it| &it.reads).map(|it| it.name.clone())
}

/// Under their usual names, with templates as text.
pub fn arguments(task: &Task) -> Map {
    let named = task.action.entries().iter().map(|it| (it.key.clone(), it.value.unexpanded()));
    module_named(task.action.name())
        .normalised(named.chain(task.action.raw.iter().map(|it| (RAW.into(), it.unexpanded()))).collect())
}

/// The conditions of an `assert`.
pub fn asserted(task: &Task) -> Vec<Arc<Node>> {
    let that =
        task.action.named.get("that").filter(|_| module_named(task.action.name()).kind == ModuleKind::Assert);
    that.map(|it| it.as_list().unwrap_or(std::slice::from_ref(it)).to_vec()).unwrap_or_default()
}

/// The directories whose files may speak of the project's variables.
fn roots(written: &Written, playbooks: &[PathBuf], options: &Options) -> BTreeSet<PathBuf> {
    let own = playbooks
        .iter()
        .chain(&options.inventories)
        .filter(|it| !it.starts_with(files::BUILTIN) && files::exists(it));
    let dirs: Vec<_> =
        own.map(|it| files::absolute(it)).filter_map(|it| Some(it.parent()?.to_owned())).collect();
    let here =
        Some(files::absolute(Path::new("."))).filter(|here| dirs.iter().any(|dir| dir.starts_with(here)));
    dirs.iter().cloned().chain(here).chain(written.roles.keys().map(|dir| files::absolute(dir))).collect()
}

#[derive(Clone, Copy)]
struct Parser<'a>(&'a VarStore);

impl Parser<'_> {
    fn parse(self, text: &str, form: Form, syntax: &Syntax, origin: &Span) -> Result<Snippet> {
        Ok(Snippet::of(&*self.0.engine().parse(text, form, syntax, origin)?, origin))
    }

    fn condition(self, node: &Node) -> Option<Result<Snippet>> {
        let form = if node.constant().is_some() { Form::Condition } else { Form::Inline };
        Some(self.parse(
            node.as_str().filter(|it| !it.trim().is_empty())?,
            form,
            &Syntax::default(),
            &node.span,
        ))
    }

    fn templates(self, node: &Node) -> Vec<Result<Snippet>> {
        match &node.kind {
            _ if node.constant().is_some() => Vec::new(),
            Kind::Template(_) => vec![self.parse(
                node.as_str().unwrap_or_default(),
                Form::Inline,
                &Syntax::default(),
                &node.span,
            )],
            Kind::List(items) => items.iter().flat_map(|it| self.templates(it)).collect(),
            Kind::Map(entries) => entries.iter().flat_map(|it| self.templates(&it.value)).collect(),
            _ => Vec::new(),
        }
    }

    /// Without `vars`, which are definitions, and `name`, in which Ansible lets a fault pass.
    fn keywords(self, keywords: &Keywords) -> Vec<Result<Snippet>> {
        let Keywords {
            when,
            notify,
            delegate_to,
            run_once,
            ignore_errors,
            no_log,
            environment,
            connection,
            ..
        } = keywords;
        let single = [notify, delegate_to, run_once, ignore_errors, no_log].into_iter().flatten();
        let values = single.chain(environment).chain(connection.iter().map(|it| &it.value));
        when.iter()
            .filter_map(|it| self.condition(it))
            .chain(values.flat_map(|it| self.templates(it)))
            .collect()
    }

    fn task(self, task: &Task) -> Vec<Result<Snippet>> {
        let (action, asserted) = (&task.action, asserted(task));
        let conditions =
            [&task.changed_when, &task.failed_when, &task.until, &asserted].into_iter().flatten();
        let named = action
            .entries()
            .iter()
            .filter(|it| asserted.is_empty() || it.key.as_str() != Some("that"))
            .map(|it| &it.value);
        let others =
            [&action.raw, &action.computed, &task.retries].into_iter().flatten().chain([&action.module]);
        let values = named.chain(others).chain(task.loop_spec.iter().map(|it| &it.items));
        let own =
            conditions.filter_map(|it| self.condition(it)).chain(values.flat_map(|it| self.templates(it)));
        self.keywords(&task.keywords).into_iter().chain(own).collect()
    }
}
