//! Takes as many of Molecule's scenarios as `check` can run quickly. A large project has dozens that differ in a
//! few variables.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::Progress;
use super::draft::Draft;
use super::survey::LeftOut;
use super::trial::Trial;
use crate::project::{Failure, molecule};

/// For the scenarios of one role or collection: tasks and loop items, counted once for each host.
const MOST_TURNS: usize = 20_000;

/// Tries all other members, and takes the scenarios that there is no room for out of the draft.
pub fn try_as_many_as_fit(draft: &mut Draft, progress: Progress) -> Result<Trial, Failure> {
    let all = if draft.groups.is_empty() { Vec::new() } else { draft.settings()? };
    let mut waiting = BTreeMap::<_, Vec<_>>::new();
    for file in draft.groups.iter().flat_map(|it| &it.members).filter(|it| molecule::is_scenario(it)).rev() {
        waiting.entry(owner(file).to_owned()).or_default().push(file.clone());
    }
    let mut trial = Trial::default();
    for round in 0.. {
        let mut has_more = false;
        for (dir, files) in &mut waiting {
            let own = trial.runs.iter().filter(|((_, it), _)| molecule::is_scenario(it) && owner(it) == dir);
            let turns: Vec<_> = own.map(|(_, run)| run.extent.turns).collect();
            let spent: usize = turns.iter().sum();
            let room = (MOST_TURNS.saturating_sub(spent) * turns.len()).checked_div(spent).unwrap_or(1);
            // The next ones may be far larger than these.
            let taken = room.min(2 * turns.len() + 1).min(files.len());
            files.truncate(files.len() - taken);
            has_more |= taken > 0;
        }
        if round > 0 && !has_more {
            break;
        }
        let later: BTreeSet<_> = waiting.values().flatten().collect();
        let due: Vec<_> = all.iter().filter(|((_, member), _)| !later.contains(member)).cloned().collect();
        trial = trial.extend(&due, &draft.survey.root, progress)?;
    }
    let left: BTreeSet<PathBuf> = waiting.into_values().flatten().collect();
    for group in draft.groups.iter_mut().filter(|it| it.members.iter().all(|it| molecule::is_scenario(it))) {
        group.members.retain(|it| !left.contains(it));
        group.members.sort();
    }
    let reason = "more scenarios would slow `check`; add those that you want to `each`";
    draft.left_out.extend(left.into_iter().map(|path| LeftOut { path, reason: reason.into() }));
    Ok(trial)
}

fn owner(scenario: &Path) -> &Path {
    scenario.ancestors().nth(2).unwrap_or(scenario)
}
