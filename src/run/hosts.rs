//! What the runner keeps about each host.

use std::collections::{BTreeMap, HashMap};
use std::ops::{Index, IndexMut};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use parking_lot::Mutex;

use super::doubt::{Doubt, Truth};
use super::handlers::Notice;
use crate::diagnostic::source::Span;
use crate::hostfs::tree::{Base, Tree};
use crate::inventory::{HostId, Inventory};
use crate::value::{Error, Value};
use crate::vars::{Layer, Scope, Stack, VarStore};

/// A host that is to take some steps.
#[derive(Clone)]
pub struct Member {
    pub host: HostId,
    pub doubt: Doubt,
}

/// Why a host takes no more steps, until a `rescue`.
#[derive(Default)]
pub struct Failure {
    pub errors: Vec<Error>,
    /// `ansible_failed_task` and `ansible_failed_result`.
    pub details: Option<(Value, Value)>,
    /// The task whose failure on another host stopped this one too.
    pub spread_from: Option<Span>,
}

pub struct Host {
    pub name: Arc<str>,
    pub tree: Mutex<Tree>,
    pub failure: Option<Box<Failure>>,
    /// It failed with no `rescue` in sight, so `ansible_play_hosts` lacks it.
    pub dropped: bool,
    /// Tasks and loop items so far.
    pub turns: AtomicUsize,
    pub play: InPlay,
}

/// What a host forgets when a play ends.
#[derive(Default)]
pub struct InPlay {
    pub ended: bool,
    pub leaving_role: bool,
    pub may_have_ended: Doubt,
    pub may_have_left_role: Doubt,
    /// Holds until the `rescue` that would catch it.
    pub may_have_failed: Doubt,
    /// By identity: whether a task of the role has run, and whether the role has then ended.
    pub roles: HashMap<usize, (Truth, Truth), foldhash::fast::RandomState>,
    /// Those of `vars_files`, where hosts may differ in them.
    pub vars_files: Option<Arc<Layer>>,
    pub notices: Vec<Notice>,
    /// Handlers, by position, that are to run at the next chance.
    pub due: BTreeMap<usize, Truth>,
}

impl Host {
    pub fn is_active(&self) -> bool {
        self.failure.is_none() && !self.play.ended && !self.play.leaving_role
    }

    pub fn doubt(&self) -> Doubt {
        self.play.may_have_ended.and(&self.play.may_have_left_role).and(&self.play.may_have_failed)
    }
}

pub struct Hosts {
    by_id: Vec<Host>,
    /// The trees of delegates that the inventory does not know.
    strangers: Mutex<BTreeMap<Arc<str>, Tree>>,
    base: Option<Arc<Base>>,
}

impl Hosts {
    pub fn new(inventory: &Inventory, base: Option<Arc<Base>>) -> Self {
        let mut hosts = Self { by_id: Vec::new(), strangers: Mutex::default(), base };
        hosts.catch_up(inventory);
        hosts
    }

    /// Makes room for the hosts that were added to the inventory.
    pub fn catch_up(&mut self, inventory: &Inventory) {
        let listed = inventory.hosts().map(|id| inventory.host_name(id).clone());
        for name in std::iter::once("localhost".into()).chain(listed).skip(self.by_id.len()) {
            let known = self.strangers.get_mut().remove(&name);
            let tree = Mutex::new(known.unwrap_or_else(|| Tree::new(name.clone(), self.base.clone())));
            self.by_id.push(Host {
                name,
                tree,
                failure: None,
                dropped: false,
                turns: 0.into(),
                play: InPlay::default(),
            });
        }
    }

    pub fn len(&self) -> usize {
        self.by_id.len()
    }

    pub fn scope(&self, var_store: &Arc<VarStore>, host: HostId, stack: &Stack) -> Scope {
        let own = self[host].play.vars_files.iter();
        own.fold(Scope::new(var_store, host, stack), |scope, layer| scope.with(layer.clone()))
    }

    pub fn with_stranger<T>(&self, name: &Arc<str>, change: impl FnOnce(&mut Tree) -> T) -> T {
        let mut strangers = self.strangers.lock();
        change(strangers.entry(name.clone()).or_insert_with(|| Tree::new(name.clone(), self.base.clone())))
    }

    pub fn take_failures(&mut self) -> impl Iterator<Item = Error> {
        self.by_id.iter_mut().filter_map(|host| host.failure.take()).flat_map(|failure| failure.errors)
    }

    /// Those of the inventory in order, then the others that have any file.
    pub fn into_trees(self) -> impl Iterator<Item = Tree> {
        let mut trees = self.by_id.into_iter().map(|host| host.tree.into_inner());
        let others = trees.next().into_iter().chain(self.strangers.into_inner().into_values());
        trees.chain(others.filter(|tree| !tree.entries().is_empty()))
    }
}

impl Index<HostId> for Hosts {
    type Output = Host;

    fn index(&self, host: HostId) -> &Host {
        &self.by_id[host.index()]
    }
}

impl IndexMut<HostId> for Hosts {
    fn index_mut(&mut self, host: HostId) -> &mut Host {
        &mut self.by_id[host.index()]
    }
}
