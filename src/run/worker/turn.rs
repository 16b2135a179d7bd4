//! One go at a task: its conditions, its module, and the keywords that judge the result.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::{Done, TaskResult, Worker, notifications};
use crate::data::node::{Kind, Node, Vars};
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::run::actions::Module;
use crate::run::doubt::{Doubt, Truth};
use crate::run::evaluate::{explained, flag, integer, is_unsupported};
use crate::run::handlers::Notice;
use crate::value::{Error, Result, Value};
use crate::vars::{Connection, Layer, Level, Scope};

/// What a module answers.
#[derive(Default)]
pub struct Reply {
    pub result: TaskResult,
    /// A failure that `failed_when` may overrule.
    pub failure: Option<Error>,
    /// The files that the task manages.
    pub paths: Vec<Arc<str>>,
    /// The user said what the result is, even if the task may not run.
    pub supplied: bool,
}

impl From<TaskResult> for Reply {
    fn from(result: TaskResult) -> Self {
        Self { result, ..Self::default() }
    }
}

impl Worker<'_> {
    /// It fails only for what ends the run.
    pub(super) fn turn(&mut self, scope: &Scope) -> Result<Done> {
        self.check_turns(1)?;
        self.job.hosts[self.host].turns.fetch_add(1, Ordering::Relaxed);
        let done = self.attempt(scope);
        self.judge(scope, done)
    }

    pub(super) fn check_turns(&self, coming: usize) -> Result<()> {
        if self.job.hosts[self.host].turns.load(Ordering::Relaxed) + coming > limits::TURNS {
            return Err(Error::limit("the number of tasks and loop items on one host", limits::TURNS));
        }
        Ok(())
    }

    /// Turns an error into the task's failure, and applies `ignore_errors`.
    pub(super) fn judge(&mut self, scope: &Scope, done: Result<Done>) -> Result<Done> {
        let mut done = match done {
            Ok(done) => done,

            Err(error) => match self.absorb(scope, error) {
                Ok(doubt) => self.undecided(&self.doubt.and(&doubt)),
                Err(error) if !error.is_final() => self.broken(error),
                Err(error) => return Err(error),
            },
        };
        done.errors = done.errors.into_iter().map(|error| explained(scope, error.at(self.span()))).collect();
        if done.failed.possible().is_some() {
            let ignored = flag(scope, self.job.step.keywords.ignore_errors.as_ref());
            done.ignored = ignored
                .or_else(|error| self.absorb(scope, error).map(|doubt| !doubt.is_speculative()))
                .unwrap_or(false);
        }
        Ok(done)
    }

    fn broken(&self, error: Error) -> Done {
        let message = error.diagnostic().message.as_str().into();
        let result = TaskResult::new([("failed", true.into()), ("msg", message), ("changed", false.into())]);
        let result = if self.doubt.exists() { TaskResult::in_doubt(&self.doubt) } else { result };
        let ran = Truth::unless(&self.doubt);
        Done { result, failed: ran.clone(), ran, errors: vec![error], ..Done::default() }
    }

    fn undecided(&self, doubt: &Doubt) -> Done {
        let maybe = Truth::Maybe(doubt.clone());
        Done { result: TaskResult::in_doubt(doubt), ran: maybe.clone(), changed: maybe, ..Done::default() }
    }

    fn attempt(&mut self, scope: &Scope) -> Result<Done> {
        let step = self.job.step;
        // Before 2.19, a task that was skipped needed no delegate.
        let delegate_first = !self.job.var_store.settings().legacy;
        self.delegate = None;
        if delegate_first {
            self.choose_delegate(scope)?;
        }
        let before = self.connected(scope);
        let Some(doubt) = self.conditions(&before, &step.keywords.when)?.possible() else {
            return Ok(self.skipped(&before));
        };
        self.doubt.add(&doubt);
        self.check_keywords(scope)?;
        let scope = &if delegate_first {
            before
        } else {
            self.choose_delegate(scope)?;
            self.connected(scope)
        };
        let (mut reply, failed) = self.try_until_done(scope)?;
        let changed = reply.result.key("changed").map_or(Truth::No, |it| Truth::of(&it)).given(&self.doubt);
        let ran = if reply.result.key("skipped").is_some_and(|it| Truth::of(&it).is_yes()) {
            Truth::No
        } else {
            Truth::unless(&self.doubt)
        };
        let names = match notifications(step, scope) {
            Err(error) if error.is_unknown() => {
                return Err(Error::unsupported("`notify` with a name that only a host knows"));
            }
            names => names?,
        };
        let own_files = self.delegate.as_ref().is_none_or(|name| name.as_str() == Some(self.name()));
        let paths = if own_files { reply.paths } else { Vec::new() };
        let notice = |name| Notice { name, changed: ran.clone(), paths: paths.clone() };
        if self.doubt.exists() && !reply.supplied {
            reply.result = TaskResult::in_doubt(&self.doubt);
        }
        Ok(Done {
            result: reply.result,
            notices: names.into_iter().map(notice).collect(),
            ran,
            changed,
            failed: failed.given(&self.doubt),
            errors: reply.failure.into_iter().collect(),
            ignored: false,
        })
    }

    pub(super) fn skipped(&self, scope: &Scope) -> Done {
        let step = self.job.step;
        if step.task.register.is_none() {
            return Done::default();
        }
        let mut result = TaskResult::new([
            ("changed", false.into()),
            ("skipped", true.into()),
            ("skip_reason", "Conditional result was False".into()),
        ]);
        let culprit = step.keywords.when.iter().find(|it| matches!(scope.condition(it), Ok(false)));
        result.set("false_condition", culprit.map(|it| it.unexpanded()));
        Done { result, ..Done::default() }
    }

    fn connected(&self, scope: &Scope) -> Scope {
        let keywords = &self.job.step.keywords;
        let [user, transport] = ["remote_user", "connection"].map(|name| keywords.connection_keyword(name));
        // A new scope starts with nothing evaluated, which a mere `become` is not worth.
        if user.is_none() && transport.is_none() && self.delegate.is_none() && keywords.environment.is_empty()
        {
            return scope.clone();
        }
        scope.connected(Connection {
            user,
            transport,
            delegate: self.delegate.clone(),
            environment: Some(Node::new(Kind::List(keywords.environment.clone()), self.span().clone())),
        })
    }

    fn choose_delegate(&mut self, scope: &Scope) -> Result<()> {
        let Some(node) =
            self.job.step.keywords.delegate_to.as_ref().filter(|it| !it.is_null() && it.as_str() != Some(""))
        else {
            return Ok(());
        };
        self.delegate = match self.or_marker(scope, scope.expand(node))? {
            Value::Omit => None,
            name if name.truthy().is_ok_and(|given| !given) => {
                return Err(Error::new("`delegate_to` gives an empty host name").at(&node.span));
            }
            name => Some(name),
        };
        Ok(())
    }

    /// They change no file, but Ansible fails on an undefined variable in one.
    fn check_keywords(&mut self, scope: &Scope) -> Result<()> {
        let step = self.job.step;
        if matches!(step.module, Module::GatherFacts | Module::Meta(_)) {
            return Ok(());
        }
        let connection = step.keywords.connection.iter().map(|entry| &entry.value);
        for node in connection.chain(&step.keywords.environment).filter(|it| it.constant().is_none()) {
            self.unused_value(scope, node)?;
        }
        Ok(())
    }

    /// A value that decides no file by itself, so that what we cannot compute is merely unknown.
    pub fn unused_value(&mut self, scope: &Scope, node: &Arc<Node>) -> Result<Value> {
        match scope.expand_leniently(node) {
            Err(error) if is_unsupported(&error) => Ok(error.into()),
            value => self.or_marker(scope, value),
        }
    }

    fn try_until_done(&mut self, scope: &Scope) -> Result<(Reply, Truth)> {
        let task = &self.job.step.task;
        let retries = match &task.retries {
            Some(node) if !matches!(self.job.step.module, Module::Remote) => match scope.expand(node)? {
                Value::Omit | Value::None => None,
                count => Some(integer(&count).map_err(|error| error.at(&node.span))?),
            },
            Some(_) => Some(1),
            None => None,
        };
        let retries = retries.unwrap_or(if task.until.is_empty() { 0 } else { 3 }).max(0);
        let kept = self.gains.len();
        for attempt in 1..=limits::RETRIES {
            self.gains.truncate(kept);
            let mut reply = self.dispatch(scope)?;
            if retries > 0 && self.job.step.module != Module::Remote {
                reply.result.set("attempts", attempt);
            }
            let failed = self.overrule(scope, &mut reply)?;
            let finished = match &task.until[..] {
                _ if retries == 0 => Truth::Yes,
                [] => failed.not(),
                until => self.conditions(&self.seeing(scope, &reply.result), until)?,
            };
            match finished.possible() {
                Some(doubt) => {
                    return Ok((
                        reply,
                        if doubt.exists() { failed.or(&Truth::Maybe(doubt)) } else { failed },
                    ));
                }
                None if attempt <= retries => {}
                None => {
                    reply.result.set("attempts", retries);
                    reply.result.set("failed", true);
                    reply.failure.get_or_insert_with(|| task_failed("the task's `until` never holds"));
                    return Ok((reply, Truth::Yes));
                }
            }
        }
        Err(Error::limit("`retries`", limits::RETRIES))
    }

    /// Applies `changed_when` and `failed_when`, and tells whether the task failed.
    fn overrule(&mut self, scope: &Scope, reply: &mut Reply) -> Result<Truth> {
        let task = &self.job.step.task;
        let mut failed = match reply.result.key("failed") {
            _ if reply.failure.is_some() => Truth::Yes,
            Some(value) => Truth::of(&value),
            None => Truth::No,
        };
        if self.wants_result() || reply.failure.is_some() {
            if !matches!(self.job.step.module, Module::IncludeTasks | Module::IncludeRole) {
                reply.result.set("failed", failed.value());
            }
            if reply.result.key("changed").is_none() {
                reply.result.set("changed", false);
            }
        }
        if reply.result.key("skipped").is_some() {
            return Ok(failed);
        }
        if !task.changed_when.is_empty() {
            let changed = self.conditions(&self.seeing(scope, &reply.result), &task.changed_when)?;
            reply.result.set("changed", changed.value());
        }
        if let Some(first) = task.failed_when.first() {
            failed = self.conditions(&self.seeing(scope, &reply.result), &task.failed_when)?;
            reply.result.set("failed", failed.value());
            reply.result.set("failed_when_result", failed.value());
            let forced = || task_failed("the task's `failed_when` holds").at(&first.span);
            reply.failure = failed.is_yes().then(|| reply.failure.take().unwrap_or_else(forced));
        }
        Ok(failed)
    }

    pub fn wants_result(&self) -> bool {
        self.job.step.task.register.is_some()
    }

    /// The scope with the task's own result, and the facts that it has just set.
    fn seeing(&self, scope: &Scope, result: &TaskResult) -> Scope {
        let mut vars = Vars::default();
        for effect in &self.gains {
            if let super::Effect::Learn { delegate: None, fact: super::Fact::Variable(_, name, node) } =
                effect
            {
                vars.insert(name.clone(), node.clone());
            }
        }
        let register = self.job.step.task.register.clone();
        vars.extend(register.map(|name| (name, Node::computed(result.clone().value(), self.span()))));
        if vars.is_empty() { scope.clone() } else { scope.with(Layer::new(Level::Magic, vars)) }
    }
}

pub fn task_failed(message: impl Into<String>) -> Error {
    Diagnostic::error(Code::TaskFailed, message).into()
}
