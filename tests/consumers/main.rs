//! Real programs read what we write. `. .ci/tools` puts them on `PATH`; then run `cargo test --test consumers`.

#[path = "../conformance/case.rs"]
mod case;
#[path = "../scenarios/examples.rs"]
mod examples;
#[path = "../conformance/outcome.rs"]
mod outcome;
#[path = "../scenarios/run.rs"]
mod scenarios;
#[path = "../cli/support.rs"]
mod support;
#[path = "../cli/transcript.rs"]
mod transcript;

mod book;
mod builtin_ansible;
mod coverage;
mod deploy;
mod federation;
mod in_place;
mod install;
mod kubernetes;
mod lint_rules;
mod plugins;
mod record;
mod route;
mod systemd;
mod unit_keys;
