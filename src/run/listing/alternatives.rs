//! A task whose file a host would choose, as in `src: "{{ 'old' if db.stat.exists else 'new' }}.j2"` or `conf-{{ r.stdout }}`.
//!
//! Its own step has only the names. So it is listed once more for each file, as skipped, and a change to any of them shows.

use indexmap::IndexSet;

use super::sends::{is_in_project, is_tracked};
use super::skipped::keep_listed;
use crate::input::files;
use crate::jinja::library::lookups::places;
use crate::modules::{ModuleKind, module_named};
use crate::run::plan::locate::{self, HOLE};
use crate::run::worker::Worker;
use crate::value::{Map, Value, draft};

/// `list` lists the task with other arguments.
pub fn list_alternatives(
    worker: &mut Worker,
    name: &str,
    module: ModuleKind,
    args: &Map,
    list: &dyn Fn(&mut Worker, Map),
) {
    let is_include = match module {
        ModuleKind::IncludeRole | ModuleKind::IncludeVars => true,
        // Where it may run, every file that fits its name is evaluated.
        ModuleKind::IncludeTasks if worker.uncertainty.is_skipped() => true,
        ModuleKind::File | ModuleKind::Remote => false,
        _ => return,
    };
    let is_unknown = |value: &Value| matches!(value, Value::Marker(error) if error.is_unknown());
    if !worker.context.lists_steps || !args.values().any(is_unknown) {
        return;
    }
    let entry = module_named(name);
    let with_each = |(argument, value): (&Value, &Value)| {
        let with =
            |text: &str| args.clone().into_iter().chain([(argument.clone(), text.into())]).collect::<Map>();
        let texts = draft::pieces(value).alternatives().into_iter().flat_map(|parts| {
            let text = parts.join(HOLE);
            let own =
                entry.local_files(&with(&text)).into_iter().find(|it| argument.as_str() == Some(it.argument));
            let (subdir, file) = match (own, module) {
                (Some(own), _) => (own.subdir, own.name),
                (None, ModuleKind::IncludeVars) => ("vars", text.clone()),
                (None, _) if is_include => ("tasks", text.clone()),
                (None, _) => return Vec::new(),
            };
            match (parts.len(), file.contains(HOLE)) {
                (1, _) => vec![text],
                (_, true) => {
                    names_like(worker, subdir, &file).map(|it| text.replacen(&file, &it, 1)).collect()
                }
                (_, false) => Vec::new(),
            }
        });
        let all: Vec<_> = IndexSet::<_>::from_iter(texts).iter().map(|it| with(it)).collect();
        (!all.is_empty()).then_some(all)
    };
    for args in args.iter().filter(|(_, value)| is_unknown(value)).find_map(with_each).unwrap_or_default() {
        let mut own = worker.stand_in();
        own.delegate.clone_from(&worker.delegate);
        list_alternatives(&mut own, name, module, &args, list);
        list(&mut own, args);
        keep_listed(worker, own, Vec::new());
    }
}

/// The project's files that fit `pattern`. One that tells only an extension is looked for in `vars/` alone, since
/// anywhere else it would fit files that are for other tasks.
fn names_like(worker: &Worker, subdir: &str, pattern: &str) -> impl Iterator<Item = String> {
    let is_telling = !pattern.rsplit_once('.').map_or(pattern, |it| it.0).replace(HOLE, "").is_empty();
    let dirs = places(&worker.context.step.frame.search_path, subdir, "");
    let dirs: Vec<_> = dirs.filter(|dir| is_telling || subdir == "vars" && dir.ends_with(subdir)).collect();
    let mut found = locate::candidates(pattern, &dirs);
    found.retain(|_, path| files::is_file(path) && is_in_project(worker, path) && is_tracked(worker, path));
    found.into_keys()
}
