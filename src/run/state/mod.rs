//! All that changes while a playbook runs.

pub mod groups;
pub mod hosts;
pub mod inventory_change;
pub mod limit;
pub mod play_hosts;

use std::path::PathBuf;
use std::sync::Arc;

use super::convert::magic;
use super::known_files::KnownFiles;
use super::listing::recorder::Recorder;
use super::log::RunLog;
use super::plan::frame::Frame;
use super::plan::handlers::Handlers;
use super::plan::planner::Planner;
use super::plan::role_loader::Loaded;
use super::plan::step::TaskStep;
use super::plan::variables::{MagicSlot, PlayVariables};
use super::progress::ProgressCounter;
use super::request::Request;
use super::rollout::log::RolloutLog;
use super::tolerance::Tolerance;
use super::uncertainty::{Truth, Uncertainty};
use crate::data::node::{Node, Vars};
use crate::diagnostic::source::Span;
use crate::hostfs::store::Store;
use crate::input::ansible_version::Behaviour;
use crate::input::files;
use crate::inventory::VarsPlugins;
use crate::value::{Error, Result, Value};
use crate::vars::{Layer, Level, Stack, VarStore};
use groups::UndecidedGroups;
use hosts::{Hosts, TargetHost};
use inventory_change::InventoryChange;
use limit::Limit;
use play_hosts::PlayHosts;

pub struct RunState<'a> {
    pub request: &'a Request,
    pub var_store: Arc<VarStore>,
    pub store: Store,
    pub loaded: Loaded,
    pub hosts: Hosts,
    pub undecided_groups: UndecidedGroups,
    /// Those that only a host in another state would join. They decide nothing but which plays are listed.
    pub skipped_groups: UndecidedGroups,
    pub limit: Limit,
    pub play: PlayState,
    pub log: RunLog,
    pub rollout: RolloutLog,
    pub recorder: Recorder,
    pub known_files: KnownFiles,
    pub tolerance: Arc<Tolerance>,
}

/// The state of the play that is running. Each batch starts from a copy.
#[derive(Clone, Default)]
pub struct PlayState {
    /// The directory of its playbook.
    pub dir: PathBuf,
    pub variables: PlayVariables,
    pub handlers: Handlers,
    pub play_hosts: PlayHosts,
    /// Hosts do not wait for each other in Ansible.
    pub unordered: bool,
    /// By `meta: end_play`.
    pub ended: Truth,
    /// How often `meta: clear_host_errors` has run.
    pub errors_cleared: usize,
    /// It has a strategy that we cannot follow.
    pub unsupported: Uncertainty,
}

impl<'a> RunState<'a> {
    pub fn new(var_store: Arc<VarStore>, request: &'a Request) -> Self {
        let tolerance = Arc::new(Tolerance::new(request));
        Self {
            request,
            store: Store::default(),
            recorder: Recorder::default(),
            known_files: KnownFiles::default(),
            loaded: Loaded::new(&var_store, tolerance.clone()),
            rollout: RolloutLog::default(),
            tolerance,
            hosts: Hosts::new(var_store.inventory(), request.base.clone()),
            undecided_groups: UndecidedGroups::default(),
            skipped_groups: UndecidedGroups::default(),
            limit: Limit::new(request.limit.clone()),
            play: PlayState::default(),
            log: RunLog { progress: ProgressCounter::new(request.progress.clone()), ..RunLog::default() },
            var_store,
        }
    }

    pub fn planner(&mut self) -> Planner<'_> {
        Planner {
            loaded: &mut self.loaded,
            var_store: &self.var_store,
            variables: &mut self.play.variables,
            handlers: &mut self.play.handlers,
            tags: &self.request.tags,
            playbook_dir: &self.play.dir,
            host_count: self.hosts.len(),
        }
    }

    /// Fails with `error`, unless `--allow-unknown` lets the run go on with what follows being uncertain.
    pub fn accept_unsupported(&mut self, error: &Error) -> Result<Uncertainty> {
        let (uncertainty, warning) = self.tolerance.accept_unsupported(error)?;
        self.log.diagnostics.push(warning);
        Ok(uncertainty)
    }

    /// Runs the vars plugins that a playbook or a role has brought.
    pub fn follow_vars_plugins(&mut self) -> Result<()> {
        if self.var_store.settings().plugins.count() == 0 {
            return Ok(());
        }
        Arc::make_mut(&mut self.var_store).change_inventory(|_| Ok(()))
    }

    pub fn expand_statically(&mut self, node: &Arc<Node>, frame: &Frame) -> Result<Value> {
        self.play.variables.expand_statically(&self.var_store, node, frame)
    }

    /// The positions of the handlers that a notification reaches.
    pub fn handlers_for(&mut self, notification: &Arc<str>) -> Arc<[usize]> {
        self.play.handlers.notified_by(notification, &mut self.play.variables, &self.var_store)
    }

    /// The variables that `step` sees on every host.
    pub fn stack_for(&mut self, step: &TaskStep) -> Stack {
        self.play.play_hosts.refresh(&self.hosts, &mut self.play.variables, &step.task.span);
        step.stack(self.play.variables.stack())
    }

    /// Starts the state of a play that has these variables.
    pub fn open_play(&mut self, vars: Vars, name: Value, span: &Span) {
        self.play = PlayState { dir: std::mem::take(&mut self.play.dir), ..PlayState::default() };
        self.loaded.extent.plays.push(false);
        self.play.variables = PlayVariables::new(self.var_store.settings().config.hash_behaviour, span);
        let variables = &mut self.play.variables;

        variables.add(Layer::new(Level::PlayVars, vars));
        let request = self.request;
        let are_tuples = self.var_store.settings().config.behaviours.has(Behaviour::TagsAreTuples);
        let tags = |tags: Vec<Value>| if are_tuples { Value::tuple(tags) } else { tags.into() };
        let fixed = [
            ("ansible_play_name", name),
            (
                "ansible_inventory_sources",
                Value::tuple(
                    request
                        .inventories
                        .iter()
                        .map(|it| files::absolute(it).to_string_lossy().as_ref().into()),
                ),
            ),
            ("ansible_run_tags", tags(request.tags.only.iter().cloned().map(Value::from).collect())),
            ("ansible_skip_tags", tags(request.tags.skip.iter().cloned().map(Value::from).collect())),
        ];
        let limit =
            request.limit.as_deref().filter(|_| self.limit.is_visible).map(|it| ("ansible_limit", it.into()));
        variables.add(magic(fixed.into_iter().chain(limit), span));
        variables.set(MagicSlot::Groups, self.undecided_groups.groups.clone());
    }

    /// The hosts of `batch` that are to be evaluated.
    pub fn open_batch(&mut self, batch: &[TargetHost]) -> Result<Vec<TargetHost>> {
        let extent = &mut self.loaded.extent;
        extent.hosts_in_plays.extend(batch.iter().map(|it| self.hosts[it.host].name.clone()));
        extent.plays.last_mut().into_iter().for_each(|has_hosts| *has_hosts |= !batch.is_empty());
        self.play.play_hosts.start_batch(batch, &self.hosts);
        let limit = self.limit.hosts(&self.var_store)?;
        let wanted = |it: &&TargetHost| self.hosts[it.host].failure.is_none() && limit.contains(it.host);
        Ok(batch.iter().filter(wanted).cloned().collect())
    }

    pub fn change_inventory(&mut self, mut changes: Vec<InventoryChange>, span: &Span) -> Result<()> {
        self.skipped_groups.changes.extend(changes.extract_if(.., |it| it.uncertainty.is_skipped()));
        if changes.is_empty() {
            return Ok(());
        }
        let (undecided, decided): (Vec<_>, Vec<_>) =
            changes.into_iter().partition(|it| it.uncertainty.exists());

        let joined = Arc::make_mut(&mut self.var_store).change_inventory(|inventory| {
            let mut joined = Vec::new();
            for change in &decided {
                let host = change.apply(inventory, &[], span)?;
                joined.extend(change.joins_play.then_some(host));
            }
            Ok(joined)
        })?;
        self.hosts.add_new_hosts(self.var_store.inventory());
        self.limit.inventory_changed();
        if !joined.is_empty() {
            self.play.play_hosts.extend(&joined);
        }
        self.undecided_groups.changes.extend(undecided);
        if !self.undecided_groups.changes.is_empty() {
            self.undecided_groups.mark_unknown(Arc::make_mut(&mut self.var_store), &self.play.dir, span)?;
            self.play.variables.set(MagicSlot::Groups, self.undecided_groups.groups.clone());
        }
        Ok(())
    }
}
