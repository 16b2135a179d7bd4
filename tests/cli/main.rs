//! Tests that run the binary, one module a topic.

mod book;
mod check;
mod collections;
mod diff;
mod explain;
mod facts;
mod fleet;
mod file_modules;
mod filters;
mod fuzz_inputs;
mod golden;
mod inventory_input;
mod lint;
mod reporting;
mod scenarios;
mod settings;
mod output;
mod support;
mod transcript;
