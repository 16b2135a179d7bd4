//! Renders Ansible inventories and playbooks into per-host configuration files, offline.
//!
//! This is the library behind the `noderender` program. It lets a project run its golden tests from
//! `cargo test`:
//!
//! ```
//! use noderender::Renderer;
//!
//! let renderer = Renderer::new("inventories/openshift-3.2/inventory.yml");
//! let rendering = renderer.render()?;
//! rendering.check("tests/golden/openshift-3.2")?;
//!
//! let sysconfig = rendering.read("node1.example.com", "/etc/sysconfig/atomic-openshift-node")?;
//! assert!(String::from_utf8(sysconfig)?.contains("172.30.0.0/16"));
//!
//! let changed = renderer.extra_vars("openshift_no_proxy=.corp.example.com").render()?;
//! let difference = changed.check("tests/golden/openshift-3.2").unwrap_err();
//! assert!(difference.to_string().contains(".corp.example.com"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod api;
mod cli;
mod commands;
mod consumers;
mod data;
mod diagnostic;
#[doc(hidden)]
pub mod fuzzing;
mod hostfs;
mod input;
mod inventory;
mod jinja;
mod limits;
mod modules;
mod output;
mod playbook;
mod plugins;
mod profiles;
mod project;
mod python;
mod report;
mod run;
mod secrets;
mod value;
mod vars;

pub use api::{Error, Renderer, Rendering};
#[doc(hidden)]
pub use cli::main;
pub use input::ansible_version::AnsibleVersion;
pub use profiles::Profile;
pub use run::KnownFault;
