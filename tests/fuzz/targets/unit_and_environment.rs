//! Fuzzes `noderender::fuzzing::unit_and_environment`.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| noderender::fuzzing::unit_and_environment(text));
