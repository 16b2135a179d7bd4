//! Turns tasks, blocks, imports and roles into steps.

use std::path::Path;
use std::sync::Arc;

use super::frame::{Frame, Rescue};
use super::handlers::Handlers;
use super::includes::{
    IncludeTarget, IncludedItem, check_include_arguments, include_variables, included_file,
};
use super::locate;
use super::rescue::RescueReader;
use super::role_loader::{Loaded, RoleLoader};
use super::role_use::{RoleRequest, RoleUse};
use super::step::{Step, TaskStep, handler_tasks};
use super::unseen::Unseen;
use super::variables::PlayVariables;
use crate::data::node::{Node, Vars};
use crate::diagnostic::source::Span;
use crate::input::ansible_version::Behaviour;
use crate::modules::ModuleKind;
use crate::playbook::{Block, Item, Keywords, RoleEntry, Task, invalid};
use crate::run::convert::{mapping_of, texts};
use crate::run::tags::Tags;
use crate::value::{Result, Value};
use crate::vars::{Level, VarStore};

pub struct Planner<'a> {
    pub loaded: &'a mut Loaded,
    pub var_store: &'a Arc<VarStore>,
    /// Roles add their variables and handlers to the play's.
    pub variables: &'a mut PlayVariables,
    pub handlers: &'a mut Handlers,
    pub tags: &'a Tags,
    pub playbook_dir: &'a Path,
    pub host_count: usize,
}

impl Planner<'_> {
    pub fn plan_items(&mut self, items: &[Item], frame: &Arc<Frame>, steps: &mut Vec<Step>) -> Result<()> {
        items.iter().try_for_each(|item| match item {
            Item::Task(task) => self.plan_task(task, frame, steps).or_else(|error| {
                // A known fault costs only what the task would import.
                let unseen =
                    Unseen::faulty(self.loaded.tolerance.accept_known(error.at(&task.span))?, &task.span);
                let stand_in = unseen.task.clone();
                self.loaded.unseen.push(unseen);
                self.plan_task(&stand_in, frame, steps)
            }),
            Item::Block(block) => self.plan_block(block, frame, steps),
        })
    }

    fn plan_block(&mut self, block: &Block, outer: &Frame, steps: &mut Vec<Step>) -> Result<()> {
        let frame = Arc::new(outer.inside(&block.keywords));
        if block.rescue.is_empty() && block.always.is_empty() {
            return self.plan_items(&block.body, &frame, steps);
        }
        let mut guarded = Frame::clone(&frame);
        if !block.rescue.is_empty() && outer.rescue != Rescue::Recovers {
            let reader = RescueReader {
                frame: &frame,
                catalog: &self.loaded.catalog,
                playbook_dir: self.playbook_dir,
            };
            guarded.rescue =
                if reader.always_fails(&block.rescue) { Rescue::FailsAgain } else { Rescue::Recovers };
        }
        let (mut body, mut rescue, mut always) = (Vec::new(), Vec::new(), Vec::new());
        self.plan_items(&block.body, &Arc::new(guarded), &mut body)?;
        self.plan_items(&block.rescue, &frame, &mut rescue)?;
        self.plan_items(&block.always, &frame, &mut always)?;
        steps.push(Step::Block { body, rescue, always });
        Ok(())
    }

    pub fn plan_task(&mut self, task: &Arc<Task>, frame: &Arc<Frame>, steps: &mut Vec<Step>) -> Result<()> {
        self.count_planned(&task.span)?;
        let name = task.action.name();
        let is_static =
            task.loop_spec.is_none() && task.action.raw.as_ref().is_some_and(|it| it.constant().is_some());
        if matches!(name, "import_tasks" | "import_role") || (name == "include" && is_static) {
            return self.plan_import(task, frame, steps);
        }
        let step = TaskStep::new(task, frame, frame.keywords.pass_to(&task.keywords))?;
        if matches!(step.kind, ModuleKind::IncludeTasks | ModuleKind::IncludeRole) {
            check_include_arguments(task, self.loaded.catalog.behaviours)?;
        }
        if frame.handlers || self.is_selected(&step.keywords, frame)? {
            steps.push(Step::Task(Arc::new(step)));
            self.loaded.tasks += 1;
        }
        Ok(())
    }

    fn is_selected(&mut self, keywords: &Keywords, frame: &Frame) -> Result<bool> {
        let mut tags = Vec::new();
        for tag in &keywords.tags {
            tags.extend(texts(&self.expand_statically(tag, frame)?)?);
        }
        Ok(self.tags.selects(&tags))
    }

    fn plan_import(&mut self, task: &Task, outer: &Frame, steps: &mut Vec<Step>) -> Result<()> {
        let name = task.action.name();
        if task.loop_spec.is_some() {
            let instead = name.replace("import", "include");
            return Err(invalid(format!("`{name}` cannot loop"), &task.span).help(format!("use `{instead}`")));
        }
        check_include_arguments(task, self.loaded.catalog.behaviours)?;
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
        let written = self.expand_statically(included_file(task)?, &frame)?.expose_text()?;
        steps.extend(self.plan_file(&written, frame, true, &task.span)?);
        Ok(())
    }

    /// The steps of an included or imported file.
    pub fn plan_file(
        &mut self,
        written: &str,
        mut frame: Frame,
        import: bool,
        span: &Span,
    ) -> Result<Vec<Step>> {
        let path =
            locate::task_file(written, &frame, import, self.playbook_dir).map_err(|error| error.at(span))?;
        frame.enter(&path, Path::new(written).parent().unwrap_or(Path::new("")), span)?;
        let items = self.loaded.catalog.items(&path, frame.handlers)?;
        let mut steps = Vec::new();
        self.plan_items(&items, &Arc::new(frame.in_file(&path, self.playbook_dir, span)), &mut steps)?;
        Ok(steps)
    }

    pub fn plan_include(
        &mut self,
        step: &TaskStep,
        target: &IncludeTarget,
        item: IncludedItem,
    ) -> Result<Vec<Step>> {
        let task = &step.task;
        self.count_planned(&task.span)?;
        let mut vars = include_variables(task);
        let mut frame = Frame::clone(&step.frame);
        frame.unknown_items.extend(item.vars.keys().next().filter(|_| !item.is_known).cloned());
        vars.extend(item.vars);
        frame.hosts_may_run_apart |= !item.is_known;
        if task.action.name() == "include" {
            frame =
                frame.inside(&Keywords { when: Vec::new(), vars: Arc::default(), ..task.keywords.clone() });
        }
        frame.add_variables(Level::IncludeParams, &vars);
        if let Some(apply) = task.action.named.get("apply").filter(|apply| !apply.is_null()) {
            frame = frame.inside(&Keywords::applied(apply, self.loaded.catalog.behaviours)?);
        }
        match target {
            IncludeTarget::Tasks(written) => self.plan_file(written, frame, false, &task.span),
            IncludeTarget::Role(request) => {
                frame.keywords.collections.clone_from(&step.keywords.collections);
                self.plan_requested_role(request, Arc::new(vars), frame, &task.span)
            }
        }
    }

    /// The steps of `include_role` or `import_role`. `vars` are the task's.
    pub fn plan_requested_role(
        &mut self,
        request: &RoleRequest,
        vars: Arc<Vars>,
        mut frame: Frame,
        span: &Span,
    ) -> Result<Vec<Step>> {
        let keywords = Keywords { vars, ..Keywords::default() };
        let entry = RoleEntry {
            name: Node::computed(request.name.clone(), span),
            keywords,
            parameters: Vars::default(),
        };
        let role = self.load_role(&entry, Some(request), &frame.keywords.collections)?;
        let config = &self.var_store.settings().config;
        let is_set = config.setting("ANSIBLE_PRIVATE_ROLE_VARS", "defaults", "private_role_vars").is_some();
        let by_setting = is_set
            && !config.private_role_vars
            && config.behaviours.has(Behaviour::SettingPublishesIncludedRoles);
        self.variables.add_role(&role, request.public.unwrap_or(by_setting));
        frame.add_parent_role(span);
        frame.enter(&role.role.dir, &role.role.real_dir, span)?;
        let mut steps = Vec::new();
        self.plan_role(&role, &frame, &mut steps)?;
        Ok(steps)
    }

    /// Its dependencies' tasks and then its own. Their handlers join the play's.
    pub fn plan_role(&mut self, role: &Arc<RoleUse>, outer: &Frame, steps: &mut Vec<Step>) -> Result<()> {
        let frame = outer.in_role(role);
        role.dependencies.iter().try_for_each(|dependency| self.plan_role(dependency, &frame, steps))?;
        let playbook_dir = self.playbook_dir;
        let in_file = |file: &Path| frame.clone().in_file(file, playbook_dir, &role.span);
        if let Some((name, options)) = role.role.arguments.as_ref().filter(|_| role.validate) {
            let provided = mapping_of(&role.parameters, &role.span);
            let context = Value::dict([
                ("type", "role"),
                ("name", &*role.name),
                ("argument_spec_name", &*role.role.entry_point),
                ("path", &*role.role.real_dir.to_string_lossy()),
            ]);
            let args = vec![
                ("argument_spec", options.clone()),
                ("provided_arguments", provided),
                ("validate_args_context", Node::computed(context, &role.span)),
            ];
            let mut task = Task::implied("validate_argument_spec", args, &role.span);
            task.keywords.name = Some(Node::computed(&**name, &role.span));
            task.keywords.tags = vec![Node::computed("always", &role.span)];
            let frame = Arc::new(in_file(&role.role.dir.join("tasks/main.yml")));
            self.plan_task(&Arc::new(task), &frame, steps)?;
        }
        if let Some(file) = &role.role.tasks {
            let items = self.loaded.catalog.items(file, false)?;
            self.plan_items(&items, &Arc::new(in_file(file)), steps)?;
        }
        if let Some(file) = &role.role.handlers {
            let items = self.loaded.catalog.items(file, true)?;
            self.plan_handlers(&items, in_file(file), !frame.roles.iter().any(|it| it.included))?;
        }
        steps.push(Step::EndOfRole(role.identity));
        Ok(())
    }

    pub fn plan_handlers(&mut self, items: &[Item], mut frame: Frame, of_roles: bool) -> Result<()> {
        (frame.handlers, frame.rescue) = (true, Rescue::None);
        let mut steps = Vec::new();
        self.plan_items(items, &Arc::new(frame), &mut steps)?;
        self.handlers.add(handler_tasks(&steps), of_roles);
        Ok(())
    }

    /// Loads an entry of `roles`, or the role of an include.
    pub fn load_role(
        &mut self,
        entry: &RoleEntry,
        request: Option<&RoleRequest>,
        collections: &[Arc<str>],
    ) -> Result<Arc<RoleUse>> {
        let Self { var_store, playbook_dir, host_count, .. } = *self;
        let mut loader = RoleLoader {
            loaded: self.loaded,
            variables: self.variables,
            var_store,
            playbook_dir,
            host_count,
        };
        loader.load(entry, request, collections, &mut Vec::new())
    }

    pub fn count_planned(&mut self, span: &Span) -> Result<()> {
        self.loaded.count_planned(self.host_count, span)
    }

    fn expand_statically(&mut self, node: &Arc<Node>, frame: &Frame) -> Result<Value> {
        self.variables.expand_statically(self.var_store, node, frame)
    }
}
