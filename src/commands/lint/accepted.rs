//! The findings that a project has accepted for now, so that only new ones fail.
//!
//! An entry has no line number, so it outlasts edits elsewhere in its file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::finding::Finding;
use crate::diagnostic::source::SourceFile;
use crate::diagnostic::{Code, Diagnostic};
use crate::input::files;
use crate::secrets::Secrets;
use crate::value::{Error, Result};

const FILE: &str = "noderender-accepted.yml";
const HEADING: &str =
    "# Findings that `noderender lint` does not report. `noderender lint --accept` rewrites this file.\n";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    rule: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    file: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    about: String,
}

pub struct Accepted {
    pub path: PathBuf,
    /// False where the entries are also those of playbooks that were not searched.
    pub is_whole: bool,
    scenario: String,
    by_scenario: BTreeMap<String, Vec<Entry>>,
}

impl Accepted {
    /// `dir` is that of `noderender.yml`.
    pub fn read(dir: &Path, scenario: Option<&str>, is_whole: bool) -> Result<Self> {
        let path = dir.join(FILE);
        let text = if files::exists(&path) {
            String::from_utf8_lossy(&files::read(&path)?).into_owned()
        } else {
            String::new()
        };
        let by_scenario = serde_yaml::from_str::<Option<_>>(&text).map_err(|error| {
            let at = error.location().map_or(0, |it| it.index());
            Diagnostic::error(Code::Settings, error.to_string())
                .at(&SourceFile::new(&path, &*text).span(at, at))
        })?;
        Ok(Self {
            path,
            is_whole,
            scenario: scenario.unwrap_or("project").into(),
            by_scenario: by_scenario.unwrap_or_default(),
        })
    }

    /// Each entry accepts one finding. The result is how many entries are left over.
    pub fn remove_from(&self, findings: &mut Vec<Finding>, secrets: &Secrets) -> usize {
        let mut left = BTreeMap::<_, usize>::new();
        self.by_scenario
            .get(&self.scenario)
            .into_iter()
            .flatten()
            .for_each(|it| *left.entry(it).or_default() += 1);
        findings.retain(|finding| {
            left.get_mut(&self.entry(finding, secrets)).filter(|it| **it > 0).map(|it| *it -= 1).is_none()
        });
        if self.is_whole { left.values().sum() } else { 0 }
    }

    /// Replaces the entries of this scenario, or adds to them if only a part was searched.
    pub fn write(&mut self, findings: &[Finding], secrets: &Secrets) -> Result<()> {
        let (mut findings, mut entries) = (findings.to_vec(), Vec::new());
        if !self.is_whole {
            self.remove_from(&mut findings, secrets);
            entries = self.by_scenario.remove(&self.scenario).unwrap_or_default();
        }
        entries.extend(findings.iter().map(|it| self.entry(it, secrets)));
        entries.sort();
        self.by_scenario.insert(self.scenario.clone(), entries);
        self.by_scenario.retain(|_, entries| !entries.is_empty());
        let text = serde_yaml::to_string(&self.by_scenario).map_err(|error| Error::new(error.to_string()))?;
        std::fs::write(&self.path, [HEADING, &text].concat())
            .map_err(|error| Error::io("write", &self.path, &error))
    }

    fn entry(&self, Finding { cause, path, .. }: &Finding, secrets: &Secrets) -> Entry {
        let root = files::absolute(&self.path);
        let file = cause.place.as_ref().map(|(file, _)| files::absolute(file)).unwrap_or_default();
        // Only the part that is the same in every checkout.
        let file = root.ancestors().find_map(|dir| file.strip_prefix(dir).ok()).unwrap_or(&file);
        let about = Some(&*cause.subject).filter(|it| !it.is_empty()).or(path.as_deref()).unwrap_or_default();
        Entry {
            rule: cause.code.name().into(),
            file: file.to_string_lossy().into(),
            about: secrets.hide(about).into(),
        }
    }
}
