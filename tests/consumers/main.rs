//! Real programs read what we write. Each tool must be on `PATH`: `cargo test --test consumers`.

#[expect(dead_code, reason = "shared with the command-line tests, which use all of it")]
#[path = "../cli/support.rs"]
mod support;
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
