//! Renders made-up hosts, and reports what is undefined for them.
//!
//! A variable of one group passes unnoticed in another's tasks while every host is in both.
//! So does a fault in the branch for "not the first host" while a group has only one.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::finding::Finding;
use super::inspection::Inspector;
use crate::commands::lint::explore::rendering::Rendering;
use crate::data::node::{Node, Vars};
use crate::diagnostic::Rule;
use crate::diagnostic::source::{SourceFile, Span};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::inventory::{HostId, Inventory, InventoryLevel};
use crate::jinja::observer::Fault;
use crate::project::{Failure, Options, Project};
use crate::value::{Cause, Missing};

/// An inventory with more aliases than this has one for each service, and a render for each would take hours.
const ALIASES: usize = 8;

#[derive(Default)]
pub struct Tried {
    pub groups: Vec<Arc<str>>,
    /// Groups that only stand for one other, when there are too many to try.
    pub aliases_left_out: Vec<Arc<str>>,
    /// Groups whose host stopped early for another reason, such as a failed `assert`, and that reason.
    pub cut_short: Vec<(Arc<str>, Diagnostic)>,
}

struct MadeUp {
    name: String,
    /// What an undefined variable on it breaks.
    rule: Rule,
    group: Arc<str>,
    span: Span,
    /// The real host whose inventory file it is taken to be in.
    sibling: HostId,
    /// A real member's own variables, since a new host would be given an address and the like too.
    vars: Vars,
    /// The groups that all its real members are also in. A second host joins them too.
    also_in: Vec<Arc<str>>,
    has_members: bool,
}

/// `loaded` is `as_written` with the variables beside the playbook, and with an installer's groups.
/// What is undefined comes first, and then what the other rules find in those hosts' files.
pub fn check(
    options: &Options,
    as_written: &Inventory,
    loaded: &Inventory,
    inspector: &Inspector,
    is_wanted: impl Fn(Rule) -> bool,
) -> (Vec<Finding>, Vec<Finding>, Tried) {
    let mut hosts = made_up_hosts(as_written, loaded);
    hosts.extend(second_hosts(as_written, loaded));
    hosts.retain(|host| is_wanted(host.rule));
    let is_alias = |host: &MadeUp| {
        host.rule == Rule::UndefinedInGroup
            && as_written.own_hosts(&host.group).is_empty()
            && !as_written.children(&host.group).is_empty()
    };
    let has_too_many = hosts.iter().filter(|host| is_alias(host)).count() > ALIASES;
    let left_out = hosts.extract_if(.., |host| has_too_many && is_alias(host));
    let mut tried = Tried {
        aliases_left_out: left_out.map(|host| host.group).collect(),
        groups: hosts.iter().map(|host| host.group.clone()).collect::<IndexSet<_>>().into_iter().collect(),
        ..Tried::default()
    };
    // One render settles the usual case, however many groups there are.
    let together = (!hosts.is_empty()).then(|| render(options, &hosts, true).ok()).flatten();
    let by_name = together.iter().flat_map(|it| read_by_name(it, &hosts)).collect::<HashSet<_>>();
    if let Some(rendering) = together.filter(|it| is_sound(it, &by_name)) {
        let note = format!("with a made-up host in `{}`", tried.groups.join("`, `"));
        let found = rendering.project.install(|| inspector.findings(&rendering)).unwrap_or_default();
        let noted = |it: Finding| Finding { diagnostic: it.diagnostic.clone().note(&note), ..it };
        return (Vec::new(), found.into_iter().filter(|it| it.path.is_some()).map(noted).collect(), tried);
    }
    let mut findings = IndexMap::<_, (Diagnostic, Vec<&MadeUp>)>::new();
    for host in suspects(options, &hosts, &by_name) {
        let (undefined, other): (Vec<_>, Vec<_>) = errors(options, std::slice::from_ref(host))
            .into_iter()
            .partition(|error| error.code == Code::UndefinedVariable);
        let is_new = |error: &Diagnostic| {
            !tried.cut_short.iter().any(|(group, said)| *group == host.group && said.span == error.span)
        };
        let stop = other.into_iter().next().filter(is_new);
        tried.cut_short.extend(stop.map(|error| (host.group.clone(), error)));
        for error in undefined.into_iter().filter(|it| !by_name.contains(&it.span)) {
            let (_, hosts) =
                findings.entry((error.span.clone(), error.message.clone())).or_insert((error, Vec::new()));
            hosts.extend(hosts.first().is_none_or(|first| first.rule == host.rule).then_some(host));
        }
    }
    let finding = |(error, hosts): (Diagnostic, Vec<_>)| {
        let subject = error.message.clone();
        Finding::new(finding(error, &hosts)).about(subject).anywhere()
    };
    (findings.into_values().map(finding).collect(), Vec::new(), tried)
}

/// Where a dict is asked for a made-up host's name. A real new host would be given its entry.
fn read_by_name(rendering: &Rendering, hosts: &[MadeUp]) -> Vec<Option<Span>> {
    let is_of_name = |fault: &&Fault| match fault.error.cause() {
        Cause::Undefined(Missing { key: Some(key), .. }) => {
            hosts.iter().any(|it| key.as_str().is_some_and(|key| key.contains(&it.name)))
        }
        _ => false,
    };
    rendering.seen.faults.iter().filter(is_of_name).map(|it| it.described.span.clone()).collect()
}

fn is_sound(rendering: &Rendering, by_name: &HashSet<Option<Span>>) -> bool {
    let errors = rendering.run.warnings.iter().filter(|it| it.severity == Severity::Error);
    let faults = rendering.seen.faults.iter().filter(|it| it.is_certain).map(|it| &it.described);
    errors.chain(faults).all(|it| by_name.contains(&it.span))
}

/// Of hosts that are not sound together, those that may be at fault. Halving spares most of a large inventory a render.
fn suspects<'a>(options: &Options, hosts: &'a [MadeUp], by_name: &HashSet<Option<Span>>) -> Vec<&'a MadeUp> {
    if hosts.len() <= 4 {
        return hosts.iter().collect();
    }
    let parts = hosts.chunks(hosts.len().div_ceil(2));
    let unsound = parts.filter(|part| !render(options, part, true).is_ok_and(|it| is_sound(&it, by_name)));
    unsound.flat_map(|part| suspects(options, part, by_name)).collect()
}

fn finding(error: Diagnostic, hosts: &[&MadeUp]) -> Diagnostic {
    let mut groups: Vec<_> = hosts.iter().map(|host| format!("`{}`", host.group)).collect();
    groups.dedup();
    let (groups, rule) = (groups.join(" or "), hosts[0].rule);
    let is_second = rule == Rule::UndefinedForSecondHost;
    let whom = if is_second {
        format!("with a second host in {groups}")
    } else {
        format!("for a host in {groups} alone")
    };
    let mut finding = rule.finding(format!("{whom}, {}", error.message));
    finding.notes.extend(hosts.iter().take(1).map(|MadeUp { group, also_in, has_members, .. }| {
        match &**also_in {
            _ if is_second => format!("it passes today because `{group}` has one host"),
            _ if !has_members => format!("it passes today because `{group}` is empty"),
            [] => format!("it passes today because every host in `{group}` is also in another group"),
            _ => format!(
                "it passes today because every host in `{group}` is also in `{}`",
                also_in.join("` and `")
            ),
        }
    }));
    finding.notes.extend(error.notes);
    Diagnostic { span: error.span, related: error.related, help: error.help, ..finding }
}

fn errors(options: &Options, hosts: &[MadeUp]) -> Vec<Diagnostic> {
    let mut errors = render(options, hosts, false).err().map_or_else(Vec::new, |it| it.diagnostics);
    errors.retain(|each| each.severity == Severity::Error);
    errors
}

fn render(options: &Options, hosts: &[MadeUp], goes_on: bool) -> Result<Rendering, Failure> {
    let names = || hosts.iter().map(|host| &*host.name);
    let limit = options.limit.as_deref().map(|_| names().collect::<Vec<_>>().join(","));
    let add_hosts = |inventory: &mut Inventory| {
        hosts.iter().try_for_each(|MadeUp { name, rule, group, span, sibling, vars, also_in, .. }| {
            let host = inventory.add_host_beside(*sibling, name, span)?;
            let others = also_in.iter().filter(|_| *rule == Rule::UndefinedForSecondHost);
            others
                .chain([group])
                .try_for_each(|group| inventory.add_to_group(group, host, span).map(drop))?;
            vars.iter().for_each(|(name, value)| inventory.set_host_var(host, name.clone(), value.clone()));
            Ok(())
        })
    };
    Rendering::with(&Options { limit, has_made_up_hosts: true, ..options.clone() }, goes_on, |observed| {
        let mut project = Project::load_with(observed, add_hosts)?;
        // Supplied facts cover only real hosts. A new one would have its own, which we cannot know.
        names().filter(|_| options.facts.is_some()).for_each(|name| project.take_facts_as_gathered(name));
        Ok(project)
    })
}

fn made_up_hosts(inventory: &Inventory, loaded: &Inventory) -> Vec<MadeUp> {
    let mut parents = HashMap::<_, Vec<_>>::new();
    for group in inventory.groups() {
        inventory
            .children(group)
            .into_iter()
            .for_each(|child| parents.entry(child).or_default().push(group.clone()));
    }
    let made_up = |(number, group): (usize, &Arc<str>)| {
        let members = inventory.group_hosts(group);
        // Nobody means to put a host straight into a group that only gathers several others.
        if inventory.children(group).len() > 1 && inventory.own_hosts(group).is_empty() {
            return None;
        }
        let lineage = lineage(group, &parents);
        let others =
            |host: HostId| inventory.group_names(host).into_iter().filter(|name| !lineage.contains(name));
        if members.iter().any(|&host| others(host).next().is_none()) {
            return None;
        }
        let is_shared =
            |name: &Arc<str>| members.iter().all(|&host| inventory.group_names(host).contains(name));
        let span =
            inventory.group_span(group).cloned().unwrap_or_else(|| SourceFile::new("<lint>", "").whole());
        let sibling = members.last().copied().or_else(|| inventory.hosts().last())?;
        let vars = own_vars(loaded, sibling, number, &span);
        Some(MadeUp {
            name: format!("made-up-{number}.invalid"),
            rule: Rule::UndefinedInGroup,
            group: group.clone(),
            also_in: members.first().into_iter().flat_map(|&host| others(host)).filter(is_shared).collect(),
            has_members: !members.is_empty(),
            span,
            sibling,
            vars,
        })
    };
    let named = inventory.groups().filter(|group| !["all", "ungrouped"].contains(&&***group));
    named.enumerate().filter_map(made_up).collect()
}

/// A twin for each host that is alone in a group.
fn second_hosts(inventory: &Inventory, loaded: &Inventory) -> Vec<MadeUp> {
    let mut alone = IndexMap::new();
    // The group that lists the host itself names the finding best.
    for group in inventory.groups().filter(|group| &***group != "ungrouped") {
        if let [host] = inventory.group_hosts(group)
            && &**inventory.host_name(*host) != "localhost"
        {
            let named = alone.entry(*host).or_insert(group);
            *named =
                if inventory.own_hosts(named).contains(host) && &***named != "all" { named } else { group };
        }
    }
    let twin = |(number, (host, group)): (usize, (HostId, &Arc<str>))| {
        let span = inventory.host_span(host)?.clone();
        let is_own = |name: &Arc<str>| &**name != "ungrouped" && inventory.own_hosts(name).contains(&host);
        Some(MadeUp {
            name: format!("second-{number}.invalid"),
            rule: Rule::UndefinedForSecondHost,
            group: group.clone(),
            vars: own_vars(loaded, host, 253 - number % 254, &span),
            also_in: inventory.group_names(host).into_iter().filter(is_own).collect(),
            has_members: true,
            sibling: host,
            span,
        })
    };
    alone.into_iter().enumerate().filter_map(twin).collect()
}

/// A group and its ancestors.
fn lineage(group: &Arc<str>, parents: &HashMap<Arc<str>, Vec<Arc<str>>>) -> BTreeSet<Arc<str>> {
    let (mut lineage, mut pending) = (BTreeSet::new(), vec![group]);
    while let Some(group) = pending.pop() {
        if lineage.insert(group.clone()) {
            pending.extend(parents.get(group).into_iter().flatten());
        }
    }
    lineage
}

fn own_vars(inventory: &Inventory, host: HostId, number: usize, span: &Span) -> Vars {
    let layers = inventory.layers(host).into_iter().filter(|layer| layer.level >= InventoryLevel::Host);
    let mut vars: Vars = layers.flat_map(|layer| Vars::clone(&layer.vars)).collect();
    // The real host's address may be its name, or a gathered fact. This range is for documentation.
    let address = Node::computed(&*format!("203.0.113.{}", number % 254 + 1), span);
    vars.entry("ansible_host".into()).or_insert(address);
    vars
}
