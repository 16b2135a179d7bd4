//! The variables that a play, role or task adds to a host's own.

use std::sync::{Arc, OnceLock};

use parking_lot::RwLock;

use super::identity::{identify, is_portable};
use super::layer::{Layer, Level};
use super::shortcuts::Shortcuts;
use crate::data::node::Vars;

/// Layers in order of precedence. Build one for a task and give it to all its hosts.
#[derive(Clone, Default)]
pub struct Stack {
    layers: Arc<[Arc<Layer>]>,
    in_common: Option<Arc<InCommon>>,
    pub(super) hidden: Hidden,
}

/// How much of what was read from a host is taken to be unknown. Each hides all that the one before it does.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hidden {
    #[default]
    Nothing,
    /// Results, what `set_fact` made of them, and the facts about what is installed.
    State,
    /// All facts but the lasting ones.
    Facts,
    /// All that tasks have set, and all of other hosts.
    Everything,
}

/// What the hosts of one task work out once.
#[derive(Default)]
struct InCommon {
    shortcuts: Shortcuts,
    /// By the bytes that identify the item's variables.
    of_items: RwLock<foldhash::HashMap<Vec<u8>, Stack>>,
    /// For the same layers under each [`Hidden`].
    of_views: [OnceLock<Arc<InCommon>>; 4],
}

/// Items that differ on every host would otherwise all be kept.
const MOST_ITEMS_IN_COMMON: usize = 256;

impl Stack {
    /// Within one level, the later layer wins.
    pub fn with(&self, layer: Arc<Layer>) -> Self {
        if layer.vars.is_empty() {
            return self.clone();
        }
        let (below, above) =
            self.layers.split_at(self.layers.partition_point(|each| each.level <= layer.level));
        Self {
            layers: below.iter().cloned().chain([layer]).chain(above.iter().cloned()).collect(),
            in_common: None,
            hidden: self.hidden,
        }
    }

    /// With the variables of a loop's item. Hosts that have the same item get the same stack.
    pub(super) fn with_item(&self, item: &Vars) -> Self {
        let new = || self.with(Layer::new(Level::Magic, item.clone()));
        let Some((in_common, key)) = self.in_common.as_ref().and_then(|it| Some((it, key_of(item)?))) else {
            return new();
        };
        let known = in_common.of_items.read();
        match known.get(&key) {
            Some(stack) => return stack.clone(),
            None if known.len() >= MOST_ITEMS_IN_COMMON => return new(),
            None if !item.values().all(|node| node.constant().is_some_and(is_portable)) => return new(),
            None => drop(known),
        }
        in_common.of_items.write().entry(key).or_insert_with(|| new().for_one_task()).clone()
    }

    /// The same layers, for use only while no host's variables change.
    pub(super) fn for_one_task(&self) -> Self {
        Self { layers: self.layers.clone(), in_common: Some(Arc::default()), hidden: self.hidden }
    }

    pub(super) fn hiding(&self, hidden: Hidden) -> Self {
        if hidden <= self.hidden {
            return self.clone();
        }
        let of_view = |it: &Arc<InCommon>| it.of_views[hidden as usize].get_or_init(Arc::default).clone();
        Self { layers: self.layers.clone(), in_common: self.in_common.as_ref().map(of_view), hidden }
    }

    pub(super) fn shortcuts(&self) -> Option<&Shortcuts> {
        self.in_common.as_ref().map(|it| &it.shortcuts)
    }

    /// Lowest first.
    pub fn layers(&self) -> &[Arc<Layer>] {
        &self.layers
    }
}

fn key_of(vars: &Vars) -> Option<Vec<u8>> {
    let mut key = Vec::with_capacity(128);
    for (name, node) in vars {
        key.extend(name.as_bytes().iter().chain(b"="));
        identify(&node.into(), &mut key)?;
    }
    Some(key)
}
