//! Faults in rendered files that only the programs which read them would meet. Trees in, findings out.

mod absent_unit;
mod docker;
mod drafts;
mod envfile;
mod located;
mod pam_env;
mod placed;
pub mod script;
mod service;
mod sshd;
pub mod structured;
pub mod unit;
mod unit_keys;
mod values;

use std::collections::{BTreeSet, HashMap};
use std::hash::BuildHasher;
use std::sync::Arc;

use indexmap::IndexMap;
pub use located::trace_lines;
use parking_lot::Mutex;
use rayon::prelude::*;

use super::finding::Finding;
use crate::consumers::service::HostFiles;
use crate::consumers::unit::Directive;
use crate::consumers::{self, unit_files};
use crate::diagnostic::Rule;
use crate::hostfs::store::Content;
use crate::hostfs::tree::{Condition, Kind, Tree};
use crate::input::loader::Loader;
use crate::value::Result;

/// A fault on one line of a rendered text. The message holds no value, since that may be a secret.
#[derive(Clone, Debug)]
pub struct Fault {
    rule: Rule,
    /// `None` for a fault of the whole file.
    line: Option<usize>,
    message: String,
    help: String,
}

impl Fault {
    fn new(rule: Rule, line: usize, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { line: Some(line), ..Self::of_file(rule, message, help) }
    }

    fn of_file(rule: Rule, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { rule, line: None, message: message.into(), help: help.into() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Unit,
    /// A unit names it.
    EnvironmentFile,
    /// We hold only the lines that tasks edit, so the whole cannot be parsed.
    Fragment,
    /// A command line for the shell.
    Script,
    /// JSON or YAML that a command reads.
    Document,
    Other,
}

/// What is wrong with each text alone. Hosts and renders that share a text share its faults.
#[derive(Default)]
pub struct Checked(Mutex<HashMap<u64, Arc<[Fault]>>>);

impl Checked {
    pub fn of(&self, path: &str, bytes: &[u8], role: Role) -> Arc<[Fault]> {
        let key = foldhash::quality::FixedState::default().hash_one((path, bytes, role));
        if let Some(known) = self.0.lock().get(&key) {
            return known.clone();
        }
        let faults: Arc<[_]> = check_file(path, &String::from_utf8_lossy(bytes), role).into();
        self.0.lock().insert(key, faults.clone());
        faults
    }
}

fn check_file(path: &str, text: &str, role: Role) -> Vec<Fault> {
    let (faults, assignments) = match role {
        Role::Script => return script::check(text),
        Role::Document => return structured::check_document(text),
        Role::Unit => {
            let directives = consumers::unit::parse(text);
            let environment =
                directives.iter().filter(|each| ["Environment", "DefaultEnvironment"].contains(&&*each.key));
            (unit::check(path, text, &directives), environment.flat_map(Directive::assignments).collect())
        }
        _ if path == pam_env::PATH => {
            return [pam_env::check(text), values::check_other(path, text)].concat();
        }
        _ if sshd::is_config(path) => return sshd::check(text, role == Role::Fragment),
        _ if role == Role::EnvironmentFile || envfile::is_one(path, text) => {
            let assignments = consumers::envfile::parse(text);
            (envfile::check(text, &assignments), assignments)
        }
        Role::Fragment => return values::check_other(path, text),
        _ if script::is_one(path, text) => {
            return [script::check(text), values::check_other(path, text)].concat();
        }
        _ => return [structured::check(path, text), values::check_other(path, text)].concat(),
    };
    [faults, values::check(text, &assignments)].concat()
}

/// One finding for each fault, with the hosts that have it. `may_install` says that a task may bring any unit.
pub fn check(trees: &[Tree], checked: &Checked, may_install: bool, loader: &Loader) -> Result<Vec<Finding>> {
    let services: BTreeSet<_> = trees.iter().flat_map(absent_unit::services_written).collect();
    let fleet = absent_unit::Fleet { services, may_install };
    let by_host =
        trees.par_iter().map(|tree| check_host(tree, checked, &fleet)).collect::<Result<Vec<_>>>()?;
    let mut merged = IndexMap::<_, (&Tree, Fault, Vec<Arc<str>>)>::new();
    for (tree, faults) in trees.iter().zip(by_host) {
        for (path, fault) in faults {
            let key = (path, fault.rule, fault.message.clone(), Arc::as_ptr(&tree.entries()[path].task));
            let (.., hosts) = merged.entry(key).or_insert((tree, fault, Vec::new()));
            hosts.extend((hosts.last() != Some(tree.host())).then(|| tree.host().clone()));
        }
    }
    merged
        .into_iter()
        .map(|((path, ..), (tree, fault, hosts))| fault.in_file(tree, path, hosts, loader))
        .collect()
}

fn check_host<'a>(
    tree: &'a Tree,
    checked: &Checked,
    fleet: &absent_unit::Fleet,
) -> Result<Vec<(&'a str, Fault)>> {
    let files = || {
        tree.entries().iter().filter_map(|(path, entry)| {
            Some((path, entry, entry.content.as_ref().filter(|_| entry.kind != Kind::Undecided)?))
        })
    };
    let text = |path: &str| {
        let bytes = tree.entries()[path].content.as_ref().map(Content::bytes).transpose()?;
        Ok(String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned())
    };
    let host = HostFiles::new(files().map(|(path, ..)| &**path).collect(), &text);
    let paths: Vec<_> = tree.entries().keys().map(|path| &**path).collect();
    // Each file that a unit names, with the commands of those units.
    let (mut together, mut environment_files) = (Vec::new(), HashMap::<_, String>::new());
    for name in host.units.services() {
        let service = host.service(name, &host.packaged_environment_files(name))?;
        together.extend(service::check(name, &service));
        let named = service.settings("EnvironmentFile");
        for path in named.flat_map(|(_, it)| unit_files::environment_files(&it.value, name, &paths)) {
            let commands = service.directives.iter().filter(|(_, it)| it.key.starts_with("Exec"));
            environment_files
                .entry(path)
                .or_default()
                .extend(commands.flat_map(|(_, it)| [it.value.as_str(), " "]));
        }
    }
    if host.paths.contains(&docker::CONFIG) {
        let service = host.service("docker", &host.packaged_environment_files("docker"))?;
        let findings = docker::options_given_twice(&service, &text(docker::CONFIG)?);
        together.extend(findings.into_iter().map(|finding| (docker::CONFIG, finding)));
    }
    let mut all = Vec::new();
    for (path, entry, content) in files() {
        let role = match entry.kind {
            _ if unit::owner(path).is_some() || unit_files::is_manager_config(path) => Role::Unit,
            _ if environment_files.contains_key(&**path) => Role::EnvironmentFile,
            Kind::Edit if !entry.complete => Role::Fragment,
            _ => Role::Other,
        };
        let is_whole = entry.kind == Kind::File;
        all.extend(
            placed::check(path, tree.last_system(), || text(path).ok().filter(|_| is_whole))
                .filter(|_| is_whole || entry.when == Condition::Always)
                .map(|it| (&**path, it)),
        );
        all.extend(absent_unit::check(path, tree, &host, fleet).map(|it| (&**path, it)));
        // A fragment of a unit lacks the headers that the host's file has.
        let is_true =
            |it: &&Fault| entry.kind != Kind::Edit || entry.complete || it.rule != Rule::MissingSection;
        all.extend(
            checked.of(path, &content.bytes()?, role).iter().filter(is_true).map(|it| (&**path, it.clone())),
        );
        all.extend(together.extract_if(.., |(at, _)| **at == **path).map(|(_, it)| (&**path, it)));
    }
    for (path, draft) in tree.undecided().filter_map(|(path, entry)| Some((path, entry.draft.as_ref()?))) {
        all.extend(absent_unit::check(path, tree, &host, fleet).map(|it| (&**path, it)));
        let role = if unit::owner(path).is_some() { Role::Unit } else { Role::Other };
        let findings = drafts::check(path, &draft.pieces, role);
        all.extend(findings.into_iter().map(|it| (&**path, it)));
    }
    let is_harmless = |path: &str, finding: &Fault| {
        let command = environment_files.get(path).filter(|_| finding.rule == Rule::AmbiguousEnvFile)?;
        let entry = &tree.entries()[path];
        let text = entry.text_for_review()?.shown().ok()?;
        Some(envfile::is_for_init_script(text.lines().nth(finding.line?.checked_sub(1)?)?, command))
    };
    all.retain(|(path, finding)| is_harmless(path, finding) != Some(true));
    Ok(all)
}

#[cfg(test)]
fn rules_broken(path: &str, text: &str) -> Vec<(Rule, Option<usize>)> {
    let role = if unit::owner(path).is_some() { Role::Unit } else { Role::Other };
    check_file(path, text, role).iter().map(|finding| (finding.rule, finding.line)).collect()
}
