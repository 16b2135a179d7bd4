//! The cases as other releases of ansible-core ran them. `releases/X.Y.json` holds what differs from 2.19.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use libtest_mimic::{Failed, Trial};
use pretty_assertions::StrComparison;
use rayon::prelude::*;
use serde::Deserialize;

use crate::case::Case;
use crate::outcome::Outcome;
use crate::{Recording, read_recordings};

#[derive(Deserialize)]
struct Topic {
    /// The digests of the cases that came out as in 2.19.
    same: String,
    other: BTreeMap<String, Other>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Other {
    Stable(Recording),
    /// Ansible writes something else in every run.
    Unstable {
        #[serde(rename = "unstable")]
        _unstable: bool,
    },
}

/// Cases that we are known not to match. The test fails if one does match, so that the list stays true.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Gap {
    #[serde(rename = "why")]
    _why: String,
    /// The releases of each `topic/case`.
    cases: BTreeMap<String, String>,
}

fn directory(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance").join(name)
}

/// For each release, the cases that differ from 2.19; and all of them, which takes longer and is run on request.
pub fn trials() -> Vec<Trial> {
    let mut stores: Vec<_> =
        fs::read_dir(directory("releases")).unwrap().map(|entry| entry.unwrap().path()).collect();
    stores.retain(|path| path.extension().is_some_and(|it| it == "json"));
    stores.sort();
    let both = |store: PathBuf| {
        let release = store.file_stem().unwrap().to_string_lossy().into_owned();
        [("differences", false), ("whole", true)].map(|(part, is_whole)| {
            let (name, release, store) =
                (format!("release-{release}-{part}"), release.clone(), store.clone());
            Trial::test(name, move || check(&release, &store, is_whole)).with_ignored_flag(is_whole)
        })
    };
    stores.into_iter().flat_map(both).collect()
}

fn check(release: &str, store: &Path, is_whole: bool) -> Result<(), Failed> {
    let gaps: Vec<Gap> = serde_yaml::from_slice(&fs::read(directory("releases/gaps.yml"))?)?;
    let is_gap = |name: &str| {
        gaps.iter()
            .filter_map(|gap| gap.cases.get(name))
            .any(|releases| releases.split(' ').any(|it| it == release))
    };
    let cases = recorded_cases(store, is_whole)?;
    let faults: Vec<_> = cases.par_iter().map(|(_, case, expected)| fault(case, expected, release)).collect();
    if is_whole {
        let count = |kind| faults.iter().flatten().filter(|(found, _)| *found == kind).count();
        let counts = [Fault::Refused, Fault::Accepted, Fault::OtherBytes]
            .map(|kind| format!("{} {kind:?}", count(kind)));
        println!("{release}: {} cases, {}", cases.len(), counts.join(", "));
    }
    let surprises = cases.iter().zip(faults).filter_map(|((name, ..), fault)| match (fault, is_gap(name)) {
        (Some((Fault::Crash, shown)), _) | (Some((_, shown)), false) => Some(format!("--- {name}\n{shown}")),
        (None, true) => Some(format!("--- {name} agrees now; take it out of gaps.yml")),
        _ => None,
    });
    let surprises: Vec<_> = surprises.collect();
    if surprises.is_empty() { Ok(()) } else { Err(surprises.join("\n").into()) }
}

/// A case that is newer than the release's recording is left out.
fn recorded_cases(store: &Path, is_whole: bool) -> Result<Vec<(String, Case, Outcome)>, Failed> {
    let mut found = Vec::new();
    for (name, mut topic) in serde_json::from_slice::<BTreeMap<String, Topic>>(&fs::read(store)?)? {
        let path = directory("cases").join(&name).with_extension("yml");
        let mut usual = read_recordings(&path)?;
        for case in Case::read_all(&path)? {
            let recording = match topic.other.remove(&case.name) {
                Some(Other::Stable(recording)) => Some(recording),
                Some(Other::Unstable { .. }) => None,
                None => usual.remove(&case.name).filter(|_| is_whole && topic.same.contains(&case.digest)),
            };
            if let Some(recording) = recording.filter(|it| it.digest == case.digest) {
                found.push((format!("{name}/{}", case.name), case, recording.outcome));
            }
        }
    }
    if found.is_empty() { Err("no recorded case is left".into()) } else { Ok(found) }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    /// We fail where Ansible goes on.
    Refused,
    /// We go on where Ansible fails.
    Accepted,
    OtherBytes,
    Crash,
}

fn fault(case: &Case, expected: &Outcome, release: &str) -> Option<(Fault, String)> {
    let actual = Outcome::of(case, Some(release));
    let kind = match (expected, &actual) {
        (_, Outcome::Crash(_)) => Fault::Crash,
        (Outcome::Error(_), Outcome::Error(_)) => return None,
        _ if *expected == actual => return None,
        (Outcome::Error(_), _) => Fault::Accepted,
        (_, Outcome::Error(_)) => Fault::Refused,
        _ => Fault::OtherBytes,
    };
    let (left, right) = (expected.to_string(), actual.to_string());
    Some((kind, format!("Ansible is left, noderender right\n{}", StrComparison::new(&left, &right))))
}
