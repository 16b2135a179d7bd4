//! Talks to the action plugin, which started us: one line of JSON each way, on standard output and input.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use crate::data::node::Node;
use crate::diagnostic::source::SourceFile;
use crate::input::files;
use crate::input::loader::Loader;
use crate::value::{Error, Result};
use crate::vars::{Level, Live};

pub struct Ansible {
    loader: Arc<Loader>,
    answers: Mutex<HashMap<String, Arc<str>>>,
    variables: Mutex<HashMap<HostAndName, Option<Arc<Node>>>>,
}

type HostAndName = (Option<String>, String);

/// A value with its templates unexpanded.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum Written {
    /// Its lines are those of `file`, where Ansible knows that.
    Yaml { yaml: String, file: Option<PathBuf> },
    /// It holds an object of this class of Python.
    Foreign { foreign: String },
}

impl Ansible {
    pub fn new(loader: Arc<Loader>) -> Self {
        Self { loader, answers: Mutex::default(), variables: Mutex::default() }
    }

    pub fn loader(&self) -> &Loader {
        &self.loader
    }

    pub fn receive<T: DeserializeOwned>() -> Result<T> {
        parsed(&read_line()?)
    }

    pub fn send(message: &Json) -> Result<()> {
        let mut stdout = io::stdout().lock();
        let sent = stdout.write_all(format!("{message}\n").as_bytes()).and_then(|()| stdout.flush());
        sent.map_err(|error| Error::io("write", Path::new("standard output"), &error))
    }

    /// Each question is put only once.
    fn ask<T: DeserializeOwned>(&self, question: &Json) -> Result<T> {
        let (mut answers, key) = (self.answers.lock(), question.to_string());
        if !answers.contains_key(&key) {
            Self::send(question)?;
            answers.insert(key.clone(), read_line()?.into());
        }
        parsed(&answers[&key])
    }

    pub fn node(&self, name: &str, written: Written) -> Result<Arc<Node>> {
        match written {
            Written::Yaml { yaml, file } => {
                // What came out of a vault stays secret.
                let secrecy = file.as_ref().and_then(|file| self.loader.source(file).ok()?.secrecy());
                let path =
                    file.map_or_else(|| format!("<the variable {name}>").into(), |it| files::relative(&it));
                self.loader.parse(&SourceFile::with_secrecy(path, yaml, secrecy))
            }
            Written::Foreign { foreign } => {
                Err(Error::unsupported(format_args!("`{name}`, which holds a Python {foreign},")))
            }
        }
    }
}

impl Live for Ansible {
    fn variable(&self, host: Option<&str>, name: &str) -> Result<Option<Arc<Node>>> {
        let key = (host.map(String::from), name.to_owned());
        if let Some(known) = self.variables.lock().get(&key) {
            return Ok(known.clone());
        }
        let written: Option<Written> = self.ask(&json!({"ask": "variable", "host": host, "name": name}))?;
        let node = written.map(|written| self.node(name, written)).transpose()?;
        self.variables.lock().insert(key, node.clone());
        Ok(node)
    }

    fn names(&self, host: Option<&str>) -> Result<Vec<Arc<str>>> {
        self.ask(&json!({"ask": "names", "host": host}))
    }

    fn level(&self, name: &str) -> Result<Level> {
        #[derive(Deserialize)]
        #[serde(rename_all = "snake_case")]
        enum Rank {
            BelowTasks,
            AboveTasks,
            AboveIncludes,
        }
        Ok(match self.ask(&json!({"ask": "rank", "name": name}))? {
            Rank::BelowTasks => Level::RoleVars,
            Rank::AboveTasks => Level::SetFact,
            Rank::AboveIncludes => Level::Extra,
        })
    }

    fn hosts(&self, pattern: Option<&str>) -> Result<Vec<Arc<str>>> {
        self.ask(&json!({"ask": "hosts", "name": pattern}))
    }

    fn has_host(&self, name: &str) -> Result<bool> {
        self.ask(&json!({"ask": "has_host", "name": name}))
    }
}

fn read_line() -> Result<String> {
    let mut line = String::new();
    io::stdin()
        .read_line(&mut line)
        .map_err(|error| Error::io("read", Path::new("standard input"), &error))?;
    Ok(line)
}

/// serde's message may quote a secret.
fn parsed<T: DeserializeOwned>(line: &str) -> Result<T> {
    serde_json::from_str(line)
        .map_err(|error| Error::new(format!("cannot read what Ansible said ({:?} error)", error.classify())))
}
