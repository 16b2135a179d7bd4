//! `init`: its options, and what it prints.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::console::Console;
use super::{Outcome, Status, keep};
use crate::commands::init::{self, Given};
use crate::input::ansible_version::AnsibleVersion;
use crate::report::init::Created;

#[derive(Args)]
pub struct Init {
    /// The project, or where to write a new one. No existing file is replaced
    #[arg(value_hint = ValueHint::DirPath, default_value = ".")]
    dir: PathBuf,
    /// The project's inventory [default: found]
    #[arg(short, long, value_name = "INVENTORY")]
    inventory: Vec<PathBuf>,
    /// The project's playbook [default: found]
    #[arg(long, value_name = "FILE")]
    playbook: Option<PathBuf>,
    /// The system that its hosts run [default: guessed]
    #[arg(long, value_name = "OS|FILE")]
    assume: Option<PathBuf>,
    /// The ansible-core that it is run with [default: the installed one]
    #[arg(long, value_name = "X.Y")]
    ansible_version: Option<AnsibleVersion>,
    /// Variables that it needs: key=value, YAML or JSON, or @FILE
    #[arg(short, long, value_name = "VARS")]
    extra_vars: Vec<String>,
    /// A file that holds its vault password
    #[arg(long, value_name = "FILE")]
    vault_password_file: Vec<PathBuf>,
    /// Run its own Python plugins. `check` then needs the option too
    #[arg(long)]
    plugins: bool,
}

pub fn init(args: Init, console: &mut Console) -> Outcome {
    let Init { dir, inventory, playbook, assume, ansible_version, extra_vars, vault_password_file, plugins } =
        args;
    let given = Given {
        inventories: inventory,
        playbook,
        assume,
        ansible_version,
        extra_vars,
        vault_password_files: vault_password_file,
        plugins,
    };
    let started = init::init(&dir, given)?;
    console.report(&Created { dir: &dir, started: &started });
    if let Some(run) = started.first_run {
        let run = keep(run?);
        console.hide_secrets_of(run.var_store.loader());
        console.warn(&run.warnings)?;
    }
    Ok(Status::Done)
}
