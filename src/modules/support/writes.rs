//! Which paths the modules that we do not run may write, going by their arguments.

use super::module::{Writes, Written};
use crate::value::Map;

pub fn text_argument<'a>(args: &'a Map, key: &str) -> Option<&'a str> {
    args.get(key)?.as_str()
}

pub fn these_files(paths: impl IntoIterator<Item = impl Into<String>>) -> Writes {
    Some(paths.into_iter().map(|path| Written { path: path.into(), recursive: false }).collect())
}

/// The file that the argument `key` names.
pub fn file_at(args: &Map, key: &str, default: &str) -> Writes {
    these_files([text_argument(args, key).unwrap_or(default)])
}

/// A file in `dir` that is named after the first of `keys` that the task gives.
pub fn file_in(dir: &str, args: &Map, keys: &[&str], suffix: &str) -> Writes {
    these_files(
        keys.iter().find_map(|key| text_argument(args, key)).map(|stem| format!("{dir}/{stem}{suffix}")),
    )
}

/// Anything in the directory `dest`.
pub fn fills_dest(args: &Map) -> Writes {
    Some(
        text_argument(args, "dest")
            .map(|it| Written { path: it.into(), recursive: true })
            .into_iter()
            .collect(),
    )
}

/// Files at places that depend on the host, unless the arguments name one.
pub fn somewhere(args: &Map) -> Writes {
    guess_writes(args).or(Some(Vec::new()))
}

pub fn cron_file(args: &Map) -> Writes {
    match text_argument(args, "cron_file") {
        Some(path) if path.starts_with('/') => these_files([path]),
        _ => file_in("/etc/cron.d", args, &["cron_file"], ""),
    }
}

pub fn modules_load_file(args: &Map) -> Writes {
    let is_persistent = text_argument(args, "persistent") == Some("present");
    file_in("/etc/modules-load.d", args, &["name"], ".conf").filter(|_| is_persistent)
}

pub fn yum_repository_file(args: &Map) -> Writes {
    file_in(text_argument(args, "reposdir").unwrap_or("/etc/yum.repos.d"), args, &["file", "name"], ".repo")
}

/// For a module that we know nothing of: its `dest`, or else its `path`.
pub fn guess_writes(args: &Map) -> Writes {
    let text = |key| text_argument(args, key);
    if args.contains_key("dest") {
        let download = text("dest").zip(text("url").and_then(|url| url.rsplit('/').next()));
        let inside = download.map(|(dir, name)| format!("{}/{name}", dir.trim_end_matches('/')));
        return these_files(text("dest").map(String::from).into_iter().chain(inside));
    }
    these_files([text("path").filter(|path| path.starts_with('/'))?])
}
