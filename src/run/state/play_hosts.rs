//! The hosts of a play, for `ansible_play_hosts` and its like.

use std::sync::Arc;

use super::hosts::{Hosts, TargetHost};
use crate::diagnostic::source::Span;
use crate::inventory::HostId;
use crate::run::convert::magic;
use crate::run::plan::variables::{MagicSlot, PlayVariables};
use crate::run::uncertainty::Uncertainty;
use crate::value::Value;

#[derive(Clone, Default)]
pub struct PlayHosts {
    pub all: Arc<Vec<TargetHost>>,
    all_names: Value,
    pub batch: Arc<[TargetHost]>,
    /// Whether a host has failed or ended, or may have.
    has_lost_hosts: bool,
    stale: bool,
}

impl PlayHosts {
    pub fn mark_changed(&mut self) {
        (self.has_lost_hosts, self.stale) = (true, true);
    }

    /// `add_host` puts a host on the lists, though the play does not run on it.
    pub fn extend(&mut self, hosts: &[HostId]) {
        let mut known: std::collections::HashSet<_> = self.all.iter().map(|it| it.host).collect();
        let added = hosts.iter().filter(|&&host| known.insert(host));
        Arc::make_mut(&mut self.all)
            .extend(added.map(|&host| TargetHost { host, uncertainty: Uncertainty::default() }));
        (self.all_names, self.stale) = (Value::None, true);
    }

    pub fn new(all: Vec<TargetHost>, hosts: &Hosts) -> Self {
        Self { all_names: host_names(hosts, all.iter(), false), all: Arc::new(all), ..Self::default() }
    }

    pub fn start_batch(&mut self, batch: &[TargetHost], hosts: &Hosts) {
        if self.all.is_empty() {
            self.all = Arc::new(batch.to_vec());
        }
        (self.batch, self.stale) = (batch.into(), true);
        self.has_lost_hosts |= batch.iter().any(|it| hosts[it.host].failure.is_some());
    }

    /// Brings `ansible_play_hosts` and its like up to date.
    pub fn refresh(&mut self, hosts: &Hosts, variables: &mut PlayVariables, span: &Span) {
        if !std::mem::take(&mut self.stale) {
            return;
        }
        if self.all_names.is_none() {
            self.all_names = host_names(hosts, self.all.iter(), false);
        }
        let PlayHosts { all, all_names, batch, has_lost_hosts, .. } = &*self;
        let remaining = if *has_lost_hosts { host_names(hosts, all.iter(), true) } else { all_names.clone() };
        let batch = host_names(hosts, batch.iter(), true);
        let lists = [
            ("ansible_play_hosts_all", all_names.clone()),
            ("ansible_play_hosts", remaining),
            ("ansible_play_batch", batch.clone()),
            ("play_hosts", batch),
        ];
        variables.set(MagicSlot::Hosts, Some(magic(lists, span)));
    }
}

fn host_names<'a>(
    hosts: &Hosts,
    targets: impl Iterator<Item = &'a TargetHost>,
    only_remaining: bool,
) -> Value {
    let mut names = Vec::new();
    for target in targets {
        let host = &hosts[target.host];
        let uncertainty = if only_remaining {
            target.uncertainty.and(&host.play.may_have_ended)
        } else {
            target.uncertainty.clone()
        };
        if uncertainty.exists() {
            return uncertainty.naming(&host.name).marker();
        }
        if !(only_remaining && (host.play.ended || host.dropped)) {
            names.push(Value::from(host.name.clone()));
        }
    }
    names.into()
}
