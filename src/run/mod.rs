//! Evaluates a playbook as Ansible's linear strategy runs it: task by task, all hosts in step.

mod actions;
mod doubt;
mod evaluate;
mod flow;
mod groups;
mod handlers;
mod hosts;
mod include;
mod missing;
mod plan;
mod play;
mod restarts;
mod results;
mod summary;
mod tags;
mod task;
mod templates;
mod variables;
mod vars_files;
mod worker;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use results::Results;
pub use summary::{Progress, ProgressHook, SkippedModule, UndecidedFile};
pub use tags::Tags;

use crate::diagnostic::Diagnostics;
use crate::diagnostic::source::Span;
use crate::hostfs::store::Store;
use crate::hostfs::tree::{Base, Tree};
use crate::input::files;
use crate::playbook::{Catalog, Dialect, Keywords};
use crate::value::{Cause, Error, Result};
use crate::vars::VarStore;

pub struct Request {
    pub inventories: Vec<PathBuf>,
    pub playbook: Option<PathBuf>,
    pub templates: Option<PathBuf>,
    pub limit: Option<String>,
    pub tags: Tags,
    pub base: Option<Arc<Base>>,
    pub results: Results,
    pub allow_unknown: bool,
    pub progress: Option<ProgressHook>,
}

pub struct Outcome {
    /// One for each host within the limit.
    pub trees: Vec<Tree>,
    pub diagnostics: Diagnostics,
    /// The machine was at fault.
    pub io_failed: bool,
    pub skipped: Vec<SkippedModule>,
    pub undecided: Vec<UndecidedFile>,
    /// A results file with a place for each result that is missing.
    pub missing_results: Option<String>,
    /// Some undecided files have no known path.
    pub incomplete: bool,
    pub var_store: Arc<VarStore>,
}

/// Why the run ends early.
enum Stop {
    Error(Error),
    /// The reason is among the diagnostics, or a host's failure.
    Reported,
}

type Flow = Result<(), Stop>;

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl Stop {
    fn at(self, span: &Span) -> Self {
        match self {
            Self::Error(error) => Self::Error(error.at(span)),
            Self::Reported => self,
        }
    }
}

struct Runner<'a> {
    request: &'a Request,
    var_store: Arc<VarStore>,
    catalog: Catalog,
    store: Store,
    hosts: hosts::Hosts,
    memberships: groups::Memberships,
    limit: groups::Limit,
    /// A user's playbook sees `--limit` as in Ansible. Elsewhere it only spares work.
    limit_is_visible: bool,
    playbook_dir: PathBuf,
    play: play::PlayState,
    play_ended: doubt::Truth,
    role_identities: HashMap<plan::Identity, usize>,
    ledger: summary::Ledger,
    diagnostics: Diagnostics,
    io_failed: bool,
    /// Tasks, roles and includes so far.
    planned: usize,
    progress_done: usize,
    progress_total: usize,
}

/// Call it on a thread pool whose stacks have `limits::STACK_BYTES`.
pub fn run(var_store: Arc<VarStore>, request: &Request) -> Outcome {
    let settings = var_store.settings();
    let dialect = Dialect { legacy: settings.legacy };
    let mut runner = Runner {
        request,
        catalog: Catalog::new(var_store.loader().clone(), settings.config.hash_behaviour, dialect),
        store: Store::default(),
        hosts: hosts::Hosts::new(var_store.inventory(), request.base.clone()),
        memberships: groups::Memberships::default(),
        limit: groups::Limit::default(),
        limit_is_visible: false,
        playbook_dir: PathBuf::new(),
        play: play::PlayState::default(),
        play_ended: doubt::Truth::No,
        role_identities: HashMap::new(),
        ledger: summary::Ledger::default(),
        diagnostics: Diagnostics::default(),
        io_failed: false,
        planned: 0,
        progress_done: 0,
        progress_total: 0,
        var_store,
    };
    let finished = runner.run_all();
    runner.finish(finished)
}

impl Runner<'_> {
    fn run_all(&mut self) -> Flow {
        if let Some(playbook) = &self.request.playbook {
            self.limit_is_visible = !playbook.starts_with(files::BUILTIN);
            self.run_playbook(playbook, &Keywords::default(), &plan::Frame::default())?;
            self.limit_is_visible = false;
        }
        self.request.templates.as_ref().map_or(Ok(()), |dir| self.run_templates(dir))
    }

    fn enter_playbook_dir(&mut self, dir: &Path) -> Result<()> {
        self.playbook_dir = dir.into();
        Arc::make_mut(&mut self.var_store).set_playbook_dir(dir)
    }

    fn finish(mut self, finished: Flow) -> Outcome {
        let failures: Vec<_> = self.hosts.take_failures().collect();
        self.diagnostics.extend(failures.iter().flat_map(evaluate::diagnostics));
        let limit = self.limited_hosts().unwrap_or_default();
        let inventory = self.var_store.inventory();
        match finished {
            Err(Stop::Error(error)) => {
                self.io_failed |= matches!(error.cause(), Cause::Io);
                self.diagnostics.extend(evaluate::diagnostics(&error));
            }
            Ok(())
                if self.request.limit.is_none()
                    && !self.request.tags.narrows()
                    && !self.diagnostics.has_errors() =>
            {
                self.diagnostics.extend(self.request.results.unused(inventory, self.ledger.awaited.keys()));
            }
            _ => {}
        }
        let wanted: Option<HashSet<_>> =
            limit.0.map(|hosts| hosts.iter().map(|&host| inventory.host_name(host)).collect());
        let is_wanted = |host: &Arc<str>| wanted.as_ref().is_none_or(|names| names.contains(host));
        let trees: Vec<_> = self.hosts.into_trees().filter(|tree| is_wanted(tree.host())).collect();

        let mut undecided = self.ledger.take_unplaced();
        let incomplete = !undecided.is_empty();
        for tree in &trees {
            undecided.extend(tree.undecided().map(|(path, entry)| UndecidedFile {
                host: tree.host().clone(),
                path: path.clone(),
                task: entry.task.span.clone(),
                inputs: entry.inputs.clone(),
            }));
        }
        // One without inputs is only the trace of a fault that is reported.
        let faulty = self.diagnostics.has_errors();
        undecided.retain(|file| !(faulty && file.inputs.is_empty()));
        let missing_results = missing::results_file(&undecided, &self.ledger);
        if !undecided.is_empty() && !self.request.allow_unknown {
            self.diagnostics.extend(missing::errors(&undecided, missing_results.as_deref()));
        }
        Outcome {
            trees,
            diagnostics: self.diagnostics,
            io_failed: self.io_failed,
            skipped: self.ledger.skipped(),
            undecided,
            missing_results,
            incomplete,
            var_store: self.var_store,
        }
    }
}
