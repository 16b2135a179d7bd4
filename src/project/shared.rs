//! What the renders of one command do only once: load an inventory, parse a file, ask git and start Python.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use parking_lot::Mutex;

use crate::data::node::Vars;
use crate::diagnostic::Diagnostic;
use crate::input::documents::Documents;
use crate::input::loader::Loader;
use crate::input::untracked::Repositories;
use crate::inventory::Inventory;
use crate::jinja::Templates;
use crate::plugins::Processes;
use crate::value::Result;

#[derive(Default)]
pub struct Shared {
    /// By all that decides what is loaded.
    loaded: Mutex<HashMap<String, Arc<OnceLock<Arc<Loaded>>>>>,
    pub processes: Arc<Processes>,
    pub documents: Arc<Documents>,
    pub templates: Arc<Templates>,
    pub repositories: Arc<Repositories>,
}

pub struct Loaded {
    /// No run uses it, so that none leaves a trace for the next.
    loader: Arc<Loader>,
    warnings: Vec<Diagnostic>,
    /// With the variables of `-e`.
    inventory: Result<(Inventory, Vars)>,
}

impl Shared {
    /// The first caller with this `key` loads it, and the others wait.
    pub fn inventory(
        &self,
        key: String,
        load: impl FnOnce() -> (Arc<Loader>, Result<(Inventory, Vars)>),
    ) -> Arc<Loaded> {
        let slot = self.loaded.lock().entry(key).or_default().clone();
        let loaded = || {
            let (loader, inventory) = load();
            Arc::new(Loaded { warnings: loader.take_warnings(), loader, inventory })
        };
        slot.get_or_init(loaded).clone()
    }
}

impl Loaded {
    /// The inventory, as if `loader` had read it.
    pub fn with(&self, mut loader: Loader) -> (Arc<Loader>, Result<(Inventory, Vars)>) {
        loader.inherit(&self.loader);
        self.warnings.iter().for_each(|warning| loader.warn(warning.clone()));
        (loader.into(), self.inventory.clone())
    }
}
