//! How much of a repository is under review, and what would add most.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::survey::Survey;
use crate::input::{files, sealed};
use crate::output::Snapshot;
use crate::playbook::missing::{self, ContentKind, MissingContent};
use crate::project::Run;
use crate::project::settings::Settings;
use crate::value::{Cause, Input};

pub struct Reach {
    pub playbooks: usize,
    pub hosts: usize,
    /// Counted once for each host and path, as are the drafts.
    pub files: usize,
    pub drafts: usize,
    pub templates: usize,
    pub templates_reached: usize,
    /// The playbooks that have no host.
    pub idle: Vec<PathBuf>,
    /// Some of their plays have none.
    pub partly_idle: Vec<PathBuf>,
    pub missing: BTreeSet<MissingContent>,
    /// With the number of undecided files that need it, the most first.
    pub wanted: Vec<(Wanted, usize)>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wanted {
    Facts,
    Password,
    /// What commands answer and hosts hold.
    Recording,
    Other(Arc<str>),
}

impl Reach {
    pub fn of(survey: &Survey, trees: &[(Settings, Arc<Run>)], snapshots: &[Snapshot]) -> Self {
        let (mut decided, mut drafted, mut hosts) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        for snapshot in snapshots {
            for (name, host) in &snapshot.hosts {
                let with_text = host.paths.iter().filter(|(_, item)| item.content.is_some());
                decided.extend(with_text.map(|(path, _)| (name, path)));
            }
            for (name, host) in snapshot.review.iter().flat_map(|review| &review.hosts) {
                drafted.extend(host.drafts.keys().map(|path| (name, path)));
            }
        }
        let (mut read, mut idle, mut wanted) =
            (BTreeSet::new(), Vec::new(), BTreeMap::<_, BTreeSet<_>>::new());
        let mut partly_idle = BTreeSet::new();
        for (settings, run) in trees {
            let touched = &run.extent.hosts_in_plays;
            let assumed: BTreeSet<_> = run
                .rendered
                .hosts
                .iter()
                .filter(|it| it.assumption().is_some())
                .map(|it| it.host())
                .collect();
            idle.extend(settings.options.playbooks.last().filter(|_| touched.is_empty()).cloned());
            hosts.extend(touched);
            let is_partly_idle = !touched.is_empty() && run.extent.plays.contains(&false);
            partly_idle.extend(settings.options.playbooks.last().filter(|_| is_partly_idle).cloned());
            let sealed: Vec<_> =
                run.var_store.loader().sealed.met().names.iter().map(|name| sealed::hole(name)).collect();
            let is_sealed = |input: &Input| {
                sealed.iter().any(|it| matches!(it.cause(), Cause::Unknown(inputs) if inputs.contains(input)))
            };
            read.extend(run.var_store.loader().sources_read());
            // The others stand for what an absent role or a known fault hides.
            for file in run.undecided.iter().filter(|file| !file.path.starts_with('(')) {
                let has_facts = assumed.contains(&file.host);
                for input in file.inputs.iter() {
                    let want = match input {
                        Input::Fact { .. } if !has_facts => Wanted::Facts,
                        _ if is_sealed(input) => Wanted::Password,
                        Input::Volatile { what } => Wanted::Other(what.clone()),
                        _ => Wanted::Recording,
                    };
                    wanted.entry(want).or_default().insert((&file.host, &file.path));
                }
            }
        }
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| files::absolute(path));
        let read: BTreeSet<_> = read.iter().map(|path| real(path)).collect();
        let is_template = |path: &&PathBuf| {
            let of_role =
                survey.role_around(path).is_some_and(|role| path.starts_with(role.join("templates")));
            let is_named = path.extension().is_some_and(|it| it == "j2");
            (of_role || is_named) && !survey.is_under(path, &["molecule"])
        };
        let templates: BTreeSet<_> = survey.files.iter().filter(is_template).map(|path| real(path)).collect();
        let mut wanted: Vec<_> = wanted.into_iter().map(|(want, files)| (want, files.len())).collect();
        wanted.sort_by_key(|(_, files)| std::cmp::Reverse(*files));
        Self {
            playbooks: trees.len(),
            hosts: hosts.len(),
            files: decided.len(),
            drafts: drafted.len(),
            templates: templates.len(),
            templates_reached: templates.intersection(&read).count(),
            idle,
            partly_idle: partly_idle.into_iter().collect(),
            missing: missing_content(survey, trees),
            wanted,
        }
    }
}

/// The roles that were asked for, and the collections and submodules that are not there.
fn missing_content(survey: &Survey, trees: &[(Settings, Arc<Run>)]) -> BTreeSet<MissingContent> {
    let runs = || trees.iter().map(|(_, run)| run);
    let is_installed = |name: &str| {
        runs().any(|run| run.var_store.settings().config.collections.path(name, Path::new("")).is_some())
    };
    let required: Vec<_> =
        super::requirements_files(survey).iter().flat_map(|file| missing::required_by(file)).collect();
    let collections =
        required.iter().filter(|it| it.kind == ContentKind::Collection && !is_installed(&it.name)).cloned();
    let submodules =
        missing::submodules_around(&survey.root).into_iter().filter(|dir| missing::is_empty(dir));
    let roles = runs().flat_map(|run| &run.extent.absent_roles).map(|role| {
        let is_unlisted = role.source.install_command().is_none();
        required.iter().find(|it| is_unlisted && it.provides(&role.name)).unwrap_or(&role.source).clone()
    });
    roles.chain(collections).chain(submodules.map(|dir| missing::submodule(&dir))).collect()
}
