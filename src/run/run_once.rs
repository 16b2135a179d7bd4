//! The variables that a `run_once` task sets when several hosts run it.
//!
//! They do under an include whose item is unknown, since any of them may be the first of those that Ansible runs
//! together. A variable that they do not all set alike is unknown.

use std::sync::Arc;

use indexmap::IndexMap;

use super::worker::effect::VarUpdate;
use crate::data::node::Node;
use crate::value::{Error, Input, draft};
use crate::vars::Level;

#[derive(Default)]
pub struct Candidates(IndexMap<(Level, Arc<str>), ByHost>);

/// The last value that each host gave.
type ByHost = IndexMap<Arc<str>, Arc<Node>, foldhash::fast::RandomState>;

impl Candidates {
    pub fn add(&mut self, host: &Arc<str>, level: Level, name: Arc<str>, node: Arc<Node>) {
        self.0.entry((level, name)).or_default().insert(host.clone(), node);
    }

    /// What every host of the batch gets, given how many ran the task.
    pub fn into_updates(self, hosts: usize) -> impl Iterator<Item = VarUpdate> {
        self.0.into_iter().filter_map(move |((level, name), by_host)| {
            let (host, first) = by_host.first()?;
            let fingerprint = |node: &Node| draft::fingerprint(&node.unexpanded());
            let (wanted, mut last) = (fingerprint(first), first);
            let is_alike = by_host.values().all(|node| {
                Arc::ptr_eq(std::mem::replace(&mut last, node), node)
                    || wanted.is_some() && fingerprint(node) == wanted
            });
            let node = if is_alike && by_host.len() == hosts { first.clone() } else { unknown_like(first) };
            Some(VarUpdate::Variable(level, name, node).naming(host))
        })
    }
}

/// Its draft shows the value, so that a change to it is still seen.
fn unknown_like(node: &Arc<Node>) -> Arc<Node> {
    let what = "which hosts take an include with an unknown item together".into();
    Node::computed(
        draft::attach(Error::unknown(vec![Input::Volatile { what }]), &node.unexpanded()),
        &node.span,
    )
}
