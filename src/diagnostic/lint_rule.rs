//! The lint rules. Their names are a promise: they are in users' scripts and settings.

use serde::{Deserialize, Deserializer, de};

use crate::diagnostic::{Code, Diagnostic};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rule {
    UndefinedInGroup,
    MisspeltVariable,
    FalseString,
    AmbiguousEnvFile,
    BarePercent,
    BrokenEnvironment,
    RepeatedExecStart,
    DropInName,
    MissingSection,
    CancelledDropIn,
    LongLine,
    NoProxyEntry,
    BooleanFlag,
    InvalidSyntax,
    RepeatedKey,
    MistypedValue,
    NeverWins,
    UnreadVarsFile,
    UnitKey,
    DockerOptionTwice,
    UndefinedForSecondHost,
    DecimalMode,
    EditRepeats,
    EditLeavesOldValue,
    EditUndone,
    EditMovesKey,
    WrittenTwice,
    JoinedLines,
    UnstableOrder,
    Clock,
    DockerKey,
    UnitValue,
    AbsentUnit,
    PamEnvironment,
    ShellSyntax,
    SshdConfig,
    IgnoredFile,
    PythonText,
    BrokenTemplate,
    BrokenTask,
    MissingSource,
    UnansweredNotify,
    UnknownArgument,
    InvalidRegex,
    UnknownResultKey,
    UnguardedKey,
    UndefinedName,
    KeywordAsVariable,
    FailingTask,
    ClosedDirectory,
    MissingDaemonReload,
}

/// Each rule with its name and what it finds.
pub const RULES: [(Rule, &str, &str); 51] = [
    (Rule::UndefinedInGroup, "undefined-in-group", "What is undefined for a host that is in one group alone"),
    (Rule::MisspeltVariable, "misspelt-variable", "An unread variable spelled almost like one that is read"),
    (Rule::FalseString, "false-string", "Text such as 'false' used as a condition, where it is true"),
    (
        Rule::AmbiguousEnvFile,
        "ambiguous-env-file",
        "An environment file that sh and systemd read differently",
    ),
    (Rule::BarePercent, "bare-percent", "A % in a unit that systemd takes for a specifier"),
    (Rule::BrokenEnvironment, "broken-environment", "An Environment= line of which systemd drops a part"),
    (Rule::RepeatedExecStart, "repeated-exec-start", "A second ExecStart= with no reset before it"),
    (Rule::DropInName, "drop-in-name", "A drop-in whose name does not end in .conf"),
    (Rule::MissingSection, "missing-section", "A setting in a unit or drop-in that is in no section"),
    (Rule::CancelledDropIn, "cancelled-drop-in", "An environment file that overrides a drop-in's value"),
    (Rule::LongLine, "long-line", "A line or variable too long for systemd or the kernel"),
    (Rule::NoProxyEntry, "no-proxy-entry", "A NO_PROXY entry that its readers ignore"),
    (Rule::BooleanFlag, "boolean-flag", "A flag written `--flag false`, which turns it on"),
    (Rule::InvalidSyntax, "invalid-syntax", "A JSON, YAML or TOML file that does not parse"),
    (Rule::RepeatedKey, "repeated-key", "A key given twice in one mapping of a JSON or YAML file"),
    (Rule::MistypedValue, "mistyped-value", "A value that its reader takes for another type"),
    (Rule::NeverWins, "never-wins", "A setting in the inventory that is overridden on every host"),
    (Rule::UnreadVarsFile, "unread-vars-file", "A file in group_vars or host_vars that is read for nobody"),
    (Rule::UnitKey, "unit-key", "A key of a unit that is in the wrong section, or unknown to systemd"),
    (
        Rule::DockerOptionTwice,
        "docker-option-twice",
        "A Docker option given both as a flag and in daemon.json",
    ),
    (
        Rule::UndefinedForSecondHost,
        "undefined-for-second-host",
        "What turns undefined when a group of one host gets a second",
    ),
    (Rule::DecimalMode, "decimal-mode", "A mode that was written, or passed on, in decimal"),
    (Rule::EditRepeats, "edit-repeats", "An edit that changes its file again on every run"),
    (Rule::EditLeavesOldValue, "edit-leaves-old-value", "A new line for a setting whose old line stays"),
    (Rule::EditUndone, "edit-undone", "An edit that a later task or loop item undoes"),
    (Rule::EditMovesKey, "edit-moves-key", "An edit that moves a YAML key to another parent"),
    (Rule::WrittenTwice, "written-twice", "A file that two tasks write differently"),
    (Rule::JoinedLines, "joined-lines", "Two lines joined because a block tag took the newline"),
    (Rule::UnstableOrder, "unstable-order", "An order that Ansible changes from run to run, in a file"),
    (Rule::Clock, "clock", "The time of the run, in a file"),
    (Rule::DockerKey, "docker-key", "A key of daemon.json that dockerd refuses"),
    (Rule::UnitValue, "unit-value", "A value in a unit that systemd cannot read"),
    (Rule::AbsentUnit, "absent-unit", "A drop-in or environment file for a unit that the host does not get"),
    (
        Rule::PamEnvironment,
        "pam-environment",
        "A line of /etc/environment that only a shell would read as meant",
    ),
    (Rule::ShellSyntax, "shell-syntax", "A script or command line that the shell cannot parse, or misreads"),
    (Rule::SshdConfig, "sshd-config", "A line of sshd_config that keeps sshd from starting"),
    (Rule::IgnoredFile, "ignored-file", "A file that sudo, cron, apt or their like passes over"),
    (Rule::PythonText, "python-text", "A list or a null that was printed as Python writes it"),
    (Rule::BrokenTemplate, "broken-template", "A template or expression that does not parse"),
    (Rule::BrokenTask, "broken-task", "An included file of tasks that does not load"),
    (Rule::MissingSource, "missing-source", "A src, an include or a lookup that names no file"),
    (Rule::UnansweredNotify, "unanswered-notify", "A notify that no handler answers"),
    (Rule::UnknownArgument, "unknown-argument", "An argument that the module does not take"),
    (Rule::InvalidRegex, "invalid-regex", "A regular expression that Python does not compile"),
    (Rule::UnknownResultKey, "unknown-result-key", "A key that a registered result never has"),
    (Rule::UnguardedKey, "unguarded-key", "A key that is tested as optional, and that no item may lack"),
    (Rule::UndefinedName, "undefined-name", "A variable that is defined nowhere, or not under some setting"),
    (Rule::KeywordAsVariable, "keyword-as-variable", "A keyword that is set as a variable"),
    (Rule::FailingTask, "failing-task", "A task that fails under some setting, or if a host lets it run"),
    (Rule::ClosedDirectory, "closed-directory", "A directory that can be listed but not entered"),
    (
        Rule::MissingDaemonReload,
        "missing-daemon-reload",
        "A restart before systemd has read the changed unit",
    ),
];

impl Rule {
    pub fn name(self) -> &'static str {
        RULES[self as usize].1
    }

    pub fn named(name: &str) -> Result<Self, String> {
        let rule = RULES.iter().find(|(_, each, _)| *each == name).map(|(rule, ..)| *rule);
        rule.ok_or_else(|| format!("unknown rule `{name}`; `noderender lint --help` lists the rules"))
    }

    pub fn finding(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::warning(Code::Lint(self), message)
    }
}

impl<'de> Deserialize<'de> for Rule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::named(&String::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rule_is_found_by_its_own_name() {
        for (rule, ..) in RULES {
            assert_eq!(Rule::named(rule.name()), Ok(rule));
        }
    }
}
