//! Fuzzes `noderender::fuzzing::ini`.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| noderender::fuzzing::ini(text));
