//! `lint`, for each scenario by itself.

use std::path::Path;

use super::console::Console;
use super::progress::Progress;
use super::{Outcome, Status, args, keep, settings};
use crate::commands::lint::accepted::Accepted;
use crate::commands::lint::{self, Request};
use crate::project::Options;
use crate::project::settings::{Settings, find};

pub fn lint(args: args::Project, console: &mut Console) -> Outcome {
    let file = args.inputs.config.clone().or_else(|| (!args.inputs.no_config).then(find).flatten());
    let dir = file.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
    settings::for_each(settings::all(args.sources, args.inputs)?, console, |settings, console| {
        lint_one(settings, dir, console)
    })
}

fn lint_one(
    Settings { scenario, options, allow, explore, accept, .. }: Settings,
    dir: &Path,
    console: &mut Console,
) -> Outcome {
    let accepted = Accepted::read(dir, scenario.as_deref())?;
    let progress = Progress::start(console.shows_progress());
    let options = &Options { progress: progress.hook(), ..options };
    let lint = keep(lint::lint(Request { options, allow: &allow, explore, accepted, accepts: accept })?);
    drop(progress);
    console.hide_secrets_of(lint.run.var_store.loader());
    let warned = console.warn(&lint.run.warnings);
    console.report(lint);
    warned.map(|()| if lint.findings.is_empty() { Status::Done } else { Status::Fault })
}
