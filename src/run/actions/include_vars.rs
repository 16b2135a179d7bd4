//! `include_vars`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::guess::{dict_of_some, partly_expanded, possible_files};
use crate::data::merge::merge;
use crate::data::node::{Node, Vars};
use crate::data::yaml;
use crate::diagnostic::{Code, Diagnostic};
use crate::input::{files, sealed};
use crate::jinja::library::lookups::{find_file, places};
use crate::limits;
use crate::modules::RAW;
use crate::python::re::{Flags, Regex};
use crate::run::convert::{integer, mapping_of, texts};
use crate::run::listing::task::list_guarded_variables;
use crate::run::plan::locate;
use crate::run::uncertainty::Uncertainty;
use crate::run::worker::Worker;
use crate::run::worker::arguments::reject_unknown_args;
use crate::run::worker::effect::VarUpdate;
use crate::run::worker::reply::ModuleReply;
use crate::run::worker::result::TaskResult;
use crate::value::{Error, Input, Map, Result, Value};
use crate::vars::{Level, PossibleNames, Scope};

/// With sealed vaults, this action is an `include_vars`.
pub const OF_SOPS: &str = "community.sops.load_vars";

const OF_DIRECTORY: &[&str] =
    &["dir", "depth", "files_matching", "ignore_files", "extensions", "ignore_unknown_extensions"];
const OF_FILE: &[&str] = &["file", RAW];

pub fn include_vars(worker: &mut Worker, scope: &Scope, args: &Map) -> Result<ModuleReply> {
    let of_sops: &[_] =
        if worker.context.step.task.action.name() == OF_SOPS { &["expressions"] } else { &[] };
    reject_unknown_args(
        "include_vars",
        args,
        &[OF_DIRECTORY, OF_FILE, &["name", "hash_behaviour"], of_sops].concat(),
    )?;
    let uses = |names: &[&str]| names.iter().any(|name| args.contains_key(*name));
    if uses(OF_DIRECTORY) && uses(OF_FILE) {
        return Err(Error::new("`include_vars` takes the options of a file or of a directory, not both"));
    }
    let name = match args.get("name").filter(|it| !it.is_none()).map(Value::expose_text).transpose() {
        Err(error) if error.is_unknown() => {
            let written = worker.context.step.task.action.named.get("name");
            let names = written.map_or(PossibleNames::Any, |it| {
                PossibleNames::Like(locate::wildcard(&partly_expanded(scope, it)))
            });
            worker.set_unknown_names(scope, names, Level::IncludeVars, &error)?;
            return Ok(TaskResult::uncertain(&Uncertainty::of(&error)).into());
        }
        name => name?,
    };
    let loader = worker.context.var_store.loader();
    let mut vars = Vars::default();
    let read = match variable_files(worker, args) {
        Ok(paths) => paths,
        Err(error) if error.is_unknown() => return include_unknown_file(worker, scope, args, name, &error),
        Err(error) if error.diagnostic().code == Code::MissingFile => {
            let result = TaskResult::new([("message", error.diagnostic().message.as_str().into())]);
            return Ok(ModuleReply { result, failure: Some(error), ..ModuleReply::default() });
        }
        Err(error) => return Err(error),
    };
    for path in &read {
        vars.extend(loader.vars(path)?);
    }
    if let Some(name) = name {
        let mapping = vars.get(sealed::ANY_NAME).cloned().unwrap_or_else(|| mapping_of(&vars, worker.span()));
        vars = Vars::from_iter([(name, mapping)]);
    }
    list_guarded_variables(worker, scope, &vars);
    let merges = args.get("hash_behaviour").and_then(Value::as_str) == Some("merge");
    let mut facts = Map::default();
    for (name, node) in vars {
        let under = merges.then(|| scope.definition(&name)).flatten();
        let node = under.map_or_else(|| node.clone(), |under| merge(&under, &node));
        let node = worker.uncertainty.maybe_define(node, &name, scope);
        if worker.wants_result() {
            facts.insert(name.clone().into(), scope.expand_leniently(&node).unwrap_or_else(Value::from));
        }
        worker.update_vars(scope, VarUpdate::Variable(Level::IncludeVars, name, node))?;
    }
    let read = Value::list(read.iter().map(|path| files::absolute(path).to_string_lossy().into_owned()));
    Ok(TaskResult::new([("ansible_included_var_files", read), ("ansible_facts", facts.into())]).into())
}

/// Makes unknown whatever a file that we cannot name or read could set.
fn include_unknown_file(
    worker: &mut Worker,
    scope: &Scope,
    args: &Map,
    name: Option<Arc<str>>,
    error: &Error,
) -> Result<ModuleReply> {
    worker.uncertainty.add(&Uncertainty::of(error));
    let step = worker.context.step;
    let names = match args.get("file").or_else(|| args.get(RAW)).map(Value::expose_text) {
        Some(Ok(file)) => names_written_on_localhost(worker, &file),
        Some(Err(_)) => {
            let written = step.task.action.raw.as_ref().or_else(|| step.task.action.named.get("file"));
            let hints = step.task.loop_spec.as_ref().map(|it| &*it.items);
            let files = written.map(|it| possible_files(scope, it, hints, &step.frame.search_path));
            let names = files
                .filter(|it| !it.is_empty())
                .map(|it| it.into_values().flat_map(Vars::into_keys).collect());
            // A name that is made of facts chooses among the project's files.
            let is_ours = Uncertainty::of(error).inputs().iter().all(|it| matches!(it, Input::Fact { .. }));
            names.or_else(|| is_ours.then(Vec::new))
        }
        None => None,
    };
    let cause = worker.uncertainty.error();
    let unknown: Vec<(Arc<str>, Value)> = match (name, names) {
        (Some(name), Some(names)) if scope.definition(&name).is_none() => {
            vec![(name, dict_of_some(names, cause))]
        }
        (Some(name), _) => vec![(name, cause.into())],
        (None, Some(names)) => names.into_iter().map(|name| (name, cause.clone().into())).collect(),
        (None, None) => worker
            .set_unknown_names(scope, PossibleNames::Any, Level::IncludeVars, error)
            .map(|()| Vec::new())?,
    };
    for (name, value) in unknown {
        worker.update_vars(
            scope,
            VarUpdate::Variable(Level::IncludeVars, name, Node::computed(value, worker.span())),
        )?;
    }
    Ok(TaskResult::uncertain(&worker.uncertainty).into())
}

fn possible_paths<'a>(worker: &'a Worker, name: &'a str) -> impl Iterator<Item = PathBuf> + 'a {
    places(&worker.context.step.frame.search_path, "vars", name).map(|path| files::absolute(&path))
}

/// The keys of a file that an earlier task wrote whole on localhost.
fn names_written_on_localhost(worker: &Worker, file: &str) -> Option<Vec<Arc<str>>> {
    let tree = worker.context.hosts[worker.context.var_store.inventory().host_id("localhost")?].tree.lock();
    let content = possible_paths(worker, file).find_map(|path| tree.read(path.to_str()?).ok())?;
    let data = yaml::from_str(str::from_utf8(&content.bytes().ok()?).ok()?).ok()?;
    data.as_dict()?.entries().ok()?.keys().map(|key| key.expose_text().ok()).collect()
}

fn variable_files(worker: &Worker, args: &Map) -> Result<Vec<PathBuf>> {
    let (frame, changed) = (&worker.context.step.frame, &worker.context.var_store.loader().changed);
    let Some(dir) = args.get("dir") else {
        let name = args
            .get("file")
            .or_else(|| args.get(RAW))
            .ok_or_else(|| Error::new("`include_vars` names no file"))?;
        let name = name.expose_text()?;
        let name = name.trim_end_matches('\n');
        let found = find_file(&frame.search_path, "vars", name);
        match &found {
            Some(path) => changed.check(path)?,
            None => possible_paths(worker, name).try_for_each(|path| changed.check(&path))?,
        }
        return Ok(vec![found.ok_or_else(|| missing(format!("the variables file `{name}` was not found")))?]);
    };
    let written = PathBuf::from(&*dir.expose_text()?);
    let dir = match frame.role().map(|it| &it.role.dir) {
        Some(role) if !written.starts_with("vars") => role.join("vars").join(written),
        Some(role) => Some(role.join(&written)).filter(|it| files::exists(it)).unwrap_or(written),
        None => worker.span().file().path().with_file_name("").join(written),
    };
    changed.check(&dir)?;
    if !files::is_dir(&dir) {
        return Err(missing(format!("{} is not a directory", dir.display())));
    }
    let found = files_under(&dir, args)?;
    changed.check_inside(&dir).map(|()| found)
}

fn missing(message: String) -> Error {
    Diagnostic::error(Code::MissingFile, message).into()
}

fn files_under(dir: &Path, args: &Map) -> Result<Vec<PathBuf>> {
    let given = |name: &str| args.get(name).filter(|it| !it.is_none());
    let regex = |pattern: &str| Regex::compile(pattern, Flags::default());
    let depth = given("depth").map_or(Ok(0), integer)?;
    let matching = given("files_matching").map(|it| regex(&it.expose_text()?)).transpose()?;
    let ignored = match given("ignore_files") {
        Some(Value::Str(words)) => words.expose().split_whitespace().map(Arc::from).collect(),
        other => other.map_or(Ok(Vec::new()), texts)?,
    };
    let ignored = ignored.iter().map(|pattern| regex(&format!("{pattern}$"))).collect::<Result<Vec<_>>>()?;
    let extensions = match given("extensions") {
        Some(list) => list.iterate()?.iter().map(Value::expose_text).collect::<Result<_>>()?,
        None => vec![Arc::from("yaml"), "yml".into(), "json".into()],
    };
    let lenient = given("ignore_unknown_extensions").map_or(Ok(false), Value::truthy)?;

    let mut directories = Vec::new();
    walk(dir, 1, depth, &mut directories)?;
    directories.sort_by(|left, right| left.as_os_str().cmp(right.as_os_str()));
    let mut found = Vec::new();
    for directory in directories {
        for path in files::list(&directory)?.into_iter().filter(|it| files::is_file(it)) {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let mut wanted = matching.as_ref().map_or(Ok(true), |it| it.is_match(&name))?;
            for pattern in &ignored {
                wanted &= !pattern.is_match(&name)?;
            }
            let known = extensions.iter().any(|each| path.extension().unwrap_or_default() == &**each);
            if wanted && !known && !lenient {
                return Err(missing(format!(
                    "{} has none of the extensions {}",
                    path.display(),
                    extensions.join(", ")
                )));
            }
            found.extend((wanted && known).then(|| path.clone()));
        }
    }
    Ok(found)
}

fn walk(dir: &Path, level: i64, depth: i64, directories: &mut Vec<PathBuf>) -> Result<()> {
    if level > limits::DIRECTORY_DEPTH as i64 {
        return Err(Error::limit(
            "the nesting of directories",
            format_args!("{} levels", limits::DIRECTORY_DEPTH),
        ));
    }
    directories.push(dir.components().collect());
    let children = if level == depth { Vec::new() } else { files::list(dir)? };
    children
        .iter()
        .filter(|it| files::is_dir(it))
        .try_for_each(|child| walk(child, level + 1, depth, directories))
}
