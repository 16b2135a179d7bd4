//! Tests that run the binary, one module a topic.

mod support;
