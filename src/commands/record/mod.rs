//! `record`: runs Ansible, keeps what only its hosts could tell, and proves a render from that against its files.
//!
//! The playbook is then rendered three times. The first render has all that Ansible reported, and finds which
//! values are secret and which facts are read. The second has only what may be stored, and pairs each result with
//! the question that a later render will put. The third reads the stored recording, for the proof.

mod ansible;
mod checksums;
mod events;
mod gathered;
mod homes;
mod matching;
mod proof;
mod store;
mod withhold;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;
use std::process::ExitStatus;
use std::sync::Arc;

pub use proof::{Proof, Verdict};

use super::credentials;
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Severity};
use crate::hostfs::tree::Kind;
use crate::input::files;
use crate::input::loader::Loader;
use crate::project::{Failure, Options, Project};
use crate::run::recording::format::{fault, release};
use crate::run::recording::{Recording, Witness};
use crate::value::{Error, Result};
use events::{AnsibleRun, Invocation};
use gathered::Gathered;
use matching::Matcher;
use proof::Observer;

pub enum Outcome {
    /// Nothing was recorded.
    Failed(ExitStatus),
    Recorded(Recorded),
}

#[derive(Default)]
pub struct Recorded {
    pub version: String,
    pub hosts: BTreeSet<Arc<str>>,
    pub results: usize,
    pub proof: Proof,
    pub warnings: Diagnostics,
    /// It knows the secrets that a message must not show.
    pub loader: Arc<Loader>,
}

/// `usual` gives what Ansible's own arguments do not, such as a profile or known faults.
/// It changes the working directory to Ansible's, where that run's relative paths start.
pub fn record(dir: &Path, program: &OsString, arguments: &[OsString], mut usual: Options) -> Result<Outcome> {
    let dir = &files::absolute(dir);
    usual.input_paths_mut().filter(|path| path.exists()).for_each(|path| *path = files::absolute(path));
    store::check(dir)?;
    let (status, runs) = ansible::run(program, arguments)?;
    if !status.success() {
        return Ok(Outcome::Failed(status));
    }
    let (runs, mut recorded) = (runs?, Recorded::default());
    if runs.is_empty() {
        let help = "the command must run ansible-playbook on this machine, and leave ANSIBLE_CALLBACK_PLUGINS as it is";
        return Err(fault("the command ran no playbook, so nothing was recorded").help(help));
    }
    for run in runs {
        let directory = &run.invocation.directory;
        std::env::set_current_dir(directory).map_err(|error| Error::io("enter", directory, &error))?;
        add_run(dir, &Arc::new(run), &usual, &mut recorded)?;
    }
    Ok(Outcome::Recorded(recorded))
}

fn add_run(dir: &Path, run: &Arc<AnsibleRun>, usual: &Options, recorded: &mut Recorded) -> Result<()> {
    let mut options = options_of(&run.invocation, usual, &mut recorded.warnings);
    // Ansible's inventory may be a script, for which noderender.yml has a saved copy.
    if !usual.inventories.is_empty() && Project::load(&options).is_err() {
        options.inventories = usual.inventories.clone();
    }
    let playbook = options.playbook_names();

    let first = Matcher::new(run, Gathered::of(run, &|_, _| {}), None);
    let (loader, _, paths_with_secrets) = render(&options, first.clone());
    let passwords = options.vault_passwords.iter().map(|bytes| String::from_utf8_lossy(bytes).into_owned());
    let found = std::mem::take(&mut first.found.lock().secrets);
    add_secrets(&loader, found.into_iter().chain(passwords));
    checksums::add_those_of(loader.secrets());

    let is_read = |name: &str| first.facts.values().any(|facts| facts.was_read(name));
    let read: BTreeSet<_> = withhold::optional_facts().filter(|name| is_read(name)).collect();
    let clean = |name: &str, value: &mut _| withhold::fact(name, value, &read, loader.secrets());
    let second = Matcher::new(run, Gathered::of(run, &clean), Some(loader.clone()));
    second.found.lock().beside_secrets = paths_with_secrets;
    render(&options, second.clone());
    let hosts = second.host_files(&playbook);
    recorded.hosts.extend(hosts.iter().map(|file| file.host.clone()));
    recorded.results += hosts.iter().flat_map(|file| file.results.values()).map(Vec::len).sum::<usize>();
    store::add(dir, &run.invocation, &playbook, hosts)?;
    for (host, span) in &second.found.lock().differing {
        let message =
            "Ansible gave this task other arguments than a render does, so its result is not recorded";
        recorded.warnings.push(Diagnostic::warning(Code::NotRecorded, message).at(span).on_host(host));
    }

    let observer = Observer::new(Recording::read(dir, &playbook)?);
    for error in render(&options, observer.clone()).1 {
        let note =
            "a render fails here, and the results of the tasks that it does not reach are not recorded";
        recorded.warnings.push(Diagnostic { severity: Severity::Warning, ..error }.note(note));
    }
    recorded.proof.extend(observer.proof(&run.reports));
    (recorded.version, recorded.loader) = (run.invocation.version.clone(), loader);
    Ok(())
}

fn options_of(invocation: &Invocation, usual: &Options, warnings: &mut Diagnostics) -> Options {
    let Invocation { version, user, connection, becomes, become_user, .. } = invocation;
    let ansible_version = release(version).or_else(|| {
        let message = format!("ansible-core {version} is rendered as {}", usual.behaviours().version);
        warnings.push(Diagnostic::warning(Code::Recording, message));
        usual.ansible_version
    });
    let (user, connection, become_user) = (user.clone(), connection.clone(), become_user.clone());
    Options {
        inventories: invocation.inventories.clone(),
        playbooks: invocation.playbooks.clone(),
        extra_vars: invocation.extra_vars.clone(),
        limit: invocation.limit.clone(),
        tags: invocation.tags.clone(),
        skip_tags: invocation.skip_tags.clone(),
        vault_passwords: invocation.vault_passwords.iter().filter_map(|it| hex::decode(it).ok()).collect(),
        user,
        connection,
        becomes: *becomes,
        become_user,
        environment: invocation.environment.clone(),
        ansible_version,
        allow_unknown: true,
        python: usual.python.clone(),
        profile: usual.profile,
        legacy: usual.legacy,
        base: usual.base.clone(),
        results: usual.results.clone(),
        secrets: usual.secrets.clone(),
        not_secrets: usual.not_secrets.clone(),
        known_faults: usual.known_faults.clone(),
        ..Options::default()
    }
}

/// A shorter text is in too many results by chance.
fn add_secrets(loader: &Loader, texts: impl Iterator<Item = String>) {
    for text in texts {
        text.lines().filter(|line| line.trim().len() > 3).for_each(|line| loader.secrets().add(line));
    }
}

/// Gives the loader, which by then knows the project's secrets, the errors, and the paths that may hold a secret.
fn render(options: &Options, witness: Arc<dyn Witness>) -> (Arc<Loader>, Vec<Diagnostic>, Vec<String>) {
    let errors = |failure: Failure| {
        failure.diagnostics.into_iter().filter(|it| it.severity == Severity::Error).collect()
    };
    match Project::load(&Options { witness: Some(witness), ..options.clone() }) {
        Ok(project) => {
            credentials::register_with_vault_values(project.var_store());
            let (loader, run) = (project.var_store().loader().clone(), project.render());
            let mut paths = Vec::new();
            for (path, entry) in
                run.iter().flat_map(|run| &run.rendered.hosts).flat_map(|it| it.entries().iter())
            {
                // A command may print a file that a `no_log` task wrote.
                let secrets: Vec<_> = entry.content.iter().flat_map(matching::secret_parts).collect();
                paths
                    .extend((!secrets.is_empty() || entry.kind == Kind::Undecided).then(|| path.to_string()));
                add_secrets(&loader, secrets.into_iter());
            }
            (loader, run.err().map(errors).unwrap_or_default(), paths)
        }
        Err(failure) => (failure.loader.clone().unwrap_or_default(), errors(failure), Vec::new()),
    }
}
