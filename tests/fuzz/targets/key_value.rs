//! Fuzzes `noderender::fuzzing::key_value`.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| noderender::fuzzing::key_value(text));
