//! Vaults and sops files that are not opened. What they hold is unknown, and a digest tells whether they changed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use crate::data::node::{Entry, Kind, Node, Vars};
use crate::diagnostic::source::SourceFile;
use crate::input::files;
use crate::input::loader::check_directory_depth;
use crate::value::{Cause, Error, Input};

/// The one variable of a sealed file. Where it is defined, so may any name be that nothing else defines.
pub const ANY_NAME: &str = "any name in a sealed vault";

/// What the sops vars plugin reads beside `group_vars/NAME.yml`.
pub const SOPS_EXTENSIONS: [&str; 3] = [".sops.yaml", ".sops.yml", ".sops.json"];

#[derive(Default)]
pub struct Sealed {
    pub is_on: bool,
    met: Mutex<Met>,
}

#[derive(Clone, Default)]
pub struct Met {
    /// The digest of all that is encrypted in each file, by absolute path.
    pub files: BTreeMap<PathBuf, String>,
    /// The names that were taken to be in a vault.
    pub names: BTreeSet<Arc<str>>,
}

impl Sealed {
    pub fn new(is_on: bool) -> Self {
        Self { is_on, ..Self::default() }
    }

    /// For a render that takes over an inventory which `other` has met.
    pub fn inherit(&self, other: &Self) {
        *self.met.lock() = other.met();
    }

    pub fn met(&self) -> Met {
        self.met.lock().clone()
    }

    pub fn note_file(&self, path: &Path, ciphertext: &[u8]) {
        self.met.lock().files.insert(files::absolute(path), digest(ciphertext));
    }

    /// For when sops itself opens them, since no digest of what it gives can be kept.
    pub fn note_sops_files(&self, dir: &Path, depth: usize) -> Result<(), Error> {
        check_directory_depth(dir, depth)?;
        for path in if files::is_dir(dir) { files::list(dir)? } else { Vec::new() } {
            match SOPS_EXTENSIONS.iter().any(|it| path.to_string_lossy().ends_with(it)) {
                true => self.note_file(&path, &files::read(&path)?),
                false => self.note_sops_files(&path, depth + 1)?,
            }
        }
        Ok(())
    }

    /// For a variable that was read and has no known value.
    pub fn note_if_assumed(&self, name: &Arc<str>, error: &Error) {
        if self.is_on
            && matches!(error.cause(), Cause::Unknown(inputs) if inputs.only() == Some(&input(name)))
        {
            self.met.lock().names.insert(name.clone());
        }
    }

    /// What stands for the contents of an encrypted file.
    pub fn file(&self, path: &Path, ciphertext: &[u8]) -> Error {
        self.note_file(path, ciphertext);
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        hole(&format!("{name} {}", digest(ciphertext)))
            .at(&SourceFile::new(files::relative(path), "").whole())
    }

    /// The variables of a file that could not be read for `error`, if that is because it is sealed.
    pub fn variables(&self, path: &Path, error: Error) -> Result<Vars, Error> {
        if !error.is_unknown() || !self.met.lock().files.contains_key(&files::absolute(path)) {
            return Err(error);
        }
        let file = SourceFile::new(files::relative(path), "").whole();
        Ok(Vars::from_iter([(ANY_NAME.into(), Node::computed(error, &file))]))
    }

    /// Notes the encrypted values in `root`. Those of sops, whose keys are in clear, become holes.
    pub fn values(&self, root: &Arc<Node>) -> Arc<Node> {
        let mut ciphertext = String::new();
        let is_sops = root.get("sops").is_some_and(|it| it.get("mac").or(it.get("version")).is_some());
        let data = match root.as_map().filter(|_| is_sops) {
            Some(entries) => {
                let data = entries.iter().filter(|entry| entry.key.as_str() != Some("sops"));
                with_holes(
                    &Node::new(Kind::Map(data.cloned().collect()), root.span.clone()),
                    "",
                    &mut ciphertext,
                )
            }
            None => root.clone(),
        };
        add_vault_values(&data, &mut ciphertext);
        if !ciphertext.is_empty() {
            self.note_file(root.span.file().path(), ciphertext.as_bytes());
        }
        data
    }
}

/// What stands for a `!vault` value.
pub fn value(ciphertext: &str) -> Error {
    hole(&format!("vault value {}", digest(ciphertext.as_bytes())))
}

pub fn hole(what: &str) -> Error {
    Error::unknown(vec![input(what)])
}

fn input(what: &str) -> Input {
    Input::Volatile { what: format!("{what} (sealed)").into() }
}

/// Indentation and line endings do not count.
fn digest(ciphertext: &[u8]) -> String {
    let mut hash = Sha256::new();
    ciphertext.split(u8::is_ascii_whitespace).for_each(|word| hash.update(word));
    hex::encode(&hash.finalize()[..4])
}

fn add_vault_values(node: &Node, ciphertext: &mut String) {
    match &node.kind {
        _ if node.constant().is_some() => {}
        Kind::Vault(text) => ciphertext.push_str(text),
        Kind::List(items) => items.iter().for_each(|item| add_vault_values(item, ciphertext)),
        Kind::Map(entries) => entries.iter().for_each(|entry| add_vault_values(&entry.value, ciphertext)),
        Kind::Final(_) | Kind::Template(_) => {}
    }
}

/// `keys` lead to `node`.
fn with_holes(node: &Arc<Node>, keys: &str, ciphertext: &mut String) -> Arc<Node> {
    let kind = match &node.kind {
        Kind::List(items) => {
            let item = |(at, item)| with_holes(item, &format!("{keys}[{at}]"), ciphertext);
            Kind::List(items.iter().enumerate().map(item).collect())
        }
        Kind::Map(entries) => {
            let entry = |entry: &Entry| {
                let keys = format!("{keys}.{}", entry.key.expose_text().unwrap_or_default());
                Entry { value: with_holes(&entry.value, &keys, ciphertext), ..entry.clone() }
            };
            Kind::Map(entries.iter().map(entry).collect())
        }
        _ if let Some(text) = node.as_str().filter(|text| text.starts_with("ENC[")) => {
            ciphertext.push_str(text);
            Kind::Final(hole(&format!("{} of sops", keys.trim_start_matches('.'))).into())
        }
        _ => return node.clone(),
    };
    Node::new(kind, node.span.clone())
}
