//! Adds plays, batches and the work of tasks to the rollout.

use std::sync::Arc;

use serde_json::Value as Json;

use super::log::{RESTS_ON_HOST, Reason};
use super::reach::{CONNECTION_VARIABLES, add_variables, as_json, beside_playbook, known};
use crate::data::node::Node;
use crate::hostfs::tree::Tree;
use crate::hostfs::tree::rollout::{self, Batch, Host, PlaySettings, Rollout, Work};
use crate::input::files;
use crate::inventory::HostId;
use crate::modules::{ModuleKind, short_name};
use crate::playbook::Play;
use crate::run::log::UndecidedFile;
use crate::run::plan::frame::Frame;
use crate::run::plan::step::TaskStep;
use crate::run::state::RunState;
use crate::run::state::hosts::TargetHost;
use crate::run::worker::effect::{Effect, HostReport};
use crate::value::Value;
use crate::vars::Stack;

/// `hosts` are those that `pattern` gives, in their order.
pub fn note_play(state: &mut RunState, play: &Play, pattern: &str, hosts: &[TargetHost]) {
    let name = play.keywords.name.as_ref().unwrap_or(&play.hosts).unexpanded();
    let name = name.to_text().map_or_else(|_| "".into(), |it| it.shown());
    let keywords = match play_keywords(state, play) {
        Ok(_) if hosts.iter().any(|it| it.uncertainty.exists()) => Err(RESTS_ON_HOST),
        keywords => keywords,
    };
    match keywords {
        Err(reason) => state.rollout.refuse(&name, &play.span, reason),
        Ok(keywords) => {
            let is_for_all = pattern == "all"
                && play.order.is_none()
                && hosts.len() == state.var_store.inventory().hosts().count();
            let is_ours = play.span.file().path().starts_with(files::BUILTIN);
            open_play(state, PlaySettings { number: 0, name, keywords }, hosts, is_for_all, is_ours);
        }
    }
}

pub fn open_play(
    state: &mut RunState,
    settings: PlaySettings,
    hosts: &[TargetHost],
    is_for_all: bool,
    is_ours: bool,
) {
    let limit = state.limit.hosts(&state.var_store).unwrap_or_default();
    let log = &mut state.rollout;
    log.is_ours = is_ours;
    if log.is_open() {
        log.rollout.plays.push(rollout::Play {
            settings: PlaySettings { number: log.rollout.plays.len() + 1, ..settings },
            hosts: hosts.iter().filter(|it| limit.contains(it.host)).map(|it| it.host.index()).collect(),
            is_for_all,
            batches: Vec::new(),
        });
    }
}

fn play_keywords(state: &mut RunState, play: &Play) -> Result<serde_json::Map<String, Json>, Reason> {
    let mut keywords = serde_json::Map::new();
    let mut value = |node: &Option<Arc<Node>>| {
        let value = node.as_ref().map(|node| known(state.expand_statically(node, &Frame::default())));
        Ok::<_, Reason>(value.transpose()?.filter(|it| !matches!(it, Value::None | Value::Omit)))
    };
    for (name, node) in [("serial", &play.serial), ("max_fail_percentage", &play.max_fail_percentage)] {
        if let Some(value) = value(node)? {
            keywords.insert(name.into(), as_json(&value, &mut false)?);
        }
    }
    if let Some(value) = value(&play.force_handlers)? {
        let is_forced = value.as_ansible_boolean().ok_or("has a `force_handlers` that is no boolean")?;
        keywords.insert("force_handlers".into(), is_forced.into());
    }
    // The list of hosts has any other order in it.
    if value(&play.order)?.is_some_and(|it| it.as_str() == Some("shuffle")) {
        keywords.insert("order".into(), "shuffle".into());
    }
    let strategy = value(&play.strategy)?;
    let strategy =
        strategy.as_ref().and_then(Value::as_str).map(|it| short_name(it).trim_start_matches("mitogen_"));
    match strategy {
        None | Some("debug") => {}
        Some(name @ ("linear" | "free" | "host_pinned")) => {
            _ = keywords.insert("strategy".into(), name.into())
        }
        Some(_) => return Err("has a strategy that a deploy does not know".into()),
    }
    Ok(keywords)
}

pub fn note_batch(state: &mut RunState, targets: &[TargetHost]) {
    let log = &mut state.rollout;
    let Some(play) = log.rollout.plays.last_mut() else { return };
    play.batches.push(Batch { size: targets.len(), turns: Vec::new() });
    targets.iter().for_each(|it| log.end_flush(it.host));
    log.beside_playbook.clear();
    for target in targets.iter().filter(|_| !log.is_ours) {
        let own = state.hosts[target.host].play.vars_files.iter();
        let own = own
            .flat_map(|it| CONNECTION_VARIABLES.iter().copied().filter(|name| it.vars.contains_key(*name)));
        for name in beside_playbook(&state.var_store, target.host).chain(own) {
            if !log.beside_playbook.contains(&name) {
                log.beside_playbook.push(name);
            }
        }
    }
}

/// Call it with the reports of a task, before their effects are applied.
pub fn note_task(
    state: &mut RunState,
    step: &TaskStep,
    stack: &Stack,
    hosts: &[TargetHost],
    reports: &[HostReport],
) {
    if state.rollout.is_open()
        && !step.frame.handlers
        && let Err(reason) = add_task(state, step, stack, hosts, reports)
    {
        state.rollout.refuse_task(&step.origin, reason);
    }
}

fn add_task(
    state: &mut RunState,
    step: &TaskStep,
    stack: &Stack,
    hosts: &[TargetHost],
    reports: &[HostReport],
) -> Result<(), Reason> {
    let (variables, mut shares) = (variables_to_hand_on(state, stack), Vec::<rollout::Share>::new());
    let only_steers = matches!(
        step.kind,
        ModuleKind::GatherFacts | ModuleKind::Meta | ModuleKind::IncludeTasks | ModuleKind::IncludeRole
    );
    for (target, report) in hosts.iter().zip(reports).filter(|(_, report)| report.ran.possible().is_some()) {
        for effect in &report.effects {
            match effect {
                Effect::Undeployable(reason) => return Err(reason.clone()),
                Effect::Deploy(work) => {
                    let work = with_variables(state, work, target.host, stack, &variables)?;
                    let is_fatal = state.var_store.settings().config.error_on_missing_handler;
                    if is_fatal && work.notify.iter().any(|name| state.handlers_for(name).is_empty()) {
                        return Err("notifies a handler that does not exist, which stops Ansible".into());
                    }
                    state.rollout.notify(target.host, &work.notify);
                    // Most hosts have the same work, of which one copy will do.
                    let work =
                        shares.last().map(|it| &it.work).filter(|it| **it == work).cloned().unwrap_or(work);
                    shares.push(state.rollout.share(target.host, work));
                }
                _ => {}
            }
        }
        if state.tolerance.waivers.any_met() {
            return Err("has a known fault, at which Ansible stops".into());
        }
        if step.kind == ModuleKind::File {
            require_unsupplied_result(state, step)?;
        }
        let known_hosts = &mut state.rollout.rollout.hosts;
        known_hosts.resize_with(known_hosts.len().max(target.host.index() + 1), Host::default);
        known_hosts[target.host.index()].is_reached |= !only_steers;
    }
    state.rollout.add_turn(&step.origin, shares);
    Ok(())
}

/// With no input that answers for the host, a result is unknown, and whatever rests on it is refused in its turn.
pub fn require_unsupplied_result(state: &RunState, step: &TaskStep) -> Result<(), Reason> {
    let request = state.request;
    let is_answered =
        request.base.is_some() || request.witness.is_some() || request.results.has_entries_for(step);
    let is_registered = step.task.register.is_some() || !step.task.projections.is_empty();
    match is_answered && is_registered && !state.rollout.is_ours {
        true => {
            Err("registers what --base, --results or --recording says of a host, which may have changed"
                .into())
        }
        false => Ok(()),
    }
}

/// The connection variables that something other than the inventory may define for a task.
pub fn variables_to_hand_on(state: &RunState, stack: &Stack) -> Vec<&'static str> {
    let is_defined = |name: &&str| {
        state.rollout.beside_playbook.contains(name)
            || state.var_store.extra_vars().contains_key(*name)
            || state.var_store.is_set_on_any_host(name)
            || stack.layers().iter().any(|layer| layer.vars.contains_key(*name))
    };
    CONNECTION_VARIABLES.iter().copied().filter(|name| !state.rollout.is_ours && is_defined(name)).collect()
}

pub fn with_variables(
    state: &RunState,
    work: &Arc<Work>,
    host: HostId,
    stack: &Stack,
    names: &[&'static str],
) -> Result<Arc<Work>, Reason> {
    let mut work = work.clone();
    let delegate = work.reach.delegate.as_ref().map(|name| state.var_store.inventory().host_id(name));
    let of_delegate = delegate.flatten().into_iter().flat_map(|it| beside_playbook(&state.var_store, it));
    let names: Vec<_> = names.iter().copied().chain(of_delegate).collect();
    match delegate.unwrap_or(Some(host)) {
        _ if names.is_empty() => {}
        Some(target) => {
            let scope = state.hosts.scope(&state.var_store, target, stack);
            add_variables(&mut Arc::make_mut(&mut work).reach, &scope, &names)?;
        }
        None => return Err("is delegated to a host outside the inventory, with connection variables".into()),
    }
    Ok(work)
}

/// `names` are those of the inventory's hosts, and `trees` the ones that the output gets.
pub fn finish(
    mut log: super::log::RolloutLog,
    names: Vec<Arc<str>>,
    trees: &[Tree],
    undecided: &[UndecidedFile],
) -> Rollout {
    if let Some(file) = undecided.first() {
        log.refuse(&file.path, &file.task, RESTS_ON_HOST);
    }
    let rendered: foldhash::HashSet<_> = trees.iter().map(Tree::host).collect();
    let mut turns = log.rollout.plays.iter().flat_map(|play| &play.batches).flat_map(|batch| &batch.turns);
    let is_astray = |work: &Work| work.reach.delegate.as_ref().is_some_and(|it| !rendered.contains(it));
    let writes_astray = |share: &rollout::Share| {
        matches!(share.work.kind, rollout::WorkKind::Files { .. }) && is_astray(&share.work)
    };
    if let Some(task) = turns.find(|turn| turn.shares.iter().any(writes_astray)).map(|turn| turn.task.clone())
    {
        log.refuse_task(&task, "is delegated to a host that this render leaves out".into());
    }
    log.rollout.hosts.resize_with(names.len(), Host::default);
    log.rollout.hosts.iter_mut().zip(names).for_each(|(host, name)| host.name = name);
    log.rollout
}
