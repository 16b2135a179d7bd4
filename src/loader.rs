//! Reads, decrypts and parses input files, each of them once.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::config::Config;
use crate::diagnostic::Diagnostic;
use crate::node::{Node, Vars};
use crate::secrets::Secrets;
use crate::source::SourceFile;
use crate::value::Result;

#[derive(Default)]
pub struct Loader {
    secrets: Secrets,
}

#[allow(unused_variables)]
impl Loader {
    pub fn new(vault_passwords: Vec<Vec<u8>>) -> Self {
        Self::default()
    }
    /// With the passwords in `password_files` and in the files that `config` names, and its YAML settings.
    pub fn configured(password_files: &[PathBuf], config: &Config) -> Result<Self> {
        todo!()
    }
    pub fn secrets(&self) -> &Secrets {
        &self.secrets
    }
    /// A file's contents, decrypted if it is a vault.
    pub fn bytes(&self, path: &Path) -> Result<Arc<[u8]>> {
        todo!()
    }
    /// A file's exact UTF-8 text, for templates.
    pub fn source(&self, path: &Path) -> Result<Arc<SourceFile>> {
        todo!()
    }
    /// A JSON or YAML file. An empty one is null.
    pub fn data(&self, path: &Path) -> Result<Arc<Node>> {
        todo!()
    }
    /// A file of variables.
    pub fn vars(&self, path: &Path) -> Result<Vars> {
        todo!()
    }
    /// The text of a `!vault` value.
    pub fn decrypt(&self, ciphertext: &str) -> Result<Arc<str>> {
        todo!()
    }
    /// The files that `dir/name` stands for: `name`, `name.yml` and so on, or all in a directory `name/`.
    pub fn vars_files(&self, dir: &Path, name: &str) -> Result<Vec<PathBuf>> {
        todo!()
    }
    pub fn warn(&self, warning: Diagnostic) {
        todo!()
    }
    pub fn take_warnings(&self) -> Vec<Diagnostic> {
        todo!()
    }
}
