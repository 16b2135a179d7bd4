//! Tests that run the binary, one module a topic.

mod api;
mod book;
mod check;
mod collections;
mod diff;
mod diff_git;
mod explain;
mod facts;
mod file_modules;
mod filters;
mod fleet;
mod fuzz_inputs;
mod golden;
mod inventory_input;
mod layers;
mod lint;
mod markdown;
mod named_scenarios;
mod output;
mod reporting;
mod runaway;
mod scenarios;
mod settings;
mod support;
mod transcript;
mod unknown;
