//! What the template engine may ask of a host's variables.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::evaluate::Evaluator;
use super::layer::{Layer, Level};
use super::resolve::Definition;
use super::sharing::Read;
use super::views;
use crate::data::node::Node;
use crate::diagnostic::source::{SourceFile, Span};
use crate::input::ansible_cfg::Config;
use crate::input::ansible_version::Behaviour;
use crate::input::loader::Loader;
use crate::jinja::plugin::{PluginSource, PluginText};
use crate::jinja::{Engine, Form, Joining, Mark, Piece, Resolver, Syntax};
use crate::value::{Map, Result, Value};

impl Resolver for Evaluator {
    fn engine(&self) -> &Engine {
        &self.var_store.fixed.engine
    }

    fn loader(&self) -> &Loader {
        self.var_store.loader()
    }

    fn config(&self) -> &Config {
        &self.var_store.settings().config
    }

    fn variable(&self, name: &Arc<str>) -> Option<Value> {
        self.variable_as(name, self.has(Behaviour::EagerContainers))
    }

    fn plugins(&self) -> &dyn PluginSource {
        &*self.var_store.settings().plugins
    }

    fn render_for_plugin(&self, text: &PluginText) -> Result<Value> {
        self.render_plugin_text(text)
    }

    fn joining(&self, form: Form, syntax: &Syntax) -> Joining {
        self.choose_joining(form, syntax)
    }

    fn class_of_text(&self, text: &str) -> &'static str {
        self.text_class(text)
    }

    fn own_name(&self) -> Option<Arc<str>> {
        match self.resolve("inventory_hostname") {
            Definition::Value(Value::Str(name)) => Some(name.expose_shared()),
            _ => None,
        }
    }

    fn variables_read(&self) -> Vec<Value> {
        self.values_read()
    }

    fn variable_names(&self, prefix: &str) -> Vec<Arc<str>> {
        self.mark_volatile();
        self.names(prefix).into_iter().collect()
    }

    fn hosts_matching(&self, pattern: &str) -> Result<Vec<Arc<str>>> {
        if let Some((live, _)) = self.live() {
            return live.hosts(Some(pattern));
        }
        self.read(&"groups".into());
        let inventory = self.var_store.inventory();
        Ok(inventory.select(pattern)?.into_iter().map(|host| inventory.host_name(host).clone()).collect())
    }

    fn search_path(&self) -> Vec<PathBuf> {
        self.lookup_directories()
    }

    fn include_path(&self) -> Vec<PathBuf> {
        self.include_directories()
    }

    fn render_file(&self, path: &Path, variables: &Map, syntax: &Syntax) -> Result<Value> {
        self.render_lookup(path, variables, syntax)
    }

    fn evaluate(&self, expression: &str, variables: &Map) -> Result<Value> {
        let span = SourceFile::new("<expression>", expression).whole();
        let given = variables
            .iter()
            .map(|(name, value)| Ok((name.expose_text()?, Node::computed(value.clone(), &span))));
        let stack = self.stack.with(Layer::new(Level::Magic, given.collect::<Result<_>>()?));
        // What the inner evaluation reads is not in this one's record.
        self.mark_volatile();
        let inner = self.derive(|inner| inner.stack = stack);
        let value = self.engine().render(expression, Form::Expression, &Syntax::default(), &span, &*inner);
        Ok(views::settle(value.defined()?)?.unwrap_or(value))
    }

    fn environment_variable(&self, name: &str) -> Option<String> {
        self.var_store.settings().environment.get(name).cloned()
    }

    fn mark_volatile(&self) {
        self.note_own_host();
        self.note_read(Read::Name("#volatile".into(), Definition::Volatile));
    }

    fn recall(&self, piece: Piece, locals: &[Value]) -> Result<Value, Mark> {
        self.find_shared(piece, locals).map(|(value, _)| value)
    }

    fn remember(&self, piece: Piece, locals: &[Value], mark: Mark, value: &Value) {
        self.offer(piece, || Definition::Absent, locals, mark, value);
    }

    fn note_false_string(&self, text: &Arc<str>, span: Span) {
        if let Some(trace) = &self.var_store.fixed.trace {
            trace.false_string(span, text);
        }
    }
}
