//! Asks a recording what a task returned on the real host.

use std::sync::Arc;

use crate::diagnostic::{Code, Diagnostic};
use crate::hostfs::tree::Tree;
use crate::input::files;
use crate::modules::{Family, last_word, module_named};
use crate::run::convert::flag;
use crate::run::recording::{Answer, Question, Role};
use crate::run::worker::effect::VarUpdate;
use crate::run::worker::{Recorded, Worker};
use crate::value::{Error, Input, Map, Result};
use crate::vars::Scope;

/// Gives the arguments the form that all else sees, and keeps the written one for a recording.
pub fn normalised(worker: &mut Worker, module: &str, args: Map) -> Map {
    if worker.context.witness.is_some() {
        worker.written_arguments.clone_from(&args);
    }
    module_named(module).normalised(args)
}

fn ask(worker: &Worker, scope: &Scope, module: &str, args: &Map, role: Role) -> Answer {
    let context = worker.context;
    let (step, module) = (context.step, last_word(module));
    let is_logged = || flag(scope, step.keywords.no_log.as_ref()).is_ok_and(|hidden| !hidden);
    let Some(witness) = context.witness.filter(|_| is_logged()) else { return Answer::Nothing };
    let register = step.task.register.as_deref();
    witness.answer(&Question {
        host: worker.name(),
        task: context.task_use(worker.host()),
        span: &step.task.span,
        name: register.filter(|_| step.task.keywords.name.is_none()).unwrap_or(&step.origin.name),
        label: step.label(),
        register,
        notifies: step.keywords.notify.is_some(),
        module,
        args,
        item: worker.item.as_ref().and_then(|(index, vars)| Some((*index, vars.first()?.1.constant()?))),
        delegate: worker.delegate.as_ref(),
        playbook_dir: &files::absolute(context.playbook_dir).to_string_lossy(),
        secrets: context.var_store.loader().secrets(),
        role,
    })
}

/// The directory that `~` or `~user` stood for in the argument `key`.
pub fn home(worker: &Worker, scope: &Scope, module: &str, key: &str) -> Option<Arc<str>> {
    let mut names = module_named(module).parameter(key)?.names.iter().rev();
    let (key, path) = names.find_map(|name| worker.written_arguments.get_key_value(*name))?;
    let path = Map::from_iter([(key.clone(), path.clone())]);
    let Answer::Result { result, .. } = ask(worker, scope, module, &path, Role::FindsHome) else {
        return None;
    };
    result.get("home")?.expose_text().ok()
}

/// Leaves the answer in the worker, beneath what `--results` has.
pub fn recall(worker: &mut Worker, scope: &Scope, module: &str, role: Role) {
    let step = worker.context.step;
    match ask(worker, scope, module, &worker.written_arguments, role) {
        Answer::Result { mut result, is_prediction } => {
            for key in module_named(module).timings {
                let what = format!("the `{key}` time of `{}`", step.label()).into();
                result.insert((*key).into(), Error::unknown(vec![Input::Volatile { what }]).into());
            }
            worker.recorded = Some(Recorded { result, is_whole: !is_prediction });
        }
        Answer::Stale => worker.warn(
            Diagnostic::warning(
                Code::StaleRecording,
                "the recording is stale, so the result of this task is unknown",
            )
            .at(&step.task.span)
            .note("the task, its loop item or its rendered arguments differ from those that were recorded")
            .help("run `noderender record` again"),
        ),
        Answer::Nothing => {}
    }
}

/// For a task that has just written `paths`.
pub fn recall_write(worker: &mut Worker, scope: &Scope, module: &str, paths: &[Arc<str>]) {
    if worker.context.witness.is_none() || worker.uncertainty.exists() {
        return;
    }
    let written = |tree: &mut Tree| match paths {
        [path] => Some((path.clone(), tree.read(path).ok()?)),
        _ => None,
    };
    let written = worker.with_tree(written).ok().flatten();
    // Without the content, nothing shows that the recorded task wrote the same.
    if written.is_some() || module_named(module).family != Family::WholeFile {
        recall(worker, scope, module, Role::Writes(written));
    }
}

/// Returns whether the host's facts are recorded.
pub fn gather(worker: &mut Worker, scope: &Scope, module: &str) -> Result<bool> {
    let Some(witness) = worker.context.witness else { return Ok(false) };
    let is_for_delegate = flag(scope, worker.context.step.keywords.delegate_facts.as_ref())?;
    let owner = worker.delegate.as_ref().filter(|_| is_for_delegate).and_then(|name| name.as_str());
    let Some(facts) = witness.facts(owner.unwrap_or(worker.name())) else { return Ok(false) };
    worker.update_vars(scope, VarUpdate::Recorded(facts))?;
    recall(worker, scope, module, Role::Gathers);
    set_facts(worker, scope)?;
    Ok(true)
}

/// Adds the facts in a recorded result. They rank below `--facts`.
pub fn set_facts(worker: &mut Worker, scope: &Scope) -> Result<()> {
    let facts =
        worker.recorded.as_ref().and_then(|it| it.result.get("ansible_facts")?.as_dict()?.entries().ok());
    facts.map_or(Ok(()), |facts| worker.update_vars(scope, VarUpdate::Inferred(Box::new(Map::clone(&facts)))))
}
