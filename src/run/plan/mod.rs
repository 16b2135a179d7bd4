//! Resolves imports, roles, tags and inheritance into the steps that hosts take.

mod frame;
pub mod locate;
mod roles;

use std::path::Path;
use std::sync::Arc;

pub use frame::{Catch, Frame};
pub use roles::{Identity, RoleRequest, RoleUse};

use super::Runner;
use super::actions::Module;
use super::evaluate::{explained, texts};
use crate::data::node::{Node, Vars};
use crate::diagnostic::source::Span;
use crate::hostfs::tree::TaskOrigin;
use crate::limits;
use crate::playbook::{Block, Item, Keywords, Task, invalid};
use crate::value::{Error, Result, Value};
use crate::vars::{Level, Scope, Stack};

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
    pub module: Module,
    pub origin: Arc<TaskOrigin>,
}

impl TaskStep {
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
        let is_include = matches!(self.module, Module::IncludeTasks | Module::IncludeRole);
        let mut frame = Frame::clone(&self.frame);
        frame.add_variables(if is_include { Level::IncludeParams } else { Level::TaskVars }, vars);
        frame.stack(play)
    }
}

impl Runner<'_> {
    /// Expands what Ansible expands while it loads a play, when there is no host yet.
    pub(super) fn expand_statically(&mut self, node: &Arc<Node>, frame: &Frame) -> Result<Value> {
        if let Some(value) = node.constant() {
            return Ok(value.clone());
        }
        let scope = Scope::without_host(&self.var_store, &frame.stack(self.play.variables.stack()));
        scope.expand(node).map_err(|error| {
            let undefined = error.is_undefined();
            let error = explained(&scope, error);
            if undefined {
                error.help("this is expanded before any host is chosen, so a host's variables are not seen")
            } else {
                error
            }
        })
    }

    /// Counts a planned task or role against the limit.
    pub(super) fn spend(&mut self, span: &Span) -> Result<()> {
        self.planned += 1;
        let allowed = limits::PLANNED_TASKS + limits::PLANNED_TASKS_PER_HOST * self.hosts.len();
        if self.planned > allowed {
            return Err(Error::limit("the number of tasks, with those included", allowed).at(span));
        }
        Ok(())
    }

    pub(super) fn plan_items(
        &mut self,
        items: &[Item],
        frame: &Arc<Frame>,
        steps: &mut Vec<Step>,
    ) -> Result<()> {
        items.iter().try_for_each(|item| match item {
            Item::Task(task) => self.plan_task(task, frame, steps),
            Item::Block(block) => self.plan_block(block, frame, steps),
        })
    }

    fn plan_block(&mut self, block: &Block, outer: &Frame, steps: &mut Vec<Step>) -> Result<()> {
        let frame = Arc::new(outer.inside(&block.keywords));
        if block.rescue.is_empty() && block.always.is_empty() {
            return self.plan_items(&block.body, &frame, steps);
        }
        let mut guarded = Frame::clone(&frame);
        if !block.rescue.is_empty() && outer.catch != Catch::Recover {
            guarded.catch = if always_fails(&block.rescue) { Catch::Reraise } else { Catch::Recover };
        }
        let (mut body, mut rescue, mut always) = (Vec::new(), Vec::new(), Vec::new());
        self.plan_items(&block.body, &Arc::new(guarded), &mut body)?;
        self.plan_items(&block.rescue, &frame, &mut rescue)?;
        self.plan_items(&block.always, &frame, &mut always)?;
        steps.push(Step::Block { body, rescue, always });
        Ok(())
    }

    pub(super) fn plan_task(
        &mut self,
        task: &Arc<Task>,
        frame: &Arc<Frame>,
        steps: &mut Vec<Step>,
    ) -> Result<()> {
        self.spend(&task.span)?;
        let name = task.action.name();
        let is_static =
            task.repeat.is_none() && task.action.raw.as_ref().is_some_and(|it| it.constant().is_some());
        if matches!(name, "import_tasks" | "import_role") || (name == "include" && is_static) {
            return self.plan_import(task, frame, steps);
        }
        let module = Module::of(task, frame)?;
        if matches!(module, Module::IncludeTasks | Module::IncludeRole) {
            self.check_include_arguments(task)?;
        }
        let keywords = frame.keywords.pass_to(&task.keywords);
        if frame.handlers || self.is_selected(&keywords, frame)? {
            let name = task.keywords.name.as_ref().unwrap_or(&task.action.module).unexpanded().to_text()?;
            let origin = Arc::new(TaskOrigin { name, span: task.span.clone() });
            steps.push(Step::Task(Arc::new(TaskStep {
                task: task.clone(),
                frame: frame.clone(),
                keywords,
                module,
                origin,
            })));
            self.progress_total += 1;
        }
        Ok(())
    }

    fn is_selected(&mut self, keywords: &Keywords, frame: &Frame) -> Result<bool> {
        let mut tags = Vec::new();
        for tag in &keywords.tags {
            tags.extend(texts(&self.expand_statically(tag, frame)?)?);
        }
        Ok(self.request.tags.selects(&tags))
    }

    fn plan_import(&mut self, task: &Task, outer: &Frame, steps: &mut Vec<Step>) -> Result<()> {
        let name = task.action.name();
        if task.repeat.is_some() {
            let instead = name.replace("import", "include");
            return Err(invalid(format!("`{name}` cannot loop"), &task.span).help(format!("use `{instead}`")));
        }
        self.check_include_arguments(task)?;
        let own = Keywords { vars: Arc::new(include_variables(task)), ..task.keywords.clone() };
        let frame = outer.inside(&own);
        if name == "import_role" {
            let args = self.expand_statically(&task.action.named, &frame)?;
            let args = args.as_dict().ok_or_else(|| args.mismatch("a mapping"))?.entries()?;
            let mut request = RoleRequest::new(&args).map_err(|error| error.at(&task.span))?;
            request.public.get_or_insert(!self.var_store.settings().config.private_role_vars);
            steps.extend(self.plan_requested_role(&request, own.vars, frame, &task.span)?);
            return Ok(());
        }
        let written = self.expand_statically(included_file(task)?, &frame)?.to_text()?;
        steps.extend(self.plan_file(&written, frame, true, &task.span)?);
        Ok(())
    }

    /// The steps of an included or imported file.
    pub(super) fn plan_file(
        &mut self,
        written: &str,
        mut frame: Frame,
        import: bool,
        span: &Span,
    ) -> Result<Vec<Step>> {
        let path =
            locate::task_file(written, &frame, import, &self.playbook_dir).map_err(|error| error.at(span))?;
        frame.enter(&path, Path::new(written).parent().unwrap_or(Path::new("")), span)?;
        let items = self.catalog.items(&path, frame.handlers)?;
        let mut steps = Vec::new();
        self.plan_items(&items, &Arc::new(frame.in_file(&path, &self.playbook_dir, span)), &mut steps)?;
        Ok(steps)
    }

    fn check_include_arguments(&self, task: &Task) -> Result<()> {
        let name = task.action.name();
        let of_role = name.ends_with("_role");
        if of_role && let Some(raw) = &task.action.raw {
            return Err(invalid(format!("`{name}` takes the role as `name`"), &raw.span));
        }
        let known = if of_role { RoleRequest::ARGUMENTS } else { &["file", "apply"] };
        for entry in task.action.entries() {
            let option = entry.key.to_text()?;
            let inline_variable = self.catalog.dialect.legacy && !of_role;
            if !(known.contains(&&*option) || inline_variable)
                || (&*option == "apply" && name.starts_with("import"))
            {
                return Err(invalid(format!("`{option}` is not an option of `{name}`"), &entry.key_span));
            }
        }
        Ok(())
    }
}

pub fn included_file(task: &Task) -> Result<&Arc<Node>> {
    let file = task.action.raw.as_ref().or_else(|| task.action.named.get("file"));
    file.ok_or_else(|| invalid(format!("`{}` names no file", task.action.name()), &task.span))
}

/// An include's `vars`, with the `name=value` words that `--legacy` accepts after the file.
pub fn include_variables(task: &Task) -> Vars {
    let mut vars = Vars::clone(&task.keywords.vars);
    for entry in task.action.entries().iter().filter(|_| !task.action.name().ends_with("_role")) {
        if let Some(name) = entry.key.as_str().filter(|name| !matches!(*name, "file" | "apply")) {
            vars.insert(name.into(), entry.value.clone());
        }
    }
    vars
}

fn always_fails(rescue: &[Item]) -> bool {
    rescue.iter().any(|item| {
        matches!(item, Item::Task(task) if task.action.name() == "fail"
            && task.keywords.when.is_empty()
            && task.keywords.ignore_errors.is_none()
            && task.failed_when.is_empty()
            && task.repeat.is_none())
    })
}
