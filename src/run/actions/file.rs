//! Hands a task to a file module, and marks what it may or may not write.

use std::sync::Arc;

use crate::data::node::is_template;
use crate::hostfs::tree::Tree;
use crate::modules::{Call, FileModule, Outcome, failure_result};
use crate::run::doubt::Doubt;
use crate::run::evaluate::{flag, has_undefined, is_unsupported};
use crate::run::worker::{Awaited, Effect, RAW, Reply, TaskResult, Worker};
use crate::value::{Cause, Error, Input, Map, Result, Value};
use crate::vars::Scope;

impl Worker<'_> {
    pub(super) fn file(
        &mut self,
        module: FileModule,
        name: &str,
        scope: &Scope,
        mut args: Map,
    ) -> Result<Reply> {
        if let Some(raw) = args.get(RAW) {
            let error = raw
                .defined()
                .err()
                .unwrap_or_else(|| Error::new(format!("`{name}` takes only `name=value` arguments")));
            self.lose_track(&error);
            return Err(error);
        }
        let reads = matches!(name, "stat" | "slurp");
        let dry_run = reads || flag(scope, self.job.step.keywords.check_mode.as_ref())?;
        let outcome = match self.call(module, scope, &args, dry_run) {
            // What we cannot read is as unknown as the result of any other module.
            Err(error) if reads && is_unsupported(&error) => return self.remote(name, scope, &args),
            Err(error) if has_undefined(&error) || is_unsupported(&error) => {
                // With an unknown argument the file is undecided, whatever else we could not do.
                args.values()
                    .filter_map(|it| it.defined().err())
                    .filter(|_| is_unsupported(&error))
                    .for_each(|it| self.doubt.add(&Doubt::of(&it)));
                let doubt = self.absorb(scope, error)?;
                self.doubt.add(&doubt);
                // Only the path is of any further use.
                let content = args.contains_key("src").then(|| args.insert("src".into(), doubt.marker()));
                let retried = content.and_then(|_| self.call(module, scope, &args, dry_run).ok());
                retried.ok_or_else(|| doubt.error())
            }
            outcome => outcome,
        };
        match outcome {
            Ok(Outcome { mut result, paths, warnings }) => {
                warnings.into_iter().for_each(|warning| self.warn(warning));
                let supplied = self.supplied()?;
                let is_said_to_fail =
                    || supplied.as_ref().and_then(|it| it.get("failed")) == Some(&true.into());
                if name == "slurp" && result.values().any(|it| it.defined().is_err()) && is_said_to_fail() {
                    return self.remote_result(name);
                }
                if self.wants_result() || supplied.is_some() {
                    result = settle(result, supplied.as_ref(), &self.awaited(name), reads);
                }
                Ok(Reply {
                    result: result.into(),
                    paths,
                    supplied: supplied.is_some() && reads,
                    failure: None,
                })
            }
            Err(error) if error.is_unknown() && reads => self.remote_result(name),
            Err(error) if error.is_unknown() => {
                let doubt = self.doubt.and(&Doubt::of(&error));
                if !dry_run && args.get("state").and_then(Value::as_str) != Some("directory") {
                    self.give_up(self.written_path(&args), &doubt);
                }
                Ok(TaskResult::in_doubt(&doubt).into())
            }
            Err(error) => match failure_result(&error) {
                Some(result) => Ok(Reply { result: result.into(), failure: Some(error), ..Reply::default() }),
                None => Err(error),
            },
        }
    }

    fn call(&self, module: FileModule, scope: &Scope, args: &Map, dry_run: bool) -> Result<Outcome> {
        let step = self.job.step;
        let call = Call {
            args,
            scope,
            loader: self.job.var_store.loader(),
            sources: &self.job.sources,
            task: &step.origin,
            store: self.job.store,
            check_mode: dry_run || self.doubt.exists(),
            wants_result: self.wants_result(),
        };
        self.with_tree(|tree| {
            let outcome = module.run(&call, tree)?;
            for path in outcome.paths.iter().filter(|_| self.doubt.exists() && !dry_run) {
                tree.mark_undecided(path, self.doubt.inputs(), &step.origin);
            }
            Ok(outcome)
        })?
    }

    fn give_up(&mut self, path: Arc<str>, doubt: &Doubt) {
        let mark = |tree: &mut Tree| tree.mark_undecided(&path, doubt.inputs(), &self.job.step.origin);
        let is_placed = path.starts_with('/') && !is_template(&path) && self.with_tree(mark).is_ok();
        if !is_placed {
            self.report(Effect::Unplaced { path, doubt: doubt.clone() });
        }
    }

    fn written_path(&self, args: &Map) -> Arc<str> {
        let written = &self.job.step.task.action.named;
        let path = |key: &str| args.get(key)?.as_str().or_else(|| written.get(key)?.as_str());
        ["dest", "path", "destfile", "name"]
            .into_iter()
            .find_map(path)
            .unwrap_or("(a path that is not known)")
            .into()
    }
}

/// Fills in from `--results` what the module could not tell. With `asks`, what is still missing
/// for want of a base is asked for as a result, which is the easier of the two to supply.
fn settle(mut result: Map, supplied: Option<&Map>, awaited: &Awaited, asks: bool) -> Map {
    for (key, value) in &mut result {
        let Some(key) = key.as_str() else { continue };
        let given = supplied.and_then(|it| it.get(key));
        let entries = match &*value {
            Value::Marker(error) => Err(error.clone()),
            Value::Dict(dict) => dict.entries(),
            _ => continue,
        };
        match entries {
            Ok(inner) => {
                let given = given.and_then(Value::as_dict).and_then(|it| it.entries().ok());
                *value = settle(Map::clone(&inner), given.as_deref(), &awaited.key(key), asks).into();
            }
            Err(error) if given.is_some() || (asks && lacks_base(&error)) => {
                *value = awaited.value(key, given)
            }
            Err(_) => {}
        }
    }
    result
}

fn lacks_base(error: &Error) -> bool {
    matches!(error.cause(), Cause::Unknown(inputs) if inputs.iter().any(|it| matches!(it, Input::File { .. })))
}
