//! `noderender.yml`, and the starter project that `init` writes.

use pretty_assertions::assert_eq;

use crate::fleet::fleet;
use crate::support::{BINARY, Outcome, Sandbox, tree};

#[test]
fn paths_are_relative_to_the_file_wherever_a_command_runs() {
    let project = fleet(1);
    project
        .write("noderender.yml", project.read("noderender.yml") + "output: out\nextra-vars: ['@more.yml']\n");
    project.write("more.yml", "level: '{{ ansible_managed }}'\n");
    project.write("ansible.cfg", "[defaults]\nansible_managed = ours\n");
    project.run("check --update").exits(0);
    let below = |line: &str| {
        Outcome::of(project.command(BINARY).args(line.split(' ')).current_dir(project.path("templates")))
    };
    below("check").exits(0);
    below("render --redact").exits(0);
    assert!(project.read("out/node001/etc/app.conf").contains("level=ours\n"));
    assert_eq!(tree(&project.path("out/node001")), tree(&project.path("golden/node001")));
    below("check --no-config").exits(2).says("--golden");
}

#[test]
fn the_command_line_wins() {
    let project = fleet(1);
    project.write("noderender.yml", project.read("noderender.yml") + "extra_vars: level=2 verbosity=3\n");
    project.run("other, -e level=4 -o out").exits(0);
    assert!(project.read("out/other/etc/app.conf").contains("level=4\noptions=--node=other --v=3\n"));
    assert!(!project.path("out/node001").exists());
}

#[test]
fn redact_in_the_file_never_spoils_a_render() {
    let project = fleet(1);
    project.write("noderender.yml", project.read("noderender.yml") + "redact: yes\n");
    project.run("render -e level=http://me:hunter2@p -o out").exits(0);
    project.run("check -e level=http://me:hunter2@p --update").exits(0);
    assert!(project.read("out/node001/etc/app.conf").contains("hunter2"));
    assert!(!project.read("golden/node001/etc/app.conf").contains("hunter2"));
}

#[test]
fn a_fault_in_the_file_is_refused_with_its_line() {
    for (text, said) in [
        ("goldn: x", "did you mean `golden`?"),
        ("legacy: maybe", "true or false"),
        ("profile: okd", "okd"),
        ("allow: [nothing]", "unknown rule `nothing`"),
        ("jobs: 0", "jobs"),
        ("inventory: {a: b}", "a string or a list"),
        ("\tbase: x", "error[settings]"),
    ] {
        let project =
            Sandbox::new(&[("noderender.yml", &format!("\u{feff}# zoné\r\noutput: out\r\n{text}\r\n"))]);
        project.run("check").exits(1).says("noderender.yml:3:").says(said);
    }
}

#[test]
fn the_starter_project_passes_check_and_lint_after_a_trip_through_git() {
    let sandbox = Sandbox::new(&[("new/.gitignore", "mine\n")]);
    sandbox.run("init new").exits(0);
    assert_eq!(sandbox.read("new/.gitignore"), "mine\n");
    assert!(sandbox.read("new/.github/workflows/noderender.yml").contains("noderender check"));
    sandbox.copy(&sandbox.path("new"), "");
    sandbox.run("check --deny-warnings").exits(0).prints("3 files and 1 task on 3 hosts");
    sandbox.run("lint --deny-warnings").exits(0);
}

#[test]
fn init_replaces_nothing() {
    let sandbox = Sandbox::new(&[("site.yml", "mine")]);
    sandbox.run("init .").exits(1).says("site.yml already exists");
    assert_eq!(tree(&sandbox.path("")).into_iter().collect::<Vec<_>>(), [("site.yml".into(), "mine".into())]);
}

#[test]
fn a_latin_1_letter_in_the_file_is_an_error_with_its_line() {
    let sandbox = Sandbox::new(&[]);
    sandbox.write("noderender.yml", b"inventory: node1,\nextra-vars: city=Z\xfcrich\n");
    sandbox.run("-o out").exits(1).says("noderender.yml is not UTF-8: line 2");
}
