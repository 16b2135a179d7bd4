//! Finds the services that a file's handlers would restart, whether or not the file changed.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::Runner;
use super::actions::{Module, shell};
use super::handlers::tasks;
use super::include::Target;
use super::plan::{TaskStep, included_file};
use super::worker::{Job, arguments, loop_scopes, notifications};
use crate::data::node::Vars;
use crate::inventory::HostId;
use crate::value::{Map, Value};
use crate::vars::Scope;

pub const SERVICE_MODULES: &[&str] = &["service", "systemd", "systemd_service", "sysvinit"];
const RESTARTING_VERBS: &[&str] = &[
    "restart",
    "reload",
    "try-restart",
    "condrestart",
    "reload-or-restart",
    "try-reload-or-restart",
    "force-reload",
];

/// A handler by position, a host, and the files there whose tasks notify it.
pub type Notified = (usize, HostId, Vec<Arc<str>>);

#[derive(Default)]
struct Reaction {
    services: Vec<Arc<str>>,
    notifies: Vec<Arc<str>>,
}

impl Runner<'_> {
    pub(super) fn record_restarts(&mut self, mut pending: Vec<Notified>) {
        let mut passed_on = HashSet::new();
        while !pending.is_empty() {
            let mut by_handler: BTreeMap<usize, BTreeMap<HostId, Vec<Arc<str>>>> = BTreeMap::new();
            for (handler, host, paths) in pending.drain(..) {
                by_handler.entry(handler).or_default().entry(host).or_default().extend(paths);
            }
            for (handler, files) in by_handler {
                let files: Vec<_> = files.into_iter().collect();
                for step in self.with_included(self.play.handlers.all[handler].step.clone()) {
                    for ((host, paths), notifies) in files.iter().zip(self.restart(&step, &files)) {
                        for next in notifies.iter().flat_map(|name| self.reached_by(name).to_vec()) {
                            let fresh =
                                paths.iter().filter(|&path| passed_on.insert((next, *host, path.clone())));
                            pending.extend(fresh.map(|path| (next, *host, vec![path.clone()])));
                        }
                    }
                }
            }
        }
    }

    /// Records what `step` restarts on each host, and gives what it notifies in turn.
    fn restart(&mut self, step: &TaskStep, files: &[(HostId, Vec<Arc<str>>)]) -> Vec<Vec<Arc<str>>> {
        self.refresh_roster(&step.task.span);
        let stack = step.stack(self.play.variables.stack());
        let job = self.job(step, &stack);
        let on_host = |(host, paths): &(HostId, Vec<Arc<str>>)| {
            let Reaction { services, notifies } = react(&job, *host);
            let mut tree = job.hosts[*host].tree.lock();
            services.iter().for_each(|service| paths.iter().for_each(|path| tree.add_restart(path, service)));
            notifies
        };
        files.par_iter().map(on_host).collect()
    }

    /// The handler, and the tasks of the file that it includes.
    fn with_included(&mut self, step: Arc<TaskStep>) -> Vec<Arc<TaskStep>> {
        let file = included_file(&step.task).ok().filter(|_| step.module == Module::IncludeTasks).cloned();
        let name = file.and_then(|file| self.expand_statically(&file, &step.frame).ok()?.to_text().ok());
        let included =
            name.and_then(|name| self.plan_include(&step, &Target::Tasks(name), Vars::default()).ok());
        std::iter::once(step).chain(tasks(&included.unwrap_or_default())).collect()
    }
}

/// A condition that cannot be settled now counts as true: a needless restart is the smaller harm.
fn react(job: &Job, host: HostId) -> Reaction {
    let (step, mut reaction) = (job.step, Reaction::default());
    let holds = |scope: &Scope| step.keywords.when.iter().all(|it| scope.condition(it).unwrap_or(true));
    for scope in
        loop_scopes(step, job.hosts.scope(job.var_store, host, job.stack)).iter().filter(|it| holds(it))
    {
        let delegate = step.keywords.delegate_to.as_ref().and_then(|it| scope.expand(it).ok());
        let elsewhere =
            delegate.as_ref().and_then(Value::as_str).is_some_and(|it| it != &*job.hosts[host].name);
        if let Some(args) = arguments(step, step.task.action.name(), |node| scope.expand_leniently(node))
            .ok()
            .filter(|_| !elsewhere)
        {
            reaction.services.extend(restarted(step.task.action.name(), &args));
        }
        reaction.notifies.extend(notifications(step, scope).unwrap_or_default());
    }
    reaction
}

fn restarted(module: &str, args: &Map) -> Vec<Arc<str>> {
    let text = |name: &str| args.get(name).and_then(Value::as_str);
    if SERVICE_MODULES.contains(&module) {
        let name = ["name", "service", "unit"].into_iter().find_map(text);
        return name
            .filter(|_| matches!(text("state"), Some("restarted" | "reloaded")))
            .map(Arc::from)
            .into_iter()
            .collect();
    }
    let of_command = |command: &shell::Command| match &command.operands()[..] {
        [verb, units @ ..] if command.program() == "systemctl" && RESTARTING_VERBS.contains(verb) => {
            units.iter().map(|&unit| Arc::from(unit)).collect()
        }
        [name, verb] if command.program() == "service" && RESTARTING_VERBS.contains(verb) => {
            vec![Arc::from(*name)]
        }
        _ => Vec::new(),
    };
    shell::commands(module, args).iter().flat_map(of_command).collect()
}
