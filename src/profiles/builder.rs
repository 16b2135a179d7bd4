//! One computation of facts: passes over the hosts, what they found, and the variables they set.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;
use std::sync::Arc;

use rayon::prelude::*;

use super::exemptions::NoProxy;
use super::reader::Reader;
use super::{Computed, HostFacts, Profile};
use crate::data::node::Node;
use crate::diagnostic::source::{SourceFile, Span};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::inventory::{HostId, Inventory};
use crate::secrets::Secrets;
use crate::value::Value;
use crate::value::secret::Secrecy;
use crate::vars::{Layer, Level, VarStore};

pub struct ProfileFactsBuilder<'a> {
    var_store: &'a mut Arc<VarStore>,
    pub for_builtin: bool,
    /// Where computed values say they come from.
    span: Span,
    role_defaults: Option<Arc<Layer>>,
    diagnostics: Diagnostics,
    left_out: BTreeSet<&'static str>,
    computed: Computed,
    /// Facts are computed from plain text, so they are searched for the secrets that were read for them.
    secrets: Secrets,
    secrecy: Secrecy,
}

impl<'a> ProfileFactsBuilder<'a> {
    pub fn new(var_store: &'a mut Arc<VarStore>, profile: Profile, for_builtin: bool) -> Self {
        let span = SourceFile::new("<computed facts>", format!("--profile {}", profile.name())).whole();
        let hosts = vec![HostFacts::default(); var_store.inventory().host_count()];
        let computed = Computed { hosts, ..Computed::default() };
        Self {
            var_store,
            for_builtin,
            span,
            role_defaults: None,
            diagnostics: Diagnostics::default(),
            left_out: BTreeSet::new(),
            computed,
            secrets: Secrets::default(),
            secrecy: Secrecy::CERTAIN,
        }
    }

    pub fn finish(mut self) -> Result<Computed, Vec<Diagnostic>> {
        if self.diagnostics.has_errors() {
            return Err(self.diagnostics.into_vec());
        }
        if !self.left_out.is_empty() {
            let lines = Vec::from_iter(self.left_out).join(", ");
            self.computed.notes.push(format!("Left out, so hosts keep their own: {lines}"));
        }
        Ok(Computed { warnings: self.diagnostics.into_vec(), ..self.computed })
    }

    pub fn inventory(&self) -> &Inventory {
        self.var_store.inventory()
    }

    pub fn set_release(&mut self, release: impl ToString) {
        self.computed.release = Some(release.to_string());
    }

    /// The installer's own defaults, as text or templates. Settings may refer to them, but they set nothing.
    pub fn set_role_defaults<'d>(&mut self, defaults: impl IntoIterator<Item = (&'d str, &'d str)>) {
        let node = |(name, text): (&str, &str)| (Arc::from(name), Node::text(text, self.span.clone()));
        self.role_defaults = Some(Layer::new(Level::RoleDefaults, defaults.into_iter().map(node).collect()));
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    pub fn report_on(&mut self, host: HostId, diagnostic: Diagnostic) {
        self.report(diagnostic.on_host(self.inventory().host_name(host)));
    }

    /// `None` once there is an error. A later pass would only report its consequences.
    pub fn sound(&self) -> Option<()> {
        (!self.diagnostics.has_errors()).then_some(())
    }

    /// The hosts of `groups`, each once, in that order.
    pub fn members(&self, groups: &[&str]) -> indexmap::IndexSet<HostId> {
        groups.iter().flat_map(|group| self.inventory().group_hosts(group)).copied().collect()
    }

    /// The first host of `group`, which must have one.
    pub fn first_master(&mut self, group: &str) -> Option<HostId> {
        let first = self.inventory().group_hosts(group).first().copied();
        if first.is_none() {
            let error = Diagnostic::error(Code::NoMaster, format!("the group `{group}` has no host"))
                .note("every host takes the cluster's networks from the first master");
            self.report(Diagnostic { span: self.inventory().group_span(group).cloned(), ..error });
        }
        first
    }

    /// Adds hosts to groups. As in the installers, a group with no host is not made.
    pub fn derive_groups(&mut self, groups: &[(&str, Vec<HostId>)]) {
        let groups = || groups.iter().filter(|(_, hosts)| !hosts.is_empty());
        self.change_inventory(|inventory, span| {
            let mut members =
                groups().flat_map(|(group, hosts)| hosts.iter().map(move |host| (group, *host)));
            members.try_for_each(|(group, host)| inventory.add_to_group(group, host, span).map(drop))
        });
        for (group, _) in groups() {
            self.computed.groups.insert((*group).into(), self.names(self.inventory().group_hosts(group)));
        }
    }

    /// So that a play of the built-in playbook that names a missing group draws no warning.
    pub fn declare_groups(&mut self, groups: &[&str]) {
        if self.for_builtin {
            self.change_inventory(|inventory, span| {
                groups.iter().try_for_each(|it| inventory.add_group(it, span))
            });
        }
    }

    fn change_inventory(&mut self, change: impl FnOnce(&mut Inventory, &Span) -> crate::value::Result<()>) {
        if let Err(error) =
            Arc::make_mut(self.var_store).change_inventory(|inventory| change(inventory, &self.span))
        {
            self.report(error.into_diagnostic());
        }
    }

    pub fn names<'h>(&self, hosts: impl IntoIterator<Item = &'h HostId>) -> Value {
        Value::list(hosts.into_iter().map(|&host| self.inventory().host_name(host).clone()))
    }

    /// Reads every host of the inventory in parallel. Findings keep the hosts' order.
    pub fn read_all<T: Send>(&mut self, read: impl Fn(&Reader) -> T + Sync) -> PerHost<T> {
        let hosts: Vec<_> = self.inventory().hosts().collect();
        let (var_store, role_defaults) = (&*self.var_store, self.role_defaults.as_ref());
        let read = |&host: &HostId| {
            let reader = Reader::new(var_store, host, role_defaults);
            (host, read(&reader), reader.into_findings())
        };
        let results: Vec<_> = hosts.par_iter().map(read).collect();
        let keep = |(host, result, findings): (_, _, super::reader::Findings)| {
            self.diagnostics.extend(findings.diagnostics);
            self.left_out.extend(findings.left_out);
            self.note_secrets(&findings.secrets);
            (host, result)
        };
        results.into_iter().map(keep).collect()
    }

    /// Reads what the whole cluster takes from one host.
    pub fn read<T>(&mut self, host: HostId, read: impl FnOnce(&Reader) -> T) -> T {
        let reader = Reader::new(self.var_store, host, self.role_defaults.as_ref());
        let result = read(&reader);
        let findings = reader.into_findings();
        self.diagnostics.extend(findings.diagnostics);
        self.note_secrets(&findings.secrets);
        result
    }

    pub fn set(&mut self, host: HostId, name: &str, value: Value) {
        self.set_node(host, name.into(), self.node(value));
    }

    /// Hosts with equal keys get the same node, which lets the evaluator share its work among them.
    pub fn set_shared<K: Hash + Eq>(
        &mut self,
        name: &str,
        keys: impl IntoIterator<Item = (HostId, K)>,
        build: impl Fn(HostId) -> Value,
    ) {
        let name: Arc<str> = name.into();
        let mut nodes = HashMap::new();
        for (host, key) in keys {
            let node = nodes.entry(key).or_insert_with(|| self.node(build(host))).clone();
            self.set_node(host, name.clone(), node);
        }
    }

    /// Sets a variable that the installer gives a default, where the user has not.
    pub fn set_default(&mut self, name: &str, value: impl Fn(HostId) -> Option<Value>) {
        let unset = self.read_all(|reader| !reader.is_defined(name));
        let values: PerHost<_> = unset
            .into_iter()
            .filter(|(_, unset)| *unset)
            .filter_map(|(host, _)| Some((host, value(host)?)))
            .collect();
        self.set_shared(name, values.iter().map(|(host, value)| (*host, value.repr().ok())), |host| {
            values[&host].clone()
        });
    }

    fn note_secrets(&mut self, secrets: &[(String, Secrecy)]) {
        for (secret, secrecy) in secrets {
            self.secrets.add(secret);
            self.secrecy = self.secrecy.join(*secrecy);
        }
    }

    fn node(&self, value: Value) -> Arc<Node> {
        let marked = || value.with_marks(|text| self.secrets.find(text.as_bytes(), self.secrecy));
        Node::computed(if self.secrets.is_empty() { value.clone() } else { marked() }, &self.span)
    }

    fn set_node(&mut self, host: HostId, name: Arc<str>, node: Arc<Node>) {
        Arc::make_mut(self.var_store).set(host, Level::Facts, name.clone(), node.clone());
        if let Some(facts) = self.computed.hosts.get_mut(host.index()) {
            facts.variables.insert(name, node);
        }
    }

    /// Sets `cluster`: the entries of `shared`, and each host's NO_PROXY.
    pub fn set_cluster(
        &mut self,
        first_master: HostId,
        shared: &[(&str, Value)],
        lists: &PerHost<Option<Arc<NoProxy>>>,
    ) {
        for (host, list) in lists {
            if let Some(facts) = self.computed.hosts.get_mut(host.index()) {
                facts.no_proxy = list.clone();
            }
        }
        let theirs = self.read_all(|reader| {
            let own = reader.is_defined("cluster").then(|| reader.raw("cluster")).flatten();
            let message = "is your own variable, so the computed facts of that name are not set";
            own.inspect(|own| reader.report(own.warning(Code::HiddenFact, message))).is_some()
        });
        let list_of = |host| lists.get(&host).or(lists.get(&first_master)).and_then(Option::as_ref);
        let localhost = self.inventory().host_id("localhost").filter(|host| !lists.contains_key(host));
        let hosts = lists.keys().copied().filter(|host| !theirs[host]).chain(localhost);
        self.set_shared("cluster", hosts.map(|host| (host, list_of(host).map(Arc::as_ptr))), |host| {
            Value::dict(shared.iter().cloned().chain([("no_proxy", NoProxy::value_of(list_of(host)))]))
        });
    }

    /// Sets `noderender`: each host's `settings`, and its NO_PROXY if it has a proxy.
    pub fn set_settings(&mut self, settings: &PerHost<PlaybookSettings>) {
        let key = |it: &PlaybookSettings| (it.fingerprint.clone(), it.no_proxy.as_ref().map(Arc::as_ptr));
        self.set_shared("noderender", settings.iter().map(|(host, it)| (*host, key(it))), |host| {
            let PlaybookSettings { entries, no_proxy, .. } = &settings[&host];
            Value::dict(entries.iter().cloned().chain([("no_proxy", NoProxy::value_of(no_proxy.as_ref()))]))
        });
    }
}

/// In inventory order.
pub type PerHost<T> = indexmap::IndexMap<HostId, T, foldhash::fast::RandomState>;

/// What the built-in playbook is told about one host.
pub struct PlaybookSettings {
    entries: Vec<(&'static str, Value)>,
    /// Equal for equal `entries`.
    fingerprint: Vec<Option<String>>,
    /// Kept apart because it is long, and so compared by identity.
    no_proxy: Option<Arc<NoProxy>>,
}

impl PlaybookSettings {
    pub fn new(entries: Vec<(&'static str, Value)>, no_proxy: Option<Arc<NoProxy>>) -> Self {
        Self { fingerprint: entries.iter().map(|(_, value)| value.repr().ok()).collect(), entries, no_proxy }
    }
}
