//! Names that are read and defined nowhere, and keywords that are set as variables.

use std::collections::{BTreeMap, BTreeSet};

use crate::commands::lint::finding::Finding;
use crate::commands::lint::reading::mentions::Mention;
use crate::commands::lint::reading::snippet::Usage;
use crate::commands::lint::reading::variables::{Origin, is_ansibles};
use crate::commands::lint::reading::{Source, names_in};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Rule, near_spelling};
use crate::jinja::observer::file_key;
use crate::modules::{ModuleKind, module_named};
use crate::secrets::signs;

/// Each keyword that people set as a variable, and the variable that does its job.
const KEYWORDS: [(&str, Option<&str>); 6] = [
    ("environment", None),
    ("gather_facts", None),
    ("become", Some("ansible_become")),
    ("become_user", Some("ansible_become_user")),
    ("become_method", Some("ansible_become_method")),
    ("remote_user", Some("ansible_user")),
];

pub fn check(source: &Source) -> Vec<Finding> {
    [undefined(source), keywords(source)].concat()
}

/// Where each name is read that nothing defines.
fn missing<'a>(source: &'a Source) -> BTreeMap<&'a str, Vec<Span>> {
    let locals: BTreeSet<_> = source.of_templates.values().flat_map(|it| &it.locals).collect();
    // Nothing says how a template that no task names is used.
    let templates =
        source.of_templates.iter().filter(|(path, _)| source.in_use.contains(*path)).map(|(_, it)| it);
    let tasks = source
        .written
        .tasks
        .iter()
        .zip(&source.of_tasks)
        .filter(|(it, _)| !it.within.may_fail)
        .flat_map(|(_, it)| it);
    let in_code: Vec<_> = tasks.chain(source.of_keywords.iter().flatten()).chain(templates).collect();
    // A definition counts if it wins and is read, so a default may stand for "set this".
    let read: BTreeSet<_> = source.snippets().flat_map(|it| &it.reads).map(|it| &it.name).collect();
    let winning =
        source.of_variables.iter().filter(|(name, _)| read.contains(name)).flat_map(|(name, snippets)| {
            let is_overridden = source.variables.definitions(name).len() > 1;
            snippets.iter().filter(move |_| !is_overridden)
        });
    let mut missing = BTreeMap::<&str, Vec<_>>::new();
    for snippet in in_code.into_iter().chain(winning) {
        for read in snippet.reads.iter().filter(|it| {
            !source.variables.is_defined(&it.name) && !is_ansibles(&it.name) && !locals.contains(&it.name)
        }) {
            missing.entry(&read.name).or_default().push(snippet.span(&read.range));
        }
    }
    missing
}

fn undefined(source: &Source) -> Vec<Finding> {
    let missing = missing(source);
    let excused = mentions(source, &missing.keys().copied().collect());
    let is_unsure =
        source.texts.has_vault || source.written.has_missing_roles || source.var_store.inventory().is_open;
    let mut findings = Vec::new();
    for (name, spans) in missing.into_iter().filter(|(name, _)| !excused.contains_key(name)) {
        let near = meant(name, source).filter(|_| !name.starts_with("vault_"));
        // What we cannot read may define it, and a secret is kept out of the repository on purpose.
        if near.is_some() || !(is_unsure || name.starts_with("vault_") || signs::is_credential(name)) {
            let finding = Rule::UndefinedName.finding(format!("`{name}` is defined nowhere"));
            let finding = near.iter().fold(finding, |it, near| it.help(format!("did you mean `{near}`?")));
            findings.extend(
                spans.iter().map(|span| Finding::new(finding.clone().at(span)).about(name).anywhere()),
            );
        }
    }
    findings
}

/// A role that lacks a good part of what it reads takes that from its user, and has not just forgotten a default.
fn left_to_the_user<'a>(source: &'a Source) -> BTreeSet<&'a str> {
    const LEAST: usize = 3;
    const ONE_IN: usize = 15;
    let (missing, mut read) = (missing(source), BTreeMap::<_, BTreeSet<&str>>::new());
    for snippet in source.snippets() {
        let Some(role) = source.role_of(&file_key(snippet.origin.file().path())) else { continue };
        read.entry(role).or_default().extend(snippet.reads.iter().map(|it| &*it.name));
    }
    let lacks_many = |names: &BTreeSet<&str>| {
        let lacking = names.iter().filter(|it| missing.contains_key(*it)).count();
        lacking >= LEAST && lacking * ONE_IN >= names.len()
    };
    let names = read.into_values().filter(lacks_many).flatten();
    names.filter(|it| missing.contains_key(it) && meant(it, source).is_none()).collect()
}

/// A defined name with nearly the same letters, or with the same words in another order.
fn meant<'a>(name: &str, source: &'a Source) -> Option<&'a str> {
    let names = || source.variables.by_name.keys().map(|it| &**it);
    let is_shuffled = |other: &&str| {
        other.len() == name.len() && BTreeSet::from_iter(other.split('_')) == name.split('_').collect()
    };
    names().find(is_shuffled).or_else(|| {
        near_spelling(name, names().filter(|it| crate::commands::lint::spelling::is_slip(name, it)))
    })
}

/// Those of `names` that the project tells its user to supply.
pub fn expected<'a>(source: &Source, names: &BTreeSet<&'a str>) -> BTreeSet<&'a str> {
    mentions(source, names).into_iter().filter(|(_, it)| *it == Mention::Told).map(|(name, _)| name).collect()
}

fn mentions<'a>(source: &Source, names: &BTreeSet<&'a str>) -> BTreeMap<&'a str, Mention> {
    if names.is_empty() {
        return BTreeMap::new();
    }
    let of_variables = source.variables.by_name.values().flatten().map(|it| it.node.span.file().path());
    let paths: BTreeSet<_> =
        of_variables.chain(source.snippets().map(|it| it.origin.file().path())).collect();
    let read: BTreeSet<_> = paths.into_iter().map(file_key).collect();
    let mut mentions = source.texts.mentions(names, |path| read.contains(path));
    let guarded = source
        .snippets()
        .flat_map(|it| &it.reads)
        .filter(|it| it.usage == Usage::Guarded)
        .map(|it| it.name.clone());
    let guards = source.written.tasks.iter().zip(&source.of_tasks);
    let guards = guards.filter(|(it, _)| {
        matches!(module_named(it.task.action.name()).kind, ModuleKind::Assert | ModuleKind::Fail)
    });
    let told = guarded.chain(guards.flat_map(|(_, it)| names_in(it)));
    mentions.extend(told.filter_map(|name| Some((*names.get(&*name)?, Mention::Told))));
    let left = left_to_the_user(source);
    let settings = names.iter().filter(|name| left.contains(*name) || is_in_family(name, source));
    mentions.extend(settings.map(|name| (*name, Mention::Told)));
    mentions
}

/// Three or more undefined names of one file that start alike are a feature's settings, and no slips.
fn is_in_family(name: &str, source: &Source) -> bool {
    let reading = source.snippets().filter(|it| it.reads.iter().any(|read| &*read.name == name));
    let files: BTreeSet<_> = reading.map(|it| it.origin.file().path()).collect();
    let beside: Vec<_> = source
        .snippets()
        .filter(|it| files.contains(it.origin.file().path()))
        .flat_map(|it| &it.reads)
        .collect();
    let is_kin = |other: &&str| {
        other.split('_').next() == name.split('_').next() && !source.variables.is_defined(other)
    };
    let mut family: BTreeSet<_> = beside.iter().map(|it| &*it.name).filter(is_kin).collect();
    beside.iter().filter(|it| it.usage == Usage::Guarded).for_each(|it| _ = family.remove(&*it.name));
    family.len() >= 3 && family.contains(name) && meant(name, source).is_none()
}

fn keywords(source: &Source) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (name, instead) in KEYWORDS {
        let settings = source.variables.definitions(name).iter().filter(|it| it.origin == Origin::Setting);
        for definition in
            settings.filter(|_| !source.snippets().flat_map(|it| &it.reads).any(|it| &*it.name == name))
        {
            let help = match instead {
                Some(variable) => format!("set `{variable}`"),
                None => format!(
                    "give the variable another name, and write `{name}: \"{{{{ NAME }}}}\"` in the play"
                ),
            };
            let finding = Rule::KeywordAsVariable
                .finding(format!("`{name}` is a keyword, and does nothing as a variable"));
            let is_label = name == "environment" && definition.node.as_map().is_none();
            findings.extend((!is_label).then(|| Finding::new(finding.at(&definition.node.span).help(help))));
        }
    }
    findings
}
