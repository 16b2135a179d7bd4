//! `noderender.files.tasks` on real Ansible. The cases are in `in_place/`, and the seeded ones beside the deploy's.

use std::path::PathBuf;

use crate::support::{BINARY, Outcome, Sandbox, repository};

fn python(dir: &str, arguments: &[&str]) -> Outcome {
    let (sandbox, bin_dir) =
        (Sandbox::new(&[]), std::env::var_os("ANSIBLE_BIN").expect("`. .ci/tools` sets it"));
    let mut command = sandbox.command(PathBuf::from(bin_dir).join("python"));
    for name in ["ANSIBLE_BIN", "ANSIBLE_OLDEST_BIN", "ANSIBLE_NEWEST_BIN", "PYTHON_2_7"] {
        command.env(name, std::env::var_os(name).expect("`. .ci/tools` sets it"));
    }
    Outcome::of(command.current_dir(repository(dir)).env("NODERENDER", BINARY).arg("-B").args(arguments))
        .exits(0)
}

#[test]
fn it_does_what_import_tasks_does_in_every_release_and_over_ssh() {
    python("tests/consumers/in_place", &["-m", "unittest", "test_in_place"]).never_shows("Ran 0 tests");
}

#[test]
fn generated_hosts_end_as_import_tasks_leaves_them() {
    python("tests/consumers/deploy", &["in_place_against_ansible.py", "0", "6"]).prints("0 of 6 differ");
}
