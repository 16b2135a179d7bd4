//! Turns a scenario that has `each` into one scenario for each of its members.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::each::{self, Match};
use crate::diagnostic::{Code, Diagnostic};
use crate::input::files;
use crate::project::options::Settings;
use crate::project::shared::Shared;
use crate::value::Result;

/// What one `each` matches.
pub struct Family {
    /// The directory in which the members' golden trees lie side by side.
    pub golden: Option<PathBuf>,
    /// Those of all its members, chosen or not.
    pub names: Vec<String>,
}

#[derive(Clone)]
pub struct Member {
    pub family: Arc<Family>,
    pub path: PathBuf,
}

/// `playbooks` are those of the command line. One that is a member is run as such, and any others in place of `each`.
pub fn expand(scenarios: Vec<Settings>, playbooks: Option<&[PathBuf]>, root: &Path) -> Result<Vec<Settings>> {
    let (mut all, shared) = (Vec::new(), Arc::<Shared>::default());
    for scenario in &scenarios {
        if scenario.each.is_empty() {
            all.push(scenario.clone());
            continue;
        }
        let matches = each::matches(&scenario.each, root)?;
        if matches.is_empty() {
            return Err(Diagnostic::error(
                Code::Settings,
                "`each` matches no playbook, Molecule scenario or role",
            )
            .into());
        }
        let names = matches.iter().map(|it| it.name.clone()).collect();
        let family = Arc::new(Family { golden: scenario.golden.clone(), names });
        for found in matches {
            let mut own = scenario.clone();
            found.apply(&mut own.options, root)?;
            let Match { name, path } = found;
            (own.options.is_member, own.options.shared) = (true, Some(shared.clone()));
            [&mut own.output, &mut own.golden].into_iter().flatten().for_each(|dir| dir.push(&name));
            own.scenario = Some(own.scenario.map_or(name.clone(), |outer| format!("{outer}/{name}")));
            all.push(Settings { member: Some(Member { family: family.clone(), path }), ..own });
        }
    }
    let Some(playbooks) = playbooks else { return Ok(all) };
    let is_given =
        |it: &Member| matches!(playbooks, [only] if files::absolute(only) == files::absolute(&it.path));
    all.retain(|it| it.member.as_ref().is_some_and(is_given));
    Ok(if all.is_empty() { scenarios } else { all })
}
