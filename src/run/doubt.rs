//! An assumption must not make an error. Where a task fails on an assumed host, the playbook runs again with less
//! assumed there, and that run stands if the failure is gone.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::outcome::Outcome;
use super::state::RunState;
use crate::diagnostic::source::SourceFile;
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Severity};
use crate::hostfs::tree::Tree;
use crate::value::{Error, Input, Map};

/// What a preset makes up of the machine, and a playbook may need more of.
const MACHINE_FACTS: [&str; 5] = ["interfaces", "default_ipv6", "devices", "mounts", "lvm"];

/// The hosts on which less is assumed.
#[derive(Clone, Default)]
pub struct Doubts {
    /// Their interfaces and disks are unknown.
    machines: BTreeSet<Arc<str>>,
    /// Whatever a task that we do not run may have brought them is unknown.
    systems: BTreeSet<Arc<str>>,
}

impl Doubts {
    pub fn apply(&self, state: &mut RunState) {
        for name in &self.machines {
            let Some(host) = state.var_store.inventory().host_id(name) else { continue };
            let unknown = |fact| {
                let name: Arc<str> = format!("ansible_{fact}").into();
                (name.clone().into(), Error::unknown(vec![Input::Fact { host: None, name }]).into())
            };
            let var_store = Arc::make_mut(&mut state.var_store);
            var_store.mark_other_interfaces(host);
            var_store.infer_facts(
                host,
                &Map::from_iter(MACHINE_FACTS.map(unknown)),
                &SourceFile::new("<assumed>", "").whole(),
            );
        }
        for name in &self.systems {
            let Some(host) = state.var_store.inventory().host_id(name) else { continue };
            state.hosts[host].tree.lock().system().into_iter().for_each(|system| system.is_doubted = true);
        }
    }
}

/// `run` runs the playbook. The smaller doubt is tried first, since each leaves more files undecided.
pub fn run_doubting(run: impl Fn(&Doubts) -> Outcome) -> Outcome {
    let mut doubts = Doubts::default();
    let mut outcome = run(&doubts);
    for is_about_systems in [false, true] {
        let hosts = suspects(&mut outcome, is_about_systems);
        if hosts.is_empty() {
            continue;
        }
        let mut more = doubts.clone();
        if is_about_systems {
            more.systems = hosts;
        } else {
            // A host reads the interfaces of its peers too.
            let assumed = outcome.trees.iter().filter(|tree| tree.assumption().is_some());
            more.machines = assumed.map(|tree| tree.host().clone()).collect();
        }
        let mut second = run(&more);
        let (gone, rest): (Vec<_>, Vec<_>) = listed(&outcome.diagnostics).into_iter().partition({
            let later = listed(&second.diagnostics);
            move |first| may_be_assumed(first) && !later.iter().any(|it| is_same(it, first))
        });
        if !gone.is_empty() {
            second.diagnostics.extend(rest.into_iter().filter(|it| it.code == Code::Assumption));
            second.diagnostics.extend(gone.into_iter().map(excused));
            // Without these, the first run would not have come to its failure.
            let needed = outcome.waived.iter().filter(|it| !second.waived.contains(it));
            second.waived.extend(Vec::from_iter(needed.cloned()));
            (doubts, outcome) = (more, second);
        }
    }
    outcome
}

fn suspects(outcome: &mut Outcome, needs_unseen_changes: bool) -> BTreeSet<Arc<str>> {
    if !outcome.diagnostics.has_errors() {
        return BTreeSet::new();
    }
    // Only the worker knows whether it was a key or a fact that was undefined, and not a variable of the user's.
    let failures = listed(&outcome.diagnostics).into_iter().filter(may_be_assumed);
    let failed: BTreeSet<_> =
        failures.filter(|it| it.code != Code::UndefinedVariable).flat_map(|it| it.hosts).collect();
    let suspect = |tree: &mut Tree| {
        let host = tree.host().clone();
        let system = tree.system().filter(|it| it.has_unseen_changes || !needs_unseen_changes)?;
        (system.has_lacked_a_key || failed.contains(&host)).then_some(host)
    };
    outcome.trees.iter_mut().filter_map(suspect).collect()
}

fn listed(diagnostics: &Diagnostics) -> Vec<Diagnostic> {
    diagnostics.clone().into_vec()
}

/// Whether a run that assumes less may be rid of it.
pub fn may_be_assumed(fault: &Diagnostic) -> bool {
    let codes = [Code::UndefinedVariable, Code::TaskFailed, Code::ModuleFailed, Code::NoFileToEdit];
    fault.severity == Severity::Error && codes.contains(&fault.code)
}

fn is_same(one: &Diagnostic, other: &Diagnostic) -> bool {
    (one.code, &one.span, &one.message) == (other.code, &other.span, &other.message)
}

pub fn excused(fault: Diagnostic) -> Diagnostic {
    let message = format!("on a fresh host this fails: {}", fault.message);
    Diagnostic { span: fault.span, hosts: fault.hosts, ..Diagnostic::warning(Code::Assumption, message) }
        .note("a real host may have what is missing, so less is assumed of this one, and more of its files are undecided")
        .help("describe the host with --facts, --results or a preset of your own")
}
