//! The command line: arguments in, exit status out. Nothing else prints.

mod args;
mod common_args;
mod console;
mod coverage;
mod diff_git;
mod each;
mod explain_file;
mod habits;
mod in_place;
mod init;
mod inspect;
mod lint;
mod manual;
mod progress;
mod record;
mod render;
mod settings;

use std::process::ExitCode;

use args::Command;
use console::Console;

use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::project::Failure;
use crate::value::{Cause, Error};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Done = 0,
    /// The input is at fault, or a check found something.
    Fault = 1,
    /// Wrong usage or an I/O failure.
    Trouble = 2,
}

type Outcome<T = Status> = Result<T, Failure>;

/// The whole program.
pub fn main() -> ExitCode {
    // Evaluation recurses deeper than a main thread's stack allows.
    let worker = std::thread::Builder::new().stack_size(limits::STACK_BYTES).spawn(run);
    let status = match worker {
        Ok(worker) => worker.join().unwrap_or(Status::Trouble),
        Err(error) => {
            eprintln!("error: cannot start a thread: {error}");
            Status::Trouble
        }
    };
    ExitCode::from(status as u8)
}

fn run() -> Status {
    let (command, display) = args::parse(std::env::args_os().collect()).unwrap_or_else(|error| error.exit());
    let console = &mut Console::new(&display);
    let (name, outcome) = match command {
        Command::Render(args) => ("render", render::render(args, console)),
        Command::Check(args) => ("check", render::check(args, console)),
        Command::Diff(args) => ("diff", render::diff(args, console)),
        Command::Lint(args) => ("lint", lint::lint(args, console)),
        Command::Coverage(args) => ("coverage", coverage::coverage(args, console)),
        Command::Explain(args) => ("explain", inspect::explain(args, console)),
        Command::Route(args) => ("route", inspect::route(args, console)),
        Command::Facts(args) => ("facts", inspect::facts(args, console)),
        Command::Template(args) => ("template", inspect::template(args, console)),
        Command::Inventory(args) => ("inventory", inspect::inventory(args, console)),
        Command::Init(args) => ("init", init::init(args, console)),
        Command::Record(args) => ("record", record::record(args, console)),
        Command::Assume { os } => ("assume", manual::preset(os.as_deref(), console)),
        Command::Collection { dir } => ("collection", in_place::collection(&dir, console)),
        Command::InPlace { collection_version } => ("in-place", in_place::serve(&collection_version)),
        Command::Completions { shell } => ("completions", manual::completions(shell, console)),
        Command::Man => ("man", manual::man(console)),
    };
    console.finish(name, outcome)
}

/// Wrong usage that only shows once `noderender.yml` has been read.
fn usage(message: &str, help: &str) -> Failure {
    Error::with_cause(Cause::Io, Diagnostic::error(Code::Usage, message).help(help)).into()
}

/// Freeing a large fleet's values one by one takes longer than leaving them to the exit.
fn keep<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}
