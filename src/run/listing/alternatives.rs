//! A task whose file a host would choose, as in `src: "{{ 'old' if db.stat.exists else 'new' }}.j2"`.
//!
//! Its own step has only the names. So it is listed once more for each file, as skipped, and a change to any of them shows.

use super::skipped::keep_listed;
use crate::modules::{ModuleKind, module_named};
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
    let files = |args: &Map| Vec::from_iter(entry.local_files(args).into_iter().map(|it| it.name));
    let with_each = |(argument, value): (&Value, &Value)| {
        let is_source = is_include || argument.as_str() == Some("src") && !entry.has_source_on_host(args);
        let with = |text: String| args.clone().into_iter().chain([(argument.clone(), text.into())]).collect();
        let all = draft::pieces(value).alternatives().into_iter().map(with);
        Some(Vec::from_iter(all.filter(|it| is_source || files(it) != files(args))))
            .filter(|it| !it.is_empty())
    };
    for args in args.iter().filter(|(_, value)| is_unknown(value)).find_map(with_each).unwrap_or_default() {
        let mut own = worker.stand_in();
        own.delegate.clone_from(&worker.delegate);
        list_alternatives(&mut own, name, module, &args, list);
        list(&mut own, args);
        keep_listed(worker, own);
    }
}
