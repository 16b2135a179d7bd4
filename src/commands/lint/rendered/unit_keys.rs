//! Keys and sections of a unit that systemd ignores.

use super::{Fault, Rule};
use crate::consumers::unit::Directive;
use crate::consumers::unit_keys::SECTIONS_OF;
use crate::diagnostic::near_spelling;

/// `unit` is a name such as `docker.service`.
pub fn check(unit: &str, directives: &[Directive]) -> Vec<Fault> {
    let kind = unit.rsplit('.').next().unwrap_or_default();
    let own = kind[..1].to_uppercase() + &kind[1..];
    let sections = ["Unit", &own, "Install"];
    let (mut findings, mut last_unknown) = (Vec::new(), None);
    for Directive { section, key, line, .. } in directives {
        let Some(section) = section.as_deref().filter(|it| !it.starts_with("X-") && !key.starts_with("X-"))
        else {
            continue;
        };
        let takers = SECTIONS_OF.get(key.as_str()).map_or(&[][..], Vec::as_slice);
        let right_section = sections.iter().find(|it| takers.contains(it));
        let (message, help) = match right_section {
            _ if !sections.contains(&section) && last_unknown.replace(section) == Some(section) => continue,
            _ if !sections.contains(&section) => (
                format!(
                    "systemd ignores {key}= and all else in [{section}], which is no section of a {kind}"
                ),
                format!("the sections are [Unit], [{own}] and [Install], with capitals"),
            ),
            _ if takers.contains(&section) => continue,
            Some(right) => {
                (format!("systemd ignores {key}= in [{section}]"), format!("move it to [{right}]"))
            }
            // What is not a word is the rest of a broken line, and may be a secret.
            None if !key.chars().all(|it| it.is_ascii_alphanumeric() || "_-".contains(it)) => (
                "systemd ignores a line that does not start with a key".into(),
                "if it continues the line above, end that with a backslash".into(),
            ),
            None => {
                let keys = SECTIONS_OF.iter().filter(|(_, it)| it.contains(&section)).map(|(key, _)| *key);
                let help = match near_spelling(key, keys) {
                    Some(meant) => format!("did you mean {meant}=?"),
                    None if !key.contains(char::is_lowercase) => "a variable is set with Environment=".into(),
                    None => "start a key of your own with `X-`".into(),
                };
                (format!("systemd ignores {key}=, which is no key of a {kind}"), help)
            }
        };
        findings.push(Fault::new(Rule::UnitKey, *line, message, help));
    }
    findings
}
