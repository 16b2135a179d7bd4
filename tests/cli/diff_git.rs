//! `diff --git`, on real repositories.

use pretty_assertions::assert_eq;

use crate::support::{BINARY, Outcome, Sandbox, tree};

const SITE: &str = "- {hosts: all, gather_facts: false, roles: [app]}\n";
const TASKS: &str =
    "- copy: {dest: /etc/app, content: \"port={{ port }}\\nfrom={{ playbook_dir | basename }}\\n\"}\n";

fn shell(sandbox: &Sandbox, script: &str) {
    let identity = [("GIT_AUTHOR_NAME", "a"), ("GIT_COMMITTER_NAME", "a"), ("EMAIL", "a@example.com")];
    Outcome::of(sandbox.command("sh").args(["-ec", script]).envs(identity)).exits(0);
}

/// The repository is `repo`, and its one commit sets `port` to 80.
fn repository(more: &[(&str, &str)]) -> Sandbox {
    let files = [
        ("repo/hosts", "web1\nweb2\n"),
        ("repo/site.yml", SITE),
        ("repo/group_vars/all.yml", "port: 80\n"),
        ("repo/roles/app/tasks/main.yml", TASKS),
        ("repo/noderender.yml", "inventory: hosts\nplaybook: site.yml\n"),
    ];
    let sandbox = Sandbox::new(&[&files, more].concat());
    shell(&sandbox, "cd repo && git init -q && git add . && git commit -qm first");
    sandbox
}

fn diff(sandbox: &Sandbox, dir: &str, arguments: &str) -> Outcome {
    let mut command = sandbox.command(BINARY);
    Outcome::of(command.current_dir(sandbox.path(dir)).args(["diff", "--git"]).args(arguments.split(' ')))
}

#[test]
fn a_change_is_shown_from_any_directory_and_nothing_is_touched() {
    let sandbox = repository(&[("repo/.gitattributes", "group_vars export-ignore\n")]);
    diff(&sandbox, "repo", "HEAD").exits(0).prints("2 files on 2 hosts");
    sandbox.write("repo/group_vars/all.yml", "port: 81\n");
    let before = tree(&sandbox.path(""));
    for dir in ["repo", "repo/roles/app"] {
        diff(&sandbox, dir, "HEAD").exits(1).prints("-port=80\n+port=81\n from=repo\n");
    }
    assert_eq!(tree(&sandbox.path("")), before);
}

#[test]
fn an_absolute_path_into_the_work_tree_is_read_at_the_revision() {
    let sandbox = repository(&[("repo/more.yml", "port: 90\n")]);
    sandbox.write("repo/more.yml", "port: 91\n");
    sandbox.write("repo/hosts", "web1\nweb2\nweb3\n");
    let root = sandbox.path("repo").canonicalize().unwrap();
    let arguments = format!("HEAD {0}/hosts -e @{0}/more.yml", root.display());
    diff(&sandbox, "repo", &arguments).exits(1).prints("-port=90\n+port=91").prints("added /etc/app on web3");
}

#[test]
fn ignored_roles_and_files_outside_the_repository_serve_both_sides() {
    let sandbox = repository(&[("repo/.gitignore", "roles/\nnoderender.yml\n"), ("other/hosts", "db1\n")]);
    sandbox.write("repo/group_vars/all.yml", "port: 81\n");
    diff(&sandbox, "repo", "HEAD ../other/hosts").exits(1).prints("changed /etc/app on db1");
}

#[test]
fn a_submodule_is_read_at_its_recorded_commit() {
    let sandbox = Sandbox::new(&[("repo/site.yml", SITE), ("repo/roles/app/tasks/main.yml", TASKS)]);
    let commit = "git init -q && git add . && git commit -qm first";
    shell(&sandbox, &format!("cd repo/roles/app && {commit} && cd ../.. && {commit}"));
    sandbox.write("repo/roles/app/tasks/main.yml", TASKS.replace("port=", "listen="));
    diff(&sandbox, "repo", "HEAD h, --playbook site.yml -e port=1").exits(1).prints("-port=1\n+listen=1");
}

#[test]
fn each_scenario_is_compared_with_its_own_past() {
    let settings =
        "inventory: hosts\nplaybook: site.yml\nscenarios:\n  old: {}\n  test: {extra-vars: port=1}\n";
    let sandbox = repository(&[("repo/noderender.yml", settings)]);
    sandbox.write("repo/noderender.yml", settings.replace("old", "new").replace("port=1", "port=2"));
    let document =
        diff(&sandbox, "repo", "HEAD --format json").exits(1).says("`old` of `HEAD` is gone").json();
    assert_eq!(document["scenarios"]["new"]["changes"][0]["change"], "added");
    assert!(
        document["scenarios"]["test"]["changes"][0]["diff"].as_str().unwrap().contains("-port=1\n+port=2")
    );
}

#[test]
fn a_fault_says_on_which_side_it_is() {
    let sandbox = repository(&[("repo/group_vars/all.yml", "prot: 80\n")]);
    diff(&sandbox, "repo", "HEAD").exits(1).says("`port` is undefined").never_shows("as it was at");
    sandbox.write("repo/group_vars/all.yml", "port: 80\n");
    diff(&sandbox, "repo", "HEAD").exits(1).says("`port` is undefined").says("as it was at `HEAD`");
    diff(&sandbox, "repo", "nowhere").exits(2).says("git knows no revision `nowhere`");
    sandbox.run("diff one").exits(2).says("--git REV");
    sandbox.run("diff repo repo --limit web1").exits(2).says("--git REV");
}

#[test]
fn a_hook_with_gits_variables_reaches_into_a_submodule() {
    let sandbox = Sandbox::new(&[("repo/site.yml", SITE), ("repo/roles/app/tasks/main.yml", TASKS)]);
    let commit = "git init -q && git add . && git commit -qm first";
    shell(&sandbox, &format!("cd repo/roles/app && {commit} && cd ../.. && {commit}"));
    shell(
        &sandbox,
        &format!("cd repo && GIT_INDEX_FILE=.git/index {BINARY} diff --git HEAD h, site.yml -e port=1"),
    );
}

#[test]
fn an_absolute_path_in_the_project_is_read_at_the_revision() {
    let site =
        "- {hosts: all, gather_facts: false, roles: [app], vars_files: [\"{{ playbook_dir }}/more.yml\"]}\n";
    let sandbox = repository(&[("repo/site.yml", site), ("repo/more.yml", "port: 90\n")]);
    let config = r#"printf '[defaults]\nroles_path = %s/shared\n' "$PWD" > ansible.cfg"#;
    shell(
        &sandbox,
        &format!("cd repo && mv roles shared && {config} && git add -A && git commit -qm second"),
    );
    sandbox.write("repo/more.yml", "port: 91\n");
    sandbox.write("repo/shared/app/tasks/main.yml", TASKS.replace("port=", "listen="));
    diff(&sandbox, "repo", "HEAD").exits(1).prints("-port=90\n+listen=91");
}

#[test]
fn an_ignored_link_to_tracked_files_leads_to_their_past() {
    let site = SITE.replace("[app]", "[acme.base.app]");
    let sandbox = repository(&[("repo/site.yml", &site), ("repo/.gitignore", "collections/\n")]);
    let dir = "repo/collections/ansible_collections/acme";
    shell(&sandbox, &format!("mkdir -p {dir} && ln -s ../../.. {dir}/base"));
    sandbox.write("repo/roles/app/tasks/main.yml", TASKS.replace("port=", "listen="));
    diff(&sandbox, "repo", "HEAD").exits(1).prints("-port=80\n+listen=80");
}

#[test]
fn a_clean_work_tree_has_no_difference() {
    let tasks = "- copy: {dest: /etc/origin, content: \"{{ playbook_dir }} {{ role_path }}\"}\n\
                 - copy: {dest: /etc/tree/, src: tree/, mode: preserve}\n";
    let sandbox = repository(&[("repo/roles/app/tasks/main.yml", tasks), ("repo/files/tree/key", "1\n")]);
    shell(&sandbox, "cd repo/files/tree && chmod 600 key && mkdir empty");
    diff(&sandbox, "repo", "HEAD").exits(0).never_shows("reached by no host");
    sandbox.write("repo/files/tree/key", "2\n");
    diff(&sandbox, "repo", "HEAD").exits(1).prints("-1\n+2").never_shows("0644");
    shell(&sandbox, "cd repo && git checkout -q . && chmod 700 files/tree/key");
    diff(&sandbox, "repo", "HEAD").exits(1).prints("0700");
}

#[test]
fn changed_lines_that_no_host_reached_are_listed() {
    let tasks = "- copy:\n    dest: /etc/on\n    content: 'on'\n\
                 - template:\n    src: off.j2\n    dest: /etc/off\n  when: false\n\
                 - {command: gone, when: false}\n";
    let sandbox = repository(&[
        ("repo/roles/app/tasks/main.yml", tasks),
        ("repo/roles/app/templates/off.j2", "a\nb\n"),
    ]);
    let changed = tasks.replace("'on'", "\"on\"").replace("/etc/off", "/etc/other");
    sandbox.write("repo/roles/app/tasks/main.yml", changed.replace("- {command: gone, when: false}\n", ""));
    sandbox.write("repo/roles/app/templates/off.j2", "a\nc\nd\n");
    sandbox.write("repo/group_vars/absent.yml", "port: 1\n");
    sandbox.write("repo/README.md", "Words\n");
    let listed = "  group_vars/absent.yml:1\n  roles/app/tasks/main.yml:6\n  roles/app/tasks/main.yml:8 (removed)\n  \
                  roles/app/templates/off.j2:2-3\n";
    diff(&sandbox, "repo", "HEAD").exits(0).prints(listed).never_shows("README");
    diff(&sandbox, "repo", "HEAD --format markdown").prints("<code>roles/app/templates/off.j2:2-3</code>");
    let document = diff(&sandbox, "repo", "HEAD --format json").json();
    assert_eq!(document["unreached"][3]["lines"], serde_json::json!([2, 3]));
}

#[test]
fn a_line_that_one_scenario_reaches_is_not_listed() {
    let settings =
        "inventory: hosts\nplaybook: site.yml\nscenarios: {a: {extra-vars: x=a}, b: {extra-vars: x=b}}\n";
    let tasks = "- {copy: {dest: /a, content: one}, when: x == 'b'}\n- {copy: {dest: /c, content: one}, when: x == 'c'}\n";
    let sandbox = repository(&[("repo/noderender.yml", settings), ("repo/roles/app/tasks/main.yml", tasks)]);
    sandbox.write("repo/roles/app/tasks/main.yml", tasks.replace("one", "two"));
    diff(&sandbox, "repo", "HEAD").exits(1).prints("  roles/app/tasks/main.yml:2\n");
}

#[test]
fn the_copy_of_the_revision_is_private_and_does_not_stay() {
    let sandbox = repository(&[("repo/.gitattributes", "site.yml filter=look\n")]);
    let look = r#"git config filter.look.smudge "stat -c %a $TMPDIR/* > $TMPDIR/../seen; cat""#;
    let diff = format!("{BINARY} diff --git HEAD");
    shell(
        &sandbox,
        &format!(
            "mkdir scratch && export TMPDIR=$PWD/scratch && cd repo && {look} && {diff} && rmdir $TMPDIR"
        ),
    );
    assert_eq!(sandbox.read("seen"), "700\n");
}

#[test]
fn a_changed_line_in_a_branch_that_no_host_takes_is_listed() {
    let template =
        "one\n{% if port == 1 %}\none\n{% else %}\none\n{% endif %}\n{% if false %}\nx\n{% endif %}\none\n";
    let tasks = "- template: {src: app.j2, dest: /etc/app}\n";
    let sandbox =
        repository(&[("repo/roles/app/tasks/main.yml", tasks), ("repo/templates/app.j2", template)]);
    sandbox.write("repo/templates/app.j2", template.replace("one", "two"));
    diff(&sandbox, "repo", "HEAD").exits(1).prints("  templates/app.j2:3\n");
}

#[test]
fn a_link_that_leads_elsewhere_than_it_did_is_a_difference() {
    let tasks = "- copy: {src: tree/, dest: /etc/app/, local_follow: false}\n";
    let sandbox = repository(&[("repo/roles/app/tasks/main.yml", tasks), ("repo/files/tree/a", "a\n")]);
    shell(&sandbox, "cd repo && ln -s a files/tree/link && git add -A && git commit -qm second");
    diff(&sandbox, "repo", "HEAD").exits(0);
    shell(&sandbox, "cd repo && ln -sf b files/tree/link");
    diff(&sandbox, "repo", "HEAD").exits(1).prints("/etc/app/link");
}
