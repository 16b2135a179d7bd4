//! What `ansible-inventory` prints.

use foldhash::HashSet;

use super::{ALL, GroupId, HostId, Inventory};
use crate::data::json::{UNSAFE_KEY, VAULT_KEY};
use crate::data::node::{Kind, Node, Vars, is_template};
use crate::diagnostic::{Code, Diagnostic};
use crate::value::{Map, Result, Value, check_text};

/// Ansible sets these itself, and leaves them out of a listing even where an inventory sets them too.
const UNLISTED: &str = "ansible_async_path ansible_collection_name ansible_config_file ansible_dependent_role_names \
    ansible_diff_mode ansible_facts ansible_forks ansible_inventory_sources ansible_limit ansible_play_batch \
    ansible_play_hosts ansible_play_hosts_all ansible_play_role_names ansible_playbook_python ansible_role_name \
    ansible_role_names ansible_run_tags ansible_skip_tags ansible_verbosity ansible_version group_names groups \
    hostvars inventory_dir inventory_file inventory_hostname inventory_hostname_short play_hosts playbook_dir \
    role_name role_names role_path role_uuid";

impl Inventory {
    /// As `ansible-inventory --list`; print it with `json::EmitOptions::nice()`. That command also
    /// reads the working directory's `group_vars`: call `set_playbook_dir(Path::new(""))` first.
    pub fn listing(&self, limit: Option<&[HostId]>, extra: &Vars) -> Value {
        let shown = self.shown_hosts(limit);
        let mut listing = Map::default();
        for (id, (name, group)) in self.groups.iter().enumerate() {
            let hosts = group.hosts.iter().filter(|host| id != ALL && shown.contains(host));
            let hosts = Value::list(hosts.map(|&host| self.host_name(host).clone()));
            let sections = [("hosts", hosts), ("children", Value::list(self.children(name)))];
            let sections: Vec<_> = sections.into_iter().filter(|(_, names)| is_filled(names)).collect();
            if !sections.is_empty() {
                listing.insert(name.clone().into(), Value::dict(sections));
            }
        }
        let hosts = self.hosts().filter(|host| shown.contains(host));
        let hostvars = hosts.map(|host| (self.host_name(host).clone(), self.host_listing(host, extra)));
        let hostvars = Value::dict(hostvars.filter(|(_, vars)| is_filled(vars)));
        listing.insert(
            "_meta".into(),
            Value::dict([("hostvars", hostvars), ("profile", "inventory_legacy".into())]),
        );
        listing.into()
    }

    /// As `ansible-inventory --host`.
    pub fn host_listing(&self, host: HostId, extra: &Vars) -> Value {
        let mut vars = Vars::default();
        self.layers(host).iter().for_each(|layer| self.hash_behaviour.combine(&mut vars, &layer.vars));
        self.hash_behaviour.combine(&mut vars, extra);
        UNLISTED.split(' ').for_each(|name| drop(vars.shift_remove(name)));
        vars.retain(|_, node| !matches!(node.constant(), Some(Value::Marker(_))));
        Value::dict(vars.iter().map(|(name, node)| (name.clone(), listed(node, false))))
    }

    /// As `ansible-inventory --graph GROUP`.
    pub fn graph(&self, group: &str, limit: Option<&[HostId]>) -> Result<String> {
        let missing = || Diagnostic::error(Code::Inventory, format!("there is no group named '{group}'"));
        let mut text = String::new();
        self.draw(
            self.groups.get_index_of(group).ok_or_else(missing)?,
            0,
            &self.shown_hosts(limit),
            &mut text,
        )?;
        Ok(text)
    }

    fn draw(&self, group: GroupId, depth: usize, shown: &HashSet<HostId>, text: &mut String) -> Result<()> {
        check_text(text.len())?;
        let branch = |depth| if depth == 0 { String::new() } else { "  |".repeat(depth) + "--" };
        text.extend([&branch(depth), "@", self.group_name(group), ":\n"]);
        for &child in &self.groups[group].children {
            self.draw(child, depth + 1, shown, text)?;
        }
        for &host in self.groups[group].hosts.iter().filter(|host| group != ALL && shown.contains(host)) {
            text.extend([&branch(depth + 1), &**self.host_name(host), "\n"]);
        }
        Ok(())
    }

    fn shown_hosts(&self, limit: Option<&[HostId]>) -> HashSet<HostId> {
        limit.unwrap_or(self.members(ALL)).iter().copied().collect()
    }
}

fn is_filled(container: &Value) -> bool {
    container.length().is_ok_and(|length| length > 0)
}

/// Templates stay as they are; unsafe and vault text get the wrappers that bring them back as such.
fn listed(node: &Node, inside_unsafe: bool) -> Value {
    let is_unsafe = inside_unsafe || is_marked_unsafe(node);
    match &node.kind {
        Kind::Final(Value::Str(text)) if is_unsafe || is_template(text.expose()) => {
            Value::dict([(UNSAFE_KEY, text.clone())])
        }
        Kind::Vault(text) => Value::dict([(VAULT_KEY, text.clone())]),
        Kind::List(items) => Value::list(items.iter().map(|item| listed(item, is_unsafe))),
        Kind::Map(entries) => {
            Value::dict(entries.iter().map(|it| (it.key.clone(), listed(&it.value, is_unsafe))))
        }
        Kind::Final(_) | Kind::Template(_) => node.unexpanded(),
    }
}

/// Unsafe text that holds no template differs from plain text only in how it was written.
fn is_marked_unsafe(node: &Node) -> bool {
    let written = node.span.text();
    let mut properties = written.split_whitespace().take(2).skip_while(|word| word.starts_with('&'));
    let is_wrapped = written.starts_with('{')
        && node.as_str().is_some_and(|text| text != written)
        && written.contains(UNSAFE_KEY);
    is_wrapped || (properties.next() == Some("!unsafe") && node.as_str() != Some(written))
}
