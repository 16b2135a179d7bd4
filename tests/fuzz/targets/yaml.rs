//! Fuzzes `noderender::fuzzing::yaml`.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| noderender::fuzzing::yaml(text));
