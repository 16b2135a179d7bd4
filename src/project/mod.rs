//! Joins everything: loads an inventory with its settings and facts, and renders it.

mod constructed;
pub mod molecule;
pub mod options;
pub mod parallel;
pub mod plays;
mod recorded;
pub mod role_systems;
mod scripts;
#[cfg(test)]
mod secret_tests;
pub mod settings;
mod shared;
#[cfg(test)]
mod sharing_tests;
mod sources;
pub mod system_names;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use options::{Options, environment};
pub use sources::Sources;

use crate::diagnostic::{Code, Diagnostic, Diagnostics, Severity};
use crate::hostfs::tree::{Base, Rendered};
use crate::input::loader::Loader;
use crate::input::passwords;
use crate::inventory::Inventory;
use crate::limits;
use crate::playbook::extent::Extent;
use crate::profiles::assumed::Assumptions;
use crate::profiles::{self, Computed, Profile};
use crate::run::{self, KnownFault, Request, Results, SkippedModule, Tags, UndecidedFile};
use crate::value::{Cause, Error, Result};
use crate::vars::{VarStore, supplied_facts};

/// A render that succeeded.
pub struct Run {
    pub rendered: Rendered,
    pub steps: run::steps::Listing,
    /// `--limit` was given, so other hosts' output must stay.
    pub limited: bool,
    pub warnings: Vec<Diagnostic>,
    pub skipped: Vec<SkippedModule>,
    /// The known faults that occurred.
    pub waived: Vec<KnownFault>,
    /// Empty unless `allow_unknown` is set.
    pub undecided: Vec<UndecidedFile>,
    /// A results file with a place for each result that is missing.
    pub missing_results: Option<String>,
    pub extent: Extent,
    /// As the last task left it.
    pub var_store: Arc<VarStore>,
}

#[derive(Default)]
pub struct Failure {
    /// The errors, and the warnings met before them.
    pub diagnostics: Vec<Diagnostic>,
    /// The machine is at fault, not the input.
    pub io: bool,
    /// It knows the secrets that a message must not show.
    pub loader: Option<Arc<Loader>>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self {
            io: matches!(error.cause(), Cause::Io),
            diagnostics: error.each().map(|it| it.diagnostic().clone()).collect(),
            ..Self::default()
        }
    }
}

impl Failure {
    /// For showing: errors come last, where the eye lands.
    pub fn put_errors_last(&mut self) {
        self.diagnostics.sort_by_key(|each| each.severity == Severity::Error);
    }

    /// Puts the warnings so far before the errors.
    pub fn after(mut self, warnings: &[Diagnostic], loader: &Arc<Loader>) -> Self {
        self.diagnostics.splice(0..0, warnings.iter().cloned().chain(loader.take_warnings()));
        Self { loader: Some(loader.clone()), ..self }
    }
}

/// An inventory with its facts, ready to render.
pub struct Project {
    options: Options,
    pool: rayon::ThreadPool,
    var_store: Arc<VarStore>,
    profile: Profile,
    computed: Computed,
    assumptions: Arc<Assumptions>,
    warnings: Vec<Diagnostic>,
}

impl Project {
    pub fn load(options: &Options) -> Result<Self, Failure> {
        Self::load_with(options, |_| Ok(()))
    }

    /// `adjust` may change the inventory before facts are computed.
    pub fn load_with(
        options: &Options,
        adjust: impl FnOnce(&mut Inventory) -> Result<()> + Send,
    ) -> Result<Self, Failure> {
        let source = crate::input::files::Source::current();
        let pool = rayon::ThreadPoolBuilder::new()
            .start_handler(move |_| source.adopt())
            .num_threads(threads(options.jobs.map(usize::from)))
            .stack_size(limits::STACK_BYTES)
            .build();
        let pool = pool.map_err(|error| {
            Error::with_cause(
                Cause::Io,
                Diagnostic::error(Code::Io, format!("cannot start threads: {error}")),
            )
        })?;
        let (mut warnings, mut options) = (Vec::new(), options.clone());
        let (var_store, profile, computed, assumptions) = pool.install(|| {
            recorded::adopt_release(&mut options)?;
            let sources = Sources::load(&options, options.playbooks.is_empty())?;
            options.playbooks.clone_from(&sources.playbooks);
            let loader = sources.loader.clone();
            let prepared = prepare(sources, &mut options, adjust, &mut warnings);
            prepared.map_err(|failure| failure.after(&warnings, &loader))
        })?;
        warnings.extend(var_store.loader().take_warnings());
        warnings.extend(computed.warnings.iter().cloned());
        Ok(Self { options, pool, var_store, profile, computed, assumptions: assumptions.into(), warnings })
    }

    /// Makes the facts that a host lacks unknown instead of undefined, as if they had been gathered.
    pub fn take_facts_as_gathered(&mut self, host: &str) {
        if let Some(host) = self.var_store.inventory().host_id(host) {
            Arc::make_mut(&mut self.var_store).mark_gathered(host, crate::vars::Subsets::ALL);
        }
    }

    pub fn var_store(&self) -> &Arc<VarStore> {
        &self.var_store
    }

    /// The user's, or else the built-in one.
    pub fn playbooks(&self) -> Vec<PathBuf> {
        playbooks(&self.options, self.profile)
    }

    pub fn profile(&self) -> Profile {
        self.profile
    }

    pub fn computed(&self) -> &Computed {
        &self.computed
    }

    /// Those of loading; a run repeats them.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Runs `work` on the project's threads, whose stacks are deep enough for any template.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.pool.install(work)
    }

    pub fn render(&self) -> Result<Run, Failure> {
        let loader = self.var_store.loader();
        let request = self
            .install(|| self.request())
            .map_err(|error| Failure::from(error).after(&self.warnings, loader))?;
        let mut var_store = self.var_store.clone();
        if !self.options.playbooks.is_empty()
            && (self.options.witness.is_some() || !self.assumptions.systems.is_empty())
        {
            Arc::make_mut(&mut var_store).await_gathering();
        }
        let outcome = self.install(|| run::run(var_store, &request));
        let mut diagnostics = Diagnostics::default();
        diagnostics.extend(
            self.warnings.iter().cloned().chain(loader.take_warnings()).chain(outcome.diagnostics.into_vec()),
        );
        if diagnostics.has_errors() && !self.options.observer.as_ref().is_some_and(|it| it.goes_on) {
            let diagnostics = diagnostics.into_vec();
            return Err(Failure { diagnostics, io: outcome.io_failed, loader: Some(loader.clone()) });
        }
        let playbook = request
            .playbooks
            .first()
            .cloned()
            .or_else(|| request.templates.map(|dir| dir.join("-")))
            .unwrap_or_default();
        Ok(Run {
            rendered: Rendered {
                hosts: outcome.trees,
                rollout: outcome.rollout,
                playbook,
                partial: request.tags.narrows() || outcome.incomplete,
                limited: request.limit.is_some(),
                name: self.options.name.as_deref().map(Arc::from),
                inventory: request.inventories.first().cloned(),
            },
            limited: request.limit.is_some(),
            warnings: diagnostics.into_vec(),
            steps: outcome.steps,
            skipped: outcome.skipped,
            waived: outcome.waived,
            undecided: outcome.undecided,
            missing_results: outcome.missing_results,
            extent: outcome.extent,
            var_store: outcome.var_store,
        })
    }

    fn request(&self) -> Result<Request> {
        let (options, loader, config) =
            (&self.options, self.var_store.loader(), &self.var_store.settings().config);
        let playbooks = playbooks(options, self.profile);
        if playbooks.is_empty() && options.templates.is_none() && options.profile.is_none() {
            return Err(profiles::no_profile().into());
        }
        if options.name.as_ref().is_some_and(|name| name.trim().is_empty()) {
            return Err(Diagnostic::error(Code::Settings, "the project's `name` is empty").into());
        }
        if let Some(limit) = &options.limit
            && self.var_store.inventory().limit(limit, loader)?.is_empty()
        {
            return Err(Diagnostic::error(Code::NoHosts, format!("`--limit {limit}` leaves no host")).into());
        }
        Ok(Request {
            inventories: if options.inventories.is_empty() {
                &config.inventory
            } else {
                &options.inventories
            }
            .clone(),
            playbooks,
            templates: options.templates.clone(),
            limit: options.limit.clone(),
            tags: Tags::new(
                config.run_tags.iter().chain(&options.tags),
                config.skip_tags.iter().chain(&options.skip_tags),
            ),
            base: Base::open(options.base.as_deref(), self.assumptions.systems.clone())?,
            assumptions: self.assumptions.clone(),
            witness: options.witness.clone(),
            knows_hosts: options.witness.is_some()
                || options.base.is_some()
                || options.facts.is_some()
                || !options.results.is_empty(),
            results: Results::load(&options.results, loader)?,
            allow_unknown: options.allow_unknown,
            known_faults: options.known_faults.clone(),
            shares_known_faults: options.is_member,
            absent_roles: options.absent_roles.clone(),
            has_made_up_hosts: options.has_made_up_hosts,
            progress: options.progress.clone(),
        })
    }
}

/// Under `ulimit -v`, the threads' stacks may take an eighth of the address space.
fn threads(asked: Option<usize>) -> usize {
    let wanted = asked.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
    let cap = rustix::process::getrlimit(rustix::process::Resource::As).current;
    cap.map_or(wanted, |bytes| wanted.min(bytes as usize / 8 / limits::STACK_BYTES).max(1))
}

fn playbooks(options: &Options, profile: Profile) -> Vec<PathBuf> {
    if options.playbooks.is_empty() {
        profiles::builtin_playbook(profile).into_iter().collect()
    } else {
        options.playbooks.clone()
    }
}

fn prepare(
    sources: Sources,
    options: &mut Options,
    adjust: impl FnOnce(&mut Inventory) -> Result<()>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<(Arc<VarStore>, Profile, Computed, Assumptions), Failure> {
    let Sources { settings, loader, mut inventory, extra, .. } = sources;
    if !options.sealed_vaults {
        passwords::refuse_empty(
            settings.config.vault_password_files.iter().chain(&options.vault_password_files),
        )?;
    }
    loader.declared.set(&options.secrets, &options.not_secrets)?;
    let inputs = options.playbooks.iter().chain(&options.inventories).chain(&settings.config.file);
    for input in inputs.map(|it| crate::input::files::absolute(it)) {
        let top = input.ancestors().find(|dir| dir.join(".git").exists());
        // Without git, `inventory_dir/..` may be the top. Directly under `/`, it could as well be a host's directory.
        let above = input.ancestors().nth(2).filter(|dir| dir.iter().count() > 2);
        let checkout = input.parent().into_iter().chain(top.or(above));
        checkout.for_each(|dir| loader.secrets().note_outside(&dir.to_string_lossy()));
    }
    adjust(&mut inventory)?;
    role_systems::assign(options.assume_for.iter().flatten(), &mut inventory)?;
    let openshift = settings.openshift;
    let mut var_store = VarStore::new(inventory, loader, extra, settings)?;
    options.witness = recorded::load(options, &mut var_store)?;
    // A recording holds what the cache gave its run, and is the same on every machine.
    if options.witness.is_none() {
        warnings.extend(supplied_facts::load_cache(&mut var_store)?);
    }
    if let Some(dir) = &options.facts {
        warnings.extend(supplied_facts::load(dir, &mut var_store)?);
    }
    let mut var_store = Arc::new(var_store);
    let profile = match (options.profile, options.playbooks.first()) {
        (Some(profile), _) => profile,
        (None, Some(_)) => Profile::None,
        (None, None) => profiles::detect(&var_store, options.templates.is_some())?,
    };
    if profile == Profile::OpenShift && !openshift {
        Arc::make_mut(&mut var_store).change_settings(|settings| {
            (settings.config.behaviours.legacy, settings.openshift) = (true, true)
        });
    }
    if let Some(playbook) = playbooks(options, profile).first() {
        Arc::make_mut(&mut var_store).set_playbook_dir(playbook.parent().unwrap_or(Path::new("")))?;
    }
    let assumptions = Assumptions::apply(options.assume.as_deref(), &mut var_store)?;
    let computed = profiles::compute(&mut var_store, profile, options.playbooks.is_empty(), &assumptions);
    let computed = computed.map_err(|diagnostics| Failure { diagnostics, ..Failure::default() })?;
    Ok((var_store, profile, computed, assumptions))
}
