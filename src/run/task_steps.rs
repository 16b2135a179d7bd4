//! Adds the steps that a task gave to the run, with the handlers that they notify or belong to.

use std::sync::Arc;

use super::state::RunState;
use super::state::hosts::TargetHost;
use super::steps::{Key, Keyword};
use super::worker::effect::HostReport;

pub fn record_steps(state: &mut RunState, targets: &[TargetHost], reports: &[HostReport]) {
    let listed = targets.iter().zip(reports).filter(|(_, report)| !report.steps.is_empty());
    let mut runs: Vec<_> = listed.map(|(target, report)| (target.host, report.steps.clone())).collect();
    // The order of the inventory does not matter to one task, so it must not show.
    runs.sort_by_key(|(host, _)| &state.hosts[*host].name);
    let RunState { recorder, play, var_store, .. } = state;
    for entry in recorder.add_task(&runs) {
        let step = &entry.step;
        if play.handlers.current.is_none() && step.notified().next().is_none() {
            continue;
        }
        let mut keywords: Vec<_> = step.keywords.iter().filter(|it| it.key != Key::Notify).cloned().collect();
        keywords.extend(play.handlers.current.clone().map(|label| Keyword::new(Key::Handler, label)));
        for name in step.values(&Key::Notify) {
            let reached =
                name.as_str().map(|it| play.handlers.notified_by(&it.into(), &mut play.variables, var_store));
            let labels: Vec<_> = reached
                .iter()
                .flat_map(|it| it.iter())
                .map(|&at| play.handlers.all[at].label().into())
                .collect();
            let labels = if labels.is_empty() { vec![name.clone()] } else { labels };
            keywords.extend(labels.into_iter().map(|label| Keyword::new(Key::Notify, label)));
        }
        entry.step = Arc::new(step.with(step.arguments.clone(), keywords));
    }
}
