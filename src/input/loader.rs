//! Reads, decrypts and parses input files, each of them once.

use std::borrow::{Borrow, Cow};
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};

use crate::data::json;
use crate::data::node::{Kind, Node, Vars};
use crate::data::yaml;
use crate::diagnostic::source::SourceFile;
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Severity};
use crate::input::ansible_cfg::{Config, Reaction};
use crate::input::ansible_version::{Behaviour, Behaviours};
use crate::input::decode;
use crate::input::files;
use crate::input::localhost_changes::ChangedFiles;
use crate::limits;
use crate::secrets::Secrets;
use crate::secrets::vault::{self, Password};
use crate::value::secret::{self, Mark, Secrecy};
use crate::value::{Error, Result, Text, Value};

pub struct Loader {
    vault_passwords: Vec<Password>,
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
        Self::new(Vec::new())
    }
}

impl Loader {
    pub fn new(vault_passwords: Vec<Password>) -> Self {
        let config = Config::default();
        Self {
            vault_passwords,
            behaviours: config.behaviours,
            duplicate_keys: config.duplicate_keys,
            extensions: config.yaml_extensions,
            secrets: Secrets::default(),
            changed: ChangedFiles::default(),
            bytes: Cache::default(),
            sources: Cache::default(),
            data: Cache::default(),
            decrypted: Cache::default(),
            warnings: Mutex::default(),
        }
    }

    /// With the `typed` passwords, those in `password_files` and in the files that `config` names, and its YAML settings.
    pub fn configured(typed: &[Vec<u8>], password_files: &[PathBuf], config: &Config) -> Result<Self> {
        let mut passwords = typed.iter().cloned().map(Password::new).collect::<Vec<_>>();
        for path in config.vault_password_files.iter().chain(password_files) {
            passwords.push(Password::new(read_password(path, &passwords)?));
        }
        let (duplicate_keys, extensions) = (config.duplicate_keys, config.yaml_extensions.clone());
        Ok(Self { behaviours: config.behaviours, duplicate_keys, extensions, ..Self::new(passwords) })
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

    /// The text of a data file. Give what is read from it to [`Self::conceal`].
    pub fn text(&self, path: &Path) -> Result<Arc<SourceFile>> {
        let text = decode::text(path, &files::read(path)?)?;
        match self.open_vault(path, text.as_bytes())? {
            Some((plain, secrecy)) => Ok(source_file(path, decode::text(path, &plain)?, Some(secrecy))),
            None => Ok(source_file(path, text, None)),
        }
    }

    /// A JSON or YAML file. An empty one is null.
    pub fn data(&self, path: &Path) -> Result<Arc<Node>> {
        self.changed.check(path)?;
        self.data.get(path, || self.parse(&self.text(path)?))
    }

    /// JSON comes first, because YAML 1.1 reads some of it differently.
    pub fn parse(&self, file: &Arc<SourceFile>) -> Result<Arc<Node>> {
        let root = json::parse(file).or_else(|_| {
            let document = yaml::parse_document(file, self.behaviours.has(Behaviour::ShallowUnsafeTag))?;
            document.duplicate_keys.into_iter().try_for_each(|it| self.react(self.duplicate_keys, it))?;
            Ok::<_, Error>(document.root)
        })?;
        self.conceal(&root);
        Ok(root)
    }

    /// A file of variables.
    pub fn vars(&self, path: &Path) -> Result<Vars> {
        variables(&*self.data(path)?)
    }

    /// The text of a `!vault` value.
    pub fn decrypt(&self, ciphertext: &str) -> Result<Text> {
        self.decrypted.get(ciphertext, || {
            let (plain, secrecy) = vault::decrypt(ciphertext.as_bytes(), &self.vault_passwords)?;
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

    /// Has messages searched for the text and numbers in `node`, if it came out of a vault.
    pub fn conceal(&self, node: &Node) {
        match &node.kind {
            _ if !node.span.file().is_secret() => {}
            Kind::List(items) => items.iter().for_each(|item| self.conceal(item)),
            Kind::Map(entries) => entries.iter().for_each(|entry| self.conceal(&entry.value)),
            Kind::Final(Value::None | Value::Bool(_)) | Kind::Vault(_) => {}
            Kind::Final(value) => self.secrets.add(&value.expose_text().unwrap_or_default()),
            Kind::Template(text) => self.secrets.add(text.expose()),
        }
    }

    /// The files that `dir/name` stands for: `name`, `name.yml` and so on, or all in a directory `name/`.
    pub fn vars_files(&self, dir: &Path, name: &str) -> Result<Vec<PathBuf>> {
        let mut found = Vec::new();
        match self.vars_file_names(name).map(|name| dir.join(name)).find(|path| files::exists(path)) {
            Some(path) if files::is_dir(&path) => self.collect_vars_files(&path, &mut found, 0)?,
            path => found.extend(path),
        }
        Ok(found)
    }

    /// What the variables file for `name` may be called. The first that exists is the only one read.
    pub fn vars_file_names(&self, name: &str) -> impl Iterator<Item = String> {
        std::iter::once(name.to_owned()).chain(self.extensions.iter().map(move |it| format!("{name}{it}")))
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

    /// The contents, and whether they came out of a vault, which makes each line a secret.
    fn whole(&self, path: &Path) -> Result<(Cow<'static, [u8]>, Option<Secrecy>)> {
        let bytes = files::read(path)?;
        let Some((plain, secrecy)) = self.open_vault(path, &bytes)? else { return Ok((bytes, None)) };
        let text = String::from_utf8_lossy(&plain);
        text.lines()
            .filter(|line| line.contains(char::is_alphanumeric))
            .for_each(|line| self.secrets.add(line));
        Ok((plain.into(), Some(secrecy)))
    }

    fn open_vault(&self, path: &Path, bytes: &[u8]) -> Result<Option<(Vec<u8>, Secrecy)>> {
        vault::is_encrypted(bytes).then(|| decrypt_file(path, bytes, &self.vault_passwords)).transpose()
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

fn decrypt_file(path: &Path, bytes: &[u8], passwords: &[Password]) -> Result<(Vec<u8>, Secrecy)> {
    vault::decrypt(bytes, passwords).map_err(|error| {
        let header = bytes.split(u8::is_ascii_whitespace).next().unwrap_or_default();
        error.at(&SourceFile::new(path, String::from_utf8_lossy(header)).whole())
    })
}

/// A password file may itself be a vault, which an `earlier` password opens.
fn read_password(path: &Path, earlier: &[Password]) -> Result<Vec<u8>> {
    if files::is_file(path) && files::mode(path)? & 0o111 != 0 {
        return Err(Error::unsupported(format_args!(
            "running the executable password file {}",
            path.display()
        ))
        .help(
            "save the password in a file that is not executable; if it is one already, run `chmod -x` on it",
        ));
    }
    let mut bytes = files::read(path)?.into_owned();
    if vault::is_encrypted(&bytes) {
        bytes = decrypt_file(path, &bytes, earlier)?.0;
    }
    match bytes.trim_ascii() {
        [] => {
            Err(Diagnostic::error(Code::Vault, format!("the password file {} is empty", path.display()))
                .into())
        }
        password => Ok(password.into()),
    }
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
