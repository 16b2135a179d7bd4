//! `set_fact`, `assert`, `fail`, `debug` and the includes.

use std::path::Path;

use super::only;
use crate::data::node::{Kind, Node, is_template};
use crate::diagnostic::{Diagnostic, Severity};
use crate::playbook::check_variable_name;
use crate::run::doubt::Doubt;
use crate::run::evaluate::{boolean, flag, integer, is_unsupported, texts};
use crate::run::include::{Include, Target};
use crate::run::plan::{RoleRequest, included_file, locate};
use crate::run::worker::{Effect, Fact, RAW, Reply, TaskResult, Worker, task_failed};
use crate::value::{Error, Map, Result, Value};
use crate::vars::{Level, Scope};

impl Worker<'_> {
    pub(super) fn set_fact(&mut self, scope: &Scope, mut args: Map) -> Result<Reply> {
        let cacheable = args.shift_remove("cacheable").map_or(Ok(false), |it| boolean(&it))?;
        if args.is_empty() {
            return Err(Error::new("`set_fact` needs at least one name and value"));
        }
        let entries = self.job.step.task.action.entries();
        let mut facts = Map::default();
        for (key, value) in args {
            let written = entries.iter().find(|entry| entry.key == key);
            let span = written.map_or(self.span(), |entry| &entry.value.span).clone();
            let mut name = key.to_text()?;
            if written.is_some() && is_template(&name) {
                let expanded = scope.expand(&Node::text(&name, span.clone())).and_then(|it| it.to_text());
                name = expanded.inspect_err(|error| self.lose_track(error))?;
            }
            check_variable_name(&name, &span)?;
            // Hosts that hold the very same node can share what is computed from it.
            let constant = written.map(|entry| &entry.value).filter(|it| it.constant().is_some());
            let node = constant.cloned().unwrap_or_else(|| Node::computed(value, &span));
            let node = if self.doubt.exists() && !has_already(scope, &name, &node) {
                self.doubt.cloud(node)
            } else {
                node
            };
            if cacheable || self.wants_result() {
                facts.insert(name.clone().into(), node.unexpanded());
            }
            self.learn(scope, Fact::Variable(Level::SetFact, name, node))?;
        }
        if cacheable {
            self.learn(scope, Fact::Found(Box::new(facts.clone())))?;
        }
        Ok(if self.wants_result() {
            TaskResult::new([("ansible_facts", facts.into())]).into()
        } else {
            Reply::default()
        })
    }

    pub(super) fn assert(&mut self, scope: &Scope, args: &Map) -> Result<Reply> {
        only("assert", args, &["that", "fail_msg", "msg", "success_msg", "quiet"])?;
        let computed = || args.get("that").map(|that| Node::computed(that.clone(), self.span()));
        let that = self.job.step.task.action.named.get("that").cloned().or_else(computed);
        let that = that.ok_or_else(|| Error::new("`assert` needs `that`"))?;
        let listed = match &that.kind {
            Kind::Template(_) => scope.expand(&that).ok(),
            _ => that.constant().cloned(),
        };
        let conditions = match (that.as_list(), listed.and_then(|it| it.as_sequence())) {
            (Some(items), _) => items.to_vec(),
            (_, Some(items)) => items.iter().map(|item| Node::computed(item.clone(), &that.span)).collect(),
            _ => vec![that],
        };
        let holds = self.conditions(scope, &conditions)?;
        if let Some(doubt) = holds.possible() {
            let passed = args.get("success_msg").cloned().unwrap_or_else(|| "All assertions passed".into());
            let mut result = if doubt.exists() {
                TaskResult::in_doubt(&doubt)
            } else {
                TaskResult::new([("msg", passed)])
            };
            result.set("changed", false);
            return Ok(result.into());
        }
        let culprit = conditions.iter().find(|it| matches!(scope.condition(it), Ok(false)));
        let message = args
            .get("fail_msg")
            .or_else(|| args.get("msg"))
            .cloned()
            .unwrap_or_else(|| "Assertion failed".into());
        let failure = self.failure(scope, &message).at(culprit.map_or(self.span(), |it| &it.span));
        let result = TaskResult::new([
            ("failed", true.into()),
            ("evaluated_to", false.into()),
            ("assertion", culprit.map(|it| it.unexpanded()).into()),
            ("msg", message),
        ]);
        Ok(Reply { result, failure: Some(failure), ..Reply::default() })
    }

    pub(super) fn fail(&mut self, scope: &Scope, args: &Map) -> Result<Reply> {
        only("fail", args, &["msg"])?;
        let message = args.get("msg").cloned().unwrap_or_else(|| "Failed as requested from task".into());
        let failure = Some(self.failure(scope, &message));
        Ok(Reply {
            result: TaskResult::new([("failed", true.into()), ("msg", message)]),
            failure,
            ..Reply::default()
        })
    }

    fn failure(&self, scope: &Scope, message: &Value) -> Error {
        match texts(message) {
            _ if flag(scope, self.job.step.keywords.no_log.as_ref()).unwrap_or(true) => {
                task_failed("the task fails; `no_log` hides why")
            }
            Ok(lines) => task_failed(lines.join("\n").trim_end()),
            Err(_) => task_failed("the task fails, with a message that only a live host could complete"),
        }
    }

    /// Nothing is printed, but the result can be registered.
    pub(super) fn debug(&mut self, scope: &Scope, args: &Map) -> Result<Reply> {
        only("debug", args, &["msg", "var", "verbosity"])?;
        if args.contains_key("msg") && args.contains_key("var") {
            return Err(Error::new("`debug` takes `msg` or `var`, not both"));
        }
        if args.get("verbosity").map_or(Ok(0), integer)? > 0 {
            let reason = "Verbosity threshold not met.".into();
            return Ok(TaskResult::new([("skipped_reason", reason), ("skipped", true.into())]).into());
        }
        let Some(expression) = args.get("var").and_then(Value::as_str) else {
            let message = args.get("msg").cloned().unwrap_or_else(|| "Hello world!".into());
            return Ok(TaskResult::new([("msg", message)]).into());
        };
        let written = self.job.step.task.action.named.get("var").map_or(self.span(), |it| &it.span);
        let value = match scope.evaluate(&Node::computed(expression, written)) {
            Err(error) if error.is_undefined() => {
                for fault in
                    scope.describe(&error).into_iter().filter(|_| !self.doubt.exists()).collect::<Vec<_>>()
                {
                    self.warn(Diagnostic { severity: Severity::Warning, ..fault });
                }
                error.into()
            }
            Err(error) if error.is_unknown() || is_unsupported(&error) => error.into(),
            value => value?,
        };
        Ok(TaskResult::new([(expression, value)]).into())
    }

    pub(super) fn include_tasks(&mut self, args: &Map) -> Result<Reply> {
        let step = self.job.step;
        let file = args
            .get(RAW)
            .or_else(|| args.get("file"))
            .ok_or_else(|| Error::new("the include names no file"))?;
        match file.to_text() {
            Ok(name) => self.include(Target::Tasks(name), self.doubt.clone()),
            Err(error) => {
                let written = included_file(&step.task).ok().and_then(|it| it.as_str()).unwrap_or_default();
                let dirs = locate::task_dirs(&step.frame, false, self.job.playbook_dir);
                let is_open = |path: &Path| {
                    path == self.span().file().path()
                        || step.frame.inclusions.iter().any(|it| it.path == path)
                };
                let is_tasks = |path: &Path| path.extension().is_some_and(|it| it == "yml" || it == "yaml");
                let near = locate::candidates(written, dirs.get(..1).unwrap_or_default());
                let names = near.into_iter().filter(|(_, path)| is_tasks(path) && !is_open(path));
                self.include_any(names.map(|(name, _)| Target::Tasks(name.into())).collect(), error)?;
            }
        }
        Ok(TaskResult::new([("include", file.clone()), ("include_args", Map::default().into())]).into())
    }

    pub(super) fn include_role(&mut self, args: Map) -> Result<Reply> {
        match RoleRequest::new(&args) {
            Ok(request) => self.include(Target::Role(request), self.doubt.clone()),
            Err(error) => self.include_any(Vec::new(), error)?,
        }
        Ok(TaskResult::new([("include_args", args.into())]).into())
    }

    /// When `error` says that the target is unknown, all that the `candidates` do is undecided.
    fn include_any(&mut self, candidates: Vec<Target>, error: Error) -> Result<()> {
        if !error.is_unknown() {
            return Err(error);
        }
        let doubt = self.doubt.and(&Doubt::of(&error));
        // Guesses within guesses would multiply.
        if !self.doubt.is_speculative() {
            candidates.into_iter().for_each(|target| self.include(target, doubt.speculative()));
        }
        self.report(Effect::Unplaced { path: "(whatever this task includes)".into(), doubt });
        Ok(())
    }

    fn include(&mut self, target: Target, doubt: Doubt) {
        let item = self.item.as_ref().map(|(_, vars)| vars.clone()).unwrap_or_default();
        let item_key = item.values().map(|node| node.unexpanded().repr().map(|it| it + "\n").ok()).collect();
        self.report(Effect::Include(Box::new(Include { target, item, item_key, doubt })));
    }
}

/// Whether setting the fact would change nothing, so that it does not matter if the task runs.
fn has_already(scope: &Scope, name: &str, fact: &Node) -> bool {
    let is_same = |held: &Node| {
        held.constant().is_some_and(|it| it.repr().is_ok_and(|it| fact.unexpanded().repr().ok() == Some(it)))
    };
    scope
        .definitions(name)
        .iter()
        .any(|source| source.level == Level::SetFact.name() && is_same(&source.node))
}
