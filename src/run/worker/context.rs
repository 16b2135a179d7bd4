//! A task, with all that its hosts share.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use crate::hostfs::store::Store;
use crate::inventory::HostId;
use crate::modules::Sources;
use crate::playbook::TaskUse;
use crate::profiles::assumed::Assumptions;
use crate::run::known_files::KnownFiles;
use crate::run::plan::handlers::Handlers;
use crate::run::plan::step::TaskStep;
use crate::run::recording::Witness;
use crate::run::results::Results;
use crate::run::rollout::log::RolloutLog;
use crate::run::state::RunState;
use crate::run::state::hosts::Hosts;
use crate::run::tolerance::Tolerance;
use crate::vars::{Stack, VarStore};

pub struct TaskContext<'a> {
    pub step: &'a TaskStep,
    pub stack: &'a Stack,
    pub var_store: &'a Arc<VarStore>,
    pub hosts: &'a Hosts,
    pub assumptions: &'a Assumptions,
    pub witness: Option<&'a dyn Witness>,
    pub results: &'a Results,
    pub handlers: &'a Handlers,
    /// Some input says what hosts hold or answer.
    pub knows_hosts: bool,
    /// The same, or else that they are fresh installs.
    pub settles_state: bool,
    /// Nobody reads the steps of a render that only looks for faults.
    pub lists_steps: bool,
    pub store: &'a Store,
    pub known_files: &'a KnownFiles,
    pub rollout: &'a RolloutLog,
    pub tolerance: &'a Tolerance,
    pub sources: Sources<'a>,
    pub playbook_dir: &'a Path,
    connection_variables: OnceLock<Vec<Arc<str>>>,
}

impl<'a> TaskContext<'a> {
    pub fn new(state: &'a RunState, step: &'a TaskStep, stack: &'a Stack) -> Self {
        let lists_steps = !state.var_store.settings().observer.as_ref().is_some_and(|it| it.goes_on);
        Self {
            step,
            stack,
            var_store: &state.var_store,
            hosts: &state.hosts,
            assumptions: &state.request.assumptions,
            witness: state.request.witness.as_deref(),
            results: &state.request.results,
            handlers: &state.play.handlers,
            knows_hosts: state.request.knows_hosts,
            lists_steps,
            settles_state: lists_steps && (state.request.knows_hosts || state.request.base.is_some()),
            store: &state.store,
            known_files: &state.known_files,
            connection_variables: OnceLock::new(),
            rollout: &state.rollout,
            tolerance: &state.tolerance,
            sources: Sources::new(&step.frame.search_path, &state.var_store.loader().changed),
            playbook_dir: &state.play.dir,
        }
    }

    /// Those that the playbook sets for this task, over the inventory's.
    pub fn connection_variables(&self) -> &[Arc<str>] {
        self.connection_variables.get_or_init(|| self.var_store.connection_variables_in(self.stack))
    }

    pub fn note_question(&self, host: HostId, command: &Arc<str>) {
        self.results.note_question(self.step, host, self.var_store.inventory(), self.task_use(host), command);
    }

    /// Which use of the task this is. Only the uses of file modules and of those that need a host are counted.
    pub fn task_use(&self, host: HostId) -> TaskUse {
        let task = self.step.id;
        TaskUse { task, number: self.hosts[host].uses.get(&task).copied().unwrap_or(1) }
    }
}
