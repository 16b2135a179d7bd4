//! The setting `playbook_vars_root`, which we honour only where it changes nothing.

use std::path::Path;

use super::plan::step::TaskStep;
use crate::input::ansible_cfg::VarsRoot;
use crate::input::files;
use crate::value::{Error, Result};

/// Refuses a task that would read other `group_vars` or `host_vars` than those beside the playbook.
pub fn check_vars_root(root: VarsRoot, step: &TaskStep, playbook_dir: &Path) -> Result<()> {
    let most = match root {
        VarsRoot::Top => return Ok(()),
        VarsRoot::Bottom => 1,
        VarsRoot::All => usize::MAX,
    };
    let has_variables =
        |dir: &&Path| ["group_vars", "host_vars"].iter().any(|name| files::is_dir(&dir.join(name)));
    let task_dir = step.task.span.file().path().parent().unwrap_or(playbook_dir);
    // The search path ends with the playbook's directory, which counts here only if the task is in it.
    let dirs = step
        .frame
        .search_path
        .iter()
        .map(|dir| &**dir)
        .filter(|dir| *dir != playbook_dir || *dir == task_dir);
    if dirs.take(most).filter(has_variables).eq([playbook_dir].into_iter().filter(has_variables)) {
        return Ok(());
    }
    let what =
        "a `playbook_vars_root` that gives this task other `group_vars` or `host_vars` than `top` would";
    Err(Error::unsupported(what).at(&step.task.span))
}
