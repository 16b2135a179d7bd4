//! What a task gets from all that encloses it: play, roles, includes and blocks.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::role_use::RoleUse;
use crate::data::merge::HashBehaviour;
use crate::data::node::Vars;
use crate::diagnostic::source::Span;
use crate::input::files;
use crate::limits;
use crate::playbook::Keywords;
use crate::run::convert::magic;
use crate::value::{Error, Result, Value};
use crate::vars::{Layer, Level, Stack};

/// The `rescue` that would catch a task's failure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rescue {
    #[default]
    None,
    /// A `rescue` runs, but it ends in `fail`.
    FailsAgain,
    Recovers,
}

/// An include or import that the task is inside of.
#[derive(Clone)]
pub struct Inclusion {
    /// The file or role.
    pub path: PathBuf,
    /// The directory as the including task spelled it, where nested includes look too.
    pub written_dir: PathBuf,
}

/// Tasks with the same surroundings share one.
#[derive(Clone, Default)]
pub struct Frame {
    pub keywords: Keywords,
    /// Outermost first; the task's own role is the last.
    pub roles: Vec<Arc<RoleUse>>,
    pub inclusions: Vec<Inclusion>,
    pub search_path: Vec<PathBuf>,
    pub rescue: Rescue,
    pub handlers: bool,
    /// Ansible runs an include apart for hosts whose items differ, so under an unknown item any host may be the first.
    pub hosts_may_run_apart: bool,
    /// The variables of the loops around it whose items are not known.
    pub unknown_items: Vec<Arc<str>>,
    behaviour: HashBehaviour,
    role_layers: Vec<Arc<Layer>>,
    layers: Vec<Arc<Layer>>,
    location: Option<Arc<Layer>>,
}

impl Frame {
    pub fn new(keywords: Keywords, behaviour: HashBehaviour) -> Self {
        Self { keywords, behaviour, ..Self::default() }
    }

    pub fn role(&self) -> Option<&Arc<RoleUse>> {
        self.roles.last()
    }

    /// Inside a block, an import or an include's `apply`.
    pub fn inside(&self, keywords: &Keywords) -> Self {
        let mut frame = Self { keywords: self.keywords.pass_to(keywords), ..self.clone() };
        frame.add_variables(Level::BlockVars, &keywords.vars);
        frame
    }

    /// The `vars` of a block, a task or an include.
    pub fn add_variables(&mut self, level: Level, vars: &Vars) {
        let is_parameter = |level| level == Level::IncludeParams;
        let mut vars = vars.clone();
        // Ansible drops these two, which older releases took for keywords.
        vars.retain(|name, _| is_parameter(level) || !matches!(&**name, "tags" | "when"));
        if vars.is_empty() {
            return;
        }
        // Such variables replace those of the same kind further out, even where others merge.
        if self.behaviour == HashBehaviour::Merge {
            for outer in self.layers.iter_mut().filter(|it| is_parameter(it.level) == is_parameter(level)) {
                Arc::make_mut(outer).vars.retain(|name, _| !vars.contains_key(name));
            }
        }
        self.layers.push(Layer::new(level, vars));
    }

    /// Tells a role that another role includes who did, and passes that one's parameters on.
    pub fn add_parent_role(&mut self, span: &Span) {
        let Some(parent) = self.role().cloned() else { return };
        self.add_variables(Level::IncludeParams, &parent.parameters);
        let includers = || {
            let included = self.roles.iter().zip(self.roles.iter().skip(1)).filter(|(_, next)| next.included);
            std::iter::once(&parent).chain(included.map(|(role, _)| role).rev())
        };
        let names = Value::list(includers().map(|role| role.qualified_name()));
        let paths = Value::list(includers().map(|role| path_value(&role.role.real_dir)));
        self.layers
            .push(magic([("ansible_parent_role_names", names), ("ansible_parent_role_paths", paths)], span));
    }

    pub fn enter(&mut self, path: &Path, written_dir: &Path, span: &Span) -> Result<()> {
        if self.inclusions.len() >= limits::INCLUDE_DEPTH {
            let limit = format_args!("{} levels", limits::INCLUDE_DEPTH);
            return Err(Error::limit("the nesting of includes, imports and roles", limit).at(span));
        }
        self.inclusions.push(Inclusion { path: path.into(), written_dir: written_dir.into() });
        Ok(())
    }

    pub fn in_role(&self, role: &Arc<RoleUse>) -> Self {
        let behaviour = self.behaviour;
        let mut frame = Self { keywords: self.keywords.pass_to(&role.keywords), ..self.clone() };
        frame.keywords.collections = role.collections();
        frame.roles.push(role.clone());
        let (mut defaults, mut vars, mut parameters) = (Vars::default(), Vars::default(), Vars::default());
        role.dependencies.iter().for_each(|it| behaviour.combine(&mut defaults, &it.defaults));
        for each in &frame.roles {
            behaviour.combine(&mut defaults, &each.role.defaults);
            behaviour.combine(&mut vars, &each.keywords.vars);
            behaviour.combine(&mut vars, &each.role.vars);
            behaviour.combine(&mut parameters, &each.parameters);
        }
        behaviour.combine(&mut vars, &role.exports);
        if role.entry_vars_win {
            behaviour.combine(&mut vars, &role.keywords.vars);
        }
        let layers =
            [(Level::RoleDefaults, defaults), (Level::RoleVars, vars), (Level::RoleParams, parameters)];
        frame.role_layers = layers
            .into_iter()
            .filter(|(_, vars)| !vars.is_empty())
            .map(|(level, vars)| Layer::new(level, vars))
            .collect();
        frame
    }

    /// For the tasks written in `file`.
    pub fn in_file(mut self, file: &Path, playbook_dir: &Path, span: &Span) -> Self {
        self.search_path = self.roles.iter().rev().map(|it| it.role.dir.clone()).collect();
        for dir in [file.parent().unwrap_or(file), playbook_dir] {
            if !self.search_path.iter().any(|each| each == dir) {
                self.search_path.push(dir.into());
            }
        }
        let absolute = Value::list(self.search_path.iter().map(|dir| path_value(&files::absolute(dir))));
        let of_role = self.role().into_iter().flat_map(|role| {
            [
                ("role_name", role.name.clone().into()),
                ("role_path", path_value(&role.role.real_dir)),
                ("ansible_role_name", role.qualified_name().into()),
                ("ansible_collection_name", role.collection.clone().into()),
            ]
        });
        self.location = Some(magic(of_role.chain([("ansible_search_path", absolute)]), span));
        self
    }

    pub fn stack(&self, play: &Stack) -> Stack {
        let layers = self.role_layers.iter().chain(&self.layers).chain(&self.location);
        layers.fold(play.clone(), |stack, layer| stack.with(layer.clone()))
    }
}

fn path_value(path: &Path) -> Value {
    path.to_string_lossy().as_ref().into()
}
