//! Fuzzes `noderender::fuzzing::template`.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| noderender::fuzzing::template(text));
