//! Tells the user which files are undecided and what would settle them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::sync::Arc;

use super::log::{RunLog, UndecidedFile};
use super::results::PLACEHOLDER;
use crate::diagnostic::{Code, Diagnostic};
use crate::value::Input;

/// Of a longer list, a message names only this many.
const SHOWN: usize = 8;

/// For one owner: by label, the module and the keys wanted, each split at its dots.
type Wanted<'a> = BTreeMap<&'a str, (&'a str, BTreeSet<Vec<&'a str>>)>;

/// One error for each task and path, and a last one that lists what to supply.
pub fn undecided_errors(undecided: &[UndecidedFile], results: Option<&str>) -> Vec<Diagnostic> {
    let about = |file: &UndecidedFile| {
        Diagnostic::error(Code::UnknownValue, format!("only a live host could decide {}", file.path))
            .at(&file.task)
            .note(format!("it depends on {}", shortened(file.inputs.iter().map(Input::to_string).collect())))
            .on_host(&file.host)
    };
    let mut errors: Vec<_> = undecided.iter().map(about).collect();
    let (mut facts, mut paths) = (BTreeSet::new(), BTreeSet::new());
    for input in undecided.iter().flat_map(|file| file.inputs.iter()) {
        match input {
            Input::Fact { name, .. } => _ = facts.insert(name.to_string()),
            Input::File { path, .. } => _ = paths.insert(path.to_string()),
            Input::Result { .. } | Input::Volatile { .. } => {}
        }
    }
    let count =
        if undecided.len() == 1 { "1 file is".into() } else { format!("{} files are", undecided.len()) };
    let mut last = Diagnostic::error(Code::MissingInputs, format!("{count} undecided"));
    let facts_help = "give facts with `--assume OS`, `--recording DIR` or `--facts DIR`";
    last.help.extend((!facts.is_empty()).then(|| format!("{facts_help}: {}", shortened(facts))));
    last.help.extend(
        (!paths.is_empty())
            .then(|| format!("give what the hosts hold with `--base DIR`: {}", shortened(paths))),
    );
    last.help.extend(results.map(|text| {
        format!(
            "put this in a file, fill in the values, and give it with `--results FILE`:\n{}",
            text.trim_end()
        )
    }));
    errors.push(last.help("`--allow-unknown` writes the files that are decided"));
    errors
}

fn shortened(items: BTreeSet<String>) -> String {
    let more = items.len().saturating_sub(SHOWN);
    let shown = items.into_iter().take(SHOWN).collect::<Vec<_>>().join(", ");
    if more == 0 { shown } else { format!("{shown} and {more} more") }
}

/// A results file with a place for each missing result. One that several hosts lack goes under `all`.
pub fn results_file(undecided: &[UndecidedFile], log: &RunLog) -> Option<String> {
    let mut hosts_of: BTreeMap<(&str, &str), BTreeSet<&Arc<str>>> = BTreeMap::new();
    for input in undecided.iter().flat_map(|file| file.inputs.iter()) {
        if let Input::Result { host: Some(host), name, module } = input {
            hosts_of.entry((name, module)).or_default().insert(host);
        }
    }
    let mut owners: BTreeMap<(bool, &str), Wanted> = BTreeMap::new();
    for ((name, module), hosts) in hosts_of {
        let owner = hosts.first().filter(|_| hosts.len() == 1).map_or((false, "all"), |host| (true, host));
        let ends = name.match_indices('.').map(|(at, _)| at).chain([name.len()]);
        let end = ends.rev().find(|&end| log.result_labels.contains_key(&name[..end])).unwrap_or(name.len());
        let (_, keys) =
            owners.entry(owner).or_default().entry(&name[..end]).or_insert((module, BTreeSet::new()));
        keys.extend(name.get(end + 1..).map(|keys| keys.split('.').collect()));
    }
    let mut text = String::new();
    for ((_, owner), wanted) in &owners {
        let _ = writeln!(text, "{}:", key(owner));
        for (label, (module, keys)) in wanted {
            let places = log.result_labels.get(*label).into_iter().flatten();
            let places = places.map(|span| format!("{}:{}", span.file().path().display(), span.line()));
            let value = if keys.is_empty() { format!(" {PLACEHOLDER}") } else { String::new() };
            let _ = writeln!(text, "  {}:{value}  # {module} at {}", key(label), shortened(places.collect()));
            write_keys(&mut text, keys);
        }
    }
    (!owners.is_empty()).then_some(text)
}

fn write_keys(text: &mut String, paths: &BTreeSet<Vec<&str>>) {
    let mut previous: &[&str] = &[];
    for path in paths
        .iter()
        .filter(|path| !paths.iter().any(|other| other.len() > path.len() && other.starts_with(path)))
    {
        let shared = path.iter().zip(previous).take_while(|(left, right)| left == right).count();
        for (depth, name) in path.iter().enumerate().skip(shared) {
            let value = if depth + 1 == path.len() {
                format!(" {PLACEHOLDER}  # {}", expected_type(name))
            } else {
                String::new()
            };
            let _ = writeln!(text, "{:indent$}{}:{value}", "", key(name), indent = 4 + 2 * depth);
        }
        previous = path;
    }
}

fn expected_type(key: &str) -> &'static str {
    match key {
        "rc" | "size" | "matched" | "uid" | "gid" => "a number",
        "changed" | "failed" | "exists" | "isdir" | "isreg" | "islnk" | "executable" | "readable"
        | "writeable" => "true or false",
        "stdout_lines" | "stderr_lines" | "files" | "results" => "a list",
        "stat" | "status" | "json" | "services" | "packages" | "ansible_facts" => "a mapping",
        _ => "text",
    }
}

/// Quoted unless YAML reads it back as the same text.
fn key(name: &str) -> String {
    let is_word = name.chars().all(|it| it.is_ascii_alphanumeric() || matches!(it, '_' | '-' | '.'));
    let is_text = is_word && crate::data::yaml::from_str(name).is_ok_and(|it| it.as_str() == Some(name));
    if is_text { name.into() } else { serde_json::Value::from(name).to_string() }
}
