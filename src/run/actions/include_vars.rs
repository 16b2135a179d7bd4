//! `include_vars`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::data::merge::merge;
use crate::data::node::{Node, Vars};
use crate::diagnostic::{Code, Diagnostic};
use crate::input::files;
use crate::input::loader::Loader;
use crate::jinja::library::lookups::find_file;
use crate::limits;
use crate::modules::RAW;
use crate::python::re::{Flags, Regex};
use crate::run::convert::{integer, mapping_of, texts};
use crate::run::plan::locate;
use crate::run::uncertainty::Uncertainty;
use crate::run::worker::Worker;
use crate::run::worker::arguments::reject_unknown_args;
use crate::run::worker::effect::VarUpdate;
use crate::run::worker::reply::ModuleReply;
use crate::run::worker::result::TaskResult;
use crate::value::{Error, Map, Result, Value};
use crate::vars::{Level, Scope};

const OF_DIRECTORY: &[&str] =
    &["dir", "depth", "files_matching", "ignore_files", "extensions", "ignore_unknown_extensions"];
const OF_FILE: &[&str] = &["file", RAW];

pub fn include_vars(worker: &mut Worker, scope: &Scope, args: &Map) -> Result<ModuleReply> {
    reject_unknown_args(
        "include_vars",
        args,
        &[OF_DIRECTORY, OF_FILE, &["name", "hash_behaviour"]].concat(),
    )?;
    let uses = |names: &[&str]| names.iter().any(|name| args.contains_key(*name));
    if uses(OF_DIRECTORY) && uses(OF_FILE) {
        return Err(Error::new("`include_vars` takes the options of a file or of a directory, not both"));
    }
    let name = args.get("name").filter(|it| !it.is_none()).map(Value::to_text).transpose();
    let name = name.inspect_err(|error| worker.report_unknown_writes(error))?;
    let loader = worker.context.var_store.loader();
    let (mut vars, mut read) = (Vars::default(), Vec::new());
    match variable_files(worker, args) {
        Ok(paths) => read = paths,
        Err(error) if error.is_unknown() => {
            worker.uncertainty.add(&Uncertainty::of(&error));
            let action = &worker.context.step.task.action;
            match action.raw.as_ref().or_else(|| action.named.get("file")) {
                Some(written) => {
                    vars = guess_variables(
                        written,
                        &worker.context.step.frame.search_path,
                        loader,
                        &worker.uncertainty,
                    )
                }
                None => worker.report_unknown_writes(&error),
            }
        }
        Err(error) if error.diagnostic().code == Code::MissingFile => {
            let result = TaskResult::new([("message", error.diagnostic().message.as_str().into())]);
            return Ok(ModuleReply { result, failure: Some(error), ..ModuleReply::default() });
        }
        Err(error) => return Err(error),
    }
    for path in &read {
        vars.extend(loader.vars(path)?);
    }
    if let Some(name) = name {
        vars = Vars::from_iter([(name, mapping_of(&vars, worker.span()))]);
    }
    let merges = args.get("hash_behaviour").and_then(Value::as_str) == Some("merge");
    let mut facts = Map::default();
    for (name, node) in vars {
        let under = merges.then(|| scope.definition(&name)).flatten();
        let node = worker
            .uncertainty
            .unknown_if_uncertain(under.map_or_else(|| node.clone(), |under| merge(&under, &node)));
        if worker.wants_result() {
            facts.insert(name.clone().into(), scope.expand_leniently(&node).unwrap_or_else(Value::from));
        }
        worker.update_vars(scope, VarUpdate::Variable(Level::IncludeVars, name, node))?;
    }
    let read = Value::list(read.iter().map(|path| files::absolute(path).to_string_lossy().into_owned()));
    Ok(TaskResult::new([("ansible_included_var_files", read), ("ansible_facts", facts.into())]).into())
}

fn variable_files(worker: &Worker, args: &Map) -> Result<Vec<PathBuf>> {
    let frame = &worker.context.step.frame;
    let Some(dir) = args.get("dir") else {
        let name = args
            .get("file")
            .or_else(|| args.get(RAW))
            .ok_or_else(|| Error::new("`include_vars` names no file"))?;
        let name = name.to_text()?;
        let found = find_file(&frame.search_path, "vars", name.trim_end_matches('\n'));
        return Ok(vec![found.ok_or_else(|| missing(format!("the variables file `{name}` was not found")))?]);
    };
    let written = PathBuf::from(&*dir.to_text()?);
    let dir = match frame.role().map(|it| &it.role.dir) {
        Some(role) if !written.starts_with("vars") => role.join("vars").join(written),
        Some(role) => Some(role.join(&written)).filter(|it| files::exists(it)).unwrap_or(written),
        None => worker.span().file().path().with_file_name("").join(written),
    };
    if !files::is_dir(&dir) {
        return Err(missing(format!("{} is not a directory", dir.display())));
    }
    files_under(&dir, args)
}

fn missing(message: String) -> Error {
    Diagnostic::error(Code::MissingFile, message).into()
}

fn files_under(dir: &Path, args: &Map) -> Result<Vec<PathBuf>> {
    let given = |name: &str| args.get(name).filter(|it| !it.is_none());
    let regex = |pattern: &str| Regex::compile(pattern, Flags::default());
    let depth = given("depth").map_or(Ok(0), integer)?;
    let matching = given("files_matching").map(|it| regex(&it.to_text()?)).transpose()?;
    let ignored = match given("ignore_files") {
        Some(Value::Str(words)) => words.split_whitespace().map(Arc::from).collect(),
        other => other.map_or(Ok(Vec::new()), texts)?,
    };
    let ignored = ignored.iter().map(|pattern| regex(&format!("{pattern}$"))).collect::<Result<Vec<_>>>()?;
    let extensions = match given("extensions") {
        Some(list) => list.iterate()?.iter().map(Value::to_text).collect::<Result<_>>()?,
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
            let known = path.extension().is_some_and(|it| extensions.iter().any(|each| it == &**each));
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

/// When a file's name is unknown: as unknown values, the variables of every file that it could be.
pub fn guess_variables(
    written: &Node,
    search_path: &[PathBuf],
    loader: &Loader,
    uncertainty: &Uncertainty,
) -> Vars {
    let template = written.as_str().unwrap_or_default();
    // The name may be an absolute path that the expressions themselves build.
    let last = &template[template.rfind('/').filter(|_| template.starts_with('{')).map_or(0, |at| at + 1)..];
    let dirs: Vec<_> = search_path.iter().flat_map(|dir| [dir.join("vars"), dir.clone()]).collect();
    let candidates = dirs.chunks(1).flat_map(|dir| locate::candidates(last, dir).into_values());
    // A role's own `main.yml` is read in any case.
    let files =
        candidates.filter(|path| files::is_file(path) && !path.with_extension("").ends_with("vars/main"));
    let is_data = |path: &PathBuf| {
        path.extension().is_some_and(|it| ["yml", "yaml", "json"].iter().any(|each| it == *each))
    };
    let unknown = Node::computed(uncertainty.marker(), &written.span);
    let names = files.filter(is_data).flat_map(|path| loader.vars(&path).unwrap_or_default().into_keys());
    names.map(|name| (name, unknown.clone())).collect()
}
