//! Runs one task on all its hosts against a frozen variable store, then applies the effects in order.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

use super::actions::{Meta, Module};
use super::doubt::{Doubt, Truth};
use super::evaluate::{diagnostics, explained, flag};
use super::hosts::{Failure, Member};
use super::plan::{Catch, TaskStep};
use super::worker::{Effect, Job, Report};
use super::{Flow, Progress, Runner, Stop};
use crate::data::node::Node;
use crate::input::files;
use crate::input::localhost_changes::Extent;
use crate::inventory::HostId;
use crate::modules::Sources;
use crate::value::{Cause, Error, Result};
use crate::vars::Stack;

impl Runner<'_> {
    pub(super) fn run_task(&mut self, step: &Arc<TaskStep>, members: &[Member]) -> Flow {
        self.progress_done += 1;
        let mut takers = self.takers(step, members);
        let Some(first) = takers.first().map(|member| member.host) else { return Ok(()) };
        if let Some(hook) = &self.request.progress {
            let total = self.progress_total.max(self.progress_done);
            hook(Progress { task: &step.origin.name, done: self.progress_done - 1, total });
        }
        self.refresh_roster(&step.task.span);
        let stack = step.stack(self.play.variables.stack());
        let run_once = match self.keyword(step.keywords.run_once.as_ref(), first, &stack)? {
            _ if matches!(step.module, Module::Meta(_)) => false,
            Truth::Maybe(doubt) => {
                takers.iter_mut().for_each(|member| member.doubt.add(&doubt));
                false
            }
            known => known.is_yes(),
        };
        if run_once && self.play.unordered {
            return Err(Error::unsupported("`run_once` under the `free` strategy")
                .at(&step.task.span)
                .into());
        }
        let once = run_once || step.module.runs_once();
        if once {
            takers.truncate(1);
        }
        if matches!(step.module, Module::Remote | Module::File | Module::Templated) {
            self.ledger.may_await(step.label(), &step.task.span);
        }
        let reports = self.evaluate(step, &stack, &takers);
        self.note_changes_on_localhost(step, &takers);
        let any_failed = reports.iter().any(|report| report.failure.is_some());
        let fatal = step.keywords.any_errors_fatal.as_ref();
        let by_default = fatal.is_none() && self.var_store.settings().config.any_errors_fatal;
        let stops_all = any_failed && (once || by_default || self.keyword(fatal, first, &stack)?.is_yes());
        self.apply(step, &takers, reports, run_once, stops_all)
    }

    fn note_changes_on_localhost(&self, step: &TaskStep, takers: &[Member]) {
        let is_reached =
            |local: &HostId| step.keywords.delegate_to.is_some() || takers.iter().any(|it| it.host == *local);
        let Some(local) = self.var_store.inventory().host_id("localhost").filter(is_reached) else { return };
        let project = files::absolute(&self.playbook_dir);
        for (path, is_tree) in self.hosts[local].tree.lock().changed_paths() {
            let extent = match is_tree {
                true if project.starts_with(path) => Extent::NewFilesInTree,
                true => Extent::Tree,
                false => Extent::File,
            };
            self.var_store.loader().changed.add(path.as_ref(), extent);
        }
    }

    fn keyword(&self, node: Option<&Arc<Node>>, host: HostId, stack: &Stack) -> Result<Truth> {
        if node.is_none() {
            return Ok(Truth::No);
        }
        let scope = self.hosts.scope(&self.var_store, host, stack);
        match flag(&scope, node) {
            Err(error) if error.is_unknown() => Ok(Truth::Maybe(Doubt::of(&error))),
            known => known.map(Truth::from).map_err(|error| explained(&scope, error)),
        }
    }

    pub(super) fn job<'a>(&'a self, step: &'a TaskStep, stack: &'a Stack) -> Job<'a> {
        Job {
            step,
            stack,
            var_store: &self.var_store,
            hosts: &self.hosts,
            results: &self.request.results,
            store: &self.store,
            sources: Sources::new(&step.frame.search_path, &self.var_store.loader().changed),
            playbook_dir: &self.playbook_dir,
        }
    }

    fn evaluate(&self, step: &TaskStep, stack: &Stack, takers: &[Member]) -> Vec<Report> {
        let job = self.job(step, stack);
        // A limit ends the run, so the other hosts need not each reach it too.
        let is_over = AtomicBool::new(false);
        let run = |member: &Member| {
            let report = if is_over.load(Ordering::Relaxed) { Report::default() } else { job.run(member) };
            let is_limit = |it: &Effect| matches!(it, Effect::Refuse(error) if error.is_limit());
            if report.effects.iter().any(is_limit) {
                is_over.store(true, Ordering::Relaxed);
            }
            report
        };
        // Hosts that delegate may write to one tree, so their order matters.
        if takers.len() == 1 || step.keywords.delegate_to.is_some() {
            return takers.iter().map(run).collect();
        }
        takers.par_iter().map(run).collect()
    }

    fn apply(
        &mut self,
        step: &Arc<TaskStep>,
        takers: &[Member],
        reports: Vec<Report>,
        run_once: bool,
        stops_all: bool,
    ) -> Flow {
        let batch = self.play.roster.batch.clone();
        let (mut includes, mut changes, mut chosen) = (Vec::new(), Vec::new(), Vec::new());
        let mut refused = false;
        for (member, report) in takers.iter().zip(reports) {
            let host = member.host;
            let sharers = if run_once { &batch[..] } else { std::slice::from_ref(member) };
            for effect in report.effects {
                match effect {
                    Effect::Learn { delegate: Some(delegate), fact } => {
                        fact.apply(Arc::make_mut(&mut self.var_store), delegate, &step.task.span)
                    }
                    Effect::Learn { delegate: None, fact } => {
                        let var_store = Arc::make_mut(&mut self.var_store);
                        sharers.iter().for_each(|it| fact.apply(var_store, it.host, &step.task.span));
                    }
                    Effect::Regroup(change) => changes.push(*change),
                    Effect::Include(include) => includes.push((host, *include)),
                    Effect::Notify(notice) => self.notify(host, notice, &step.task.span),
                    Effect::Report(diagnostic) => self.diagnostics.push(*diagnostic),
                    Effect::Unplaced { path, doubt } => {
                        self.ledger.unplaced(&self.hosts[host].name, &path, &step.task.span, &doubt)
                    }
                    Effect::NotRun { module, writes_files } => {
                        self.ledger.not_run(&module, writes_files, &step.task.span)
                    }
                    Effect::Refuse(error) => {
                        refused = true;
                        self.io_failed |= matches!(error.cause(), Cause::Io);
                        self.diagnostics.extend(diagnostics(&error));
                    }
                }
            }
            let state = &mut self.hosts[host];
            state.play.may_have_failed.add(&report.may_have_failed);
            if report.failure.is_some() {
                (state.failure, state.dropped) = (report.failure, step.frame.catch == Catch::Nothing);
                self.play.roster.mark_changed();
            }
            match (step.module, report.ran.possible(), step.frame.role()) {
                (Module::Meta(_), Some(doubt), _) => chosen.push(Member { host, doubt }),
                (_, Some(_), Some(role)) => {
                    let (ran, _) = state.play.roles.entry(role.identity).or_insert((Truth::No, Truth::No));
                    *ran = ran.or(&report.ran);
                }
                _ => {}
            }
        }
        if refused {
            return Err(Stop::Reported);
        }
        for member in batch.iter().filter(|_| stops_all) {
            let spread =
                || Box::new(Failure { spread_from: Some(step.task.span.clone()), ..Failure::default() });
            self.hosts[member.host].failure.get_or_insert_with(spread);
        }
        self.regroup(changes, &step.task.span)?;
        if matches!(step.module, Module::Meta(meta) if meta != Meta::Nothing) {
            self.run_meta(step, &chosen)?;
        }
        self.run_includes(step, includes)
    }
}
