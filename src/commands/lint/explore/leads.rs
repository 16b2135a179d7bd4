//! What a render shows to be worth trying: the other outcome of each condition that it came to.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::rendering::Rendering;
use super::trial::{Basis, Knob, Trial};
use super::values::{Values, switch, with_second_item};
use super::wishes::{Current, Wisher};
use crate::commands::lint::reading::snippet::Snippet;
use crate::commands::lint::reading::test::{Operand, Test};
use crate::commands::lint::reading::{Names, Source, names_in};
use crate::data::node::Node;
use crate::diagnostic::source::Span;
use crate::jinja::observer::{Place, file_key, place};
use crate::modules::{ModuleKind, module_named};
use crate::run::written::unit_of;

/// Something that hosts come to.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Site {
    Task(Place),
    Template(PathBuf),
    Variable(Arc<str>),
}

/// What a render came to, without its files.
#[derive(Default)]
pub struct Visited {
    /// Each with its conditions, and whether some host did not skip it.
    tasks: Vec<(Span, Vec<Arc<Node>>, bool)>,
    pub sites: BTreeSet<Site>,
}

impl Visited {
    pub fn by(Rendering { seen, run, .. }: &Rendering) -> Self {
        let tasks: Vec<_> = seen
            .met
            .iter()
            .map(|(span, when)| (span.clone(), when.clone(), seen.tasks.contains(span)))
            .collect();
        let templates = seen.branches.keys().map(|it| Site::Template(file_key(it)));
        let variables = run.var_store.reads().into_iter().map(Site::Variable);
        let sites = tasks
            .iter()
            .map(|(span, ..)| Site::Task(place(span)))
            .chain(templates)
            .chain(variables)
            .collect();
        Self { tasks, sites }
    }
}

/// The settings that one site asks for, each with how much it may open.
pub struct Lead {
    pub site: Site,
    pub file: PathBuf,
    /// The variables that decide whether hosts come to the site.
    pub gates: Names,
    pub wishes: Vec<(Trial, usize)>,
}

const FOR_INCLUDE: usize = 24;
const FOR_TASK: usize = 4;
const FOR_BRANCH: usize = 3;
const FOR_VALUE: usize = 1;

pub struct Leads<'a> {
    source: &'a Source<'a>,
    values: &'a Values<'a>,
    /// A site is followed once, and once more when it is first reached or is met on another system.
    followed: HashSet<(Site, bool, Option<Arc<str>>)>,
    asked_for: HashSet<Knob>,
}

impl<'a> Leads<'a> {
    pub fn new(source: &'a Source<'a>, values: &'a Values<'a>) -> Self {
        Self { source, values, followed: HashSet::new(), asked_for: HashSet::new() }
    }

    /// Only those that no earlier render gave. `given` is what this one changed.
    pub fn of(&mut self, visited: &Visited, given: &Trial) -> Vec<Lead> {
        let (source, mut leads) = (self.source, Vec::new());
        let wisher = Wisher { source, values: self.values, given, depth: 0 };
        for (span, when, is_reached) in &visited.tasks {
            let site = Site::Task(place(span));
            let is_new = self.followed.insert((site.clone(), *is_reached, None));
            let system = given
                .system()
                .filter(|_| !is_reached && Knob::System.bears_on(&source.names_in_conditions(when)));
            if is_new
                || system.is_some_and(|it| self.followed.insert((site.clone(), false, Some(it.clone()))))
            {
                leads.extend(of_task(wisher, span, when, *is_reached));
            }
        }
        let is_new = |site: &&Site| {
            !matches!(site, Site::Task(_)) && self.followed.insert(((*site).clone(), true, None))
        };
        let others: Vec<_> = visited.sites.iter().filter(is_new).collect();
        for site in &others {
            let Site::Template(path) = site else { continue };
            let wishes = source
                .of_templates
                .get(path)
                .map(|it| in_snippet(wisher, it, FOR_BRANCH))
                .unwrap_or_default();
            leads.push(Lead {
                site: (*site).clone(),
                file: path.clone(),
                gates: source.gates(&unit_of(path)),
                wishes,
            });
        }
        self.asked_for
            .extend(leads.iter().flat_map(|it| &it.wishes).flat_map(|(wish, _)| wish.0.keys().cloned()));
        for site in others {
            let Site::Variable(name) = site else { continue };
            leads.extend(of_variable(wisher, name, self.asked_for.contains(&Knob::Variable(name.clone()))));
        }
        leads.iter_mut().for_each(|lead| lead.wishes.retain(|(wish, _)| !wish.is_empty()));
        leads.retain(|lead| !lead.wishes.is_empty());
        leads
    }
}

fn of_task(wisher: Wisher, span: &Span, when: &[Arc<Node>], is_reached: bool) -> Option<Lead> {
    let source = wisher.source;
    let (each, snippets) = source.task_at(span)?;
    let (task, kind) = (&each.task, module_named(each.task.action.name()).kind);
    // The way to a `fail` is a setting that the project refuses.
    if matches!(kind, ModuleKind::Fail | ModuleKind::Assert | ModuleKind::Debug | ModuleKind::Meta) {
        return None;
    }
    let condition = source.test_of(when);
    let items =
        task.loop_spec.as_ref().and_then(|spec| snippets.iter().find(|it| it.origin == spec.items.span));
    let runs = Test::All(vec![condition.clone(), items.map(|it| it.items.clone()).unwrap_or_default()]);
    let includes = matches!(kind, ModuleKind::IncludeTasks | ModuleKind::IncludeRole);
    let weight = if is_reached {
        FOR_VALUE
    } else if includes {
        FOR_INCLUDE
    } else {
        FOR_TASK
    };
    let mut wishes = weighed(wisher.ways(&runs, true), weight);
    if is_reached {
        let sets_names =
            task.register.is_some() || matches!(kind, ModuleKind::SetFact | ModuleKind::IncludeVars);
        let dropped = condition.atoms().into_iter().filter(|it| matches!(it, Test::Defined(_)));
        let skips = dropped.chain(sets_names.then_some(&condition)).flat_map(|it| wisher.ways(it, false));
        wishes.extend(weighed(skips.collect(), FOR_VALUE));
        wishes.extend(snippets.iter().flat_map(|it| in_snippet(wisher, it, FOR_VALUE)));
        let links = source
            .written
            .links
            .iter()
            .filter(|link| includes && link.task.as_ref().is_some_and(|it| it.span == task.span));
        for (name, value) in links.filter_map(|link| link.choice.as_ref()) {
            let subjects = source.templates_in(name).into_iter().flat_map(|it| it.printed);
            let tests =
                subjects.map(|subject| Test::Equals(subject, Operand::Constant(value.as_str().into())));
            wishes.extend(tests.flat_map(|it| weighed(wisher.ways(&it, true), FOR_INCLUDE)));
        }
    }
    if wishes.iter().all(|(wish, _)| wish.is_empty()) {
        return None;
    }
    let mut gates = source.gates(&each.within.unit);
    gates.extend(
        source.with_their_inputs(
            source
                .names_in_conditions(when)
                .into_iter()
                .chain(names_in(snippets).filter(|_| is_reached))
                .collect(),
        ),
    );
    Some(Lead { site: Site::Task(place(span)), file: file_key(span.file().path()), gates, wishes })
}

/// `is_asked_for` says that a condition has led to a change of it already.
fn of_variable(wisher: Wisher, name: &Arc<str>, is_asked_for: bool) -> Option<Lead> {
    let source = wisher.source;
    let file = file_key(source.variables.definitions(name).last()?.node.span.file().path());
    let mut wishes: Vec<_> =
        source.of_variables.get(name)?.iter().flat_map(|it| in_snippet(wisher, it, FOR_VALUE)).collect();
    let is_free =
        source.variables.is_settable(name) && !wisher.given.0.contains_key(&Knob::Variable(name.clone()));
    if let (Current::Constant(value), true) = (wisher.whole(name), is_free) {
        // Text such as `no` may be one of many words that a program takes.
        let is_switch = value.is_boolean() && !wisher.values.is_used_as_container(name)
            || wisher.values.is_used_as_flag(name);
        let flipped = switch(&value).filter(|(is_on, _)| is_switch && (*is_on || !is_asked_for));
        wishes.extend(flipped.map(|(is_on, other)| {
            (Trial::setting(name, &other, Basis::Stated), if is_on { FOR_VALUE } else { FOR_TASK })
        }));
        wishes
            .extend(with_second_item(&value).map(|it| (Trial::setting(name, &it, Basis::MadeUp), FOR_VALUE)));
    }
    if wishes.iter().all(|(wish, _)| wish.is_empty()) {
        return None;
    }
    let gates = source.role_of(&file).map(|dir| source.gates(&unit_of(dir))).unwrap_or_default();
    Some(Lead { site: Site::Variable(name.clone()), file, gates, wishes })
}

fn in_snippet(wisher: Wisher, snippet: &Snippet, weight: usize) -> Vec<(Trial, usize)> {
    let mut wishes = Vec::new();
    for (enclosing, test) in &snippet.tests {
        let Some(outer) = wisher.shortest_way(enclosing) else { continue };
        for (wanted, weight) in [(true, weight), (false, FOR_VALUE)] {
            let ways = wisher.ways(test, wanted).into_iter().filter(|it| it.agrees_with(&outer));
            wishes.extend(ways.map(|it| (it.with(&outer), weight)));
        }
    }
    wishes
}

fn weighed(ways: Vec<Trial>, weight: usize) -> Vec<(Trial, usize)> {
    ways.into_iter().map(|it| (it, weight)).collect()
}
