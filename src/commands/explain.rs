//! Where a variable's value on one host came from.

use std::collections::HashSet;
use std::sync::Arc;

use crate::data::node::Node;
use crate::diagnostic::Diagnostic;
use crate::diagnostic::source::SourceFile;
use crate::inventory::HostId;
use crate::profiles::Exemption;
use crate::project::Project;
use crate::value::Value;
use crate::vars::{Layer, Reading, Scope, Source, Stack};

pub struct Explanation {
    /// What was asked for, or the computed fact that `NO_PROXY` stands for.
    pub path: String,
    /// The faults, if it cannot be evaluated. The rest is still filled in.
    pub value: Result<Value, Vec<Diagnostic>>,
    /// The winning one first. A special variable such as `inventory_hostname` has none.
    pub definitions: Vec<Source>,
    /// Depth first, each variable once.
    pub built_from: Vec<Ingredient>,
    /// Why each entry is there, if the variable is a NO_PROXY list.
    pub entries: Vec<Exemption>,
}

pub struct Ingredient {
    /// 0 if the variable's own definition reads it.
    pub depth: usize,
    pub name: Arc<str>,
    /// Set if it is another host's, read through `hostvars`.
    pub host: Option<Arc<str>>,
    /// `None` if it is undefined, unknown or fails.
    pub value: Option<Value>,
    pub definition: Option<Source>,
}

/// The computed lists that hold a host's NO_PROXY.
const COMPUTED_NO_PROXY: [&str; 3] =
    ["cluster.no_proxy", "openshift.common.no_proxy", "noderender.proxy.no_proxy"];

/// `path` is a variable, or an expression that starts with one. The project must be loaded with `trace`.
pub fn explain(project: &Project, host: HostId, path: &str, role: Vec<Arc<Layer>>) -> Explanation {
    let scope = role.into_iter().fold(last_use(project, host, root(path)), |scope, layer| scope.with(layer));
    let computed = project.computed().no_proxy(host);
    let stands_for_computed =
        computed.is_some() && path.eq_ignore_ascii_case("no_proxy") && scope.definition(path).is_none();
    let path = if stands_for_computed { COMPUTED_NO_PROXY[0] } else { path };

    let expression = Node::text(path, SourceFile::new("<variable>", path).whole());
    let (value, readings) = scope.var_store().journal(|| scope.evaluate(&expression));
    let built_from = ingredients(readings, host);
    let entries = match (&value, computed) {
        (_, Some(entries)) if COMPUTED_NO_PROXY.contains(&path) => entries.to_vec(),
        (Ok(value), _) if path.to_lowercase().contains("no_proxy") => {
            trace_entries(value, &built_from, &scope, root(path))
        }
        _ => Vec::new(),
    };
    // A role's variables are in scope twice: as the play's, and as its own tasks'.
    let mut definitions = scope.definitions(root(path));
    let mut seen = HashSet::new();
    definitions.retain(|source| seen.insert((Arc::as_ptr(&source.node), source.level, source.owner.clone())));
    Explanation {
        path: path.to_owned(),
        value: value.map_err(|error| scope.describe(&error)),
        definitions,
        built_from,
        entries,
    }
}

fn root(path: &str) -> &str {
    path.split(['.', '[']).next().unwrap_or(path)
}

/// Plays, roles and `set_fact` define variables too, so the playbook is run. It may fail: that is
/// often why the question is asked.
fn last_use(project: &Project, host: HostId, name: &str) -> Scope {
    let (run, scope) = project.var_store().watch(host, name, || project.render());
    scope.unwrap_or_else(|| {
        Scope::new(run.as_ref().map_or(project.var_store(), |run| &run.var_store), host, &Stack::default())
    })
}

fn ingredients(readings: Vec<Reading>, own: HostId) -> Vec<Ingredient> {
    let mut seen = HashSet::new();
    // The first reading is the variable itself. An element of a list or dict is read after it, not within it.
    let readings = readings
        .into_iter()
        .skip(1)
        .filter(|reading| seen.insert((reading.scope.host(), reading.name.clone())));
    let ingredient = |Reading { depth, name, scope }| {
        let definition = scope.definitions(&name).into_iter().next();
        let is_window = ["hostvars", "vars", "omit", "lookup", "query", "q", "range", "dict", "namespace"]
            .contains(&&*name);
        (definition.is_some() || !is_window).then(|| Ingredient {
            depth: depth.saturating_sub(1),
            host: scope
                .host()
                .filter(|host| *host != own)
                .map(|host| scope.var_store().inventory().host_name(host).clone()),
            value: scope.variable(&name).ok().flatten(),
            name,
            definition,
        })
    };
    readings.filter_map(ingredient).collect()
}

/// Gives each entry of a user's own list to the innermost variable that holds it.
fn trace_entries(value: &Value, built_from: &[Ingredient], scope: &Scope, variable: &str) -> Vec<Exemption> {
    let holdings: Vec<_> =
        built_from.iter().map(|it| (it, it.value.as_ref().map(entries_of).unwrap_or_default())).collect();
    let explain = |entry: Arc<str>| {
        let holders = holdings.iter().filter(|(_, held)| held.contains(&entry)).map(|(holder, _)| holder);
        match holders.rev().max_by_key(|holder| (holder.definition.is_some(), holder.depth)) {
            Some(Ingredient { name, host, definition, .. }) => Exemption {
                entry,
                reason: host
                    .as_ref()
                    .map_or_else(|| format!("from {name}"), |host| format!("from {name} of {host}")),
                span: definition.as_ref().map(|source| source.node.span.clone()),
            },
            None => Exemption {
                entry,
                reason: format!("written or computed in {variable}"),
                span: scope.definition(variable).map(|node| node.span.clone()),
            },
        }
    };
    entries_of(value).into_iter().map(explain).collect()
}

/// The comma-separated words of a string, or of all the strings in a list or dict.
fn entries_of(value: &Value) -> indexmap::IndexSet<Arc<str>> {
    match value {
        Value::Str(text) => {
            text.expose().split(',').map(str::trim).filter(|it| !it.is_empty()).map(Arc::from).collect()
        }
        Value::Dict(dict) => {
            dict.entries().iter().flat_map(|map| map.values()).flat_map(entries_of).collect()
        }
        _ => value.as_sequence().iter().flat_map(|items| items.iter()).flat_map(entries_of).collect(),
    }
}
