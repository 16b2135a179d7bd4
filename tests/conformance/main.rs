//! Compares noderender with results recorded from real Ansible. The book's testing page describes the cases.

mod case;
mod outcome;
mod releases;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use pretty_assertions::StrComparison;
use rayon::prelude::*;
use serde::Deserialize;

use case::Case;
use outcome::Outcome;

#[derive(Deserialize)]
struct Recording {
    /// Of the case as it was when Ansible ran it.
    digest: String,
    #[serde(flatten)]
    outcome: Outcome,
}

fn main() -> ExitCode {
    // The recordings were made under this mask.
    rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o022));
    let pattern = glob::Pattern::escape(env!("CARGO_MANIFEST_DIR")) + "/tests/conformance/cases/*.yml";
    let mut trials: Vec<_> = glob::glob(&pattern).unwrap().map(|topic| trial(topic.unwrap())).collect();
    assert!(!trials.is_empty(), "nothing matches {pattern}");
    trials.extend(releases::trials());
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn trial(topic: PathBuf) -> Trial {
    Trial::test(topic.file_stem().unwrap().to_string_lossy().into_owned(), move || check_topic(&topic))
}

fn read_recordings(topic: &Path) -> Result<BTreeMap<String, Recording>, Failed> {
    Ok(serde_json::from_slice(&fs::read(topic.with_extension("json"))?)?)
}

fn check_topic(topic: &Path) -> Result<(), Failed> {
    let cases = Case::read_all(topic)?;
    let recordings = read_recordings(topic)?;
    let failures: Vec<_> = cases
        .par_iter()
        .filter_map(|case| {
            Some(format!("--- {}\n{}", case.name, disagreement(case, recordings.get(&case.name))?))
        })
        .collect();
    if failures.is_empty() {
        return Ok(());
    }
    Err(format!("{} of {} cases disagree with Ansible\n{}", failures.len(), cases.len(), failures.join("\n"))
        .into())
}

fn disagreement(case: &Case, recording: Option<&Recording>) -> Option<String> {
    let Some(recording) = recording.filter(|recording| recording.digest == case.digest) else {
        return Some("the case is new or changed; run tests/conformance/record.py".into());
    };
    match (&recording.outcome, &Outcome::of(case, None)) {
        (Outcome::Error(_), _) if case.error_names.is_empty() => {
            Some("Ansible fails, so `error_names` must say what our message holds".into())
        }
        (Outcome::Error(_), Outcome::Error(message)) => {
            let missing = case.error_names.iter().find(|name| !message.contains(*name))?;
            Some(format!("the error does not name `{missing}`:\n{message}"))
        }
        (expected, actual) if expected == actual => None,
        (expected, actual) => Some(format!(
            "Ansible is left, noderender right\n{}",
            StrComparison::new(&expected.to_string(), &actual.to_string())
        )),
    }
}
