//! `record`: its options, and passing on the exit status of the user's command.

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::console::Console;
use super::{Outcome, Status};
use crate::commands::record;
use crate::diagnostic::{Code, Diagnostic};
use crate::project::options::Given;
use crate::project::settings::{self, Settings};
use crate::report::record::Stored;

#[derive(Args)]
pub struct Record {
    /// The recording to make, or to add to
    #[arg(value_hint = ValueHint::DirPath)]
    dir: PathBuf,
    /// The command to run, exactly as given
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
    #[command(flatten)]
    given: Given,
}

pub fn record(args: Record, console: &mut Console) -> Outcome {
    let mut all = Settings::read(settings::find().as_deref(), None, &args.given)?;
    if all.len() > 1 {
        all = Settings::read(None, None, &args.given)?;
    }
    let usual = all.remove(0).options;
    match record::record(&args.dir, &args.command[0], &args.command[1..], usual)? {
        record::Outcome::Recorded(recorded) => {
            console.hide_secrets_of(&recorded.loader);
            console.report_aside(&Stored { dir: &args.dir, recorded: &recorded });
            console.warn(&recorded.warnings.into_vec())?;
            Ok(Status::Done)
        }
        record::Outcome::Failed(status) => {
            let message = format!("the command failed, so {} is as it was", args.dir.display());
            let _ = console.warn(&[Diagnostic::warning(Code::NotRecorded, message)]);
            // As a shell reports a command that a signal ended.
            std::process::exit(status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0)))
        }
    }
}
