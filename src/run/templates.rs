//! `--templates`: a directory of files for each group, written by implied tasks.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::plan::frame::Frame;
use super::rollout::tasks::{note_batch, open_play};
use super::state::RunState;
use super::state::hosts::TargetHost;
use super::stop::Flow;
use super::strategy::Strategy;
use super::uncertainty::Uncertainty;
use crate::data::node::{Node, Vars};
use crate::diagnostic::source::SourceFile;
use crate::diagnostic::{Code, Diagnostic, near_spelling};
use crate::hostfs::tree::rollout::PlaySettings;
use crate::input::files;
use crate::inventory::{HostId, Inventory};
use crate::limits;
use crate::playbook::Task;
use crate::value::{Error, Result};

/// For one destination: its sources, weakest first, and which of them each host gets.
#[derive(Default)]
struct Destination {
    sources: Vec<PathBuf>,
    winners: BTreeMap<HostId, usize>,
}

pub fn run_templates(state: &mut RunState, dir: &Path) -> Flow {
    let destinations = destinations(state, dir)?;
    let span = SourceFile::new(dir, "").whole();
    state.open_play(Vars::default(), "templates".into(), &span);
    let everyone = state
        .var_store
        .inventory()
        .hosts()
        .map(|host| TargetHost { host, uncertainty: Uncertainty::default() });
    let everyone = state.open_batch(&everyone.collect::<Vec<_>>())?;
    let settings = PlaySettings { name: "templates".into(), ..PlaySettings::default() };
    open_play(state, settings, &everyone, state.request.limit.is_none(), true);
    note_batch(state, &everyone);
    let limit = state.limit.hosts(&state.var_store)?;
    let frame = Arc::new(Frame::default().in_file(&dir.join("-"), &state.play.dir, &span));
    for (destination, Destination { sources, winners }) in destinations {
        for (index, source) in sources.iter().enumerate() {
            let hosts = winners.iter().filter(|&(&host, &winner)| winner == index && limit.contains(host));
            let targets: Vec<_> =
                hosts.map(|(&host, _)| TargetHost { host, uncertainty: Uncertainty::default() }).collect();
            let mut steps = Vec::new();
            for task in tasks(source, dir, &destination, state.request.base.is_some())? {
                state.planner().plan_task(&Arc::new(task), &frame, &mut steps)?;
            }
            Strategy { state }.run_steps(&steps, &targets)?;
        }
    }
    Ok(())
}

fn destinations(state: &mut RunState, dir: &Path) -> Result<BTreeMap<String, Destination>> {
    let inventory = state.var_store.inventory();
    let depths = group_depths(inventory);
    let mut owners = Vec::new();
    for path in files::list(dir)?.into_iter().filter(|it| files::is_dir(it)) {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        match (depths.get(&*name), inventory.host_id(&name)) {
            (Some(&depth), _) => owners.push((depth, inventory.group_hosts(&name).to_vec(), path)),
            (None, Some(host)) => owners.push((usize::MAX, vec![host], path)),
            (None, None) if name.starts_with('.') => {}
            (None, None) => {
                let mut warning = Diagnostic::warning(
                    Code::UnusedTemplates,
                    format!("{} is named after no group or host", path.display()),
                );
                warning.help.extend(
                    near_spelling(&name, inventory.groups()).map(|near| format!("did you mean `{near}`?")),
                );
                state.log.diagnostics.push(warning);
            }
        }
    }
    owners.sort_by_key(|(depth, ..)| *depth);
    let mut destinations: BTreeMap<String, Destination> = BTreeMap::new();
    for (_, hosts, root) in owners {
        let mut sources = Vec::new();
        collect(&root, 0, &mut sources)?;
        for source in sources {
            let inner = source.strip_prefix(&root).ok().and_then(Path::to_str);
            let inner =
                inner.ok_or_else(|| Error::new(format!("the name of {} is not UTF-8", source.display())))?;
            let destination =
                destinations.entry(format!("/{}", inner.strip_suffix(".j2").unwrap_or(inner))).or_default();
            if let Some(twin) = destination.sources.last().filter(|it| it.starts_with(&root)) {
                return Err(Error::new(format!(
                    "{} and {} have the same destination",
                    twin.display(),
                    source.display()
                )));
            }
            destination.winners.extend(hosts.iter().map(|&host| (host, destination.sources.len())));
            destination.sources.push(source);
        }
    }
    Ok(destinations)
}

/// The longest way down from `all`. As with `group_vars`, the deeper group wins.
fn group_depths(inventory: &Inventory) -> HashMap<Arc<str>, usize> {
    let mut depths = HashMap::new();
    let mut pending = vec![(Arc::<str>::from("all"), 0)];
    while let Some((group, depth)) = pending.pop() {
        if depths.get(&group).is_none_or(|&known| known < depth) {
            pending.extend(inventory.children(&group).into_iter().map(|child| (child, depth + 1)));
            depths.insert(group, depth);
        }
    }
    depths
}

fn collect(dir: &Path, depth: usize, found: &mut Vec<PathBuf>) -> Result<()> {
    if depth > limits::DIRECTORY_DEPTH {
        return Err(Error::limit(
            "the nesting of directories",
            format_args!("{} levels", limits::DIRECTORY_DEPTH),
        ));
    }
    for path in files::list(dir)? {
        if files::is_dir(&path) {
            collect(&path, depth + 1, found)?;
        } else {
            found.push(path);
        }
    }
    Ok(())
}

fn tasks(source: &Path, root: &Path, destination: &str, over_base: bool) -> Result<Vec<Task>> {
    let span = SourceFile::new(source, "").whole();
    let text = |text: &str| Node::computed(text, &span);
    let parent = Path::new(destination).parent().unwrap_or(Path::new("/")).to_string_lossy();
    let directory = over_base
        .then(|| Task::implied("file", vec![("path", text(&parent)), ("state", text("directory"))], &span));
    let mut args = vec![
        ("src", text(&source.strip_prefix(root).unwrap_or(source).to_string_lossy())),
        ("dest", text(destination)),
    ];
    // Git keeps only this bit of a mode, so only it may change the output.
    args.extend((files::mode(source)? & 0o100 != 0).then(|| ("mode", text("0755"))));
    let module = if source.extension().is_some_and(|it| it == "j2") { "template" } else { "copy" };
    let mut tasks: Vec<_> = directory.into_iter().chain([Task::implied(module, args, &span)]).collect();
    tasks.iter_mut().for_each(|task| task.keywords.tags.push(text("templates")));
    Ok(tasks)
}
