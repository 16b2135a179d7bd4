//! The identity of a task, which survives moving and renaming it.
//!
//! It is a digest of the task's role and of what the task says: its module, arguments, loop, own `when` and `vars`,
//! `delegate_to` and `register`, all as written.

use std::fmt;
use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::Task;
use crate::data::node::{Kind, Node};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TaskId([u8; 8]);

/// One use of a task on a host. A task has several when its file or role is included more than once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TaskUse {
    pub task: TaskId,
    /// How often the host has reached the task, counting this time and those when it was skipped.
    pub number: u32,
}

impl TaskId {
    /// `role` is the name of the task's role, without a collection or a directory.
    pub fn of(task: &Task, role: Option<&str>) -> Self {
        let Task { action, keywords, loop_spec, .. } = task;
        let optional = |node: Option<&Arc<Node>>| node.map(|it| canonical(it)).unwrap_or_default();
        let lookup = loop_spec.as_ref().and_then(|it| it.lookup.as_deref());
        let parts = [
            format!(
                "{:?}",
                [role, Some(action.name()), lookup, task.register.as_deref()].map(Option::unwrap_or_default)
            ),
            canonical(&action.named),
            optional(action.raw.as_ref()),
            optional(action.computed.as_ref()),
            optional(loop_spec.as_ref().map(|it| &it.items)),
            optional(keywords.delegate_to.as_ref()),
            keywords.when.iter().map(|it| canonical(it)).collect(),
            sorted(keywords.vars.iter().map(|(name, node)| format!("{name}:{}", canonical(node)))),
        ];
        let digest = Sha256::digest(parts.join("\0"));
        Self(std::array::from_fn(|index| digest[index]))
    }
}

impl fmt::Display for TaskId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl fmt::Display for TaskUse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.task, self.number)
    }
}

/// Text that does not depend on quoting, layout or the order of keys.
fn canonical(node: &Node) -> String {
    match &node.kind {
        Kind::Map(entries) => sorted(
            entries
                .iter()
                .map(|it| format!("{}:{}", it.key.expose_text().unwrap_or_default(), canonical(&it.value))),
        ),
        Kind::List(items) => format!("[{}]", items.iter().map(|it| canonical(it)).collect::<String>()),
        // A recording must not give a secret away, so none counts.
        Kind::Vault(_) => "vault;".into(),
        _ => {
            let text = node.unexpanded().expose_text().unwrap_or_default();
            format!("{}:{text};", text.len())
        }
    }
}

fn sorted(entries: impl Iterator<Item = String>) -> String {
    let mut entries: Vec<_> = entries.collect();
    entries.sort();
    format!("{{{}}}", entries.concat())
}
