//! One host in one task: what the rest of the program evaluates variables and templates through.

use std::path::Path;
use std::sync::Arc;

use super::before_2_19;
use super::connection::Connection;
use super::evaluate::Evaluator;
use super::footprint::Footprint;
use super::layer::{Layer, Level};
use super::resolve::Source;
use super::stack::Stack;
use super::var_store::VarStore;
use crate::data::node::{Node, Vars, is_template};
use crate::diagnostic::{Code, Diagnostic};
use crate::input::ansible_version::Behaviour;
use crate::inventory::HostId;
use crate::jinja::library::Args;
use crate::jinja::{self, Finish, Form, Resolver, Syntax, finish};
use crate::value::budget::Evaluation;
use crate::value::{Error, Result, Text, Value, draft};

/// Cheap to make. Drop it before changing the variable store, or the variable store is copied.
#[derive(Clone)]
pub struct Scope(pub(super) Arc<Evaluator>);

impl Scope {
    pub fn new(var_store: &Arc<VarStore>, host: HostId, stack: &Stack) -> Self {
        Self::build(var_store, Some(host), stack)
    }

    /// For what is decided before there is a host, such as a play's `hosts`.
    pub fn without_host(var_store: &Arc<VarStore>, stack: &Stack) -> Self {
        Self::build(var_store, None, stack)
    }

    /// With no play around it, as an inventory plugin sees the host.
    pub fn of_inventory(var_store: &Arc<VarStore>, host: HostId) -> Self {
        Self(super::views::evaluator_of(var_store, host, Default::default()))
    }

    fn build(var_store: &Arc<VarStore>, host: Option<HostId>, stack: &Stack) -> Self {
        let scope = Self(Evaluator::new(var_store, host, stack.clone(), |_| ()));
        if let Some(trace) = &var_store.fixed.trace {
            trace.scope(&scope);
        }
        scope
    }

    pub fn with(&self, layer: Arc<Layer>) -> Self {
        Self(self.0.derive(|derived| derived.stack = derived.stack.with(layer)))
    }

    /// With the variables of a loop's item.
    pub fn with_item(&self, item: &Vars) -> Self {
        Self(self.0.derive(|derived| derived.stack = derived.stack.with_item(item)))
    }

    pub fn connected(&self, connection: Connection) -> Self {
        Self(self.0.derive(|derived| derived.connection = Some(Arc::new(connection))))
    }

    /// The same, with all that is looked up through it noted in `footprint`.
    pub fn leaving(&self, footprint: &Arc<Footprint>) -> Self {
        Self(self.0.derive(|derived| derived.footprint = Some(footprint.clone())))
    }

    /// Without what tasks have set, as the names of `vars_files` see the host.
    pub fn before_tasks(&self) -> Self {
        Self(self.0.derive(|derived| derived.highest_host_level = Level::Facts))
    }

    pub fn var_store(&self) -> &Arc<VarStore> {
        &self.0.var_store
    }

    pub fn has(&self, behaviour: Behaviour) -> bool {
        self.0.has(behaviour)
    }

    pub fn host(&self) -> Option<HostId> {
        self.0.note_own_host();
        self.0.host
    }

    /// Plain data with every template evaluated and omitted entries dropped. It may itself be `omit`.
    pub fn expand(&self, node: &Arc<Node>) -> Result<Value> {
        finished(node, Finish::Strict, || self.0.value(node, None)).map(|value| self.without_omitted(value))
    }

    /// As [`Scope::expand`], but what is unknown stays inside as a marker.
    pub fn expand_leniently(&self, node: &Arc<Node>) -> Result<Value> {
        self.expand_items(node).map(|value| self.without_omitted(value))
    }

    /// The list of a `loop`. Where `omit` is text, its items keep it.
    pub fn expand_items(&self, node: &Arc<Node>) -> Result<Value> {
        finished(node, Finish::KeepUnknown, || self.0.value(node, None))
    }

    /// The variable that `set_fact` makes of `value`, which `source` gave.
    pub fn stored(&self, source: &Arc<Node>, value: Value) -> Arc<Node> {
        if self.has(Behaviour::FactsAreTemplatedAgain) {
            self.0.with_templates_again(source, value)
        } else {
            Node::computed(value, &source.span)
        }
    }

    fn without_omitted(&self, value: Value) -> Value {
        if self.0.has(Behaviour::OmitIsText) { before_2_19::without_omitted(value) } else { value }
    }

    /// As [`Scope::expand`] for a reviewer: it never fails, and each fault stays inside as a marker.
    pub fn draft(&self, node: &Arc<Node>) -> Value {
        Evaluation::begin().map_or_else(Value::from, |_evaluation| {
            draft::settled(&self.0.with_both_definitions(self.0.value(node, None)))
        })
    }

    /// `None` only if nothing defines it.
    pub fn variable(&self, name: &str) -> Result<Option<Value>> {
        let _evaluation = Evaluation::begin()?;
        self.0.variable(&name.into()).map(|value| finish(&value, Finish::Strict)).transpose()
    }

    /// The definition that wins.
    pub fn definition(&self, name: &str) -> Option<Arc<Node>> {
        self.0.winner(name)
    }

    /// Every definition, the winning one first.
    pub fn definitions(&self, name: &str) -> Vec<Source> {
        self.0.sources(name)
    }

    /// An expression that is written without braces.
    pub fn evaluate(&self, expression: &Arc<Node>) -> Result<Value> {
        match expression.as_str() {
            Some(_) => finished(expression, Finish::Strict, || self.0.text(expression, Form::Expression)),
            None => self.expand(expression),
        }
    }

    /// The items of `with_<name>`. `subdirectory` is where the task's module looks for files.
    pub fn lookup(&self, name: &str, terms: &Arc<Node>, subdirectory: &str) -> Result<Vec<Value>> {
        let _evaluation = Evaluation::begin()?;
        let value = self.0.value(terms, None);
        let listed = match value.defined()?.as_sequence() {
            Some(terms) => terms,
            None if value.as_dict().is_some()
                && name.ends_with("items")
                && self.has(Behaviour::WithLoopsOverKeys) =>
            {
                value.iterate()?
            }
            None => Arc::new(vec![value.clone()]),
        };
        let mut args = Args::new(listed.iter().filter(|term| !matches!(term, Value::Omit)).cloned());
        args.keywords.push(("_subdir".into(), subdirectory.into()));
        let items = jinja::lookup_terms(&*self.0, name, args);
        jinja::plugin::place_warnings(self.0.loader(), || terms.span.clone());
        let items = items.map_err(|error| {
            if error.is_unknown() { draft::attach(error, &value) } else { error }.at(&terms.span)
        })?;
        Ok(finished(terms, Finish::KeepUnknown, || items.into())?.iterate()?.to_vec())
    }

    /// The text of a template file that no task names.
    pub fn render_file(&self, path: &Path, syntax: &Syntax) -> Result<Text> {
        self.0.render_module(path, &path.to_string_lossy(), syntax, None)
    }

    /// The text that the `template` module writes to `dest`. `path` is where its `src` was found.
    pub fn render_template(&self, path: &Path, syntax: &Syntax, src: &str, dest: &str) -> Result<Text> {
        self.0.render_module(path, src, syntax, Some(dest))
    }

    /// One entry of a `when`.
    pub fn condition(&self, node: &Arc<Node>) -> Result<bool> {
        let settings = self.0.var_store.settings();
        let is_lenient = self.0.has(Behaviour::TruthyConditions) || settings.config.allow_broken_conditionals;
        let broken = |message: String| {
            let help = "write a test or add `| bool`; older Ansible accepted this, and so does --legacy";
            Err(Diagnostic::error(Code::BrokenConditional, message).at(&node.span).help(help).into())
        };
        let value = match (node.constant(), node.as_str().map(str::trim)) {
            (Some(Value::Bool(flag)), _) => return Ok(*flag),
            (Some(Value::None), _) | (_, Some("")) if is_lenient => return Ok(true),
            (Some(Value::None), _) | (_, Some("")) => return broken("a condition is empty".into()),
            (_, Some(_)) if node.span.text().starts_with("!unsafe") => return Err(untrusted().at(&node.span)),
            (_, Some(text)) => finished(node, Finish::Strict, || self.condition_value(node, text))?,
            _ => self.expand(node)?,
        };
        match &value {
            Value::Bool(flag) => Ok(*flag),
            Value::Str(text) if is_lenient && jinja::looks_false(text.expose()) => {
                let text = &text.shown();
                self.0.note_false_string(text, node.span.clone());
                let message = format!("this condition is the string '{text}', which counts as true");
                self.0.loader().warn(
                    Diagnostic::warning(Code::StringCondition, message).at(&node.span).help("add `| bool`"),
                );
                Ok(true)
            }
            _ if is_lenient => value.truthy(),
            _ => broken(format!(
                "a condition must give a boolean, not a value of type '{}'",
                value.type_name()
            )),
        }
    }

    /// A condition wrapped in braces is a template whose text, if it gives text, is the real condition.
    fn condition_value(&self, node: &Arc<Node>, text: &str) -> Value {
        let is_legacy = self.0.has(Behaviour::TemplatedConditions);
        let is_text_first = self.0.has(Behaviour::TextResults) && is_template(text);
        let is_wrapped =
            text.starts_with('{') && text.ends_with('}') && is_template(text.get(..2).unwrap_or_default());
        let as_written = (!is_wrapped && !is_text_first).then(|| self.0.text(node, Form::Condition));
        match as_written {
            Some(Value::Marker(error))
                if is_legacy && is_template(text) && error.diagnostic().code == Code::TemplateSyntax => {}
            Some(value) => return value,
            None => {}
        }
        let render =
            |text: &str, form| self.0.engine().render(text, form, &Syntax::default(), &node.span, &*self.0);
        match render(text, Form::Inline) {
            Value::Str(built) if is_text_first && built.is_empty() => false.into(),
            Value::Str(built)
                if !is_legacy && !self.0.has_read_text(built.expose()) && text.matches("{{").count() == 1 =>
            {
                untrusted().into()
            }
            Value::Str(built)
                if is_legacy || text.matches("{{").count() + text.matches("{%").count() == 1 =>
            {
                render(built.expose().trim(), Form::Condition)
            }
            Value::Str(_) => Error::new("a condition cannot be put together from templates")
                .help("leave out the braces; older Ansible accepted this, and so does --legacy")
                .into(),
            value => value,
        }
    }
}

fn untrusted() -> Error {
    Error::new("this condition is text that Ansible does not trust, so it is not evaluated")
        .help("write the expression itself, without `!unsafe` and without building it in `{{ }}`")
}

fn finished(node: &Node, mode: Finish, compute: impl FnOnce() -> Value) -> Result<Value> {
    Evaluation::begin().and_then(|_evaluation| finish(&compute(), mode)).map_err(|error| error.at(&node.span))
}
