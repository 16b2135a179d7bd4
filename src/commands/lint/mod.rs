//! Finds what a passing render hides.

mod false_strings;
#[expect(dead_code)]
mod finding;
mod groups;
mod joined_lines;
mod modes;
mod overridden;
#[expect(dead_code)]
pub mod rendered;
mod revisions;
mod spelling;
mod unstable;
mod vars_files;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

pub use finding::Finding;
use rayon::prelude::*;

use crate::data::node::Node;
use crate::diagnostic::allowance::{Allowance, is_allowed_by_comment};
use crate::diagnostic::{Diagnostic, Diagnostics, Rule};
use crate::hostfs::tree::Tree;
use crate::jinja::observer::{Observer, place};
use crate::project::{Failure, Options, Project, Run};
use crate::value;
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
    let (traced, observer) = (Options { trace: true, ..options.clone() }, Arc::new(Observer::default()));
    let project =
        Project::load_with(&Options { observer: Some(observer.clone()), ..traced.clone() }, |inventory| {
            as_written = Some(inventory.clone());
            Ok(())
        })?;
    let run = project.render()?;

    let is_wanted = |rule| !allow.iter().any(|it| it.rule == rule && it.is_everywhere());
    let (mut findings, mut groups) = (Vec::new(), groups::Tried::default());
    if let Some(inventory) = as_written {
        (findings, groups) = groups::check(&options, &inventory, project.var_store().inventory(), is_wanted);
    }
    let definitions = definitions(&run.var_store);
    findings.extend(spelling::check(&definitions, &run.var_store, &options));
    findings.extend(false_strings::check(&definitions, &run.var_store));
    findings.extend(overridden::check(&run.var_store));
    findings.extend(vars_files::check(&run.var_store, &options)?);
    let checked = rendered::Checked::default();
    let may_install = run.skipped.iter().any(|it| !["service", "systemd"].contains(&&*it.name));
    let mut read = project
        .install(|| rendered::check(&run.rendered.hosts, &checked, may_install, run.var_store.loader()))?;
    rendered::trace_lines(&mut read, &traced);
    let mut in_files = project.install(|| in_tasks(&run.rendered.hosts))?;
    let mut seen = std::mem::take(&mut *observer.seen.lock());
    seen.joins.sort_by_key(|span, _| place(span));
    in_files.extend(
        seen.joins.iter().flat_map(|(span, join)| joined_lines::check(&run.rendered.hosts, span, join)),
    );
    seen.unstable.sort_by_key(|span, _| place(span));
    if is_wanted(Rule::UnstableOrder) || is_wanted(Rule::Clock) {
        in_files.extend(unstable::check(&options, &run.rendered.hosts, &Vec::from_iter(seen.unstable)));
    }

    let all = findings
        .into_iter()
        .map(Finding::new)
        .chain(read)
        .chain(in_files.into_iter().map(Finding::about_path));
    let is_allowed = |finding: &Finding| {
        is_allowed_by_comment(&finding.diagnostic)
            || allow.iter().any(|it| it.covers(&finding.diagnostic, finding.path.as_deref()))
    };
    let (allowed, findings): (Vec<_>, Vec<_>) = all.partition(is_allowed);
    let findings = finding::merged(findings).iter().map(Finding::shown).collect();
    Ok(Lint { allowed: allowed.len(), findings, groups, run })
}

/// What is wrong with how tasks wrote each path, once for all the hosts that have the fault.
fn in_tasks(trees: &[Tree]) -> value::Result<Vec<(Arc<str>, Diagnostic)>> {
    let of_host = |tree: &Tree| Ok([modes::check(tree), revisions::check(tree)?].concat());
    let by_host = trees.par_iter().map(of_host).collect::<value::Result<Vec<_>>>()?;
    let mut by_path = BTreeMap::<_, Diagnostics>::new();
    for (tree, findings) in trees.iter().zip(by_host) {
        findings
            .into_iter()
            .for_each(|(path, finding)| by_path.entry(path).or_default().push(finding.on_host(tree.host())));
    }
    Ok(by_path
        .into_iter()
        .flat_map(|(path, all)| all.into_vec().into_iter().map(move |it| (path.clone(), it)))
        .collect())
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
