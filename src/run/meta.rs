//! `meta` tasks, but for `flush_handlers`, which the strategy runs.

use std::sync::Arc;

use super::convert::as_warning;
use super::plan::step::{Meta, TaskStep};
use super::state::RunState;
use super::state::hosts::TargetHost;
use super::stop::Flow;
use super::uncertainty::{Truth, Uncertainty};
use crate::inventory::HostId;
use crate::run::state::hosts::Failure;
use crate::value::Error;

/// `chosen` are the hosts whose conditions hold, or may.
pub fn run_meta(state: &mut RunState, step: &TaskStep, chosen: &[TargetHost]) -> Flow {
    let Some(meta) = step.meta else { return Ok(()) };
    let batch = state.play.play_hosts.batch.clone();
    for TargetHost { host, uncertainty } in chosen {
        match meta {
            Meta::Nothing | Meta::FlushHandlers => break,
            Meta::EndRole if uncertainty.exists() => {
                state.hosts[*host].play.may_have_left_role.add(&uncertainty.negated())
            }
            Meta::EndRole => state.hosts[*host].play.leaving_role = true,
            Meta::EndHost => end_host(state, *host, uncertainty),
            Meta::EndBatch | Meta::EndPlay => {
                let uncertainty = &uncertainty.naming(&state.hosts[*host].name);
                batch.iter().for_each(|target| end_host(state, target.host, uncertainty));
                if meta == Meta::EndPlay {
                    state.play.ended = state.play.ended.or(&Truth::unless(uncertainty));
                }
            }
            Meta::ClearFacts | Meta::ClearHostErrors if uncertainty.exists() => {
                let what = "clearing facts or errors under an unknown condition";
                let refused = state.accept_unsupported(&Error::unsupported(what).at(&step.task.span))?;
                state.log.unknown_writes(
                    &state.hosts[*host].name,
                    "(whatever this task does)",
                    &step.task.span,
                    &refused,
                );
            }
            Meta::ClearFacts => {
                batch.iter().for_each(|it| Arc::make_mut(&mut state.var_store).clear_facts(it.host))
            }
            Meta::ClearHostErrors => {
                state.play.errors_cleared += 1;
                state.play.play_hosts.all.clone().iter().for_each(|it| clear_host_errors(state, it.host))
            }
        }
    }
    Ok(())
}

fn end_host(state: &mut RunState, host: HostId, uncertainty: &Uncertainty) {
    let play = &mut state.hosts[host].play;
    play.ended |= !uncertainty.exists();
    play.may_have_ended.add(&uncertainty.negated());
    state.play.play_hosts.mark_changed();
}

/// A failed host takes part again from the next play on.
fn clear_host_errors(state: &mut RunState, host: HostId) {
    if let Some(failure) = state.hosts[host].failure.take() {
        (state.hosts[host].play.ended, state.hosts[host].dropped) = (true, false);
        forgive(state, &failure);
    }
}

pub fn forgive(state: &mut RunState, failure: &Failure) {
    let errors = failure.errors.iter().flat_map(Error::each);
    state.log.diagnostics.extend(errors.map(|error| as_warning(error, "`clear_host_errors` forgives it")));
}
