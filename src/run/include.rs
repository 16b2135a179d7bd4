//! Loads what `include_tasks` and `include_role` chose, once for all hosts that chose alike.

use std::collections::HashMap;
use std::sync::Arc;

use super::doubt::Doubt;
use super::hosts::Member;
use super::plan::{Frame, RoleRequest, Step, TaskStep, include_variables};
use super::{Flow, Runner};
use crate::data::node::Vars;
use crate::diagnostic::Code;
use crate::inventory::HostId;
use crate::playbook::Keywords;
use crate::value::Result;
use crate::vars::Level;

/// A recursion whose end is unknown is followed this deep.
const UNDECIDED_RECURSION: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Tasks(Arc<str>),
    Role(RoleRequest),
}

pub struct Include {
    pub target: Target,
    /// The variables of the loop's item.
    pub item: Vars,
    /// Equal for equal items; `None` for one with unknown parts.
    pub item_key: Option<String>,
    pub doubt: Doubt,
}

impl Runner<'_> {
    pub(super) fn run_includes(&mut self, step: &TaskStep, includes: Vec<(HostId, Include)>) -> Flow {
        let mut planned = Vec::new();
        for (include, mut members) in group(includes) {
            match self.plan_include(step, &include.target, include.item) {
                Ok(steps) => {
                    if recursion(&steps) > UNDECIDED_RECURSION {
                        members.retain(|member| !member.doubt.exists());
                    }
                    planned.push((steps, members));
                }
                Err(error) => {
                    let missing = error.diagnostic().code == Code::MissingFile;
                    members.retain(|it| !(it.doubt.is_speculative() || (missing && it.doubt.exists())));
                    if !members.is_empty() {
                        let names = members.iter().map(|it| &self.hosts[it.host].name);
                        return Err(names
                            .fold(error, |error, name| error.amend(|it| it.on_host(name)))
                            .into());
                    }
                }
            }
        }
        planned.iter().try_for_each(|(steps, members)| self.run_steps(steps, members))
    }

    pub(super) fn plan_include(&mut self, step: &TaskStep, target: &Target, item: Vars) -> Result<Vec<Step>> {
        let task = &step.task;
        self.spend(&task.span)?;
        let mut vars = include_variables(task);
        vars.extend(item);
        let mut frame = Frame::clone(&step.frame);
        if task.action.name() == "include" {
            frame =
                frame.inside(&Keywords { when: Vec::new(), vars: Arc::default(), ..task.keywords.clone() });
        }
        frame.add_variables(Level::IncludeParams, &vars);
        if let Some(apply) = task.action.named.get("apply").filter(|apply| !apply.is_null()) {
            frame = frame.inside(&Keywords::applied(apply, self.catalog.dialect)?);
        }
        match target {
            Target::Tasks(written) => self.plan_file(written, frame, false, &task.span),
            Target::Role(request) => {
                frame.keywords.collections.clone_from(&step.keywords.collections);
                self.plan_requested_role(request, Arc::new(vars), frame, &task.span)
            }
        }
    }
}

/// In the order first asked for. A host that asks for the same thing again joins a later group.
fn group(includes: Vec<(HostId, Include)>) -> Vec<(Include, Vec<Member>)> {
    let mut groups: Vec<(Include, Vec<Member>)> = Vec::new();
    // For each request: its groups, the host that made it last, and how often that host has.
    let mut seen: HashMap<(Target, String), (Vec<usize>, HostId, usize)> = HashMap::new();
    for (host, mut include) in includes {
        let member = Member { host, doubt: include.doubt.clone() };
        let Some(key) = include.item_key.take() else {
            groups.push((include, vec![member]));
            continue;
        };
        let (slots, last, times) = seen.entry((include.target.clone(), key)).or_insert((Vec::new(), host, 0));
        if std::mem::replace(last, host) != host {
            *times = 0;
        }
        match slots.get(*times) {
            Some(&slot) => groups[slot].1.push(member),
            None => {
                slots.push(groups.len());
                groups.push((include, vec![member]));
            }
        }
        *times += 1;
    }
    groups
}

/// How often the file or role that holds `steps` is inside itself.
fn recursion(steps: &[Step]) -> usize {
    let depth = |step: &Step| match step {
        Step::Task(step) => {
            let inclusions = &step.frame.inclusions;
            inclusions.last().map(|last| inclusions.iter().filter(|it| it.path == last.path).count())
        }
        Step::Block { body, .. } => Some(recursion(body)),
        Step::EndOfRole(_) => None,
    };
    steps.iter().find_map(depth).unwrap_or(0)
}
