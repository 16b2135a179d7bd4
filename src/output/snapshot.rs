//! From a run's trees to what is written: private modes, redaction, and names free of machine paths.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;
use rayon::prelude::*;

use super::item::{Digest, HostFiles, Item, KeptEdit, Mode};
use super::names;
use super::review::Review;
use crate::hostfs::store::Content;
use crate::hostfs::tree::{Entry, Kind, Rendered, TaskOrigin, Tree};
use crate::input::files;
use crate::secrets::{REDACTED, Secrets};
use crate::value::{Error, Result};

/// An output in memory: a fresh render, or a directory that was read.
#[derive(Debug, Default)]
pub struct Snapshot {
    pub hosts: BTreeMap<Arc<str>, HostFiles>,
    pub has_manifest: bool,
    /// Secrets were replaced, so it can be compared but not deployed.
    pub redacted: bool,
    /// `None` in a directory that has no `.review/`.
    pub review: Option<Review>,
}

impl Snapshot {
    /// What `write` puts on disk. Fails on a host name that cannot be a directory.
    pub fn of(rendered: &Rendered, secrets: &Secrets, redact: bool) -> Result<Self> {
        let is_covered = |tree: &&Tree| &**tree.host() != "localhost" || !tree.entries().is_empty();
        let trees: Vec<_> = rendered.hosts.iter().filter(is_covered).collect();
        names::check(trees.iter().map(|tree| &**tree.host()))?;
        let is_builtin = rendered.playbook.starts_with(files::BUILTIN);
        let playbook = rendered.playbook.file_name().filter(|_| !is_builtin);
        let converter = Converter {
            root: files::absolute(rendered.playbook.parent().unwrap_or(&rendered.playbook)),
            playbook: playbook.map_or("builtin".into(), |name| name.to_string_lossy().into()),
            partial: rendered.partial,
            secrets,
            redacted: redact.then(Mutex::default),
        };
        let convert = |labels: &mut _, tree: &Tree| Ok((tree.host().clone(), converter.host(tree, labels)?));
        let hosts: Vec<_> =
            trees.into_par_iter().map_init(Labels::default, convert).collect::<Result<_>>()?;
        Ok(Self { hosts: hosts.into_iter().collect(), has_manifest: true, redacted: redact, review: None })
    }
}

struct Converter<'a> {
    /// The playbook's directory.
    root: PathBuf,
    playbook: Arc<str>,
    partial: bool,
    secrets: &'a Secrets,
    /// When redacting, what each content became, by its identity.
    redacted: Option<Mutex<HashMap<usize, Content>>>,
}

/// What one thread has already worked out.
#[derive(Default)]
struct Labels {
    /// The name and place of a task, by its address.
    tasks: HashMap<usize, (Arc<str>, Arc<str>)>,
    files: HashMap<PathBuf, Arc<str>>,
}

impl Converter<'_> {
    fn host(&self, tree: &Tree, labels: &mut Labels) -> Result<HostFiles> {
        let items = tree.entries().iter().map(|(path, entry)| Ok((path.clone(), self.item(entry, labels)?)));
        Ok(HostFiles {
            playbook: self.playbook.clone(),
            partial: self.partial || tree.undecided().next().is_some(),
            assumed: tree.assumption().cloned(),
            paths: items.collect::<Result<_>>()?,
        })
    }

    fn item(&self, entry: &Entry, labels: &mut Labels) -> Result<Item> {
        let secret_lines = entry.content.as_ref().map_or(Ok(&[][..]), |it| it.secret_lines(self.secrets))?;
        let content = match &entry.content {
            Some(content) if !secret_lines.is_empty() => Some(self.redact(content, hide_in_file)?),
            other => other.clone(),
        };
        let mut options = entry.attributes.clone();
        options.retain(|name, value| name != "validate" || !self.secrets.found_in(value.as_bytes()));
        let chmod = options.remove("mode");
        let mode = match entry.kind {
            Kind::File | Kind::Edit if chmod.is_none() && !secret_lines.is_empty() => {
                Some(entry.mode & 0o700)
            }
            Kind::File | Kind::Edit | Kind::Directory => Some(entry.mode),
            Kind::Attributes => entry.mode_known.then_some(entry.mode),
            Kind::Link | Kind::Removal | Kind::Undecided => None,
        };
        let (task, at) = self.task_label(&entry.task, labels);
        Ok(Item {
            kind: entry.kind,
            when: entry.when,
            digest: content.as_ref().map(Content::sha256).transpose()?.map(Digest),
            mode: mode.map(Mode),
            chmod,
            owner: options.remove("owner"),
            group: options.remove("group"),
            options,
            recursive: entry.recursive.clone(),
            target: entry.target.clone(),
            edits: entry
                .edits
                .iter()
                .map(|json| KeptEdit::new(self.redact(json, hide_in_edit)?))
                .collect::<Result<_>>()?,
            secret_lines: secret_lines.into(),
            restart: entry.restarts.clone(),
            task: Some(task),
            at: Some(at),
            template: entry.template.as_deref().map(|path| self.file_label(path, labels)),
            content,
            origin: Some(entry.task.clone()),
            template_file: entry.template.clone(),
            ..Item::default()
        })
    }

    fn redact(&self, content: &Content, hide: fn(&[u8], &Secrets) -> Result<Vec<u8>>) -> Result<Content> {
        let Some(redacted) = &self.redacted else { return Ok(content.clone()) };
        if let Some(known) = redacted.lock().get(&content.identity()) {
            return Ok(known.clone());
        }
        let hidden = Content::new(hide(&content.bytes()?, self.secrets)?);
        Ok(redacted.lock().entry(content.identity()).or_insert(hidden).clone())
    }

    fn task_label(&self, task: &Arc<TaskOrigin>, labels: &mut Labels) -> (Arc<str>, Arc<str>) {
        let address = Arc::as_ptr(task).addr();
        if let Some(known) = labels.tasks.get(&address) {
            return known.clone();
        }
        let place = format!("{}:{}", self.file_label(task.span.file().path(), labels), task.span.line());
        labels.tasks.entry(address).or_insert((self.secrets.hide(&task.name).into(), place.into())).clone()
    }

    /// From the playbook's directory. Of a path outside it, only what no machine changes.
    fn file_label(&self, path: &Path, labels: &mut Labels) -> Arc<str> {
        if let Some(known) = labels.files.get(path) {
            return known.clone();
        }
        let full = files::absolute(path);
        let roles = full.ancestors().find(|dir| dir.ends_with("roles")).and_then(Path::parent);
        let from = [Some(&*self.root), roles, full.parent()].into_iter().flatten();
        let label = from.filter_map(|dir| full.strip_prefix(dir).ok()).next().unwrap_or(&full);
        labels.files.entry(path.into()).or_insert(label.to_string_lossy().into()).clone()
    }
}

/// A file that is not text is hidden whole.
fn hide_in_file(bytes: &[u8], secrets: &Secrets) -> Result<Vec<u8>> {
    let text = str::from_utf8(bytes).ok().filter(|_| secrets.found_in(bytes));
    Ok(text.map_or(REDACTED.into(), |text| secrets.hide(text)).as_bytes().into())
}

/// JSON's escapes could hide a secret from the search, so each string is searched as it is meant.
fn hide_in_edit(json: &[u8], secrets: &Secrets) -> Result<Vec<u8>> {
    fn hide(value: &mut serde_json::Value, secrets: &Secrets) {
        match value {
            serde_json::Value::String(text) => *text = secrets.hide(text).into(),
            serde_json::Value::Array(items) => items.iter_mut().for_each(|item| hide(item, secrets)),
            serde_json::Value::Object(members) => {
                let texts =
                    members.iter_mut().filter(|(name, _)| !matches!(name.as_str(), "module" | "state"));
                texts.for_each(|(_, member)| hide(member, secrets));
            }
            _ => {}
        }
    }
    let mut edit = serde_json::from_slice(json)
        .map_err(|error| Error::new(format!("cannot redact an edit: {error}")))?;
    hide(&mut edit, secrets);
    Ok(edit.to_string().into())
}
