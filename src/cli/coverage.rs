//! `coverage`, which counts all scenarios together: one of them reaching a task is enough.

use super::console::Console;
use super::{Outcome, Status, args, keep, settings};
use crate::commands::coverage::Coverage;
use crate::diagnostic::{Code, Diagnostic};
use crate::report::coverage::lcov;
use crate::value::Error;

pub fn coverage(args: args::Project, console: &mut Console) -> Outcome {
    let all = settings::all(args.sources, args.inputs)?;
    let least = all.iter().find_map(|it| it.fail_under);
    let file = all.iter().find_map(|it| it.lcov.clone());
    let mut coverage = Coverage::default();
    for settings in &all {
        if all.len() == 1 {
            console.adopt(settings);
        }
        let run = keep(coverage.add(&settings.options, settings.explored.then_some(settings.explore))?);
        console.hide_secrets_of(run.var_store.loader());
        console.warn(&run.warnings)?;
    }
    if let Some(file) = file {
        std::fs::write(&file, lcov(&coverage)).map_err(|error| Error::io("write", &file, &error))?;
    }
    console.report(&coverage);
    match least.filter(|least| coverage.percent() < *least) {
        Some(least) => {
            let message = format!("hosts reached {}%, which is under {least}%", coverage.percent());
            Err(Error::from(Diagnostic::error(Code::LowCoverage, message)).into())
        }
        None => Ok(Status::Done),
    }
}
