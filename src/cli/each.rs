//! `check` and `diff --git` for a project that has `each`: its members run side by side, and get one report.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::console::Console;
use super::progress::Progress;
use super::{Outcome, Status, keep, render, settings, usage};
use crate::commands::compare::{self, Basis, Comparison};
use crate::commands::{check, git_drops, golden};
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Severity};
use crate::input::loader::Loader;
use crate::output::Snapshot;
use crate::project::settings::Settings;
use crate::project::{Failure, Project, Run, parallel};
use crate::report::assumed::Assumed;
use crate::report::changes::{Changes, Golden};
use crate::report::members::Members;
use crate::report::missing::Missing;
use crate::report::unseen::Unseen;
use crate::secrets::Secrets;

/// What became of one member.
pub struct Compared {
    /// `None` for a member that is gone.
    pub new: Option<(&'static Run, &'static Snapshot)>,
    pub comparison: Comparison,
    pub warnings: Vec<Diagnostic>,
}

impl Compared {
    /// All that `old` holds is gone.
    pub fn gone(old: &Snapshot, basis: Basis, secrets: &Secrets) -> Outcome<Self> {
        let comparison = compare::differences(old, &Snapshot::empty(), basis)?.describe(secrets)?;
        Ok(Self { new: None, comparison, warnings: Vec::new() })
    }
}

pub fn check(mut all: Vec<Settings>, is_whole: bool, update: bool, console: &mut Console) -> Outcome {
    let members = all.len();
    let families = all.chunk_by(is_same_family).filter(|family| is_whole_family(family));
    let strays: Vec<_> = families.flat_map(|family| strays(&family[0])).collect();
    all.extend(strays);
    let mut results = compare_all(&all, console, |at, settings| {
        let dir = settings.golden.as_ref().ok_or_else(render::no_golden)?;
        if at >= members {
            return Compared::gone(
                &Snapshot::read(dir)?,
                Basis::Golden { checkout_mode: None, limited: false },
                &Secrets::default(),
            );
        }
        let project = Project::load(&settings.options)?;
        let run = keep(project.render()?);
        let is_new_member =
            settings.member.is_some() && !dir.exists() && dir.parent().is_some_and(Path::exists);
        let checked = project.install(|| {
            let golden = keep(if is_new_member { Snapshot::empty() } else { check::read(dir, update)? });
            let checked = check::check(run, golden, dir, update)?;
            Ok::<_, crate::value::Error>((check::limit_warning(run, golden, &checked.fresh), checked))
        });
        let (warning, checked) =
            checked.map_err(|error| Failure::from(error).after(&[], run.var_store.loader()))?;
        let warnings = run.warnings.iter().cloned().chain(warning).collect();
        Ok(Compared { new: Some((run, keep(checked.fresh))), comparison: checked.comparison, warnings })
    });
    if is_whole {
        add_unused_faults(&all, &mut results);
    }
    deny_warnings(&all, &mut results);
    let dir = common_directory(all.iter().filter_map(|it| it.golden.as_deref()));
    if update {
        let passed = all
            .iter()
            .zip(&results)
            .filter_map(|(settings, result)| Some((settings, result.as_ref().ok()?.new.map(|it| it.1))));
        let mut passed: Vec<_> = passed.collect();
        passed.sort_by_key(|(settings, _)| settings.member.as_ref().map(|it| it.family.golden.clone()));
        golden::store(&passed)?;
        console.warn(git_drops::warning(&dir).as_slice())?;
    }
    report(all, results, Some((&dir, update)), console)
}

/// `work` also gets the member's position.
pub fn compare_all(
    all: &[Settings],
    console: &Console,
    work: impl Fn(usize, &Settings) -> Outcome<Compared> + Sync,
) -> Vec<Outcome<Compared>> {
    let (progress, done) = (Progress::start(console.shows_progress()), AtomicUsize::new(0));
    let numbered: Vec<_> = all.iter().enumerate().collect();
    parallel::map(&numbered, all[0].options.jobs, |&(at, settings)| {
        progress.count(done.fetch_add(1, Ordering::Relaxed), all.len(), settings.name());
        work(at, settings)
    })
}

/// `golden` is the directory of all the trees, and whether they were updated.
pub fn report(
    all: Vec<Settings>,
    results: Vec<Outcome<Compared>>,
    golden: Option<(&Path, bool)>,
    console: &mut Console,
) -> Outcome {
    let (nobodys, is_update) = (Loader::default(), golden.is_some_and(|it| it.1));
    let verdict =
        |comparison: &Comparison| if is_update { Status::Done } else { render::verdict(comparison) };
    if all.len() == 1 || console.is_json() {
        let mut results = results.into_iter();
        return settings::for_each(all, console, |settings, console| {
            let Compared { new, comparison, warnings } =
                results.next().unwrap_or_else(|| Err(usage("no scenario ran", "")))?;
            new.iter().for_each(|(run, _)| console.hide_secrets_of(run.var_store.loader()));
            console.warn(&warnings)?;
            let loader = new.map_or(&nobodys, |(run, _)| run.var_store.loader());
            let golden = golden.zip(settings.golden.as_deref()).map(|((_, updated), dir)| Golden {
                dir,
                updated,
                loader,
            });
            console.report(&Changes { comparison: &comparison, golden });
            if let Some((run, snapshot)) = new {
                console.report(&Unseen { run, snapshot, is_compared: true });
                console.report(&Assumed::of([run]));
                console.report(&Missing::of([run]));
            }
            Ok(verdict(&comparison))
        });
    }

    let (mut members, mut comparisons, mut warnings, mut failed) =
        (Members::default(), Vec::new(), Diagnostics::default(), Failure::default());
    let everyones = Arc::new(nobodys);
    let mut errors = Diagnostics::default();
    for (settings, result) in all.iter().zip(results) {
        match result {
            Ok(compared) => {
                members.differing.extend((compared.comparison.differing > 0).then(|| settings.name()));
                members.passed.extend(
                    compared.new.map(|(run, snapshot)| {
                        (settings.name(), Unseen { run, snapshot, is_compared: true })
                    }),
                );
                compared
                    .new
                    .iter()
                    .for_each(|(run, _)| everyones.secrets().add_all(run.var_store.loader().secrets()));
                warnings.extend(compared.warnings);
                comparisons.push(compared.comparison);
            }
            Err(failure) => {
                members.failed.push(settings.name());
                failure.loader.iter().for_each(|loader| everyones.secrets().add_all(loader.secrets()));
                failed.io |= failure.io;
                let (own_errors, own_warnings): (Vec<_>, Vec<_>) =
                    failure.diagnostics.into_iter().partition(|it| it.severity == Severity::Error);
                errors.extend(own_errors);
                warnings.extend(own_warnings);
            }
        }
    }
    console.hide_secrets_of(&everyones);
    console.diagnose(&warnings.into_vec());
    let runs = || members.passed.iter().map(|(_, it)| it.run);
    let hosts = runs().flat_map(|run| &run.extent.hosts_in_plays).collect::<BTreeSet<_>>().len();
    let comparison = Comparison::merged(comparisons, hosts);
    if comparison.differing > 0 || members.failed.is_empty() {
        let golden = golden.map(|(dir, updated)| Golden { dir, updated, loader: &everyones });
        console.report(&Changes { comparison: &comparison, golden });
    }
    console.report(&members);
    console.report(&Assumed::of(runs()));
    console.report(&Missing::of(runs()));
    if members.failed.is_empty() {
        Ok(verdict(&comparison))
    } else {
        Err(Failure { diagnostics: errors.into_vec(), ..failed })
    }
}

/// It must come before anything is written.
pub fn deny_warnings(all: &[Settings], results: &mut [Outcome<Compared>]) {
    for (_, result) in all.iter().zip(results).filter(|(settings, _)| settings.deny_warnings) {
        if let Ok(Compared { new: Some((run, _)), warnings, .. }) = result
            && !warnings.is_empty()
        {
            let denied = Diagnostic::error(Code::DeniedWarnings, "warnings are denied by --deny-warnings");
            *result =
                Err(Failure::from(crate::value::Error::from(denied)).after(warnings, run.var_store.loader()));
        }
    }
}

/// An entry is needed as long as any member meets it.
fn add_unused_faults(all: &[Settings], results: &mut [Outcome<Compared>]) {
    let is_narrowed = |it: &Settings| {
        it.options.limit.is_some() || !it.options.tags.is_empty() || !it.options.skip_tags.is_empty()
    };
    if results.iter().any(Result::is_err) || all.iter().any(is_narrowed) {
        return;
    }
    let met: BTreeSet<_> =
        results.iter().flatten().filter_map(|it| it.new).flat_map(|(run, _)| &run.waived).collect();
    let known: BTreeSet<_> = all.iter().flat_map(|it| &it.options.known_faults).collect();
    let unused: Vec<_> = known.difference(&met).map(|fault| fault.unused()).collect();
    results.iter_mut().flatten().take(1).for_each(|first| first.warnings.extend(unused.clone()));
}

fn is_same_family(one: &Settings, other: &Settings) -> bool {
    one.member
        .as_ref()
        .zip(other.member.as_ref())
        .is_some_and(|(one, other)| Arc::ptr_eq(&one.family, &other.family))
}

fn is_whole_family(members: &[Settings]) -> bool {
    members[0].member.as_ref().is_some_and(|it| it.family.names.len() == members.len())
        && members[0].options.limit.is_none()
}

/// A scenario for each tree beside `member`'s that no playbook has any longer.
fn strays(member: &Settings) -> Vec<Settings> {
    let stray = |dir: PathBuf| {
        let name = Path::new(member.name()).with_file_name(dir.file_name().unwrap_or_default());
        Settings { scenario: Some(name.to_string_lossy().into()), golden: Some(dir), ..member.clone() }
    };
    member.member.iter().flat_map(|it| golden::strays(&it.family)).map(stray).collect()
}

fn common_directory<'a>(dirs: impl Iterator<Item = &'a Path>) -> PathBuf {
    dirs.reduce(|one, other| one.ancestors().find(|above| other.starts_with(above)).unwrap_or(one))
        .unwrap_or(Path::new(""))
        .into()
}
