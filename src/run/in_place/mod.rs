//! Evaluates a file of tasks for one host of a running Ansible, into the steps that the host is to take.
//!
//! Nothing is known of the host's files, so each call of a module starts from an empty tree, and only its journal counts.

mod item;
mod refusal;

use std::path::PathBuf;
use std::sync::Arc;

use super::convert::{flag, texts, with_scope_help};
use super::plan::frame::{Frame, Inclusion};
use super::plan::includes::{IncludeTarget, IncludedItem, included_file};
use super::plan::planner::Planner;
use super::plan::role_loader::Loaded;
use super::plan::role_use::RoleUse;
use super::plan::step::{Step, TaskStep};
use super::tags::Tags;
use super::tolerance::Tolerance;
use super::worker::loops::loop_scopes;
use crate::data::node::Vars;
use crate::diagnostic::source::Span;
use crate::hostfs::store::Store;
use crate::modules::ModuleKind;
use crate::playbook::{Keywords, Role};
use crate::value::{Error, Result};
use crate::vars::{Scope, Stack, VarStore};
pub use item::InPlaceTask;
use refusal::refused;

/// What stands around our task in the playbook.
pub struct Surroundings {
    pub span: Span,
    pub playbook_dir: PathBuf,
    /// Outermost first.
    pub roles: Vec<OuterRole>,
    /// The directory of each file that includes it, as the include spelled that.
    pub includes: Vec<PathBuf>,
    pub is_handler: bool,
    /// Those that the tasks inherit.
    pub keywords: Keywords,
    pub tags: Tags,
    pub is_check: bool,
}

#[derive(serde::Deserialize)]
pub struct OuterRole {
    pub dir: PathBuf,
    name: Arc<str>,
    collection: Option<Arc<str>>,
}

/// It goes on after a fault, so the error holds those of all tasks.
pub fn evaluate(var_store: &Arc<VarStore>, file: &str, around: &Surroundings) -> Result<Vec<InPlaceTask>> {
    let planner = Planner {
        loaded: &mut Loaded::new(var_store, Arc::new(Tolerance::none())),
        var_store,
        variables: &mut Default::default(),
        handlers: &mut Default::default(),
        tags: &around.tags,
        playbook_dir: &around.playbook_dir,
        host_count: 1,
    };
    let mut walk = Walk { planner, around, store: Store::default(), tasks: Vec::new(), faults: Vec::new() };
    let steps = walk.planner.plan_file(file, around.frame(var_store), true, &around.span)?;
    walk.steps(&steps);
    Error::join(walk.faults).map_or(Ok(walk.tasks), Err)
}

impl Surroundings {
    /// Its roles only say where files are. Their variables come from Ansible.
    fn frame(&self, var_store: &VarStore) -> Frame {
        let mut frame = Frame::new(self.keywords.clone(), var_store.settings().config.hash_behaviour);
        let bare = |OuterRole { dir, name, collection }: &OuterRole| RoleUse {
            identity: 0,
            name: name.clone(),
            collection: collection.clone(),
            role: Arc::new(Role { dir: dir.clone(), real_dir: dir.clone(), ..Role::default() }),
            keywords: Keywords::default(),
            parameters: Vars::default(),
            dependencies: Vec::new(),
            defaults: Vars::default(),
            exports: Vars::default(),
            entry_vars_win: false,
            allow_duplicates: false,
            included: false,
            validate: false,
            span: self.span.clone(),
        };
        frame.roles.extend(self.roles.iter().map(bare).map(Arc::new));
        frame.inclusions.extend(
            self.includes.iter().map(|dir| Inclusion { path: dir.clone(), written_dir: dir.clone() }),
        );
        frame.handlers = self.is_handler;
        frame
    }
}

struct Walk<'a> {
    planner: Planner<'a>,
    around: &'a Surroundings,
    store: Store,
    tasks: Vec<InPlaceTask>,
    faults: Vec<Error>,
}

impl Walk<'_> {
    fn steps(&mut self, steps: &[Step]) {
        for step in steps {
            match step {
                Step::Task(step) => {
                    let scope = Scope::without_host(self.planner.var_store, &step.stack(&Stack::default()));
                    if let Err(error) = self.task(step, &scope) {
                        let is_hidden = flag(&scope, step.keywords.no_log.as_ref()).unwrap_or(true);
                        let explained = |it: &Error| {
                            refusal::explained(with_scope_help(&scope, it.clone()), step, is_hidden)
                        };
                        self.faults.extend(error.each().map(explained));
                    }
                }
                Step::Block { body, rescue, always } => {
                    match rescue.iter().chain(always).find_map(first_task) {
                        Some(first) => self.faults.push(refused("a block with `rescue` or `always`", first)),
                        None => self.steps(body),
                    }
                }
                Step::EndOfRole(_) => {
                    let error = Error::new("`import_role` cannot be done in place").at(&self.around.span);
                    self.faults.push(error.help("move it out of the file that this task names"));
                }
            }
        }
    }

    fn task(&mut self, step: &TaskStep, scope: &Scope) -> Result<()> {
        refusal::check_even_if_skipped(step)?;
        let is_reached = |scope: &Scope| {
            step.keywords.when.iter().try_fold(true, |all, it| Ok::<_, Error>(all && scope.condition(it)?))
        };
        let items = match loop_scopes(step, scope.clone()) {
            // A false `when` excuses an undefined loop.
            Err(error) if error.is_undefined() && matches!(is_reached(scope), Ok(false)) => Vec::new(),
            items => items?,
        };
        let mut task = InPlaceTask::new(step, scope);
        for scope in &items {
            if !is_reached(scope)? {
                continue;
            }
            refusal::check(step, scope, self.around.is_check)?;
            if step.kind == ModuleKind::IncludeTasks {
                let file = texts(&scope.expand(included_file(&step.task)?)?)?.concat();
                let item = IncludedItem { vars: loop_variables(step, scope), is_known: true };
                let steps = self.planner.plan_include(step, &IncludeTarget::Tasks(file.into()), item)?;
                self.steps(&steps);
            } else {
                task.add_item(step, scope, &self.store)?;
            }
        }
        self.tasks.extend((step.kind != ModuleKind::IncludeTasks).then_some(task));
        Ok(())
    }
}

/// Those of the item that `scope` is for.
fn loop_variables(step: &TaskStep, scope: &Scope) -> Vars {
    let naming = ["ansible_loop_var", "ansible_index_var"];
    let named = naming.into_iter().filter_map(|name| Some(Arc::from(scope.definition(name)?.as_str()?)));
    let names = named.chain(naming.into_iter().chain(["ansible_loop"]).map(Arc::from));
    names
        .filter(|_| step.task.loop_spec.is_some())
        .filter_map(|name: Arc<str>| Some((name.clone(), scope.definition(&name)?)))
        .collect()
}

fn first_task(step: &Step) -> Option<&TaskStep> {
    match step {
        Step::Task(step) => Some(step),
        Step::Block { body, .. } => body.iter().find_map(first_task),
        Step::EndOfRole(_) => None,
    }
}
