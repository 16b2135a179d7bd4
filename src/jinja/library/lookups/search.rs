//! Ansible's search for a relative file, and the lookups that give paths.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Code, Diagnostic};
use crate::input::ansible_version::Behaviour;
use crate::input::files;
use crate::input::localhost_changes::ChangedFiles;
use crate::jinja::library::disk::{account, expand_user, expand_variables, glob, path_value};
use crate::jinja::library::options::Options;
use crate::jinja::library::{Args, Context};
use crate::value::{Error, Map, Result, Value, check_depth, check_items};

/// Ansible's search for `name`, under `subdir` (`files`, `templates`, `vars`) and beside it.
/// `search_path` ends with the playbook's directory.
pub fn find_file(search_path: &[PathBuf], subdir: &str, name: &str) -> Option<PathBuf> {
    places(search_path, subdir, name).find(|path| files::exists(path))
}

/// Where [`find_file`] looks, in its order.
pub fn places(search_path: &[PathBuf], subdir: &str, name: &str) -> impl Iterator<Item = PathBuf> {
    let whole = name.starts_with('/').then(|| files::absolute(name.as_ref()));
    let searched = if whole.is_some() { &[] } else { search_path };
    whole.into_iter().chain(searched.iter().enumerate().flat_map(move |(index, directory)| {
        // A task file in a folder of a role's `tasks` also sees `tasks` itself.
        let tasks = directory.parent().filter(|parent| parent.ends_with("tasks"));
        let role =
            tasks.and_then(Path::parent).filter(|role| search_path[..index].iter().any(|it| it == role));
        let bases = role.zip(tasks).into_iter().chain([(directory.as_path(), directory.as_path())]);
        let dirs = bases.flat_map(move |(above, beside)| [above.join(subdir), beside.into()]);
        dirs.map(move |dir| files::absolute(&dir).join(name))
    }))
}

/// As [`find_file`], but an absolute path that a task has changed is unknown, whether or not we have it.
pub fn find_unchanged(
    search_path: &[PathBuf],
    subdir: &str,
    name: &str,
    changed: &ChangedFiles,
) -> Result<Option<PathBuf>> {
    if name.starts_with('/') {
        changed.check(name.as_ref())?;
    }
    Ok(find_file(search_path, subdir, name))
}

/// An absolute path may use `~` and environment variables.
pub fn expand(context: &dyn Context, name: &str) -> Result<String> {
    match name.starts_with(['~', '/']) {
        true => Ok(expand_user(context, &expand_variables(context, name)?)),
        false => Ok(name.into()),
    }
}

fn find(context: &dyn Context, subdir: &str, name: &str) -> Result<Option<PathBuf>> {
    let name = expand(context, name)?;
    find_unchanged(&context.search_path(), subdir, &name, &context.loader().changed)
}

pub fn require(context: &dyn Context, subdir: &str, name: &str) -> Result<PathBuf> {
    let found = find(context, subdir, name)?;
    if found.is_none() {
        context.loader().changed.check_missing(subdir, name, places(&context.search_path(), subdir, name))?;
    }
    found.ok_or_else(|| {
        let help =
            format!("it is looked for in the role and beside the playbook, and under {subdir}/ in each");
        Diagnostic::error(Code::MissingFile, format!("cannot find the file '{name}'")).help(help).into()
    })
}

pub fn fileglob(context: &dyn Context, args: Args) -> Result<Vec<Value>> {
    let mut found = Vec::new();
    for term in Options::read(args)?.0 {
        let term = term.expect_str()?;
        let (directories, pattern) = match term.rsplit_once('/') {
            Some(("", pattern)) => (vec!["/".into()], pattern),
            Some((directory, pattern)) => (Vec::from_iter(find(context, "files", directory)?), pattern),
            None => (context.search_path().into_iter().flat_map(|it| [it.join("files"), it]).collect(), term),
        };
        for directory in directories {
            let base = if directory.is_absolute() { directory } else { files::absolute(&directory) };
            let matches = glob(&base, pattern)?;
            if !matches.is_empty() {
                found.extend(matches);
                break;
            }
        }
    }
    Ok(found)
}

/// A lookup is not told its task's module, so only an answer that is the same for all will do.
fn find_for_any_module(context: &dyn Context, name: &str) -> Result<Option<PathBuf>> {
    let found = find(context, "files", name)?;
    if find(context, "templates", name)? != found || find(context, "vars", name)? != found {
        return Err(Error::unsupported(format_args!(
            "a `first_found` lookup of '{name}', which depends on the task's module,"
        ))
        .help("give it `paths`, or use `with_first_found`"));
    }
    Ok(found)
}

/// As a loop it gets `_subdir`, which the task's module decides, and passes over undefined terms.
pub fn first_found(context: &dyn Context, mut args: Args) -> Result<Vec<Value>> {
    let subdir = args.take_keyword("_subdir");
    let terms = without_undefined(&std::mem::take(&mut args.positional).into(), subdir.is_some(), 0)?;
    let (_, mut options) = Options::read(args)?;
    let terms = if terms.truthy()? { terms } else { options.list("files")?.unwrap_or_default().into() };
    let mut names = Vec::new();
    candidates(&terms, &mut options, &mut names)?;
    for name in &names {
        let name = name.expect_str()?;
        let found = match &subdir {
            Some(subdir) => find(context, subdir.expect_str()?, name)?,
            None if context.has(Behaviour::FirstFoundLooksInFiles) => find(context, "files", name)?,
            None if context.has(Behaviour::FirstFoundFollowsModule) => find_for_any_module(context, name)?,
            None => find(context, "", name)?,
        };
        if let Some(path) = found {
            return Ok(vec![path_value(&files::absolute(&path))]);
        }
    }
    match options.flag("skip", false) {
        true => Ok(Vec::new()),
        false => {
            let message = format!("first_found found no file among {}", Value::from(names).repr()?);
            Err(Diagnostic::error(Code::MissingFile, message).into())
        }
    }
}

fn without_undefined(value: &Value, may_drop: bool, depth: usize) -> Result<Value> {
    check_depth(depth)?;
    let is_kept = |item: &Value| !(may_drop && matches!(item, Value::Marker(error) if error.is_undefined()));
    let clean = |item| without_undefined(item, may_drop, depth + 1);
    Ok(match (value, value.as_sequence()) {
        (Value::Marker(error), _) if !error.is_unknown() => return Err(error.clone()),
        (Value::Dict(dict), _) => {
            let entries = dict.entries()?;
            let kept = entries.iter().filter(|(_, item)| is_kept(item));
            kept.map(|(key, item)| Ok((key.clone(), without_undefined(item, may_drop, depth + 1)?)))
                .collect::<Result<Map>>()?
                .into()
        }
        (_, Some(ref items)) => {
            items.iter().filter(|item| is_kept(item)).map(clean).collect::<Result<Vec<_>>>()?.into()
        }
        _ => value.clone(),
    })
}

/// A dict among the terms replaces the options from there on. An unknown name stays a marker, which
/// matters only if no earlier file exists.
fn candidates(term: &Value, options: &mut Options, names: &mut Vec<Value>) -> Result<()> {
    let files = match (term, term.as_sequence()) {
        (_, Some(terms)) => return terms.iter().try_for_each(|term| candidates(term, options, names)),
        (Value::Dict(dict), _) => {
            *options = Options::from_entries(&*dict.entries()?);
            options.list("files")?.unwrap_or_default().into()
        }
        _ => term.clone(),
    };
    let files = split(&files, &[',', ';'])?;
    let mut paths = split(&options.list("paths")?.unwrap_or_default().into(), &[',', ':', ';'])?;
    if paths.is_empty() {
        paths.push("".into());
    }
    check_items(names.len() + paths.len() * files.len())?;
    let join =
        |path: &Value, file: &Value| Ok(path_value(&Path::new(path.expect_str()?).join(file.expect_str()?)));
    for path in &paths {
        names.extend(files.iter().map(|file| join(path, file).unwrap_or_else(Value::Marker)));
    }
    Ok(())
}

fn split(names: &Value, separators: &[char]) -> Result<Vec<Value>> {
    match (names, names.as_sequence()) {
        (_, Some(items)) => {
            Ok(items.iter().map(|it| split(it, separators)).collect::<Result<Vec<_>>>()?.concat())
        }
        (Value::Marker(_), _) => Ok(vec![names.clone()]),
        _ => Ok(names.expect_str()?.split(separators).map(Value::from).collect()),
    }
}

/// Where two trees hold the same path, the first wins.
pub fn filetree(context: &dyn Context, args: Args) -> Result<Vec<Value>> {
    let mut found = Map::default();
    for term in Options::read(args)?.0 {
        let term = expand(context, term.expect_str()?)?;
        let (parent, name) = term.rfind('/').map_or(("", &*term), |at| term.split_at(at + 1));
        if let Some(parent) = find(context, "files", parent)? {
            walk(&files::absolute(&parent).join(name), Path::new(""), &mut found)?;
        }
    }
    Ok(found.into_values().collect())
}

/// A directory's folders, then its files, then what is in each folder.
fn walk(root: &Path, inner: &Path, found: &mut Map) -> Result<()> {
    let entries = files::list(&root.join(inner)).unwrap_or_default();
    let (folders, others): (Vec<_>, Vec<_>) = entries.into_iter().partition(|path| files::is_dir(path));
    let relative = |path: &Path| inner.join(path.file_name().unwrap_or_default());
    for path in folders.iter().chain(&others) {
        if let Some(description) = describe(root, &relative(path)) {
            found.entry(path_value(&relative(path))).or_insert(description);
        }
    }
    check_items(found.len())?;
    folders
        .iter()
        .filter(|path| !files::is_link(path))
        .try_for_each(|path| walk(root, &relative(path), found))
}

fn describe(root: &Path, inner: &Path) -> Option<Value> {
    let path = root.join(inner);
    let metadata = files::link_metadata(&path).ok()?;
    let (state, source) = match metadata.file_type() {
        kind if kind.is_symlink() => ("link", files::link_target(&path)),
        kind if kind.is_dir() => ("directory", None),
        kind => ("file", Some(kind.is_file().then_some(path)?)),
    };
    let name = |table, id: u32| account(table, 2, &id.to_string(), 0).map_or(id.into(), Value::from);
    let seconds = |whole: i64, nanos: i64| Value::from(whole as f64 + nanos as f64 * 1e-9);
    let mut entries = vec![("root", path_value(root)), ("path", path_value(inner)), ("state", state.into())];
    entries.extend(source.map(|source| ("src", path_value(&source))));
    entries.extend([
        ("uid", metadata.uid().into()),
        ("gid", metadata.gid().into()),
        ("owner", name("/etc/passwd", metadata.uid())),
        ("group", name("/etc/group", metadata.gid())),
        ("mode", format!("0{:03o}", metadata.mode() & 0o7777).into()),
        ("size", u128::from(metadata.size()).into()),
        ("mtime", seconds(metadata.mtime(), metadata.mtime_nsec())),
        ("ctime", seconds(metadata.ctime(), metadata.ctime_nsec())),
    ]);
    Some(Value::dict(entries))
}
