//! Renders a made-up host for each group that has no member of its own, and reports what is undefined.
//!
//! A variable of one group passes unnoticed in another's tasks while every host is in both.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use indexmap::IndexMap;

use crate::data::node::{Node, Vars};
use crate::diagnostic::Rule;
use crate::diagnostic::source::{SourceFile, Span};
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Severity};
use crate::inventory::{HostId, Inventory, InventoryLevel};
use crate::project::{Options, Project};

#[derive(Default)]
pub struct Tried {
    pub groups: Vec<Arc<str>>,
    /// Groups whose host stopped early for another reason, such as a failed `assert`, and that reason.
    pub cut_short: Vec<(Arc<str>, Diagnostic)>,
}

struct MadeUp {
    name: String,
    group: Arc<str>,
    span: Span,
    /// A real member's own variables, since a new host would be given an address and the like too.
    vars: Vars,
    /// The groups that all its real members are also in.
    also_in: Vec<Arc<str>>,
    has_members: bool,
}

/// `loaded` is `as_written` with the variables beside the playbook, and with an installer's groups.
pub fn check(options: &Options, as_written: &Inventory, loaded: &Inventory) -> (Vec<Diagnostic>, Tried) {
    let hosts = made_up_hosts(as_written, loaded);
    let mut tried =
        Tried { groups: hosts.iter().map(|host| host.group.clone()).collect(), ..Tried::default() };
    // One render settles the usual case, however many groups there are.
    if hosts.len() > 1 && errors(options, &hosts).is_empty() {
        return (Vec::new(), tried);
    }
    let mut findings = IndexMap::<_, (Diagnostic, Vec<&MadeUp>)>::new();
    for host in &hosts {
        let (undefined, other): (Vec<_>, Vec<_>) = errors(options, std::slice::from_ref(host))
            .into_iter()
            .partition(|error| is_finding(error, options));
        tried.cut_short.extend(other.into_iter().next().map(|error| (host.group.clone(), error)));
        for error in undefined {
            let (_, hosts) =
                findings.entry((error.span.clone(), error.message.clone())).or_insert((error, Vec::new()));
            hosts.push(host);
        }
    }
    let mut merged = Diagnostics::default();
    merged.extend(findings.into_values().map(|(error, hosts)| finding(error, &hosts)));
    (merged.into_vec(), tried)
}

fn is_finding(error: &Diagnostic, options: &Options) -> bool {
    let lacks_supplied_fact = options.facts.is_some() && error.message.contains("ansible_");
    error.code == Code::UndefinedVariable && !lacks_supplied_fact
}

fn finding(error: Diagnostic, hosts: &[&MadeUp]) -> Diagnostic {
    let mut groups: Vec<_> = hosts.iter().map(|host| format!("`{}`", host.group)).collect();
    groups.dedup();
    let message = format!("for a host in {} alone, {}", groups.join(" or "), error.message);
    let mut finding = Rule::UndefinedInGroup.finding(message);
    finding.notes.extend(hosts.iter().take(1).map(|MadeUp { group, also_in, has_members, .. }| {
        match &**also_in {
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
    let names = || hosts.iter().map(|host| &*host.name);
    let limit = options.limit.as_deref().map(|_| names().collect::<Vec<_>>().join(","));
    let project = Project::load_with(&Options { limit, ..options.clone() }, |inventory| {
        hosts.iter().try_for_each(|MadeUp { name, group, span, vars, .. }| {
            let host = inventory.add_host(name, span)?;
            inventory.add_to_group(group, host, span)?;
            vars.iter().for_each(|(name, value)| inventory.set_host_var(host, name.clone(), value.clone()));
            Ok(())
        })
    });
    let mut errors =
        project.and_then(|project| project.render()).err().map_or_else(Vec::new, |it| it.diagnostics);
    errors.retain(|each| each.severity == Severity::Error);
    errors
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
        let mut vars = own_vars(loaded, sibling);
        // The sibling's address may be its name, or a gathered fact. This range is for documentation.
        let address = Node::computed(&*format!("203.0.113.{}", number % 254 + 1), &span);
        vars.entry("ansible_host".into()).or_insert(address);
        Some(MadeUp {
            name: format!("made-up-{number}.invalid"),
            group: group.clone(),
            also_in: members.first().into_iter().flat_map(|&host| others(host)).filter(is_shared).collect(),
            has_members: !members.is_empty(),
            span,
            vars,
        })
    };
    let named = inventory.groups().filter(|group| !["all", "ungrouped"].contains(&&***group));
    named.enumerate().filter_map(made_up).collect()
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

fn own_vars(inventory: &Inventory, host: HostId) -> Vars {
    let layers = inventory.layers(host).into_iter().filter(|layer| layer.level >= InventoryLevel::Host);
    layers.flat_map(|layer| Vars::clone(&layer.vars)).collect()
}
