//! What an output holds so that it can be deployed: `deploy.yml`, a plan for each host, and the Ansible role in
//! `role/` that carries the plans out.
//!
//! `trips` groups the tasks of a run into the `plays` of `deploy.yml`, which `playbook` prints. `plan` gives each host
//! its share, with the `steps` of its tasks. `files` puts all of that into the output.

pub mod files;
pub mod plan;
mod playbook;
pub mod plays;
pub mod role;
pub mod steps;
mod trips;
