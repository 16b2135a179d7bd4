//! Renders template files, with the variables and search paths that they get besides the host's.

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::evaluate::Evaluator;
use super::layer::{Layer, Level};
use super::magic::{path_value, volatile};
use super::resolve::Definition;
use super::sharing::{Read, flatten};
use crate::data::node::Node;
use crate::diagnostic::source::SourceFile;
use crate::input::ansible_version::Behaviour;
use crate::input::files;
use crate::jinja::{Finish, Form, Resolver, Syntax, finish, refuse_omit_in};
use crate::value::{Map, Result, Text, Value};

/// No variable can have this name. Reading it records that a search began beside the task's template.
const TASK_TEMPLATE: &str = "#template";

/// The template file that is being rendered.
#[derive(Clone)]
pub struct Template {
    source: Arc<SourceFile>,
    /// As the task or lookup wrote it.
    name: Arc<str>,
    dest: Option<Arc<str>>,
    /// The task's own template, which a lookup's is inside of.
    of_task: Option<Arc<SourceFile>>,
    is_lookup: bool,
}

impl Template {
    pub fn resolve(&self, name: &str) -> Option<Definition> {
        if name == TASK_TEMPLATE {
            return self.of_task.as_ref().map(|source| Definition::Value(path_value(source.path())));
        }
        Some(Definition::Value(match name.strip_prefix("template_")? {
            "path" => self.name.clone().into(),
            "fullpath" => path_value(self.source.path()),
            "destpath" => self.dest.clone().into(),
            "host" | "uid" | "mtime" | "run_date" => volatile(name),
            _ => return None,
        }))
    }
}

impl Evaluator {
    /// For the `template` module. `name` is its `src`.
    pub fn render_module(
        &self,
        path: &Path,
        name: &str,
        syntax: &Syntax,
        dest: Option<&str>,
    ) -> Result<Text> {
        let source = self.loader().source(path)?;
        let of_task = Some(source.clone());
        let template = Template {
            source: source.clone(),
            name: name.into(),
            dest: dest.map(Arc::from),
            of_task,
            is_lookup: false,
        };
        let (value, _) = self.derive(|it| it.template = Some(template)).render_own(&source, syntax);
        let text = match finish(&value, Finish::Strict) {
            Ok(Value::None) => Ok("".into()),
            Ok(Value::Omit) => Err(crate::value::Error::new("the whole template is `omit`")),
            finished => finished.and_then(|value| value.to_text()),
        };
        let checked = |text: Text| match self.has(Behaviour::OmitIsText) {
            true => refuse_omit_in(text.expose()).map(|()| text),
            false => Ok(text),
        };
        text.and_then(checked).map_err(|error| error.at(&source.span(0, 0)))
    }

    pub fn render_lookup(&self, path: &Path, variables: &Map, syntax: &Syntax) -> Result<Value> {
        let source = self.loader().source(path)?;
        let start = source.span(0, 0);
        let given = variables
            .iter()
            .map(|(name, value)| Ok((name.expose_text()?, Node::computed(value.clone(), &start))));
        let given = Layer::new(Level::Magic, given.collect::<Result<_>>()?);
        let name = path.file_name().unwrap_or_default().to_string_lossy().into();
        let of_task = self.template.as_ref().and_then(|outer| outer.of_task.clone());
        let template = Template { source: source.clone(), name, dest: None, of_task, is_lookup: true };
        let inner =
            self.derive(|it| (it.template, it.stack) = (Some(template), self.stack.with(given.clone())));
        let (value, reads) = inner.render_own(&source, syntax);
        // What the lookup itself defines is no input of the template around it.
        let is_own = |name: &str| {
            let by_template =
                inner.template.as_ref().is_some_and(|it| name != TASK_TEMPLATE && it.resolve(name).is_some());
            by_template || given.vars.contains_key(name)
        };
        let outer = flatten(&reads).into_iter().filter(|(name, _)| !is_own(name));
        self.note_read(Read::Nested(outer.map(|(name, definition)| Read::Name(name, definition)).collect()));
        value.defined().cloned()
    }

    fn render_own(&self, source: &Arc<SourceFile>, syntax: &Syntax) -> (Value, Arc<[Read]>) {
        let options =
            foldhash::quality::FixedState::default().hash_one((syntax, self.is_in_lookup())) as usize;
        // The loader keeps every source, so its address is not used again.
        self.shared(
            [Arc::as_ptr(source).addr(), options, usize::MAX],
            || Definition::Absent,
            || self.engine().render(source.text(), Form::File, syntax, &source.whole(), self),
        )
    }

    pub(super) fn is_in_lookup(&self) -> bool {
        self.template.as_ref().is_some_and(|it| it.is_lookup)
    }

    /// Noted as a read, since the answer decides what other evaluations may share.
    pub(super) fn is_in_template(&self) -> bool {
        self.read(&"template_fullpath".into());
        self.template.is_some()
    }

    /// Only a template file has it by default.
    pub(super) fn ansible_managed(&self) -> Option<Definition> {
        let template = self.template.as_ref()?;
        let text = self.config().ansible_managed.as_deref().unwrap_or("Ansible managed");
        if text.replace("%%", "").contains('%') || text.contains("{host}") || text.contains("{uid}") {
            return Some(Definition::Value(volatile("the date, host or user in ansible_managed")));
        }
        let text = text
            .replace("%%", "%")
            .replace("{{", "{")
            .replace("}}", "}")
            .replace("{file}", "{{ template_path }}");
        Some((&Node::text(&text, template.source.span(0, 0))).into())
    }

    fn directories(&self, variable: &str) -> Vec<PathBuf> {
        let value = self.variable(&variable.into()).unwrap_or_default();
        let items = value.as_sequence().unwrap_or_else(|| Arc::new(vec![value]));
        items.iter().filter_map(Value::as_str).map(PathBuf::from).collect()
    }

    pub fn lookup_directories(&self) -> Vec<PathBuf> {
        let mut directories =
            [self.directories("ansible_search_path"), self.directories("playbook_dir")].concat();
        self.read(&TASK_TEMPLATE.into());
        directories.extend(
            self.template.as_ref().and_then(|it| Some(it.of_task.as_ref()?.path().parent()?.to_owned())),
        );
        directories.dedup();
        directories
    }

    pub fn include_directories(&self) -> Vec<PathBuf> {
        if let Some(chosen) = self.plugin_include_path() {
            return chosen;
        }
        self.read(&"template_fullpath".into());
        let Some(template) = &self.template else { return self.directories("playbook_dir") };
        let beside = template.source.path().parent().filter(|_| template.is_lookup).map(Path::to_owned);
        let searched = self
            .lookup_directories()
            .into_iter()
            .flat_map(|directory| [directory.join("templates"), directory]);
        beside.into_iter().chain(searched).map(|directory| files::relative(&directory)).collect()
    }
}
