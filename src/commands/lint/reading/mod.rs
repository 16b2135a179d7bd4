//! A project as it is written: every task, template and variable of the roles that its playbooks name, parsed but
//! not run. `lint` looks for faults in it, and the exploration takes its settings from it.

mod gates;
pub mod mentions;
mod parser;
pub mod snippet;
mod templates;
pub mod test;
pub mod variables;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use gates::Names;
use rayon::prelude::*;

use crate::data::node::Node;
use crate::diagnostic::source::Span;
use crate::input::files;
use crate::jinja::observer::{Observations, Place, place};
use crate::modules::{ModuleKind, RAW, module_named};
use crate::playbook::Task;
use crate::project::Options;
use crate::run::written::{Unit, Written, WrittenTask, unit_of};
use crate::value::{Error, Map, Result};
use crate::vars::VarStore;
use gates::Graph;
use mentions::Texts;
use parser::Parser;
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
    /// The templates that some task or variable names, as opposed to those that only lie in a role.
    pub in_use: BTreeSet<PathBuf>,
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
            in_use: BTreeSet::new(),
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

/// The search for a file starts in its role, so `{{ role_path }}/` before a name adds nothing.
pub fn within_role(name: &str) -> &str {
    name.strip_prefix("{{ role_path }}/").unwrap_or(name)
}
