//! Tests that run the binary, one module a topic.

mod book;
mod check;
mod collections;
mod diff;
mod explain;
mod fleet;
mod fuzz_inputs;
mod inventory_input;
mod lint;
mod reporting;
mod settings;
mod support;
mod transcript;
