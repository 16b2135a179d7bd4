//! The Python processes: starting them, and one line at a time to them and from them.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, IoSlice, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags, sendmsg};
use tempfile::TempDir;

use super::{Python, interpreter};
use crate::diagnostic::{Code, Diagnostic};
use crate::input::ansible_cfg::Config;
use crate::input::collections::OwnCollection;
use crate::input::files;
use crate::limits;
use crate::value::{Cause, Error, Result};

macro_rules! sources {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("python/", $name)))),*] };
}

const PROGRAM: [(&str, &str); 11] = sources![
    "__main__.py",
    "side_process/__init__.py",
    "side_process/actions.py",
    "side_process/channel.py",
    "side_process/loading.py",
    "side_process/revision.py",
    "side_process/state.py",
    "side_process/templar.py",
    "side_process/templating.py",
    "side_process/values.py",
    "side_process/vars_plugins.py"
];
/// Where the process's own output goes, in its directory.
const LOG: &str = "output.log";

/// How to start Python.
#[derive(Clone, Debug)]
pub struct Launcher {
    python: Python,
    environment: BTreeMap<String, String>,
    playbook_dirs: Vec<PathBuf>,
    own_collection: Option<OwnCollection>,
}

/// The first process. It loads Ansible and the plugins, and forks the processes that run them.
pub struct Parent {
    child: Child,
    pub channel: Channel,
    /// Python removes it when the socket closes. It is ours to remove if Python is killed.
    _scratch: TempDir,
    log: File,
}

/// Our end of the socket to one process.
pub struct Channel {
    socket: BufReader<UnixStream>,
    /// How many directories of plugins it has been told of.
    known_directories: usize,
}

impl Launcher {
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
        if let Some(revision) = files::Source::current().revision() {
            let dirs = [("NODERENDER_WORK_TREE", &revision.work_tree), ("NODERENDER_COPY", &revision.copy)];
            environment.extend(dirs.map(|(name, dir)| (name.into(), dir.display().to_string())));
        }
        // The order of a set of strings would otherwise differ from run to run.
        environment.entry("PYTHONHASHSEED".into()).or_insert("0".into());
        // Python needs no others, and playbooks that differ in nothing else then share it.
        let with_collections = playbook_dirs.iter().filter(|dir| files::is_dir(&dir.join("collections")));
        let playbook_dirs = with_collections.map(|dir| files::absolute(dir)).collect();
        Self {
            python: python.clone(),
            environment,
            playbook_dirs,
            own_collection: config.collections.own.clone(),
        }
    }

    pub fn start(&self) -> Result<Parent> {
        let python = match &self.python {
            Python::At(path) => path.clone(),
            _ => interpreter::of_ansible(&self.environment)?,
        };
        let mut parent = self.spawn(&python).map_err(|error| {
            interpreter::unusable(&format!("{} cannot be started: {error}", python.display()))
        })?;
        // It sends an empty line once Ansible is imported.
        parent.channel.receive().map_err(|_| {
            let reason = parent.last_output().unwrap_or_else(|| "it says nothing".into());
            interpreter::unusable(&format!("{} cannot load Ansible: {reason}", python.display()))
        })?;
        Ok(parent)
    }

    fn spawn(&self, python: &Path) -> io::Result<Parent> {
        let mut private = tempfile::Builder::new();
        private.prefix("noderender-").permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let scratch = private.tempdir()?;
        std::fs::create_dir(scratch.path().join("side_process"))?;
        PROGRAM.iter().try_for_each(|(name, text)| std::fs::write(scratch.path().join(name), text))?;
        let output = File::create(scratch.path().join(LOG))?;
        let log = File::open(scratch.path().join(LOG))?;
        let (channel, theirs) = Channel::pair(0)?;
        // Ansible finds a collection only at its own place beneath `collections/`, beside a playbook.
        if let Some(own) = &self.own_collection {
            let link =
                scratch.path().join("collections/ansible_collections").join(own.name.replacen('.', "/", 1));
            std::fs::create_dir_all(link.parent().unwrap_or(&link))?;
            std::os::unix::fs::symlink(files::absolute(&own.dir), link)?;
        }
        let child = Command::new(python)
            .arg(scratch.path())
            .args(self.own_collection.as_ref().map(|_| scratch.path()))
            .args(&self.playbook_dirs)
            .env_clear()
            .envs(&self.environment)
            .stdin(OwnedFd::from(theirs))
            .stdout(output.try_clone()?)
            .stderr(output)
            .spawn()?;
        Ok(Parent { child, channel, _scratch: scratch, log })
    }
}

impl Channel {
    fn pair(known_directories: usize) -> io::Result<(Self, UnixStream)> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(Duration::from_secs(limits::PLUGIN_SECONDS)))?;
        Ok((Self { socket: BufReader::new(ours), known_directories }, theirs))
    }

    /// `directories` only ever grows.
    pub fn tell_of(&mut self, directories: &[PathBuf]) -> io::Result<()> {
        let new = &directories[std::mem::replace(&mut self.known_directories, directories.len())..];
        if new.is_empty() {
            return Ok(());
        }
        let new: serde_json::Value =
            new.iter().map(|dir| files::absolute(dir).display().to_string()).collect();
        self.socket.get_mut().write_all(format!("D{new}\n").as_bytes())
    }

    /// Sends a message and waits for the next.
    pub fn converse(&mut self, message: &[u8]) -> io::Result<Vec<u8>> {
        self.socket.get_mut().write_all(message)?;
        self.receive()
    }

    fn receive_number(&mut self) -> io::Result<i32> {
        Ok(serde_json::from_slice(&self.receive()?)?)
    }

    fn receive(&mut self) -> io::Result<Vec<u8>> {
        let mut line = Vec::new();
        self.socket.by_ref().take(4 * limits::TEXT_BYTES as u64).read_until(b'\n', &mut line)?;
        match line.pop() {
            Some(b'\n') => Ok(line),
            _ if line.len() >= limits::TEXT_BYTES => Err(io::ErrorKind::FileTooLarge.into()),
            _ => Err(io::ErrorKind::UnexpectedEof.into()),
        }
    }
}

impl Parent {
    /// The child's process id, and the way to it.
    pub fn fork(&mut self) -> io::Result<(i32, Channel)> {
        let (channel, theirs) = Channel::pair(self.channel.known_directories)?;
        self.channel.converse(b"F\n")?;
        let (descriptors, mut space) =
            ([theirs.as_fd()], [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))]);
        let mut enclosed = SendAncillaryBuffer::new(&mut space);
        enclosed.push(SendAncillaryMessage::ScmRights(&descriptors));
        sendmsg(self.channel.socket.get_ref(), &[IoSlice::new(b"F")], &mut enclosed, SendFlags::empty())?;
        Ok((self.channel.receive_number()?, channel))
    }

    pub fn kill(&mut self, fork: i32) -> io::Result<ExitStatus> {
        self.channel.socket.get_mut().write_all(format!("K{fork}\n").as_bytes())?;
        self.channel.receive_number().map(ExitStatus::from_raw)
    }

    /// Ends the process that failed with `error`, which is `fork` or else this one. `who` names the plugin.
    pub fn stop(&mut self, fork: Option<i32>, error: &io::Error, who: &str) -> Error {
        let status = match fork {
            Some(fork) => self.kill(fork),
            None => self.child.kill().and_then(|()| self.child.wait()),
        };
        let message = match error.kind() {
            io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut => {
                format!("{who} gave no answer in {} seconds, and was stopped", limits::PLUGIN_SECONDS)
            }
            io::ErrorKind::FileTooLarge => format!("{who} gave a value that is too large"),
            _ => {
                let status = status.map_or_else(|error| error.to_string(), |status| status.to_string());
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

impl Drop for Parent {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
