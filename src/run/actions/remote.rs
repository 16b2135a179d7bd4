//! Modules that need a live host. They are counted, and their results are unknown unless supplied.

use super::writers;
use crate::run::doubt::Truth;
use crate::run::evaluate::flag;
use crate::run::restarts::SERVICE_MODULES;
use crate::run::worker::{Awaited, Effect, Fact, Reply, TaskResult, Worker, task_failed};
use crate::value::{Input, Map, Result, Value};
use crate::vars::Scope;

/// Modules that set facts outside `setup`'s, and the fact each sets.
const FACT_MODULES: &[(&str, &str)] =
    &[("service_facts", "services"), ("package_facts", "packages"), ("mount_facts", "mount_points")];

impl Worker<'_> {
    pub(super) fn awaited(&self, module: &str) -> Awaited {
        Awaited { host: self.name().clone(), name: self.job.step.label(), module: module.into() }
    }

    /// What `--results` has for this task, or for the current item of its loop.
    pub(super) fn supplied(&self) -> Result<Option<Map>> {
        let item = self.item.as_ref().and_then(|(index, vars)| Some((*index, vars.first()?.1.constant()?)));
        self.job.results.find(self.job.step, self.host, self.job.var_store.inventory(), item)
    }

    pub(super) fn remote_result(&self, module: &str) -> Result<Reply> {
        let awaited = self.awaited(module);
        let supplied = self.supplied()?;
        let mut known = supplied.clone().unwrap_or_default();
        for (key, value) in &mut known {
            *value = awaited.value(key.as_str().unwrap_or_default(), Some(value));
        }
        let failed = known.get("failed").is_some_and(|it| Truth::of(it).is_yes());
        let failure =
            failed.then(|| task_failed(format!("the supplied result says that this `{module}` task fails")));
        Ok(Reply {
            result: TaskResult::partial(known, awaited),
            failure,
            supplied: supplied.is_some(),
            paths: Vec::new(),
        })
    }

    pub(super) fn remote(&mut self, module: &str, scope: &Scope, args: &Map) -> Result<Reply> {
        let mut reply = self.remote_result(module)?;
        let dry_run = flag(scope, self.job.step.keywords.check_mode.as_ref())?;
        let changed = reply.result.key("changed").map_or(Truth::No, |it| Truth::of(&it));
        let written = writers::written(module, args);
        // The manifest's restarts stand for such a handler.
        if !(self.job.step.frame.handlers && SERVICE_MODULES.contains(&module)) {
            self.report(Effect::NotRun {
                module: module.into(),
                writes_files: written.is_some() && !dry_run,
            });
        }
        if let Some(paths) =
            written.filter(|paths| !paths.is_empty() && !dry_run && changed.possible().is_some())
        {
            let step = self.job.step;
            let cause =
                Input::Volatile { what: format!("what `{module}` writes at {}", step.task.span).into() };
            let inputs = [self.doubt.inputs(), &[cause]].concat();
            // Nothing can be marked on a delegate that is itself unknown.
            let _ = self.with_tree(|tree| {
                paths.iter().for_each(|it| tree.mark_foreign(&it.path, it.recursive, &inputs, &step.origin))
            });
        }
        let is_command = matches!(module, "command" | "shell" | "raw" | "script");
        if is_command
            && !dry_run
            && matches!(changed, Truth::Maybe(_))
            && !(args.contains_key("creates") || args.contains_key("removes"))
        {
            reply.result.set("changed", true);
        }
        self.learn_facts(module, scope, args, &reply.result)?;
        Ok(reply)
    }

    fn learn_facts(&mut self, module: &str, scope: &Scope, args: &Map, result: &TaskResult) -> Result<()> {
        let supplied = result.key("ansible_facts").and_then(|it| it.as_dict()?.entries().ok());
        let mut facts = supplied.map(|it| Map::clone(&it)).unwrap_or_default();
        let database = args.get("database").and_then(Value::as_str).filter(|_| module == "getent");
        let own = FACT_MODULES.iter().find(|(each, _)| *each == module).map(|(_, fact)| fact.to_string());
        if let Some(fact) = own.or_else(|| database.map(|it| format!("getent_{it}"))) {
            if !matches!(scope.variable(&fact), Ok(Some(_))) {
                let unknown = self.awaited(module).key("ansible_facts").key(&fact).error();
                facts.entry(fact.into()).or_insert(unknown.into());
            }
        } else if module.ends_with("_facts") {
            self.learn(scope, Fact::Gathered)?;
        }
        if facts.is_empty() { Ok(()) } else { self.learn(scope, Fact::Found(Box::new(facts))) }
    }
}
