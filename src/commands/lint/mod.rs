//! Finds what a passing render hides.

mod false_strings;
mod groups;
mod overridden;
pub mod rendered;
mod spelling;
mod vars_files;

use std::collections::HashSet;
use std::sync::Arc;

use crate::data::node::Node;
use crate::diagnostic::Diagnostic;
use crate::diagnostic::allowance::{Allowance, is_allowed_by_comment};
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
pub fn lint(options: &Options, allow: &[Allowance]) -> Result<Lint, Failure> {
    let options = Options { allow_unknown: true, ..options.clone() };
    let mut as_written = None;
    let project = Project::load_with(&Options { trace: true, ..options.clone() }, |inventory| {
        as_written = Some(inventory.clone());
        Ok(())
    })?;
    let run = project.render()?;

    let (mut findings, mut groups) = (Vec::new(), groups::Tried::default());
    if let Some(inventory) = as_written {
        let is_wanted = |rule| !allow.iter().any(|it| it.rule == rule && it.is_everywhere());
        (findings, groups) = groups::check(&options, &inventory, project.var_store().inventory(), is_wanted);
    }
    let definitions = definitions(&run.var_store);
    findings.extend(spelling::check(&definitions, &run.var_store, &options));
    findings.extend(false_strings::check(&definitions, &run.var_store));
    findings.extend(overridden::check(&run.var_store));
    findings.extend(vars_files::check(&run.var_store, &options)?);
    let in_files = project.install(|| rendered::check(&run.rendered.hosts, run.var_store.loader()))?;

    let found = findings.len() + in_files.len();
    let all = findings
        .into_iter()
        .map(|it| (None, it))
        .chain(in_files.into_iter().map(|(path, it)| (Some(path), it)));
    let is_reported = |(path, finding): &(Option<Arc<str>>, Diagnostic)| {
        !is_allowed_by_comment(finding) && !allow.iter().any(|it| it.covers(finding, path.as_deref()))
    };
    let findings: Vec<_> = all.filter(is_reported).map(|(_, finding)| finding).collect();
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
