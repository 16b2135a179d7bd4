//! Real programs read what we write. `. .ci/tools` puts them on `PATH`; then run `cargo test --test consumers`.

#[path = "../scenarios/examples.rs"]
mod examples;
#[path = "../scenarios/run.rs"]
mod scenarios;
#[path = "../cli/support.rs"]
mod support;
#[path = "../cli/transcript.rs"]
mod transcript;

mod book;
mod builtin_ansible;
mod deploy;
mod federation;
mod install;
mod kubernetes;
mod route;
mod systemd;
