//! Reads, decrypts and parses input files, each of them once.

use std::borrow::{Borrow, Cow};
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};

use crate::data::node::{Node, Vars};
use crate::diagnostic::source::SourceFile;
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Severity};
use crate::input::ansible_cfg::{Config, Reaction};
use crate::input::ansible_version::{Behaviour, Behaviours};
use crate::input::decode;
use crate::input::documents::Documents;
use crate::input::files;
use crate::input::localhost_changes::ChangedFiles;
use crate::input::passwords::Passwords;
use crate::input::sealed::{self, SOPS_EXTENSIONS, Sealed};
use crate::input::untracked::{Standing, Untracked};
use crate::limits;
use crate::secrets::{Declared, Secrets, vault};
use crate::value::secret::{self, Mark, Secrecy};
use crate::value::{Error, Result, Text, Value};

pub struct Loader {
    passwords: Passwords,
    pub sealed: Sealed,
    pub declared: Declared,
    pub untracked: Untracked,
    pub documents: Arc<Documents>,
    behaviours: Behaviours,
    duplicate_keys: Reaction,
    /// Of variables files, each with its dot.
    extensions: Vec<String>,
    secrets: Secrets,
    pub changed: ChangedFiles,
    bytes: Cache<PathBuf, (Arc<[u8]>, Option<Secrecy>)>,
    sources: Cache<PathBuf, Arc<SourceFile>>,
    data: Cache<PathBuf, Arc<Node>>,
    decrypted: Cache<String, Text>,
    warnings: Mutex<Diagnostics>,
}

impl Default for Loader {
    fn default() -> Self {
        Self::configured(&Config::default())
    }
}

impl Loader {
    pub fn configured(config: &Config) -> Self {
        Self {
            passwords: Passwords::default(),
            sealed: Sealed::default(),
            declared: Declared::default(),
            untracked: Untracked::default(),
            documents: Arc::default(),
            behaviours: config.behaviours,
            duplicate_keys: config.duplicate_keys,
            extensions: config.yaml_extensions.clone(),
            secrets: Secrets::default(),
            changed: ChangedFiles::default(),
            bytes: Cache::default(),
            sources: Cache::default(),
            data: Cache::default(),
            decrypted: Cache::default(),
            warnings: Mutex::default(),
        }
    }

    /// With the `typed` passwords and those in `files`.
    pub fn with_passwords<'a>(self, typed: &[Vec<u8>], files: impl Iterator<Item = &'a PathBuf>) -> Self {
        Self { passwords: Passwords::read(typed, files), ..self }
    }

    /// Goes on from where `other` is, as if it had itself read the same files.
    pub fn inherit(&mut self, other: &Self) {
        self.sealed.inherit(&other.sealed);
        self.secrets.add_all(&other.secrets);
        self.data = Cache(other.data.0.read().clone().into());
    }

    pub fn secrets(&self) -> &Secrets {
        &self.secrets
    }

    /// A file's contents, decrypted if it is a vault.
    pub fn bytes(&self, path: &Path) -> Result<Arc<[u8]>> {
        let (bytes, secrecy) = self.contents(path)?;
        secrecy.into_iter().for_each(secret::note_secret);
        Ok(bytes)
    }

    /// The same, and its secrecy.
    pub fn contents(&self, path: &Path) -> Result<(Arc<[u8]>, Option<Secrecy>)> {
        self.changed.check(path)?;
        self.bytes.get(path, || self.whole(path).map(|(bytes, secrecy)| (bytes.into(), secrecy)))
    }

    /// A file's exact UTF-8 text, for templates.
    pub fn source(&self, path: &Path) -> Result<Arc<SourceFile>> {
        self.changed.check(path)?;
        self.sources.get(path, || {
            let (bytes, secrecy) = self.whole(path)?;
            Ok(source_file(path, decode::exact_utf8(path, &bytes)?.into(), secrecy))
        })
    }

    /// The files that were read as templates or as data, or sent as they are.
    pub fn sources_read(&self) -> Vec<PathBuf> {
        let (sources, bytes, data) = (self.sources.0.read(), self.bytes.0.read(), self.data.0.read());
        sources.keys().chain(bytes.keys()).chain(data.keys()).cloned().collect()
    }

    /// The text of a data file. Give what is read from it to [`Self::conceal`].
    pub fn text(&self, path: &Path) -> Result<Arc<SourceFile>> {
        let text = decode::text(path, &files::read(path)?)?;
        match self.open_vault(path, text.as_bytes())? {
            Some((plain, secrecy)) => Ok(source_file(path, decode::text(path, &plain)?, Some(secrecy))),
            None => Ok(source_file(path, text, self.secrecy_of(path))),
        }
    }

    /// A JSON or YAML file. An empty one is null.
    pub fn data(&self, path: &Path) -> Result<Arc<Node>> {
        self.changed.check(path)?;
        self.data.get(path, || self.parse(&self.text(path)?))
    }

    pub fn parse(&self, file: &Arc<SourceFile>) -> Result<Arc<Node>> {
        let document = self.documents.parse(file, self.behaviours.has(Behaviour::ShallowUnsafeTag))?;
        document.duplicate_keys.iter().try_for_each(|it| self.react(self.duplicate_keys, it.clone()))?;
        let root = document.root.clone();
        self.conceal(&root);
        Ok(if self.sealed.is_on { self.sealed.values(&root) } else { root })
    }

    /// A file of variables.
    pub fn vars(&self, path: &Path) -> Result<Vars> {
        self.data(path).map_or_else(|error| self.sealed.variables(path, error), |data| variables(&data))
    }

    /// The text of a `!vault` value.
    pub fn decrypt(&self, ciphertext: &str) -> Result<Text> {
        self.decrypted.get(ciphertext, || {
            if self.sealed.is_on {
                return Err(sealed::value(ciphertext));
            }
            let (plain, secrecy) = self.passwords.decrypt(ciphertext.as_bytes())?;
            let text = String::from_utf8(plain)
                .map_err(|_| Error::unsupported("a vault value that is not UTF-8"))?;
            self.secrets.add(&text);
            Ok(Text::new(&text, Mark::whole(text.as_bytes(), secrecy)))
        })
    }

    /// The `!vault` value that [`Self::decrypt`] turned into this very string, not merely an equal one.
    pub fn ciphertext_of(&self, text: &Text) -> Option<String> {
        let decrypted = self.decrypted.0.read();
        let found = decrypted
            .iter()
            .find(|(_, plain)| plain.as_ref().is_ok_and(|plain| plain.identity() == text.identity()));
        found.map(|(ciphertext, _)| ciphertext.clone())
    }

    /// Has messages searched for the text and numbers in `node` if its file is secret, and notes any from outside.
    pub fn conceal(&self, node: &Node) {
        let file = node.span.file();
        match file.secrecy() {
            Some(secrecy) if secrecy.is_certain => node.each_text(&mut |text| self.secrets.add(text)),
            Some(_) => node.each_text(&mut |text| self.secrets.add_distinctive(text)),
            None if self.untracked.standing(file.path()) == Standing::Elsewhere => {
                node.each_text(&mut |text| self.secrets.note_outside(text));
            }
            None => {}
        }
    }

    /// That of a file which is no vault.
    pub fn secrecy_of(&self, path: &Path) -> Option<Secrecy> {
        (self.untracked.standing(path) == Standing::KeptOut).then_some(Secrecy::SUSPECTED.outside())
    }

    /// The files that `dir/name` stands for: `name`, `name.yml` and so on, or all in a directory `name/`.
    pub fn vars_files(&self, dir: &Path, name: &str) -> Result<Vec<PathBuf>> {
        let mut found = Vec::new();
        let present =
            self.vars_file_names(name).map(|name| dir.join(name)).filter(|path| files::exists(path));
        let is_sops = |path: &PathBuf| SOPS_EXTENSIONS.iter().any(|it| path.ends_with(format!("{name}{it}")));
        let (of_sops, others): (Vec<_>, Vec<_>) = present.partition(is_sops);
        match others.into_iter().next() {
            Some(path) if files::is_dir(&path) => self.collect_vars_files(&path, &mut found, 0)?,
            path => found.extend(path),
        }
        found.extend(of_sops);
        Ok(found)
    }

    /// What the variables file for `name` may be called. The first that exists is the only one read.
    pub fn vars_file_names(&self, name: &str) -> impl Iterator<Item = String> {
        // With sealed vaults, the sops vars plugin is not run.
        let of_sops = SOPS_EXTENSIONS.into_iter().filter(|_| self.sealed.is_on);
        let extensions = [""].into_iter().chain(self.extensions.iter().map(String::as_str)).chain(of_sops);
        extensions.map(move |it| format!("{name}{it}"))
    }

    fn collect_vars_files(&self, dir: &Path, found: &mut Vec<PathBuf>, depth: usize) -> Result<()> {
        check_directory_depth(dir, depth)?;
        for path in files::list(dir)? {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if name.starts_with('.') || name.ends_with('~') {
                continue;
            }
            match name.rfind('.').map(|dot| &name[dot..]) {
                None if files::is_dir(&path) => self.collect_vars_files(&path, found, depth + 1)?,
                Some(extension) if !self.extensions.iter().any(|it| it == extension) => {}
                _ if files::is_file(&path) => found.push(path),
                _ => {}
            }
        }
        Ok(())
    }

    pub fn warn(&self, warning: Diagnostic) {
        self.warnings.lock().push(warning);
    }

    /// Treats `warning` as a setting of `ansible.cfg` says.
    pub fn react(&self, reaction: Reaction, warning: Diagnostic) -> Result<()> {
        match reaction {
            Reaction::Error => return Err(Diagnostic { severity: Severity::Error, ..warning }.into()),
            Reaction::Warn => self.warn(warning),
            Reaction::Ignore => {}
        }
        Ok(())
    }

    pub fn take_warnings(&self) -> Vec<Diagnostic> {
        std::mem::take(&mut *self.warnings.lock()).into_vec()
    }

    /// The contents and their secrecy. Each line of a vault is a secret.
    fn whole(&self, path: &Path) -> Result<(Cow<'static, [u8]>, Option<Secrecy>)> {
        let bytes = files::read(path)?;
        let Some((plain, secrecy)) = self.open_vault(path, &bytes)? else {
            if let (Standing::Elsewhere, Ok(text)) = (self.untracked.standing(path), str::from_utf8(&bytes)) {
                self.secrets.note_outside(text);
            }
            return Ok((bytes, self.secrecy_of(path)));
        };
        let text = String::from_utf8_lossy(&plain);
        text.lines()
            .filter(|line| line.contains(char::is_alphanumeric))
            .for_each(|line| self.secrets.add(line));
        Ok((plain.into(), Some(secrecy)))
    }

    fn open_vault(&self, path: &Path, bytes: &[u8]) -> Result<Option<(Vec<u8>, Secrecy)>> {
        match vault::is_encrypted(bytes) {
            true if self.sealed.is_on => Err(self.sealed.file(path, bytes)),
            true => self.passwords.decrypt_file(path, bytes).map(Some),
            false => Ok(None),
        }
    }
}

/// The variables of a mapping. Like Ansible, it takes anything empty or false for none.
pub fn variables(node: &Node) -> Result<Vars> {
    // No template can name a variable such as `80` or `yes`, but a listing shows it.
    let name = |key: &Value| match key {
        // A variable's name is no secret, even in a vault.
        Value::Str(name) => name.clone().expose_shared(),
        _ => format!("{key:?}").to_lowercase().replace("none", "null").into(),
    };
    match node.as_map() {
        Some(entries) => Ok(entries.iter().map(|it| (name(&it.key), it.value.clone())).collect()),
        None if node.constant().is_some_and(|value| matches!(value.truthy(), Ok(false))) => {
            Ok(Vars::default())
        }
        None => {
            let message = format!("expected a mapping of variables, not a {}", node.unexpanded().type_name());
            Err(Diagnostic::error(Code::NotVariables, message).at(&node.span).into())
        }
    }
}

pub fn check_directory_depth(dir: &Path, depth: usize) -> Result<()> {
    if depth > limits::DIRECTORY_DEPTH {
        let what = format!("the nesting of directories at {}", dir.display());
        return Err(Error::limit(&what, format_args!("{} levels", limits::DIRECTORY_DEPTH)));
    }
    Ok(())
}

fn source_file(path: &Path, text: String, secrecy: Option<Secrecy>) -> Arc<SourceFile> {
    SourceFile::with_secrecy(files::relative(path), text, secrecy)
}

/// Failures are kept too, or a wrong password would be tried again for every host.
struct Cache<K, V>(RwLock<foldhash::HashMap<K, Result<V>>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<K: Hash + Eq, V: Clone> Cache<K, V> {
    /// Threads may race to `make` a value, but all get the first one stored.
    fn get<Q>(&self, key: &Q, make: impl FnOnce() -> Result<V>) -> Result<V>
    where
        K: Borrow<Q>,
        Q: Hash + Eq + ToOwned<Owned = K> + ?Sized,
    {
        if let Some(known) = self.0.read().get(key) {
            return known.clone();
        }
        let made = make();
        self.0.write().entry(key.to_owned()).or_insert(made).clone()
    }
}
