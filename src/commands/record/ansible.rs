//! Runs the user's command with our callback plugin added, and listens to the plugin.

use std::ffi::OsString;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};

use super::events::{AnsibleRun, Event};
use crate::input::ansible_cfg::Config;
use crate::project::environment;
use crate::run::recording::format::fault;
use crate::value::{Error, Result};

const PLUGIN: &str = include_str!("noderender_record.py");
/// We set them, so a local connection's `ansible_env` has them only while it is recorded.
pub const OWN_VARIABLES: [&str; 2] = ["ANSIBLE_CALLBACK_PLUGINS", "NODERENDER_RECORD_SOCKET"];

/// A command may run `ansible-playbook` more than once, as Molecule does.
pub fn run(program: &OsString, arguments: &[OsString]) -> Result<(ExitStatus, Result<Vec<AnsibleRun>>)> {
    let private = std::fs::Permissions::from_mode(0o700);
    let dir = tempfile::Builder::new().prefix("noderender-").permissions(private).tempdir();
    let dir = dir.map_err(|error| Error::io("write", &std::env::temp_dir(), &error))?;
    let (plugin, socket) = (dir.path().join("noderender_record.py"), dir.path().join("socket"));
    std::fs::write(&plugin, PLUGIN).map_err(|error| Error::io("write", &plugin, &error))?;
    let listener = UnixListener::bind(&socket).map_err(|error| Error::io("create", &socket, &error))?;
    // The variable replaces the user's own setting, so it must repeat that.
    let own = Config::load(&environment(), Default::default())?.plugin_path("callback");
    let search_path = std::env::join_paths(own.iter().map(AsRef::as_ref).chain([dir.path()]));
    let search_path = search_path.map_err(|error| fault(format!("cannot add a callback plugin: {error}")))?;

    let has_ended = AtomicBool::new(false);
    std::thread::scope(|threads| {
        let listening = threads.spawn(|| {
            let mut readers = Vec::new();
            for stream in listener.incoming().flatten() {
                if has_ended.load(Ordering::SeqCst) {
                    break;
                }
                readers.push(std::thread::spawn(|| read(stream)));
            }
            readers
        });
        let mut command = Command::new(program);
        let status = command
            .args(arguments)
            .env(OWN_VARIABLES[0], search_path)
            .env(OWN_VARIABLES[1], &socket)
            .status();
        has_ended.store(true, Ordering::SeqCst);
        drop(UnixStream::connect(&socket));
        let status = status.map_err(|error| Error::io("run", Path::new(program), &error))?;
        // After a failure, a worker that lives on could hold its socket open for long.
        let readers = listening.join().unwrap_or_default().into_iter().filter(|_| status.success());
        Ok((status, readers.filter_map(|reader| reader.join().ok()?.transpose()).collect()))
    })
}

/// `None` for a program that ran no playbook.
fn read(stream: UnixStream) -> Result<Option<AnsibleRun>> {
    let (mut run, mut ended) = (None, 0);
    let mut lines = BufReader::new(stream).lines().map_while(std::io::Result::ok);
    while let Some(line) = lines.next() {
        let event = serde_json::from_str(&line).map_err(|error| {
            // Ansible must not wait on a full socket. serde's message may quote a secret.
            lines.by_ref().for_each(drop);
            fault(format!("cannot read what Ansible reported ({:?} error)", error.classify()))
        })?;
        match (event, &mut run) {
            (Event::Start(invocation), _) => {
                run = Some(AnsibleRun {
                    invocation: *invocation,
                    reports: Vec::new(),
                    cached_facts: Default::default(),
                });
            }
            (Event::Result(report), Some(run)) => run.reports.push(*report),
            (Event::CachedFacts { host, facts }, Some(run)) => drop(run.cached_facts.insert(host, facts)),
            (Event::End {}, Some(started)) => {
                ended += 1;
                if ended == started.invocation.playbooks.len() {
                    return Ok(run);
                }
            }
            (_, None) => {}
        }
    }
    run.map_or(Ok(None), |_| Err(fault("ansible-playbook stopped before its end, so nothing was recorded")))
}
