//! The options that the commands have in common.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ColorChoice, ValueEnum, ValueHint};

use super::habits::AnsibleOptions;
use crate::input::ansible_version::AnsibleVersion;
use crate::project::settings::ProfileName;

/// What to evaluate. `noderender.yml` may hold any of these but `--plugins` and `--python`.
#[derive(Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "Input", about = None, long_about = None)]
pub struct Inputs {
    /// Another inventory file or directory, or a list of hosts with a comma in it
    #[arg(short, long, value_name = "INVENTORY", alias = "inventory-file")]
    pub inventory: Vec<PathBuf>,
    /// Variables that beat all others: key=value, YAML or JSON, or @FILE
    #[arg(short, long, value_name = "VARS")]
    pub extra_vars: Vec<String>,
    /// The project's name, under which hosts record what it deployed
    #[arg(long, value_name = "NAME")]
    pub name: Option<String>,
    /// Only the hosts that match this pattern
    #[arg(short, long, value_name = "PATTERN")]
    pub limit: Option<String>,
    /// Only the tasks with these tags
    #[arg(short, long, value_delimiter = ',')]
    pub tags: Vec<String>,
    /// Not the tasks with these tags
    #[arg(long, value_name = "TAGS", value_delimiter = ',')]
    pub skip_tags: Vec<String>,
    /// A file that holds a vault password
    #[arg(long, value_name = "FILE", alias = "vault-pass-file")]
    pub vault_password_file: Vec<PathBuf>,
    /// Evaluate this playbook instead of the built-in one. It may also stand among the inventories
    #[arg(long, value_name = "FILE")]
    pub playbook: Vec<PathBuf>,
    /// Run the Python plugins of the project and its collections. Only for code that you trust
    #[arg(long)]
    pub plugins: bool,
    /// The Python that runs plugins [default: that of the ansible-playbook on PATH]
    #[arg(long, value_name = "PATH", requires = "plugins", value_hint = ValueHint::ExecutablePath)]
    pub python: Option<PathBuf>,
    /// Whose facts and groups to compute [default: detected, or none with --playbook]
    #[arg(long)]
    pub profile: Option<ProfileName>,
    /// Render DIR/<group>/etc/x.conf.j2 as /etc/x.conf on that group's hosts
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub templates: Option<PathBuf>,
    /// What hosts hold beforehand: DIR/<host>/etc/..., or else DIR/etc/...
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub base: Option<PathBuf>,
    /// Do as this release of ansible-core does, from 2.14 to 2.22 [default: 2.19]
    #[arg(long, value_name = "X.Y")]
    pub ansible_version: Option<AnsibleVersion>,
    /// Accept what older Ansible did and 2.19 refuses
    #[arg(long)]
    pub legacy: bool,
    /// Take hosts for fresh installs of a system, such as debian-12, or of one that a file describes
    #[arg(long, value_name = "OS|FILE")]
    pub assume: Option<PathBuf>,
    /// The facts and results of a real run, which `noderender record` keeps
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub recording: Option<PathBuf>,
    /// Gathered facts: Ansible's jsonfile cache, or the output of `setup --tree`
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub facts: Option<PathBuf>,
    /// Values for registered results that cannot be known offline
    #[arg(long, value_name = "FILE")]
    pub results: Vec<PathBuf>,
    /// Write the files that are decided and list the others, instead of failing
    #[arg(long)]
    pub allow_unknown: bool,
    /// How many threads to use [default: one a core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Read the usual arguments from FILE [default: the nearest noderender.yml]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Only this scenario of noderender.yml
    #[arg(long, value_name = "NAME")]
    pub scenario: Option<String>,
    /// Do not read noderender.yml
    #[arg(long, conflicts_with = "config")]
    pub no_config: bool,
    #[command(flatten)]
    pub ansible: AnsibleOptions,
}

/// How to report.
#[derive(Args)]
#[command(next_help_heading = "Reporting", about = None, long_about = None)]
pub struct Display {
    /// Text, one JSON document, text with GitHub annotations, or a comment for a pull request
    #[arg(long, global = true, default_value = "human")]
    pub format: Format,
    /// When to use colour. NO_COLOR turns `auto` off
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
    /// Fail on a warning, before anything is written
    #[arg(long, global = true)]
    pub deny_warnings: bool,
    /// Write <redacted> for vault values, URL passwords and cloud keys. Diffs and diagnostics always do
    #[arg(long, global = true)]
    pub redact: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Human,
    Json,
    Github,
    Markdown,
}
