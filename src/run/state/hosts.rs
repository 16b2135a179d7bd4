//! What a run keeps about each host.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::{Index, IndexMut};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use parking_lot::Mutex;

use crate::diagnostic::source::Span;
use crate::hostfs::tree::{Base, Tree};
use crate::inventory::{HostId, Inventory};
use crate::playbook::TaskId;
use crate::run::plan::handlers::Notification;
use crate::run::plan::step::TaskStep;
use crate::run::uncertainty::{NOTIFIED, Truth, Uncertainty};
use crate::value::{Error, Value};
use crate::vars::{Layer, Scope, Stack, VarStore};

/// A host that is to take some steps, with the uncertainty that it does.
#[derive(Clone)]
pub struct TargetHost {
    pub host: HostId,
    pub uncertainty: Uncertainty,
}

impl TargetHost {
    /// The same host, for steps that it skips.
    pub fn skipping(&self) -> Self {
        Self { host: self.host, uncertainty: self.uncertainty.skipped() }
    }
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

pub struct HostState {
    pub name: Arc<str>,
    pub tree: Mutex<Tree>,
    pub failure: Option<Box<Failure>>,
    /// It failed with no `rescue` in sight, so `ansible_play_hosts` lacks it.
    pub dropped: bool,
    /// Tasks and loop items so far.
    pub items_run: AtomicUsize,
    /// How often it has reached each task that has a result.
    pub uses: HashMap<TaskId, u32, foldhash::fast::RandomState>,
    pub play: HostPlayState,
}

/// What a host forgets when a play ends.
#[derive(Default)]
pub struct HostPlayState {
    pub ended: bool,
    pub leaving_role: bool,
    /// It has ended or is leaving only because of its state, so another host would go on.
    pub left_by_state: bool,
    pub may_have_ended: Uncertainty,
    pub may_have_left_role: Uncertainty,
    /// Holds until the `rescue` that would catch it.
    pub may_have_failed: Uncertainty,
    /// By identity: whether a task of the role has run, and whether the role has then ended.
    pub roles: HashMap<usize, (Truth, Truth), foldhash::fast::RandomState>,
    /// Those of `vars_files`, where hosts may differ in them.
    pub vars_files: Option<Arc<Layer>>,
    pub notifications: Vec<Notification>,
    /// Handlers, by position, that are to run at the next chance.
    pub due: BTreeMap<usize, Truth>,
    /// Also those that only tasks which change nothing here have notified.
    pub notified: BTreeSet<usize>,
}

impl HostState {
    /// Notes that `handlers` are to run at the next flush, if the task that notified them `changed` anything.
    pub fn mark_due(&mut self, handlers: &[usize], changed: &Truth) {
        self.play.notified.extend(handlers);
        for &handler in handlers.iter().filter(|_| changed.possible().is_some()) {
            let due = self.play.due.entry(handler).or_default();
            *due = due.or(changed);
        }
    }

    /// If the flush itself is uncertain, the handler may still be due afterwards.
    pub fn take_due(&mut self, target: &TargetHost, handler: usize) -> Option<TargetHost> {
        let due = &mut self.play.due;
        let uncertainty = due.remove(&handler)?.possible()?.described(NOTIFIED).and(&target.uncertainty);
        if target.uncertainty.exists() {
            due.insert(handler, Truth::Maybe(uncertainty.clone()));
        }
        Some(TargetHost { host: target.host, uncertainty })
    }

    pub fn is_active(&self) -> bool {
        self.failure.is_none() && !self.play.ended && !self.play.leaving_role
    }

    pub fn skips_the_rest(&self) -> bool {
        self.play.left_by_state && self.failure.is_none() && !self.is_active()
    }

    pub fn uncertainty(&self) -> Uncertainty {
        self.play.may_have_ended.and(&self.play.may_have_left_role).and(&self.play.may_have_failed)
    }
}

pub struct Hosts {
    by_id: Vec<HostState>,
    /// The trees of delegates that the inventory does not know.
    non_inventory_delegates: Mutex<BTreeMap<Arc<str>, Tree>>,
    base: Option<Arc<Base>>,
}

impl Hosts {
    pub fn new(inventory: &Inventory, base: Option<Arc<Base>>) -> Self {
        let mut hosts = Self { by_id: Vec::new(), non_inventory_delegates: Mutex::default(), base };
        hosts.add_new_hosts(inventory);
        hosts
    }

    /// Makes room for the hosts that were added to the inventory.
    pub fn add_new_hosts(&mut self, inventory: &Inventory) {
        let listed = inventory.hosts().map(|id| inventory.host_name(id).clone());
        for name in std::iter::once("localhost".into()).chain(listed).skip(self.by_id.len()) {
            let known = self.non_inventory_delegates.get_mut().remove(&name);
            let tree = Mutex::new(known.unwrap_or_else(|| Tree::new(name.clone(), self.base.clone())));
            self.by_id.push(HostState {
                name,
                tree,
                failure: None,
                dropped: false,
                items_run: 0.into(),
                uses: HashMap::default(),
                play: HostPlayState::default(),
            });
        }
    }

    pub fn len(&self) -> usize {
        self.by_id.len()
    }

    pub fn names(&self) -> Vec<Arc<str>> {
        self.by_id.iter().map(|host| host.name.clone()).collect()
    }

    pub fn scope(&self, var_store: &Arc<VarStore>, host: HostId, stack: &Stack) -> Scope {
        let own = self[host].play.vars_files.iter();
        own.fold(Scope::new(var_store, host, stack), |scope, layer| scope.with(layer.clone()))
    }

    pub fn with_non_inventory_delegate<T>(&self, name: &Arc<str>, change: impl FnOnce(&mut Tree) -> T) -> T {
        let mut non_inventory_delegates = self.non_inventory_delegates.lock();
        change(
            non_inventory_delegates
                .entry(name.clone())
                .or_insert_with(|| Tree::new(name.clone(), self.base.clone())),
        )
    }

    /// The hosts that take this step, each with all the reasons why it may not.
    pub fn eligible_hosts(&self, step: &TaskStep, targets: &[TargetHost]) -> Vec<TargetHost> {
        let once = step.frame.role().filter(|role| !role.allow_duplicates && !step.frame.handlers);
        let take = |target: &TargetHost| {
            let is_listed = |host: &HostState| target.uncertainty.is_skipped() && host.skips_the_rest();
            let host = Some(&self[target.host]).filter(|host| host.is_active() || is_listed(host))?;
            let completed = once.and_then(|role| host.play.roles.get(&role.identity));
            let repeated =
                completed.map_or(Some(Uncertainty::default()), |(_, ended)| ended.not().possible())?;
            Some(TargetHost {
                host: target.host,
                uncertainty: target.uncertainty.and(&host.uncertainty()).and(&repeated),
            })
        };
        targets.iter().filter_map(take).collect()
    }

    pub fn end_role(&mut self, role: usize, targets: &[TargetHost]) {
        for target in targets {
            let host = &mut self[target.host];
            if host.failure.is_none() {
                (host.play.leaving_role, host.play.may_have_left_role) = (false, Uncertainty::default());
                host.play.left_by_state &= host.play.ended;
                if let Some((ran, ended)) = host.play.roles.get_mut(&role) {
                    *ended = ran.clone();
                }
            }
        }
    }

    pub fn suspend_failures(&mut self, targets: &[TargetHost]) -> Vec<(Option<Box<Failure>>, Uncertainty)> {
        let suspend = |target: &TargetHost| {
            let host = &mut self[target.host];
            (host.failure.take(), std::mem::take(&mut host.play.may_have_failed))
        };
        targets.iter().map(suspend).collect()
    }

    pub fn resume_failures(
        &mut self,
        targets: &[TargetHost],
        suspended: Vec<(Option<Box<Failure>>, Uncertainty)>,
    ) {
        for (target, (failure, uncertainty)) in targets.iter().zip(suspended) {
            let host = &mut self[target.host];
            host.play.may_have_failed.add(&uncertainty);
            if let Some(mut failure) = failure {
                failure.errors.extend(host.failure.take().into_iter().flat_map(|later| later.errors));
                host.failure = Some(failure);
            }
        }
    }

    pub fn take_failures(&mut self) -> impl Iterator<Item = Error> {
        self.by_id.iter_mut().filter_map(|host| host.failure.take()).flat_map(|failure| failure.errors)
    }

    /// Those of the inventory in order, then the others that have any file.
    pub fn into_trees(self) -> impl Iterator<Item = Tree> {
        let mut trees = self.by_id.into_iter().map(|host| host.tree.into_inner());
        let others = trees.next().into_iter().chain(self.non_inventory_delegates.into_inner().into_values());
        trees.chain(others.filter(|tree| !tree.entries().is_empty()))
    }
}

impl Index<HostId> for Hosts {
    type Output = HostState;

    fn index(&self, host: HostId) -> &HostState {
        &self.by_id[host.index()]
    }
}

impl IndexMut<HostId> for Hosts {
    fn index_mut(&mut self, host: HostId) -> &mut HostState {
        &mut self.by_id[host.index()]
    }
}
