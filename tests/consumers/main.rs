//! Real programs read what we write. Each tool must be on `PATH`: `cargo test --test consumers`.

#[expect(dead_code, reason = "shared with the command-line tests, which use all of it")]
#[path = "../cli/support.rs"]
mod support;
<<<<<<< HEAD
#[path = "../cli/transcript.rs"]
mod transcript;

mod book;
mod install;

mod builtin_ansible;
#[path = "../scenarios/examples.rs"]
mod examples;
mod kubernetes;
mod route;
#[path = "../scenarios/run.rs"]
mod scenarios;
mod systemd;
=======
mod deploy;
>>>>>>> 3052555 (Apply a deploy's edits in rounds, and match Ansible's copies within a host)
