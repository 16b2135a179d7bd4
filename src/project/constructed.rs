//! The `constructed` inventory plugin: variables and groups that are computed from those of earlier sources.

use std::sync::Arc;

use crate::data::node::{Entry, Node, Vars};
use crate::diagnostic::source::{SourceFile, Span};
use crate::diagnostic::{Code, Diagnostic};
use crate::input::loader::Loader;
use crate::inventory::{HostId, Inventory, safe_group_name};
use crate::value::{Cause, Error, Result, Value};
use crate::vars::{Scope, Settings, VarStore, supplied_facts};

/// What the rules are evaluated with.
pub struct Constructor<'a> {
    pub loader: &'a Arc<Loader>,
    pub settings: &'a Settings,
    pub extra: &'a Vars,
}

/// A host joins `group`, which becomes a child of `parent`.
struct Membership {
    group: String,
    parent: Option<String>,
    span: Span,
}

impl Constructor<'_> {
    /// `rules` is the content of a file with `plugin: constructed`.
    pub fn apply(&self, rules: &Node, inventory: &mut Inventory) -> Result<()> {
        let rules = Rules(rules);
        let hosts: Vec<_> = inventory.hosts().collect();
        let uses_extra = rules.flag("use_extra_vars", self.settings.config.inventory_uses_extra_vars);
        let store = self.store(&rules, inventory, uses_extra)?;
        for &host in &hosts {
            let scope = Scope::of_inventory(&store, host);
            for Entry { key, value, .. } in rules.mapping("compose")? {
                if let Some(composed) = rules.unless_failed(scope.evaluate(value), &scope, host)? {
                    inventory.set_host_var(host, key.expose_text()?, untrusted(composed));
                }
            }
        }
        // Ansible leaves the variables of `-e` out of the conditions of `groups`.
        let for_groups = self.store(&rules, inventory, false)?;
        let for_keys = if uses_extra { self.store(&rules, inventory, true)? } else { for_groups.clone() };
        for &host in &hosts {
            let mut found = rules.conditional_groups(&Scope::of_inventory(&for_groups, host), host)?;
            found.extend(rules.keyed_groups(&Scope::of_inventory(&for_keys, host), host)?);
            for Membership { group, parent, span } in found {
                let group = safe_group_name(&group);
                inventory.add_to_group(&group, host, &span)?;
                parent
                    .map(|parent| inventory.add_child(&safe_group_name(&parent), &group, &span))
                    .transpose()?;
            }
        }
        Ok(())
    }

    fn store(&self, rules: &Rules, inventory: &Inventory, with_extra: bool) -> Result<Arc<VarStore>> {
        let mut inventory = inventory.clone();
        if rules.flag("use_vars_plugins", false) {
            inventory.refresh(self.loader)?;
        }
        let extra = if with_extra { self.extra.clone() } else { Vars::default() };
        let mut store = VarStore::new(inventory, self.loader.clone(), extra, self.settings.clone())?;
        supplied_facts::load_cache(&mut store)?;
        Ok(Arc::new(store))
    }
}

/// Ansible never templates a composed value, and its listing says so. Ours does for one written as `!unsafe`.
fn untrusted(value: Value) -> Arc<Node> {
    Node::computed(value, &SourceFile::new("<constructed>", "!unsafe").whole())
}

struct Rules<'a>(&'a Node);

impl Rules<'_> {
    fn flag(&self, name: &str, default: bool) -> bool {
        self.0.get(name).and_then(|node| node.constant()?.as_ansible_boolean()).unwrap_or(default)
    }

    fn mapping(&self, name: &str) -> Result<&[Entry]> {
        let Some(node) = self.0.get(name).filter(|node| !node.is_null()) else { return Ok(&[]) };
        node.as_map().ok_or_else(|| fault(&format!("`{name}` must be a mapping"), &node.span))
    }

    /// Without `strict`, a rule that fails for a host does not apply to it.
    fn unless_failed<T>(&self, result: Result<T>, scope: &Scope, host: HostId) -> Result<Option<T>> {
        match result {
            Err(error)
                if matches!(error.cause(), Cause::Failed | Cause::Undefined(_))
                    && !self.flag("strict", false) =>
            {
                Ok(None)
            }
            result => result
                .map(Some)
                .map_err(|error| error.amend(|it| it.on_host(scope.var_store().inventory().host_name(host)))),
        }
    }

    fn conditional_groups(&self, scope: &Scope, host: HostId) -> Result<Vec<Membership>> {
        let mut found = Vec::new();
        for Entry { key, key_span, value } in self.mapping("groups")? {
            if self.unless_failed(scope.condition(value), scope, host)? == Some(true) {
                found.push(Membership {
                    group: key.expose_text()?.to_string(),
                    parent: None,
                    span: key_span.clone(),
                });
            }
        }
        Ok(found)
    }

    fn keyed_groups(&self, scope: &Scope, host: HostId) -> Result<Vec<Membership>> {
        let Some(list) = self.0.get("keyed_groups").filter(|node| !node.is_null()) else {
            return Ok(Vec::new());
        };
        let mut found = Vec::new();
        for rule in list.as_list().ok_or_else(|| fault("`keyed_groups` must be a list", &list.span))? {
            let key = rule
                .get("key")
                .ok_or_else(|| fault("an entry of `keyed_groups` must have a `key`", &rule.span))?;
            let Some(value) = self.unless_failed(scope.evaluate(key), scope, host)? else { continue };
            let text = |name| {
                rule.get(name).filter(|it| !it.is_null()).map(|it| it.unexpanded().expose_text()).transpose()
            };
            let (prefix, separator) =
                (text("prefix")?.unwrap_or_default(), text("separator")?.unwrap_or("_".into()));
            let names = names_for(&value, &separator, text("default_value")?.as_deref(), &Rules(rule))?;
            if names.is_empty()
                && self.flag("strict", false)
                && !matches!(value, Value::List(_) | Value::Dict(_))
            {
                return self
                    .unless_failed(Err(fault("this key is empty", &key.span)), scope, host)
                    .map(Option::unwrap_or_default);
            }
            let parent =
                rule.get("parent_group").filter(|_| !names.is_empty()).map(|it| scope.expand(it)).transpose();
            let Some(parent) = self.unless_failed(parent, scope, host)? else { continue };
            let parent =
                parent.as_ref().and_then(Value::as_str).filter(|it| !it.is_empty()).map(String::from);
            let joint =
                if prefix.is_empty() && !self.flag("leading_separator", true) { "" } else { &separator };
            let membership = |name| Membership {
                group: format!("{prefix}{joint}{name}"),
                parent: parent.clone(),
                span: key.span.clone(),
            };
            found.extend(names.into_iter().map(membership));
        }
        Ok(found)
    }
}

/// The groups that the value of a key names, before their prefix.
fn names_for(value: &Value, separator: &str, default: Option<&str>, rule: &Rules) -> Result<Vec<String>> {
    if default.is_some() && rule.0.get("trailing_separator").is_some() {
        return Err(fault("`default_value` and `trailing_separator` exclude each other", &rule.0.span));
    }
    let is_empty = |value: &Value| value.is_none() || value.as_str() == Some("");
    let text = |value: &Value| match default.filter(|_| is_empty(value)) {
        Some(default) => Ok(default.to_owned()),
        None => value.expose_text().map(|text| text.to_string()),
    };
    match value.plain() {
        _ if is_empty(value) => Ok(default.map(String::from).into_iter().collect()),
        _ if !value.truthy()? => Ok(Vec::new()),
        Value::Str(name) => Ok(vec![name.expose().into()]),
        Value::List(list) => list.items().iter().map(text).collect(),
        Value::Dict(dict) => {
            let name = |(key, item): (&Value, &Value)| match is_empty(item)
                && !rule.flag("trailing_separator", true)
            {
                true => Ok(key.expose_text()?.to_string()),
                false => Ok(format!("{}{separator}{}", key.expose_text()?, text(item)?)),
            };
            dict.entries()?.iter().map(name).collect()
        }
        other => {
            let problem = format!("a key must give text, a list or a dict, not '{}'", other.type_name());
            Err(fault(&problem, &rule.0.span).help("add `| string`"))
        }
    }
}

fn fault(problem: &str, span: &Span) -> Error {
    Diagnostic::error(Code::Inventory, problem).at(span).into()
}
