//! Answers a render's questions from what Ansible has just reported, and keeps each pair.
//!
//! A result is kept only if our render reaches its task with the arguments that Ansible had. So whatever a recording
//! holds has passed through the evaluation that knows which values are secret.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;
use serde_json::{Value as Json, json};

use super::events::{AnsibleRun, Object, Report};
use super::gathered::Gathered;
use super::homes::home_in;
use super::{checksums, withhold};
use crate::data::json;
use crate::diagnostic::source::Span;
use crate::hostfs::store::Content;
use crate::input::loader::Loader;
use crate::run::recording::format::{Entry, HostFile};
use crate::run::recording::{Answer, Asked, Question, RecordedFacts, Role, Witness, comparable};
use crate::secrets::signs;
use crate::value::Value;
use crate::vars::FactSource;

/// A host, and the file and line of a task.
pub type Place = (Arc<str>, PathBuf, usize);

pub fn place_of(question: &Question) -> Place {
    let path = question.span.file().path();
    (question.host.clone(), path.canonicalize().unwrap_or_else(|_| path.into()), question.span.line())
}

impl Report {
    pub fn place(&self) -> Place {
        (self.host.clone(), self.path.clone(), self.line)
    }
}

pub struct Matcher {
    run: Arc<AnsibleRun>,
    gathered: Gathered,
    pub facts: HashMap<Arc<str>, Arc<RecordedFacts>>,
    /// It knows the secrets to leave out. A first render, which is to find them, has none.
    secrets_of: Option<Arc<Loader>>,
    pub found: Mutex<Found>,
}

#[derive(Default)]
pub struct Found {
    /// The positions of the reports that no question has had yet.
    waiting: HashMap<Place, Vec<usize>>,
    entries: BTreeMap<Arc<str>, Vec<Entry<Json>>>,
    /// The secret parts of arguments and of written files.
    pub secrets: Vec<String>,
    /// The arguments of the tasks that had any, and the paths of the files that may hold one.
    pub beside_secrets: Vec<String>,
    /// The tasks for which we render other arguments than Ansible did.
    pub differing: Vec<(Arc<str>, Span)>,
}

impl Matcher {
    pub fn new(run: &Arc<AnsibleRun>, gathered: Gathered, secrets_of: Option<Arc<Loader>>) -> Arc<Self> {
        let mut found = Found::default();
        for (position, report) in run.reports.iter().enumerate() {
            found.waiting.entry(report.place()).or_default().push(position);
        }
        let facts = gathered.hosts.iter().filter_map(|(host, file)| {
            Some((host.clone(), RecordedFacts::of(file, Path::new("<gathered>"))?))
        });
        Arc::new(Self { run: run.clone(), facts: facts.collect(), gathered, secrets_of, found: found.into() })
    }

    /// What the run adds to a recording, with its results under `playbook`.
    pub fn host_files(&self, playbook: &str) -> Vec<HostFile<Json>> {
        let mut entries = std::mem::take(&mut self.found.lock().entries);
        let mut names: Vec<_> =
            self.gathered.hosts.keys().chain(self.run.reports.iter().map(|it| &it.host)).collect();
        names.sort();
        names.dedup();
        let file = |host: &Arc<str>| {
            let mut file = self.gathered.hosts.get(host).cloned().unwrap_or_else(|| HostFile::new(host));
            file.results.extend(entries.remove(host).map(|entries| (playbook.into(), entries)));
            file
        };
        names.into_iter().map(file).collect()
    }

    fn take_report(&self, question: &Question) -> Option<usize> {
        let place = place_of(question);
        let mut found = self.found.lock();
        let waiting = found.waiting.get_mut(&place).filter(|waiting| !waiting.is_empty())?;
        let at = waiting.iter().position(|&position| is_same_call(&self.run.reports[position], question));
        let position = at.map(|at| waiting.remove(at));
        if position.is_none() && matches!(question.role, Role::NeedsHost) {
            found.differing.push((question.host.clone(), question.span.clone()));
        }
        position
    }

    fn note_secrets(&self, question: &Question) {
        let mut parts = Vec::new();
        for (key, value) in question.args {
            let value = signs::named(key.as_str().unwrap_or_default(), value.clone());
            value.each_secret(&mut |part, _| parts.push(part.to_owned()));
        }
        if let Role::Writes(Some((_, content))) = &question.role {
            parts.extend(secret_parts(content));
        }
        let mut found = self.found.lock();
        let arguments = question.args.values().filter(|_| !parts.is_empty());
        found
            .beside_secrets
            .extend(arguments.filter_map(|value| Some(value.expose_text().ok()?.to_string())));
        found.secrets.append(&mut parts);
    }

    /// With whether it is only a prediction.
    fn result(&self, question: &Question) -> Option<(Object, bool)> {
        let position = self.take_report(question)?;
        let report = &self.run.reports[position];
        let mut result = withhold::result(report, question)?;
        if report.gathers() {
            result.insert("ansible_facts".into(), json!(self.gathered.changes.get(&position)?));
        }
        let is_prediction = report.is_predicted && result.get("changed") == Some(&Json::Bool(true));
        Some((result, is_prediction))
    }

    /// The task's report stays for the question about its result.
    fn home(&self, question: &Question) -> Option<Object> {
        let (key, given) = question.args.first().and_then(|(key, given)| key.as_str().zip(given.as_str()))?;
        let found = self.found.lock();
        let reports =
            found.waiting.get(&place_of(question))?.iter().map(|&position| &self.run.reports[position]);
        let mut homes: Vec<_> = reports.filter_map(|report| home_in(report, key, given)).collect();
        homes.dedup();
        // One task may run as several users, and then `~` does not tell their homes apart.
        let [home] = <[_; 1]>::try_from(homes).ok()?;
        Some(Object::from_iter([("home".into(), home.into())]))
    }

    fn entry(&self, question: &Question) -> Option<Entry<Json>> {
        let task = Asked::of(question).ok()?;
        let (mut result, from_check_mode) = if matches!(question.role, Role::FindsHome) {
            (self.home(question)?, false)
        } else {
            self.result(question)?
        };
        if let Some(secrets) = self.secrets_of.as_ref().map(|loader| loader.secrets()) {
            // An argument may spell out a secret that it did not get from the secret's variable.
            if withhold::has_secret(&format!("{} {}", question.name, task.key()), secrets, false) {
                return None;
            }
            withhold::secrets_of_result(&mut result, question, secrets);
        }
        let mut result = Json::from(result);
        let is_named = |path: &str| self.found.lock().beside_secrets.iter().any(|text| text.contains(path));
        checksums::withhold(&mut result, &is_named);
        Some(Entry {
            name: question.name.into(),
            register: question.register.map(Into::into),
            task,
            from_partial_run: self.run.invocation.is_partial(),
            from_check_mode,
            result,
        })
    }
}

impl Witness for Matcher {
    fn facts(&self, host: &str) -> Option<Arc<dyn FactSource>> {
        Some(self.facts.get(host)?.clone())
    }

    fn answer(&self, question: &Question) -> Answer {
        self.note_secrets(question);
        let Some(entry) = question.is_worth_asking().then(|| self.entry(question)).flatten() else {
            return Answer::Nothing;
        };
        let answer = question.answered(&entry.result.to_string(), entry.from_check_mode);
        self.found.lock().entries.entry(question.host.clone()).or_default().push(entry);
        answer
    }
}

/// Ansible's actions add and remove arguments of their own, so only those that both sides have are compared.
fn is_same_call(report: &Report, question: &Question) -> bool {
    let agrees = |(key, ours): (&Value, &Value)| {
        let Some(theirs) = key.as_str().and_then(|key| report.arguments.get(key)) else { return true };
        json::from_str(&theirs.to_string()).and_then(|it| comparable(&it)).ok() == comparable(ours).ok()
    };
    report.module == question.module && question.args.iter().all(agrees)
}

/// With the checksums of the whole.
pub fn secret_parts(content: &Content) -> Vec<String> {
    let Some((mark, Ok(bytes))) = content.mark().map(|mark| (mark, content.bytes())) else {
        return Vec::new();
    };
    let parts = mark.parts().iter().map(|part| String::from_utf8_lossy(&bytes[part.clone()]).into());
    parts.chain(checksums::of(&bytes)).collect()
}
