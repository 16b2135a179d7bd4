//! Replays the fuzzers' seeds, and every input with which they once found a bug.

use std::fs;

use noderender::fuzzing;

use crate::support::repository;

macro_rules! replay {
    ($($target:ident),*) => {$(
        #[test]
        fn $target() {
            for entry in fs::read_dir(repository("tests/fuzz/inputs").join(stringify!($target))).unwrap() {
                let path = entry.unwrap().path();
                println!("{}", path.display());
                fuzzing::$target(&fs::read_to_string(path).unwrap());
            }
        }
    )*};
}

replay!(ini, host_pattern, key_value, yaml, template, unit_and_environment);
