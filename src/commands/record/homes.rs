//! Reads from a file module's result which directory `~` or `~user` stood for.

use serde_json::Value as Json;

use super::events::Report;
use crate::modules::{Family, module_named};

/// `given` is the path in the argument `key`, such as `~app/.profile`.
pub fn home_in(report: &Report, key: &str, given: &str) -> Option<String> {
    report.arguments.get(key).filter(|theirs| theirs.as_str() == Some(given))?;
    let rest = given.find('/').map_or("", |at| &given[at..]).trim_end_matches('/');
    // The result of these may name a file inside the path that was given.
    let may_be_inside = module_named(&report.module).family == Family::WholeFile;
    let names: &[&str] = if key == "src" { &["src", "source"] } else { &["path", "dest"] };
    let result = Json::Object(report.result.clone());
    let places = [&result, &result["stat"], &result["invocation"]["module_args"]];
    let mut expanded =
        places.into_iter().flat_map(|place| names.iter().filter_map(|name| place[name].as_str()));
    let home = expanded.find_map(|path| {
        let path = path.trim_end_matches('/');
        let dir = || path.rsplit_once('/').filter(|_| may_be_inside)?.0.strip_suffix(rest);
        path.strip_suffix(rest).filter(|_| !(may_be_inside && rest.is_empty())).or_else(dir)
    })?;
    (home.is_empty() || home.starts_with('/')).then(|| home.into())
}
