//! `lint`, for each scenario by itself, or for all members of a project that has `each` together.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::console::Console;
use super::progress::Progress;
use super::{Outcome, Status, args, settings};
use crate::commands::lint::accepted::Accepted;
use crate::commands::lint::{self, Lint, Request};
use crate::project::settings::{Settings, find};
use crate::project::{Options, parallel};

pub fn lint(args: args::Project, console: &mut Console) -> Outcome {
    let file = args.inputs.config.clone().or_else(|| (!args.inputs.no_config).then(find).flatten());
    let dir = file.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
    let is_whole = settings::is_whole(&args.sources, &args.inputs);
    let all = settings::all(args.sources, args.inputs)?;
    if all.iter().any(|it| it.member.is_some()) {
        console.adopt(&Settings { scenario: None, ..all[0].clone() });
        return lint_together(&all, Accepted::read(dir, None, is_whole)?, console);
    }
    settings::for_each(all, console, |settings, console| {
        let accepted = Accepted::read(dir, settings.scenario.as_deref(), true)?;
        lint_together(&[settings], accepted, console)
    })
}

fn lint_together(all: &[Settings], accepted: Accepted, console: &mut Console) -> Outcome {
    let (progress, done) = (Progress::start(console.shows_progress()), AtomicUsize::new(0));
    let searched = parallel::map(all, all[0].options.jobs, |settings| {
        let hook = match all {
            [_] => progress.hook(),
            _ => {
                progress.count(done.fetch_add(1, Ordering::Relaxed), all.len(), settings.name());
                None
            }
        };
        lint::search(&Request {
            options: &Options { progress: hook, ..settings.options.clone() },
            allow: &settings.allow,
            explore: settings.explore,
            scenario: settings.scenario.as_deref().filter(|_| all.len() > 1),
            playbooks: all.len(),
        })
    });
    drop(progress);
    let lint = Lint::of(searched, accepted, all[0].accept)?;
    console.hide_secrets_of(&lint.loader);
    let warned = console.warn(&lint.warnings);
    console.report(&lint);
    warned.map(|()| if lint.findings.is_empty() { Status::Done } else { Status::Fault })
}
