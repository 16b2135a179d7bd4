//! What an output holds so that it can be deployed: `deploy.yml`, a plan for each host, and the Ansible role in
//! `role/` that carries the plans out.
//!
//! `trips` groups the tasks of a run into the `plays` of `deploy.yml`, which `playbook` prints. `plan` gives each host
//! its share, with the `steps` of its tasks.

pub mod plan;
pub mod playbook;
pub mod plays;
pub mod role;
pub mod steps;
mod trips;
