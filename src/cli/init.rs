//! `init`: its options, and what it prints.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::console::Console;
use super::{Outcome, Status, keep};
use crate::commands::init::{self, Given};
use crate::project::options::{self, Settings};
use crate::report::init::Created;

#[derive(Args)]
pub struct Init {
    /// The project, or where to write a new one. No existing file is replaced
    #[arg(value_hint = ValueHint::DirPath, default_value = ".")]
    dir: PathBuf,
    #[command(flatten)]
    given: options::Given,
}

pub fn init(Init { dir, given }: Init, console: &mut Console) -> Outcome {
    let mut settings = Settings::default();
    given.apply(&mut settings);
    let Settings { mut options, plugins, .. } = settings;
    let given = Given {
        inventories: options.inventories,
        playbook: options.playbooks.pop(),
        assume: options.assume,
        ansible_version: options.ansible_version,
        extra_vars: options.extra_vars,
        vault_password_files: options.vault_password_files,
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
