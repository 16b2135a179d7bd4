//! Adds `noderender.yml`, golden trees and a job for CI to an Ansible project, and touches nothing else.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::draft::Draft;
use super::grouping::{self, Group, Grouped, make_names_distinct};
use super::reach::Reach;
use super::survey::{LeftOut, Survey};
use super::trial::{Key, Trial};
use super::{
    Adopted, Choice, Progress, Started, ci, create, fault, refuse_existing, release, requirements_files,
};
use crate::commands::{git_drops, golden};
use crate::input::ansible_version::AnsibleVersion;
use crate::input::files;
use crate::plugins::Python;
use crate::profiles::assumed::NOTHING;
use crate::project::settings::{FILE_NAME, environment_in};
use crate::project::{Failure, Options};

/// Another release or system is tried on this many of the playbooks that have faults.
const SAMPLE: usize = 3;

pub fn adopt(survey: &Survey, given: &Options, progress: Progress) -> Result<Started, Failure> {
    let root = &survey.root;
    let settings = root.join(FILE_NAME);
    let is_free =
        |name: &&str| !root.join(name).exists() && !git_drops::is_ignored(root, &format!("{name}/"));
    let golden = ["golden"].into_iter().find(is_free).unwrap_or("noderender-golden");
    let help = "the project is set up already; `noderender check --update` rewrites its golden tree";
    refuse_existing([&settings, &root.join(golden)].into_iter(), help)?;

    progress(0, 1, "looking for playbooks and inventories");
    // A pull request from a fork has no key, so the tree must not depend on one.
    let sealed_vaults = given.vault_password_files.is_empty() && survey.has_secrets();
    let given =
        &Options { allow_unknown: true, sealed_vaults, environment: environment_in(root), ..given.clone() };
    let Grouped { groups, made_up, left_out } = grouping::group(survey, given)?;
    let (releases, reason) =
        given.ansible_version.map_or_else(|| release::candidates(survey), |it| (vec![it], String::new()));
    let mut draft = Draft {
        survey,
        given,
        groups,
        release: Choice { value: releases[0].to_string(), reason },
        legacy: false,
        golden,
        absent_roles: BTreeSet::new(),
        faults: Vec::new(),
        left_out,
    };
    refuse_existing(made_up.iter().map(|(path, _)| path), "name it with `-i`, or remove it")?;
    made_up.iter().try_for_each(|(path, text)| create(path, text))?;
    let trial = settle(&mut draft, &releases[1..], progress);
    let is_used = |path: &PathBuf| {
        trial.is_ok() && draft.groups.iter().any(|it| it.inventories.contains(path) && !it.members.is_empty())
    };
    let (made_up, unused): (Vec<_>, Vec<_>) = made_up.into_iter().map(|(path, _)| path).partition(is_used);
    unused.iter().for_each(|path| _ = std::fs::remove_file(path));
    let mut trial = trial?;

    draft.faults = trial.faults.iter().map(|it| it.entry.clone()).collect();
    draft.absent_roles =
        trial.runs.iter().flat_map(|(_, run)| &run.extent.absent_roles).map(|it| it.name.clone()).collect();
    let kept: Vec<_> = (0..draft.groups.len()).filter(|&at| !draft.groups[at].members.is_empty()).collect();
    draft.groups.retain(|group| !group.members.is_empty());
    let mut trees = Vec::new();
    for ((group, member), settings) in draft.settings()? {
        let run = trial.runs.iter().find(|(key, _)| *key == (kept[group], member.clone()));
        trees.extend(run.map(|(_, run)| (settings, run.clone())));
    }
    progress(0, 1, "writing");
    let snapshots = golden::write_first(&trees)?;
    let reach = Reach::of(survey, &trees, &snapshots);

    let runs_plugins = !matches!(given.python, Python::Never);
    create(&settings, &draft.text())?;
    let mut started =
        Started { created: [vec![settings], made_up].concat(), runs_plugins, ..Started::default() };
    let requirements =
        requirements_files(survey).into_iter().filter(|it| !survey.is_under(it, &["molecule"]));
    let needs = ci::Needs {
        requirements: requirements.map(|it| survey.within(&it).into()).collect(),
        plugins: runs_plugins,
        ansible_version: trees[0].0.options.behaviours().version,
        lints: false,
    };
    started.add_job(root, &needs);
    started.created.push(root.join(golden).join(""));
    let ignored = started
        .created
        .iter()
        .filter(|path| git_drops::is_ignored(root, &files::absolute(path).to_string_lossy()));
    started
        .to_do
        .extend(ignored.map(|path| format!("Git ignores {0}; run `git add --force {0}`", path.display())));
    let Draft { groups, release, left_out, .. } = draft;
    let faults = std::mem::take(&mut trial.faults).into_iter().map(|it| it.line).collect();
    let runs = trees.into_iter().map(|(_, run)| run).collect();
    Ok(Started { adopted: Some(Adopted { groups, release, faults, left_out, reach, runs }), ..started })
}

/// Finds the faults, and takes what cannot be rendered out of the draft.
fn settle(draft: &mut Draft, older: &[AnsibleVersion], progress: Progress) -> Result<Trial, Failure> {
    let survey = draft.survey;
    let mut trial = super::scenarios::try_as_many_as_fit(draft, progress)?;
    let reached: BTreeSet<_> = trial.runs.iter().flat_map(|(_, run)| &run.extent.roles).collect();
    let is_unreached = |role: &&PathBuf| {
        let real = files::absolute(role);
        !survey.is_test(&role.join("tasks"))
            && !survey.is_under(role, &["molecule"])
            && !reached.contains(&real.canonicalize().unwrap_or(real))
    };
    let members: Vec<_> = survey.roles.iter().filter(is_unreached).cloned().collect();
    // The roles of someone's own fleet need its variables.
    let is_library = survey.roles.contains(&survey.root)
        || draft
            .groups
            .iter()
            .all(|it| it.name == "molecule" || it.members.iter().all(|path| survey.is_test(path)))
        || survey.root.join("galaxy.yml").exists() && !draft.groups.iter().any(|it| it.is_real);
    if is_library
        && (trial.failed.is_empty() || !trial.runs.is_empty())
        && !members.is_empty()
        && draft.given.playbooks.is_empty()
    {
        draft.groups.push(Group { name: "roles".into(), members, ..Group::default() });
        make_names_distinct(&mut draft.groups);
        trial = trial.extend(&draft.settings()?, &survey.root, progress)?;
    }

    let doubted: Vec<_> =
        trial.runs.iter().map(|it| &it.0).chain(trial.failed.iter().map(|it| &it.0)).cloned().collect();
    let members = doubted.len();
    let doubted: Vec<_> = doubted.into_iter().filter(|key| trial.doubt(|it| it == key) > 0).collect();
    let in_sample = |key: &Key| doubted.iter().take(SAMPLE).any(|it| it == key);
    for other in alternatives(draft, older, 2 * doubted.len() > members) {
        let doubt = trial.doubt(in_sample);
        if doubt > 0 && try_members(&other, in_sample, progress)?.doubt(in_sample) < doubt {
            let whole = try_members(&other, |_| true, progress)?;
            if whole.doubt(|_| true) < trial.doubt(|_| true) {
                (*draft, trial) = (other, whole);
            }
        }
    }

    for ((group, path), reason) in &trial.failed {
        draft.groups[*group].members.retain(|it| it != path);
        draft.left_out.push(LeftOut { path: path.clone(), reason: reason.clone() });
    }
    if !trial.runs.iter().any(|(_, run)| !run.extent.hosts_in_plays.is_empty()) {
        return Err(nothing_to_review(&survey.root, &draft.left_out));
    }
    Ok(trial)
}

/// Playbooks often insist on a release of Ansible or on a system. `is_widespread` if most of them have such faults.
fn alternatives<'a>(draft: &Draft<'a>, older: &[AnsibleVersion], is_widespread: bool) -> Vec<Draft<'a>> {
    let reason = || format!("its playbooks have more faults as {}", draft.release.value);
    let released = |it: &AnsibleVersion| Draft {
        release: Choice { value: it.to_string(), reason: reason() },
        ..draft.clone()
    };
    let mut all: Vec<_> = older.iter().map(released).collect();
    all.push(Draft { legacy: true, ..all.last().unwrap_or(draft).clone() });
    let mut unassuming = draft.clone();
    let guesses =
        unassuming.groups.iter_mut().filter_map(|it| it.assume.as_mut()).filter(|it| it.value != NOTHING);
    let unassume = |it: &mut Choice| {
        *it = Choice { value: NOTHING.into(), reason: format!("its playbooks fail on {}", it.value) }
    };
    let has_guess = guesses.map(unassume).count() > 0 && draft.given.assume.is_none();
    all.extend((has_guess && is_widespread).then_some(unassuming));
    all
}

fn try_members(
    draft: &Draft,
    is_wanted: impl Fn(&Key) -> bool,
    progress: Progress,
) -> Result<Trial, Failure> {
    let mut all = if draft.groups.is_empty() { Vec::new() } else { draft.settings()? };
    all.retain(|(key, _)| is_wanted(key));
    Trial::default().extend(&all, &draft.survey.root, progress)
}

fn nothing_to_review(root: &Path, left_out: &[LeftOut]) -> Failure {
    let error = fault(format!("found nothing in {} that reaches a host", files::absolute(root).display()));
    let mut by_reason = BTreeMap::<_, Vec<_>>::new();
    left_out.iter().for_each(|it| by_reason.entry(&it.reason).or_default().push(it.path.to_string_lossy()));
    let notes = by_reason.into_iter().map(|(reason, paths)| format!("{}: {reason}", paths.join(", ")));
    let error = notes.fold(error, |error, note| error.amend(|it| it.note(note)));
    error
        .help("name a playbook with `--playbook FILE`, and its inventory with `-i FILE` or `-i web1,web2`. Add --plugins to run the project's Python")
        .into()
}
