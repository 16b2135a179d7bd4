//! The steps that hosts take.

use std::sync::{Arc, OnceLock};

use super::frame::Frame;
use crate::data::node::Node;
use crate::hostfs::tree::TaskOrigin;
use crate::modules::{ModuleKind, module_kind};
use crate::playbook::{Keywords, Task, TaskId, invalid};
use crate::plugins::Action;
use crate::value::{Error, Result};
use crate::vars::{Level, Stack};

pub enum Step {
    Task(Arc<TaskStep>),
    /// Only a block with `rescue` or `always`; the tasks of any other stand alone.
    Block {
        body: Vec<Step>,
        rescue: Vec<Step>,
        always: Vec<Step>,
    },
    EndOfRole(usize),
}

pub struct TaskStep {
    pub task: Arc<Task>,
    pub frame: Arc<Frame>,
    /// Its own, and those it inherits.
    pub keywords: Keywords,
    pub kind: ModuleKind,
    /// The action of a `meta` task.
    pub meta: Option<Meta>,
    pub origin: Arc<TaskOrigin>,
    pub id: TaskId,
    /// What its module's name stands for, found when a host first reaches it.
    pub action: OnceLock<Result<Action>>,
    /// What we cannot do about the task, which matters only if a host runs it.
    pub unsupported: Option<Error>,
}

impl TaskStep {
    /// `keywords` are the task's own, with those that it inherits from `frame`.
    pub fn new(task: &Arc<Task>, frame: &Arc<Frame>, keywords: Keywords) -> Result<Self> {
        let kind = kind_of(task)?;
        let meta = (kind == ModuleKind::Meta).then(|| meta_action(task, frame)).transpose()?;
        let name = task.keywords.name.as_ref().unwrap_or(&task.action.module).unexpanded().expose_text()?;
        let is_set = |node: &Arc<Node>| {
            node.constant().is_none_or(|it| it.as_ansible_boolean() != Some(false) && !it.is_none())
        };
        let spans_hosts = keywords.run_once.iter().chain(&keywords.delegate_to).any(is_set);
        let origin = Arc::new(TaskOrigin { name, span: task.span.clone(), spans_hosts });
        let id = TaskId::of(task, frame.role().and_then(|role| role.name.rsplit('/').next()));
        Ok(Self {
            unsupported: unsupported_keyword(task, kind),
            task: task.clone(),
            frame: frame.clone(),
            keywords,
            kind,
            meta,
            origin,
            id,
            action: OnceLock::new(),
        })
    }

    /// A `delegate_to` that may give each host its own name, as `cache if uses_cache else inventory_hostname` does.
    pub fn delegate_by_own_name(&self) -> Option<&Arc<Node>> {
        let names_host =
            |node: &&Arc<Node>| node.as_str().is_some_and(|it| it.contains("inventory_hostname"));
        self.keywords.delegate_to.as_ref().filter(names_host)
    }

    /// Whether only the first host runs it, whatever `run_once` says.
    pub fn runs_once(&self) -> bool {
        self.kind == ModuleKind::AddHost
            || matches!(
                self.meta,
                Some(Meta::EndBatch | Meta::EndPlay | Meta::ClearFacts | Meta::ClearHostErrors)
            )
    }

    /// What a results file calls it: its `register`, or else its name, or else its file and line.
    pub fn label(&self) -> Arc<str> {
        let named = || self.task.keywords.name.as_ref().map(|_| self.origin.name.clone());
        self.task.register.clone().or_else(named).unwrap_or_else(|| {
            let span = &self.task.span;
            format!("{}:{}", span.file().path().file_name().unwrap_or_default().display(), span.line()).into()
        })
    }

    pub fn stack(&self, play: &Stack) -> Stack {
        let vars = &self.task.keywords.vars;
        if vars.is_empty() {
            return self.frame.stack(play);
        }
        let is_include = matches!(self.kind, ModuleKind::IncludeTasks | ModuleKind::IncludeRole);
        let mut frame = Frame::clone(&self.frame);
        frame.add_variables(if is_include { Level::IncludeParams } else { Level::TaskVars }, vars);
        frame.stack(play)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meta {
    Nothing,
    FlushHandlers,
    EndHost,
    EndRole,
    EndBatch,
    EndPlay,
    ClearFacts,
    ClearHostErrors,
}

const META: &[(&str, Meta)] = &[
    ("noop", Meta::Nothing),
    ("refresh_inventory", Meta::Nothing),
    ("reset_connection", Meta::Nothing),
    ("flush_handlers", Meta::FlushHandlers),
    ("end_host", Meta::EndHost),
    ("end_role", Meta::EndRole),
    ("end_batch", Meta::EndBatch),
    ("end_play", Meta::EndPlay),
    ("clear_facts", Meta::ClearFacts),
    ("clear_host_errors", Meta::ClearHostErrors),
];

fn kind_of(task: &Task) -> Result<ModuleKind> {
    let action = &task.action;
    match action.name() {
        _ if action.module.constant().is_none() => Ok(ModuleKind::Templated),
        "import_playbook" => Err(invalid("`import_playbook` belongs among plays, not tasks", &task.span)),
        name => module_kind(name).map_err(|error| error.at(&action.module.span)),
    }
}

fn unsupported_keyword(task: &Task, kind: ModuleKind) -> Option<Error> {
    let node = task
        .asynchronous
        .as_ref()
        .filter(|it| kind != ModuleKind::Remote && it.unexpanded().as_int() != Some(0))?;
    Some(Error::unsupported(format_args!("`async` on `{}`", task.action.name())).at(&node.span))
}

fn meta_action(task: &Task, frame: &Frame) -> Result<Meta> {
    let name = task.action.raw.as_ref().and_then(|raw| raw.as_str()).unwrap_or_default();
    match META.iter().find(|(each, _)| *each == name) {
        Some((_, Meta::EndRole)) if frame.handlers => {
            Err(invalid(format!("`{name}` cannot be a handler"), &task.span))
        }
        Some((_, Meta::EndRole)) if frame.role().is_none() => {
            Err(invalid("`end_role` is outside any role", &task.span))
        }
        Some((_, meta)) => Ok(*meta),
        None => Err(invalid(format!("`{name}` is not a `meta` action"), &task.span)),
    }
}

/// Among handlers a block only lends its keywords: `rescue` and `always` never run.
pub fn handler_tasks(steps: &[Step]) -> Vec<Arc<TaskStep>> {
    let of = |step: &Step| match step {
        Step::Task(step) => vec![step.clone()],
        Step::Block { body, .. } => handler_tasks(body),
        Step::EndOfRole(_) => Vec::new(),
    };
    steps.iter().flat_map(of).collect()
}
