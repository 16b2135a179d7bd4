//! Runs playbooks and their plays: the choice of hosts, batches and the order of sections.

use std::path::Path;
use std::sync::Arc;

use super::convert::{boolean, integer, listed, magic, texts};
use super::listing::play::play_step;
use super::plan::frame::Frame;
use super::plan::locate;
use super::plan::step::Step;
use super::plan::unseen::Unseen;
use super::play_arguments::validation_task;
use super::rollout::tasks::{note_batch, note_play};
use super::state::hosts::{HostPlayState, TargetHost};
use super::state::play_hosts::PlayHosts;
use super::state::{PlayState, RunState};
use super::stop::{Flow, Stop};
use super::strategy::{Strategy, list_for_other_states};
use super::uncertainty::Uncertainty;
use super::vars_files::{answer_prompts, load_own_vars_files, load_shared_vars_files};
use crate::data::node::{Node, Vars};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Code, Diagnostic};
use crate::input::ansible_cfg::Gathering;
use crate::input::{collections, files};
use crate::modules::short_name;
use crate::playbook::missing::{AbsentRole, ContentKind};
use crate::playbook::{Import, Item, Keywords, Play, PlaybookEntry, Task, invalid};
use crate::value::{Error, Result, Value};
use crate::vars::{Layer, Level};

/// `imported` holds the variables, conditions and tags of the `import_playbook` entries above.
pub fn run_playbook(state: &mut RunState, path: &Path, imported: &Keywords, above: &Frame) -> Flow {
    let dir = path.parent().unwrap_or(Path::new(""));
    let entries = match state.loaded.catalog.playbook(path) {
        Ok(entries) => entries,
        Err(error) => match error.diagnostic().span.clone() {
            Some(span) => return unless_known(state, Err(error.into()), &span),
            None => return Err(error.into()),
        },
    };
    for entry in entries {
        let (done, span) = match &entry {
            PlaybookEntry::Play(play) => (run_play(state, play, dir, imported), &play.span),
            PlaybookEntry::Import(import) => {
                (run_import(state, import, dir, imported, above), &import.path.span)
            }
        };
        unless_known(state, done, span)?;
    }
    Ok(())
}

/// A known fault that the play at `span` cannot get past costs the rest of that play, and the run goes on.
fn unless_known(state: &mut RunState, done: Flow, span: &Span) -> Flow {
    let uncertainty = match done {
        Err(Stop::Error(error)) => state.tolerance.accept_known(error.at(span))?,
        done => return done,
    };
    state.log.unknown_writes(&"(hosts not known)".into(), "(the rest of this play)", span, &uncertainty);
    for host in state.var_store.inventory().hosts().chain(state.var_store.inventory().host_id("localhost")) {
        state.hosts[host].play = HostPlayState::default();
    }
    Ok(())
}

fn run_import(state: &mut RunState, import: &Import, dir: &Path, imported: &Keywords, above: &Frame) -> Flow {
    let span = &import.path.span;
    let mut keywords = imported.pass_to(&import.keywords);
    Arc::make_mut(&mut keywords.vars).extend(Vars::clone(&imported.vars));
    state.play = PlayState { dir: dir.into(), ..PlayState::default() };
    state.play.variables.add(Layer::new(Level::PlayVars, Vars::clone(&keywords.vars)));
    let name = state.expand_statically(&import.path, &Frame::default())?.expose_text()?;
    let config = &state.var_store.settings().config;
    let file = locate::playbook(&name, dir, config);
    let (is_installed, is_listed) =
        (files::exists(&file), state.tolerance.absent_roles.iter().any(|it| **it == *name));
    let is_file_name = name.split(' ').any(|word| word.ends_with(".yml") || word.ends_with(".yaml"));
    if state.tolerance.allow_unknown
        && (is_listed || !is_installed)
        && let Some(absent) = locate::absent_role(&name, is_listed, &[], None, dir, config)
        && (!is_file_name || absent.source.kind == ContentKind::Submodule)
    {
        let uncertainty = Unseen::absent(&absent, None, span).uncertainty;
        state.log.unknown_writes(
            &"(hosts not known)".into(),
            "(the files of this playbook)",
            span,
            &uncertainty,
        );
        state.loaded.extent.absent_roles.insert(AbsentRole { is_installed, ..absent });
        return Ok(());
    }
    let mut frame = above.clone();
    frame.enter(&file, dir, span)?;
    state.planner().count_planned(span)?;
    run_playbook(state, &file, &keywords, &frame).map_err(|stop| stop.at(span))
}

fn run_play(state: &mut RunState, play: &Play, dir: &Path, imported: &Keywords) -> Flow {
    state.play.dir = dir.into();
    state.var_store.settings().plugins.add_directory(dir)?;
    Arc::make_mut(&mut state.var_store).set_playbook_dir(dir)?;
    let mut vars = Vars::clone(&play.keywords.vars);
    vars.extend(Vars::clone(&imported.vars));
    state.open_play(vars, Value::None, &play.span);
    load_shared_vars_files(state, play)?;
    answer_prompts(state, &play.prompts)?;
    let sections = plan_play(state, play, imported)?;
    state.follow_vars_plugins()?;
    let pattern = state.expand_statically(&play.hosts, &Frame::default());
    let pattern = match pattern.or_else(|error| Err(state.accept_unsupported(&error)?.error())) {
        Err(error) if error.is_unknown() => {
            state.log.unknown_writes(
                &"(hosts not known)".into(),
                "(the files of this play)",
                &play.span,
                &Uncertainty::of(&error),
            );
            return Ok(());
        }
        pattern => texts(&pattern?)?.join(","),
    };
    let name = play
        .keywords
        .name
        .as_ref()
        .map(|it| state.expand_statically(it, &Frame::default()).unwrap_or_else(Value::from));
    state
        .play
        .variables
        .add(magic([("ansible_play_name", name.unwrap_or_else(|| pattern.as_str().into()))], &play.span));
    let all = choose_hosts(state, &pattern, &play.hosts.span)?;
    let ordered = in_order(state, play, all.clone())?;
    let sizes = batch_sizes(state, play, ordered.len())?;
    note_play(state, play, &pattern, &ordered);
    state.play.play_hosts = PlayHosts::new(all, &state.hosts);
    state.play.variables.stack();
    let mut planned = state.play.clone();
    let mut rest = &ordered[..];
    let (start, play_step) = (state.recorder.position(), play_step(state, play));

    for size in sizes {
        let Some(uncertainty) = state.play.ended.not().given(&state.play.unsupported).possible() else {
            break;
        };
        let (batch, later) = rest.split_at(size);
        rest = later;
        batch.iter().for_each(|it| state.hosts[it.host].play.may_have_ended.add(&uncertainty));
        state.play = planned.clone();
        run_batch(state, play, batch, &sections)?;
        state.recorder.end_batch(start);
        planned.play_hosts = std::mem::take(&mut state.play.play_hosts);
        planned.ended = state.play.ended.clone();
    }
    state.play = planned;
    list_for_other_states(state, &pattern, &play.hosts.span, &ordered, &sections);
    state.recorder.end_batch(start);
    state.recorder.end_play(start, play_step);
    ordered.iter().for_each(|it| state.hosts[it.host].play = HostPlayState::default());
    Ok(())
}

/// Handlers run after each section.
fn plan_play(state: &mut RunState, play: &Play, imported: &Keywords) -> Result<[Vec<Step>; 3]> {
    let mut own = Keywords::default().pass_to(&play.keywords);
    own.collections.splice(0..0, collections::owner_of(&state.play.dir).map(Arc::from));
    let behaviour = state.var_store.settings().config.hash_behaviour;
    let conditions =
        Keywords { when: imported.when.clone(), tags: imported.tags.clone(), ..Keywords::default() };
    let (file, dir) = (play.span.file().path(), state.play.dir.clone());
    let frame = Arc::new(Frame::new(conditions.pass_to(&own), behaviour).in_file(file, &dir, &play.span));
    let public = !state.var_store.settings().config.private_role_vars;
    let roles = play.roles.iter().map(|entry| state.planner().load_role(entry, None, &own.collections));
    let roles = roles.collect::<Result<Vec<_>>>()?;
    roles.iter().for_each(|role| state.play.variables.add_role(role, public));
    match is_unordered(state, play) {
        Ok(unordered) => state.play.unordered = unordered,
        Err(error) => state.play.unsupported = state.accept_unsupported(&error)?,
    }

    let mut sections: [Vec<Step>; 3] = Default::default();
    let mut first_tasks = Vec::new();
    if gathers_facts(state, play)? {
        let usual = state.var_store.settings().config.gather_subset.as_deref();
        let subset = play.gather_subset.clone().or_else(|| usual.map(|it| Node::computed(it, &play.span)));
        let args = [("fact_path", play.fact_path.clone()), ("gather_subset", subset)];
        let args = Vec::from_iter(args.into_iter().filter_map(|(name, value)| Some((name, value?))));
        let mut task = Task::implied("gather_facts", args, &play.span);
        task.keywords.run_once = Some(Node::computed(false, &play.span));
        first_tasks.push(task);
    }
    if let Some(wanted) = play_keyword(state, play.validate_argspec.as_ref())? {
        first_tasks.extend(validation_task(&state.var_store, play, &wanted)?);
    }
    for mut task in first_tasks {
        task.keywords
            .tags
            .extend(frame.keywords.tags.is_empty().then(|| Node::computed("always", &play.span)));
        state.planner().plan_items(&[Item::Task(Arc::new(task))], &frame, &mut sections[0])?;
    }
    state.planner().plan_handlers(
        &play.handlers,
        Frame::new(own, behaviour).in_file(file, &dir, &play.span),
        false,
    )?;
    let mut of_roles = Vec::new();
    roles.iter().try_for_each(|role| state.planner().plan_role(role, &frame, &mut of_roles))?;
    state.planner().plan_items(&play.pre_tasks, &frame, &mut sections[0])?;
    sections[1] = of_roles;
    state.planner().plan_items(&play.tasks, &frame, &mut sections[1])?;
    state.planner().plan_items(&play.post_tasks, &frame, &mut sections[2])?;
    Ok(sections)
}

fn play_keyword(state: &mut RunState, node: Option<&Arc<Node>>) -> Result<Option<Value>> {
    let value = node.map(|node| state.expand_statically(node, &Frame::default())).transpose()?;
    Ok(value.filter(|value| !matches!(value, Value::None | Value::Omit)))
}

fn gathers_facts(state: &mut RunState, play: &Play) -> Result<bool> {
    match play_keyword(state, play.gather_facts.as_ref())? {
        Some(value) => boolean(&value).map_err(|error| error.at(&play.span)),
        None => Ok(state.var_store.settings().config.gathering != Gathering::Explicit),
    }
}

fn is_unordered(state: &mut RunState, play: &Play) -> Result<bool> {
    let usual = state.var_store.settings().config.strategy.as_deref().map(Value::from);
    let Some(name) = play_keyword(state, play.strategy.as_ref())?.or(usual) else { return Ok(false) };
    match short_name(&name.expose_text()?).trim_start_matches("mitogen_") {
        "linear" | "debug" => Ok(false),
        "free" | "host_pinned" => Ok(true),
        other => Err(Error::unsupported(format_args!("the strategy `{other}`")).at(&play.span)),
    }
}

fn in_order(state: &mut RunState, play: &Play, mut targets: Vec<TargetHost>) -> Result<Vec<TargetHost>> {
    let Some(order) = play_keyword(state, play.order.as_ref())? else { return Ok(targets) };
    let order = order.expose_text()?;
    match &*order {
        "inventory" | "reverse_inventory" => {}
        "sorted" | "reverse_sorted" => targets.sort_by_key(|it| state.hosts[it.host].name.clone()),
        "shuffle" => state.log.diagnostics.push(
            Diagnostic::warning(Code::ShuffledHosts, "`order: shuffle` is evaluated in inventory order")
                .at(&play.span),
        ),
        _ => return Err(invalid(format!("`{order}` is not a valid `order`"), &play.span)),
    }
    if order.starts_with("reverse") {
        targets.reverse();
    }
    Ok(targets)
}

fn batch_sizes(state: &mut RunState, play: &Play, hosts: usize) -> Result<Vec<usize>> {
    let size = |value: &Value| -> Result<usize> {
        let count = match value.as_str().and_then(|text| text.strip_suffix('%')) {
            Some(percent) => match (integer(&percent.into())? as f64 / 100.0 * hosts as f64) as i64 {
                0 => 1,
                count => count,
            },
            None => integer(value)?,
        };
        Ok(usize::try_from(count).ok().filter(|&count| count > 0).unwrap_or(hosts))
    };
    let serial = listed(&play_keyword(state, play.serial.as_ref())?.unwrap_or_default());
    let given = serial.iter().map(size).collect::<Result<Vec<_>>>().map_err(|error| error.at(&play.span))?;
    let repeated = std::iter::repeat(given.last().copied().unwrap_or(hosts));
    let (mut sizes, mut left) = (Vec::new(), hosts);
    for size in given.into_iter().chain(repeated) {
        if left == 0 {
            break;
        }
        sizes.push(size.min(left));
        left -= size.min(left);
    }
    Ok(sizes)
}

fn run_batch(state: &mut RunState, play: &Play, batch: &[TargetHost], sections: &[Vec<Step>]) -> Flow {
    let targets = state.open_batch(batch)?;
    load_own_vars_files(state, play, &targets)?;
    note_batch(state, &targets);
    for steps in sections {
        let mut strategy = Strategy { state };
        strategy.run_steps(steps, &targets)?;
        strategy.flush_handlers(&targets)?;
    }
    // Ansible gives up on the whole playbook once a batch has no host left.
    if !targets.is_empty() && targets.iter().all(|it| state.hosts[it.host].failure.is_some()) {
        return Err(Stop::Reported);
    }
    Ok(())
}

fn choose_hosts(state: &mut RunState, pattern: &str, span: &Span) -> Result<Vec<TargetHost>> {
    let targets = state.undecided_groups.possible_hosts(
        &state.var_store,
        &state.play.dir,
        &mut state.log,
        pattern,
        span,
    );
    let mut targets = targets.map_err(|error| error.at(span))?;
    if state.limit.is_visible {
        let limit = state.limit.hosts(&state.var_store)?;
        targets.retain(|it| limit.contains(it.host));
    }
    Ok(targets)
}
