//! Faults within one systemd unit or drop-in.

use super::{Fault, Rule, unit_keys};
use crate::consumers::unit::{self, Directive, LINE_BYTES, OLD_LINE_BYTES};
use crate::consumers::unit_values::Form;

const TYPES: [&str; 10] =
    ["service", "socket", "timer", "mount", "automount", "path", "target", "slice", "swap", "scope"];

/// The unit that a file is, or is a drop-in of.
pub struct Owner<'a> {
    pub unit: &'a str,
    /// The drop-in's file name.
    pub drop_in: Option<&'a str>,
}

pub fn owner(path: &str) -> Option<Owner<'_>> {
    let is_unit = |name: &str| TYPES.contains(&name.rsplit('.').next().unwrap_or_default());
    let (dir, name) = path.rsplit_once('/').filter(|(dir, _)| dir.contains("/systemd/"))?;
    match dir.rsplit('/').next()?.strip_suffix(".d").filter(|unit| is_unit(unit)) {
        Some(unit) => Some(Owner { unit, drop_in: Some(name) }),
        None => (name.contains('.') && is_unit(name)).then_some(Owner { unit: name, drop_in: None }),
    }
}

pub fn check(path: &str, text: &str, directives: &[Directive]) -> Vec<Fault> {
    let mut findings = Vec::new();
    let is_misnamed = owner(path).and_then(|it| it.drop_in).is_some_and(|name| !name.ends_with(".conf"));
    // An environment file may be kept beside the drop-ins.
    let is_environment =
        directives.iter().all(|it| it.section.is_none() && !it.key.contains(char::is_lowercase));
    if is_misnamed && is_environment {
        return findings;
    }
    if is_misnamed {
        let finding =
            Fault::new(Rule::DropInName, 0, "systemd ignores this drop-in", "end its name in `.conf`");
        findings.push(Fault { line: None, ..finding });
    }
    if let Some(Directive { key, line, .. }) = directives.iter().find(|each| each.section.is_none()) {
        let message = format!("systemd ignores {key}=, which is in no section");
        findings.push(Fault::new(
            Rule::MissingSection,
            *line,
            message,
            "start each file with its header, such as [Service]",
        ));
    }
    findings.extend(unit::stray_lines(text).next().map(|line| {
        let help = "if it continues the line above, end that with a backslash; if it is a comment, start it with `#`";
        Fault::new(Rule::UnitKey, line, "systemd ignores a line that does not start with a key", help)
    }));
    findings.extend(owner(path).into_iter().flat_map(|owner| unit_keys::check(owner.unit, directives)));
    let is_read = |it: &&Directive| {
        !it.key.starts_with("X-") && !it.section.as_ref().is_some_and(|it| it.starts_with("X-"))
    };
    for directive @ Directive { key, value, line, .. } in directives.iter().filter(is_read) {
        findings.extend(value_fault(directive).filter(|_| owner(path).is_some()));
        // `%s` is the user's shell, which makes sense only as the program to run.
        let has_format =
            key.starts_with("Exec") && value.replace("%%", "").match_indices("%s").any(|(at, _)| at > 1);
        if has_format || has_bare_percent(value) {
            let message =
                format!("systemd takes a `%` in {key}= for a specifier, and drops or changes the value");
            findings.push(Fault::new(
                Rule::BarePercent,
                *line,
                message,
                "write `%%`, as `| replace('%', '%%')` does",
            ));
        } else if ["Environment", "DefaultEnvironment"].contains(&&**key)
            && words(value) > directive.assignments().len()
        {
            let help = r#"write Environment="NAME=value", with a backslash before each \ and ""#;
            findings.push(Fault::new(
                Rule::BrokenEnvironment,
                *line,
                "systemd drops part of Environment=",
                help,
            ));
        }
    }
    for (number, line) in (1..).zip(text.lines()) {
        let message = match line.len() {
            ..=OLD_LINE_BYTES => continue,
            length if length <= LINE_BYTES => {
                format!("systemd before 235 cuts a line of over {OLD_LINE_BYTES} bytes in two")
            }
            _ => format!("systemd drops a line of over {LINE_BYTES} bytes, and the rest of the file"),
        };
        findings.push(Fault::new(
            Rule::LongLine,
            number,
            message,
            "move the value to a file that EnvironmentFile= names",
        ));
    }
    findings
}

fn value_fault(Directive { section, key, value, line }: &Directive) -> Option<Fault> {
    if let Some(form) = Form::of(section.as_deref()?, key).filter(|it| !it.takes(value)) {
        let message = format!("systemd cannot read the value of {key}=");
        return Some(Fault::new(Rule::UnitValue, *line, message, format!("it takes {}", form.expected())));
    }
    let is_plain = ["User", "Group"].contains(&&**key) || key.starts_with("Exec");
    let mut words =
        value.split_whitespace().filter(|_| is_plain).map(|it| it.rsplit('=').next().unwrap_or(it));
    words.find_map(|word| super::values::python_text(&format!("{key}="), word, *line))
}

/// A specifier that systemd does not know, or one that is plainly a URL's escape or a date's format.
fn has_bare_percent(value: &str) -> bool {
    let single = value.replace("%%", "");
    let is_escape = |word: &str, digits: &[u8]| {
        digits.iter().all(u8::is_ascii_hexdigit)
            && (word.contains("://") || !digits.iter().any(u8::is_ascii_lowercase))
    };
    let has_escape =
        |word: &str| word.as_bytes().windows(3).any(|it| it[0] == b'%' && is_escape(word, &it[1..]));
    !unit::specifiers(value).all(unit::is_known_specifier)
        || single.split_whitespace().any(has_escape)
        || (single.contains("date ") && ["+%", "+'%", "+\"%"].iter().any(|format| single.contains(format)))
}

/// How many words a reader would see.
fn words(value: &str) -> usize {
    let (mut count, mut quote, mut inside) = (0, None, false);
    let mut characters = value.chars();
    while let Some(next) = characters.next() {
        match next {
            '\\' => _ = characters.next(),
            '"' | '\'' if quote.is_none() => quote = Some(next),
            _ if quote == Some(next) => quote = None,
            _ => {}
        }
        let was_inside = std::mem::replace(&mut inside, quote.is_some() || !next.is_whitespace());
        count += usize::from(inside && !was_inside);
    }
    count
}

#[cfg(test)]
mod tests {
    use super::super::rules_broken;
    use super::*;

    const DROP_IN: &str = "/etc/systemd/system/demo.service.d/a.conf";

    #[test]
    fn each_fault_is_found_on_its_line() {
        let long = format!("Environment=A={}", "x".repeat(OLD_LINE_BYTES));
        for (line, rule) in [
            ("Environment=\"P=http://me:a%40b@p\"", Rule::BarePercent),
            ("Environment=\"N=caf%C3%A9\"", Rule::BarePercent),
            ("ExecStop=/bin/sh -c 'date +%Y'", Rule::BarePercent),
            ("Environment=V=a, b", Rule::BrokenEnvironment),
            (r#"Environment="U=corp\user""#, Rule::BrokenEnvironment),
            (&long, Rule::LongLine),
        ] {
            assert_eq!(rules_broken(DROP_IN, &format!("[Service]\n{line}\n")), [(rule, Some(2))], "{line}");
        }
        assert_eq!(rules_broken(DROP_IN, "Restart=no\n"), [(Rule::MissingSection, Some(1))]);
        assert_eq!(
            rules_broken(&DROP_IN.replace("conf", "cfg"), "[Unit]\nAfter=a.service\n"),
            [(Rule::DropInName, None)]
        );
    }

    #[test]
    fn real_specifiers_and_percentages_pass() {
        let text = "[Service]\nExecStop=/bin/stop %i %t/%N.pid 100%%40\nCPUQuota=50%\nEnvironment=\"A=a b\"  B=c\nEnvironment=\n";
        assert_eq!(rules_broken(DROP_IN, text), []);
    }
}
