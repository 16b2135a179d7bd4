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
mod together;
mod unstable;
mod vars_files;
mod written;

use std::collections::HashSet;
use std::sync::Arc;

pub use finding::Finding;
use inspection::Inspector;
pub use together::Lint;

use crate::data::node::Node;
use crate::diagnostic::allowance::{Allowance, is_allowed_by_comment};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Code, Diagnostic, Rule};
use crate::input::loader::Loader;
use crate::inventory::Inventory;
use crate::jinja::observer::{Instability, Place, place};
use crate::project::{Failure, Options, Project};
use crate::run::UndecidedFile;
use crate::vars::{Level, VarStore};
use explore::Explored;
use explore::rendering::Rendering;
use reading::Source;

pub struct Request<'a> {
    pub options: &'a Options,
    pub allow: &'a [Allowance],
    /// The renders that the exploration may take. Without it, that follows from the project's size.
    pub explore: Option<usize>,
    /// What chooses this playbook among the others.
    pub scenario: Option<&'a str>,
    /// How many are searched together.
    pub playbooks: usize,
}

/// What the search of one playbook gave. It does not hold on to the renders.
pub struct Searched {
    findings: Vec<Finding>,
    /// Findings of the rules that were allowed.
    allowed: Vec<Finding>,
    groups: groups::Tried,
    explored: Explored,
    suspects_left: usize,
    undecided: Vec<UndecidedFile>,
    /// With the errors, if the inventory as it is does not render.
    warnings: Vec<Diagnostic>,
    has_failed: bool,
    /// The variables that it reads.
    reads: Vec<Arc<str>>,
    has_missing_roles: bool,
    loader: Arc<Loader>,
}

/// Fails only if there is nothing to search.
pub fn search(request: &Request) -> Result<Searched, Failure> {
    let shared = Some(request.options.shared.clone().unwrap_or_default());
    let options = Options { allow_unknown: true, shared, ..request.options.clone() };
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
    let mut searched = first.project.install(|| inspect(request, &options, &first, as_written.as_ref()))?;
    searched.allowed = searched.findings.extract_if(.., |it| is_allowed(it, request.allow)).collect();
    for finding in searched.findings.iter_mut().filter(|it| !it.reproduce.is_empty()) {
        let choice = request.scenario.into_iter().flat_map(|name| ["--scenario".into(), name.into()]);
        finding.reproduce.splice(0..0, choice);
    }
    Ok(match failure {
        Some(failure) => Searched { warnings: failure.diagnostics, has_failed: true, ..searched },
        None => searched,
    })
}

fn inspect(
    request: &Request,
    options: &Options,
    first: &Rendering,
    as_written: Option<&Inventory>,
) -> Result<Searched, Failure> {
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
            vars_files::check(var_store, options)?,
        ];
        findings.extend(of_variables.into_iter().flatten().map(Finding::new));
        findings.extend(overridden::check(var_store, options.is_member));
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
        let name = faults::undefined_name(error);
        known.causes.extend(name.map(|name| finding::Cause {
            code: Code::Lint(Rule::UndefinedName),
            place: None,
            subject: faults::subject_of_undefined(name, &source),
        }));
    }
    for mut more in [written::check(&source), rendered, on_new_hosts] {
        more.retain(|it| known.lacks(it));
        known.add(&more);
        findings.extend(more);
    }
    let count =
        request.explore.unwrap_or_else(|| explore::usual_count(&source, &first.seen, request.playbooks));
    let is_new =
        |it: &Finding| known.lacks(it) && !matches!(it.cause.code, Code::Lint(rule) if !is_wanted(rule));
    let mut outcome = if count == 0 {
        Default::default()
    } else {
        explored::check(&inspector, options, first, count, is_new)
    };
    findings.append(&mut outcome.findings);
    Ok(Searched {
        findings,
        allowed: Vec::new(),
        groups: tried,
        explored: outcome.explored,
        suspects_left: outcome.suspects_left,
        undecided: run.undecided.clone(),
        warnings: run.warnings.clone(),
        has_failed: false,
        reads: var_store.reads(),
        has_missing_roles: source.written.has_missing_roles,
        loader: var_store.loader().clone(),
    })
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
