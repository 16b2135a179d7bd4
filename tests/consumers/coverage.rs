//! Real `genhtml` reads what `coverage --lcov` writes.

use crate::support::{Outcome, Sandbox};

#[test]
fn genhtml_counts_the_same_lines_and_branches() {
    let tasks = "- template: {src: app.j2, dest: /etc/app}\n- {command: elect, when: is_master}\n";
    let project = Sandbox::new(&[
        ("hosts", "n1 is_master=False\n"),
        ("site.yml", "- {hosts: all, gather_facts: false, roles: [app]}\n"),
        ("roles/app/tasks/main.yml", tasks),
        ("roles/app/templates/app.j2", "a\n{% if is_master %}\nlead\n{% else %}\nfollow\n{% endif %}\n"),
        ("roles/app/templates/never used.j2", "b\n"),
    ]);
    project.run("coverage hosts --playbook site.yml --lcov lcov.info").exits(0).prints("reached 50%");
    Outcome::of(project.command("genhtml").args(["--branch-coverage", "-o", "html", "lcov.info"]))
        .exits(0)
        .prints("(3 of 6 lines)")
        .prints("(1 of 2 branches)")
        .never_shows("WARNING");
}

/// lcov 2 refuses a taken branch on a line that was not hit.
#[test]
fn a_line_with_a_taken_branch_is_hit() {
    let project = Sandbox::new(&[
        ("hosts", "n1\n"),
        ("site.yml", "- {hosts: all, gather_facts: false, tasks: [template: {src: a.j2, dest: /etc/a}]}\n"),
        ("templates/a.j2", "a\n{% if true %}b{% else %}c{% endif %}\n"),
    ]);
    project.run("coverage hosts --playbook site.yml --lcov lcov.info").exits(0);
    assert!(project.read("lcov.info").contains("\nDA:2,1\n"));
    Outcome::of(project.command("genhtml").args(["--branch-coverage", "-o", "html", "lcov.info"]))
        .exits(0)
        .prints("(1 of 2 branches)");
}
