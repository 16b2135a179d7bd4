//! What a name could be, when a part of it is unknown.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;

use crate::data::node::{Node, Vars};
use crate::input::files;
use crate::run::plan::locate::{self, HOLE};
use crate::value::{Dict, Error, LazyDict, Result, Value};
use crate::vars::Scope;

/// The folders under `vars/` are searched this deep.
const VARS_DEPTH: usize = 3;

/// The template with each `{{ expression }}` that can be evaluated replaced by its text.
pub fn partly_expanded(scope: &Scope, written: &Node) -> String {
    let mut rest = written.as_str().unwrap_or(HOLE);
    let mut text = String::new();
    while let Some((start, end)) =
        rest.find("{{").zip(rest.find("}}")).filter(|(start, end)| start < end && !rest.contains("{%"))
    {
        let expression = &rest[start..end + 2];
        let value =
            scope.expand(&Node::text(expression, written.span.clone())).and_then(|it| it.expose_text());
        text += &rest[..start];
        text += value.as_deref().unwrap_or(HOLE);
        rest = &rest[end + 2..];
    }
    text + rest
}

/// Every variables file that `written` could name, with what it defines.
/// `hints` is the task's loop, whose texts may be further names and folders.
pub fn possible_files(
    scope: &Scope,
    written: &Node,
    hints: Option<&Node>,
    search_path: &[PathBuf],
) -> IndexMap<PathBuf, Vars> {
    let mut templates = vec![partly_expanded(scope, written)];
    hints.into_iter().for_each(|node| collect_texts(scope, node, &mut templates));
    let mut dirs: Vec<_> = search_path.iter().flat_map(|dir| [dir.join("vars"), dir.clone()]).collect();
    let named = dirs.iter().flat_map(|dir| templates.iter().map(|name| dir.join(name)));
    dirs.extend(named.filter(|it| files::is_dir(it)).collect::<Vec<_>>());
    if templates[0].starts_with('{') {
        search_path.iter().for_each(|dir| collect_folders(&dir.join("vars"), VARS_DEPTH, &mut dirs));
    }
    let in_dirs = |template: &String| {
        // The unknown part may be the folder.
        let name = template.rsplit('/').next().filter(|_| template.starts_with('{')).unwrap_or(template);
        dirs.chunks(1).flat_map(|dir| locate::candidates(name, dir).into_values()).collect::<Vec<_>>()
    };
    let is_data = |path: &PathBuf| {
        let has_extension =
            path.extension().is_some_and(|it| ["yml", "yaml", "json"].iter().any(|each| it == *each));
        // A role's own `main.yml` is read in any case.
        has_extension && files::is_file(path) && !path.with_extension("").ends_with("vars/main")
    };
    let loader = scope.var_store().loader();
    let paths = templates.iter().flat_map(in_dirs).filter(is_data);
    paths.filter_map(|path| Some((files::absolute(&path), loader.vars(&path).ok()?))).collect()
}

fn collect_texts(scope: &Scope, node: &Node, texts: &mut Vec<String>) {
    texts.extend(node.as_str().map(|_| partly_expanded(scope, node)));
    let values = node.as_map().into_iter().flatten().map(|entry| &entry.value);
    values.chain(node.as_list().into_iter().flatten()).for_each(|inner| collect_texts(scope, inner, texts));
}

fn collect_folders(dir: &Path, depth: usize, found: &mut Vec<PathBuf>) {
    for folder in files::list(dir).unwrap_or_default().into_iter().filter(|it| depth > 0 && files::is_dir(it))
    {
        collect_folders(&folder, depth - 1, found);
        found.push(folder);
    }
}

/// A dict that has some of `names` as its keys, though we cannot tell which.
pub fn dict_of_some(names: Vec<Arc<str>>, cause: Error) -> Value {
    Value::Dict(Dict::Lazy(Arc::new(SomeKeys { names: names.into_iter().collect(), cause })))
}

struct SomeKeys {
    names: foldhash::HashSet<Arc<str>>,
    cause: Error,
}

impl LazyDict for SomeKeys {
    fn keys(&self) -> Result<Arc<Vec<Value>>> {
        Err(self.cause.clone())
    }

    fn get(&self, key: &Value) -> Option<Value> {
        self.names.contains(key.as_str()?).then(|| self.cause.clone().into())
    }

    fn contains(&self, key: &Value) -> Result<bool> {
        self.get(key).map_or(Ok(false), |_| Err(self.cause.clone()))
    }

    fn is_partly_unknown(&self) -> bool {
        true
    }
}
