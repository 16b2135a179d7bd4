//! `init`: its options, and what it prints.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::console::Console;
use super::progress::Progress;
use super::{Outcome, Status, keep};
use crate::commands::init;
use crate::project::options::{self, Settings};
use crate::report::init::{Created, ToDo};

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
    let progress = Progress::start(console.shows_progress());
    let started = init::init(&dir, &settings.settle().options, &|done, total, doing| {
        progress.count(done, total, doing)
    })?;
    drop(progress);
    let started = keep(started);
    console.report(&Created { dir: &dir, started });
    console.report_aside(&ToDo(&started.to_do));
    Ok(Status::Done)
}
