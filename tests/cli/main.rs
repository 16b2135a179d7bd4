//! Tests that run the binary, one module a topic.

mod book;
mod check;
mod collections;
mod diff;
mod explain;
mod facts;
mod fleet;
mod fuzz_inputs;
mod golden;
mod inventory_input;
mod lint;
mod reporting;
mod scenarios;
mod settings;
mod support;
mod transcript;
