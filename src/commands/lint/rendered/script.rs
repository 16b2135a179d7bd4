//! Shell scripts and command lines that do not parse, or that a value has broken.

use super::{Fault, Rule};
use crate::consumers::script::{self, SimpleCommand};

pub fn is_one(path: &str, text: &str) -> bool {
    script::has_shell_line(text) || path.starts_with("/etc/profile.d/") && path.ends_with(".sh")
}

pub fn check(text: &str) -> Vec<Fault> {
    const QUOTE: &str = "print each value with `| quote`";
    let commands = match script::parse(text) {
        Ok(commands) => commands,
        Err(error) => return Vec::from_iter(unparsed(text, &error)),
    };
    let mut faults = Vec::new();
    for command in &commands {
        if let Some(name) = split_value(command, &commands, text) {
            let message =
                format!("the shell runs the second word of `{name}` as a command, and leaves `{name}` unset");
            faults.push(Fault::new(Rule::ShellSyntax, command.line, message, QUOTE));
        } else if has_python_list(command) {
            let message = "a list is printed as Python writes it, and the shell splits it at its spaces";
            faults.push(Fault::new(
                Rule::PythonText,
                command.line,
                message,
                "print it with `| map('quote') | join(' ')`",
            ));
        }
    }
    faults
}

pub fn unparsed(text: &str, error: &script::SyntaxError) -> Option<Fault> {
    // What follows `exit` or `exec` may be an archive or another language.
    let is_fault = !(error.ends_in_document || leaves_before(text, error.line));
    let message = format!("the shell cannot parse it: {}", error.problem);
    is_fault.then(|| {
        Fault::new(Rule::ShellSyntax, error.line, message, "check the quotes, brackets and keywords")
    })
}

fn leaves_before(text: &str, line: usize) -> bool {
    text.lines().take(line.saturating_sub(1)).any(|it| matches!(it.split(' ').next(), Some("exit" | "exec")))
}

/// `name=two words` is also how a command gets a variable of its own, so it takes more to be sure.
fn split_value<'a>(command: &'a SimpleCommand, all: &[SimpleCommand], text: &str) -> Option<&'a str> {
    let ((name, value), program) = (command.assignments.last()?, command.words.first()?);
    if [value, program].iter().any(|it| it.contains(['"', '\'', '$', '`', '\\'])) {
        return None;
    }
    let is_no_name = !program.contains('/')
        && !matches!(&**program, ":" | "[")
        && (program.starts_with('-')
            || program.contains(['*', ',', ':'])
            || !program.contains(char::is_alphabetic) && program != ".");
    let is_read = || text.contains(&format!("${name}")) || text.contains(&format!("${{{name}"));
    let is_only_set_here =
        || text.matches(&format!("{name}=")).count() == 1 && !all.iter().any(|it| it.words.contains(name));
    let is_the_scripts_own = name.contains(char::is_lowercase) && !name.ends_with("_proxy");
    (is_no_name || is_the_scripts_own && !program.contains('/') && is_read() && is_only_set_here())
        .then_some(name)
}

fn has_python_list(command: &SimpleCommand) -> bool {
    let values = command.assignments.iter().map(|(_, value)| value);
    let only_prints = command.words.first().is_some_and(|it| matches!(&**it, "echo" | "printf"));
    let words: Vec<_> = values.chain(&command.words).map(|it| it.rsplit('=').next().unwrap_or(it)).collect();
    !only_prints && words.iter().any(|it| it.starts_with("['") && it.ends_with("',"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_broken_line_is_found() {
        for line in [
            "when=Sun 04:00",
            "note=hello world\necho $note",
            "echo \"a",
            "fi",
            "rm ['a', 'b']",
            "A=1 --flag",
        ] {
            let found = check(&format!("#!/bin/sh\n{line}\n"));
            assert_eq!(found.iter().map(|it| it.line).collect::<Vec<_>>(), [Some(2)], "{line}");
        }
    }

    #[test]
    fn usual_scripts_pass() {
        for text in [
            "LANG=C sort a\nIFS=, read -r a b\necho $IFS $LANG",
            "http_proxy=a curl b\necho $http_proxy",
            "a=(1 2)\n[[ $a =~ ^(x|y)$ ]] && cat <<E\n'\nE\ncase $a in a) ;; esac",
            "exit 0\n'binary",
            "gsettings set a b \"['a', 'b']\"",
        ] {
            assert!(check(text).is_empty(), "{text}");
        }
    }
}
