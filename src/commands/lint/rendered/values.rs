//! Values that reach their program intact, and that it then misreads.

use std::sync::LazyLock;

use regex::Regex;

use super::{Fault, Rule};
use crate::consumers::no_proxy::{self, Kind};
use crate::consumers::{Assignment, ENVIRONMENT_STRING_BYTES, shell};

/// For a unit or an environment file.
pub fn check(text: &str, assignments: &[Assignment]) -> Vec<Fault> {
    let mut findings = boolean_flags(text);
    for Assignment { name, value, line } in assignments {
        findings.extend(python_text(name, value, *line).filter(|_| name.to_lowercase().ends_with("_proxy")));
        if name.len() + value.len() + "=\0".len() > ENVIRONMENT_STRING_BYTES {
            let message = format!(
                "{name} is over {ENVIRONMENT_STRING_BYTES} bytes, so Linux will not start the program"
            );
            findings.push(Fault::new(
                Rule::LongLine,
                *line,
                message,
                "list a domain or a network in place of its hosts",
            ));
        }
    }
    findings.extend(no_proxy_entries(assignments));
    findings
}

/// A list or a null that was printed as Python writes it, where neither can be meant.
pub fn python_text(subject: &str, value: &str, line: usize) -> Option<Fault> {
    let (what, help) = match value {
        "None" => ("None", "leave the setting out when its value is null"),
        _ if value.starts_with("['") || value.starts_with("[u'") => ("a list", "print it with `| join`"),
        _ => return None,
    };
    Some(Fault::new(
        Rule::PythonText,
        line,
        format!("{subject} holds {what}, printed as Python writes it"),
        help,
    ))
}

/// For any other file: a profile script may set NO_PROXY, and a static pod has flags.
pub fn check_other(path: &str, text: &str) -> Vec<Fault> {
    let mut findings = if path.starts_with("/etc/kubernetes/") { boolean_flags(text) } else { Vec::new() };
    if text.contains("no_proxy") || text.contains("NO_PROXY") {
        let literal = |(number, line): (usize, &str)| {
            let assignments = shell::parse(line).assignments.into_iter().filter(|it| !it.value.contains('$'));
            assignments.map(move |each| Assignment { line: number, ..each })
        };
        findings.extend(no_proxy_entries(&(1..).zip(text.lines()).flat_map(literal).collect::<Vec<_>>()));
    }
    findings
}

fn boolean_flags(text: &str) -> Vec<Fault> {
    static FLAG: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?m)(?:^|[\s"'=])(--[A-Za-z0-9][A-Za-z0-9._-]*)(?:[ \t]|\\\n)+["']?(?:false|False|FALSE)(?:$|[\s"'\\])"#;
        Regex::new(pattern).expect("the pattern is a constant")
    });
    let (mut findings, mut from) = (Vec::new(), 0);
    while let Some(flag) = FLAG.captures_at(text, from).and_then(|found| found.get(1)) {
        from = flag.end();
        let before = &text[..flag.start()];
        if !before.rsplit('\n').next().unwrap_or_default().trim_start().starts_with(['#', ';']) {
            let message = format!("`{} false` turns the flag on in a Go program", flag.as_str());
            findings.push(Fault::new(
                Rule::BooleanFlag,
                before.matches('\n').count() + 1,
                message,
                "write `--flag=false`",
            ));
        }
    }
    findings
}

fn no_proxy_entries(assignments: &[Assignment]) -> Vec<Fault> {
    let last = |name: &str| assignments.iter().rfind(|each| each.name == name);
    let mut findings = Vec::new();
    for Assignment { name, value, line } in ["NO_PROXY", "no_proxy"].into_iter().filter_map(last) {
        let is_alone = no_proxy::entries(value).nth(1).is_none();
        let mut faults: Vec<(&str, _)> = Vec::new();
        let has_bare = |entry: &str| no_proxy::entries(value).any(|it| it == entry.trim_matches(['[', ']']));
        for entry in no_proxy::entries(value).filter(|it| !it.starts_with('[') || !has_bare(it)) {
            // One entry of a kind is enough: a list of a thousand ports is one mistake.
            faults.extend(
                fault(entry, is_alone)
                    .filter(|new| faults.iter().all(|(_, old)| old != new))
                    .map(|it| (entry, it)),
            );
        }
        for (entry, (verdict, help)) in faults {
            let message = format!("the {name} entry `{}` {verdict}", &entry[..entry.floor_char_boundary(80)]);
            findings.push(Fault::new(Rule::NoProxyEntry, *line, message, help));
        }
    }
    if let (Some(upper), Some(lower)) = (last("NO_PROXY"), last("no_proxy"))
        && !no_proxy::entries(&upper.value).eq(no_proxy::entries(&lower.value))
    {
        let message =
            "NO_PROXY and no_proxy differ: Go reads only the first, curl and Python only the second";
        findings.push(Fault::new(
            Rule::NoProxyEntry,
            upper.line.max(lower.line),
            message,
            "give both one value",
        ));
    }
    findings
}

/// Networks pass: the installers rely on them, and `route` says which clients miss them.
fn fault(entry: &str, is_alone: bool) -> Option<(&'static str, &'static str)> {
    Some(match no_proxy::kind(entry) {
        _ if entry.contains("://") => ("is a URL, which no client matches", "write only the host's name"),
        _ if entry.contains([' ', '\t', ';', '|']) => {
            ("is read as one name", "separate the entries with commas")
        }
        Kind::Everything if !is_alone => {
            ("is ignored by curl and Python unless it stands alone", "write `*` alone")
        }
        Kind::WildcardSuffix => {
            ("is ignored by curl, wget, Python and old Go", "write `.example.com` for `*.example.com`")
        }
        Kind::Pattern => (
            "is a pattern, which no client matches",
            "write a `.domain`, a network or each host, between commas",
        ),
        Kind::WithPort => ("has a port, so curl and wget ignore it", "leave the port out"),
        Kind::BracketedAddress => {
            ("is in brackets, so Go and curl ignore it", "also list the address without brackets")
        }
        Kind::Name if entry.contains('/') => {
            ("is neither a network nor a name", "write a network as 10.0.0.0/8")
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::super::rules_broken;
    use super::*;

    #[test]
    fn entries_that_readers_ignore_are_found_in_any_kind_of_file() {
        for value in
            ["*.example.com", "a,*", "10.*", "a b", "a;b", "http://a", "a:8443", "[::1]", "10.0.0.0/33"]
        {
            for (path, text) in [
                ("/etc/sysconfig/a", format!("\nNO_PROXY=\"{value}\"\n")),
                ("/etc/profile.d/a.sh", format!("\nexport no_proxy='{value}'\n")),
                ("/etc/systemd/system/a.service", format!("[Service]\nEnvironment=\"NO_PROXY={value}\"\n")),
            ] {
                assert_eq!(rules_broken(path, &text), [(Rule::NoProxyEntry, Some(2))], "{text}");
            }
        }
    }

    #[test]
    fn the_lists_that_installers_write_pass() {
        for value in ["*", ".svc,a,,10.0.0.0/8,10.0.0.1,2001:db8::7,[2001:db8::7],fd00::/8", ""] {
            assert_eq!(rules_broken("/etc/a.env", &format!("NO_PROXY='{value}'\nno_proxy='{value}'\n")), []);
        }
        assert_eq!(rules_broken("/etc/a.env", "NO_PROXY=a\nno_proxy=b\n"), [(Rule::NoProxyEntry, Some(2))]);
    }

    #[test]
    fn only_a_detached_false_is_a_fault() {
        let text = "# --a false\nA=\"--b=false --c falsehood\"\nB=\"--d false --e \\\n False\"\n";
        assert_eq!(rules_broken("/etc/a.env", text), [(Rule::BooleanFlag, Some(3)); 2]);
    }

    #[test]
    fn the_kernels_limit_is_exact() {
        let file = |length| format!("NO_PROXY={}\n", "a".repeat(length));
        assert_eq!(rules_broken("/etc/a.env", &file(no_proxy::MAX_BYTES)), []);
        assert_eq!(rules_broken("/etc/a.env", &file(no_proxy::MAX_BYTES + 1)), [(Rule::LongLine, Some(1))]);
    }
}
