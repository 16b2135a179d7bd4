//! What a task does on one host, besides changing files.

use std::sync::Arc;

use crate::data::node::Node;
use crate::diagnostic::Diagnostic;
use crate::diagnostic::source::Span;
use crate::hostfs::tree::rollout::Work;
use crate::inventory::HostId;
use crate::run::plan::handlers::Notification;
use crate::run::plan::includes::{IncludeTarget, IncludedItem};
use crate::run::rollout::log::Reason;
use crate::run::state::hosts::Failure;
use crate::run::state::inventory_change::InventoryChange;
use crate::run::steps::RunStep;
use crate::run::uncertainty::{Truth, Uncertainty};
use crate::value::{Error, Map};
use crate::vars::{FactSource, Level, UnknownNames, VarStore, naming_facts};

#[derive(Default)]
pub struct HostReport {
    pub effects: Vec<Effect>,
    pub steps: Arc<[Arc<RunStep>]>,
    /// `Truth::No` if the task was skipped.
    pub ran: Truth,
    pub failure: Option<Box<Failure>>,
    pub may_have_failed: Uncertainty,
}

impl HostReport {
    /// The report of a host that would have done the same. `None` if this one has anything of its own.
    pub fn for_follower(&self) -> Option<Self> {
        let mut effects = Vec::new();
        for effect in &self.effects {
            effects.push(match effect {
                Effect::UpdateVars { delegate: None, update } => {
                    Effect::UpdateVars { delegate: None, update: update.clone() }
                }
                Effect::Include(include) => Effect::Include(include.clone()),
                Effect::Notify(notification) => Effect::Notify(notification.clone()),
                Effect::WouldNotify(name) => Effect::WouldNotify(name.clone()),
                Effect::Deploy(work) => Effect::Deploy(work.clone()),
                Effect::Undeployable(reason) => Effect::Undeployable(reason.clone()),
                Effect::UnknownWrites { path, uncertainty } => {
                    Effect::UnknownWrites { path: path.clone(), uncertainty: uncertainty.clone() }
                }
                // It is about the task, so once is enough.
                Effect::NotRun { .. } => continue,
                _ => return None,
            });
        }
        let (ran, may_have_failed) = (self.ran.clone(), self.may_have_failed.clone());
        self.failure.is_none().then_some(Self {
            effects,
            steps: self.steps.clone(),
            ran,
            failure: None,
            may_have_failed,
        })
    }
}

pub enum Effect {
    /// About the delegate, or else about the host, or all hosts of the batch under `run_once`.
    UpdateVars {
        delegate: Option<HostId>,
        update: VarUpdate,
    },
    InventoryChange(Box<InventoryChange>),
    Include(Arc<Include>),
    Notify(Notification),
    /// What a task that the host skips would notify.
    WouldNotify(Arc<str>),
    Diagnostic(Box<Diagnostic>),
    /// Files that may be written, though not even their paths are known.
    UnknownWrites {
        path: Arc<str>,
        uncertainty: Uncertainty,
    },
    NotRun {
        module: Arc<str>,
        writes_files: bool,
    },
    /// What a deploy does for the task, or why it cannot.
    Deploy(Arc<Work>),
    Undeployable(Reason),
    /// Ends the run, whatever the playbook says.
    Abort(Error),
}

#[derive(Clone)]
pub enum VarUpdate {
    UnknownNames(Box<UnknownNames>),
    Variable(Level, Arc<str>, Arc<Node>),
    /// What a variable would be if the host's state were not known.
    Unsettled(Arc<str>, Arc<Node>),
    /// What a module adds to `ansible_facts`.
    Facts(Box<Map>),
    Gathered(crate::vars::Subsets),
    /// A module that we do not run adds facts whose names we do not know.
    OtherFacts,
    /// An assumed host may have interfaces that its preset lacks.
    OtherInterfaces,
    Recorded(Arc<dyn FactSource>),
    Assumed(Arc<dyn FactSource>),
    /// Facts that follow from a recording or an assumption, and the tasks so far.
    Inferred(Box<Map>),
}

impl VarUpdate {
    /// An update that a task of `host` makes, as it is for any other host.
    pub fn naming(self, host: &Arc<str>) -> Self {
        match self {
            Self::Variable(level, name, node) => Self::Variable(level, name, node.naming(host)),
            Self::UnknownNames(names) => Self::UnknownNames(Box::new(names.naming(host))),
            Self::Facts(facts) => Self::Facts(Box::new(naming_facts(&facts, host))),
            other => other,
        }
    }

    pub fn apply(&self, var_store: &mut VarStore, host: HostId, span: &Span) {
        match self {
            Self::Variable(level, name, node) => {
                var_store.set(host, *level, name.clone(), node.clone());
                var_store.set_unsettled(host, name, None);
            }
            Self::Unsettled(name, node) => var_store.set_unsettled(host, name, Some(node.clone())),
            Self::Facts(facts) => var_store.supply_facts(host, facts, span),
            Self::UnknownNames(names) => var_store.set_unknown_names(host, UnknownNames::clone(names)),
            Self::Gathered(subsets) => var_store.mark_gathered(host, *subsets),
            Self::OtherFacts => var_store.mark_other_facts(host),
            Self::OtherInterfaces => var_store.mark_other_interfaces(host),
            Self::Recorded(facts) => var_store.recall_facts(host, facts.clone()),
            Self::Assumed(facts) => var_store.assume_facts(host, facts.clone()),
            Self::Inferred(facts) => var_store.infer_facts(host, facts, span),
        }
    }
}

pub struct Include {
    pub target: IncludeTarget,
    pub item: IncludedItem,
    /// Equal for items that are equal as far as they are known.
    pub item_key: Arc<str>,
    pub uncertainty: Uncertainty,
}
