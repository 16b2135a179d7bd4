//! Runs an inventory script, which only `--plugins` allows.

use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::data::json;
use crate::data::node::Node;
use crate::diagnostic::source::SourceFile;
use crate::input::files;
use crate::limits;
use crate::value::{Error, Result};
use crate::vars::Settings;

/// What the script prints for `arguments`. It may need a network or a key, so a failure is one that we cannot help.
pub fn run(script: &Path, arguments: &[&str], settings: &Settings) -> Result<Arc<Node>> {
    let shown = script.display();
    if !settings.plugins.may_run() {
        return Err(Error::unsupported(format_args!("without --plugins, the inventory script {shown}"))
            .help("pass --plugins if you trust it"));
    }
    let failed = |why: String| {
        Error::unsupported(format_args!("the inventory script {shown}, which fails here,"))
            .amend(|it| it.note(why))
    };
    let printed = output(script, arguments, settings).map_err(|error| failed(error.to_string()))?;
    let listing = json::parse(&SourceFile::new(format!("<output of {shown}>"), printed));
    listing.map_err(|error| failed(format!("it prints no JSON: {}", error.diagnostic().message)))
}

fn output(script: &Path, arguments: &[&str], settings: &Settings) -> io::Result<String> {
    // Files, since a pipe that nobody reads would stop it.
    let (mut printed, mut complaints) = (tempfile::tempfile()?, tempfile::tempfile()?);
    let mut command = Command::new(in_source(script));
    command.args(arguments).env_clear().envs(&settings.environment).env("PYTHONDONTWRITEBYTECODE", "1");
    // People run Ansible where their `ansible.cfg` is.
    let config = settings.config.file.as_deref().filter(|file| file.ends_with("ansible.cfg"));
    command.current_dir(in_source(config.and_then(Path::parent).unwrap_or(Path::new(""))));
    let mut child =
        command.stdin(Stdio::null()).stdout(printed.try_clone()?).stderr(complaints.try_clone()?).spawn()?;
    let deadline = Instant::now() + Duration::from_secs(limits::PLUGIN_SECONDS);
    let status = loop {
        match child.try_wait()? {
            Some(status) => break status,
            None if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(5)),
            None => {
                child.kill().and_then(|()| child.wait())?;
                return Err(io::Error::other(format!("it takes more than {} s", limits::PLUGIN_SECONDS)));
            }
        }
    };
    let text = |file: &mut std::fs::File| {
        file.rewind()?;
        io::read_to_string(file.take(limits::TEXT_BYTES as u64))
    };
    if status.success() {
        return text(&mut printed);
    }
    let complaints = text(&mut complaints)?;
    Err(io::Error::other(format!(
        "{status}: {}",
        complaints.trim().lines().last().unwrap_or("it says nothing")
    )))
}

/// A script reads its own data, so at a revision it must run in that revision's copy.
fn in_source(path: &Path) -> PathBuf {
    let (path, source) = (files::absolute(path), files::Source::current());
    let in_copy = source.revision().and_then(|it| Some(it.copy.join(path.strip_prefix(&it.work_tree).ok()?)));
    in_copy.unwrap_or(path)
}
