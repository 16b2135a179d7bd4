//! What an assumed host answers to tasks that only look at its files: `cat`, and a `find` that finds nothing.

use crate::hostfs::tree::Tree;
use crate::modules::{Family, RAW};
use crate::profiles::assumed::Answer;
use crate::python::re::{Flags, Regex};
use crate::run::convert::texts;
use crate::value::{Map, Value};

/// A pattern with fewer letters before its extension may match files that a preset does not list.
const SHORTEST_NAME: usize = 3;

pub fn read_files(family: Family, args: &Map, tree: &Tree) -> Option<Answer> {
    let mut result = match family {
        Family::Command | Family::Shell => cat(args, tree)?,
        Family::Find if finds_nothing(args, tree)? => {
            vec![("files", Vec::new().into()), ("matched", 0.into()), ("changed", false.into())]
        }
        _ => return None,
    };
    result.push(("failed", false.into()));
    Some(Answer { result, ..Answer::default() })
}

fn cat(args: &Map, tree: &Tree) -> Option<Vec<(&'static str, Value)>> {
    let line = args.get(RAW).filter(|_| args.len() == 1)?.as_str()?;
    let path = line
        .trim()
        .strip_prefix("cat ")
        .filter(|it| matches!(*it, "/etc/os-release" | "/usr/lib/os-release"))?;
    let bytes = tree.read(&tree.resolve(path, true).ok()?).ok()?.bytes().ok()?;
    let text = str::from_utf8(&bytes).ok()?.trim_end();
    Some(vec![
        ("rc", 0.into()),
        ("stdout", text.into()),
        ("stdout_lines", Value::list(text.lines())),
        ("stderr", "".into()),
    ])
}

/// `None` if an argument is unknown.
fn finds_nothing(args: &Map, tree: &Tree) -> Option<bool> {
    let list = |key: &str| args.get(key).map_or(Some(Vec::new()), |value| texts(value).ok());
    let (dirs, patterns) = (list("paths")?, list("patterns")?);
    let is_regex = args.get("use_regex").map_or(Some(false), Value::as_ansible_boolean)?;
    let names = dirs.iter().map(|dir| tree.possible_names(dir)).collect::<Option<Vec<_>>>()?.concat();
    let matches_none = |pattern: &str| {
        let start = pattern
            .trim_start_matches('^')
            .chars()
            .take_while(|it| it.is_alphanumeric() || "-_".contains(*it));
        let is_any = match is_regex {
            true => {
                let regex = Regex::compile(pattern, Flags::default()).ok()?;
                names.iter().any(|name| !matches!(regex.match_start(name), Ok(None)))
            }
            false => {
                glob::Pattern::new(pattern).map(|glob| names.iter().any(|name| glob.matches(name))).ok()?
            }
        };
        Some(!is_any && start.count() >= SHORTEST_NAME)
    };
    let all_absent = names.is_empty();
    Some(
        !dirs.is_empty()
            && (all_absent
                || !patterns.is_empty() && patterns.iter().all(|it| matches_none(it) == Some(true))),
    )
}
