//! The modules that decide what runs, and the way to those that write files or need a host.

mod argument_spec;
mod file;
mod include_vars;
mod inventory;
mod logic;
mod remote;
pub mod shell;
mod writers;

pub use include_vars::guess_variables;

use super::doubt::Doubt;
use super::plan::Frame;
use super::worker::{Effect, Fact, RAW, Reply, TaskResult, Worker, arguments};
use crate::diagnostic::near_spelling;
use crate::modules::file_module;
use crate::playbook::{Task, invalid, short_name};
use crate::value::{Error, Map, Result};
use crate::vars::Scope;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Module {
    File,
    SetFact,
    IncludeVars,
    AddHost,
    GroupBy,
    Assert,
    Fail,
    Debug,
    ValidateArguments,
    GatherFacts,
    IncludeTasks,
    IncludeRole,
    Meta(Meta),
    /// Any module that needs a live host.
    Remote,
    /// A template names it.
    Templated,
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

const LOGIC: &[(&str, Module)] = &[
    ("set_fact", Module::SetFact),
    ("include_vars", Module::IncludeVars),
    ("add_host", Module::AddHost),
    ("group_by", Module::GroupBy),
    ("assert", Module::Assert),
    ("fail", Module::Fail),
    ("debug", Module::Debug),
    ("validate_argument_spec", Module::ValidateArguments),
    ("gather_facts", Module::GatherFacts),
    ("setup", Module::GatherFacts),
    ("include", Module::IncludeTasks),
    ("include_tasks", Module::IncludeTasks),
    ("include_role", Module::IncludeRole),
];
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
const OTHER_EVALUATED: &[&str] = &[
    "assemble",
    "blockinfile",
    "copy",
    "file",
    "import_role",
    "import_tasks",
    "ini_file",
    "lineinfile",
    "meta",
    "replace",
    "slurp",
    "stat",
    "template",
];
/// Real modules whose names are one slip away from one that we evaluate.
const LOOKALIKES: &[&str] = &["copr", "mail"];

impl Module {
    pub fn of(task: &Task, frame: &Frame) -> Result<Self> {
        let action = &task.action;
        let module = match action.name() {
            _ if action.module.constant().is_none() => Self::Templated,
            "meta" => Self::Meta(meta(task, frame)?),
            "import_playbook" => {
                return Err(invalid("`import_playbook` belongs among plays, not tasks", &task.span));
            }
            name => Self::named(name).map_err(|error| error.at(&action.module.span))?,
        };
        let asynchronous = task.asynchronous.as_ref().filter(|it| it.unexpanded().as_int() != Some(0));
        match asynchronous {
            Some(node) if module != Self::Remote => {
                Err(Error::unsupported(format_args!("`async` on `{}`", action.name())).at(&node.span))
            }
            _ => Ok(module),
        }
    }

    /// We cannot know which modules are installed, but a slip in one of ours must not pass for one.
    fn named(name: &str) -> Result<Self> {
        let logic = || LOGIC.iter().find(|(each, _)| *each == name).map(|(_, module)| *module);
        if let Some(module) = file_module(name).map(|_| Self::File).or_else(logic) {
            return Ok(module);
        }
        let last = name.rsplit('.').next().unwrap_or(name);
        let is_ours = last == name || near_spelling(name, [format!("ansible.builtin.{last}")]).is_some();
        let mut evaluated = LOGIC.iter().map(|(each, _)| each).chain(OTHER_EVALUATED);
        match evaluated.find(|each| strsim::osa_distance(last, each) <= 1) {
            Some(near) if (is_ours || *near == "ini_file") && !LOOKALIKES.contains(&last) => {
                Err(Error::new(format!("there is no module named `{name}`"))
                    .help(format!("did you mean `{near}`?")))
            }
            _ => Ok(Self::Remote),
        }
    }

    /// Whether only the first host runs it.
    pub fn runs_once(self) -> bool {
        matches!(
            self,
            Self::AddHost
                | Self::Meta(Meta::EndBatch | Meta::EndPlay | Meta::ClearFacts | Meta::ClearHostErrors)
        )
    }
}

fn meta(task: &Task, frame: &Frame) -> Result<Meta> {
    let name = task.action.raw.as_ref().and_then(|raw| raw.as_str()).unwrap_or_default();
    match META.iter().find(|(each, _)| *each == name) {
        Some((_, Meta::FlushHandlers | Meta::EndRole)) if frame.handlers => {
            Err(invalid(format!("`{name}` cannot be a handler"), &task.span))
        }
        Some((_, Meta::EndRole)) if frame.role().is_none() => {
            Err(invalid("`end_role` is outside any role", &task.span))
        }
        Some((_, meta)) => Ok(*meta),
        None => Err(invalid(format!("`{name}` is not a `meta` action"), &task.span)),
    }
}

impl Worker<'_> {
    pub(super) fn dispatch(&mut self, scope: &Scope) -> Result<Reply> {
        let step = self.job.step;
        let expanded;
        let (name, module) = match step.module {
            Module::Meta(_) => return Ok(Reply::default()),
            Module::Templated => {
                expanded = scope
                    .expand(&step.task.action.module)
                    .and_then(|it| it.to_text())
                    .inspect_err(|error| self.lose_track(error))?;
                let name = short_name(&expanded);
                if name == "meta"
                    || name.starts_with("import_")
                    || matches!(name, "include_tasks" | "include_role")
                {
                    return Err(Error::unsupported(format_args!("naming `{name}` by a template")));
                }
                (name, Module::named(name)?)
            }
            module => (step.task.action.name(), module),
        };
        let args = arguments(step, name, |node| match module {
            Module::Remote | Module::Debug | Module::GatherFacts | Module::Assert => {
                self.unused_value(scope, node)
            }
            _ => self.or_marker(scope, scope.expand_leniently(node)),
        });
        let args = match args {
            Err(error) if error.is_unknown() && module == Module::Remote => Map::default(),
            args => args.inspect_err(|error| self.lose_track(error))?,
        };
        if let Some(module) = file_module(name) {
            return self.file(module, name, scope, args);
        }
        match module {
            Module::SetFact => self.set_fact(scope, args),
            Module::IncludeVars => self.include_vars(scope, &args),
            Module::AddHost => self.add_host(args),
            Module::GroupBy => self.group_by(&args),
            Module::Assert => self.assert(scope, &args),
            Module::Fail => self.fail(scope, &args),
            Module::Debug => self.debug(scope, &args),
            Module::ValidateArguments => self.validate_arguments(scope, &args),
            Module::IncludeTasks => self.include_tasks(&args),
            Module::IncludeRole => self.include_role(args),
            Module::GatherFacts => {
                self.learn(scope, Fact::Gathered)?;
                let mut result = TaskResult::partial(Map::default(), self.awaited(name));
                result.set("changed", false);
                result.set("failed", false);
                Ok(result.into())
            }
            _ => self.remote(name, scope, &args),
        }
    }

    /// The task could do anything, if `error` is an unknown value.
    fn lose_track(&mut self, error: &Error) {
        if error.is_unknown() {
            let doubt = self.doubt.and(&Doubt::of(error));
            self.report(Effect::Unplaced { path: "(whatever this task does)".into(), doubt });
        }
    }
}

/// Fails on an argument that the module lacks.
fn only(module: &str, args: &Map, known: &[&str]) -> Result<()> {
    let Some(stray) = args.keys().find(|key| !key.as_str().is_some_and(|key| known.contains(&key))) else {
        return Ok(());
    };
    let name = stray.to_text()?;
    if &*name == RAW {
        return Err(Error::new(format!("`{module}` takes only `name=value` arguments")));
    }
    let error = Error::new(format!("`{name}` is not an argument of `{module}`"));
    Err(near_spelling(&name, known)
        .into_iter()
        .fold(error, |error, near| error.help(format!("did you mean `{near}`?"))))
}
