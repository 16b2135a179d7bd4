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

#![warn(missing_docs)]

mod api;
mod checks;
mod cli;
mod commands;
mod config;
mod controller;
mod diagnostic;
mod digits;
mod edit;
mod encoding;
mod escapes;
mod facts;
mod files;
mod formats;
#[doc(hidden)]
pub mod fuzzing;
mod inventory;
mod jinja;
mod json;
mod keyvalue;
mod limits;
mod loader;
mod mask;
mod merge;
mod modules;
mod node;
mod output;
mod playbook;
mod project;
mod pyregex;
mod report;
mod run;
mod secrets;
mod source;
mod store;
mod tree;
mod value;
mod vars;
mod vault;
mod yaml;

pub use api::{Error, Renderer, Rendering};
#[doc(hidden)]
pub use cli::main;
pub use facts::Profile;
