//! What a run gives back.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::convert::diagnostics;
use super::known_faults::KnownFault;
use super::listing::play::connection_step;
use super::log::{SkippedModule, UndecidedFile};
use super::missing::{results_file, undecided_errors};
use super::rollout::tasks::finish;
use super::state::RunState;
use super::steps::Listing;
use super::stop::{Flow, Stop};
use crate::diagnostic::Diagnostics;
use crate::hostfs::tree::Tree;
use crate::hostfs::tree::rollout::Rollout;
use crate::playbook::extent::Extent;
use crate::vars::VarStore;

pub struct Outcome {
    /// One for each host within the limit.
    pub trees: Vec<Tree>,
    pub rollout: Rollout,
    pub steps: Listing,
    pub diagnostics: Diagnostics,
    /// The machine was at fault.
    pub io_failed: bool,
    pub skipped: Vec<SkippedModule>,
    pub undecided: Vec<UndecidedFile>,
    /// A results file with a place for each result that is missing.
    pub missing_results: Option<String>,
    /// Some undecided files have no known path.
    pub incomplete: bool,
    /// The known faults that occurred.
    pub waived: Vec<KnownFault>,
    pub extent: Extent,
    pub var_store: Arc<VarStore>,
}

pub fn collect_outcome(mut state: RunState, finished: Flow) -> Outcome {
    let failures: Vec<_> = state.hosts.take_failures().collect();
    state.log.diagnostics.extend(failures.iter().flat_map(diagnostics));
    let limit = state.limit.hosts(&state.var_store).unwrap_or_default();
    let inventory = state.var_store.inventory();
    match finished {
        Err(Stop::Error(error)) => state.log.abort(&error),
        Ok(())
            if state.request.limit.is_none()
                && !state.request.tags.narrows()
                && !state.log.diagnostics.has_errors() =>
        {
            state
                .log
                .diagnostics
                .extend(state.request.results.unused(inventory, state.log.result_labels.keys()));
            let (known, met) = (state.request.known_faults.iter(), state.tolerance.waivers.met());
            state.log.diagnostics.extend(
                known
                    .filter(|it| !(state.request.shares_known_faults || met.contains(it)))
                    .map(KnownFault::unused),
            );
        }
        _ => {}
    }
    state.log.diagnostics.extend(state.request.results.ambiguous());
    let wanted: Option<HashSet<_>> =
        limit.0.map(|hosts| hosts.iter().map(|&host| inventory.host_name(host)).collect());
    let is_wanted = |host: &Arc<str>| wanted.as_ref().is_none_or(|names| names.contains(host));
    let names = std::iter::once("localhost".into())
        .chain(inventory.hosts().map(|it| inventory.host_name(it).clone()));
    let reached = inventory.hosts().filter(|&host| is_wanted(inventory.host_name(host)));
    let connections =
        reached.filter_map(|host| Some((host, [connection_step(&state.var_store, host)?].into())));
    let steps = state.recorder.into_listing(&connections.collect::<Vec<_>>(), state.hosts.names());
    state.loaded.extent.turns =
        inventory.hosts().map(|host| state.hosts[host].items_run.load(Ordering::Relaxed)).sum();
    let trees: Vec<_> = state.hosts.into_trees().filter(|tree| is_wanted(tree.host())).collect();

    let mut undecided = state.log.take_unknown_writes();
    let incomplete = !undecided.is_empty();
    for tree in &trees {
        undecided.extend(tree.undecided().map(|(path, entry)| UndecidedFile {
            host: tree.host().clone(),
            path: path.clone(),
            task: entry.task.span.clone(),
            inputs: entry.inputs.naming(tree.host()),
        }));
    }
    // One without inputs is only the trace of a fault that is reported.
    let faulty = state.log.diagnostics.has_errors();
    undecided.retain(|file| !(faulty && file.inputs.is_empty()));
    let missing_results = results_file(&undecided, &state.log);
    if !undecided.is_empty() && !state.request.allow_unknown {
        state.log.diagnostics.extend(undecided_errors(&undecided, missing_results.as_deref()));
    }
    let (tags, skip_tags) = (state.request.tags.only.clone(), state.request.tags.skip.clone());
    Outcome {
        rollout: Rollout { tags, skip_tags, ..finish(state.rollout, names.collect(), &trees, &undecided) },
        trees,
        steps,
        skipped: state.log.skipped(),
        diagnostics: state.log.diagnostics,
        io_failed: state.log.io_failed,

        undecided,
        missing_results,
        incomplete,
        waived: state.tolerance.waivers.met(),
        extent: state.loaded.extent,
        var_store: state.var_store,
    }
}
