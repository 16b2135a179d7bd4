//! Finds what a passing render hides: in the code as it is written, in what it renders, and under other settings.

pub mod accepted;
mod calls;
pub mod explore;
mod explored;
mod false_strings;
mod faults;
mod finding;
mod groups;
mod inspection;
mod joined_lines;
mod modes;
mod overridden;
pub mod reading;
pub mod rendered;
mod revisions;
mod spelling;
mod unstable;
mod vars_files;
mod written;

use std::collections::HashSet;
use std::sync::Arc;

use accepted::Accepted;
pub use finding::Finding;
use inspection::Inspector;

use crate::data::node::Node;
use crate::diagnostic::allowance::{Allowance, is_allowed_by_comment};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Code, Diagnostic, Rule};
use crate::inventory::Inventory;
use crate::jinja::observer::{Instability, Place, place};
use crate::project::{Failure, Options, Project, Run};
use crate::vars::{Level, VarStore};
use explore::Explored;
use explore::rendering::Rendering;
use reading::Source;

pub struct Request<'a> {
    pub options: &'a Options,
    pub allow: &'a [Allowance],
    /// The renders that the exploration may take. Without it, that follows from the project's size.
    pub explore: Option<usize>,
    pub accepted: Accepted,
    /// Today's findings become the accepted ones.
    pub accepts: bool,
}

pub struct Lint {
    pub findings: Vec<Finding>,
    /// Findings of the rules that were allowed.
    pub allowed: usize,
    pub accepted: usize,
    /// Accepted findings that were not met.
    pub accepted_in_vain: usize,
    pub groups: groups::Tried,
    pub explored: Explored,
    pub suspects_left: usize,
    /// The render of the inventory as it is.
    pub run: Run,
}

/// Fails if the inventory does not render, and then adds what it finds to the errors.
pub fn lint(request: Request) -> Result<Lint, Failure> {
    let options = Options { allow_unknown: true, ..request.options.clone() };
    let mut as_written = None;
    let keep = |inventory: &mut Inventory| {
        as_written = Some(inventory.clone());
        Ok(())
    };
    let (first, failure) =
        match Rendering::with(&options, false, |observed| Project::load_with(observed, keep)) {
            Ok(first) => (first, None),
            Err(failure) if failure.io => return Err(failure),
            Err(failure) => (Rendering::of(&options)?, Some(failure)),
        };
    let as_written = as_written.filter(|_| failure.is_none());
    let (mut findings, groups, outcome) =
        first.project.install(|| search(&request, &options, &first, as_written.as_ref()))?;
    let count = findings.len();
    findings.retain(|it| !is_allowed(it, request.allow));
    let (allowed, mut findings) = (count - findings.len(), finding::merged(findings));
    let (Request { mut accepted, accepts, .. }, secrets) =
        (request, first.project.var_store().loader().secrets());
    if accepts && failure.is_none() {
        accepted.write(&findings, secrets)?;
    }
    let count = findings.len();
    let accepted_in_vain = accepted.remove_from(&mut findings, secrets);
    let is_same = |finding: &Finding, other: &Diagnostic| {
        finding.diagnostic.span.is_some() && finding.diagnostic.span == other.span
    };
    match failure {
        None => {
            let mut run = first.run;
            let is_met_by_a_task =
                |it: &Diagnostic| [Code::UndefinedVariable, Code::MissingHandler].contains(&it.code);
            run.warnings.retain(|warning| {
                !(is_met_by_a_task(warning) && findings.iter().any(|it| is_same(it, warning)))
            });
            let explored::Outcome { explored, suspects_left, .. } = outcome;
            Ok(Lint {
                accepted: count - findings.len(),
                findings,
                allowed,
                accepted_in_vain,
                groups,
                explored,
                suspects_left,
                run,
            })
        }
        Some(mut failure) => {
            findings.retain(|finding| !failure.diagnostics.iter().any(|error| is_same(finding, error)));
            failure.diagnostics.splice(0..0, findings.iter().map(Finding::shown));
            Err(failure)
        }
    }
}

fn search(
    request: &Request,
    options: &Options,
    first: &Rendering,
    as_written: Option<&Inventory>,
) -> Result<(Vec<Finding>, groups::Tried, explored::Outcome), Failure> {
    let is_wanted = |rule| !request.allow.iter().any(|it| it.rule == rule && it.is_everywhere());
    let (run, var_store) = (&first.run, &first.run.var_store);
    let source = Source::read(var_store, &first.project.playbooks(), &first.seen, options);
    let inspector = Inspector::new(&source);
    let (mut findings, mut tried) = (Vec::new(), groups::Tried::default());
    let mut rendered = inspector.findings(first)?;
    rendered::trace_lines(&mut rendered, options);
    let mut on_new_hosts = Vec::new();
    if let Some(inventory) = as_written {
        (findings, on_new_hosts, tried) =
            groups::check(options, inventory, first.project.var_store().inventory(), &inspector, is_wanted);
        let of_variables = [
            spelling::check(&definitions(var_store), &source, options),
            overridden::check(var_store),
            vars_files::check(var_store, options)?,
        ];
        findings.extend(of_variables.into_iter().flatten().map(Finding::new));
        if is_wanted(Rule::UnstableOrder) || is_wanted(Rule::Clock) {
            rendered.extend(
                unstable::check(options, &run.rendered.hosts, &unstable_in(first, |_| true))
                    .into_iter()
                    .map(Finding::about_path),
            );
        }
    }
    let mut known = Known::default();
    known.add(&findings);
    for (span, error) in &first.seen.waived {
        known.places.insert(place(span));
        let name = faults::undefined_name(error).map(String::from);
        known.causes.extend(name.map(|subject| finding::Cause {
            code: Code::Lint(Rule::UndefinedName),
            place: None,
            subject,
        }));
    }
    for mut more in [written::check(&source), rendered, on_new_hosts] {
        more.retain(|it| known.lacks(it));
        known.add(&more);
        findings.extend(more);
    }
    let count = request.explore.unwrap_or_else(|| explore::usual_count(&source, &first.seen));
    let is_new =
        |it: &Finding| known.lacks(it) && !matches!(it.cause.code, Code::Lint(rule) if !is_wanted(rule));
    let mut outcome = if count == 0 {
        Default::default()
    } else {
        explored::check(&inspector, options, first, count, is_new)
    };
    findings.append(&mut outcome.findings);
    Ok((findings, tried, outcome))
}

/// What is reported already. A task that is wrong as it is written also fails wherever it runs.
#[derive(Default)]
struct Known {
    causes: HashSet<finding::Cause>,
    places: HashSet<Place>,
}

impl Known {
    fn add(&mut self, findings: &[Finding]) {
        self.causes.extend(findings.iter().map(|it| it.cause.clone()));
        self.places.extend(
            findings
                .iter()
                .filter(|it| it.path.is_none())
                .flat_map(|it| [&it.diagnostic.span, &it.task])
                .flatten()
                .map(place),
        );
    }

    fn lacks(&self, finding: &Finding) -> bool {
        let is_failure = matches!(
            finding.cause.code,
            Code::Lint(Rule::FailingTask | Rule::MissingSource | Rule::BrokenTemplate | Rule::UndefinedName)
        );
        let is_there = [&finding.diagnostic.span, &finding.task]
            .into_iter()
            .flatten()
            .any(|it| self.places.contains(&place(it)));
        !(self.causes.contains(&finding.cause) || is_failure && is_there)
    }
}

fn unstable_in(rendering: &Rendering, is_wanted: impl Fn(&Span) -> bool) -> Vec<(Span, Instability)> {
    let mut sources = rendering.seen.unstable.clone();
    sources.retain(|span, _| is_wanted(span));
    sources.sort_by_key(|span, _| place(span));
    sources.into_iter().collect()
}

fn is_allowed(finding: &Finding, allow: &[Allowance]) -> bool {
    is_allowed_by_comment(&finding.diagnostic)
        || allow.iter().any(|it| it.covers(&finding.diagnostic, finding.path.as_deref()))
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
