//! What plugins need of a host's variables: text templated with them, and a scope to run an action in.

use std::path::PathBuf;
use std::sync::Arc;

use super::evaluate::Evaluator;
use super::layer::{Layer, Level};
use super::resolve::Definition;
use super::scope::Scope;
use super::stack::Stack;
use crate::data::node::Node;
use crate::diagnostic::source::Span;
use crate::jinja::plugin::{PluginText, with_caller};
use crate::jinja::{Finish, Resolver, finish};
use crate::plugins::Handover;
use crate::value::budget::Evaluation;
use crate::value::{Map, Result, Value};

/// No variable can have this name. It holds the directories that a plugin chose for `{% include %}`.
const INCLUDE_PATH: &str = "#include-path";

impl Evaluator {
    pub(super) fn render_plugin_text(&self, request: &PluginText) -> Result<Value> {
        let PluginText { text, origin, form, syntax, include_path, .. } = request;
        let mut variables = request.variables.clone();
        if !include_path.is_empty() {
            variables.insert(
                INCLUDE_PATH.into(),
                Value::list(include_path.iter().map(|it| it.display().to_string())),
            );
        }
        let given = layer_of(&variables, origin)?;
        let inner = match request.sees_host {
            true if given.vars.is_empty() => self.arc(),
            true => self.derive(|it| it.stack = self.stack.with(given)),
            false => {
                Evaluator::new(&self.var_store, None, Stack::default().with(given), |it| it.in_task = false)
            }
        };
        let _evaluation = Evaluation::begin()?;
        finish(&self.engine().render(text, *form, syntax, origin, &*inner), Finish::KeepUnknown)
            .map_err(|it| it.at(origin))
    }

    pub(super) fn plugin_include_path(&self) -> Option<Vec<PathBuf>> {
        let Definition::Value(directories) = self.read(&INCLUDE_PATH.into()) else { return None };
        Some(directories.as_sequence()?.iter().filter_map(Value::as_str).map(PathBuf::from).collect())
    }
}

impl Scope {
    /// The result of an action plugin, or `None` if it came to need a live host.
    pub fn run_action(
        &self,
        name: &str,
        args: &Map,
        check_mode: bool,
        file_modules: &mut dyn FnMut(Handover) -> Result<Option<Value>>,
    ) -> Result<Option<Value>> {
        let plugins = &self.var_store().settings().plugins;
        with_caller(&*self.0, |caller| plugins.run_action(name, args, check_mode, caller, file_modules))
    }

    /// The arguments for `copy` that an action plugin would give, with a draft's text as their `content`.
    pub fn draft_action(&self, name: &str, args: &Map) -> Map {
        with_caller(&*self.0, |caller| self.var_store().settings().plugins.draft_action(name, args, caller))
    }

    /// With the variables that a plugin set, over all others.
    pub fn with_plugin_variables(&self, variables: &Map, span: &Span) -> Result<Self> {
        Ok(self.with(layer_of(variables, span)?))
    }
}

fn layer_of(variables: &Map, span: &Span) -> Result<Arc<Layer>> {
    let given =
        variables.iter().map(|(name, value)| Ok((name.expose_text()?, Node::computed(value.clone(), span))));
    Ok(Layer::new(Level::Magic, given.collect::<Result<_>>()?))
}
