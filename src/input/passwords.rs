//! The vault passwords. One that cannot be had is no error until a vault needs it.

use std::path::{Path, PathBuf};

use crate::diagnostic::source::SourceFile;
use crate::diagnostic::{Code, Diagnostic};
use crate::input::files;
use crate::secrets::vault::{self, Password};
use crate::value::secret::Secrecy;
use crate::value::{Cause, Error, Result};

/// An empty file is a mistake, not a key that is out of reach, so it does not wait for a vault.
pub fn refuse_empty<'a>(mut paths: impl Iterator<Item = &'a PathBuf>) -> Result<()> {
    let is_empty = |path: &&PathBuf| {
        files::is_file(path) && files::read(path).is_ok_and(|it| it.trim_ascii().is_empty())
    };
    paths.find(is_empty).map_or(Ok(()), |path| Err(empty(path)))
}

fn empty(path: &Path) -> Error {
    Diagnostic::error(Code::Vault, format!("the password file {} is empty", path.display())).into()
}

#[derive(Default)]
pub struct Passwords {
    known: Vec<Password>,
    /// Why each of the others is not.
    missing: Vec<Diagnostic>,
}

impl Passwords {
    pub fn read<'a>(typed: &[Vec<u8>], files: impl Iterator<Item = &'a PathBuf>) -> Self {
        let mut all = Self { known: typed.iter().cloned().map(Password::new).collect(), missing: Vec::new() };
        for path in files {
            match all.read_file(path) {
                Ok(password) => all.known.push(Password::new(password)),
                Err(error) => all.missing.push(error.into_diagnostic()),
            }
        }
        all
    }

    pub fn decrypt(&self, vault: &[u8]) -> Result<(Vec<u8>, Secrecy)> {
        vault::decrypt(vault, &self.known).map_err(|error| {
            // Ansible would not have started, so no `rescue` may take this for the task's failure.
            let missing = |why: &Diagnostic| {
                Error::with_cause(Cause::Refused, Diagnostic { code: Code::Vault, ..why.clone() })
            };
            let error = self.missing.first().map_or(error, missing);
            if self.known.is_empty() { error.help("or do without it: --sealed-vaults") } else { error }
        })
    }

    pub fn decrypt_file(&self, path: &Path, vault: &[u8]) -> Result<(Vec<u8>, Secrecy)> {
        self.decrypt(vault).map_err(|error| {
            let header = vault.split(u8::is_ascii_whitespace).next().unwrap_or_default();
            error.at(&SourceFile::new(path, String::from_utf8_lossy(header)).whole())
        })
    }

    /// A password file may itself be a vault, which an earlier password opens.
    fn read_file(&self, path: &Path) -> Result<Vec<u8>> {
        if files::is_file(path) && files::mode(path)? & 0o111 != 0 {
            let what = format!("running the executable password file {}", path.display());
            return Err(Error::unsupported(what).help(
                "save the password in a file that is not executable; if it is one already, run `chmod -x` on it",
            ));
        }
        let mut bytes = files::read(path)?.into_owned();
        if vault::is_encrypted(&bytes) {
            bytes = self.decrypt_file(path, &bytes)?.0;
        }
        match bytes.trim_ascii() {
            [] => Err(empty(path)),
            password => Ok(password.into()),
        }
    }
}
