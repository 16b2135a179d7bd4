//! One task in the file: what each item of its loop does on the host, and how.

use std::sync::Arc;

use super::refusal::refused;
use crate::diagnostic::source::Span;
use crate::hostfs::store::Store;
use crate::hostfs::tree::Tree;
use crate::hostfs::tree::journal::{Action, Step};
use crate::modules::{Call, ModuleKind, RAW, Sources, module_named};
use crate::run::actions::file_arguments::{adapt_arguments, anchor_relative_paths};
use crate::run::convert::{boolean, flag, texts};
use crate::run::manner::manner;
use crate::run::plan::step::TaskStep;
use crate::run::privileges::Privileges;
use crate::run::worker::arguments::{arguments, notifications};
use crate::run::worker::reply::task_failed;
use crate::value::{Error, Map, Result, Value};
use crate::vars::Scope;

pub struct InPlaceTask {
    pub name: Arc<str>,
    pub span: Span,
    /// The steps of each item that is not skipped.
    pub items: Vec<Vec<Step>>,
    pub notify: Vec<Arc<str>>,
    /// Whom it becomes.
    pub user: Option<Arc<str>>,
    /// What its `changed_when` says.
    pub changed: Option<bool>,
    pub ignore_errors: bool,
    pub no_log: bool,
    pub no_diff: bool,
}

impl InPlaceTask {
    pub(super) fn new(step: &TaskStep, scope: &Scope) -> Self {
        let expanded =
            step.task.keywords.name.as_ref().and_then(|name| scope.expand(name).ok()?.to_text().ok());
        Self {
            name: expanded.map_or_else(|| step.origin.name.clone(), |name| name.shown()),
            span: step.task.span.clone(),
            items: Vec::new(),
            notify: Vec::new(),
            user: None,
            changed: None,
            ignore_errors: false,
            no_log: false,
            no_diff: false,
        }
    }

    pub(super) fn add_item(&mut self, step: &TaskStep, scope: &Scope, store: &Store) -> Result<()> {
        let (name, config) = (step.task.action.name(), &scope.var_store().settings().config);
        let mut args = arguments(step, name, &config.collections, |node| scope.expand(node))?;
        args.values().for_each(|value| scope.var_store().loader().secrets().add_parts(value));
        let ignore_errors = flag(scope, step.keywords.ignore_errors.as_ref())?;
        if matches!(step.kind, ModuleKind::Assert | ModuleKind::Fail) {
            self.items.push(Vec::new());
            return guard(step, scope, &args)?.filter(|_| !ignore_errors).map_or(Ok(()), Err);
        }
        let module = module_named(name);
        let Some(file_module) = module.file.filter(|_| !module.is_read_only) else {
            return Err(refused(&format!("`{name}`"), step));
        };
        if args.contains_key(RAW) {
            return Err(Error::new(format!("`{name}` takes only `name=value` arguments")));
        }
        if args.get("validate").is_some() && !step.keywords.environment.is_empty() {
            return Err(refused("`validate` with an `environment`", step));
        }
        args = module.normalised(args);
        adapt_arguments(module, scope, &mut args)?;
        anchor_relative_paths(module, scope, &mut args)?;

        let (loader, mut tree) = (scope.var_store().loader(), Tree::new("".into(), None));
        let sources = Sources::new(&step.frame.search_path, &loader.changed);
        let privileges = Privileges::of(step, scope);
        let (manner, task) = (manner(step, scope, privileges.clone()), &step.origin);
        (self.no_log, self.no_diff) = (self.no_log || manner.no_log, self.no_diff || manner.no_diff);
        let call = Call {
            module,
            args: &args,
            scope,
            loader,
            sources: &sources,
            task,
            store,
            check_mode: false,
            manner,
            wants_result: false,
        };
        file_module.run(&call, &mut tree)?;
        if let Some((_, entry)) = tree.undecided().next() {
            return Err(Error::unknown(entry.inputs.clone()));
        }
        let steps = std::mem::take(&mut tree.journal_mut().steps);
        for each in &steps {
            if let Action::Unrepeatable(reason) = &each.action {
                return Err(refused(&format!("a task that {reason}"), step));
            }
        }

        let Privileges { becomes, user, .. } = privileges;
        let user =
            boolean(&becomes)?.then(|| user.map_or(Ok("root".into()), |it| it.expose_text())).transpose()?;
        let changed =
            step.task.changed_when.iter().map(|it| scope.condition(it)).collect::<Result<Vec<_>>>()?;
        let changed = (!changed.is_empty()).then(|| !changed.contains(&false));
        if !self.items.is_empty()
            && (&user, changed, ignore_errors) != (&self.user, self.changed, self.ignore_errors)
        {
            return Err(refused(
                "a loop whose items differ in `become`, `changed_when` or `ignore_errors`",
                step,
            ));
        }
        (self.user, self.changed, self.ignore_errors) = (user, changed, ignore_errors);
        self.notify.extend(notifications(step, scope)?);
        self.items.push(steps);
        Ok(())
    }
}

/// How an `assert` or a `fail` stops the host, if it does.
fn guard(step: &TaskStep, scope: &Scope, args: &Map) -> Result<Option<Error>> {
    if step.kind == ModuleKind::Assert {
        let that = step
            .task
            .action
            .named
            .get("that")
            .ok_or_else(|| refused("an `assert` without a plain `that`", step))?;
        let conditions = that.as_list().unwrap_or(std::slice::from_ref(that));
        if conditions.iter().try_fold(true, |all, it| Ok::<_, Error>(all && scope.condition(it)?))? {
            return Ok(None);
        }
    }
    let usual =
        Value::from(if step.kind == ModuleKind::Assert { "Assertion failed" } else { "Failed as requested" });
    let message = args.get("fail_msg").or_else(|| args.get("msg")).unwrap_or(&usual);
    Ok(Some(task_failed(texts(message)?.join("\n"))))
}
