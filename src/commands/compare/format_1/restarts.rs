//! Releases up to 0.2.0 took a handler's command line for a restart. The handler itself is compared as a task.

use crate::commands::compare::pair::Difference;
use crate::modules::{Family, module_named};
use crate::output::Snapshot;

/// Whether a file has only lost restarts, on a host with a handler that runs a command.
pub fn explain(difference: &Difference, trees: [&Snapshot; 2]) -> bool {
    let items = trees.map(|tree| tree.hosts.get(&difference.host)?.paths.get(&difference.path));
    let ([Some(old), Some(new)], Some(review)) = (items, &trees[1].review) else { return false };
    let mut handlers = review.run.entries.iter().filter(|entry| {
        entry.step.handler().is_some()
            && matches!(module_named(&entry.step.module).family, Family::Command | Family::Shell)
    });
    !difference.reaches_host()
        && new.restart.iter().all(|it| old.restart.contains(it))
        && handlers.any(|it| it.hosts.iter().any(|&host| review.run.hosts[host as usize] == difference.host))
}
