//! Finds what a passing render hides.

mod false_strings;
mod groups;
pub mod rendered;
mod spelling;

use std::collections::HashSet;
use std::sync::Arc;

use crate::data::node::Node;
use crate::diagnostic::Rule;
use crate::diagnostic::{Code, Diagnostic};
use crate::project::{Failure, Options, Project, Run};
use crate::vars::{Level, VarStore};

pub struct Lint {
    pub findings: Vec<Diagnostic>,
    /// Findings of the rules that were allowed.
    pub allowed: usize,
    pub groups: groups::Tried,
    /// The render of the inventory as it is.
    pub run: Run,
}

/// Fails if the inventory does not render. What only a live host could tell is passed over.
pub fn lint(options: &Options, allow: &[Rule]) -> Result<Lint, Failure> {
    let options = Options { allow_unknown: true, ..options.clone() };
    let mut as_written = None;
    let project = Project::load_with(&Options { trace: true, ..options.clone() }, |inventory| {
        as_written = Some(inventory.clone());
        Ok(())
    })?;
    let run = project.render()?;

    let (mut findings, mut groups) = (Vec::new(), groups::Tried::default());
    if let Some(inventory) = as_written.filter(|_| !allow.contains(&Rule::UndefinedInGroup)) {
        (findings, groups) = groups::check(&options, &inventory, project.var_store().inventory());
    }
    let definitions = definitions(&run.var_store);
    findings.extend(spelling::check(&definitions, &run.var_store, &options));
    findings.extend(false_strings::check(&definitions, &run.var_store));
    findings.extend(project.install(|| rendered::check(&run.rendered.hosts, run.var_store.loader()))?);

    let found = findings.len();
    findings.retain(|finding| allow.iter().all(|rule| Code::Lint(*rule) != finding.code));
    Ok(Lint { allowed: found - findings.len(), findings, groups, run })
}

struct Definition {
    name: Arc<str>,
    node: Arc<Node>,
    /// A role's own variables are its interface, and need not be read on every run.
    in_role: bool,
}

/// Every variable that the user wrote, once for each place, in file order.
fn definitions(var_store: &VarStore) -> Vec<Definition> {
    let inventory = var_store.inventory();
    let mut seen = HashSet::new();
    let of_hosts = inventory.hosts().flat_map(|host| inventory.layers(host)).map(|layer| layer.vars);
    let of_hosts: Vec<_> = of_hosts.filter(|vars| seen.insert(Arc::as_ptr(vars))).collect();
    let of_tasks = var_store.layers_seen();
    let of_tasks = of_tasks.iter().filter(|layer| ![Level::Magic, Level::SetFact].contains(&layer.level));
    let layers = of_tasks
        .map(|layer| (&layer.vars, [Level::RoleDefaults, Level::RoleVars].contains(&layer.level)))
        .chain(of_hosts.iter().map(|vars| &**vars).chain([var_store.extra_vars()]).map(|vars| (vars, false)));
    let mut all = Vec::new();
    for (vars, in_role) in layers {
        all.extend(vars.iter().map(|(name, node)| Definition {
            name: name.clone(),
            node: node.clone(),
            in_role,
        }));
    }
    fn place(it: &Definition) -> (&std::path::Path, usize, &str) {
        (it.node.span.file().path(), it.node.span.range().start, &it.name)
    }
    all.sort_by(|one, other| place(one).cmp(&place(other)));
    all.dedup_by(|one, other| place(one) == place(other));
    all
}
