//! From a run's trees to what is written: private modes, redaction, and names free of machine paths.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

use super::deploy::plan::Planner;
use super::deploy::plays::Plays;
use super::hiding::Hiding;
use super::item::{Digest, HostFiles, Item, KeptEdit, Mode};
use super::names;
use super::review::Review;
use crate::hostfs::store::Content;
use crate::hostfs::tree::rollout::Obstacle;
use crate::hostfs::tree::{Attributes, Entry, Kind, Rendered, TaskOrigin, Tree};
use crate::input::files;
use crate::secrets::Secrets;
use crate::value::{Result, Text};

/// An output in memory: a fresh render, or a directory that was read.
#[derive(Debug, Default)]
pub struct Snapshot {
    pub hosts: BTreeMap<Arc<str>, HostFiles>,
    pub has_manifest: bool,
    /// Secrets were replaced, so it can be compared but not deployed.
    pub redacted: bool,
    /// `None` in a directory that has no `.review/`.
    pub review: Option<Review>,
    /// Those of `deploy.yml`, in a fresh render.
    pub plays: Plays,
    /// Why a fresh render cannot be deployed.
    pub refusal: Option<String>,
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
            redact,
            hiding: Hiding::new(redact, secrets),
        };
        let planner = Planner::new(rendered, &trees, &converter.playbook, redact);
        let convert = |labels: &mut _, tree: &Tree| {
            let mut host = converter.host(tree, labels)?;
            planner.plan(tree, &mut host, redact)?;
            if redact {
                let mut hide = tree.path_hider();
                host.paths = host.paths.into_iter().map(|(path, item)| (hide(&path), item)).collect();
            }
            Ok((tree.host().clone(), host))
        };
        let hosts: Vec<_> =
            trees.into_par_iter().map_init(Labels::default, convert).collect::<Result<_>>()?;
        let refusal = rendered.rollout.obstacle.as_ref().map(|obstacle| {
            let reason = secrets.hide(&obstacle.described(&rendered.playbook)).into_owned();
            format!("No host was touched. {reason} {}", Obstacle::WAYS_ON)
        });
        let (hosts, plays) = (hosts.into_iter().collect(), planner.into_plays());
        Ok(Self { hosts, has_manifest: true, redacted: redact, review: None, plays, refusal })
    }
}

struct Converter<'a> {
    /// The playbook's directory.
    root: PathBuf,
    playbook: Arc<str>,
    partial: bool,
    secrets: &'a Secrets,
    redact: bool,
    hiding: Hiding<'a>,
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
        let items = tree
            .entries()
            .iter()
            .map(|(path, entry)| Ok((path.clone(), self.item(tree, path, entry, labels)?)));
        Ok(HostFiles {
            playbook: self.playbook.clone(),
            partial: self.partial || tree.undecided().next().is_some(),
            assumed: tree.assumption().cloned(),
            portable: false,
            paths: items.collect::<Result<_>>()?,
            ..HostFiles::default()
        })
    }

    fn item(&self, tree: &Tree, path: &Arc<str>, entry: &Entry, labels: &mut Labels) -> Result<Item> {
        let hidden = entry.content.as_ref().map(|content| self.hiding.file(content)).transpose()?;
        let edits = entry.edits.iter().map(|json| KeptEdit::new(self.hiding.edit(json, hidden.as_ref())?));
        let edits = edits.collect::<Result<_>>()?;
        let digest = self.redact.then(|| self.hiding.digest(&tree.with_marks(path), entry, hidden.as_ref()));
        let digest = digest.transpose()?.unwrap_or_default();
        let (content, secret_lines, shown_lines) =
            hidden.map_or_else(Default::default, |it| (Some(it.content), it.secret_lines, it.shown_lines));
        let mut options = entry.attributes.clone();
        options.retain(|name, value| name != "validate" || value.mark().is_none());
        let mut options = self.attributes(&options);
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
            recursive: self.attributes(&entry.recursive),
            target: entry.target.as_ref().map(|target| self.text(target)),
            edits,
            secret_lines,
            shown_lines,
            secret_digest: digest.finish().map(Into::into),
            has_outside_secret: digest.secrecy().is_some_and(|it| it.is_outside),
            restart: entry.restarts.iter().map(|name| self.text(name)).collect(),
            task: Some(task),
            spans_hosts: entry.task.spans_hosts,
            at: Some(at),
            template: entry.template.as_deref().map(|path| self.file_label(path, labels)),
            content,
            unredacted: entry.content.clone().filter(|_| self.redact),
            origin: Some(entry.task.clone()),
            template_file: entry.template.clone(),
            ..Item::default()
        })
    }

    /// For what is no file's content, such as an owner's name.
    fn text(&self, text: &Text) -> Arc<str> {
        if self.redact { text.shown() } else { text.clone().expose_shared() }
    }

    fn attributes(&self, attributes: &Attributes<Text>) -> Attributes {
        attributes.iter().map(|(name, value)| (name.clone(), self.text(value))).collect()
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
