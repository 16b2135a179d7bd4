//! Faults in rendered files that only systemd, sh or an HTTP client would meet. A tree in, findings out.

mod envfile;
mod origin;
mod service;
mod unit;
mod values;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::Mutex;
use rayon::prelude::*;

pub use origin::source_of;

use crate::consumers::unit::Directive;
use crate::consumers::{self, Assignment};
use crate::diagnostic::{Diagnostic, Rule};
use crate::hostfs::store::Content;
use crate::hostfs::tree::{Entry, Tree};
use crate::input::loader::Loader;
use crate::secrets::mask;
use crate::value::Result;

/// A fault on one line of a rendered file. The message holds no value, since that may be a secret.
#[derive(Clone, Debug)]
struct Finding {
    rule: Rule,
    /// `None` for a fault of the whole file.
    line: Option<usize>,
    message: String,
    help: &'static str,
}

impl Finding {
    fn new(rule: Rule, line: usize, message: impl Into<String>, help: &'static str) -> Self {
        Self { rule, line: Some(line), message: message.into(), help }
    }
}

/// What one file says, and what is wrong with it alone.
#[derive(Default)]
struct Reading {
    directives: Vec<Directive>,
    assignments: Vec<Assignment>,
    findings: Vec<Finding>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Unit,
    /// A unit names it.
    EnvironmentFile,
    Other,
}

/// Hosts that share a file share its reading.
#[derive(Default)]
struct Readings(Mutex<HashMap<FileKey, Arc<Reading>>>);

/// A path, the identity of its content, and how it is read.
type FileKey = (Arc<str>, usize, Role);

impl Readings {
    fn of(&self, path: &Arc<str>, content: &Content, role: Role) -> Result<Arc<Reading>> {
        let key = (path.clone(), content.identity(), role);
        if let Some(known) = self.0.lock().get(&key) {
            return Ok(known.clone());
        }
        let reading = Arc::new(read(path, &String::from_utf8_lossy(&content.bytes()?), role));
        self.0.lock().insert(key, reading.clone());
        Ok(reading)
    }
}

fn read(path: &str, text: &str, role: Role) -> Reading {
    let mut reading = Reading::default();
    if role == Role::Unit {
        reading.directives = consumers::unit::parse(text);
        reading.findings = unit::check(path, text, &reading.directives);
        let environment = reading.directives.iter().filter(|each| each.key == "Environment");
        reading.assignments = environment.flat_map(Directive::assignments).collect();
    } else if role == Role::EnvironmentFile || envfile::is_one(path, text) {
        reading.assignments = consumers::envfile::parse(text);
        reading.findings = envfile::check(text, &reading.assignments);
    } else {
        reading.findings = values::check_other(path, text);
        return reading;
    }
    reading.findings.extend(values::check(text, &reading.assignments));
    reading
}

/// One finding for each fault, with the hosts that have it.
pub fn check(trees: &[Tree], loader: &Loader) -> Result<Vec<Diagnostic>> {
    let readings = Readings::default();
    let by_host = trees.par_iter().map(|tree| check_host(tree, &readings)).collect::<Result<Vec<_>>>()?;
    let mut merged = IndexMap::<_, Diagnostic>::new();
    for (tree, findings) in trees.iter().zip(by_host) {
        for (path, finding) in findings {
            let entry = &tree.entries()[&path];
            let key = (path.clone(), finding.rule, finding.message.clone(), Arc::as_ptr(&entry.task));
            if !merged.contains_key(&key) {
                merged.insert(key.clone(), describe(&path, entry, &finding, loader)?);
            }
            let hosts = &mut merged[&key].hosts;
            hosts.extend((hosts.last() != Some(tree.host())).then(|| tree.host().clone()));
        }
    }
    Ok(merged.into_values().collect())
}

fn check_host(tree: &Tree, readings: &Readings) -> Result<Vec<(Arc<str>, Finding)>> {
    let files = || tree.entries().iter().filter_map(|(path, entry)| Some((path, entry.content.as_ref()?)));
    let mut read = BTreeMap::new();
    for (path, content) in files().filter(|(path, _)| unit::owner(path).is_some()) {
        read.insert(path, readings.of(path, content, Role::Unit)?);
    }
    let named: Vec<String> =
        read.values().flat_map(|it| service::environment_files(&it.directives)).collect();
    for (path, content) in files().filter(|(path, _)| unit::owner(path).is_none()) {
        let role =
            if named.iter().any(|name| **name == **path) { Role::EnvironmentFile } else { Role::Other };
        read.insert(path, readings.of(path, content, role)?);
    }
    let read: BTreeMap<Arc<str>, &Reading> = read.iter().map(|(path, it)| ((*path).clone(), &**it)).collect();
    let alone =
        read.iter().flat_map(|(path, it)| it.findings.iter().map(|each| (path.clone(), each.clone())));
    Ok(alone.chain(service::check(&read)).collect())
}

/// A rendered line is quoted up to this length.
const QUOTED_BYTES: usize = 140;

fn describe(path: &str, entry: &Entry, finding: &Finding, loader: &Loader) -> Result<Diagnostic> {
    let bytes = entry.content.as_ref().map(Content::bytes).transpose()?.unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let line = finding.line.and_then(|number| Some((number, text.lines().nth(number.checked_sub(1)?)?)));
    let span = source_of(line.map(|(_, line)| line), &entry.task, entry.template.as_deref(), loader);
    let mut diagnostic = finding.rule.finding(format!("{path}: {}", finding.message)).at(&span);
    if let Some((number, line)) = line {
        let shown = mask::line(loader.secrets(), line);
        let end = shown.floor_char_boundary(QUOTED_BYTES);
        let more = if end < shown.len() { "..." } else { "" };
        diagnostic = diagnostic.note(format!("line {number} is rendered as: {}{more}", &shown[..end]));
    }
    Ok(diagnostic.help(finding.help))
}

#[cfg(test)]
fn rules_broken(path: &str, text: &str) -> Vec<(Rule, Option<usize>)> {
    let role = if unit::owner(path).is_some() { Role::Unit } else { Role::Other };
    read(path, text, role).findings.iter().map(|finding| (finding.rule, finding.line)).collect()
}
