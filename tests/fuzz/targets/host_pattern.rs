//! Fuzzes `noderender::fuzzing::host_pattern`.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| noderender::fuzzing::host_pattern(text));
