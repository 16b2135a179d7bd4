//! Lines of `/etc/environment` that would suit a shell. Its reader is pam_env.

use super::{Fault, Rule};
use crate::consumers::is_variable_name;

pub const PATH: &str = "/etc/environment";

pub fn check(text: &str) -> Vec<Fault> {
    let mut is_continued = false;
    let fault = |(number, line): (usize, &str)| {
        let line = line.trim_start();
        let was_continued = std::mem::replace(&mut is_continued, line.ends_with('\\'));
        if line.is_empty() || line.starts_with('#') || was_continued || is_continued {
            return None;
        }
        let (message, help) = misreading(line.strip_prefix("export ").unwrap_or(line))?;
        Some(Fault::new(Rule::PamEnvironment, number, message, help))
    };
    (1..).zip(text.lines()).filter_map(fault).collect()
}

fn misreading(line: &str) -> Option<(String, &'static str)> {
    const PLAIN: &str = "write NAME=value or NAME=\"value\", with nothing after it";
    let Some((name, value)) = line.split_once('=').filter(|(name, _)| is_variable_name(name)) else {
        return Some(("pam_env ignores a line that is not NAME=value".into(), PLAIN));
    };
    let quote = value.chars().next().filter(|it| "\"'".contains(*it));
    let expands = value.split('$').skip(1).any(|rest| rest.starts_with(['{', '(']) || rest.starts_with(name));
    Some(if value.contains('#') {
        (
            format!("pam_env cuts {name} at its `#`, even between quotes"),
            "put a comment on a line of its own, and write `%23` in a URL",
        )
    } else if quote.is_some_and(|quote| value[1..].find(quote).is_some_and(|at| at + 2 < value.len())) {
        (format!("pam_env keeps the closing quote of {name}, and all that follows it, in the value"), PLAIN)
    } else if quote.is_none() && value.ends_with(';') {
        (format!("pam_env keeps the `;` in the value of {name}"), PLAIN)
    } else if expands {
        (
            format!("pam_env does not expand the `$` in {name}"),
            "spell the value out, or set it in /etc/profile.d",
        )
    } else {
        return None;
    })
}
