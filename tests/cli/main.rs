//! Tests that run the binary, one module a topic.

mod collections;
mod fuzz_inputs;
mod inventory_input;
mod support;
