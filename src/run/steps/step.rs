//! One step of a host's run.

use std::sync::Arc;

use super::keyword::{Key, Keyword, digest, value_digest};
use crate::hostfs::tree::TaskOrigin;
use crate::modules::{ModuleKind, RAW, module_named};
use crate::value::{Condition, Map, Value};

/// These stand in place of a module's name.
pub const CONNECTION: &str = "reached_by";
pub const PLAY: &str = "play";
pub const BEGIN: &str = "begin";
pub const END: &str = "end";
/// Any module that gives a file all its content, which is compared with the files.
pub const WRITE: &str = "write";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepKind {
    /// How the host is reached.
    Connection,
    Play,
    /// Where a part of a block with `rescue` or `always` begins, or the block ends.
    Section,
    /// A module that we do not run.
    Task,
    /// It decides on the controller whether the host goes on.
    Guard,
    /// It reads a file.
    Read,
    /// It changes a file.
    File,
}

impl StepKind {
    pub fn of(module: &str) -> Self {
        let entry = module_named(module);
        match (module, entry.kind) {
            (CONNECTION, _) => Self::Connection,
            (PLAY, _) => Self::Play,
            (BEGIN | END, _) => Self::Section,
            (WRITE, _) => Self::File,
            (_, ModuleKind::File) if entry.is_read_only => Self::Read,
            (_, ModuleKind::File) => Self::File,
            (_, ModuleKind::Remote | ModuleKind::Templated) => Self::Task,
            _ => Self::Guard,
        }
    }

    /// Whether it stands for a task of the playbook.
    pub fn is_task(self) -> bool {
        !matches!(self, Self::Connection | Self::Play | Self::Section)
    }
}

#[derive(Clone)]
pub struct RunStep {
    pub kind: StepKind,
    /// For the reader. It is not compared.
    pub name: Option<Arc<str>>,
    pub module: Arc<str>,
    /// Plain data. What only a host knows is text with holes.
    pub arguments: Value,
    pub keywords: Vec<Keyword>,
    /// Of all that is compared.
    pub digest: u64,
    /// Equal for the items of a task, and for what it is on different hosts.
    pub task_digest: u64,
    /// Only a fresh run has the rest.
    pub origin: Option<Arc<TaskOrigin>>,
    /// The part of its condition that no input settles.
    pub undecided: Option<Condition>,
    /// It asserts something that no input settles.
    pub is_open_assertion: bool,
}

impl RunStep {
    /// Keywords that cannot matter to such a step are dropped.
    pub fn new(name: Option<Arc<str>>, module: Arc<str>, arguments: Value, keywords: Vec<Keyword>) -> Self {
        Self::bare(name, module, arguments).with_keywords(keywords)
    }

    /// It has no digest until it gets its keywords.
    pub fn bare(name: Option<Arc<str>>, module: Arc<str>, arguments: Value) -> Self {
        Self {
            kind: StepKind::of(&module),
            task_digest: digest((&name, &module)),
            name,
            module,
            arguments,
            keywords: Vec::new(),
            digest: 0,
            origin: None,
            undecided: None,
            is_open_assertion: false,
        }
    }

    /// In a fixed order, with a command line or a path that stands alone as it would be written.
    pub fn arguments_of(module: &str, mut args: Map) -> Value {
        // `name` and `path` come first, since they say what the task is about.
        fn rank(name: &Value) -> Option<&str> {
            name.as_str().filter(|it| !matches!(*it, "name" | "path"))
        }
        args.sort_by(|one, _, other, _| rank(one).cmp(&rank(other)));
        match args.shift_remove(RAW) {
            Some(line) if args.is_empty() => line,
            Some(line) => [("cmd".into(), line)].into_iter().chain(args).collect::<Map>().into(),
            None if module == WRITE && args.len() == 1 && args.contains_key("path") => args["path"].clone(),
            None => args.into(),
        }
    }

    /// The same task, saying something else.
    pub fn with(&self, arguments: Value, keywords: Vec<Keyword>) -> Self {
        Self { arguments, ..self.clone() }.with_keywords(keywords)
    }

    pub fn with_keywords(self, mut keywords: Vec<Keyword>) -> Self {
        keywords.retain(|it| self.takes(&it.key));
        // The run's file joins the values of a key, and would give back no other form.
        while let Some(at) = keywords.iter().position(Keyword::is_several) {
            let parts = Keyword::split(keywords[at].key.clone(), &keywords[at].value);
            keywords.splice(at..=at, parts);
        }
        keywords.sort_by_cached_key(Keyword::rank);
        keywords.dedup_by_key(|it| it.digest);
        let of_keywords = keywords.iter().map(|it| it.digest).fold(0, u64::wrapping_add);
        Self { digest: digest((&self.module, value_digest(&self.arguments), of_keywords)), keywords, ..self }
    }

    /// Whether the keyword can change what the step does.
    pub fn takes(&self, key: &Key) -> bool {
        match self.kind {
            StepKind::Connection | StepKind::Play | StepKind::Section => false,
            StepKind::Guard => !key.starts_module(),
            StepKind::File | StepKind::Read => {
                *key != Key::Environment || self.argument("validate").is_some()
            }
            StepKind::Task => true,
        }
    }

    pub fn argument(&self, name: &str) -> Option<Value> {
        self.arguments.as_dict()?.get_str(name)
    }

    pub fn values<'a>(&'a self, key: &'a Key) -> impl Iterator<Item = &'a Value> {
        self.keywords.iter().filter(move |it| it.key == *key).map(|it| &it.value)
    }

    pub fn keyword(&self, name: &str) -> Option<&Value> {
        self.keywords.iter().find(|it| it.key.name() == name).map(|it| &it.value)
    }

    /// The file that a file step changes or reads.
    pub fn path(&self) -> Option<Arc<str>> {
        let is_file = matches!(self.kind, StepKind::File | StepKind::Read);
        let name = if &*self.module == WRITE { "path" } else { module_named(&self.module).path_argument() };
        is_file
            .then(|| self.argument(name).unwrap_or_else(|| self.arguments.clone()))?
            .as_str()
            .map(Arc::from)
    }

    pub fn register(&self) -> Option<&str> {
        self.values(&Key::Register).next()?.as_str()
    }

    pub fn handler(&self) -> Option<&str> {
        self.values(&Key::Handler).next()?.as_str()
    }

    pub fn notified(&self) -> impl Iterator<Item = &str> {
        self.values(&Key::Notify).filter_map(Value::as_str)
    }

    pub fn is_skipped(&self) -> bool {
        self.values(&Key::Skipped).next().is_some()
    }
}
