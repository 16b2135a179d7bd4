//! Evaluates a playbook as Ansible's linear strategy runs it: task by task, with all hosts in step.
//!
//! # How a task moves through it
//!
//! `play` walks the playbook. For each play, a `plan::planner::Planner` resolves roles, imports, tags and inherited
//! keywords into a list of steps. `strategy::Strategy` takes the play's hosts through those steps, and deals with
//! blocks, dynamic includes and handlers, which all lead to further steps.
//!
//! `task` runs one step. Each host gets a `worker::Worker`, and the workers run in parallel against a frozen variable
//! store. `worker::loops` expands the loop, `worker::item` evaluates `when` and the other keywords for each item, and
//! `actions` evaluates the module or hands it to `crate::modules`. A worker changes only file trees. All else, such as
//! a fact, an include or a notification, comes back as a `worker::effect::Effect`. `task` applies the effects to the
//! `state::RunState` in inventory order, so the number of threads changes no result. With `alike`, a host needs no
//! worker if another has run the task and read nothing in which the two differ.
//!
//! # How an unknown value moves through it
//!
//! A fact or a result that only a live host could give is a marker value, which names the inputs that would settle it.
//! A condition that reads one is `Truth::Maybe`, with those inputs as its `Uncertainty`. The task is still evaluated,
//! but nothing that it does is certain: a variable that it sets becomes unknown, a file that it writes becomes
//! undecided, and the tasks that it includes and the handlers that it notifies inherit the uncertainty.
//!
//! An undefined variable is a fault, not an unknown. It is reported and fails the run, and the host then goes on as if
//! the value were unknown, so that one run finds all such faults. `tolerance` turns two more kinds of error
//! into unknowns, which do not fail the run: a known fault and, under `--allow-unknown`, what we cannot do.
//!
//! No two files here import each other, directly or in a longer circle. A test checks that.

mod actions;
mod alike;
mod convert;
mod doubt;
pub mod in_place;
mod known_faults;
mod known_files;
mod listing;
mod log;
mod manner;
mod meta;
mod missing;
mod outcome;
mod plan;
mod play;
mod play_arguments;
mod plugin_dirs;
mod privileges;
mod progress;
pub mod recording;
mod request;
mod restarts;
mod results;
mod rollout;
mod run_once;
mod state;
pub mod steps;
mod stop;
mod strategy;
mod tags;
mod task;
mod task_steps;
mod templates;
mod tolerance;
mod uncertainty;
mod vars_files;
mod vars_root;
mod worker;
pub mod written;

use std::sync::Arc;

use crate::input::files;
use crate::playbook::Keywords;
use crate::vars::VarStore;
use outcome::collect_outcome;
use plan::frame::Frame;
use play::run_playbook;
use state::RunState;
use stop::Flow;
use templates::run_templates;

pub use doubt::may_be_assumed;
pub use known_faults::KnownFault;
pub use log::{SkippedModule, UndecidedFile};
pub use outcome::Outcome;
pub use progress::{Progress, ProgressHook};
pub use request::Request;
pub use results::Results;
pub use tags::Tags;
pub use uncertainty::is_told_by_place;

/// Call it on a thread pool whose stacks have `limits::STACK_BYTES`.
pub fn run(var_store: Arc<VarStore>, request: &Request) -> Outcome {
    doubt::run_doubting(|doubts| {
        let mut state = RunState::new(var_store.clone(), request);
        doubts.apply(&mut state);
        state.log.diagnostics.extend(request.assumptions.warnings());
        let finished = run_all(&mut state);
        collect_outcome(state, finished)
    })
}

fn run_all(state: &mut RunState) -> Flow {
    let request = state.request;
    for playbook in &request.playbooks {
        plugin_dirs::add_plugin_dirs(playbook, &state.loaded.catalog, &state.var_store)?;
        state.follow_vars_plugins()?;
        state.limit.is_visible = !playbook.starts_with(files::BUILTIN);
        run_playbook(state, playbook, &Keywords::default(), &Frame::default())?;
        state.limit.is_visible = false;
    }
    request.templates.as_ref().map_or(Ok(()), |dir| run_templates(state, dir))
}
