//! Faults in rendered files that only systemd, sh or an HTTP client would meet. A tree in, findings out.

mod docker;
mod drafts;
mod envfile;
mod service;
pub mod structured;
mod unit;
mod unit_keys;
mod values;

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::Mutex;
use rayon::prelude::*;

use crate::commands::line_origins::{Origin, SourceMaps};
use crate::consumers::service::HostFiles;
use crate::consumers::unit::Directive;
use crate::consumers::{self, unit_files};
use crate::diagnostic::{Diagnostic, Rule};
use crate::hostfs::store::Content;
use crate::hostfs::tree::{Entry, Kind, Tree};
use crate::input::loader::Loader;
use crate::project::{Failure, Options};
use crate::secrets::mask;
use crate::value::Result;

/// A fault on one line of a rendered file. The message holds no value, since that may be a secret.
#[derive(Clone, Debug)]
pub struct Finding {
    rule: Rule,
    /// `None` for a fault of the whole file.
    line: Option<usize>,
    message: String,
    help: String,
}

impl Finding {
    fn new(rule: Rule, line: usize, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { rule, line: Some(line), message: message.into(), help: help.into() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Unit,
    /// A unit names it.
    EnvironmentFile,
    /// We hold only the lines that tasks edit, so the whole cannot be parsed.
    Fragment,
    Other,
}

/// What is wrong with each file alone. Hosts that share a file share its findings.
#[derive(Default)]
struct FileFindings(Mutex<HashMap<FileKey, Arc<[Finding]>>>);

/// A path, the identity of its content, and how it is read.
type FileKey = (Arc<str>, usize, Role);

impl FileFindings {
    fn of(&self, path: &Arc<str>, content: &Content, role: Role) -> Result<Arc<[Finding]>> {
        let key = (path.clone(), content.identity(), role);
        if let Some(known) = self.0.lock().get(&key) {
            return Ok(known.clone());
        }
        let findings: Arc<[_]> = check_file(path, &String::from_utf8_lossy(&content.bytes()?), role).into();
        self.0.lock().insert(key, findings.clone());
        Ok(findings)
    }
}

fn check_file(path: &str, text: &str, role: Role) -> Vec<Finding> {
    let (findings, assignments) = if role == Role::Unit {
        let directives = consumers::unit::parse(text);
        let environment =
            directives.iter().filter(|each| ["Environment", "DefaultEnvironment"].contains(&&*each.key));
        (unit::check(path, text, &directives), environment.flat_map(Directive::assignments).collect())
    } else if role == Role::EnvironmentFile || envfile::is_one(path, text) {
        let assignments = consumers::envfile::parse(text);
        (envfile::check(text, &assignments), assignments)
    } else {
        let structured = if role == Role::Fragment { Vec::new() } else { structured::check(path, text) };
        return [structured, values::check_other(path, text)].concat();
    };
    [findings, values::check(text, &assignments)].concat()
}

/// One finding for each fault, with the hosts that have it, after the path that it is about.
pub fn check(
    options: &Options,
    trees: &[Tree],
    loader: &Loader,
) -> Result<Vec<(Arc<str>, Diagnostic)>, Failure> {
    let of_files = FileFindings::default();
    let by_host = trees.par_iter().map(|tree| check_host(tree, &of_files)).collect::<Result<Vec<_>>>()?;
    let mut merged = IndexMap::<_, (&Tree, Finding, Vec<Arc<str>>)>::new();
    for (tree, findings) in trees.iter().zip(by_host) {
        for (path, finding) in findings {
            let key = (path, finding.rule, finding.message.clone(), Arc::as_ptr(&tree.entries()[path].task));
            let (.., hosts) = merged.entry(key).or_insert((tree, finding, Vec::new()));
            hosts.extend((hosts.last() != Some(tree.host())).then(|| tree.host().clone()));
        }
    }
    let maps = SourceMaps::of(options, merged.iter().map(|((path, ..), (tree, ..))| (*tree, *path)))?;
    let mut described = Vec::new();
    for ((path, ..), (tree, finding, hosts)) in merged {
        let diagnostic = describe(path, &tree.entries()[path], &finding, &maps.origins(tree, path)?, loader)?;
        described.push((path.into(), Diagnostic { hosts, ..diagnostic }));
    }
    Ok(described)
}

fn check_host<'a>(tree: &'a Tree, of_files: &FileFindings) -> Result<Vec<(&'a str, Finding)>> {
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
        // A fragment of a unit lacks the headers that the host's file has.
        let is_true =
            |it: &&Finding| entry.kind != Kind::Edit || entry.complete || it.rule != Rule::MissingSection;
        all.extend(of_files.of(path, content, role)?.iter().filter(is_true).map(|it| (&**path, it.clone())));
        all.extend(together.extract_if(.., |(at, _)| **at == **path).map(|(_, it)| (&**path, it)));
    }
    for (path, _, draft) in tree.drafts().filter(|(path, ..)| tree.entries().contains_key(path)) {
        let role = if unit::owner(path).is_some() { Role::Unit } else { Role::Other };
        let findings = drafts::check(path, &String::from_utf8_lossy(&draft.bytes()?), role);
        all.extend(findings.into_iter().map(|it| (&**path, it)));
    }
    let is_harmless = |path: &str, finding: &Finding| {
        let command = environment_files.get(path).filter(|_| finding.rule == Rule::AmbiguousEnvFile)?;
        let entry = &tree.entries()[path];
        let text = entry.draft.as_ref().or(entry.content.as_ref())?.as_draft().ok()?;
        Some(envfile::is_for_init_script(text.lines().nth(finding.line?.checked_sub(1)?)?, command))
    };
    all.retain(|(path, finding)| is_harmless(path, finding) != Some(true));
    Ok(all)
}

/// A rendered line is quoted up to this length.
const QUOTED_BYTES: usize = 140;

fn describe(
    path: &str,
    entry: &Entry,
    finding: &Finding,
    origins: &[Origin],
    loader: &Loader,
) -> Result<Diagnostic> {
    let content = entry.draft.as_ref().or(entry.content.as_ref());
    let text = content.map(Content::as_draft).transpose()?.unwrap_or_default();
    // A parser that meets the end too early names the line after the last.
    let number = finding.line.map(|number| number.min(text.lines().count()));
    let line = number.and_then(|number| Some((number, text.lines().nth(number.checked_sub(1)?)?)));
    let origin =
        line.filter(|_| entry.draft.is_none()).and_then(|(number, _)| origins.get(number - 1)?.span());
    let span = origin.unwrap_or(&entry.task.span).clone();
    let mut diagnostic = finding.rule.finding(format!("{path}: {}", finding.message)).at(&span);
    if let Some((number, line)) = line {
        let shown = mask::line(loader.secrets(), line);
        let end = shown.floor_char_boundary(QUOTED_BYTES);
        let more = if end < shown.len() { "..." } else { "" };
        diagnostic = diagnostic.note(format!("line {number} is rendered as: {}{more}", &shown[..end]));
    }
    Ok(diagnostic.help(&finding.help))
}

#[cfg(test)]
fn rules_broken(path: &str, text: &str) -> Vec<(Rule, Option<usize>)> {
    let role = if unit::owner(path).is_some() { Role::Unit } else { Role::Other };
    check_file(path, text, role).iter().map(|finding| (finding.rule, finding.line)).collect()
}
