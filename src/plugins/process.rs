//! The Python process: starting it, and one line at a time to it and from it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::Duration;

use parking_lot::{ReentrantMutex, ReentrantMutexGuard};
use tempfile::TempDir;

use super::{Python, interpreter};
use crate::diagnostic::{Code, Diagnostic};
use crate::input::ansible_cfg::Config;
use crate::input::files;
use crate::limits;
use crate::value::{Cause, Error, Result};

macro_rules! sources {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("python/", $name)))),*] };
}

const PROGRAM: [(&str, &str); 10] = sources![
    "__main__.py",
    "side_process/__init__.py",
    "side_process/actions.py",
    "side_process/channel.py",
    "side_process/host_state.py",
    "side_process/loading.py",
    "side_process/templar.py",
    "side_process/templating.py",
    "side_process/values.py",
    "side_process/vars_plugins.py"
];
/// Where the process's own output goes, in its directory.
const LOG: &str = "output.log";

pub struct SideProcess {
    python: Python,
    environment: BTreeMap<String, String>,
    playbook_dirs: Vec<PathBuf>,
    /// `None` until it is needed. A process that has failed is not started again.
    state: ReentrantMutex<RefCell<Option<Result<Running>>>>,
}

struct Running {
    child: Child,
    socket: BufReader<UnixStream>,
    /// Python removes it when the socket closes. It is ours to remove if Python is killed.
    _scratch: TempDir,
    log: File,
}

/// The sole right to talk to the process. The thread that has it may take it again.
pub struct Line<'a>(ReentrantMutexGuard<'a, RefCell<Option<Result<Running>>>>);

impl SideProcess {
    pub fn new(
        python: &Python,
        config: &Config,
        environment: &BTreeMap<String, String>,
        playbook_dirs: &[PathBuf],
    ) -> Self {
        let mut environment = environment.clone();
        environment.extend(
            config
                .file
                .as_deref()
                .map(|file| ("ANSIBLE_CONFIG".into(), files::absolute(file).display().to_string())),
        );
        // The installed release may spell the setting otherwise than the one that we imitate.
        let collections =
            std::env::join_paths(config.collections_path.iter().map(|dir| files::absolute(dir)));
        environment.extend(
            collections.map(|paths| ("ANSIBLE_COLLECTIONS_PATH".into(), paths.display().to_string())),
        );
        // The order of a set of strings would otherwise differ from run to run.
        environment.entry("PYTHONHASHSEED".into()).or_insert("0".into());
        let playbook_dirs = playbook_dirs.iter().map(|dir| files::absolute(dir)).collect();
        Self { python: python.clone(), environment, playbook_dirs, state: ReentrantMutex::default() }
    }

    pub fn line(&self) -> Line<'_> {
        let state = self.state.lock();
        state.borrow_mut().get_or_insert_with(|| self.start());
        Line(state)
    }

    fn start(&self) -> Result<Running> {
        let python = match &self.python {
            Python::At(path) => path.clone(),
            _ => interpreter::of_ansible(&self.environment)?,
        };
        let mut running = self.spawn(&python).map_err(|error| {
            interpreter::unusable(&format!("{} cannot be started: {error}", python.display()))
        })?;
        // It sends an empty line once Ansible is imported.
        running.receive().map_err(|_| {
            let reason = running.last_output().unwrap_or_else(|| "it says nothing".into());
            interpreter::unusable(&format!("{} cannot load Ansible: {reason}", python.display()))
        })?;
        Ok(running)
    }

    fn spawn(&self, python: &Path) -> io::Result<Running> {
        let mut private = tempfile::Builder::new();
        private.prefix("noderender-").permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let scratch = private.tempdir()?;
        std::fs::create_dir(scratch.path().join("side_process"))?;
        PROGRAM.iter().try_for_each(|(name, text)| std::fs::write(scratch.path().join(name), text))?;
        let output = File::create(scratch.path().join(LOG))?;
        let log = File::open(scratch.path().join(LOG))?;
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(Duration::from_secs(limits::PLUGIN_SECONDS)))?;
        let child = Command::new(python)
            .arg(scratch.path())
            .args(&self.playbook_dirs)
            .env_clear()
            .envs(&self.environment)
            .stdin(OwnedFd::from(theirs))
            .stdout(output.try_clone()?)
            .stderr(output)
            .spawn()?;
        Ok(Running { child, socket: BufReader::new(ours), _scratch: scratch, log })
    }
}

impl Line<'_> {
    /// Sends a message and waits for the next. `who` names the plugin, for the error if none comes.
    pub fn converse(&self, message: &[u8], who: &str) -> Result<Vec<u8>> {
        let mut state = self.0.borrow_mut();
        let state = state.as_mut().expect("taking the line starts the process");
        let running = state.as_mut().map_err(|error| error.clone())?;
        let reply = running.socket.get_mut().write_all(message).and_then(|()| running.receive());
        let reply = reply.map_err(|error| running.stopped(&error, who));
        reply.inspect_err(|error| *state = Err(error.clone()))
    }
}

impl Running {
    fn receive(&mut self) -> io::Result<Vec<u8>> {
        let mut line = Vec::new();
        self.socket.by_ref().take(4 * limits::TEXT_BYTES as u64).read_until(b'\n', &mut line)?;
        match line.pop() {
            Some(b'\n') => Ok(line),
            _ if line.len() >= limits::TEXT_BYTES => Err(io::ErrorKind::FileTooLarge.into()),
            _ => Err(io::ErrorKind::UnexpectedEof.into()),
        }
    }

    fn stopped(&mut self, error: &io::Error, who: &str) -> Error {
        let message = match error.kind() {
            io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut => {
                format!("{who} gave no answer in {} seconds, and was stopped", limits::PLUGIN_SECONDS)
            }
            io::ErrorKind::FileTooLarge => format!("{who} gave a value that is too large"),
            _ => {
                let status =
                    self.child.wait().map_or_else(|error| error.to_string(), |status| status.to_string());
                format!("{who} ended the Python process ({status})")
            }
        };
        let last_words = self.last_output().map(|line| format!("the last that Python printed: {line}"));
        let fault = Diagnostic {
            notes: last_words.into_iter().collect(),
            ..Diagnostic::error(Code::Plugin, message)
        };
        Error::with_cause(Cause::Refused, fault)
    }

    fn last_output(&mut self) -> Option<String> {
        let mut bytes = Vec::new();
        let _ = self.log.read_to_end(&mut bytes);
        String::from_utf8_lossy(&bytes).lines().rfind(|line| !line.trim().is_empty()).map(String::from)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
