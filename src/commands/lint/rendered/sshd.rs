//! What keeps sshd from starting.

use super::{Fault, Rule};
use crate::consumers::sshd::{self, Setting};
use crate::diagnostic::near_spelling;

pub fn is_config(path: &str) -> bool {
    path == "/etc/ssh/sshd_config" || path.starts_with("/etc/ssh/sshd_config.d/") && path.ends_with(".conf")
}

/// In a fragment, the lines around each are the host's own.
pub fn check(text: &str, is_fragment: bool) -> Vec<Fault> {
    let fault = |setting: &Setting| {
        let keyword = setting.keyword;
        let is_known = sshd::keywords().any(|it| it.eq_ignore_ascii_case(keyword));
        // A word that is no keyword may be part of a secret.
        let (message, help) = if setting.arguments.is_empty() {
            let subject = if is_known { keyword } else { "a keyword" };
            (
                format!("sshd refuses {subject} with no argument"),
                "leave the line out when its value is empty".into(),
            )
        } else if let Some(wanted) = setting.wanted() {
            (
                format!("sshd refuses the value of {keyword}"),
                format!("it takes {wanted}; YAML reads an unquoted yes or no as a boolean"),
            )
        } else if setting.is_out_of_place() && !is_fragment {
            (format!("sshd refuses {keyword} inside a Match block"), "move it above the first Match".into())
        } else {
            let near = sshd::keywords().filter(|it| {
                !is_known && strsim::osa_distance(&it.to_lowercase(), &keyword.to_lowercase()) == 1
            });
            (
                format!("sshd knows no keyword {keyword}"),
                format!("did you mean {}?", near_spelling(keyword, near)?),
            )
        };
        Some(Fault::new(Rule::SshdConfig, setting.line, message, help))
    };
    sshd::parse(text).iter().filter_map(fault).collect()
}
