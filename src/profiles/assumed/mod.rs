//! `--assume`: stands a freshly installed system in for each host that nobody has looked at.
//!
//! A preset gives the host's facts, which go to the variable store, and an image of its files, packages,
//! services and accounts, which goes to its tree. Tasks that we do not run then change that system.

mod accounts;
mod facts;
mod identity;
mod os_release;
mod packages;
mod preset;
mod releases;
mod services;
mod tasks;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;

pub use preset::{PRESETS, printed};
pub use tasks::{Answer, Task, apply, ask};

use crate::diagnostic::Diagnostic;
use crate::hostfs::system::{Image, System};
use crate::input::files;
use crate::inventory::HostId;
use crate::value::{Result, Value};
use crate::vars::{FactSource, Scope, Stack, VarStore};
use facts::{HostFacts, PresetFacts};
use identity::Identity;
use preset::Preset;

/// Chooses the preset of one host or group.
pub const VARIABLE: &str = "noderender_assume";
/// In place of a preset's name, it says that nothing is assumed.
pub const NOTHING: &str = "none";

/// Whether a choice is the name of a preset rather than of a file.
pub fn is_preset(choice: impl AsRef<Path>) -> bool {
    choice.as_ref().to_str().is_some_and(|name| name == NOTHING || PRESETS.contains(&name))
}

#[derive(Clone)]
struct Loaded {
    facts: Arc<PresetFacts>,
    image: Arc<Image>,
    warning: Option<Diagnostic>,
}

#[derive(Default)]
pub struct Assumptions {
    /// That of `--assume`.
    usual: Option<String>,
    /// By name or path.
    loaded: Mutex<BTreeMap<String, Loaded>>,
    /// By the name of each assumed host of the inventory, as it is before any task.
    pub systems: Arc<foldhash::HashMap<Arc<str>, System>>,
}

impl Assumptions {
    /// Gives each host of the inventory its facts.
    pub fn apply(usual: Option<&Path>, var_store: &mut Arc<VarStore>) -> Result<Self> {
        let usual = usual.map(Path::to_string_lossy);
        let usual = usual.as_deref();
        let mut assumptions = Self { usual: usual.map(Into::into), ..Self::default() };
        usual.map(|choice| assumptions.load(choice, var_store)).transpose()?;
        let hosts: Vec<_> = var_store.inventory().hosts().collect();
        let (shared, stack) = (&*var_store, Stack::default());
        let found: Vec<_> = hosts
            .par_iter()
            .filter_map(|&host| assumptions.choose(&Scope::new(shared, host, &stack), host).transpose())
            .collect();
        let mut found = found.into_iter().collect::<Result<Vec<_>>>()?;
        Identity::make_distinct(found.iter_mut().map(|it| &mut it.identity));
        let mut systems = foldhash::HashMap::default();
        for Choice { host, facts, identity, system } in found {
            systems.insert(var_store.inventory().host_name(host).clone(), system);
            Arc::make_mut(var_store).assume_facts(host, HostFacts::new(&facts, identity));
        }
        assumptions.systems = Arc::new(systems);
        Ok(assumptions)
    }

    /// About the presets that are in use.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.loaded.lock().values().filter_map(|it| it.warning.clone()).collect()
    }

    /// For a host that a task added to the inventory.
    pub fn of_added_host(
        &self,
        scope: &Scope,
        host: HostId,
    ) -> Result<Option<(Arc<dyn FactSource>, System)>> {
        Ok(self.choose(scope, host)?.map(|it| (HostFacts::new(&it.facts, it.identity) as _, it.system)))
    }

    fn choose(&self, scope: &Scope, host: HostId) -> Result<Option<Choice>> {
        let var_store = scope.var_store();
        // A variables file that a host outside `--limit` cannot read defines every name as its error.
        let own =
            scope.definition(VARIABLE).filter(|node| !matches!(node.constant(), Some(Value::Marker(_))));
        let loaded = match (own, &self.usual) {
            (Some(node), _) => {
                let load = |choice: Value| {
                    let choice = if choice.is_none() { NOTHING } else { choice.expect_str()? };
                    let beside = node.span.file().path().with_file_name(choice);
                    let is_beside = !is_preset(choice) && files::is_file(&beside);
                    self.load(beside.to_str().filter(|_| is_beside).unwrap_or(choice), var_store)
                };
                let choice = scope.variable(VARIABLE).map(Option::unwrap_or_default);
                choice.and_then(load).map_err(|error| error.at(&node.span))?
            }
            (None, Some(choice)) => self.load(choice, var_store)?,
            (None, None) => None,
        };
        let Some(Loaded { facts, image, .. }) = loaded else { return Ok(None) };
        let text = |names: &[&str]| {
            names.iter().find_map(|name| scope.expand(&scope.definition(name)?).ok()?.expose_text().ok())
        };
        let inventory = var_store.inventory();
        let name = inventory.host_name(host);
        let (reached_at, ip) = (text(&["ansible_host", "ansible_ssh_host"]), text(&["ip"]));
        let identity = Identity::new(name, reached_at.as_deref(), ip.as_deref());
        let mut system = System::new(image);
        // The controller holds the project and whatever else its user keeps there.
        system.knows_files = inventory.host_id("localhost") != Some(host);
        if let Some(user) = text(&["ansible_user", "ansible_ssh_user"]) {
            system.add_login(&user);
        }
        Ok(Some(Choice { host, facts, identity, system }))
    }

    fn load(&self, choice: &str, var_store: &VarStore) -> Result<Option<Loaded>> {
        if choice == NOTHING {
            return Ok(None);
        }
        let mut all = self.loaded.lock();
        if !all.contains_key(choice) {
            let (mut preset, span) = Preset::chosen(choice, var_store.loader())?;
            let mut facts = std::mem::take(&mut preset.facts);
            // The name reaches the manifest, which must be the same in every checkout.
            let name = Path::new(choice).file_name().unwrap_or_default().to_string_lossy();
            let (image, config) = (Arc::new(preset.image(name.into())), &var_store.settings().config);
            releases::adapt_facts(&mut facts, &image, config);
            let warning = releases::too_old_python(&facts, &image, config);
            all.insert(choice.into(), Loaded { facts: PresetFacts::new(&facts, &span)?, image, warning });
        }
        Ok(all.get(choice).cloned())
    }
}

struct Choice {
    host: HostId,
    facts: Arc<PresetFacts>,
    identity: Identity,
    system: System,
}
