//! Every option, once. A row gives its help, its field and its name, and then each way in that has it:
//!
//! - `file(FUNCTION)` for a key of `noderender.yml`. The function makes paths start at that file.
//! - `api(METHOD: TYPE)` for a method of `Renderer`.
//! - `cli(SECTION: COMMANDS)`, followed by calls of clap's `Arg`. The commands are those whose `--help` shows it.
//!
//! The plain fields before `and` are set by the program, and are no options.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use clap::ArgAction::Count;
use clap::ValueHint::{DirPath, ExecutablePath};

use super::define::{ANSIBLE, INPUT, OWN, READS, REPORTING, options};
use super::kinds::{Added, Kind, List, One, Switch, typed};
use super::values::{
    as_written, at_file, path, path_or_collection, path_or_hosts, path_or_preset, percentage, presets,
    vault_id,
};
use crate::diagnostic::allowance::Allowance;
use crate::input::ansible_version::AnsibleVersion;
use crate::jinja::observer::Observer;
use crate::plugins::Python;
use crate::profiles::Profile;
use crate::project::settings::Member;
use crate::project::shared::Shared;
use crate::run::recording::Witness;
use crate::run::{KnownFault, ProgressHook};

/// The commands that run the playbook.
const RUNS: &str = "render check diff lint coverage explain route";

options! {
    /// What to load and how to render it.
    Options {
        /// The labels of the vault passwords that the command line is to ask for, and the answers.
        pub vault_prompts: Vec<String>,
        pub vault_passwords: Vec<Vec<u8>>,
        pub python: Python,
        /// Answers in place of a recording, while one is being made.
        pub witness: Option<Arc<dyn Witness>>,
        /// `lint` added hosts, whose faults are not for `known-faults` to waive.
        pub has_made_up_hosts: bool,
        /// What `ANSIBLE_*` settings and the `env` lookup see.
        pub environment: BTreeMap<String, String>,
        /// Record which variables are read.
        pub trace: bool,
        pub observer: Option<Arc<Observer>>,
        /// Evaluate everything for every host, to check that sharing results changes none.
        pub no_sharing: bool,
        pub progress: Option<ProgressHook>,
        /// It is one of the playbooks of an `each`, which have their `known-faults` in common.
        pub is_member: bool,
        /// What it has in common with the other renders of one command.
        pub shared: Option<Arc<Shared>>,
    } and {
        /// Another inventory file or directory, or a list of hosts with a comma in it
        inventories: List<PathBuf> = "inventory", file(path_or_hosts), api(inventory: impl Into<PathBuf>),
            cli(INPUT: READS, "init").short('i').value_name("INVENTORY").alias("inventory-file");
        /// Variables that beat all others: key=value, YAML or JSON, or @FILE
        extra_vars: Added<String> = "extra-vars", file(at_file), api(extra_vars: impl Into<String>),
            cli(INPUT: READS, "init").short('e').value_name("VARS");
        /// The project's name, under which hosts record what it deployed
        name: One<String> = "name", file(as_written), api(name: impl Into<String>),
            cli(INPUT: "render").value_name("NAME");
        /// Only the hosts that match this pattern
        limit: One<String> = "limit", file(at_file), api(limit: impl Into<String>),
            cli(INPUT: "render check diff lint coverage facts inventory").short('l').value_name("PATTERN");
        /// Only the tasks with these comma-separated tags
        tags: List<String> = "tags", file(as_written), api(tags: impl Into<String>),
            cli(INPUT: RUNS).short('t').value_name("TAGS").value_delimiter(',');
        /// Not the tasks with these comma-separated tags
        skip_tags: List<String> = "skip-tags", file(as_written), api(skip_tags: impl Into<String>),
            cli(INPUT: RUNS).value_name("TAGS").value_delimiter(',');
        /// A file that holds a vault password
        vault_password_files: List<PathBuf> = "vault-password-file", file(path),
            api(vault_password_file: impl Into<PathBuf>),
            cli(INPUT: READS, "init").value_name("FILE").alias("vault-pass-file");
        /// Open no vault or sops file, with or without a key. What they hold is unknown
        sealed_vaults: Switch<bool> = "sealed-vaults", file(as_written), api(sealed_vaults: bool),
            cli(INPUT: READS, "init");
        /// Variables that are secret, by name or by a pattern with `*`
        secrets: Added<String> = "secrets", file(as_written), api(secrets: impl Into<String>),
            cli(INPUT: "render check diff template").value_name("PATTERN").value_delimiter(',');
        /// Variables that only seem to be secret, by their names or because git ignores their file
        not_secrets: Added<String> = "not-secrets", file(as_written), api(not_secrets: impl Into<String>),
            cli(INPUT: "render check diff template").value_name("PATTERN").value_delimiter(',');
        /// A playbook to evaluate after any given before, in place of the built-in one
        playbooks: List<PathBuf> = "playbook", file(path_or_collection), api(then_playbook: impl Into<PathBuf>),
            cli(INPUT: READS, "init").value_name("FILE");
        /// Whose facts and groups to compute. Without a playbook it is detected
        profile: One<Profile> = "profile", file(as_written), api(profile: Profile),
            cli(INPUT: RUNS, "template facts").value_name("PROFILE");
        /// Render DIR/GROUP/etc/x.conf.j2 as /etc/x.conf on that group's hosts
        templates: One<PathBuf> = "templates", file(path), api(templates: impl Into<PathBuf>),
            cli(INPUT: RUNS).value_name("DIR").value_hint(DirPath);
        /// What hosts hold beforehand: DIR/HOST/etc/..., or else DIR/etc/...
        base: One<PathBuf> = "base", file(path), api(base: impl Into<PathBuf>),
            cli(INPUT: RUNS).value_name("DIR").value_hint(DirPath);
        /// Do as this release of ansible-core does, from 2.14 to 2.22
        ansible_version: One<AnsibleVersion> = "ansible-version", file(as_written),
            api(ansible_version: AnsibleVersion), cli(INPUT: READS, "init").value_name("X.Y");
        /// Accept what older Ansible did and 2.19 refuses
        legacy: Switch<bool> = "legacy", file(as_written), api(legacy: bool), cli(INPUT: READS);
        /// Take hosts for fresh installs of a system, such as debian-12, or of one that a file describes
        assume: One<PathBuf> = "assume", file(path_or_preset), api(assume: impl Into<PathBuf>),
            cli(INPUT: RUNS, "template init").value_name("OS|FILE");
        /// The systems of the hosts that patterns match, in place of `assume`. The narrowest pattern wins
        assume_for: One<std::collections::BTreeMap<String, PathBuf>> = "assume-for", file(presets),
            api(assume_for: std::collections::BTreeMap<String, PathBuf>);
        /// The facts and results of a real run, which `noderender record` keeps
        recording: One<PathBuf> = "recording", file(path), api(recording: impl Into<PathBuf>),
            cli(INPUT: RUNS, "template facts").value_name("DIR").value_hint(DirPath);
        /// Gathered facts: Ansible's jsonfile cache, or the output of `setup --tree`
        facts: One<PathBuf> = "facts", file(path), api(facts: impl Into<PathBuf>),
            cli(INPUT: RUNS, "template facts").value_name("DIR").value_hint(DirPath);
        /// Values for registered results that cannot be known offline. Later files win
        results: List<PathBuf> = "results", file(path), api(results: impl Into<PathBuf>),
            cli(INPUT: RUNS).value_name("FILE");
        /// Write the files that are decided and list the others, instead of failing
        allow_unknown: Switch<bool> = "allow-unknown", file(as_written), api(allow_unknown: bool),
            cli(INPUT: "render check diff route");
        /// A fault that does not fail the render
        known_faults: Added<KnownFault> = "known-faults", file(as_written), api(known_fault: KnownFault);
        /// A role that `allow-unknown` does not look into, even where it is installed
        absent_roles: Added<String> = "absent-roles", file(as_written), api(absent_role: impl Into<String>);
        /// How many threads to use. The default is one for each core
        jobs: One<NonZeroUsize> = "jobs", file(as_written), cli(INPUT: RUNS).short('j').value_name("N");

        /// The default of `ansible_user`
        user: One<String> = "user", file(as_written), api(user: impl Into<String>),
            cli(ANSIBLE: RUNS).short('u').value_name("USER");
        /// The default of `ansible_connection`. No host is reached
        connection: One<String> = "connection", file(as_written), api(connection: impl Into<String>),
            cli(ANSIBLE: RUNS).short('c').value_name("NAME");
        /// The default of `ansible_private_key_file`
        private_key: One<PathBuf> = "private-key", file(path), api(private_key: impl Into<PathBuf>),
            cli(ANSIBLE: RUNS).value_name("FILE").alias("key-file");
        /// The default of `ansible_timeout`, in seconds
        timeout: One<u32> = "timeout", file(as_written), api(timeout: u32),
            cli(ANSIBLE: RUNS).short('T').value_name("SECONDS");
        /// The default of the `become` keyword
        becomes: Switch<bool> = "become", file(as_written), api(becomes: bool), cli(ANSIBLE: RUNS).short('b');
        /// The default of the `become_user` keyword
        become_user: One<String> = "become-user", file(as_written), api(become_user: impl Into<String>),
            cli(ANSIBLE: RUNS).value_name("USER");
        /// The value of `ansible_forks`. For threads, see --jobs
        forks: One<u32> = "forks", file(as_written), api(forks: u32),
            cli(ANSIBLE: RUNS).short('f').value_name("N").value_parser(clap::value_parser!(u32).range(1..));
        /// The value of `ansible_verbosity`, to which each -v adds one
        verbosity: One<u8> = "verbose", file(as_written), api(verbose: u8),
            cli(ANSIBLE: RUNS).short('v').action(Count);
        /// Make `ansible_diff_mode` true. For a diff, see the `check` and `diff` commands
        diff: Switch<bool> = "diff", file(as_written), api(diff: bool), cli(ANSIBLE: RUNS).short('D');
    }

    /// The options of single commands, and those that [`Settings::settle`] turns into [`Options`].
    Settings {
        pub scenario: Option<String>,
        pub member: Option<Member>,
        pub options: Options,
    } and {
        /// Playbooks, Molecule scenarios and roles, each of which is a scenario
        each: List<String> = "each", file(as_written);
        // These two have no key, because a project's own file must not let its code run.
        /// Run the Python plugins of the project and its collections. Only for code that you trust
        plugins: Switch<bool> = "plugins", api(plugins: bool), cli(INPUT: READS, "init record");
        /// The Python that runs plugins, in place of that of the ansible-playbook on PATH
        python: One<PathBuf> = "python", api(python: impl Into<PathBuf>),
            cli(INPUT: READS).value_name("PATH").requires("plugins").value_hint(ExecutablePath);
        /// A vault password: LABEL@FILE, or LABEL@prompt to be asked for it
        vault_ids: Added<String> = "vault-id", file(vault_id), cli(INPUT: READS).value_name("ID");
        /// Ask for a vault password
        ask_vault_pass: Switch<bool> = "ask-vault-pass", file(as_written),
            cli(INPUT: READS).short('J').alias("ask-vault-password");

        /// Where to write. It is replaced whole, or not at all
        output: One<PathBuf> = "output", file(path),
            cli(OWN: "render").short('o').value_name("DIR").value_hint(DirPath);
        /// The committed tree
        golden: One<PathBuf> = "golden", file(path), cli(OWN: "check").value_name("DIR").value_hint(DirPath);
        /// Do not report these rules
        allow: Added<Allowance> = "allow", file(as_written), cli(OWN: "lint").value_name("RULE").value_delimiter(',');
        /// Render at most COUNT times with other settings; 0 for never
        explore: One<usize> = "explore", file(as_written), cli(OWN: "lint coverage").value_name("COUNT");
        /// Accept today's findings, so that only new ones fail
        accept: Switch<bool> = "accept", cli(OWN: "lint");
        /// Also count what lint reaches with other settings
        explored: Switch<bool> = "explored", file(as_written), cli(OWN: "coverage");
        /// Also write the result to FILE in the LCOV format
        lcov: One<PathBuf> = "lcov", file(path), cli(OWN: "coverage").value_name("FILE");
        /// Exit with 1 if hosts reach less than this percentage
        fail_under: One<f64> = "fail-under", file(as_written),
            cli(OWN: "coverage").value_name("PERCENT").value_parser(percentage);

        /// Fail on a warning, before anything is written
        deny_warnings: Switch<bool> = "deny-warnings", file(as_written), cli(REPORTING: READS, "init record");
        /// Hide secrets in files too, as diffs, diagnostics and golden trees always do
        redact: Switch<bool> = "redact", file(as_written), api(redact: bool),
            cli(REPORTING: "render template inventory");
    }
}
